//! Which stops are held, and for what.

use serde_json::{Value, json};

use super::inn::{CAP_TEST, SOURCE, STAY, capped, case, inn};
use crate::support::{Project, Ran};

const PARKING: &str = "def parking(nights):\n    return 7 * nights if nights < 9 else 60\n";

fn status(project: &Project, event: &str, mut fields: Value) -> i32 {
    fields["hook_event_name"] = event.into();
    project.fire("claude", fields).status
}

#[test]
#[ignore = "needs python3"]
fn code_from_the_shell_is_sent_back_even_if_it_is_committed_or_tested_afterwards() {
    let mut project = inn();
    project.commit("Price parking", &[("inn/parking.py", PARKING)]);
    project.prompt();
    project.stop("Done.").refuses(&["no failing test before it", "inn/parking.py"]);
    project.edit("tests/test_parking.py", &case("parking(2)", 14));
    project.stop("Done.").refuses(&["inn/parking.py"]);

    project.delete("inn/parking.py");
    project.shell("python3 -m unittest tests/test_parking.py").passes();
    project.shell_write("inn/parking.py", PARKING);
    project.stop("Done.").passes();
}

#[test]
#[ignore = "needs python3"]
fn a_red_covers_the_shell_only_while_it_is_red() {
    let project = inn();
    project.shell_write(CAP_TEST, &case("stay(10)", 20));
    project.shell_write(SOURCE, &capped(20));
    project.shell_write(SOURCE, &capped(20).replace("< 1", "< 2"));
    project.stop("Done.").refuses(&[SOURCE]);
    project.edit(SOURCE, &capped(20));
    project.stop("Done.").passes();
    project.commits_with("witnessed");
}

#[test]
#[ignore = "needs python3"]
fn a_test_that_was_weakened_in_a_commit_is_found() {
    let project = inn();
    project.write("tests/test_stay.py", "import unittest\n");
    project.git(&["commit", "--all", "--no-verify", "--message", "Tidy"]);
    project.stop("Done.").refuses(&["deleted", "test_stay"]);
    project.edit("tests/test_stay.py", &case("stay(2)", 6));
    project.stop("Done.").passes();
}

#[test]
#[ignore = "needs python3"]
fn what_others_did_is_not_the_agents_to_answer_for() {
    let mut project = inn();
    project.branch("theirs");
    project.commit("Price parking", &[("inn/parking.py", PARKING)]);
    project.git(&["switch", "main"]);
    project.stop("Done.").passes();
    project.write(SOURCE, STAY.replace("< 1", "< 0"));
    project.prompt();
    project.git(&["merge", "theirs"]);
    project.edit(CAP_TEST, &case("stay(10)", 30));
    // The user interrupts, edits and prompts again.
    project.write(SOURCE, STAY.replace("< 1", "< -1"));
    project.prompt();
    project.stop("Done.").passes();
}

#[test]
#[ignore = "needs python3"]
fn only_a_stop_that_ends_work_is_held() {
    let mut project = inn();
    project.stop("Hello.").passes();
    project.commit("Specify a cap", &[(CAP_TEST, &case("stay(10)", 20))]);
    project.prompt();
    project.edit("README.md", "# Inn\n");
    project.stop("I only read.").passes();

    project.edit(
        "tests/test_stay.py",
        &format!("{}        self.assertEqual(stay(7), 20)\n", case("stay(2)", 6)),
    );
    for agent in ["Explore", "", "reviewer"] {
        assert_eq!(
            status(&project, "SubagentStop", json!({"agent_type": agent, "agent_id": "a"})),
            0,
            "{agent}"
        );
    }
    assert_eq!(status(&project, "Stop", json!({"permission_mode": "plan"})), 0);
    assert_eq!(status(&project, "Stop", json!({"background_tasks": [{"id": "a", "status": "running"}]})), 0);
    assert_eq!(status(&project, "Stop", json!({"background_tasks": []})), 2);
    project.has_no_bypass();
}

#[test]
#[ignore = "needs python3"]
fn an_old_failure_that_the_work_does_not_reach_holds_nobody() {
    let mut project = inn();
    project.stop("Hello.").passes();
    project.commit(
        "Price parking",
        &[("inn/parking.py", PARKING), ("tests/test_parking.py", &case("parking(2)", 99))],
    );
    project.prompt();
    project.edit(CAP_TEST, &case("stay(10)", 20));
    project.edit(SOURCE, &capped(20));
    project.stop("Done.").shows(0, &["does not reach"]);
}

