//! The verdict on a piece of work.

use std::collections::BTreeMap;

use super::change;
use super::grouping::Group;
use super::{Case, Change, Feature, Verdict, instant};
use crate::config::Policy;
use crate::link::{At, WEEK};
use crate::mine::{Span, Step};

/// None for a group without production code, or whose last code landed outside `span`.
pub(super) fn judge(case: &Case, group: &Group, span: Span, now: i64) -> Option<Feature> {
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
    let changes: Vec<Change> = places.iter().map(|&at| change::judge(case, at, &id)).collect();

    let mut lines = BTreeMap::new();
    changes.iter().for_each(|change| *lines.entry(change.verdict).or_default() += change.lines);
    let verdict = majority(&lines);
    let (main_at, main) = places
        .iter()
        .zip(&changes)
        .rev()
        .max_by_key(|(_, change)| (change.verdict == verdict, change.lines))?;
    let main_step = &case.steps[main_at.step];
    let counted = || {
        places
            .iter()
            .zip(&changes)
            .filter(|(_, change)| change.verdict != Verdict::Exempt || verdict == Verdict::Exempt)
    };
    let first_code = counted().map(|(at, _)| case.steps[at.step].commit.authored).min()?;
    let last_code = counted().map(|(at, _)| case.steps[at.step].commit.authored).max()?;
    let first_test =
        counted().filter_map(|(at, _)| Some(case.steps[case.links.of(*at)?.test.step].commit.authored)).min();
    let first_test = first_test.filter(|_| verdict < Verdict::Untested);
    Some(Feature {
        id,
        title: title(main_step, &case.steps[counted().next()?.0.step]).into(),
        verdict,
        policy: Policy::default(),
        judged: false,
        compliant: false,
        bypassed: false,
        bypass_reason: None,
        corrected: false,
        correction_reason: None,
        original_verdict: None,
        correction_number: None,
        late_tests_land_with_it: false,
        evidence: changes.iter().find_map(|change| change.evidence).filter(|_| is_mostly_proven(&changes)),
        replay: None,
        gap_seconds: first_test.map(|test| (test - first_code).abs()),
        first_test: first_test.map(instant),
        first_code: instant(first_code),
        landed: instant(landed),
        provisional: verdict == Verdict::Untested && now - last_code < WEEK,
        is_fix: main_step.facts.intent.fixes,
        grouped_by: group.joined_by,
        author: main_step.commit.author.name.clone(),
        agent: steps().filter(|step| !step.facts.sources.is_empty()).find_map(|step| step.maker().agent()),
        source_path: main.path.clone(),
        source_commit: main.commit,
        test_path: main.test_path.clone(),
        test_commit: main.test_commit,
        area: case.classifier.settings.area(&main.path),
        language: case.classifier.language(&main.path).map_or("other", |language| &language.name).into(),
        lines,
        commits: steps().map(|step| step.commit.id).collect(),
        steps: group.steps.clone(),
        changes,
    })
}

/// The best verdict that more than half of the lines reach or beat.
fn majority(lines: &BTreeMap<Verdict, u32>) -> Verdict {
    let known = || lines.range(..Verdict::Unknown);
    let total: u32 = known().map(|(_, lines)| lines).sum();
    if lines.get(&Verdict::Unknown).is_some_and(|unknown| *unknown >= total) {
        return Verdict::Unknown;
    }
    let mut reached = 0;
    let passes_half = |(_, lines): &(&Verdict, &u32)| {
        reached += **lines;
        reached * 2 > total
    };
    known().find(passes_half).map_or(Verdict::Exempt, |(verdict, _)| *verdict)
}

fn is_mostly_proven(changes: &[Change]) -> bool {
    let lines = |keep: fn(&Change) -> bool| {
        changes.iter().filter(|change| keep(change)).map(|change| change.lines).sum::<u32>()
    };
    2 * lines(|change| change.verdict == Verdict::TestFirst || change.evidence.is_some())
        > lines(|change| change.verdict < Verdict::Unknown)
}

/// A pull request's title, or else the subject of the first commit that changes behaviour.
fn title<'a>(main: &'a Step, first: &'a Step) -> &'a str {
    let Some(landing) = &main.topic else { return first.commit.subject() };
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
