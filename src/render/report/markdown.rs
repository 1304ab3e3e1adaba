//! A report as Markdown that a forge renders, with the charts as files beside it.

use super::SIGNATURE;
use super::opening::{Opening, Tile};
use super::page::{Block, Card, Grid, Line, Section, Span, Style};
use crate::render::text::markdown;

pub fn page(opening: &Opening, sections: &[Section]) -> String {
    let mut parts = vec![
        format!("# Test-first report: {}, {}", markdown(&opening.subject), markdown(&opening.period)),
        format!("**{}**", opening.sentence),
        block(&rates(opening)),
    ];
    parts.extend(opening.blocks.iter().map(block));
    for section in sections {
        parts.push(format!("## {}", markdown(&section.title)));
        parts.extend(section.blocks.iter().map(block));
    }
    parts.push(format!("{SIGNATURE} {}.\n", env!("CARGO_PKG_VERSION")));
    parts.join("\n\n")
}

fn rates(opening: &Opening) -> Block {
    let row = |tile: &Tile| {
        let mut row = vec![Line::from(tile.name), Line::styled(&tile.rate.to_string(), Style::Strong)];
        if let Some(previous) = tile.previous {
            row.extend([
                previous.to_string().into(),
                tile.shift().map(|(words, _)| words).unwrap_or_default().into(),
            ]);
        }
        row
    };
    let mut header = vec!["Rate", &opening.period];
    header.extend(opening.previous_period.iter().flat_map(|period| [period, "Change"]));
    Block::table(&header, opening.tiles.iter().map(row))
}

fn block(block: &Block) -> String {
    match block {
        Block::Paragraph(text) => line(text),
        Block::Note(text) => format!("> {}", line(text)),
        Block::Chart(chart) => format!("![{}]({})", markdown(&chart.title), chart.file_name),
        Block::Table(grid) => table(grid),
        Block::Cards(cards) => cards.iter().map(card).collect::<Vec<_>>().join("\n"),
    }
}

fn table(grid: &Grid) -> String {
    let rule = |column| if grid.holds_figures(column) { "--:" } else { "---" }.to_owned();
    let mut rows: Vec<Vec<String>> = vec![
        grid.header.iter().map(|title| markdown(title)).collect(),
        (0..grid.header.len()).map(rule).collect(),
    ];
    rows.extend(grid.rows.iter().map(|row| row.iter().map(line).collect()));
    rows.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect::<Vec<_>>().join("\n")
}

/// Each line starts with our own words, so that a path or a subject cannot start a heading or a list.
fn card(card: &Card) -> String {
    let facts = card.facts.iter().map(|(name, fact)| format!("\n  - {name}: {}", line(fact)));
    format!("- {}\n  - Why: {}{}", line(&card.title), line(&card.reason), facts.collect::<String>())
}

fn line(line: &Line) -> String {
    line.spans.iter().map(span).collect()
}

fn span(Span { text, style, link }: &Span) -> String {
    let shown = match style {
        _ if text.trim().is_empty() => text.clone(),
        Style::Code if !text.contains(['`', '|']) => format!("`{text}`"),
        Style::Strong => format!("**{}**", markdown(text.trim())),
        _ => markdown(text),
    };
    link.as_ref().map(|link| format!("[{shown}]({link})")).unwrap_or(shown)
}
