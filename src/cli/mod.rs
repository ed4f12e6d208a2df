//! The command line: a file per subcommand.

mod args;
mod commands;
mod output;
mod running;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Command, CommandFactory, Parser, Subcommand};

use self::args::parse;
use self::commands::{
    accounts, backup, bot, check, completions, export, grade, head_to_head, hosted, house, load,
    local, new, review, serve, solve, tournament, train,
};

/// A tic-tac-toe daemon. Run it, then `nc localhost 3333`.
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
    /// Run the daemon (the default)
    Serve(Box<serve::Args>),
    /// Play at this keyboard, with no network
    Local(local::Args),
    /// Start a bot in Python, Java, C++, JavaScript or Rust
    New(Box<new::Args>),
    /// Put your bot, which speaks on standard input and output, on a daemon
    Bot(Box<bot::Args>),
    /// Test your bot: is it right, and how good is it?
    Check(Box<check::Args>),
    /// Mark a class, from your course system's download to its gradebook
    Grade(Box<grade::Args>),
    /// Rank programs in a round robin, a Swiss, a knockout or a gauntlet
    Tournament(Box<tournament::Args>),
    /// Find out whether one bot is stronger than another
    Match(Box<head_to_head::Args>),
    /// Be a house bot on standard input and output, to match builds or times against each other
    House(house::Args),
    #[command(hide = true)]
    Train(train::Args),
    /// Find out which move lost a game
    Review(Box<review::Args>),
    /// Print the value of a position and of each move
    Solve(solve::Args),
    /// Put a daemon under load, referee it, and report its speed
    Load(Box<load::Args>),
    /// Make accounts from a list of names, or replace a lost key
    Accounts(accounts::Args),
    /// List a daemon's tournaments, or end one
    Hosted(hosted::HostedArgs),
    /// Write the stored games as JSON Lines or CSV
    Export(export::Args),
    /// Copy the database, even while the daemon runs
    Backup(backup::Args),
    /// Print a script that completes this command in your shell
    Completions(completions::Args),
}

/// The subcommands that `--help` lists, by who needs them.
const GROUPS: [(&str, &[&str]); 4] = [
    ("To play", &["serve", "local"]),
    (
        "To write or grade bots",
        &["new", "check", "bot", "review", "solve", "match", "grade", "tournament", "house"],
    ),
    ("To test under load", &["load"]),
    ("To run a server", &["accounts", "hosted", "export", "backup", "completions"]),
];

/// Clap has one heading for all subcommands, so they are listed here.
fn with_grouped_commands(command: Command) -> Command {
    let (styles, mut list) = (command.get_styles(), String::new());
    let (header, literal) = (styles.get_header(), styles.get_literal());
    for (heading, names) in GROUPS {
        list += &format!("{header}{heading}:{header:#}\n");
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (subcommand.get_name(), subcommand.get_about().unwrap_or_default());
            list += &format!("  {literal}{name:12}{literal:#} {about}\n");
        }
        list += "\n";
    }
    let options = format!("{header}The daemon's options:{header:#}\n{{options}}{{after-help}}");
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{options}"
    ))
}

/// The status for a mistake in the command line.
const USAGE: u8 = 2;

/// Runs the `noughts` command with the process's arguments.
pub fn main() -> ExitCode {
    crate::sys::prepare_process();
    let cli: Cli = match parse::parse(with_grouped_commands(Cli::command())) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_lists_each_subcommand_once() {
        let command = Cli::command();
        let shown = command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set());
        let mut shown: Vec<_> = shown.map(Command::get_name).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        shown.sort();
        grouped.sort();
        assert_eq!(grouped, shown);
    }
}
