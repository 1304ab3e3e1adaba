//! `testfirst completions`

use std::io::Write;

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

use super::exit::Exit;

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst completions bash > ~/.local/share/bash-completion/completions/testfirst
  testfirst completions fish > ~/.config/fish/completions/testfirst.fish
  testfirst completions powershell | Out-String | Invoke-Expression")]
pub struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args, mut command: Command, out: &mut dyn Write) -> Result<Exit> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "testfirst", &mut script);
    out.write_all(&script)?;
    Ok(Exit::Answered)
}
