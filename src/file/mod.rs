//! Bytes to text, and writes that cannot leave half a file.

mod text;
mod write;

pub use text::{decode, read_text};
pub use write::write;
