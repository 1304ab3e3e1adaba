//! Notices of what the gate left out on someone's word, and of the words that it did not take.

use super::finding::{at, listed};
use super::{GateFinding, Level};
use crate::audit::{Audit, Change, CommitRow, Feature, Verdict};
use crate::code::Exemption;
use crate::config::{FILE_NAME, Policy};
use crate::mine::{Mark, MarkStanding};
use crate::model::Alters;

pub fn of_claims(audit: &Audit) -> Vec<GateFinding> {
    let features = audit.findings.features.iter();
    let of_features = features.flat_map(|feature| {
        [
            order_on_trust(feature),
            called_harmless(feature),
            exempt(feature, Exemption::Revert, "revert"),
            exempt(feature, Exemption::Repeat, "repeat"),
            exempt(feature, Exemption::Refactored, "refactoring"),
        ]
    });
    let of_bots = audit.findings.commits.iter().filter_map(of_bot);
    let of_corrections = audit.unmatched_corrections.iter().map(|commit| GateFinding {
        level: Level::Notice,
        rule: "unmatched-correction",
        message: format!("The correction for {commit} matches no feature."),
        remedy: Some(format!("Remove it from {FILE_NAME}, or name a commit of the work that it is about.")),
        ..GateFinding::default()
    });
    of_features.flatten().chain(of_bots).chain(of_corrections).collect()
}

pub fn of_marks(marks: &[Mark]) -> impl Iterator<Item = GateFinding> {
    marks.iter().map(|mark| {
        let ignored = |source: &str| {
            let remedy = format!(
                "If a tool writes it, first land its path under `generated` in the [roles] of {FILE_NAME}."
            );
            let message =
                format!("This file is judged: {source} calls it generated or vendored, but not in the base.");
            ("mark-ignored", message, Some(remedy))
        };
        let left_out = |reason: String| ("left-out", format!("This file is not judged: {reason}."), None);
        let (rule, message, remedy) = match &mark.standing {
            MarkStanding::IgnoredAttribute => ignored("a .gitattributes"),
            MarkStanding::IgnoredHeader => ignored("its header"),
            MarkStanding::Like(other) => {
                left_out(format!("its header calls it generated or vendored, like {other} in the base"))
            }
            MarkStanding::TooLarge => left_out("it is too large to be written by hand".into()),
        };
        GateFinding {
            level: Level::Notice,
            rule,
            message,
            remedy,
            path: Some(mark.path.clone()),
            ..GateFinding::default()
        }
    })
}

fn notice(rule: &'static str, message: String, change: &Change) -> GateFinding {
    GateFinding { level: Level::Notice, rule, message, ..at(change) }
}

/// Under the test-first policy, a subject or a trailer can stand for an order that history does not show.
pub(super) fn order_on_trust(feature: &Feature) -> Option<GateFinding> {
    let (rule, reason) = match (feature.verdict, feature.evidence) {
        _ if feature.policy != Policy::TestFirst || feature.bypassed => return None,
        (Verdict::Squashed, _) => {
            ("squashed", "is not judged: its message calls it a squash, which hides the order".into())
        }
        (Verdict::SameCommit, Some(report)) => {
            ("self-reported", format!("complies only by its own word, `TDD-Evidence: {}`", report.name()))
        }
        _ => return None,
    };
    Some(notice(rule, format!("\"{}\" {reason}.", feature.title), feature.main_change()))
}

/// The diff alone did not settle that it needs no test, and its subject spoke for that.
fn called_harmless(feature: &Feature) -> Option<GateFinding> {
    use Alters::{MarkedChore, SaysFaster, SaysRefactor, SaysTidy, SaysTools};
    let mut claims = [SaysRefactor, SaysTidy, SaysTools, SaysFaster, MarkedChore].into_iter();
    let is_claimed = claims.any(|claim| feature.weighing.alters.contains(&(claim, 1.0)));
    let is_left_out = feature.verdict == Verdict::Exempt && !feature.corrected && !feature.bypassed;
    let main = feature.main_change();
    (is_left_out && is_claimed && main.inferred && main.exemption != Some(Exemption::Refactored)).then(|| {
        let message = format!(
            "\"{}\" is taken to keep behaviour as it was, partly on the word of its subject.",
            feature.title
        );
        notice("refactoring", message, main)
    })
}

fn exempt(feature: &Feature, exemption: Exemption, rule: &'static str) -> Option<GateFinding> {
    let changes: Vec<&Change> =
        feature.changes.iter().filter(|change| change.exemption == Some(exemption)).collect();
    let first = changes.first()?;
    let paths: Vec<&str> = changes.iter().map(|change| &*change.path).collect();
    Some(notice(
        rule,
        format!("The change to {} is not judged: {}.", listed(&paths), exemption.meaning()),
        first,
    ))
}

fn of_bot(row: &CommitRow) -> Option<GateFinding> {
    let paths: Vec<&str> = row.left_out.iter().map(|path| &**path).collect();
    Some(GateFinding {
        level: Level::Notice,
        rule: "bot",
        path: Some((*paths.first()?).into()),
        commit: Some(row.commit),
        message: format!(
            "The change to {} is not judged: it is routine work by {}.",
            listed(&paths),
            row.author
        ),
        ..GateFinding::default()
    })
}
