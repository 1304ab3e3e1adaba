//! The report's page, Markdown, charts and saved audit.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::support::python::code;
use crate::support::{Project, Ran};

const CHARTS: [&str; 4] = ["periods.svg", "timeline.svg", "gaps.svg", "areas.svg"];

fn files(folder: &Path) -> BTreeMap<String, String> {
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    };
    fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap())).collect()
}

fn report(project: &Project, args: &[&str]) -> BTreeMap<String, String> {
    let folder = tempfile::tempdir_in(project.outside()).unwrap();
    project
        .run(&[&["report", "--out", folder.path().to_str().unwrap()], args].concat())
        .shows(0, &["index.html"]);
    files(folder.path())
}

#[track_caller]
fn assert_pages_hold(files: &BTreeMap<String, String>, texts: &[&str]) {
    for page in ["index.html", "report.md"] {
        texts.iter().for_each(|text| assert!(files[page].contains(text), "no {text:?} in {}", files[page]));
    }
}

#[test]
fn a_month_is_told_beside_the_one_before() {
    let shop = Project::sample("shop");
    shop.run(&["report", "--month", "2026-04"]).shows(0, &["9 of 10"]);
    let files = files(&shop.path.join("reports/2026-04"));
    assert_pages_hold(
        &files,
        &["9 of 10", "4 of 10", "up 50 points", "small sample", "2026-W18", "at the till", "claude"],
    );
    assert_eq!(files["audit.json"], shop.run(&["--month", "2026-04", "--format", "json"]).stdout);
    for chart in CHARTS {
        assert!(files[chart].contains("<title>") && files["report.md"].contains(&format!("]({chart})")));
    }
}

#[test]
fn the_worst_features_come_with_evidence_and_no_author() {
    let shop = Project::sample("shop");
    let march = report(&shop, &["--month", "2026-03"]);
    assert_pages_hold(&march, &["Add surcharge", "tests/test_surcharge.py", "followed, in"]);
    let author = shop.git(&["log", "-1", "--format=%an"]);
    assert!(!march["index.html"].contains(&author));
    assert_pages_hold(&report(&shop, &["--month", "2026-03", "--group", "author"]), &[&author]);
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let shop = Project::sample("shop");
    let first = report(&shop, &["--all"]);
    Ran::of(
        shop.testfirst(&["report", "--all", "--no-cache"])
            .env("RAYON_NUM_THREADS", "1")
            .env("TZ", "Asia/Tokyo"),
    )
    .shows(0, &[]);
    assert_eq!(first, files(&shop.path.join("reports/all-history")));
}

#[test]
fn links_go_to_the_forge_without_credentials() {
    let mut project = Project::new();
    let commit = project.add_code("tax");
    for (remote, link) in [
        ("https://bot:s3cret@github.com/shop/till.git?token=s3cret", "https://github.com/shop/till/commit/"),
        ("https://github.com/shop/till.git;token=s3cret", "https://github.com/shop/till/commit/"),
        ("git@gitlab.example.com:shop/web/till.git", "https://gitlab.example.com/shop/web/till/-/commit/"),
        ("ssh://s3cret@bitbucket.org:2222/shop/till", "https://bitbucket.org/shop/till/commits/"),
        ("git@ssh.dev.azure.com:v3/shop/web/till", "https://dev.azure.com/shop/web/_git/till/commit/"),
        ("https://git.example.com:3000/a(b)/till/", "https://git.example.com:3000/a%28b%29/till/commit/"),
    ] {
        project.git(&["config", "remote.origin.url", remote]);
        let files = report(&project, &[]);
        assert_pages_hold(&files, &[&format!("{link}{commit}")]);
        assert!(files.values().all(|text| !text.contains("s3cret")));
    }
    for remote in ["/srv/private/till.git", "https://private:12#x@example.com/shop/till"] {
        project.git(&["config", "remote.origin.url", remote]);
        assert!(report(&project, &[]).values().all(|text| !text.contains("private")));
    }
}

pub fn hostile() -> Project {
    let mut project = Project::new();
    let subject =
        "<script>document.title='ran'</script> \x1b[31m ![x](y) | `\n\nTDD-Bypass: <img src=x> & ]]>";
    project.commit(subject, &[("a&b`/tax.py", &code("tax"))]);
    project.at("2026-03-20 09:00");
    project.commit(&format!("</svg><script>{}", "W".repeat(300)), &[("src/refund.py", &code("refund"))]);
    project
}

