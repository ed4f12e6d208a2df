//! What a player may ask of a game.

use std::time::Duration;

use super::name::Name;
use crate::rules::{Cell, Mark, Setup};

/// A chess clock: time for the whole game, and more for each move made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimeControl {
    /// The time that each player starts with.
    pub initial: Duration,
    /// The time that is added to a player's clock after each move.
    pub increment: Duration,
}

/// The options on which two players must agree. The text form is that of `PLAY`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct GameOptions {
    /// The size, k and ruleset.
    pub setup: Setup,
    /// The limit for one move, in place of the server's.
    pub turn: Option<Duration>,
    /// The limit for the whole game.
    pub clock: Option<TimeControl>,
    /// Extra time for each player's first move, for programs that start slowly.
    pub warmup: Option<Duration>,
    /// The moves that are already on the board when the game starts.
    pub opening: Vec<Cell>,
    /// Whether the first refused move loses.
    pub strict: bool,
    /// Whether the game changes the ratings of its players, who must be logged in.
    pub rated: bool,
}

/// Everything that may follow `PLAY`, `BOT` or `SOLO`.
///
/// ```
/// use noughts::model::PlayOptions;
///
/// let options: PlayOptions = "size=4x5 room=den".parse()?;
/// assert_eq!(options.game.unwrap().setup.k(), 4);
/// # Ok::<(), noughts::model::TextError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayOptions {
    /// The game's options. With `None`, the player takes the room's game, or else the default game.
    pub game: Option<GameOptions>,
    /// The side that the player insists on.
    pub side: Option<Mark>,
    /// A private queue. The player meets only others who name the same room.
    pub room: Option<Name>,
    /// Makes a house bot's choices repeatable.
    pub seed: Option<u64>,
    /// How long the house bot `hard` thinks about a move.
    pub think: Option<Duration>,
}

impl GameOptions {
    /// The same game from another opening, which is not checked.
    #[must_use]
    pub fn with_opening(&self, opening: &[Cell]) -> GameOptions {
        GameOptions { opening: opening.into(), ..self.clone() }
    }
}

impl From<Setup> for GameOptions {
    fn from(setup: Setup) -> GameOptions {
        GameOptions { setup, ..GameOptions::default() }
    }
}

impl From<GameOptions> for PlayOptions {
    fn from(game: GameOptions) -> PlayOptions {
        PlayOptions { game: Some(game), ..PlayOptions::default() }
    }
}
