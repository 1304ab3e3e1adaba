//! How a rate moved from one period to another: in all, and group by group.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Direction, GroupKey, Measure, Member, Shift, Summary};

/// The features of two periods.
#[derive(Clone, Copy)]
pub struct TwoPeriods<'a> {
    pub before: &'a [Member],
    pub after: &'a [Member],
    pub is_fleet: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Movement {
    pub before: Summary,
    pub after: Summary,
    pub shift: Option<Shift>,
    /// The repositories that have a rate in one period only. The shift leaves them out, since one that
    /// joins or falls silent would pass for a trend.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GroupMovement {
    pub name: String,
    #[serde(flatten)]
    pub movement: Movement,
    /// The places of its features in the later period.
    #[serde(skip)]
    pub members: Vec<usize>,
}

impl Movement {
    pub fn direction(&self) -> Direction {
        self.shift.map_or(Direction::WithinNoise, |shift| shift.direction)
    }
}

impl GroupKey {
    /// The steepest fall beyond the noise comes first, and the rest keep their order. People are never ranked.
    pub(super) fn put_falls_first<T>(self, groups: &mut [T], shift: impl Fn(&T) -> Option<Shift>) {
        let fall = |group: &T| {
            shift(group).filter(|shift| shift.direction == Direction::Down && self != Self::Author)
        };
        groups.sort_by_key(|group| fall(group).map_or(0, |shift| shift.points));
    }
}

impl TwoPeriods<'_> {
    pub fn movement(self, measure: Measure) -> Movement {
        self.among(measure, self.before.iter().collect(), self.after.iter().collect())
    }

    pub fn by_group(self, key: GroupKey, measure: Measure) -> Vec<GroupMovement> {
        // Grouped together, so that an area is split alike on both sides.
        let both = [self.after, self.before].concat();
        let moved = |group: super::Group| {
            let (after, before): (Vec<usize>, Vec<usize>) =
                group.members.iter().partition(|at| **at < self.after.len());
            let side = |places: &[usize]| places.iter().map(|at| &both[*at]).collect();
            GroupMovement {
                name: group.name,
                movement: self.among(measure, side(&before), side(&after)),
                members: after,
            }
        };
        let mut groups: Vec<GroupMovement> =
            key.groups(&both, self.is_fleet).into_iter().map(moved).collect();
        key.put_falls_first(&mut groups, |group| group.movement.shift);
        groups
    }

    fn among(self, measure: Measure, before: Vec<&Member>, after: Vec<&Member>) -> Movement {
        let rated = |side: &[&Member]| -> BTreeSet<String> {
            let counted =
                side.iter().filter(|member| self.is_fleet && measure.rate(&member.summary).whole > 0);
            counted.map(|member| member.repository.clone()).collect()
        };
        let left_out: Vec<String> = rated(&before).symmetric_difference(&rated(&after)).cloned().collect();
        let sum = |side: &[&Member], without: &[String]| -> Summary {
            side.iter()
                .filter(|member| !without.contains(&member.repository))
                .map(|member| member.summary)
                .sum()
        };
        let [old, new] = [&before, &after].map(|side| measure.rate(&sum(side, &left_out)));
        Movement {
            before: sum(&before, &[]),
            after: sum(&after, &[]),
            shift: Shift::between(old, new),
            left_out,
        }
    }
}
