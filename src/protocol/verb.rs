//! The table of commands, from which parsing, `HELP` and the check of the manual all read.

use strum::VariantArray;

use super::arguments::*;
use super::command::Command;
use super::refusal::{ErrorCode, Refusal};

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
    /// See [`Command::Register`].
    Register,
    /// See [`Command::Login`].
    Login,
    /// See [`Command::Token`].
    Token,
    /// See [`Command::Resume`].
    Resume,
    /// See [`Command::Rating`].
    Rating,
    /// See [`Command::Top`].
    Top,
    /// See [`Command::History`].
    History,
    /// See [`Command::Record`].
    Record,
    /// See [`Command::Games`].
    Games,
    /// See [`Command::Watch`].
    Watch,
    /// See [`Command::Host`].
    Host,
    /// See [`Command::Enter`].
    Enter,
    /// See [`Command::Begin`].
    Begin,
    /// See [`Command::Standings`].
    Standings,
}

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
            Verb::Resign => entry("RESIGN", "Give up this game.", read_resign),
            Verb::Name => entry("NAME name", "Choose what others call you.", |text| Ok(Command::Name(name(text)?))),
            Verb::Mode => entry("MODE human|mixed|bot", "MODE human hides the lines meant for programs.", |text| word(text).map(Command::Mode)),
            Verb::Quit => entry("QUIT", "Hang up.", |text| bare(text, Command::Quit)),
            Verb::Hint => entry("HINT", "Ask for a good move, in a BOT or SOLO game.", |text| bare(text, Command::Hint)),
            Verb::Leave => entry("LEAVE", "Stop waiting or watching. In a game, resign.", |text| bare(text, Command::Leave)),
            Verb::Board => entry("BOARD", "Show the board of this game, or of your last.", |text| bare(text, Command::Board)),
            Verb::Result => entry("RESULT", "Show how your last game ended.", |text| bare(text, Command::Result)),
            Verb::Style => entry("STYLE grid|numbers|both", "Choose how the board is drawn.", |text| word(text).map(Command::Style)),
            Verb::Stats => entry("STATS", "Count the server's connections and games.", |text| bare(text, Command::Stats)),
            Verb::Ping => entry("PING [word]", "Check that the server answers.", read_ping),
            Verb::Help => entry("HELP [command]", "List the commands, or explain one.", read_help),
            Verb::Register => entry("REGISTER name", "Make an account, for rated games. Keep the key that you are sent.", |text| Ok(Command::Register(name(text)?))),
            Verb::Login => entry("LOGIN name key", "Log in, and take back your game if one is running.", read_login),
            Verb::Token => entry("TOKEN", "Get a token with which to come back if your link drops.", |text| bare(text, Command::Token)),
            Verb::Resume => entry("RESUME token", "Take your seat back.", |text| word(text).map(Command::Resume)),
            Verb::Rating => entry("RATING [name]", "Show your ratings, or another account's.", |text| Ok(Command::Rating(maybe_name(text)?))),
            Verb::Top => entry("TOP [pool]", "Show the best at a kind of game, as in TOP size=4.", |text| Ok(Command::Top(text.parse()?))),
            Verb::History => entry("HISTORY [name]", "List your latest games, or another player's.", |text| Ok(Command::History(maybe_name(text)?))),
            Verb::Record => entry("RECORD game [room=NAME]", "Show a finished game, with its moves.", |text| read_game(text, Command::Record)),
            Verb::Games => entry("GAMES", "List the newest running games.", |text| bare(text, Command::Games)),
            Verb::Watch => entry("WATCH game [room=NAME]", "Follow a running game. GAMES lists them.", |text| read_game(text, Command::Watch)),
            Verb::Host => entry("HOST name [options]", "Open a round robin, with games=N a pair. At players=N it begins.", read_host),
            Verb::Enter => entry("ENTER name", "Join a tournament. After each game, AGAIN asks for the next.", |text| Ok(Command::Enter(name(text)?))),
            Verb::Begin => entry("BEGIN name", "Start the tournament that you host.", |text| Ok(Command::Begin(name(text)?))),
            Verb::Standings => entry("STANDINGS name", "Show a tournament's table.", |text| Ok(Command::Standings(name(text)?))),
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
        (entry.read)(text).map_err(|error| {
            let text = match error {
                ArgumentError::Shape => format!("Type {}.", entry.usage),
                ArgumentError::Value(error) => format!("{error}."),
            };
            Refusal::new(ErrorCode::BadArgument, text)
        })
    }
}
