//! The section that asks whether tested work is fixed less often.

use std::cmp::Reverse;

use super::context::{Report, Source};
use super::page::{Block, Section, StyledText};
use crate::audit::{Direction, FEWEST, Feature, Measure, Rate, Shift, Verdict};
use crate::code::ChangeKind;
use crate::render::text::{count, shortened};

const MOST_NAMED: usize = 100;

fn fixed_share<'a>(features: impl Iterator<Item = &'a Feature> + Clone) -> Rate {
    let was_fixed = |feature: &&Feature| feature.rework.as_ref().is_some_and(|rework| rework.fix.is_some());
    Rate { part: features.clone().filter(was_fixed).count(), whole: features.count() }
}

/// The newest work has not had its 30 days, so this reads the months before the report's too.
pub fn section(report: &Report) -> Option<Section> {
    let is_followed = |it: &Feature| {
        it.kind == ChangeKind::Logic && it.rework.as_ref().is_some_and(|rework| rework.is_complete)
    };
    let all = report
        .history
        .iter()
        .zip(report.sources)
        .flat_map(|(audit, source)| audit.findings.features.iter().map(move |it| (it, source)));
    let followed: Vec<(&Feature, &Source)> = all.filter(|(feature, _)| is_followed(feature)).collect();
    let features = || followed.iter().map(|(feature, _)| *feature);
    let days = || features().map(|feature| report.window().day(feature.landed));
    let scope = format!(
        "{} that changed logic from {} to {}",
        count(followed.len(), "feature"),
        days().min()?,
        days().max()?
    );
    if fixed_share(features()).part == 0 {
        let none = StyledText::from(format!(
            "Of the {scope}, none had its lines changed by a bug fix within 30 days. If your fixes are not recognised, set "
        ));
        return Some(Section::new(
            "Does it pay?",
            [Block::text(none.then(StyledText::code("fix")).then(" in testfirst.toml."))],
        ));
    }
    let row = |verdict: Verdict| {
        let share = Some(fixed_share(features().filter(|it| it.verdict == verdict)))
            .filter(|share| share.whole > 0)?;
        let mut lines: Vec<u32> =
            features().filter(|it| it.verdict == verdict).map(Feature::counted_lines).collect();
        lines.sort_unstable();
        Some([
            StyledText::verdict(verdict),
            StyledText::figure(share),
            StyledText::figure(lines[lines.len() / 2]),
        ])
    };
    let blocks = [
        Block::text(comparison(report, &followed)),
        Block::table(
            &["Verdict", "Fixed within 30 days", "Median lines"],
            Verdict::ALL.into_iter().filter_map(row),
        ),
        Block::note(format!(
            "This follows the {scope}, and counts one as fixed when a bug fix changed its lines within 30 days. \
             It is no proof of cause: larger and harder work is more often tested, and also has more lines to fix."
        )),
        fixed(report, &followed),
    ];
    Some(Section::new("Does it pay?", blocks))
}

fn comparison(report: &Report, followed: &[(&Feature, &Source)]) -> String {
    let (measure, with, without) = match report.headline.measure {
        Measure::TestFirst => (Measure::TestFirst, "whose test came first", "of the rest"),
        _ => (Measure::WithTests, "that shipped with tests", "of those that did not"),
    };
    let side = |holds| {
        fixed_share(
            followed.iter().map(|(feature, _)| *feature).filter(move |it| measure.holds(it) == Some(holds)),
        )
    };
    let verdict = match Shift::between(side(false), side(true)).map(|shift| shift.direction) {
        None => return "All of this work was tested alike, so there is nothing to compare.".into(),
        Some(_) if side(true).whole.min(side(false).whole) < FEWEST => "That is too few to tell from noise.",
        Some(Direction::WithinNoise) => "The difference is within the noise.",
        Some(Direction::Down) => "That is less often, by more than noise.",
        Some(Direction::Up) => "That is more often, by more than noise.",
    };
    format!(
        "A bug fix followed {} of the features {with}, and {} {without}. {verdict}",
        side(true),
        side(false)
    )
}

/// The features behind the counts. Most are older than the report's own list.
fn fixed(report: &Report, followed: &[(&Feature, &Source)]) -> Block {
    let mut pairs: Vec<_> = followed
        .iter()
        .filter_map(|(it, source)| Some((it, source, it.rework.as_ref()?.fix.as_ref()?)))
        .collect();
    pairs.sort_by_key(|(feature, ..)| Reverse(feature.landed));
    let rows = pairs.iter().take(MOST_NAMED).map(|(feature, source, fix)| {
        let named =
            |title: &str, commit| StyledText::from(shortened(title, 80) + " ").then(source.commit(commit));
        let days = (report.window().day(fix.landed) - report.window().day(feature.landed)).num_days();
        [
            StyledText::verdict(feature.verdict).then(" ").then(named(&feature.title, feature.source_commit)),
            named(&fix.title, fix.commit),
            StyledText::figure(days),
        ]
    });
    let which =
        if pairs.len() > MOST_NAMED { format!("The latest {MOST_NAMED} of the") } else { "The".into() };
    Block::Fold(
        format!("{which} {} that a fix followed", count(pairs.len(), "feature")),
        vec![Block::table(&["Feature", "Fix", "Days"], rows)],
    )
}
