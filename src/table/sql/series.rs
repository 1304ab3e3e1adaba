//! What every step does with columns: computing, matching types, numbering equal rows and sorting.

use anyhow::{Result, anyhow, bail, ensure};
use chrono::{DateTime, NaiveDateTime};
use polars::prelude::{
    DataFrame, DataType, Expr, IdxCa, IntoColumn, IntoLazy, LazyFrame, NamedFrom, PolarsError, Series,
    SortMultipleOptions, TimeUnit, col,
};

pub const TIMESTAMP: DataType = DataType::Datetime(TimeUnit::Microseconds, None);

pub fn of<T>(values: Vec<T>) -> Series
where
    Series: NamedFrom<Vec<T>, [T]>,
{
    Series::new("".into(), values)
}

pub fn nulls(height: usize) -> Series {
    Series::full_null("".into(), height, &DataType::Null)
}

/// Row numbers to gather by. A missing one gathers NULL.
pub fn rows(numbers: impl IntoIterator<Item = impl Into<Option<u32>>>) -> IdxCa {
    numbers.into_iter().map(Into::into).collect()
}

/// What `frame` and `compute` call their input at this place.
pub fn input_name(at: usize) -> String {
    format!("c{at}")
}

pub fn input(at: usize) -> Expr {
    col(input_name(at))
}

pub fn frame(inputs: &[Series], height: usize) -> Result<DataFrame> {
    let column =
        |(at, values): (usize, &Series)| values.clone().with_name(input_name(at).into()).into_column();
    Ok(DataFrame::new(height, inputs.iter().enumerate().map(column).collect())?)
}

pub fn collect(plan: LazyFrame) -> Result<Vec<Series>> {
    let frame = plan.collect().map_err(|error| anyhow!("{}", cause(&error)))?;
    frame.columns().iter().map(|column| widened(column.as_materialized_series())).collect()
}

/// The error without the query plan that polars appends.
fn cause(error: &PolarsError) -> String {
    match error {
        PolarsError::Context { error, .. } | PolarsError::ExprContext { error, .. } => cause(error),
        _ => error.to_string().split("\n\n").next().unwrap_or_default().to_owned(),
    }
}

/// A value for each row.
pub fn compute(inputs: &[Series], height: usize, expression: Expr) -> Result<Series> {
    let values = collect(frame(inputs, height)?.lazy().select([expression]))?.remove(0);
    if inputs.is_empty() && values.len() == 1 {
        return Ok(values.new_from_index(0, height));
    }
    ensure!(values.len() == height, "it does not give one value for each row");
    Ok(values)
}

/// One type of each kind: polars counts in unsigned 32-bit numbers, which wrap round below zero.
pub fn widened(values: &Series) -> Result<Series> {
    Ok(match values.dtype() {
        kind if kind.is_integer() => values.strict_cast(&DataType::Int64)?,
        kind if kind.is_numeric() => decimals(values.cast(&DataType::Float64)?.f64()?.iter()),
        DataType::Datetime(..) => values.cast(&TIMESTAMP)?,
        DataType::Duration(_) => values.cast(&DataType::Duration(TimeUnit::Microseconds))?,
        _ => values.clone(),
    })
}

/// What is not a finite number is NULL, as a division by zero is.
pub fn decimals(values: impl Iterator<Item = Option<f64>>) -> Series {
    of(values.map(|value| value.filter(|value| value.is_finite())).collect())
}

/// Integers or decimals. True is 1.
pub fn numbers(values: &Series) -> Result<Series> {
    match values.dtype() {
        DataType::Int64 | DataType::Float64 => Ok(values.clone()),
        DataType::Boolean | DataType::Null => Ok(values.cast(&DataType::Int64)?),
        other => bail!("a number is needed, not {}; convert it with CAST", kind(other)),
    }
}

pub fn floats(values: &Series) -> Result<Vec<Option<f64>>> {
    Ok(numbers(values)?.cast(&DataType::Float64)?.f64()?.iter().collect())
}

pub fn integers(values: &Series) -> Result<Vec<Option<i64>>> {
    Ok(numbers(values)?.strict_cast(&DataType::Int64)?.i64()?.iter().collect())
}

pub fn truths(values: &Series) -> Result<Vec<Option<bool>>> {
    match values.bool() {
        Ok(truths) => Ok(truths.iter().collect()),
        Err(_) => Ok(floats(values)?.into_iter().map(|value| Some(value? != 0.0)).collect()),
    }
}

pub fn true_rows(values: &Series) -> Result<Vec<u32>> {
    Ok((0..).zip(truths(values)?).filter(|(_, truth)| *truth == Some(true)).map(|(row, _)| row).collect())
}

fn kind(of: &DataType) -> String {
    match of {
        DataType::String => "text".into(),
        DataType::Int64 | DataType::Float64 => "a number".into(),
        DataType::Boolean => "a boolean".into(),
        DataType::Datetime(..) => "a timestamp".into(),
        other => other.to_string(),
    }
}

/// What may happen to a number that meets text.
#[derive(Clone, Copy, PartialEq)]
pub enum Mixing {
    /// In a comparison, where it would sort as text.
    Refused,
    AsText,
}

