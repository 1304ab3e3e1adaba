//! The GitHub Action's script and the pre-commit hooks, against a forge on disk.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::support::python::test;
use crate::support::{BINARY, Project, Ran};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs `program` in `folder`, where `testfirst` is the binary under test.
fn run(project: &Project, folder: &Path, program: &[&str], variables: &[(&str, &str)]) -> Ran {
    let inherited = env::var_os("PATH").unwrap();
    let path = [PathBuf::from(BINARY).with_file_name(""), project.outside().join("bin")]
        .into_iter()
        .chain(env::split_paths(&inherited));
    let mut command = project.command(program[0]);
    command.args(&program[1..]).current_dir(folder).env("PATH", env::join_paths(path).unwrap());
    Ran::of(command.envs(variables.iter().copied()))
}

/// Runs the action in a clone of one commit, as `actions/checkout` makes by default.
fn action(forge: &Project, inputs: &[(&str, &str)]) -> Ran {
    let runner = tempfile::tempdir().unwrap();
    let [checkout, temp, outputs] =
        ["checkout", ".", "outputs"].map(|name| runner.path().join(name).display().to_string());
    forge.git(&["clone", "--depth=1", "--no-local", ".", &checkout]);
    let defaults = [
        ("INPUT_ARGS", ""),
        ("INPUT_COMMENT", "false"),
        ("INPUT_PUBLISH_TO", ""),
        ("RUNNER_TEMP", &temp),
        ("GITHUB_OUTPUT", &outputs),
    ];
    let script = format!("{ROOT}/.github/action/run");
    let ran = run(forge, Path::new(&checkout), &["bash", &script], &[&defaults, inputs].concat());
    assert_eq!(forge.git(&["-C", &checkout, "status", "--porcelain"]), "");
    ran
}

#[test]
#[ignore = "needs bash"]
fn the_action_gates_a_pull_request_from_a_fork() {
    let mut forge = Project::new();
    let base = forge.add_code("old");
    forge.git(&["switch", "--detach"]);
    let (good, bad) = (forge.red_green("tax"), forge.add_code("refund"));
    forge.git(&["update-ref", "refs/pull/7/head", &bad]);
    forge.git(&["switch", "main"]);
    let gate = |head: &str, args: &str| {
        action(
            &forge,
            &[("INPUT_COMMAND", "check"), ("INPUT_ARGS", args), ("BASE_SHA", &base), ("HEAD_SHA", head)],
        )
    };
    gate(&good, "--policy test-first").shows(0, &["Passed"]);
    gate(&bad, "").shows(1, &["::error file=src/refund.py"]);
    gate(&bad, "--min 0").shows(0, &["::warning file=src/refund.py"]);
    action(&forge, &[("INPUT_COMMAND", "guard")]).refuses(&["check, verify, badge or report"]);
}

/// Writes a shell script that can be run, below the folder beside the repository.
fn script(project: &Project, path: &str, text: &str) {
    project.write(&format!("../{path}"), format!("#!/bin/sh\n{text}\n"));
    run(project, project.outside(), &["chmod", "+x", path], &[]).shows(0, &[]);
}

/// Stands in for `gh api`, on a pull request that has one comment or none.
const GH: &str = r#"
[ "$GH_TOKEN" = may-write ] || exit 1
[ "$2" = --paginate ] && { [ ! -e "$FORGE/comment" ] || echo 41; exit; }
echo "$4 $5" >> "$FORGE/calls"
cp "${7#body=@}" "$FORGE/comment"
"#;

#[test]
#[ignore = "needs bash"]
fn the_action_keeps_one_comment_up_to_date() {
    let mut forge = Project::new();
    let base = forge.add_both("tax");
    let (bad, good) = (forge.add_code("refund"), forge.add_test("refund"));
    script(&forge, "bin/gh", GH);
    let [outside, summary] = ["", "summary"].map(|name| forge.outside().join(name).display().to_string());
    let gate = |head: &str, token: &str| {
        let request = [
            ("PULL_REQUEST", "7"),
            ("GITHUB_REPOSITORY", "shop/till"),
            ("BASE_SHA", &base),
            ("HEAD_SHA", head),
        ];
        let inputs = [("INPUT_COMMAND", "check"), ("INPUT_COMMENT", "true"), ("INPUT_TOKEN", token)];
        action(
            &forge,
            &[&request[..], &inputs, &[("FORGE", &outside), ("GITHUB_STEP_SUMMARY", &summary)]].concat(),
        )
    };
    gate(&bad, "may-write").shows(1, &["::error file=src/refund.py"]);
    assert!(
        forge.read("../comment").starts_with("<!-- testfirst ")
            && forge.read("../comment").contains("Failed")
    );
    gate(&good, "may-write").shows(0, &[]);
    assert!(forge.read("../comment").contains("Passed") && forge.read("../summary").contains("Failed"));
    assert_eq!(
        forge.read("../calls"),
        "POST repos/shop/till/issues/7/comments\nPATCH repos/shop/till/issues/comments/41\n"
    );
    gate(&good, "of-a-fork").shows(0, &["::warning::The comment was not written"]);
}

