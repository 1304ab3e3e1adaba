//! `testfirst trace`

use serde_json::{Value, json};

use crate::support::Project;

fn project(pattern: &str, document: &str, tests: &[(&str, &str)]) -> Project {
    let mut project = Project::new();
    project.write("testfirst.toml", format!("[trace]\nrequirements = 'docs/*.md'\npattern = '{pattern}'\n"));
    project.write("docs/spec.md", document);
    project.commit("Specify", tests);
    project
}

/// `id status: test, test` for each requirement, and then for each unknown id.
fn rows(project: &Project) -> Vec<String> {
    let answer = project.json(&["trace"]);
    let row = |row: &Value| {
        let names: Vec<&str> =
            row["tests"].as_array().unwrap().iter().map(|test| test["name"].as_str().unwrap()).collect();
        format!("{} {}: {}", row["id"].as_str().unwrap(), row["status"].as_str().unwrap(), names.join(", "))
    };
    ["requirements", "unknown"].iter().flat_map(|key| answer[key].as_array().unwrap()).map(row).collect()
}

#[test]
fn the_sample_passes_on_main_and_fails_on_its_draft() {
    let pump = Project::sample("pump");
    pump.run(&["trace"])
        .shows(0, &["R2 No dose is over 500 mg.", "tests/test_dose.py:7", "3 of 3 requirements"]);
    let gaps = ["Every test of R2 is skipped", "docs/requirements.md:6: No test names R11", "names R111"];
    pump.run(&["trace", "draft"]).shows(1, &gaps);
    let test =
        json!({"name": "test_dose_is_capped", "path": "tests/test_dose.py", "line": 9, "skipped": true});
    assert_eq!(pump.json(&["trace", "draft"])["requirements"][1]["tests"], json!([test]));
    pump.run(&["trace", "draft", "--format", "csv"])
        .shows(1, &["\"R2\",\"skipped\",", "\"tests/test_dose.py\",9,\"true\""]);
    pump.run(&["trace", "--format", "markdown"]).shows(0, &["| tested | test\\_blocked\\_line |"]);
}

#[test]
fn an_id_counts_in_a_name_an_attribute_a_body_or_the_comment_above() {
    let tests = "\
# R5 is not next to any test.

def test_R1_sums(): assert total()
@pytest.mark.requirement('R2')
def test_marked(): assert total()
def test_body():
    assert total(), 'see R3'  # R6
# Covers R4.
def test_commented(): assert total()
def helper(): return 'R5'
";
    let project =
        project(r"R\d+", "R1 R2 R3 R4 R5 R6", &[("tests/test_cart.py", tests), ("cart.py", "# R5\n")]);
    let wanted = [
        "R1 tested: test_R1_sums",
        "R2 tested: test_marked",
        "R3 tested: test_body",
        "R4 tested: test_commented",
        "R5 untested: ",
        "R6 tested: test_body",
    ];
    assert_eq!(rows(&project), wanted);
}

#[test]
fn only_whole_ids_count() {
    let tests = "def test_R10():\n    r1 = 'PR1 R1x R1.5'\n    assert r1\ndef test_error1_or_1(): check()\n";
    let project = project(r"R\d+", "R10, and R1. Not HR2.", &[("tests/test_cart.py", tests)]);
    assert_eq!(rows(&project), ["R1 untested: ", "R10 tested: test_R10"]);
}

#[test]
fn a_name_spells_an_id_as_its_language_allows() {
    let files = [
        ("tests/test_cart.py", "def test_req_1_2_sums(): check()\ndef test_req_99(): check()\n"),
        ("src/test/java/CartTest.java", "class CartTest {\n @Test void req12Refunds() { check(); }\n}"),
        ("src/lib.rs", "fn f() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn req_1_adds() { check(); }\n}\n"),
    ];
    let project = project(r"REQ-\d+(\.\d+)?", "REQ-1 REQ-1.2 REQ-12", &files);
    let wanted = [
        "REQ-1 tested: tests > req_1_adds",
        "REQ-1.2 tested: test_req_1_2_sums",
        "REQ-12 tested: CartTest > req12Refunds",
        "REQ-99 unknown: test_req_99",
    ];
    assert_eq!(rows(&project), wanted);
}

#[test]
fn a_test_that_does_not_run_proves_nothing() {
    let go = "package cart\nfunc TestCart(t *testing.T) {\n\t// R1\n\tt.Run(\"sums\", func(t *testing.T) { t.Skip() })\n}\n";
    let js = "describe('R2 cart', () => { it('a', () => { check() }) })\ndescribe.only('R3', () => { it('b', () => { check() }) })\n";
    let python = "@pytest.mark.skipif(WINDOWS, reason='')\ndef test_r4(): check()\n@pytest.mark.xfail\ndef test_r5(): check()\n";
    let project = project(
        r"R\d+",
        "R1 R2 R3 R4 R5",
        &[("cart_test.go", go), ("cart.test.js", js), ("tests/test_cart.py", python)],
    );
    let wanted = [
        "R1 skipped: TestCart > sums",
        "R2 skipped: R2 cart > a",
        "R3 tested: R3 > b",
        "R4 tested: test_r4",
        "R5 skipped: test_r5",
    ];
    assert_eq!(rows(&project), wanted);
}

