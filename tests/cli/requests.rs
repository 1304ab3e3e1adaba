//! The with-tests policy, and the gate on what a request lands.

use serde_json::{Value, json};

use crate::support::python::{code, test};
use crate::support::{DAY, Project};

const CHECK: [&str; 2] = ["check", "main..topic"];
const DOOR: (&str, &str) = ("src/door.py", "def may_enter(key):\n    return key.room > 0\n");

fn request(settings: &str) -> Project {
    let mut project = Project::new();
    project.write("testfirst.toml", settings);
    project.add_both("tax");
    project.wait(10 * DAY);
    project.branch("topic");
    project
}

/// The level, rule and path of each finding.
fn findings(project: &Project, flags: &[&str]) -> Vec<String> {
    let line = |it: &Value| ["level", "rule", "path"].map(|key| it[key].as_str().unwrap_or("-")).join(" ");
    project.json(&[&CHECK, flags].concat())["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn pushing_the_missing_test_passes_however_late_it_comes() {
    let mut project = request("");
    let culprit = project.add_code("refund");
    project.commit("Describe it", &[("README.md", "Refunds\n")]);
    assert_eq!(findings(&project, &[]), ["error untested src/refund.py"]);
    assert_eq!(project.json(&CHECK)["findings"][0]["commit"], *culprit);
    project.add_test("refund");
    project.run(&CHECK).shows(0, &["1 of 1", "with-tests policy"]);
    assert_eq!(findings(&project, &["--policy", "same-commit"]), ["error test-after src/refund.py"]);
    assert_eq!(findings(&project, &["--min", "100"]), [""; 0]);

    project.add_code("voucher");
    project.wait(30 * DAY);
    project.add_test("voucher");
    assert_eq!(findings(&project, &[]), [""; 0]);
}

#[test]
fn a_late_test_complies_in_an_audit_only_if_it_lands_with_its_code() {
    for (landing, compliant) in [("merge", 1), ("squash", 1), ("fast-forward", 0)] {
        let mut project = request("");
        project.git(&["tag", "base"]);
        project.add_code("refund");
        project.add_test("refund");
        match landing {
            "merge" => _ = project.merge("topic", "Merge branch 'topic'"),
            "squash" => _ = project.squash("topic", "Add refund (#4)", Some("refs/pull/4/head")),
            _ => {}
        }
        project.assert_summary(&["base..HEAD"], &[("test_after", 1), ("compliant", compliant)]);
        project.assert_summary(&["base..HEAD", "--no-pr-refs"], &[("judged", 1), ("compliant", compliant)]);
        project.assert_summary(&["base..HEAD", "--policy", "same-commit"], &[("compliant", 0)]);
    }
}

#[test]
fn opening_a_squash_never_changes_whether_it_complies() {
    let long = |name: &str| (1..9).map(|at| code(&format!("{name}_{at}"))).collect::<String>();
    for keeps_the_test in [true, false] {
        let mut project = request("");
        project.git(&["tag", "base"]);
        if keeps_the_test {
            project.commit("Try it", &[("src/refund.py", &long("draft"))]);
            project.wait(10 * DAY);
        }
        project.add_both("refund");
        if !keeps_the_test {
            project.delete("tests/test_refund.py");
            project.commit("Drop the test", &[]);
        }
        project.squash("topic", "Add refund (#4)", Some("refs/pull/4/head"));
        for flags in [&["base..HEAD"][..], &["base..HEAD", "--no-pr-refs"]] {
            project.assert_summary(flags, &[("judged", 1), ("compliant", keeps_the_test.into())]);
        }
    }
}

#[test]
fn what_a_later_commit_takes_out_again_never_landed() {
    let mut project = request("");
    project.commit("Try a spa", &[("src/spa.py", &code("spa")), ("tests/test_probe.py", &test("tax"))]);
    project.commit("Loosen it", &[("tests/test_tax.py", &test("tax").replace("== 100", "> 0"))]);
    project.add_both("refund");
    ["src/spa.py", "tests/test_probe.py"].iter().for_each(|path| project.delete(path));
    project.commit("Clean up", &[("tests/test_tax.py", &test("tax"))]);
    assert_eq!(findings(&project, &[]), [""; 0]);

    project.delete("tests/test_refund.py");
    project.commit("Drop its test", &[]);
    assert_eq!(findings(&project, &[]), ["error untested src/refund.py"]);
}

#[test]
fn the_work_of_the_base_is_no_part_of_the_request() {
    let mut project = request("");
    project.add_both("refund");
    project.git(&["switch", "main"]);
    project.add_code("voucher");
    project.git(&["switch", "topic"]);
    assert_eq!(findings(&project, &[]), [""; 0]);
    project.git(&["merge", "--no-edit", "main"]);
    assert_eq!(findings(&project, &[]), [""; 0]);
}

#[test]
fn a_test_that_was_waiting_in_the_base_counts() {
    let mut project = Project::new();
    project.add_test("refund");
    project.branch("topic");
    project.add_code("refund");
    project.run(&CHECK).shows(0, &["1 of 1"]);
}

#[test]
fn tidying_after_a_tested_fix_is_part_of_it() {
    let mut project = request("");
    project.add_both("refund");
    project.wait(9 * DAY);
    project.commit("Answer the review", &[("src/refund.py", &code("refund").replace("< 0", "<= 0"))]);
    assert_eq!(findings(&project, &[]), [""; 0]);
}

#[test]
fn a_range_of_several_landings_is_judged_piece_by_piece() {
    let mut project = request("");
    project.git(&["tag", "base"]);
    project.add_both("refund");
    project.merge("topic", "Merge pull request #3 from shop/refund");
    project.run(&["check", "base..HEAD"]).shows(0, &["1 of 1"]);
    project.wait(20 * DAY);
    project.commit("Guard the door", &[DOOR]);
    project.run(&["check", "base..HEAD"]).shows(1, &["src/door.py:1: error", "1 of 2"]);
}

#[test]
fn one_request_gives_a_few_findings() {
    let mut project = request("");
    (0..28).for_each(|at| _ = project.add_code(&crate::support::import::word(at)));
    assert_eq!(findings(&project, &[]).len(), 3);
    project.run(&CHECK).shows(1, &["25 more files"]);
}

#[test]
fn an_untested_file_beside_larger_tested_work_is_a_warning() {
    let mut project = request("");
    project.write(DOOR.0, DOOR.1);
    project.add_both("refund");
    project.run(&CHECK).shows(0, &["src/door.py:1: warning: untested", "tests/test_door.py"]);
}

#[test]
fn presentation_and_data_only_warn_unless_the_settings_say_otherwise() {
    let before = "RATES = {\n    'book': 7,\n}\n\n\ndef greet(log):\n    log.info('Welcome to the shop')\n";
    for (kind, after) in
        [("data", before.replace('7', "9")), ("presentation", before.replace("Welcome to", "Do come into"))]
    {
        for (also_fail, level) in
            [("'doubtful'".into(), "warning"), (format!("['doubtful', '{}']", kind.to_uppercase()), "error")]
        {
            let mut project = Project::new();
            let settings = format!("[check]\nalso_fail = {also_fail}\n");
            project.commit("Begin", &[("src/shop.py", before), ("testfirst.toml", &settings)]);
            project.wait(10 * DAY);
            project.branch("topic");
            project.commit("Fix the shop", &[("src/shop.py", &after)]);
            assert_eq!(findings(&project, &[]), [format!("{level} untested src/shop.py")], "{kind}");
            project.run(&CHECK).shows((level == "error").into(), &[kind]);
        }
    }
    let project = request("[check]\nalso_fail = 'doubtfull'\n");
    project.run(&CHECK).refuses(&["line 2", "did you mean `doubtful`"]);
}

/// Runs the `git commit` that the gate printed.
fn follow_the_advice(project: &Project, flags: &[&str], trailer: &str) {
    let said = project.run(&[&CHECK, flags].concat()).shows(1, &[]).stdout.clone();
    let line = said.lines().find(|line| line.contains("git commit") && line.contains(trailer)).unwrap();
    let command = line[line.find("git commit").unwrap()..]
        .split('`')
        .next()
        .unwrap()
        .replace("REASON", "it cannot be simulated");
    project.git(&shlex::split(&command).unwrap().iter().skip(1).map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn the_bypass_works_as_printed_under_every_policy() {
    for policy in ["with-tests", "same-commit", "test-first"] {
        let mut project = request("");
        project.add_code("refund");
        project.wait(10 * DAY);
        project.commit("Guard the door", &[DOOR]);
        follow_the_advice(&project, &["--policy", policy], "TDD-Bypass");
        project
            .run(&[&CHECK[..], &["--policy", policy]].concat())
            .shows(0, &["bypassed: it cannot be simulated"]);
    }
}

#[test]
fn an_empty_commits_bypass_leaves_work_that_complies_alone() {
    let mut project = request("");
    project.add_both("fee");
    project.wait(10 * DAY);
    project.add_code("refund");
    project.commit("TDD-Bypass: no till to try", &[]);
    assert_eq!(findings(&project, &["--policy", "same-commit"]), ["notice bypassed src/refund.py"]);
}

#[test]
fn outside_a_request_an_empty_commit_excuses_only_the_work_just_before_it() {
    let mut project = Project::new();
    project.add_code("refund");
    project.wait(10 * DAY);
    project.commit("Guard the door", &[DOOR]);
    project.commit("Reword\n\nTDD-Bypass: only words", &[("README.md", "Doors\n")]);
    project.assert_summary(&[], &[("bypassed", 0)]);
    project.commit("TDD-Bypass: no door to try", &[]);
    project.run(&["check"]).shows(1, &["src/refund.py:1: error", "bypassed: no door to try", "1 of 2"]);
}

#[test]
fn accepting_a_guard_finding_works_as_printed_and_only_for_that_file() {
    let mut project = request("");
    project.git(&["switch", "main"]);
    project.add_both("fee");
    project.git(&["switch", "--force-create", "topic"]);
    let loosen = |project: &mut Project, name: &str, check: &str| {
        project.commit("Tidy", &[(&format!("tests/test_{name}.py"), &test(name).replace("== 100", check))]);
    };
    loosen(&mut project, "tax", "> 0");
    follow_the_advice(&project, &[], "TDD-Accept");
    loosen(&mut project, "tax", "is not None");
    assert_eq!(findings(&project, &[]), ["notice weakened tests/test_tax.py"]);
    loosen(&mut project, "fee", "> 0");
    assert_eq!(findings(&project, &[])[0], "error weakened tests/test_fee.py");
}

#[test]
fn warning_reports_everything_and_passes() {
    let mut project = request("");
    project.add_code("refund");
    let looser = test("tax").replace("== 100", "> 0");
    project.commit("Tidy", &[("tests/test_tax.py", &looser), ("testfirst.toml", "[check]\nwarn = true\n")]);
    project.run(&CHECK).shows(1, &[]);
    let warned = findings(&project, &["--warn"]);
    assert_eq!(warned, ["warning untested src/refund.py", "warning weakened tests/test_tax.py"]);
    project.run(&["check", "main..topic", "--warn"]).shows(0, &["2 findings would fail"]);
    project.run(&["check", "--min", "100"]).shows(0, &["warning: below-minimum"]);
    project.run(&["check", "topic..main", "--warn"]).refuses(&["backwards"]);
}

#[test]
fn a_folders_job_answers_only_for_that_folder() {
    for policy in ["with-tests", "same-commit"] {
        let mut project = request("");
        let tested = test("refund").replace("src.", "");
        let files = [
            ("till/refund.py", &*code("refund")),
            ("till/tests/test_refund.py", &tested),
            ("gate/door.py", DOOR.1),
        ];
        project.commit("Add refund", &files);
        project.commit("Tidy", &[("tests/test_tax.py", &test("tax").replace("== 100", "> 0"))]);
        let job = |folder| findings(&project, &["--path", folder, "--policy", policy]);
        assert_eq!(job("till"), ["notice weakened tests/test_tax.py"]);
        assert_eq!(job("gate")[0], "error untested gate/door.py");
        assert_eq!([job("tests"), job("src")], [["error weakened tests/test_tax.py"]; 2]);
    }
}

#[test]
fn strict_fixes_and_replays_still_look_at_the_commits() {
    let mut project = request("");
    project.commit("Fix the refund", &[("src/refund.py", &code("refund"))]);
    project.add_test("refund");
    assert_eq!(findings(&project, &[]), [""; 0]);
    assert_eq!(findings(&project, &["--strict-fixes"]), ["error test-after src/refund.py"]);
    assert_eq!(findings(&project, &["--require-replay"]), ["error not-replayed src/refund.py"]);
}

#[test]
fn the_expected_test_is_named_and_placed_as_the_projects_own_are() {
    let ruby = ("def price(cents)\n  cents > 9 ? cents * 2 : 0\nend\n", "it 'works' do\n  assert 1\nend\n");
    let script = (
        "export function price(cents) {\n  return cents > 9 ? cents * 2 : 0;\n}\n",
        "it('works', () => {});\n",
    );
    for ((text, case), old, new, expected) in [
        (ruby, ["lib/shop/cart.rb", "test/cart_test.rb"], "lib/shop/web/till.rb", "test/till_test.rb"),
        (
            ruby,
            ["lib/shop/web/cart.rb", "test/web/test_cart.rb"],
            "lib/shop/api/till.rb",
            "test/api/test_till.rb",
        ),
        (ruby, ["lib/shop/cart.rb", "test/checkout_test.rb"], "lib/shop/till.rb", "test/till_test.rb"),
        (
            script,
            ["src/a/cart.ts", "src/a/__tests__/cart.spec.ts"],
            "src/b/till.ts",
            "src/b/__tests__/till.spec.ts",
        ),
        (
            script,
            ["pkg/a/src/cart.js", "pkg/a/test/cart.test.js"],
            "pkg/b/src/till.js",
            "pkg/b/test/till.test.js",
        ),
    ] {
        let mut project = Project::new();
        project.commit("Begin", &[(old[0], &text.replace("price", "cart")), (old[1], case)]);
        project.wait(10 * DAY);
        project.branch("topic");
        project.commit("Add a till", &[(new, text)]);
        assert_eq!(project.json(&CHECK)["findings"][0]["expected_test"], json!(expected));
    }
}
