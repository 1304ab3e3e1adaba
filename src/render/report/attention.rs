//! Sections that name features to talk about: those that do not comply, and bypasses.

use super::page::{Block, Card, Line, Section, Style};
use super::{Item, Report};
use crate::audit::{Summary, Unit, Verdict};
use crate::render::text::count;
use crate::render::{audit, explain};

const MOST_CARDS: usize = 10;

pub fn features(report: &Report) -> Option<Section> {
    const TITLE: &str = "Features that need attention";
    let policy = audit::policy(&report.total);
    let mut items: Vec<Item> =
        report.items().filter(|item| item.feature.judged && !item.feature.compliant).collect();
    if items.is_empty() {
        let all_well = Block::text(format!("None: every judged feature meets {policy}."));
        return (report.total.summary.judged > 0).then(|| Section::new(TITLE, [all_well]));
    }
    items.sort_by_cached_key(|item| audit::rank(item.feature));
    let about =
        format!("{} did not meet {policy}. The worst and largest come first.", count(items.len(), "feature"));
    let rest = Summary::of(items.iter().skip(MOST_CARDS).map(|item| item.feature));
    let more = match rest.features {
        0 => String::new(),
        more => format!("And {more} more ({}), all in audit.json. ", audit::verdict_counts(&rest)),
    };
    let how = Line::from(more)
        .then(Line::code("testfirst explain COMMIT"))
        .then(" shows all the evidence for a verdict.");
    let cards = items.iter().take(MOST_CARDS).map(|item| card(report, *item)).collect();
    Some(Section::new(TITLE, [Block::text(about), Block::Cards(cards), Block::note(how)]))
}

fn card(report: &Report, item: Item) -> Card {
    let Item { feature, source, .. } = item;
    let change = feature.main_change();
    let place = |path: &str, commit| Line::code(path).then(" in ").then(source.commit(commit));
    let landed = format!(", landed {}", report.window().day(feature.landed));
    let mut facts =
        vec![("Code", place(&format!("{}:{}", change.path, change.line), change.commit).then(landed))];
    match change.test_path.as_deref().zip(change.test_commit) {
        Some((path, commit)) => facts.push(("Test", place(path, commit))),
        None => facts.extend(
            source
                .expected
                .of(&change.path)
                .map(|path| ("Expected", Line::from("a test in ").then(Line::code(&path)))),
        ),
    }
    let split =
        feature.lines.range(..Verdict::Unknown).map(|(verdict, lines)| format!("{lines} {}", verdict.name()));
    facts.push(("Lines", split.collect::<Vec<_>>().join(", ").into()));
    Card {
        title: Line::verdict(feature.verdict)
            .then(" ")
            .then(Line::styled(&report.title(item), Style::Strong)),
        reason: explain::finding(change).into(),
        facts,
    }
}

/// However many there are: a bypass is always listed.
pub fn bypasses(report: &Report) -> Option<Section> {
    const TITLE: &str = "Bypasses by week";
    let mut items: Vec<Item> = report.items().filter(|item| item.feature.bypassed).collect();
    if items.is_empty() {
        return (report.total.summary.judged > 0)
            .then(|| Section::new(TITLE, [Block::text("No feature was bypassed.")]));
    }
    items.sort_by_key(|item| item.feature.landed);
    let week = |item: &Item| Unit::Week.label(report.window().day(item.feature.landed));
    let mut rows = Vec::new();
    for same_week in items.chunk_by(|one, other| week(one) == week(other)) {
        let mut label = Some(format!("{} ({})", week(&same_week[0]), same_week.len()));
        rows.extend(same_week.iter().map(|item| {
            let reason = item.feature.bypass_reason.as_deref().unwrap_or_default();
            let feature = report.mention(*item).then(" ").then(Line::verdict(item.feature.verdict));
            [label.take().unwrap_or_default().into(), feature, reason.into()]
        }));
    }
    let about = format!(
        "{} skipped the rule and said why. A bypassed feature complies, and keeps its verdict.",
        count(items.len(), "feature")
    );
    Some(Section::new(TITLE, [Block::text(about), Block::table(&["Week", "Feature", "Reason"], rows)]))
}
