//! The outcomes of `verify`, as rows and as a closing summary.

use super::sheet::{Cell, Sheet, Tone};
use super::text;
use crate::replay::{Obstacle, Outcome, Replay, Undoing, Verified};

pub fn sheet(replays: &[Replay]) -> Sheet {
    let mut sheet = Sheet::new(["commit", "subject", "outcome", "cause"]);
    for replay in replays {
        let outcome = replay.judgement.outcome;
        let tone = match outcome {
            _ if replay.is_failure() => Tone::Bad,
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

/// What `--each` found. A request as a whole speaks for its commits, whose later tests may make up for the earlier.
fn undoings(done: &Verified) -> Vec<(String, &Undoing)> {
    let whole = done.request.as_ref().filter(|it| it.judgement.outcome != Outcome::Inconclusive);
    match whole.and_then(|it| it.undoing.as_ref()) {
        Some(undoing) => vec![("all".into(), undoing)],
        None => {
            done.commits.iter().filter_map(|it| Some((it.commit.short(), it.undoing.as_ref()?))).collect()
        }
    }
}

/// The definitions that no test missed, and those that could not be tried.
pub fn definitions(done: &Verified) -> Option<Sheet> {
    let (mut sheet, mut is_empty) = (Sheet::new(["commit", "definition", "where", "when undone"]), true);
    for (commit, undoing) in undoings(done) {
        let unnoticed =
            undoing.unnoticed.iter().map(|it| (it, Cell::toned("unnoticed: no test fails", Tone::Warning)));
        let untried = undoing.untried.iter().map(|it| {
            (&it.definition, Cell::toned(format!("untried: {}", it.reason.meaning()), Tone::Quiet))
        });
        for (it, result) in unnoticed.chain(untried) {
            sheet.row([
                commit.as_str().into(),
                it.name.as_str().into(),
                format!("{}:{}", it.path, it.line).into(),
                result,
            ]);
            is_empty = false;
        }
    }
    (!is_empty).then_some(sheet)
}

fn tally_of_undoing(done: &Verified) -> Option<String> {
    let all = Some(undoings(done)).filter(|all| !all.is_empty())?;
    let sum = |count: fn(&Undoing) -> usize| all.iter().map(|(_, undoing)| count(undoing)).sum::<usize>();
    let (noticed, unnoticed, untried) =
        (sum(|it| it.noticed.len()), sum(|it| it.unnoticed.len()), sum(|it| it.untried.len()));
    let every = done.commits.iter().chain(&done.request).flat_map(|it| &it.undoing);
    let late = every.flat_map(|it| &it.untried).filter(|it| it.reason == Obstacle::OutOfTime).count();
    let left =
        if late > 0 { format!(" The time ran out with {late} left; raise --budget.") } else { String::new() };
    let definitions = text::count(noticed + unnoticed + untried, "changed definition");
    Some(format!(
        "\nOf {definitions}: {noticed} noticed by a test, {unnoticed} unnoticed, {untried} untried.{left}"
    ))
}

pub fn summary(done: &Verified) -> String {
    let replays = &done.commits;
    if replays.is_empty() && done.request.is_none() {
        return "Nothing to replay: no commit in this range has both production code and tests.".into();
    }
    let tally = Outcome::ALL.iter().filter_map(|&outcome| {
        let count = replays.iter().filter(|replay| replay.judgement.outcome == outcome).count();
        (count > 0).then(|| format!("{count} {}", outcome.name()))
    });
    let tally: Vec<String> = tally.collect();
    let colon = if tally.is_empty() { "" } else { ": " };
    let mut summary =
        format!("Replayed {}{colon}{}.", text::count(replays.len(), "commit"), tally.join(", "));
    summary.extend(done.request.iter().map(|it| {
        format!(
            "\nAs one change, the range is {}: {}",
            it.judgement.outcome.name(),
            text::plain(&it.judgement.cause)
        )
    }));
    summary.extend(tally_of_undoing(done));
    let failed: Vec<String> =
        replays.iter().filter(|it| it.is_failure()).map(|it| it.commit.short()).collect();
    if !failed.is_empty() {
        summary += &format!(
            "\nBehaviour changes with no test that goes from red to green in: {}.",
            failed.join(", ")
        );
    }
    summary
}
