//! What only history can show: reds, merges, reverts, and what later commits settle.

use serde_json::Value;

use super::{CODE, FULL, REDUCED, SOURCE, TESTS, rules, shop};
use crate::support::{Project, Ran};

fn last(project: &Project) -> Vec<String> {
    rules(&project.json(&["guard", "HEAD^..HEAD"]))
}

fn standings(answer: &Value) -> Vec<&str> {
    answer["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["standing"].as_str().unwrap())
        .collect()
}

fn skipped() -> String {
    format!("{FULL}@pytest.mark.skip\n{REDUCED}")
}

#[test]
fn a_green_commit_may_not_rewrite_its_own_red() {
    let mut project = Project::new();
    project.commit("Specify tax", &[(TESTS, FULL)]);
    project.commit("Add tax", &[(SOURCE, CODE), (TESTS, &FULL.replace("200", "2000"))]);
    assert_eq!(last(&project), ["expected-rewritten"]);

    project
        .commit("Double it", &[(SOURCE, &CODE.replace("100", "50")), (TESTS, &FULL.replace("200", "400"))]);
    assert_eq!(last(&project), [""; 0], "that test had passed, so it was no red");
}

#[test]
fn a_changed_expectation_is_a_red_once_the_code_follows() {
    let mut project = shop();
    project.commit("Round up", &[(TESTS, &format!("{FULL}{}", REDUCED.replace("86", "87")))]);
    assert_eq!(last(&project), ["expected-rewritten"]);
    project.commit("Make it so", &[(SOURCE, &CODE.replace("rate //", "rate + 99 //"))]);
    project.run(&["guard", "HEAD~2..HEAD"]).shows(0, &["intact in 2 commits"]);
}

#[test]
fn a_test_may_go_a_commit_after_its_code() {
    let mut project = shop();
    let old_test = "def test_old():\n    assert old_tax(80) == 10\n";
    project.commit(
        "Add more",
        &[
            (SOURCE, &format!("{CODE}def old_tax(cents):\n    return cents // 8\n")),
            (TESTS, &format!("{FULL}{REDUCED}{old_test}")),
        ],
    );
    project.commit("Drop the old tax", &[(SOURCE, CODE)]);
    project.commit("Drop its test", &[(TESTS, &format!("{FULL}{REDUCED}"))]);
    assert_eq!(last(&project), [""; 0]);
    project.commit("Drop another", &[(TESTS, FULL)]);
    assert_eq!(last(&project), ["deleted"]);
}

#[test]
fn a_revert_must_take_code_back_to_take_tests_back() {
    let mut project = shop();
    let revert = |original: &str| format!("Revert \"Round down\"\n\nThis reverts commit {original}.");
    let exact = CODE.replace("//", "/");
    project.commit("Start again", &[(TESTS, FULL), (SOURCE, &exact)]);
    let original = project.commit("Round down", &[(TESTS, &format!("{FULL}{REDUCED}")), (SOURCE, CODE)]);
    project.commit(&revert(&original), &[(TESTS, FULL)]);
    assert_eq!(last(&project), ["deleted"]);
    project.git(&["reset", "--hard", "HEAD^"]);
    project.commit(&revert(&original), &[(TESTS, FULL), (SOURCE, &exact)]);
    assert_eq!(last(&project), [""; 0]);
}

/// Both sides append a test, so the merge has a conflict.
fn conflicted() -> (Project, [&'static str; 2]) {
    let added = [
        "def test_half():\n    assert tax(70, 50) == 35\n",
        "def test_refund():\n    assert refund(30) == -30\n",
    ];
    let mut project = shop();
    project.branch("topic");
    project.commit("Test a half", &[(TESTS, &format!("{FULL}{REDUCED}{}", added[0]))]);
    project.git(&["switch", "main"]);
    project.commit("Test refunds", &[(TESTS, &format!("{FULL}{REDUCED}{}", added[1]))]);
    assert!(!project.command("git").args(["merge", "topic"]).output().unwrap().status.success());
    (project, added)
}

#[test]
fn a_merge_answers_for_the_test_that_its_resolution_drops() {
    let (mut project, [theirs, ours]) = conflicted();
    project.write(TESTS, format!("{FULL}{REDUCED}{theirs}{ours}"));
    project.run(&["guard"]).shows(0, &["intact"]);
    project.write(TESTS, format!("{FULL}{REDUCED}{ours}"));
    project.run(&["guard"]).shows(1, &["test_half"]);
    let merge = project.commit("Merge topic", &[]);
    assert_eq!(project.json(&["guard", "HEAD^..HEAD"])["findings"][0]["commit"], *merge);
}

#[test]
fn a_merge_does_not_answer_for_what_it_brings_in() {
    let mut project = shop();
    project.branch("topic");
    let culprit = project.commit("Drop a test", &[(TESTS, FULL)]);
    project.merge("topic", "Merge topic");
    let answer = project.json(&["guard", "HEAD^..HEAD"]);
    assert_eq!((rules(&answer).len(), &answer["findings"][0]["commit"]), (1, &Value::from(culprit)));
}

#[test]
fn a_trailer_with_a_reason_accepts_a_finding_which_stays_listed() {
    let mut project = shop();
    project.commit("Skip\n\nTDD-Accept:", &[(TESTS, &skipped())]);
    project.run(&["guard", "HEAD"]).shows(1, &["skipped"]);
    project.git(&["commit", "--amend", "-m", "Skip\n\ntdd-accept: the rate is under review"]);
    project.run(&["guard", "HEAD"]).shows(0, &["skipped", "accepted  the rate is under review"]);
}

#[test]
fn a_later_commit_can_accept_or_undo_a_finding() {
    let mut project = shop();
    let culprit = project.commit("Skip", &[(TESTS, &skipped())]);
    project.commit("Note\n\nTDD-Accept: only this commit", &[]);
    assert_eq!(standings(&project.json(&["guard", "HEAD~2..HEAD"])), ["open"]);
    project.commit("Restore", &[(TESTS, &format!("{FULL}{REDUCED}"))]);
    assert_eq!(standings(&project.json(&["guard", "HEAD~3..HEAD"])), ["undone"]);
    project.commit(&format!("Note\n\nTDD-Accept: {} it was flaky", &culprit[..8]), &[]);
    assert_eq!(standings(&project.json(&["guard", "HEAD~4..HEAD"])), ["accepted"]);
}

#[test]
fn a_branch_cannot_loosen_its_own_gate() {
    let mut project = shop();
    project.write("testfirst.toml", "ignore = [\"tests/**\"]\n");
    project.write(TESTS, FULL);
    project.run(&["guard"]).shows(1, &["deleted"]);
    project.commit("Tidy", &[]);
    assert_eq!(last(&project), ["deleted"]);
}

#[test]
fn remembered_findings_are_the_same_and_a_damaged_cache_is_ignored() {
    let mut project = shop();
    project.commit("Drop a test", &[(TESTS, FULL)]);
    (0..20).for_each(|_| drop(project.commit("Wait", &[])));
    let guard = |flags: &[&str]| project.json(&[&["guard", "HEAD~21..HEAD"], flags].concat());
    let (fresh, cache) = (guard(&["--no-cache"]), project.path.join(".git/testfirst/findings.cache"));
    assert!(!cache.exists() && rules(&fresh) == ["deleted"]);
    assert_eq!([guard(&[]), guard(&[])], [fresh.clone(), fresh.clone()]);
    assert!(cache.exists());
    std::fs::write(cache, "damaged").unwrap();
    assert_eq!(guard(&[]), fresh);
}

#[test]
fn no_changed_byte_in_the_cache_turns_a_failure_into_a_pass() {
    let mut project = shop();
    project.commit("Drop a test", &[(TESTS, FULL)]);
    (0..20).for_each(|_| drop(project.commit("Wait", &[])));
    let fresh = project.json(&["guard", "HEAD~21..HEAD"]);
    let cache = project.path.join(".git/testfirst/findings.cache");
    let whole = std::fs::read(&cache).unwrap();
    // The standing follows the remedy.
    let remedy = fresh["findings"][0]["remedy"].as_str().unwrap().as_bytes();
    let standing = whole.windows(remedy.len()).position(|bytes| bytes == remedy).unwrap() + remedy.len();
    let mut random = fastrand::Rng::with_seed(14);
    for at in [0, standing, whole.len() - 1].into_iter().chain((0..5).map(|_| random.usize(..whole.len()))) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1;
        std::fs::write(&cache, damaged).unwrap();
        assert_eq!(project.json(&["guard", "HEAD~21..HEAD"]), fresh, "byte {at}");
    }
}

#[test]
fn the_edge_of_a_shallow_clone_is_not_called_intact() {
    let project = shop();
    let clone = project.outside().join("shallow");
    project.git(&["clone", "--depth=1", "--no-local", ".", clone.to_str().unwrap()]);
    project.run(&["guard", "HEAD", "--repo", clone.to_str().unwrap()]).refuses(&["--unshallow"]);
}

#[test]
fn a_red_may_come_with_a_stub_or_be_marked_as_failing() {
    let marked = format!("@pytest.mark.xfail\n{FULL}");
    let reds = [
        ("def tax(cents, rate):\n    return 0\n", FULL),
        ("def tax(cents, rate):\n    raise NotImplementedError\n", &marked),
    ];
    let greens = [("== 2000", "expected-rewritten"), ("> 0", "weakened")];
    for ((stub, red), (check, rule)) in reds.into_iter().flat_map(|red| greens.map(|green| (red, green))) {
        let mut project = Project::new();
        project.commit("Specify tax", &[(SOURCE, stub), (TESTS, red)]);
        project.commit("Add tax", &[(SOURCE, CODE), (TESTS, &FULL.replace("== 200", check))]);
        assert_eq!(last(&project), [rule], "{red}");
    }
}

#[test]
fn recorded_output_may_change_only_with_something_else() {
    let mut project = shop();
    let recording = "tests/data/expected_receipt.txt";
    project.commit("Record", &[(recording, "Receipt\ntax 86\n")]);
    project.commit("Record again", &[(recording, "Receipt\ntax 87\n")]);
    project.run(&["guard", "HEAD"]).shows(1, &["expected_receipt.txt:2: expected-rewritten"]);
    project.commit("Round", &[(recording, "Receipt\ntax 90\n"), (SOURCE, &CODE.replace("100", "96"))]);
    assert_eq!(last(&project), [""; 0]);
}

#[test]
fn a_test_of_old_code_is_a_red_unless_its_commit_only_announces_a_test() {
    for (subject, is_red) in
        [("Round up", true), ("test: add a failing test", true), ("test: add a case", false)]
    {
        let mut project = Project::new();
        project.commit("Add tax", &[(SOURCE, CODE), (TESTS, FULL)]);
        project.commit(subject, &[(TESTS, &format!("{FULL}{REDUCED}"))]);
        let rewritten = format!("{FULL}{}", REDUCED.replace("86", "87"));
        project.commit("Round", &[(SOURCE, &CODE.replace("rate //", "rate + 99 //")), (TESTS, &rewritten)]);
        assert_eq!(last(&project).len(), usize::from(is_red), "{subject}");
    }
}

#[test]
fn a_partial_clone_fetches_what_it_lacks_or_says_so() {
    let mut project = shop();
    project.commit("Drop the old tax", &[(SOURCE, "def other():\n    pass\n")]);
    project.commit("Drop a test", &[(TESTS, FULL)]);
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = project.outside().join("partial");
    let clone = clone.to_str().unwrap();
    project.git(&["clone", "--bare", "--filter=blob:none", "--no-local", ".", clone]);
    let guard = || project.testfirst(&["guard", "HEAD", "--repo", clone]);
    Ran::of(guard().env("GIT_NO_LAZY_FETCH", "1")).refuses(&["partial clone"]);
    Ran::of(&mut guard()).shows(0, &["The tests are intact"]);
}

#[test]
fn a_doubtful_finding_is_shown_but_fails_nothing() {
    let mut project = shop();
    project.commit("Pin", &[("requirements.txt", "money==1.0\n")]);
    let rewritten = format!("{FULL}{}", REDUCED.replace("86", "87"));
    project.commit("Upgrade", &[("requirements.txt", "money==2.0\n"), (TESTS, &rewritten)]);
    project.run(&["guard", "HEAD"]).shows(0, &["(doubtful)", "changed dependency", "fails nothing"]);
    project.run(&["check", "HEAD^..HEAD"]).shows(0, &["This is doubtful"]);
    let answer = project.json(&["guard", "HEAD"]);
    assert_eq!(
        (rules(&answer).len(), &answer["doubtful"][0]["doubts"][0]),
        (0, &Value::from("dependency-changed"))
    );
    assert!(answer["doubtful"][0]["confidence"].as_f64() < Some(0.8));
}

#[test]
fn an_expectation_may_follow_a_submodule() {
    let mut project = shop();
    let link = |project: &Project, digit: &str| {
        project.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},rates", digit.repeat(40))]);
    };
    project.commit("Name the rates", &[(".gitmodules", "[submodule \"rates\"]\n\tpath = rates\n")]);
    link(&project, "1");
    project.git(&["commit", "-m", "Add the rates"]);
    project.write(TESTS, format!("{FULL}{}", REDUCED.replace("86", "87")));
    project.git(&["add", TESTS]);
    link(&project, "2");
    project.git(&["commit", "-m", "Update the rates"]);
    let answer = project.json(&["guard", "HEAD"]);
    assert_eq!(rules(&answer), [""; 0]);
    assert_eq!(answer["doubtful"][0]["doubts"][0], "dependency-changed");
}

