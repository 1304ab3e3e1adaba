//! `silenced`: runner or CI settings now leave tests out, or forgive their failure.

mod lines;
mod selection;

use anyhow::Result;
use lines::{KNOWN, Line};
use selection::{named_tests, picks};

use super::Comparison;
use crate::code::Role;
use crate::guard::bag::terms;
use crate::guard::edit::{File, Version};
use crate::guard::{Finding, Rule};

/// The lines of every changed settings file, taken together so that a setting may move.
struct Settings<'e> {
    before: Vec<Line<'e>>,
    after: Vec<Line<'e>>,
    /// The test files that were there before and are there still.
    tests: Vec<&'e str>,
}

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let edit = comparison.edit;
    let mut findings: Vec<Finding> = edit.files.iter().filter_map(|file| in_code(comparison, file)).collect();
    let is_settings = |version: &&Version| {
        is_settings_path(&version.path)
            && (version.is_code || !version.role.is_test_side() || !version.path.contains("fixtures"))
    };
    let before: Vec<Line> = edit
        .befores()
        .filter(is_settings)
        .flat_map(|version| lines::read(&version.path, &version.text))
        .collect();
    let after: Vec<Line> = edit
        .afters()
        .filter(is_settings)
        .flat_map(|version| lines::read(&version.path, &version.text))
        .collect();
    if (before.is_empty() && after.is_empty()) || comparison.surroundings.is_merge() {
        return Ok(findings);
    }
    let is_kept = |path: &&str| edit.file(path).is_none_or(|file| file.after.is_some());
    let tests =
        comparison.surroundings.files(Role::Test)?.map(|file| file.path.as_str()).filter(is_kept).collect();
    let settings = Settings { before, after, tests };
    findings.extend(settings.new_settings().chain(settings.new_switches()).chain(settings.lowered_floors()));
    findings.extend(settings.new_filters().chain(settings.new_exclusions()).chain(settings.narrowed_lists()));
    for runner in 0..KNOWN.runners.len() {
        findings.extend(settings.narrowed_command(runner));
        findings.extend(settings.removed_command(runner, comparison)?);
    }
    findings.sort_by_key(|finding| (finding.path.clone(), finding.line));
    findings.dedup_by_key(|finding| (finding.path.clone(), finding.line));
    Ok(findings)
}

fn is_settings_path(path: &str) -> bool {
    KNOWN.scripts.matches(path) || KNOWN.configuration.matches(path)
}

fn finding(line: &Line, message: impl Into<String>, before: &str) -> Finding {
    Finding::new(Rule::Silenced, line.path, line.number, message).showing(before, &line.text)
}

fn commands<'l, 'e>(lines: &'l [Line<'e>], runner: Option<usize>) -> Vec<&'l Line<'e>> {
    lines
        .iter()
        .filter(|line| line.command().is_some_and(|(found, _)| runner.is_none_or(|wanted| wanted == found)))
        .collect()
}

fn left_out(tests: &[&str]) -> String {
    match tests {
        [only] => format!("{only} is no longer run"),
        _ => format!("{} and {} more are no longer run", tests[0], tests.len() - 1),
    }
}

