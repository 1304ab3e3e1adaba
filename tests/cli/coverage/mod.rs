//! Coverage floors. `reports/` holds what coverage.py 7.18 and Jest 30 wrote, with another root.

use testfirst::config::Settings;
use testfirst::coverage::{Area, Coverage};
use testfirst::history::Repo;

use crate::support::Project;

/// Measures `floors`, each `paths` of a floor of 75%, in a repository of `files`.
fn areas(files: &[&str], floors: &[&str], reports: &[(&str, &str)]) -> Result<Vec<Area>, String> {
    let project = Project::new();
    files.iter().for_each(|file| project.write(file, "code\n"));
    reports.iter().for_each(|(path, text)| project.write(path, text));
    let settings: String =
        floors.iter().map(|paths| format!("[[coverage]]\npaths = '{paths}'\nmin = 75\n")).collect();
    let reports: Vec<_> = reports.iter().map(|(path, _)| project.path.join(path)).collect();
    let files = Repo::open(&project.path).unwrap().project_files(None).unwrap();
    let settings = Settings::parse(settings.as_bytes()).unwrap();
    let coverage = Coverage::read(&settings, &reports, &files, Some(&project.path));
    coverage.and_then(|it| it.areas(&settings.coverage)).map_err(|error| format!("{error:#}"))
}

/// The lines run, and all lines, of each floor.
fn counts(files: &[&str], floors: &[&str], reports: &[(&str, &str)]) -> Vec<(usize, usize)> {
    areas(files, floors, reports).unwrap().iter().map(|area| (area.covered, area.lines)).collect()
}

/// A record for each path, with as many lines as its place in the list, all run.
fn lcov(paths: &[&str]) -> String {
    let record = |(place, path)| {
        format!(
            "SF:{path}\n{}end_of_record\n",
            (1..=place).map(|line| format!("DA:{line},1\n")).collect::<String>()
        )
    };
    (1..).zip(paths).map(record).collect()
}

#[test]
fn real_reports_give_the_figures_of_their_tools() {
    let python = ["src/shop/core/tax.py", "src/shop/label.py", "src/shop/never_loaded.py"];
    for report in [include_str!("reports/coverage-py.lcov"), include_str!("reports/coverage-py.xml")] {
        let saved_on_windows = format!("\u{feff}{}\r\n", report.replace('\n', "\r\n"));
        for text in [report, &saved_on_windows] {
            let [core, all] = &areas(&python, &["src/shop/core", "src/**"], &[("report", text)]).unwrap()[..]
            else {
                panic!()
            };
            assert_eq!((core.covered, core.lines, core.passed), (3, 4, true));
            assert_eq!((all.covered, all.lines, all.passed), (3, 6, false));
            assert_eq!(
                (all.least_covered.as_str(), &all.unreported[..]),
                (python[1], &[python[2].to_owned()][..])
            );
        }
    }
    for report in [include_str!("reports/jest.lcov"), include_str!("reports/jest.xml")] {
        assert_eq!(counts(&["src/core/cart.js"], &["src"], &[("report", report)]), [(3, 4)]);
    }
}

#[test]
fn a_line_counts_once_over_classes_and_reports() {
    let class = |hits: [u8; 2]| {
        format!(
            r#"<class filename="R&amp;D\Shop\Fees.cs"><lines><line number="5" hits="{}"/><line number="9" hits="{}"/></lines></class>"#,
            hits[0], hits[1]
        )
    };
    let report = |classes: String| {
        format!(r"<coverage><sources><source>C:\work &amp; play\</source></sources>{classes}</coverage>")
    };
    let (first, second) = (report(class([1, 0]) + &class([0, 0])), report(class([0, 3])));
    assert_eq!(counts(&["R&D/Shop/Fees.cs"], &["*.cs"], &[("a.xml", &first)]), [(1, 2)]);
    assert_eq!(counts(&["R&D/Shop/Fees.cs"], &["*.cs"], &[("a.xml", &first), ("b.xml", &second)]), [(2, 2)]);
}

