//! Which source files a test file is about.

use crate::support::Project;
use crate::support::python::{code, test};

fn sources_of(project: &Project, test: &str) -> Vec<String> {
    let listing = project.json(&["pairs"]);
    let file = listing["files"].as_array().unwrap().iter().find(|file| file["path"] == test).unwrap();
    serde_json::from_value(file["sources"].clone()).unwrap()
}

#[test]
fn a_test_pairs_by_name_and_the_untested_are_listed() {
    let mut project = Project::new();
    project.add_both("price");
    project.add_code("coupon");
    assert_eq!(sources_of(&project, "tests/test_price.py"), ["src/price.py"]);
    let shown = project.run(&["pairs"]);
    shown.shows(0, &["same-name", "1 source file with no test"]);
    assert!(shown.stdout.split("with no test").nth(1).unwrap().contains("src/coupon.py"));
}

#[test]
fn content_finds_the_subject_behind_a_facade() {
    let mut project = Project::new();
    let spec = "import shop\n\ndef test_case():\n    assert shop.Headers().lookup('a') is None\n";
    project.commit(
        "Add",
        &[
            ("shop/__init__.py", "from ._models import Headers\n"),
            ("shop/_models.py", "class Headers:\n    def lookup(self, key):\n        return None\n"),
            ("shop/_client.py", &code("send")),
            ("tests/test_headers.py", spec),
            ("tests/helpers.py", &test("send").replace("def test_", "def make_")),
        ],
    );
    assert_eq!(sources_of(&project, "tests/test_headers.py"), ["shop/_models.py"]);
    assert!(sources_of(&project, "tests/helpers.py").is_empty());
}

#[test]
fn of_files_with_one_name_the_nearest_wins() {
    let mut project = Project::new();
    let list = "package p\n\nfunc Run() int {\n\treturn 1\n}\n";
    let spec = "package p\n\nfunc TestRun(t *testing.T) {\n\tRun()\n}\n";
    project
        .commit("Add", &[("issue/list.go", list), ("release/list.go", list), ("release/list_test.go", spec)]);
    assert_eq!(sources_of(&project, "release/list_test.go"), ["release/list.go"]);
}

#[test]
fn a_pair_rule_is_the_last_word() {
    let mut project = Project::new();
    project.write(
        "testfirst.toml",
        "[[pair]]\nsource = 'jobs/{dir}/{name}.cbl'\ntest = 'checks/{dir}/{name}_*.cut'\n",
    );
    project.commit(
        "Add",
        &[("jobs/a/pay.cbl", "A\n"), ("jobs/b/pay.cbl", "B\n"), ("checks/b/pay_one.cut", "C\n")],
    );
    assert_eq!(sources_of(&project, "checks/b/pay_one.cut"), ["jobs/b/pay.cbl"]);
}

#[test]
fn among_a_hundred_namesakes_each_test_finds_its_own() {
    let mut project = Project::new();
    for package in 0..100 {
        project.write(&format!("p{package}/src/util.py"), code("util"));
        project.write(&format!("p{package}/tests/test_util.py"), test("util"));
    }
    project.commit("Add packages", &[]);
    assert_eq!(sources_of(&project, "p42/tests/test_util.py"), ["p42/src/util.py"]);
}
