//! What a report is made of, before it becomes HTML or Markdown.

use crate::audit::Verdict;
use crate::render::chart::Chart;
use crate::render::text::plain;

pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Paragraph(Line),
    /// Small print.
    Note(Line),
    Chart(Chart),
    Table(Grid),
    Cards(Vec<Card>),
}

pub struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Line>>,
}

/// One thing to discuss, with its evidence.
pub struct Card {
    pub title: Line,
    pub reason: Line,
    pub facts: Vec<(&'static str, Line)>,
}

/// Text in several styles. Whatever goes in is shown as text.
#[derive(Clone, Default)]
pub struct Line {
    pub spans: Vec<Span>,
}

#[derive(Clone)]
pub struct Span {
    pub text: String,
    pub style: Style,
    pub link: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Strong,
    Code,
    /// Never broken, and set flush right when it starts a table's cell.
    Figure,
    Verdict(Verdict),
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { title: title.into(), blocks: blocks.into_iter().collect() }
    }
}

impl Block {
    pub fn text(line: impl Into<Line>) -> Self {
        Self::Paragraph(line.into())
    }

    pub fn note(line: impl Into<Line>) -> Self {
        Self::Note(line.into())
    }

    pub fn table<R: Into<Vec<Line>>>(header: &[&str], rows: impl IntoIterator<Item = R>) -> Self {
        let header = header.iter().map(|title| plain(title).into()).collect();
        Self::Table(Grid { header, rows: rows.into_iter().map(Into::into).collect() })
    }
}

impl Grid {
    pub fn holds_figures(&self, column: usize) -> bool {
        self.rows
            .first()
            .is_some_and(|row| matches!(row[column].spans[..], [Span { style: Style::Figure, .. }, ..]))
    }
}

impl Line {
    pub fn styled(text: &str, style: Style) -> Self {
        Self { spans: vec![Span { text: plain(text).into(), style, link: None }] }
    }

    pub fn code(text: &str) -> Self {
        Self::styled(text, Style::Code)
    }

    pub fn figure(value: impl ToString) -> Self {
        Self::styled(&value.to_string(), Style::Figure)
    }

    pub fn verdict(verdict: Verdict) -> Self {
        Self::styled(verdict.name(), Style::Verdict(verdict))
    }

    pub fn linked(mut self, link: Option<String>) -> Self {
        self.spans.iter_mut().for_each(|span| span.link.clone_from(&link));
        self
    }

    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.spans.extend(more.into().spans);
        self
    }
}

impl<T: AsRef<str>> From<T> for Line {
    fn from(text: T) -> Self {
        Self::styled(text.as_ref(), Style::Plain)
    }
}
