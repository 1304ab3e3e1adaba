//! Turns what was measured of a piece of work into its likeliest verdict, and the chance of that.

use super::Verdict;
use super::work::FeatureWork;
use crate::link::Order;
use crate::model::{self, Alters, Reason, Tested, chance};

/// A verdict with a lower confidence than this is doubtful.
const FIRM: f32 = 0.7;
/// The least log-odds that tests which plainly belong are the work's own.
const PLAIN: f32 = 2.0;
/// Work is not tested if its tests cannot reach half of it, give or take rounding.
const HALF: f32 = 0.49;
const SURE: f32 = 4.0;
/// The verdict for each order.
pub(super) const TESTED: [Verdict; 3] = [Verdict::TestFirst, Verdict::SameCommit, Verdict::TestAfter];

/// The signals behind a feature's verdict. Both are empty where it is certain.
#[derive(Clone, Debug, Default)]
pub struct Weighing {
    pub alters: Vec<(Alters, f32)>,
    /// For each order.
    pub tested: [Vec<(Tested, f32)>; 3],
}

/// Rounded for showing, and whether that is too low to be firm.
pub fn confidence(chance: f32) -> (f32, bool) {
    let rounded = (chance * 100.0).round() / 100.0;
    (rounded, rounded < FIRM)
}

impl Weighing {
    pub(super) fn of(work: &FeatureWork) -> Self {
        Self { alters: work.alters(), tested: Order::ALL.map(|order| work.tested(order)) }
    }

    fn chance_of(&self, order: Order) -> f32 {
        let signals = &self.tested[order as usize];
        let odds = model::odds(order as usize, signals);
        match self.tested.iter().position(|signals| signals.contains(&(Tested::PlainLink, 1.0))) {
            _ if signals.is_empty() => 0.0,
            _ if signals.iter().any(|&(it, share)| it == Tested::OutOfReach && share >= HALF) => {
                chance(odds.min(-SURE))
            }
            Some(plain) if plain == order as usize => chance(odds.max(PLAIN)),
            // Most of the work was tested later, whatever came earlier for the rest.
            Some(plain) if plain > order as usize => chance(odds.min(-SURE)),
            _ => chance(odds),
        }
    }

    /// The first verdict that fits is the right one, so each order takes its share of what is left.
    pub fn verdict(&self) -> (Verdict, f32) {
        let floor = self.alters.iter().find(|(signal, value)| *signal == Alters::Plain && *value > 0.0);
        let mut left = chance(model::odds(0, &self.alters).max(floor.map_or(f32::MIN, |(_, floor)| *floor)));
        let mut chances = vec![(Verdict::Exempt, 1.0 - left)];
        for (order, verdict) in Order::ALL.into_iter().zip(TESTED) {
            chances.push((verdict, left * self.chance_of(order)));
            left *= 1.0 - self.chance_of(order);
        }
        let lapse = left + chances[chances.len() - 1].1;
        let likeliest = chances
            .into_iter()
            .fold((Verdict::Untested, left), |best, next| if next.1 > best.1 { next } else { best });
        // Whether the test is late or missing, the work lacked it.
        if matches!(likeliest.0, Verdict::TestAfter | Verdict::Untested) {
            (likeliest.0, lapse)
        } else {
            likeliest
        }
    }

    /// The signals that bear on `verdict`, with a weight above zero where they speak for it.
    pub fn reasons(&self, verdict: Verdict) -> Vec<Reason> {
        let signed = |reasons: Vec<Reason>, sign: f32| {
            reasons.into_iter().map(move |reason| Reason { weight: sign * reason.weight, ..reason })
        };
        let tested = |order: Order| model::reasons(order as usize, &self.tested[order as usize]);
        let alters =
            signed(model::reasons(0, &self.alters), if verdict == Verdict::Exempt { -1.0 } else { 1.0 });
        let order = match verdict {
            Verdict::TestFirst => signed(tested(Order::First), 1.0),
            Verdict::SameCommit | Verdict::Squashed => signed(tested(Order::Same), 1.0),
            Verdict::TestAfter => signed(tested(Order::After), 1.0),
            Verdict::Untested => signed(tested(Order::Same), -1.0),
            Verdict::Exempt | Verdict::Unknown => signed(Vec::new(), 1.0),
        };
        order.chain(alters).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Work that surely alters behaviour.
    fn weighing(tested: [&[(Tested, f32)]; 3]) -> Weighing {
        Weighing { alters: vec![(Alters::Plain, 20.0)], tested: tested.map(Vec::from) }
    }

    const PLAINLY: &[(Tested, f32)] = &[(Tested::PlainLink, 1.0), (Tested::Large, 100.0)];
    const STRONGLY: &[(Tested, f32)] = &[(Tested::Share, 100.0), (Tested::BestLink, 100.0)];

    #[test]
    fn a_verdict_is_firm_from_what_is_shown_as_70_percent() {
        assert_eq!([0.694, 0.696].map(confidence), [(0.69, true), (0.7, false)]);
    }

    #[test]
    fn the_earliest_order_with_a_test_decides() {
        assert_eq!(weighing([STRONGLY; 3]).verdict().0, Verdict::TestFirst);
        assert_eq!(weighing([&[], STRONGLY, STRONGLY]).verdict().0, Verdict::SameCommit);
        assert_eq!(weighing([&[], &[], STRONGLY]).verdict(), (Verdict::TestAfter, 1.0));
        assert_eq!(weighing([&[]; 3]).verdict(), (Verdict::Untested, 1.0));
    }

    #[test]
    fn a_plain_link_outweighs_other_signals_and_earlier_tests() {
        assert_eq!(weighing([PLAINLY, &[], &[]]).verdict(), (Verdict::TestFirst, chance(PLAIN)));
        assert_eq!(weighing([STRONGLY, &[], PLAINLY]).verdict().0, Verdict::TestAfter);
        assert_eq!(weighing([PLAINLY, STRONGLY, &[]]).chance_of(Order::Same), 1.0);
    }

    #[test]
    fn tests_that_cannot_reach_half_of_the_work_do_not_count() {
        let verdict =
            |share| weighing([&[], &[STRONGLY, &[(Tested::OutOfReach, share)]].concat(), &[]]).verdict().0;
        assert_eq!([0.4, 0.5].map(verdict), [Verdict::SameCommit, Verdict::Untested]);
    }

    #[test]
    fn an_accusation_is_as_sure_as_a_late_or_a_missing_test_together() {
        let disputed = Weighing {
            alters: vec![(Alters::Plain, 1.0), (Alters::Typical, -100.0)],
            ..weighing([&[], &[], PLAINLY])
        };
        let (verdict, sureness) = disputed.verdict();
        assert_eq!((verdict, confidence(sureness)), (Verdict::TestAfter, confidence(chance(1.0))));
    }

    #[test]
    fn a_reason_for_one_verdict_speaks_against_its_opposite() {
        let weighing = Weighing {
            alters: vec![(Alters::Typical, 1.0)],
            tested: [vec![(Tested::Share, 1.0)], vec![(Tested::Share, 1.0)], vec![]],
        };
        let speak_for =
            |verdict| weighing.reasons(verdict).iter().map(|it| it.weight > 0.0).collect::<Vec<_>>();
        assert_eq!(speak_for(Verdict::TestFirst), [true, true]);
        assert_eq!(speak_for(Verdict::SameCommit), [true, true]);
        assert_eq!(speak_for(Verdict::Untested), [false, true]);
        assert_eq!(speak_for(Verdict::Exempt), [false]);
    }
}
