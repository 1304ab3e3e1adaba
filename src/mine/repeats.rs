//! Exempts a commit that only repeats or undoes a nearby one, so that nothing counts twice.

use super::{REACH, SourceFile, Step, message};
use crate::code::{Exemption, Shape};
use crate::history::Commit;

/// A sum over the changed lines of production code, forwards and backwards.
fn patch_ids(sources: &[SourceFile]) -> Option<(u32, u32)> {
    let edits = sources.iter().filter(|source| source.edit.patch.0 != source.edit.patch.1);
    let id = |name: u32, from: u32, to: u32| name ^ from.rotate_left(11) ^ to.rotate_left(23);
    let ids = edits.map(|SourceFile { name, edit, .. }| {
        (
            id(name.subject ^ name.folder, edit.patch.0, edit.patch.1),
            id(name.subject ^ name.folder, edit.patch.1, edit.patch.0),
        )
    });
    ids.reduce(|sum, next| (sum.0.wrapping_add(next.0), sum.1.wrapping_add(next.1)))
}

/// A setting that is switched back and forth repeats its patch too, but not its subject or date.
fn is_copy(original: &Commit, copy: &Commit) -> bool {
    original.authored == copy.authored || copy.message.contains(original.subject())
}

pub(super) fn exempt(steps: &mut [Step]) {
    let ids: Vec<_> = steps.iter().map(|step| patch_ids(&step.facts.sources)).collect();
    for at in 0..steps.len() {
        let Some((forwards, _)) = ids[at] else { continue };
        let (picked, says_revert) = (
            message::picked_from(&steps[at].commit),
            steps[at].commit.subject().to_lowercase().contains("revert"),
        );
        let exemption = (at.saturating_sub(REACH)..at).rev().find_map(|earlier| match ids[earlier]? {
            (same, _)
                if (same == forwards && is_copy(&steps[earlier].commit, &steps[at].commit))
                    || picked == Some(steps[earlier].commit.id) =>
            {
                Some(Exemption::Repeat)
            }
            (_, backwards) if backwards == forwards && says_revert => Some(Exemption::Revert),
            _ => None,
        });
        if let Some(exemption) = exemption {
            let facts = &mut steps[at].facts;
            facts
                .sources
                .iter_mut()
                .filter(|source| source.is_open())
                .for_each(|source| source.edit.shape = Shape::Exempt(exemption));
        }
    }
}
