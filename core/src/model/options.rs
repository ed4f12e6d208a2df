//! What a player may ask of a game.

use std::time::Duration;

use super::name::Name;
use crate::rules::{Cell, Mark, Setup};

/// A chess clock: time for the whole game, and more for each move made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimeControl {
    /// What each player starts with.
    pub initial: Duration,
    /// What a player gains by moving.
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
    /// Time on top of both limits for each player's first move, for programs that start slowly.
    pub warmup: Option<Duration>,
    /// Moves made before the players take over.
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
    /// The game, if any of its options was named. Otherwise it is the room's, or the default.
    pub game: Option<GameOptions>,
    /// The side that the player insists on.
    pub side: Option<Mark>,
    /// A private queue.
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
