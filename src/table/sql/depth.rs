//! Parses SQL, and refuses what is so deep that walking it would overflow the stack.

use std::fmt::Display;
use std::ops::ControlFlow;

use anyhow::{Result, anyhow, ensure};
use sqlparser::ast::{Expr, Query, SetExpr, Statement, Visit, Visitor};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::{Parser, ParserOptions};
use sqlparser::tokenizer::{Token, Tokenizer};

const MAX_DEPTH: usize = 200;

/// The statements of `sql`, if they are shallow enough.
pub fn parse(sql: &str) -> Result<Vec<Statement>> {
    let parser = Parser::new(&GenericDialect).with_options(ParserOptions::new().with_trailing_commas(true));
    let invalid = |error: &dyn Display| anyhow!("the query is not valid SQL: {error}");
    let tokens =
        Tokenizer::new(&GenericDialect, sql).tokenize_with_location().map_err(|error| invalid(&error))?;
    // `int[][]` nests inside a type, where the visitor does not stop.
    let brackets = tokens.iter().filter(|token| token.token == Token::LBracket).count();
    let statements =
        parser.with_tokens_with_locations(tokens).parse_statements().map_err(|error| invalid(&error))?;
    ensure!(
        brackets <= MAX_DEPTH && statements.visit(&mut Depth(0)).is_continue(),
        "the query is too deep; the limit is {MAX_DEPTH} levels, and each operator, WHEN, UNION, JOIN or \
         WITH table in a chain is one. Write a long chain of ORs as IN (...)"
    );
    Ok(statements)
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
