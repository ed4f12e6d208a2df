//! Plain data that the server, its clients and its records share.

mod ending;
mod game_id;
mod level;
mod name;
#[doc(hidden)]
pub mod notation;
mod options;
mod options_text;
mod record;
mod score;
mod secret;
mod tournament_listing;
mod tournament_plan;

pub use ending::{Ending, Reason, Verdict};
pub use game_id::GameId;
pub use level::Level;
pub use name::Name;
pub use options::{GameOptions, PlayOptions, TimeControl};
pub use record::{GameHeading, GameRecord, Pool, Rating};
pub use score::{LadderRating, Score, Standing, SwissScore};
pub(crate) use secret::Digest;
pub use secret::Secret;
pub use tournament_listing::{EntrantStatus, TournamentListing};
pub use tournament_plan::{FormatPlan, LadderPlan, ScheduledPlan, TournamentKind, TournamentPlan};

/// An error in parsing a text. Its message says what to type instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TextError(String);

impl TextError {
    #[doc(hidden)]
    pub fn new(message: impl ToString) -> TextError {
        TextError(message.to_string())
    }
}
