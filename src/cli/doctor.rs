//! `testfirst doctor`

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::args::RepoArg;
use super::exit::Exit;
use super::format::FormatArg;
use crate::install::doctor;
use crate::render::sheet::{Cell, Sheet, Tone};
use crate::task::hook::within;

/// Check that the installed hooks load and block, and that the tests run
///
/// It sends sample events to the hooks, and runs the project's tests once. The status is 1 if any check fails.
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

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let here = std::env::current_dir()?.join(args.repo.repo.clone().unwrap_or_default());
    let checks = within(&args.repo.open()?, |workspace| doctor::examine(workspace, &here))?;
    let mut sheet = Sheet::new(["for", "check", "result"]);
    for check in &checks {
        let result = match (&check.failure, &check.warning) {
            (Some(cause), _) => Cell::toned(format!("failed: {cause}"), Tone::Bad),
            (_, Some(cause)) => format!("warning: {cause}").into(),
            _ => Cell::toned("ok", Tone::Good),
        };
        sheet.row([check.subject.into(), check.claim.as_str().into(), result]);
    }
    args.output.format.write(out, &json!({"checks": checks}), || sheet)?;
    Ok(Exit::failed_if(checks.iter().any(|check| check.failure.is_some())))
}
