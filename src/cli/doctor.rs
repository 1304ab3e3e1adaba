//! `testfirst doctor`

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::common::{FormatArg, RepoArg};
use super::hook::within;
use crate::install::doctor;
use crate::render::sheet::{Cell, Sheet, Tone};

/// Fire sample events at the installed hooks, to prove that the gate blocks
///
/// No file is changed and no test is run. The status is 1 if any check fails.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testfirst doctor
  testfirst doctor --format json")]
pub struct Args {
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let checks = within(&args.repo.open()?, "", doctor::examine)?;
    let mut sheet = Sheet::new(["for", "check", "result"]);
    for check in &checks {
        let failed = |cause| Cell::toned(format!("failed: {cause}"), Tone::Bad);
        let result = check.failure.as_ref().map_or(Cell::toned("ok", Tone::Good), failed);
        sheet.row([check.subject.into(), check.claim.as_str().into(), result]);
    }
    args.output.format.write(out, &json!({"checks": checks}), || sheet)?;
    Ok(if checks.iter().any(|check| check.failure.is_some()) { Status::GateFailed } else { Status::Answered })
}
