//! Sections that say how far to trust the figures, and how to get them again.

use super::context::{Item, Report, Source};
use super::page::{Block, Section, StyledText};
use crate::audit::{Audit, Verdict};

struct ErrorRate {
    /// Of verdicts on features.
    wrong_percent: u32,
    sample: u32,
}

/// `docs/method.md` says how this was measured. Change the two together.
const MEASURED_ERROR_RATE: ErrorRate = ErrorRate { wrong_percent: 6, sample: 517 };

type Selects<'a> = &'a dyn Fn(&Item) -> bool;

pub fn trust(report: &Report) -> Option<Section> {
    report.items().next()?;
    let ErrorRate { wrong_percent, sample } = MEASURED_ERROR_RATE;
    let about = format!(
        "A verdict is read from the diffs, without running the code. On {sample} model-labelled features from other projects, \
         {wrong_percent}% of our verdicts were wrong, so read a feature's evidence before you raise it with anyone."
    );
    let is_exempt = |it: &Item, inferred: bool| {
        it.feature.verdict == Verdict::Exempt
            && it.feature.changes.iter().any(|change| change.inferred) == inferred
    };
    let is_left_out = |it: &Item| report.headline.measure.holds(it.feature).is_none();
    let kinds: [(&str, &str, Selects); 6] = [
        ("Doubtful", "The evidence is mixed. They count in the rates, but are not called lapses.", &|it| {
            it.feature.doubtful
        }),
        (
            "Verdicts that could still change",
            "A test within 7 days of the code would make them test-after.",
            &|it| it.feature.provisional,
        ),
        ("Certainly exempt", "Only comments, layout, imports, names and the like. Not in the rate.", &|it| {
            is_exempt(it, false)
        }),
        ("Probably exempt", "They look like a refactoring or a removal. Not in the rate.", &|it| {
            is_exempt(it, true)
        }),
        ("Squashed", "The pull request's own commits are not in the clone. Not in the rate.", &|it| {
            it.feature.verdict == Verdict::Squashed && is_left_out(it)
        }),
        ("Unknown", "The contents or the earlier history are not in the clone. Not in the rate.", &|it| {
            it.feature.verdict == Verdict::Unknown
        }),
    ];
    let occurring = kinds.into_iter().filter(|(.., is_meant)| report.items().any(|it| is_meant(&it)));
    let rows: Vec<_> = occurring
        .map(|(name, why, is_meant)| [name.into(), report.count(&name.to_lowercase(), is_meant), why.into()])
        .collect();
    let table = (!rows.is_empty()).then(|| Block::table(&["Kind", "Features", "Why"], rows));
    let note =
        Block::note("Documentation, configuration and files in languages without a preset make no features.");
    Some(Section::new("How far to trust this", [Block::text(about)].into_iter().chain(table).chain([note])))
}

pub fn method(report: &Report) -> Option<Section> {
    let row = |(audit, source): (&Audit, &Source)| {
        let settings =
            source.settings.map_or("defaults".into(), |hash| format!("testfirst.toml ({:08x})", hash >> 32));
        let tip = StyledText::code(&audit.revision)
            .then(" at ")
            .then(source.commit(audit.tip))
            .then(format!(", {}", audit.window.day(audit.newest)));
        [(&audit.repository).into(), tip, format!("{} policy, {settings}", audit.policy.name()).into()]
    };
    let window = report.window();
    let refs = if report.opens_squashes { "were used where the clone has them" } else { "were not used" };
    let about = format!(
        "A feature is one piece of work: a pull request, or commits that belong together. A lapse is a feature that clearly fails the policy. \
         This report covers the work that landed in this window: {} ({}). Pull-request refs {refs}. \
         A change of rate is more than noise only when its 95 percent interval excludes zero.",
        window.label, window.timezone
    );
    let table = Block::table(
        &["Repository", "Revision", "Settings"],
        report.audits.iter().zip(report.sources).map(row),
    );
    Some(Section::new("About this report", [Block::text(about), table]))
}
