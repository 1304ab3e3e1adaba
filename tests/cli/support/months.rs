//! Histories of many small features, for the commands that count them.

use super::import::Planned;
use super::python::{code, test};
use super::{DAY, Project};

/// Some features in one folder and month (0 is March 2026), and how many of them have a test in their commit.
pub struct Batch(pub &'static str, pub i64, pub usize, pub usize);

impl Project {
    /// Each feature is a pull request of its own. The history ends with a commit on the last month's 28th day.
    pub fn of_batches(batches: &[Batch]) -> Self {
        let mut commits = Vec::new();
        for Batch(folder, month, all, tested) in batches {
            for at in 0..*all {
                let number = commits.len() + 1;
                let name: String = format!("{number:04}")
                    .bytes()
                    .flat_map(|digit| [char::from(b'g' + digit - b'0'), 'a'])
                    .collect();
                let mut files = vec![(format!("{folder}/{name}.py"), Some(code(&name)))];
                let test = test(&name).replace("src.", &format!("{}.", folder.replace('/', ".")));
                files.extend((at < *tested).then(|| (format!("tests/test_{name}.py"), Some(test))));
                let time = (month * 31 + 1) * DAY + number as i64 * 600;
                commits.push(Planned {
                    subject: format!("Add {name} (#{number})"),
                    time,
                    files,
                    ..Planned::default()
                });
            }
        }
        commits.sort_by_key(|commit| commit.time);
        let time = (batches.iter().map(|batch| batch.1).max().unwrap() * 31 + 27) * DAY;
        commits.push(Planned {
            subject: "Say hello".into(),
            time,
            files: vec![("README.md".into(), Some("Hello\n".into()))],
            ..Planned::default()
        });
        Self::imported(&commits)
    }

    /// The Markdown and the page of a report.
    pub fn pages(&self, args: &[&str]) -> (String, String) {
        self.run(&[&["report", "--out", "../pages"], args].concat()).shows(0, &[]);
        (self.read("../pages/report.md"), self.read("../pages/index.html"))
    }
}

/// The part of a Markdown report under one heading.
#[track_caller]
pub fn section<'a>(markdown: &'a str, title: &str) -> &'a str {
    markdown
        .split("\n## ")
        .find(|part| part.starts_with(title))
        .unwrap_or_else(|| panic!("no {title} in {markdown}"))
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}
