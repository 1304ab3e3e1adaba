//! Which test belongs to a change, and whether it came first.

use crate::support::python::{code, test};
use crate::support::{DAY, Project, change};

#[test]
fn the_four_orders() {
    let mut project = Project::new();
    let first = project.red_green("price");
    let same = project.add_both("stock");
    let after = project.add_code("tax");
    let late_test = project.add_test("tax");
    let never = project.add_code("coupon");
    let audit = project.json(&["audit"]);
    assert_eq!(change(&audit, &first, "src/price.py")["verdict"], "test-first");
    assert_eq!(change(&audit, &same, "src/stock.py")["verdict"], "same-commit");
    assert_eq!(change(&audit, &never, "src/coupon.py")["verdict"], "untested");
    let late = change(&audit, &after, "src/tax.py");
    assert_eq!(late["verdict"], "test-after");
    assert_eq!((&late["test_commit"], &late["test_path"]), (&late_test.into(), &"tests/test_tax.py".into()));
}

#[test]
fn a_test_reaches_seven_days() {
    let mut project = Project::new();
    let code = project.add_code("tax");
    project.wait(8 * DAY);
    project.add_test("tax");
    assert_eq!(project.verdict(&code, "src/tax.py"), "untested");
}

#[test]
fn on_one_topic_branch_a_test_reaches_further() {
    let mut project = Project::new();
    project.branch("tax");
    project.add_test("tax");
    project.wait(20 * DAY);
    let code = project.add_code("tax");
    project.merge("tax", "Merge branch 'tax'");
    assert_eq!(project.verdict(&code, "src/tax.py"), "test-first");
}

#[test]
fn ancestry_gives_the_order_whatever_the_clocks_say() {
    let mut project = Project::new();
    project.add_test("tax");
    project.wait(-DAY);
    let code = project.add_code("tax");
    assert_eq!(project.verdict(&code, "src/tax.py"), "test-first");
}

#[test]
fn a_late_test_is_spent_and_not_the_next_red() {
    let mut project = Project::new();
    project.add_code("tax");
    project.commit("test: tax (RED)", &[("tests/test_tax.py", &test("tax"))]);
    let next = project.commit("feat: duty (GREEN)", &[("src/tax.py", &(code("tax") + &code("duty")))]);
    assert_eq!(project.verdict(&next, "src/tax.py"), "untested");
}

#[test]
fn content_links_a_test_that_is_named_after_the_behaviour() {
    let mut project = Project::new();
    let spec = "import shop\n\ndef test_big_orders_go_free():\n    assert shop.delivery_fee(9000) == 0\n";
    project.commit("Promise it", &[("tests/test_promises.py", spec)]);
    project.add_code("unrelated");
    let core = project
        .commit("Keep it", &[("shop/core.py", "def delivery_fee(c):\n    return 0 if c > 50 else 4\n")]);
    assert_eq!(project.verdict(&core, "shop/core.py"), "test-first");
}

#[test]
fn a_test_that_only_shares_the_commit_earns_nothing() {
    let mut project = Project::new();
    project.red_green("stock");
    project.write("tests/test_stock.py", test("stock") + "\n\ndef test_none():\n    assert stock(0) == 0\n");
    let payout = project.add_code("payout");
    assert_eq!(project.verdict(&payout, "src/payout.py"), "untested");
}

#[test]
fn a_reformatted_commented_or_moved_test_earns_nothing() {
    let reformatted = test("tax").replace("(50)", "(\n        50,\n    )") + "# checks the tax\n";
    for (path, text) in [("tests/test_tax.py", reformatted), ("tests/unit/test_tax.py", test("tax"))] {
        let mut project = Project::new();
        project.red_green("tax");
        project.wait(10 * DAY);
        project.delete("tests/test_tax.py");
        let edit = project
            .commit("Cap the tax", &[("src/tax.py", &code("tax").replace("< 0", "> 9000")), (path, &text)]);
        assert_eq!(project.verdict(&edit, "src/tax.py"), "untested", "{path}");
    }
}

#[test]
fn switching_on_a_waiting_test_keeps_the_change_test_first() {
    let mut project = Project::new();
    project
        .commit("Specify", &[("tests/test_tax.py", &test("tax").replace("def ", "@pytest.mark.skip\ndef "))]);
    let green = project.add_both("tax");
    assert_eq!(project.verdict(&green, "src/tax.py"), "test-first");
}

