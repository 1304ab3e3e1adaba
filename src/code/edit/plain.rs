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
