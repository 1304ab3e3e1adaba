//! Work whose verdict needs the structure of the code, or of the whole project.

use serde_json::Value;

use crate::support::python::{code, test};
use crate::support::{DAY, Project, change};

fn feature(project: &Project, commit: &str) -> Value {
    let audit = project.json(&["audit", "--all"]);
    let holds = |feature: &&Value| feature["commits"].as_array().unwrap().iter().any(|id| id == commit);
    audit["features"].as_array().unwrap().iter().find(holds).unwrap().clone()
}

/// One edit of a function's body, with no test, long after the file was born.
fn edited(before: &str, after: &str, subject: &str) -> Value {
    let file = |body: &str| format!("def rule(guest, rooms):\n    {body}\n");
    let mut project = Project::new();
    project.commit("Start the rule", &[("inn/rule.py", &file(before))]);
    project.wait(30 * DAY);
    let commit = project.commit(subject, &[("inn/rule.py", &file(after))]);
    feature(&project, &commit)
}

/// A rate, a service that uses it and an API over that; and a laundry that none of them calls.
fn layers() -> Project {
    let mut project = Project::new();
    let service =
        "from inn.rates import nightly\n\n\ndef bill(stay):\n    return nightly(stay[0]) * stay[1]\n";
    let files = [
        ("inn/__init__.py", ""),
        ("inn/rates.py", "def nightly(month):\n    return 30\n"),
        ("inn/service.py", service),
        ("inn/api.py", "from inn.service import bill\n\n\ndef quote(form):\n    return bill(form)\n"),
        ("inn/laundry.py", &code("laundry")),
    ];
    project.commit("Start", &files);
    project.wait(30 * DAY);
    project
}

const SEASONAL: (&str, &str) =
    ("inn/rates.py", "def nightly(month):\n    if month > 5:\n        return 45\n    return 30\n");
const THROUGH_THE_API: (&str, &str) = (
    "tests/test_summer.py",
    "from inn.api import quote\n\n\ndef test_july():\n    assert quote((7, 2)) == 90\n",
);

#[test]
fn a_plain_change_is_firm_and_a_disputed_one_is_doubtful() {
    let plain = edited("return guest.is_admin", "return guest.is_admin()", "Fix the admin check");
    assert_eq!(
        (&plain["verdict"], &plain["doubtful"], &plain["kind"]),
        (&"untested".into(), &false.into(), &"logic".into())
    );
    let disputed = edited("return guest.net", "return round(guest.net)", "refactor: simplify");
    assert_eq!((&disputed["verdict"], &disputed["doubtful"]), (&"untested".into(), &true.into()));
    assert!(disputed["confidence"].as_f64() < plain["confidence"].as_f64());
}

#[test]
fn a_vague_subject_casts_no_doubt() {
    for (before, after) in
        [("return rooms[1:]", "return rooms[:1]"), ("guest.check()\n    return rooms", "return rooms")]
    {
        let feature = edited(before, after, "Update");
        assert_eq!(
            (&feature["verdict"], &feature["doubtful"]),
            (&"untested".into(), &false.into()),
            "{after}"
        );
    }
}

#[test]
fn a_few_words_about_what_is_used_or_dropped_explain_nothing_away() {
    for (before, after, subject) in [
        ("return sum(rooms)", "return max(rooms)", "Use the dearest room"),
        ("return guest.net", "return guest.gross", "Use the gross price"),
        ("return guest.net - rooms", "return rooms - guest.net", "Turn the balance round"),
    ] {
        let feature = edited(before, after, subject);
        assert_eq!(
            (&feature["verdict"], &feature["doubtful"]),
            (&"untested".into(), &false.into()),
            "{subject}"
        );
    }
}

#[test]
fn the_same_logic_in_another_form_is_exempt_whatever_the_subject() {
    let turned = "if not rooms:\n        return 0\n    return guest.net";
    assert_eq!(edited("return guest.net if rooms else 0", turned, "Fix a warning")["verdict"], "exempt");
}

#[test]
fn a_test_two_calls_away_belongs_in_either_order() {
    let mut project = layers();
    project.commit("Add a failing test", &[THROUGH_THE_API]);
    let commit = project.commit("Make it pass", &[SEASONAL]);
    assert_eq!(feature(&project, &commit)["verdict"], "test-first");
    project.run(&["explain", &commit]).shows(0, &["its calls lead, through other files"]);

    let mut project = layers();
    let commit = project.commit("Charge more from June", &[SEASONAL]);
    project.commit("Add a test", &[THROUGH_THE_API]);
    assert_eq!(feature(&project, &commit)["verdict"], "test-after");
}

