//! An audit as a headline and a row per feature.

use super::sheet::{Cell, Sheet, Tone};
use super::{rates, text};
use crate::audit::{Activity, Audit, Digest, Feature, GroupKey, Measure, Summary, Verdict, all_features};
use crate::config::Policy;

pub struct Listing<'a> {
    pub audits: &'a [Audit],
    /// The most features to list.
    pub limit: usize,
    pub group: Option<GroupKey>,
    /// The rate that was asked for.
    pub rate: Option<Measure>,
    /// False when features were chosen by their verdict.
    pub has_rates: bool,
}

/// What was audited: `shop: HEAD at 1a2b3c4d, 2026-03`.
pub fn scope(audits: &[Audit]) -> String {
    let subject = match audits {
        [audit] => format!("{}: {} at {}", audit.repository, audit.revision, audit.tip.short()),
        _ => format!("{} repositories", audits.len()),
    };
    let filter = audits[0].filter.as_ref().map(|filter| format!(", only {filter}")).unwrap_or_default();
    format!("{subject}, {}{filter}", audits[0].window.label)
}

/// `the same-commit policy`.
pub fn policy(digest: &Digest) -> String {
    digest.policy.map_or("each repository's policy".into(), |policy| format!("the {} policy", policy.name()))
}

pub const ROUGH: &str = "This is a rough estimate from file names alone (--paths-only).";

impl Listing<'_> {
    pub fn headline(&self) -> Vec<String> {
        let digest = Digest::of(self.audits);
        let summary = &digest.summary;
        let mut lines = vec![scope(self.audits)];
        lines.extend(digest.paths_only.then(|| ROUGH.into()));
        lines.extend(rates::shortfalls(self.audits));
        lines.push(String::new());
        let why = match summary.features {
            0 if digest.filter.is_some() => "no feature in this window matches the filter".into(),
            0 => "no production code landed in this window".into(),
            _ => verdict_counts(summary),
        };
        if summary.with_tests_rate().whole == 0 {
            lines.push(format!("Nothing to judge: {why}."));
            return lines;
        }
        let mut figures = if self.has_rates { self.figures(&digest) } else { Vec::new() };
        figures.push((text::count(summary.features, "feature"), why));
        let width = figures.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        lines.extend(figures.iter().map(|(name, figure)| format!("  {name:<width$}  {figure}")));
        lines.extend(rates::order(summary).filter(|_| self.has_rates).map(|order| format!("  {order}")));
        lines
    }

    /// The rate that leads, and then those that say something else, each with its name.
    fn figures(&self, digest: &Digest) -> Vec<(String, String)> {
        let (summary, headline) = (&digest.summary, digest.headline(self.rate));
        let own = headline.measure.rate(summary);
        let mut shown = vec![headline.measure];
        shown.extend(rates::companion(headline.measure).filter(|other| other.rate(summary) != own));
        let says_more = digest.policy != Some(Policy::default()) || summary.compliance_rate() != own;
        shown.extend(Some(Measure::Compliance).filter(|it| says_more && *it != headline.measure));
        let figure = |measure: Measure| {
            let mut figure = measure.rate(summary).to_string();
            if measure == Measure::Compliance {
                figure += &format!(" under {}", policy(digest));
            }
            if let Some(doubt) =
                measure.doubt(all_features(self.audits)).filter(|_| measure == headline.measure)
            {
                figure += &format!("; doubtful verdicts could make it {}", rates::span(doubt));
            }
            (rates::title(measure).to_owned(), figure)
        };
        let mut figures: Vec<_> = shown.into_iter().map(figure).collect();
        figures.splice(1..1, rates::target(headline, summary).map(|target| ("Target".into(), target)));
        figures
    }

    /// The rows, and the lines below them.
    pub fn body(&self) -> (Sheet, Vec<String>) {
        if let ([audit], None) = (self.audits, self.group) {
            return (worst_first(audit, self.limit), footnotes(audit, self.limit));
        }
        let key = self.group.unwrap_or(GroupKey::Repository);
        let rows: Vec<_> =
            key.groups_of(self.audits).into_iter().map(|group| (group.name, group.summary)).collect();
        (rates::sheet(key.name(), Digest::of(self.audits).headline(self.rate).measure, &rows), Vec::new())
    }
}

