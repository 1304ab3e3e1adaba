//! `testfirst bypasses`

use std::io::Write;

use anyhow::Result;

use super::Exit;
use super::common::{Format, FormatArg, RepoArg};
use super::scope::{MethodArgs, Target, WindowArgs};
use crate::audit::{Window, instant};
use crate::hook::bypasses::Bypasses;
use crate::mine::Focus;
use crate::render::sheet::Sheet;
use crate::render::text;

const DEFAULT_SECONDS: i64 = 12 * 7 * 86_400;

/// List the bypasses of each week with their reasons, from history and from the hooks' journal
#[derive(clap::Args)]
#[command(
    mut_arg("all", |all| all.help("All history [default: since 12 weeks before the tip commit]")),
    after_help = "Examples:
  testfirst bypasses
  testfirst bypasses --month last --format markdown"
)]
pub struct Args {
    /// A branch, a commit, or a range such as main..HEAD [default: HEAD]
    revision: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let repo = args.repo.open()?;
    let found = if args.revision.is_none() && repo.head()?.is_none() {
        Bypasses::gather(
            &repo,
            &super::common::settings(&repo, None)?,
            &[],
            &Window::all(Default::default()),
        )?
    } else {
        let target = Target::new(repo, args.revision.as_deref())?;
        let window = match args.window.is_given() || target.revisions.base.is_some() {
            true => args.window.window(&target)?,
            // Open at the end, since the journal goes on after the last commit.
            false => Window::between(
                Some(instant(target.tip_time - DEFAULT_SECONDS)),
                None,
                target.settings.timezone.0,
            ),
        };
        let steps = target.steps(&Focus::Landed(window.span()), &MethodArgs::default())?;
        Bypasses::gather(&target.repo, &target.settings, &steps, &window)?
    };
    let format = args.output.format;
    if matches!(format, Format::Table | Format::Markdown) {
        if found.weeks.is_empty() {
            writeln!(out, "No bypasses.")?;
            return Ok(Exit::Answered);
        }
        let weeks: Vec<String> =
            found.weeks.iter().map(|week| format!("{} in {}", week.count, week.week)).collect();
        writeln!(out, "Bypassed {}: {}.\n", text::count(found.bypasses.len(), "time"), weeks.join(", "))?;
    }
    format.write(out, &found, || sheet(&found))?;
    Ok(Exit::Answered)
}

fn sheet(found: &Bypasses) -> Sheet {
    let mut sheet = Sheet::new(["week", "kind", "where", "reason"]);
    for bypass in &found.bypasses {
        let place = bypass.commit.map(|commit| commit.short()).or(bypass.path.clone()).unwrap_or_default();
        sheet.row([
            bypass.week.as_str().into(),
            bypass.kind.into(),
            place.into(),
            bypass.reason.as_str().into(),
        ]);
    }
    sheet
}
