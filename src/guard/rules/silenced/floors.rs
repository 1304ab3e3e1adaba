//! Floors for coverage that were lowered or taken away.

use super::lines::{KNOWN, SettingLine};
use super::settings::{ChangedSettings, finding, only_in};
use crate::guard::finding::{Finding, GuardRule};

/// The floors that a line sets, from the last to the first.
fn floors_of(line: &SettingLine) -> Vec<f64> {
    let (mut floors, mut rest) = (Vec::new(), line.in_context.as_str());
    while let Some(figure) = KNOWN.floor.capture(rest) {
        floors.extend(figure.trim_end_matches('.').parse::<f64>());
        rest = &rest[..rest.rfind(figure).unwrap_or(0)];
    }
    floors
}

impl ChangedSettings<'_> {
    /// The floor stays, but nothing checks it any longer.
    pub(super) fn unchecked_floor(&self) -> Option<Finding> {
        let enforces = |line: &&SettingLine| KNOWN.enforces_floor.matches(&line.in_context);
        let line = only_in(&self.before, &self.after).find(enforces)?;
        let is_lost = self.after.iter().any(|kept| kept.path == line.path)
            && !self.after.iter().any(|kept| enforces(&kept));
        let finding = Finding::new(
            GuardRule::Silenced,
            line.path,
            line.number,
            "the coverage floor is no longer checked",
        );
        is_lost.then(|| finding.showing(&line.text, ""))
    }

    pub(super) fn lowered_floors(&self) -> Vec<Finding> {
        let floors = |side, other| {
            only_in(side, other)
                .map(|line| (line, floors_of(line)))
                .filter(|(_, figures)| !figures.is_empty())
                .collect::<Vec<_>>()
        };
        let (old, new) = (floors(&self.before, &self.after), floors(&self.after, &self.before));
        if let ([(line, figures), ..], []) = (&old[..], &new[..]) {
            // A file that goes may be that of a package that goes.
            // The figure may now be one of several that an expression chooses from.
            let figure = figures[0].to_string();
            let is_kept = only_in(&self.after, &self.before)
                .any(|new| new.path == line.path && new.text.contains(&figure));
            let is_taken_away =
                figures[0] > 0.0 && !is_kept && self.after.iter().any(|kept| kept.path == line.path);
            let finding =
                Finding::new(GuardRule::Silenced, line.path, line.number, "the coverage floor was removed");
            return is_taken_away.then(|| finding.showing(&line.text, "")).into_iter().collect();
        }
        let shape =
            |line: &SettingLine| line.in_context.replace(|c: char| c.is_ascii_digit() || c == '.', "");
        let lowered = new.iter().filter_map(|(line, figures)| {
            let only = old.first().filter(|_| old.len() == 1 && new.len() == 1);
            let (was, higher) = old.iter().find(|(was, _)| shape(was) == shape(line)).or(only)?;
            // A floor may move from per cent to a fraction.
            higher
                .iter()
                .zip(figures)
                .any(|(was, is)| was > is && *was != is * 100.0)
                .then(|| finding(line, "the coverage floor was lowered", &was.text))
        });
        lowered.collect()
    }
}
