//! The folder in which a run keeps its database, its standings, its games and each bot's standard error.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::TempDir;

use super::report::Report;
use crate::arena::program::Stderr;
use crate::model::{Name, Score, Standing};
use crate::store::StoredGame;
use crate::store::export::{self, GameRow};

const MAX_STDERR_BYTES: usize = 1024 * 1024;

pub enum RunFolder {
    Kept(PathBuf),
    /// Holds only the database, and goes with the run.
    Scratch(TempDir),
}

impl RunFolder {
    /// For a new run, in `out` if it is to be kept.
    pub fn create(out: Option<PathBuf>) -> anyhow::Result<RunFolder> {
        let Some(out) = out else {
            return Ok(RunFolder::Scratch(
                TempDir::new().context("cannot make a temporary folder")?,
            ));
        };
        let folder = RunFolder::Kept(out);
        let db = folder.database();
        ensure!(
            !db.exists(),
            "{} holds an earlier run; add --resume, or name another folder",
            db.display()
        );
        Ok(folder)
    }

    pub fn resume(out: PathBuf) -> anyhow::Result<RunFolder> {
        let folder = RunFolder::Kept(out);
        let db = folder.database();
        ensure!(db.exists(), "{} is not there, so there is nothing to resume", db.display());
        Ok(folder)
    }

    pub fn database(&self) -> PathBuf {
        let path = match self {
            RunFolder::Kept(path) => path,
            RunFolder::Scratch(folder) => folder.path(),
        };
        path.join("tournament.db")
    }

    /// Where this bot's standard error goes.
    pub fn stderr_of(&self, name: &Name) -> io::Result<Stderr> {
        let RunFolder::Kept(path) = self else { return Ok(Stderr::bounded(None, 0)) };
        let folder = path.join("stderr");
        fs::create_dir_all(&folder)?;
        let file =
            File::options().create(true).append(true).open(folder.join(format!("{name}.txt")))?;
        let room = MAX_STDERR_BYTES.saturating_sub(file.metadata()?.len() as usize);
        Ok(Stderr::bounded(Some(file), room))
    }

    pub fn write(&self, report: &Report, games: &[StoredGame]) -> anyhow::Result<()> {
        let RunFolder::Kept(path) = self else { return Ok(()) };
        let write = || {
            fs::write(path.join("standings.json"), serde_json::to_string_pretty(report)? + "\n")?;
            write_standings_csv(&path.join("standings.csv"), report)?;
            write_games(&path.join("games.jsonl"), games)
        };
        write().with_context(|| format!("cannot write in {}", path.display()))
    }
}

fn write_standings_csv(path: &Path, report: &Report) -> io::Result<()> {
    let columns = "place,name,points,games,wins,draws,losses,elo,elo_margin,forfeits";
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
        );
        csv.serialize(cells).map_err(export::io_error)?;
    }
    csv.flush()
}

fn write_games(path: &Path, games: &[StoredGame]) -> io::Result<()> {
    let mut lines = BufWriter::new(File::create(path)?);
    for game in games {
        GameRow::from(game).write_json(&mut lines)?;
    }
    lines.flush()
}
