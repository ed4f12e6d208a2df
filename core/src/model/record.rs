//! Games and ratings as they are told afterwards.

use std::fmt;
use std::str::FromStr;

use super::TextError;
use super::ending::Ending;
use super::game_id::GameId;
use super::name::Name;
use super::options::GameOptions;
use crate::rules::{Cell, Setup};

/// Who plays which game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameHeading {
    /// The game's id.
    pub id: GameId,
    /// X, then O.
    pub names: [Name; 2],
    /// Which game it is.
    pub setup: Setup,
}

/// A finished game, which [`Game::replay`](crate::rules::Game::replay) can replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    /// Who played what.
    pub heading: GameHeading,
    /// Who won and why.
    pub ending: Ending,
    /// Every move, those of an opening included.
    pub moves: Vec<Cell>,
    /// Whether it changed the players' ratings.
    pub rated: bool,
}

/// The games of one kind, which are rated together. Its text form is `3x3-k3-standard`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pool(pub Setup);

/// An account's Glicko-2 rating in one pool, in whole points.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rating {
    /// Whose it is.
    pub name: Name,
    /// Everyone starts at 1500.
    pub points: i64,
    /// How unsure it is. The true strength is likely within twice this.
    pub deviation: i64,
    /// How many rated games it rests on.
    pub games: i64,
    /// The kind of game.
    pub pool: Pool,
}

impl fmt::Display for GameHeading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {} {}", self.id, self.names[0], self.names[1], self.setup)
    }
}

impl fmt::Display for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tiebreak = if self.0.has_boards_tiebreak() { "-boards" } else { "" };
        write!(f, "{}-k{}-{}{tiebreak}", self.0.size(), self.0.k(), self.0.ruleset())
    }
}

impl FromStr for Pool {
    type Err = TextError;

    /// Reads a pool's name, or the options of its game.
    fn from_str(text: &str) -> Result<Pool, TextError> {
        let text = text.to_ascii_lowercase();
        let options = match text.trim_start_matches("pool=").split('-').collect::<Vec<_>>()[..] {
            [size, k, rules, ref rest @ ..] if matches!(rest, [] | ["boards"]) => {
                format!(
                    "size={size} k={} rules={rules}{}",
                    k.trim_start_matches('k'),
                    " tiebreak=boards".repeat(rest.len())
                )
            }
            _ => text.clone(),
        };
        let advice = |_| {
            TextError::new("name a pool as in 3x3-k3-standard, or by its options, as in size=4")
        };
        Ok(Pool(options.parse::<GameOptions>().map_err(advice)?.setup))
    }
}
