//! What comes back from the threads that think and store, and the starting of the latter.

use std::time::SystemTime;

use tokio::sync::mpsc::UnboundedSender;

use super::StartError;
use super::config::Config;
use crate::ai::Advice;
use crate::hub::Question;
use crate::model::GameId;
use crate::store::api::{Receipt, Recovery};
use crate::store::{Access, Clerk, Database, OpenError};

pub enum Answer {
    Thought(Question, Advice),
    Stored(Receipt),
}

/// Opens the database, if there is to be one, and tells what the hub takes over from it.
pub fn open_store(
    config: &Config,
    answers: UnboundedSender<Answer>,
) -> Result<(Option<Clerk>, Recovery), StartError> {
    let now = SystemTime::now();
    let Some(path) = &config.db else {
        return Ok((None, Recovery { first_game: GameId::first_at(now), ..Recovery::default() }));
    };
    let refused = |error: OpenError| StartError::Store(error.to_string());
    let mut database = Database::open(path, Access::Serve).map_err(refused)?;
    let recovery = database.recover(now).map_err(refused)?;
    let deliver = move |receipt| drop(answers.send(Answer::Stored(receipt)));
    let clerk = Clerk::start(
        database,
        recovery.first_game,
        config.keep_games,
        config.gauges.clone(),
        deliver,
    );
    Ok((Some(clerk.map_err(StartError::Thread)?), recovery))
}
