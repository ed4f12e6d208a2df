//! Games and ratings as they are told afterwards.

use std::fmt;
use std::str::FromStr;

use super::TextError;
use super::ending::Ending;
use super::game_id::GameId;
use super::name::Name;
use super::options::GameOptions;
use crate::rules::{Cell, Setup};

/// A game's id, its players and its rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameHeading {
    /// The game's id.
    pub id: GameId,
    /// The players' names, X first.
    pub names: [Name; 2],
    /// The board's size and the rules.
    pub setup: Setup,
}

/// A finished game, which [`Game::replay`](crate::rules::Game::replay) can replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    /// The game's id, its players and its rules.
    pub heading: GameHeading,
    /// Who won and why.
    pub ending: Ending,
    /// Every move, those of an opening included.
    pub moves: Vec<Cell>,
    /// Whether the game changed the players' ratings.
    pub rated: bool,
}

/// The games of one kind, which are rated together. Its text form is `3x3-k3-standard`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pool(pub Setup);

/// An account's Glicko-2 rating in one pool, in whole points.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rating {
    /// The account's name.
    pub name: Name,
    /// The rating. Everyone starts at 1500.
    pub points: i64,
    /// The rating's uncertainty. The true strength is probably within twice this many points.
    pub deviation: i64,
    /// How many rated games the account has played in this pool.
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
