//! Floors for coverage that were lowered or taken away.

use super::lines::{KNOWN, SettingLine};
use super::settings::{ChangedSettings, finding, only_in};
use crate::guard::finding::{Finding, GuardRule};

fn floor(line: &SettingLine) -> Option<f64> {
    KNOWN.floor.capture(&line.in_context)?.trim_end_matches('.').parse().ok()
}

impl ChangedSettings<'_> {
    pub(super) fn lowered_floors(&self) -> Vec<Finding> {
        let floors = |side, other| {
            only_in(side, other).filter_map(|line| Some((line, floor(line)?))).collect::<Vec<_>>()
        };
        let (old, new) = (floors(&self.before, &self.after), floors(&self.after, &self.before));
        if let ([(line, figure), ..], []) = (&old[..], &new[..]) {
            // A file that goes may be that of a package that goes.
            let is_taken_away = *figure > 0.0 && self.after.iter().any(|kept| kept.path == line.path);
            let finding =
                Finding::new(GuardRule::Silenced, line.path, line.number, "the coverage floor was removed");
            return is_taken_away.then(|| finding.showing(&line.text, "")).into_iter().collect();
        }
        let shape =
            |line: &SettingLine| line.in_context.replace(|c: char| c.is_ascii_digit() || c == '.', "");
        let lowered = new.iter().filter_map(|(line, figure)| {
            let only = old.first().filter(|_| old.len() == 1 && new.len() == 1);
            let (was, higher) = old.iter().find(|(was, _)| shape(was) == shape(line)).or(only)?;
            // A floor may move from per cent to a fraction.
            (higher > figure && *higher != figure * 100.0)
                .then(|| finding(line, "the coverage floor was lowered", &was.text))
        });
        lowered.collect()
    }
}
