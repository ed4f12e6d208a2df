//! The files of a tournament that go to others: the report for everyone, and each student's feedback.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::feedback::{Feedback, REVIEWED_LOSSES};
use super::own_files::{FEEDBACK, PUBLIC};
use super::report::StandingRow;
use super::trial::SetAside;
use super::{Outcome, RunConfig};
use crate::arena::error::PRINTED;
use crate::arena::submissions::read_log;
use crate::model::Name;
use crate::rules::Mark;
use crate::store::Database;
use crate::tournament::TournamentId;
use crate::web::StaticReport;

/// For one game's review, and for all of them.
const MAX_REVIEW_TIME: Duration = Duration::from_millis(250);
const MAX_TIME_FOR_REVIEWS: Duration = Duration::from_secs(20);

/// An entry's forfeits, counted by what happened, where the standings know only the wire's reason.
type Forfeits = BTreeMap<String, u32>;

pub fn write(
    folder: &Path,
    config: &RunConfig,
    outcome: &Outcome,
    database: &Database,
    run: TournamentId,
) -> anyhow::Result<()> {
    let report = &outcome.report;
    let places: HashMap<&Name, usize> =
        report.players().map(|row| &row.standing.name).zip(0..).collect();
    let mut site = StaticReport::create(&folder.join(PUBLIC))?;
    let mut feedback: Vec<Feedback> =
        report.standings.iter().map(|_| Feedback::default()).collect();
    let mut forfeits = vec![Forfeits::new(); report.standings.len()];
    database.for_each_run_game(run, |stored, round, details| {
        let game = &stored.game.record;
        let [Some(&x), Some(&o)] = game.heading.names.each_ref().map(|name| places.get(name))
        else {
            return Ok(());
        };
        if !outcome.tally.schedule.has_round(round) {
            return Ok(());
        }
        feedback[x].add(game, &details, Mark::X);
        feedback[o].add(game, &details, Mark::O);
        for (row, mark) in [(x, Mark::X), (o, Mark::O)] {
            if let Some(cause) = details.forfeit_of(game, mark) {
                *forfeits[row].entry(cause.into()).or_default() += 1;
            }
        }
        anyhow::Ok(site.add_game([x, o], game, &details)?)
    })?;
    let standings: Vec<Value> = report
        .standings
        .iter()
        .zip(&forfeits)
        .map(|(row, forfeits)| public_row(row, forfeits))
        .collect();
    let summary = json!({ "finished": report.finished, "played": report.games_decided, "games": report.games_planned, "standings": standings });
    site.finish(config.plan.game.setup, summary)?;

    if config.is_class {
        write_feedback(&folder.join(FEEDBACK), config, outcome, &feedback)?;
    }
    Ok(())
}

/// Only numbers, names and kinds of trouble: a cause may quote a command, or whatever a program printed.
fn public_row(row: &StandingRow, forfeits: &Forfeits) -> Value {
    let troubles = row.troubles.iter().filter(|(kind, _)| *kind != PRINTED);
    let mut public = json!(row.standing);
    for (key, value) in [
        ("points", json!(row.points)),
        ("games", json!(row.games)),
        ("forfeits", json!(forfeits)),
        ("elo", json!(row.elo)),
        ("elo_margin", json!(row.elo_margin)),
        ("tier", json!(row.tier)),
        ("against", json!(row.against)),
        ("median_move_ms", json!(row.median_move_ms)),
        ("slowest_move_ms", json!(row.slowest_move_ms)),
        (
            "troubles",
            troubles.map(|(kind, trouble)| (kind.clone(), json!(trouble.count))).collect(),
        ),
        ("set_aside", json!(row.set_aside.as_ref().map(|why| &why.trouble.kind))),
    ] {
        public[key] = value;
    }
    public
}

fn write_feedback(
    folder: &Path,
    config: &RunConfig,
    Outcome { report, tally, .. }: &Outcome,
    feedback: &[Feedback],
) -> anyhow::Result<()> {
    // Somebody who has pressed Ctrl-C does not want to wait.
    let reviews = (REVIEWED_LOSSES * config.entries.len()) as u32;
    let review_time =
        tally.is_finished().then(|| MAX_REVIEW_TIME.min(MAX_TIME_FOR_REVIEWS / reviews));
    fs::create_dir_all(folder)?;
    for (row, feedback) in report.standings.iter().zip(feedback) {
        // There is nothing to tell a student whose work has not been tried.
        if row.set_aside.as_ref().is_some_and(SetAside::is_machines_fault) {
            continue;
        }
        let name = &row.standing.name;
        let Some(entry) =
            config.entries.iter().find(|entry| entry.name == *name && entry.house.is_none())
        else {
            continue;
        };
        let log = entry.submission.as_ref().and(entry.engine.workplace.folder()).map(read_log);
        fs::write(
            folder.join(format!("{name}.txt")),
            feedback.text(row, report, log.as_deref(), review_time)?,
        )?;
    }
    Ok(())
}
