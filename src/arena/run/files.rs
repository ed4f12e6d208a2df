//! The folder in which a run keeps its database, its standings, its games and each bot's standard error.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Serialize;
use tempfile::TempDir;

use super::Outcome;
use super::report::Report;
use crate::arena::program::Stderr;
use crate::model::{Name, Score, Standing};
use crate::store::export::{self, GameRow};
use crate::store::{Database, GameDetails};
use crate::tournament::TournamentId;

pub const DATABASE_NAME: &str = "tournament.db";
const MAX_STDERR_BYTES: usize = 1024 * 1024;

pub struct RunFolder {
    /// `None` for a run that keeps nothing.
    path: Option<PathBuf>,
    /// Holds the games of such a run for as long as a page shows them.
    temporary: Option<TempDir>,
}

/// A line of `games.jsonl`.
#[derive(Serialize)]
struct GameLine {
    #[serde(flatten)]
    game: GameRow,
    round: usize,
    #[serde(flatten)]
    details: GameDetails,
}

impl RunFolder {
    pub fn none() -> RunFolder {
        RunFolder { path: None, temporary: None }
    }

    pub fn temporary() -> io::Result<RunFolder> {
        Ok(RunFolder { path: None, temporary: Some(TempDir::new()?) })
    }

    /// A run that is resumed may have been stopped before it had made anything.
    pub fn open(path: PathBuf, is_resumed: bool) -> anyhow::Result<RunFolder> {
        let folder = RunFolder { path: Some(path), temporary: None };
        if let Some(db) = folder.database() {
            ensure!(
                is_resumed || !db.exists(),
                "{} holds an earlier run; add --resume, with --redo NAME for a bot that has changed, or name another folder",
                db.display()
            );
            if is_resumed && !db.exists() {
                let _ = writeln!(
                    io::stderr(),
                    "noughts: {} is not there, so this run starts from nothing",
                    db.display()
                );
            }
        }
        Ok(folder)
    }

    pub fn database(&self) -> Option<PathBuf> {
        let folder = self.path.as_deref().or(self.temporary.as_ref().map(TempDir::path))?;
        Some(folder.join(DATABASE_NAME))
    }

    /// Where this bot's standard error goes.
    pub fn stderr_of(&self, name: &Name) -> io::Result<Stderr> {
        let Some(path) = &self.path else { return Ok(Stderr::bounded(None, 0)) };
        let folder = path.join("stderr");
        fs::create_dir_all(&folder)?;
        let file =
            File::options().create(true).append(true).open(folder.join(format!("{name}.txt")))?;
        let room = MAX_STDERR_BYTES.saturating_sub(file.metadata()?.len() as usize);
        Ok(Stderr::bounded(Some(file), room))
    }

    pub(super) fn write(
        &self,
        outcome: &Outcome,
        database: &Database,
        run: TournamentId,
    ) -> anyhow::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let write = || {
            write_json(&path.join("standings.json"), &outcome.report)?;
            if let Some(report) = outcome.as_match() {
                write_json(&path.join("match.json"), &report)?;
            }
            write_standings_csv(&path.join("standings.csv"), &outcome.report)?;
            write_games(&path.join("games.jsonl"), database, run)
        };
        write().with_context(|| format!("cannot write in {}", path.display()))
    }
}

fn write_json(path: &Path, report: &impl Serialize) -> io::Result<()> {
    fs::write(path, serde_json::to_string_pretty(report)? + "\n")
}

fn write_standings_csv(path: &Path, report: &Report) -> io::Result<()> {
    let columns = "place,name,points,games,wins,draws,losses,elo,elo_margin,forfeits,\
                   tier,median_move_ms,slowest_move_ms,set_aside";
    let mut csv = export::csv_writer(File::create(path)?, columns)?;
    for row in &report.standings {
        let Standing { place, name, score: Score { wins, draws, losses }, .. } = &row.standing;
        let (name, forfeits) = (export::as_text(name.as_str()), row.standing.forfeits_in_words());
        let cells = (
            place,
            name,
            row.points,
            row.games,
            wins,
            draws,
            losses,
            row.elo,
            row.elo_margin,
            forfeits,
            row.tier,
            row.median_move_ms,
            row.slowest_move_ms,
            row.set_aside.as_ref().map(|why| export::as_text(&why.trouble.cause)),
        );
        csv.serialize(cells).map_err(export::io_error)?;
    }
    csv.flush()
}

fn write_games(path: &Path, database: &Database, run: TournamentId) -> anyhow::Result<()> {
    let mut lines = BufWriter::new(File::create(path)?);
    database.for_each_run_game(run, |game, round, details| {
        serde_json::to_writer(
            &mut lines,
            &GameLine { game: GameRow::from(&game), round, details },
        )?;
        anyhow::Ok(lines.write_all(b"\n")?)
    })?;
    Ok(lines.flush()?)
}
