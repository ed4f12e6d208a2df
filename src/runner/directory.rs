//! The directory in which a run keeps its database, its reports, its builds and each bot's standard error.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fmt, fs, io};

use anyhow::{anyhow, ensure};
use tempfile::TempDir;

use super::own_files::{self, BUILDS, FEEDBACK, PUBLIC, STAGING, STDERR, Wanted};
use super::roster::Roster;
use super::{Contest, Entry, RunError, Shard, Warning};
use crate::model::Name;
use crate::program::{Stderr, Workplace};
use crate::project::BESIDE_BUILD;
use crate::store::{Database, OpenMode, RunFiles, Visibility};
use crate::sys;

/// The file of a run's games.
pub const DATABASE_NAME: &str = "tournament.db";
/// The report as JSON.
pub const STANDINGS_JSON: &str = "standings.json";
/// The report for a spreadsheet.
pub const STANDINGS_CSV: &str = "standings.csv";
/// The verdict of a match.
pub const MATCH_JSON: &str = "match.json";
/// Every game, one on each line.
pub const GAMES_JSONL: &str = "games.jsonl";
/// The directory that holds a directory for each shard.
const SHARDS: &str = "shards";
const MAX_STDERR_BYTES: usize = 1024 * 1024;
const CHECK_DISK: &str = "Check the permissions and the free space on the disk";
const RESUME: &str = "run the same command with --resume";

/// Where a run keeps its files. By default it keeps none.
#[derive(Default)]
pub struct RunDirectory {
    /// The directory that the user has named.
    out: Option<PathBuf>,
    /// Where the run writes. That is `out`, or a shard's own directory within it.
    path: Option<PathBuf>,
    /// The open database keeps other runs out. The run takes it as it begins.
    pub(super) database: Option<Database>,
    /// Holds the builds and the games of a run that keeps nothing, for as long as the run lasts.
    temporary: Option<TempDir>,
}

impl RunDirectory {
    /// A directory that is removed when the run ends.
    pub fn temporary() -> anyhow::Result<RunDirectory> {
        let folder = sys::private_temp_dir().map_err(|error| {
            anyhow!(
                "cannot write in the temporary directory {}: {}. Name a results directory with --out",
                env::temp_dir().display(),
                error.kind()
            )
        })?;
        let database = Some(open_database(&folder.path().join(DATABASE_NAME))?);
        Ok(RunDirectory { out: None, path: None, database, temporary: Some(folder) })
    }

    /// Takes a directory for a run of this `roster`, unless the run would replace somebody's file.
    pub fn open(
        path: PathBuf,
        is_resumed: bool,
        roster: &Roster,
        contest: Contest,
        warn: fn(Warning),
    ) -> anyhow::Result<RunDirectory> {
        let db = path.join(DATABASE_NAME);
        RunDirectory::claim(path, is_resumed, &wanted_by(roster, contest), warn)
            .map_err(|error| explain_store_error(error, &db, true))
    }

    fn claim(
        path: PathBuf,
        is_resumed: bool,
        wanted: &Wanted,
        warn: fn(Warning),
    ) -> anyhow::Result<RunDirectory> {
        let db = path.join(DATABASE_NAME);
        if db.exists() {
            ensure!(
                is_resumed,
                "{} holds an earlier run. To continue that run, add --resume. To start a new run, name another directory with --out",
                path.display()
            );
        } else {
            wanted.ensure_free(&path, &RunFiles::new())?;
            let has_shards =
                shard_directories(&path)?.iter().any(|it| it.join(DATABASE_NAME).exists());
            ensure!(
                is_resumed || !has_shards,
                "{} holds the shards of a run. Either add --resume to gather them, or name another directory with --out",
                path.display()
            );
            // A run may have been stopped before it had made anything.
            if is_resumed && !has_shards {
                warn(Warning::NothingToResume(db.clone()));
            }
            fs::create_dir_all(&path).map_err(|error| cannot_write(&path, error))?;
        }

        let last_written = modified(&db);
        let mut database = open_database(&db)?;
        ensure!(
            database.run_shard()?.is_none(),
            "{} is the directory of a single shard. To gather the shards, use the same --out that the shards used",
            path.display()
        );
        let mut own = database.run_files()?;
        if own.is_empty() && !database.tournaments(None, Visibility::All, 1)?.is_empty() {
            own = adopt(&path, wanted, &database, last_written)?;
        }
        wanted.ensure_free(&path, &own)?;
        wanted.claim(own, &mut database)?;
        let (out, path) = (Some(path.clone()), Some(path));
        Ok(RunDirectory { out, path, database: Some(database), temporary: None })
    }

