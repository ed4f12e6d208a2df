//! Reading the command line and the variables that stand for flags.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgMatches, Command, Parser};

/// Reads the process's arguments, or says in one line what is wrong with them.
pub fn parse<T: Parser>(command: Command) -> Result<T, String> {
    let mut command = without_empty_variables(command);
    // The top level's flags are those of `serve`, which are no business of another subcommand.
    if std::env::args_os().nth(1).is_some_and(|word| command.find_subcommand(word).is_some()) {
        command = command.mut_args(|arg| arg.env(None));
    }
    let mut words: Vec<OsString> = std::env::args_os().collect();
    loop {
        let matches =
            command.try_get_matches_from_mut(&words).map_err(|error| explain(&error, &command))?;
        match reordered(&command, &matches, &words)? {
            Some(better) => words = better,
            None => {
                return T::from_arg_matches(&matches).map_err(|error| explain(&error, &command));
            }
        }
    }
}

fn explain(error: &clap::Error, command: &Command) -> String {
    if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        error.exit();
    }
    let variable = variable_behind(error, command).map(|name| name + ": ").unwrap_or_default();
    format!("{variable}{} (see {})", in_one_line(error), help_command(command))
}

/// The command that prints the help for what the user has typed.
fn help_command(command: &Command) -> String {
    let first = std::env::args_os().nth(1).unwrap_or("serve".into());
    match command.find_subcommand(&first) {
        Some(subcommand) => format!("noughts {} --help", subcommand.get_name()),
        None if first.as_encoded_bytes().starts_with(b"-") => "noughts serve --help".into(),
        None => "noughts --help".into(),
    }
}

/// Deals with our own flags after a bot's command, where no `--` says whose they are. A directory
/// takes no flags, so they are moved in front of it. After any other command they are an error.
fn reordered(
    command: &Command,
    matches: &ArgMatches,
    words: &[OsString],
) -> Result<Option<Vec<OsString>>, String> {
    let Some((name, own)) = matches.subcommand() else { return Ok(None) };
    let bot: Vec<&String> =
        own.try_get_many("command").ok().flatten().into_iter().flatten().collect();
    let before = &words[..words.len() - bot.len()];
    if bot.is_empty() || before.iter().any(|word| word == "--") {
        return Ok(None);
    }

    let flags: Vec<&Arg> =
        command.find_subcommand(name).into_iter().flat_map(Command::get_arguments).collect();
    let (mut ours, mut theirs, mut rest) = (Vec::new(), Vec::new(), bot.iter().copied());
    while let Some(word) = rest.next() {
        let long = word.strip_prefix("--").and_then(|long| long.split('=').next());
        match flags.iter().find(|flag| long.is_some() && flag.get_long() == long) {
            None => theirs.push(word),
            Some(flag) if flag.get_action().takes_values() && !word.contains('=') => {
                ours.extend([word].into_iter().chain(rest.next()));
            }
            Some(_) => ours.push(word),
        }
    }
    let Some(flag) = ours.first() else { return Ok(None) };
    if let [folder] = theirs[..]
        && Path::new(folder).is_dir()
    {
        let moved = ours.iter().map(OsString::from).chain(["--".into(), folder.into()]);
        return Ok(Some(before.iter().cloned().chain(moved).collect()));
    }

    let start = joined(before[1..].iter().map(|word| word.to_string_lossy()));
    let [ours, theirs, bot] = [&ours, &theirs, &bot].map(joined);
    Err(format!(
        "{flag} comes after the bot's command, so it is not clear whose flag it is.\n  \
         To give it to noughts:  noughts {start} {ours} -- {theirs}\n  \
         To give it to the bot:  noughts {start} -- {bot}"
    ))
}

/// The words as the user would type them.
fn joined(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(words.into_iter().map(|word| crate::sys::quote_word(word.as_ref()))).join(" ")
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
pub fn in_one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<&str> = text
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        .map(|line| line.trim().trim_start_matches("error: "))
        .filter(|line| !line.is_empty())
        .collect();
    lines.join(" ").replace(" tip: ", "; ")
}
