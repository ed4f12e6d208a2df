//! The directory in which `noughts grade` keeps its grades, and writes the marks and the feedback.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::class::{Class, GradeStage};
use super::feedback::feedback_for;
use super::grade::{Grade, key_of};
use super::marks::{MarkRow, MarkTable};
use crate::runner::{
    FEEDBACK, STAGING, Wanted, Warning, feedback_path, open_database, publish_reports,
};
use crate::store::{Database, RunFiles};
use crate::sys;

const DATABASE_NAME: &str = "grading.db";
const MARKS_CSV: &str = "marks.csv";
const FEEDBACK_ZIP: &str = "feedback.zip";
/// The copy of the teacher's gradebook.
pub const GRADEBOOK_CSV: &str = "gradebook.csv";

/// Where a class's grades are kept. The open database keeps other runs out.
pub struct GradeDirectory {
    path: PathBuf,
    database: Database,
    temporary: Option<TempDir>,
}

impl GradeDirectory {
    /// A directory that is removed when the run ends.
    pub fn temporary() -> anyhow::Result<GradeDirectory> {
        let directory =
            sys::private_temp_dir().map_err(|error| {
                anyhow!(
                    "cannot write in the temporary directory: {error}. Set TMPDIR to a directory that you can write in"
                )
            })?;
        let (path, database) =
            (directory.path().into(), open_database(&directory.path().join(DATABASE_NAME))?);
        Ok(GradeDirectory { path, database, temporary: Some(directory) })
    }

    /// Takes a directory for the grades of `class`, unless that would replace somebody's file.
    pub fn open(
        path: &Path,
        is_resumed: bool,
        class: &Class,
        warn: fn(Warning),
    ) -> anyhow::Result<GradeDirectory> {
        let names = class.records.iter().flat_map(|record| &record.names);
        let mut paths: Vec<_> = names.map(feedback_path).collect();
        paths.extend([MARKS_CSV, FEEDBACK_ZIP, GRADEBOOK_CSV, STAGING].map(String::from));
        let (wanted, db) = (Wanted(paths), path.join(DATABASE_NAME));
        if db.exists() {
            ensure!(
                is_resumed,
                "{} already contains marks. Add --resume to keep them and grade the rest, or name another directory with --out",
                path.display()
            );
        } else {
            wanted.ensure_free(path, &RunFiles::new())?;
            if is_resumed {
                warn(Warning::NothingToResume(db.clone()));
            }
            fs::create_dir_all(path).map_err(|error| {
                anyhow!(
                    "cannot create the directory {}: {error}. Name another directory with --out",
                    path.display()
                )
            })?;
        }

        let mut database = open_database(&db)?;
        let own = database.run_files().map_err(|error| unreadable(path, error))?;
        wanted.ensure_free(path, &own)?;
        wanted.claim(own, &mut database).map_err(|error| {
            anyhow!(
                "cannot write {}: {error}. Check the free disk space, or name another directory with --out",
                db.display()
            )
        })?;
        Ok(GradeDirectory { path: path.into(), database, temporary: None })
    }

    /// The grades that earlier runs have saved, each with its key.
    pub fn grades(&self) -> anyhow::Result<Vec<(String, Grade)>> {
        self.database.run_grades().map_err(|error| unreadable(&self.path, error))
    }

    /// Keeps a grade, and what its check has found, for later runs. A fault of this machine is not
    /// kept, so that it never costs a student an earlier grade.
    pub fn save(&mut self, grade: &Grade, findings: &str) -> anyhow::Result<()> {
        if grade.is_machines_fault() {
            return Ok(());
        }
        let advice = match self.temporary {
            Some(_) => "Free some space on that disk, or set TMPDIR to another directory",
            None => "Free some space on that disk, then run the command again with --resume",
        };
        self.database
            .set_run_grade(&key_of(&grade.students), grade, findings)
            .map_err(|error| anyhow!("cannot write in {}: {error}. {advice}", self.path.display()))
    }

    /// The feedback for the student of `row`.
    pub fn feedback(&self, class: &Class, row: &MarkRow) -> anyhow::Result<String> {
        feedback(&self.database, class, row)
    }

    /// Writes the marks, the feedback and any `gradebook`, in place of the earlier files. Returns
    /// the students who are left out of `feedback.zip`, or `None` if no zip file is written.
    pub fn publish(
        &mut self,
        class: &Class,
        table: &MarkTable,
        gradebook: Option<&[u8]>,
        warn: fn(Warning),
    ) -> anyhow::Result<Option<Vec<String>>> {
        let mut unzipped = None;
        let published =
            publish_reports(&self.path, &mut self.database, warn, |staging, database| {
                table.write_csv(BufWriter::new(File::create(staging.join(MARKS_CSV))?))?;
                if let Some(bytes) = gradebook {
                    fs::write(staging.join(GRADEBOOK_CSV), bytes)?;
                }
                fs::create_dir(staging.join(FEEDBACK))?;
                for row in &table.students {
                    fs::write(
                        staging.join(feedback_path(&row.name)),
                        feedback(database, class, row)?,
                    )?;
                }
                if class.download.hand_ins.iter().any(|hand_in| hand_in.feedback_path.is_some()) {
                    unzipped = Some(zip_feedback(staging, class, table)?);
                }
                Ok(())
            });
        let cannot = |error| {
            anyhow!(
                "cannot write the results in {}: {error:#}. The marks so far are saved. Fix the error, then run the command again with --resume",
                self.path.display()
            )
        };
        published.map_err(cannot).map(|()| unzipped)
    }
}

fn unreadable(directory: &Path, error: impl Display) -> anyhow::Error {
    anyhow!(
        "cannot read the earlier marks in {}: {error}. To grade the class again, name another directory with --out",
        directory.join(DATABASE_NAME).display()
    )
}

fn feedback(database: &Database, class: &Class, row: &MarkRow) -> anyhow::Result<String> {
    let record = &class.records[row.record];
    let findings = match record.stage {
        GradeStage::Listed => String::new(),
        _ if record.grade.is_machines_fault() => String::new(),
        _ => database.run_feedback(&key_of(&record.grade.students))?,
    };
    Ok(feedback_for(row, record, &findings))
}

/// Returns the students who have no place in the zip file.
fn zip_feedback(staging: &Path, class: &Class, table: &MarkTable) -> anyhow::Result<Vec<String>> {
    let mut zip = zip::ZipWriter::new(BufWriter::new(File::create(staging.join(FEEDBACK_ZIP))?));
    let (mut paths, mut left_out) = (std::collections::HashSet::new(), Vec::new());
    for row in &table.students {
        let path = class.download.hand_ins.get(row.record).and_then(|it| it.feedback_path.as_ref());
        match path.filter(|&path| paths.insert(path)) {
            Some(path) => {
                zip.start_file(path, SimpleFileOptions::default())?;
                zip.write_all(&fs::read(staging.join(feedback_path(&row.name)))?)?;
            }
            None => left_out.push(row.name.to_string()),
        }
    }
    zip.finish()?.flush()?;
    Ok(left_out)
}
