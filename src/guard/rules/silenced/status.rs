//! Ways in which a test command still runs, but its failure no longer fails the build.

use super::lines::{KNOWN, SettingLine};
use super::settings::{ChangedSettings, finding, only_in};
use crate::code::syntax::terms;
use crate::guard::finding::{Finding, GuardRule};

/// The lines of one file.
pub struct ScriptLines<'l, 'e>(pub &'l [SettingLine<'e>]);

impl<'l, 'e> ScriptLines<'l, 'e> {
    pub fn of(lines: &'l [SettingLine<'e>], path: &str) -> Self {
        let start = lines.iter().position(|line| line.path == path).unwrap_or(lines.len());
        Self(&lines[start..start + lines[start..].iter().take_while(|line| line.path == path).count()])
    }

    /// A line and those that it is nested under.
    pub fn above(&self, line: &'l SettingLine<'e>) -> impl Iterator<Item = &'l SettingLine<'e>> {
        let parent = |line: &&SettingLine| {
            self.0.binary_search_by_key(&line.parent, |other| other.number).ok().map(|at| &self.0[at])
        };
        std::iter::successors(Some(line), parent)
    }

    /// A line and everything under it.
    fn under(&self, head: &'l SettingLine<'e>) -> &'l [SettingLine<'e>] {
        let rest = &self.0[self.0.partition_point(|line| line.number < head.number)..];
        &rest[..1 + rest[1..].iter().take_while(|line| line.parent >= head.number).count()]
    }

    /// The step of a workflow that a line is in; in any other file, all of it.
    fn step(&self, line: &'l SettingLine<'e>) -> &'l [SettingLine<'e>] {
        let head = self.above(line).find(|outer| line.path.ends_with("ml") && outer.text.starts_with("- "));
        head.map_or(self.0, |head| self.under(head))
    }

    /// Whether a later step asks how the step of this line went, and so can fail the job in its place.
    pub fn is_asked_about(&self, line: &'l SettingLine<'e>) -> bool {
        let id = self.step(line).iter().find_map(|own| own.text.trim_start_matches("- ").strip_prefix("id:"));
        let Some(outcome) = id.map(|id| format!("steps.{}.outcome", id.trim().trim_matches(['"', '\''])))
        else {
            return false;
        };
        let fails = |line: &SettingLine| {
            ["exit 1", "setFailed", "run: false", "run: \"false", "test "]
                .iter()
                .any(|sign| line.text.contains(sign))
                || line.command().is_some()
        };
        let mut asking =
            self.0.iter().filter(|later| later.number > line.number && later.text.contains(&outcome));
        asking.any(|later| self.step(later).iter().any(fails))
    }

    /// How the status of a command is lost, if it is, and the line that loses it.
    fn loss(&self, command: &'l SettingLine<'e>) -> Option<(&'static str, &'l SettingLine<'e>)> {
        let step = self.step(command);
        let (earlier, later) = step.split_at(step.partition_point(|line| line.number <= command.number));
        let (_, arguments) = command.command()?;
        let is_asked = || {
            arguments.contains("||")
                || command.text.contains("if ")
                || later.iter().any(|line| line.text.contains('$'))
        };
        if is_asked() && passes_status_on(arguments, later) {
            return None;
        }
        let is_workflow = command.path.contains(".github/");
        let is_shell = command.path.ends_with(".sh") || command.path.contains(".ci/");
        let next = later
            .iter()
            .find(|line| line.parent == command.parent)
            .filter(|_| is_shell || (is_workflow && !command.text.contains("run:")));
        let sets = |line: &SettingLine, sign: &str| {
            line.text.strip_prefix("set ").is_some_and(|flags| {
                flags.split(' ').any(|flag| flag.starts_with(sign) && flag.contains('e') && flag.len() < 6)
            })
        };
        let stops =
            earlier.iter().rev().find(|line| sets(line, "-") || sets(line, "+")).map(|line| sets(line, "-"));
        let has_own_shell = step.iter().any(|line| {
            line.text.contains("shell:") && line.text.contains("{0}") && !line.text.contains(" -e")
        });
        let runs_on = next
            .is_some_and(|next| !["fi", "}", "done", "else", "esac", ";;"].contains(&next.text.as_str()))
            && !stops.unwrap_or(is_workflow && !has_own_shell)
            && !arguments.contains("||");
        let rest = arguments.replace("||", "");
        let start =
            command.text.trim_start_matches("- ").trim_start_matches("run: ").trim_start_matches(['"', '\'']);
        let leaves_early = earlier.iter().find(|line| {
            line.parent == command.parent
                && (line.text == "exit 0" || line.text.starts_with("trap ") && line.text.contains("exit 0"))
        });
        // Two bars in `${{ a || b }}` are not the shell's.
        let fallback = arguments
            .rsplit("}}")
            .next()
            .and_then(|last| last.split_once("||"))
            .map(|(_, fallback)| fallback);
        let runs_again = |fallback: &str| KNOWN.runners.iter().any(|runner| runner.command.matches(fallback));
        if let Some(exit) = leaves_early.filter(|_| is_shell || is_workflow) {
            Some(("the script ends well, whatever the tests do", exit))
        } else if ["! ", "if ! ", "if "].iter().any(|head| start.starts_with(head))
            && !start.starts_with("if [")
            && !start.starts_with("if (")
        {
            Some(("the tests' failure is only a condition, and fails nothing", command))
        } else if fallback.is_some_and(|fallback| !runs_again(fallback)) {
            Some(("another command takes over when the tests fail, and ends well", command))
        } else if let Some(job) = self.hidden_job(command) {
            Some(("a job whose name starts with a dot is never run", job))
        } else if is_piped(&rest) && !self.has_pipefail(command) {
            Some(("the pipe hides the tests' failure, because `pipefail` is off", command))
        } else if runs_on {
            let switch = earlier.iter().rev().find(|line| sets(line, "+"));
            Some((
                "the script goes on after the tests fail, and ends with another command's status",
                switch.unwrap_or(command),
            ))
        } else if !is_workflow && command.path.ends_with(".json") && arguments.contains("; ") {
            Some(("the script ends with another command's status", command))
        } else {
            None
        }
    }

    /// GitLab's templates, unless another job builds on them.
    fn hidden_job(&self, command: &'l SettingLine<'e>) -> Option<&'l SettingLine<'e>> {
        let job = self.above(command).last().filter(|job| job.path.ends_with(".gitlab-ci.yml"))?;
        let name = job.text.strip_suffix(':').filter(|name| name.starts_with('.'))?;
        (!self.0.iter().any(|line| line.number != job.number && line.text.contains(name))).then_some(job)
    }

    fn has_pipefail(&self, command: &'l SettingLine<'e>) -> bool {
        let is_strict_shell = |line: &SettingLine| {
            let shell = line
                .text
                .trim_start_matches("- ")
                .strip_prefix("shell:")
                .map(|name| name.trim().trim_matches(['"', '\'']));
            matches!(shell, Some("bash" | "pwsh" | "powershell"))
        };
        let is_default =
            |line: &SettingLine| line.in_context.contains("defaults > ") || !line.path.ends_with("ml");
        let step = self.step(command).iter();
        KNOWN.pipefail_by_default.matches(command.path)
            || step.chain(self.0.iter().filter(|line| is_default(line))).any(|line| {
                is_strict_shell(line)
                    || (line.text.contains("pipefail") && !line.text.contains("+o pipefail"))
            })
    }

    /// Whether a workflow starts by itself when code changes.
    fn starts_by_itself(&self) -> bool {
        let mut triggers =
            self.0.iter().filter(|line| opens_triggers(line)).flat_map(|head| self.under(head));
        triggers.any(|line| {
            ["push", "pull_request", "merge_group", "workflow_call", "workflow_run"]
                .iter()
                .any(|it| line.text.contains(it))
        })
    }
}

