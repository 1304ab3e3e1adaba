//! Works out an expression for every row, or for every group.

use anyhow::{Context as _, Result, bail, ensure};
use polars::prelude::{Expr as Work, Series};
use polars::sql::sql_expr;
use sqlparser::ast::{
    BinaryOperator, CaseWhen, CeilFloorKind, DataType, DollarQuotedString, DuplicateTreatment,
    ExactNumberInfo, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments,
    Ident, NamedWindowDefinition, NamedWindowExpr, OrderByExpr, OrderByOptions, Query, UnaryOperator, Value,
    WindowSpec, WindowType,
};

use super::aggregates::{self, SqlCall};
use super::budget::CellBudget;
use super::functions;
use super::operators::{self, choose, compare, negated_if};
use super::relation::Relation;
use super::series::{self, Groups, Mixing, SortKey, nulls, of, rows};
use super::syntax::{self, Inside, unsupported};
use super::windows::SqlWindow;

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
            Expr::Value(value) => self.constant(&value.value),
            Expr::BinaryOp { left, op, right }
                if !matches!(**right, Expr::Interval(_)) || !moves_a_time(op) =>
            {
                let known =
                    operators::binary(op, &self.value(left)?, &self.value(right)?, self.context.budget);
                known.unwrap_or_else(|| self.by_polars(expression))
            }
            Expr::Function(function) => self.function(function, expression),
            Expr::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            _ => self.other(expression),
        }
    }

    /// Kept apart from `value`, whose frame is on the stack once for each operator of a chain.
    fn other(&self, expression: &Expr) -> Result<Series> {
        let budget = self.context.budget;
        let own = |name, arguments: Vec<&Expr>| {
            functions::call(name, &self.all(arguments)?, budget)?.ok_or_else(|| unsupported(expression))
        };
        match expression {
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => negated_if(true, &self.value(expr)?),
            Expr::UnaryOp { op: UnaryOperator::Plus, expr } => self.value(expr),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => operators::minus(&self.value(expr)?),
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
                let above = compare(&value, &self.value(low)?, Work::gt_eq)?;
                let below = compare(&value, &self.value(high)?, Work::lt_eq)?;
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
                    values.len() <= 1,
                    "a subquery that stands for one value gave {} rows; use IN, or LIMIT 1",
                    values.len()
                );
                Ok(values.take(&rows(vec![(values.len() == 1).then_some(0); self.height()]))?)
            }
            Expr::Position { expr, r#in } => own("strpos", vec![r#in, expr]),
            Expr::Substring { expr, substring_from: Some(from), substring_for, .. } => {
                own("substr", [&**expr, &**from].into_iter().chain(substring_for.as_deref()).collect())
            }
            Expr::Cast { expr, data_type: DataType::Timestamp(..) | DataType::Datetime(_), .. }
                if self.value(expr)?.str().is_ok() =>
            {
                series::timestamps(&self.value(expr)?)
            }
            Expr::Ceil { field: CeilFloorKind::Scale(_), .. }
            | Expr::Floor { field: CeilFloorKind::Scale(_), .. } => Err(unsupported(expression)),
            Expr::Array(_)
            | Expr::BinaryOp { .. }
            | Expr::Cast { .. }
            | Expr::Ceil { .. }
            | Expr::CompoundFieldAccess { .. }
            | Expr::Extract { .. }
            | Expr::Floor { .. }
            | Expr::ILike { .. }
            | Expr::Interval(_)
            | Expr::Like { .. }
            | Expr::RLike { .. }
            | Expr::Trim { .. }
            | Expr::TypedString(_) => self.by_polars(expression),
            _ => Err(unsupported(expression)),
        }
    }

    /// Outside an aggregate, an expression must be the same in all rows of a group, as its keys are.
    fn shared_value(&self, expression: &Expr, groups: &Groups) -> Result<Series> {
        let values = Self::rows(self.context, self.relation).value(expression)?;
        ensure!(
            Groups::new(&[groups.column(), values.clone()], values.len())?.count <= groups.count,
            "`{expression}` differs within a group; add it to GROUP BY, or put it in an aggregate such as max()"
        );
        Ok(values.take(&rows(groups.first_rows()))?)
    }

    fn constant(&self, value: &Value) -> Result<Series> {
        let one = match value {
            Value::Null => return Ok(nulls(self.height())),
            Value::Boolean(truth) => of(vec![*truth]),
            Value::SingleQuotedString(text)
            | Value::DollarQuotedString(DollarQuotedString { value: text, .. }) => of(vec![text.as_str()]),
            Value::Number(digits, _) => match digits.parse::<i64>() {
                Ok(whole) => of(vec![whole]),
                Err(_) => {
                    series::decimals([Some(digits.parse().map_err(|_| unsupported(value))?)].into_iter())
                }
            },
            _ => return Err(unsupported(value)),
        };
        Ok(one.take_slice(&vec![0; self.height()])?)
    }

    /// sqlparser takes all that follows `IS DISTINCT FROM` as its right side, even `AND` and `OR`.
    fn is_distinct(&self, left: &Expr, right: &Expr, distinct: bool) -> Result<Series> {
        if let Expr::BinaryOp { left: own, op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } = right {
            bail!("put brackets round `{left} IS ... DISTINCT FROM {own}`, since {op} follows it");
        }
        negated_if(distinct, &compare(&self.value(left)?, &self.value(right)?, Work::eq_missing)?)
    }

    fn is_listed(&self, values: &Series, list: &[Expr]) -> Result<Series> {
        let (constants, others): (Vec<&Expr>, Vec<&Expr>) = list.iter().partition(|item| is_constant(item));
        let one_row = Relation::one_row();
        let set = Evaluator::rows(self.context, &one_row).all(constants)?;
        let mut found = match set.iter().all(|item| item.dtype().is_null()) {
            true => operators::is_in(values, &nulls(set.len()))?,
            false => operators::is_in(values, &series::stacked(&set, Mixing::Refused)?)?,
        };
        for item in others {
            found = operators::logic(&found, &compare(values, &self.value(item)?, Work::eq)?, true)?;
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
                condition = compare(operand, &condition, Work::eq)?;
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
        ensure!(
            !["first_value", "last_value", "row_number"].contains(&&*call.name),
            "`{}` needs OVER (...)",
            call.name
        );
        match functions::call(&call.name, &call.arguments, budget)? {
            Some(values) => Ok(values),
            None => self.delegate(expression, call.arguments),
        }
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

    fn by_polars(&self, expression: &Expr) -> Result<Series> {
        let mut operands = Vec::new();
        each_operand(&mut expression.clone(), |operand| {
            operands.push(if matches!(operand, Expr::Interval(_)) {
                nulls(self.height())
            } else {
                self.value(operand)?
            });
            Ok(())
        })?;
        self.delegate(expression, operands)
    }

    /// Has polars work out the outermost step alone. Constants stay in the text, where many functions need them.
    fn delegate(&self, expression: &Expr, operands: Vec<Series>) -> Result<Series> {
        let (mut step, mut operands, mut inputs) = (expression.clone(), operands.into_iter(), Vec::new());
        if let Expr::Cast {
            data_type: kind @ (DataType::Real | DataType::Float4 | DataType::Float(_)), ..
        } = &mut step
        {
            // These have only seven digits in polars.
            *kind = DataType::Double(ExactNumberInfo::None);
        }
        each_operand(&mut step, |operand| {
            let values = operands.next().ok_or_else(|| unsupported(expression))?;
            match operand {
                Expr::Value(value) if value.value == Value::Null => {}
                // sqlparser does not print every quote back as it was.
                Expr::Value(value) => {
                    if let Value::SingleQuotedString(text) = &value.value
                        && text.contains('\'')
                    {
                        let tag = Some("q".repeat(text.len()));
                        value.value =
                            Value::DollarQuotedString(DollarQuotedString { value: text.clone(), tag });
                    }
                }
                _ if is_constant(operand) || matches!(operand, Expr::Interval(_)) => {}
                _ => {
                    *operand = Expr::Identifier(Ident::new(series::input_name(inputs.len())));
                    inputs.push(values);
                }
            }
            Ok(())
        })?;
        let work = || series::compute(&inputs, self.height(), sql_expr(format!("({step})"))?);
        work().with_context(|| format!("cannot work out `{expression}`"))
    }
}

fn moves_a_time(operator: &BinaryOperator) -> bool {
    matches!(operator, BinaryOperator::Plus | BinaryOperator::Minus)
}

fn is_constant(expression: &Expr) -> bool {
    match expression {
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => matches!(**expr, Expr::Value(_)),
        _ => matches!(expression, Expr::Value(_)),
    }
}

fn each_operand(expression: &mut Expr, mut edit: impl FnMut(&mut Expr) -> Result<()>) -> Result<()> {
    let mut is_whole = true;
    syntax::walk(expression, |part| match std::mem::take(&mut is_whole) {
        true => Ok(Inside::Enter),
        false => edit(part).map(|()| Inside::Skip),
    })
}
