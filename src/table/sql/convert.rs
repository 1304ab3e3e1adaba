//! Our tables as the columns of a query, and back.

use anyhow::Result;

use super::budget::CellBudget;
use super::relation::{Field, Relation};
use super::series::{Series, SqlType, of, whole};
use super::{calendar, cast};
use crate::table::{Column, Table, Values};

pub fn relation(table: Table, budget: &CellBudget) -> Relation {
    let mut relation = Relation { fields: Vec::new(), height: 0 };
    for Column { name, values, .. } in table.columns {
        let values = match values {
            Values::Text(values) => of(values),
            Values::Integer(values) => of(values),
            Values::Decimal(values) => of(values),
            Values::Flag(values) => of(values),
            Values::Time(values) => whole(
                SqlType::Timestamp,
                values.iter().map(|time| Some((*time)?.timestamp_micros())).collect(),
            ),
        };
        budget.make_room_for(&values);
        relation.height = values.height();
        relation.fields.push(Field::new(name, values));
    }
    relation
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

/// Dates, durations and lists are printed as text.
fn plain_values(values: &Series) -> Result<Values> {
    Ok(match values.sql_type() {
        SqlType::Boolean => Values::Flag(cast::truths(values)?),
        SqlType::Integer => Values::Integer(cast::integers(values)?),
        SqlType::Decimal => Values::Decimal(cast::floats(values)?),
        SqlType::Timestamp => {
            let micros = cast::stored_as(values, SqlType::Timestamp)?.into_iter();
            Values::Time(micros.map(|it| it.map(calendar::moment).transpose()).collect::<Result<_>>()?)
        }
        _ => Values::Text(cast::texts(values)?.iter().map(|text| text.map(str::to_owned)).collect()),
    })
}
