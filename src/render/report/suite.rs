//! Sections about the tests themselves: tampering, requirements and coverage floors.

use super::context::{Report, Source};
use super::page::{Block, Card, Section, Style, StyledText};
use crate::coverage::Area;
use crate::guard::{Finding, Review};
use crate::render::findings;
use crate::render::text::count;
use crate::render::trace::matrix_conclusion;
use crate::trace::{Requirement, RequirementState};

const MOST_FINDINGS: usize = 30;
/// The rest are folded.
const OPEN_FINDINGS: usize = 3;
const MOST_REQUIREMENTS: usize = 100;
const MOST_TESTS: usize = 3;

pub const TAMPERING: &str = "Changes to the tests";

/// Each repository, with what to write before its rows if there are several.
fn sources<'r>(report: &'r Report) -> impl Iterator<Item = (String, &'r Source<'r>)> {
    let label = |name: &str| if report.is_fleet() { format!("{name}: ") } else { String::new() };
    report.audits.iter().zip(report.sources).map(move |(audit, source)| (label(&audit.repository), source))
}

fn more(all: usize, shown: usize, command: &str) -> Option<Block> {
    (all > shown).then(|| {
        Block::note(
            StyledText::from(format!("And {} more, listed by ", all - shown)).then(StyledText::code(command)),
        )
    })
}

pub fn tampering(report: &Report) -> Option<Section> {
    let mut all = Review::default();
    let mut cards = Vec::new();
    for (label, source) in sources(report) {
        let Review { findings, doubtful, unread } = &source.suite.review;
        let alike = findings.chunk_by(|one, other| {
            (one.commit, one.rule, &one.path, one.standing, &one.reason)
                == (other.commit, other.rule, &other.path, other.standing, &other.reason)
        });
        cards.extend(alike.map(|run| (!run[0].is_open(), run.len(), card(&label, source, run))));
        all.findings.extend_from_slice(findings);
        all.doubtful.extend_from_slice(doubtful);
        all.unread.extend_from_slice(unread);
    }
    if report.audits[0].paths_only || (cards.is_empty() && report.total.summary.features == 0) {
        return None;
    }
    cards.sort_by_key(|(is_settled, ..)| *is_settled);
    cards.truncate(MOST_FINDINGS);
    let covered = cards.iter().map(|(_, findings, _)| findings).sum();
    let is_partial = report.sources.iter().any(|source| source.suite.is_review_partial);
    let scope = if is_partial { "the newest commits of this period" } else { "this period" };
    let mut blocks = vec![Block::text(findings::conclusion(&all, scope))];
    let how = StyledText::from("Earlier commits were not read. ")
        .then(StyledText::code("--guard-limit 0"))
        .then(" reads all.");
    blocks.extend(is_partial.then_some(Block::Note(how)));
    let mut shown: Vec<Card> = cards.into_iter().map(|(.., card)| card).collect();
    let folded = shown.split_off(OPEN_FINDINGS.min(shown.len()));
    blocks.extend((!shown.is_empty()).then_some(Block::Cards(shown)));
    blocks.extend(
        (!folded.is_empty())
            .then(|| Block::Fold(format!("{} more", folded.len()), vec![Block::Cards(folded)])),
    );
    blocks.extend(more(all.findings.len(), covered, "testfirst query \"SELECT * FROM findings\""));
    blocks.extend(
        findings::unread(&all).next().map(|first| {
            Block::note(format!("{} could not be read. {first}", count(all.unread.len(), "edit")))
        }),
    );
    let meaning = "A finding is a test that was deleted, skipped, weakened or otherwise made easier to pass. There may have been a good reason.";
    blocks.extend(all.findings.first().map(|_| Block::note(meaning)));
    Some(Section::new(TAMPERING, blocks))
}

