//! What a file is, and what an edit to it means.

mod bag;
mod edit;
mod file_name;
mod folders;
pub mod grammar;
mod header;
mod intent;
mod lex;
mod role;
pub mod routines;
mod summary;
pub mod syntax;
pub mod words;

pub use bag::Bag;
pub use edit::*;
pub use file_name::FileName;
pub use intent::Intent;
pub use lex::Landmarks;
pub use role::{Classifier, Place, Role};
pub use summary::{Counts, FileSummary};

/// What a sign adds to a score.
pub fn when(holds: bool, weight: f32) -> f32 {
    if holds { weight } else { 0.0 }
}
