//! Aligns two trees, and finds the smallest parts in which they differ.

use rustc_hash::{FxHashMap, FxHashSet};

use super::canonical::are_equivalent;
use super::node::{Node, Sort};
use crate::config::Language;

/// Longer runs of changed siblings are paired by name alone.
const MAX_PAIRS: usize = 900;

/// What encloses a difference.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    pub parent: Option<&'a Node>,
    /// The innermost call that has it among its arguments.
    pub call: Option<&'a Node>,
    pub in_function: bool,
    pub in_condition: bool,
    /// It is the name that a call calls.
    pub is_callee: bool,
    pub in_parameters: bool,
    pub in_annotation: bool,
    pub in_markup: bool,
    pub in_throw: bool,
}

pub(super) enum Difference<'a> {
    Added(&'a Node),
    Removed(&'a Node),
    Replaced(&'a Node, &'a Node),
    /// It is among the same siblings, in another place.
    Reordered(&'a Node),
    /// Other statements that do the same.
    Restructured,
}

pub(super) struct SyntaxComparison<'a> {
    language: &'a Language,
    pub found: Vec<(Difference<'a>, Setting<'a>)>,
}

impl<'a> Setting<'a> {
    /// The setting of child `at`.
    fn inside(mut self, node: &'a Node, at: usize) -> Self {
        let is_last = at + 1 == node.children.len();
        self.is_callee =
            (node.sort == Sort::Call && at == 0) || (self.is_callee && node.sort == Sort::Member && is_last);
        match node.sort {
            Sort::Function | Sort::Lambda => self = Self { in_function: true, ..Self::default() },
            Sort::Block => (self.in_condition, self.call) = (false, None),
            Sort::If | Sort::Loop | Sort::Arm => {
                self.in_condition = at == 0 || (node.sort != Sort::If && !is_last)
            }
            Sort::Call if at > 0 => self.call = Some(node),
            Sort::Parameters => self.in_parameters = true,
            Sort::Annotation => self.in_annotation = true,
            Sort::Markup => self.in_markup = true,
            Sort::Throw => self.in_throw = true,
            _ => {}
        }
        Self { parent: Some(node), ..self }
    }
}

impl<'a> SyntaxComparison<'a> {
    pub fn of(language: &'a Language, old: &'a Node, new: &'a Node) -> Self {
        let mut comparison = Self { language, found: Vec::new() };
        comparison.nodes(old, new, Setting::default());
        comparison
    }

    fn nodes(&mut self, old: &'a Node, new: &'a Node, setting: Setting<'a>) {
        let is_alike = old.sort == new.sort && old.label == new.label && old.size + new.size > 2;
        let may_be_equivalent =
            matches!(old.sort, Sort::Function | Sort::Lambda | Sort::Loop | Sort::If | Sort::Member)
                || !is_alike;
        let (before, after) = (std::slice::from_ref(old), std::slice::from_ref(new));
        if old == new {
        } else if may_be_equivalent && are_equivalent(self.language, before, after) {
            self.found.push((Difference::Restructured, setting));
        } else if is_alike && !wraps(old, new) && !wraps(new, old) {
            self.children(old, new, setting);
        } else {
            self.found.push((Difference::Replaced(old, new), setting));
        }
    }

    fn children(&mut self, old: &'a Node, new: &'a Node, setting: Setting<'a>) {
        let (before, after) = (&old.children, &new.children);
        let has_places = matches!(
            old.sort,
            Sort::If | Sort::Binary | Sort::Call | Sort::Member | Sort::Pair | Sort::Assignment
        );
        if old.is_ordered_pair() && before.iter().eq(after.iter().rev()) {
            return self.found.push((Difference::Reordered(&after[0]), setting.inside(new, 0)));
        }
        if has_places && before.len() == after.len() {
            let pairs = before.iter().zip(after).enumerate();
            return pairs.for_each(|(at, (one, other))| self.nodes(one, other, setting.inside(new, at)));
        }
        let partners = partners(before, after);
        let first_found = self.found.len();
        let mut latest = 0;
        for (at, node) in after.iter().enumerate() {
            let inside = setting.inside(new, at);
            let Some(partner) = partners[at] else {
                self.found.push((Difference::Added(node), inside));
                continue;
            };
            if partner < latest {
                self.found.push((Difference::Reordered(node), inside));
            }
            latest = latest.max(partner);
            self.nodes(&before[partner], node, inside);
        }
        let taken: FxHashSet<usize> = partners.into_iter().flatten().collect();
        let gone = before.iter().enumerate().filter(|(at, _)| !taken.contains(at));
        self.found.extend(gone.map(|(at, node)| (Difference::Removed(node), setting.inside(old, at))));
        if old.sort == Sort::Block && setting.in_function && are_equivalent(self.language, before, after) {
            self.found.truncate(first_found);
            self.found.push((Difference::Restructured, setting));
        }
    }
}

/// `total(a)` wraps `a`, and so does `a.total()`.
fn wraps(outer: &Node, inner: &Node) -> bool {
    outer.size > inner.size && inner.sort != Sort::Block && outer.holds(inner)
}

/// For each new sibling, the old one that it was: an equal one, else its namesake, else the most alike.
fn partners(before: &[Node], after: &[Node]) -> Vec<Option<usize>> {
    let (mut partners, mut taken) = (vec![None; after.len()], vec![false; before.len()]);
    let same_end = before.iter().rev().zip(after.iter().rev()).take_while(|(old, new)| old == new).count();
    for back in 1..=same_end {
        (partners[after.len() - back], taken[before.len() - back]) = (Some(before.len() - back), true);
    }
    let by_name = |node: &Node| {
        let is_named = !matches!(node.sort, Sort::Call | Sort::Member);
        node.name().filter(|_| is_named).map(|name| u64::from(name) << 8 | node.sort as u64)
    };
    for key in [|node: &Node| Some(node.hash), by_name] as [fn(&Node) -> Option<u64>; 2] {
        let mut waiting: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for at in (0..before.len()).rev().filter(|&at| !taken[at]) {
            key(&before[at]).into_iter().for_each(|key| waiting.entry(key).or_default().push(at));
        }
        for (node, partner) in after.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = key(node).and_then(|key| waiting.get_mut(&key)?.pop());
            partner.iter().for_each(|&at| taken[at] = true);
        }
    }
    let gone: Vec<usize> = (0..before.len()).filter(|&at| !taken[at]).collect();
    let came: Vec<usize> = (0..after.len()).filter(|&at| partners[at].is_none()).collect();
    if let ([old], [new]) = (&gone[..], &came[..])
        && (old == new || before[*old].sort == after[*new].sort)
        && before[*old].sort != Sort::Function
    {
        partners[*new] = Some(*old);
    } else if gone.len() * came.len() <= MAX_PAIRS {
        let mut pairs = likenesses(before, &gone, after, &came);
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, old, new) in pairs {
            if !taken[old] && partners[new].is_none() {
                (partners[new], taken[old]) = (Some(old), true);
            }
        }
    }
    partners
}

/// The pairs that share at least half of their leaves, with that share.
fn likenesses(before: &[Node], gone: &[usize], after: &[Node], came: &[usize]) -> Vec<(f32, usize, usize)> {
    let leaves = |node: &Node| {
        node.walk().filter(|it| it.children.is_empty()).map(|it| it.hash).collect::<FxHashSet<_>>()
    };
    let new_leaves: Vec<_> = came.iter().map(|&at| leaves(&after[at])).collect();
    let mut pairs = Vec::new();
    for &old in gone {
        let ours = leaves(&before[old]);
        for (&new, theirs) in came.iter().zip(&new_leaves) {
            let share = 2.0 * ours.intersection(theirs).count() as f32 / (ours.len() + theirs.len()) as f32;
            let is_swap = old == new && before[old].size + after[new].size == 2;
            pairs.extend((share >= 0.5 || is_swap).then_some((share, old, new)));
        }
    }
    pairs
}
