//! Runs SQL on tables.
//!
//! polars' own SQL planner gives wrong numbers for constants in aggregates, compound join conditions and ties in
//! windows, and is larger than all the rest of the program. So the clauses and functions are taken here one step
//! at a time, and polars does the work on columns: holding, gathering, grouping, sorting and statistics. A test
//! compares the answers with SQLite's.

mod aggregates;
mod budget;
mod calendar;
mod cast;
mod convert;
mod depth;
mod evaluate;
mod functions;
mod groups;
mod join;
mod literals;
mod operators;
mod relation;
mod select;
mod series;
mod statement;
mod syntax;
mod windows;

use anyhow::{Result, bail, ensure};
use sqlparser::ast::Statement;

use self::budget::CellBudget;
use self::statement::Catalogue;
use super::{Builder, Table};

const MAX_QUERY_BYTES: usize = 16 * 1024;

pub struct Query {
    statement: Statement,
}

impl Query {
    pub fn parse(sql: &str) -> Result<Self> {
        ensure!(sql.len() <= MAX_QUERY_BYTES, "the query is too long; the limit is {MAX_QUERY_BYTES} bytes");
        match <[Statement; 1]>::try_from(depth::parse(sql)?) {
            Ok([statement @ (Statement::Query(_) | Statement::ShowTables { .. })]) => Ok(Self { statement }),
            _ => bail!("a query is one SELECT statement"),
        }
    }

    /// Whether it names this table. The others need no rows.
    pub fn reads(&self, table: &str) -> bool {
        syntax::survey(&self.statement, |_| {}).iter().any(|name| name.eq_ignore_ascii_case(table))
    }

    /// Whether it could show one of these columns, by name or through a `*`.
    pub fn may_read(&self, columns: &[&str]) -> bool {
        let text = self.statement.to_string().to_lowercase().replace("(*)", "");
        [" *,", " * from", " * ex", ".*"].iter().chain(columns).any(|part| text.contains(part))
            || text.starts_with("from")
    }

    /// Whether it chooses its own dates, as `WHERE month = '2026-03'` does.
    pub fn filters_by_date(&self) -> bool {
        syntax::compares_with_a_date(&self.statement)
    }

    pub fn run(&self, tables: Vec<(&str, Table)>) -> Result<Table> {
        let Statement::Query(query) = &self.statement else {
            return Ok(Builder::new(&tables).column("name", "", |(name, _)| *name).build());
        };
        let budget = CellBudget::default();
        let mut catalogue = Catalogue::new(&budget);
        for (name, table) in tables {
            catalogue.add(name, convert::relation(table, &budget));
        }
        convert::table(&catalogue.query(query)?, &budget)
    }
}
