//! Long or wide histories, built in one run of `git fast-import`.

use std::fmt::Write;
use std::fs::File;

use super::Project;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Line {
    #[default]
    Main,
    Topic,
    /// Merges the topic commits before it.
    Merge,
}

#[derive(Clone, Default)]
pub struct Planned {
    pub subject: String,
    /// Seconds after the project's clock.
    pub time: i64,
    pub line: Line,
    /// No contents delete the file or folder.
    pub files: Vec<(String, Option<String>)>,
}

impl Project {
    /// A repository of just these commits. Nothing is checked out.
    pub fn imported(commits: &[Planned]) -> Self {
        let project = Self::empty(&[]);
        let (mut stream, mut topic) = (String::new(), Vec::new());
        for commit in commits {
            let (branch, parent) = match commit.line {
                Line::Main => ("main", ""),
                Line::Topic => ("topic", if topic.is_empty() { "from refs/heads/main\n" } else { "" }),
                Line::Merge => ("main", "merge refs/heads/topic\n"),
            };
            let (time, subject) = (project.now + commit.time, data(&commit.subject));
            let committer = format!("committer Developer <developer@example.com> {time} +0000");
            write!(stream, "commit refs/heads/{branch}\n{committer}\n{subject}{parent}").unwrap();
            let brought_in = if commit.line == Line::Merge { std::mem::take(&mut topic) } else { Vec::new() };
            for (path, contents) in brought_in.into_iter().chain(&commit.files) {
                stream += &match contents {
                    Some(text) => format!("M 100644 inline {path}\n{}", data(text)),
                    None => format!("D {path}\n"),
                };
            }
            topic.extend(commit.files.iter().filter(|_| commit.line == Line::Topic));
        }
        project.feed(&["fast-import"], &stream);
        project
    }

    /// Runs git with `input` as its standard input.
    pub fn feed(&self, args: &[&str], input: &str) -> String {
        let file = self.outside().join("input");
        std::fs::write(&file, input).unwrap();
        let ran = super::Ran::of(self.command("git").args(args).stdin(File::open(file).unwrap()));
        ran.shows(0, &[]).stdout.trim().to_owned()
    }
}

fn data(text: &str) -> String {
    format!("data {}\n{text}\n", text.len())
}

/// A made-up word for each number, sharing no part with any other.
pub fn word(number: usize) -> String {
    let syllable =
        |digit: u8| ["ba", "ke", "di", "fo", "gu", "la", "me", "ni", "po", "vu"][usize::from(digit - b'0')];
    (number + 10_000).to_string().bytes().map(syllable).collect()
}
