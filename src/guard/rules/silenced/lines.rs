//! Reads a settings file of any format as lines, each with the keys that it is nested under.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::code::syntax::Pattern;
use crate::history::changed_lines;

/// `runners.toml` says what each of these is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownSettings {
    pub scripts: Pattern,
    pub configuration: Pattern,
    pub options: Pattern,
    pub filter: Pattern,
    pub forgiveness: Pattern,
    pub failure: Pattern,
    pub takes_value: Pattern,
    pub switch: Pattern,
    pub excludes: Pattern,
    pub includes: Pattern,
    pub floor: Pattern,
    pub enforces_floor: Pattern,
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
    /// Whether it starts one of the other runners.
    #[serde(default)]
    pub starts_others: bool,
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
    read_some(path, text, |_| true)
}

/// The lines that only one version has, by their text and what they are nested under.
pub fn changed<'f>(path: &'f str, texts: [&str; 2]) -> Vec<SettingLine<'f>> {
    let hunks = changed_lines(texts[0].as_bytes(), texts[1].as_bytes());
    let [old, new] = [0, 1].map(|side| {
        let ranges: Vec<_> = hunks.iter().map(|hunk| [&hunk.old, &hunk.new][side]).collect();
        // A hunk that is empty on this side still changes what follows it.
        read_some(path, texts[side], |line| {
            let near = ranges
                .get(ranges.partition_point(|range| range.end <= line.start && range.start < line.start));
            near.is_some_and(|range| range.start < line.end)
        })
    });
    let contexts =
        |lines: &[SettingLine]| lines.iter().map(|line| line.in_context.clone()).collect::<FxHashSet<_>>();
    let (was, is) = (contexts(&old), contexts(&new));
    let gone = old.into_iter().filter(|line| !is.contains(&line.in_context));
    gone.chain(new.into_iter().filter(|line| !was.contains(&line.in_context))).collect()
}

/// A line that later ones may be nested under.
struct OuterLine<'t> {
    indent: isize,
    number: usize,
    key: &'t str,
    is_wanted: bool,
}

/// The lines whose bytes are wanted, and those nested under them.
fn read_some<'f>(
    path: &'f str,
    whole: &str,
    is_wanted: impl Fn(Range<usize>) -> bool,
) -> Vec<SettingLine<'f>> {
    let (mut lines, mut above) = (Vec::new(), Vec::<OuterLine>::new());
    let (mut in_comment, mut at) = (false, 0);
    let mut all = (1..).zip(whole.split_inclusive('\n'));
    while let Some((number, raw)) = all.next() {
        let start = at;
        at += raw.len();
        if in_comment || raw.trim_start().starts_with("<!--") {
            in_comment = !raw.contains("-->");
            continue;
        }
        let Some(first) = without_comment(raw) else { continue };
        let mut text = Cow::from(first);
        while text.ends_with('\\')
            && let Some((_, raw)) = all.next()
        {
            at += raw.len();
            if let Some(more) = without_comment(raw) {
                text = [&text[..text.len() - 1], more].concat().into();
            }
        }
        let is_section = raw.starts_with('[') && first.ends_with(']');
        let indent = if is_section { -1 } else { (raw.len() - raw.trim_start().len()) as isize };
        above.truncate(above.partition_point(|outer| outer.indent < indent));
        let is_wanted = above.last().is_some_and(|outer| outer.is_wanted) || is_wanted(start..at);
        if is_wanted {
            let keys = above.iter().map(|outer| outer.key);
            lines.push(SettingLine {
                path,
                number,
                in_context: [path].into_iter().chain(keys).chain([&*text]).collect::<Vec<_>>().join(" > "),
                text: text.into_owned(),
                parent: above.last().map_or(0, |outer| outer.number),
                command: OnceCell::new(),
            });
        }
        let key = first
            .trim_start_matches('[')
            .trim_end_matches([' ', ':', '=', '{', '[', ']', '('])
            .trim_matches('"');
        above.push(OuterLine { indent, number, key: if key.is_empty() { "{" } else { key }, is_wanted });
    }
    lines
}

/// Trimmed. None if nothing is left.
fn without_comment(line: &str) -> Option<&str> {
    let end = line
        .match_indices('#')
        .map(|(at, _)| at)
        .find(|&at| line[..at].ends_with(' ') && line[at..].starts_with("# "));
    let text = line[..end.unwrap_or(line.len())].trim();
    Some(text).filter(|text| !text.is_empty() && !["#", "//", ";"].iter().any(|mark| text.starts_with(mark)))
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
        .any(|start| text.starts_with(start))
            && !text.starts_with("uses: cypress-io/");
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

    /// What a command is called, as in `playwright test`.
    pub fn program(&self) -> Option<&str> {
        let (_, arguments) = self.command()?;
        let head = self.text.strip_suffix(arguments)?;
        head.rsplit([' ', '/', '"', '\'']).find(|word| !["test", "run", ""].contains(word))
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
