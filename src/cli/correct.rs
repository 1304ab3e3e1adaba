//! `testfirst correct`

use std::io::Write;

use anyhow::{Context, Result};

use super::Exit;
use super::common::{self, RepoArg};
use super::scope::{MethodArgs, Target};
use crate::config::{self, CommitName, Corrected, Correction, CorrectionReason, FILE_NAME};
use crate::file;
use crate::render::text::plain;

/// Put your verdict on a feature in place of ours
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst correct 3f2a9c1e --verdict exempt --reason 'only moves code'
  testfirst correct HEAD~2 --verdict same-commit --reason 'tests/e2e/till.sh covers it'

It adds a [[correction]] to testfirst.toml. Commit that file to share it.")]
pub struct Args {
    /// A feature's id, or one of its commits
    #[arg(value_name = "ID")]
    subject: String,
    /// test-first, same-commit, squashed, test-after, untested or exempt
    #[arg(long)]
    verdict: Corrected,
    /// Why our verdict is wrong
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: CorrectionReason,
    #[command(flatten)]
    repo: RepoArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let target = Target::new(args.repo.open()?, None)?;
    let repo = &target.repo;
    let root = repo
        .workdir()
        .with_context(|| format!("a bare repository has no {FILE_NAME} to write; run this in a clone"))?;
    let named = repo.resolve(&args.subject)?;
    let audit = target.audit_holding(named, &MethodArgs::default())?;
    let (feature, row) = audit.findings.holding(named).with_context(|| {
        format!(
            "`{}` is part of no feature; `testfirst audit` lists the features with their ids",
            args.subject
        )
    })?;
    // Other clones have a squash, but may lack the commits behind it.
    let commit = target.as_landed([row].into_iter())?[0].id;
    let correction = Correction {
        commit: CommitName(commit.to_string()),
        verdict: args.verdict,
        reason: args.reason.clone(),
    };
    let path = config::path_in(root)?;
    let text = common::settings_text(repo, Some(target.revisions.tip))?;
    let written = correction
        .written_into(&text, feature.correction_number)
        .and_then(|text| Ok(file::write(&path, text)?));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    let (ours, theirs) = (feature.original_verdict.unwrap_or(feature.verdict).name(), args.verdict.0.name());
    writeln!(
        out,
        "{}",
        plain(&format!("\"{}\" is now {theirs}; our own verdict is {ours}.", feature.title))
    )?;
    writeln!(out, "Commit {FILE_NAME} to share this. The gate on a branch heeds it once it is in the base.")?;
    Ok(Exit::Answered)
}