#[test]
fn a_test_that_pinned_the_old_behaviour_was_not_waiting() {
    let mut project = Project::new();
    project.add_code("tax");
    project.wait(10 * DAY);
    project.commit("Show the wrong tax", &[("tests/test_tax.py", &test("tax"))]);
    let files = [
        ("src/tax.py", &*code("tax").replace("* 2", "* 7")),
        ("tests/test_tax.py", &*test("tax").replace("100", "350")),
    ];
    let fix = project.commit("Fix the wrong tax", &files);
    assert_eq!(project.verdict(&fix, "src/tax.py"), "same-commit");
}

#[test]
fn inline_rust_tests_are_tests() {
    let item = |name: &str| format!("pub fn {name}(cents: u32) -> u32 {{\n    cents * 2\n}}\n\n");
    let case = |name: &str| {
        format!("    #[test]\n    fn {name}_doubles() {{\n        assert_eq!({name}(4), 8);\n    }}\n")
    };
    let module = |cases: String| format!("#[cfg(test)]\nmod tests {{\n    use super::*;\n\n{cases}}}\n");
    let both = module(case("fee") + &case("toll"));
    let mut project = Project::new();
    let fee = project.commit("Add fee", &[("src/lib.rs", &(item("fee") + &module(case("fee"))))]);
    let red = project.commit("Specify toll", &[("src/lib.rs", &(item("fee") + &both))]);
    let toll = project.commit("Add toll", &[("src/lib.rs", &(item("fee") + &item("toll") + &both))]);
    let verdicts = [fee, red, toll].map(|commit| project.verdict(&commit, "src/lib.rs"));
    assert_eq!(verdicts, ["same-commit", "nothing", "test-first"]);
}

#[test]
fn a_rule_alone_is_enough_for_a_language_without_a_preset() {
    let mut project = Project::new();
    project.write("testfirst.toml", "[[pair]]\nsource = 'jobs/{name}.cbl'\ntest = ['checks/{name}.cut']\n");
    project.commit("One", &[("checks/wages.cut", "EXPECT A TO BE 1\n")]);
    let other = project.commit("Two", &[("jobs/rent.cbl", "MOVE 2 TO B.\n")]);
    let wages = project.commit("Three", &[("jobs/wages.cbl", "MOVE 1 TO A.\n")]);
    assert_eq!(project.verdict(&wages, "jobs/wages.cbl"), "test-first");
    assert_eq!(project.verdict(&other, "jobs/rent.cbl"), "untested");
}

#[test]
fn recorded_output_is_a_test() {
    let mut project = Project::new();
    let greet = |words: &str| format!("export function greet() {{\n  return '{words}';\n}}\n");
    let snapshot = |words: &str| format!("exports[`banner 1`] = `{words}`;\n");
    let (source, recorded) = ("src/greet.js", "src/__snapshots__/banner.test.js.snap");
    project
        .commit("Greet", &[(source, &greet("good morning all")), (recorded, &snapshot("good morning all"))]);
    let edit = project.commit(
        "Reword",
        &[(source, &greet("welcome back friend")), (recorded, &snapshot("welcome back friend"))],
    );
    assert_eq!(project.verdict(&edit, source), "same-commit");
}

#[test]
fn a_test_reaches_a_helper_through_the_code_that_calls_it() {
    let mut project = Project::new();
    let caller = "def tax(cents):\n    return rates.lookup_rate() * cents\n";
    project.add_test("tax");
    let green = project.commit("Add it", &[("src/tax.py", caller), ("src/rates.py", &code("lookup_rate"))]);
    assert_eq!(project.verdict(&green, "src/rates.py"), "test-first");
}

#[test]
fn a_reworded_message_needs_a_test_that_quotes_it() {
    let mut project = Project::new();
    project.red_green("tax");
    project.wait(10 * DAY);
    project.commit(
        "Test tax of one",
        &[("tests/test_tax.py", &(test("tax") + "\ndef test_one():\n    assert tax(1) == 2\n"))],
    );
    let reworded = project
        .commit("Better tax error", &[("src/tax.py", &code("tax").replace("negative tax", "below zero"))]);
    assert_eq!(project.verdict(&reworded, "src/tax.py"), "untested");
}

