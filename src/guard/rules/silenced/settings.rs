//! The changed settings before and after, and those lines that silence tests by themselves.

use rustc_hash::FxHashSet;

use super::lines::{KNOWN, SettingLine};
use crate::code::syntax::Pattern;
use crate::guard::finding::{Finding, GuardRule};

/// The lines of every changed settings file, taken together so that a setting may move.
pub struct ChangedSettings<'e> {
    pub before: Vec<SettingLine<'e>>,
    pub after: Vec<SettingLine<'e>>,
    /// The test files that were there before and are there still.
    pub tests: Vec<&'e str>,
}

pub fn only_in<'l, 'e>(
    side: &'l [SettingLine<'e>],
    other: &'l [SettingLine<'e>],
) -> impl Iterator<Item = &'l SettingLine<'e>> {
    let known: FxHashSet<&str> = other.iter().map(|line| line.in_context.as_str()).collect();
    side.iter().filter(move |line| !known.contains(line.in_context.as_str()))
}

fn picks_tests(line: &SettingLine) -> bool {
    let lists = [&KNOWN.options, &KNOWN.excludes, &KNOWN.includes];
    lists.into_iter().chain(&KNOWN.settings).any(|it| it.matches(&line.in_context))
}

/// Whether a change to this line could bear on the tests.
pub fn may_matter(line: &SettingLine) -> bool {
    KNOWN.scripts.matches(line.path)
        || picks_tests(line)
        || KNOWN.floor.matches(&line.in_context)
        || KNOWN.enforces_floor.matches(&line.in_context)
        || KNOWN.switch.matches(&line.text)
}

pub fn finding(line: &SettingLine, message: impl Into<String>, before: &str) -> Finding {
    Finding::new(GuardRule::Silenced, line.path, line.number, message).showing(before, &line.text)
}

pub fn left_out(tests: &[&str]) -> String {
    match tests {
        [only] => format!("{only} is no longer run"),
        _ => format!("{} and {} more are no longer run", tests[0], tests.len() - 1),
    }
}

impl<'e> ChangedSettings<'e> {
    /// The lines that only one side has.
    pub fn changed(&self) -> impl Iterator<Item = &SettingLine<'e>> {
        only_in(&self.before, &self.after).chain(only_in(&self.after, &self.before))
    }

    /// Whether it takes the list of test files to judge what changed.
    pub fn may_pick_other_tests(&self) -> bool {
        self.changed().any(|line| line.command().is_some() || picks_tests(line))
    }

    /// The lines of a sort that are new, if there are more of that sort than before.
    pub fn gained(&self, is_of_sort: impl Fn(&SettingLine) -> bool) -> Vec<&SettingLine<'e>> {
        if !only_in(&self.after, &self.before).any(&is_of_sort) {
            return Vec::new();
        }
        let old: Vec<&SettingLine> = self.before.iter().filter(|line| is_of_sort(line)).collect();
        let new: Vec<&SettingLine> = self.after.iter().filter(|line| is_of_sort(line)).collect();
        let has_grown = new.len() > old.len();
        new.into_iter()
            .filter(|line| {
                has_grown
                    && !old.iter().any(|old| old.in_context == line.in_context)
                    && self.governs_tests(line)
            })
            .collect()
    }

    /// A new project's settings take nothing away.
    pub fn governs_tests(&self, line: &SettingLine) -> bool {
        self.before.iter().any(|old| old.path == line.path)
            || (!KNOWN.scripts.matches(line.path) && self.tests_under(line).next().is_some())
    }

    pub fn tests_under(&self, line: &SettingLine) -> impl Iterator<Item = &'e str> {
        let folder = line.path.rfind('/').map_or("", |slash| &line.path[..=slash]);
        let folder = if folder.starts_with('.') || KNOWN.scripts.matches(line.path) {
            String::new()
        } else {
            folder.to_owned()
        };
        self.tests.iter().copied().filter(move |test| test.starts_with(&folder))
    }

    pub fn new_settings(&self) -> impl Iterator<Item = Finding> {
        let silences = |line: &SettingLine| {
            // What is nested under a setting has it in its context too.
            let is_inherited = |setting: &Pattern| {
                line.in_context.strip_suffix(&line.text).is_some_and(|above| setting.matches(above))
            };
            KNOWN.settings.iter().any(|setting| setting.matches(&line.in_context) && !is_inherited(setting))
                && !KNOWN.optional.matches(&line.in_context)
        };
        self.gained(silences)
            .into_iter()
            .map(|line| finding(line, "this setting leaves tests out, or forgives their failure", ""))
    }

    /// The line that was most like this one, and is gone.
    pub fn replaced_by(&self, line: &SettingLine) -> &str {
        let gone =
            only_in(&self.before, &self.after).filter(|old| old.path == line.path && old.text != line.text);
        let alike = gone
            .map(|old| (strsim::sorensen_dice(&old.text, &line.text), old))
            .filter(|(score, _)| *score > 0.3);
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, old)| &old.text)
    }
}
