//! The command line: a file per subcommand.

mod args;
mod commands;
mod help;
mod output;
mod running;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::args::parse;
use self::commands::{
    accounts, backup, bot, check, completions, export, grade, head_to_head, hosted, house, load,
    local, new, review, serve, solve, tournament, train,
};

/// A tic-tac-toe daemon. Run `noughts`, then play with `nc localhost 3333`
#[derive(Parser)]
#[command(name = "noughts", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Action {
    /// Run the daemon (the default command)
    Serve(Box<serve::Args>),
    /// Play at this keyboard, with no network
    Local(local::Args),
    /// Create a bot in Python, Java, C++, JavaScript or Rust
    New(Box<new::Args>),
    /// Connect your bot to a daemon
    Bot(Box<bot::Args>),
    /// Test your bot, and measure how strong it is
    Check(Box<check::Args>),
    /// Mark a class's submissions, and fill in the gradebook
    Grade(Box<grade::Args>),
    /// Rank bots in a round robin, Swiss, knockout or gauntlet
    Tournament(Box<tournament::Args>),
    /// Find out whether one bot is stronger than another
    Match(Box<head_to_head::Args>),
    /// Run a built-in bot on standard input and output
    House(house::Args),
    #[command(hide = true)]
    Train(train::Args),
    /// Find out which move lost a game
    Review(Box<review::Args>),
    /// Show who wins a position, and the value of each move
    Solve(solve::Args),
    /// Load-test a daemon, and check every answer
    Load(Box<load::Args>),
    /// Create or remove accounts, or replace a lost key
    Accounts(accounts::Args),
    /// List or end a daemon's tournaments
    Hosted(hosted::HostedArgs),
    /// Write the stored games as JSON Lines or CSV
    Export(export::Args),
    /// Copy the database, even while the daemon runs
    Backup(backup::Args),
    /// Print a script for tab completion in your shell
    Completions(completions::Args),
}

/// The status for a mistake in the command line.
const USAGE: u8 = 2;

/// Runs the `noughts` command with the process's arguments.
pub fn main() -> ExitCode {
    crate::sys::prepare_process();
    let cli: Cli = match parse::parse(help::laid_out(Cli::command())) {
        Ok(cli) => cli,
        Err(message) => return fail(&message, ExitCode::from(USAGE)),
    };
    let ending = match cli.action.unwrap_or(Action::Serve(Box::new(cli.serve))) {
        Action::Serve(args) => serve::run(*args),
        Action::Local(args) => local::run(args),
        Action::Completions(args) => completions::run(args),
        Action::Grade(args) => grade::run(*args),
        Action::Tournament(args) => tournament::run(*args),
        Action::Match(args) => head_to_head::run(*args),
        Action::House(args) => house::run(args),
        Action::Accounts(args) => accounts::run(args),
        Action::Hosted(args) => hosted::run(args),
        Action::Export(args) => export::run(args),
        Action::Backup(args) => backup::run(args),
        Action::New(args) => new::run(*args),
        Action::Bot(args) => bot::run(*args),
        Action::Check(args) => check::run(*args),
        Action::Solve(args) => solve::run(args),
        Action::Review(args) => review::run(*args),
        Action::Train(args) => train::run(args),
        Action::Load(args) => load::run(*args),
    };
    match ending {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => fail(&format!("{error:#}"), ExitCode::FAILURE),
    }
}

fn fail(message: &str, status: ExitCode) -> ExitCode {
    let _ = writeln!(io::stderr(), "noughts: {message}");
    status
}

/// Whoever reads our output, such as `head`, has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
