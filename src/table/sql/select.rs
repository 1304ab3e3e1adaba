//! The clauses of one `SELECT`, from `WHERE` to `ORDER BY`.

use anyhow::{Context as _, Result, ensure};
use sqlparser::ast::{
    Distinct, ExcludeSelectItem, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr, Ident,
    OrderBy, OrderByKind, OrderByOptions, Select, SelectItem, SelectItemQualifiedWildcardKind,
    WildcardAdditionalOptions,
};

use super::evaluate::{Evaluator, QueryContext, is_aggregate, is_window, sort_key};
use super::groups::{Groups, sorted};
use super::relation::{Field, Relation};
use super::series::rows;
use super::syntax::{self, Inside, unsupported};
use super::{cast, functions};

/// A column of the answer.
struct Output {
    name: String,
    /// Whether the query chose the name, so that other clauses may use it.
    named: bool,
    expression: Expr,
}

pub struct SelectPlan<'a> {
    context: QueryContext<'a>,
    relation: Relation,
    groups: Option<Groups>,
    outputs: Vec<Output>,
}

impl<'a> SelectPlan<'a> {
    pub fn new(context: QueryContext<'a>, relation: Relation, items: &[SelectItem]) -> Result<Self> {
        let mut selection = Self { context, relation, groups: None, outputs: Vec::new() };
        items.iter().try_for_each(|item| selection.add(item))?;
        if items.is_empty() {
            selection.add_all(None, &WildcardAdditionalOptions::default())?;
        }
        Ok(selection)
    }

    pub fn run(mut self, select: &Select, order: Option<&OrderBy>) -> Result<Relation> {
        for condition in select.selection.iter().chain(&select.having) {
            ensure!(
                !syntax::holds(&self.with_aliases(condition)?, is_window),
                "a window function cannot stand in WHERE or HAVING; use QUALIFY, or a WITH table"
            );
        }
        self.filter(select.selection.as_ref())?;
        self.group(select, order)?;
        self.filter(select.having.as_ref())?;
        let qualified = select.qualify.as_ref().map(|condition| self.passing(condition)).transpose()?;
        self.finish(select.distinct.as_ref(), order, qualified)
    }

    /// `qualified` are the rows that pass `QUALIFY`, which windows must not notice.
    pub fn finish(
        self,
        distinct: Option<&Distinct>,
        order: Option<&OrderBy>,
        qualified: Option<Vec<u32>>,
    ) -> Result<Relation> {
        let scope = self.scope();
        let mut answer = Relation { fields: Vec::new(), height: scope.height() };
        for output in &self.outputs {
            answer.fields.push(self.field(output)?);
        }
        let mut keys = Vec::new();
        for (expression, options) in self.order_keys(order)? {
            self.context.budget.check((keys.len() + 1) * answer.height * 16)?;
            keys.push(sort_key(scope.value(unnested(&expression).unwrap_or(&expression))?, &options));
        }
        let mut order = sorted(&keys, answer.height)?;
        if let Some(qualified) = qualified {
            order.retain(|row| qualified.binary_search(row).is_ok());
        }
        if let Some(Distinct::On(keys)) = distinct {
            let keys: Vec<Expr> =
                keys.iter().map(|key| self.reference(key, "DISTINCT ON")).collect::<Result<_>>()?;
            let groups = Groups::new(&scope.all(&keys)?, answer.height)?;
            let mut seen = vec![false; groups.count];
            order.retain(|row| !std::mem::replace(&mut seen[groups.of_row[*row as usize] as usize], true));
        }
        answer = answer.take(rows(order))?;
        for at in (0..self.outputs.len()).filter(|at| unnested(&self.outputs[*at].expression).is_some()) {
            ensure!(keys.is_empty(), "sort the rows of `unnest` in a query around it");
            answer = exploded(&answer, at)?;
        }
        if distinct == Some(&Distinct::Distinct) {
            without_repeats(&answer, self.context)
        } else {
            Ok(answer)
        }
    }