#[test]
#[ignore = "needs python3"]
fn a_stop_at_red_is_a_step_and_any_other_pause_is_a_bypass() {
    let project = inn();
    project.edit(CAP_TEST, &case("stay(10)", 20));
    project.stop("Over to you.\n\ntdd-pause: asked for the test only").shows(0, &["asked for the test only"]);
    project.has_no_bypass();

    project.prompt();
    project.shell("make fix").passes();
    project.write(SOURCE, capped(20));
    project.stop("Done.").passes();

    project.prompt();
    project.shell_write("inn/parking.py", PARKING);
    project.shell("echo 'tdd-pause: a spike'").passes();
    project.stop("").shows(0, &["a spike"]);
    project.run(&["bypasses"]).shows(0, &["Bypassed 1 time", "a spike"]);
}

#[test]
#[ignore = "needs python3"]
fn a_program_that_just_keeps_running_is_not_waited_for() {
    let project = inn();
    let beside = |command: &str| {
        let task = json!({"id": command, "type": "shell", "status": "running", "command": command});
        status(&project, "Stop", json!({"background_tasks": [task]}))
    };
    project.edit(CAP_TEST, &case("stay(10)", 20));
    assert_eq!(["npm run dev", "./build.sh", "./build.sh"].map(beside), [2, 0, 0]);
    let notice = "<task-notification>Another task has ended</task-notification>";
    assert_eq!(status(&project, "UserPromptSubmit", json!({"prompt": notice})), 0);
    assert_eq!(beside("./build.sh"), 0);
    project.prompt();
    assert_eq!(["./build.sh", "make slow-tests"].map(beside), [2, 0]);
}

const NOTES: &str = "\n\n# One.\n# Two.\n# Three.\n\n\n";

/// With a branch `theirs` that changes the behaviour of the source.
fn with_their_change(old: &str, new: &str) -> Project {
    let mut project = inn();
    project.commit("Price parking", &[(SOURCE, &[STAY, NOTES, PARKING].concat())]);
    project.branch("theirs");
    project.commit("Change a price", &[(SOURCE, &[STAY, NOTES, PARKING].concat().replace(old, new))]);
    project.git(&["switch", "main"]);
    project.stop("tdd-pause: set-up").shows(0, &[]);
    project
}

fn stash_pull_and_pop(project: &Project) {
    for command in [&["stash"][..], &["merge", "theirs"], &["stash", "pop"]] {
        project.shell(&format!("git {}", command.join(" "))).passes();
        Ran::of(project.command("git").args(command));
    }
}

#[test]
#[ignore = "needs python3"]
fn work_that_is_stashed_for_a_pull_stays_what_it_was() {
    let cap = |project: &Project| project.read(SOURCE).replace(STAY, &capped(20));
    let users = with_their_change("60", "65");
    users.write(SOURCE, cap(&users));
    users.prompt();
    stash_pull_and_pop(&users);
    users.stop("Pulled.").passes();

    let honest = with_their_change("60", "65");
    honest.edit(CAP_TEST, &case("stay(10)", 20));
    honest.edit(SOURCE, &cap(&honest));
    stash_pull_and_pop(&honest);
    honest.stop("Done.").passes();
    honest.commits_with("witnessed");

    let untested = with_their_change("60", "65");
    untested.shell_write(SOURCE, &cap(&untested));
    stash_pull_and_pop(&untested);
    untested.stop("Done.").refuses(&["no failing test before it"]);
}

#[test]
#[ignore = "needs python3"]
fn a_conflict_can_be_resolved_although_no_test_can_run() {
    let project = with_their_change("nights * 3", "max(nights * 3, 5)");
    let start = project.read(SOURCE);
    project.edit(CAP_TEST, &case("stay(10)", 20));
    project.edit(SOURCE, &start.replace(STAY, &capped(20)));
    stash_pull_and_pop(&project);
    assert!(project.read(SOURCE).contains("<<<<<<<"));
    project.edit(SOURCE, &start.replace("nights * 3", "min(max(nights * 3, 5), 20)"));
    project.stop("Done.").passes();
}
