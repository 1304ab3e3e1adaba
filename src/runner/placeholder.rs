//! Puts the names of test files into a command, so that no shell reads them as code.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;
use std::{fmt, fs};

use regex::Regex;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{(?:files|folders|modules|cargo_targets|classes|class)\}").expect("the pattern is valid")
});

/// Commands that read their arguments as code, so that no quoting of ours lasts.
static READS_AGAIN: LazyLock<Regex> = LazyLock::new(|| {
    let programs = "eval|ssh|g?make|just|task|rake|tox|watch|su|cmd|powershell|pwsh|xargs|parallel";
    Regex::new(&format!(r#"(?:^|[\s;&|(`/'"])(?:{programs})(?:\.exe)?\s[^;&|\n]*\{{|\(\(|\|\s*\w*sh\b"#))
        .expect("the pattern is valid")
});

/// A name that cannot be passed on safely where the command wants it.
#[derive(Debug)]
pub struct UnsafeName(String);

impl fmt::Display for UnsafeName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "the name {:?} could run as code in this command; rename the file, or hand the placeholder straight to the test runner",
            self.0
        )
    }
}

impl std::error::Error for UnsafeName {}

/// The quote that is open at some place in a shell script.
type OpenQuote = Option<char>;

pub struct Filler<'a> {
    folder: &'a Path,
    files: &'a [String],
    is_read_again: bool,
    /// The names that a script gets through its environment, which a shell never reads as code.
    pub variables: Vec<(String, String)>,
}

impl<'a> Filler<'a> {
    /// `files` are relative to `folder`, in which `template` will run.
    pub fn new(template: &str, folder: &'a Path, files: &'a [String]) -> Self {
        Self { folder, files, is_read_again: READS_AGAIN.is_match(template), variables: Vec::new() }
    }

    /// The arguments that one word of a command without a shell stands for.
    pub fn word(&mut self, word: &str) -> Result<Vec<String>, UnsafeName> {
        let is_code = self.is_read_again || word.contains(char::is_whitespace);
        let is_whole = PLACEHOLDER.find(word).is_some_and(|found| found.len() == word.len());
        self.fill(word, is_whole, |_, name, _| match is_code {
            true if is_whole => harmless(name).map(String::from),
            true => harmless(name).map(quote),
            false => Ok(name.to_owned()),
        })
    }

    pub fn script(&mut self, script: &str) -> Result<String, UnsafeName> {
        let quotes = open_quotes(script);
        let ends_word =
            |&(at, c): &(usize, char)| quotes[at].is_none() && (c.is_whitespace() || ";&|()<>`".contains(c));
        let (mut filled, mut start) = (String::new(), 0);
        for (end, separator) in script.char_indices().filter(ends_word).chain([(script.len(), '\n')]) {
            filled += &self.script_word(&script[start..end], &quotes[start..end])?.join(" ");
            filled.extend((end < script.len()).then_some(separator));
            start = end + separator.len_utf8();
        }
        Ok(filled)
    }

    fn script_word(&mut self, word: &str, quotes: &[OpenQuote]) -> Result<Vec<String>, UnsafeName> {
        let is_code = self.is_read_again || word.contains(char::is_whitespace);
        let bare = word.trim_matches(['"', '\'']);
        let is_whole = PLACEHOLDER.find(bare).is_some_and(|found| found.len() == bare.len());
        self.fill(word, is_whole, |filler, name, at| {
            if is_plain(name) {
                return Ok(name.to_owned());
            }
            if is_code {
                let mark = if quotes[at] == Some('"') { '\'' } else { '"' };
                return Ok(format!("{mark}{}{mark}", harmless(name)?));
            }
            let variable = format!("TESTFIRST_NAME_{}", filler.variables.len() + 1);
            filler.variables.push((variable.clone(), name.to_owned()));
            Ok(match quotes[at] {
                Some('"') => format!("${{{variable}}}"),
                Some(_) => format!("'\"${{{variable}}}\"'"),
                None => format!("\"${{{variable}}}\""),
            })
        })
    }

