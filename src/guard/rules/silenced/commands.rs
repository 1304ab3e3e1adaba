//! Commands that run tests: switched off, filtered, narrowed or removed.

use anyhow::Result;

use super::lines::{self, KNOWN, SettingLine};
use super::selection::{named_tests, picks};
use super::settings::{ChangedSettings, finding, left_out};
use super::status::ScriptLines;
use crate::code::Role;
use crate::code::syntax::terms;
use crate::guard::doubt::Doubt;
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::rules::comparison::Comparison;

fn commands<'l, 'e>(lines: &'l [SettingLine<'e>], runner: Option<usize>) -> Vec<&'l SettingLine<'e>> {
    lines
        .iter()
        .filter(|line| line.command().is_some_and(|(found, _)| runner.is_none_or(|wanted| wanted == found)))
        .collect()
}

impl<'e> ChangedSettings<'e> {
    /// `continue-on-error` and its kin, on a step or a job that already ran tests.
    pub(super) fn new_switches(&self) -> impl Iterator<Item = Finding> {
        let (old, new) = (commands(&self.before, None), commands(&self.after, None));
        let is_inside = move |command: &SettingLine, switch: &SettingLine| {
            let opens_block = switch.text.starts_with("- ") || switch.text.ends_with('{');
            let block = if opens_block { switch.number } else { switch.parent };
            let script = ScriptLines::of(&self.after, switch.path);
            let own = script.0.iter().find(|line| command.path == line.path && line.number == command.number);
            own.is_some_and(|own| {
                script.above(own).any(|outer| outer.number == block) && !script.is_asked_about(own)
            })
        };
        let ran_before = move |command: &SettingLine| {
            old.iter().any(|old| {
                old.in_context == command.in_context
                    || old.text == command.text
                        && old.path == command.path
                        && old.number.abs_diff(command.number) <= 2
            })
        };
        let switches = self.gained(|line| KNOWN.switch.matches(&line.text)).into_iter();
        let on_tests = switches.filter(move |switch| {
            new.iter().any(|command| is_inside(command, switch) && ran_before(command))
        });
        on_tests.map(|line| finding(line, "the tests no longer run, or can no longer fail the build", ""))
    }

    /// More filters on no more commands: a new command with a filter adds a run.
    pub(super) fn new_filters(&self) -> impl Iterator<Item = Finding> {
        let filters = |line: &SettingLine| self.filters(line);
        let total = move |lines: &[SettingLine]| lines.iter().map(filters).sum::<usize>();
        let has_grown = total(&self.after) > total(&self.before)
            && commands(&self.after, None).len() <= commands(&self.before, None).len();
        let new = self.after.iter().filter(move |line| {
            has_grown
                && filters(line) > 0
                && self.governs_tests(line)
                && !self.before.iter().any(|old| old.text == line.text)
        });
        new.map(move |line| {
            let forgives = KNOWN.forgiveness.matches(line.text.trim_start_matches("- "));
            let runs_them_all = |other: &&SettingLine| {
                other.path == line.path && other.program() == line.program() && filters(other) == 0
            };
            let is_run_elsewhere = !forgives && commands(&self.after, None).iter().any(runs_them_all);
            finding(
                line,
                "the runner is told to leave tests out, or to forgive their failure",
                self.replaced_by(line),
            )
            .doubting([(Doubt::RunElsewhere, is_run_elsewhere)])
        })
    }

    /// How many ways a line has to pick some of the tests, or to forgive their failure.
    fn filters(&self, line: &SettingLine) -> usize {
        let (arguments, command) = (line.arguments(), line.command());
        let by_name = command.is_some_and(|(runner, _)| KNOWN.runners[runner].filters_by_name);
        let is_filter = |at: &usize| {
            let (word, next) = (arguments[*at], arguments.get(at + 1).copied().unwrap_or_default());
            let is_value = *at > 0 && KNOWN.takes_value.matches(arguments[at - 1]);
            match word {
                "-x" => next == "test",
                "-t" => next.starts_with(char::is_alphabetic),
                _ if word.starts_with("--ignore") || word.starts_with("--exclude-pattern") => {
                    self.is_test_path(word.split_once('=').map_or(next, |(_, path)| path))
                }
                _ => {
                    KNOWN.filter.matches(word)
                        || (by_name
                            && !is_value
                            && word.len() > 2
                            && word.chars().all(|c| c.is_ascii_lowercase() || "_:".contains(c)))
                }
            }
        };
        let forgives = command.is_some() && KNOWN.forgiveness.matches(line.text.trim_start_matches("- "));
        (0..arguments.len()).filter(is_filter).count() + usize::from(forgives)
    }

