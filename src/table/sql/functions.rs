//! The functions of one row that polars lacks or gets wrong, and what the others may cost.

use anyhow::{Result, bail};
use polars::prelude::{DataType, Expr, Series};

use super::budget::{CellBudget, text_bytes};
use super::operators::{self, choose, coalesce, compare};
use super::series::{self, integers, nulls, of};

/// None for a function that is left to polars.
pub fn call(name: &str, arguments: &[Series], budget: &CellBudget) -> Result<Option<Series>> {
    let folded = |step: &dyn Fn(Series, Series) -> Result<Series>| {
        arguments[1..].iter().cloned().try_fold(arguments[0].clone(), step)
    };
    let extreme = |beats: fn(Expr, Expr) -> Expr| {
        folded(&|best, next| choose(&compare(&next, &best, beats)?, next.clone(), coalesce(best, next)?))
    };
    Ok(Some(match (name, arguments) {
        ("coalesce", [_, ..]) | ("ifnull", [_, _]) => folded(&coalesce)?,
        ("greatest", [_, ..]) => extreme(Expr::gt)?,
        ("least", [_, ..]) => extreme(Expr::lt)?,
        ("if" | "iif", [condition, chosen, otherwise]) => {
            choose(condition, chosen.clone(), otherwise.clone())?
        }
        ("nullif", [value, other]) => {
            choose(&compare(value, other, Expr::eq)?, nulls(value.len()), value.clone())?
        }
        ("mod", [left, right]) => operators::remainder(left, right)?,
        ("pow" | "power", [base, exponent]) => operators::on_decimals(base, exponent, f64::powf)?,
        ("abs", [value]) if !value.dtype().is_float() && !value.dtype().is_temporal() => {
            operators::narrowed(integers(value)?.into_iter().map(|value| Some(i128::from(value?).abs())))?
        }
        ("round", [value]) => round(value, &of(vec![0_i64; value.len()]))?,
        ("round", [value, digits]) => round(value, digits)?,
        ("date", [time]) if time.dtype().is_temporal() => time.cast(&DataType::Date)?,
        ("strpos" | "instr", [text, part]) => position(text, part)?,
        ("substr", [text, start]) => cut(text, start, None, from_start)?,
        ("substr", [text, start, length]) => cut(text, start, Some(length), from_start)?,
        ("left", [text, count]) => cut(text, count, None, |all, n, _| (0, if n < 0 { all + n } else { n }))?,
        ("right", [text, count]) => {
            cut(text, count, None, |all, n, _| (if n < 0 { -n } else { all - n }, all))?
        }
        ("log", _) => bail!("databases disagree about `log`; write ln(x), log10(x) or ln(x) / ln(base)"),
        ("unnest", _) => bail!("`unnest` must be a whole column of SELECT"),
        ("columns", _) => bail!("`columns` is not supported; name the columns"),
        _ => {
            budget.check(most_bytes(name, arguments)?)?;
            return Ok(None);
        }
    }))
}

/// How much text a function can make.
fn most_bytes(name: &str, arguments: &[Series]) -> Result<usize> {
    let longest = |texts: &Series| texts.str().ok()?.iter().flatten().map(str::len).max();
    Ok(match (name, arguments) {
        ("lpad" | "rpad", [_, width, ..]) => integers(width)?
            .into_iter()
            .flatten()
            .fold(0, |sum: usize, n| sum.saturating_add(n.max(0) as usize)),
        ("replace", [text, _, new]) | ("array_to_string", [text, new, ..]) => {
            (text_bytes(text) + text.len()).saturating_mul(longest(new).unwrap_or(0).max(1))
        }
        ("concat_ws", [separator, rest @ ..]) => {
            rest.iter().map(|part| text_bytes(part) + text_bytes(separator)).sum()
        }
        ("string_to_array" | "split_part", [text, ..]) => text_bytes(text) * 4,
        _ => arguments.iter().map(text_bytes).sum(),
    })
}

/// A half goes away from zero. polars rounds it to the even side.
fn round(values: &Series, digits: &Series) -> Result<Series> {
    let rounded = operators::on_decimals(values, digits, |value, digits| {
        let scale = 10_f64.powi(digits as i32);
        // Fifteen digits are all that a decimal holds: 1.005 is stored as 1.00499999999999989.
        let scaled =
            format!("{:.14e}", value * scale).parse::<f64>().ok().filter(|scaled| scaled.abs() < 1e14);
        scaled.map_or(value, |scaled| scaled.round() / scale + 0.0)
    })?;
    Ok(if values.dtype().is_float() { rounded } else { rounded.strict_cast(&DataType::Int64)? })
}

/// polars reads the part as a regular expression, and counts bytes.
fn position(text: &Series, part: &Series) -> Result<Series> {
    let (text, part) = (text.cast(&DataType::String)?, part.cast(&DataType::String)?);
    let find = |(text, part): (Option<&str>, Option<&str>)| {
        let text = text?;
        Some(text.find(part?).map_or(0, |at| text[..at].chars().count() as i64 + 1))
    };
    Ok(of(text.str()?.iter().zip(part.str()?.iter()).map(find).collect()))
}

/// Gives the first character to keep and the one after the last, from the text's length and two arguments.
type CutRule = fn(i128, i128, Option<i128>) -> (i128, i128);

/// The first character is 1, and the last is -1.
fn from_start(all: i128, start: i128, length: Option<i128>) -> (i128, i128) {
    let from = if start < 0 { all + start } else { start - 1 };
    length.map_or((from, all), |length| (from.min(from + length), from.max(from + length)))
}

fn cut(text: &Series, first: &Series, second: Option<&Series>, span: CutRule) -> Result<Series> {
    let (text, first) = (text.cast(&DataType::String)?, integers(first)?);
    let second = second.map(series::integers).transpose()?;
    let part = |(row, text): (usize, Option<&str>)| {
        let second = match &second {
            Some(values) => Some(values[row]?.into()),
            None => None,
        };
        let all = text?.chars().count() as i128;
        let (from, to) = span(all, first[row]?.into(), second);
        Some(
            text?
                .chars()
                .take(to.clamp(0, all) as usize)
                .skip(from.clamp(0, all) as usize)
                .collect::<String>(),
        )
    };
    Ok(of(text.str()?.iter().enumerate().map(part).collect()))
}
