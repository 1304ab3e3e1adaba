//! Functions that give one value for each group of rows.

use anyhow::{Result, bail, ensure};
use polars::prelude::{ChunkAgg, ChunkQuantile, ChunkVar, Float64Chunked, QuantileMethod};

use super::budget::CellBudget;
use super::cast::{self, cast};
use super::groups::{Groups, SortKey, sorted};
use super::operators;
use super::series::{Series, SqlType, decimals, lists, of, rows};

const PLAIN: [&str; 7] = ["count", "sum", "total", "min", "max", "avg", "median"];
const DEVIATIONS: [&str; 4] = ["stddev", "stddev_samp", "stdev", "stdev_samp"];
const VARIANCES: [&str; 3] = ["var", "var_samp", "variance"];
const OF_PAIRS: [&str; 4] = ["corr", "covar", "covar_pop", "covar_samp"];
const QUANTILES: [&str; 2] = ["quantile_cont", "quantile_disc"];
const JOINING: [&str; 3] = ["string_agg", "group_concat", "listagg"];
const SEEING_NULLS: [&str; 3] = ["first", "last", "array_agg"];

pub fn names() -> impl Iterator<Item = &'static str> {
    [&PLAIN[..], &DEVIATIONS, &VARIANCES, &OF_PAIRS, &QUANTILES, &JOINING, &SEEING_NULLS]
        .into_iter()
        .flatten()
        .copied()
}

pub fn is_aggregate(name: &str) -> bool {
    names().any(|known| known == name)
}

/// A function's call, with each of its parts worked out for every row.
pub struct SqlCall {
    pub name: String,
    /// `count(*)` has a constant.
    pub arguments: Vec<Series>,
    pub distinct: bool,
    pub filter: Option<Series>,
    pub order: Vec<SortKey>,
}

impl SqlCall {
    pub fn plain(name: &str, arguments: Vec<Series>) -> Self {
        Self { name: name.into(), arguments, distinct: false, filter: None, order: Vec::new() }
    }

    /// For each row, whether it counts.
    pub fn counted(&self, height: usize) -> Result<Vec<bool>> {
        let mut counted = match &self.filter {
            Some(filter) => cast::truths(filter)?.into_iter().map(|truth| truth == Some(true)).collect(),
            None => vec![true; height],
        };
        for values in self.arguments.iter().filter(|_| !SEEING_NULLS.contains(&self.name.as_str())) {
            counted.iter_mut().zip(values.is_null()).for_each(|(row, null)| *row &= !null);
        }
        Ok(counted)
    }
}

/// A group without rows gets NULL, or a count of 0.
pub fn aggregate(call: &SqlCall, groups: &Groups, budget: &CellBudget) -> Result<Series> {
    let (name, (arguments, groups)) = (call.name.as_str(), counted_rows(call, groups)?);
    let height = groups.of_row.len() as u32;
    match (name, &arguments[..]) {
        ("count", [_]) => Ok(of(groups.sizes().into_iter().map(|size| size as i64).collect())),
        ("sum", [values]) => sum(values, &groups),
        ("total", [values]) => {
            operators::coalesce(sum(&of(cast::floats(values)?), &groups)?, of(vec![0.0; groups.count]))
        }
        ("min" | "max", [values]) => {
            values.take(&rows(groups.first_among(values.order(name == "max", false)?)))
        }
        ("first", [values]) => values.take(&rows(groups.first_rows())),
        ("last", [values]) => values.take(&rows(groups.first_among((0..height).rev()))),
        ("array_agg", [values]) => {
            let lengths = groups.sizes().into_iter().map(|size| (size > 0).then_some(size));
            lists(values.take_rows(&groups.rows_by_group())?, lengths)
        }
        ("avg", [values]) => in_own_unit(values, &groups, &|it| it.mean()),
        ("median", [values]) => in_own_unit(values, &groups, &|it| it.median()),
        (_, [values]) if DEVIATIONS.contains(&name) && values.sql_type() == SqlType::Duration => {
            in_own_unit(values, &groups, &|it| it.std(1))
        }
        (_, [values]) if DEVIATIONS.contains(&name) => statistic(values, &groups, &|it| it.std(1)),
        (_, [values]) if VARIANCES.contains(&name) => statistic(values, &groups, &|it| it.var(1)),
        (_, [values, shares]) if QUANTILES.contains(&name) => {
            let shares = cast::floats(shares)?;
            let share = shares.first().copied().flatten().unwrap_or(0.5);
            ensure!(
                (0.0..=1.0).contains(&share) && shares.iter().all(|it| *it == Some(share)),
                "`{name}` takes a constant from 0 to 1"
            );
            let method =
                if name == "quantile_cont" { QuantileMethod::Linear } else { QuantileMethod::Equiprobable };
            in_own_unit(values, &groups, &|it| it.quantile(share, method).ok()?)
        }
        (_, [left, right]) if OF_PAIRS.contains(&name) => {
            let pairs = by_group(left, &groups)?.into_iter().zip(by_group(right, &groups)?);
            Ok(decimals(pairs.map(|(left, right)| of_pairs(name, &left, &right))))
        }
        (_, [values]) if JOINING.contains(&name) => {
            joined(values, &of(vec![","; height as usize]), &groups, budget)
        }
        (_, [values, separator]) if JOINING.contains(&name) => joined(values, separator, &groups, budget),
        _ => bail!("`{name}` does not take {} arguments", arguments.len()),
    }
}