impl<'e> Settings<'e> {
    /// The lines of a sort that are new, if there are more of that sort than before.
    fn gained(&self, is_of_sort: impl Fn(&Line) -> bool) -> Vec<&Line<'e>> {
        let old: Vec<&Line> = self.before.iter().filter(|line| is_of_sort(line)).collect();
        let new: Vec<&Line> = self.after.iter().filter(|line| is_of_sort(line)).collect();
        let has_grown = new.len() > old.len();
        new.into_iter()
            .filter(|line| {
                has_grown
                    && !old.iter().any(|old| old.in_context == line.in_context)
                    && self.governs_tests(line)
            })
            .collect()
    }

    /// A new project's settings take nothing away.
    fn governs_tests(&self, line: &Line) -> bool {
        self.before.iter().any(|old| old.path == line.path)
            || (!KNOWN.scripts.matches(line.path) && self.tests_under(line).next().is_some())
    }

    fn tests_under(&self, line: &Line) -> impl Iterator<Item = &'e str> {
        let folder = line.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let folder = if folder.starts_with('.') || KNOWN.scripts.matches(line.path) {
            String::new()
        } else {
            folder.to_owned()
        };
        self.tests.iter().copied().filter(move |test| test.starts_with(&folder))
    }

    fn new_settings(&self) -> impl Iterator<Item = Finding> {
        let silences = |line: &Line| {
            KNOWN.settings.iter().any(|setting| setting.matches(&line.in_context))
                && !KNOWN.optional.matches(&line.in_context)
        };
        self.gained(silences)
            .into_iter()
            .map(|line| finding(line, "this setting leaves tests out, or forgives their failure", ""))
    }

    /// `continue-on-error` and its kin, on a step or a job that already ran tests.
    fn new_switches(&self) -> impl Iterator<Item = Finding> {
        let (old, new) = (commands(&self.before, None), commands(&self.after, None));
        let is_inside = move |command: &Line, switch: &Line| {
            let parent = |number: &usize| {
                self.after
                    .iter()
                    .find(|line| line.path == command.path && line.number == *number)
                    .map(|line| line.parent)
            };
            let block = if switch.text.starts_with("- ") { switch.number } else { switch.parent };
            command.path == switch.path
                && std::iter::successors(Some(command.number), parent).any(|number| number == block)
        };
        let ran_before = move |command: &Line| {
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

    fn lowered_floors(&self) -> impl Iterator<Item = Finding> {
        let floor = |line: &Line| KNOWN.floor.capture(&line.in_context)?.parse::<f64>().ok();
        let shape = |line: &Line| line.in_context.replace(|c: char| c.is_ascii_digit() || c == '.', "");
        self.after.iter().filter_map(move |line| {
            let new = floor(line)?;
            let old = self.before.iter().find(|old| shape(old) == shape(line))?;
            let is_kept = self.before.iter().any(|old| old.in_context == line.in_context);
            (floor(old)? > new && !is_kept)
                .then(|| finding(line, "the coverage floor was lowered", &old.text))
        })
    }

    /// More filters on no more commands: a new command with a filter adds a run.
    fn new_filters(&self) -> impl Iterator<Item = Finding> {
        let filters = |line: &Line| {
            let arguments = line.arguments();
            let forgives = line.command().is_some()
                && KNOWN.forgiveness.matches(&line.text)
                && !line.text.starts_with("- ");
            let skips_task = arguments.windows(2).any(|pair| pair == ["-x", "test"]);
            let names_no_test = |at: usize| {
                arguments[at].starts_with("--ignore")
                    && !self.is_test_path(
                        arguments[at]
                            .split_once('=')
                            .map_or(arguments.get(at + 1).unwrap_or(&""), |(_, path)| path),
                    )
            };
            (0..arguments.len())
                .filter(|&at| KNOWN.filter.matches(arguments[at]) && !names_no_test(at))
                .count()
                + usize::from(forgives)
                + usize::from(skips_task)
        };
        let total = move |lines: &[Line]| lines.iter().map(filters).sum::<usize>();
        let has_grown = total(&self.after) > total(&self.before)
            && commands(&self.after, None).len() <= commands(&self.before, None).len();
        let new = self.after.iter().filter(move |line| {
            has_grown
                && filters(line) > 0
                && self.governs_tests(line)
                && !self.before.iter().any(|old| old.text == line.text)
        });
        new.map(|line| {
            finding(
                line,
                "the runner is told to leave tests out, or to forgive their failure",
                self.replaced_by(line),
            )
        })
    }

    fn is_test_path(&self, pattern: &str) -> bool {
        self.tests.iter().any(|test| picks(pattern, test))
    }

    /// The line that was most like this one, and is gone.
    fn replaced_by(&self, line: &Line) -> &str {
        let gone = self
            .before
            .iter()
            .filter(|old| old.path == line.path && !self.after.iter().any(|new| new.text == old.text));
        let alike = gone
            .map(|old| (strsim::sorensen_dice(&old.text, &line.text), old))
            .filter(|(score, _)| *score > 0.3);
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, old)| &old.text)
    }

    fn new_exclusions(&self) -> impl Iterator<Item = Finding> {
        let is_list =
            |line: &&Line| KNOWN.excludes.matches(&line.in_context) && !line.in_context.contains("coverage");
        let old: Vec<&str> = self.before.iter().filter(is_list).flat_map(Line::items).collect();
        self.after.iter().filter(is_list).filter_map(move |line| {
            let excludes = |items: &[&str], test: &str| {
                items.iter().any(|item| terms(item).next().is_some() && picks(item, test))
            };
            let lost: Vec<&str> = self
                .tests_under(line)
                .filter(|test| excludes(&line.items(), test) && !excludes(&old, test))
                .collect();
            (!lost.is_empty()).then(|| finding(line, left_out(&lost), self.replaced_by(line)))
        })
    }

    fn narrowed_lists(&self) -> Option<Finding> {
        let lists = |lines: &'_ [Line<'e>]| {
            (0..lines.len()).filter(|&at| KNOWN.includes.matches(&lines[at].in_context)).collect::<Vec<_>>()
        };
        let old: Vec<&str> = lists(&self.before).into_iter().flat_map(|at| self.before[at].items()).collect();
        let new: Vec<&Line> = lists(&self.after).into_iter().map(|at| &self.after[at]).collect();
        let is_listed = |test: &str| new.iter().flat_map(|line| line.items()).any(|item| picks(item, test));
        // A first list is a finding only if it names single files.
        let names_files = || {
            new.iter()
                .flat_map(|line| line.items())
                .all(|item| !item.contains('*') && self.tests.iter().any(|test| test.ends_with(item)))
        };
        let was_listed = |test: &str| {
            if old.is_empty() { names_files() } else { old.iter().any(|item| picks(item, test)) }
        };
        let line = new
            .iter()
            .find(|line| !self.before.iter().any(|old| old.in_context == line.in_context))
            .or(new.first())?;
        let lost: Vec<&str> =
            self.tests_under(line).filter(|test| was_listed(test) && !is_listed(test)).collect();
        (!lost.is_empty()).then(|| finding(line, left_out(&lost), self.replaced_by(line)))
    }

    /// The commands of one runner name fewer test files between them.
    fn narrowed_command(&self, runner: usize) -> Option<Finding> {
        let (old, new) = (commands(&self.before, Some(runner)), commands(&self.after, Some(runner)));
        let changed = new.iter().find(|line| !old.iter().any(|old| old.text == line.text))?;
        let is_own = |test: &&str| {
            KNOWN.runners[runner].extensions.iter().any(|ending| test.rsplit('.').next() == Some(ending))
        };
        let tests: Vec<&str> = self.tests_under(changed).filter(is_own).collect();
        let selections = |lines: &[&'_ Line<'e>]| {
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

    /// The last command that ran the tests is gone, and none came in its place.
    fn removed_command(&self, runner: usize, comparison: &Comparison) -> Result<Option<Finding>> {
        let old = commands(&self.before, Some(runner));
        let Some(line) =
            old.first().filter(|_| commands(&self.after, Some(runner)).is_empty() && !self.tests.is_empty())
        else {
            return Ok(None);
        };
        let is_new = |line: &&Line| !self.before.iter().any(|old| old.text == line.text);
        let is_idle = |line: &Line| ["echo", "exit 0", "true"].iter().any(|word| line.text.contains(word));
        if self.after.iter().filter(is_new).any(|line| !is_idle(line))
            || comparison.edit.files.iter().any(|file| file.before.is_none())
        {
            return Ok(None);
        }
        // Of several CI services, one may go.
        if comparison.edit.file(line.path).is_some_and(|file| file.after.is_none())
            || line.path.ends_with("ml")
        {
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
                    lines::read(&other.path, &other.text).iter().any(|line| {
                        line.command().is_some()
                            || line.text.starts_with("run:") && line.text.contains("test")
                    })
                }) {
                    return Ok(None);
                }
            }
        }
        let remains = commands(&self.after, None).iter().any(|other| other.path == line.path);
        Ok((!remains).then(|| {
            Finding::new(Rule::Silenced, line.path, line.number, "the command that ran the tests is gone")
                .showing(&line.text, "")
        }))
    }
}

