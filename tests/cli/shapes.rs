//! One history in every kind of repository, and the places from which it is read.

use std::fs;

use crate::support::python::code;
use crate::support::{Project, Ran};

/// One test-first feature, beside code that only `.gitattributes` or `testfirst.toml` rules out.
fn project(init_flags: &[&str]) -> Project {
    let mut project = Project::empty(init_flags);
    let attributes = (".gitattributes", "src/made.py linguist-generated\n");
    project.commit("Start", &[attributes, ("testfirst.toml", "ignore = ['jobs']\n")]);
    project.commit("Add the rest", &[("src/made.py", &code("made")), ("jobs/nightly.py", &code("nightly"))]);
    project.red_green("price");
    project.commit("Mark more", &[(".gitattributes", "src/made*.py linguist-generated\n")]);
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    project
}

#[track_caller]
fn assert_right(ran: Ran) {
    let summary = &ran.json()["summary"];
    assert_eq!([&summary["features"], &summary["test_first"]], [1, 1], "{summary:#}");
}

const AUDIT: [&str; 3] = ["audit", "--format", "json"];

fn in_folder(project: &Project, folder: &str, args: &[&str], variables: &[(&str, &str)]) -> Ran {
    Ran::of(project.testfirst(args).current_dir(project.path.join(folder)).envs(variables.iter().copied()))
}

fn clone(project: &Project, flags: &[&str]) {
    project.git(&[&["clone", "--no-local"], flags, &[".", "../clone"]].concat());
}

/// Each fetch into a partial clone leaves one such file.
fn fetches(project: &Project) -> usize {
    let files = fs::read_dir(project.outside().join("clone/.git/objects/pack")).unwrap();
    files.filter(|file| file.as_ref().unwrap().path().extension().unwrap() == "promisor").count()
}

#[test]
fn sha256_ids_are_read() {
    assert_right(project(&["--object-format=sha256"]).run(&AUDIT));
}

#[test]
#[ignore = "needs git 2.45"]
fn a_reftable_is_read() {
    assert_right(project(&["--ref-format=reftable"]).run(&AUDIT));
}

#[test]
fn bare_clones_worktrees_alternates_and_subfolders_give_the_same_answer() {
    let project = project(&[]);
    clone(&project, &["--bare"]);
    project.git(&["clone", "--shared", ".", "../borrower"]);
    project.git(&["worktree", "add", "--detach", "../linked"]);
    for folder in ["../clone", "../borrower", "../linked/tests", "src", ".git"] {
        assert_right(in_folder(&project, folder, &AUDIT, &[]));
    }
}

/// The folders and variables are those of githooks(5).
#[test]
fn a_git_hook_finds_its_repository() {
    let project = project(&[]);
    clone(&project, &["--bare"]);
    assert_right(in_folder(&project, ".", &AUDIT, &[("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/index")]));
    assert_right(in_folder(&project, "src", &AUDIT, &[("GIT_DIR", "../.git"), ("GIT_WORK_TREE", "..")]));
    for receiver in [".git", "../clone"] {
        assert_right(in_folder(&project, receiver, &AUDIT, &[("GIT_DIR", ".")]));
    }
    let quarantine = [("GIT_DIR", "."), ("GIT_QUARANTINE_PATH", "objects/incoming")];
    in_folder(&project, "../clone", &[&"1".repeat(40)], &quarantine).refuses(&["`update` hook"]);
}

#[test]
fn a_partial_clone_fetches_what_it_lacks_in_one_batch() {
    let mut project = project(&[]);
    for version in ["# One\n", "# Two\n", "# Three\n"] {
        project.commit("Reword", &[("src/price.py", &(code("price") + version))]);
    }
    clone(&project, &["--filter=blob:none"]);
    let before = fetches(&project);
    let changes = |folder, args: &[&str]| in_folder(&project, folder, args, &[]).json()["changes"].take();
    assert_eq!(changes("../clone", &AUDIT), changes(".", &AUDIT));
    assert_eq!(fetches(&project), before + 1);
    changes("../clone", &[&AUDIT[..], &["--no-cache"]].concat());
    assert_eq!(fetches(&project), before + 1);
}

