//! The verdict on a piece of work.

use std::collections::BTreeMap;

use super::change;
use super::fixes::Account;
use super::grouping::StepGroup;
use super::weighing::{TESTED, Weighing, confidence};
use super::work::FeatureWork;
use super::{Change, Feature, LinkedSteps, Verdict, instant};
use crate::code::Shape;
use crate::config::Policy;
use crate::history::Id;
use crate::link::{At, Order, WEEK};
use crate::mine::{Span, Step};

/// None for a group without production code, or whose last code landed outside `span`.
pub(super) fn judge(case: &LinkedSteps, group: &StepGroup, span: Span, now: i64) -> Option<Feature> {
    let steps = || group.steps.iter().map(|&at| &case.steps[at]);
    let coding: Vec<usize> = group
        .steps
        .iter()
        .copied()
        .filter(|&at| case.steps[at].in_range && case.changes_of(at).next().is_some())
        .collect();
    let landed = Some(case.steps[*coding.last()?].landed).filter(|&landed| span.holds(landed))?;
    let id = case.steps[coding[0]].commit.id.to_string()[..12].to_owned();
    let places: Vec<At> = coding.iter().flat_map(|&step| case.changes_of(step)).collect();
    let mut changes: Vec<Change> = places.iter().map(|&at| change::judge(case, at, &id)).collect();
    let first_open =
        places.iter().find(|&&at| case.source(at).edit.shape == Shape::Behaviour).unwrap_or(&places[0]);
    let first_step = &case.steps[first_open.step];
    let work = FeatureWork::new(case, &group.steps, &places, title(first_step))
        .filter(|_| !is_mostly_unknown(&changes));
    let weighing = work.as_ref().map(Weighing::of).unwrap_or_default();
    let (main_at, chance) = match &work {
        Some(work) => settle(case, work, &weighing, &places, &mut changes),
        None => (largest(&changes), 1.0),
    };
    let (confidence, doubtful) = confidence(chance);
    let (main, main_step) = (&changes[main_at], &case.steps[places[main_at].step]);
    let verdict = main.verdict;
    let mut lines = BTreeMap::new();
    changes.iter().for_each(|change| *lines.entry(change.verdict).or_default() += change.lines);
    let counted = || {
        places
            .iter()
            .zip(&changes)
            .filter(|(_, change)| change.verdict != Verdict::Exempt || verdict == Verdict::Exempt)
    };
    let first_code = counted().map(|(at, _)| case.steps[at.step].commit.authored).min()?;
    let last_code = counted().map(|(at, _)| case.steps[at.step].commit.authored).max()?;
    let authored =
        |commit: Id| steps().find(|step| step.commit.id == commit).map(|step| step.commit.authored);
    let test_time = |(at, change): (&At, &Change)| match case.links.of(*at) {
        Some(link) => Some(case.steps[link.test.step].commit.authored),
        None => authored(change.test_commit?),
    };
    let first_test = counted().filter_map(test_time).min();
    let first_test = first_test.filter(|_| verdict < Verdict::Untested);
    let (title, settings) = (title(&case.steps[counted().next()?.0.step]), case.classifier.settings);
    Some(Feature {
        id,
        title: title.into(),
        verdict,
        confidence,
        doubtful,
        kind: work.as_ref().map_or(main.kind, FeatureWork::kind),
        policy: Policy::default(),
        judged: false,
        compliant: false,
        with_tests: false,
        bypassed: false,
        bypass_reason: None,
        corrected: false,
        correction_reason: None,
        original_verdict: None,
        correction_number: None,
        late_tests_land_with_it: false,
        evidence: changes.iter().find_map(|change| change.evidence).filter(|_| is_mostly_proven(&changes)),
        replay: None,
        proven: false,
        verdict_before_replay: None,
        gap_seconds: first_test.map(|test| (test - first_code).abs()),
        first_test: first_test.map(instant),
        first_code: instant(first_code),
        landed: instant(landed),
        provisional: verdict == Verdict::Untested && now - last_code < WEEK,
        is_fix: Account::of(title, case.steps, places[main_at].step).is_fix(settings.fix.as_ref()),
        rework: None,
        pull_request: main_step.pull_request(),
        grouped_by: group.joined_by,
        author: main_step.commit.author.name.clone(),
        agent: steps()
            .filter(|step| !step.facts.sources.is_empty())
            .find_map(|step| step.maker(settings).agent()),
        source_path: main.path.clone(),
        source_commit: main.commit,
        test_path: main.test_path.clone(),
        test_commit: main.test_commit,
        area: case.classifier.settings.area(&main.path),
        language: case.classifier.language(&main.path).map_or("other", |language| &language.name).into(),
        teams: Vec::new(),
        lines,
        commits: steps().map(|step| step.commit.id).collect(),
        steps: group.steps.clone(),
        changes,
        weighing,
    })
}

