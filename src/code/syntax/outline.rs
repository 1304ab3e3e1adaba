//! A file as words, comments and the few constructs that all languages share.

use std::ops::Range;

use super::framework::Framework;
use super::shape::Construct;
use super::word::Word;

/// A construct, as ranges of words. A part that it lacks is empty.
#[derive(Clone, Debug)]
pub struct WordSpan {
    pub shape: Construct,
    pub all: Range<usize>,
    /// The name defined, or the target assigned.
    pub name: Range<usize>,
    pub condition: Range<usize>,
    pub body: Range<usize>,
}

/// Where a word or a comment stands. Lines count from 1.
#[derive(Clone, Debug)]
pub struct Position {
    pub bytes: Range<usize>,
    pub line: usize,
    pub last_line: usize,
}

pub struct SyntaxOutline<'s> {
    pub source: &'s str,
    pub framework: &'static Framework,
    pub words: Vec<Word>,
    pub places: Vec<Position>,
    /// Ordered by first word; an outer span comes before those inside it.
    pub spans: Vec<WordSpan>,
    pub comments: Vec<Position>,
    /// The lines on which the grammar met something that it could not read.
    pub errors: Vec<usize>,
    /// The spans by shape and then by first word, each with the entry of its shape that holds it.
    by_shape: Vec<(usize, Option<usize>)>,
}

impl<'s> SyntaxOutline<'s> {
    pub fn empty(source: &'s str, framework: &'static Framework) -> Self {
        let (words, places, spans, comments, errors, by_shape) = Default::default();
        Self { source, framework, words, places, spans, comments, errors, by_shape }
    }

    /// To be called once all spans are known.
    pub fn index(&mut self) {
        self.by_shape = (0..self.spans.len()).map(|at| (at, None)).collect();
        self.by_shape.sort_by_key(|&(at, _)| (self.spans[at].shape, self.spans[at].all.start));
        for entry in 1..self.by_shape.len() {
            let span = &self.spans[self.by_shape[entry].0];
            let holder = self.outwards(span.shape, entry).find(|(_, outer)| outer.all.end > span.all.start);
            self.by_shape[entry].1 = holder.map(|(outer, _)| outer);
        }
    }

    /// The entry before `end` and those that hold it, as far as they have this shape.
    fn outwards(&self, shape: Construct, end: usize) -> impl Iterator<Item = (usize, &WordSpan)> {
        let entries = std::iter::successors(end.checked_sub(1), |&entry| self.by_shape[entry].1);
        entries
            .map(|entry| (entry, &self.spans[self.by_shape[entry].0]))
            .take_while(move |(_, span)| span.shape == shape)
    }

    fn entries_before(&self, shape: Construct, word: usize) -> usize {
        self.by_shape
            .partition_point(|&(at, _)| (self.spans[at].shape, self.spans[at].all.start) < (shape, word))
    }

    /// The spans of one shape that hold a word, innermost first.
    pub fn holding(&self, shape: Construct, word: usize) -> impl Iterator<Item = &WordSpan> {
        let outer = self.outwards(shape, self.entries_before(shape, word + 1)).map(|(_, span)| span);
        outer.filter(move |span| span.all.contains(&word))
    }

    /// The spans of one shape that start among these words.
    pub fn spans_in(
        &self,
        shape: Construct,
        words: &Range<usize>,
    ) -> impl Iterator<Item = &WordSpan> + use<'_, 's> {
        let first = self.entries_before(shape, words.start);
        let end = self.entries_before(shape, words.end).max(first);
        self.by_shape[first..end].iter().map(|&(at, _)| &self.spans[at])
    }

    pub fn all(&self, shape: Construct) -> impl Iterator<Item = &WordSpan> + use<'_, 's> {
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
        const LONGEST: usize = 1000;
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
