//! Our tables as polars' columns, and back.

use anyhow::Result;
use chrono::DateTime;
use polars::prelude::{AnyValue, DataType, Series};

use super::budget::CellBudget;
use super::relation::{Field, Relation};
use super::series::{TIMESTAMP, of};
use crate::table::{Column, Table, Values};

/// Times have no zone in polars, so that they compare with plain literals. They are UTC.
pub fn relation(table: Table, budget: &CellBudget) -> Result<Relation> {
    let mut relation = Relation { fields: Vec::new(), height: 0 };
    for Column { name, values, .. } in table.columns {
        let values = match values {
            Values::Text(values) => of(values),
            Values::Integer(values) => of(values),
            Values::Decimal(values) => of(values),
            Values::Flag(values) => of(values),
            Values::Time(values) => {
                of(values.iter().map(|time| Some((*time)?.timestamp_micros())).collect::<Vec<_>>())
                    .cast(&TIMESTAMP)?
            }
        };
        budget.make_room_for(&values);
        relation.height = values.len();
        relation.fields.push(Field::new(name, values));
    }
    Ok(relation)
}

pub fn table(relation: &Relation, budget: &CellBudget) -> Result<Table> {
    budget.check_printing(relation.height * relation.fields.len())?;
    let column = |field: &Field| {
        let values = field.read()?;
        budget.keep(&values)?;
        Ok(Column { name: field.name.clone(), meaning: "", values: plain_values(&values)? })
    };
    Ok(Table { columns: relation.fields.iter().map(column).collect::<Result<_>>()? })
}

fn plain_values(values: &Series) -> Result<Values> {
    Ok(match values.dtype() {
        DataType::String => Values::Text(values.str()?.iter().map(|text| text.map(str::to_owned)).collect()),
        DataType::Boolean => Values::Flag(values.bool()?.iter().collect()),
        DataType::Int64 => Values::Integer(values.i64()?.iter().collect()),
        DataType::Float64 => Values::Decimal(values.f64()?.iter().collect()),
        DataType::Datetime(..) => {
            let micros = values.cast(&DataType::Int64)?;
            Values::Time(micros.i64()?.iter().map(|time| DateTime::from_timestamp_micros(time?)).collect())
        }
        _ => Values::Text(values.rechunk().iter().map(text).collect()),
    })
}

/// Dates, durations and lists. polars would cut a long list short.
fn text(value: AnyValue) -> Option<String> {
    match value {
        AnyValue::Null => None,
        AnyValue::List(items) => Some(items.rechunk().iter().filter_map(text).collect::<Vec<_>>().join(", ")),
        value => Some(value.str_value().into_owned()),
    }
}