#[test]
#[ignore = "needs bash"]
fn the_action_takes_a_released_binary_only_for_the_released_code() {
    let mut home = Project::new();
    let tag = concat!("v", env!("CARGO_PKG_VERSION"));
    home.git(&["tag", "--annotate", "--message", "Release", tag]);
    let (released, later) = (home.git(&["rev-parse", "HEAD"]), home.add_both("tax"));
    let (name, release) =
        (format!("testfirst-{tag}-x86_64-unknown-linux-gnu"), format!("releases/download/{tag}"));
    script(&home, &format!("repo/{release}/{name}/testfirst"), "echo released");
    let shell =
        |line: &str| _ = run(&home, &home.path.join(&release), &["sh", "-c", line], &[]).shows(0, &[]);
    shell(&format!("tar -czf {name}.tar.gz {name} && sha256sum {name}.tar.gz > SHA256SUMS"));
    let download = |revision: &str, system: &str| {
        let runner = tempfile::tempdir().unwrap();
        let (temp, server) =
            (runner.path().display().to_string(), format!("file://{}", home.outside().display()));
        let action =
            [("ACTION_REPOSITORY", "repo"), ("ACTION_REF", revision), ("GITHUB_SERVER_URL", &server)];
        let machine = [("RUNNER_OS", system), ("RUNNER_ARCH", "X64"), ("RUNNER_TEMP", &temp)];
        let program = ["bash", &format!("{ROOT}/.github/action/download"), &format!("{temp}/bin")];
        (
            run(&home, runner.path(), &program, &[action, machine].concat()).status,
            runner.path().join("bin/testfirst").exists(),
        )
    };
    assert_eq!([download(tag, "Linux"), download(&released, "Linux")], [(0, true); 2]);
    assert_eq!([download(&later, "Linux"), download(tag, "macOS")], [(0, false); 2]);
    shell(&format!("echo more >> {name}.tar.gz"));
    assert_eq!(download(tag, "Linux"), (2, false));
}

#[test]
#[ignore = "needs bash"]
fn the_action_publishes_on_a_branch_of_its_own() {
    let forge = Project::sample("shop");
    let main = forge.git(&["rev-parse", "main"]);
    let publish = |command, month, branch| {
        action(&forge, &[("INPUT_COMMAND", command), ("INPUT_MONTH", month), ("INPUT_PUBLISH_TO", branch)])
    };
    for (command, month) in [("report", "2026-03"), ("badge", ""), ("report", "2026-04"), ("badge", "")] {
        publish(command, month, "reports").shows(0, &[]);
    }
    assert_eq!(forge.git(&["ls-tree", "--name-only", "reports"]), "2026-03\n2026-04\nbadge.json\nbadge.svg");
    assert_eq!(forge.git(&["rev-list", "--count", "reports"]), "3", "an unchanged badge is not committed");
    let published: serde_json::Value =
        serde_json::from_str(&forge.git(&["show", "reports:2026-04/audit.json"])).unwrap();
    assert_eq!(published["summary"], forge.json(&["audit", "--month", "2026-04"])["summary"]);

    publish("badge", "", "main").refuses(&["main", "publish-to"]);
    assert_eq!(forge.git(&["rev-parse", "main"]), main);
}

#[test]
#[ignore = "needs bash"]
fn the_gitlab_gate_joins_any_pipeline_and_always_leaves_a_report() {
    let recipe = fs::read_to_string(format!("{ROOT}/docs/gitlab-ci.yml")).unwrap().replace('\r', "");
    let job = recipe.split_once("\ntestfirst-gate:").unwrap().1.split_once("  artifacts:").unwrap().0;
    assert!(!job.contains("rules:"), "a rule of its own could start a pipeline without the project's tests");
    let script = job.split_once("- |\n").unwrap().1;
    let mut forge = Project::new();
    let (older, base) = (forge.add_code("old"), forge.red_green("tax"));
    forge.branch("topic");
    let bad = forge.add_code("refund");
    forge.git(&["clone", "--no-local", ".", "../job"]);
    let job = forge.outside().join("job");
    for (commit, request_base, findings) in
        [(&bad, "", 1), (&bad, &*base, 1), (&base, "", 0), (&older, "", 0)]
    {
        let variables = [
            ("CI_DEFAULT_BRANCH", "main"),
            ("CI_COMMIT_SHA", commit),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", request_base),
        ];
        run(&forge, &job, &["bash", "-ec", script], &variables).shows(findings, &[]);
        let report: Vec<serde_json::Value> =
            serde_json::from_slice(&fs::read(job.join("testfirst.json")).unwrap()).unwrap();
        assert_eq!(report.len(), findings as usize);
    }
}

