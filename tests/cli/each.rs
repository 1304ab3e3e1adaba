//! `verify --each`: every changed definition is undone on its own.

use serde_json::{Value, json};

use crate::support::{DAY, Project};

fn function(name: &str, rate: u32) -> String {
    format!("def {name}(hours):\n    return hours * {rate}\n\n\n")
}

fn test(name: &str, check: &str) -> String {
    format!(
        "import unittest\nfrom inn.extras import *\n\nclass Test(unittest.TestCase):\n    def test_{name}(self):\n        {check}\n"
    )
}

/// The last commit adds three functions, and a test that does this.
fn three_functions(check: &str) -> Project {
    let mut project = Project::new();
    project.commit("Open", &[("inn/__init__.py", ""), ("inn/extras.py", "")]);
    project.wait(20 * DAY);
    let extras = function("parking", 7) + &function("sauna", 8) + &function("laundry", 9);
    project.commit(
        "Price the extras",
        &[("inn/extras.py", &extras), ("tests/test_extras.py", &test("parking", check))],
    );
    project
}

fn names(replay: &Value, list: &str) -> Vec<String> {
    let listed = replay[list].as_array().unwrap_or_else(|| panic!("{replay:#}"));
    listed.iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

fn each(project: &Project) -> Value {
    project.json(&["verify", "HEAD", "--each"])["commits"][0].take()
}

#[test]
#[ignore = "needs python"]
fn one_test_for_three_functions_leaves_two_unnoticed_and_check_shows_them() {
    let project = three_functions("self.assertEqual(parking(2), 14)");
    assert_eq!(project.json(&["verify", "HEAD"])["commits"][0].get("unnoticed"), None);
    let wanted = [("sauna", 5), ("laundry", 9)]
        .map(|(name, line)| json!({"path": "inn/extras.py", "line": line, "name": name}));
    assert_eq!(each(&project)["unnoticed"], json!(wanted));
    let again = project.run(&["verify", "HEAD", "--each"]);
    assert_eq!(again.shows(0, &["inn/extras.py:5", "1 noticed by a test, 2 unnoticed"]).stderr, "");
    let annotated = project.run(&["check", "HEAD^..HEAD", "--require-replay", "--format", "github"]);
    annotated.shows(0, &["::warning file=inn/extras.py,line=9", "`laundry`"]);
}

#[test]
#[ignore = "needs python"]
fn a_test_that_only_imports_a_name_proves_nothing() {
    let project = three_functions("self.assertTrue(callable(parking))");
    assert_eq!(names(&each(&project), "unnoticed"), ["parking", "sauna", "laundry"]);
    assert_eq!(project.json(&["audit"])["summary"]["proven"], 0);
    project.run(&["check", "HEAD^..HEAD", "--require-replay"]).shows(1, &["error: unproven"]);
}

#[test]
#[ignore = "needs python"]
fn an_older_test_that_reaches_a_definition_can_notice_it() {
    let mut project = three_functions("self.assertEqual(parking(2), 14)");
    let extras = "def parking(hours):\n    return at_least_one(hours) * 7\n\n\ndef at_least_one(hours):\n    return max(hours, 1)\n\n\n";
    let files = [
        ("inn/extras.py", extras.to_owned() + &function("sauna", 5)),
        ("tests/test_sauna.py", test("sauna", "self.assertEqual(sauna(2), 10)")),
    ];
    project.commit("Charge an hour at least", &files.each_ref().map(|(path, text)| (*path, text.as_str())));
    let replay = each(&project);
    assert_eq!(names(&replay, "noticed"), ["at_least_one", "sauna"]);
    assert_eq!(names(&replay, "unnoticed"), ["parking"]);
}

#[test]
#[ignore = "needs python"]
fn a_later_commit_of_the_request_can_make_up_for_an_earlier_one() {
    let mut project = three_functions("self.assertEqual(parking(2), 14)");
    project.commit(
        "Test the sauna",
        &[("tests/test_sauna.py", &test("sauna", "self.assertEqual(sauna(2), 16)"))],
    );
    assert_eq!(
        names(&project.json(&["verify", "HEAD~2..HEAD", "--each"])["request"], "unnoticed"),
        ["laundry"]
    );
    assert!(!project.run(&["check", "HEAD~2..HEAD"]).shows(0, &["`laundry`"]).stdout.contains("`sauna`"));
}

#[test]
#[ignore = "needs python"]
fn what_the_budget_leaves_is_named_and_tried_the_next_time() {
    let project = three_functions("self.assertEqual(parking(2), 14)");
    project
        .run(&["verify", "HEAD", "--each", "--budget", "0"])
        .shows(0, &["0 unnoticed, 3 untried", "raise --budget"]);
    let ran = project.run(&["verify", "HEAD", "--each"]);
    assert!(
        ran.shows(0, &["2 unnoticed, 0 untried"]).stderr.contains("undoing sauna in inn/extras.py (2 of 3)")
    );
}

#[test]
fn a_build_error_is_not_a_test_noticing() {
    let mut project = Project::new();
    let manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    project.commit(
        "Old",
        &[
            ("Cargo.toml", manifest),
            ("src/lib.rs", "pub fn fee() -> u32 {\n    3\n}\npub const MOST: u8 = 1;\n"),
        ],
    );
    let code = "pub fn fee(hours: u32) -> u32 {\n    3 * hours\n}\npub const MOST: u32 = 2;\npub struct Tax(pub u32);
pub fn tax() -> Tax {\n    Tax(fee(MOST))\n}\npub fn total() -> u32 {\n    9\n}\n";
    let test = "#[test]\nfn totals() {\n    assert_eq!(shop::total(), 9);\n}\n";
    project.commit("New", &[("src/lib.rs", code), ("tests/cart.rs", test)]);
    let replay = each(&project);
    assert_eq!([names(&replay, "noticed"), names(&replay, "unnoticed")], [vec!["total"], vec!["fee", "tax"]]);
    assert_eq!(
        replay["untried"],
        json!([{"path": "src/lib.rs", "line": 4, "name": "MOST", "reason": "does-not-build"}])
    );
}

#[test]
#[ignore = "needs go"]
fn an_emptied_go_function_keeps_its_imports_in_use() {
    let mut project = Project::new();
    project.commit("Old", &[("go.mod", "module shop\n\ngo 1.19\n"), ("cart.go", "package shop\n")]);
    let code = "package shop\n\nimport \"strconv\"\n\nfunc Parse(text string) (int, error) {\n\treturn strconv.Atoi(text)\n}\n\nfunc Total() int {\n\treturn 9\n}\n";
    let test = "package shop\nimport \"testing\"\nfunc TestTotal(t *testing.T) {\n\tif Total() != 9 {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n";
    project.commit("New", &[("cart.go", code), ("cart_test.go", test)]);
    let replay = each(&project);
    assert_eq!([names(&replay, "noticed"), names(&replay, "unnoticed")], [["Total"], ["Parse"]]);
}
