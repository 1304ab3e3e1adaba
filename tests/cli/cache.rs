//! The cache never changes an answer.

use std::fs;
use std::path::PathBuf;

use crate::support::Project;

fn cache_files(project: &Project) -> Vec<PathBuf> {
    fs::read_dir(project.path.join(".git/testfirst/facts"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[track_caller]
fn assert_invisible(project: &Project) {
    assert_eq!(project.json(&["--all"]), project.json(&["--all", "--no-cache"]));
}

#[test]
fn a_cached_run_reads_only_the_new_commit() {
    let mut project = Project::new();
    project.red_green("price");
    assert_invisible(&project);
    project.red_green("tax");
    let blob = project.git(&["rev-parse", "HEAD:src/price.py"]);
    project.delete(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    project.assert_summary(&["--all"], &[("test_first", 2)]);
    project.assert_summary(&["--all", "--no-cache"], &[("unknown", 1)]);
}

#[test]
fn it_follows_settings_and_rebases() {
    let mut project = Project::sample("shop");
    assert_invisible(&project);
    project.commit("Ignore billing", &[("testfirst.toml", "ignore = ['billing']\n")]);
    assert_invisible(&project);
    project.wait(60);
    project.git(&["rebase", "--force-rebase", "HEAD~5"]);
    assert_invisible(&project);
}

#[test]
fn it_may_be_cut_short_corrupt_or_unwritable() {
    let project = Project::sample("shop");
    let damage: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), |bytes| bytes[300] ^= 1, Vec::clear];
    for spoil in damage {
        assert_invisible(&project);
        for file in cache_files(&project) {
            let mut bytes = fs::read(&file).unwrap();
            spoil(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
    }
    assert_invisible(&project);
    fs::remove_dir_all(project.path.join(".git/testfirst")).unwrap();
    project.write(".git/testfirst", "a file where the folder would go");
    assert_invisible(&project);
}

#[test]
fn runs_at_once_agree() {
    let project = Project::sample("shop");
    let alone = project.json(&["--all", "--no-cache"]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(project.json(&["--all"]), alone));
        }
    });
    assert_invisible(&project);
}

#[test]
fn packed_and_loose_objects_read_the_same() {
    let mut project = Project::sample("shop");
    let mut grown = String::new();
    for step in 0..30 {
        grown.insert_str(
            grown.len() / 2 * (step % 2),
            &format!("\ndef step_{step}(a):\n    return a + {step}\n").repeat(9),
        );
        project.commit("Grow", &[("src/grown.py", &grown)]);
    }
    let loose = project.json(&["--all", "--no-cache"]);
    for by_offset in ["repack.useDeltaBaseOffset=true", "repack.useDeltaBaseOffset=false"] {
        project.git(&["-c", by_offset, "repack", "-adf"]);
        assert_eq!(project.json(&["--all", "--no-cache"]), loose);
    }
}

#[test]
fn findings_are_kept_only_for_the_same_settings() {
    let mut project = Project::new();
    project.red_green("price");
    let remembered = |project: &Project| {
        project.json(&["check", "--all"]);
        fs::read(project.path.join(".git/testfirst/findings.cache")).unwrap()
    };
    let first = remembered(&project);
    assert_eq!(remembered(&project), first);
    project.write("testfirst.toml", "ignore = [\"old/**\"]\n");
    assert_ne!(remembered(&project), first);
}
