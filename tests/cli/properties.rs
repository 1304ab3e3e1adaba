//! What must hold for any history and any text, tried on seeded random ones.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;
use testfirst::code::{Classifier, Draft, Elsewhere, FileSummary, Intent, Landmarks, Shape};
use testfirst::config::{Globs, PairPattern, Settings};
use testfirst::history::changed_lines;

use crate::support::import::{Line, Planned, word};
use crate::support::python::{code, test};
use crate::support::{DAY, MINUTE, Project};

/// Pieces of work of every verdict, on new and old files, some on topic branches.
fn history(seed: u64, pieces: usize) -> Vec<Planned> {
    let mut random = Rng::with_seed(seed);
    let start = vec![("README.md".into(), Some("# Shop\n".into()))];
    let mut commits = vec![Planned { subject: "Start".into(), files: start, ..Planned::default() }];
    let (mut texts, mut time) = (BTreeMap::<String, String>::new(), 0);
    for piece in 0..pieces {
        let (name, module) = (word(piece), word(if random.bool() { piece } else { random.usize(..=piece) }));
        let source = (format!("src/{module}.py"), code(&name));
        let check = (format!("tests/test_{module}.py"), test(&name).replacen(&name, &module, 1));
        let comment = (source.0.clone(), format!("# See {name}.\n"));
        let steps = match random.u8(..6) {
            0 | 1 => vec![("Specify", vec![check]), ("Add", vec![source])],
            2 => vec![("Add", vec![source]), ("Cover", vec![check])],
            3 => vec![("Add", vec![source, check])],
            4 => vec![("Add", vec![source])],
            _ => vec![("Explain", vec![comment])],
        };
        let line = if random.u8(..4) == 0 { Line::Topic } else { Line::Main };
        time += random.i64(..).rem_euclid(DAY / 2);
        for (verb, additions) in steps {
            time += random.i64(1..30) * MINUTE;
            let append = |(path, more): (String, String)| {
                let text = texts.entry(path.clone()).or_default();
                *text += &more;
                (path, Some(text.clone()))
            };
            let files = additions.into_iter().map(append).collect();
            commits.push(Planned { subject: format!("{verb} {name}"), time, line, files });
        }
        if line == Line::Topic {
            time += random.i64(1..600) * MINUTE;
            let subject = format!("Merge branch '{name}'");
            commits.push(Planned { subject, time, line: Line::Merge, files: Vec::new() });
        }
    }
    commits
}

/// Each change's verdict and test, by its commit's subject and its path.
fn verdicts(project: &Project) -> BTreeMap<String, String> {
    let log = project.git(&["log", "--format=%H %s"]);
    let subjects: BTreeMap<&str, &str> = log.lines().filter_map(|line| line.split_once(' ')).collect();
    let subject = |id: &Value| id.as_str().map_or("", |id| subjects[id]);
    let row = |change: &Value| {
        let verdict = format!("{} {}", change["verdict"], subject(&change["test_commit"]));
        (format!("{} {}", subject(&change["commit"]), change["path"]), verdict)
    };
    project.json(&["audit", "--all"])["changes"].as_array().unwrap().iter().map(row).collect()
}

fn verdicts_survive(altered: impl Fn(Vec<Planned>, &mut Rng) -> Project) {
    for seed in 0..3 {
        let commits = history(seed, 40);
        let expected = verdicts(&Project::imported(&commits));
        for verdict in ["test-first", "same-commit", "test-after", "untested", "exempt"] {
            assert!(expected.values().any(|found| found.contains(verdict)), "seed {seed} has no {verdict}");
        }
        assert_eq!(verdicts(&altered(commits, &mut Rng::with_seed(seed))), expected, "seed {seed}");
    }
}

#[test]
fn verdicts_survive_a_rebase() {
    verdicts_survive(|commits, _| {
        let mut project = Project::imported(&commits);
        project.git(&[
            "switch",
            "--force",
            "--create",
            "base",
            &project.git(&["rev-list", "--max-parents=0", "main"]),
        ]);
        project.wait(100 * DAY);
        project.commit("Add a licence", &[("LICENSE", "Free\n")]);
        project.git(&["rebase", "base", "main"]);
        project
    });
}

#[test]
fn verdicts_survive_shifted_dates() {
    verdicts_survive(|mut commits, random| {
        let shift = random.i64(-5000 * DAY..5000 * DAY);
        commits.iter_mut().for_each(|commit| commit.time += shift);
        Project::imported(&commits)
    });
}

