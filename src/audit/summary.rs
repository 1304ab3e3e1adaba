//! Counts of features, and the rates that follow from them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Feature, SelfReport, Verdict};

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Summary {
    pub features: usize,
    pub test_first: usize,
    pub same_commit: usize,
    pub squashed: usize,
    pub test_after: usize,
    pub untested: usize,
    pub unknown: usize,
    pub exempt: usize,
    pub bypassed: usize,
    #[serde(default)]
    pub corrected: usize,
    pub judged: usize,
    pub compliant: usize,
    #[serde(default)]
    pub with_tests: usize,
    /// Same-commit and squashed features whose test a hook saw fail first.
    #[serde(default)]
    pub witnessed: usize,
    #[serde(default)]
    pub witnessed_in_squashes: usize,
    #[serde(default)]
    pub doubtful: usize,
    /// Features with a test that a replay saw fail without them.
    #[serde(default)]
    pub proven: usize,
}

/// What counting needs of a feature. An audit saved by an older release lacks some of it.
#[derive(Deserialize)]
pub(super) struct Counted {
    verdict: Verdict,
    judged: bool,
    compliant: bool,
    bypassed: bool,
    evidence: Option<SelfReport>,
    #[serde(default)]
    with_tests: bool,
    #[serde(default)]
    corrected: bool,
    #[serde(default)]
    doubtful: bool,
    #[serde(default)]
    proven: bool,
}

impl Counted {
    fn of(feature: &Feature) -> Self {
        let Feature {
            verdict,
            judged,
            compliant,
            bypassed,
            evidence,
            with_tests,
            corrected,
            doubtful,
            proven,
            ..
        } = *feature;
        Self { verdict, judged, compliant, bypassed, evidence, with_tests, corrected, doubtful, proven }
    }

    pub fn summary(&self) -> Summary {
        let is_witnessed = |verdict| self.verdict == verdict && self.evidence == Some(SelfReport::Witnessed);
        let mut summary = Summary {
            features: 1,
            bypassed: self.bypassed.into(),
            corrected: self.corrected.into(),
            judged: self.judged.into(),
            compliant: self.compliant.into(),
            with_tests: (self.with_tests || self.verdict <= Verdict::Squashed).into(),
            witnessed: (is_witnessed(Verdict::SameCommit) || is_witnessed(Verdict::Squashed)).into(),
            witnessed_in_squashes: is_witnessed(Verdict::Squashed).into(),
            doubtful: self.doubtful.into(),
            proven: (self.proven && self.verdict < Verdict::Untested).into(),
            ..Summary::default()
        };
        *summary.counter(self.verdict) = 1;
        summary
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub part: usize,
    pub whole: usize,
}

impl Summary {
    pub fn of<'a>(features: impl IntoIterator<Item = &'a Feature>) -> Self {
        features.into_iter().map(|feature| Counted::of(feature).summary()).sum()
    }

    fn counter(&mut self, verdict: Verdict) -> &mut usize {
        match verdict {
            Verdict::TestFirst => &mut self.test_first,
            Verdict::SameCommit => &mut self.same_commit,
            Verdict::Squashed => &mut self.squashed,
            Verdict::TestAfter => &mut self.test_after,
            Verdict::Untested => &mut self.untested,
            Verdict::Unknown => &mut self.unknown,
            Verdict::Exempt => &mut self.exempt,
        }
    }

    pub fn count(mut self, verdict: Verdict) -> usize {
        *self.counter(verdict)
    }

    fn tested(&self) -> usize {
        self.test_first + self.same_commit + self.squashed + self.test_after
    }

    pub fn with_tests_rate(&self) -> Rate {
        Rate { part: self.with_tests, whole: self.tested() + self.untested }
    }

    /// A squash's hidden order is neither credit nor blame, so it is left out unless a hook witnessed it.
    pub fn test_first_rate(&self) -> Rate {
        let hidden = self.squashed - self.witnessed_in_squashes;
        Rate { part: self.test_first + self.witnessed, whole: self.tested() + self.untested - hidden }
    }

    /// Of the tested features, those for which we know whether the test came first.
    pub fn order_shown(&self) -> Rate {
        Rate { part: self.test_first + self.witnessed + self.test_after, whole: self.tested() }
    }

    pub fn hides_most_order(&self) -> bool {
        2 * self.order_shown().part < self.tested()
    }

    pub fn proven_rate(&self) -> Rate {
        Rate { part: self.proven, whole: self.tested() + self.untested }
    }

    pub fn compliance_rate(&self) -> Rate {
        Rate { part: self.compliant, whole: self.judged }
    }
}

impl std::iter::Sum for Summary {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            Verdict::ALL.into_iter().for_each(|verdict| *total.counter(verdict) += part.count(verdict));
            total.features += part.features;
            total.bypassed += part.bypassed;
            total.corrected += part.corrected;
            total.judged += part.judged;
            total.compliant += part.compliant;
            total.with_tests += part.with_tests;
            total.witnessed += part.witnessed;
            total.witnessed_in_squashes += part.witnessed_in_squashes;
            total.doubtful += part.doubtful;
            total.proven += part.proven;
        }
        total
    }
}

impl Rate {
    /// From 0 to 1; none when nothing was judged.
    pub fn fraction(self) -> Option<f64> {
        (self.whole > 0).then(|| self.part as f64 / self.whole as f64)
    }

    /// Rounded, but never to 0 or 100 unless it is exactly that.
    pub fn percent(self) -> Option<usize> {
        let rounded = (100.0 * self.fraction()?).round() as usize;
        Some(rounded.clamp(usize::from(self.part > 0), 100 - usize::from(self.part < self.whole)))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.percent() {
            Some(percent) => write!(out, "{percent}% ({} of {})", self.part, self.whole),
            None => write!(out, "nothing to judge"),
        }
    }
}