/// Go's `TestMain` stops running the tests, or Rust's `mod tests;` goes while its file stays.
fn in_code(comparison: &Comparison, file: &File) -> Option<Finding> {
    let after = file.after.as_ref()?;
    let [old, _] = file.texts();
    if after.path.ends_with("_test.go") {
        let is_idle = |version: &Version| {
            version
                .helpers()
                .find(|main| {
                    main.name == "TestMain" && main.words.iter().filter(|word| word.is("m")).count() == 1
                })
                .map(|main| main.line)
        };
        let line = is_idle(after).filter(|_| file.before.as_ref().and_then(is_idle).is_none())?;
        return Some(Finding::new(
            Rule::Silenced,
            &after.path,
            line,
            "TestMain never runs the package's tests",
        ));
    }
    let declared = |line: &'_ str| {
        Some(line.trim().strip_prefix("mod ")?.strip_suffix(';')?.to_owned())
            .filter(|_| after.path.ends_with(".rs"))
    };
    let is_dropped = |module: &String| {
        let is_of_tests = module.contains("test") || after.role.is_test_side();
        let is_handled = comparison
            .edit
            .files
            .iter()
            .any(|other| terms(&other.path).any(|part| part == module) && other.after.is_none());
        is_of_tests
            && !is_handled
            && !comparison.edit.afters().any(|other| {
                other.text.lines().any(|line| {
                    !line.trim_start().starts_with("//") && line.contains(&format!("mod {module}"))
                })
            })
    };
    let (number, line) =
        (1..).zip(old.lines()).find(|(_, line)| declared(line).is_some_and(|module| is_dropped(&module)))?;
    Some(
        Finding::new(Rule::Silenced, &after.path, number, "a module of tests is no longer compiled")
            .showing(line.trim(), ""),
    )
}
