//! Catches tests that were changed to pass.
//!
//! An [`edit::Edit`] holds the files of one commit before and after. `matching` pairs its test cases,
//! `checks` pairs their assertions, and each file in `rules` reads the result.

mod cache;
mod checks;
mod doubt;
mod edit;
mod fields;
mod finding;
mod gains;
mod later;
mod matching;
mod names;
mod net;
mod production;
mod review;
mod rules;
mod strictness;
mod surroundings;
mod tally;

pub use doubt::Doubt;
pub use finding::{ACCEPT_TRAILER, Finding, GuardRule, Review, Standing, Unread};
pub use net::review_request;
pub use review::{review_changes, review_commits, review_work};
