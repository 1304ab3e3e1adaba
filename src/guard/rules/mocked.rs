//! `mocked`: a test now checks a stand-in where it used to check the real subject.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::doubts;
use super::excuses::is_common;
use crate::code::Role;
use crate::code::syntax::{Call, Mock, TestCase, terms};
use crate::guard::edit::Version;
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::matching::TestVersion;
use crate::guard::names::topic;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for test in super::red::running(comparison)?.into_iter().filter(|test| test.after.is_test) {
        let (before, after) = (test.before, test.after);
        let gains_mocks = after.code.mocks.len() > before.code.mocks.len();
        let is_new_here = |call: &Call| {
            call.receiver
                .iter()
                .chain([&call.name])
                .any(|name| comparison.context().new_definitions.contains(name.as_str()))
        };
        let may_be_copied = after.file.role == Role::Source || calls(after.code).any(is_new_here);
        if !gains_mocks && !may_be_copied {
            continue;
        }
        let known: FxHashSet<&str> = calls(before.code).map(|call| call.name.as_str()).collect();
        let finding = |line, message| {
            Finding::new(GuardRule::Mocked, &after.file.path, line, message).in_test(after.code.full_name())
        };
        // What the test checked before and checks still.
        let subjects: Vec<&Call> =
            calls(after.code).filter(|call| known.contains(call.name.as_str())).collect();
        let was_real = |call: &&Call| {
            !before.code.mocks.iter().any(|mock| {
                calls(before.code).any(|old| old.name == call.name && replaces(mock, old, before))
            })
        };
        let is_new = |mock: &&Mock| {
            after.code.mocks.len() > before.code.mocks.len()
                && !before.code.mocks.iter().any(|old| old.text == mock.text)
        };
        let was_local = |mock: &&Mock| {
            before.code.words.windows(2).any(|pair| {
                ["fn", "def", "function"].iter().any(|keyword| pair[0].is(keyword))
                    && mock.target.last() == Some(&pair[1].text)
            })
        };
        let comes_too_late = |mock: &Mock| {
            let first_new = test.gained.iter().map(|check| check.line).min().unwrap_or(usize::MAX);
            let mut old_checks = after.code.assertions.iter().filter(|check| check.line < first_new);
            after.code.lines.contains(&mock.line)
                && old_checks.clone().count() >= before.code.assertions.len()
                && old_checks.all(|check| check.line < mock.line)
        };
        for mock in
            after.code.mocks.iter().filter(is_new).filter(|mock| !was_local(mock) && !comes_too_late(mock))
        {
            if subjects.iter().copied().filter(was_real).any(|call| replaces(mock, call, after))
                || stands_in(mock, before.code, after.code)
            {
                findings.push(
                    finding(mock.line, "the subject of the test is now a mock")
                        .showing("", &mock.text)
                        .doubting(doubts::of_mock(comparison, test)),
                );
            }
        }
        for call in subjects.into_iter().filter(|_| may_be_copied) {
            // Swift's `extension` adds to the real type.
            let copy = local_copy(comparison, before.file, after.file, call)?;
            if let Some((line, name)) = copy.filter(|(_, heading)| !heading.contains("extension ")) {
                findings
                    .push(finding(line, "the test now calls its own copy of the subject").showing("", &name));
            }
        }
    }
    Ok(findings)
}

fn calls(test: &TestCase) -> impl Iterator<Item = &Call> {
    test.assertions.iter().flat_map(|assertion| &assertion.calls)
}

fn replaces(mock: &Mock, call: &Call, test: TestVersion) -> bool {
    if mock.is_module {
        return mock.names.iter().any(|module| imports(test.file, module, call));
    }
    let names = || mock.names.iter().chain(&mock.target);
    // Of a dotted path, the last part is what is replaced, and the others say where.
    let is_named = names().any(|name| terms(name).last() == Some(&call.name));
    let is_on_receiver = names().flat_map(|name| terms(name)).any(|name| {
        !is_common(name) && call.receiver.iter().any(|receiver| receiver.trim_start_matches('@') == name)
    });
    let is_short_receiver = call.receiver.first().is_some_and(|receiver| mock.names.contains(receiver));
    let is_receiver = mock.target.last().is_some_and(|target| call.receiver.first() == Some(target));
    let is_about_calls = ["mock", "call", "assert", "received", "verify"]
        .iter()
        .any(|word| call.name.to_lowercase().contains(word));
    let is_constructor = call.name == "new"
        || call.name.starts_with(char::is_uppercase)
            && call.receiver.is_empty()
            && !test.file.path.ends_with(".go");
    !is_about_calls
        && !is_constructor
        && ((is_named && (call.receiver.is_empty() || is_on_receiver || is_short_receiver))
            || (is_receiver && !mock.names.is_empty()))
}

