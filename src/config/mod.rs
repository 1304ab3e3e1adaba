//! Settings: the user's `testfirst.toml` on top of the embedded language presets.

mod agents;
mod area;
mod builtin;
mod check;
mod correction;
mod floor;
mod language;
mod location;
mod one_or_many;
mod pair_rule;
mod parse;
mod pattern;
mod policy;
mod presets;
mod queries;
mod settings;
mod trace;
mod verdict;

pub use agents::DeclaredAgents;
pub use builtin::{AGENTS, LAYOUT, VOCABULARY, embedded};
pub use check::{Check, Lesser, Percent};
pub use correction::{CommitName, Corrected, Correction, CorrectionReason};
pub use floor::Floor;
pub use language::{DocTests, Language, Quote};
pub use location::{FILE_NAME, name_among, path_in};
pub use pair_rule::PairRule;
pub use pattern::{Captured, Globs, NamePatterns, PairPattern, UserPattern};
pub use policy::Policy;
pub use presets::language_of;
pub use queries::NamedQuery;
pub use settings::*;
pub use trace::Trace;
pub use verdict::Verdict;
