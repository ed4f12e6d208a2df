//! The folder in which a run keeps its database, its reports, its builds and each bot's standard error.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, ensure};
use tempfile::TempDir;

use super::own_files::{
    self, BUILDS, FEEDBACK, PUBLIC, STAGING, STDERR, Wanted, make_private_folder,
};
use super::tables::{write_games, write_json, write_standings_csv};
use super::{Format, Outcome, RunConfig, RunError, hand_outs};
use crate::arena::program::Stderr;
use crate::arena::submissions::BESIDE_BUILD;
use crate::model::Name;
use crate::store::{Database, OpenMode, RunFiles, Visibility};
use crate::tournament::TournamentId;

pub const DATABASE_NAME: &str = "tournament.db";
const MAX_STDERR_BYTES: usize = 1024 * 1024;
const STANDINGS_JSON: &str = "standings.json";
const STANDINGS_CSV: &str = "standings.csv";
const MATCH_JSON: &str = "match.json";
const GAMES: &str = "games.jsonl";

#[derive(Default)]
pub struct RunFolder {
    /// `None` for a run that keeps nothing.
    path: Option<PathBuf>,
    /// It keeps other runs out. The run takes it as it begins.
    pub(super) database: Option<Database>,
    /// Holds the builds and the games of a run that keeps nothing, for as long as it lasts.
    temporary: Option<TempDir>,
}

/// Which files of its own an entry will have in the folder.
pub struct EntryFiles {
    pub name: Name,
    pub has_build: bool,
    pub has_feedback: bool,
}

impl RunFolder {
    pub fn temporary() -> anyhow::Result<RunFolder> {
        let folder =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir()?;
        let database = Some(open_database(folder.path())?);
        Ok(RunFolder { path: None, database, temporary: Some(folder) })
    }

    /// Takes a folder for a run of these `entries`, unless that would cost anybody a file.
    pub fn open(
        path: PathBuf,
        is_resumed: bool,
        entries: &[EntryFiles],
        format: Format,
        warn: fn(&str),
    ) -> anyhow::Result<RunFolder> {
        let (db, wanted) = (path.join(DATABASE_NAME), wanted_by(entries, format));
        if db.exists() {
            ensure!(
                is_resumed,
                "{} holds an earlier run; add --resume, with --redo NAME for a bot that has changed, or name another folder",
                db.display()
            );
        } else {
            wanted.ensure_free(&path, &RunFiles::new())?;
            // A run may have been stopped before it had made anything.
            if is_resumed {
                warn(&format!("{} is not there, so this run starts from nothing", db.display()));
            }
            fs::create_dir_all(&path).with_context(|| format!("cannot make {}", path.display()))?;
        }

        let last_written = modified(&db);
        let mut database = open_database(&path)?;
        let mut own = database.run_files()?;
        if own.is_empty() && !database.tournaments(None, Visibility::All, 1)?.is_empty() {
            own = adopt(&path, &wanted, &database, last_written)?;
        }
        wanted.ensure_free(&path, &own)?;
        wanted.claim(own, &mut database)?;
        Ok(RunFolder { path: Some(path), database: Some(database), temporary: None })
    }

    /// The folder that the user has named.
    pub(super) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    fn root(&self) -> Option<&Path> {
        self.path().or(self.temporary.as_ref().map(TempDir::path))
    }

    pub fn database_path(&self) -> Option<PathBuf> {
        Some(self.root()?.join(DATABASE_NAME))
    }

    /// Where this student's submission is built.
    pub fn build_of(&self, name: &Name) -> io::Result<PathBuf> {
        let root = self.root().ok_or(io::ErrorKind::NotFound)?;
        make_private_folder(&root.join(BUILDS))?;
        Ok(root.canonicalize()?.join(build_path(name)))
    }

    /// Where this bot's standard error goes.
    pub fn stderr_of(&self, name: &Name) -> io::Result<Stderr> {
        let Some(root) = &self.path else { return Ok(Stderr::bounded(None, 0)) };
        make_private_folder(&root.join(STDERR))?;
        let file = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(root.join(stderr_path(name)))?;
        let room = MAX_STDERR_BYTES.saturating_sub(file.metadata()?.len() as usize);
        Ok(Stderr::bounded(Some(file), room))
    }

    pub(super) fn write_reports(
        &self,
        config: &RunConfig,
        outcome: &Outcome,
        database: &mut Database,
        run: TournamentId,
    ) -> anyhow::Result<()> {
        let Some(root) = &self.path else { return Ok(()) };
        let write = |folder: &Path, database: &Database| {
            write_json(&folder.join(STANDINGS_JSON), &outcome.report)?;
            if let Some(report) = outcome.as_match() {
                write_json(&folder.join(MATCH_JSON), &report)?;
            }
            write_standings_csv(&folder.join(STANDINGS_CSV), &outcome.report, &config.entries)?;
            write_games(&folder.join(GAMES), database, run)?;
            match config.format {
                Format::RoundRobin => hand_outs::write(folder, config, outcome, database, run),
                Format::Match(_) => Ok(()),
            }
        };
        own_files::publish_reports(root, database, config.warn, write)
            .with_context(|| format!("cannot write in {}", root.display()))
    }
}

fn open_database(folder: &Path) -> Result<Database, RunError> {
    let path = folder.join(DATABASE_NAME);
    match Database::open(&path, OpenMode::Serve) {
        Err(error) if error.is_in_use() => Err(RunError::InUse(path.display().to_string())),
        opened => Ok(opened?),
    }
}

/// With an ending of its own, no folder is named as another's log is.
fn build_path(name: &Name) -> String {
    format!("{BUILDS}/{name}.build")
}

fn stderr_path(name: &Name) -> String {
    format!("{STDERR}/{name}.txt")
}

/// All that may be written for an entry alone.
fn paths_of(name: &Name, is_built: bool, has_feedback: bool) -> Vec<String> {
    let mut paths = vec![stderr_path(name)];
    if is_built {
        paths.push(build_path(name));
        paths.extend(BESIDE_BUILD.map(|extension| format!("{}.{extension}", build_path(name))));
    }
    if has_feedback {
        paths.push(format!("{FEEDBACK}/{name}.txt"));
    }
    paths
}

fn report_paths(entries: usize) -> impl Iterator<Item = String> {
    let games = (0..entries).map(|row| format!("{PUBLIC}/games/{row}.js"));
    games.chain([format!("{PUBLIC}/index.html")])
}

fn wanted_by(entries: &[EntryFiles], format: Format) -> Wanted {
    let mut paths = Vec::from([STANDINGS_JSON, STANDINGS_CSV, GAMES, STAGING].map(String::from));
    match format {
        Format::RoundRobin => paths.extend(report_paths(entries.len())),
        Format::Match(_) => paths.push(MATCH_JSON.into()),
    }
    for EntryFiles { name, has_build, has_feedback } in entries {
        paths.extend(paths_of(name, *has_build, *has_feedback));
    }
    Wanted(paths)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

/// A folder of format 1 or 2 has no list of its files, and is open to every user. This lists what
/// its run can have written, and makes that private. The run wrote its database last, so a report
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
    for path in
        own.keys().chain(&database_files).filter(|path| !Path::new(path).starts_with(PUBLIC))
    {
        if let Ok(found) = root.join(path).metadata() {
            // Another user's file cannot be changed, and is not ours to hide.
            let _ = fs::set_permissions(
                root.join(path),
                Permissions::from_mode(found.permissions().mode() & 0o700),
            );
        }
    }
    Ok(own)
}
