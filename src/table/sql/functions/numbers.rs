//! Functions of numbers.

use std::f64::consts::PI;

use anyhow::Result;

use super::arguments::{Arguments, SqlFunction};
use crate::table::sql::cast::{self, cast};
use crate::table::sql::operators::{self, bitwise, on_decimals, unary};
use crate::table::sql::series::{Series, SqlType, decimals, of};

pub const FUNCTIONS: &[SqlFunction] = &[
    ("round", 1..=2, |it| to_digits(it, f64::round)),
    ("trunc truncate", 1..=2, |it| to_digits(it, f64::trunc)),
    ("floor", 1..=1, |it| unary(&it[0], |n| n, f64::floor)),
    ("ceil ceiling", 1..=1, |it| unary(&it[0], |n| n, |x| x.ceil() + 0.0)),
    ("abs", 1..=1, |it| unary(&it[0], i128::abs, f64::abs)),
    ("sign", 1..=1, |it| unary(&it[0], i128::signum, |x| if x == 0.0 { 0.0 } else { x.signum() })),
    ("mod", 2..=2, |it| operators::remainder(&it[0], &it[1])),
    ("div", 2..=2, |it| operators::divide_down(&it[0], &it[1])),
    ("pow power", 2..=2, |it| on_decimals(&it[0], &it[1], f64::powf)),
    ("sqrt", 1..=1, |it| each(it, f64::sqrt)),
    ("cbrt", 1..=1, |it| each(it, f64::cbrt)),
    ("exp", 1..=1, |it| each(it, f64::exp)),
    ("ln", 1..=1, |it| each(it, f64::ln)),
    ("log2", 1..=1, |it| each(it, f64::log2)),
    ("log10", 1..=1, |it| each(it, f64::log10)),
    ("log1p", 1..=1, |it| each(it, f64::ln_1p)),
    ("pi", 0..=0, |it| Ok(of(vec![PI; it.height]))),
    ("degrees", 1..=1, |it| each(it, f64::to_degrees)),
    ("radians", 1..=1, |it| each(it, f64::to_radians)),
    ("sin", 1..=1, |it| each(it, f64::sin)),
    ("cos", 1..=1, |it| each(it, f64::cos)),
    ("tan", 1..=1, |it| each(it, f64::tan)),
    ("cot", 1..=1, |it| each(it, |x| x.tan().recip())),
    ("asin", 1..=1, |it| each(it, f64::asin)),
    ("acos", 1..=1, |it| each(it, f64::acos)),
    ("atan", 1..=1, |it| each(it, f64::atan)),
    ("atan2", 2..=2, |it| on_decimals(&it[0], &it[1], f64::atan2)),
    ("sind", 1..=1, |it| each(it, |x| x.to_radians().sin())),
    ("cosd", 1..=1, |it| each(it, |x| x.to_radians().cos())),
    ("tand", 1..=1, |it| each(it, |x| x.to_radians().tan())),
    ("cotd", 1..=1, |it| each(it, |x| x.to_radians().tan().recip())),
    ("asind", 1..=1, |it| each(it, |x| x.asin().to_degrees())),
    ("acosd", 1..=1, |it| each(it, |x| x.acos().to_degrees())),
    ("atand", 1..=1, |it| each(it, |x| x.atan().to_degrees())),
    ("atan2d", 2..=2, |it| on_decimals(&it[0], &it[1], |y, x| y.atan2(x).to_degrees())),
    ("bit_and bitand", 2..=2, |it| bitwise(&it[0], &it[1], |a, b| a & b)),
    ("bit_or bitor", 2..=2, |it| bitwise(&it[0], &it[1], |a, b| a | b)),
    ("bit_xor bitxor xor", 2..=2, |it| bitwise(&it[0], &it[1], |a, b| a ^ b)),
    ("bit_not bitnot", 1..=1, |it| bitwise(&it[0], &it[0], |a, _| !a)),
];

fn each(arguments: &Arguments, work: fn(f64) -> f64) -> Result<Series> {
    Ok(decimals(cast::floats(&arguments[0])?.into_iter().map(|value| value.map(work))))
}

/// An integer stays one.
fn to_digits(arguments: &Arguments, cut: fn(f64) -> f64) -> Result<Series> {
    let values = &arguments[0];
    let digits = arguments.get(1).cloned().unwrap_or_else(|| of(vec![0_i64; arguments.height]));
    let cut_at = |(value, digits): (Option<f64>, Option<f64>)| {
        let (value, scale) = (value?, 10_f64.powi(digits? as i32));
        // Fifteen digits are all that a decimal holds: 1.005 is stored as 1.00499999999999989.
        let scaled =
            format!("{:.14e}", value * scale).parse::<f64>().ok().filter(|scaled| scaled.abs() < 1e14);
        Some(scaled.map_or(value, |scaled| cut(scaled) / scale + 0.0))
    };
    let found = decimals(cast::floats(values)?.into_iter().zip(cast::floats(&digits)?).map(cut_at));
    cast(&found, if values.sql_type() == SqlType::Decimal { SqlType::Decimal } else { SqlType::Integer })
}