/// The arguments and groups of the rows that `FILTER`, `DISTINCT` and NULLs leave, in the call's order.
fn counted_rows(call: &SqlCall, groups: &Groups) -> Result<(Vec<Series>, Groups)> {
    let height = groups.of_row.len();
    let counted = call.counted(height)?;
    let mut kept = sorted(&call.order, height)?;
    kept.retain(|row| counted[*row as usize]);
    let keep = |kept: &[u32]| -> Result<(Vec<Series>, Groups)> {
        let of_row = kept.iter().map(|row| groups.of_row[*row as usize]).collect();
        let arguments = call.arguments.iter().map(|values| values.take_rows(kept)).collect::<Result<_>>()?;
        Ok((arguments, Groups { of_row, count: groups.count }))
    };
    if call.distinct {
        let (mut keys, groups) = keep(&kept)?;
        keys.push(groups.column());
        let firsts = Groups::new(&keys, kept.len())?.first_rows();
        kept = firsts.into_iter().flatten().map(|at| kept[at as usize]).collect();
    }
    keep(&kept)
}

fn sum(values: &Series, groups: &Groups) -> Result<Series> {
    match values.sql_type() {
        SqlType::Decimal => statistic(values, groups, &|it| it.sum()),
        SqlType::Duration => cast(&sum(&cast(values, SqlType::Integer)?, groups)?, SqlType::Duration),
        // polars would wrap round on an overflow.
        _ => {
            let mut sums = vec![None; groups.count];
            for (group, value) in groups.of_row.iter().zip(cast::integers(values)?.into_iter().flatten()) {
                *sums[*group as usize].get_or_insert(0) += i128::from(value);
            }
            operators::narrowed(sums.into_iter())
        }
    }
}

type Statistic<'a> = &'a dyn Fn(&Float64Chunked) -> Option<f64>;

fn statistic(values: &Series, groups: &Groups, work: Statistic) -> Result<Series> {
    let of_group = |values: Vec<f64>| {
        (!values.is_empty()).then(|| work(&Float64Chunked::from_vec("".into(), values)))?
    };
    Ok(decimals(by_group(values, groups)?.into_iter().map(of_group)))
}

/// The middle of some times is a time.
fn in_own_unit(values: &Series, groups: &Groups, work: Statistic) -> Result<Series> {
    let unit = match values.sql_type() {
        SqlType::Date | SqlType::Timestamp => SqlType::Timestamp,
        SqlType::Duration => SqlType::Duration,
        _ => return statistic(values, groups, work),
    };
    cast(&statistic(&of(cast::stored_as(values, unit)?), groups, work)?, unit)
}

fn by_group(values: &Series, groups: &Groups) -> Result<Vec<Vec<f64>>> {
    let mut members = vec![Vec::new(); groups.count];
    for (group, value) in groups.of_row.iter().zip(cast::floats(values)?) {
        members[*group as usize].extend(value);
    }
    Ok(members)
}

fn of_pairs(name: &str, left: &[f64], right: &[f64]) -> Option<f64> {
    let count = left.len() as f64;
    let spread = |a: &[f64], b: &[f64]| {
        let (mean_a, mean_b) = (a.iter().sum::<f64>() / count, b.iter().sum::<f64>() / count);
        a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>()
    };
    let divisor = match name {
        "corr" => (spread(left, left) * spread(right, right)).sqrt(),
        "covar_pop" => count,
        _ => count - 1.0,
    };
    (divisor > 0.0).then(|| spread(left, right) / divisor)
}

fn joined(values: &Series, separator: &Series, groups: &Groups, budget: &CellBudget) -> Result<Series> {
    budget.check(values.text_bytes() + separator.text_bytes())?;
    let (values, separator) = (cast::texts(values)?, cast::texts(separator)?);
    let mut joined: Vec<Option<String>> = vec![None; groups.count];
    for (group, (value, between)) in groups.of_row.iter().zip(values.iter().zip(separator.iter())) {
        let text = &mut joined[*group as usize];
        let between = between.filter(|_| text.is_some());
        text.get_or_insert_default().extend(between.into_iter().chain(value));
    }
    Ok(of(joined))
}