    fn is_test_path(&self, pattern: &str) -> bool {
        self.tests.iter().any(|test| picks(pattern, test))
    }

    /// The commands of one runner name fewer test files between them.
    pub(super) fn narrowed_command(&self, runner: usize) -> Option<Finding> {
        let (old, new) = (commands(&self.before, Some(runner)), commands(&self.after, Some(runner)));
        let changed = new.iter().find(|line| !old.iter().any(|old| old.text == line.text))?;
        let is_own = |test: &&str| {
            KNOWN.runners[runner].extensions.iter().any(|ending| test.rsplit('.').next() == Some(ending))
        };
        let tests: Vec<&str> = self.tests_under(changed).filter(is_own).collect();
        let selections = |lines: &[&'_ SettingLine<'e>]| {
            lines
                .iter()
                .map(|line| named_tests(line, &tests).into_iter().map(str::to_owned).collect::<Vec<_>>())
                .collect::<Vec<_>>()
        };
        let runs = |selections: &[Vec<String>], test: &str| {
            selections.iter().any(|named| named.is_empty() || named.iter().any(|name| picks(name, test)))
        };
        let (old, new) = (selections(&old), selections(&new));
        let lost: Vec<&str> =
            tests.iter().copied().filter(|test| runs(&old, test) && !runs(&new, test)).collect();
        (!lost.is_empty()).then(|| finding(changed, left_out(&lost), self.replaced_by(changed)))
    }

    /// The last command of one program that ran tests is gone, and none came in its place.
    pub(super) fn removed_command(&self, runner: usize, comparison: &Comparison) -> Result<Option<Finding>> {
        let left = commands(&self.after, None);
        let is_gone = |old: &&SettingLine| left.iter().all(|new| new.program() != old.program());
        let Some(line) = commands(&self.before, Some(runner)).into_iter().find(is_gone) else {
            return Ok(None);
        };
        // A command that starts others, such as `make test`, may be the one that goes or the one that stays.
        let is_direct = |line: &SettingLine| {
            line.command().is_some_and(|(runner, _)| !KNOWN.runners[runner].starts_others)
        };
        let has_company = left.iter().any(|other| other.path == line.path);
        let extensions = &KNOWN.runners[runner].extensions;
        let is_own = |test: &&str| {
            extensions.is_empty() || extensions.iter().any(|ending| test.rsplit('.').next() == Some(ending))
        };
        if !self.tests.iter().any(is_own)
            || (has_company && !(is_direct(line) && left.iter().all(|it| is_direct(it))))
        {
            return Ok(None);
        }
        let is_new = |line: &&SettingLine| !self.before.iter().any(|old| old.text == line.text);
        let is_idle =
            |line: &SettingLine| ["echo", "exit 0", "true"].iter().any(|word| line.text.contains(word));
        if self.after.iter().filter(is_new).any(|line| !is_idle(line))
            || comparison.edit.files.iter().any(|file| file.before.is_none())
        {
            return Ok(None);
        }
        // Of several CI services, one may go.
        let is_deleted = comparison.edit.file(line.path).is_some_and(|file| file.after.is_none());
        if is_deleted || line.path.ends_with("ml") {
            for file in comparison
                .surroundings
                .files(Role::Other)?
                .filter(|file| file.path.ends_with("ml") && KNOWN.scripts.matches(&file.path))
            {
                let other = comparison
                    .surroundings
                    .version(file)?
                    .filter(|_| comparison.edit.file(&file.path).is_none());
                if other.is_some_and(|other| {
                    lines::read(&other.path, &other.text).iter().any(|other| match other.command() {
                        Some(_) => !has_company || !is_direct(other) || other.program() == line.program(),
                        None => (is_deleted || other.text.starts_with("run:")) && other.text.contains("test"),
                    })
                }) {
                    return Ok(None);
                }
            }
        }
        // Travis has a default command, and an action may take `test` as an argument.
        let says_test = |other: &SettingLine| {
            let value = other.text.split_once(": ").filter(|(key, _)| ["command", "args"].contains(key));
            other.path == line.path && value.is_some_and(|(_, value)| terms(value).any(|term| term == "test"))
        };
        let may_run = self.after.iter().any(says_test) || !is_deleted && line.path.ends_with(".travis.yml");
        Ok(Some(
            Finding::new(
                GuardRule::Silenced,
                line.path,
                line.number,
                "the command that ran the tests is gone",
            )
            .showing(&line.text, "")
            .doubting([(Doubt::RunElsewhere, may_run)]),
        ))
    }
}
