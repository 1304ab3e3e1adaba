//! What stands out in the figures, and what to do about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::context::{Item, Report};
use super::page::{Block, Conclusion, Section, StyledText};
use crate::audit::{Audit, Direction, FEWEST, GroupKey, Measure, Movement, Summary, Verdict};
use crate::code::ChangeKind;
use crate::config::LAYOUT;
use crate::render::rates;
use crate::render::text::count;

const MOST: usize = 3;
/// Fewer lapses than this in one folder are no pattern.
const FEWEST_IN_A_FOLDER: usize = 3;

/// It is given the lapses, riskiest first.
type FindConclusion = fn(&Report, &[Item]) -> Option<Conclusion>;

/// The most pressing first.
const CANDIDATES: &[FindConclusion] = &[
    fall,
    crowded_folder,
    untested_fixes,
    missed_target,
    bent_tests,
    rise,
    late_tests,
    riskiest,
    no_lapse,
    hidden_order,
];

pub fn section(report: &Report) -> Option<Section> {
    let lapses = report.lapses();
    let mut found: Vec<Conclusion> =
        CANDIDATES.iter().filter_map(|candidate| candidate(report, &lapses)).take(MOST).collect();
    if found.is_empty() {
        found.extend(scattered(report, &lapses));
    }
    (!found.is_empty()).then(|| Section::new("What stands out", [Block::Conclusions(found)]))
}

fn conclusion(finding: impl Into<StyledText>, next: impl Into<StyledText>) -> Option<Conclusion> {
    Some(Conclusion { finding: finding.into(), next: next.into() })
}

fn verb(number: usize, one: &'static str, many: &'static str) -> &'static str {
    if number == 1 { one } else { many }
}

/// `from 90% to 55%`.
fn course(report: &Report, movement: &Movement) -> Option<String> {
    let [before, after] = [movement.before, movement.after].map(|side| report.rate_of(&side).percent());
    Some(format!("from {}% to {}%", before?, after?))
}

fn since(report: &Report) -> String {
    format!("since {}", report.previous_name().unwrap_or("the period before".into()))
}

/// The whole's movement, unless repositories came or went.
fn overall(report: &Report, direction: Direction) -> Option<Movement> {
    let movement = report.total.movement_since(report.previous.as_ref()?, report.headline.measure);
    (movement.direction() == direction && movement.left_out.is_empty()).then_some(movement)
}

/// The steepest fall of a repository or an area, or else of the whole.
fn fall(report: &Report, _: &[Item]) -> Option<Conclusion> {
    let (sides, measure) = (report.total.since(report.previous.as_ref()?), report.headline.measure);
    let mut parts =
        sides.by_group(if report.is_fleet() { GroupKey::Repository } else { GroupKey::Area }, measure);
    let is_a_part = parts.len() > 1;
    parts.retain(|part| is_a_part && part.movement.direction() == Direction::Down);
    let (name, movement, members) = match parts.into_iter().next() {
        Some(part) => (StyledText::code(&part.name), part.movement, Some(part.members)),
        None => ("The rate".into(), overall(report, Direction::Down)?, None),
    };
    let is_missed = |it: &Item| {
        measure.holds(it.feature) == Some(false)
            && members.as_ref().is_none_or(|own| own.binary_search(&it.at).is_ok())
    };
    let missed = count(report.items().filter(is_missed).count(), "feature");
    let missed = report.linked(
        format!("the {missed} that fell short"),
        &format!("fell short ({})", name.text()),
        is_missed,
    );
    conclusion(
        name.then(format!(
            " fell {} {}, which is more than noise.",
            course(report, &movement)?,
            since(report)
        )),
        StyledText::from("Go through ")
            .then(missed)
            .then(" with the people who work there, and ask what made testing harder."),
    )
}

