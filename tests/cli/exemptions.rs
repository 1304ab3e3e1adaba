//! Edits that alter no behaviour, and their look-alikes that do.

use crate::support::python::{code, test};
use crate::support::{DAY, Project, change};

/// The exemption that editing `path` from `old` to `new` earns, or else its verdict.
fn judged(path: &str, old: &str, new: &str) -> String {
    let mut project = Project::new();
    project.commit("Begin", &[(path, old)]);
    project.wait(10 * DAY);
    let edit = project.commit("Edit", &[(path, new)]);
    let audit = project.json(&["audit", "--all"]);
    let change = change(&audit, &edit, path);
    change["exemption"].as_str().or(change["verdict"].as_str()).unwrap().to_owned()
}

fn python(from: &str, to: &str) -> String {
    assert!(code("tax").contains(from));
    judged("src/tax.py", &code("tax"), &code("tax").replace(from, to))
}

#[test]
fn mechanical_edits_are_exempt() {
    assert_eq!(python("    if", "    \"\"\"Doubles\n    it.\"\"\"\n    # why\n    if"), "comments");
    assert_eq!(python("'", "\""), "formatting");
    assert_eq!(python("\n", "\r\n"), "formatting");
    assert_eq!(python("cents * 2", "(\n        cents * 2\n    )"), "formatting");
    assert_eq!(python("def", "from a import (\n    b,\n)\ndef"), "imports");
    assert_eq!(python("(cents):", "(cents: dict[str, int]) -> int | None:"), "declarations");
    assert_eq!(python("scaled", "total"), "rename");
    assert_eq!(
        python("return scaled\n", "return scaled\n\ndef later(a):\n    raise NotImplementedError\n"),
        "stub"
    );
    assert_eq!(judged("src/a.py", "__version__ = '1.2.0'\n", "__version__ = '1.3.0rc1'\n"), "version");
    assert_eq!(judged("src/a.py", &(code("a") + &code("b")), &(code("b") + &code("a"))), "moved");
    assert_eq!(judged("src/a.py", &(code("a") + &code("b")), &code("a")), "removal");
    assert_eq!(judged("a.ts", "\n", "export interface Cart {\n  total: number;\n}\n"), "declarations");
    assert_eq!(
        judged("A.java", "class A {\n  void a() {}\n}\n", "class A {\n  @Override\n  void a() {}\n}\n"),
        "declarations"
    );
}

#[test]
fn small_edits_that_change_behaviour_are_not() {
    assert_eq!(python("< 0", "<= 0"), "untested");
    assert_eq!(python("* 2", "* 3"), "untested");
    assert_eq!(python("negative", "too low"), "untested");
    assert_eq!(python("return scaled", "return cents"), "untested");
    assert_eq!(python("    scaled =", "        scaled ="), "untested");
    let sum = |body: &str| format!("function sum(a, b) {{\n{body}\n}}\n");
    assert_eq!(judged("a.js", &sum("  return a + b * 2;"), &sum("  return (a + b) * 2;")), "untested");
    assert_eq!(judged("a.js", &sum("  pay(a);\n  ship(b);"), &sum("  ship(b);\n  pay(a);")), "untested");
    assert_eq!(judged("a.js", &sum("  return '// one';"), &sum("  return '// two';")), "untested");
}

#[test]
fn another_event_in_markup_is_no_rename() {
    let form = |event: &str| {
        format!("<template>\n  <input\n    type=\"radio\"\n    @{event}=\"show\" />\n</template>\n")
    };
    assert_eq!(judged("src/Form.vue", &form("click"), &form("input")), "untested");
}

#[test]
fn the_date_of_a_release_goes_with_its_version() {
    let about = |version: &str, day: &str| format!("VERSION = '{version}'\nRELEASE_DATE = '{day}'\n");
    assert_eq!(
        judged("src/about.py", &about("1.2.0", "2026-01-05"), &about("1.3.0", "2026-02-09")),
        "version"
    );
    assert_eq!(judged("src/lock.py", "RELEASE_AFTER = 30\n", "RELEASE_AFTER = 60\n"), "untested");
}

#[test]
fn a_restructuring_is_exempt_but_marked_as_inferred() {
    let mut project = Project::new();
    project.add_code("tax");
    let inlined = code("tax").replace("scaled = cents * 2\n    return scaled", "return cents * 2");
    let edit = project.commit("Inline a variable", &[("src/tax.py", &inlined)]);
    let audit = project.json(&["audit"]);
    let change = change(&audit, &edit, "src/tax.py");
    assert_eq!((&change["verdict"], &change["inferred"]), (&"exempt".into(), &true.into()));
}