#[test]
fn each_cycle_on_one_function_is_test_first() {
    let mut project = Project::new();
    project.red_green("delivery_charge");
    let (mut source, mut tests) = (code("delivery_charge"), test("delivery_charge"));
    for (limit, word) in [(7, "small"), (8, "medium"), (9, "large")] {
        tests += &format!("\n\ndef test_{word}():\n    assert delivery_charge({limit}) == 0\n");
        project.commit("Another case", &[("tests/test_delivery_charge.py", &tests)]);
        source = source
            .replace("    scaled =", &format!("    if cents <= {limit}:\n        return 0\n    scaled ="));
        let green = project.commit("Make it pass", &[("src/delivery_charge.py", &source)]);
        assert_eq!(project.verdict(&green, "src/delivery_charge.py"), "test-first", "{word}");
    }
}

#[test]
fn each_late_test_of_one_function_is_test_after() {
    let mut project = Project::new();
    let (mut source, mut tests) = (code("delivery_charge"), test("delivery_charge"));
    project.add_code("delivery_charge");
    project.add_test("delivery_charge");
    for (limit, word) in [(70, "small"), (80, "medium"), (90, "large")] {
        source = source
            .replace("    scaled =", &format!("    if cents <= {limit}:\n        return 0\n    scaled ="));
        let edit = project.commit("Another case", &[("src/delivery_charge.py", &source)]);
        tests += &format!("\n\ndef test_{word}():\n    assert delivery_charge({limit}) == 0\n");
        project.commit("Check it", &[("tests/test_delivery_charge.py", &tests)]);
        assert_eq!(project.verdict(&edit, "src/delivery_charge.py"), "test-after", "{word}");
    }
}

#[test]
fn rewriting_the_expected_exception_of_an_earlier_test_is_same_commit() {
    let spec = |error: &str| {
        test("tax") + &format!("\ndef test_debt():\n    with pytest.raises({error}):\n        tax(debt)\n")
    };
    let mut project = Project::new();
    project.red_green("tax");
    project.wait(10 * DAY);
    project.commit("Add a test of tax on a debt", &[("tests/test_tax.py", &spec("ValueError"))]);
    let files = [
        ("src/tax.py", &*code("tax").replace("ValueError", "DebtError")),
        ("tests/test_tax.py", &*spec("DebtError")),
    ];
    let fix = project.commit("Fix the error for a debt", &files);
    assert_eq!(project.verdict(&fix, "src/tax.py"), "same-commit");
}

#[test]
fn a_new_function_is_not_tested_by_a_case_about_its_neighbour() {
    let mut project = Project::new();
    project.red_green("price");
    project.wait(10 * DAY);
    let added =
        project.commit("Add staff rates", &[("src/price.py", &(code("price") + &code("staff_rate")))]);
    let more = test("price") + "\n\ndef test_zero():\n    assert price(0) == 0\n";
    project.commit("Cover zero", &[("tests/test_price.py", &more)]);
    assert_eq!(project.verdict(&added, "src/price.py"), "untested");
}

#[test]
fn a_test_of_the_class_that_it_is_named_after_does_not_cover_another() {
    let payout = |cap: &str| format!("class Payout {{\n  int due(int c) {{\n{cap}    return c;\n  }}\n}}\n");
    let spec =
        "class StockTest {\n  @Test\n  void none() {\n    assertEquals(0, new Stock().count(0));\n  }\n}\n";
    let mut project = Project::new();
    project.commit("Begin", &[("src/main/java/Payout.java", &payout(""))]);
    let files = [
        ("src/main/java/Payout.java", &*payout("    if (c > 900) return 900;\n")),
        ("src/test/java/StockTest.java", spec),
    ];
    let capped = project.commit("Cap payouts", &files);
    assert_eq!(project.verdict(&capped, "src/main/java/Payout.java"), "untested");
}

/// `total` gets its rate from a private helper, and `postage` stands apart.
struct Cart(Project);

const CAP: &str = "    if cents > 5000:\n        return 0\n";
const HUGE: &str = "\ndef test_huge():\n    assert cart.total(9000) == 0\n";

impl Cart {
    fn new() -> Self {
        let mut cart = Self(Project::new());
        cart.add_case("");
        cart.edit("", "");
        cart.0.wait(10 * DAY);
        cart
    }

    fn add_case(&mut self, case: &str) {
        let text =
            format!("from shop import cart\n\ndef test_small():\n    assert cart.total(4) == 8\n{case}");
        self.0.commit("Update", &[("tests/test_cart.py", &text)]);
    }