#[test]
fn a_file_with_no_grammar_stands_for_its_tests() {
    let groovy = "class CartTest {\n  // R1\n  @Test void sums() {}\n}\n";
    project(r"R\d+", "R1", &[("src/test/groovy/CartTest.groovy", groovy)])
        .run(&["trace"])
        .shows(0, &["cannot be told apart", "CartTest.groovy:2"]);
}

#[test]
fn the_working_tree_is_read_as_users_save_it() {
    let project = project(r"R\d+", "See R1.\n", &[]);
    project.write("docs/stated.md", "\u{feff}**R1**: =Totals add up.\r\n");
    project.write("tests/test_cart.py", "\u{feff}# R1\r\ndef test_sums():\r\n    check()\r\n");
    project
        .run(&["trace", "--format", "csv"])
        .shows(0, &["\"R1\",\"tested\",\"'=Totals add up.\",\"test_sums\""]);
    project.run(&["trace", "HEAD"]).shows(1, &["No test names R1"]);
}

#[test]
fn a_lone_carriage_return_ends_a_line_of_a_document() {
    let project = project(r"R\d+", "# Rules\rR1: Totals add up.\rR2: Tax is added.\r", &[]);
    project.run(&["trace", "--format", "csv"]).shows(1, &["\"Totals add up.\"", "\"Tax is added.\""]);
}

#[test]
fn it_needs_no_configuration_but_never_passes_on_nothing() {
    let mut project = Project::new();
    project.run(&["trace"]).refuses(&["no requirement id", "[trace]"]);
    project.commit(
        "Specify",
        &[
            ("specs/cart/spec.md", "FR-001: sums\nS1: fast\n"),
            ("tests/test_a.py", "def test_fr_001(): check()\n"),
        ],
    );
    project.run(&["trace"]).shows(0, &["1 of 1 requirement"]);
    project.run(&["trace", "--pattern", r"S\d"]).shows(1, &["No test names S1"]);
    project.run(&["trace", "--pattern", "("]).refuses(&["not a regular expression"]);
    project.run(&["trace", "HEAD^..HEAD"]).refuses(&["not a range"]);
}

#[test]
fn no_way_of_saving_or_typing_a_requirement_drops_it() {
    let mut project = Project::new();
    let utf16: Vec<u8> = "\u{feff}REQ-3 Keys.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(project.path.join("shell.md"), utf16).unwrap();
    let typed = "REQ\u{2011}1 a\nREQ\\-4\\.1 b\nREQ\u{2013}5 c\nREQ&#8209;6 d\nREQ-\u{200b}7 e\n";
    let test = "# REQ\u{2011}1\ndef test_a(): assert a()\n";
    project.commit("Specify", &[("word.md", typed), ("OLD.MD", "REQ-2\n"), ("tests/test_a.py", test)]);
    let wanted = ["1 tested: test_a", "2", "3", "4.1", "5", "6", "7"]
        .map(|row| format!("REQ-{row}{}", if row.contains(':') { "" } else { " untested: " }));
    assert_eq!(rows(&project), wanted);
    project.run(&["trace", "HEAD", "--requirements", "*.md"]).shows(1, &["No test names REQ-2", "REQ-3"]);
}

#[test]
fn an_empty_test_is_no_test() {
    let files = [
        (
            "tests/test_a.py",
            "def test_r1(): pass\ndef test_r2():\n    \"\"\"Later.\"\"\"\n    ...\ndef test_r3():\n    for it in load(): pass\n",
        ),
        ("a.test.js", "it('R4', async () => {\n // later\n});\nit('R5', () => run({}));\n"),
        ("a_test.go", "package a\nfunc TestR6(t *testing.T) {}\n"),
        ("spec/a_spec.rb", "RSpec.describe A do\n  it 'R7' do\n  end\nend\n"),
        ("src/test/java/ATest.java", "class ATest {\n // R8\n @Test void a() throws Exception { }\n}"),
    ];
    let project = project(r"R\d+", "R1 R2 R3 R4 R5 R6 R7 R8", &files);
    let tested: Vec<String> = rows(&project).into_iter().filter(|row| !row.ends_with("untested: ")).collect();
    assert_eq!(tested, ["R3 tested: test_r3", "R5 tested: R5"]);
    project.run(&["trace"]).shows(1, &["R1 has only an empty test, test_r1"]);
}

