//! The JSON reports of Jest and Vitest, RSpec and `go test`.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::runner::{Case, Status};

pub fn jest(json: &str) -> Result<Vec<Case>> {
    let report: Value = serde_json::from_str(json)?;
    let mut cases = Vec::new();
    for file in items(&report["testResults"]) {
        let (path, tests) = (text(&file["name"]), items(&file["assertionResults"]));
        for test in tests {
            let scope = format!("{path} {}", joined(&test["ancestorTitles"], " "));
            let message = joined(&test["failureMessages"], "\n");
            cases.push(Case::new(&scope, text(&test["title"]), status(&test["status"]), &message));
        }
        if file["status"] == "failed" && tests.iter().all(|test| test["status"] != "failed") {
            cases.push(Case::new(path, "", Status::NotLoaded, text(&file["message"])));
        }
    }
    Ok(cases)
}

pub fn rspec(json: &str) -> Result<Vec<Case>> {
    let report: Value = serde_json::from_str(json)?;
    let example = |example: &Value| {
        let name = text(&example["description"]);
        let group = text(&example["full_description"]).trim_end_matches(name);
        let scope = format!("{} {group}", text(&example["file_path"]));
        Case::new(&scope, name, status(&example["status"]), text(&example["exception"]["message"]))
    };
    let mut cases: Vec<Case> = items(&report["examples"]).iter().map(example).collect();
    if report["summary"]["errors_outside_of_examples_count"].as_u64() > Some(0) {
        cases.push(Case::new("", "", Status::NotLoaded, &joined(&report["messages"], "\n")));
    }
    Ok(cases)
}

/// Also replaces the events in `output` with the text that they carry.
pub fn go(output: &mut String) -> Vec<Case> {
    let (mut cases, mut readable) = (Vec::new(), String::new());
    let mut printed: FxHashMap<(String, String), String> = FxHashMap::default();
    for line in output.lines() {
        let Ok(event @ Value::Object(_)) = serde_json::from_str(line) else {
            readable.extend([line, "\n"]);
            continue;
        };
        let (package, test) = (text(&event["Package"]), text(&event["Test"]));
        let message = printed.entry((package.into(), test.into())).or_default();
        message.push_str(text(&event["Output"]));
        let action = text(&event["Action"]);
        if action == "fail" || test.is_empty() {
            readable.push_str(if test.is_empty() { text(&event["Output"]) } else { message });
        }
        if !test.is_empty() && ["pass", "fail", "skip"].contains(&action) {
            cases.push(Case::new(package, test, status(&event["Action"]), message));
        } else if action == "fail" && cases.iter().all(|case| case.scope != package) {
            cases.push(Case::new(package, "", Status::NotLoaded, &readable));
        }
    }
    *output = readable;
    cases
}

fn status(value: &Value) -> Status {
    match text(value) {
        "passed" | "pass" => Status::Passed,
        "failed" | "fail" => Status::Failed,
        _ => Status::Skipped,
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn joined(value: &Value, separator: &str) -> String {
    items(value).iter().map(text).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_jest_file_without_results_did_not_load() {
        let json = r#"{"testResults": [
            {"name": "a.test.js", "status": "failed", "message": "no module", "assertionResults": []},
            {"name": "b.test.js", "status": "failed", "assertionResults":
                [{"title": "adds", "status": "failed", "failureMessages": ["1 is not 2"]}]}]}"#;
        let cases = jest(json).unwrap();
        let read: Vec<_> = cases.iter().map(|case| (case.status, case.message.as_str())).collect();
        assert_eq!(read, [(Status::NotLoaded, "no module"), (Status::Failed, "1 is not 2")]);
    }

    #[test]
    fn an_rspec_error_outside_the_examples_did_not_load() {
        let json = r#"{"messages": ["uninitialized constant Cart"], "examples": [],
            "summary": {"errors_outside_of_examples_count": 1}}"#;
        assert_eq!(
            rspec(json).unwrap(),
            [Case::new("", "", Status::NotLoaded, "uninitialized constant Cart")]
        );
    }

    #[test]
    fn a_go_package_that_fails_without_tests_did_not_build() {
        let mut output = r#"{"Action":"pass","Package":"a","Test":"TestAdds"}
{"Action":"pass","Package":"a"}
{"Action":"build-output","ImportPath":"b","Output":"undefined: Total\n"}
{"Action":"fail","Package":"b"}"#
            .to_owned();
        let wanted = [
            Case::new("a", "TestAdds", Status::Passed, ""),
            Case::new("b", "", Status::NotLoaded, "undefined: Total\n"),
        ];
        assert_eq!(go(&mut output), wanted);
        assert_eq!(output, "undefined: Total\n");
    }
}
