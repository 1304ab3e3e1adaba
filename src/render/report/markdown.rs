//! A report as Markdown that a forge renders, with the charts as files beside it.

use super::opening::Opening;
use super::page::{
    Block, Card, Conclusion, FeatureEntry, Grid, SIGNATURE, Section, Style, StyledSpan, StyledText,
};
use crate::render::text::markdown;

/// A forge stops rendering a much longer file.
const MOST_FEATURES: usize = 500;

pub fn page(opening: &Opening, sections: &[Section], features: &[FeatureEntry]) -> String {
    let mut parts = vec![
        format!("# Testing report: {}, {}", markdown(&opening.subject), markdown(&opening.period)),
        format!("**{}**", line(&opening.sentence)),
    ];
    parts.extend(opening.warnings.iter().map(|warning| format!("> {}", line(warning))));
    parts.extend(figures(opening));
    for section in sections {
        parts.push(format!("## {}", markdown(&section.title)));
        parts.extend(section.blocks.iter().map(block));
    }
    if !features.is_empty() {
        let row = |it: &FeatureEntry| {
            [StyledText::verdict(it.verdict), it.title.clone(), it.commit.clone(), it.aside.clone()]
        };
        let table = Block::table(
            &["Verdict", "Feature", "Commit", "Landed"],
            features.iter().take(MOST_FEATURES).map(row),
        );
        let title = match features.len() {
            all @ ..=MOST_FEATURES => format!("All {all}, newest first"),
            all => format!("The newest {MOST_FEATURES} of {all}"),
        };
        parts.extend([
            "## All features".into(),
            "index.html has the evidence for each.".into(),
            block(&Block::Fold(title, vec![table])),
        ]);
    }
    parts.push(format!("{SIGNATURE} {}.\n", env!("CARGO_PKG_VERSION")));
    parts.join("\n\n")
}

fn figures(opening: &Opening) -> Option<String> {
    let mut facts = Vec::new();
    if let Some(gauge) = &opening.gauge {
        facts.push(format!("- {}: **{}%** ({})", gauge.name, gauge.percent, line(&gauge.counts)));
        facts.extend(gauge.facts.iter().map(|(name, fact)| format!("- {}: {}", markdown(name), line(fact))));
    }
    let verdicts =
        opening.verdicts.iter().map(|(verdict, count)| count.clone().then(" ").then(verdict.name()));
    facts.extend(
        opening
            .verdicts
            .first()
            .map(|_| format!("- Verdicts: {}", line(&StyledText::joined(verdicts, ", ")))),
    );
    facts.extend(opening.order.iter().map(|order| format!("- {}", line(order))));
    (!facts.is_empty()).then(|| facts.join("\n"))
}

fn block(block: &Block) -> String {
    match block {
        Block::Paragraph(text) => line(text),
        Block::Note(text) => format!("> {}", line(text)),
        Block::Chart(chart) | Block::Picture(chart) => {
            format!("![{}]({})", markdown(&chart.title), chart.file_name)
        }
        Block::Table(grid) => table(grid),
        Block::Cards(cards) => cards.iter().map(card).collect::<Vec<_>>().join("\n"),
        Block::Conclusions(all) => {
            let one = |(at, it): (usize, &Conclusion)| {
                format!("{at}. {}\n   - Next: {}", line(&it.finding), line(&it.next))
            };
            (1..).zip(all).map(one).collect::<Vec<_>>().join("\n")
        }
        Block::Features(entries) => entries.iter().map(entry).collect::<Vec<_>>().join("\n"),
        Block::Fold(title, blocks) => {
            let inside = blocks.iter().map(self::block).collect::<Vec<_>>().join("\n\n");
            format!("<details><summary>{}</summary>\n\n{inside}\n\n</details>", markdown(title))
        }
    }
}

fn entry(entry: &FeatureEntry) -> String {
    let tags: String = entry.tags.iter().map(|tag| format!(", {tag}")).collect();
    let fact = |(name, lines): &(&str, Vec<StyledText>)| {
        format!("\n  - {name}: {}", lines.iter().map(line).collect::<Vec<_>>().join("<br>"))
    };
    let facts: String = entry.facts.iter().map(fact).collect();
    format!(
        "- {}{tags}: **{}** ({}){facts}",
        entry.verdict.name(),
        line(&entry.title).trim(),
        line(&entry.aside)
    )
}

fn table(grid: &Grid) -> String {
    let rule = |column| if grid.holds_figures(column) { "--:" } else { "---" }.to_owned();
    let columns = || (0..grid.header.len()).filter(|column| !grid.holds_bars(*column));
    let mut rows: Vec<Vec<String>> =
        vec![columns().map(|column| markdown(&grid.header[column])).collect(), columns().map(rule).collect()];
    rows.extend(grid.rows.iter().map(|row| columns().map(|column| line(&row[column])).collect()));
    rows.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect::<Vec<_>>().join("\n")
}

/// Each line starts with our own words, so that a path or a subject cannot start a heading or a list.
fn card(card: &Card) -> String {
    let facts = card.facts.iter().map(|(name, fact)| format!("\n  - {name}: {}", line(fact)));
    format!("- {}\n  - Why: {}{}", line(&card.title), line(&card.reason), facts.collect::<String>())
}

fn line(line: &StyledText) -> String {
    line.spans.iter().map(span).collect()
}

fn span(StyledSpan { text, style, link }: &StyledSpan) -> String {
    let shown = match style {
        _ if text.trim().is_empty() => text.clone(),
        Style::Code if !text.contains(['`', '|']) => format!("`{text}`"),
        Style::Strong => format!("**{}**", markdown(text.trim())),
        _ => markdown(text),
    };
    // Only the page can show the features behind a count.
    link.as_ref()
        .filter(|link| !link.starts_with('#'))
        .map(|link| format!("[{shown}]({link})"))
        .unwrap_or(shown)
}