/// Gives the work's verdict to its main change. Returns that change's place, and the verdict's chance.
fn settle(
    case: &LinkedSteps,
    work: &FeatureWork,
    weighing: &Weighing,
    places: &[At],
    changes: &mut [Change],
) -> (usize, f32) {
    let (verdict, chance) = weighing.verdict();
    let order =
        Order::ALL.into_iter().zip(TESTED).find(|(_, tested)| *tested == verdict).map(|(order, _)| order);
    let worded = |at: At| order.map_or(verdict, |order| change::verdict_of(order, &case.steps[at.step]));
    let place = |at: At| places.binary_search(&at).expect("the work is made of these changes");
    let agreeing = work.changes().find(|&at| changes[place(at)].verdict == worded(at));
    let link = order.and_then(|order| work.best_link(order)).filter(|link| link.is_worth_naming());
    let main = agreeing.or(link.map(|link| link.change)).unwrap_or(work.main());
    let change = &mut changes[place(main)];
    if agreeing.is_none() {
        change.adopt(case, main, worded(main), order.and_then(|order| work.likeliest_test(order)));
    }
    (change.confidence, change.doubtful) = confidence(chance);
    // No part of harmless work is firmly accused.
    let is_disputed = |change: &&mut Change| verdict == Verdict::Exempt && change.verdict != Verdict::Exempt;
    for change in changes.iter_mut().filter(is_disputed) {
        (change.confidence, change.doubtful) = confidence(change.confidence.min(1.0 - chance));
    }
    (place(main), chance)
}

fn is_mostly_unknown(changes: &[Change]) -> bool {
    let lines = |verdict: fn(Verdict) -> bool| {
        changes.iter().filter(|change| verdict(change.verdict)).map(|change| change.lines).sum::<u32>()
    };
    lines(|verdict| verdict == Verdict::Unknown) >= lines(|verdict| verdict < Verdict::Unknown).max(1)
}

/// Of work that is not weighed: its largest change that is unknown, or else exempt.
fn largest(changes: &[Change]) -> usize {
    let rank = |&at: &usize| (changes[at].verdict == Verdict::Unknown, changes[at].lines);
    (0..changes.len()).rev().max_by_key(rank).unwrap_or_default()
}

fn is_mostly_proven(changes: &[Change]) -> bool {
    let lines = |keep: fn(&Change) -> bool| {
        changes.iter().filter(|change| keep(change)).map(|change| change.lines).sum::<u32>()
    };
    2 * lines(|change| change.verdict == Verdict::TestFirst || change.evidence.is_some())
        > lines(|change| change.verdict < Verdict::Unknown)
}

/// A pull request's title, or else the subject of the first commit that changes behaviour.
fn title(first: &Step) -> &str {
    let Some(landing) = &first.topic else { return first.commit.subject() };
    let subject = landing.subject();
    if !landing.is_merge()
        || !["Merge", "Auto merge", "auto merge"].iter().any(|start| subject.starts_with(start))
    {
        return subject;
    }
    let in_body = landing.message.lines().skip(1).map(str::trim).find(|line| !line.is_empty());
    let is_title = |line: &&str| {
        !line.starts_with(['*', '#'])
            && !line.ends_with(':')
            && !["Closes ", "Fixes ", "See "].iter().any(|start| line.starts_with(start))
            && (subject.contains(" #") || landing.message.contains("See merge request"))
    };
    in_body.filter(is_title).unwrap_or(first.commit.subject())
}
