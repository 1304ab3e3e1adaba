//! A rate period by period, in all or for each group.

use serde::Serialize;

use super::{Audit, Digest, GroupKey, Headline, Measure, Member, Movement, Period, Shift, TwoPeriods, Unit};

pub struct Trend {
    pub headline: Headline,
    pub periods: Vec<Period>,
    audits_are_many: bool,
}

#[derive(Serialize)]
pub struct GroupTrend {
    pub name: String,
    pub periods: Vec<Period>,
    /// Between the same two periods as the whole trend's.
    pub shift: Option<Shift>,
}

impl Trend {
    pub fn of(audits: &[Audit], unit: Unit, asked: Option<Measure>) -> Self {
        let total = Digest::of(audits);
        let newest = audits.iter().map(|audit| audit.newest).max().unwrap_or_default();
        Self {
            headline: total.headline(asked),
            audits_are_many: total.is_fleet,
            periods: unit.periods(&audits[0].window, total.members, newest),
        }
    }

    /// The places of the periods that have a rate.
    pub fn rated(&self) -> Vec<usize> {
        (0..self.periods.len())
            .filter(|at| self.headline.measure.rate(&self.periods[*at].summary).whole > 0)
            .collect()
    }

    /// The last two periods that have a rate.
    pub fn latest(&self) -> Option<[usize; 2]> {
        self.rated().last_chunk().copied()
    }

    pub fn movement(&self) -> Option<Movement> {
        self.movement_in(&self.periods)
    }

    fn movement_in(&self, periods: &[Period]) -> Option<Movement> {
        let [before, after] = self.latest()?.map(|at| &periods[at].members[..]);
        Some(TwoPeriods { before, after, is_fleet: self.audits_are_many }.movement(self.headline.measure))
    }

    /// Those that fell come first, except among people.
    pub fn by_group(&self, key: GroupKey) -> Vec<GroupTrend> {
        let placed = self
            .periods
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.members.iter().map(move |member| (at, member.clone())));
        let (homes, members): (Vec<usize>, Vec<Member>) = placed.unzip();
        let empty = |period: &Period| Period {
            period: period.period.clone(),
            summary: Default::default(),
            members: Vec::new(),
            ..*period
        };
        let trend = |group: super::Group| {
            let mut periods: Vec<Period> = self.periods.iter().map(empty).collect();
            for at in group.members {
                let period = &mut periods[homes[at]];
                period.summary = [period.summary, members[at].summary].into_iter().sum();
                period.members.push(members[at].clone());
            }
            GroupTrend {
                name: group.name,
                shift: self.movement_in(&periods).and_then(|it| it.shift),
                periods,
            }
        };
        let mut groups: Vec<GroupTrend> =
            key.groups(&members, self.audits_are_many).into_iter().map(trend).collect();
        key.put_falls_first(&mut groups, |group| group.shift);
        groups
    }
}