    fn scope(&self) -> Evaluator<'_> {
        Evaluator { context: self.context, relation: &self.relation, groups: self.groups.as_ref() }
    }

    fn add(&mut self, item: &SelectItem) -> Result<()> {
        match item {
            SelectItem::ExprWithAlias { expr, alias } => {
                ensure!(
                    self.is_free(&alias.value),
                    "two columns are named `{}`; give one another name",
                    alias.value
                );
                self.outputs.push(Output {
                    name: alias.value.clone(),
                    named: true,
                    expression: expr.clone(),
                });
            }
            SelectItem::UnnamedExpr(expression) => {
                let own = syntax::column(expression).map(|parts| self.relation.find(parts)).transpose()?;
                let name = own.map(|at| self.relation.fields[at].name.clone());
                let name = name.filter(|name| self.is_free(name)).unwrap_or_else(|| expression.to_string());
                self.push(name, own.is_some(), expression.clone());
            }
            SelectItem::Wildcard(options) => self.add_all(None, options)?,
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(table), options) => {
                self.add_all(Some(&syntax::last_name(table)), options)?;
            }
            _ => return Err(unsupported(item)),
        }
        Ok(())
    }

    fn add_all(&mut self, table: Option<&str>, options: &WildcardAdditionalOptions) -> Result<()> {
        let mut left_out: Vec<String> = match &options.opt_exclude {
            Some(ExcludeSelectItem::Single(name)) => vec![syntax::last_name(name)],
            Some(ExcludeSelectItem::Multiple(names)) => names.iter().map(syntax::last_name).collect(),
            None => Vec::new(),
        };
        if let Some(except) = &options.opt_except {
            let names = [&except.first_element].into_iter().chain(&except.additional_elements);
            left_out.extend(names.map(|name| name.value.clone()));
        }
        if options.opt_ilike.is_some() || options.opt_replace.is_some() || options.opt_rename.is_some() {
            return Err(unsupported(format!("*{options}")).context("name the columns instead"));
        }
        let is_wanted =
            |field: &&Field| table.map_or(!field.merged, |table| field.table.eq_ignore_ascii_case(table));
        let fields: Vec<Field> = self.relation.fields.iter().filter(is_wanted).cloned().collect();
        ensure!(
            !fields.is_empty(),
            "`{}*` names no table of FROM",
            table.map(|it| format!("{it}.")).unwrap_or_default()
        );
        for Field { table, name, .. } in fields {
            if !left_out.iter().any(|unwanted| unwanted.eq_ignore_ascii_case(&name)) {
                let shown = if self.is_free(&name) { name.clone() } else { format!("{name}:{table}") };
                self.push(shown, true, Expr::CompoundIdentifier(vec![Ident::new(table), Ident::new(name)]));
            }
        }
        Ok(())
    }

    fn is_free(&self, name: &str) -> bool {
        !self.outputs.iter().any(|output| output.name.eq_ignore_ascii_case(name))
    }

    /// A JSON object holds each name once.
    fn push(&mut self, name: String, named: bool, expression: Expr) {
        let name = if self.is_free(&name) { name } else { format!("{name}:{}", self.outputs.len() + 1) };
        self.outputs.push(Output { name, named, expression });
    }

    fn output_named(&self, name: &Ident) -> Option<&Expr> {
        let found = self.outputs.iter().find(|it| it.named && it.name.eq_ignore_ascii_case(&name.value));
        found.map(|output| &output.expression)
    }

    /// A name that no table has may be that of a column of the answer.
    fn with_aliases(&self, expression: &Expr) -> Result<Expr> {
        let mut expression = expression.clone();
        syntax::walk(&mut expression, |part| {
            if let Expr::Identifier(name) = part
                && self.relation.matches(std::slice::from_ref(name)).is_empty()
                && let Some(meant) = self.output_named(name)
            {
                *part = Expr::Nested(meant.clone().into());
                return Ok(Inside::Skip);
            }
            Ok(Inside::Enter)
        })?;
        Ok(expression)
    }

    /// Also reads a number as the place of a column of the answer.
    fn reference(&self, expression: &Expr, clause: &str) -> Result<Expr> {
        let Some(place) = syntax::whole_number(expression) else { return self.with_aliases(expression) };
        let output = place.checked_sub(1).and_then(|at| self.outputs.get(at));
        Ok(output
            .with_context(|| format!("{clause} {place} names no column of the answer"))?
            .expression
            .clone())
    }

    fn order_keys(&self, order: Option<&OrderBy>) -> Result<Vec<(Expr, OrderByOptions)>> {
        let all = |options: &OrderByOptions| {
            self.outputs.iter().map(|it| (it.expression.clone(), *options)).collect()
        };
        let keys = match order.map(|order| &order.kind) {
            None => return Ok(Vec::new()),
            Some(OrderByKind::All(options)) => return Ok(all(options)),
            Some(OrderByKind::Expressions(keys)) => keys,
        };
        let mut found = Vec::new();
        for key in keys {
            // Here the answer's names come before the tables'.
            match &key.expr {
                Expr::Identifier(name) if let Some(meant) = self.output_named(name) => {
                    found.push((meant.clone(), key.options))
                }
                Expr::Identifier(name) if name.value.eq_ignore_ascii_case("all") => {
                    found.extend(all(&key.options))
                }
                other => found.push((self.reference(other, "ORDER BY")?, key.options)),
            }
        }
        Ok(found)
    }

    fn passing(&self, condition: &Expr) -> Result<Vec<u32>> {
        cast::true_rows(&self.scope().value(&self.with_aliases(condition)?)?)
    }

    fn filter(&mut self, condition: Option<&Expr>) -> Result<()> {
        let Some(condition) = condition else { return Ok(()) };
        let mut kept = self.passing(condition)?;
        if let Some(groups) = &mut self.groups {
            let renumbered = |(row, group)| Some((row, kept.binary_search(group).ok()? as u32));
            let (members, of_row) = (0_u32..).zip(&groups.of_row).filter_map(renumbered).unzip();
            *groups = Groups { of_row, count: kept.len() };
            kept = members;
        }
        self.relation = self.relation.take(rows(kept))?;
        Ok(())
    }

    fn group(&mut self, select: &Select, order: Option<&OrderBy>) -> Result<()> {
        let outputs = || self.outputs.iter().map(|output| &output.expression);
        let keys: Vec<Expr> = match &select.group_by {
            GroupByExpr::Expressions(keys, modifiers) if modifiers.is_empty() => {
                keys.iter().map(|key| self.reference(key, "GROUP BY")).collect::<Result<_>>()?
            }
            GroupByExpr::All(modifiers) if modifiers.is_empty() => {
                let is_key = |it: &&Expr| {
                    syntax::holds(it, |part| syntax::column(part).is_some())
                        && !syntax::holds(it, |part| is_aggregate(part) || is_window(part))
                };
                outputs().filter(is_key).cloned().collect()
            }
            other => return Err(unsupported(other)),
        };
        let sort_keys = self.order_keys(order)?;
        let mut later = outputs().chain(sort_keys.iter().map(|(key, _)| key)).chain(&select.qualify);
        if !keys.is_empty() || select.having.is_some() || later.any(|it| syntax::holds(it, is_aggregate)) {
            self.groups = Some(Groups::new(&self.scope().all(&keys)?, self.relation.height)?);
        }
        Ok(())
    }

    fn field(&self, output: &Output) -> Result<Field> {
        if let Some(parts) = syntax::column(&output.expression).filter(|_| self.groups.is_none()) {
            return Ok(self.relation.fields[self.relation.find(parts)?].called(&output.name));
        }
        let values = self.scope().value(unnested(&output.expression).unwrap_or(&output.expression))?;
        self.context.budget.keep(&values)?;
        Ok(Field::new(output.name.clone(), values))
    }
}

/// The list of `unnest(list)`.
fn unnested(expression: &Expr) -> Option<&Expr> {
    let Expr::Function(function) = expression else { return None };
    let FunctionArguments::List(list) = &function.args else { return None };
    match &list.args[..] {
        [FunctionArg::Unnamed(FunctionArgExpr::Expr(list))] => {
            function.name.to_string().eq_ignore_ascii_case("unnest").then_some(list)
        }
        _ => None,
    }
}

/// A row for each item of the lists in the column `at`.
fn exploded(answer: &Relation, at: usize) -> Result<Relation> {
    let (items, groups) = functions::unnest(&answer.fields[at].read()?)?;
    let mut exploded = answer.take(rows(groups.of_row))?;
    exploded.fields[at] = Field::new(answer.fields[at].name.clone(), items);
    Ok(exploded)
}

pub fn without_repeats(relation: &Relation, context: QueryContext) -> Result<Relation> {
    context.budget.check(relation.height * relation.fields.len() * 32)?;
    relation.take(rows(Groups::new(&relation.read()?, relation.height)?.first_rows()))
}