#[test]
#[ignore = "needs pre-commit"]
fn each_pre_commit_hook_refuses_a_skipped_test() {
    let mut hooks = Project::new();
    let manifest = fs::read_to_string(format!("{ROOT}/.pre-commit-hooks.yaml")).unwrap();
    let rev = hooks.commit("Publish", &[(".pre-commit-hooks.yaml", &manifest)]);
    let home = hooks.outside().join("store").display().to_string();
    for (id, stage) in [("testfirst", "commit-msg"), ("testfirst-guard", "pre-commit")] {
        let mut project = Project::new();
        let config = serde_json::json!({"repos": [{"repo": hooks.path, "rev": rev, "hooks": [{"id": id}]}]});
        project.write(".pre-commit-config.yaml", config.to_string());
        project.add_both("tax");
        let here = |program: &[&str]| run(&project, &project.path, program, &[("PRE_COMMIT_HOME", &home)]);
        here(&["pre-commit", "install", "--hook-type", stage]).shows(0, &[]);

        project.write("README.md", "# The shop\n");
        here(&["git", "commit", "--all", "--message", "Reword"]).shows(0, &[]);
        project.write("tests/test_tax.py", test("tax").replace("def ", "@pytest.mark.skip\ndef "));
        let refused = here(&["git", "commit", "--all", "--message", "Quieten"]);
        assert!(refused.shows(1, &[]).stderr.contains("tests/test_tax.py"), "{refused:?}");
    }
}

/// A forge whose base says how to test, and whose newest commit brings a test that was red.
fn forge_with_a_proof() -> (Project, String, String) {
    let mut forge = Project::new();
    let base = forge
        .commit("Say how", &[("testfirst.toml", "[run]\ncommand = 'git grep --no-index -q tax -- src'\n")]);
    let tip = forge.add_both("tax");
    (forge, base, tip)
}

#[test]
#[ignore = "needs bash"]
fn the_action_keeps_proofs_for_a_later_job() {
    let (mut forge, base, _) = forge_with_a_proof();
    let kept = ("INPUT_PUBLISH_TO", "reports");
    action(&forge, &[("INPUT_COMMAND", "verify"), ("BEFORE_SHA", &base), kept]).shows(0, &["red-green"]);
    forge.wait(3 * crate::support::DAY);
    forge.add_both("fee");
    action(&forge, &[("INPUT_COMMAND", "verify"), ("BEFORE_SHA", &"0".repeat(40)), kept])
        .shows(1, &["never-red"]);
    assert_eq!(forge.git(&["show", "reports:proofs.jsonl"]).lines().count(), 2);
    action(&forge, &[("INPUT_COMMAND", "badge"), ("INPUT_ARGS", "--rate proven"), kept]).shows(0, &[]);
    assert!(forge.git(&["show", "reports:badge.json"]).contains("50%"));
}

#[test]
#[ignore = "needs bash"]
fn the_gitlab_gate_keeps_proofs_when_told_to_verify() {
    let recipe = fs::read_to_string(format!("{ROOT}/docs/gitlab-ci.yml")).unwrap().replace('\r', "");
    let job = recipe.split_once("\ntestfirst-gate:").unwrap().1.split_once("  artifacts:").unwrap().0;
    let (forge, base, tip) = forge_with_a_proof();
    for (clone, place) in [("request", "CI_MERGE_REQUEST_DIFF_BASE_SHA"), ("push", "CI_COMMIT_BEFORE_SHA")] {
        forge.git(&["clone", "--no-local", ".", &format!("../{clone}")]);
        let branch = if clone == "push" { "main" } else { "" };
        let variables = [
            ("CI_DEFAULT_BRANCH", "main"),
            ("CI_COMMIT_BRANCH", branch),
            ("CI_COMMIT_SHA", &tip),
            (place, &base),
            ("TESTFIRST_VERIFY", "true"),
        ];
        run(
            &forge,
            &forge.outside().join(clone),
            &["bash", "-ec", job.split_once("- |\n").unwrap().1],
            &variables,
        )
        .shows(0, &[]);
        assert!(forge.read(&format!("../{clone}/testfirst-proofs.jsonl")).contains("red-green"));
    }
}
