//! The command line: a file per command, arguments in and output out.

mod args;
mod audit;
mod badge;
mod bypasses;
mod check;
mod compare;
mod completions;
mod correct;
mod doctor;
mod exit;
mod explain;
mod format;
mod guard;
mod help;
mod hook;
mod init;
mod man;
mod pairs;
mod proofs;
mod query;
mod report;
mod trace;
mod trend;
mod verify;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::exit::Exit;
use crate::render::text;

/// Reads git history and answers, with evidence: did the tests come first?
#[derive(Parser)]
#[command(version, max_term_width = 100, args_conflicts_with_subcommands = true, after_help = audit::EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    audit: audit::Args,
}

#[derive(Subcommand)]
enum Command {
    Audit(audit::Args),
    Report(report::Args),
    Trend(trend::Args),
    Compare(compare::Args),
    Badge(badge::Args),
    Check(check::Args),
    Query(query::Args),
    Explain(explain::Args),
    Correct(correct::Args),
    Pairs(pairs::Args),
    Verify(verify::Args),
    Proofs(proofs::Args),
    Guard(guard::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
    Bypasses(bypasses::Args),
    Trace(trace::Args),
    Completions(completions::Args),
    Man(man::Args),
}

fn run(command: Command, out: &mut dyn Write) -> Result<Exit> {
    match command {
        Command::Audit(args) => audit::run(&args, out),
        Command::Report(args) => report::run(&args, out),
        Command::Trend(args) => trend::run(&args, out),
        Command::Compare(args) => compare::run(&args, out),
        Command::Badge(args) => badge::run(&args, out),
        Command::Check(args) => check::run(&args, out),
        Command::Query(args) => query::run(&args, out),
        Command::Explain(args) => explain::run(&args, out),
        Command::Correct(args) => correct::run(&args, out),
        Command::Pairs(args) => pairs::run(&args, out),
        Command::Verify(args) => verify::run(&args, out),
        Command::Proofs(args) => proofs::run(&args, out),
        Command::Trace(args) => trace::run(&args, out),
        Command::Guard(args) => guard::run(&args, out),
        Command::Init(args) => init::run(&args, out),
        Command::Doctor(args) => doctor::run(&args, out),
        Command::Hook(args) => hook::run(&args),
        Command::Bypasses(args) => bypasses::run(&args, out),
        Command::Completions(args) => completions::run(&args, Cli::command(), out),
        Command::Man(args) => man::run(&args, Cli::command(), out),
    }
}

pub fn main() -> ExitCode {
    let command = help::with_overview(Cli::command());
    let hint = std::env::args_os().nth(1).and_then(|word| help::misspelt(&command, &word.to_string_lossy()));
    let parsed = command.try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches));
    let cli = parsed.unwrap_or_else(|error| match &hint {
        Some(hint) if error.use_stderr() => {
            eprintln!("testfirst: {hint}");
            std::process::exit(2)
        }
        _ => hook::exit_for(&error),
    });
    let mut out = BufWriter::new(QuietPipe(io::stdout()));
    match run(cli.command.unwrap_or(Command::Audit(cli.audit)), &mut out)
        .and_then(|status| Ok(out.flush().map(|()| status)?))
    {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            eprintln!("testfirst: {}", text::plain_lines(&format!("{error:#}")));
            hint.iter().for_each(|hint| eprintln!("testfirst: {hint}"));
            ExitCode::from(2)
        }
    }
}

/// Drops output once the reader has gone, so that `check | head` still ends with the gate's status.
struct QuietPipe(io::Stdout);

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) })
}

impl Write for QuietPipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}
