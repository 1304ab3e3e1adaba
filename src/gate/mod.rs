//! The CI gate: findings of any kind, and whether they let the work pass.

mod claims;
mod coverage;
mod expected;
mod features;
mod finding;
mod net;
mod outcome;
mod rates;
mod replays;
mod suite;

pub use claims::{of_claims, of_marks};
pub use coverage::{floors_unchecked, of_changed_lines, of_floor, of_proposed_floor};
pub use expected::ExpectedTests;
pub use features::{FeatureJudge, ensure_judged, hold_fixes_to_test_first};
pub use finding::{GateFinding, Level};
pub use net::{is_one_piece, lay_to_commits};
pub use outcome::GateOutcome;
pub use rates::{below_minimum, dropped};
pub use replays::{unnoticed, unproven};
pub use suite::{of_matrix, of_review};