#[test]
fn output_that_is_recorded_anew_in_many_files_is_passed_over() {
    let mut project = shop();
    let write = |project: &Project, heading: &str, marker: &str| {
        for at in 0..21 {
            let marker = if at == 0 { marker } else { "" };
            let check = format!("assert \"\"\"\n{heading}\n\"\"\" in bill({at})");
            project.write(&format!("tests/test_{at}.py"), format!("{marker}def test_bill():\n    {check}\n"));
        }
    };
    write(&project, "Tax due", "");
    project.commit("Print bills", &[]);
    write(&project, "Tax paid", "@pytest.mark.skip\n");
    project.commit("Reword bills", &[(SOURCE, &CODE.replace("100", "10"))]);
    assert_eq!(last(&project), ["skipped"]);

    write(&project, "Tax owed", "@pytest.mark.skip\n");
    project.commit("Reword the tests alone", &[]);
    assert_eq!(project.json(&["guard", "HEAD"])["doubtful"].as_array().unwrap().len(), 20);
}

#[test]
fn an_expectation_may_follow_a_binary_fixture() {
    let mut project = shop();
    project.commit("Add a receipt", &[("tests/data/receipt.bin", "\0one")]);
    let tests = format!("{FULL}{}", REDUCED.replace("86", "87"));
    project.commit("Scan it again", &[("tests/data/receipt.bin", "\0two"), (TESTS, &tests)]);
    assert_eq!(last(&project), [""; 0]);
}
