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
mod rarity;
mod rule;
mod suit;

pub use closeness::Bond;
pub use expected::expected_tests;
pub use order::{Link, Order};
pub use pairing::{Pair, pair_files};
use rayon::prelude::*;
pub use rule::{Rule, Rules};

use crate::code::when;
use crate::config::Settings;
use crate::mine::Step;

/// How far apart in time a test and its change may be, in seconds.
pub const WEEK: i64 = 7 * 86_400;
/// Steps are swept in runs, each on one thread. No result depends on where a run begins.
const MAX_RUN: usize = 2048;

/// One file of one step.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct At {
    pub step: usize,
    pub file: usize,
}

pub struct Links {
    /// The test that decides each change that has one, sorted by change.
    pub deciding: Vec<Link>,
    pub bonds: Vec<Bond>,
}

impl Links {
    pub fn of(&self, change: At) -> Option<&Link> {
        self.deciding
            .binary_search_by_key(&change, |link| link.change)
            .ok()
            .map(|found| &self.deciding[found])
    }
}

pub fn link(steps: &[Step], settings: &Settings) -> Links {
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
    Links { deciding: order::decide(steps, &fits), bonds: bonds.concat() }
}
