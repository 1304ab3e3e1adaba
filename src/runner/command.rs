//! Turns a command template into a program, its arguments and its variables.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::placeholder::{Filler, quote};

/// In `make pytest`, the second word names a task and not a program.
const TASK_RUNNERS: [&str; 7] = ["make", "just", "task", "tox", "nox", "npm", "rake"];
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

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
        let mut variables: Vec<_> = assignments.collect();
        words.drain(..variables.len());
        ensure!(!words.is_empty(), "the test command `{template}` names no program");

        let ends_options =
            |word: &String| ["--", "{files}", "{folders}", "{modules}"].contains(&word.as_str());
        let cut = words.iter().position(ends_options).unwrap_or(words.len());
        let is_flag = |flag: &String| flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with('c');
        let is_shell =
            words.get(1).is_some_and(is_flag) && SHELLS.iter().any(|it| Path::new(&words[0]).ends_with(it));
        let is_script = is_shell || TASK_RUNNERS.contains(&words[0].as_str());
        let mut filler = Filler::new(template, folder, files);
        let mut filled = Vec::new();
        for (place, word) in words.iter().enumerate() {
            filled.push(if is_shell && place == 2 {
                vec![filler.script(word)?]
            } else {
                filler.word(word)?
            });
        }
        variables.extend(filler.variables);
        Ok(Self { variables, options_at: filled[..cut].concat().len(), words: filled.concat(), is_script })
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
    fn shell_syntax_gets_a_shell_and_odd_names_reach_it_as_variables() {
        let line = expand("make && pytest {files}", &["a;b.py", "c.py"]);
        assert_eq!(line.words, ["sh", "-c", "make && pytest \"${TESTFIRST_NAME_1}\" c.py"]);
        assert_eq!(line.variables, [("TESTFIRST_NAME_1".into(), "a;b.py".into())]);
        assert!(line.is_script);
    }

    #[test]
    fn a_script_repeats_only_the_word_that_holds_a_class() {
        let line = expand("cd a&&gradle -t='{class}' \"{files}\";", &["A.kt", "B.kt"]);
        assert_eq!(line.words[2], "cd a&&gradle -t='A' -t='B' \"A.kt\" \"B.kt\";");
    }

    #[test]
    fn text_that_another_program_reads_as_code_takes_only_harmless_names() {
        assert_eq!(expand("docker run x sh -c 'jest {files}'", &["[id] a.js"]).words[5], "jest '[id] a.js'");
        for template in ["docker run x sh -c 'jest {files}'", "make test FILES={files}", "ssh x jest {files}"]
        {
            assert!(CommandLine::expand(template, Path::new("."), &["$(id).js".into()]).is_err());
        }
    }

    #[test]
    fn a_name_that_looks_like_a_placeholder_is_not_filled_in() {
        assert_eq!(expand("go -x={classes}", &["{files}.go"]).words[1], "-x={files}");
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
