//! What `init` found, and which files it changes.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::text::{count, plain};
use crate::install::{FileUpdate, Survey};

const SHOWN: usize = 3;

pub fn write_survey(survey: &Survey, out: &mut dyn Write) -> Result<()> {
    for (language, &(sources, tests)) in &survey.languages {
        writeln!(
            out,
            "Language: {}, {} and {}",
            plain(language),
            count(sources, "source file"),
            count(tests, "test file")
        )?;
    }
    writeln!(
        out,
        "Pairs:    {} with a known source; `testfirst pairs` lists them",
        count(survey.pairs.len(), "test")
    )?;
    for (test, source) in survey.pairs.iter().take(SHOWN) {
        writeln!(out, "          {} tests {}", plain(test), plain(source))?;
    }
    for invocation in survey.suite.iter().take(SHOWN) {
        let folder = invocation.folder.to_string_lossy();
        let place = if folder.is_empty() { String::new() } else { format!(" in {}", plain(&folder)) };
        writeln!(out, "Runner:   {}{place}", plain(&invocation.template))?;
    }
    match survey.suite.len() {
        0 => writeln!(out, "Runner:   none yet; it is detected from the first test, or set under [run]")?,
        1..=SHOWN => {}
        all => writeln!(out, "          and {} more", all - SHOWN)?,
    }
    Ok(writeln!(out)?)
}

pub fn write_changes(changes: &[FileUpdate], root: &Path, dry_run: bool, out: &mut dyn Write) -> Result<()> {
    for (change, action) in changes.iter().filter_map(|change| Some((change, change.action()?))) {
        let file = change.file.strip_prefix(root).unwrap_or(&change.file).display();
        if dry_run { writeln!(out, "would {action} {file}") } else { writeln!(out, "{action}d {file}") }?;
    }
    if changes.iter().all(|change| change.action().is_none()) {
        writeln!(out, "Nothing to change.")?;
    }
    Ok(())
}