#[test]
fn code_moved_or_renamed_across_files_is_exempt() {
    let mut project = Project::new();
    let caller = "def bill(a):\n    return books.tax(a) + 1\n";
    project.commit("Begin", &[("src/all.py", &(code("tax") + &code("duty"))), ("src/bill.py", caller)]);
    let moved = project.commit("Split", &[("src/all.py", &code("tax")), ("src/duty.py", &code("duty"))]);
    let files = [
        ("src/all.py", &*code("tax").replace("def tax", "def levy")),
        ("src/bill.py", &*caller.replace("tax", "levy")),
    ];
    let renamed = project.commit("Say levy", &files);
    let audit = project.json(&["audit"]);
    assert_eq!(change(&audit, &moved, "src/duty.py")["exemption"], "moved");
    assert_eq!(change(&audit, &renamed, "src/bill.py")["exemption"], "rename");
}

#[test]
fn reverts_and_cherry_picks_count_nothing_twice() {
    let mut project = Project::new();
    project.branch("stable");
    let original = project.add_both("tax");
    project.git(&["switch", "main"]);
    project.add_test("other");
    project.git(&["cherry-pick", &original]);
    project.merge("stable", "Merge branch 'stable'");
    project.wait(20 * DAY);
    project.git(&["revert", "--no-edit", &original]);
    project.git(&["revert", "--no-edit", "HEAD"]);
    project.assert_summary(&["--all"], &[("judged", 1), ("same_commit", 1)]);
}

#[test]
fn an_escape_a_swapped_type_and_a_statement_in_another_function_are_behaviour() {
    assert_eq!(judged("a.py", "IP = r'1.2'\n", "IP = r'1\\.2'\n"), "untested");
    let both = |first: &str, second: &str| format!("def a():\n    x()\n{first}\ndef b():\n    y()\n{second}");
    assert_eq!(judged("a.py", &both("    log(1)\n", ""), &both("", "    log(1)\n")), "untested");
    let comparer =
        |of: &str| format!("class A {{\n  int Compare({of} x, {of} y) {{\n    return 0;\n  }}\n}}\n");
    assert_ne!(judged("A.cs", &comparer("Cat"), &comparer("Animal")), "rename");
}

#[test]
fn the_same_edit_in_another_package_is_no_repeat() {
    let mut project = Project::new();
    project.commit("Add tax", &[("one/tax.py", &code("tax"))]);
    let second = project.commit("Add tax", &[("two/tax.py", &code("tax"))]);
    assert_eq!(project.verdict(&second, "two/tax.py"), "untested");
}

#[test]
fn relative_imports_nullability_and_renamed_constants_are_mechanical() {
    assert_eq!(python("def", "from .models import (\n    Rate,\n)\ndef"), "imports");
    let java = |parameter: &str, name: &str| {
        format!(
            "class A {{\n  static final int[] {name} = {{}};\n  int a({parameter} b) {{\n    return f({name});\n  }}\n}}\n"
        )
    };
    assert_eq!(judged("A.java", &java("Url", "NONE"), &java("@Nullable Url", "NONE")), "declarations");
    assert_eq!(judged("A.cs", &java("Url", "NONE"), &java("Url?", "NONE")), "declarations");
    assert_eq!(judged("A.java", &java("Url", "NONE"), &java("Url", "EMPTY")), "rename");
}

#[test]
fn stubs_are_exempt_on_one_line_and_beside_exports() {
    for (path, stub) in [
        ("src/a.rs", "pub fn fee(c: u32) -> u32 { todo!() }\n"),
        ("A.kt", "fun fee(c: Int): Int = TODO()\n"),
        (
            "a.js",
            "'use strict';\nfunction fee(c) {\n  throw new Error('not implemented');\n}\nmodule.exports = { fee };\n",
        ),
    ] {
        assert_eq!(judged(path, "\n", stub), "stub", "{path}");
    }
}

#[test]
fn statements_that_begin_like_imports_are_not_imports() {
    let method = |statement: &str| format!("class A {{\n  void Run() {{\n{statement}    Go();\n  }}\n}}\n");
    assert_eq!(judged("A.cs", &method(""), &method("    using FileStream gate = Lock(path);\n")), "untested");
    assert_eq!(judged("A.java", &method(""), &method("    module.reset();\n")), "untested");
    assert_eq!(judged("a.rb", "module A\nend\n", "module A\n  autoload :Money, 'money'\nend\n"), "imports");
}

