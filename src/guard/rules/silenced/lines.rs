//! Reads a settings file of any format as lines, each with the keys that it is nested under.

use std::cell::OnceCell;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::code::syntax::Pattern;

/// `runners.toml` says what each of these is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownSettings {
    pub scripts: Pattern,
    pub configuration: Pattern,
    pub options: Pattern,
    pub filter: Pattern,
    pub forgiveness: Pattern,
    pub takes_value: Pattern,
    pub switch: Pattern,
    pub excludes: Pattern,
    pub includes: Pattern,
    pub floor: Pattern,
    pub settings: Vec<Pattern>,
    pub optional: Pattern,
    pub pipefail_by_default: Pattern,
    pub tag: Pattern,
    pub leaves_tags_out: Pattern,
    pub picks_tags: Pattern,
    pub runners: Vec<KnownRunner>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownRunner {
    pub command: Pattern,
    /// Of the test files that its arguments can name.
    pub extensions: Vec<String>,
    /// Whether a plain argument picks tests by name.
    #[serde(default)]
    pub filters_by_name: bool,
}

pub static KNOWN: LazyLock<KnownSettings> =
    LazyLock::new(|| crate::config::embedded(include_str!("runners.toml")));

pub struct SettingLine<'f> {
    pub path: &'f str,
    pub number: usize,
    /// Trimmed, and joined with the lines that continue it.
    pub text: String,
    /// The path, the keys above it and the text, joined by " > ".
    pub in_context: String,
    /// The number of the line that it is nested under, or 0.
    pub parent: usize,
    /// The runner that it starts, and the arguments.
    command: OnceCell<Option<(usize, String)>>,
}

pub fn is_settings_path(path: &str) -> bool {
    KNOWN.scripts.matches(path) || KNOWN.configuration.matches(path)
}

pub fn read<'f>(path: &'f str, text: &str) -> Vec<SettingLine<'f>> {
    let mut lines: Vec<SettingLine> = Vec::new();
    let mut above: Vec<(isize, usize, String)> = Vec::new();
    let mut in_comment = false;
    for (number, raw) in (1..).zip(text.lines()) {
        if in_comment || raw.trim_start().starts_with("<!--") {
            in_comment = !raw.contains("-->");
            continue;
        }
        let text = raw.split(" # ").next().unwrap_or(raw).trim();
        if text.is_empty() || ["#", "//", ";"].iter().any(|mark| text.starts_with(mark)) {
            continue;
        }
        if let Some(last) = lines.last_mut().filter(|last| last.text.ends_with('\\')) {
            for joined in [&mut last.text, &mut last.in_context] {
                joined.pop();
                joined.push_str(text);
            }
            continue;
        }
        let is_section = raw.starts_with('[') && text.ends_with(']');
        let indent = if is_section { -1 } else { (raw.len() - raw.trim_start().len()) as isize };
        above.retain(|(outer, ..)| *outer < indent);
        let keys = above.iter().map(|(.., key)| key.as_str());
        let in_context = [path].into_iter().chain(keys).chain([text]).collect::<Vec<_>>().join(" > ");
        lines.push(SettingLine {
            path,
            number,
            text: text.to_owned(),
            in_context,
            parent: above.last().map_or(0, |outer| outer.1),
            command: OnceCell::new(),
        });
        let key = text
            .trim_start_matches('[')
            .trim_end_matches([' ', ':', '=', '{', '[', ']', '('])
            .trim_matches('"');
        above.push((indent, number, if key.is_empty() { "{" } else { key }.to_owned()));
    }
    lines
}

impl SettingLine<'_> {
    /// The runner that this line starts, as an index into the known ones, and its arguments.
    pub fn command(&self) -> Option<(usize, &str)> {
        let found = self
            .command
            .get_or_init(|| self.find_command().map(|(runner, arguments)| (runner, arguments.to_owned())));
        found.as_ref().map(|(runner, arguments)| (*runner, arguments.as_str()))
    }

    fn find_command(&self) -> Option<(usize, &str)> {
        let is_script = KNOWN.scripts.matches(self.path)
            || ["scripts > ", "commands"].iter().any(|key| self.in_context.contains(key));
        let text = self.text.trim_start_matches("- ");
        let is_talk = [
            "name:",
            "echo ",
            "@echo ",
            "uses:",
            "description",
            "key:",
            ".PHONY",
            "if:",
            "id:",
            "path:",
            "image:",
            "needs:",
            "working-directory:",
        ]
        .iter()
        .any(|start| text.starts_with(start));
        let installs = ["install ", " add ", "require "].iter().any(|word| text.contains(word))
            && !text.contains("mvn")
            && !text.contains("&&");
        let value = if self.path.ends_with(".json") { text.split_once(':')?.1 } else { text };
        let found = || {
            KNOWN
                .runners
                .iter()
                .enumerate()
                .find_map(|(index, runner)| Some((index, runner.command.capture(value)?)))
        };
        (is_script && !is_talk && !installs).then(found)?
    }

    /// The words of a command's arguments, up to the next command.
    pub fn arguments(&self) -> Vec<&str> {
        let text = match self.command() {
            Some((_, arguments)) => arguments,
            None if KNOWN.options.matches(&self.in_context) => &self.text,
            None => "",
        };
        let words = text.split_whitespace().take_while(|word| !["&&", "||", "|", ";"].contains(word));
        words
            .map(|word| word.trim_start_matches("addopts=").trim_matches(['"', '\'', ',', '[', ']', '\\']))
            .collect()
    }

    /// The paths and patterns in a line of a list.
    pub fn items(&self) -> Vec<&str> {
        let text = self.text.as_str();
        if text.contains(['"', '\'']) {
            let value = if text.starts_with('"') {
                text.split_once("\":").map_or(text, |(_, value)| value)
            } else {
                text
            };
            return value
                .split(['"', '\''])
                .skip(1)
                .step_by(2)
                .filter(|item| !text.contains(&format!("suffix=\"{item}")))
                .chain(element_text(text))
                .collect();
        }
        let value = text.split_once(['=', ':']).map_or(text, |(_, value)| value);
        element_text(text).map_or_else(
            || {
                value
                    .split_whitespace()
                    .filter(|item| item.contains(char::is_alphanumeric) && !item.starts_with('<'))
                    .collect()
            },
            |item| vec![item],
        )
    }
}

fn element_text(line: &str) -> Option<&str> {
    Some(line.strip_prefix('<')?.split_once('>')?.1.split_once("</")?.0)
}
