//! Sections that name features to talk about: lapses, bypasses and corrections.

use super::context::{Item, Report};
use super::evidence;
use super::page::{Block, FeatureEntry, Section, StyledText};
use crate::audit::{Unit, Verdict};
use crate::code::ChangeKind;
use crate::file::file_name;
use crate::render::audit;
use crate::render::text::count;

const MOST_LAPSES: usize = 10;
/// Lapses in wording, layout or data are named only to fill the list to this length.
const FEWEST_LAPSES: usize = 3;

pub fn lapses(report: &Report) -> Option<Section> {
    let lapses = Some(report.lapses()).filter(|lapses| !lapses.is_empty())?;
    let logic = lapses.iter().filter(|item| item.feature.kind == ChangeKind::Logic).count();
    let (shown, rest) = lapses.split_at(logic.clamp(FEWEST_LAPSES, MOST_LAPSES).min(lapses.len()));
    let about =
        report.linked(count(lapses.len(), "feature"), "lapses", |it| it.feature.is_lapse()).then(format!(
            " did not meet {}. Bug fixes come first, and logic in files that many features have changed lately.",
            audit::policy(&report.total)
        ));
    let mut more = Vec::new();
    for (is_logic, what) in [(true, "in logic"), (false, "in wording, layout or data")] {
        let own: Vec<usize> = rest
            .iter()
            .filter(|it| (it.feature.kind == ChangeKind::Logic) == is_logic)
            .map(|it| it.at)
            .collect();
        let caption = format!("more lapses {what}");
        more.extend(own.first().map(|_| {
            report.linked(format!("{} more {what}", own.len()), &caption, |it| own.contains(&it.at))
        }));
    }
    let is_doubtful = |it: &Item| it.feature.judged && !it.feature.compliant && it.feature.doubtful;
    let doubtful = report.items().filter(is_doubtful).count();
    more.extend((doubtful > 0).then(|| {
        report.linked(
            format!("{doubtful} too doubtful to call a lapse"),
            "may have fallen short",
            is_doubtful,
        )
    }));
    let more = (!more.is_empty()).then(|| {
        Block::note(StyledText::from("Not listed here: ").then(StyledText::joined(more, "; ")).then("."))
    });
    let entries = Block::Features(shown.iter().map(|item| with_advice(report, *item)).collect());
    Some(Section::new("Needs attention", [Block::text(about), entries].into_iter().chain(more)))
}

/// Its line says why it is risky, and its evidence ends with what to do.
fn with_advice(report: &Report, item: Item) -> FeatureEntry {
    let mut entry = evidence::entry(report, item);
    let (path, features) = item.activity.busiest(item.feature);
    let name = file_name(path);
    entry.aside = StyledText::code(name).then(if features > 1 {
        format!(", in {features} features")
    } else {
        String::new()
    });
    let test = item.source.expected.of(path).filter(|_| item.feature.verdict == Verdict::Untested);
    let add = test.map(|test| StyledText::from("Add a test in ").then(StyledText::code(&test)).then("."));
    let correct = StyledText::from("If it needs no test: ").then(StyledText::code(&format!(
        "testfirst correct {} --verdict exempt --reason \"WHY\"",
        &item.feature.id[..8]
    )));
    entry.facts.push(("Next", add.into_iter().chain([correct]).collect()));
    entry
}

/// However many there are: a bypass is always listed.
pub fn bypasses(report: &Report) -> Option<Section> {
    let mut items: Vec<Item> = report.items().filter(|item| item.feature.bypassed).collect();
    items.first()?;
    items.sort_by_key(|item| item.feature.landed);
    let week = |item: &Item| Unit::Week.label(report.window().day(item.feature.landed));
    let mut rows = Vec::new();
    for same_week in items.chunk_by(|one, other| week(one) == week(other)) {
        let mut label = Some(week(&same_week[0]));
        rows.extend(same_week.iter().map(|item| {
            let reason = item.feature.bypass_reason.as_deref().unwrap_or_default();
            let feature = report.mention(*item).then(" ").then(StyledText::verdict(item.feature.verdict));
            [StyledText::figure(label.take().unwrap_or_default()), feature, reason.into()]
        }));
    }
    let about = report
        .linked(count(items.len(), "feature"), "bypassed", |it| it.feature.bypassed)
        .then(" skipped the rule and said why. A bypassed feature complies, and keeps its verdict.");
    Some(Section::new("Bypasses", [Block::text(about), Block::table(&["Week", "Feature", "Reason"], rows)]))
}

pub fn corrections(report: &Report) -> Option<Section> {
    let row = |item: Item| {
        let (ours, reason) = item.feature.original_verdict.zip(item.feature.correction_reason.as_ref())?;
        Some([
            report.mention(item),
            StyledText::verdict(ours),
            StyledText::verdict(item.feature.verdict),
            reason.into(),
        ])
    };
    let rows: Vec<_> = report.items().filter_map(row).collect();
    rows.first()?;
    let about = StyledText::from("The team corrected ")
        .then(report.linked(count(rows.len(), "verdict"), "corrected", |it| it.feature.corrected))
        .then(" in testfirst.toml. Every figure here uses the corrections.");
    Some(Section::new(
        "Corrections",
        [Block::text(about), Block::table(&["Feature", "Our verdict", "Corrected to", "Reason"], rows)],
    ))
}
