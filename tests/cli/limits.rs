//! Very large commits, files and lines: they are judged or refused, and the work grows no faster than they do.

use crate::support::import::{Planned, word};
use crate::support::python::code;
use crate::support::{DAY, Project};

fn commit(day: i64, files: impl IntoIterator<Item = (String, Option<String>)>) -> Planned {
    Planned {
        subject: "Work".into(),
        time: day * DAY,
        files: files.into_iter().collect(),
        ..Planned::default()
    }
}

/// How many changes of the last 30 days there are, and how many of them are exempt.
fn changes_and_exempt(project: &Project) -> (usize, usize) {
    let audit = project.json(&["audit"]);
    let changes = audit["changes"].as_array().unwrap();
    (changes.len(), changes.iter().filter(|change| change["verdict"] == "exempt").count())
}

/// Compares the instructions of an audit at three sizes. Counts, unlike times, do not depend on the machine's load.
#[cfg(target_os = "linux")]
#[track_caller]
fn assert_linear(size: usize, project: impl Fn(usize) -> Project) {
    let instructions = |size: usize| {
        let project = project(size);
        let counts = project.outside().join("counts");
        let mut valgrind = project.command("valgrind");
        valgrind.args([
            "--tool=cachegrind",
            "--cache-sim=no",
            &format!("--cachegrind-out-file={}", counts.display()),
        ]);
        // A thread that waits for work spins, and that would be counted.
        valgrind.env("RAYON_NUM_THREADS", "1").args([crate::support::BINARY, "audit", "--no-cache"]);
        crate::support::Ran::of(&mut valgrind).shows(0, &[]);
        let text = std::fs::read_to_string(counts).unwrap();
        text.lines().find_map(|line| line.strip_prefix("summary: ")).unwrap().trim().parse::<f64>().unwrap()
    };
    let [small, middle, large] = [size, 2 * size, 4 * size].map(instructions);
    // The second step is twice as long as the first, so it costs twice as much, or four times if the cost is quadratic.
    let growth = (large - middle) / (middle - small);
    assert!(
        growth < 2.4,
        "{small}, {middle} and {large} instructions: the second step costs {growth:.1} times the first"
    );
}

/// Moves every file from `src/old` to `src/fresh`. `file` gives a name and text for a number and a package.
fn moved(count: usize, file: fn(usize, &str) -> (String, String)) -> Project {
    let files = |package: &'static str| {
        let named = (0..count).map(|number| file(number, package));
        named.map(|(name, text)| (format!("src/{package}/{name}"), Some(text))).collect::<Vec<_>>()
    };
    let moved = [("src/old".into(), None)].into_iter().chain(files("fresh"));
    Project::imported(&[commit(0, files("old")), commit(60, moved)])
}

fn with_own_name(number: usize, package: &str) -> (String, String) {
    let name = word(number);
    (format!("{name}.py"), format!("from {package}.base import rate\n\n{}", code(&name)))
}

fn with_shared_name(number: usize, package: &str) -> (String, String) {
    let body = format!("  const sum = base(cents);\n  return sum * {};\n", number % 20);
    let text = format!("import base from '{package}/base';\nexport function total(cents) {{\n{body}}}\n");
    let group = if package == "old" { 0 } else { number % 7 };
    (format!("{group}/{}/index.js", word(number)), text)
}

#[test]
fn thousands_of_files_moved_and_lightly_edited_are_exempt() {
    assert_eq!(changes_and_exempt(&moved(2000, with_own_name)), (2000, 2000));
}

#[test]
fn moved_files_that_share_a_name_and_most_lines_find_their_originals() {
    assert_eq!(changes_and_exempt(&moved(500, with_shared_name)), (500, 500));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs valgrind"]
fn the_work_grows_in_step_with_the_files_moved() {
    let file = |number: usize, package: &str| [with_own_name, with_shared_name][number % 2](number, package);
    assert_linear(150, |count| moved(count, file));
}

#[test]
fn a_file_past_the_size_limit_is_passed_over() {
    let (long, wide) = ("1\n".repeat(500_001), "1".repeat(17 << 20));
    let files = [("src/table.py", long), ("src/number.py", wide), ("src/price.py", code("price"))];
    let project = Project::imported(&[commit(0, files.map(|(path, text)| (path.into(), Some(text))))]);
    assert_eq!(changes_and_exempt(&project), (1, 0));
    project.run(&["pairs", "--format", "csv"]).shows(0, &["\"src/table.py\",\"generated\""]);
}

#[test]
fn edits_too_large_to_hold_at_once_are_all_judged() {
    let padding = format!("# {}\n", "a".repeat(6 << 20));
    let files = |factor: &'static str| {
        let text = code("price").replace("* 2", factor) + &padding;
        (0..4).map(move |number| (format!("src/{}.py", word(number)), Some(text.clone())))
    };
    let project = Project::imported(&[commit(0, files("* 2")), commit(60, files("* 3"))]);
    let audit = project.json(&["audit"]);
    let lines: Vec<_> = audit["changes"].as_array().unwrap().iter().map(|change| &change["lines"]).collect();
    assert_eq!(lines, [2, 2, 2, 2]);
}

#[test]
fn folders_may_nest_up_to_the_limit() {
    let nested =
        |depth| Project::imported(&[commit(0, [("a/".repeat(depth) + "price.py", Some(code("price")))])]);
    assert_eq!(changes_and_exempt(&nested(200)), (1, 0));
    nested(2000).run(&[]).refuses(&["200 deep"]);
}

#[test]
fn a_commit_past_the_limit_on_files_is_refused() {
    let project = Project::new();
    let blob = project.git(&["rev-parse", "HEAD:README.md"]);
    let mut entry = format!("100644 blob {blob}");
    for _ in 0..3 {
        let entries: String = (0..1000).map(|name| format!("{entry}\t{name}\n")).collect();
        entry = format!("040000 tree {}", project.feed(&["mktree"], &entries));
    }
    let tree = entry.rsplit(' ').next().unwrap();
    project.git(&["update-ref", "HEAD", &project.git(&["commit-tree", "-p", "HEAD", "-m", "Grow", tree])]);
    project.run(&[]).refuses(&["1000000 files"]);
}

fn long_lines(length: usize) -> Project {
    let many = |piece: &str| piece.repeat(length);
    let files = [
        ("angles.ts", format!("x = {}1\n", many("a<"))),
        ("labels.ts", format!("{}+ {}1\n", many("a "), many("a: "))),
        ("choices.cs", format!("x = {}1;\n", many("a? + "))),
        ("strings.py", format!("x = {}1\n", many("\"\"\"a\"\"\" + "))),
        ("shifts.rb", format!("x = {}\n{}", many("<<A "), many("x = 1 <<B\n"))),
        ("signature.py", format!("def f(a, {}\n{}):\n  return a + 5\n", many("b "), many("  c,\n"))),
        ("brackets.py", format!("x = {}5{}\n", many("("), many(")"))),
        ("blocks.py", (0..1000).map(|depth| format!("{}if a:\n", " ".repeat(depth))).collect()),
    ];
    Project::imported(&[commit(0, files.map(|(name, text)| (format!("src/{name}"), Some(text))))])
}

#[test]
fn very_long_lines_and_deep_nesting_are_judged() {
    assert_eq!(changes_and_exempt(&long_lines(30_000)), (8, 0));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs valgrind"]
fn the_work_grows_in_step_with_the_length_of_lines() {
    assert_linear(1000, long_lines);
}
