//! The outcomes of `verify`, as rows and as a closing summary.

use super::sheet::{Cell, Sheet, Tone};
use super::text;
use crate::replay::{Outcome, Replay};

pub fn sheet(replays: &[Replay]) -> Sheet {
    let mut sheet = Sheet::new(["commit", "subject", "outcome", "cause"]);
    for replay in replays {
        let outcome = replay.judgement.outcome;
        let tone = match outcome {
            _ if replay.fails_gate() => Tone::Bad,
            Outcome::RedGreen | Outcome::RedByMissingSymbol => Tone::Good,
            Outcome::Inconclusive => Tone::Warning,
            Outcome::NeverRed | Outcome::NeverGreen => Tone::Quiet,
        };
        let excuse = if tone == Tone::Quiet { "; allowed, as it tests no change of behaviour" } else { "" };
        sheet.row([
            replay.commit.short().into(),
            replay.subject.as_str().into(),
            Cell::toned(outcome.name(), tone),
            format!("{}{excuse}", replay.judgement.cause).into(),
        ]);
    }
    sheet
}

pub fn summary(replays: &[Replay]) -> String {
    if replays.is_empty() {
        return "Nothing to replay: no commit in this range has both production code and tests.".into();
    }
    let tally = Outcome::ALL.iter().filter_map(|&outcome| {
        let count = replays.iter().filter(|replay| replay.judgement.outcome == outcome).count();
        (count > 0).then(|| format!("{count} {}", outcome.name()))
    });
    let mut summary = format!(
        "Replayed {}: {}.",
        text::count(replays.len(), "commit"),
        tally.collect::<Vec<_>>().join(", ")
    );
    let failed: Vec<String> =
        replays.iter().filter(|it| it.fails_gate()).map(|it| it.commit.short()).collect();
    if !failed.is_empty() {
        summary += &format!(
            "\nBehaviour changes with no test that goes from red to green in: {}.",
            failed.join(", ")
        );
    }
    summary
}
