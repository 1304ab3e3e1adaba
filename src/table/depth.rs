//! Refuses SQL so deep that polars, which recurses over it, would overflow the stack.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use sqlparser::ast::{Expr, Query, SetExpr, Visit, Visitor};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::{Parser, ParserOptions};
use sqlparser::tokenizer::{Token, Tokenizer};

/// A debug build overflows its stack at a sum of about 700 terms.
const MAX_DEPTH: usize = 200;

pub fn check(sql: &str) -> Result<()> {
    let parser = Parser::new(&GenericDialect).with_options(ParserOptions::new().with_trailing_commas(true));
    let tokens = Tokenizer::new(&GenericDialect, sql).tokenize()?;
    // `int[][]` nests inside a type, where the visitor does not stop.
    let brackets = tokens.iter().filter(|token| **token == Token::LBracket).count();
    let statements = parser.with_tokens(tokens).parse_statements()?;
    ensure!(
        brackets <= MAX_DEPTH && statements.visit(&mut Depth(0)).is_continue(),
        "the query is too deep; the limit is {MAX_DEPTH} levels, and each operator, WHEN, UNION, JOIN or \
         WITH table in a chain is one. Write a long chain of ORs as IN (...)"
    );
    Ok(())
}

struct Depth(usize);

impl Depth {
    fn enter(&mut self, levels: usize) -> ControlFlow<()> {
        self.0 += levels;
        if self.0 > MAX_DEPTH { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn leave(&mut self, levels: usize) -> ControlFlow<()> {
        self.0 -= levels;
        ControlFlow::Continue(())
    }
}

impl Visitor for Depth {
    type Break = ();

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        self.enter(expression_levels(expression))
    }

    fn post_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        self.leave(expression_levels(expression))
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.enter(query_levels(query))
    }

    fn post_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.leave(query_levels(query))
    }
}

/// polars nests each arm of a `CASE` inside the one before.
fn expression_levels(expression: &Expr) -> usize {
    match expression {
        Expr::Case { conditions, .. } => conditions.len(),
        _ => 1,
    }
}

fn query_levels(query: &Query) -> usize {
    query.with.as_ref().map_or(0, |with| with.cte_tables.len()) + body_levels(&query.body)
}

fn body_levels(body: &SetExpr) -> usize {
    match body {
        SetExpr::SetOperation { left, right, .. } => 1 + body_levels(left).max(body_levels(right)),
        SetExpr::Select(select) => select.from.iter().map(|table| 1 + table.joins.len()).sum(),
        _ => 0,
    }
}
