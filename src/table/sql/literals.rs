//! Reads what a query spells out: constants, intervals and the names of types.

use anyhow::{Context, Result};
use sqlparser::ast::{self, DataType, DollarQuotedString, Expr, Value};

use super::calendar::Interval;
use super::series::{Series, SqlType, nulls, of};
use super::syntax::unsupported;

/// A size in a name, as in `SMALLINT` or `VARCHAR(8)`, changes nothing.
const TYPE_NAMES: [(SqlType, &str); 8] = [
    (SqlType::Boolean, "bool boolean"),
    (
        SqlType::Integer,
        "int integer tinyint smallint mediumint bigint hugeint utinyint usmallint ubigint int2 int4 int8 int32 int64",
    ),
    (SqlType::Decimal, "real float double float4 float8 float32 float64 decimal numeric"),
    (SqlType::Text, "text string char character varchar clob"),
    (SqlType::Timestamp, "timestamp datetime"),
    (SqlType::Date, "date"),
    (SqlType::TimeOfDay, "time"),
    (SqlType::Duration, "interval"),
];

/// A column of one row.
pub fn constant(value: &Value) -> Result<Series> {
    Ok(match value {
        Value::Null => nulls(1),
        Value::Boolean(truth) => of(vec![*truth]),
        Value::SingleQuotedString(text)
        | Value::DollarQuotedString(DollarQuotedString { value: text, .. }) => of(vec![text.as_str()]),
        Value::Number(digits, _) => match digits.parse::<i64>() {
            Ok(whole) => of(vec![whole]),
            Err(_) => of(vec![digits.parse::<f64>().map_err(|_| unsupported(value))?]),
        },
        _ => return Err(unsupported(value)),
    })
}

pub fn character(value: &Value) -> Result<char> {
    value.clone().into_string().and_then(|text| text.parse().ok()).context("ESCAPE takes one character")
}

/// `INTERVAL '2 days'` or `INTERVAL 2 DAY`.
pub fn interval(interval: &ast::Interval) -> Result<Interval> {
    let amount = match &*interval.value {
        Expr::Value(value) if interval.last_field.is_none() => value.to_string().replace('\'', ""),
        _ => return Err(unsupported(interval)),
    };
    Interval::read(&(amount + &interval.leading_field.as_ref().map(ToString::to_string).unwrap_or_default()))
}

pub fn sql_type(written: &DataType) -> Result<SqlType> {
    let lowered = written.to_string().to_lowercase();
    // `DECIMAL(5, 2)` asks for rounding, and `INT[]` for a list.
    let name = lowered.split([' ', '(']).next().filter(|_| !lowered.contains([',', '[']));
    let known = TYPE_NAMES.iter().find(|(_, names)| names.split(' ').any(|it| Some(it) == name));
    known.map(|(sql_type, _)| *sql_type).with_context(|| {
        format!("there is no type `{written}`; use INTEGER, DOUBLE, TEXT, BOOLEAN, TIMESTAMP, DATE, TIME or INTERVAL")
    })
}
