//! A file as words, comments and the few constructs that all languages share.

use std::ops::Range;

use super::framework::Framework;
use super::shape::Shape;
use super::word::Word;

/// A construct, as ranges of words. A part that it lacks is empty.
#[derive(Clone, Debug)]
pub struct Span {
    pub shape: Shape,
    pub all: Range<usize>,
    /// The name defined, or the target assigned.
    pub name: Range<usize>,
    pub condition: Range<usize>,
    pub body: Range<usize>,
}

/// Where a word or a comment stands. Lines count from 1.
#[derive(Clone, Debug)]
pub struct Place {
    pub bytes: Range<usize>,
    pub line: usize,
    pub last_line: usize,
}

pub struct Outline<'s> {
    pub source: &'s str,
    pub framework: &'static Framework,
    pub words: Vec<Word>,
    pub places: Vec<Place>,
    /// Ordered by first word; an outer span comes before those inside it.
    pub spans: Vec<Span>,
    pub comments: Vec<Place>,
    /// The lines on which the grammar met something that it could not read.
    pub errors: Vec<usize>,
}

impl Outline<'_> {
    /// The spans of one shape that start among these words.
    pub fn spans_in(&self, shape: Shape, words: &Range<usize>) -> impl Iterator<Item = &Span> + use<'_> {
        let first = self.spans.partition_point(|span| span.all.start < words.start);
        let end = self.spans.partition_point(|span| span.all.start < words.end).max(first);
        self.spans[first..end].iter().filter(move |span| span.shape == shape)
    }

    pub fn all(&self, shape: Shape) -> impl Iterator<Item = &Span> + use<'_> {
        self.spans_in(shape, &(0..self.words.len()))
    }

    pub fn line(&self, word: usize) -> usize {
        self.places.get(word).map_or(1, |place| place.line)
    }

    pub fn bytes(&self, words: &Range<usize>) -> Range<usize> {
        match self.places.get(words.clone()) {
            Some([first, .., last]) => first.bytes.start..last.bytes.end.max(first.bytes.start),
            Some([only]) => only.bytes.clone(),
            _ => 0..0,
        }
    }

    /// The source of these words on one line, cut short if it is long.
    pub fn quote(&self, words: &Range<usize>) -> String {
        const LONGEST: usize = 160;
        let mut text = String::new();
        let Range { start, end } = self.bytes(words);
        let start = start - usize::from(self.source[..start].ends_with('$'));
        for part in self.source.get(start..end).unwrap_or_default().split_whitespace() {
            text.extend([if text.is_empty() { "" } else { " " }, part]);
            if text.len() > LONGEST {
                return format!("{}…", &text[..text.floor_char_boundary(LONGEST)]);
            }
        }
        text
    }

    /// The position of a run that was cut from [`Self::words`].
    pub fn range_of(&self, part: &[Word]) -> Range<usize> {
        let start = part.first().and_then(|first| self.words.element_offset(first));
        start.map_or(0..0, |start| start..start + part.len())
    }
}
