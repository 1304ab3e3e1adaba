//! Turns a command template into a program, its arguments and its variables.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// In `make pytest`, the second word names a task and not a program.
const TASK_RUNNERS: [&str; 7] = ["make", "just", "task", "tox", "nox", "npm", "rake"];

#[derive(Debug, PartialEq)]
pub struct CommandLine {
    /// From leading `NAME=value` words.
    pub variables: Vec<(String, String)>,
    pub words: Vec<String>,
    /// Where further options can go: before the files, and before a `--`.
    pub options_at: usize,
    /// The runner is somewhere inside a shell script, where options cannot be added.
    pub is_script: bool,
}

impl CommandLine {
    /// `files` are relative to `folder`, in which the command will run.
    pub fn expand(template: &str, folder: &Path, files: &[String]) -> Result<Self> {
        let mut words = split(template)?;
        let assignments = words.iter().map_while(|word| assignment(word));
        let variables: Vec<_> = assignments.collect();
        words.drain(..variables.len());
        ensure!(!words.is_empty(), "the test command `{template}` names no program");

        let ends_options = |word: &String| word == "--" || word == "{files}" || word == "{folders}";
        let cut = words.iter().position(ends_options).unwrap_or(words.len());
        let is_shell = words.get(1).is_some_and(|flag| flag == "-c") && words[0].ends_with("sh");
        let is_script = is_shell || TASK_RUNNERS.contains(&words[0].as_str());
        let fill = |words: &[String]| -> Vec<String> {
            words.iter().flat_map(|word| fill_word(word, folder, files)).collect()
        };
        let (head, tail) = (fill(&words[..cut]), fill(&words[cut..]));
        Ok(Self { variables, options_at: head.len(), words: [head, tail].concat(), is_script })
    }

    /// The command as a user would type it.
    pub fn display(&self) -> String {
        let variables = self.variables.iter().map(|(name, value)| format!("{name}={}", quote(value)));
        variables.chain(self.words.iter().map(|word| quote(word))).collect::<Vec<_>>().join(" ")
    }
}

/// No shell is involved unless the template itself uses a shell's syntax.
fn split(template: &str) -> Result<Vec<String>> {
    let escaped = if cfg!(windows) { template.replace('\\', r"\\") } else { template.to_owned() };
    let words = shlex::split(&escaped)
        .with_context(|| format!("the test command `{template}` has an unclosed quote"))?;
    if has_shell_syntax(template) {
        return Ok(vec!["sh".into(), "-c".into(), template.into()]);
    }
    Ok(words)
}

fn has_shell_syntax(template: &str) -> bool {
    let mut open_quote = None;
    template.trim().chars().any(|c| {
        match (open_quote, c) {
            (None, '\'' | '"') => open_quote = Some(c),
            (Some(open), _) if open == c => open_quote = None,
            _ => {}
        }
        match open_quote {
            None => "|&;<>$`*\n".contains(c),
            Some(open) => open == '"' && "$`".contains(c),
        }
    })
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| (name.to_owned(), value.to_owned()))
}

fn fill_word(word: &str, folder: &Path, files: &[String]) -> Vec<String> {
    // A file whose name starts with a dash must not be read as an option.
    let as_path = |file: &String| if file.starts_with('-') { format!("./{file}") } else { file.clone() };
    let paths: Vec<String> = files.iter().map(as_path).collect();
    let classes: Vec<&str> = files.iter().filter_map(|file| Path::new(file).file_stem()?.to_str()).collect();
    match word {
        "{files}" => paths,
        "{folders}" => folders(files),
        "{cargo_targets}" => cargo_targets(folder, files),
        _ if word.contains("{class}") => classes.iter().map(|class| word.replace("{class}", class)).collect(),
        _ => {
            let quoted =
                |words: &[String]| words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
            let filled = word.replace("{classes}", &quote_all_but_commas(&classes));
            vec![filled.replace("{folders}", &quoted(&folders(files))).replace("{files}", &quoted(&paths))]
        }
    }
}

fn quote_all_but_commas(names: &[&str]) -> String {
    names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(",")
}

fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=,:+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    shlex::try_quote(word).map(String::from).unwrap_or_default()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(template: &str, files: &[&str]) -> CommandLine {
        let files: Vec<String> = files.iter().map(|file| file.to_string()).collect();
        CommandLine::expand(template, Path::new("nowhere"), &files).unwrap()
    }

    #[test]
    fn files_stay_whole_words_and_never_become_options() {
        let line = expand("A=src pytest -k 'a or b' {files}", &["a b.py", "-x.py", "$(id).py"]);
        assert_eq!(line.variables, [("A".into(), "src".into())]);
        assert_eq!(line.words, ["pytest", "-k", "a or b", "a b.py", "./-x.py", "$(id).py"]);
        assert_eq!((line.options_at, line.is_script), (3, false));
    }

    #[test]
    fn shell_syntax_gets_a_shell_and_quoted_files() {
        let line = expand("make && pytest {files}", &["a;b.py"]);
        assert_eq!(line.words, ["sh", "-c", "make && pytest 'a;b.py'"]);
        assert!(line.is_script);
    }

    #[test]
    fn files_can_be_named_as_folders_classes_or_cargo_targets() {
        let files = ["a/OneTest.java", "a/TwoTest.java"];
        assert_eq!(expand("go {folders}", &files).words, ["go", "./a"]);
        assert_eq!(expand("mvn -Dtest={classes}", &files).words[1], "-Dtest=OneTest,TwoTest");
        assert_eq!(expand("gradle -t={class}", &files).words[1..], ["-t=OneTest", "-t=TwoTest"]);
        assert_eq!(expand("cargo {cargo_targets}", &["tests/cart.rs"]).words[1], "--test=cart");
    }

    #[test]
    fn a_template_without_a_program_is_refused() {
        for template in ["", "A=1", "pytest 'oops"] {
            assert!(CommandLine::expand(template, Path::new("."), &[]).is_err());
        }
    }
}
