//! Works out an expression for every row, or for every group.

use std::cmp::Ordering;

use anyhow::{Context as _, Result, bail, ensure};
use sqlparser::ast::{
    AccessExpr, BinaryOperator, CaseWhen, CastKind, CeilFloorKind, DateTimeField, DuplicateTreatment, Expr,
    Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments, Ident,
    NamedWindowDefinition, NamedWindowExpr, OrderByExpr, OrderByOptions, Query, Subscript, TrimWhereField,
    UnaryOperator, Value, WindowSpec, WindowType,
};

use super::aggregates::{self, SqlCall};
use super::budget::CellBudget;
use super::cast::{self, Mixing, cast};
use super::groups::{Groups, SortKey};
use super::operators::{self, choose, compare, negated_if};
use super::relation::Relation;
use super::series::{Series, nulls, of, rows};
use super::syntax::{self, unsupported};
use super::windows::{SqlWindow, WINDOW_FUNCTIONS};
use super::{functions, literals};

/// What an expression needs beside its rows.
#[derive(Clone, Copy)]
pub struct QueryContext<'a> {
    pub budget: &'a CellBudget,
    pub subquery: &'a dyn Fn(&Query) -> Result<Relation>,
    pub windows: &'a [NamedWindowDefinition],
}

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub context: QueryContext<'a>,
    pub relation: &'a Relation,
    /// With these, an expression has one value for each group.
    pub groups: Option<&'a Groups>,
}

pub fn is_aggregate(expression: &Expr) -> bool {
    matches!(expression, Expr::Function(call) if call.over.is_none() && aggregates::is_aggregate(&name(call)))
}

pub fn is_window(expression: &Expr) -> bool {
    matches!(expression, Expr::Function(call) if call.over.is_some())
}

fn name(function: &Function) -> String {
    function.name.to_string().to_lowercase()
}

/// NULL sorts as the largest value.
pub fn sort_key(values: Series, options: &OrderByOptions) -> SortKey {
    let descending = options.asc == Some(false);
    SortKey { values, descending, nulls_first: options.nulls_first.unwrap_or(descending) }
}

impl<'a> Evaluator<'a> {
    pub fn rows(context: QueryContext<'a>, relation: &'a Relation) -> Self {
        Self { context, relation, groups: None }
    }

    pub fn height(&self) -> usize {
        self.groups.map_or(self.relation.height, |groups| groups.count)
    }

