//! Rows and columns, written as a terminal table, Markdown, CSV or JSON Lines.

use std::io::{self, Write};

use comfy_table::{Attribute, Color, ContentArrangement, Table, presets};
use serde_json::Value;

use super::text;
use crate::table::{Table as Columns, Values};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Good,
    Warning,
    Bad,
    Quiet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum CellKind {
    #[default]
    Empty,
    Text,
    /// A number or a truth value.
    Literal,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    text: String,
    kind: CellKind,
    tone: Option<Tone>,
}

impl Cell {
    pub fn number(value: impl ToString) -> Self {
        Self { text: value.to_string(), kind: CellKind::Literal, tone: None }
    }

    /// Text that a terminal shows in colour.
    pub fn toned(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), kind: CellKind::Text, tone: Some(tone) }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), kind: CellKind::Text, tone: None }
    }
}

pub struct Sheet {
    header: Vec<String>,
    unbroken: &'static [usize],
    essential: usize,
    pub rows: Vec<Vec<Cell>>,
}

/// An answer for people: a sheet, which is left out if it has no rows, between lines of text.
pub struct Prose {
    pub above: Vec<String>,
    pub sheet: Sheet,
    pub below: Vec<String>,
}

impl Sheet {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
            unbroken: &[],
            essential: usize::MAX,
        }
    }

    /// Columns that a narrow terminal must not wrap.
    pub fn unbroken(self, columns: &'static [usize]) -> Self {
        Self { unbroken: columns, ..self }
    }

    /// A terminal too narrow for all columns shows only the first `count`.
    pub fn essential(self, count: usize) -> Self {
        Self { essential: count, ..self }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// `cells` has one for each row.
    pub fn add_column(&mut self, title: String, cells: impl IntoIterator<Item = Cell>) {
        self.header.push(title);
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }

    /// Fitted and coloured on a terminal. In a pipe nothing is cut, wrapped or coloured.
    pub fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new();
        table.load_style(presets::UTF8_FULL_CONDENSED);
        if table.is_tty() {
            table.set_content_arrangement(ContentArrangement::Dynamic);
        }
        let bold = |title: &String| comfy_table::Cell::new(text::plain(title)).add_attribute(Attribute::Bold);
        table.set_header(self.header.iter().map(bold));
        table.add_rows(self.rows.iter().map(|row| row.iter().map(terminal_cell)));
        for (_, column) in table.column_iter_mut().enumerate().filter(|(at, _)| self.unbroken.contains(at)) {
            column.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
        }
        if self.essential < self.header.len() && table.is_tty() {
            let needed: usize =
                table.column_max_content_widths().iter().map(|width| usize::from(*width) + 3).sum();
            if table.width().is_some_and(|width| needed >= width.into()) {
                table.column_iter_mut().skip(self.essential).for_each(|column| {
                    column.set_constraint(comfy_table::ColumnConstraint::Hidden);
                });
            }
        }
        writeln!(out, "{table}")
    }

    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let line = |cells: &mut dyn Iterator<Item = &String>| {
            cells.map(|cell| text::markdown(cell)).collect::<Vec<_>>().join(" | ")
        };
        writeln!(out, "| {} |\n|{}", line(&mut self.header.iter()), "---|".repeat(self.header.len()))?;
        self.rows
            .iter()
            .try_for_each(|row| writeln!(out, "| {} |", line(&mut row.iter().map(|cell| &cell.text))))
    }

    pub fn write_table_between(
        &self,
        above: &[String],
        below: &[String],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        above.iter().try_for_each(|line| writeln!(out, "{}", text::plain(line)))?;
        if !self.rows.is_empty() {
            write!(out, "{}", if above.is_empty() { "" } else { "\n" })?;
            self.write_table(out)?;
        }
        below.iter().try_for_each(|line| writeln!(out, "{}", text::plain(line)))
    }

    /// The first line `above` is a heading.
    pub fn write_markdown_between(
        &self,
        above: &[String],
        below: &[String],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let paragraphs = |lines: &[String]| -> String {
            lines
                .iter()
                .filter(|line| !line.is_empty())
                .map(|line| text::markdown(line.trim()) + "\n\n")
                .collect()
        };
        write!(out, "{}{}", if above.is_empty() { "" } else { "## " }, paragraphs(above))?;
        if !self.rows.is_empty() {
            self.write_markdown(out)?;
            writeln!(out)?;
        }
        write!(out, "{}", paragraphs(below))
    }

    /// Each row as a JSON object, with exact values.
    pub fn objects(&self) -> impl Iterator<Item = Value> {
        let value = |cell: &Cell| match cell.kind {
            CellKind::Empty => Value::Null,
            CellKind::Text => cell.text.as_str().into(),
            // JSON has no word for an infinite or undefined number.
            CellKind::Literal => cell.text.parse().unwrap_or_default(),
        };
        self.rows.iter().map(move |row| self.header.iter().cloned().zip(row.iter().map(value)).collect())
    }

    pub fn write_json_lines(&self, out: &mut dyn Write) -> io::Result<()> {
        self.objects().try_for_each(|row| writeln!(out, "{row}"))
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        // All text is quoted, since `;` separates cells in some locales.
        let mut writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
        writer.write_record(self.header.iter().map(|title| text::spreadsheet(title).into_owned()))?;
        let field = |cell: &Cell| {
            if cell.kind == CellKind::Literal {
                cell.text.clone()
            } else {
                text::spreadsheet(&cell.text).into_owned()
            }
        };
        for row in &self.rows {
            writer.write_record(row.iter().map(field))?;
        }
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }
}

impl From<Columns> for Sheet {
    fn from(table: Columns) -> Self {
        fn cells<T>(values: Vec<Option<T>>, cell: impl Fn(T) -> Cell) -> Vec<Cell> {
            values.into_iter().map(|value| value.map(&cell).unwrap_or_default()).collect()
        }
        let mut sheet = Self::new(table.columns.iter().map(|column| &column.name));
        for column in table.columns {
            let cells = match column.values {
                Values::Text(values) => cells(values, Cell::from),
                Values::Integer(values) => cells(values, Cell::number),
                Values::Decimal(values) => cells(values, Cell::number),
                Values::Flag(values) => cells(values, Cell::number),
                Values::Time(values) => {
                    cells(values, |time| time.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true).into())
                }
            };
            sheet.rows.resize_with(cells.len(), || Vec::with_capacity(sheet.header.len()));
            sheet.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
        sheet
    }
}

fn terminal_cell(cell: &Cell) -> comfy_table::Cell {
    let mut shown = comfy_table::Cell::new(text::plain(&cell.text));
    if cell.kind == CellKind::Literal {
        shown = shown.set_alignment(comfy_table::CellAlignment::Right);
    }
    match cell.tone.filter(|_| std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())) {
        Some(Tone::Good) => shown.fg(Color::Green),
        Some(Tone::Warning) => shown.fg(Color::Yellow),
        Some(Tone::Bad) => shown.fg(Color::Red),
        Some(Tone::Quiet) => shown.fg(Color::DarkGrey),
        None => shown,
    }
}
