//! Turns the bytes of a file into text.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

/// UTF-8, or UTF-16 after a byte-order mark. The mark is dropped, and bad bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    Ok(decode(&fs::read(path)?).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_saving_gives_the_same_text() {
        let text = "prix = \"9 € 🙂\"\r\n";
        let marked = format!("\u{feff}{text}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), marked.as_bytes(), &little[..], &big[..]] {
            assert_eq!(decode(bytes), text);
        }
    }

    #[test]
    fn a_bad_byte_costs_one_character() {
        assert_eq!(decode(b"caf\xe9 = 1"), "caf\u{fffd} = 1");
    }
}
