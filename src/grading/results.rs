//! The directory in which `noughts grade` keeps its grades, and writes the marks and the feedback.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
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
    _temporary: Option<TempDir>,
}

impl GradeDirectory {
    /// A directory that is removed when the run ends.
    pub fn temporary() -> anyhow::Result<GradeDirectory> {
        let directory =
            sys::private_temp_dir().context("cannot write in the temporary directory")?;
        let (path, database) =
            (directory.path().into(), open_database(&directory.path().join(DATABASE_NAME))?);
        Ok(GradeDirectory { path, database, _temporary: Some(directory) })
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
                "{} holds earlier marks. Add --resume, or name another directory",
                path.display()
            );
        } else {
            wanted.ensure_free(path, &RunFiles::new())?;
            if is_resumed {
                warn(Warning::NothingToResume(db.clone()));
            }
            fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))?;
        }

        let mut database = open_database(&db)?;
        let own = database.run_files()?;
        wanted.ensure_free(path, &own)?;
        wanted.claim(own, &mut database)?;
        Ok(GradeDirectory { path: path.into(), database, _temporary: None })
    }

    /// The grades that earlier runs have saved, each with its key.
    pub fn grades(&self) -> anyhow::Result<Vec<(String, Grade)>> {
        self.database.run_grades().map_err(|error| anyhow!("cannot read {DATABASE_NAME}: {error}"))
    }

    /// Keeps a grade, and what its check has found, for later runs. A fault of this machine is not
    /// kept, so that it never costs a student an earlier grade.
    pub fn save(&mut self, grade: &Grade, findings: &str) -> anyhow::Result<()> {
        if grade.is_machines_fault() {
            return Ok(());
        }
        self.database.set_run_grade(&key_of(&grade.students), grade, findings).map_err(|error| {
            anyhow!(
                "cannot write in {}: {error}. Make room on that disk, and add --resume",
                self.path.display()
            )
        })
    }

    /// The feedback for the student of `row`.
    pub fn feedback(&self, class: &Class, row: &MarkRow) -> anyhow::Result<String> {
        feedback(&self.database, class, row)
    }

    /// Writes the marks, the feedback and any `gradebook`, in place of the earlier files. Returns
    /// the students whose feedback the course system cannot take in a zip file, if it takes any.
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
        let cannot = || {
            format!(
                "cannot write in {}. The grades are kept: fix that, and add --resume",
                self.path.display()
            )
        };
        published.with_context(cannot).map(|()| unzipped)
    }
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
