//! The table of commands, from which parsing, `HELP` and the check of the manual all read.

use strum::VariantArray;

use super::{Command, ErrorCode, Refusal, Target};
use crate::model::notation::{excerpt, parse_whole};
use crate::model::{Level, PlayOptions, TextError};

/// The word that begins a command, in the order in which `HELP` lists them.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Verb {
    /// See [`Command::Move`].
    Move,
    /// See [`Command::Bot`].
    Bot,
    /// See [`Command::Play`].
    Play,
    /// See [`Command::Solo`].
    Solo,
    /// See [`Command::Again`].
    Again,
    /// See [`Command::Resign`].
    Resign,
    /// See [`Command::Name`].
    Name,
    /// See [`Command::Mode`].
    Mode,
    /// See [`Command::Quit`].
    Quit,
    /// See [`Command::Hint`].
    Hint,
    /// See [`Command::Leave`].
    Leave,
    /// See [`Command::Board`].
    Board,
    /// See [`Command::Result`].
    Result,
    /// See [`Command::Style`].
    Style,
    /// See [`Command::Stats`].
    Stats,
    /// See [`Command::Ping`].
    Ping,
    /// See [`Command::Help`].
    Help,
}

/// What is wrong with a command's arguments.
enum Mistake {
    /// They do not have the shape that the usage shows.
    Shape,
    Value(TextError),
}

impl From<TextError> for Mistake {
    fn from(error: TextError) -> Mistake {
        Mistake::Value(error)
    }
}

type Reading = Result<Command, Mistake>;

/// One row of the table.
pub(super) struct Entry {
    pub usage: &'static str,
    pub summary: &'static str,
    read: fn(&str) -> Reading,
}

impl Verb {
    #[rustfmt::skip]
    pub(super) fn entry(self) -> Entry {
        let entry = |usage, summary, read| Entry { usage, summary, read };
        match self {
            Verb::Move => entry("MOVE row col", "Take a cell. Just 1 1 will do, or its number: 5.", read_move),
            Verb::Bot => entry("BOT [level] [options]", "Play the house: random, easy, medium, hard or perfect.", read_bot),
            Verb::Play => entry("PLAY [options]", "Play somebody else. PLAY room=den meets a friend.", |text| Ok(Command::Play(options(text)?))),
            Verb::Solo => entry("SOLO [options]", "Play both sides at this keyboard.", |text| Ok(Command::Solo(options(text)?))),
            Verb::Again => entry("AGAIN", "Play the same game again.", |text| bare(text, Command::Again)),
            Verb::Resign => entry("RESIGN", "Give up this game.", |text| bare(text, Command::Resign)),
            Verb::Name => entry("NAME name", "Choose what others call you.", |text| Ok(Command::Name(some(text)?.parse()?))),
            Verb::Mode => entry("MODE human|mixed|bot", "MODE human hides the lines meant for programs.", |text| word(text).map(Command::Mode)),
            Verb::Quit => entry("QUIT", "Hang up.", |text| bare(text, Command::Quit)),
            Verb::Hint => entry("HINT", "Ask for a good move, in a BOT or SOLO game.", |text| bare(text, Command::Hint)),
            Verb::Leave => entry("LEAVE", "Stop waiting. In a game, resign.", |text| bare(text, Command::Leave)),
            Verb::Board => entry("BOARD", "Show the board of this game, or of your last.", |text| bare(text, Command::Board)),
            Verb::Result => entry("RESULT", "Show how your last game ended.", |text| bare(text, Command::Result)),
            Verb::Style => entry("STYLE grid|numbers|both", "Choose how the board is drawn.", |text| word(text).map(Command::Style)),
            Verb::Stats => entry("STATS", "Count the server's connections and games.", |text| bare(text, Command::Stats)),
            Verb::Ping => entry("PING [word]", "Check that the server answers.", read_ping),
            Verb::Help => entry("HELP [command]", "List the commands, or explain one.", read_help),
        }
    }

    /// Every verb.
    pub fn all() -> impl Iterator<Item = Verb> {
        Verb::VARIANTS.iter().copied()
    }

    /// How the command is written, such as `BOT [level] [options]`.
    pub fn usage(self) -> &'static str {
        self.entry().usage
    }

    pub(super) fn named(word: &str) -> Option<Verb> {
        let alias = || {
            let aliases = [("exit", Verb::Quit), ("q", Verb::Quit), ("?", Verb::Help)];
            aliases
                .into_iter()
                .find(|(alias, _)| alias.eq_ignore_ascii_case(word))
                .map(|(_, verb)| verb)
        };
        word.parse().ok().or_else(alias)
    }

    /// The verb that `word` is one slip of the fingers from.
    pub(super) fn nearest_to(word: &str) -> Option<Verb> {
        let word = word.to_ascii_uppercase();
        let is_near = |name: &str| {
            name.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(name, &word) == 1
        };
        Verb::all().find(|verb| is_near(verb.into()))
    }

    pub(super) fn read_arguments(self, text: &str) -> Result<Command, Refusal> {
        let entry = self.entry();
        (entry.read)(text).map_err(|mistake| {
            let text = match mistake {
                Mistake::Shape => format!("Type {}.", entry.usage),
                Mistake::Value(error) => format!("{error}."),
            };
            Refusal::new(ErrorCode::BadArgument, text)
        })
    }
}

fn bare(text: &str, command: Command) -> Reading {
    if text.is_empty() { Ok(command) } else { Err(Mistake::Shape) }
}

fn some(text: &str) -> Result<&str, Mistake> {
    if text.is_empty() { Err(Mistake::Shape) } else { Ok(text) }
}

fn word<T: std::str::FromStr>(text: &str) -> Result<T, Mistake> {
    text.parse().map_err(|_| Mistake::Shape)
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
    let advice = || TextError::new("Type a row and a column (1 1) or a cell's number (5)");
    Ok(Command::Move(target.ok_or_else(advice)?))
}

fn read_bot(text: &str) -> Reading {
    let (first, rest) =
        text.split_once(|c: char| c.is_whitespace() || c == ',').unwrap_or((text, ""));
    if let Ok(level) = first.parse() {
        return Ok(Command::Bot(level, options(rest)?));
    }
    let is_bare_word = !first.contains('=') && !rest.trim_start().starts_with('=');
    if is_bare_word && options(first).is_err() {
        let levels: Vec<_> = Level::VARIANTS.iter().map(Level::to_string).collect();
        let advice =
            format!("\"{}\" is no level. Use one of {}", excerpt(first), levels.join(", "));
        return Err(TextError::new(advice).into());
    }
    Ok(Command::Bot(Level::default(), options(text)?))
}

fn read_ping(text: &str) -> Reading {
    if text.contains(char::is_whitespace) {
        return Err(Mistake::Shape);
    }
    Ok(Command::Ping(some(text).ok().map(String::from)))
}

fn read_help(text: &str) -> Reading {
    match Verb::named(text) {
        None if !text.is_empty() => {
            Err(TextError::new(format!("\"{}\" is no command. Type HELP alone", excerpt(text)))
                .into())
        }
        topic => Ok(Command::Help(topic)),
    }
}
