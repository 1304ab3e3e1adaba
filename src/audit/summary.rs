//! Counts of features, and the two rates.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Feature, Verdict};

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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub part: usize,
    pub whole: usize,
}

impl Summary {
    pub fn of<'a>(features: impl IntoIterator<Item = &'a Feature>) -> Self {
        let mut summary = Self::default();
        for feature in features {
            summary.features += 1;
            *summary.counter(feature.verdict) += 1;
            summary.bypassed += usize::from(feature.bypassed);
            summary.corrected += usize::from(feature.corrected);
            summary.judged += usize::from(feature.judged);
            summary.compliant += usize::from(feature.compliant);
        }
        summary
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

    /// A hidden order is neither credit nor blame, so squashed features are left out.
    pub fn test_first_rate(&self) -> Rate {
        Rate {
            part: self.test_first,
            whole: self.test_first + self.same_commit + self.test_after + self.untested,
        }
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
