//! Adds a `commit-msg` command to lefthook's settings, from which it rewrites git's hooks.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::marked::SHELL;

pub fn settings_file(root: &Path) -> Option<PathBuf> {
    let names = ["lefthook", ".lefthook", ".config/lefthook"];
    let files = ["yml", "yaml", "toml", "json", "jsonc"].map(|end| names.map(|name| format!("{name}.{end}")));
    files.into_iter().flatten().map(|name| root.join(name)).find(|file| file.is_file())
}

pub fn with_command(file: &Path, text: &str, command: &str) -> Result<String> {
    // A JSON string is a string of YAML and of TOML too.
    let (text, run) = (SHELL.remove(text)?, serde_json::to_string(command)?);
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("yml" | "yaml") => in_yaml(&text, &run),
        Some("toml") => {
            let text = SHELL.insert(
                &text,
                &format!("[commit-msg.commands.testfirst]\nrun = {run}\n"),
                text.len(),
            )?;
            text.parse::<toml::Table>()?;
            Ok(text)
        }
        _ => bail!("only lefthook's YAML and TOML settings can be extended"),
    }
}

/// Works on lines, so that the user's comments and layout stay.
fn in_yaml(text: &str, run: &str) -> Result<String> {
    let entry = |indent: &str| format!("{indent}testfirst:\n{indent}  run: {run}\n");
    let Some((hook_ends, indent)) = key(text, 0, "", "commit-msg")? else {
        return SHELL.insert(text, &format!("commit-msg:\n  commands:\n{}", entry("    ")), text.len());
    };
    match key(text, hook_ends, &indent, "commands")? {
        Some((commands_end, indent)) => SHELL.insert(text, &entry(&indent), commands_end),
        None => {
            SHELL.insert(text, &format!("{indent}commands:\n{}", entry(&format!("{indent}  "))), hook_ends)
        }
    }
}

/// In the block at byte `from`, where the line of the key `name` ends, and the indentation below it.
fn key(text: &str, from: usize, indent: &str, name: &str) -> Result<Option<(usize, String)>> {
    let mut end = from;
    let lines = text[from..].split_inclusive('\n').map(|line| {
        end += line.len();
        (end, line.split('#').next().unwrap_or_default().trim_start_matches('\u{feff}').trim_end())
    });
    let mut lines =
        lines.filter(|(_, line)| !line.is_empty()).take_while(|(_, line)| line.starts_with(indent));
    let value = |line: &str| {
        let (key, value) = line[indent.len()..].split_once(':')?;
        (key.trim_matches(['"', '\'']) == name).then(|| value.to_owned())
    };
    let Some((end, value)) = lines.find_map(|(end, line)| Some((end, value(line)?))) else { return Ok(None) };
    ensure!(value.is_empty(), "`{name}` is written on one line");
    let below = lines.next().map(|(_, line)| &line[..line.len() - line.trim_start().len()]);
    let below = below.filter(|below| below.len() > indent.len());
    Ok(Some((end, below.map_or(format!("{indent}  "), String::from))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_joins_what_is_there_and_leaves_no_trace() {
        let ours = "testfirst:\n";
        for (text, wanted) in [
            ("pre-commit:\n  commands:\n    a:\n", format!("\ncommit-msg:\n  commands:\n    {ours}")),
            ("commit-msg: # mine\n    commands:\n        lint:\n", format!("begin\n        {ours}")),
            (
                "commit-msg:\n  jobs:\n  - run: a\npre-push:\n  commands:\n",
                format!("begin\n  commands:\n    {ours}"),
            ),
        ] {
            let add = |text: &str| with_command(Path::new("lefthook.yml"), text, "say \"hi\"").unwrap();
            let once = add(text);
            assert!(once.contains(&wanted) && once.contains(r#"run: "say \"hi\"""#), "{once}");
            assert_eq!((add(&once), SHELL.remove(&once).unwrap()), (once, text.into()));
        }
    }

    #[test]
    fn what_cannot_be_extended_is_refused() {
        for (file, text) in [("a.yml", "commit-msg: {}\n"), ("a.json", "{}"), ("a.toml", "commit-msg = 1\n")]
        {
            assert!(with_command(Path::new(file), text, "true").is_err(), "{file}");
        }
    }
}