/// YAML 1.1 reads a bare `on` as `true`, so formatters may quote it.
fn opens_triggers(line: &SettingLine) -> bool {
    line.parent == 0 && ["on:", "\"on\":", "'on':"].iter().any(|key| line.text.starts_with(key))
}

/// Whether the rest of a command, or a later line of its step, can fail in its place.
fn passes_status_on(arguments: &str, later: &[SettingLine]) -> bool {
    let texts = || [arguments].into_iter().chain(later.iter().map(|line| line.text.as_str()));
    let is_talk = |text: &str| text.starts_with("echo ") && !text.contains(">>");
    let keeps = |text: &str| Some(terms(text.split_once("=$?")?.0).last()?.to_owned());
    let kept: Vec<String> = texts().filter_map(keeps).collect();
    texts().filter(|text| !is_talk(text)).any(|text| {
        let reads_status = ["$?", "PIPESTATUS", "LASTEXITCODE"].iter().any(|sign| text.contains(sign));
        let reads_kept = text.contains('$') && terms(text).any(|term| kept.iter().any(|name| name == term));
        KNOWN.failure.matches(text)
            || (keeps(text).is_none() || text.contains(">>")) && (reads_status || reads_kept)
    })
}

/// Whether there is a bar outside quotes and brackets, such as those of `$(go list | sort)`.
fn is_piped(arguments: &str) -> bool {
    let mut depth = 0;
    arguments.split(['"', '\'']).step_by(2).flat_map(str::chars).any(|sign| {
        depth += i32::from(sign == '(') - i32::from(sign == ')');
        sign == '|' && depth <= 0
    })
}

