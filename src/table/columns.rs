//! The columns of `features`, `changes` and `commits`: one definition for SQL, exports and the manual.

use serde::Serialize;

use super::{Builder, Table};
use crate::audit::{Audit, Unit, Verdict};

/// These are empty unless the audit has traced its rework.
pub const REWORK_COLUMNS: [&str; 3] = ["fixed_later", "fixed_by", "followed_30_days"];

/// The word that the JSON has for an enum's value.
fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|word| Some(word.as_str()?.to_owned())).unwrap_or_default()
}

fn spaced(words: impl Iterator<Item = String>) -> String {
    words.collect::<Vec<_>>().join(" ")
}

/// Every row of every audit, beside that audit, with the repository's name as the first column.
fn rows<'a, R: 'a, I: IntoIterator<Item = &'a R>>(
    audits: &'a [Audit],
    of: impl Fn(&'a Audit) -> I,
) -> Builder<(&'a Audit, &'a R)> {
    Builder::new(audits.iter().flat_map(|audit| of(audit).into_iter().map(move |row| (audit, row)))).column(
        "repository",
        "The repository's name",
        |(audit, _)| audit.repository.as_str(),
    )
}

#[rustfmt::skip]
pub fn features(audits: &[Audit]) -> Table {
    rows(audits, |audit| &audit.findings.features)
        .column("id", "The start of the id of its first commit with production code", |(_, it)| it.id.as_str())
        .column("title", "Its pull request's title, or its first subject", |(_, it)| it.title.as_str())
        .column("verdict", "test-first, same-commit, squashed, test-after, untested, unknown or exempt", |(_, it)| it.verdict.name())
        .column("judged", "Whether it counts in the compliance rate", |(_, it)| it.judged)
        .column("compliant", "Whether it is judged and meets the policy", |(_, it)| it.compliant)
        .column("with_tests", "Whether it shipped with its tests", |(_, it)| it.with_tests)
        .column("bypassed", "Whether it carries a bypass", |(_, it)| it.bypassed)
        .optional("bypass_reason", "The reason given for the bypass", |(_, it)| it.bypass_reason.as_deref())
        .column("corrected", "Whether a person corrected its verdict", |(_, it)| it.corrected)
        .optional("correction_reason", "The reason given for the correction", |(_, it)| it.correction_reason.as_deref())
        .optional("original_verdict", "Our own verdict, where it was corrected", |(_, it)| it.original_verdict.map(Verdict::name))
        .column("confidence", "How sure the verdict is, from 0 to 1", |(_, it)| (f64::from(it.confidence) * 1000.0).round() / 1000.0)
        .column("doubtful", "Whether the verdict is too unsure to call a lapse", |(_, it)| it.doubtful)
        .column("kind", "logic, presentation or data", |(_, it)| it.kind.name())
        .optional("evidence", "witnessed or saved-first, as a trailer reports", |(_, it)| it.evidence.map(word))
        .optional("replay", "The outcome that verify stored, such as red-green or never-red", |(_, it)| it.replay.map(word))
        .column("proven", "Whether verify saw a test fail without it", |(_, it)| it.proven)
        .optional("gap_seconds", "The time between its first test and its first code", |(_, it)| it.gap_seconds)
        .optional("first_test", "When its first test was written", |(_, it)| it.first_test)
        .column("first_code", "When its first code was written", |(_, it)| it.first_code)
        .column("landed", "When its last code reached the branch", |(_, it)| it.landed)
        .column("month", "The month it landed in, such as 2026-03", |(audit, it)| Unit::Month.label(audit.window.day(it.landed)))
        .column("quarter", "The quarter it landed in, such as 2026-Q1", |(audit, it)| Unit::Quarter.label(audit.window.day(it.landed)))
        .column("week", "The ISO week it landed in, such as 2026-W10", |(audit, it)| Unit::Week.label(audit.window.day(it.landed)))
        .column("provisional", "Whether a later test could still change the verdict", |(_, it)| it.provisional)
        .column("is_fix", "Whether its title, messages or branch mark it as a bug fix", |(_, it)| it.is_fix)
        .optional("fixed_later", "Whether a bug fix changed its lines within 30 days; NULL while one still could", |(_, it)| it.rework.as_ref()?.was_fixed())
        .optional("fixed_by", "The id of the first such fix", |(_, it)| Some(it.rework.as_ref()?.fix.as_ref()?.id.as_str()))
        .column("followed_30_days", "Whether the history holds all 30 days, which a fair comparison needs", |(_, it)| it.rework.as_ref().is_some_and(|it| it.is_complete))
        .optional("pull_request", "The number of the pull request that brought it in", |(_, it)| i64::try_from(it.pull_request?).ok())
        .column("grouped_by", "merge, squash, ticket, closeness or alone", |(_, it)| word(it.grouped_by))
        .column("author", "The author of its main change", |(_, it)| it.author.as_str())
        .optional("agent", "The coding agent that its commits name", |(_, it)| it.agent.as_deref())
        .column("area", "The area of its main change", |(_, it)| it.area.as_str())
        .optional("team", "The owners of its main change in CODEOWNERS, separated by spaces", |(_, it)| Some(it.teams.join(" ")).filter(|teams| !teams.is_empty()))
        .column("language", "The language of its main change", |(_, it)| it.language.as_str())
        .column("source_path", "The file of its main change: the largest with its verdict", |(_, it)| &*it.source_path)
        .column("source_commit", "The commit of its main change", |(_, it)| it.source_commit)
        .optional("test_path", "The test of its main change", |(_, it)| it.test_path.as_deref())
        .optional("test_commit", "The commit of that test", |(_, it)| it.test_commit)
        .column("lines", "Changed lines of production code, without exempt ones", |(_, it)| it.counted_lines())
        .column("untested_lines", "Those of its lines that have no test", |(_, it)| it.lines.get(&Verdict::Untested).copied().unwrap_or(0))
        .column("commit_count", "How many commits it has", |(_, it)| it.commits.len())
        .column("commits", "Their ids, separated by spaces", |(_, it)| spaced(it.commits.iter().map(ToString::to_string)))
        .build()
}

