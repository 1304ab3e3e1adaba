//! What an edit to one file means: whether it changes behaviour, and what it is about.

mod content;
mod draft;
mod imports;
mod restructuring;
mod shape;
mod source;
mod test;

pub use content::Content;
pub use draft::{Draft, Elsewhere, mentions};
pub use imports::{IMPORT_BYTES, imported_names};
pub use shape::{Exemption, Shape};
pub use source::{SourceEdit, SourceTopic};
pub use test::TestEdit;
