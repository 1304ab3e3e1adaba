//! What an edit to one file means: whether it changes behaviour, and what it is about.

mod behaviour;
mod callers;
mod certain;
mod changed;
mod content;
mod doc_examples;
mod doc_test;
mod draft;
mod elsewhere;
mod exemption;
mod imports;
mod kind;
mod plain;
mod rewrite;
mod shape;
mod source;
mod syntax;
mod test;
#[cfg(test)]
mod tests;
mod version;

pub use changed::ChangedWords;
pub use content::EditContent;
pub use draft::{Draft, mentions};
pub use elsewhere::Elsewhere;
pub use exemption::Exemption;
pub use imports::{IMPORT_BYTES, imported_names};
pub use kind::ChangeKind;
pub use plain::DISPUTED;
pub use shape::Shape;
pub use source::{SourceEdit, SourceTopic};
pub use test::TestEdit;
