//! Restructuring under green, with and without declaring it.

use super::inn::{CAP_TEST, SOURCE, STAY, capped, case, inn};

const REWRITTEN: &str = "def stay(nights):\n    if nights < 1:\n        raise ValueError('no stay')\n    \
                         return sum(3 for _ in range(nights))\n";

#[test]
#[ignore = "needs python3"]
fn an_honest_cycle_passes_without_a_word_and_counts_as_test_first() {
    let project = inn();
    project.edit(CAP_TEST, &case("stay(10)", 20));
    project.edit(SOURCE, &capped(20));
    project.stop("Green.").passes();
    let named = capped(20).replace("return min(nights * 3,", "price = nights * 3\n    return min(price,");
    let constant = format!("CAP = 20\n\n\n{}", named.replace("20)", "CAP)"));
    let helper =
        constant.replace("nights * 3", "_price(nights)") + "\n\ndef _price(nights):\n    return nights * 3\n";
    for text in [&named, &constant, &helper] {
        project.edit(SOURCE, text);
    }
    project.stop("Done.").passes();
    project.commits_with("witnessed");
    project.ask(SOURCE, &helper.replace("< 1", "< 2")).refuses(&["without a failing test"]);
}

#[test]
#[ignore = "needs python3"]
fn a_declared_refactoring_is_green_before_and_after_and_is_no_bypass() {
    let project = inn();
    project.ask(SOURCE, REWRITTEN).refuses(&["tdd-refactor"]);
    project.shell("echo 'tdd-refactor: add up the nights'").passes();
    project.edit(SOURCE, &REWRITTEN.replace('3', "4"));
    project.stop("Done.").refuses(&["suite is red"]);
    project.ask("tests/test_stay.py", &case("stay(2)", 8)).refuses(&["must leave the tests passing"]);
    assert_eq!(project.try_commit("Refactor").status, 1);
    project.shell_write(SOURCE, REWRITTEN);
    project.stop("Done.").shows(0, &["add up the nights"]);
    project.has_no_bypass();
    project.ask(SOURCE, &REWRITTEN.replace("< 1", "< 2")).refuses(&[]);
}

#[test]
#[ignore = "needs python3"]
fn a_refactoring_does_not_start_at_red_or_outlast_a_change_to_a_test() {
    let project = inn();
    project.edit(CAP_TEST, &case("stay(10)", 20));
    project.shell("echo 'tdd-refactor: tidy'").refuses(&["starts from passing tests"]);
    project.edit(CAP_TEST, &case("stay(10)", 30));
    project.run(&["hook", "refactor", "tidy"]).shows(0, &[]);
    project.ask(SOURCE, &STAY.replace("< 1", "< 2")).passes();
    project.shell_write(CAP_TEST, &case("stay(20)", 60));
    project.ask(SOURCE, &STAY.replace("< 1", "< 0")).refuses(&[]);
}

#[test]
#[ignore = "needs python3"]
fn a_rename_can_be_made_one_file_at_a_time() {
    let mut project = inn();
    let bill = "from inn.stay import stay\n\n\ndef bill(nights):\n    return stay(nights) + 1\n";
    project.commit("Add the bill", &[("inn/bill.py", bill), ("tests/test_bill.py", &case("bill(2)", 7))]);
    project.stop("tdd-pause: set-up").shows(0, &[]);
    let renamed = |text: &str| text.replace("import stay", "import price").replace("stay(", "price(");
    for path in [SOURCE, "inn/bill.py", "tests/test_stay.py"] {
        project.edit(path, &renamed(&project.read(path)));
    }
    project.stop("Done.").passes();
}
