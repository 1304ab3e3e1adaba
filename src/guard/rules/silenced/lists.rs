//! A runner's lists of the files to leave out and to take in.

use super::lines::{KNOWN, SettingLine};
use super::selection::picks;
use super::settings::{ChangedSettings, finding, left_out, only_in};
use crate::code::syntax::terms;
use crate::guard::finding::Finding;

impl<'e> ChangedSettings<'e> {
    pub(super) fn new_exclusions(&self) -> impl Iterator<Item = Finding> {
        let is_list = |line: &&SettingLine| {
            KNOWN.excludes.matches(&line.in_context) && !line.in_context.contains("coverage")
        };
        let old: Vec<&str> = self.before.iter().filter(is_list).flat_map(SettingLine::items).collect();
        only_in(&self.after, &self.before).filter(is_list).filter_map(move |line| {
            let items = line.items();
            let excludes = |items: &[&str], test: &str| {
                items
                    .iter()
                    .any(|item| terms(item).next().is_some() && !item.contains("$(") && picks(item, test))
            };
            let lost: Vec<&str> = self
                .tests_under(line)
                .filter(|test| excludes(&items, test) && !excludes(&old, test))
                .collect();
            (!lost.is_empty()).then(|| finding(line, left_out(&lost), self.replaced_by(line)))
        })
    }

    pub(super) fn narrowed_lists(&self) -> Option<Finding> {
        let lists = |lines: &'_ [SettingLine<'e>]| {
            (0..lines.len()).filter(|&at| KNOWN.includes.matches(&lines[at].in_context)).collect::<Vec<_>>()
        };
        let old: Vec<&str> = lists(&self.before).into_iter().flat_map(|at| self.before[at].items()).collect();
        let new: Vec<&SettingLine> = lists(&self.after).into_iter().map(|at| &self.after[at]).collect();
        let is_listed = |test: &str| new.iter().flat_map(|line| line.items()).any(|item| picks(item, test));
        // A first list is a finding only if it names single files.
        let names_files = || {
            new.iter()
                .flat_map(|line| line.items())
                .all(|item| !item.contains('*') && self.tests.iter().any(|test| test.ends_with(item)))
        };
        let was_listed = |test: &str| {
            if old.is_empty() { names_files() } else { old.iter().any(|item| picks(item, test)) }
        };
        self.changed().find(|line| KNOWN.includes.matches(&line.in_context))?;
        let line = new
            .iter()
            .find(|line| !self.before.iter().any(|old| old.in_context == line.in_context))
            .or(new.first())?;
        let lost: Vec<&str> =
            self.tests_under(line).filter(|test| was_listed(test) && !is_listed(test)).collect();
        (!lost.is_empty()).then(|| finding(line, left_out(&lost), self.replaced_by(line)))
    }
}
