//! `--help`, shell completions and man pages, for every command.

use crate::support::Project;

fn help(project: &Project, words: &[String]) -> String {
    let words: Vec<&str> = words.iter().map(String::as_str).chain(["--help"]).collect();
    project.run(&words).shows(0, &[]).stdout.clone()
}

/// The lines under `heading`, without the descriptions beside them.
fn listed<'a>(help: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = help.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.is_empty());
    lines.filter_map(|line| line.strip_prefix("  ")?.split("  ").next()).filter(|it| !it.is_empty()).collect()
}

/// `command` and every command below it.
fn commands(project: &Project, command: &[String]) -> Vec<Vec<String>> {
    let help = help(project, command);
    let headings = help.lines().filter(|line| line.starts_with("Commands") || line.ends_with(" commands:"));
    let names = headings.flat_map(|heading| listed(&help, heading)).filter(|name| *name != "help");
    let below = names.flat_map(|name| commands(project, &[command, &[name.into()]].concat()));
    [command.to_vec()].into_iter().chain(below).collect()
}

#[test]
fn every_help_has_examples_that_the_command_line_accepts() {
    let project = Project::new();
    let commands = commands(&project, &[]);
    assert!(commands.iter().any(|command| command == &["hook", "git", "commit-msg"]), "{commands:?}");
    for command in commands {
        let text = help(&project, &command);
        let own = format!("testfirst {}", command.join(" "));
        let examples = listed(&text, "Examples:");
        assert!(examples.iter().any(|line| line.starts_with(&own)), "`{own} --help` has no example");
        for example in examples.iter().filter_map(|line| line.strip_prefix("testfirst ")) {
            let mut words = shlex::split(example).unwrap_or_else(|| panic!("unclosed quote: {example}"));
            words.truncate(words.iter().take_while(|word| !["<", ">", "|"].contains(&word.as_str())).count());
            // Arguments are read in order, so an unknown one is refused before `--help` is reached.
            help(&project, &words);
        }
    }
}

#[test]
fn each_shell_completes_commands_and_flags() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        project.run(&["completions", shell]).shows(0, &["testfirst", "compare", "max-drop"]);
    }
    project.run(&["completions", "cmd"]).refuses(&["bash"]);
}

#[test]
fn every_command_has_a_man_page_with_its_examples() {
    let project = Project::new();
    project.run(&["man"]).shows(0, &[".TH testfirst 1", "testfirst\\-check(1)"]);
    project.run(&["man", "--out", "man/man1"]).shows(0, &["man1"]);
    for command in commands(&project, &[]) {
        let name = [&["testfirst".into()], &command[..]].concat().join("-");
        assert!(project.read(&format!("man/man1/{name}.1")).contains("Examples:"), "{name}");
    }
    project.run(&["man", "--out", "README.md"]).refuses(&["README.md", "--out"]);
}

#[test]
fn the_overview_groups_the_commands_and_defines_the_verdicts() {
    let project = Project::new();
    let overview = help(&project, &[]);
    assert_eq!(listed(&overview, "Commands that report:"), ["report", "trend", "compare", "badge"]);
    assert_eq!(listed(&overview, "Other commands:"), ["completions", "man"]);
    assert!(
        testfirst::audit::Verdict::ALL.iter().all(|verdict| overview.contains(verdict.meaning())),
        "{overview}"
    );
}

#[test]
fn a_misspelt_command_is_named_but_a_branch_is_still_read() {
    let project = Project::new();
    project.run(&["reprot"]).refuses(&["did you mean `testfirst report`"]);
    project.run(&["Chek", "--min", "80"]).refuses(&["`testfirst check`"]);
    assert!(!project.run(&["nowhere"]).stderr.contains("did you mean"));
    project.git(&["branch", "reports"]);
    assert_eq!(project.run(&["reports"]).shows(0, &["reports at"]).stderr, "");
}
