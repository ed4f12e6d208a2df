//! Lists of games, a page at a time. A page is named by a game's id, so that it stays put.

use std::cmp::Reverse;

use serde::Deserialize;
use serde_json::{Value, json};

use super::shapes;
use super::source::{ApiError, Source};
use crate::hub::{GameView, View};
use crate::model::{GameId, GameRecord, Name};
use crate::store::GameFilter;
use crate::tournament::TournamentSummary;

pub const PAGE_LENGTH: usize = 24;

/// The query of an address.
#[derive(Debug, Default, Deserialize)]
pub struct Parameters {
    /// That of a finished game, as in `RECORD`.
    pub room: Option<Name>,
    /// The id of the last thing on the page before.
    from: Option<String>,
    player: Option<Name>,
    opponent: Option<Name>,
}

impl Parameters {
    pub fn from(&self) -> Result<Option<GameId>, ApiError> {
        self.from.as_deref().map(str::parse).transpose().map_err(|_| ApiError::NotFound("page"))
    }
}

/// The running games, oldest first.
pub fn running(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    let after = query.from()?.unwrap_or_default();
    let games: Vec<_> =
        source.server.look(|view| view.running_after(after).take(PAGE_LENGTH + 1).collect());
    Ok(page_of_games(games.iter().map(shapes::live_game).collect()))
}

/// All finished games, the last to end first.
pub fn finished(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    Ok(page_of_games(described(source, &by_end(source, query.from()?)?)))
}

/// One more than a page of the games that ended last, or last before the game `from`.
pub fn by_end(source: &Source, from: Option<GameId>) -> Result<Vec<GameRecord>, ApiError> {
    let mut games = remembered(source, usize::MAX);
    // The hub's newest may not be saved yet. With no store, none is.
    let first_saved = source.read_games(|database| {
        for (index, game) in games.iter().enumerate() {
            if database.has_game(game.heading.id)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    })?;
    games.truncate(first_saved.unwrap_or(games.len()));
    let unsaved: Vec<GameId> = games.iter().map(|game| game.heading.id).collect();

    let from_in_store = match unsaved.iter().position(|&id| Some(id) == from) {
        Some(index) => {
            games.drain(..=index);
            None
        }
        None => {
            games.retain(|_| from.is_none());
            from
        }
    };
    // Those games may have been saved meanwhile.
    let count = PAGE_LENGTH + 1 + unsaved.len();
    let stored = source.read_games(|database| database.games_by_end(from_in_store, count))?;
    games.extend(stored.into_iter().filter(|game| !unsaved.contains(&game.heading.id)));
    games.truncate(PAGE_LENGTH + 1);
    Ok(games)
}

/// Up to `count` of the hub's finished games that were not called off, the last to end first.
pub fn remembered(source: &Source, count: usize) -> Vec<GameRecord> {
    let games: Vec<_> = source.server.look(|view| {
        let listed = view.finished().filter(|game| !game.record.ending.is_called_off());
        listed.take(count).cloned().collect()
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

pub fn of_tournament(
    source: &Source,
    query: &Parameters,
    tournament: &TournamentSummary,
) -> Result<Value, ApiError> {
    let filter = GameFilter {
        before: query.from()?,
        tournament: Some(tournament.id),
        names: [query.player.clone(), query.opponent.clone()],
    };
    with_running(source, &filter, |view| {
        view.running_in(tournament.id)
            .filter(|game| filter.has_names(&game.heading))
            .take(PAGE_LENGTH)
            .collect()
    })
}

pub fn of_player(source: &Source, query: &Parameters, name: Name) -> Result<Value, ApiError> {
    let filter = GameFilter {
        before: query.from()?,
        names: [Some(name.clone()), None],
        ..GameFilter::default()
    };
    with_running(source, &filter, |view| view.running_of(&name).take(PAGE_LENGTH).collect())
}

/// A page of finished games, of which the first has the `running` ones too.
fn with_running(
    source: &Source,
    filter: &GameFilter,
    running: impl FnOnce(View) -> Vec<GameView>,
) -> Result<Value, ApiError> {
    let mut list = finished_among(source, filter)?;
    if filter.before.is_none() {
        list["running"] = source.server.look(running).iter().map(shapes::live_game).collect();
    }
    Ok(list)
}

fn finished_among(source: &Source, filter: &GameFilter) -> Result<Value, ApiError> {
    Ok(page_of_games(described(source, &latest(source, filter)?)))
}

/// One more than a page. The hub has those that are not saved yet, and all there are with no store.
fn latest(source: &Source, filter: &GameFilter) -> Result<Vec<GameRecord>, ApiError> {
    let recent: Vec<_> = source
        .server
        .look(|view| view.finished().filter(|game| filter.takes(game)).cloned().collect());
    let mut games = source.read_games(|database| database.public_games(filter, PAGE_LENGTH + 1))?;
    games.extend(recent.iter().map(|game| game.record.clone()));
    games.sort_by_key(|game| Reverse(game.heading.id));
    games.dedup_by_key(|game| game.heading.id);
    games.truncate(PAGE_LENGTH + 1);
    Ok(games)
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