#[test]
fn hostile_text_stays_text() {
    for (name, text) in report(&hostile(), &[]).iter().filter(|(name, _)| *name != "audit.json") {
        let text = text.replace("\\<", "");
        assert!(["<script", "<img", "\x1b"].iter().all(|bad| !text.contains(bad)), "{name}: {text}");
        assert!(name != "report.md" || !text.contains("![x]"));
        if name.ends_with(".svg") {
            let mut reader = quick_xml::Reader::from_str(&text);
            while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
        }
    }
}

#[test]
fn an_empty_period_is_a_report_without_a_rate() {
    let files = report(&Project::new(), &[]);
    assert_pages_hold(&files, &["No production code landed"]);
    assert!(!files["report.md"].contains('%'));
}

#[test]
fn a_verdict_that_could_still_change_is_marked() {
    let mut project = Project::new();
    project.add_code("tax");
    assert_pages_hold(&report(&project, &["--all"]), &["could still change"]);
    project.at("2026-03-20 09:00");
    project.red_green("refund");
    assert!(!report(&project, &["--all"])["report.md"].contains("could still change"));
}

#[test]
fn many_repositories_share_one_report() {
    let (shop, mut other) = (Project::sample("shop"), Project::new());
    other.red_green("tax");
    other.write("testfirst.toml", "policy = 'test-first'");
    let files = report(&shop, &["--repo", ".", "--repo", other.path.to_str().unwrap(), "--month", "2026-03"]);
    assert_pages_hold(&files, &["2 repositories", "5 of 11", "4 of 10", "1 of 1"]);
    shop.write("both.json", &files["audit.json"]);
    assert_eq!(shop.json(&["compare", "both.json", "2026-04"])["before"]["judged"], 11);
}

#[test]
fn a_shallow_clone_reports_the_months_that_it_has() {
    let shop = Project::sample("shop");
    shop.git(&["clone", "--shallow-since=2026-03-20", "--no-local", ".", "../shallow"]);
    let files = report(&shop, &["--repo", "../shallow", "--month", "2026-04"]);
    assert_pages_hold(&files, &["9 of 10", "shallow"]);
}

#[test]
fn a_page_that_is_not_a_report_is_not_replaced() {
    let project = Project::new();
    project.write("site/index.html", "mine");
    project.run(&["report", "--out", "site"]).refuses(&["index.html", "--out"]);
    assert_eq!(project.read("site/index.html"), "mine");
    (0..2).for_each(|_| _ = project.run(&["report"]).shows(0, &[]));
}

#[test]
fn windows_at_the_ends_of_the_calendar_are_answered() {
    let shop = Project::sample("shop");
    for command in ["report", "badge", "trend"] {
        shop.run(&[command, "--since", "1900-01-01", "--until", "4000-12-31"]).shows(0, &[]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_the_folder_is_replaced_and_not_followed() {
    let project = Project::new();
    project.write("notes.txt", "mine");
    project.write("page/other", "");
    std::os::unix::fs::symlink("../notes.txt", project.path.join("page/audit.json")).unwrap();
    project.run(&["report", "--out", "page"]).shows(0, &[]);
    assert_eq!(project.read("notes.txt"), "mine");
}

#[test]
fn findings_of_one_kind_in_one_file_share_a_card() {
    let tests = |mark: &str| {
        let case =
            |cents: u32| format!("\n{mark}def test_{cents}():\n    assert tax({cents}) == {}\n", cents * 2);
        format!("import pytest\nfrom src.tax import tax\n{}", [5, 60, 700].map(case).concat())
    };
    let mut project = Project::new();
    project.commit("Add tax", &[("src/tax.py", &code("tax")), ("tests/test_tax.py", &tests(""))]);
    project.commit("Quieten", &[("tests/test_tax.py", &tests("@pytest.mark.skip\n"))]);
    assert_pages_hold(&report(&project, &[]), &["3 findings in this period", "2 more like it"]);

    project.red_green("refund");
    let limited = report(&project, &["--guard-limit", "2"]);
    assert_pages_hold(&limited, &["intact in the newest commits of this period", "--guard-limit 0"]);
    assert_pages_hold(&report(&project, &["--guard-limit", "3"]), &["3 findings in the newest commits"]);
}
