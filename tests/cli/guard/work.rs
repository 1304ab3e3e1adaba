//! Uncommitted and staged work.

use super::{FULL, REDUCED, TESTS, rules, shop};
use crate::support::{Project, Ran};

#[test]
fn a_finding_says_where_what_and_what_to_do() {
    let project = shop();
    project.run(&["guard"]).shows(0, &["The tests are intact in uncommitted work."]);
    project.write(TESTS, format!("{FULL}{}", REDUCED.replace("== 86", "> 0")));
    let parts = [
        "tests/test_tax.py:4: weakened",
        "test_reduced",
        "tax(1234, 7) == 86",
        "tax(1234, 7) > 0",
        "Restore",
    ];
    project.run(&["guard"]).shows(1, &parts);
    project.run(&["guard", "--format", "csv"]).shows(1, &["\"weakened\",\"tests/test_tax.py\",4"]);
    project.run(&["guard", "--format", "markdown"]).shows(1, &["| weakened | tests/test\\_tax.py | 4 |"]);
}

#[test]
fn staged_work_is_the_index_that_git_would_commit() {
    let project = shop();
    project.write(TESTS, FULL);
    project.run(&["guard", "--staged"]).shows(0, &["intact in staged work"]);

    let other_index = project.outside().join("index");
    assert!(
        project
            .command("git")
            .args(["add", "--all"])
            .env("GIT_INDEX_FILE", &other_index)
            .status()
            .unwrap()
            .success()
    );
    Ran::of(project.testfirst(&["guard", "--staged"]).env("GIT_INDEX_FILE", &other_index))
        .shows(1, &["deleted"]);

    project.git(&["add", "--all"]);
    project.write(TESTS, format!("{FULL}{REDUCED}"));
    project.run(&["guard", "--staged"]).shows(1, &["deleted"]);
    project.run(&["guard"]).shows(0, &["intact"]);
}

#[test]
fn an_untracked_file_holds_a_moved_test_but_an_ignored_one_does_not() {
    let project = shop();
    project.write(TESTS, FULL);
    project.write("tests/local/test_reduced.py", REDUCED);
    project.run(&["guard"]).shows(0, &["intact"]);
    project.write(".gitignore", "local/\n");
    assert_eq!(rules(&project.json(&["guard"])), ["deleted"]);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let project = shop();
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    project.write(TESTS, saved(format!("{FULL}{REDUCED}")));
    project.run(&["guard"]).shows(0, &["The tests are intact"]);
    project.write(TESTS, saved(format!("{FULL}{}", REDUCED.replace("86", "87"))));
    project.run(&["guard"]).shows(1, &["tests/test_tax.py:4: expected-rewritten"]);
}

#[test]
fn files_outside_a_sparse_checkout_are_not_deleted() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let project = shop();
        project.git(&["sparse-checkout", "set", index, "src"]);
        assert!(!project.path.join(TESTS).exists());
        project.run(&["guard"]).shows(0, &["intact"]);
    }
}

#[test]
fn no_filter_or_monitor_is_run() {
    let project = shop();
    project.write(".gitattributes", "*.py filter=mark\n");
    for key in ["filter.mark.clean", "filter.mark.smudge", "core.fsmonitor"] {
        project.git(&["config", key, "git init ran"]);
    }
    project.write(TESTS, FULL);
    project.run(&["guard"]).shows(1, &["deleted"]);
    assert!(!project.path.join("ran").exists());
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_not_accused() {
    let mut project = shop();
    project.commit(
        "Add Groovy",
        &[("src/test/groovy/TaxTest.groovy", "class TaxTest {\n  @Test void due() {}\n}\n")],
    );
    project.delete("src/test/groovy/TaxTest.groovy");
    project.write(TESTS, format!("{FULL}def test_reduced(:\n"));
    let said = [
        "Not checked: tests/test_tax.py: its syntax",
        "TaxTest.groovy: there is no grammar",
        "that could be read",
    ];
    project.run(&["guard"]).shows(0, &said);
}

#[test]
fn a_hostile_title_stays_text() {
    let mut project = Project::new();
    let test = "it('=\u{1b}[2J##[error]', () => { expect(total(7)).toBe(7) })\n";
    project.commit("Add a test", &[("cart.test.js", test)]);
    project.write("cart.test.js", test.replace("it(", "xit("));
    let shown = project.run(&["guard"]).shows(1, &["skipped"]).stdout.clone();
    assert!(!shown.contains('\u{1b}') && !shown.contains("##["), "{shown}");
    project.run(&["guard", "--format", "csv"]).shows(1, &["\"'="]);
}

#[test]
fn a_new_repository_is_intact_and_a_bare_one_needs_a_range() {
    let project = Project::empty(&[]);
    project.write(TESTS, FULL);
    project.run(&["guard"]).shows(0, &["intact"]);
    Project::empty(&["--bare"]).run(&["guard"]).refuses(&["name a range"]);
}

#[test]
fn a_long_check_is_quoted_where_it_changes() {
    let mut project = Project::new();
    let test = format!("def test_receipt():\n    assert receipt(7) == '{} total 86'\n", "item ".repeat(60));
    project.commit("Add a test", &[(TESTS, &test)]);
    project.write(TESTS, test.replace("86", "87"));
    project.run(&["guard"]).shows(1, &["total 86", "total 87"]);
}

/// Only changed cases are parsed, which must not change the answer or its line.
#[test]
fn one_bent_test_is_found_among_many_in_any_place() {
    let case = |n: usize, check: &str| {
        format!("def test_{n}():\n    text = \"\"\"\n(\n\"\"\"\n    assert tax({n}, text) {check}\n\n")
    };
    let file = |bent: Option<usize>| {
        (0..40).map(|n| case(n, if bent == Some(n) { "> 0" } else { "== 5" })).collect::<String>()
    };
    let mut project = Project::new();
    project.commit("Add tests", &[(TESTS, &file(None))]);
    for bent in [0, 39, fastrand::Rng::with_seed(18).usize(1..39)] {
        project.write(TESTS, file(Some(bent)));
        let answer = project.json(&["guard"]);
        assert_eq!(answer["findings"].as_array().unwrap().len(), 1);
        assert_eq!(answer["findings"][0]["line"], 6 * bent + 5);
    }
}
