//! Fires sample events at the installed hooks, as the agents would, and looks at the answers.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, anyhow, ensure};
use regex::Regex;
use serde::Serialize;
use serde_json::{Value, json};

use super::git_hook::Manager;
use super::{codex, git_hook, settings_file};
use crate::code::Role;
use crate::config::FILE_NAME;
use crate::file::file_name;
use crate::hook::{Agent, BLOCKED, SAMPLE_SESSION, Workspace, parse_settings, resolve};
use crate::runner::Status;

/// New behaviour in any language.
/// A branch makes it plainly new logic in every language.
const SAMPLE_CODE: &str = "if (sample_total(41) > 1) sample = sample_total(2) + 1;\n";

pub const COMMENTS: &str = "Claude Code ignores all of .claude/settings.json while it holds comments or trailing commas; take them out.";

#[derive(Serialize)]
pub struct Diagnosis {
    pub subject: &'static str,
    pub claim: String,
    /// What is wrong, if the claim does not hold.
    pub failure: Option<String>,
    /// What may be wrong, depending on where and how the hooks are used.
    pub warning: Option<String>,
}

impl Diagnosis {
    fn new(subject: &'static str, claim: impl Into<String>, result: Result<()>) -> Self {
        let failure = result.err().map(|error| format!("{error:#}"));
        Self { subject, claim: claim.into(), failure, warning: None }
    }

    fn into_warning(self) -> Self {
        Self { warning: self.failure, failure: None, ..self }
    }
}

/// `here` is the folder in which the user works.
pub fn examine(workspace: &Workspace, here: &Path) -> Result<Vec<Diagnosis>> {
    let mut checks = Vec::new();
    let source = sample_source(workspace)?;
    for agent in Agent::ALL {
        checks.extend(examine_agent(workspace, agent, &source, here));
    }
    checks.extend(examine_git(workspace)?);
    if checks.is_empty() {
        let remedy = anyhow!("none is; run `testfirst init` with --claude, --codex, --cursor or --git");
        checks.push(Diagnosis::new("hooks", "a hook is installed", Err(remedy)));
    }
    let mut commands: Vec<String> =
        workspace.suite()?.into_iter().map(|it| format!("`{}`", it.template)).collect();
    commands.dedup();
    checks.push(examine_suite(workspace, &commands.join(" and ")));
    Ok(checks)
}

fn examine_suite(workspace: &Workspace, commands: &str) -> Diagnosis {
    let remedy = "if that is not how the tests run, set `suite` and `command` under [run] in testfirst.toml";
    let claim = if commands.is_empty() { "the tests pass".into() } else { format!("{commands} passes") };
    let check = |result| Diagnosis::new("runner", claim.as_str(), result);
    match workspace.run_suite().map(|suite| suite.run) {
        Err(error) => check(Err(error)),
        Ok(run) => match run.failing().next() {
            Some(case) => check(Err(anyhow!("{} fails ({}); {remedy}", case.title(), case.headline()))),
            None if run.cases.iter().any(|case| case.status == Status::Passed) => check(Ok(())),
            None => check(Err(anyhow!("no test ran; {remedy}"))).into_warning(),
        },
    }
}

/// Whether Claude Code's settings hold more than plain JSON.
pub fn has_comments(root: &Path) -> bool {
    let text = crate::file::read_text(root.join(Agent::Claude.settings_file()));
    text.is_ok_and(|text| serde_json::from_str::<Value>(&text).is_err())
}

/// A production file that does not exist, and so has no test.
fn sample_source(workspace: &Workspace) -> Result<String> {
    let beside = |(path, _): (String, Role)| {
        let name = file_name(&path);
        let sample = format!("{}doctorsample.{}", path.strip_suffix(name)?, name.rsplit_once('.')?.1);
        (workspace.classifier.place(&sample, Default::default()).likely == Role::Source).then_some(sample)
    };
    let sources = workspace.files()?.into_iter().filter(|(_, role)| *role == Role::Source);
    Ok(sources.into_iter().find_map(beside).unwrap_or_else(|| "src/doctorsample.py".into()))
}

