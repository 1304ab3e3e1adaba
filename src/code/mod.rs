//! What a file is, and what an edit to it means.

mod bag;
mod component;
mod diff;
mod edit;
mod file_name;
mod folders;
pub mod grammar;
mod header;
mod intent;
mod lex;
mod outline;
mod role;
pub mod routines;
mod summary;
pub mod syntax;
pub mod words;

pub use bag::Bag;
pub use edit::*;
pub use file_name::{FileName, module_name};
pub use intent::Intent;
pub use lex::Landmarks;
pub use outline::{Import, Outline};
pub use role::{Classifier, Place, Role};
pub use summary::{Counts, FileSummary};
