//! Restructuring under green, with and without declaring it.

use super::inn::{CAP_TEST, SOURCE, STAY, capped, case, inn};
use crate::support::Project;

const REWRITTEN: &str = "def stay(nights):\n    if nights < 1:\n        raise ValueError('no stay')\n    \
                         return nights * 5 - nights * 2\n";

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
    project.run(&["badge", "HEAD~1..HEAD", "--rate", "test-first", "--format", "json"]).shows(0, &["100%"]);
    project.ask(SOURCE, &helper.replace("< 1", "< 2")).refuses(&["without a failing test"]);
}

#[test]
#[ignore = "needs python3"]
fn a_declared_refactoring_is_green_before_and_after_and_is_no_bypass() {
    let project = inn();
    project.ask(SOURCE, REWRITTEN).refuses(&["tdd-refactor"]);
    project.shell("echo 'tdd-refactor: add up the nights'").passes();
    project.edit(SOURCE, &REWRITTEN.replace('5', "4"));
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

#[test]
fn under_green_refactorings_pass_and_small_changes_of_behaviour_do_not() {
    let table: toml::Table = include_str!("edits.toml").parse().unwrap();
    let mut project = Project::new();
    let files = table["files"].as_table().unwrap();
    files.iter().for_each(|(path, text)| project.write(path, text.as_str().unwrap()));
    project.commit("Set up", &[]);
    for (kind, wanted, allowed_misses) in [("refactorings", 0, 2), ("changes", 2, 1)] {
        let mut misses = Vec::new();
        for (path, edits) in table[kind].as_table().unwrap() {
            for (name, swaps) in edits.as_table().unwrap() {
                let swap = |text: String, pair: &[toml::Value]| {
                    text.replace(pair[0].as_str().unwrap(), pair[1].as_str().unwrap())
                };
                let after = swaps.as_array().unwrap().chunks(2).fold(project.read(path), swap);
                assert_ne!(after, project.read(path), "{name}");
                misses
                    .extend((project.ask(path, &after).status != wanted).then(|| format!("{path}: {name}")));
            }
        }
        assert!(misses.len() <= allowed_misses, "{kind}: {misses:#?}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_helper_may_come_before_its_use_but_brings_no_behaviour_with_it() {
    for (formula, status) in [("nights * 3", 0), ("nights * 3 + 1", 2)] {
        let project = inn();
        let helper = format!("\n\ndef _price(nights):\n    return {formula}\n");
        project.edit(SOURCE, &format!("{STAY}{helper}"));
        assert_eq!(
            project.ask(SOURCE, &(STAY.replace("nights * 3", "_price(nights)") + &helper)).status,
            status
        );
    }
}

#[test]
fn wording_needs_no_red() {
    let mut project = Project::new();
    let code = "def greet(name):\n    print('Welcome to the inn, dear guest', name)\n";
    project.commit("Greet", &[("inn/greet.py", code)]);
    project.ask("inn/greet.py", &code.replace("dear guest", "and sleep well")).passes();
}

#[test]
#[ignore = "needs python3"]
fn the_audit_takes_a_declared_refactoring_for_one_and_says_on_whose_word() {
    let mut project = inn();
    let looped = STAY.replace("return nights * 3", "return sum(3 for night in range(nights) if night >= 0)");
    project.branch("topic");
    project.shell("echo 'tdd-refactor: add up the nights'").passes();
    project.edit(SOURCE, &looped);
    project.try_commit("Add up the nights").shows(0, &[]);
    assert!(project.git(&["log", "-1", "--format=%B"]).ends_with("TDD-Refactored: inn/stay.py"));
    project.run(&["check", "main..HEAD"]).shows(0, &["TDD-Refactored", SOURCE]);
    assert_eq!(project.json(&["audit", "main..HEAD"])["features"][0]["verdict"], "exempt");
    project.has_no_bypass();

    project
        .commit("Price parking", &[("inn/parking.py", "def parking(nights):\n    return 7 * nights + 2\n")]);
    project.run(&["check", "main..HEAD"]).shows(1, &["inn/parking.py"]);
}

#[test]
#[ignore = "needs python3"]
fn a_refactoring_that_ends_red_gets_no_trailer() {
    let project = inn();
    project.shell("echo 'tdd-refactor: add up the nights'").passes();
    project.edit(SOURCE, &REWRITTEN.replace('5', "4"));
    project.try_commit("Add up the nights\n\nTDD-Accept: it is late").shows(0, &[]);
    assert!(!project.git(&["log", "-1", "--format=%B"]).contains("TDD-Refactored"));
}
