//! Bounds on the odds of the edits that the diff alone all but settles, whatever the fit would say.

use super::behaviour::Signals;
use crate::model::{self, Behaviour};

/// In the labelled histories, about nine in ten such edits alter behaviour.
pub(super) const PLAIN: f32 = 2.0;
/// A subject can cast doubt on a plain change of behaviour, but not explain it away.
const DISPUTED: f32 = 0.3;
/// Wording that lowers the log-odds by more than this disputes the diff.
const UPKEEP: f32 = 1.0;

/// The least log-odds that the edit changes behaviour, if it plainly does.
pub(super) fn floor(signals: &Signals) -> Option<f32> {
    use Behaviour::*;
    let value =
        |wanted| signals.iter().find(|(signal, _)| *signal == wanted).map_or(0.0, |(_, value)| *value);
    let has = |wanted| value(wanted) > 0.0;
    let is_disputed =
        [SaysRefactor, SaysSwap, SaysTools, SaysFaster, MarkedChore, PathOfTooling].into_iter().any(has)
            || value(WordsOfUpkeep) > UPKEEP;
    let is_alone = !has(FilesWithNewCode) && !has(FilesWithoutNewCode);
    match () {
        () if is_alone && has(OneTellingEdit) => Some(if is_disputed { DISPUTED } else { PLAIN }),
        () if is_disputed => None,
        () if is_alone && has(LoneEdit) => {
            Some(if has(Rewritten) || has(ConditionChanged) { DISPUTED } else { PLAIN })
        }
        () => has(OnlyAdds).then_some(PLAIN),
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
