//! `silenced`: runner or CI settings now leave tests out, or forgive their failure.

mod code;
mod commands;
mod lines;
mod lists;
mod selection;
mod settings;

use anyhow::Result;
use lines::{KNOWN, Line};
use settings::Settings;

use super::comparison::Comparison;
use crate::code::Role;
use crate::guard::edit::Version;
use crate::guard::finding::Finding;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let edit = comparison.edit;
    let mut findings: Vec<Finding> =
        edit.files.iter().filter_map(|file| code::find(comparison, file)).collect();
    let is_settings = |version: &&Version| {
        is_settings_path(&version.path)
            && (version.is_code || !version.role.is_test_side() || !version.path.contains("fixtures"))
    };
    let before: Vec<Line> = edit
        .befores()
        .filter(is_settings)
        .flat_map(|version| lines::read(&version.path, &version.text))
        .collect();
    let after: Vec<Line> = edit
        .afters()
        .filter(is_settings)
        .flat_map(|version| lines::read(&version.path, &version.text))
        .collect();
    if (before.is_empty() && after.is_empty()) || comparison.surroundings.is_merge() {
        return Ok(findings);
    }
    let is_kept = |path: &&str| edit.file(path).is_none_or(|file| file.after.is_some());
    let tests =
        comparison.surroundings.files(Role::Test)?.map(|file| file.path.as_str()).filter(is_kept).collect();
    let settings = Settings { before, after, tests };
    findings.extend(settings.new_settings().chain(settings.new_switches()).chain(settings.lowered_floors()));
    findings.extend(settings.new_filters().chain(settings.new_exclusions()).chain(settings.narrowed_lists()));
    for runner in 0..KNOWN.runners.len() {
        findings.extend(settings.narrowed_command(runner));
        findings.extend(settings.removed_command(runner, comparison)?);
    }
    findings.sort_by_key(|finding| (finding.path.clone(), finding.line));
    findings.dedup_by_key(|finding| (finding.path.clone(), finding.line));
    Ok(findings)
}

fn is_settings_path(path: &str) -> bool {
    KNOWN.scripts.matches(path) || KNOWN.configuration.matches(path)
}
