//! Functions that choose one of their arguments.

use std::cmp::Ordering;

use anyhow::Result;

use super::arguments::SqlFunction;
use crate::table::sql::operators::{choose, coalesce, compare};
use crate::table::sql::series::{Series, nulls};

pub const FUNCTIONS: &[SqlFunction] = &[
    ("coalesce", 1..=usize::MAX, |it| it[1..].iter().cloned().try_fold(it[0].clone(), coalesce)),
    ("ifnull", 2..=2, |it| coalesce(it[0].clone(), it[1].clone())),
    ("nullif", 2..=2, |it| {
        choose(&compare(&it[0], &it[1], Ordering::is_eq)?, nulls(it.height), it[0].clone())
    }),
    ("if iif", 3..=3, |it| choose(&it[0], it[1].clone(), it[2].clone())),
    ("greatest", 1..=usize::MAX, |it| extreme(it, Ordering::is_gt)),
    ("least", 1..=usize::MAX, |it| extreme(it, Ordering::is_lt)),
];

/// NULLs are passed over.
fn extreme(values: &[Series], beats: fn(Ordering) -> bool) -> Result<Series> {
    values[1..].iter().try_fold(values[0].clone(), |best, next| {
        choose(&compare(next, &best, beats)?, next.clone(), coalesce(best, next.clone())?)
    })
}
