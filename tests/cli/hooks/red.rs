//! The test that allowed an edit is kept, and `witnessed` is about that test.

use super::inn::{CAP_TEST, SOURCE, STAY, capped, case, inn};
use crate::support::Project;

/// A red for a cap of 20, and code that caps at 25.
fn wrong_code() -> Project {
    let project = inn();
    project.edit(CAP_TEST, &case("stay(10)", 20));
    project.edit(SOURCE, &capped(25));
    project
}

#[test]
#[ignore = "needs python3"]
fn a_red_cannot_be_fitted_weakened_or_skipped_by_any_tool() {
    let (project, red) = (wrong_code(), case("stay(10)", 20));
    for changed in [
        red.replace("20", "25"),
        case("stay(2)", 6),
        red.replace("assertEqual(stay(10), 20)", "assertIsNotNone(stay(10))"),
        red.replace("    def test", "    @unittest.skip('later')\n    def test"),
        String::new(),
    ] {
        project.ask(CAP_TEST, &changed).refuses(&["test_stay", "tdd-mend"]);
    }
    project.shell_write(CAP_TEST, &red.replace("20", "25"));
    project.stop("Done.").refuses(&["test_stay", "tdd-mend"]);
    assert_eq!(project.try_commit("Cap long stays").status, 1);
    project.try_commit("Cap long stays\n\nTDD-Accept: it is 25").shows(0, &[]);
    assert_eq!(project.last_evidence(), "");
}

#[test]
#[ignore = "needs python3"]
fn a_red_can_grow_and_once_it_has_passed_be_tidied_but_not_weakened() {
    let project = wrong_code();
    let more = format!("{}        self.assertEqual(stay(11), 20)\n", case("stay(10)", 20));
    project.edit(CAP_TEST, &more);
    project.edit(SOURCE, &capped(20));
    project.edit(CAP_TEST, &more.replace("assertEqual(stay(10), 20)", "assertIsNotNone(stay(10))"));
    project.stop("Done.").refuses(&["weakened"]);
    project.edit(CAP_TEST, &more.replace("test_stay", "test_long_stays_are_capped"));
    project.stop("Done.").passes();
    project.commits_with("witnessed");
}

#[test]
#[ignore = "needs python3"]
fn a_mistaken_red_is_mended_in_the_open() {
    for (cap, evidence) in [(25, ""), (24, "witnessed")] {
        let project = wrong_code();
        project.shell("echo \"tdd-mend: the brief was misread\"").passes();
        project.edit(CAP_TEST, &case("stay(10)", cap));
        project.edit(SOURCE, &capped(cap));
        project.stop("Done.").shows(0, &["the brief was misread"]);
        project.commits_with(evidence);
        project.has_no_bypass();
    }
}

#[test]
#[ignore = "needs python3"]
fn a_failure_that_checks_nothing_earns_no_evidence() {
    let project = inn();
    project.edit(
        CAP_TEST,
        &case("stay(10)", 20).replace("self.assertEqual(stay(10), 20)", "stay(10)\n        self.fail()"),
    );
    project.edit(SOURCE, &capped(20));
    project.shell_write(CAP_TEST, &case("stay(10)", 20));
    project.try_commit("Cap long stays\n\nTDD-Accept: a real test now").shows(0, &[]);
    assert_eq!(project.last_evidence(), "");
}

#[test]
#[ignore = "needs python3"]
fn a_red_that_never_passes_or_is_left_out_of_the_commit_earns_none() {
    wrong_code().commits_with("");
    let project = wrong_code();
    project.edit(SOURCE, &capped(20));
    project.git(&["commit", "--message", "Cap long stays", SOURCE]);
    assert_eq!(project.last_evidence(), "");
}

#[test]
#[ignore = "needs python3"]
fn a_red_is_free_again_once_its_code_is_taken_back() {
    let project = wrong_code();
    project.edit(SOURCE, STAY);
    project.edit(CAP_TEST, &case("stay(10)", 30));
    project.stop("Done.").passes();
}

#[test]
#[ignore = "needs python3"]
fn a_changed_expectation_is_a_red_if_it_fails() {
    let project = inn();
    project.edit("tests/test_stay.py", &case("stay(2)", 8));
    project.commits_with("");
    project.edit(SOURCE, &STAY.replace('3', "4"));
    project.stop("Done.").passes();
    project.commits_with("witnessed");
}

#[test]
#[ignore = "needs python3"]
fn a_red_allows_edits_to_what_it_reaches_and_nothing_else() {
    let mut project = inn();
    let calls = |name: &str, next: &str| {
        format!("from inn.{next} import {next}\n\n\ndef {name}(nights):\n    return {next}(nights) + 1\n")
    };
    let other = "\n\ndef parking(nights):\n    return nights * 7\n";
    project.write(SOURCE, format!("{STAY}{other}"));
    for (name, next) in [("bill", "invoice"), ("invoice", "room"), ("room", "stay"), ("spa", "stay")] {
        project.write(&format!("inn/{name}.py"), calls(name, next));
    }
    project.commit("Bill a stay", &[]);
    project.edit("tests/test_bill.py", &case("bill(10)", 23));
    project.ask(SOURCE, &(capped(20) + other)).passes();
    project.ask("inn/spa.py", &calls("spa", "stay").replace('1', "2")).refuses(&[]);
    for code in [STAY.to_owned(), capped(20)] {
        project.ask(SOURCE, &(code + &other.replace('7', "8"))).refuses(&["does not reach"]);
    }
    project.edit("tests/test_bill.py", &case("bill(10)", 23).replace("assertEqual(bill(10), 23)", "fail()"));
    project.ask(SOURCE, &(capped(21) + other)).refuses(&[]);
}

