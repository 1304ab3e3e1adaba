//! Reads Cobertura, JaCoCo and Clover, which differ only in what they call a file and a line.

use anyhow::{Context, Result, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::entry::{CoveredFile, CoveredLine};
use super::paths::is_absolute;

#[derive(Default)]
struct XmlReport {
    /// Cobertura's root folders.
    sources: Vec<String>,
    /// JaCoCo's folder.
    package: String,
    entries: Vec<CoveredFile>,
}

pub fn read(text: &str) -> Result<Vec<CoveredFile>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut report, mut depth) = (XmlReport::default(), 0_usize);
    loop {
        match reader.read_event().context("it is not well-formed XML; make the report again")? {
            Event::Start(tag) if tag.name().as_ref() == "source" => {
                let escaped = reader.read_text(tag.name())?;
                report.sources.push(quick_xml::escape::unescape(escaped.trim())?.into_owned());
            }
            Event::Start(tag) => {
                depth += 1;
                report.add(&tag)?;
            }
            Event::End(_) => depth -= 1,
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(depth == 0, "it is cut off before its last closing tag; make the report again");
    Ok(report.entries)
}

impl XmlReport {
    /// A file may come as several classes, and a line again under its method.
    fn add(&mut self, tag: &BytesStart) -> Result<()> {
        let text = |name| attribute(tag, name);
        match (tag.name().as_ref(), self.entries.last_mut()) {
            ("package", _) => self.package = text("name").unwrap_or_default(),
            ("class", _) => {
                let Some(file) = text("filename") else { return Ok(()) };
                let sources = self.sources.iter().filter(|_| !is_absolute(&file));
                let paths: Vec<String> = sources.map(|source| format!("{source}/{file}")).collect();
                self.entries.push(if paths.is_empty() {
                    CoveredFile::new(&file)
                } else {
                    CoveredFile { paths, ..CoveredFile::default() }
                });
            }
            ("sourcefile", _) => self
                .entries
                .extend(text("name").map(|name| CoveredFile::new(&format!("./{}/{name}", self.package)))),
            ("file", _) => {
                self.entries.extend(text("path").or(text("name")).map(|path| CoveredFile::new(&path)))
            }
            ("line", Some(entry)) if text("type").as_deref() != Some("method") => {
                let (number, line) = line(tag).context(
                    "a <line> lacks its number or its count; have the tool write Cobertura, JaCoCo or Clover",
                )?;
                entry.lines.note(number, line);
            }
            _ => {}
        }
        Ok(())
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into())
}

fn line(tag: &BytesStart) -> Option<(u64, CoveredLine)> {
    let figure = |name| attribute(tag, name)?.parse::<f64>().ok().map(|figure| figure.ceil() as u32);
    let number = ["number", "nr", "num"].into_iter().find_map(figure)?;
    let count = ["hits", "ci", "count"].into_iter().find_map(figure);
    let conditions = || {
        let text = attribute(tag, "condition-coverage")?;
        let (taken, all) = text.split_once('(')?.1.trim_end_matches(')').split_once('/')?;
        taken.parse().ok().zip(all.parse().ok())
    };
    let (was_run, (taken, branches)) =
        match (count, figure("cb").zip(figure("mb")).or(figure("truecount").zip(figure("falsecount")))) {
            // Istanbul's Clover counts branches as JaCoCo does: taken, and missed.
            (Some(count), Some((taken, missed))) => (count > 0, (taken, taken.saturating_add(missed))),
            (None, Some((when_true, when_false))) => {
                (when_true > 0 || when_false > 0, (when_true.min(1) + when_false.min(1), 2))
            }
            (count, None) => (count? > 0, conditions().unwrap_or_default()),
        };
    Some((number.into(), CoveredLine::new(was_run).with_branches(taken, branches)))
}
