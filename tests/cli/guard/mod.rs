//! `testfirst guard`

mod edits;
mod history;
mod work;

use serde_json::Value;

use crate::support::Project;

const SOURCE: &str = "src/tax.py";
const TESTS: &str = "tests/test_tax.py";
const CODE: &str = "def tax(cents, rate):\n    return cents * rate // 100\n";
const FULL: &str = "def test_full():\n    assert tax(1000, 20) == 200\n";
const REDUCED: &str = "def test_reduced():\n    assert tax(1234, 7) == 86\n";

fn shop() -> Project {
    let mut project = Project::new();
    project.commit("Add tax", &[(SOURCE, CODE), (TESTS, &format!("{FULL}{REDUCED}"))]);
    project
}

fn rules(answer: &Value) -> Vec<String> {
    let findings = answer["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}
