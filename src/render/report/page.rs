//! What a report is made of, before it becomes HTML or Markdown.

use crate::audit::{Direction, Shift, Summary, Verdict};
use crate::render::chart::Chart;
use crate::render::rates;
use crate::render::text::plain;

/// Both pages hold this, which tells them from files that are not ours to replace.
pub const SIGNATURE: &str = "Made by testfirst";

pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Paragraph(StyledText),
    /// Small print.
    Note(StyledText),
    Chart(Chart),
    Table(Grid),
    /// A chart for Markdown alone. On the page, the table after it draws its own bars.
    Picture(Chart),
    Cards(Vec<Card>),
    Conclusions(Vec<Conclusion>),
    Features(Vec<FeatureEntry>),
    /// Blocks that a reader unfolds, under a title.
    Fold(String, Vec<Block>),
}

pub struct Conclusion {
    pub finding: StyledText,
    pub next: StyledText,
}

/// A feature's line, and the evidence that it unfolds to.
pub struct FeatureEntry {
    /// Its place among the report's features.
    pub at: usize,
    pub verdict: Verdict,
    pub title: StyledText,
    pub commit: StyledText,
    pub tags: Vec<&'static str>,
    /// Small print beside the title.
    pub aside: StyledText,
    pub facts: Vec<(&'static str, Vec<StyledText>)>,
}

pub struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<StyledText>>,
}

/// One thing to discuss, with its evidence.
pub struct Card {
    pub title: StyledText,
    pub reason: StyledText,
    pub facts: Vec<(&'static str, StyledText)>,
}

/// Text in several styles. Whatever goes in is shown as text.
#[derive(Clone, Default)]
pub struct StyledText {
    pub spans: Vec<StyledSpan>,
}

#[derive(Clone)]
pub struct StyledSpan {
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
    Quiet,
    Verdict(Verdict),
    Shift(Direction),
    /// The shares of the verdicts, which only the page can draw.
    Bar(Summary),
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { title: title.into(), blocks: blocks.into_iter().collect() }
    }

    pub fn anchor(title: &str) -> String {
        title.to_lowercase().replace([',', '?'], "").replace(' ', "-")
    }

    /// To the section with this title.
    pub fn link(title: &str) -> String {
        format!("#{}", Self::anchor(title))
    }
}

impl Block {
    pub fn text(line: impl Into<StyledText>) -> Self {
        Self::Paragraph(line.into())
    }

    pub fn note(line: impl Into<StyledText>) -> Self {
        Self::Note(line.into())
    }

    pub fn table<R: Into<Vec<StyledText>>>(header: &[&str], rows: impl IntoIterator<Item = R>) -> Self {
        let header = header.iter().map(|title| plain(title).into()).collect();
        Self::Table(Grid { header, rows: rows.into_iter().map(Into::into).collect() })
    }
}

impl Grid {
    pub fn holds_bars(&self, column: usize) -> bool {
        self.rows
            .first()
            .is_some_and(|row| matches!(row[column].spans[..], [StyledSpan { style: Style::Bar(_), .. }]))
    }

    pub fn holds_figures(&self, column: usize) -> bool {
        self.rows
            .first()
            .is_some_and(|row| matches!(row[column].spans[..], [StyledSpan { style: Style::Figure, .. }, ..]))
    }
}

impl StyledText {
    pub fn styled(text: &str, style: Style) -> Self {
        Self { spans: vec![StyledSpan { text: plain(text).into(), style, link: None }] }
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

    pub fn shift(shift: Shift) -> Self {
        Self::styled(&rates::shift(shift), Style::Shift(shift.direction))
    }

    pub fn joined(lines: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        lines.into_iter().reduce(|all, next| all.then(separator).then(next)).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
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

impl<T: AsRef<str>> From<T> for StyledText {
    fn from(text: T) -> Self {
        Self::styled(text.as_ref(), Style::Plain)
    }
}
