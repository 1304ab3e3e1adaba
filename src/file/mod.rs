//! Paths, bytes to text, and writes that cannot leave half a file.

mod path;
mod text;
mod write;

pub use path::{file_name, folder_of, split_path};
pub use text::{decode, read_text};
pub use write::write;
