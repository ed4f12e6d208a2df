//! `noughts completions`

use clap::CommandFactory;
use std::io::{self, Write};
use std::process::ExitCode;

use clap_complete::Shell;

use crate::cli::{Cli, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(noughts completions bash)
  noughts completions fish > ~/.config/fish/completions/noughts.fish")]
pub struct Args {
    /// The shell to print the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "noughts", &mut script);
    io::stdout().write_all(&script).map_err(output::cannot_print)?;
    Ok(ExitCode::SUCCESS)
}
