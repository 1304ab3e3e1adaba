//! Runs SQL on tables, through polars.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow, ensure};
use chrono::DateTime;
use polars::prelude::{
    AnyValue, Column as PolarsColumn, DataFrame, DataType, IntoLazy, PolarsError, PolarsResult, TimeUnit,
};
use polars::sql::{SQLContext, extract_table_identifiers};

use super::{Column, Table, Values, depth};

const MAX_QUERY_BYTES: usize = 16 * 1024;

pub struct Query<'a> {
    sql: &'a str,
    /// The tables that it reads, as it spells them. Nothing else needs building.
    pub tables: Vec<String>,
}

impl<'a> Query<'a> {
    pub fn parse(sql: &'a str) -> Result<Self> {
        ensure!(sql.len() <= MAX_QUERY_BYTES, "the query is too long; the limit is {MAX_QUERY_BYTES} bytes");
        let tables = extract_table_identifiers(sql, false, true)
            .map_err(|error| anyhow!("the query is not valid SQL: {}", cause(&error)))?;
        depth::check(sql)?;
        Ok(Self { sql, tables })
    }

    pub fn run(&self, tables: Vec<(String, Table)>) -> Result<Table> {
        let answer = || {
            let mut context = SQLContext::new();
            for (name, table) in tables {
                context.register(&name, frame(table)?.lazy());
            }
            let frame = context.execute(self.sql)?.collect()?;
            Ok(Table { columns: frame.columns().iter().map(column).collect::<PolarsResult<_>>()? })
        };
        without_panics(answer)?.map_err(|error: PolarsError| anyhow!("{}", cause(&error)))
    }
}

/// polars panics at some SQL that needs a part of it which we do not build.
fn without_panics<T>(work: impl FnOnce() -> T) -> Result<T> {
    let loud = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let done = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(loud);
    done.map_err(|payload| {
        let said =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        anyhow!("this SQL is not supported: {}", said.unwrap_or("the engine gave no reason"))
    })
}

/// The error without the query plan that polars appends.
fn cause(error: &PolarsError) -> String {
    match error {
        PolarsError::Context { error, .. } | PolarsError::ExprContext { error, .. } => cause(error),
        _ => error.to_string().split("\n\nResolved plan").next().unwrap_or_default().replace("\n\n", "\n"),
    }
}

/// Times have no zone in the frame, so that they compare with plain literals. They are UTC.
fn frame(table: Table) -> PolarsResult<DataFrame> {
    let convert = |Column { name, values, .. }| match values {
        Values::Text(values) => Ok(PolarsColumn::new(name.into(), values)),
        Values::Integer(values) => Ok(PolarsColumn::new(name.into(), values)),
        Values::Decimal(values) => Ok(PolarsColumn::new(name.into(), values)),
        Values::Flag(values) => Ok(PolarsColumn::new(name.into(), values)),
        Values::Time(values) => {
            let micros: Vec<Option<i64>> =
                values.iter().map(|time| Some((*time)?.timestamp_micros())).collect();
            PolarsColumn::new(name.into(), micros).cast(&DataType::Datetime(TimeUnit::Microseconds, None))
        }
    };
    DataFrame::new_infer_height(table.columns.into_iter().map(convert).collect::<PolarsResult<_>>()?)
}

fn column(column: &PolarsColumn) -> PolarsResult<Column> {
    let integers = |column: &PolarsColumn| -> PolarsResult<Vec<Option<i64>>> {
        Ok(column.cast(&DataType::Int64)?.i64()?.iter().collect())
    };
    let values = match column.dtype() {
        DataType::String => Values::Text(column.str()?.iter().map(|text| text.map(str::to_owned)).collect()),
        DataType::Boolean => Values::Flag(column.bool()?.iter().collect()),
        DataType::Datetime(..) => {
            let micros = integers(&column.cast(&DataType::Datetime(TimeUnit::Microseconds, None))?)?;
            Values::Time(micros.into_iter().map(|time| DateTime::from_timestamp_micros(time?)).collect())
        }
        kind if kind.is_integer() => Values::Integer(integers(column)?),
        kind if kind.is_numeric() => {
            Values::Decimal(column.cast(&DataType::Float64)?.f64()?.iter().collect())
        }
        _ => Values::Text(column.as_materialized_series().rechunk().iter().map(text).collect()),
    };
    Ok(Column { name: column.name().to_string(), meaning: "", values })
}

/// Dates, durations and lists. polars would cut a long list short.
fn text(value: AnyValue) -> Option<String> {
    match value {
        AnyValue::Null => None,
        AnyValue::List(items) => Some(items.rechunk().iter().filter_map(text).collect::<Vec<_>>().join(", ")),
        value => Some(value.str_value().into_owned()),
    }
}
