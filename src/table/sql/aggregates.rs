//! Functions that give one value for each group of rows.

use anyhow::{Result, bail, ensure};
use polars::prelude::{DataType, IntoLazy, Series};
use polars::sql::sql_expr;

use super::budget::{CellBudget, text_bytes};
use super::operators;
use super::series::{self, Groups, SortKey, input, of, rows};

/// Those that take numbers, and that polars' SQL gets right once NULLs are gone.
const STATISTICS: [&str; 14] = [
    "avg",
    "median",
    "stddev",
    "stddev_samp",
    "stdev",
    "stdev_samp",
    "var",
    "var_samp",
    "variance",
    "corr",
    "covar",
    "covar_pop",
    "covar_samp",
    "total",
];
const QUANTILES: [&str; 2] = ["quantile_cont", "quantile_disc"];
const JOINING: [&str; 3] = ["string_agg", "group_concat", "listagg"];
const SEEING_NULLS: [&str; 3] = ["first", "last", "array_agg"];

pub fn is_aggregate(name: &str) -> bool {
    [&["count", "sum", "min", "max"][..], &STATISTICS, &QUANTILES, &JOINING, &SEEING_NULLS]
        .iter()
        .any(|names| names.contains(&name))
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
    /// For each row, whether it counts.
    pub fn counted(&self, height: usize) -> Result<Vec<bool>> {
        let mut counted = match &self.filter {
            Some(filter) => series::truths(filter)?.into_iter().map(|truth| truth == Some(true)).collect(),
            None => vec![true; height],
        };
        for values in self.arguments.iter().filter(|_| !SEEING_NULLS.contains(&self.name.as_str())) {
            counted
                .iter_mut()
                .zip(values.is_null().iter())
                .for_each(|(row, null)| *row &= null != Some(true));
        }
        Ok(counted)
    }
}

pub fn aggregate(call: &SqlCall, groups: &Groups, budget: &CellBudget) -> Result<Series> {
    let (name, height) = (call.name.as_str(), groups.of_row.len());
    let counted = call.counted(height)?;
    let mut kept = series::sorted(&call.order, height)?;
    kept.retain(|row| counted[*row as usize]);
    let mut inputs = [&[groups.column()], &call.arguments[..]].concat();
    let keep = |inputs: &[Series], kept: &[u32]| -> Result<Vec<Series>> {
        inputs.iter().map(|values| Ok(values.take_slice(kept)?)).collect()
    };
    inputs = keep(&inputs, &kept)?;
    if call.distinct {
        let firsts = Groups::new(&inputs, kept.len())?.first_rows();
        inputs = keep(&inputs, &firsts.into_iter().flatten().collect::<Vec<_>>())?;
    }
    let (group, arguments) = (&inputs[0], &inputs[1..]);
    let members = || series::integers(group).map(|all| all.into_iter().flatten().map(|group| group as usize));
    let numeric = || -> Result<Vec<Series>> {
        let numbers = |values: &Series| {
            if values.dtype().is_temporal() { Ok(values.clone()) } else { series::numbers(values) }
        };
        arguments.iter().map(numbers).collect()
    };
    let by_polars = |arguments: &[Series], work| per_group(group, arguments, work, groups.count);
    match (name, arguments) {
        ("count", [_]) => {
            let mut counts = vec![0_i64; groups.count];
            members()?.for_each(|group| counts[group] += 1);
            Ok(of(counts))
        }
        // polars would wrap round on an overflow.
        ("sum", [values]) if !values.dtype().is_float() && !values.dtype().is_temporal() => {
            let mut sums = vec![None; groups.count];
            for (group, value) in members()?.zip(series::integers(values)?.into_iter().flatten()) {
                *sums[group].get_or_insert(0) += i128::from(value);
            }
            operators::narrowed(sums.into_iter())
        }
        ("sum", [_]) => by_polars(arguments, input(1).sum()),
        ("total", [values]) => {
            let sums = by_polars(&[of(series::floats(values)?)], input(1).sum())?;
            operators::coalesce(sums, of(vec![0.0; groups.count]))
        }
        ("min" | "max" | "first" | "last", [values]) if values.dtype().is_null() => {
            Ok(series::nulls(groups.count))
        }
        ("min" | "max" | "first" | "last", [_]) => by_polars(arguments, sql_expr(format!("{name}(c1)"))?),
        ("array_agg", [_]) => by_polars(arguments, input(1)),
        (_, [values, separator @ ..]) if JOINING.contains(&name) && separator.len() < 2 => {
            let separator = separator.first().cloned().unwrap_or_else(|| of(vec![","; values.len()]));
            let (values, separator) = (values.cast(&DataType::String)?, separator.cast(&DataType::String)?);
            budget.check(text_bytes(&values) + text_bytes(&separator))?;
            let mut joined: Vec<Option<String>> = vec![None; groups.count];
            for (group, (value, between)) in members()?.zip(values.str()?.iter().zip(separator.str()?.iter()))
            {
                let between = between.filter(|_| joined[group].is_some());
                joined[group].get_or_insert_default().extend(between.into_iter().chain(value));
            }
            Ok(of(joined))
        }
        (_, [_, share]) if QUANTILES.contains(&name) => {
            let shares = series::floats(share)?;
            ensure!(
                shares.windows(2).all(|pair| pair[0] == pair[1]),
                "`{name}` takes a constant from 0 to 1"
            );
            let share = shares.first().copied().flatten().unwrap_or(0.5);
            by_polars(&numeric()?, sql_expr(format!("{name}(c1, {share})"))?)
        }
        (_, [_] | [_, _]) if STATISTICS.contains(&name) => {
            let names: Vec<String> = (1..=arguments.len()).map(series::input_name).collect();
            by_polars(&numeric()?, sql_expr(format!("{name}({})", names.join(", ")))?)
        }
        _ => bail!("`{name}` does not take {} arguments", arguments.len()),
    }
}

/// A group without rows gets NULL.
fn per_group(
    group: &Series,
    arguments: &[Series],
    work: polars::prelude::Expr,
    count: usize,
) -> Result<Series> {
    let frame = series::frame(&[std::slice::from_ref(group), arguments].concat(), group.len())?;
    let found = series::collect(frame.lazy().group_by([input(0)]).agg([work.alias("value")]))?;
    let mut places = vec![None; count];
    for (place, group) in (0..).zip(series::integers(&found[0])?.into_iter().flatten()) {
        places[group as usize] = Some(place);
    }
    Ok(found[1].take(&rows(places))?)
}
