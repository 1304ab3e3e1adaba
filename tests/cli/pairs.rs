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

/// Two modules that a test of the facade could equally be about, and that test.
fn behind_a_facade(client: &str, cache: &str, spec: &str) -> Project {
    let mut project = Project::new();
    project.commit("Add the client", &[("shop/client.py", client), ("shop/cache.py", cache)]);
    project.add_both("price");
    project.commit("Add a test", &[("tests/test_behaviour.py", spec)]);
    project
}

fn branching(name: &str, option: &str) -> String {
    let branch = |size: usize| format!("    if options['{option}'] > {size}:\n        return {size}\n");
    format!("def {name}(options):\n{}", (2..14).map(branch).collect::<String>())
}

#[test]
fn an_option_that_one_source_reads_points_to_it() {
    let spec = "import shop\n\ndef test_redirect_limit():\n    assert shop.run(max_redirects=3) == 2\n";
    let project = behind_a_facade(&branching("send", "max_redirects"), &branching("keep", "max_age"), spec);
    assert_eq!(sources_of(&project, "tests/test_behaviour.py"), ["shop/client.py"]);
}

#[test]
fn files_that_keep_changing_together_pair_even_after_a_move() {
    let (client, cache) = (branching("send", "limit"), branching("keep", "limit"));
    let spec = |limit: usize| format!("import shop\n\ndef test_it():\n    assert shop.run(limit={limit})\n");
    let mut project = behind_a_facade(&client, &cache, &spec(0));
    for limit in 1..5 {
        let cache = format!("{cache}    return {limit}\n");
        project.commit("Raise it", &[("shop/cache.py", &cache), ("tests/test_behaviour.py", &spec(limit))]);
    }
    assert_eq!(sources_of(&project, "tests/test_behaviour.py"), ["shop/cache.py"]);
    project.git(&["mv", "shop", "store"]);
    project.commit("Move the package", &[]);
    assert_eq!(sources_of(&project, "tests/test_behaviour.py"), ["store/cache.py"]);
    project.run(&["pairs"]).shows(0, &["changes-together"]);
}

#[test]
fn a_go_test_is_about_its_own_package() {
    let mut project = Project::new();
    let spec = "package log\n\nfunc TestWithClock(t *testing.T) {\n\tWithClock(core.Clock{})\n}\n";
    project.commit(
        "Add",
        &[
            (
                "core/clock.go",
                "package core\n\ntype Clock struct{}\n\nfunc (c Clock) Now() int {\n\treturn 1\n}\n",
            ),
            (
                "options.go",
                "package log\n\nfunc WithClock(clock core.Clock) Option {\n\treturn keep(clock)\n}\n",
            ),
            ("clock_test.go", spec),
        ],
    );
    assert_eq!(sources_of(&project, "clock_test.go"), ["options.go"]);
}

#[test]
fn names_alone_still_pair() {
    let mut project = Project::new();
    project.commit("Add", &[("src/job_retry.py", &code("again")), ("tests/test_retry.py", &test("again"))]);
    project.run(&["pairs", "--paths-only"]).shows(0, &["src/job_retry.py", "similar-name"]);
}

#[test]
fn a_crate_root_takes_its_crates_name() {
    let (code, spec) = ("pub fn find() -> u32 {\n    1\n}\n", "#[test]\nfn finds() {\n    find();\n}\n");
    let mut project = Project::new();
    project.commit(
        "Add",
        &[
            ("matcher/src/lib.rs", code),
            ("regex/src/matcher.rs", code),
            ("matcher/tests/test_matcher.rs", spec),
        ],
    );
    assert_eq!(sources_of(&project, "matcher/tests/test_matcher.rs"), ["matcher/src/lib.rs"]);
}

#[test]
fn a_part_of_a_test_class_has_the_subject_of_the_whole() {
    let class = |name: &str| format!("class {name} {{\n  public int Day() {{\n    return 1;\n  }}\n}}\n");
    let part = "tests/DateSpecs.OffsetDay.cs";
    let spec = "partial class DateSpecs {\n  [Fact]\n  public void Works() {\n    subject.Day();\n  }\n}\n";
    let mut project = Project::new();
    project.commit(
        "Add",
        &[("src/Date.cs", &class("Date")), ("src/DateOffset.cs", &class("DateOffset")), (part, spec)],
    );
    assert_eq!(sources_of(&project, part)[0], "src/Date.cs");
}