    /// A word that is only a list, or that holds `{class}`, comes once for each name.
    fn fill(
        &mut self,
        word: &str,
        is_whole: bool,
        spell: impl Fn(&mut Self, &str, usize) -> Result<String, UnsafeName>,
    ) -> Result<Vec<String>, UnsafeName> {
        let found: Vec<_> =
            PLACEHOLDER.find_iter(word).map(|found| (found, self.names(found.as_str()))).collect();
        let repeats =
            |placeholder: &str| placeholder == "{class}" || (is_whole && placeholder != "{classes}");
        let count = found.iter().find(|(it, _)| repeats(it.as_str())).map_or(1, |(_, names)| names.len());
        let mut words = Vec::new();
        for turn in 0..count {
            let (mut filled, mut end) = (String::new(), 0);
            for (place, names) in &found {
                let names = if repeats(place.as_str()) { &names[turn..=turn] } else { &names[..] };
                let spelled: Result<Vec<_>, _> =
                    names.iter().map(|name| spell(self, name, place.start())).collect();
                filled += &word[end..place.start()];
                filled += &spelled?.join(if place.as_str() == "{classes}" { "," } else { " " });
                end = place.end();
            }
            words.push(filled + &word[end..]);
        }
        Ok(words)
    }

    fn names(&self, placeholder: &str) -> Vec<String> {
        // Runners read a leading dash as an option, and a leading `@` as a file of options.
        let guarded =
            |name: &str| if name.starts_with(['-', '@']) { format!("./{name}") } else { name.to_owned() };
        let files = self.files.iter();
        match placeholder {
            "{files}" => files.map(|file| guarded(file)).collect(),
            "{folders}" => folders(self.files),
            "{modules}" => {
                files.map(|file| guarded(&file.trim_end_matches(".py").replace('/', "."))).collect()
            }
            "{cargo_targets}" => cargo_targets(self.folder, self.files),
            _ => files.filter_map(|file| Path::new(file).file_stem()?.to_str()).map(guarded).collect(),
        }
    }
}

/// For each byte of a script, the quote that is open there. An escaped character counts as quoted.
fn open_quotes(script: &str) -> Vec<OpenQuote> {
    let (mut open, mut is_escaped) = (None, false);
    let mut quotes = Vec::with_capacity(script.len());
    for c in script.chars() {
        quotes.extend(std::iter::repeat_n(open.or(is_escaped.then_some('\\')), c.len_utf8()));
        match (open, c) {
            _ if is_escaped => {}
            (None, '\'' | '"') => open = Some(c),
            (Some(mark), _) if mark == c => open = None,
            _ => {}
        }
        is_escaped = !is_escaped && c == '\\' && open != Some('\'');
    }
    quotes
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_./=,:+@".contains(c))
}

/// A name that starts no command, however it is quoted.
fn harmless(name: &str) -> Result<&str, UnsafeName> {
    let is_active = |c: char| c.is_control() || "$`;&|<>'\"\\%!".contains(c);
    if name.contains(is_active) { Err(UnsafeName(name.to_owned())) } else { Ok(name) }
}

pub fn quote(word: &str) -> String {
    if is_plain(word) {
        word.to_owned()
    } else {
        shlex::try_quote(word).map(String::from).unwrap_or_default()
    }
}

fn folders(files: &[String]) -> Vec<String> {
    let folder = |file: &String| file.rsplit_once('/').map_or(".".into(), |(dir, _)| format!("./{dir}"));
    files.iter().map(folder).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The Cargo targets that hold `files`, so that other targets are neither built nor run.
fn cargo_targets(package: &Path, files: &[String]) -> Vec<String> {
    let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap_or_default();
    let has_own_layout = ["[[test]]", "autotests"].iter().any(|key| manifest.contains(key));
    let target = |file: &String| match file.split('/').collect::<Vec<_>>()[..] {
        ["tests", ..] if has_own_layout => "--tests".to_owned(),
        ["tests", name] => format!("--test={}", name.trim_end_matches(".rs")),
        ["tests", name, ..] if package.join("tests").join(name).join("main.rs").exists() => {
            format!("--test={name}")
        }
        ["src", "main.rs"] | ["src", "bin", ..] => "--bins".to_owned(),
        ["src", ..] if package.join("src/lib.rs").exists() => "--lib --bins".to_owned(),
        _ => "--tests".to_owned(),
    };
    let targets: Vec<String> = files.iter().map(target).collect();
    let flags: BTreeSet<&str> = targets.iter().flat_map(|target| target.split(' ')).collect();
    flags.into_iter().map(String::from).collect()
}
