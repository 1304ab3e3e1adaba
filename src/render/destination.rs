//! Writes a report or a badge, and never in place of a file that is not one.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::report::SIGNATURE;
use crate::audit::Digest;
use crate::file;

/// How the charts and badges of every release begin, or are labelled.
const CHART_START: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" class="chart" role="img""#;
const BADGE_LABELS: [&str; 4] = ["shipped with tests", "proven by tests", "test-first", "TDD compliance"];

/// Writes `files`, each a name and its text, or none of them if one would replace a foreign file.
pub fn write_report(folder: &Path, files: &[(String, String)]) -> Result<()> {
    // A cloned repository could hold a link here to any of the user's files.
    let (links, others): (Vec<_>, Vec<_>) =
        files.iter().map(|(name, _)| folder.join(name)).partition(|path| path.is_symlink());
    for path in others {
        ensure!(
            is_free(&path, |text| is_part_of_a_report(&path, text))?,
            "{} is not a testfirst report; move it, or give --out another folder",
            path.display()
        );
    }
    for link in links {
        fs::remove_file(&link).with_context(|| cannot_write(&link))?;
    }
    files.iter().try_for_each(|(name, text)| write(&folder.join(name), text.as_bytes()))
}

/// Refuses a folder that the user did not name, if a link in the repository leads it elsewhere.
pub fn refuse_linked(folder: &Path) -> Result<()> {
    let link = folder.ancestors().find(|part| part.is_symlink());
    link.map_or(Ok(()), |link| anyhow::bail!("{} is a link; name a folder with --out", link.display()))
}

pub fn write_badge(path: &Path, contents: &[u8]) -> Result<()> {
    ensure!(!path.is_symlink(), "{} is a link; give --out the file itself", path.display());
    ensure!(
        is_free(path, is_badge)?,
        "{} is not a testfirst badge; move it, or give --out another name",
        path.display()
    );
    write(path, contents)
}

pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    file::write(path, contents).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; give --out a place that you can write to", path.display())
}

/// Whether nothing of the user's is at `path`.
fn is_free(path: &Path, is_ours: impl Fn(&str) -> bool) -> Result<bool> {
    if !path.is_file() {
        return Ok(true);
    }
    let text = file::read_text(path).with_context(|| cannot_write(path))?;
    Ok(text.is_empty() || is_ours(&text))
}

fn is_part_of_a_report(path: &Path, text: &str) -> bool {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => Digest::parse(text).is_ok(),
        Some("svg") if text.starts_with(CHART_START) => true,
        _ => text.contains(SIGNATURE),
    }
}

fn is_badge(text: &str) -> bool {
    let is_ours = |label: &str| BADGE_LABELS.iter().any(|ours| label.starts_with(ours));
    if text.starts_with("<svg") {
        return text.contains(SIGNATURE)
            || text.split_once("<title>").is_some_and(|(_, title)| is_ours(title));
    }
    serde_json::from_str::<Value>(text)
        .is_ok_and(|json| json["schemaVersion"] == 1 && json["label"].as_str().is_some_and(is_ours))
}