    fn edit(&mut self, in_total: &str, in_helper: &str) -> String {
        let text = format!(
            "def total(cents):\n{in_total}    return cents * _rate(cents)\n\n\n\
             def postage(cents):\n    return cents / 5\n\n\ndef _rate(cents):\n{in_helper}    return 2\n"
        );
        self.0.commit("Update", &[("shop/cart.py", &text)])
    }
}

#[test]
fn a_red_on_an_old_function_may_wait_for_days_and_other_work() {
    let mut cart = Cart::new();
    cart.add_case(HUGE);
    cart.0.add_code("unrelated");
    cart.0.wait(3 * DAY);
    let green = cart.edit(CAP, "");
    assert_eq!(cart.0.verdict(&green, "shop/cart.py"), "test-first");
}

#[test]
fn a_test_reaches_a_private_helper_through_its_public_caller() {
    let mut cart = Cart::new();
    cart.add_case(HUGE);
    let green = cart.edit("", CAP);
    assert_eq!(cart.0.verdict(&green, "shop/cart.py"), "test-first");
    cart.0.run(&["explain", &green]).shows(0, &["leads to"]);
}

#[test]
fn a_later_test_of_another_function_in_the_file_earns_nothing() {
    let mut cart = Cart::new();
    let capped = cart.edit(CAP, "");
    cart.add_case("\ndef test_parcels():\n    assert cart.postage(75) == 15\n");
    assert_eq!(cart.0.verdict(&capped, "shop/cart.py"), "untested");
}

#[test]
fn an_example_that_checks_something_is_a_test() {
    let rust =
        |doc: &str| format!("/// Doubles.\n{doc}pub fn doubled(cents: u32) -> u32 {{\n    cents * 2\n}}\n");
    let example = |line: &str| format!("/// ```\n/// {line}\n/// ```\n");
    let elixir = "defmodule Shop do\n  @doc \"\"\"\n      iex> Shop.tripled(2)\n      6\n  \"\"\"\n  \
                  def tripled(cents) do\n    cents * 3\n  end\nend\n";
    for (path, text, verdict) in [
        ("src/lib.rs", rust(&example("assert_eq!(shop::doubled(2), 4);")), "same-commit"),
        ("src/lib.rs", rust(&example("let four = shop::doubled(2);")), "untested"),
        ("lib/shop.ex", elixir.into(), "same-commit"),
        (
            "shop.py",
            "def half(n):\n    \"\"\"\n    >>> half(4)\n    2\n    \"\"\"\n    return n // 2\n".into(),
            "same-commit",
        ),
    ] {
        let mut project = Project::new();
        let added = project.commit("Add", &[(path, &text)]);
        assert_eq!(project.verdict(&added, path), verdict, "{text}");
    }
    let mut project = Project::new();
    let added = project.commit("Add", &[("src/lib.rs", &rust(""))]);
    project.commit("Document", &[("src/lib.rs", &rust(&example("assert_eq!(shop::doubled(2), 4);")))]);
    assert_eq!(project.verdict(&added, "src/lib.rs"), "test-after");
}

#[test]
fn expected_markdown_is_a_test() {
    let page = |title: &str| format!("package man\n\nfunc Page() string {{\n\treturn \"{title}\"\n}}\n");
    let mut project = Project::new();
    let mut write =
        |title: &str| project.commit("Update", &[("man.go", &page(title)), ("testdata/page.md", title)]);
    write("manual of commands");
    let reworded = write("guide to options");
    assert_eq!(project.verdict(&reworded, "man.go"), "same-commit");
}

#[test]
fn a_test_reaches_a_private_file_through_the_one_that_imports_it() {
    let verdict = |api: &str| {
        let rates = |branch: &str| format!("def _rate(cents):\n{branch}    return 2\n");
        let spec = |case: &str| {
            format!("from shop.api import total\n\ndef test_one():\n    assert total(1) == 2\n{case}")
        };
        let mut project = Project::new();
        project.commit(
            "Add",
            &[("shop/api.py", api), ("shop/rates.py", &rates("")), ("tests/test_api.py", &spec(""))],
        );
        project.wait(10 * DAY);
        // The test and the change share no name, number or word, so only the import can join them.
        project.commit(
            "Specify bulk totals",
            &[("tests/test_api.py", &spec("\ndef test_bulk():\n    assert total(7300) < 900\n"))],
        );
        let green = project.commit("Lower the rate", &[("shop/rates.py", &rates(CAP))]);
        project.verdict(&green, "shop/rates.py")
    };
    let api = "from .rates import _rate\n\ndef total(cents):\n    return cents * _rate(cents)\n";
    assert_eq!(verdict(api), "test-first");
    assert_eq!(verdict("def total(cents):\n    return cents * 2\n"), "untested");
}