#[rustfmt::skip]
pub fn changes(audits: &[Audit]) -> Table {
    rows(audits, |audit| audit.findings.changes())
        .column("commit", "The commit's id", |(_, it)| it.commit)
        .column("path", "The production file that it changed", |(_, it)| &*it.path)
        .column("feature", "The id of its feature", |(_, it)| it.feature.as_str())
        .column("verdict", "The verdict on this change alone", |(_, it)| it.verdict.name())
        .optional("test_commit", "The commit of its test", |(_, it)| it.test_commit)
        .optional("test_path", "The file of its test", |(_, it)| it.test_path.as_deref())
        .column("rules", "Why the test belongs, separated by spaces", |(_, it)| spaced(it.rules.iter().map(word)))
        .optional("exemption", "Why it needs no test, such as comments or rename", |(_, it)| it.exemption.map(word))
        .column("inferred", "Whether the exemption is a judgement and not a certainty", |(_, it)| it.inferred)
        .optional("evidence", "witnessed or saved-first, as a trailer reports", |(_, it)| it.evidence.map(word))
        .optional("replay", "The outcome that verify stored, such as red-green or never-red", |(_, it)| it.replay.map(word))
        .column("proven", "Whether verify saw a test fail without it", |(_, it)| it.proven)
        .optional("gap_seconds", "The time between it and its test", |(_, it)| it.gap_seconds)
        .column("line", "The first changed line", |(_, it)| it.line)
        .column("lines", "How many lines of code changed", |(_, it)| it.lines)
        .build()
}

#[rustfmt::skip]
pub fn commits(audits: &[Audit]) -> Table {
    rows(audits, |audit| &audit.findings.commits)
        .column("commit", "The commit's id", |(_, it)| it.commit)
        .optional("feature", "The id of its feature", |(_, it)| it.feature.as_deref())
        .column("subject", "The first line of its message", |(_, it)| it.subject.as_str())
        .column("author", "Its author's name, after the mailmap", |(_, it)| it.author.as_str())
        .column("email", "Its author's address", |(_, it)| it.email.as_str())
        .column("maker", "human, agent or bot", |(_, it)| it.maker)
        .optional("agent", "The coding agent that it names", |(_, it)| it.agent.as_deref())
        .column("authored", "Its author date", |(_, it)| it.authored)
        .column("landed", "When it reached the branch", |(_, it)| it.landed)
        .column("is_merge", "Whether it has several parents", |(_, it)| it.is_merge)
        .column("source_files", "How many production files it changes", |(_, it)| it.source_files)
        .column("test_files", "How many test files it changes", |(_, it)| it.test_files)
        .optional("landed_with", "The merge or squash that brought it in", |(_, it)| it.landed_with)
        .build()
}