/// The columns, all of one type.
pub fn alike(columns: &[Series], mixing: Mixing) -> Result<Vec<Series>> {
    use DataType::{Boolean, Date, Datetime, Float64, Int64, Null, String};
    let mut common = Null;
    for next in columns.iter().map(|values| values.dtype()) {
        common = match (&common, next) {
            (Null, kind) | (kind, Null) => kind.clone(),
            (one, other) if one == other => common.clone(),
            (Boolean | Int64, Boolean | Int64) => Int64,
            (Boolean | Int64 | Float64, Boolean | Int64 | Float64) => Float64,
            (String, _) | (_, String) if mixing == Mixing::AsText => String,
            (Date | Datetime(..) | String, Date | Datetime(..) | String) => TIMESTAMP,
            (one, other) => bail!("{} does not go with {}; convert one with CAST", kind(one), kind(other)),
        };
    }
    let common = if common == Null { Int64 } else { common };
    let cast = |values: &Series| match values.str() {
        Ok(_) if common == TIMESTAMP => timestamps(values),
        _ => Ok(values.strict_cast(&common)?),
    };
    columns.iter().map(cast).collect()
}

pub fn timestamps(texts: &Series) -> Result<Series> {
    let micros = |text: &str| {
        let spaced = text.trim_end_matches('Z').replacen('T', " ", 1);
        let filled = spaced.clone() + "0000-00-00 00:00:00".get(spaced.len().max(10)..).unwrap_or_default();
        NaiveDateTime::parse_from_str(&filled, "%Y-%m-%d %H:%M:%S%.f")
            .or_else(|_| DateTime::parse_from_rfc3339(text).map(|time| time.naive_utc()))
            .map(|time| time.and_utc().timestamp_micros())
            .map_err(|_| anyhow!("'{text}' is not a time; write it as '2026-03-01' or '2026-03-01 14:30'"))
    };
    let all: Result<Vec<_>> = texts.str()?.iter().map(|text| text.map(micros).transpose()).collect();
    Ok(of(all?).cast(&TIMESTAMP)?)
}

/// One under the other.
pub fn stacked(columns: &[Series], mixing: Mixing) -> Result<Series> {
    let mut columns = alike(columns, mixing)?.into_iter();
    let mut all = columns.next().unwrap_or_else(|| nulls(0));
    for next in columns {
        all.append(&next)?;
    }
    Ok(all.rechunk())
}

/// Rows with equal keys share a number. The numbers rise with each group's first row. NULL equals NULL.
#[derive(Clone)]
pub struct Groups {
    pub of_row: Vec<u32>,
    pub count: usize,
}

impl Groups {
    /// Without keys there is one group, even of no rows.
    pub fn new(keys: &[Series], height: usize) -> Result<Self> {
        let mut of_row = vec![0; height];
        if keys.is_empty() || height == 0 {
            return Ok(Self { of_row, count: usize::from(keys.is_empty()) });
        }
        let frame = frame(&typed(keys.iter())?, height)?;
        let grouped = frame.group_by_stable((0..keys.len()).map(input_name))?;
        let groups = grouped.get_groups().as_ref().clone().into_idx();
        for (number, (_, members)) in (0..).zip(groups.iter()) {
            members.iter().for_each(|row| of_row[*row as usize] = number);
        }
        Ok(Self { of_row, count: groups.first().len() })
    }

    pub fn first_rows(&self) -> Vec<Option<u32>> {
        let mut firsts = vec![None; self.count];
        for (row, group) in (0..).zip(&self.of_row) {
            firsts[*group as usize].get_or_insert(row);
        }
        firsts
    }

    pub fn column(&self) -> Series {
        of(self.of_row.iter().map(|group| i64::from(*group)).collect())
    }
}

/// polars cannot group or sort by a column that has no type.
fn typed<'a>(keys: impl Iterator<Item = &'a Series>) -> Result<Vec<Series>> {
    keys.map(|key| if key.dtype().is_null() { numbers(key) } else { Ok(key.clone()) }).collect()
}

#[derive(Clone)]
pub struct SortKey {
    pub values: Series,
    pub descending: bool,
    pub nulls_first: bool,
}

impl SortKey {
    pub fn rising(values: Series) -> Self {
        Self { values, descending: false, nulls_first: false }
    }
}

/// The rows in order. Ties keep the order that they had.
pub fn sorted(keys: &[SortKey], height: usize) -> Result<Vec<u32>> {
    let places: Vec<u32> = (0..height as u32).collect();
    if keys.is_empty() {
        return Ok(places);
    }
    let keys = [keys, &[SortKey::rising(of(places))]].concat();
    let options = SortMultipleOptions::default()
        .with_order_descending_multi(keys.iter().map(|key| key.descending))
        .with_nulls_last_multi(keys.iter().map(|key| !key.nulls_first));
    let frame = frame(&typed(keys.iter().map(|key| &key.values))?, height)?;
    let frame = frame.sort((0..keys.len()).map(input_name), options)?;
    Ok(frame.columns()[keys.len() - 1].u32()?.iter().flatten().collect())
}
