//! Puts people's verdicts in place of ours, and finds the corrections that are about no work.

use super::{Change, CommitRow, Feature, Findings, Verdict};
use crate::config::Correction;
use crate::history::{Id, Repo, Revisions};
use crate::mine::{Span, Step};

/// Whether the correction names this commit.
pub fn names(correction: &Correction, commit: Id) -> bool {
    commit.starts_with(&correction.commit.0)
}

/// A correction holds for the feature that has its commit, or that its merge or squash brought in.
pub(super) fn apply(features: &mut [Feature], steps: &[Step], corrections: &[Correction]) {
    for feature in features {
        let own = feature.steps.iter().map(|&at| &steps[at]).filter(|step| step.in_range);
        let commits = own.flat_map(|step| [Some(&step.commit), step.topic.as_deref()]).flatten();
        let is_about_it =
            |correction: &Correction| commits.clone().any(|commit| names(correction, commit.id));
        if let Some(number) = corrections.iter().rposition(is_about_it) {
            feature.correct(&corrections[number]);
            feature.correction_number = Some(number);
        }
    }
}

impl Feature {
    /// Its changes keep our verdicts, as the evidence that was overruled.
    fn correct(&mut self, correction: &Correction) {
        let verdict = correction.verdict.0;
        let lines = if self.verdict == Verdict::Exempt {
            std::mem::take(&mut self.lines)
        } else {
            let exempt = self.lines.split_off(&Verdict::Exempt);
            std::mem::replace(&mut self.lines, exempt)
        };
        *self.lines.entry(verdict).or_default() += lines.values().sum::<u32>();
        self.original_verdict = Some(std::mem::replace(&mut self.verdict, verdict));
        (self.corrected, self.correction_reason) = (true, Some(correction.reason.0.clone()));
        (self.confidence, self.doubtful, self.provisional) = (1.0, false, false);
        if verdict >= Verdict::Untested {
            (self.first_test, self.gap_seconds, self.test_path, self.test_commit) = Default::default();
        }
    }
}

impl Findings {
    /// All changes but those of work that a person has called exempt.
    pub fn changes_to_prove(&self) -> impl Iterator<Item = &Change> {
        let is_excused = |feature: &Feature| feature.corrected && feature.verdict == Verdict::Exempt;
        self.features.iter().filter(move |feature| !is_excused(feature)).flat_map(|feature| &feature.changes)
    }

    /// The feature that a correction of `commit` would be about, with that commit's row in it.
    pub fn holding(&self, commit: Id) -> Option<(&Feature, &CommitRow)> {
        let row = self.commits.iter().find(|row| row.is_or_landed_with(commit) && row.feature.is_some())?;
        Some((self.features.iter().find(|feature| Some(&feature.id) == row.feature.as_ref())?, row))
    }

    /// The commits that corrections name in vain: those that this clone lacks, that are in no feature, or
    /// that were made in `span` and are not in this history. One from another time is none of this audit's business.
    pub fn unmatched(
        &self,
        corrections: &[Correction],
        repo: &Repo,
        revisions: Revisions,
        span: Span,
    ) -> Vec<String> {
        let is_in_vain = |correction: &&Correction| {
            let named = |id: Id| names(correction, id);
            let mut rows = self
                .commits
                .iter()
                .filter(|row| named(row.commit) || row.landed_with.is_some_and(named))
                .peekable();
            if rows.peek().is_some() {
                return rows.all(|row| row.feature.is_none() && row.source_files == 0);
            }
            let Ok(commit) = repo.resolve(&correction.commit.0).and_then(|id| repo.commit(id)) else {
                return !repo.is_shallow();
            };
            revisions.base.is_none()
                && span.holds(commit.committed)
                && repo.merge_base(commit.id, revisions.tip) != Some(commit.id)
        };
        corrections.iter().filter(is_in_vain).map(|correction| correction.commit.0.clone()).collect()
    }
}
