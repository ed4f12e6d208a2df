//! What comes back from the threads that think and store, and the starting of the latter.

use std::time::SystemTime;

use tokio::sync::mpsc::UnboundedSender;

use super::StartError;
use super::config::Config;
use crate::ai::Advice;
use crate::hub::JobId;
use crate::model::GameId;
use crate::store::api::{Recovery, StoreResponse};
use crate::store::{Access, Database, OpenError, StoreHandle};

pub enum Completion {
    Searched(JobId, Advice),
    Stored(StoreResponse),
}

/// Opens the database, if there is to be one, and tells what the hub takes over from it.
pub fn open_store(
    config: &Config,
    answers: UnboundedSender<Completion>,
) -> Result<(Option<StoreHandle>, Recovery), StartError> {
    let now = SystemTime::now();
    let Some(path) = &config.db else {
        return Ok((None, Recovery { first_game: GameId::first_at(now), ..Recovery::default() }));
    };
    let refused = |error: OpenError| StartError::Store(error.to_string());
    let mut database = Database::open(path, Access::Serve).map_err(refused)?;
    let recovery = database.recover(now).map_err(refused)?;
    let deliver = move |response| drop(answers.send(Completion::Stored(response)));
    let store = StoreHandle::start(
        database,
        recovery.first_game,
        config.keep_games,
        config.gauges.clone(),
        deliver,
    );
    Ok((Some(store.map_err(StartError::Thread)?), recovery))
}
