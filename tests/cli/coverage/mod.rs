//! Coverage floors. `reports/` holds what coverage.py 7.18 and Jest 30 wrote, with another root.

use testfirst::config::Settings;
use testfirst::coverage::{Area, measure};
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
    measure(&settings, &reports, &files, Some(&project.path)).map_err(|error| format!("{error:#}"))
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
        ("src", "{\"files\": {}}", "LCOV or Cobertura"),
        ("src", "<report><sourcefile><line nr=\"1\"/></sourcefile></report>", "LCOV or Cobertura"),
        ("src", "SF:src/cart.py\nDA:1,1\n", "cut off"),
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
