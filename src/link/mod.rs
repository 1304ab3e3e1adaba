//! Which tests belong to which change, and which commits belong together.

mod candidates;
mod closeness;
mod evidence;
mod expected;
mod fit;
mod odds;
mod order;
mod pairing;
mod plain;
mod proposal;
mod rarity;
mod rule;
#[cfg(test)]
mod tests;

pub use closeness::Bond;
pub use evidence::{At, Order, WEEK};
pub use expected::expected_tests;
pub use order::Link;
pub use pairing::{Pair, pair_files};
use rayon::prelude::*;
pub use rule::{Rule, Rules};

use crate::config::Settings;
use crate::mine::Step;
use crate::model;

/// Steps are swept in runs, each on one thread. No result depends on where a run begins.
const MAX_RUN: usize = 2048;
/// A link with lower log-odds than this is not worth remembering.
pub const FAINTEST: f32 = -4.0;

pub struct Links {
    /// The test that decides each change that has one, sorted by change.
    pub deciding: Vec<Link>,
    /// For each change and order, the likeliest test, whether it stands or not. Sorted by change.
    likeliest: Vec<Link>,
    pub bonds: Vec<Bond>,
}

impl Links {
    pub fn considered(&self, change: At) -> &[Link] {
        let start = self.likeliest.partition_point(|link| link.change < change);
        &self.likeliest
            [start..start + self.likeliest[start..].iter().take_while(|it| it.change == change).count()]
    }

    pub fn of(&self, change: At) -> Option<&Link> {
        self.deciding
            .binary_search_by_key(&change, |link| link.change)
            .ok()
            .map(|found| &self.deciding[found])
    }
}

pub fn link(steps: &[Step], settings: &Settings) -> Links {
    let (fits, bonds) = sweep(steps, settings);
    let mut links = order::weigh(steps, &fits, |link, _| (link.odds > FAINTEST).then_some(link));
    links.par_sort_by(|one, other| {
        (one.change, one.order).cmp(&(other.change, other.order)).then(other.odds.total_cmp(&one.odds))
    });
    let deciding = order::decide(steps, &links);
    links.dedup_by_key(|link| (link.change, link.order));
    Links { deciding, likeliest: links, bonds }
}

/// Every possible link of the changes that are `wanted`, with its signals. This is for the fit.
pub fn measure(
    steps: &[Step],
    settings: &Settings,
    is_wanted: impl Fn(At) -> bool + Sync,
) -> Vec<(Link, Vec<(model::Link, f32)>)> {
    order::weigh(steps, &sweep(steps, settings).0, |link, signals| {
        is_wanted(link.change).then_some((link, signals))
    })
}

fn sweep(steps: &[Step], settings: &Settings) -> (Vec<Vec<evidence::Fit>>, Vec<Bond>) {
    let run_length = steps.len().div_ceil(rayon::current_num_threads()).clamp(128, MAX_RUN);
    let sweep = |start: usize| {
        let run = start..steps.len().min(start + run_length);
        let index = candidates::Index::new(steps, run.clone(), settings);
        let mut rarity = rarity::Rarity::before(steps, start);
        let mut closeness = closeness::Sweep::before(steps, start);
        let (mut fits, mut bonds) = (Vec::new(), Vec::new());
        for at in run {
            index.fits(at, &rarity, &mut fits);
            closeness.bonds(at, &rarity, &mut bonds);
            rarity.pass(at);
        }
        (fits, bonds)
    };
    let (fits, bonds): (Vec<_>, Vec<_>) =
        (0..steps.len()).into_par_iter().step_by(run_length).map(sweep).unzip();
    (fits, bonds.concat())
}
