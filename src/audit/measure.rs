//! The rates that can lead a report, and how far doubtful verdicts could move them.

use std::str::FromStr;

use serde::Serialize;

use super::{Feature, Rate, Summary};
use crate::config::Policy;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    WithTests,
    TestFirst,
    Compliance,
    Proven,
}

/// The rate that leads, and the percentage that the team aims for in it.
#[derive(Clone, Copy, Debug)]
pub struct Headline {
    pub measure: Measure,
    pub target: Option<f64>,
}

impl Headline {
    /// How many more of the same features would have met the target. None without a target or a rate.
    pub fn short_by(self, summary: &Summary) -> Option<usize> {
        let rate = Some(self.measure.rate(summary)).filter(|rate| rate.whole > 0)?;
        // The slack keeps floating point from asking one more of a rate that is exactly at its target.
        let needed = (self.target? * rate.whole as f64 / 100.0 - 1e-9).ceil() as usize;
        Some(needed.saturating_sub(rate.part))
    }
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::WithTests, Self::TestFirst, Self::Compliance, Self::Proven];

    /// Most teams commit test and code together, which shows no order. So the order leads only where it is the rule.
    pub fn of_policy(policy: Option<Policy>) -> Self {
        if policy == Some(Policy::TestFirst) { Self::TestFirst } else { Self::WithTests }
    }

    /// As `--rate` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::WithTests => "with-tests",
            Self::TestFirst => "test-first",
            Self::Compliance => "compliance",
            Self::Proven => "proven",
        }
    }

    pub fn rate(self, summary: &Summary) -> Rate {
        match self {
            Self::WithTests => summary.with_tests_rate(),
            Self::TestFirst => summary.test_first_rate(),
            Self::Compliance => summary.compliance_rate(),
            Self::Proven => summary.proven_rate(),
        }
    }

    /// Whether the feature counts for the rate or against it; none if it is left out.
    pub fn holds(self, feature: &Feature) -> Option<bool> {
        let rate = self.rate(&Summary::of([feature]));
        (rate.whole > 0).then_some(rate.part > 0)
    }

    /// The lowest and highest that the rate would be if every doubtful verdict were wrong in one direction.
    /// None if that would not show in the percentage.
    pub fn doubt<'a>(self, features: impl Iterator<Item = &'a Feature> + Clone) -> Option<[Rate; 2]> {
        let rate = self.rate(&Summary::of(features.clone()));
        let [mut low, mut high] = [rate; 2];
        for feature in features.filter(|feature| feature.doubtful) {
            match self.holds(feature) {
                Some(true) => low.part -= 1,
                // Only a replay can prove a feature, whatever its verdict.
                Some(false) => high.part += usize::from(self != Self::Proven),
                // Exempt work that does change behaviour would count against the rate.
                None => low.whole += usize::from(feature.verdict == super::Verdict::Exempt),
            }
        }
        (rate.whole > 0 && low.percent() != high.percent()).then_some([low, high])
    }
}

impl FromStr for Measure {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let typed = text.trim().to_lowercase().replace(['_', ' '], "-");
        let is_alias = ["tested", "shipped", "shipped-with-tests"].contains(&typed.as_str());
        let found = Self::ALL.into_iter().find(|measure| measure.name() == typed);
        found
            .or(is_alias.then_some(Self::WithTests))
            .ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