/// `4 test-first, 5 test-after, 1 untested`.
pub fn verdict_counts(summary: &Summary) -> String {
    let present = Verdict::ALL.into_iter().filter(|verdict| summary.count(*verdict) > 0);
    present
        .map(|verdict| format!("{} {}", summary.count(verdict), verdict.name()))
        .collect::<Vec<_>>()
        .join(", ")
}

fn ranked(features: &[Feature]) -> Vec<&Feature> {
    let mut ranked: Vec<&Feature> = features.iter().collect();
    let activity = Activity::of(features);
    ranked.sort_by_cached_key(|feature| activity.rank(feature));
    ranked
}

pub fn verdict_cell(verdict: Verdict, notes: &[&str]) -> Cell {
    let tone = match verdict {
        Verdict::TestFirst => Tone::Good,
        Verdict::TestAfter => Tone::Warning,
        Verdict::Untested => Tone::Bad,
        Verdict::SameCommit | Verdict::Squashed => {
            return [&[verdict.name()], notes].concat().join(", ").into();
        }
        Verdict::Unknown | Verdict::Exempt => Tone::Quiet,
    };
    Cell::toned([&[verdict.name()], notes].concat().join(", "), tone)
}

/// The features that get a row. Exempt ones do only when there is room for all.
fn listed(audit: &Audit, limit: usize) -> usize {
    let Summary { features, exempt, .. } = audit.summary;
    if features <= limit { features } else { limit.min((features - exempt).max(1)) }
}

fn worst_first(audit: &Audit, limit: usize) -> Sheet {
    let mut sheet = Sheet::new(["Id", "Feature", "Verdict", "Gap", "Test", "Source"]).unbroken(&[0, 2, 3]);
    for feature in ranked(&audit.findings.features).into_iter().take(listed(audit, limit)) {
        let marks = [
            (feature.doubtful, "doubtful"),
            (feature.corrected, "corrected"),
            (feature.bypassed, "bypassed"),
        ];
        let notes: Vec<&str> = marks
            .into_iter()
            .filter_map(|(holds, mark)| holds.then_some(mark))
            .chain(feature.evidence.map(|report| report.name()))
            .chain(feature.replay.map(|outcome| outcome.name()))
            .collect();
        let (total, own) =
            (feature.counted_lines(), feature.lines.get(&feature.verdict).copied().unwrap_or_default());
        let split = if own < total { format!(" ({own} of {total} lines)") } else { String::new() };
        let has_order = matches!(feature.verdict, Verdict::TestFirst | Verdict::TestAfter);
        sheet.row([
            feature.id[..8].into(),
            text::shortened(&feature.title, 60).into(),
            verdict_cell(feature.verdict, &notes),
            feature.gap_seconds.filter(|_| has_order).map(text::duration).unwrap_or_default().into(),
            feature.test_path.as_deref().unwrap_or_default().into(),
            format!("{}{split}", feature.source_path).into(),
        ]);
    }
    sheet
}

fn footnotes(audit: &Audit, limit: usize) -> Vec<String> {
    let features = &audit.findings.features;
    let mut lines = Vec::new();
    if listed(audit, limit) < features.len() {
        let rest = Summary::of(ranked(features).into_iter().skip(listed(audit, limit)));
        lines.push(format!("And {} more: {}. --limit 0 lists all.", rest.features, verdict_counts(&rest)));
    }
    for feature in features {
        lines.extend(
            feature
                .bypass_reason
                .iter()
                .map(|reason| format!("Bypassed: {} {}: {reason}", &feature.id[..8], feature.title)),
        );
    }
    if let Some(fetch) = &audit.reveal_squashes {
        lines.push(format!(
            "Squash merges hide the order of {}. To reveal it:",
            text::count(audit.summary.squashed, "feature")
        ));
        lines.push(format!("  {fetch}"));
    }
    if audit.summary.hides_most_order() {
        lines.push(
            "A commit with both test and code shows no order. `testfirst verify RANGE` shows whether".into(),
        );
        lines.push(
            "its tests fail without its code, and `testfirst init --claude` records an agent's order.".into(),
        );
    }
    if !features.is_empty() {
        lines.push("`testfirst explain ID` shows the evidence for a verdict.".into());
    }
    lines
}
