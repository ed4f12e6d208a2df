//! A tournament in a list, and what its entrants are doing.

use super::game_id::GameId;
use super::name::Name;
use crate::rules::Setup;

/// One line of the answer to `TOURNAMENTS`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TournamentListing {
    /// What `ENTER` and `STANDINGS` take.
    pub name: Name,
    /// Tells it from earlier tournaments of that name.
    pub id: GameId,
    /// Such as `swiss` or `ladder`.
    pub kind: String,
    /// `open` or `running`.
    pub state: String,
    /// How many rows its table has.
    pub entrants: usize,
    /// What is played.
    pub setup: Setup,
    /// Whether only accounts may enter.
    pub needs_accounts: bool,
    /// Whether you host it.
    pub is_host: bool,
    /// Whether you are in it.
    pub is_entered: bool,
}

/// What an entrant of an unfinished tournament is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum EntrantStatus {
    /// Is in one of its games.
    Playing,
    /// Has asked for a game.
    Ready,
    /// Is connected, and has not asked for a game.
    Idle,
    /// Is not connected.
    Away,
    /// Has no more games.
    Done,
    /// Has withdrawn, or has been removed.
    Left,
}