#[test]
fn verdicts_survive_unrelated_commits() {
    verdicts_survive(|commits, random| {
        let mut mixed = Vec::new();
        for commit in commits {
            let line = if commit.line == Line::Topic { Line::Topic } else { Line::Main };
            let note = |number| Planned {
                subject: "Update the notes".into(),
                time: commit.time,
                line,
                files: vec![("docs/notes.md".into(), Some(format!("{} {number}\n", commit.time)))],
            };
            let notes: Vec<_> = (0..random.usize(..4)).map(note).collect();
            mixed.extend([commit].into_iter().chain(notes));
        }
        Project::imported(&mixed)
    });
}

#[test]
fn verdicts_survive_other_names() {
    verdicts_survive(|mut commits, random| {
        let [parameter, local] =
            [7, 9].map(|length| (0..length).map(|_| random.lowercase()).collect::<String>());
        for text in commits.iter_mut().flat_map(|commit| &mut commit.files).flat_map(|(_, text)| text) {
            *text = text.replace("cents", &parameter).replace("scaled", &local);
        }
        Project::imported(&commits)
    });
}

#[test]
fn verdicts_survive_comments_edited_elsewhere() {
    let aside =
        |number: u32| ("src/aside.py".to_owned(), Some(format!("# Note {number}.\n{}", code("aside"))));
    let without_it = |commits: &[Planned]| {
        let mut found = verdicts(&Project::imported(commits));
        found.retain(|change, _| !change.contains("aside.py"));
        found
    };
    for seed in 0..3 {
        let (mut commits, mut random) = (history(seed, 40), Rng::with_seed(seed));
        commits[0].files.push(aside(0));
        let expected = without_it(&commits);
        for commit in commits.iter_mut().skip(1).filter(|commit| commit.line == Line::Main) {
            commit.files.push(aside(random.u32(..)));
        }
        assert_eq!(without_it(&commits), expected, "seed {seed}");
    }
}

#[test]
fn verdicts_survive_windows_line_ends() {
    verdicts_survive(|mut commits, _| {
        for text in commits.iter_mut().flat_map(|commit| &mut commit.files).flat_map(|(_, text)| text) {
            *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        }
        Project::imported(&commits)
    });
}

#[test]
fn changes_and_features_are_the_same_in_every_window() {
    let commits = history(7, 800);
    assert!(commits.len() > 4 * 320, "some months must lie beyond the margin");
    let project = Project::imported(&commits);
    let whole = project.json(&["audit", "--all"]);
    let months: Vec<Value> =
        (3..=12).map(|month| project.json(&["audit", "--month", &format!("2026-{month}")])).collect();
    for key in ["changes", "features"] {
        let by_month: Vec<&Value> = months.iter().flat_map(|month| month[key].as_array().unwrap()).collect();
        assert_eq!(by_month.len(), whole[key].as_array().unwrap().len(), "{key}");
        by_month
            .into_iter()
            .zip(whole[key].as_array().unwrap())
            .for_each(|(part, all)| assert_eq!(part, all));
    }
}

/// Up to `most` of the `|`-separated pieces, in any order.
fn soup(random: &mut Rng, pieces: &str, most: usize) -> String {
    let pieces: Vec<&str> = pieces.split('|').collect();
    (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

const CODE: &str = "\n|\n|\n  |\n    |\r\n| | |\t|\"|'|`|\"\"\"|r#\"|\"#|@\"|\\|/*|*/|//|#|/|<<A|<<<A|A|=begin|=end|(|)|[|]|{|}|<|>|\
    ,|;|:|::|.|?|!|=|=>|->|@|@Override|#[test]|def |fn |func |function |class |public |const |import |require|as |\
    do|end|if |return |it(|test_a|name|total|f|0|1.5|é|\u{feff}|tdd-bypass:|assert ";

/// `text` with a few stretches cut out, doubled or replaced, at any byte.
fn mutated(random: &mut Rng, text: &[u8]) -> Vec<u8> {
    let mut text = text.to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=text.len());
        let end = text.len().min(start + random.usize(..40));
        let other =
            if random.bool() { soup(random, CODE, 4).into_bytes() } else { text[start..end].repeat(2) };
        text.splice(start..end, other);
    }
    text
}

#[test]
fn hunks_are_whole_lines_that_rebuild_the_new_file() {
    let mut random = Rng::with_seed(1);
    for round in 0..500 {
        let old = soup(&mut random, CODE, if round % 10 == 0 { 4000 } else { 60 }).into_bytes();
        let new = mutated(&mut random, &old);
        let (mut rebuilt, mut at) = (Vec::new(), 0);
        for hunk in changed_lines(&old, &new) {
            for (text, range) in [(&old, &hunk.old), (&new, &hunk.new)] {
                let is_between_lines = |at: usize| at == 0 || at == text.len() || text[at - 1] == b'\n';
                assert!(is_between_lines(range.start) && is_between_lines(range.end), "round {round}");
            }
            rebuilt.extend([&old[at..hunk.old.start], &new[hunk.new]].concat());
            at = hunk.old.end;
        }
        assert_eq!([&rebuilt, &old[at..]].concat(), new, "round {round}");
    }
}

