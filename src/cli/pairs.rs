//! `testfirst pairs`

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::common::{self, FormatArg, RepoArg};
use crate::code::Classifier;
use crate::render::sheet::Sheet;

/// Show each file's role
#[derive(clap::Args)]
pub struct Args {
    /// The commit whose files to list [default: HEAD]
    revision: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let repo = args.repo.open()?;
    let tip = repo.revisions(args.revision.as_deref())?.tip;
    let settings = common::settings(&repo, Some(tip))?;
    let classifier = Classifier::new(&settings);
    let (mut files, mut sheet) = (Vec::new(), Sheet::new(["path", "role"]));
    for file in repo.files(repo.commit(tip)?.tree)? {
        let text = repo.blob(file.new.expect("listed files exist"))?.bytes().unwrap_or_default();
        let role = classifier.place(&file.path, file.linguist).role(&text);
        files.push(json!({"path": file.path, "role": role}));
        sheet.row([file.path.into(), role.name().into()]);
    }
    args.output.format.write(out, &json!({"files": files}), || sheet)?;
    Ok(Status::Answered)
}
