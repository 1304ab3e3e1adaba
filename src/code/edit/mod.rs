//! What an edit to one file means: whether it changes behaviour, and what it is about.

mod behaviour;
mod callers;
mod content;
mod doc_test;
mod draft;
mod imports;
mod plain;
mod rewrite;
mod shape;
mod source;
mod test;

pub use content::Content;
pub use draft::{Draft, Elsewhere, mentions};
pub use imports::{IMPORT_BYTES, imported_names};
pub use shape::{Exemption, Shape};
pub use source::{SourceEdit, SourceTopic};
pub use test::TestEdit;