/// Reads an edit in every way that the commands do, and gives its shape as production code.
fn read(classifier: &Classifier, path: &str, old: &[u8], new: &[u8]) -> Option<Shape> {
    let (dialect, mut elsewhere) = (classifier.dialect(path), Elsewhere::default());
    FileSummary::of(dialect, new);
    Draft::new(dialect, old.to_vec(), new.to_vec(), true).test_edit(&elsewhere);
    let draft = Draft::new(dialect, old.to_vec(), new.to_vec(), false);
    elsewhere.note(&draft);
    draft.source_edit(path, &elsewhere, Intent::default()).map(|edit| edit.shape)
}

#[test]
fn any_text_is_lexed_and_a_file_compared_with_itself_is_exempt() {
    let (settings, mut random) = (Settings::parse(b"").unwrap(), Rng::with_seed(2));
    let classifier = Classifier::new(&settings);
    for language in settings.language.values() {
        let path = format!("file.{}", language.extensions[0]);
        for _ in 0..300 {
            let old = soup(&mut random, CODE, 40).into_bytes();
            read(&classifier, &path, &old, &mutated(&mut random, &old));
            assert!(matches!(read(&classifier, &path, &old, &old), Some(Shape::Exempt(_))));
        }
    }
}

#[test]
fn a_change_of_line_ends_alone_is_exempt() {
    let settings = Settings::parse(b"").unwrap();
    let classifier = Classifier::new(&settings);
    for (path, text) in [
        ("continued.py", "x = 'one \\\n  two # three'\ny = 1\n"),
        ("continued.c", "char *x = \"one \\\n  two\";\nint y = 1;\n"),
        ("apostrophe.jsx", "const a = <p>\n  It's here\n</p>;\n"),
        ("documented.py", "\"\"\"One\ntwo.\"\"\"\nx = 1\n"),
        ("heredoc.rb", "x = <<~TEXT\n  one\nTEXT\n"),
    ] {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let shape = read(&classifier, path, text.as_bytes(), saved.as_bytes());
        assert!(matches!(shape, Some(Shape::Exempt(_))), "{path}: {shape:?}");
    }
}

#[test]
fn any_pattern_is_refused_or_matches_the_paths_that_it_names() {
    let mut random = Rng::with_seed(3);
    let source = PairPattern::try_from("src/{dir}/{name}.py".to_owned()).unwrap();
    let cart = source.capture("src/shop/cart.py").unwrap();
    for _ in 0..400 {
        let text = soup(&mut random, "{name}|{dir}|{dir}/|/|/|**/|**|*|?|.|a|é|\\|{|}|[|]|(|$|-| ", 8);
        if let Ok(globs) = Globs::new(vec![text.clone()]) {
            globs.matches("src/shop/cart.py");
        }
        if let Ok(pattern) = PairPattern::try_from(text.clone()) {
            let is_found = pattern.capture(&pattern.fill(&cart)).is_some();
            let is_plain = !pattern.text.contains(['*', '/']) && text.matches('{').count() < 2;
            assert!(is_found || !is_plain, "{text}");
        }
    }
    for longest in ["?".repeat(1000), "*a".repeat(500), "**/".repeat(333), "{name}".repeat(166)] {
        assert!(
            PairPattern::try_from(longest).unwrap().capture("b/").is_none_or(|found| found.name.is_none())
        );
    }
}

#[test]
fn landmarks_change_nothing_that_is_read() {
    let (settings, mut random) = (Settings::parse(b"").unwrap(), Rng::with_seed(4));
    let classifier = Classifier::new(&settings);
    let mut times_used = 0;
    for language in settings.language.values() {
        let path = format!("file.{}", language.extensions[0]);
        let facts = |draft: Draft| {
            format!("{:?}", draft.source_edit(&path, &Elsewhere::default(), Intent::default()))
        };
        let function =
            |random: &mut Rng| format!("def f{}(a):\n  {}\n", random.u8(..), soup(random, CODE, 3));
        let mut new: Vec<u8> = (0..200).flat_map(|_| function(&mut random).into_bytes()).collect();
        let (dialect, mut landmarks) = (classifier.dialect(&path), Landmarks::default());
        for round in 0..100 {
            let old = mutated(&mut random, &new);
            times_used += usize::from(!landmarks.is_empty());
            let quick =
                Draft::with_landmarks(dialect, old.clone().into(), new.clone().into(), false, &mut landmarks);
            assert_eq!(
                facts(quick),
                facts(Draft::new(dialect, old.clone(), new, false)),
                "{path}, round {round}"
            );
            new = old;
        }
    }
    assert!(times_used > 500, "{times_used}");
}
