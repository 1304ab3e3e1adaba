//! Bounds on the odds of the edits that the diff alone all but settles, whatever the fit would say.

use super::behaviour::Signals;
use crate::model::{self, Behaviour};

/// In the labelled histories, about nine in ten such edits alter behaviour.
pub(super) const PLAIN: f32 = 2.0;
/// A bare claim of refactoring can cast doubt on a plain change of behaviour, but not explain it away.
pub const DISPUTED: f32 = 0.3;
/// Where the signals add up to less than this, the case is not plain.
const UNLIKELY: f32 = -1.25;
/// The same where the message is long enough to give a reason. Below this, most labelled edits are exempt.
const UNLIKELY_IF_EXPLAINED: f32 = 0.3;
/// A subject such as "Update" lowers the log-odds by about this much, and is not held against a plain case.
const VAGUE: f32 = 0.8;

/// The least log-odds that the edit changes behaviour, if it plainly does.
pub(super) fn floor(signals: &Signals) -> Option<f32> {
    use Behaviour::*;
    let has = |wanted| signals.iter().any(|(signal, _)| *signal == wanted);
    let is_alone = !has(FilesWithNewCode) && !has(FilesWithoutNewCode);
    let is_telling = is_alone && has(OneTellingEdit);
    let is_new_logic = has(OnlyAdds) && has(MoreBranches) && (has(NewFile) || has(EntryAdded));
    let upkeep = signals.iter().find(|(signal, _)| *signal == WordsOfUpkeep);
    let is_unlikely = match has(SaysLittle) {
        true => model::odds(0, signals) + upkeep.map_or(0.0, |(_, value)| *value).min(VAGUE) < UNLIKELY,
        false => model::odds(0, signals) < UNLIKELY_IF_EXPLAINED,
    };
    match () {
        // Whatever the subject says, or wording alone would get new logic past a gate.
        () if is_new_logic && !has(PathOfTooling) => Some(PLAIN),
        // These give a reason why an edit that looks like a change may be none.
        () if [SaysTools, SaysFaster, PathOfTooling].into_iter().any(has) => None,
        () if has(SaysSwap) && !has(SaysLittle) => None,
        () if has(SaysRefactor) || has(MarkedChore) => is_telling.then_some(DISPUTED),
        () if is_unlikely => None,
        () if is_telling || has(OnlyAdds) => Some(PLAIN),
        () => (is_alone && has(LoneEdit) && !has(Rewritten) && !has(ConditionChanged)).then_some(PLAIN),
    }
}

/// Above zero, the edit is taken to change behaviour.
pub(super) fn odds(signals: &Signals) -> f32 {
    let has = |wanted| signals.iter().any(|(signal, _)| *signal == wanted);
    // A helper that is said to be new may be meant for others to call.
    let is_restructured = has(Behaviour::OnlyHarmlessEdits) && !has(Behaviour::SaysAdd);
    let odds = model::odds(0, signals).max(floor(signals).unwrap_or(f32::MIN));
    if is_restructured { odds.min(-PLAIN) } else { odds }
}

#[cfg(test)]
mod tests {
    use super::Behaviour::*;
    use super::*;
    use crate::model::Signal;

    /// `present`, with as many words of change as bring the fitted log-odds to `odds`.
    fn signals(present: &[Behaviour], odds: f32) -> Signals {
        let mut signals: Signals = present.iter().map(|&signal| (signal, 1.0)).collect();
        signals.push((WordsOfChange, (odds - model::odds(0, &signals)) / WordsOfChange.weight()));
        signals
    }

    #[test]
    fn each_plain_case_has_its_exceptions() {
        let cases: [(&[Behaviour], Option<f32>); 19] = [
            (&[], None),
            (&[OneTellingEdit], Some(PLAIN)),
            (&[OneTellingEdit, FilesWithNewCode], None),
            (&[OneTellingEdit, FilesWithoutNewCode], None),
            (&[OneTellingEdit, SaysFaster], None),
            (&[OneTellingEdit, SaysSwap], None),
            (&[OneTellingEdit, SaysSwap, SaysLittle], Some(PLAIN)),
            (&[OneTellingEdit, SaysRefactor], Some(DISPUTED)),
            (&[OneTellingEdit, MarkedChore], Some(DISPUTED)),
            (&[LoneEdit], Some(PLAIN)),
            (&[LoneEdit, FilesWithNewCode], None),
            (&[LoneEdit, Rewritten], None),
            (&[LoneEdit, ConditionChanged], None),
            (&[OnlyAdds], Some(PLAIN)),
            (&[OnlyAdds, MoreBranches, SaysRefactor], None),
            (&[OnlyAdds, NewFile, SaysRefactor], None),
            (&[OnlyAdds, MoreBranches, NewFile, SaysRefactor], Some(PLAIN)),
            (&[OnlyAdds, MoreBranches, EntryAdded, SaysTools], Some(PLAIN)),
            (&[OnlyAdds, MoreBranches, NewFile, PathOfTooling], None),
        ];
        for (present, wanted) in cases {
            assert_eq!(floor(&signals(present, 1.0)), wanted, "{present:?}");
        }
    }

    #[test]
    fn a_case_is_not_plain_if_the_other_signals_are_against_it() {
        let is_plain = |present: &[Behaviour], odds| floor(&signals(present, odds)).is_some();
        assert_eq!([0.2, 0.4].map(|odds| is_plain(&[LoneEdit], odds)), [false, true]);
        assert_eq!([-1.3, -1.2].map(|odds| is_plain(&[LoneEdit, SaysLittle], odds)), [false, true]);
        assert_eq!(
            [-2.1, -2.0].map(|odds| is_plain(&[LoneEdit, SaysLittle, WordsOfUpkeep], odds)),
            [false, true]
        );
    }

    #[test]
    fn the_same_logic_is_harmless_unless_it_is_said_to_be_new() {
        assert_eq!(odds(&signals(&[OnlyHarmlessEdits], 1.0)), -PLAIN);
        assert!(odds(&signals(&[OnlyHarmlessEdits, SaysAdd], 1.0)) > 0.0);
    }
}
