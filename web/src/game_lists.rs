//! Lists of games, a page at a time. A page is named by a game's id, so that it stays put.

use serde::Deserialize;
use serde_json::{Value, json};

use super::shapes;
use super::source::{ApiError, Source};
use crate::hub::{GameView, HubView};
use crate::model::{GameId, GameRecord, Name};
use crate::store::{Database, GameFilter};

pub const PAGE_LENGTH: usize = 24;

/// The query of an address.
#[derive(Debug, Default, Deserialize)]
pub struct Parameters {
    /// The room of a finished game, as in `RECORD`.
    pub room: Option<Name>,
    /// The id of the last thing on the page before.
    from: Option<String>,
    pub player: Option<Name>,
    pub opponent: Option<Name>,
    /// The id of the tournament whose running games are wanted.
    tournament: Option<String>,
}

impl Parameters {
    pub fn from(&self) -> Result<Option<GameId>, ApiError> {
        self.from.as_deref().map(str::parse).transpose().map_err(|_| ApiError::NotFound("page"))
    }
}

/// The running games, oldest first.
pub fn running(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    let after = query.from()?.unwrap_or_default();
    let tournament = query.tournament.as_deref().map(str::parse).transpose();
    let tournament = tournament.map_err(|_| ApiError::NotFound("tournament"))?;
    let games: Vec<_> = source.server.look(|view| match tournament {
        Some(id) => view
            .running_in(id)
            .filter(|game| game.heading.id > after)
            .take(PAGE_LENGTH + 1)
            .collect(),
        None => view.running_after(after).take(PAGE_LENGTH + 1).collect(),
    });
    Ok(page_of_games(games.iter().map(shapes::live_game).collect()))
}

/// All finished games, the last to end first.
pub fn finished(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    finished_among(source, &GameFilter { from: query.from()?, ..GameFilter::default() })
}

/// One more than a page of the games that `filter` takes, the last to end first.
pub fn by_end(source: &Source, filter: &GameFilter) -> Result<Vec<GameRecord>, ApiError> {
    let recent = remembered(source, filter, usize::MAX);
    // A game that was saved between two queries would be listed twice, or out of order.
    let with_stored = source.read_games(|database| {
        database.at_one_moment(|| unsaved_and_stored(database, filter, &recent).map(Some))
    })?;
    let mut games = match with_stored {
        Some(games) => games,
        None => going_on_from(filter.from, &recent).unwrap_or_default().to_vec(),
    };
    games.truncate(PAGE_LENGTH + 1);
    Ok(games)
}

/// The newest of the hub's `recent` games may not be saved yet, and come before the store's.
fn unsaved_and_stored(
    database: &Database,
    filter: &GameFilter,
    recent: &[GameRecord],
) -> rusqlite::Result<Vec<GameRecord>> {
    let mut unsaved = 0;
    while unsaved < recent.len() && !database.has_game(recent[unsaved].heading.id)? {
        unsaved += 1;
    }
    let Some(first) = going_on_from(filter.from, &recent[..unsaved]) else {
        return database.games_by_end(filter, PAGE_LENGTH + 1);
    };
    let stored =
        database.games_by_end(&GameFilter { from: None, ..filter.clone() }, PAGE_LENGTH + 1)?;
    Ok([first, &stored].concat())
}

/// The `games` that follow the game `from`, or `None` if that game is not among them.
fn going_on_from(from: Option<GameId>, games: &[GameRecord]) -> Option<&[GameRecord]> {
    let Some(from) = from else { return Some(games) };
    let index = games.iter().position(|game| game.heading.id == from)?;
    Some(&games[index + 1..])
}

/// Up to `count` of the hub's finished games that `filter` takes, the last to end first.
pub fn remembered(source: &Source, filter: &GameFilter, count: usize) -> Vec<GameRecord> {
    let games: Vec<_> = source.server.look(|view| {
        view.finished().filter(|game| filter.takes(game)).take(count).cloned().collect()
    });
    games.iter().map(|game| game.record.clone()).collect()
}

/// The JSON of finished games. Only a run's database knows that a program crashed, or that both failed.
pub fn described(source: &Source, games: &[GameRecord]) -> Vec<Value> {
    let mut shown: Vec<Value> = games.iter().map(shapes::finished_game).collect();
    if source.is_run() {
        // While it cannot be read, the games are shown as the hub saw them.
        let _ = source.read_games(|database| {
            for (game, json) in games.iter().zip(&mut shown) {
                let id = game.heading.id;
                if let Some((stored, details)) = database.game(id)?.zip(database.details_of(id)?) {
                    *json = shapes::run_game(&stored.game.record, &details);
                }
            }
            Ok(())
        });
    }
    shown
}

/// A page of finished games, of which the first has the `running` ones too.
pub fn with_running(
    source: &Source,
    filter: &GameFilter,
    running: impl FnOnce(HubView) -> Vec<GameView>,
) -> Result<Value, ApiError> {
    let mut list = finished_among(source, filter)?;
    if filter.from.is_none() {
        list["running"] = source.server.look(running).iter().map(shapes::live_game).collect();
    }
    Ok(list)
}

fn finished_among(source: &Source, filter: &GameFilter) -> Result<Value, ApiError> {
    Ok(page_of_games(described(source, &by_end(source, filter)?)))
}

/// A page of `items`, and the id from which the next goes on if there are more.
pub fn page(mut items: Vec<Value>) -> (Vec<Value>, Option<Value>) {
    let has_more = items.len() > PAGE_LENGTH;
    items.truncate(PAGE_LENGTH);
    let next = items.last().filter(|_| has_more).map(|item| item["id"].clone());
    (items, next)
}

fn page_of_games(games: Vec<Value>) -> Value {
    let (games, next) = page(games);
    json!({ "games": games, "next": next })
}
