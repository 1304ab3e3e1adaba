//! Questions about a parsed query, and edits of it.

use std::ops::ControlFlow;

use anyhow::{Result, anyhow};
use sqlparser::ast::{
    BinaryOperator, Expr, Ident, ObjectName, Query, Statement, Value, VisitMut, VisitorMut,
};

const DATE_COLUMNS: [&str; 7] =
    ["landed", "authored", "first_code", "first_test", "month", "week", "quarter"];

pub fn unsupported(what: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("`{what}` is not supported")
}

pub fn last_name(name: &ObjectName) -> String {
    name.0.last().and_then(|part| part.as_ident()).map(|part| part.value.clone()).unwrap_or_default()
}

/// The parts of `name` or `table.name`.
pub fn column(expression: &Expr) -> Option<&[Ident]> {
    match expression {
        Expr::Identifier(name) => Some(std::slice::from_ref(name)),
        Expr::CompoundIdentifier(parts) => Some(parts),
        _ => None,
    }
}

pub fn whole_number(expression: &Expr) -> Option<usize> {
    match expression {
        Expr::Value(value) if matches!(value.value, Value::Number(..)) => value.to_string().parse().ok(),
        _ => None,
    }
}

/// The conditions that `AND` joins.
pub fn conditions(expression: &Expr) -> Vec<&Expr> {
    match expression {
        Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
            [conditions(left), conditions(right)].concat()
        }
        Expr::Nested(inner) => conditions(inner),
        _ => vec![expression],
    }
}

/// Whether to look inside an expression.
#[derive(PartialEq)]
pub enum Inside {
    Enter,
    Skip,
}

/// The one visitor of this module. It is not generic, since each visitor is a copy of all sqlparser's walking code.
struct Walker<'a> {
    edit: &'a mut dyn FnMut(&mut Expr) -> Result<Inside>,
    enters_queries: bool,
    /// How deep we are inside something to be skipped.
    skipping: usize,
    tables: Vec<String>,
}

impl VisitorMut for Walker<'_> {
    type Break = anyhow::Error;

    fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<Self::Break> {
        match if self.skipping == 0 { (self.edit)(expression) } else { Ok(Inside::Skip) } {
            Ok(inside) => self.skipping += usize::from(inside == Inside::Skip),
            Err(error) => return ControlFlow::Break(error),
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &mut Expr) -> ControlFlow<Self::Break> {
        self.skipping = self.skipping.saturating_sub(1);
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<Self::Break> {
        self.skipping += usize::from(!self.enters_queries);
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &mut Query) -> ControlFlow<Self::Break> {
        self.skipping -= usize::from(!self.enters_queries);
        ControlFlow::Continue(())
    }

    fn pre_visit_relation(&mut self, table: &mut ObjectName) -> ControlFlow<Self::Break> {
        self.tables.push(last_name(table));
        ControlFlow::Continue(())
    }
}

/// Shows `edit` the expression and then its parts, but not those of a subquery.
pub fn walk(expression: &mut Expr, mut edit: impl FnMut(&mut Expr) -> Result<Inside>) -> Result<()> {
    let mut walker = Walker { edit: &mut edit, enters_queries: false, skipping: 0, tables: Vec::new() };
    expression.visit(&mut walker).break_value().map_or(Ok(()), Err)
}

/// Shows `look` every expression of a statement, and returns the tables that it names.
pub fn survey(statement: &Statement, mut look: impl FnMut(&Expr)) -> Vec<String> {
    let mut edit = |part: &mut Expr| {
        look(part);
        Ok(Inside::Enter)
    };
    let mut walker = Walker { edit: &mut edit, enters_queries: true, skipping: 0, tables: Vec::new() };
    let _ = statement.clone().visit(&mut walker);
    walker.tables
}

/// Whether the expression, or a part of it outside its subqueries, passes `test`.
pub fn holds(expression: &Expr, mut test: impl FnMut(&Expr) -> bool) -> bool {
    let mut found = false;
    let walked = walk(&mut expression.clone(), |part| {
        found |= test(part);
        Ok(Inside::Enter)
    });
    walked.is_ok() && found
}

/// Whether a column of dates is named, and it is compared with a number, or anything with a date.
pub fn compares_with_a_date(statement: &Statement) -> bool {
    let is_date_column = |part: &Expr| {
        let name = column(part).and_then(<[Ident]>::last);
        name.is_some_and(|name| DATE_COLUMNS.contains(&name.value.to_lowercase().as_str()))
    };
    let starts_with_year = |text: &str| {
        let year = text.split(['-', '%']).next().unwrap_or_default();
        year.parse::<u32>().is_ok_and(|year| (1970..2200).contains(&year))
    };
    let (mut names_dates, mut compares) = (false, false);
    survey(statement, |part| {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        names_dates |= is_date_column(part);
        if let Expr::BinaryOp { op: Eq | NotEq | Lt | LtEq | Gt | GtEq, .. }
        | Expr::Between { .. }
        | Expr::InList { .. }
        | Expr::Like { .. }
        | Expr::ILike { .. }
        | Expr::Function(_) = part
        {
            compares |= holds(part, |inner| match inner {
                Expr::TypedString(_) => true,
                Expr::Value(value) => match &value.value {
                    Value::SingleQuotedString(text) => starts_with_year(text),
                    Value::Number(..) => !matches!(part, Expr::Function(_)) && holds(part, is_date_column),
                    _ => false,
                },
                _ => false,
            });
        }
    });
    names_dates && compares
}
