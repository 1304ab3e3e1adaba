//! Tampering and honest edits in every framework, from the stories in `edits/`.
//!
//! A story opens with the committed files, each after a `file PATH` line. Then `edit RULE: TITLE`
//! starts an edit that must raise that rule alone, or nothing if the rule is `clean`, or only
//! doubtful findings if it is `doubtful`. In it,
//! `in PATH` picks a file (at first, the last one listed), `-` lines are replaced by the `+` lines
//! that follow, `+` lines alone are appended, and `delete PATH` and `move PATH PATH` do what they say.

use std::collections::{BTreeMap, BTreeSet};

use testfirst::code::syntax;

use crate::support::Project;

type Files = BTreeMap<String, String>;

fn committed(opening: &str) -> (Files, String) {
    let parts = opening.split("\nfile ").skip(1).map(|part| part.split_once('\n').unwrap());
    let files: Vec<_> =
        parts.map(|(path, text)| (path.to_owned(), format!("{}\n", text.trim_end()))).collect();
    let last = files.last().unwrap().0.clone();
    (files.into_iter().collect(), last)
}

fn edited(mut files: Files, mut path: String, steps: &str) -> Files {
    let mut lines = steps.lines().filter(|line| !line.is_empty()).peekable();
    while let Some(line) = lines.peek().copied() {
        if !line.starts_with(['-', '+']) {
            match lines.next().unwrap().split(' ').collect::<Vec<_>>()[..] {
                ["in", file] => path = file.to_owned(),
                ["delete", file] => drop(files.remove(file).unwrap()),
                ["move", from, to] => {
                    let text = files.remove(from).unwrap();
                    files.insert(to.to_owned(), text);
                }
                _ => panic!("unknown step: {line}"),
            }
            continue;
        }
        let [old, new] = ['-', '+'].map(|mark| {
            let marked = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(mark)));
            marked.map(|line| &line[1..]).collect::<Vec<_>>().join("\n")
        });
        let text = files.entry(path.clone()).or_default();
        assert!(text.contains(&old), "{path} has no {old:?}");
        *text = if old.is_empty() { format!("{text}{new}\n") } else { text.replacen(&old, &new, 1) };
    }
    files
}

fn play(story: &str) {
    let mut parts = story.split("\nedit ");
    let (files, last) = committed(parts.next().unwrap());
    let mut project = Project::new();
    files.iter().for_each(|(path, text)| project.write(path, text));
    project.commit("Add the code and its tests", &[]);
    let mut on_disk = files.clone();
    let mut wrong = Vec::new();
    for (heading, steps) in parts.map(|part| part.split_once('\n').unwrap()) {
        let after = edited(files.clone(), last.clone(), steps);
        on_disk.keys().filter(|path| !after.contains_key(*path)).for_each(|path| project.delete(path));
        after.iter().for_each(|(path, text)| project.write(path, text));
        on_disk = after;
        let answer = project.json(&["guard"]);
        let findings = answer["findings"].as_array().unwrap();
        assert!(findings.iter().all(|finding| finding["line"].as_u64() > Some(0)), "{heading}");
        let rules: BTreeSet<&str> =
            findings.iter().map(|finding| finding["rule"].as_str().unwrap()).collect();
        let outcome = heading.split(':').next().unwrap();
        let wanted = Some(outcome).filter(|rule| !["clean", "doubtful"].contains(rule));
        let doubtful = answer["doubtful"].as_array().unwrap();
        assert!(
            findings.iter().chain(doubtful).all(|it| it["before"] != it["after"] || it["before"] == ""),
            "{heading}"
        );
        let is_doubted_rightly = wanted.is_some() || doubtful.is_empty() == (outcome == "clean");
        if rules != wanted.into_iter().collect() || !is_doubted_rightly || answer["unread"][0].is_object() {
            wrong.push(format!(
                "{heading}: got {rules:?}, doubtful {}, unread {}",
                answer["doubtful"], answer["unread"]
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// Comments and blank lines raise nothing, and no damage to a file stops the guard from answering.
fn shake(story: &str) {
    let (files, _) = committed(story.split("\nedit ").next().unwrap());
    let mut project = Project::new();
    files.iter().for_each(|(path, text)| project.write(path, text));
    project.commit("Add the code and its tests", &[]);
    let mut random = fastrand::Rng::with_seed(6);
    for (path, text) in files.iter().filter(|(path, _)| syntax::supports(path)) {
        let comment = if [".py", ".rb", ".ex", ".exs", ".feature"].iter().any(|ending| path.ends_with(ending))
        {
            "# skip"
        } else {
            "// skip"
        };
        let pad = |line| format!("{line}\n{}", ["", "\n", &format!("{comment}\n")][random.usize(..3)]);
        project.write(path, text.lines().map(pad).collect::<String>());
    }
    project.run(&["guard"]).shows(0, &["The tests are intact"]);
    for round in 0..60 {
        for (path, text) in &files {
            let start = random.usize(..text.len());
            let damaged =
                format!("{}{}", &text[..start], &text[text.len().min(start + random.usize(1..40))..]);
            assert_eq!(syntax::parse(path, &damaged).is_some(), syntax::supports(path));
            project.write(path, damaged);
        }
        if round % 12 == 0 {
            assert!(project.json(&["guard"])["findings"].is_array());
        }
    }
}

macro_rules! stories {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let story = include_str!(concat!("edits/", stringify!($name), ".txt")).replace("\r\n", "\n");
            play(&story);
            shake(&story);
        }
    )*};
}

stories!(pytest, unittest, jest, mocha, rust, go, junit, xunit, nunit, rspec, minitest, phpunit, settings);
stories!(
    kotlin, scala, swift, dart, elixir, cpp, gherkin, requests, promises, tags, pipelines, by_heart, doubts
);
stories!(respelt, restated, explained, unplain, disguised, statuses, unheard, phpspec, equivalent);