#[test]
fn a_name_that_older_work_happened_to_use_was_not_waiting() {
    let spec = "from src import tree\n\ndef test_it():\n    assert library.to_markup() == 'a'\n";
    let mut project = Project::new();
    project.commit("Add the parser", &[("src/parser.py", &code("lex")), ("tests/test_lexing.py", spec)]);
    for name in ["tax", "duty", "fee", "toll"] {
        project.add_code(name);
    }
    project.wait(5 * DAY);
    let own = test("tree").replace("tree(50)", "tree.to_markup(50)");
    let both =
        project.commit("Add trees", &[("src/tree.py", &code("to_markup")), ("tests/test_tree.py", &own)]);
    assert_eq!(project.verdict(&both, "src/tree.py"), "same-commit");
}

#[test]
fn many_reds_in_one_commit_each_wait_for_their_code() {
    let names = ["tax", "duty", "fee", "toll", "levy", "rebate"];
    let mut project = Project::new();
    for name in names {
        project.write(&format!("tests/test_{name}.py"), test(name));
    }
    project.commit("Specify the charges", &[]);
    for name in names {
        let green = project.add_code(name);
        assert_eq!(project.verdict(&green, &format!("src/{name}.py")), "test-first", "{name}");
    }
}

const HEADERS: &str =
    "def read(line):\n    return line.split(':')[0]\n\n\ndef _clean(name):\n    return name\n";
const READS: &str = "from src.headers import *\n\n\ndef test_read():\n    assert read('a:b') == 'a'\n";

/// A project in which `read` and `_clean` were each changed lately.
fn headers() -> Project {
    let mut project = Project::new();
    project.commit("Add headers", &[("src/headers.py", HEADERS), ("tests/test_headers.py", READS)]);
    project.wait(DAY);
    project
}

#[test]
fn a_red_just_before_its_fix_stands_though_the_call_cannot_be_followed() {
    let mut project = headers();
    let case = format!("{READS}\n\ndef test_capital_letters():\n    assert read('A:b') == 'a'\n");
    project.commit("Add a failing test for capital letters", &[("tests/test_headers.py", &case)]);
    let lowered = HEADERS.replace("return name", "return name.lower()");
    let fix = project.commit("Fix capital letters", &[("src/headers.py", &lowered)]);
    assert_eq!(project.verdict(&fix, "src/headers.py"), "test-first");
}

#[test]
fn a_snapshot_that_the_fix_trims_or_reorders_was_not_waiting() {
    let case =
        |lines: &str| format!("{READS}\n\ndef test_help():\n    assert read(':') == \"\"\"\n{lines}\"\"\"\n");
    for mended in ["--color\n", "--width\n--color\n"] {
        let mut project = headers();
        project
            .commit("Show the order of options", &[("tests/test_headers.py", &case("--color\n--width\n"))]);
        let sorted = HEADERS.replace("line.split(':')[0]", "max(line.split(':'))");
        let files = [("src/headers.py", &*sorted), ("tests/test_headers.py", &case(mended))];
        let fix = project.commit("Fix the order of options", &files);
        assert_eq!(project.verdict(&fix, "src/headers.py"), "same-commit", "{mended}");
    }
}

#[test]
fn recorded_output_counts_however_long_it_is() {
    let mut project = headers();
    let recorded = |last: &str| "a header\n".repeat(30_000) + last;
    project.commit("Record the output", &[("tests/snapshots/headers.txt", &recorded("A\n"))]);
    project.wait(20 * DAY);
    let lowered = HEADERS.replace("[0]", "[0].lower()");
    let files = [("src/headers.py", &*lowered), ("tests/snapshots/headers.txt", &recorded("a\n"))];
    let fix = project.commit("Fix capital letters", &files);
    assert_eq!(project.verdict(&fix, "src/headers.py"), "same-commit");
}

#[test]
fn a_shell_script_among_the_tests_is_one_unless_it_only_runs_them() {
    for (script, verdict) in [("tests/tax.sh", "same-commit"), ("tests/run-all.sh", "untested")] {
        let mut project = Project::new();
        project.write(script, "test \"$(shop tax -1)\" = 'negative tax'\n");
        let added = project.add_code("tax");
        assert_eq!(project.verdict(&added, "src/tax.py"), verdict, "{script}");
    }
}
