//! The overview of `testfirst --help`, and the hint for a misspelt command.

use clap::Command;

use crate::audit::Verdict;
use crate::render::text;

/// A command that is in none of these is listed last, under "Other commands".
const GROUPS: [(&str, &[&str]); 4] = [
    ("Commands that read history", &["audit", "explain", "pairs", "query", "correct"]),
    ("Commands that report", &["report", "trend", "compare", "badge"]),
    ("Commands that check a change", &["check", "guard", "verify", "proofs", "trace"]),
    ("Commands for hooks and agents", &["init", "doctor", "hook", "bypasses"]),
];

/// clap can only list its commands under one heading.
pub fn with_overview(command: Command) -> Command {
    let bold = *command.get_styles().get_header();
    let heading = |title: &str| format!("\n{bold}{title}:{bold:#}\n");
    let entry = |name: &str, about: &dyn std::fmt::Display| format!("  {name:<13}{about}\n");
    let listed = |name: &str| Some(entry(name, command.find_subcommand(name)?.get_about()?));
    let shown = command.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name);
    let others: Vec<&str> =
        shown.filter(|name| !GROUPS.iter().any(|(_, names)| names.contains(name))).collect();
    let mut overview = String::new();
    for (title, names) in GROUPS.into_iter().chain([("Other commands", &others[..])]) {
        overview += &heading(title);
        overview.extend(names.iter().filter_map(|name| listed(name)));
    }
    overview += &heading("Verdicts, one for each feature (a pull request, or commits that belong together)");
    overview.extend(Verdict::ALL.map(|verdict| entry(verdict.name(), &verdict.meaning())));
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n{overview}\n{{all-args}}{{after-help}}");
    command
        .mut_subcommands(|listed| listed.hide(true))
        .override_usage(
            "testfirst <COMMAND>\n       testfirst [OPTIONS] [REVISION]    the same as `testfirst audit`",
        )
        .help_template(template)
}

/// The first word may be a revision, so clap cannot tell that it is a mistake.
pub fn misspelt(command: &Command, word: &str) -> Option<String> {
    let distance = |name: &&str| strsim::damerau_levenshtein(name, &word.to_lowercase());
    let nearest = command.get_subcommands().map(Command::get_name).min_by_key(distance)?;
    let is_slip =
        nearest != word && !word.starts_with('-') && distance(&nearest) <= 1 + usize::from(word.len() > 5);
    is_slip.then(|| format!("`{}` is not a command; did you mean `testfirst {nearest}`?", text::plain(word)))
}
