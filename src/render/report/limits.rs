//! Sections that say how far to trust the figures, and how to get them again.

use std::collections::BTreeSet;

use super::page::{Block, Line, Section};
use super::{Item, Report, Source};
use crate::audit::{Audit, Verdict};
use crate::render::text::count;

const MOST_PROVISIONAL: usize = 10;

pub fn left_out(report: &Report) -> Option<Section> {
    const TITLE: &str = "What could not be judged";
    let summary = Some(report.total.summary).filter(|summary| summary.features > 0)?;
    let is_inferred = |item: &Item| {
        item.feature.verdict == Verdict::Exempt && item.feature.changes.iter().any(|it| it.inferred)
    };
    let inferred = report.items().filter(is_inferred).count();
    let reasons = [
        (
            Verdict::Exempt,
            "Certain: only comments, layout, imports, names and the like",
            summary.exempt - inferred,
        ),
        (Verdict::Exempt, "Inferred: it looks like a refactoring or a removal, and has no test", inferred),
        (Verdict::Squashed, "The pull request's own commits are not in the clone", summary.squashed),
        (Verdict::Unknown, "Contents or earlier history are not in the clone", summary.unknown),
    ];
    let given = reasons.into_iter().filter(|(.., features)| *features > 0);
    let rows: Vec<_> =
        given.map(|(verdict, why, n)| [Line::verdict(verdict), why.into(), Line::figure(n)]).collect();
    let counted = summary.test_first_rate().whole;
    let mut blocks = match summary.features - counted {
        0 => vec![Block::text("Every feature was judged.")],
        left => vec![
            Block::text(format!(
                "The test-first rate counts {counted} of {}, and leaves out {left}.",
                count(summary.features, "feature")
            )),
            Block::table(&["Verdict", "Why", "Features"], rows),
        ],
    };
    let fetches: BTreeSet<&String> =
        report.audits.iter().filter_map(|audit| audit.reveal_squashes.as_ref()).collect();
    let reveal = |fetch: &String| Line::from("To reveal the order inside squashes: ").then(Line::code(fetch));
    blocks.extend(fetches.into_iter().map(reveal).map(Block::note));
    blocks.push(Block::note(
        "Documentation, configuration and files in languages without a preset make no features.",
    ));
    Some(Section::new(TITLE, blocks))
}

pub fn provisional(report: &Report) -> Option<Section> {
    let items: Vec<Item> = report.items().filter(|item| item.feature.provisional).collect();
    items.first()?;
    let about = format!(
        "A test within 7 days of the code makes an untested feature test-after. At the newest commit, that time had not run out for {}.",
        count(items.len(), "feature")
    );
    let row = |item: &Item| [report.mention(*item), Line::figure(report.window().day(item.feature.landed))];
    let table = Block::table(&["Feature", "Landed"], items.iter().take(MOST_PROVISIONAL).map(row));
    let more = items.len().saturating_sub(MOST_PROVISIONAL);
    let more =
        (more > 0).then(|| Block::note(format!("And {more} more, marked as provisional in audit.json.")));
    Some(Section::new(
        "Verdicts that could still change",
        [Block::text(about), table].into_iter().chain(more),
    ))
}

pub fn method(report: &Report) -> Option<Section> {
    let row = |(audit, source): (&Audit, &Source)| {
        let settings =
            source.settings.map_or("defaults".into(), |hash| format!("testfirst.toml ({:08x})", hash >> 32));
        let tip = Line::code(&audit.revision).then(" at ").then(source.commit(audit.tip));
        [(&audit.repository).into(), tip, format!("{} policy, {settings}", audit.policy.name()).into()]
    };
    let window = report.window();
    let refs = if report.opens_squashes { "were used where the clone has them" } else { "were not used" };
    let about = format!(
        "It covers the work that landed in this window: {} ({}). Order comes from ancestry and gaps from author dates. \
         Pull-request refs {refs}. History shows when a test was committed, not whether it ever failed. \
         A change of rate is called a trend only when its 95 percent interval excludes zero.",
        window.label, window.timezone
    );
    let table = Block::table(
        &["Repository", "Revision", "Settings"],
        report.audits.iter().zip(&report.sources).map(row),
    );
    Some(Section::new("About this report", [Block::text(about), table]))
}
