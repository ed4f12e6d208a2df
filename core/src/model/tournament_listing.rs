//! A tournament in a list, and what its entrants are doing.

use super::game_id::GameId;
use super::name::Name;
use crate::rules::Setup;

/// One line of the answer to `TOURNAMENTS`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TournamentListing {
    /// The tournament's name, as `ENTER` and `STANDINGS` take it.
    pub name: Name,
    /// The id, which distinguishes the tournament from earlier tournaments of that name.
    pub id: GameId,
    /// The format, such as `swiss` or `ladder`.
    pub kind: String,
    /// The state: `open` or `running`.
    pub state: String,
    /// The number of entrants.
    pub entrants: usize,
    /// The board's size and the rules.
    pub setup: Setup,
    /// Whether only accounts may enter.
    pub needs_accounts: bool,
    /// Whether you host the tournament.
    pub is_host: bool,
    /// Whether you have entered the tournament.
    pub is_entered: bool,
}

/// What an entrant of an unfinished tournament is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum EntrantStatus {
    /// The entrant is playing a game of the tournament.
    Playing,
    /// The entrant has asked for a game.
    Ready,
    /// The entrant is connected, and has not asked for a game.
    Idle,
    /// The entrant is not connected.
    Away,
    /// The entrant has no more games.
    Done,
    /// The entrant has withdrawn, or has been removed.
    Left,
}