/// One card for findings of one kind in one file and commit, quoting the first.
fn card(label: &str, source: &Source, alike: &[Finding]) -> Card {
    let finding = &alike[0];
    let commit =
        finding.commit.map(|commit| StyledText::from(" in ").then(source.commit(commit))).unwrap_or_default();
    let mut facts =
        vec![("File", StyledText::code(&format!("{}:{}", finding.path, finding.line)).then(commit))];
    let quotes = [("Before", &finding.before), ("After", &finding.after)]
        .into_iter()
        .filter(|(_, code)| !code.is_empty());
    facts.extend(quotes.map(|(side, code)| (side, StyledText::code(code))));
    facts.extend((!finding.is_open()).then(|| {
        (
            "Standing",
            StyledText::from(finding.standing.name())
                .then(finding.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default()),
        )
    }));
    facts.extend(
        (alike.len() > 1).then(|| ("Also", format!("{} more like it in this file", alike.len() - 1).into())),
    );
    let subject = if finding.test.is_empty() { &finding.path } else { &finding.test };
    Card {
        title: StyledText::styled(&format!("{label}{subject}"), Style::Strong),
        reason: StyledText::code(finding.rule.name()).then(format!(": {}.", finding.message)),
        facts,
    }
}

pub fn requirements(report: &Report) -> Option<Section> {
    let mut blocks = Vec::new();
    for (label, matrix) in
        sources(report).filter_map(|(label, source)| Some((label, source.suite.matrix.as_ref()?)))
    {
        let mut rows: Vec<&Requirement> = matrix.rows().collect();
        rows.sort_by_key(|requirement| requirement.status == RequirementState::Tested);
        blocks.push(Block::text(format!("{label}{}", matrix_conclusion(matrix))));
        blocks.push(Block::table(
            &["Requirement", "Status", "Tests"],
            rows.iter().take(MOST_REQUIREMENTS).map(|row| requirement_row(row)),
        ));
        blocks.extend(more(rows.len(), MOST_REQUIREMENTS, "testfirst trace"));
    }
    blocks.first()?;
    blocks.push(Block::note("As they stand at the newest commit, whatever the period."));
    Some(Section::new("Requirements", blocks))
}

fn requirement_row(requirement: &Requirement) -> [StyledText; 3] {
    let mut tests = StyledText::default();
    for test in requirement.tests.iter().take(MOST_TESTS) {
        let separator = if tests.spans.is_empty() { "" } else { "; " };
        let place = StyledText::code(&format!("{}:{}", test.path, test.line));
        tests = tests.then(format!("{separator}{} ", test.label())).then(place);
    }
    if requirement.tests.len() > MOST_TESTS {
        tests = tests.then(format!("; and {} more", requirement.tests.len() - MOST_TESTS));
    }
    [
        StyledText::code(&requirement.id).then(format!(" {}", requirement.text)),
        requirement.status.name().into(),
        tests,
    ]
}

pub fn floors(report: &Report) -> Option<Section> {
    sources(report).find(|(_, source)| source.suite.has_floors)?;
    let areas: Vec<&Area> = report.sources.iter().flat_map(|source| &source.suite.areas).collect();
    let row = |area: &&Area| {
        let figures =
            [area.percent_text(), format!("{}%", area.min), format!("{} of {}", area.covered, area.lines)];
        let [percent, floor, lines] = figures.map(StyledText::figure);
        [
            (&area.name).into(),
            if area.passed { "met" } else { "below its floor" }.into(),
            percent,
            floor,
            lines,
        ]
    };
    let blocks = match areas.iter().map(|area| area.unreported.len()).sum() {
        _ if areas.is_empty() => vec![Block::text(
            StyledText::from("Floors are configured, but were not measured: give a report with ")
                .then(StyledText::code("--coverage FILE")),
        )],
        unreported => {
            let note = (unreported > 0).then(|| {
                Block::note(format!(
                    "Not in the reports, and so not counted: {}.",
                    count(unreported, "source file")
                ))
            });
            [Block::table(&["Area", "Status", "Coverage", "Floor", "Lines run"], areas.iter().map(row))]
                .into_iter()
                .chain(note)
                .collect()
        }
    };
    Some(Section::new("Coverage floors", blocks))
}
