//! Reads the little that the hooks need from an agent's shell command, without running it.

use std::path::{Path, PathBuf};

use super::steps::DeclaredStep;

/// The step that the command declares by `echo`, which every agent may run, even in a sandbox.
pub fn declared(command: &str) -> Option<(DeclaredStep, String)> {
    let words = command.lines().flat_map(|line| [shlex::split(line).unwrap_or_default(), vec![";".into()]]);
    let words: Vec<String> = words.flatten().collect();
    words.split(|word| ["&&", "||", ";", "|"].contains(&word.as_str())).find_map(|call| {
        let text = call.split_first().filter(|(program, _)| *program == "echo")?.1.join(" ");
        DeclaredStep::ALL.into_iter().find_map(|step| Some((step, step.reason_in(&text)?.to_owned())))
    })
}

/// The folder that `start`, the part of a command before a program, moves to with `cd`.
pub fn folder_after(start: &str, cwd: &Path) -> PathBuf {
    let calls = start.split("&&").flat_map(|part| part.split([';', '\n'])).filter_map(shlex::split);
    calls.fold(cwd.to_owned(), |folder, words| match &words[..] {
        [program, .., target] if program == "cd" => folder.join(target),
        _ => folder,
    })
}

/// The files that a command names, if it looks as if it writes any.
pub fn written_files(command: &str, cwd: &Path) -> Vec<PathBuf> {
    let quiet = ["2>&1", "2>/dev/null", ">/dev/null", "> /dev/null"];
    let command = quiet.iter().fold(command.to_owned(), |text, it| text.replace(it, ""));
    let words = || command.split(|c: char| c.is_whitespace() || "'\"();&|<>,=".contains(c));
    let edits_in_place = words().any(|it| it == "sed" || it == "perl")
        && words()
            .any(|it| ["-i", "-pi", "-0pi", "-Ei", "--in-place"].iter().any(|flag| it.starts_with(flag)));
    let writes = edits_in_place
        || command.contains(['>'])
        || command.contains("<<")
        || words().any(|it| ["tee", "cp", "patch"].contains(&it));
    let folder = folder_after(command.lines().next().unwrap_or_default(), cwd);
    let named = words().filter(|it| writes && it.contains('.')).map(|word| folder.join(word));
    named.filter(|path| path.is_file()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_echo_with_a_reason_declares_a_step() {
        let refactor = Some((DeclaredStep::Refactor, "split the cart".into()));
        assert_eq!(declared("echo \"tdd-refactor: split the cart\""), refactor);
        assert_eq!(declared("cd a && echo tdd-refactor: split the cart\nls"), refactor);
        for command in ["grep 'tdd-pause: x' a", "echo 'tdd-mend: REASON'", "echo 'tdd-mend:'", "echo 'a"] {
            assert_eq!(declared(command), None, "{command}");
        }
    }

    #[test]
    fn each_cd_moves_the_folder() {
        let after = |start| folder_after(start, Path::new("/repo"));
        assert_eq!(after("cd 'my app' && cd -- src; "), Path::new("/repo/my app/src"));
        assert_eq!(after("cd /other\nls && "), Path::new("/other"));
        assert_eq!(after(""), Path::new("/repo"));
    }

    #[test]
    fn reading_a_file_is_not_writing_it() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.py"), "").unwrap();
        let counts = ["sed -i 's/1/2/' a.py", "cat >a.py <<E", "sed -n 1p a.py 2>&1", "grep -i x a.py"]
            .map(|command| written_files(command, folder.path()).len());
        assert_eq!(counts, [1, 1, 0, 0]);
    }
}
