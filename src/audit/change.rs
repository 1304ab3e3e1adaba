//! The verdict on what one commit did to one file.

use super::weighing::confidence;
use super::{Change, LinkedSteps, SelfReport, TurnedDown, Verdict};
use crate::code::{Exemption, Shape};
use crate::link::{At, Link, Order, Rules, WEEK};
use crate::mine::{REACH, Squash, Step};
use crate::model::chance;
use crate::project::Answer;

/// The chance that a new check in the same commit is not about a change, where nothing shows either way.
const UNRESOLVED: f32 = 0.5;

pub(super) fn judge(case: &LinkedSteps, at: At, feature: &str) -> Change {
    let step = &case.steps[at.step];
    let (source, link) = (case.source(at), case.links.of(at));
    let exemption = match source.edit.shape {
        Shape::Exempt(exemption) => Some(exemption),
        Shape::Likely(exemption) if link.is_none() => Some(exemption),
        _ => None,
    };
    let order = link.map(|link| link.order);
    let is_unread = source.edit.shape == Shape::Unknown || (link.is_none() && step.facts.has_unread_test);
    let verdict = match order {
        _ if exemption.is_some() => Verdict::Exempt,
        _ if is_unread => Verdict::Unknown,
        None | Some(Order::After) if follows_a_cut(case.steps, at.step) => Verdict::Unknown,
        Some(order) => verdict_of(order, step),
        None => Verdict::Untested,
    };
    let (confidence, doubtful) = confidence(chance_of(case, at, verdict));
    let about = source.edit.about.as_ref();
    let mut change = Change {
        commit: step.commit.id,
        path: source.path.clone(),
        feature: feature.into(),
        verdict,
        confidence,
        doubtful,
        kind: source.edit.kind,
        test_commit: None,
        test_path: None,
        rules: Rules::default(),
        exemption,
        inferred: exemption.is_some() && source.is_open(),
        evidence: None,
        replay: None,
        proven: false,
        verdict_before_replay: None,
        unnoticed: Vec::new(),
        gap_seconds: None,
        line: source.edit.line,
        lines: source.edit.lines,
        definitions: about.map(|about| about.definitions.clone()).unwrap_or_default(),
        name: None,
        signals: about.map(|about| about.signals.clone()).unwrap_or_default(),
        turned_down: turned_down(case, at),
    };
    change.set_test(case, at, link.map(|link| link.test), link);
    change
}

pub(super) fn verdict_of(order: Order, change_step: &Step) -> Verdict {
    match order {
        Order::First => Verdict::TestFirst,
        Order::Same if change_step.squash == Squash::Closed => Verdict::Squashed,
        Order::Same => Verdict::SameCommit,
        Order::After => Verdict::TestAfter,
    }
}

impl Change {
    /// Takes the verdict of its feature, whose main change it is. `test` is the test behind that verdict.
    pub(super) fn adopt(&mut self, case: &LinkedSteps, at: At, verdict: Verdict, test: Option<At>) {
        let link = case.links.considered(at).iter().find(|link| Some(link.test) == test);
        self.verdict = verdict;
        self.inferred = verdict == Verdict::Exempt;
        self.exemption = self.inferred.then(|| match case.source(at).edit.shape {
            Shape::Likely(exemption) => exemption,
            _ => Exemption::Refactor,
        });
        self.set_test(case, at, test, link);
        self.turned_down
            .retain(|it| (Some(it.commit), Some(&it.path)) != (self.test_commit, self.test_path.as_ref()));
    }

    fn set_test(&mut self, case: &LinkedSteps, at: At, test: Option<At>, link: Option<&Link>) {
        let (step, test_step) = (&case.steps[at.step], test.map(|test| &case.steps[test.step]));
        self.test_commit = test_step.map(|step| step.commit.id);
        self.test_path = test.map(|test| case.test(test).path.clone());
        self.gap_seconds = test_step.map(|test| (test.commit.authored - step.commit.authored).abs());
        self.rules = link.map_or_else(|| Rules::of_the_work(test.is_some()), |link| link.evidence.rules);
        self.name = link.and_then(|link| link.evidence.name);
        self.evidence = self_report(step).filter(|_| self.verdict <= Verdict::Squashed);
    }
}

/// That `verdict` is right for this change, taken alone.
fn chance_of(case: &LinkedSteps, at: At, verdict: Verdict) -> f32 {
    let (source, tests) = (case.source(at), &case.steps[at.step].facts.tests);
    let has_no_test: f32 = case.links.considered(at).iter().map(|link| 1.0 - chance(link.odds)).product();
    let may_be_reached =
        tests.iter().any(|test| test.edit.demands_more() && test.reaches(source) != Answer::CannotReach);
    match (verdict, case.links.of(at)) {
        _ if !source.is_open() || verdict == Verdict::Unknown => 1.0,
        (_, Some(link)) => chance(link.odds),
        (Verdict::Exempt, _) => 1.0 - chance(source.edit.odds),
        _ => chance(source.edit.odds) * has_no_test * if may_be_reached { UNRESOLVED } else { 1.0 },
    }
}

fn turned_down(case: &LinkedSteps, at: At) -> Vec<TurnedDown> {
    let deciding = case.links.of(at).map(|link| link.test);
    let others =
        case.links.considered(at).iter().filter(|link| link.odds <= 0.0 && Some(link.test) != deciding);
    let described = |link: &Link| TurnedDown {
        commit: case.steps[link.test.step].commit.id,
        path: case.test(link.test).path.clone(),
        confidence: confidence(chance(link.odds)).0,
        rules: link.evidence.rules,
    };
    others.map(described).collect()
}

/// Whether an earlier test could lie beyond the edge of a shallow clone.
fn follows_a_cut(steps: &[Step], at: usize) -> bool {
    let hides_a_test = |places: usize| {
        let earlier = &steps[at - places].commit;
        earlier.cut_off
            && steps[at].descends_from(places)
            && steps[at].commit.authored - earlier.authored <= WEEK
    };
    steps[0].commit.cut_off && (1..=at.min(REACH)).any(hides_a_test)
}

fn self_report(step: &Step) -> Option<SelfReport> {
    let claim = step.commit.trailers("TDD-Evidence").next()?.to_lowercase();
    [SelfReport::Witnessed, SelfReport::SavedFirst]
        .into_iter()
        .find(|report| claim.starts_with(report.name()))
}