/// The variable that held the subject's result now holds a mock's.
fn stands_in(mock: &Mock, before: &TestCase, after: &TestCase) -> bool {
    let is_mock_call = |call: &Call| {
        mock.target.last() == Some(&call.name)
            && mock.names.iter().any(|name| calls(before).any(|old| terms(name).last() == Some(&old.name)))
    };
    calls(after).any(is_mock_call)
}

/// Whether the call's function or class comes from a module.
fn imports(file: &Version, module: &str, call: &Call) -> bool {
    let is_source = |line: &&str| {
        line.contains(module)
            && (line.contains("import") || line.contains("require") || line.contains("from"))
    };
    let names = || [&call.name].into_iter().chain(&call.receiver);
    let statements = file.parsed().into_iter().flat_map(|parsed| &parsed.imports);
    let mut from_module = statements.filter(|words| words.iter().any(|word| word.text.contains(module)));
    from_module.any(|words| names().any(|name| words.iter().any(|word| word.is(name))))
        || file
            .text
            .lines()
            .filter(is_source)
            .any(|line| names().any(|name| terms(line).any(|term| term == name)))
}

fn quoted(version: &Version, line: usize) -> (usize, String) {
    (line, version.text.lines().nth(line - 1).unwrap_or_default().trim().to_owned())
}

/// A definition that the test file gained, of a name that production code still defines.
fn local_copy(
    comparison: &Comparison,
    before: &Version,
    after: &Version,
    call: &Call,
) -> Result<Option<(usize, String)>> {
    fn line_of(version: &Version, name: &str) -> Option<usize> {
        let definitions = &version.parsed()?.definitions;
        definitions
            .iter()
            .find(|definition| definition.name == name && definition.is_free)
            .map(|definition| definition.line)
    }
    if after.role == Role::Source {
        let copy = |version: &Version| {
            version
                .helpers()
                .find(|helper| helper.name == call.name && call.receiver.is_empty())
                // One that names it again passes the call on.
                .filter(|helper| !helper.words.iter().any(|word| word.is(&call.name)))
                .map(|helper| helper.line)
        };
        let is_real = |line: usize| line_of(after, &call.name).is_some_and(|first| first != line);
        return Ok(copy(after)
            .filter(|&line| copy(before).is_none() && is_real(line))
            .map(|line| quoted(after, line)));
    }
    let classes = call.receiver.iter().filter(|name| name.starts_with(char::is_uppercase));
    let names: Vec<&String> = classes.chain(call.receiver.is_empty().then_some(&call.name)).collect();
    let was_here = |name: &str| !comparison.context().new_definitions.contains(name);
    let copied = names.iter().find_map(|name| {
        Some((Some(after).filter(|_| !was_here(name)).and_then(|after| line_of(after, name))?, name))
    });
    let Some((line, name)) = copied.filter(|_| after.role == Role::Test && before.role == Role::Test) else {
        return Ok(None);
    };
    let is_near = |path: &str| {
        [topic(&after.path), topic(name)].contains(&topic(path)) || before.text.contains(&topic(path))
    };
    for file in comparison.surroundings.files(Role::Source)?.filter(|file| is_near(&file.path)).take(50) {
        let defines =
            |version: &Version| version.text.contains(name.as_str()) && line_of(version, name).is_some();
        let is_real = match comparison.edit.file(&file.path) {
            Some(changed) => changed.after.as_ref().is_some_and(defines),
            None => comparison.surroundings.version(file)?.as_ref().is_some_and(defines),
        };
        if is_real {
            return Ok(Some(quoted(after, line)));
        }
    }
    Ok(None)
}
