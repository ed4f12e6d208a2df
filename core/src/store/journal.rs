//! Where results and tournaments go while SQLite cannot write, so that nothing that players were told
//! is undone by a restart.
//!
//! The file holds numbered lines of JSON, and then zeros: room that is reserved for a full disk. The
//! database keeps the number of the last line that it has taken in.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::api::FinishedGame;
use super::columns::invalid;
use super::files;
use super::quota::Quotas;
use super::tournaments::TournamentRow;
use super::{Result, games};
use crate::model::notation::{CellList, parse_moves};
use crate::model::{Ending, GameHeading, GameId, GameRecord, Name, Pool};
use crate::sys::{self, FileId};
use crate::tournament::FixtureId;

/// Room for about 3,000 games on 3x3.
const RESERVED_BYTES: u64 = 512 * 1024;
/// Where the disk has room, the file grows up to this size.
const MAX_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JournalEntry {
    Game(UnratedGame),
    Tournament(TournamentRow),
}

/// A game whose players were told that it is not rated.
#[derive(Serialize, Deserialize)]
pub struct UnratedGame {
    id: u64,
    names: [Name; 2],
    pool: String,
    result: String,
    reason: String,
    moves: String,
    room: Option<Name>,
    /// Its tournament's id, and its fixture's number.
    fixture: Option<(u64, Option<usize>)>,
    is_durable: bool,
    given: usize,
}

pub struct Journal {
    path: PathBuf,
    /// `None` until it can be made.
    file: Option<File>,
    /// Where the next line goes.
    end: u64,
    last_number: i64,
    /// Whether anything may have been written since it was cleared.
    is_in_use: bool,
}

impl Journal {
    /// Starts the journal of `database` afresh. Its lines must have been replayed.
    pub fn start(database: &Path, sql: &Connection) -> Result<Journal> {
        let (path, last_number) = (path_of(database), last_taken_in(sql)?);
        let mut journal = Journal { path, file: None, end: 0, last_number, is_in_use: false };
        if let Err(error) = journal.reserve() {
            tracing::warn!(target: "noughts::store", %error, path = ?journal.path, "cannot reserve space for the journal, so rated results will have to wait if the disk fills up");
        }
        Ok(journal)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    /// Adds entries and syncs them to the disk.
    pub fn append(&mut self, entries: &[JournalEntry]) -> io::Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        self.is_in_use = true;
        let mut lines = Vec::new();
        for entry in entries {
            self.last_number += 1;
            serde_json::to_writer(&mut lines, &(self.last_number, entry))?;
            lines.push(b'\n');
        }

        if !self.is_in_place() {
            self.reserve()?;
        }
        let (start, end) = (self.end, self.end + lines.len() as u64);
        let mut file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        grow(file, end)?;
        file.seek(SeekFrom::Start(start))?;
        file.write_all(&lines)?;
        file.sync_data()?;
        self.end = end;
        Ok(())
    }

    /// Notes, in a transaction that holds all that the journal does, that no line of it is needed.
    pub fn note_taken_in(&self, sql: &Connection) -> Result<()> {
        set_last_taken_in(sql, self.last_number)
    }

    /// Makes all its room free again, once that transaction is on the disk.
    pub fn clear(&mut self) {
        self.is_in_use = false;
        // Lines that stay behind have numbers that the database knows, and are passed over.
        let _ = self.reserve();
    }

    /// Leaves the file with nothing but its reserve. Room that it has already is not given up.
    fn reserve(&mut self) -> io::Result<()> {
        self.end = 0;
        if !self.is_in_place() {
            self.file = Some(sys::open_private(File::options().write(true), &self.path)?);
            sys::sync_directory(self.path.parent().unwrap_or(Path::new("/")))?;
        }
        let mut file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        file.rewind()?;
        file.write_all(&vec![0; RESERVED_BYTES as usize])?;
        file.set_len(RESERVED_BYTES)?;
        file.sync_data()
    }

    fn is_in_place(&self) -> bool {
        self.file.as_ref().is_some_and(|file| FileId::is_at(file, &self.path))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.end == 0 && self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn path_of(database: &Path) -> PathBuf {
    files::sibling(database, ".unsaved")
}

/// Writes zeros, since a file that is only made longer has no room on the disk yet.
fn grow(mut file: &File, length: u64) -> io::Result<()> {
    if length > MAX_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let missing = length.saturating_sub(file.seek(SeekFrom::End(0))?);
    file.write_all(&vec![0; missing as usize])
}

/// The entries in the journal of `database`, each with its number.
pub fn read(database: &Path) -> io::Result<Vec<(i64, JournalEntry)>> {
    let bytes = match fs::read(path_of(database)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        bytes => bytes?,
    };
    // They end at the zeros, or at a line that was cut short and so was promised to nobody.
    let lines = bytes.split(|&byte| byte == b'\n');
    Ok(lines.map_while(|line| serde_json::from_slice(line).ok()).collect())
}

/// Saves the entries that the database has not taken in, and tells how many games were new.
pub fn replay(sql: &Connection, entries: &[(i64, JournalEntry)]) -> Result<usize> {
    let (mut last, mut games) = (last_taken_in(sql)?, Vec::new());
    for (number, entry) in entries {
        if *number <= last {
            continue;
        }
        last = *number;
        match entry {
            JournalEntry::Game(game) => games.push(Arc::new(game.load()?)),
            JournalEntry::Tournament(row) => row.save(sql)?,
        }
    }
    // The daemon's next write prunes to its own limit.
    let games = games::insert(sql, &games, &Quotas::of(u64::MAX))?;
    set_last_taken_in(sql, last)?;
    Ok(games)
}

pub fn last_taken_in(sql: &Connection) -> Result<i64> {
    sql.query_row("SELECT value FROM counters WHERE name = 'journal'", [], |row| row.get(0))
}

fn set_last_taken_in(sql: &Connection, number: i64) -> Result<()> {
    sql.execute("UPDATE counters SET value = ? WHERE name = 'journal'", [number]).map(drop)
}

impl From<&FinishedGame> for JournalEntry {
    fn from(
        FinishedGame { record, room, fixture, is_durable, given }: &FinishedGame,
    ) -> JournalEntry {
        JournalEntry::Game(UnratedGame {
            id: record.heading.id.number(),
            names: record.heading.names.clone(),
            pool: Pool(record.heading.setup).to_string(),
            result: record.ending.verdict.to_string(),
            reason: record.ending.reason.to_string(),
            moves: CellList(&record.moves).to_string(),
            room: room.clone(),
            fixture: fixture.map(|fixture| (fixture.tournament.number(), fixture.number)),
            is_durable: *is_durable,
            given: *given,
        })
    }
}

impl UnratedGame {
    fn load(&self) -> Result<FinishedGame> {
        let Pool(setup) = self.pool.parse().map_err(invalid)?;
        let id = GameId::from_number(self.id);
        let record = GameRecord {
            heading: GameHeading { id, names: self.names.clone(), setup },
            ending: Ending {
                verdict: self.result.parse().map_err(invalid)?,
                reason: self.reason.parse().map_err(invalid)?,
            },
            moves: parse_moves(&self.moves, None).map_err(invalid)?,
            rated: false,
        };
        let fixture = self.fixture.map(|(tournament, number)| FixtureId {
            tournament: GameId::from_number(tournament),
            number,
        });
        Ok(FinishedGame {
            record,
            room: self.room.clone(),
            fixture,
            is_durable: self.is_durable,
            given: self.given,
        })
    }
}