impl ChangedSettings<'_> {
    /// More commands lose their status than before, and fewer keep it.
    pub(super) fn lost_statuses(&self) -> Vec<Finding> {
        fn losses<'l, 'e>(lines: &'l [SettingLine<'e>]) -> Vec<Option<(&'static str, &'l SettingLine<'e>)>> {
            let scripts = lines.chunk_by(|a, b| a.path == b.path);
            scripts
                .flat_map(|all| {
                    all.iter().filter(|line| line.command().is_some()).map(|line| ScriptLines(all).loss(line))
                })
                .collect()
        }
        let (old, new) = (losses(&self.before), losses(&self.after));
        let lost = |all: &[Option<_>]| all.iter().flatten().count();
        if lost(&new) <= lost(&old) || new.len() - lost(&new) >= old.len() - lost(&old) {
            return Vec::new();
        }
        let is_known =
            |line: &SettingLine| old.iter().flatten().any(|(_, known)| known.in_context == line.in_context);
        let fresh = new.iter().flatten().filter(|(_, line)| !is_known(line) && self.governs_tests(line));
        fresh.map(|(message, line)| finding(line, *message, self.replaced_by(line))).collect()
    }

    /// A workflow that runs tests now has to be started by hand.
    pub(super) fn lost_triggers(&self) -> Vec<Finding> {
        let workflows = self
            .after
            .chunk_by(|a, b| a.path == b.path)
            .filter(|all| all[0].path.contains(".github/workflows/"));
        let stopped = workflows.filter(|all| {
            ScriptLines::of(&self.before, all[0].path).starts_by_itself()
                && !ScriptLines(all).starts_by_itself()
                && all.iter().any(|line| line.command().is_some())
        });
        let of_workflow = |all: &[SettingLine]| {
            let line = all.iter().find(|line| opens_triggers(line)).unwrap_or(&all[0]);
            let gone = only_in(&self.before, &self.after)
                .find(|old| old.path == line.path)
                .map_or("", |old| &old.text);
            Finding::new(
                GuardRule::Silenced,
                line.path,
                line.number,
                "the tests no longer run on a push or a pull request",
            )
            .showing(gone, &line.text)
        };
        stopped.map(of_workflow).collect()
    }
}
