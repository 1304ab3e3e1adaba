//! The functions of one row, by name.

mod arguments;
mod choices;
mod lists;
mod numbers;
mod patterns;
mod texts;
mod times;

use anyhow::{Context, Result, bail, ensure};
pub use lists::{list_of, unnest};
pub use patterns::like;

use self::arguments::{Arguments, SqlFunction};
use super::aggregates;
use super::budget::CellBudget;
use super::series::Series;

const FAMILIES: [(&str, &[SqlFunction]); 6] = [
    ("NULLs and choices", choices::FUNCTIONS),
    ("Numbers", numbers::FUNCTIONS),
    ("Text", texts::FUNCTIONS),
    ("Patterns", patterns::FUNCTIONS),
    ("Times", times::FUNCTIONS),
    ("Lists", lists::FUNCTIONS),
];

pub fn call(name: &str, values: &[Series], height: usize, budget: &CellBudget) -> Result<Series> {
    let mut functions = FAMILIES.iter().flat_map(|(_, functions)| *functions);
    let Some((_, counts, run)) = functions.find(|(names, ..)| names.split(' ').any(|it| it == name)) else {
        match name {
            "log" => bail!("databases disagree about `log`; write ln(x), log10(x) or ln(x) / ln(base)"),
            "unnest" => bail!("`unnest` must be a whole column of SELECT"),
            _ => bail!("there is no function `{name}`. These are known:\n{}", known()),
        }
    };
    ensure!(counts.contains(&values.len()), "`{name}` does not take {} arguments", values.len());
    run(&Arguments { values, height, budget }).with_context(|| format!("cannot work out `{name}`"))
}

fn known() -> String {
    let line = |(family, functions): (&str, &[SqlFunction])| {
        format!("  {family}: {}\n", functions.iter().map(|it| it.0).collect::<Vec<_>>().join(" "))
    };
    format!(
        "{}  Aggregates: {}",
        FAMILIES.map(line).concat(),
        aggregates::names().collect::<Vec<_>>().join(" ")
    )
}