/// The deepest folder that holds most of the lapses, and far more than its share of the work.
fn crowded_folder(report: &Report, lapses: &[Item]) -> Option<Conclusion> {
    let mut counts: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for item in lapses {
        let path = &item.feature.source_path;
        for (end, _) in path.match_indices('/') {
            *counts.entry((&item.audit.repository, &path[..=end])).or_default() += 1;
        }
    }
    let is_in = |(repository, folder): (&str, &str), it: &Item| {
        it.audit.repository == repository && it.feature.source_path.starts_with(folder)
    };
    let crowded = counts.into_iter().filter(|(_, own)| 2 * own > lapses.len() && *own >= FEWEST_IN_A_FOLDER);
    let (place, own) = crowded.max_by_key(|((_, folder), _)| folder.len())?;
    let work = report.items().filter(|it| it.feature.judged && is_in(place, it)).count();
    if 2 * own * report.total.summary.judged < 3 * work * lapses.len() {
        return None;
    }
    let inside: Vec<&Item> = lapses.iter().filter(|it| is_in(place, it)).collect();
    let is_logic = 2 * inside.iter().filter(|it| it.feature.kind == ChangeKind::Logic).count() > own;
    let is_translation =
        place.1.split('/').any(|name| LAYOUT.translation_folders.matches(&name.to_lowercase()));
    let what = match (is_translation, is_logic) {
        (true, _) => "translations ",
        (false, true) => "",
        (false, false) => "wording, layout or data ",
    };
    let share = if own == lapses.len() {
        format!("All {own} lapses")
    } else {
        format!("{own} of the {} lapses", lapses.len())
    };
    let folder = if report.is_fleet() { format!("{}: {}", place.0, place.1) } else { place.1.into() };
    let finding =
        report.linked(share, &format!("lapses in {folder}"), |it| it.feature.is_lapse() && is_in(place, it));
    let next = match what {
        "" => StyledText::from("Find out what makes this folder hard to test. Start with ")
            .then(report.mention(*inside[0]))
            .then("."),
        _ => StyledText::from(
            "One test that checks every file there would cover them. If they need none, add ",
        )
        .then(StyledText::code(&format!("ignore = [{:?}]", place.1)))
        .then(" to testfirst.toml."),
    };
    conclusion(finding.then(format!(" are {what}in ")).then(StyledText::code(&folder)).then("."), next)
}

fn is_bare_fix(item: &Item) -> bool {
    let feature = item.feature;
    feature.is_lapse()
        && feature.is_fix
        && feature.kind == ChangeKind::Logic
        && feature.verdict == Verdict::Untested
}

fn untested_fixes(report: &Report, lapses: &[Item]) -> Option<Conclusion> {
    let first = lapses.iter().find(|it| is_bare_fix(it))?;
    let bare = lapses.iter().filter(|it| is_bare_fix(it)).count();
    let is_fix = |it: &Item| it.feature.is_fix && it.feature.verdict < Verdict::Unknown;
    let all = report.items().filter(is_fix).count();
    let finding = match all {
        1 => report.linked("The one bug fix", "bug fixes", is_fix),
        _ => report
            .count("bug fixes of logic without a test", is_bare_fix)
            .then(" of the ")
            .then(report.linked(format!("{all} bug fixes"), "bug fixes", is_fix)),
    };
    let start =
        verb(bare, "Add a test that fails without ", "Add a test that fails without each, starting with ");
    conclusion(
        finding.then(format!(
            " changed logic and {} no test, so nothing would notice the bug coming back.",
            verb(bare, "has", "have")
        )),
        StyledText::from(start).then(report.mention(*first)).then("."),
    )
}

fn missed_target(report: &Report, _: &[Item]) -> Option<Conclusion> {
    let short = report.headline.short_by(&report.total.summary).filter(|short| *short > 0)?;
    let is_missed = |it: &Item| report.headline.measure.holds(it.feature) == Some(false);
    conclusion(
        format!("The target of {}% was missed by {}.", report.headline.target?, count(short, "feature")),
        StyledText::from("Read ")
            .then(report.linked("those that fell short", "fell short", is_missed))
            .then(". To hear of the next one before it is merged, run ")
            .then(StyledText::code("testfirst check"))
            .then(" on each pull request."),
    )
}

fn bent_tests(report: &Report, _: &[Item]) -> Option<Conclusion> {
    let open: Vec<_> = report.sources.iter().flat_map(|source| source.suite.review.open()).collect();
    let mut commits: Vec<_> = open.iter().map(|finding| finding.commit).collect();
    commits.sort();
    commits.dedup();
    commits.first()?;
    conclusion(
        format!("{} deleted, skipped or weakened a test.", count(commits.len(), "commit")),
        StyledText::from("Check that ")
            .then(StyledText::from("each change").linked(Some(Section::link(super::suite::TAMPERING))))
            .then(" was meant, and restore the tests where it was not."),
    )
}

fn rise(report: &Report, _: &[Item]) -> Option<Conclusion> {
    let movement = overall(report, Direction::Up)?;
    let floor = movement.after.compliance_rate().percent()? / 10 * 10;
    conclusion(
        format!("The rate rose {} {}, which is more than noise.", course(report, &movement)?, since(report)),
        StyledText::from("Hold the gain by running ")
            .then(StyledText::code(&format!("testfirst check --min {}", floor.min(90))))
            .then(" in CI."),
    )
}

