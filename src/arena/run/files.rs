//! The folder in which a run keeps its database, its standings, its games and each bot's standard error.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Serialize;
use tempfile::TempDir;

use super::entry::Entry;
use super::report::Report;
use super::{Format, Outcome, RunConfig, hand_outs};
use crate::arena::program::Stderr;
use crate::arena::submissions::Student;
use crate::model::{Name, Score, Standing};
use crate::store::export::{self, GameRow};
use crate::store::{Database, GameDetails};
use crate::tournament::TournamentId;

pub const DATABASE_NAME: &str = "tournament.db";
const MAX_STDERR_BYTES: usize = 1024 * 1024;

pub struct RunFolder {
    /// `None` for a run that keeps nothing.
    path: Option<PathBuf>,
    /// Holds the builds and the games of such a run, for as long as it lasts.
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

    fn root(&self) -> Option<&Path> {
        self.path.as_deref().or(self.temporary.as_ref().map(TempDir::path))
    }

    pub fn database(&self) -> Option<PathBuf> {
        Some(self.root()?.join(DATABASE_NAME))
    }

    /// Where this student's submission is built.
    pub fn build_of(&self, name: &Name) -> io::Result<PathBuf> {
        let builds = self.root().ok_or(io::ErrorKind::NotFound)?.join("builds");
        fs::create_dir_all(&builds)?;
        // With an ending of its own, no folder is named as another's log is.
        Ok(builds.canonicalize()?.join(format!("{name}.build")))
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
        config: &RunConfig,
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
            write_standings_csv(&path.join("standings.csv"), &outcome.report, &config.entries)?;
            write_games(&path.join("games.jsonl"), database, run)?;
            match config.format {
                Format::RoundRobin => {
                    hand_outs::write(path, config, &outcome.report, database, run)
                }
                Format::Match(_) => Ok(()),
            }
        };
        write().with_context(|| format!("cannot write in {}", path.display()))
    }
}

fn write_json(path: &Path, report: &impl Serialize) -> io::Result<()> {
    fs::write(path, serde_json::to_string_pretty(report)? + "\n")
}

fn write_standings_csv(path: &Path, report: &Report, entries: &[Entry]) -> io::Result<()> {
    let levels: String =
        report.house.iter().map(|(level, _)| format!("score_against_{level},")).collect();
    let columns = format!(
        "place,name,points,games,wins,draws,losses,elo,elo_margin,forfeits,\
         tier,median_move_ms,slowest_move_ms,set_aside,{levels}source_name,source_id"
    );
    let mut csv = export::csv_writer(File::create(path)?, &columns)?;
    for row in &report.standings {
        let Standing { place, name, score: Score { wins, draws, losses }, .. } = &row.standing;
        let entry = entries.iter().find(|entry| entry.name == *name);
        let Student { name: source_name, id } =
            entry.map(|entry| entry.student.clone()).unwrap_or_default();
        let against_house = |(_, house): &(_, Name)| {
            Some((report.score_against(row, house)? * 1000.0).round() / 1000.0)
        };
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
        let scores: Vec<_> = report.house.iter().map(against_house).collect();
        let source = [source_name, id.unwrap_or_default()].map(|text| export::as_text(&text));
        csv.serialize((cells, scores, source)).map_err(export::io_error)?;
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
