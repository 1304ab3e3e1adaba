//! Answers as typed columns, for exports and for SQL. The only user of polars.

mod columns;
mod findings;
mod sql;

use chrono::{DateTime, Utc};
pub use columns::{REWORK_COLUMNS, changes, commits, features};
pub use findings::findings;
pub use sql::Query;

pub struct Table {
    pub columns: Vec<Column>,
}

pub struct Column {
    pub name: String,
    /// What it holds, for `query --columns` and the manual.
    pub meaning: &'static str,
    pub values: Values,
}

pub enum Values {
    Text(Vec<Option<String>>),
    Integer(Vec<Option<i64>>),
    Decimal(Vec<Option<f64>>),
    Flag(Vec<Option<bool>>),
    Time(Vec<Option<DateTime<Utc>>>),
}

impl Values {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Text(_) => "text",
            Self::Integer(_) => "integer",
            Self::Decimal(_) => "decimal",
            Self::Flag(_) => "boolean",
            Self::Time(_) => "timestamp",
        }
    }
}

/// Defines a table column by column, each with a function that reads its value from a row.
pub struct Builder<R> {
    rows: Vec<R>,
    columns: Vec<Column>,
}

impl<R: Copy> Builder<R> {
    pub fn new(rows: impl IntoIterator<Item = R>) -> Self {
        Self { rows: rows.into_iter().collect(), columns: Vec::new() }
    }

    /// A column that is never null.
    pub fn column<T: Scalar>(self, name: &str, meaning: &'static str, read: impl Fn(R) -> T) -> Self {
        self.optional(name, meaning, |row| Some(read(row)))
    }

    pub fn optional<T: Scalar>(
        mut self,
        name: &str,
        meaning: &'static str,
        read: impl Fn(R) -> Option<T>,
    ) -> Self {
        let values = T::gather(&mut self.rows.iter().map(|row| read(*row)));
        self.columns.push(Column { name: name.into(), meaning, values });
        self
    }

    pub fn build(self) -> Table {
        Table { columns: self.columns }
    }
}

/// A type that a column can hold.
pub trait Scalar: Sized {
    fn gather(values: &mut dyn Iterator<Item = Option<Self>>) -> Values;
}

macro_rules! scalars {
    ($($type:ty => $kind:ident($convert:expr)),* $(,)?) => {$(
        impl Scalar for $type {
            fn gather(values: &mut dyn Iterator<Item = Option<Self>>) -> Values {
                Values::$kind(values.map(|value| value.map($convert)).collect())
            }
        }
    )*};
}

scalars! {
    String => Text(String::from),
    &str => Text(String::from),
    crate::history::Id => Text(|id| id.to_string()),
    i64 => Integer(i64::from),
    u32 => Integer(i64::from),
    usize => Integer(|count| count as i64),
    f64 => Decimal(f64::from),
    bool => Flag(bool::from),
    DateTime<Utc> => Time(DateTime::from),
}
