//! Tournaments, found in the hub, which has the latest of each, or else in the store.

use std::cmp::Reverse;
use std::io;

use serde_json::{Value, json};

use super::game_lists::{PAGE_LENGTH, Parameters, page, with_running};
use super::shapes;
use super::source::{ApiError, Source};
use crate::model::{Name, Standing, TournamentKind};
use crate::store::{Database, GameFilter, Visibility, export};
use crate::tournament::{TournamentId, TournamentRecord, TournamentSummary, format_of};

/// All tournaments, newest first. The first page begins with every unfinished tournament.
pub fn list(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    let before = query.from()?;
    let (mut over, unfinished): (Vec<_>, Vec<_>) =
        known_to_hub(source).into_iter().partition(|summary| summary.state.is_over());

    let count = PAGE_LENGTH + 1 + unfinished.len();
    let stored = |database: &Database| database.tournaments(before, Visibility::Public, count);
    over.extend(source.server.read_store(stored)?);
    let is_unfinished = |id| unfinished.iter().any(|summary: &TournamentSummary| summary.id == id);
    over.retain(|summary| {
        before.is_none_or(|before| summary.id < before) && !is_unfinished(summary.id)
    });
    over.sort_by_key(|summary| Reverse(summary.id));
    over.dedup_by_key(|summary| summary.id);

    let (over, next) =
        page(over.iter().take(PAGE_LENGTH + 1).map(shapes::tournament_summary).collect());
    let unfinished = unfinished.iter().filter(|_| before.is_none()).map(shapes::tournament_summary);
    Ok(json!({ "tournaments": unfinished.chain(over).collect::<Vec<_>>(), "next": next }))
}

/// What the front page has of [`list`]. While the store cannot be read, it has only the hub's.
pub fn latest(source: &Source) -> Value {
    match list(source, &Parameters::default()) {
        Ok(mut list) => list["tournaments"].take(),
        Err(_) => known_to_hub(source).iter().map(shapes::tournament_summary).collect(),
    }
}

fn known_to_hub(source: &Source) -> Vec<TournamentSummary> {
    source.server.look(|view| view.tournaments().map(TournamentRecord::summary).collect())
}

/// `path` is a name, and perhaps an id.
pub fn one(source: &Source, path: &[String]) -> Result<Value, ApiError> {
    let record = find(source, path)?;
    let table = shapes::tournament(&record, &source.server.look(|view| view.statuses(record.id)));
    Ok(shapes::merged(table, json!({ "is_run": source.is_run() })))
}

/// The entrants' Elo and tiers.
pub fn strengths(source: &Source, path: &[String]) -> Result<Value, ApiError> {
    Ok(shapes::strengths(&find(source, path)?))
}

/// The tournament's name, and its standings for a spreadsheet.
pub fn standings_csv(source: &Source, path: &[String]) -> Result<(Name, Vec<u8>), ApiError> {
    let record = find(source, path)?;
    let text = write_csv(&record).map_err(|_| ApiError::Failed)?;
    Ok((record.name, text))
}

fn write_csv(record: &TournamentRecord) -> io::Result<Vec<u8>> {
    // The last column is whatever else places go by.
    let (key, rows): (_, Vec<(Standing, Option<f64>)>) = match record.plan.kind {
        TournamentKind::Scheduled(plan) => {
            let format = format_of(plan);
            let (key, values) =
                format.tie_break(&record.results).unwrap_or(("tie_break", Vec::new()));
            let with_value = |(entrant, row): (usize, _)| (row, values.get(entrant).copied());
            (key, format.standings(&record.results).into_iter().map(with_value).collect())
        }
        TournamentKind::Ladder(_) => {
            let with_rating = |row: Standing| {
                let rating = row.rating.map(|rating| rating.points as f64);
                (row, rating)
            };
            ("rating", record.standings().into_iter().map(with_rating).collect())
        }
    };

    let columns = format!("place,name,points,games,wins,draws,losses,byes,forfeits,{key}");
    let mut csv = export::csv_writer(Vec::new(), &columns)?;
    for (row, value) in rows {
        let (score, byes) = (row.score, row.swiss.map_or(0, |swiss| swiss.byes));
        let results = (score.points(), score.games(), score.wins, score.draws, score.losses);
        let name = export::as_text(row.name.as_str());
        csv.serialize((row.place, name, results, byes, row.forfeits_in_words(), value))
            .map_err(export::io_error)?;
    }
    csv.into_inner().map_err(|error| error.into_error())
}

pub fn games(source: &Source, path: &[String], query: &Parameters) -> Result<Value, ApiError> {
    let record = find(source, path)?;
    let filter = GameFilter {
        from: query.from()?,
        tournament: Some(record.id),
        names: [query.player.clone(), query.opponent.clone()],
        ..GameFilter::default()
    };
    let mut list = with_running(source, &filter, |view| {
        let games = view.running_in(record.id).filter(|game| filter.has_names(&game.heading));
        games.take(PAGE_LENGTH).collect()
    })?;

    let mut unplayed = Vec::new();
    for (entrant, name) in record.results.entrants().iter().enumerate() {
        if let games @ 1.. = record.results.unplayed(entrant) {
            unplayed.push(json!({ "name": name, "games": games }));
        }
    }
    list["unplayed"] = unplayed.into();
    Ok(list)
}

fn find(source: &Source, path: &[String]) -> Result<TournamentRecord, ApiError> {
    let missing = || ApiError::NotFound("tournament");
    let name: Name = path.first().and_then(|name| name.parse().ok()).ok_or_else(missing)?;
    let id: Option<TournamentId> =
        path.get(1).map(|id| id.parse()).transpose().map_err(|_| missing())?;
    let is_named = |record: &&TournamentRecord| record.is_named(&name, id);
    if let Some(known) = source.server.look(|view| view.tournaments().find(is_named).cloned()) {
        return Ok(known);
    }
    let stored = |database: &Database| database.tournament(&name, id, Visibility::Public);
    source.server.read_store(stored)?.ok_or_else(missing)
}