#[test]
fn a_formatter_may_lay_out_code_inside_a_string() {
    let message = |code: &str| format!("def fail(key) do\n  raise \"no #{{{code}}} here\"\nend\n");
    assert_eq!(judged("lib/a.ex", &message("inspect key"), &message("inspect(key)")), "formatting");
}

#[test]
fn an_extracted_helper_is_a_refactor_and_a_new_branch_is_not_whatever_the_subject() {
    let extracted = "def check(cents):\n    if cents < 0:\n        raise ValueError('negative tax')\n\n\
                     def tax(cents):\n    check(cents)\n    scaled = cents * 2\n    return scaled\n";
    assert_eq!(judged("src/tax.py", &code("tax"), extracted), "refactor");
    let mut project = Project::new();
    project.add_code("tax");
    let waived = code("tax").replace("    scaled =", "    if is_staff():\n        return 0\n    scaled =");
    let edit = project.commit("refactor: simplify the tax", &[("src/tax.py", &waived)]);
    assert_eq!(project.verdict(&edit, "src/tax.py"), "untested");
}

#[test]
fn a_squash_that_quotes_a_revert_is_not_one() {
    let mut project = Project::new();
    let notes = project.commit("Add notes", &[("notes.txt", "notes\n")]);
    let message = format!("Add tax\n\n* Revert \"Add notes\"\n\nThis reverts commit {notes}.");
    let squash =
        project.commit(&message, &[("src/tax.py", &code("tax")), ("tests/test_tax.py", &test("tax"))]);
    assert_eq!(project.verdict(&squash, "src/tax.py"), "same-commit");
}

#[test]
fn ambient_types_release_numbers_and_a_named_value_are_exempt() {
    let ambient = |members: &str| format!("declare const limits: {{\n{members}}};\nexport = limits;\n");
    assert_eq!(judged("src/a.d.ts", &ambient(""), &ambient("  most: 10;\n")), "declarations");
    let greeting = |release: &str| format!("function hello() {{\n  send('shop', '{release}');\n}}\n");
    assert_eq!(judged("a.js", &greeting("10.19.4"), &greeting("10.19.5")), "version");
    assert_eq!(judged("a.js", &greeting("10.19.4.1"), &greeting("10.19.5.1")), "untested");
    assert_eq!(python("    if cents < 0:", "    is_debt = cents < 0\n    if is_debt:"), "refactor");
}

#[test]
fn no_subject_explains_away_a_plain_change_of_behaviour() {
    for (from, to) in [
        ("ValueError", "OverflowError"),
        ("cents * 2", "cents + 2"),
        ("cents * 2", "cents * 2 + 50"),
        ("return scaled", "return abs(scaled)"),
        ("cents < 0", "cents < 0 and strict"),
        ("    return scaled", "    notify(scaled)\n    return scaled"),
    ] {
        let mut project = Project::new();
        project.add_code("tax");
        let edit = project.commit("refactor: tidy up", &[("src/tax.py", &code("tax").replace(from, to))]);
        assert_eq!(project.verdict(&edit, "src/tax.py"), "untested", "{to}");
    }
}

#[test]
fn a_method_on_one_line_is_no_field() {
    let class = "public class Fee {\n    public int of(int cents) { return cents * rate(cents); }\n}\n";
    assert_eq!(judged("src/Fee.java", "public class Fee {\n}\n", class), "untested");
}

#[test]
fn any_part_of_a_version_may_be_set_in_its_own_file() {
    let parts = |pre: &str| format!("module Shop\n  MINOR = 1\n  PRE = {pre}\nend\n");
    for pre in ["'rc2'", "nil"] {
        assert_eq!(judged("lib/shop/version.rb", &parts("'rc1'"), &parts(pre)), "version");
    }
    assert_eq!(judged("lib/shop/stage.rb", &parts("'rc1'"), &parts("'rc2'")), "untested");
}

#[test]
fn a_hint_for_the_debugger_is_a_declaration() {
    let token = "class Token\n{\n    public int Id;\n}\n";
    assert_eq!(judged("Token.cs", token, &format!("[DebuggerDisplay(\"{{Id}}\")]\n{token}")), "declarations");
}

#[test]
fn a_call_under_a_heading_whose_bracket_has_its_own_line_is_no_definition() {
    for (heading, namespace) in [("Desk::add", "std"), ("Desk::operator()", "ranges")] {
        let sorted = |by: &str| {
            format!(
                "void\n{heading}\n(\n  Names names\n)\n{{\n  {namespace}::{by}(names.begin(),\n    names.end());\n}}\n"
            )
        };
        assert_ne!(judged("src/desk.cpp", &sorted("sort"), &sorted("reverse")), "rename", "{heading}");
    }
}
