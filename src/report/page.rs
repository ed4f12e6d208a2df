//! A tournament as a page that anybody may see.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::standings::{EntryRow, TournamentReport};
use crate::failure::FailureKind;
use crate::runner::{Run, StoredGames};
use crate::web::StaticReport;

/// Writes the page and its games in `folder`.
pub fn write(
    folder: &Path,
    run: &Run,
    report: &TournamentReport,
    games: &StoredGames,
) -> anyhow::Result<()> {
    let mut site = StaticReport::create(folder)?;
    report.for_each_game(games, |rows, game, details| Ok(site.add_game(rows, game, details)?))?;
    let summary = json!({
        "finished": report.finished,
        "kind": report.format.name(),
        "rounds": report.rounds,
        "challenger": report.challenger,
        "played": report.games_decided,
        "games": report.games_planned,
        "standings": report.standings.iter().map(public_row).collect::<Value>(),
    });
    Ok(site.finish(run.config.plan.game.setup, summary)?)
}

/// Only numbers, names and kinds of failure. A cause may quote a command, or whatever a program printed.
fn public_row(row: &EntryRow) -> Value {
    let failures = row.failures.iter().filter(|(kind, _)| **kind != FailureKind::Printed);
    let failures: BTreeMap<_, _> = failures.map(|(kind, failure)| (kind, failure.count)).collect();
    let mut public = json!(row.standing);
    for (key, value) in [
        ("points", json!(row.points)),
        ("games", json!(row.games)),
        ("forfeits", json!(row.forfeits)),
        ("elo", json!(row.elo)),
        ("elo_margin", json!(row.elo_margin)),
        ("tier", json!(row.tier)),
        ("against", json!(row.against)),
        ("median_move_ms", json!(row.median_move_ms)),
        ("slowest_move_ms", json!(row.slowest_move_ms)),
        ("troubles", json!(failures)),
        ("set_aside", json!(row.set_aside.as_ref().map(|why| why.failure.kind))),
    ] {
        public[key] = value;
    }
    for (key, value) in &row.tie_break {
        public[key] = json!(value);
    }
    public
}
