//! The printed results of the runners that write no report.

use std::sync::LazyLock;

use regex::Regex;

use crate::runner::{Case, Status};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub fn libtest(output: &str) -> Vec<Case> {
    static BINARY: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?m)^ +(?:Running (?:unittests )?|Doc-tests )"));
    BINARY.split(output).flat_map(libtest_binary).collect()
}

/// What a test prints can split its `... ok`, so failures are taken from the closing list.
fn libtest_binary(output: &str) -> Vec<Case> {
    static TEST: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?m)^test (.+?)(?: - should panic)? \.\.\. (\w*)"));
    let source = output.split_whitespace().next().unwrap_or_default();
    let listed = output.rsplit_once("\nfailures:").map_or("", |(_, list)| list);
    let failed: Vec<&str> = listed.lines().map(str::trim).collect();
    let finished = output.contains("\ntest result: ");
    let case = |found: regex::Captures| {
        let (_, [path, word]) = found.extract();
        let status = match word {
            "ignored" => Status::Skipped,
            "FAILED" => Status::Failed,
            _ if failed.contains(&path) || (!finished && word != "ok") => Status::Failed,
            _ => Status::Passed,
        };
        let printed = || output.split_once(&format!("---- {path} stdout ----"));
        let printed = (status == Status::Failed).then(printed).flatten();
        let message =
            printed.and_then(|(_, rest)| rest.trim_start().split("\n\n").next()).unwrap_or_default();
        let (module, name) = path.rsplit_once("::").unwrap_or(("", path));
        Case::new(&format!("{source} {module}"), name, status, message.trim())
    };
    TEST.captures_iter(output).map(case).collect()
}

pub fn unittest(output: &str) -> Vec<Case> {
    static STARTED: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?m)^(\w+) \(([\w.]+)\)(?:\n.*?)? \.\.\. (skipped|expected failure|unexpected success)?")
    });
    static FAILED: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:FAIL|ERROR): ([\w.]+) \(([\w.]+)\)"));
    // Without the closing count the interpreter died, and the lines so far prove nothing.
    let Some((output, _)) = output.rsplit_once("\nRan ") else { return Vec::new() };
    let mut blocks =
        output.split(concat!("==================================================", "====================\n"));
    let started = STARTED.captures_iter(blocks.next().unwrap_or_default()).map(|found| {
        let status = if found.get(3).is_some() { Status::Skipped } else { Status::Passed };
        Case::new(&found[2], &found[1], status, "")
    });
    let mut cases: Vec<Case> = started.collect();
    for block in blocks {
        let Some(found) = FAILED.captures(block) else { continue };
        let (_, [name, scope]) = found.extract();
        cases.retain(|case| case.name != name || case.scope != scope);
        cases.push(match scope.starts_with("unittest.loader.") || name.starts_with("setUp") {
            true => Case::new(&format!("{scope} {name}"), "", Status::NotLoaded, block),
            false => Case::new(scope, name, Status::Failed, block),
        });
    }
    cases
}

/// What `mix test --trace` prints.
pub fn exunit(output: &str) -> Vec<Case> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let test =
            r"\r? +\* (?:test |property )?(?<name>[^\r\n]+) \((?<end>[\d.]+ms|skipped|excluded)\) \[L#\d+\]";
        regex(&format!(r"(?m)^(?<module>[\w.]+) \[(?<file>.+\.exs)\]$|{test}"))
    });
    static FAILED: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?m)^ +\d+\) (?:test |property )?(.+) \(([\w.]+)\)\n((?: {5}.*\n)*)"));
    let failures: Vec<[&str; 3]> = FAILED.captures_iter(output).map(|found| found.extract().1).collect();
    let (mut cases, mut module, mut file) = (Vec::new(), "", "");
    for found in LINE.captures_iter(output).filter(|_| output.contains("\nFinished in ")) {
        let part = |name| found.name(name).map_or("", |it| it.as_str());
        if part("name").is_empty() {
            (module, file) = (part("module"), part("file"));
            continue;
        }
        let failure = failures.iter().find(|[name, of, _]| (*name, *of) == (part("name"), module));
        let passed = if part("end").ends_with("ms") { Status::Passed } else { Status::Skipped };
        // The first line of a failure is only its place.
        let message = failure.and_then(|[.., text]| text.split_once('\n')).map_or("", |(_, rest)| rest);
        cases.push(Case::new(
            &format!("{module} {file}"),
            part("name"),
            failure.map_or(passed, |_| Status::Failed),
            message,
        ));
    }
    cases
}

