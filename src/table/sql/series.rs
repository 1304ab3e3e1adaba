//! A column of one SQL type, held and worked on by polars.
//!
//! Only polars' typed arrays are used. Naming its own `Series` or `DataFrame` links in every operation on every
//! type, which adds tens of megabytes to the program.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use polars::prelude::{
    ChunkSort, ChunkTake, Float64Chunked, IdxCa, Int64Chunked, IntoGroupsType, SortOptions, StringChunked,
};

/// Gathered lists share their items, so without a limit a join could stand for more than memory holds.
const MAX_ITEMS: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SqlType {
    /// A bare `NULL`, which goes with any type.
    Null,
    Boolean,
    Integer,
    Decimal,
    Text,
    /// In microseconds since 1970, in UTC.
    Timestamp,
    /// As the timestamp at which the day begins.
    Date,
    /// In microseconds since midnight.
    TimeOfDay,
    /// In microseconds.
    Duration,
    List,
}

impl fmt::Display for SqlType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Null => "NULL",
            Self::Boolean => "a boolean",
            Self::Integer | Self::Decimal => "a number",
            Self::Text => "text",
            Self::Timestamp => "a timestamp",
            Self::Date => "a date",
            Self::TimeOfDay => "a time of day",
            Self::Duration => "a duration",
            Self::List => "a list",
        })
    }
}

#[derive(Clone)]
pub enum Series {
    /// Any type that fits in an integer. True is 1.
    Whole(SqlType, Int64Chunked),
    Decimal(Float64Chunked),
    Text(StringChunked),
    /// The items of all rows, and where among them each row's are.
    List(Rc<Series>, Rc<[Option<Range<u32>>]>),
}

macro_rules! from_vectors {
    ($($item:ty => $make:expr),* $(,)?) => {$(
        impl From<Vec<Option<$item>>> for Series {
            fn from(values: Vec<Option<$item>>) -> Self {
                $make(values)
            }
        }

        impl From<Vec<$item>> for Series {
            fn from(values: Vec<$item>) -> Self {
                $make(values.into_iter().map(Some).collect())
            }
        }
    )*};
}

from_vectors! {
    i64 => |values| whole(SqlType::Integer, values),
    bool => |values: Vec<Option<bool>>| whole(SqlType::Boolean, values.iter().map(|it| it.map(i64::from)).collect()),
    f64 => |values: Vec<Option<f64>>| decimals(values.into_iter()),
    &str => |values: Vec<Option<&str>>| Series::Text(values.into_iter().collect()),
    String => |values: Vec<Option<String>>| of(values.iter().map(Option::as_deref).collect()),
}

pub fn of<T>(values: Vec<T>) -> Series
where
    Series: From<Vec<T>>,
{
    values.into()
}

pub fn whole(sql_type: SqlType, values: Vec<Option<i64>>) -> Series {
    Series::Whole(sql_type, values.into_iter().collect())
}

/// What is not a finite number is NULL, as a division by zero is.
pub fn decimals(values: impl Iterator<Item = Option<f64>>) -> Series {
    let finite: Vec<_> = values.map(|value| value.filter(|value| value.is_finite())).collect();
    Series::Decimal(finite.into_iter().collect())
}

pub fn nulls(height: usize) -> Series {
    whole(SqlType::Null, vec![None; height])
}

/// Lists of these lengths, which take the items in order.
pub fn lists(items: Series, lengths: impl IntoIterator<Item = Option<usize>>) -> Result<Series> {
    ensure!(items.sql_type() != SqlType::List, "a list cannot hold lists");
    let mut end = 0;
    let span = |length: Option<usize>| {
        let start = end;
        end += length? as u32;
        Some(start..end)
    };
    Ok(Series::List(items.into(), lengths.into_iter().map(span).collect()))
}

/// Row numbers to gather by. A missing one gathers NULL.
pub fn rows(numbers: impl IntoIterator<Item = impl Into<Option<u32>>>) -> IdxCa {
    numbers.into_iter().map(Into::into).collect::<Vec<_>>().into_iter().collect()
}

impl Series {
    pub fn sql_type(&self) -> SqlType {
        match self {
            Self::Whole(sql_type, _) => *sql_type,
            Self::Decimal(_) => SqlType::Decimal,
            Self::Text(_) => SqlType::Text,
            Self::List(..) => SqlType::List,
        }
    }

    pub fn height(&self) -> usize {
        match self {
            Self::Whole(_, values) => values.len(),
            Self::Decimal(values) => values.len(),
            Self::Text(values) => values.len(),
            Self::List(_, spans) => spans.len(),
        }
    }

    pub fn is_null(&self) -> Vec<bool> {
        match self {
            Self::Whole(_, values) => values.iter().map(|it| it.is_none()).collect(),
            Self::Decimal(values) => values.iter().map(|it| it.is_none()).collect(),
            Self::Text(values) => values.iter().map(|it| it.is_none()).collect(),
            Self::List(_, spans) => spans.iter().map(Option::is_none).collect(),
        }
    }

    pub fn take(&self, wanted: &IdxCa) -> Result<Self> {
        Ok(match self {
            Self::Whole(sql_type, values) => Self::Whole(*sql_type, values.take(wanted)?),
            Self::Decimal(values) => Self::Decimal(values.take(wanted)?),
            Self::Text(values) => Self::Text(values.take(wanted)?),
            Self::List(items, spans) => {
                let spans: Rc<[_]> = wanted.iter().map(|row| spans[row? as usize].clone()).collect();
                ensure!(
                    spans.iter().flatten().map(ExactSizeIterator::len).sum::<usize>() <= MAX_ITEMS,
                    "the lists of one column would hold more than {MAX_ITEMS} items; choose fewer rows, or use `unnest`"
                );
                Self::List(items.clone(), spans)
            }
        })
    }

