//! Files as users save them are read, and no command damages one.

use crate::support::Project;
use crate::support::python::{code, test};
#[cfg(unix)]
use crate::support::{BINARY, Ran};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn shop() -> Project {
    let mut project = Project::new();
    project.add_both("cart");
    project
}

#[test]
fn settings_sources_and_tests_in_utf16_are_read() {
    let mut project = Project::new();
    project.write("testfirst.toml", utf16("policy = \"test-first\"\r\n"));
    project.write("tests/test_cart.py", utf16(&test("cart")));
    project.commit("Specify the cart", &[]);
    project.write("src/cart.py", utf16(&code("cart")));
    let commit = project.commit("Add the cart", &[]);
    assert_eq!(project.json(&["audit"])["policy"], "test-first");
    assert_eq!(project.verdict(&commit, "src/cart.py"), "test-first");

    project.write("tests/test_cart.py", utf16(&test("cart").replace("== 100", "is not None")));
    project.run(&["guard"]).shows(1, &["test_cart"]);
    project.run(&["init"]).shows(0, &["Nothing to change"]);
    project.write("CLAUDE.md", utf16("Mine\n"));
    project.run(&["init", "--claude"]).refuses(&["CLAUDE.md", "UTF-8"]);
}

#[test]
fn a_report_replaces_its_own_files_and_no_others() {
    let project = shop();
    for _ in 0..2 {
        project.run(&["report", "--out", "out"]).shows(0, &[]);
    }
    for entry in std::fs::read_dir(project.path.join("out")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let folder = format!("mine-{name}");
        project.write(&format!("{folder}/{name}"), "{\"mine\": true}\n");
        project.run(&["report", "--out", &folder]).refuses(&[&name, "move it"]);
        assert_eq!(project.read(&format!("{folder}/{name}")), "{\"mine\": true}\n");
        assert_eq!(std::fs::read_dir(project.path.join(folder)).unwrap().count(), 1);
    }
}

#[test]
fn a_badge_replaces_a_badge_and_nothing_else() {
    let project = shop();
    for name in ["badge.svg", "badge.json"] {
        for rate in ["test-first", "compliance", "test-first"] {
            project.run(&["badge", "--rate", rate, "--out", name]).shows(0, &[]);
        }
    }
    for (name, text) in
        [("README.md", "# Shop\n"), ("logo.svg", "<svg><title>Shop</title></svg>"), ("a.json", "{}")]
    {
        project.write(name, text);
        project.run(&["badge", "--out", name]).refuses(&[name, "not a testfirst badge"]);
        assert_eq!(project.read(name), text);
    }
}

#[cfg(unix)]
#[test]
fn links_in_a_repository_lead_no_output_elsewhere() {
    let project = shop();
    std::os::unix::fs::symlink("../badge.svg", project.path.join("badge.svg")).unwrap();
    std::os::unix::fs::symlink("..", project.path.join("reports")).unwrap();
    project.run(&["badge", "--out", "badge.svg"]).refuses(&["is a link"]);
    project.run(&["report"]).refuses(&["is a link", "--out"]);
    assert_eq!(std::fs::read_dir(project.outside()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_file_as_it_was() {
    let project = shop();
    project.write("CLAUDE.md", "A line of notes.\n".repeat(2000));
    project.run(&["report", "--out", "out"]).shows(0, &[]);
    for (words, file) in [("init --claude", "CLAUDE.md"), ("report --out out", "out/index.html")] {
        let before = project.read(file);
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {words}");
        Ran::of(project.command("sh").args(["-c", &script, BINARY])).refuses(&["cannot write"]);
        assert_eq!(project.read(file), before);
    }
    assert!(!project.git(&["status", "--porcelain", "--untracked-files=all"]).contains(".testfirst-"));
    project.run(&["report", "--out", "out"]).shows(0, &[]);
}
