//! Queries by a key or an id, which are quick, and must see every request that came before them.

use super::api::{FinishedGame, FoundRecord, QueryAnswer};
use super::batch::Batch;
use super::database::Database;
use super::{Result, accounts};
use crate::model::{GameId, Name};

pub fn look_up_name(database: &Database, name: Name) -> Result<QueryAnswer> {
    let is_reserved = accounts::is_reserved(&database.sql, &name)?;
    Ok(if is_reserved { QueryAnswer::Reserved(name) } else { QueryAnswer::Free(name) })
}

pub fn find_record(
    database: &Database,
    unwritten: &Batch,
    id: GameId,
    room: Option<&Name>,
    asker: Option<&Name>,
) -> Result<Option<FoundRecord>> {
    let mut unsaved = unwritten.saves.iter().chain(&unwritten.journaled_games);
    let (game, ended_millis) = match unsaved.rfind(|game| game.record.heading.id == id) {
        Some(game) => (FinishedGame::clone(game), i64::MAX),
        None => match database.game(id)? {
            Some(stored) => (stored.game, stored.ended_millis),
            None => return Ok(None),
        },
    };
    let mut is_open_to_asker = game.room.is_none() || game.room.as_ref() == room;
    if let Some(name) = asker
        && game.record.heading.names.contains(name)
        && let Some(account) = accounts::find(&database.sql, name)?
    {
        // A guest may have had the name before it was registered.
        is_open_to_asker |= account.created_millis <= ended_millis;
    }
    Ok(Some(FoundRecord { record: game.record, is_open_to_asker }))
}