#[test]
fn a_tag_on_a_class_holds_for_its_tests() {
    let python = "\
pytestmark = [
    pytest.mark.req('R1'),
]
@pytest.mark.req('R2')
class TestCart:
    \"\"\"Covers R3.\"\"\"
    UNUSED = 'R7'
    def test_sums(self): check()
def test_tax(): check()
";
    let files = [
        ("tests/test_cart.py", python),
        (
            "src/test/java/ATest.java",
            "/** R4 */\n@Tag(\"R5\")\nclass ATest {\n @Test void a() { check(); }\n}",
        ),
        ("spec/a_spec.rb", "RSpec.describe A, req: 'R6' do\n  it('b') { check }\nend\n"),
    ];
    let wanted = [
        "R1 tested: TestCart > test_sums, test_tax",
        "R2 tested: TestCart > test_sums",
        "R3 tested: TestCart > test_sums",
        "R4 tested: ATest > a",
        "R5 tested: ATest > a",
        "R6 tested: A > b",
        "R7 untested: ",
    ];
    assert_eq!(rows(&project(r"R\d+", "R1 R2 R3 R4 R5 R6 R7", &files)), wanted);
}

#[test]
fn gherkin_tags_are_inherited_from_the_feature_and_the_rule() {
    let feature = "\
@R1
Feature: Cart
  Background:
    Given a cart
  @R2 @slow
  Scenario Outline: Sums
    Then the note is:
      \"\"\"
      Scenario: none
      \"\"\"
    @R3
    Examples:
      | n |
  @R4 @wip
  Rule: Refunds
    Example: Whole
      When I ask
  Rule: Later
    @R5
    Scenario: Unwritten
";
    let wanted = [
        "R1 tested: Cart > Sums, Cart > Refunds > Whole",
        "R2 tested: Cart > Sums",
        "R3 tested: Cart > Sums",
        "R4 skipped: Cart > Refunds > Whole",
        "R5 untested: ",
    ];
    assert_eq!(rows(&project(r"R\d+", "R1 R2 R3 R4 R5", &[("features/cart.feature", feature)])), wanted);
}

#[test]
fn a_hand_kept_matrix_is_read_and_its_lost_tests_are_named() {
    let document = "\
| Test(s) | Requirement | Test status |
|:--|---|---|
| `tests/test_cart.py::TestCart::test_sums`<br>test\\_tax() | R1 | passing |
| [rounds a half, up](../cart.test.js) | R2 | |
| test_tax, `test_gone` | R3 | |
| `test_other.py::test_tax` | R4 | |
| TBD | R5 | |
| TestCart | R6 | |

R1 Totals add up.
";
    let files = [
        (
            "tests/test_cart.py",
            "class TestCart:\n    def test_sums(self): check()\ndef test_tax(): check()\n",
        ),
        ("cart.test.js", "it('rounds a half, up', () => { check() })\n"),
    ];
    let project = project(r"R\d+", document, &files);
    let wanted = [
        "R1 tested: TestCart > test_sums, test_tax",
        "R2 tested: rounds a half, up",
        "R3 tested: test_tax",
        "R4 untested: ",
        "R5 untested: ",
        "R6 tested: TestCart > test_sums",
    ];
    assert_eq!(rows(&project), wanted);
    project
        .run(&["trace"])
        .shows(1, &["R1 Totals add up.", "docs/spec.md:5: The row for R3 lists test_gone"]);
    let lost = json!([{"name": "test_gone", "path": "docs/spec.md", "line": 5}]);
    assert_eq!(project.json(&["trace"])["requirements"][2]["missing_tests"], lost);
    project.run(&["check"]).shows(1, &["missing-test"]);
}

#[test]
fn a_planned_or_withdrawn_requirement_needs_no_test() {
    let document = "\
- R1 (planned) Refunds.
- ~~R2 Cheques.~~
- R3: Faxes. [Withdrawn in 2.0]

| R4 | Gift cards | **Planned** |

## R5 Coupons

Status: planned

- R6 (planned) Sums.
";
    let project = project(r"R\d+", document, &[("tests/test_cart.py", "def test_r6(): check()\n")]);
    let wanted = [
        "R1 planned: ",
        "R2 withdrawn: ",
        "R3 withdrawn: ",
        "R4 planned: ",
        "R5 planned: ",
        "R6 tested: test_r6",
    ];
    assert_eq!(rows(&project), wanted);
    project.run(&["trace"]).shows(0, &["1 of 1 requirement", "3 planned", "2 withdrawn"]);
    project.write(
        "docs/more.md",
        "R7 Money is withdrawn\nR8 Planned outages (planned a day ahead) are shown.\n",
    );
    project.run(&["trace"]).shows(1, &["No test names R7", "No test names R8"]);
}
