//! What a run was played with and what it has written, which the next run on its folder must respect.

use std::collections::{BTreeMap, HashMap};

use rusqlite::params;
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
