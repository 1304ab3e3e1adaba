//! `testfirst query`

use std::io::Write;

use anyhow::{Result, anyhow};

use super::Status;
use super::common::{Format, FormatArg, write_json};
use super::fleet::{FleetArgs, VerdictArgs};
use super::scope::{MethodArgs, Target, WindowArgs};
use crate::audit::Audit;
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
  testfirst query --columns
  testfirst query --all \"SELECT verdict, count(*) AS n FROM features GROUP BY verdict\"
  testfirst query --month last --format csv \"SELECT * FROM changes\"

The tables hold the window's work: the last 30 days unless you give another.")]
pub struct Args {
    /// One SELECT statement
    #[arg(required_unless_present = "columns")]
    sql: Option<String>,
    /// List the tables and their columns
    #[arg(long, conflicts_with = "sql")]
    columns: bool,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    verdicts: VerdictArgs,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let format = args.output.format;
    let Some(sql) = &args.sql else { return write(columns()?, format, out) };
    let query = Query::parse(sql)?;
    let fleet = args.fleet.open()?.with_verdicts(&args.verdicts);
    let audits = fleet.audit(&fleet.window(&args.window)?)?;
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

fn write(sheet: Sheet, format: Format, out: &mut dyn Write) -> Result<Status> {
    match format {
        Format::Json => write_json(out, &sheet.objects().collect::<Vec<_>>())?,
        _ => format.write(out, &(), || sheet)?,
    }
    Ok(Status::Answered)
}