    /// Takes the directory of one shard within `out`, with any games that the shard has played before.
    pub fn open_shard(out: PathBuf, shard: Shard) -> anyhow::Result<RunDirectory> {
        let path = out.join(SHARDS).join(shard.directory_name());
        own_files::ensure_can_be_directory(&path)?;
        fs::create_dir_all(&out)
            .and_then(|()| sys::create_private_dir(&path))
            .map_err(|error| cannot_write(&path, error))?;
        let db = path.join(DATABASE_NAME);
        let mut database = open_database(&db)?;
        database
            .set_run_shard([shard.number, shard.count])
            .map_err(|error| explain_store_error(error.into(), &db, true))?;
        Ok(RunDirectory {
            out: Some(out),
            path: Some(path),
            database: Some(database),
            temporary: None,
        })
    }

    /// The directory that the user has named.
    pub(super) fn out(&self) -> Option<&Path> {
        self.out.as_deref()
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    fn root(&self) -> Option<&Path> {
        self.path().or(self.temporary.as_ref().map(TempDir::path))
    }

    /// Where the run's database is, if it has a database.
    pub fn database_path(&self) -> Option<PathBuf> {
        Some(self.root()?.join(DATABASE_NAME))
    }

    /// Gives each entry its place for standard error, and each project the place of its build.
    pub fn assign_paths(&self, entries: &mut [Entry]) -> anyhow::Result<()> {
        let failed = |directory: &str, error: io::Error| {
            cannot_write(&self.root().unwrap_or(Path::new("")).join(directory), error)
        };
        for entry in entries {
            entry.program.stderr =
                self.stderr_of(&entry.name).map_err(|error| failed(STDERR, error))?;
            if entry.project().is_some() {
                let build = self.build_of(&entry.name).map_err(|error| failed(BUILDS, error))?;
                entry.program.workplace = Workplace::Submission(build);
            }
        }
        Ok(())
    }

    fn build_of(&self, name: &Name) -> io::Result<PathBuf> {
        let root = self.root().ok_or(io::ErrorKind::NotFound)?;
        sys::create_private_dir(&root.join(BUILDS))?;
        Ok(dunce::canonicalize(root)?.join(build_path(name)))
    }

    fn stderr_of(&self, name: &Name) -> io::Result<Stderr> {
        let Some(root) = &self.path else { return Ok(Stderr::bounded(None, 0)) };
        sys::create_private_dir(&root.join(STDERR))?;
        let file =
            sys::open_private(fs::File::options().append(true), &root.join(stderr_path(name)))?;
        let room = MAX_STDERR_BYTES.saturating_sub(file.metadata()?.len() as usize);
        Ok(Stderr::bounded(Some(file), room))
    }

    /// Has `write` make the reports, unless the run keeps nothing.
    pub(super) fn publish(
        &self,
        database: &mut Database,
        warn: fn(Warning),
        write: impl FnOnce(&Path, &Database) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Some(root) = &self.path else { return Ok(()) };
        own_files::publish_reports(root, database, warn, write).map_err(|error| {
            anyhow!(
                "cannot write the reports in {}: {error}. The games are saved. {CHECK_DISK}, and then {RESUME}",
                root.display()
            )
        })
    }
}

/// The error for a directory of the run that cannot be made or written.
pub(super) fn cannot_write(directory: &Path, cause: impl fmt::Display) -> anyhow::Error {
    anyhow!(
        "cannot write in {}: {cause}. {CHECK_DISK}, or name another directory with --out",
        directory.display()
    )
}

/// Gives a bare error of SQLite the path of the `database`, and advice. Other errors stay as they are.
pub(super) fn explain_store_error(
    error: anyhow::Error,
    database: &Path,
    can_resume: bool,
) -> anyhow::Error {
    if !error.is::<rusqlite::Error>() && !matches!(error.downcast_ref(), Some(RunError::Store(_))) {
        return error;
    }
    let next = if can_resume {
        format!("and then {RESUME}")
    } else {
        "or name a directory on another disk with --out".into()
    };
    // The error's sources are left out, because each of SQLite's layers repeats the cause.
    anyhow!("cannot use {}: {error}. {CHECK_DISK}, {next}", database.display())
}

/// What is in the directory of the shards under `out`. Shorter paths come first, so that shards are in
/// the order of their numbers, and before any copies of them.
pub(super) fn shard_directories(out: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let (mut paths, mut shards) = (Vec::new(), out.join(SHARDS));
    // A slip with `cp` or `rsync` puts one directory of shards inside another.
    while shards.is_dir() {
        let list = fs::read_dir(&shards).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let list = list.map_err(|error| {
            anyhow!("cannot read {}: {error}. Check its permissions", shards.display())
        })?;
        shards.push(SHARDS);
        for entry in list {
            paths.extend(Some(entry.path()).filter(|path| *path != shards));
        }
    }
    paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    Ok(paths)
}

/// Opens a run's database, unless another run has it open.
pub fn open_database(path: &Path) -> Result<Database, RunError> {
    match Database::open(path, OpenMode::Serve) {
        Err(error) if error.is_in_use() => Err(RunError::InUse(path.display().to_string())),
        opened => Ok(opened?),
    }
}

/// The extension keeps one entry's directory from having the name of another entry's log.
fn build_path(name: &Name) -> String {
    format!("{BUILDS}/{}.build", name.file_stem())
}

/// Where an entry's feedback is, within the results.
pub fn feedback_path(name: &Name) -> String {
    format!("{FEEDBACK}/{}.txt", name.file_stem())
}

fn stderr_path(name: &Name) -> String {
    format!("{STDERR}/{}.txt", name.file_stem())
}

/// The files that may be written for one entry.
fn paths_of(name: &Name, is_built: bool, has_feedback: bool) -> Vec<String> {
    let mut paths = vec![stderr_path(name)];
    if is_built {
        paths.push(build_path(name));
        paths.extend(BESIDE_BUILD.map(|extension| format!("{}.{extension}", build_path(name))));
    }
    if has_feedback {
        paths.push(feedback_path(name));
    }
    paths
}

fn report_paths(entries: usize) -> impl Iterator<Item = String> {
    let games = (0..entries).map(|row| format!("{PUBLIC}/games/{row}.js"));
    games.chain([format!("{PUBLIC}/index.html")])
}

fn wanted_by(roster: &Roster, contest: Contest) -> Wanted {
    let mut paths =
        Vec::from([STANDINGS_JSON, STANDINGS_CSV, GAMES_JSONL, STAGING].map(String::from));
    match contest {
        Contest::Tournament => paths.extend(report_paths(roster.entries.len())),
        Contest::Match(_) => paths.push(MATCH_JSON.into()),
    }
    for entry in &roster.entries {
        let has_feedback = roster.is_class && entry.house().is_none();
        paths.extend(paths_of(&entry.name, entry.project().is_some(), has_feedback));
    }
    Wanted(paths)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

/// Migrates a directory of format 1 or 2, which has no list of its files and is open to every user.
/// This lists what its run can have written, and makes those files private. The run wrote its database last, so a report
/// that is newer has been edited.
fn adopt(
    root: &Path,
    wanted: &Wanted,
    database: &Database,
    last_written: Option<SystemTime>,
) -> anyhow::Result<RunFiles> {
    let names = database.run_entries()?;
    let of_entries = names.keys().flat_map(|name| paths_of(name, true, true));
    let paths = wanted.0.iter().cloned().chain(of_entries).chain(report_paths(names.len()));
    let with_digest = |path: String| {
        let is_edited = modified(&root.join(&path)) > last_written;
        (path, is_edited.then(|| "of no file".into()))
    };
    let own: RunFiles = paths.map(with_digest).collect();

    let database_files = ["", "-wal", "-shm"].map(|suffix| format!("{DATABASE_NAME}{suffix}"));
    let directories = [BUILDS, FEEDBACK, STDERR].map(String::from);
    for path in own
        .keys()
        .chain(&database_files)
        .chain(&directories)
        .filter(|path| !Path::new(path).starts_with(PUBLIC))
    {
        // Another user's file cannot be changed, and is not ours to hide.
        let _ = sys::make_private(&root.join(path));
    }
    Ok(own)
}
