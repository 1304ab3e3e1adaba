//! SQL's operators on columns, with its rules for NULL.

use anyhow::{Context, Result};
use polars::prelude::{DataType, Expr, Series, when};
use sqlparser::ast::BinaryOperator as Operator;

use super::budget::{CellBudget, text_bytes};
use super::series::{self, Groups, Mixing, alike, compute, input, of, truths};

/// None for an operator that is left to polars.
pub fn binary(
    operator: &Operator,
    left: &Series,
    right: &Series,
    budget: &CellBudget,
) -> Option<Result<Series>> {
    let dated = left.dtype().is_temporal() || right.dtype().is_temporal();
    let on_dates = |work: Expr| compute(&[left.clone(), right.clone()], left.len(), work);
    Some(match operator {
        Operator::Eq => compare(left, right, Expr::eq),
        Operator::NotEq => compare(left, right, Expr::neq),
        Operator::Lt => compare(left, right, Expr::lt),
        Operator::LtEq => compare(left, right, Expr::lt_eq),
        Operator::Gt => compare(left, right, Expr::gt),
        Operator::GtEq => compare(left, right, Expr::gt_eq),
        Operator::Spaceship => compare(left, right, Expr::eq_missing),
        Operator::And => logic(left, right, false),
        Operator::Or => logic(left, right, true),
        Operator::Plus if dated => on_dates(input(0) + input(1)),
        Operator::Minus if dated => on_dates(input(0) - input(1)),
        Operator::Plus => arithmetic(left, right, |a, b| Some(a + b), |a, b| a + b),
        Operator::Minus => arithmetic(left, right, |a, b| Some(a - b), |a, b| a - b),
        Operator::Multiply => arithmetic(left, right, |a, b| Some(a * b), |a, b| a * b),
        Operator::Modulo => remainder(left, right),
        Operator::Divide => on_decimals(left, right, |a, b| a / b),
        Operator::StringConcat => concatenate(left, right, budget),
        _ => return None,
    })
}

pub fn compare(left: &Series, right: &Series, how: fn(Expr, Expr) -> Expr) -> Result<Series> {
    compute(&alike(&[left.clone(), right.clone()], Mixing::Refused)?, left.len(), how(input(0), input(1)))
}

/// `decisive` settles the answer whatever the other side is: false for AND, true for OR.
pub fn logic(left: &Series, right: &Series, decisive: bool) -> Result<Series> {
    let both = |(a, b): (Option<bool>, Option<bool>)| match [a, b].contains(&Some(decisive)) {
        true => Some(decisive),
        false => a.and(b),
    };
    Ok(of(truths(left)?.into_iter().zip(truths(right)?).map(both).collect()))
}

pub fn negated_if(negated: bool, values: &Series) -> Result<Series> {
    Ok(of(truths(values)?.into_iter().map(|truth| Some(truth? != negated)).collect()))
}

/// `IS TRUE` and its kin, which are never NULL.
pub fn is(values: &Series, wanted: bool, negated: bool) -> Result<Series> {
    Ok(of(truths(values)?.into_iter().map(|truth| (truth == Some(wanted)) != negated).collect()))
}

/// polars would wrap round on an overflow.
fn arithmetic(
    left: &Series,
    right: &Series,
    whole: fn(i128, i128) -> Option<i128>,
    decimal: fn(f64, f64) -> f64,
) -> Result<Series> {
    if left.dtype().is_float() || right.dtype().is_float() {
        return on_decimals(left, right, decimal);
    }
    let pairs = series::integers(left)?.into_iter().zip(series::integers(right)?);
    narrowed(pairs.map(|(a, b)| whole(a?.into(), b?.into())))
}

pub fn narrowed(values: impl Iterator<Item = Option<i128>>) -> Result<Series> {
    let values: Result<Vec<_>, _> = values.map(|value| value.map(i64::try_from).transpose()).collect();
    Ok(of(values.ok().context("an integer grew too large; multiply by 1.0 to use decimals")?))
}

pub fn on_decimals(left: &Series, right: &Series, work: fn(f64, f64) -> f64) -> Result<Series> {
    let pairs = series::floats(left)?.into_iter().zip(series::floats(right)?);
    Ok(series::decimals(pairs.map(|(a, b)| Some(work(a?, b?)))))
}

/// It has the sign of the left side. polars gives it that of the right.
pub fn remainder(left: &Series, right: &Series) -> Result<Series> {
    arithmetic(left, right, i128::checked_rem, |a, b| a % b)
}

fn concatenate(left: &Series, right: &Series, budget: &CellBudget) -> Result<Series> {
    budget.check(text_bytes(left) + text_bytes(right))?;
    compute(&[left.cast(&DataType::String)?, right.cast(&DataType::String)?], left.len(), input(0) + input(1))
}

/// `CASE WHEN condition THEN chosen ELSE otherwise END`
pub fn choose(condition: &Series, chosen: Series, otherwise: Series) -> Result<Series> {
    if chosen.dtype().is_null() && otherwise.dtype().is_null() {
        return Ok(chosen);
    }
    let mut inputs = alike(&[chosen, otherwise], Mixing::AsText)?;
    inputs.push(is(condition, true, false)?);
    compute(&inputs, condition.len(), when(input(2)).then(input(0)).otherwise(input(1)))
}

pub fn is_null(values: &Series, negated: bool) -> Series {
    of(values.is_null().iter().map(|null| null != Some(negated)).collect())
}

pub fn coalesce(first: Series, second: Series) -> Result<Series> {
    choose(&is_null(&first, true), first, second)
}

/// A value that is not found might still be the set's NULL, so that answer is unknown.
pub fn is_in(values: &Series, set: &Series) -> Result<Series> {
    let both = series::stacked(&[set.clone(), values.clone()], Mixing::Refused)?;
    let groups = Groups::new(std::slice::from_ref(&both), both.len())?;
    let (members, asked) = groups.of_row.split_at(set.len());
    // The set comes first, so it has the lowest numbers.
    let highest = members.iter().max();
    let has_null = set.null_count() > 0;
    let answer = |(group, null): (&u32, Option<bool>)| match highest {
        None => Some(false),
        Some(_) if null == Some(true) => None,
        Some(highest) if group <= highest => Some(true),
        Some(_) => (!has_null).then_some(false),
    };
    Ok(of(asked.iter().zip(values.is_null().iter()).map(answer).collect()))
}

pub fn minus(values: &Series) -> Result<Series> {
    arithmetic(values, values, |value, _| Some(-value), |value, _| 0.0 - value)
}
