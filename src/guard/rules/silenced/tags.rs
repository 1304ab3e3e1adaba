//! A test gains a marker that the runner's own settings leave out.

use anyhow::Result;

use super::lines::{self, KNOWN, SettingLine, is_settings_path};
use crate::code::syntax::{Label, terms};
use crate::guard::checks::Checks;
use crate::guard::doubt::Doubt;
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::rules::comparison::Comparison;

/// Of the settings files that could govern a test, only this many are read.
const MAX_SETTINGS_FILES: usize = 60;
/// Words of a marker or a setting that are not the name of a tag.
const SYNTAX: [&str; 15] = [
    "skip", "skipif", "xfail", "tag", "tags", "group", "groups", "true", "class", "category", "trait",
    "test", "not", "it", "in",
];

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let running =
        comparison.checks.iter().filter(|test| test.before.is_test && !test.after.code.is_skipped());
    let tagged: Vec<(&Checks, &Label, &str)> =
        running.flat_map(|test| new_tags(test).map(move |(label, tag)| (test, label, tag))).collect();
    if tagged.is_empty() {
        return Ok(Vec::new());
    }
    let governs = |path: &str| {
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        is_settings_path(path)
            && (folder.starts_with('.')
                || tagged.iter().any(|(test, ..)| test.after.file.path.starts_with(folder)))
    };
    let listed = comparison.surroundings.all_files()?.iter().map(|(_, file)| file);
    let unchanged = listed
        .filter(|file| governs(&file.path) && comparison.edit.file(&file.path).is_none())
        .take(MAX_SETTINGS_FILES);
    let unchanged =
        unchanged.map(|file| comparison.surroundings.version(file)).collect::<Result<Vec<_>>>()?;
    let files =
        unchanged.iter().flatten().chain(comparison.edit.afters().filter(|after| governs(&after.path)));
    let mut settings: Vec<SettingLine> = files.flat_map(|file| lines::read(&file.path, &file.text)).collect();
    let commands: Vec<String> =
        settings.iter().filter(|line| line.command().is_some()).map(|line| line.text.clone()).collect();
    settings.retain(|line| {
        KNOWN.leaves_tags_out.matches(&line.in_context) || KNOWN.picks_tags.matches(&line.in_context)
    });
    let finding = |&(test, label, tag): &(&Checks, &Label, &str)| {
        let naming = || {
            // In `config.filter_run_excluding`, the word is a variable.
            let is_named = |line: &&SettingLine| {
                terms(&line.text).any(|term| term == tag) && !line.text.starts_with(&format!("{tag}."))
            };
            settings.iter().filter(is_named)
        };
        let by = naming().find(|line| leaves_out(line, tag))?;
        let message = format!("{}:{} leaves out the tests that are marked `{tag}`", by.path, by.number);
        let finding = Finding::new(GuardRule::Skipped, &test.after.file.path, label.line, message)
            .in_test(test.after.code.full_name());
        let is_picked = naming().any(|line| !leaves_out(line, tag) && line.command().is_some())
            || (by.command().is_some() && commands.iter().any(|other| !other.contains(tag)));
        Some(finding.showing("", &label.text).doubting([(Doubt::RunElsewhere, is_picked)]))
    };
    Ok(tagged.iter().filter_map(finding).collect())
}

fn new_tags<'e>(test: &Checks<'e>) -> impl Iterator<Item = (&'e Label, &'e str)> {
    let (before, after) = (&test.before.code.labels, &test.after.code.labels);
    let is_tag = |label: &&Label| !label.text.contains("parametrize") && KNOWN.tag.matches(&label.text);
    let new = after.iter().filter(|label| before.iter().all(|old| old.text != label.text)).filter(is_tag);
    let is_known = |tag: &str| {
        SYNTAX.contains(&tag.to_lowercase().as_str())
            || before.iter().any(|old| terms(&old.text).any(|term| term == tag))
    };
    new.flat_map(move |label| names(label).filter(move |tag| !is_known(tag)).map(move |tag| (label, tag)))
}

/// A pytest mark is picked by its own name, and never by its arguments.
fn names(label: &Label) -> impl Iterator<Item = &str> {
    let is_mark = label.text.contains("mark.");
    let before = std::iter::once("").chain(terms(&label.text));
    terms(&label.text)
        .zip(before)
        .filter(move |(_, before)| !is_mark || *before == "mark")
        .map(|(name, _)| name)
}

fn leaves_out(line: &SettingLine, tag: &str) -> bool {
    let is_denied = |(at, _): (usize, &str)| {
        let before = line.text[..at].trim_end_matches([' ', '@', ':', '(', '=']);
        let in_denied_group = before.rfind("not (").is_some_and(|open| !before[open..].contains(')'));
        before.ends_with("not") || before.ends_with(['!', '~']) || in_denied_group
    };
    KNOWN.leaves_tags_out.matches(&line.in_context) || line.text.match_indices(tag).any(is_denied)
}
