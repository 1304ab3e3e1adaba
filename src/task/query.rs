//! Makes the tables that a query names, and runs it on them.

use anyhow::{Result, anyhow};

use super::{Dates, Fleet, Target};
use crate::audit::{Audit, Window};
use crate::config::{NamedQuery, Settings};
use crate::render::sheet::Sheet;
use crate::table::{self, Query, Table};

/// Makes a table from repositories and their audits. Given none, it must still give its columns.
type Build = fn(&[Target], &[Audit]) -> Result<Table>;

const TABLES: &[(&str, Build)] = &[
    ("features", |_, audits| Ok(table::features(audits))),
    ("changes", |_, audits| Ok(table::changes(audits))),
    ("commits", |_, audits| Ok(table::commits(audits))),
    ("findings", findings),
];

/// The answer, and the audits that it is about. `typed` is SQL, or the name of a query.
pub fn answer(mut fleet: Fleet, typed: &str, dates: Dates) -> Result<(Sheet, Vec<Audit>)> {
    let query = Query::parse(&NamedQuery::resolve(typed, &fleet.targets[0].settings.queries)?)?;
    let mut window = fleet.window(dates)?;
    if fleet.is_default(dates) && query.filters_by_date() {
        window = Window::all(window.timezone);
    }
    fleet.traces_rework = query.reads("features") && query.may_read(&table::REWORK_COLUMNS);
    let audits = fleet.audit(&window)?;
    let mut tables = Vec::new();
    for (name, build) in TABLES {
        let (targets, audits) =
            if query.reads(name) { (&fleet.targets[..], &audits[..]) } else { (&[][..], &[][..]) };
        tables.push((*name, build(targets, audits)?));
    }
    Ok((Sheet::from(query.run(tables).map_err(with_remedy)?), audits))
}

fn findings(targets: &[Target], audits: &[Audit]) -> Result<Table> {
    let reviews = targets.iter().zip(audits).map(|(target, audit)| target.review(audit, &audit.window));
    Ok(table::findings(audits, &reviews.collect::<Result<Vec<_>>>()?))
}

fn with_remedy(error: anyhow::Error) -> anyhow::Error {
    let names: Vec<&str> = TABLES.iter().map(|(name, _)| *name).collect();
    anyhow!(
        "{error:#}\nThe tables are {}; `testfirst query --columns` lists their columns.",
        names.join(", ")
    )
}

pub fn list(settings: &Settings) -> Sheet {
    let mut sheet = Sheet::new(["name", "answers"]).unbroken(&[0]);
    for (name, query) in NamedQuery::all(&settings.queries) {
        sheet.row([name.into(), query.about().into()]);
    }
    sheet
}

pub fn columns() -> Result<Sheet> {
    let mut sheet = Sheet::new(["table", "column", "type", "meaning"]).unbroken(&[0, 1, 2]);
    for (name, build) in TABLES {
        for column in build(&[], &[])?.columns {
            sheet.row([
                (*name).into(),
                column.name.into(),
                column.values.type_name().into(),
                column.meaning.into(),
            ]);
        }
    }
    Ok(sheet)
}