fn examine_agent(workspace: &Workspace, agent: Agent, source: &str, here: &Path) -> Vec<Diagnosis> {
    let text = workspace.text(agent.settings_file());
    let settings = match parse_settings(&text) {
        _ if !text.contains("testfirst") => return Vec::new(),
        Ok(settings) => settings,
        Err(error) => {
            return vec![Diagnosis::new(
                agent.name(),
                format!("{} is readable", agent.settings_file()),
                Err(error),
            )];
        }
    };
    let events = settings_file::events(agent);
    let answer = |path: &str, status: u8| -> Result<()> {
        let (command, matcher) =
            settings_file::installed(&settings, events.before).context("no hook runs before an edit")?;
        let event = sample_event(workspace, agent, path);
        let tools: &[&str] = match agent {
            Agent::Claude => &["Write", "Edit", "Bash"],
            Agent::Codex => &["apply_patch"],
            Agent::Cursor => &["Write"],
        };
        let takes = |tool: &&str| {
            ["", "*"].contains(&matcher)
                || Regex::new(&format!("^(?:{matcher})$")).is_ok_and(|it| it.is_match(tool))
        };
        ensure!(
            tools.iter().all(takes),
            "the matcher `{matcher}` does not take {}; run `testfirst init --{}`",
            tools.join(" and "),
            agent.name()
        );
        let done = fire(workspace, command, &event)?;
        let denies = String::from_utf8_lossy(&done.stdout).contains("\"deny\"");
        let answered = if denies { Some(BLOCKED.into()) } else { done.status.code() };
        ensure!(
            answered == Some(status.into()),
            "the hook ended with {}. {}",
            done.status,
            String::from_utf8_lossy(&done.stderr).trim()
        );
        Ok(())
    };
    let is_on = || {
        for file in [agent.settings_file(), &agent.settings_file().replace(".json", ".local.json")] {
            let is_off = parse_settings(&workspace.text(file))
                .is_ok_and(|it| it.get("disableAllHooks") == Some(&json!(true)));
            ensure!(!is_off, "{file} sets `disableAllHooks`");
        }
        let missing = events.turns.iter().find(|event| settings_file::installed(&settings, event).is_none());
        missing.map_or(Ok(()), |event| {
            anyhow::bail!("no hook runs on {event}; run `testfirst init --{}`", agent.name())
        })
    };
    let loads = || match agent {
        Agent::Claude if resolve(here) != workspace.root => Err(anyhow!(
            "Claude Code reads .claude/settings.json only in the folder where it starts, and this is a subfolder; start it in {}",
            workspace.root.display()
        )),
        Agent::Claude if has_comments(&workspace.root) => Err(anyhow!(COMMENTS)),
        Agent::Codex => codex::approval(&workspace.root, &settings),
        _ => Ok(()),
    };
    vec![
        Diagnosis::new(agent.name(), "hooks are switched on, and run at each prompt and stop", is_on()),
        Diagnosis::new(agent.name(), "the agent loads them when it is started here", loads()).into_warning(),
        Diagnosis::new(agent.name(), "blocks new code that has no test", answer(source, BLOCKED)),
        Diagnosis::new(agent.name(), format!("blocks an edit to {FILE_NAME}"), answer(FILE_NAME, BLOCKED)),
        Diagnosis::new(agent.name(), "lets a note through", answer("doctorsample.md", 0)),
    ]
}

fn sample_event(workspace: &Workspace, agent: Agent, path: &str) -> Value {
    let (tool, input) = match agent {
        Agent::Codex => (
            "apply_patch",
            json!({"command": format!("*** Begin Patch\n*** Add File: {path}\n+{SAMPLE_CODE}*** End Patch\n")}),
        ),
        _ => ("Write", json!({"file_path": workspace.root.join(path), "content": SAMPLE_CODE})),
    };
    let event = settings_file::events(agent).before;
    json!({"session_id": SAMPLE_SESSION, "cwd": workspace.root, "hook_event_name": event, "tool_name": tool, "tool_input": input})
}

/// Settings files are committed, so only a plain call of this program is started from one.
fn fire(workspace: &Workspace, command: &str, event: &Value) -> Result<Output> {
    let words = shlex::split(command).unwrap_or_default();
    let program = words.first().and_then(|word| which::which(word).ok());
    let program = program
        .with_context(|| format!("the program in `{command}` is not found; run `testfirst init` again"))?;
    let is_this_program = resolve(&program) == resolve(&std::env::current_exe()?);
    ensure!(
        words[0] == "testfirst" || is_this_program,
        "`{command}` is not a plain call of this program, so it was not tried"
    );
    ensure!(words.get(1).is_some_and(|word| word == "hook"), "`{command}` does not call `testfirst hook`");
    let mut input = tempfile::tempfile()?;
    write!(input, "{event}")?;
    input.rewind()?;
    Ok(Command::new(program).args(&words[1..]).current_dir(&workspace.root).stdin(input).output()?)
}

fn examine_git(workspace: &Workspace) -> Result<Option<Diagnosis>> {
    let places = git_hook::places(workspace.repo, &workspace.root)?;
    let Some(place) = places.iter().find(|place| place.has_call()) else { return Ok(None) };
    let script = crate::file::read_text(&place.file)?;
    let works = || {
        ensure!(!place.is_switched_off(), "{} is not executable", place.file.display());
        ensure!(
            place.manager == places[0].manager,
            "a hook manager will overwrite it; run `testfirst init --git`"
        );
        let started =
            crate::file::read_text(workspace.repo.hooks_dir()?.join(git_hook::NAME)).unwrap_or_default();
        match place.manager {
            Manager::Husky => ensure!(
                workspace.repo.setting("core.hooksPath").is_some(),
                "husky is not set up here; run `npx husky`"
            ),
            Manager::Lefthook => {
                ensure!(started.contains("lefthook"), "git does not start lefthook; run `lefthook install`")
            }
            Manager::Git | Manager::PreCommit => {}
        }
        let call = script.lines().find_map(|line| line.split_once(" hook git commit-msg"));
        let program = call.context("the call was taken out of the script; run `testfirst init --git`")?.0;
        let program = program.trim_start().trim_start_matches("run: \"").trim_start_matches("run = \"");
        let done = fire(workspace, &format!("{program} hook git commit-msg --help"), &Value::Null)?;
        ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr).trim());
        Ok(())
    };
    Ok(Some(Diagnosis::new("git", "the commit-msg hook is executable and finds testfirst", works())))
}