    pub fn take_rows(&self, wanted: &[u32]) -> Result<Self> {
        self.take(&rows(wanted.iter().copied()))
    }

    /// The first value, for each of `height` rows.
    pub fn repeated(&self, height: usize) -> Result<Self> {
        self.take_rows(&vec![0; height])
    }

    /// Puts columns of this one's type under it. Lists are stacked by their items, so not here.
    pub fn above(mut self, others: impl Iterator<Item = Self>) -> Result<Self> {
        for other in others {
            match (&mut self, &other) {
                (Self::Whole(_, upper), Self::Whole(_, lower)) => upper.append(lower)?,
                (Self::Decimal(upper), Self::Decimal(lower)) => upper.append(lower)?,
                (Self::Text(upper), Self::Text(lower)) => upper.append(lower)?,
                _ => bail!("{} does not go with {}", self.sql_type(), other.sql_type()),
            }
        }
        match &mut self {
            Self::Whole(_, values) => values.rechunk_mut(),
            Self::Decimal(values) => values.rechunk_mut(),
            Self::Text(values) => values.rechunk_mut(),
            Self::List(..) => {}
        }
        Ok(self)
    }

    /// How each row compares with that of a column of the same type.
    pub fn compare(&self, other: &Self) -> Result<Vec<Option<Ordering>>> {
        Ok(match (self, other) {
            (Self::Whole(_, a), Self::Whole(_, b)) => {
                a.iter().zip(b.iter()).map(|(a, b)| Some(a?.cmp(&b?))).collect()
            }
            (Self::Decimal(a), Self::Decimal(b)) => {
                a.iter().zip(b.iter()).map(|(a, b)| a?.partial_cmp(&b?)).collect()
            }
            (Self::Text(a), Self::Text(b)) => a.iter().zip(b.iter()).map(|(a, b)| Some(a?.cmp(b?))).collect(),
            _ => self.list_keys()?.compare(&other.list_keys()?)?,
        })
    }

    /// For each row, the first row that has its value. NULL equals NULL.
    pub fn first_equal_rows(&self) -> Result<Vec<u32>> {
        let groups = match self {
            Self::Whole(_, values) => values.group_tuples(false, false)?,
            Self::Decimal(values) => values.group_tuples(false, false)?,
            Self::Text(values) => values.group_tuples(false, false)?,
            Self::List(..) => return self.list_keys()?.first_equal_rows(),
        };
        let mut firsts = vec![0; self.height()];
        for (first, members) in groups.into_idx().iter() {
            members.iter().for_each(|row| firsts[*row as usize] = first);
        }
        Ok(firsts)
    }

    /// The rows in order of their values. Ties keep the order that they had.
    pub fn order(&self, descending: bool, nulls_first: bool) -> Result<Vec<u32>> {
        let options = SortOptions {
            descending,
            nulls_last: !nulls_first,
            multithreaded: false,
            maintain_order: true,
            limit: None,
        };
        let order = match self {
            Self::Whole(_, values) => values.arg_sort(options),
            Self::Decimal(values) => values.arg_sort(options),
            Self::Text(values) => values.arg_sort(options),
            Self::List(..) => return self.list_keys()?.order(descending, nulls_first),
        };
        Ok(order.iter().flatten().collect())
    }

    /// For each list, text that sorts and compares as the list does.
    fn list_keys(&self) -> Result<Self> {
        let Self::List(items, spans) = self else { bail!("{} does not go with a list", self.sql_type()) };
        let unsigned = |value: i64| format!("{:016x}", value.cast_unsigned() ^ 1 << 63);
        let keys: Vec<Option<String>> = match &**items {
            Self::Whole(_, values) => values.iter().map(|it| it.map(unsigned)).collect(),
            Self::Decimal(values) => {
                // The bits of a negative decimal grow as it falls.
                let rising = |bits: i64| if bits < 0 { -(bits & i64::MAX) } else { bits };
                values.iter().map(|it| Some(unsigned(rising(it?.to_bits().cast_signed())))).collect()
            }
            Self::Text(values) => values.iter().map(|it| it.map(str::to_owned)).collect(),
            Self::List(..) => bail!("a list cannot hold lists"),
        };
        let key = |span: Range<u32>| -> String {
            span.flat_map(|at| {
                keys[at as usize].as_deref().map_or(["\x02", "", ""], |key| ["\x01", key, "\0"])
            })
            .collect()
        };
        Ok(of(spans.iter().map(|span| span.clone().map(key)).collect()))
    }

    /// How much it would take if no text or item were shared. Gathering shares them, but printing does not.
    pub fn text_bytes(&self) -> usize {
        match self {
            Self::Text(texts) => texts.iter().flatten().map(str::len).sum(),
            Self::List(items, spans) => {
                let own = |at: u32| match &**items {
                    Self::Text(texts) => texts.get(at as usize).map_or(0, str::len),
                    _ => 0,
                };
                spans.iter().flatten().flat_map(Range::clone).map(|at| 16 + own(at)).sum()
            }
            _ => 0,
        }
    }
}