/// What `dotnet test --output Detailed` prints on the Microsoft Testing Platform.
pub fn testing_platform(output: &str) -> Vec<Case> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?m)^(passed|failed|skipped) (?:\(canceled\) )?(.+?)(?: \((?:\d+\w+ ?)+\))?$((?:\n .*)*)")
    });
    let case = |found: regex::Captures| {
        let (_, [word, name, details]) = found.extract();
        let status = match word {
            "passed" => Status::Passed,
            "failed" => Status::Failed,
            _ => Status::Skipped,
        };
        let message: Vec<&str> = details.lines().filter(|line| !line.starts_with("  from ")).collect();
        Case::dotted(name, status, message.join("\n").trim())
    };
    TEST.captures_iter(output).map(case).collect()
}

/// The failed tests in the output of Node.js, without their groups.
pub fn node_failures(output: &str) -> Vec<Case> {
    static RESULT: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?m)^(?<indent> *)(?<mark>[▶✔✖﹣]) (?<name>.+?)(?: \([\d.]+ms\))?(?<note> # .*)?$")
    });
    let results: Vec<regex::Captures> = RESULT.captures_iter(output).collect();
    let failure = |(at, found): (usize, &regex::Captures)| {
        // A group's own result follows those of its tests.
        let is_group = at > 0 && results[at - 1]["indent"].len() > found["indent"].len();
        let end = results.get(at + 1).map_or(output.len(), |next| next.get_match().start());
        (&found["mark"] == "✖" && !is_group && found.name("note").is_none())
            .then(|| Case::new("", &found["name"], Status::Failed, &output[found.get_match().end()..end]))
    };
    results.iter().enumerate().filter_map(failure).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(cases: &[Case]) -> Vec<(&str, Status)> {
        cases.iter().map(|case| (case.name.as_str(), case.status)).collect()
    }

    #[test]
    fn libtest_results_survive_what_tests_print() {
        let output = "     Running unittests src/lib.rs (target/debug/deps/shop-1)\n\
            test cart::tests::adds ... noise\nok\ntest cart::tests::slow ... ignored\n\
            test cart::tests::totals ... noise\nFAILED\n\nfailures:\n\n\
            ---- cart::tests::totals stdout ----\n\n1 is not 2\n\nfailures:\n    cart::tests::totals\n\n\
            test result: FAILED.";
        let cases = libtest(output);
        let wanted = [("adds", Status::Passed), ("slow", Status::Skipped), ("totals", Status::Failed)];
        assert_eq!(summary(&cases), wanted);
        assert_eq!((&*cases[2].scope, &*cases[2].message), ("src/lib.rs cart::tests", "1 is not 2"));
    }

    #[test]
    fn node_names_its_failed_tests_among_their_groups() {
        let output = "▶ cart\n  ✔ adds (1ms)\n  ✖ totals (net) (2.5ms)\n    AssertionError: 1 == 2\n\n  \
            ✖ rounds (1ms) # TODO\n✖ cart (4ms)\n✖ ships (1ms)\n";
        let cases = node_failures(output);
        assert_eq!(summary(&cases), [("totals (net)", Status::Failed), ("ships", Status::Failed)]);
        assert_eq!(cases[0].headline(), "AssertionError: 1 == 2");
    }

    #[test]
    fn unittest_tells_a_failure_from_a_module_that_did_not_load() {
        let rule = "=".repeat(70);
        let output = format!(
            "test_a (t.T.test_a)\nIts docstring. ... ok\ntest_b (t.T.test_b) ... FAIL\n\
             test_c (t.T.test_c) ... skipped 'later'\nu (unittest.loader._FailedTest.u) ... ERROR\n\n\
             {rule}\nFAIL: test_b (t.T.test_b)\nAssertionError\n\n\
             {rule}\nERROR: u (unittest.loader._FailedTest.u)\nImportError\n\nRan 4 tests"
        );
        let wanted = [
            ("test_a", Status::Passed),
            ("test_c", Status::Skipped),
            ("test_b", Status::Failed),
            ("", Status::NotLoaded),
        ];
        assert_eq!(summary(&unittest(&output)), wanted);
    }
}
