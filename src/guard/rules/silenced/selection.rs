//! Which test files a runner's commands and lists take in.

use super::lines::{KNOWN, SettingLine};

/// Whether a path, a glob or a regular expression could pick a file: its plain pieces occur in order.
pub fn picks(pattern: &str, path: &str) -> bool {
    // `tests.test_tax` is a Python module.
    if path.strip_suffix(".py").is_some_and(|module| module.replace('/', ".") == pattern) {
        return true;
    }
    let pattern = pattern
        .split("::")
        .next()
        .unwrap_or(pattern)
        .replace("<rootDir>", "")
        .replace("\\\\", "\\")
        .replace("\\.", ".")
        .replace('\\', "/");
    let mut depth = 0;
    let outside_groups = pattern.chars().map(|c| {
        let was_inside = depth > 0;
        depth += i32::from("({[".contains(c)) - i32::from(")}]".contains(c));
        if was_inside || depth > 0 { '*' } else { c }
    });
    let plain: String = outside_groups.collect::<String>().replace("...", "*").replace(".*", "*");
    let mut rest = path;
    let pieces =
        plain.split(['*', '?', '+', '^', '$', '@', '/']).filter(|piece| !piece.trim_matches('.').is_empty());
    pieces.into_iter().all(|piece| find_piece(rest, piece, &plain).map(|end| rest = &rest[end..]).is_some())
}

/// Where a piece ends in a path. With no wildcard beside it, it must be a whole name.
fn find_piece(path: &str, piece: &str, pattern: &str) -> Option<usize> {
    let is_whole = pattern.split('/').any(|part| part == piece);
    let fits = |&(at, _): &(usize, &str)| {
        let (before, after) = (&path[..at], &path[at + piece.len()..]);
        !is_whole
            || ((before.is_empty() || before.ends_with('/'))
                && (after.is_empty() || after.starts_with(['/', '.'])))
    };
    path.match_indices(piece).find(fits).map(|(at, _)| at + piece.len())
}

/// The arguments of a command that name tests. With none, it runs them all.
pub fn named_tests<'l>(command: &'l SettingLine, tests: &[&str]) -> Vec<&'l str> {
    let arguments = command.arguments();
    if arguments.iter().any(|word| word.contains(['$', '%']) && !word.starts_with('-')) {
        return Vec::new();
    }
    let is_value = |at: usize| at > 0 && KNOWN.takes_value.matches(arguments[at - 1]);
    let plain = (0..arguments.len())
        .filter(|&at| !arguments[at].starts_with('-') && !is_value(at))
        .map(|at| arguments[at]);
    plain.filter(|word| !word.is_empty() && tests.iter().any(|test| picks(word, test))).collect()
}
