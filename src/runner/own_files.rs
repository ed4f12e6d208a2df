//! Which files in a run's directory are the run's own. A run replaces or deletes no other file.
//!
//! The database lists the run's files. A report is written in a staging directory first, and then renamed into place.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::bail;
use sha2::{Digest, Sha256};

use super::Warning;
use crate::store::{Database, RunFiles};
use crate::sys;

/// The directory in which reports are written before they are put in place.
pub const STAGING: &str = "tournament.db.new";
pub const STDERR: &str = "stderr";
pub const BUILDS: &str = "builds";
/// The directory of the students' feedback.
pub const FEEDBACK: &str = "feedback";
/// The only directory that other users may read.
pub const PUBLIC: &str = "report";

/// The paths that a run will write, relative to its directory.
pub struct Wanted(pub Vec<String>);

impl Wanted {
    /// Refuses a directory in which any of these paths is somebody else's. An empty file may be replaced.
    pub fn ensure_free(&self, root: &Path, own: &RunFiles) -> anyhow::Result<()> {
        ensure_can_be_directory(root)?;
        let is_taken = |path: &&Path| {
            let whole = root.join(path);
            let is_blocked = whole.ancestors().skip(1).any(Path::is_file);
            is_blocked
                || whole.symlink_metadata().is_ok_and(|found| !found.is_file() || found.len() > 0)
        };
        let foreign = self.0.iter().filter(|path| !own.contains_key(*path));
        let taken: Vec<_> =
            foreign.map(Path::new).filter(is_taken).map(|path| root.join(path)).collect();
        if let Some(first) = taken.first() {
            let first = first.ancestors().find(|path| path.is_file()).unwrap_or(first);
            let more = match taken.len() - 1 {
                0 => String::new(),
                count => format!(" (and {count} more)"),
            };
            bail!(
                "{}{more} would be replaced, and was not made by this run. Move the file, or name another directory with --out",
                first.display()
            );
        }
        Ok(())
    }

    /// Lists the files that the run writes while it plays. Reports are listed as they are published.
    pub fn claim(&self, mut own: RunFiles, database: &mut Database) -> rusqlite::Result<()> {
        for path in self.0.iter().filter(|path| !is_report(path)) {
            own.insert(path.clone(), None);
        }
        database.set_run_files(&own)
    }
}

/// Refuses a results directory if a file is in its place, or in the place of a directory above it.
pub fn ensure_can_be_directory(path: &Path) -> anyhow::Result<()> {
    if let Some(file) = path.ancestors().find(|path| path.exists() && !path.is_dir()) {
        bail!(
            "{} is a file, so it cannot hold the results. Name a directory with --out",
            file.display()
        );
    }
    Ok(())
}

/// Removes the reports, because their games are about to be discarded.
pub fn withdraw_reports(
    root: &Path,
    database: &mut Database,
    warn: fn(Warning),
) -> anyhow::Result<()> {
    replace_reports(root, &[], database, warn)
}

/// Has `write` make the reports in an empty directory, and puts them in place of the earlier reports.
pub fn publish_reports(
    root: &Path,
    database: &mut Database,
    warn: fn(Warning),
    write: impl FnOnce(&Path, &Database) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let staging = root.join(STAGING);
    let _ = fs::remove_dir_all(&staging);
    sys::create_private_dir(&staging)?;
    let published = write(&staging, database)
        .and_then(|()| replace_reports(root, &files_under(&staging, "")?, database, warn));
    let _ = fs::remove_dir_all(&staging);
    published
}

fn replace_reports(
    root: &Path,
    staged: &[String],
    database: &mut Database,
    warn: fn(Warning),
) -> anyhow::Result<()> {
    let mut own = database.run_files()?;
    let earlier: Vec<String> = own.keys().filter(|path| is_report(path)).cloned().collect();
    for path in earlier.iter().chain(staged) {
        let Ok(found) = digest_of(&root.join(path)) else { continue };
        if own
            .get(path)
            .is_none_or(|written| written.as_ref().is_some_and(|written| *written != found))
        {
            let kept_as = keep_edited(&root.join(path))?;
            warn(Warning::EditedReport { path: root.join(path), kept_as });
        }
        own.insert(path.clone(), None);
    }
    // Until the last report is in place, each file may be the earlier report or the new report.
    own.extend(staged.iter().map(|path| (path.clone(), None)));
    database.set_run_files(&own)?;

    for path in earlier.iter().filter(|path| !staged.contains(path)) {
        match fs::remove_file(root.join(path)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => drop(own.remove(path)),
        }
    }
    for path in staged {
        let (source, target) = (root.join(STAGING).join(path), root.join(path));
        let folder = target.parent().unwrap_or(root);
        if Path::new(path).starts_with(PUBLIC) {
            fs::create_dir_all(folder)?;
        } else {
            sys::create_private_dir(folder)?;
            sys::make_private(&source)?;
        }
        own.insert(path.clone(), Some(digest_of(&source)?));
        fs::rename(source, target)?;
    }
    Ok(database.set_run_files(&own)?)
}

fn is_report(path: &str) -> bool {
    ![STAGING, STDERR, BUILDS].iter().any(|folder| Path::new(path).starts_with(folder))
}

/// Renames `standings.csv` to `standings.edited.csv`, or to `standings.edited-2.csv` if that is taken.
fn keep_edited(path: &Path) -> io::Result<PathBuf> {
    let extension = path.extension().unwrap_or_default().display();
    let mut kept = path.with_extension(format!("edited.{extension}"));
    for number in 2.. {
        if kept.symlink_metadata().is_err() {
            break;
        }
        kept = path.with_extension(format!("edited-{number}.{extension}"));
    }
    fs::rename(path, &kept)?;
    Ok(kept)
}

/// The files under `root`. The files of subdirectories come first, so that a page never comes before what it loads.
fn files_under(root: &Path, prefix: &str) -> io::Result<Vec<String>> {
    let (mut deeper, mut files) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(root.join(prefix))? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            deeper.extend(files_under(root, &format!("{path}/"))?);
        } else {
            files.push(path);
        }
    }
    Ok([deeper, files].concat())
}

/// The first half of a file's SHA-256, in hexadecimal.
pub fn digest_of(path: &Path) -> io::Result<String> {
    let (mut reader, mut hasher) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect())
}
