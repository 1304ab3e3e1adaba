//! The parts of a path as git writes it: relative, with `/` on every system.

/// The folder and the file's name. A file at the top has the folder "".
pub fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn file_name(path: &str) -> &str {
    split_path(path).1
}

pub fn folder_of(path: &str) -> &str {
    split_path(path).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_split_at_its_last_slash() {
        assert_eq!((folder_of("a/b/c.rs"), file_name("a/b/c.rs")), ("a/b", "c.rs"));
        assert_eq!((folder_of("c.rs"), file_name("c.rs")), ("", "c.rs"));
        assert_eq!(file_name("a\\b.rs"), "a\\b.rs");
    }
}
