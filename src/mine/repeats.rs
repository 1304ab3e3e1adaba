//! Exempts what a commit only copies from a nearby one, so that nothing counts twice.

use rustc_hash::FxHashSet;

use super::{REACH, SourceFile, Step, message};
use crate::code::{Exemption, Shape};
use crate::history::Commit;

fn patch_id(SourceFile { name, edit, .. }: &SourceFile) -> u32 {
    name.subject ^ name.folder ^ edit.patch.0.rotate_left(11) ^ edit.patch.1.rotate_left(23)
}

/// A sum over the changed lines of production code.
fn whole_patch_id(step: &Step) -> Option<u32> {
    let edits = step.facts.sources.iter().filter(|source| source.edit.patch.0 != source.edit.patch.1);
    edits.map(patch_id).reduce(u32::wrapping_add)
}

/// A setting that is switched back and forth repeats its patch too, but not its subject or date.
fn is_copy(original: &Commit, copy: &Commit) -> bool {
    original.authored == copy.authored || copy.message.contains(original.subject())
}

pub(super) fn exempt(steps: &mut [Step]) {
    let ids: Vec<_> = steps.iter().map(whole_patch_id).collect();
    for at in (0..steps.len()).filter(|&at| ids[at].is_some()) {
        let picked: Vec<_> = message::picked_from(&steps[at].commit.message).collect();
        let is_original = |&earlier: &usize| {
            picked.contains(&steps[earlier].commit.id)
                || (ids[earlier] == ids[at] && is_copy(&steps[earlier].commit, &steps[at].commit))
        };
        let originals = (at.saturating_sub(REACH)..at).filter(is_original);
        let copied: FxHashSet<u32> =
            originals.flat_map(|earlier| &steps[earlier].facts.sources).map(patch_id).collect();
        for source in &mut steps[at].facts.sources {
            if source.is_open() && copied.contains(&patch_id(source)) {
                source.edit.shape = Shape::Exempt(Exemption::Repeat);
            }
        }
    }
}
