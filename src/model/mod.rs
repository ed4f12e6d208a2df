//! Plain data that the server, its clients and its records share.

mod advice;
mod ending;
mod game_id;
mod gauges;
pub(crate) mod ledger;
mod level;
mod name;
mod name_list;
pub(crate) mod notation;
mod options;
mod options_text;
mod record;
mod scoreboard;
mod secret;
mod tournament_plan;

pub(crate) use advice::{Advice, Value};
pub use ending::{Ending, Reason, Verdict};
pub use game_id::GameId;
pub(crate) use gauges::Gauges;
pub use level::Level;
pub use name::Name;
pub(crate) use name_list::NameMapper;
pub use options::{GameOptions, PlayOptions, TimeControl};
pub use record::{GameHeading, GameRecord, Pool, Rating};
pub(crate) use scoreboard::{Crossing, Scoreboard};
pub use scoreboard::{Score, Standing};
pub(crate) use secret::Digest;
pub use secret::Secret;
pub use tournament_plan::TournamentPlan;

/// A text that does not say what it should. Its message says what to type instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TextError(String);

impl TextError {
    pub(crate) fn new(message: impl ToString) -> TextError {
        TextError(message.to_string())
    }
}
