//! Reading the command line and the variables that stand for flags.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command, Parser};

/// Reads the process's arguments, or says in one line what is wrong with them.
pub fn parse<T: Parser>(command: Command) -> Result<T, String> {
    let mut command = without_empty_variables(command);
    // The top level's flags are those of `serve`, which are no business of another subcommand.
    if std::env::args_os().nth(1).is_some_and(|word| command.find_subcommand(word).is_some()) {
        command = command.mut_args(|arg| arg.env(None));
    }
    let matches = command.try_get_matches_from_mut(std::env::args_os());
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
            error.exit();
        }
        match variable_behind(&error, &command) {
            Some(variable) => format!("{variable}: {}", in_one_line(&error)),
            None => in_one_line(&error),
        }
    })
}

/// An empty variable counts as not set, as service files and containers expect.
fn without_empty_variables(command: Command) -> Command {
    let is_empty = |arg: &Arg| value_of_variable(arg).is_some_and(|value| value.trim().is_empty());
    command
        .mut_args(|arg| if is_empty(&arg) { arg.env(None) } else { arg })
        .mut_subcommands(without_empty_variables)
}

fn value_of_variable(arg: &Arg) -> Option<String> {
    std::env::var(arg.get_env()?).ok()
}

/// The variable that holds the value which `error` refuses, if one does.
fn variable_behind(error: &clap::Error, command: &Command) -> Option<String> {
    let ContextValue::String(flag) = error.get(ContextKind::InvalidArg)? else { return None };
    let ContextValue::String(value) = error.get(ContextKind::InvalidValue)? else { return None };
    let flag = flag.split(' ').next()?.strip_prefix("--");
    let in_subcommands = command.get_subcommands().flat_map(Command::get_arguments);
    let arg = command.get_arguments().chain(in_subcommands).find(|arg| {
        arg.get_long() == flag && value_of_variable(arg).is_some_and(|text| text.contains(value))
    })?;
    Some(arg.get_env()?.to_string_lossy().into())
}

/// Clap's complaint and its tip, without the usage that follows them.
fn in_one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<&str> = text
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        .map(|line| line.trim().trim_start_matches("error: "))
        .filter(|line| !line.is_empty())
        .collect();
    format!("{} (see --help)", lines.join(" ").replace(" tip: ", "; "))
}
