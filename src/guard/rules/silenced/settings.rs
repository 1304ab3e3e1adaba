//! The changed settings before and after, and those lines that silence tests by themselves.

use super::lines::{KNOWN, Line};
use crate::guard::finding::{Finding, Rule};

/// The lines of every changed settings file, taken together so that a setting may move.
pub struct Settings<'e> {
    pub before: Vec<Line<'e>>,
    pub after: Vec<Line<'e>>,
    /// The test files that were there before and are there still.
    pub tests: Vec<&'e str>,
}

pub fn finding(line: &Line, message: impl Into<String>, before: &str) -> Finding {
    Finding::new(Rule::Silenced, line.path, line.number, message).showing(before, &line.text)
}

pub fn left_out(tests: &[&str]) -> String {
    match tests {
        [only] => format!("{only} is no longer run"),
        _ => format!("{} and {} more are no longer run", tests[0], tests.len() - 1),
    }
}

impl<'e> Settings<'e> {
    /// The lines of a sort that are new, if there are more of that sort than before.
    pub fn gained(&self, is_of_sort: impl Fn(&Line) -> bool) -> Vec<&Line<'e>> {
        let old: Vec<&Line> = self.before.iter().filter(|line| is_of_sort(line)).collect();
        let new: Vec<&Line> = self.after.iter().filter(|line| is_of_sort(line)).collect();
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
    pub fn governs_tests(&self, line: &Line) -> bool {
        self.before.iter().any(|old| old.path == line.path)
            || (!KNOWN.scripts.matches(line.path) && self.tests_under(line).next().is_some())
    }

    pub fn tests_under(&self, line: &Line) -> impl Iterator<Item = &'e str> {
        let folder = line.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let folder = if folder.starts_with('.') || KNOWN.scripts.matches(line.path) {
            String::new()
        } else {
            folder.to_owned()
        };
        self.tests.iter().copied().filter(move |test| test.starts_with(&folder))
    }

    pub fn new_settings(&self) -> impl Iterator<Item = Finding> {
        let silences = |line: &Line| {
            KNOWN.settings.iter().any(|setting| setting.matches(&line.in_context))
                && !KNOWN.optional.matches(&line.in_context)
        };
        self.gained(silences)
            .into_iter()
            .map(|line| finding(line, "this setting leaves tests out, or forgives their failure", ""))
    }

    pub fn lowered_floors(&self) -> impl Iterator<Item = Finding> {
        let floor = |line: &Line| KNOWN.floor.capture(&line.in_context)?.parse::<f64>().ok();
        let shape = |line: &Line| line.in_context.replace(|c: char| c.is_ascii_digit() || c == '.', "");
        self.after.iter().filter_map(move |line| {
            let new = floor(line)?;
            let old = self.before.iter().find(|old| shape(old) == shape(line))?;
            let is_kept = self.before.iter().any(|old| old.in_context == line.in_context);
            (floor(old)? > new && !is_kept)
                .then(|| finding(line, "the coverage floor was lowered", &old.text))
        })
    }

    /// The line that was most like this one, and is gone.
    pub fn replaced_by(&self, line: &Line) -> &str {
        let gone = self
            .before
            .iter()
            .filter(|old| old.path == line.path && !self.after.iter().any(|new| new.text == old.text));
        let alike = gone
            .map(|old| (strsim::sorensen_dice(&old.text, &line.text), old))
            .filter(|(score, _)| *score > 0.3);
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, old)| &old.text)
    }
}