#[test]
fn settings_attributes_and_trees_are_fetched_too() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        for command in [&["audit"][..], &["pairs"], &["guard", "HEAD~4..HEAD"]] {
            let project = project(&[]);
            clone(&project, &[filter, "--no-checkout"]);
            let args = [command, &["--format", "json"]].concat();
            let [mut partial, mut full] =
                ["../clone", "."].map(|at| in_folder(&project, at, &args, &[]).json());
            (partial["repository"], full["repository"]) = Default::default();
            assert_eq!(partial, full, "{filter} {command:?}");
            assert!(fetches(&project) <= 6, "{filter} {command:?}");
        }
    }
}

#[test]
fn a_partial_clone_that_may_not_fetch_offers_an_estimate() {
    let mut project = Project::new();
    project.write(".gitattributes", "* text\n");
    project.red_green("price");
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    clone(&project, &["--filter=blob:none", "--no-checkout"]);
    for command in ["audit", "pairs"] {
        in_folder(&project, "../clone", &[command], &[("GIT_NO_LAZY_FETCH", "1")])
            .refuses(&["GIT_NO_LAZY_FETCH", "--paths-only"]);
    }
    assert_right(in_folder(&project, "../clone", &[&AUDIT[..], &["--paths-only"]].concat(), &[]));
    assert_eq!(fetches(&project), 1);
    project.git(&["-C", "../clone", "remote", "set-url", "origin", "../gone"]);
    in_folder(&project, "../clone", &AUDIT, &[]).refuses(&["--paths-only"]);
}

#[test]
fn settings_that_cannot_be_fetched_are_not_passed_over() {
    let project = project(&[]);
    clone(&project, &["--filter=blob:none", "--no-checkout"]);
    in_folder(&project, "../clone", &["--paths-only"], &[("GIT_NO_LAZY_FETCH", "1")])
        .refuses(&["testfirst.toml", "full clone"]);
}

#[test]
#[cfg(unix)]
fn another_owners_checkout_is_read_but_not_fetched_into() {
    let project = project(&[]);
    clone(&project, &["--filter=blob:none"]);
    // Only root can give a folder away. For anyone else, git alone is told to pretend.
    for folder in [".", ".git", "../clone", "../clone/.git"] {
        let _ = std::os::unix::fs::chown(project.path.join(folder), Some(65534), None);
    }
    let stranger = [("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")];
    assert_right(in_folder(&project, ".", &AUDIT, &stranger));
    in_folder(&project, "../clone", &AUDIT, &stranger).refuses(&["safe.directory"]);
}

#[test]
fn a_damaged_repository_gives_no_rate() {
    for lost in ["HEAD~2", "HEAD~1:src", "HEAD~1:.gitattributes"] {
        let project = project(&[]);
        let id = project.git(&["rev-parse", lost]);
        project.delete(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
        project.run(&AUDIT).refuses(&[&id, "git fsck"]);
    }
}

#[test]
fn a_pack_cut_short_gives_no_rate() {
    let project = project(&[]);
    project.git(&["repack", "-a", "-d"]);
    let files =
        fs::read_dir(project.path.join(".git/objects/pack")).unwrap().map(|file| file.unwrap().path());
    let pack = files.into_iter().find(|path| path.extension().unwrap() == "pack").unwrap();
    let bytes = fs::read(&pack).unwrap();
    fs::remove_file(&pack).unwrap();
    fs::write(&pack, &bytes[..bytes.len() / 2]).unwrap();
    project.run(&AUDIT).refuses(&["pack", "git fsck"]);
}

#[test]
fn pairs_do_without_history_that_cannot_be_fetched() {
    let project = project(&[]);
    clone(&project, &["--filter=tree:0"]);
    in_folder(&project, "../clone", &["pairs"], &[("GIT_NO_LAZY_FETCH", "1")]).shows(0, &["same-name"]);
}
