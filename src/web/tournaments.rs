//! Tournaments, found in the hub, which has the latest of each, or else in the store.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::game_lists::{self, PAGE_LENGTH, Parameters, page};
use super::shapes;
use super::source::{ApiError, Source};
use crate::model::Name;
use crate::rules::Mark;
use crate::store::{Database, Visibility};
use crate::tournament::{TournamentId, TournamentRecord, TournamentSummary};

/// All of them, newest first. The first page begins with every one that is unfinished.
pub fn list(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    let before = query.from()?;
    let known: Vec<_> =
        source.server.look(|view| view.tournaments().map(TournamentRecord::summary).collect());
    let (mut over, unfinished): (Vec<_>, Vec<_>) =
        known.into_iter().partition(|summary| summary.state.is_over());

    let count = PAGE_LENGTH + 1 + unfinished.len();
    over.extend(
        source
            .server
            .read_store(|database| database.tournaments(before, Visibility::Public, count))?,
    );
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

/// What the front page has of [`list`]. It does without the store's while that cannot be read.
pub fn latest(source: &Source) -> Value {
    match list(source, &Parameters::default()) {
        Ok(mut list) => list["tournaments"].take(),
        Err(_) => {
            let known: Vec<_> = source
                .server
                .look(|view| view.tournaments().map(TournamentRecord::summary).collect());
            known.iter().map(shapes::tournament_summary).collect()
        }
    }
}

/// `path` is a name, and perhaps an id.
pub fn one(source: &Source, path: &[String]) -> Result<Value, ApiError> {
    let record = find(source, path)?;
    let mut table = shapes::tournament(&record);
    table["is_run"] = source.is_run().into();
    if source.is_run() {
        // The standings do without the causes while the run's database cannot be read.
        let causes =
            source.read_games(|database| causes_of_forfeits(database, &record)).unwrap_or_default();
        for (index, causes) in causes.iter().enumerate() {
            table["standings"][index]["causes"] = json!(causes);
        }
    }
    Ok(table)
}

/// For each row of a run's standings, how many games it forfeited for each cause. The hub sees
/// only that a program has left, and the run's database knows that it crashed.
fn causes_of_forfeits(
    database: &Database,
    run: &TournamentRecord,
) -> rusqlite::Result<Vec<BTreeMap<String, u32>>> {
    let standings = run.standings();
    let row_of = |name: &Name| standings.iter().position(|standing| standing.name == *name);
    let mut reasons = BTreeSet::new();
    for standing in &standings {
        reasons.extend(standing.forfeits.keys().copied());
    }

    let mut causes = vec![BTreeMap::new(); standings.len()];
    for reason in reasons {
        database.for_each_run_game_ended_by(run.id, run.plan.games, reason, |game, details| {
            // The games of an entry that is set aside stay on disk, and count for nobody.
            let [Some(x), Some(o)] = game.heading.names.each_ref().map(row_of) else { return };
            for (mark, row) in [(Mark::X, x), (Mark::O, o)] {
                if let Some(cause) = details.forfeit_of(game, mark) {
                    *causes[row].entry(cause.to_string()).or_default() += 1;
                }
            }
        })?;
    }
    Ok(causes)
}

pub fn games(source: &Source, path: &[String], query: &Parameters) -> Result<Value, ApiError> {
    let record = find(source, path)?;
    let mut list = game_lists::of_tournament(source, query, &record.summary())?;
    let crosstable = record.results.crosstable();
    let counts = crosstable
        .names()
        .iter()
        .zip(0..)
        .map(|(name, entrant)| (name, crosstable.unplayed(entrant)));
    list["unplayed"] = counts
        .filter(|&(_, games)| games > 0)
        .map(|(name, games)| json!({ "name": name, "games": games }))
        .collect();
    Ok(list)
}

fn find(source: &Source, path: &[String]) -> Result<TournamentRecord, ApiError> {
    let missing = || ApiError::NotFound("tournament");
    let name: Name = path.first().and_then(|name| name.parse().ok()).ok_or_else(missing)?;
    let id: Option<TournamentId> =
        path.get(1).map(|id| id.parse()).transpose().map_err(|_| missing())?;
    let known = source.server.look(|view| {
        view.tournaments()
            .find(|record| record.is_named(&name, id))
            .map(TournamentRecord::with_totals_only)
    });
    match known {
        Some(record) => Ok(record),
        None => source
            .server
            .read_store(|database| database.tournament(&name, id, Visibility::Public))?
            .ok_or_else(missing),
    }
}