#[test]
fn a_test_that_cannot_reach_the_change_earns_nothing() {
    let mut project = layers();
    let capped = code("laundry").replace("return scaled", "return min(scaled, 12)");
    let commit = project.commit("Cap the laundry", &[("inn/laundry.py", &capped), THROUGH_THE_API]);
    assert_eq!(feature(&project, &commit)["verdict"], "untested");
}

#[test]
fn a_new_case_in_another_language_tests_the_work() {
    let core = |hour: u8| {
        format!("pub fn late_fee(hour: u32) -> u32 {{\n    if hour > {hour} {{ 25 }} else {{ 0 }}\n}}\n")
    };
    let case =
        |name: &str, hour: u8| format!("\n\ndef test_{name}():\n    assert checkout({hour}).due == 0\n");
    let first = format!("from inn import checkout\n{}", case("morning", 9));
    let mut project = Project::new();
    project.commit("Start", &[("core/src/fees.rs", &core(12)), ("tests/test_checkout.py", &first)]);
    project.wait(30 * DAY);
    let files =
        [("core/src/fees.rs", &*core(13)), ("tests/test_checkout.py", &*(first + &case("grace", 13)))];
    let commit = project.commit("Fix the charge at one", &files);
    let feature = feature(&project, &commit);
    assert_eq!(
        (&feature["verdict"], &feature["test_path"]),
        (&"same-commit".into(), &"tests/test_checkout.py".into())
    );
}

#[test]
fn a_long_form_does_not_outvote_the_tested_rule_that_it_shows() {
    let fields: String = (0..30).map(|n| format!("      <input value={{cars[{n}]}} />\n")).collect();
    let form = format!(
        "export function Cars({{ cars }}) {{\n  return (\n    <form>\n{fields}    </form>\n  );\n}}\n"
    );
    let mut project = Project::new();
    project.write("web/src/Cars.jsx", form);
    let commit = project.add_both("parking");
    assert_eq!(feature(&project, &commit)["verdict"], "same-commit");
    assert_eq!(change(&project.json(&["audit"]), &commit, "web/src/Cars.jsx")["kind"], "presentation");
}

#[test]
fn a_story_is_a_test_only_if_it_asserts() {
    let verdict = |play: &str| {
        let mut project = Project::new();
        let story = format!(
            "import {{ Badge }} from './Badge';\n\nexport const Full = {{\n  component: Badge,\n{play}}};\n"
        );
        project.commit("Sketch the badge", &[("src/Badge.stories.tsx", &story)]);
        let badge =
            "export function Badge({ free }) {\n  return <b>{free === 0 ? 'No rooms left' : free}</b>;\n}\n";
        let commit = project.commit("Add the badge", &[("src/Badge.tsx", badge)]);
        project.verdict(&commit, "src/Badge.tsx")
    };
    assert_eq!(
        verdict(
            "  play: async ({ page }) => {\n    await expect(page.getByText('No rooms left')).toBeVisible();\n  },\n"
        ),
        "test-first"
    );
    assert_eq!(verdict(""), "untested");
}

#[test]
fn a_scenario_is_a_test() {
    let mut project = Project::new();
    let scenario = "Feature: Late checkout\n\n  Scenario: After noon\n    When a guest leaves at 14:00\n    Then the fee is 25\n";
    project.commit("Describe late checkout", &[("features/late_checkout.feature", scenario)]);
    let commit = project.commit("Charge for it", &[("src/late_checkout.py", &code("fee"))]);
    assert_eq!(project.verdict(&commit, "src/late_checkout.py"), "test-first");
}

#[test]
fn a_block_of_tests_in_a_source_file_is_a_test() {
    let source = "export function fee(hour) {\n  return hour > 12 ? 25 : 0;\n}\n\nif (import.meta.vitest) {\n  \
                  const { it, expect } = import.meta.vitest;\n  it('charges', () => {\n    expect(fee(13)).toBe(25);\n  });\n}\n";
    let mut project = Project::new();
    let commit = project.commit("Add a fee", &[("src/fee.js", source)]);
    assert_eq!(project.verdict(&commit, "src/fee.js"), "same-commit");
}

