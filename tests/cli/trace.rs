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
    let tests = "def test_R10():\n    r1 = 'PR1 R1x R1.5'\n    assert r1\ndef test_error1_or_1(): pass\n";
    let project = project(r"R\d+", "R10, and R1. Not HR2.", &[("tests/test_cart.py", tests)]);
    assert_eq!(rows(&project), ["R1 untested: ", "R10 tested: test_R10"]);
}

#[test]
fn a_name_spells_an_id_as_its_language_allows() {
    let files = [
        ("tests/test_cart.py", "def test_req_1_2_sums(): pass\ndef test_req_99(): pass\n"),
        ("src/test/java/CartTest.java", "class CartTest {\n @Test void req12Refunds() {}\n}"),
        ("src/lib.rs", "fn f() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn req_1_adds() {}\n}\n"),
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
    let js = "describe('R2 cart', () => { it('a', () => {}) })\ndescribe.only('R3', () => { it('b', () => {}) })\n";
    let python = "@pytest.mark.skipif(WINDOWS, reason='')\ndef test_r4(): pass\n@pytest.mark.xfail\ndef test_r5(): pass\n";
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
    let kotlin = "class CartTest {\n  // R1\n  @Test fun sums() {}\n}\n";
    project(r"R\d+", "R1", &[("src/test/kotlin/CartTest.kt", kotlin)])
        .run(&["trace"])
        .shows(0, &["cannot be told apart", "CartTest.kt:2"]);
}

#[test]
fn the_working_tree_is_read_as_users_save_it() {
    let project = project(r"R\d+", "See R1.\n", &[]);
    project.write("docs/stated.md", "\u{feff}**R1**: =Totals add up.\r\n");
    project.write("tests/test_cart.py", "\u{feff}# R1\r\ndef test_sums():\r\n    pass\r\n");
    project
        .run(&["trace", "--format", "csv"])
        .shows(0, &["\"R1\",\"tested\",\"'=Totals add up.\",\"test_sums\""]);
    project.run(&["trace", "HEAD"]).shows(1, &["No test names R1"]);
}

#[test]
fn it_needs_no_configuration_but_never_passes_on_nothing() {
    let mut project = Project::new();
    project.run(&["trace"]).refuses(&["no requirement id", "[trace]"]);
    project.commit(
        "Specify",
        &[
            ("specs/cart/spec.md", "FR-001: sums\nS1: fast\n"),
            ("tests/test_a.py", "def test_fr_001(): pass\n"),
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
