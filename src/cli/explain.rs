//! `testfirst explain`

use std::io::Write;

use anyhow::{Context, Result, bail};

use super::Exit;
use super::common::{Format, FormatArg, RepoArg, write_json};
use super::scope::{MethodArgs, Target, WindowArgs};
use crate::audit::{Change, CommitRow, Explanation};
use crate::code::words;
use crate::guard::Finding;
use crate::history::{Id, Repo};
use crate::mine;
use crate::render::explain;
use crate::render::findings::write_finding;

/// Without a window, a file's story goes back this many features.
const LATEST_FEATURES: usize = 5;

const EXAMPLES: &str = "Examples:
  testfirst explain HEAD             the feature that holds a commit
  testfirst explain 3f2a9c1e         a feature, by its id in the audit
  testfirst explain '#6407'          a pull request, by its number
  testfirst explain src/cart.py      the latest work on a file";

/// Show the timeline and the evidence behind a verdict
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A commit, a feature's id, a pull request such as '#12', or a file
    #[arg(value_name = "COMMIT|FEATURE|PATH")]
    subject: String,
    /// The branch or range that was audited [default: HEAD, or the commit if HEAD lacks it]
    revision: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    method: MethodArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let target = Target::new(args.repo.open()?, args.revision.as_deref())?;
    let commit = named_commit(&args.subject, &target)?;
    let mut stories = match commit {
        Some(commit) => of_commit(args, &target, commit)?,
        None => of_path(args, &target)?,
    };
    for story in &mut stories {
        story.reasons = story
            .changes
            .iter()
            .map(|change| change.rules.in_words(deciding_name(&target.repo, change).as_deref()))
            .collect();
    }
    let findings = findings_in(args, &target, &stories, commit)?;
    match args.output.format {
        Format::Json => write_json(out, &serde_json::json!({ "features": stories, "findings": findings }))?,
        _ if stories.is_empty() => {
            writeln!(out, "That commit changes no production code, and is part of no feature.")?
        }
        Format::Jsonl => explain::sheet(&stories).write_json_lines(out)?,
        Format::Csv => explain::sheet(&stories).write_csv(out)?,
        Format::Markdown => explain::sheet(&stories).write_markdown(out)?,
        Format::Table => {
            stories.iter().try_for_each(|story| explain::write(story, target.settings.timezone.0, out))?
        }
    }
    if args.output.format == Format::Table && !findings.is_empty() {
        writeln!(out, "\nThe guard found:\n")?;
        findings.iter().try_for_each(|finding| write_finding(out, finding))?;
    }
    Ok(Exit::Answered)
}

/// A revision, or the commit that landed `#12` or GitLab's `!12`.
fn named_commit(subject: &str, target: &Target) -> Result<Option<Id>> {
    let Some(number) = subject.trim().strip_prefix(['#', '!']).and_then(|digits| digits.parse().ok()) else {
        return Ok(target.repo.resolve(subject).ok());
    };
    let landing = mine::landing_of(&target.repo, target.revisions.tip, number)?;
    let remedy = "fetch the newest commits, or name one of its commits";
    landing
        .map(Some)
        .with_context(|| format!("no commit of {} says that it landed {subject}; {remedy}", target.revision))
}

/// In the commits of the stories, and in the one asked about, which may be part of none.
fn findings_in(
    args: &Args,
    target: &Target,
    stories: &[Explanation],
    asked: Option<Id>,
) -> Result<Vec<Finding>> {
    let mut commits = target.as_landed(stories.iter().flat_map(|story| &story.timeline))?;
    if let Some(asked) = asked.filter(|_| commits.is_empty()) {
        commits.push(target.repo.commit(asked)?);
    }
    Ok(target.review_commits(&commits, &args.method)?.findings)
}

fn of_commit(args: &Args, target: &Target, commit: Id) -> Result<Vec<Explanation>> {
    let is_it = |row: &&CommitRow| row.is_or_landed_with(commit);
    let audit = target.audit_holding(commit, &args.method)?;
    let homes: Vec<&String> =
        audit.findings.commits.iter().filter(is_it).filter_map(|row| row.feature.as_ref()).collect();
    Ok(audit
        .findings
        .explain(|change| homes.contains(&&change.feature) || change.test_commit == Some(commit)))
}

fn of_path(args: &Args, target: &Target) -> Result<Vec<Explanation>> {
    let path = target.repo.repository_path(&args.subject);
    let audit = if args.window.is_given() {
        target.audit(args.window.window(target)?, &args.method)?
    } else {
        let latest = target.repo.commits_touching(target.revisions.tip, &path, LATEST_FEATURES)?;
        target.audit_around(latest, &args.method)?
    };
    let mut stories =
        audit.findings.explain(|change| *change.path == path || change.test_path.as_deref() == Some(&path));
    if stories.is_empty() {
        bail!(
            "`{}` is no commit, feature id or audited file here; `testfirst pairs` shows each file's role",
            args.subject
        );
    }
    if !args.window.is_given() {
        stories.drain(..stories.len().saturating_sub(LATEST_FEATURES));
    }
    Ok(stories)
}

/// Facts keep only hashes, so the name is looked up again in the test, or else its old version.
fn deciding_name(repo: &Repo, change: &Change) -> Option<String> {
    let (key, commit) = (change.name?, repo.commit(change.test_commit?).ok()?);
    let trees =
        [Some(commit.tree), commit.parents.first().and_then(|parent| Some(repo.commit(*parent).ok()?.tree))];
    trees
        .into_iter()
        .flatten()
        .find_map(|tree| words::find_name(&repo.file(tree, change.test_path.as_ref()?).ok()??, key))
}
