//! Adds our lines to a user's text file between two markers, and takes them out again.

use std::ops::Range;

use anyhow::{Result, bail};

pub struct Markers {
    begin: &'static str,
    end: &'static str,
}

pub const MARKDOWN: Markers = Markers { begin: "<!-- testfirst:begin -->", end: "<!-- testfirst:end -->" };
pub const SHELL: Markers = Markers { begin: "# testfirst:begin", end: "# testfirst:end" };

impl Markers {
    /// `text` with `lines` in place of an earlier block, or else at byte `at`.
    pub fn insert(&self, text: &str, lines: &str, at: usize) -> Result<String> {
        let gap = if at == 0 { "" } else { "\n" };
        let mut block = format!("{}\n{lines}{}\n", self.begin, self.end);
        let place = self.find(text)?.unwrap_or_else(|| {
            block.insert_str(0, gap);
            at..at
        });
        let block = if text.contains("\r\n") { block.replace('\n', "\r\n") } else { block };
        Ok([&text[..place.start], &block, &text[place.end..]].concat())
    }

    pub fn remove(&self, text: &str) -> Result<String> {
        let Some(place) = self.find(text)? else { return Ok(text.into()) };
        let (head, tail) = (&text[..place.start], &text[place.end..]);
        let without_gap = head.strip_suffix("\r\n").or(head.strip_suffix('\n')).unwrap_or(head);
        let would_join_lines = !tail.is_empty() && !without_gap.ends_with('\n');
        Ok([if would_join_lines { head } else { without_gap }, tail].concat())
    }

    pub fn is_in(&self, text: &str) -> bool {
        text.contains(self.begin)
    }

    fn find(&self, text: &str) -> Result<Option<Range<usize>>> {
        match (text.find(self.begin), text.find(self.end)) {
            (None, None) => Ok(None),
            (Some(begin), Some(end)) if begin < end => {
                Ok(Some(begin..text[end..].find('\n').map_or(text.len(), |line| end + line + 1)))
            }
            _ => bail!("`{}` and `{}` do not pair up; correct or remove them", self.begin, self.end),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inserting_is_repeatable_and_removing_restores_any_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let line_end = ["\n", "\r\n"][random.usize(..2)];
            let text: String =
                (0..random.usize(..6)).map(|_| ["é", " ", line_end][random.usize(..3)]).collect();
            let once = MARKDOWN.insert(&text, "rule\n", text.len()).unwrap();
            assert_eq!(MARKDOWN.insert(&once, "rule\n", once.len()).unwrap(), once);
            assert_eq!(MARKDOWN.remove(&once).unwrap(), text);
        }
    }

    #[test]
    fn half_a_block_is_refused() {
        assert!(SHELL.remove("# testfirst:begin\nmine\n").is_err());
    }
}