#[test]
fn paths_from_other_machines_find_their_files() {
    let files = ["src/shop/cart.py", "src/shop/util.py", "util.py"];
    let roots = ["", "./", "/home/ci/shop/", r"D:\A\shop\", "../", "/src/"];
    for root in roots {
        let report = lcov(&files.map(|file| format!("{root}{file}")).each_ref().map(String::as_str));
        let report =
            if root.contains('\\') { report.replace('/', "\\").replace("shop", "Shop") } else { report };
        assert_eq!(
            counts(&files, &["src", "/util.py"], &[("lcov.info", &report)]),
            [(3, 3), (3, 3)],
            "{root}"
        );
    }
    let installed =
        lcov(&[".tox/py/lib/site-packages/shop/cart.py", ".tox/py/lib/site-packages/shop/util.py"]);
    assert_eq!(counts(&files, &["src"], &[("lcov.info", &installed)]), [(3, 3)]);
}

#[test]
fn dependencies_and_build_output_are_not_taken_for_our_files() {
    let paths = [
        "/ci/src/index.js",
        "/ci/src/cart.js",
        "/ci/node_modules/left/src/index.js",
        "/ci/dist/src/cart.js",
        "/usr/lib/cart.js",
    ];
    assert_eq!(counts(&["src/index.js", "src/cart.js"], &["src"], &[("lcov.info", &lcov(&paths))]), [(3, 3)]);
}

#[test]
fn a_package_report_is_about_its_package() {
    let files = ["packages/cart/src/index.js", "packages/tax/src/index.js", "src/index.js"];
    let reports = [("packages/tax/coverage/lcov.info", &*lcov(&["src/index.js"]))];
    assert_eq!(counts(&files, &["packages/tax"], &reports), [(1, 1)]);
    assert!(areas(&files, &["packages/cart"], &reports).is_err());
}

#[test]
fn what_cannot_be_measured_is_an_error_with_its_cause() {
    let good = lcov(&["src/cart.py"]);
    let cases = [
        ("lib/**", &*good, "area lib/** matches no file"),
        ("src", "", "lists no lines"),
        ("src", "{\"files\": {}}", "LCOV, Cobertura"),
        ("src", "<report><sourcefile><line nr=\"1\"/></sourcefile></report>", "LCOV, Cobertura"),
        ("src", "SF:src/cart.py\nDA:1,1\n", "cut off"),
        ("src", "mode: set\nsrc/cart.py:1.1,2.1 1", "line 2"),
        ("src", "mode: set\nsrc/cart.py:1.1,99999999999.1 1 1", "line 2"),
        ("src", "SF:src/cart.py\nDA:one\nend_of_record\n", "line 2"),
        ("src", "<coverage><class filename=\"src/cart.py\"><line number=\"1\" hits=\"1\"/>", "cut off"),
        ("src", &lcov(&["other/project.py"]), "is in this repository"),
    ];
    for (floor, report, cause) in cases {
        let error = areas(&["src/cart.py"], &[floor], &[("report", report)]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_floor_is_a_percentage() {
    let parsed =
        |min: &str| Settings::parse(format!("[[coverage]]\npaths = 'src'\nmin = {min}\n").as_bytes());
    for min in ["90", "90.0"] {
        assert_eq!(parsed(min).unwrap().coverage[0].min.0, 90.0);
    }
    for min in ["0.9", "101", "-1", "nan"] {
        assert!(parsed(min).unwrap_err().to_string().contains("percentage"), "{min}");
    }
}

#[test]
fn a_report_that_powershell_saved_as_utf_16_is_read() {
    let project = Project::new();
    project.write("testfirst.toml", "[[coverage]]\npaths = 'src'\nmin = 75\n");
    project.write("src/cart.py", "code\n");
    let text = format!("\u{feff}{}", lcov(&["src/cart.py"]));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(project.path.join("lcov.info"), bytes).unwrap();
    project.run(&["check", "--coverage", "lcov.info"]).shows(0, &["100.0%"]);
}

#[test]
fn jacoco_clover_and_go_profiles_are_read() {
    let jacoco = r#"<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
        <report name="shop"><package name="shop/core"><class name="shop/core/Cart" sourcefilename="Cart.java"/>
        <sourcefile name="Cart.java"><line nr="3" mi="1" ci="2" mb="1" cb="1"/><line nr="4" mi="2" ci="0" mb="0" cb="0"/>
        </sourcefile></package></report>"#;
    let clover = r#"<coverage generated="1"><project><file name="/ci/src/Cart.php"><class name="Cart"/>
        <line num="2" type="method" name="total" count="1"/><line num="3" type="stmt" count="0"/>
        <line num="4" type="cond" count="5" truecount="3" falsecount="1"/></file></project></coverage>"#;
    let go = "mode: atomic\r\nexample.com/shop/src/cart.go:3.20,4.11 1 7\r\nexample.com/shop/src/cart.go:4.11,5.3 1 0\r\n";
    let figures = |file, report| {
        let area = areas(&[file], &["src"], &[("report", report)]).unwrap().remove(0);
        (area.covered, area.lines, area.branches_taken, area.branches)
    };
    assert_eq!(figures("src/main/java/shop/core/Cart.java", jacoco), (1, 2, 1, 2));
    assert_eq!(figures("src/Cart.php", clover), (1, 2, 3, 4));
    assert_eq!(figures("src/cart.go", go), (2, 3, 0, 0));
}

#[test]
fn branches_have_a_floor_of_their_own_and_merge_across_reports() {
    let mut project = Project::new();
    let floor = "[[coverage]]\npaths = 'src'\nmin = 75\nmin_branches = 75\n";
    project.commit("Hold", &[("testfirst.toml", floor)]);
    project.write("src/cart.py", "code\n");
    let report = |first, second| {
        format!(
            "SF:src/cart.py\nDA:1,1\nBRDA:1,0,0,{first}\nBRDA:1,0,jump to line 4,{second}\nend_of_record\n"
        )
    };
    project.write("a", report("1", "-"));
    project.write("b", report("0", "2"));
    project.write("c", lcov(&["src/cart.py"]));
    project.write("d", r#"<coverage><class filename="src/cart.py"><line number="1" hits="1" condition-coverage="75% (3/4)"/></class></coverage>"#);
    project.run(&["check", "--coverage=a"]).shows(1, &["1 of 2 branches"]);
    project.run(&["check", "--coverage=a", "--coverage=b"]).shows(0, &["2 of 2 branches"]);
    project.run(&["check", "--coverage=c"]).refuses(&["no branches"]);
    project.run(&["check", "--coverage=d"]).shows(0, &["3 of 4 branches"]);
}

/// A branch `topic` that adds `src/tax.py` with its test, beside a `src/cart.py` of 100 covered lines.
fn with_new_file(settings: &str, tax_record: &str) -> Project {
    let mut project = Project::new();
    project.commit("Hold", &[("testfirst.toml", settings), ("src/cart.py", &"a = 1\n".repeat(100))]);
    project.branch("topic");
    project.add_both("tax");
    let cart: String = (1..=100).map(|line| format!("DA:{line},1\n")).collect();
    project.write("../lcov", format!("SF:src/cart.py\n{cart}end_of_record\n{tax_record}"));
    project
}

const HALF_RUN: &str = "SF:src/tax.py\nDA:1,1\nDA:2,0\nDA:3,0\nDA:5,1\nend_of_record\n";
const CHECK: [&str; 3] = ["check", "main..topic", "--coverage=../lcov"];

#[test]
fn changed_lines_that_no_test_ran_are_named_and_can_be_held_to_a_floor() {
    let project = with_new_file("", HALF_RUN);
    project.run(&CHECK).shows(0, &["src/tax.py:2", "No test ran the changed lines 2-3", "2 of 4"]);
    project.run(&[&CHECK[..], &["--min-changed-coverage", "50"]].concat()).shows(0, &[]);
    project
        .run(&[&CHECK[..], &["--min-changed-coverage", "51"]].concat())
        .shows(1, &["under its floor of 51%"]);
    project.run(&["check", "main..topic", "--min-changed-coverage", "51"]).refuses(&["--coverage"]);
}

#[test]
fn a_new_file_that_no_test_loaded_counts_as_not_run() {
    let settings = "[check]\nmin_changed_coverage = 80\n[[coverage]]\npaths = 'src'\nmin = 90\n";
    with_new_file(settings, "").run(&CHECK).shows(1, &["src/tax.py", "in no report", "0 of 4"]);
}

#[test]
fn a_moved_file_or_new_line_endings_change_no_line() {
    let mut project = with_new_file("[check]\nmin_changed_coverage = 100\n", "");
    project.git(&["switch", "-C", "main"]);
    project.git(&["switch", "topic"]);
    project.git(&["rm", "src/tax.py"]);
    project.commit("Move", &[("src/duty.py", &crate::support::python::code("tax").replace('\n', "\r\n"))]);
    project.write("../lcov", HALF_RUN.replace("tax", "duty"));
    assert!(!project.run(&CHECK).shows(0, &[]).stdout.contains("No test ran"));
}

#[test]
fn the_request_that_brings_the_first_floor_is_not_told_to_add_one() {
    let mut project = with_new_file("", HALF_RUN);
    project.commit("Hold", &[("testfirst.toml", "[[coverage]]\npaths = 'src'\nmin = 100\n")]);
    let ran = project.run(&CHECK);
    ran.shows(0, &["under its floor of 100%", "once this request has landed"]);
    assert!(!ran.stdout.contains("add a [[coverage]]"));
}
