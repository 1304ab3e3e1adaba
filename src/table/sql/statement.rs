//! A whole query: its `WITH` tables, what `FROM` names, set operations and `LIMIT`.

use anyhow::{Context as _, Result, bail, ensure};
use sqlparser::ast::{
    Expr, LimitClause, OrderBy, Query, Select, SetExpr, SetOperator, SetQuantifier, TableAlias, TableFactor,
    TableWithJoins, Values,
};

use super::budget::CellBudget;
use super::cast::{self, Mixing};
use super::evaluate::{Evaluator, QueryContext};
use super::groups::Groups;
use super::join::Join;
use super::relation::{Field, Relation};
use super::select::{SelectPlan, without_repeats};
use super::series::rows;
use super::syntax::{self, unsupported};

/// The tables that a query can name. A later one hides an earlier one of its name.
#[derive(Clone)]
pub struct Catalogue<'a> {
    tables: Vec<(String, Relation)>,
    budget: &'a CellBudget,
}

impl<'a> Catalogue<'a> {
    pub fn new(budget: &'a CellBudget) -> Self {
        Self { tables: Vec::new(), budget }
    }

    pub fn add(&mut self, name: &str, relation: Relation) {
        self.tables.push((name.to_owned(), relation));
    }

    pub fn query(&self, query: &Query) -> Result<Relation> {
        let Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        ensure!(
            locks.is_empty()
                && for_clause.is_none()
                && settings.is_none()
                && format_clause.is_none()
                && pipe_operators.is_empty(),
            "FOR, SETTINGS, FORMAT and |> are not supported"
        );
        let mut inner = self.clone();
        if let Some(with) = with {
            ensure!(!with.recursive, "WITH RECURSIVE is not supported");
            for table in &with.cte_tables {
                let relation = aliased(inner.query(&table.query)?, Some(&table.alias))?;
                inner.add(&table.alias.name.value, relation);
            }
        }
        let answer = inner.body(body, order_by.as_ref())?;
        let (mut limit, offset) = match limit_clause {
            None => (None, None),
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) if limit_by.is_empty() => {
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
            Some(other) => return Err(unsupported(other)),
        };
        if let Some(fetch) = fetch {
            let is_plain = limit.is_none() && !fetch.percent && !fetch.with_ties;
            limit = Some(fetch.quantity.as_ref().filter(|_| is_plain).ok_or_else(|| unsupported(fetch))?);
        }
        let count = |given: Option<&Expr>, default| {
            given.map_or(Some(default), syntax::whole_number).context("LIMIT and OFFSET take a whole number")
        };
        answer.take(rows((0..answer.height as u32).skip(count(offset, 0)?).take(count(limit, usize::MAX)?)))
    }

    fn body(&self, body: &SetExpr, order: Option<&OrderBy>) -> Result<Relation> {
        let subquery = |query: &Query| self.query(query);
        let context = QueryContext { budget: self.budget, subquery: &subquery, windows: &[] };
        let relation = match body {
            SetExpr::Select(select) => {
                return self.select(select, order, QueryContext { windows: &select.named_window, ..context });
            }
            SetExpr::Query(query) => self.query(query)?,
            SetExpr::SetOperation { left, op, set_quantifier, right } => {
                combined(&self.body(left, None)?, op, set_quantifier, &self.body(right, None)?, context)?
            }
            SetExpr::Values(values) => listed(values, context)?,
            _ => bail!("a query is one SELECT statement"),
        };
        SelectPlan::new(context, relation, &[])?.finish(None, order, None)
    }

    fn select(&self, select: &Select, order: Option<&OrderBy>, context: QueryContext) -> Result<Relation> {
        let unusual = [
            ("TOP", select.top.is_some()),
            ("INTO", select.into.is_some()),
            ("EXCLUDE", select.exclude.is_some()),
            ("PREWHERE", select.prewhere.is_some()),
            ("SELECT AS", select.value_table_mode.is_some()),
            ("LATERAL VIEW", !select.lateral_views.is_empty()),
            ("CONNECT BY", !select.connect_by.is_empty()),
            ("CLUSTER BY", !select.cluster_by.is_empty()),
            ("DISTRIBUTE BY", !select.distribute_by.is_empty()),
            ("SORT BY", !select.sort_by.is_empty()),
        ];
        if let Some((clause, _)) = unusual.iter().find(|(_, used)| *used) {
            return Err(unsupported(clause));
        }
        let mut relation = Relation::one_row();
        for (at, table) in select.from.iter().enumerate() {
            let right = self.joined(table, context)?;
            relation = if at == 0 {
                right
            } else {
                Join { context, left: relation, right }.by_comma(select.selection.as_ref())?
            };
        }
        SelectPlan::new(context, relation, &select.projection)?.run(select, order)
    }

