//! What a run was played with and what it has written, which the next run on its folder must respect.

use std::collections::{BTreeMap, HashMap};

use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Result;
use super::columns::{self, Text, text, to_json};
use super::database::{Database, Durability};
use crate::model::Name;
use crate::model::notation::CellList;
use crate::rules::Cell;

/// What an entry's games were played with.
#[derive(Clone, PartialEq)]
pub struct EntryRecord {
    pub command: String,
    /// `None` if the games were played by a release that took no fingerprints.
    pub fingerprint: Option<Fingerprint>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The settings by their flags. A flag that is not set is left out.
    pub settings: BTreeMap<String, String>,
    /// Each file's digest, by its path from the folder in which the entry runs.
    pub files: BTreeMap<String, String>,
}

/// Paths within the run's folder. A report that has been written whole has its digest.
pub type RunFiles = BTreeMap<String, Option<String>>;

impl Database {
    pub fn run_entries(&self) -> Result<HashMap<Name, EntryRecord>> {
        let mut select = self.sql.prepare(
            "SELECT name, command, coalesce(fingerprint_json, 'null') AS fingerprint FROM run_entries",
        )?;
        let rows = select.query_map([], |row| {
            let (command, fingerprint) = (row.get("command")?, columns::json(row, "fingerprint")?);
            Ok((text(row, "name")?, EntryRecord { command, fingerprint }))
        })?;
        rows.collect()
    }

    pub fn note_run_entries(&mut self, entries: &[(Name, EntryRecord)]) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            let mut insert = sql.prepare("INSERT OR REPLACE INTO run_entries VALUES (?, ?, ?)")?;
            for (name, EntryRecord { command, fingerprint }) in entries {
                insert.execute(params![
                    name,
                    command,
                    fingerprint.as_ref().map(to_json).transpose()?
                ])?;
            }
            Ok(())
        })
    }

    /// Empty unless they were listed.
    pub fn run_openings(&self) -> Result<Vec<Vec<Cell>>> {
        self.sql
            .prepare("SELECT * FROM run_openings ORDER BY number")?
            .query_map([], columns::moves)?
            .collect()
    }

    pub fn set_run_openings(&mut self, openings: &[Vec<Cell>]) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            sql.execute("DELETE FROM run_openings", [])?;
            let mut insert = sql.prepare("INSERT INTO run_openings VALUES (NULL, ?)")?;
            for moves in openings {
                insert.execute([Text(CellList(moves))])?;
            }
            Ok(())
        })
    }

    /// The flags that named the run's entries and its terms.
    pub fn run_flags(&self) -> Result<Vec<String>> {
        let mut select = self.sql.prepare("SELECT flag FROM run_flags ORDER BY number")?;
        select.query_map([], |row| row.get(0))?.collect()
    }

    /// Replaces the flags that are kept for a final.
    pub fn set_run_flags(&mut self, flags: &[String]) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            sql.execute("DELETE FROM run_flags", [])?;
            let mut insert = sql.prepare("INSERT INTO run_flags VALUES (NULL, ?)")?;
            flags.iter().try_for_each(|flag| insert.execute([flag]).map(drop))
        })
    }

    /// If this is the database of a shard, its number and the number of shards.
    pub fn run_shard(&self) -> Result<Option<[usize; 2]>> {
        let counter = |name: &str| {
            let select = "SELECT value FROM counters WHERE name = ?";
            self.sql.query_row(select, [name], |row| row.get::<_, u16>(0)).optional()
        };
        let found = counter("shard")?.zip(counter("shards")?);
        Ok(found.map(|(number, count)| [number.into(), count.into()]))
    }

    /// Makes this the database of the shard with this number, of so many shards.
    pub fn set_run_shard(&mut self, [number, count]: [usize; 2]) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            let insert = "INSERT OR REPLACE INTO counters VALUES ('shard', ?), ('shards', ?)";
            sql.execute(insert, [number as i64, count as i64]).map(drop)
        })
    }

    /// The shards whose games the run has taken, by the digests of those games.
    pub fn gathered_shards(&self) -> Result<HashMap<String, String>> {
        let mut select = self.sql.prepare("SELECT digest, shard FROM run_gathered")?;
        select.query_map([], |row| row.try_into())?.collect()
    }

    /// Notes that the run has taken the games with this digest from a shard.
    pub fn note_gathered_shard(&mut self, digest: &str, shard: &str) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            sql.execute("INSERT OR REPLACE INTO run_gathered VALUES (?, ?)", [digest, shard])
                .map(drop)
        })
    }

    /// Each student's grade, as it was saved.
    pub fn run_grades<T: DeserializeOwned>(&self) -> Result<Vec<(String, T)>> {
        let mut select = self.sql.prepare("SELECT student, grade_json FROM run_grades")?;
        let rows = select
            .query_map([], |row| Ok((row.get("student")?, columns::json(row, "grade_json")?)));
        rows?.collect()
    }

    /// The feedback that was saved with a student's grade.
    pub fn run_feedback(&self, student: &str) -> Result<String> {
        let select = "SELECT feedback FROM run_grades WHERE student = ?";
        self.sql.query_row(select, [student], |row| row.get(0))
    }

    /// Saves a student's grade, in place of any earlier grade.
    pub fn set_run_grade(
        &mut self,
        student: &str,
        grade: &impl Serialize,
        feedback: &str,
    ) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            let insert = "INSERT OR REPLACE INTO run_grades VALUES (?, ?, ?)";
            sql.execute(insert, params![student, to_json(grade)?, feedback]).map(drop)
        })
    }

    pub fn run_files(&self) -> Result<RunFiles> {
        let mut select = self.sql.prepare("SELECT path, digest FROM run_files")?;
        select.query_map([], |row| row.try_into())?.collect()
    }

    pub fn set_run_files(&mut self, files: &RunFiles) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            sql.execute("DELETE FROM run_files", [])?;
            let mut insert = sql.prepare("INSERT INTO run_files VALUES (?, ?)")?;
            for (path, digest) in files {
                insert.execute(params![path, digest])?;
            }
            Ok(())
        })
    }
}
