//! Reads the sources, classes and lines of Cobertura XML.

use anyhow::{Context, Result, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Entry, Lines, note};

pub fn read(text: &str) -> Result<Vec<Entry>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut sources, mut entries, mut depth): (Vec<String>, Vec<Entry>, usize) = Default::default();
    loop {
        match reader.read_event().context("it is not well-formed XML; make the report again")? {
            Event::Start(tag) if tag.name().as_ref() == "source" => {
                let escaped = reader.read_text(tag.name())?;
                sources.push(quick_xml::escape::unescape(escaped.trim())?.into_owned());
            }
            Event::Start(tag) => {
                depth += 1;
                read_element(&tag, &sources, &mut entries)?;
            }
            Event::End(_) => depth -= 1,
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(depth == 0, "it is cut off before its last closing tag; make the report again");
    Ok(entries)
}

/// A file may come as several classes, and a line again under its method.
fn read_element(tag: &BytesStart, sources: &[String], entries: &mut Vec<Entry>) -> Result<()> {
    let attribute = |name: &str| -> Result<Option<String>> {
        let value = tag
            .try_get_attribute(name)?
            .map(|found| found.normalized_value(XmlVersion::Implicit1_0).map(String::from));
        Ok(value.transpose()?)
    };
    match (tag.name().as_ref(), entries.last_mut()) {
        ("class", _) => {
            let Some(file) = attribute("filename")? else { return Ok(()) };
            let below_sources = sources
                .iter()
                .filter(|_| !super::paths::is_absolute(&file))
                .map(|source| format!("{source}/{file}"));
            let mut paths: Vec<String> = below_sources.collect();
            if paths.is_empty() {
                paths.push(file);
            }
            entries.push(Entry { paths, lines: Lines::default() });
        }
        ("line", Some(entry)) => {
            let (line, hits) = (
                attribute("number")?.and_then(|text| text.parse().ok()),
                attribute("hits")?.and_then(|text| text.parse::<f64>().ok()),
            );
            let (line, hits) = line.zip(hits).context(
                "a <line> lacks its `number` or `hits`; have the coverage tool write Cobertura XML",
            )?;
            note(&mut entry.lines, line, hits > 0.0);
        }
        _ => {}
    }
    Ok(())
}