    fn joined(&self, tables: &TableWithJoins, context: QueryContext) -> Result<Relation> {
        tables.joins.iter().try_fold(self.table(&tables.relation, context)?, |left, join| {
            Join { context, left, right: self.table(&join.relation, context)? }.by(&join.join_operator)
        })
    }

    fn table(&self, table: &TableFactor, context: QueryContext) -> Result<Relation> {
        match table {
            TableFactor::Table {
                name, alias, args: None, sample: None, version: None, partitions, ..
            } if partitions.is_empty() => {
                let name = syntax::last_name(name);
                let found = self.tables.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(&name));
                let mut relation = found.with_context(|| format!("there is no table `{name}`"))?.1.clone();
                relation.fields.iter_mut().for_each(|field| field.table.clone_from(&name));
                aliased(relation, alias.as_ref())
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                aliased(self.query(subquery)?, alias.as_ref())
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                aliased(self.joined(table_with_joins, context)?, alias.as_ref())
            }
            _ => Err(unsupported(table)),
        }
    }
}

fn aliased(mut relation: Relation, alias: Option<&TableAlias>) -> Result<Relation> {
    let Some(TableAlias { name, columns, .. }) = alias else { return Ok(relation) };
    relation.fields.retain(|field| !field.merged);
    let width = relation.fields.len();
    ensure!(
        columns.is_empty() || columns.len() == width,
        "`{name}` has {width} columns, but {} names",
        columns.len()
    );
    relation.fields.iter_mut().for_each(|field| field.table.clone_from(&name.value));
    relation
        .fields
        .iter_mut()
        .zip(columns)
        .for_each(|(field, column)| field.name.clone_from(&column.name.value));
    Ok(relation)
}

fn listed(values: &Values, context: QueryContext) -> Result<Relation> {
    let (one_row, width) = (Relation::one_row(), values.rows.first().map_or(0, |row| row.content.len()));
    ensure!(values.rows.iter().all(|row| row.content.len() == width), "the rows of VALUES differ in length");
    let field = |at: usize| {
        let cells = Evaluator::rows(context, &one_row).all(values.rows.iter().map(|row| &row.content[at]))?;
        Ok(Field::new(format!("column_{at}"), cast::stacked(&cells, Mixing::AsText)?))
    };
    Ok(Relation { fields: (0..width).map(field).collect::<Result<_>>()?, height: values.rows.len() })
}

fn combined(
    left: &Relation,
    operator: &SetOperator,
    quantifier: &SetQuantifier,
    right: &Relation,
    context: QueryContext,
) -> Result<Relation> {
    ensure!(
        left.fields.len() == right.fields.len(),
        "both sides of {operator} need the same number of columns"
    );
    let stack = |(upper, lower): (&Field, &Field)| {
        let values = cast::stacked(&[upper.read()?, lower.read()?], Mixing::AsText)?;
        context.budget.keep(&values)?;
        Ok(Field::new(upper.name.clone(), values))
    };
    let fields = left.fields.iter().zip(&right.fields).map(stack).collect::<Result<_>>()?;
    let both = Relation { fields, height: left.height + right.height };
    match (operator, quantifier) {
        (SetOperator::Union, SetQuantifier::All) => Ok(both),
        (SetOperator::Union, SetQuantifier::None | SetQuantifier::Distinct) => {
            without_repeats(&both, context)
        }
        (_, SetQuantifier::None | SetQuantifier::Distinct) => {
            let groups = Groups::new(&both.read()?, both.height)?;
            let mut on_right = vec![false; groups.count];
            groups.of_row[left.height..].iter().for_each(|group| on_right[*group as usize] = true);
            let wanted = *operator == SetOperator::Intersect;
            let firsts = groups.first_rows().into_iter().flatten().zip(on_right);
            both.take(rows(
                firsts
                    .filter(|(row, shared)| (*row as usize) < left.height && *shared == wanted)
                    .map(|(row, _)| row),
            ))
        }
        _ => Err(unsupported(format!("{operator} {quantifier}"))),
    }
}
