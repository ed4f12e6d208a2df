//! Readers for what follows a command's word.

use strum::VariantArray;

use super::command::{Command, Mode, Target, Verb};
use super::refusal::{ErrorCode, Refusal};
use crate::model::notation::{excerpt, option_words, parse_whole};
use crate::model::{GameId, Level, Name, PlayOptions, Reason, TextError};

/// What is wrong with a command's arguments.
enum ArgumentError {
    /// They do not have the shape that the usage shows.
    Shape,
    Value(TextError),
}

impl From<TextError> for ArgumentError {
    fn from(error: TextError) -> ArgumentError {
        ArgumentError::Value(error)
    }
}

type Reading = Result<Command, ArgumentError>;

/// Reads the `text` that follows `verb`.
pub fn read(verb: Verb, text: &str) -> Result<Command, Refusal> {
    read_command(verb, text).map_err(|error| {
        let text = match error {
            ArgumentError::Shape => format!("The usage is: {}.", verb.usage()),
            ArgumentError::Value(error) => format!("{error}."),
        };
        Refusal::new(ErrorCode::BadArgument, text)
    })
}

fn read_command(verb: Verb, text: &str) -> Reading {
    Ok(match verb {
        Verb::Move => read_move(text)?,
        Verb::Bot => read_bot(text)?,
        Verb::Play => Command::Play(options(text)?),
        Verb::Solo => Command::Solo(options(text)?),
        Verb::Again => bare(text, Command::Again)?,
        Verb::Resign => read_resign(text)?,
        Verb::Name => Command::Name(name(text)?),
        Verb::Mode => read_mode(text)?,
        Verb::Quit => bare(text, Command::Quit)?,
        Verb::Hint => bare(text, Command::Hint)?,
        Verb::Leave => bare(text, Command::Leave)?,
        Verb::Board => bare(text, Command::Board)?,
        Verb::Result => bare(text, Command::Result)?,
        Verb::Style => Command::Style(word(text)?),
        Verb::Stats => bare(text, Command::Stats)?,
        Verb::Ping => read_ping(text)?,
        Verb::Help => read_help(text)?,
        Verb::Register => Command::Register(name(text)?),
        Verb::Login => read_login(text)?,
        Verb::Token => bare(text, Command::Token)?,
        Verb::Resume => Command::Resume(word(text)?),
        Verb::Rating => Command::Rating(maybe_name(text)?),
        Verb::Top => Command::Top(text.parse()?),
        Verb::History => Command::History(maybe_name(text)?),
        Verb::Record => read_game(text, Command::Record)?,
        Verb::Games => bare(text, Command::Games)?,
        Verb::Watch => read_game(text, Command::Watch)?,
        Verb::Host => read_host(text)?,
        Verb::Enter => Command::Enter(name(text)?),
        Verb::Begin => Command::Begin(name(text)?),
        Verb::Standings => read_standings(text)?,
        Verb::End => Command::End(name(text)?),
        Verb::Withdraw => Command::Withdraw(name(text)?),
        Verb::Tournaments => bare(text, Command::Tournaments)?,
        Verb::Remove => read_remove(text)?,
        Verb::Undo => bare(text, Command::Undo)?,
    })
}

fn bare(text: &str, command: Command) -> Reading {
    if text.is_empty() { Ok(command) } else { Err(ArgumentError::Shape) }
}

fn required(text: &str) -> Result<&str, ArgumentError> {
    if text.is_empty() { Err(ArgumentError::Shape) } else { Ok(text) }
}

fn word<T: std::str::FromStr>(text: &str) -> Result<T, ArgumentError> {
    text.parse().map_err(|_| ArgumentError::Shape)
}

fn options(text: &str) -> Result<Box<PlayOptions>, TextError> {
    text.parse().map(Box::new)
}

fn read_move(text: &str) -> Reading {
    let text =
        text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text).trim();
    let number = |text: &str| parse_whole(text.trim());
    let target = match text.split_once(',').or_else(|| text.split_once(char::is_whitespace)) {
        Some((row, col)) => number(row).zip(number(col)).map(|(row, col)| Target::RowCol(row, col)),
        None => number(text).map(Target::Number),
    };
    let advice = || {
        TextError::new(
            "A move is a row and a column, as in MOVE 1 1, or a cell's number, as in MOVE 5",
        )
    };
    Ok(Command::Move(target.ok_or_else(advice)?))
}

