//! `testfirst query`

use std::io::Write;

use anyhow::Result;

use super::args::{FleetArgs, VerdictArgs, WindowArgs};
use super::exit::Exit;
use super::format::{Format, FormatArg, write_json};
use crate::render::sheet::Sheet;
use crate::render::{audit, text};
use crate::task::query;

/// Query the audit's results in SQL
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst query --list
  testfirst query untested-fixes --month last
  testfirst query --columns
  testfirst query --all \"SELECT verdict, count(*) AS n FROM features GROUP BY verdict\"
  testfirst query --month last --format csv \"SELECT * FROM changes\"

The tables hold the work of the dates that you give. Without dates they hold the last 30 days, or all
history if the query compares something with a date.")]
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
        return write(
            if args.list { query::list(&args.fleet.spec()?.settings()?) } else { query::columns()? },
            format,
            out,
        );
    };
    let fleet = args.fleet.spec()?.open()?.with_verdicts(&args.verdicts.verdict);
    let (answer, audits) = query::answer(fleet, typed, args.window.dates())?;
    let rows = text::count(answer.rows.len(), "row");
    let status = write(answer, format, out)?;
    if format == Format::Table {
        writeln!(out, "{rows} from {}", text::plain(&audit::scope(&audits)))?;
    }
    Ok(status)
}

fn write(sheet: Sheet, format: Format, out: &mut dyn Write) -> Result<Exit> {
    match format {
        Format::Json => write_json(out, &sheet.objects().collect::<Vec<_>>())?,
        _ => format.write(out, &(), || sheet)?,
    }
    Ok(Exit::Answered)
}