#[test]
fn the_project_says_what_ships_where_a_name_misleads() {
    let manifest = r#"{ "name": "inn", "bin": { "inn": "./scripts/run.js" } }"#;
    let script = "export function run(rooms) {\n  return rooms > 2 ? 1 : 0;\n}\n";
    let files = [
        ("tasks/__init__.py", "", "untested"),
        ("tasks/apps.py", "name = 'tasks'\n", "untested"),
        ("tasks/views.py", &code("due"), "untested"),
        ("package.json", manifest, "nothing"),
        ("scripts/run.js", script, "untested"),
        ("scripts/release.js", script, "nothing"),
        ("inn/desk.py", "from tools.money import cents\n\nPRICE = cents(3)\n", "untested"),
        ("tools/money.py", &code("cents"), "untested"),
        ("tools/deploy.py", &code("deploy"), "nothing"),
        ("inn/fake_bank.py", &code("pay"), "nothing"),
    ];
    let mut project = Project::new();
    project.commit(
        "Test the till",
        &[("tests/test_till.py", &test("till").replace("src.till", "inn.fake_bank"))],
    );
    project.wait(30 * DAY);
    let commit = project.commit("Start", &files.map(|(path, text, _)| (path, text)));
    let audit = project.json(&["audit"]);
    for (path, _, verdict) in files {
        assert_eq!(change(&audit, &commit, path).is_null(), verdict == "nothing", "{path}");
    }
}

#[test]
fn explain_weighs_the_verdict_and_names_the_tests_that_it_turned_down() {
    let source = |factor: &str| code("tax") + &code("duty").replace("* 2", factor);
    let check = |body: &str| format!("from src.tax import duty\n\n\ndef test_duty():\n    {body} == 0\n");
    let mut project = Project::new();
    project
        .commit("Start", &[("src/tax.py", &source("* 2")), ("tests/test_tax.py", &check("assert duty(0)"))]);
    project.wait(30 * DAY);
    let commit = project.commit("Fix the duty", &[("src/tax.py", &source("* 3"))]);
    project.wait(3 * DAY);
    project.commit("Tidy the tests", &[("tests/test_tax.py", &check("got = duty(0)\n    assert got"))]);
    project
        .run(&["explain", &commit])
        .shows(0, &["untested", "Sure ", "For ", "Turned down: tests/test_tax.py"]);
}

#[test]
fn neither_a_subject_nor_an_emptied_test_excuses_new_logic() {
    for subject in ["Refactor", "Tidy", "Bump the refund", "chore: fix a lint warning"] {
        let mut project = Project::new();
        project.add_both("tax");
        project.wait(30 * DAY);
        let commit =
            project.commit(subject, &[("src/refund.py", &code("refund")), ("tests/test_tax.py", "\n")]);
        let feature = feature(&project, &commit);
        assert_eq!(
            (&feature["verdict"], &feature["doubtful"]),
            (&"untested".into(), &false.into()),
            "{subject}"
        );
    }
}

#[test]
fn a_caller_that_follows_a_tested_change_does_not_make_it_untested() {
    let page = |body: &str| format!("from inn.rates import nightly\n\n\ndef show(season):\n    {body}\n");
    let mut project = Project::new();
    project.commit(
        "Start",
        &[("inn/rates.py", "def nightly():\n    return 30\n"), ("inn/page.py", &page("return nightly()"))],
    );
    project.wait(30 * DAY);
    let files = [
        ("inn/rates.py", "def nightly(season):\n    return 45 if season > 5 else 30\n"),
        (
            "inn/page.py",
            &page(
                "if not season:\n        return 0\n    rate = nightly(season)\n    return f'{rate} a night'",
            ),
        ),
        (
            "tests/test_rates.py",
            "from inn.rates import nightly\n\n\ndef test_july():\n    assert nightly(7) == 45\n",
        ),
    ];
    let commit = project.commit("Fix the summer rate", &files);
    assert_eq!(feature(&project, &commit)["verdict"], "same-commit");
}

#[test]
fn a_touch_to_the_code_after_its_late_test_does_not_make_the_work_test_first() {
    let source = |body: &str| {
        format!("def connect(host, options):\n    request = dict(host=host)\n{body}    return request\n")
    };
    let passed_on =
        "    if options['local_address']:\n        request['local_address'] = options['local_address']\n";
    let check = "from src.client import connect\n\n\ndef test_local_address():\n    \
                 assert connect('a', {'local_address': 'b'})['local_address'] == 'b'\n";
    let mut project = Project::new();
    project.commit("Start", &[("src/client.py", &source(""))]);
    project.wait(30 * DAY);
    project.branch("address");
    let first = project.commit("Pass the local address on", &[("src/client.py", &source(passed_on))]);
    project.commit("Add a test for the local address", &[("tests/test_client.py", check)]);
    let default = format!(
        "    options.setdefault('local_address', None)\n    options.setdefault('local_port', 0)\n{passed_on}"
    );
    project.commit("Give the local address a default", &[("src/client.py", &source(&default))]);
    project.merge("address", "Merge branch 'address'");
    assert_eq!(feature(&project, &first)["verdict"], "test-after");
}