fn read_bot(text: &str) -> Reading {
    let (first, rest) = first_word(text);
    if let Ok(level) = first.parse() {
        return Ok(Command::Bot(level, options(rest)?));
    }
    if let Some((before, last)) = text.rsplit_once(char::is_whitespace)
        && let (Ok(level), Ok(options)) = (last.parse(), options(before))
    {
        return Ok(Command::Bot(level, options));
    }
    let is_bare_word = first.chars().all(char::is_alphabetic) && !rest.starts_with('=');
    match options(text) {
        Err(_) if is_bare_word && options(first).is_err() => {
            let levels: Vec<_> = Level::VARIANTS.iter().map(Level::to_string).collect();
            let (word, levels) = (excerpt(first), levels.join(", "));
            let advice = format!(
                "\"{word}\" is not a level. Use one of {levels}, or an option such as rules=ultimate"
            );
            Err(TextError::new(advice).into())
        }
        read => Ok(Command::Bot(Level::default(), read?)),
    }
}

fn read_mode(text: &str) -> Reading {
    let (first, rest) = first_word(text);
    match (first.parse(), rest.parse()) {
        (Ok(mode), _) if rest.is_empty() => Ok(Command::Mode(mode)),
        (Ok(Mode::Human), Ok(Mode::Colour)) => Ok(Command::Mode(Mode::Colour)),
        _ => Err(TextError::new("Type MODE and one of human, colour, mixed, bot, display").into()),
    }
}

fn read_ping(text: &str) -> Reading {
    if text.contains(char::is_whitespace) {
        return Err(ArgumentError::Shape);
    }
    Ok(Command::Ping(if text.is_empty() { None } else { Some(text.into()) }))
}

fn read_help(text: &str) -> Reading {
    match Verb::named(text) {
        None if !text.is_empty() => Err(TextError::new(format!(
            "\"{}\" is not a command. HELP alone lists the commands",
            excerpt(text)
        ))
        .into()),
        topic => Ok(Command::Help(topic)),
    }
}

fn name(text: &str) -> Result<Name, ArgumentError> {
    Ok(required(text)?.parse()?)
}

fn maybe_name(text: &str) -> Result<Option<Name>, ArgumentError> {
    if text.is_empty() { Ok(None) } else { name(text).map(Some) }
}

fn first_word(text: &str) -> (&str, &str) {
    let (first, rest) =
        text.split_once(|c: char| c.is_whitespace() || c == ',').unwrap_or((text, ""));
    (first, rest.trim_start())
}

fn read_resign(text: &str) -> Reading {
    match text.to_ascii_lowercase().parse() {
        Ok(fault @ (Reason::Disconnect | Reason::Illegal | Reason::Timeout)) => {
            Ok(Command::Resign(Some(fault)))
        }
        _ => bare(text, Command::Resign(None)),
    }
}

fn read_login(text: &str) -> Reading {
    let (account, key) = first_word(text);
    // People paste what follows OK REGISTER.
    Ok(Command::Login(name(account)?, word(key.trim_start_matches("key="))?))
}

fn read_game(text: &str, command: fn(GameId, Option<Name>) -> Command) -> Reading {
    let (game, rest) = first_word(text);
    let mut options = options(rest)?;
    let room = options.room.take();
    if *options != PlayOptions::default() {
        return Err(ArgumentError::Shape);
    }
    Ok(command(any_id(required(game)?.trim_start_matches("game=")), room))
}

/// A client may ask for any word. A word that is not a valid id finds nothing.
fn any_id(word: &str) -> GameId {
    word.parse().unwrap_or(GameId::from_number(u64::MAX))
}

fn read_standings(text: &str) -> Reading {
    let (tournament, rest) = first_word(text);
    match &option_words(rest)?[..] {
        [] => Ok(Command::Standings(name(tournament)?, None)),
        [(key, id)] if key == "id" => {
            Ok(Command::Standings(name(tournament)?, Some(any_id(required(id)?))))
        }
        _ => Err(ArgumentError::Shape),
    }
}

fn read_remove(text: &str) -> Reading {
    let (tournament, entrant) = first_word(text);
    Ok(Command::Remove(name(tournament)?, name(entrant)?))
}

fn read_host(text: &str) -> Reading {
    let (tournament, plan) = first_word(text);
    Ok(Command::Host(name(tournament)?, Box::new(plan.parse()?)))
}
