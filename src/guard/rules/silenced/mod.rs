//! `silenced`: runner or CI settings now leave tests out, or forgive their failure.

mod code;
mod commands;
mod floors;
mod lines;
mod lists;
mod selection;
mod settings;
mod status;
mod tags;

use anyhow::Result;
pub use lines::is_settings_path;
use lines::{KNOWN, SettingLine};
use rustc_hash::FxHashSet;
use settings::{ChangedSettings, may_matter};

use super::comparison::Comparison;
use crate::code::Role;
use crate::code::syntax::terms;
use crate::file::file_name;
use crate::guard::doubt::Doubt;
use crate::guard::edit::{File, Version};
use crate::guard::finding::{Finding, GuardRule};

/// Changing more lines of settings than this is no way to hide one failure.
const REWORKED: usize = 25;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let edit = comparison.edit;
    let mut findings: Vec<Finding> =
        edit.files.iter().filter_map(|file| code::find(comparison, file)).collect();
    findings.extend(tags::find(comparison)?);
    if comparison.surroundings.is_merge() {
        return Ok(findings);
    }
    let is_settings = |version: &Version| {
        is_settings_path(&version.path)
            && (version.is_code || !version.role.is_test_side() || !version.path.contains("fixtures"))
    };
    let files: Vec<&File> = edit.files.iter().filter(|file| file.versions().all(is_settings)).collect();
    let changes: Vec<Vec<SettingLine>> =
        files.iter().map(|file| lines::changed(&file.path, file.texts())).collect();
    let is_reworked = changes.iter().map(Vec::len).sum::<usize>() > REWORKED;
    // A command may have moved to any other file.
    let moves_a_command = changes.iter().flatten().any(|line| line.command().is_some());
    let files =
        files.iter().zip(&changes).filter(|(_, lines)| moves_a_command || lines.iter().any(may_matter));
    let [before, after] = [0, 1].map(|side| {
        files.clone().flat_map(|(file, _)| lines::read(&file.path, file.texts()[side])).collect::<Vec<_>>()
    });
    if before.is_empty() && after.is_empty() {
        return Ok(findings);
    }
    let mut settings = ChangedSettings { before, after, tests: Vec::new() };

    // Listing a large project takes longer than all the rest.
    if settings.may_pick_other_tests() {
        let is_kept = |path: &&str| edit.file(path).is_none_or(|file| file.after.is_some());
        settings.tests = comparison
            .surroundings
            .files(Role::Test)?
            .map(|file| file.path.as_str())
            .filter(is_kept)
            .collect();
    }
    findings.extend(
        settings
            .lost_statuses()
            .into_iter()
            .chain(settings.lost_triggers())
            .chain(settings.unchecked_floor()),
    );
    findings.extend(settings.new_settings().chain(settings.new_switches()).chain(settings.lowered_floors()));
    findings.extend(settings.new_filters().chain(settings.new_exclusions()).chain(settings.narrowed_lists()));
    for runner in 0..KNOWN.runners.len() {
        findings.extend(settings.narrowed_command(runner));
        findings.extend(settings.removed_command(runner, comparison)?);
    }
    findings.sort_by_key(|finding| (finding.path.clone(), finding.line));
    findings.dedup_by_key(|finding| (finding.path.clone(), finding.line));
    // Leaving out a test that is new takes nothing away.
    let new_tests = edit.files.iter().filter(|file| file.before.is_none() && file.holds_tests());
    let new_tests: FxHashSet<&str> =
        new_tests.filter_map(|file| file_name(&file.path).split('.').next()).collect();
    findings.retain(|finding| {
        finding.rule != GuardRule::Silenced
            || !terms(&finding.after).any(|term| term.len() > 8 && new_tests.contains(term))
    });
    let doubted = |finding: Finding| {
        let is_setting = finding.rule == GuardRule::Silenced;
        finding.doubting([
            (Doubt::SettingsReworked, is_setting && is_reworked),
            (Doubt::MuchWritten, comparison.written().is_much),
            (Doubt::NewTests, is_setting && !new_tests.is_empty()),
        ])
    };
    Ok(findings.into_iter().map(doubted).collect())
}
