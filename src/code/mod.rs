//! What a file is, and what an edit to it means.

mod folders;
mod header;
mod role;
pub mod syntax;

pub use role::{Classifier, Place, Role};