#[test]
#[ignore = "needs python3"]
fn a_test_that_starts_a_program_allows_edits_too() {
    let project = inn();
    let call = "subprocess.check_output([sys.executable, '-c', CODE]), b'20'";
    let test = case("stay(10)", 20)
        .replace("stay(10), 20", call)
        .replace("from inn.stay import stay", "import subprocess, sys\nCODE = open('bin/price').read()");
    project.write("bin/price", "from inn.stay import *; print(stay(10), end='')");
    project.edit("tests/test_program.py", &test.replace("test_stay", "test_price"));
    project.edit(SOURCE, &capped(20));
}

#[test]
#[ignore = "needs python3"]
fn a_red_does_not_cover_its_neighbours_in_a_class_or_a_package() {
    let mut project = inn();
    let page = "from inn.stay import stay\n\nPRICES = {'stay': stay}\n\n\nclass Page:\n    def __init__(self):\n        self.size = 33\n\n    def rows(self):\n        \
                return 10\n\n    def width(self):\n        return 80\n\n    def __len__(self):\n        \
                return _count() + 1\n\n\ndef _count():\n    return 4\n\n\ndef _margin():\n    return 6\n";
    project
        .commit("Page the bill", &[("inn/page.py", page), ("inn/__init__.py", "from .page import Page\n")]);
    let test = case("stay(1)", 12)
        .replace("from inn.stay import stay", "import inn")
        .replace("stay(1)", "inn.Page().rows() + len(inn.Page())");
    project.edit("tests/test_paging.py", &test);
    for (old, status) in [("10", 0), ("4", 0), ("80", 2), ("6", 2)] {
        let edited = page.replace(&format!("return {old}"), "return 7");
        assert_eq!(project.ask("inn/page.py", &edited).status, status, "{old}");
    }
    project.ask("inn/page.py", &page.replace("33", "34")).passes();
    project.ask(SOURCE, &capped(20)).refuses(&[]);
}

#[test]
#[ignore = "needs python3"]
fn a_red_among_other_tests_is_found_and_cannot_be_hidden_or_rigged() {
    let project = inn();
    let (path, red) =
        ("tests/test_stay.py", "\n    def test_cap(self):\n        self.assertEqual(stay(10), 20)\n");
    let file = case("stay(2)", 6) + red;
    project.edit(path, &file);
    project.edit(SOURCE, &capped(25));
    project.ask(path, &(file.clone() + &red.replace("cap", "more"))).passes();
    project.ask(path, &file.replace("stay(2), 6", "stay(3), 9")).passes();
    for changed in [
        file.clone() + &red.replace("20", "25"),
        file.replace("test_cap(self):\n", "test_cap(self):\n        stay = lambda nights: 20\n"),
    ] {
        project.ask(path, &changed).refuses(&["test_cap"]);
    }
    project.shell_write(path, &file.replace("class Case", "@unittest.skip('later')\nclass Case"));
    project.stop("Done.").refuses(&["test_cap"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_red_does_not_cover_what_only_other_tests_use() {
    let mut project = inn();
    let rule = |name: &str, limit: u32| {
        format!("class {name}:\n    def __call__(self, nights):\n        return nights < {limit}\n\n\n")
    };
    let rules =
        rule("Short", 3) + &rule("Long", 30) + &rule("Free", 50) + "class Booking:\n    rule = Short()\n";
    let tests = "import pytest\n\nfrom inn import rules\nfrom inn.stay import stay\n\nFREE = rules.Free()\n\n\n\
                 @pytest.mark.parametrize('rule', [\n    rules.Long(),\n    stay,\n])\ndef test_one(rule):\n    assert rule(1)\n";
    project.commit("Add rules", &[("inn/rules.py", &rules), ("tests/test_rules.py", tests)]);
    let red = "\n\ndef test_booking():\n    assert vars(rules.Booking)['r' + 'ule'](4)\n";
    project.edit("tests/test_rules.py", &format!("{tests}{red}"));
    for (old, status) in [("< 3\n", 0), ("< 30", 2), ("< 50", 2)] {
        assert_eq!(project.ask("inn/rules.py", &rules.replace(old, "< 5\n")).status, status, "{old}");
    }
    project.ask(SOURCE, &capped(20)).refuses(&["does not reach"]);

    let overloaded =
        rules.replace("class Long:\n", "class Long:\n    @overload\n    def __call__(self): ...\n\n");
    project.commit("Overload", &[("inn/rules.py", &overloaded), ("tests/test_rules.py", tests)]);
    project
        .edit("tests/test_rules.py", &format!("{tests}\n\ndef test_week():\n    assert rules.Week()(6)\n"));
    project.ask("inn/rules.py", &format!("{overloaded}\n\n{}", rule("Week", 8))).passes();
}
