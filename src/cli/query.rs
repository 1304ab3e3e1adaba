//! `testfirst query`

use std::io::Write;

use anyhow::{Result, anyhow};

use super::Exit;
use super::common::{Format, FormatArg, write_json};
use super::fleet::{FleetArgs, VerdictArgs};
use super::scope::{MethodArgs, Target, WindowArgs};
use crate::audit::{Audit, Window};
use crate::config::{NamedQuery, Settings};
use crate::render::sheet::Sheet;
use crate::render::{audit, text};
use crate::table::{self, Query, Table};

/// Makes a table from repositories and their audits. Given none, it must still give its columns.
type Build = fn(&[Target], &[Audit], &MethodArgs) -> Result<Table>;

const TABLES: &[(&str, Build)] = &[
    ("features", |_, audits, _| Ok(table::features(audits))),
    ("changes", |_, audits, _| Ok(table::changes(audits))),
    ("commits", |_, audits, _| Ok(table::commits(audits))),
    ("findings", findings),
];

/// Ask the audit a question in SQL
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst query --list
  testfirst query untested-fixes --month last
  testfirst query --columns
  testfirst query --all \"SELECT verdict, count(*) AS n FROM features GROUP BY verdict\"
  testfirst query --month last --format csv \"SELECT * FROM changes\"

The tables hold the window's work. Unless you give one, that is the last 30 days, or all history for a
query that compares with a date.")]
pub struct Args {
    /// One SELECT statement, or the name of a query
    #[arg(value_name = "SQL|NAME", required_unless_present_any = ["columns", "list"])]
    sql: Option<String>,
    /// List the tables and their columns
    #[arg(long, conflicts_with_all = ["sql", "list"])]
    columns: bool,
    /// List the queries that have a name
    #[arg(long, conflicts_with = "sql")]
    list: bool,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    verdicts: VerdictArgs,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let format = args.output.format;
    let Some(typed) = &args.sql else {
        return write(if args.list { list(&args.fleet.settings()?) } else { columns()? }, format, out);
    };
    let mut fleet = args.fleet.open()?.with_verdicts(&args.verdicts);
    let query = Query::parse(&NamedQuery::resolve(typed, &fleet.targets[0].settings.queries)?)?;
    let mut window = fleet.window(&args.window)?;
    if fleet.is_default(&args.window) && query.filters_by_date() {
        window = Window::all(window.timezone);
    }
    fleet.traces_rework = query.reads("features") && query.may_read(&table::REWORK_COLUMNS);
    let audits = fleet.audit(&window)?;
    let mut tables = Vec::new();
    for (name, build) in TABLES {
        let (targets, audits) =
            if query.reads(name) { (&fleet.targets[..], &audits[..]) } else { (&[][..], &[][..]) };
        tables.push((*name, build(targets, audits, &fleet.method)?));
    }
    let answer = Sheet::from(query.run(tables).map_err(with_remedy)?);
    let rows = text::count(answer.rows.len(), "row");
    let status = write(answer, format, out)?;
    if format == Format::Table {
        writeln!(out, "{rows} from {}", text::plain(&audit::scope(&audits)))?;
    }
    Ok(status)
}

fn findings(targets: &[Target], audits: &[Audit], method: &MethodArgs) -> Result<Table> {
    let reviews =
        targets.iter().zip(audits).map(|(target, audit)| target.review(audit, &audit.window, method));
    Ok(table::findings(audits, &reviews.collect::<Result<Vec<_>>>()?))
}

fn with_remedy(error: anyhow::Error) -> anyhow::Error {
    let names: Vec<&str> = TABLES.iter().map(|(name, _)| *name).collect();
    anyhow!(
        "{error:#}\nThe tables are {}; `testfirst query --columns` lists their columns.",
        names.join(", ")
    )
}

fn list(settings: &Settings) -> Sheet {
    let mut sheet = Sheet::new(["name", "answers"]).unbroken(&[0]);
    for (name, query) in NamedQuery::all(&settings.queries) {
        sheet.row([name.into(), query.about().into()]);
    }
    sheet
}

fn columns() -> Result<Sheet> {
    let mut sheet = Sheet::new(["table", "column", "type", "meaning"]).unbroken(&[0, 1, 2]);
    for (name, build) in TABLES {
        for column in build(&[], &[], &MethodArgs::default())?.columns {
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

fn write(sheet: Sheet, format: Format, out: &mut dyn Write) -> Result<Exit> {
    match format {
        Format::Json => write_json(out, &sheet.objects().collect::<Vec<_>>())?,
        _ => format.write(out, &(), || sheet)?,
    }
    Ok(Exit::Answered)
}