fn late_tests(report: &Report, lapses: &[Item]) -> Option<Conclusion> {
    let is_late = |it: &Item| it.feature.is_lapse() && it.feature.verdict == Verdict::TestAfter;
    let late = Some(lapses.iter().filter(|it| is_late(it)).count())
        .filter(|late| *late > 1 && 2 * late >= lapses.len())?;
    let finding = report.linked(
        format!("{late} of the {} lapses", lapses.len()),
        "lapses that got a test later",
        is_late,
    );
    let (command, effect) = match Measure::of_policy(report.total.policy) {
        Measure::TestFirst => {
            ("testfirst init", " sets up hooks that ask for the failing test before the code.")
        }
        _ => ("testfirst check", " on each pull request asks for the test before the merge."),
    };
    conclusion(finding.then(" did get a test, but late."), StyledText::code(command).then(effect))
}

/// Where to start, unless a bug fix has been named for that.
fn riskiest(report: &Report, lapses: &[Item]) -> Option<Conclusion> {
    let is_bare = |it: &Item| {
        it.feature.is_lapse()
            && it.feature.verdict == Verdict::Untested
            && it.feature.kind == ChangeKind::Logic
    };
    let bare: Vec<&Item> = lapses.iter().filter(|it| is_bare(it)).collect();
    let first = bare
        .iter()
        .filter(|it| !is_bare_fix(it))
        .min_by_key(|it| Reverse(it.activity.busiest(it.feature).1))?;
    let (path, _) = first.activity.busiest(first.feature);
    let finding = report.linked(count(bare.len(), "feature"), "logic without a test", is_bare);
    let next =
        StyledText::from(verb(bare.len(), "Add one for ", "Start with the file that changes most often, "))
            .then(StyledText::code(path));
    let home = first
        .source
        .expected
        .of(path)
        .map(|test| StyledText::from(", in ").then(StyledText::code(&test)))
        .unwrap_or_default();
    conclusion(
        finding.then(format!(" changed logic and {} no test.", verb(bare.len(), "has", "have"))),
        next.then(home).then("."),
    )
}

/// For lapses that form no pattern.
fn scattered(report: &Report, lapses: &[Item]) -> Option<Conclusion> {
    let first = report.mention(*lapses.first()?);
    let finding = report.linked(count(lapses.len(), "feature"), "lapses", |it| it.feature.is_lapse());
    conclusion(
        finding.then(" fell short of the policy, and no logic is clearly left without a test."),
        StyledText::from("Read the evidence for ")
            .then(first)
            .then(", and correct the verdict if it is wrong."),
    )
}

fn no_lapse(report: &Report, lapses: &[Item]) -> Option<Conclusion> {
    let summary = Some(report.total.summary).filter(|summary| summary.judged > 0 && lapses.is_empty())?;
    let finding = match summary.judged - summary.compliant {
        0 => StyledText::from("No feature fell short of the policy."),
        doubtful => StyledText::from("No feature clearly fell short of the policy; ")
            .then(report.linked(format!("{doubtful} may have"), "may have fallen short", |it| {
                it.feature.judged && !it.feature.compliant
            }))
            .then("."),
    };
    conclusion(
        finding,
        StyledText::from("To learn whether the tests would fail without their code, run ")
            .then(StyledText::code("testfirst verify"))
            .then("."),
    )
}

/// Worth saying where the order is the rule, or where one command would reveal most of it.
fn hidden_order(report: &Report, _: &[Item]) -> Option<Conclusion> {
    let summary = Some(report.total.summary).filter(Summary::hides_most_order)?;
    let tested = summary.order_shown().whole;
    match report.audits {
        [Audit { reveal_squashes: Some(fetch), .. }] if 2 * summary.squashed > tested && tested >= FEWEST => {
            let squashed = report.count("squashed", |it| it.feature.verdict == Verdict::Squashed);
            conclusion(
                StyledText::from("Squash merges hide whether the test came first in ")
                    .then(squashed)
                    .then(format!(" of the {tested} tested features.")),
                StyledText::from("To see it, run ")
                    .then(StyledText::code(fetch))
                    .then(" and make this report again."),
            )
        }
        _ if report.headline.measure == Measure::TestFirst => conclusion(
            format!("{} The rate says little about the rest.", rates::order(&summary)?),
            StyledText::from("See ")
                .then(StyledText::from("how to reveal it").linked(Some(Section::link(super::timing::ORDER))))
                .then("."),
        ),
        _ => None,
    }
}