    pub fn all<'e>(&self, expressions: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Series>> {
        let mut columns = Vec::new();
        for expression in expressions {
            self.context.budget.check((columns.len() + 1) * self.height() * 16)?;
            columns.push(self.value(expression)?);
        }
        Ok(columns)
    }

    pub fn value(&self, expression: &Expr) -> Result<Series> {
        if let Some(groups) = self.groups
            && syntax::holds(expression, |part| syntax::column(part).is_some())
            && !syntax::holds(expression, |part| is_aggregate(part) || is_window(part))
        {
            return self.shared_value(expression, groups);
        }
        if let Some(parts) = syntax::column(expression) {
            return self.relation.fields[self.relation.find(parts)?].read();
        }
        match expression {
            Expr::Nested(inner) => self.value(inner),
            Expr::Value(value) => literals::constant(&value.value)?.repeated(self.height()),
            Expr::BinaryOp { left, op, right } => match (&**left, op, &**right) {
                (time, BinaryOperator::Plus, Expr::Interval(by))
                | (Expr::Interval(by), BinaryOperator::Plus, time) => {
                    operators::shift(&self.value(time)?, literals::interval(by)?)
                }
                (time, BinaryOperator::Minus, Expr::Interval(by)) => {
                    operators::shift(&self.value(time)?, literals::interval(by)?.backwards())
                }
                _ => self.binary(op, &self.value(left)?, &self.value(right)?),
            },
            Expr::Function(function) => self.function(function, expression),
            Expr::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            _ => self.other(expression),
        }
    }

    fn binary(&self, operator: &BinaryOperator, left: &Series, right: &Series) -> Result<Series> {
        let call = |name, more: &[Series]| self.apply(name, &[&[left.clone(), right.clone()], more].concat());
        let in_any_case = || call("regexp_like", &[of(vec!["i"; self.height()])]);
        match operator {
            BinaryOperator::Eq => compare(left, right, Ordering::is_eq),
            BinaryOperator::NotEq => compare(left, right, Ordering::is_ne),
            BinaryOperator::Lt => compare(left, right, Ordering::is_lt),
            BinaryOperator::LtEq => compare(left, right, Ordering::is_le),
            BinaryOperator::Gt => compare(left, right, Ordering::is_gt),
            BinaryOperator::GtEq => compare(left, right, Ordering::is_ge),
            BinaryOperator::Spaceship => operators::is_same(left, right),
            BinaryOperator::And => operators::logic(left, right, false),
            BinaryOperator::Or => operators::logic(left, right, true),
            BinaryOperator::Plus => operators::add(left, right),
            BinaryOperator::Minus => operators::subtract(left, right),
            BinaryOperator::Multiply => operators::multiply(left, right),
            BinaryOperator::Divide => operators::on_decimals(left, right, |a, b| a / b),
            BinaryOperator::DuckIntegerDivide => operators::divide_down(left, right),
            BinaryOperator::Modulo => operators::remainder(left, right),
            BinaryOperator::StringConcat => operators::concatenate(left, right, self.context.budget),
            BinaryOperator::BitwiseAnd => call("bit_and", &[]),
            BinaryOperator::BitwiseOr => call("bit_or", &[]),
            BinaryOperator::Xor => call("bit_xor", &[]),
            BinaryOperator::PGStartsWith => call("starts_with", &[]),
            BinaryOperator::PGRegexMatch => call("regexp_like", &[]),
            BinaryOperator::PGRegexNotMatch => negated_if(true, &call("regexp_like", &[])?),
            BinaryOperator::PGRegexIMatch => in_any_case(),
            BinaryOperator::PGRegexNotIMatch => negated_if(true, &in_any_case()?),
            BinaryOperator::PGLikeMatch => functions::like(left, right, false, None),
            BinaryOperator::PGNotLikeMatch => negated_if(true, &functions::like(left, right, false, None)?),
            BinaryOperator::PGILikeMatch => functions::like(left, right, true, None),
            BinaryOperator::PGNotILikeMatch => negated_if(true, &functions::like(left, right, true, None)?),
            _ => Err(unsupported(operator)),
        }
    }

    fn apply(&self, function: &str, arguments: &[Series]) -> Result<Series> {
        functions::call(function, arguments, self.height(), self.context.budget)
    }

    /// Kept apart from `value`, whose frame is on the stack once for each operator of a chain.
    fn other(&self, expression: &Expr) -> Result<Series> {
        match expression {
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => negated_if(true, &self.value(expr)?),
            Expr::UnaryOp { op: UnaryOperator::Plus, expr } => self.value(expr),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
                operators::unary(&self.value(expr)?, |n| -n, |x| 0.0 - x)
            }
            Expr::IsNull(inner) | Expr::IsUnknown(inner) => {
                Ok(operators::is_null(&self.value(inner)?, false))
            }
            Expr::IsNotNull(inner) | Expr::IsNotUnknown(inner) => {
                Ok(operators::is_null(&self.value(inner)?, true))
            }
            Expr::IsTrue(inner) => operators::is(&self.value(inner)?, true, false),
            Expr::IsNotTrue(inner) => operators::is(&self.value(inner)?, true, true),
            Expr::IsFalse(inner) => operators::is(&self.value(inner)?, false, false),
            Expr::IsNotFalse(inner) => operators::is(&self.value(inner)?, false, true),
            Expr::IsDistinctFrom(left, right) => self.is_distinct(left, right, true),
            Expr::IsNotDistinctFrom(left, right) => self.is_distinct(left, right, false),
            Expr::Between { expr, negated, low, high } => {
                let value = self.value(expr)?;
                let above = compare(&value, &self.value(low)?, Ordering::is_ge)?;
                let below = compare(&value, &self.value(high)?, Ordering::is_le)?;
                negated_if(*negated, &operators::logic(&above, &below, false)?)
            }
            Expr::InList { expr, list, negated } => {
                negated_if(*negated, &self.is_listed(&self.value(expr)?, list)?)
            }
            Expr::InSubquery { expr, subquery, negated } => {
                negated_if(*negated, &operators::is_in(&self.value(expr)?, &self.only_column(subquery)?)?)
            }
            Expr::Exists { subquery, negated } => {
                Ok(of(vec![((self.context.subquery)(subquery)?.height > 0) != *negated; self.height()]))
            }
            Expr::Subquery(query) => {
                let values = self.only_column(query)?;
                ensure!(
                    values.height() <= 1,
                    "a subquery that stands for one value gave {} rows; use IN, or LIMIT 1",
                    values.height()
                );
                values.take(&rows(vec![(values.height() == 1).then_some(0); self.height()]))
            }
            _ => self.function_in_words(expression),
        }
    }

    /// The functions that SQL gives a syntax of their own, such as `CAST(x AS TEXT)`.
    fn function_in_words(&self, expression: &Expr) -> Result<Series> {
        const TO_WHOLE: CeilFloorKind = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
        let call = |name, arguments: Vec<&Expr>| self.apply(name, &self.all(arguments)?);
        match expression {
            Expr::Position { expr, r#in } => call("strpos", vec![r#in, expr]),
            Expr::Substring { expr, substring_from: Some(from), substring_for, .. } => {
                call("substr", [&**expr, &**from].into_iter().chain(substring_for.as_deref()).collect())
            }
            Expr::Trim { expr, trim_where, trim_what, trim_characters } => {
                let name = match trim_where {
                    Some(TrimWhereField::Leading) => "ltrim",
                    Some(TrimWhereField::Trailing) => "rtrim",
                    _ => "trim",
                };
                let unwanted = trim_what.as_deref().into_iter().chain(trim_characters.iter().flatten());
                call(name, [&**expr].into_iter().chain(unwanted).collect())
            }
            Expr::Ceil { expr, field } if *field == TO_WHOLE => call("ceil", vec![expr]),
            Expr::Floor { expr, field } if *field == TO_WHOLE => call("floor", vec![expr]),
            Expr::Extract { field, expr, .. } => {
                let part = Value::SingleQuotedString(field.to_string().replace('\'', ""));
                call("date_part", vec![&Expr::value(part), expr])
            }
            Expr::Like { negated, any: false, expr, pattern, escape_char }
            | Expr::ILike { negated, any: false, expr, pattern, escape_char } => {
                let escape = escape_char.as_ref().map(|it| literals::character(&it.value)).transpose()?;
                let ignores_case = matches!(expression, Expr::ILike { .. });
                negated_if(
                    *negated,
                    &functions::like(&self.value(expr)?, &self.value(pattern)?, ignores_case, escape)?,
                )
            }
            Expr::RLike { negated, expr, pattern, .. } => {
                negated_if(*negated, &call("regexp_like", vec![expr, pattern])?)
            }
            Expr::Cast { kind, expr, data_type, format: None, .. } => {
                let convert = if matches!(kind, CastKind::TryCast | CastKind::SafeCast) {
                    cast::try_cast
                } else {
                    cast
                };
                convert(&self.value(expr)?, literals::sql_type(data_type)?)
            }
            Expr::TypedString(typed) => {
                cast(&literals::constant(&typed.value.value)?, literals::sql_type(&typed.data_type)?)?
                    .repeated(self.height())
            }
            Expr::Interval(interval) => operators::duration(literals::interval(interval)?, self.height()),
            Expr::Array(array) => functions::list_of(&self.all(&array.elem)?, self.height()),
            Expr::CompoundFieldAccess { root, access_chain } => match (&**root, &access_chain[..]) {
                (list, [AccessExpr::Subscript(Subscript::Index { index })]) => {
                    call("array_get", vec![list, index])
                }
                (
                    Expr::Identifier(table),
                    [
                        AccessExpr::Dot(Expr::Identifier(column)),
                        AccessExpr::Subscript(Subscript::Index { index }),
                    ],
                ) => call(
                    "array_get",
                    vec![&Expr::CompoundIdentifier(vec![table.clone(), column.clone()]), index],
                ),
                _ => Err(unsupported(expression)),
            },
            _ => Err(unsupported(expression)),
        }
    }

    /// Outside an aggregate, an expression must be the same in all rows of a group, as its keys are.
    fn shared_value(&self, expression: &Expr, groups: &Groups) -> Result<Series> {
        let values = Self::rows(self.context, self.relation).value(expression)?;
        ensure!(
            Groups::new(&[groups.column(), values.clone()], values.height())?.count <= groups.count,
            "`{expression}` differs within a group; add it to GROUP BY, or put it in an aggregate such as max()"
        );
        values.take(&rows(groups.first_rows()))
    }

    /// sqlparser takes all that follows `IS DISTINCT FROM` as its right side, even `AND` and `OR`.
    fn is_distinct(&self, left: &Expr, right: &Expr, distinct: bool) -> Result<Series> {
        if let Expr::BinaryOp { left: own, op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } = right {
            bail!("put brackets round `{left} IS ... DISTINCT FROM {own}`, since {op} follows it");
        }
        negated_if(distinct, &operators::is_same(&self.value(left)?, &self.value(right)?)?)
    }

    fn is_listed(&self, values: &Series, list: &[Expr]) -> Result<Series> {
        let (constants, others): (Vec<&Expr>, Vec<&Expr>) = list.iter().partition(|item| is_constant(item));
        let one_row = Relation::one_row();
        let set = Evaluator::rows(self.context, &one_row).all(constants)?;
        let mut found = operators::is_in(values, &cast::stacked(&set, Mixing::Refused)?)?;
        for item in others {
            found = operators::logic(&found, &compare(values, &self.value(item)?, Ordering::is_eq)?, true)?;
        }
        Ok(found)
    }

    fn only_column(&self, query: &Query) -> Result<Series> {
        match &(self.context.subquery)(query)?.fields[..] {
            [field] => field.read(),
            _ => bail!("a subquery in an expression must have one column"),
        }
    }

    fn case(&self, operand: Option<&Expr>, arms: &[CaseWhen], otherwise: Option<&Expr>) -> Result<Series> {
        let operand = operand.map(|operand| self.value(operand)).transpose()?;
        let mut result = otherwise.map_or_else(|| Ok(nulls(self.height())), |value| self.value(value))?;
        for arm in arms.iter().rev() {
            let mut condition = self.value(&arm.condition)?;
            if let Some(operand) = &operand {
                condition = compare(operand, &condition, Ordering::is_eq)?;
            }
            result = choose(&condition, self.value(&arm.result)?, result)?;
        }
        Ok(result)
    }

    fn function(&self, function: &Function, expression: &Expr) -> Result<Series> {
        let budget = self.context.budget;
        if let Some(window) = &function.over {
            let WindowSpec { partition_by, order_by, window_frame, .. } = self.window(window)?;
            let partitions = Groups::new(&self.all(&partition_by)?, self.height())?;
            let window = SqlWindow::new(partitions, &self.sort_keys(&order_by)?, window_frame.as_ref())?;
            return window.call(&self.call(function)?, budget);
        }
        if is_aggregate(expression) {
            let groups = self.groups.with_context(|| {
                format!("`{expression}` cannot stand in WHERE, ON, GROUP BY or another aggregate; use HAVING, or a WITH table")
            })?;
            return aggregates::aggregate(
                &Self::rows(self.context, self.relation).call(function)?,
                groups,
                budget,
            );
        }
        let call = self.call(function)?;
        ensure!(
            !call.distinct && call.filter.is_none() && call.order.is_empty(),
            "`{}` is not an aggregate",
            call.name
        );
        ensure!(!WINDOW_FUNCTIONS.contains(&&*call.name), "`{}` needs OVER (...)", call.name);
        self.apply(&call.name, &call.arguments)
    }

    fn call(&self, function: &Function) -> Result<SqlCall> {
        let FunctionArguments::List(list) = &function.args else { return Err(unsupported(function)) };
        if !function.within_group.is_empty()
            || function.null_treatment.is_some()
            || function.parameters != FunctionArguments::None
        {
            return Err(unsupported(function));
        }
        let (name, one) = (name(function), Expr::value(Value::Boolean(true)));
        let arguments = list.args.iter().map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => Ok(value),
            FunctionArg::Unnamed(FunctionArgExpr::Wildcard) if name == "count" => Ok(&one),
            _ => Err(unsupported(function)),
        });
        let mut arguments: Vec<&Expr> = arguments.collect::<Result<_>>()?;
        if name == "count" && arguments.is_empty() {
            arguments.push(&one);
        }
        Ok(SqlCall {
            arguments: self.all(arguments)?,
            distinct: list.duplicate_treatment == Some(DuplicateTreatment::Distinct),
            filter: function.filter.as_ref().map(|filter| self.value(filter)).transpose()?,
            order: match &list.clauses[..] {
                [] => Vec::new(),
                [FunctionArgumentClause::OrderBy(keys)] => self.sort_keys(keys)?,
                _ => return Err(unsupported(function)),
            },
            name,
        })
    }

    fn sort_keys(&self, keys: &[OrderByExpr]) -> Result<Vec<SortKey>> {
        let values = self.all(keys.iter().map(|key| &key.expr))?;
        Ok(values.into_iter().zip(keys).map(|(values, key)| sort_key(values, &key.options)).collect())
    }

    fn window(&self, window: &WindowType) -> Result<WindowSpec> {
        let named = |name: &Ident| {
            let found = self.context.windows.iter().find(|it| it.0.value.eq_ignore_ascii_case(&name.value));
            match found.with_context(|| format!("there is no window `{name}`"))? {
                NamedWindowDefinition(_, NamedWindowExpr::WindowSpec(spec)) if spec.window_name.is_none() => {
                    Ok(spec.clone())
                }
                _ => bail!("the window `{name}` must be written out, without naming another"),
            }
        };
        match window {
            WindowType::NamedWindow(name) => named(name),
            WindowType::WindowSpec(own @ WindowSpec { window_name: Some(name), .. }) => {
                let base = named(name)?;
                Ok(WindowSpec {
                    window_name: None,
                    partition_by: [base.partition_by, own.partition_by.clone()].concat(),
                    order_by: [base.order_by, own.order_by.clone()].concat(),
                    window_frame: own.window_frame.clone().or(base.window_frame),
                })
            }
            WindowType::WindowSpec(own) => Ok(own.clone()),
        }
    }
}

fn is_constant(expression: &Expr) -> bool {
    match expression {
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => matches!(**expr, Expr::Value(_)),
        _ => matches!(expression, Expr::Value(_)),
    }
}
