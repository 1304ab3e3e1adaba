//! Reads `scripts.test` in a `package.json`, to start the runner with the project's own options.

use std::path::Path;

use serde_json::Value;

use super::placeholder::quote;
use super::preset::{PRESETS, Preset};
use crate::file;

/// Scripts that call each other are followed only so deep.
const MAX_DEPTH: usize = 4;
const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// They set variables, which we do ourselves, or measure coverage, which a few test files cannot reach.
const WRAPPERS: [&str; 5] = ["cross-env", "env", "npx", "nyc", "c8"];
/// A runner that watches never ends, and a floor on coverage fails a run of a few files.
const UNWANTED: [&str; 6] = ["--watch", "--watchAll", "watch", "--coverage", "--collectCoverage", "--ui"];

/// Options that take no value, so that the word after one is a path.
const SWITCHES: [&str; 10] = [
    "--bail",
    "--check-leaks",
    "--exit",
    "--forceExit",
    "--globals",
    "--parallel",
    "--recursive",
    "--run",
    "--runInBand",
    "--verbose",
];

#[derive(Clone)]
pub enum Script {
    /// Its call of a runner that we know.
    Calls(&'static Preset, Vec<String>),
    /// The tests run on what it builds first, so it must run as a whole.
    Builds,
    Unknown,
}

impl Script {
    pub fn read(folder: &Path) -> Option<Self> {
        let manifest: Value =
            serde_json::from_str(&file::read_text(folder.join("package.json")).ok()?).ok()?;
        let scripts = &manifest["scripts"];
        scripts["test"].as_str().filter(|it| !it.trim().is_empty() && !it.contains("no test specified"))?;
        let calls = calls(scripts, "test", 0);
        let known = calls.iter().enumerate().find_map(|(at, call)| {
            let runs_it = |it: &&Preset| it.runs("a.js") && it.recognise.regex().is_match(call);
            Some((at, PRESETS.iter().find(runs_it)?, plain_words(call)?))
        });
        let builds = |call: &String| {
            call.split(' ').any(|it| it == "tsc" || it == "build") && !call.contains("--noEmit")
        };
        Some(match known {
            Some((at, ..)) if calls[..at].iter().any(builds) => Self::Builds,
            Some((_, preset, words)) => Self::Calls(preset, words),
            None => Self::Unknown,
        })
    }
}

/// The project's call, with the arguments of the preset's `template`.
pub fn merged(preset: &Preset, call: &[String], template: &str) -> String {
    let names_runner = |end: usize| preset.recognise.regex().is_match(&call[..end].join(" "));
    let runner_ends = (1..=call.len()).find(|&end| names_runner(end)).unwrap_or(call.len());
    let ours: Vec<&str> = template.split(' ').skip(1).collect();
    let (subcommand, options): (Vec<&str>, Vec<&str>) =
        ours.iter().partition(|word| !word.starts_with(['-', '{']));
    // Its own choice of files gives way to ours.
    let is_a_path = |at: usize| {
        let follows_an_option = at > runner_ends
            && call[at - 1].starts_with('-')
            && !call[at - 1].contains('=')
            && !SWITCHES.contains(&call[at - 1].as_str());
        !call[at].starts_with('-') && (!follows_an_option || call[at].contains('*'))
    };
    let is_kept = |&at: &usize| {
        !(subcommand.contains(&call[at].as_str()) || (template.contains("{files}") && is_a_path(at)))
    };
    let mut words: Vec<String> = call[..runner_ends].iter().map(|word| quote(word)).collect();
    words.extend(subcommand.iter().map(|word| word.to_string()));
    words.extend((runner_ends..call.len()).filter(is_kept).map(|at| quote(&call[at])));
    words.extend(options.into_iter().filter(|word| !call.iter().any(|own| own == word)).map(String::from));
    words.join(" ")
}

/// The commands that the script `name` comes to, in order.
fn calls(scripts: &Value, name: &str, depth: usize) -> Vec<String> {
    let texts =
        [format!("pre{name}"), name.to_owned()].map(|name| scripts[name].as_str().unwrap_or_default());
    let expand = |call: &str| {
        let words: Vec<&str> =
            call.split_whitespace().filter(|it| !["run", "-s", "--silent", "--"].contains(it)).collect();
        match words[..] {
            [manager, other, ref rest @ ..]
                if MANAGERS.contains(&manager) && scripts[other].is_string() && depth < MAX_DEPTH =>
            {
                let mut inner = [
                    vec![format!("{manager} {other}")].into_iter().filter(|_| other == "build").collect(),
                    calls(scripts, other, depth + 1),
                ]
                .concat();
                inner
                    .last_mut()
                    .into_iter()
                    .for_each(|last| rest.iter().for_each(|word| last.extend([" ", word])));
                inner
            }
            _ => vec![call.trim().to_owned()],
        }
    };
    texts
        .iter()
        .flat_map(|text| text.split("&&"))
        .filter(|call| !call.trim().is_empty())
        .flat_map(expand)
        .collect()
}

/// None if the call needs a shell, or hands its arguments on after `--`.
fn plain_words(call: &str) -> Option<Vec<String>> {
    let mut words = shlex::split(&call.replace("$NODE_OPTIONS", ""))
        .filter(|_| !call.replace("$NODE_OPTIONS", "").contains(['$', '|', ';', '>', '`']))?;
    let is_wrapper = |pair: &[String]| WRAPPERS.contains(&pair[0].as_str()) && !pair[1].starts_with('-');
    while let Some(at) =
        words.windows(2).position(is_wrapper).filter(|&at| words[..at].iter().all(|it| it.contains('=')))
    {
        words.remove(at);
    }
    words.retain(|word| !UNWANTED.contains(&word.as_str()));
    (!words.iter().any(|word| word == "--")).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(scripts: &str) -> Option<Script> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("package.json"), format!("{{\"scripts\": {{{scripts}}}}}"))
            .unwrap();
        Script::read(folder.path())
    }

    #[test]
    fn the_runner_keeps_the_options_of_the_script() {
        for (scripts, command) in [
            (
                r#""test": "node --experimental-vm-modules node_modules/jest/bin/jest.js --coverage""#,
                "node --experimental-vm-modules node_modules/jest/bin/jest.js --ci --runTestsByPath {files}",
            ),
            (
                r#""test": "eslint . && pnpm unit -i", "unit": "cross-env TZ=UTC jest src --config a.js""#,
                "TZ=UTC jest --config a.js -i --ci --runTestsByPath {files}",
            ),
            (r#""test": "tsc --noEmit && vitest --watch""#, "vitest run {files}"),
            (
                r#""test": "mocha --require env --check-leaks test/""#,
                "mocha --require env --check-leaks {files}",
            ),
            (r#""test": "vitest run --project unit""#, "vitest run --project unit {files}"),
            (r#""test": "c8 node --import tsx --test test/*.ts""#, "node --import tsx --test {files}"),
        ] {
            let Some(Script::Calls(preset, call)) = read(scripts) else { panic!("{scripts}") };
            assert_eq!(merged(preset, &call, &preset.command), command);
        }
    }

    #[test]
    fn a_script_that_we_cannot_take_apart_stays_whole() {
        assert!(matches!(
            read(r#""pretest": "npm run build", "build": "x", "test": "jest""#),
            Some(Script::Builds)
        ));
        for scripts in [r#""test": "ava""#, r#""test": "npm test""#, r#""test": "dotenv -- jest""#] {
            assert!(matches!(read(scripts), Some(Script::Unknown)), "{scripts}");
        }
        assert!(read(r#""test": "echo \"Error: no test specified\" && exit 1""#).is_none());
    }
}
