//! Notices that an entry is no longer the program that played its games.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::anyhow;

use super::RunConfig;
use super::entry::{Entry, Origin};
use super::own_files::digest_of;
use super::tally::EntryTally;
use crate::failure::FailureKind;
use crate::model::Name;
use crate::program::Workplace;
use crate::sandbox::sources;
use crate::store::{EntryRecord, Fingerprint};

const LENIENT: &str = "--lenient";
const MAX_NAMED_FILES: usize = 5;

/// Every entry as it is at the start of a run.
pub struct Snapshot {
    entries: HashMap<Name, EntrySnapshot>,
    files: BTreeMap<PathBuf, FileState>,
}

struct EntrySnapshot {
    record: EntryRecord,
    /// The directory to which the paths in the record are relative.
    folder: PathBuf,
    /// What other entries' commands name, and this entry's command does not.
    foreign: BTreeSet<PathBuf>,
}

struct FileState {
    digest: String,
    stamp: Option<(SystemTime, u64)>,
    /// Whether the file is code that a command names, which no run is expected to write.
    is_program: bool,
}

/// A file that is no longer as it was at the start of the run.
pub struct ChangedFile {
    pub path: PathBuf,
    /// Whether the file is taken for something that a bot writes.
    pub is_output: bool,
}

impl Snapshot {
    pub fn take(config: &RunConfig) -> anyhow::Result<Snapshot> {
        let entries = &config.entries;
        let current = env::current_dir().and_then(dunce::canonicalize).map_err(|error| {
            anyhow!(
                "cannot read the current directory: {error}. Run the command from another directory"
            )
        })?;
        let folder_of =
            |entry: &Entry| entry.program.workplace.folder().unwrap_or(&current).to_path_buf();
        let named: Vec<_> =
            entries.iter().map(|entry| named_by(entry, &folder_of(entry))).collect();
        let mut all_named: BTreeSet<PathBuf> = named.iter().flatten().cloned().collect();
        // The run's own directory is not part of any program.
        all_named.extend(config.directory.out().and_then(|path| dunce::canonicalize(path).ok()));

        let mut snapshot = Snapshot { entries: HashMap::new(), files: BTreeMap::new() };
        for (entry, named) in entries.iter().zip(&named) {
            let folder = folder_of(entry);
            let mut own = named.clone();
            if !named.is_empty() {
                own.extend(sources::started_by(&entry.program.command, named, &folder));
            }
            let foreign = &all_named - &own;

            let mut files = BTreeMap::new();
            for path in
                own.iter().chain(&sources::beside(&own, &foreign)).filter(|path| path.is_file())
            {
                let state =
                    snapshot.files.entry(path.clone()).or_insert_with(|| FileState::of(path));
                state.is_program |= named.contains(path) && sources::is_code(path);
                files.insert(shown(path, &folder), state.digest.clone());
            }
            let settings = settings_of(entry, config, &current);
            let record = EntryRecord {
                command: entry.describe(),
                fingerprint: Some(Fingerprint { settings, files }),
            };
            snapshot.entries.insert(entry.name.clone(), EntrySnapshot { record, folder, foreign });
        }
        Ok(snapshot)
    }

    pub fn record_of(&self, name: &Name) -> &EntryRecord {
        &self.entries[name].record
    }

    /// How an entry differs from the `earlier` entry whose games are in `tally`, in words.
    pub fn differences(&self, earlier: &EntryRecord, tally: &EntryTally) -> Vec<String> {
        let EntrySnapshot { record, folder, foreign } = &self.entries[&tally.name];
        let mut differences = Vec::new();
        if earlier.command != record.command {
            if [earlier, record].iter().all(|it| {
                it.command.starts_with("source ") || it.command.starts_with("submission ")
            }) {
                return vec!["its files or its arguments have changed".into()];
            }
            differences.push(format!(
                "its command was {:?}, and is now {:?}",
                earlier.command, record.command
            ));
        }
        let (Some(then), Some(now)) = (&earlier.fingerprint, &record.fingerprint) else {
            return differences;
        };

        // Leniency changes no game of a program that prints nothing but commands.
        let has_printed = [FailureKind::Garbage, FailureKind::Printed]
            .iter()
            .any(|kind| tally.failures.contains_key(kind));
        let flags: BTreeSet<_> = then.settings.keys().chain(now.settings.keys()).collect();
        for flag in flags.into_iter().filter(|&flag| flag != LENIENT || has_printed) {
            let [then, now] =
                [then, now].map(|own| own.settings.get(flag).map_or("not set", String::as_str));
            if then != now {
                differences.push(format!("{flag} was {then}, and is now {now}"));
            }
        }
        if !differences.is_empty() {
            return differences;
        }

        for (name, digest) in &then.files {
            let path = folder.join(name);
            match now.files.get(name).cloned().or_else(|| digest_of(&path).ok()) {
                _ if foreign.contains(&path) => {}
                Some(found) if found == *digest => {}
                Some(_) => differences.push(format!("the file {name:?} has changed")),
                None => differences.push(format!("the file {name:?} no longer exists")),
            }
        }
        if differences.len() > MAX_NAMED_FILES {
            let more = differences.split_off(MAX_NAMED_FILES).len();
            differences.push(format!("{more} more files differ"));
        }
        differences
    }

    /// The files that have changed since the start. Each is reported only once.
    pub fn changed_files(&mut self) -> Vec<ChangedFile> {
        let mut changed = Vec::new();
        for (path, state) in
            self.files.iter_mut().filter(|(path, state)| stamp_of(path) != state.stamp)
        {
            let now = FileState::of(path);
            state.stamp = now.stamp;
            if now.digest != state.digest {
                changed.push(ChangedFile { path: path.clone(), is_output: !state.is_program });
            }
        }
        for ChangedFile { path, is_output } in &mut changed {
            self.files.remove(path);
            // A bot that writes a file must spell out its name. Otherwise somebody has edited a module.
            *is_output &= !sources::is_code(path) || self.is_spelt_out(path);
        }
        changed
    }

    /// Takes a file out of every entry's record, and out of the `stored` records. Returns the
    /// stored records that had the file.
    pub fn leave_out(
        &mut self,
        path: &Path,
        stored: &mut HashMap<Name, EntryRecord>,
    ) -> Vec<(Name, EntryRecord)> {
        let mut changed = Vec::new();
        for (name, EntrySnapshot { record, folder, .. }) in &mut self.entries {
            let remove_from = |record: &mut EntryRecord| {
                record.fingerprint.as_mut()?.files.remove(&shown(path, folder))
            };
            remove_from(record);
            if let Some(record) = stored.get_mut(name)
                && remove_from(record).is_some()
            {
                changed.push((name.clone(), record.clone()));
            }
        }
        changed
    }

    fn is_spelt_out(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.entries.values().any(|entry| entry.record.command.contains(&*name))
            || self.files.keys().any(|other| sources::mentions(other, &name))
    }
}

impl FileState {
    /// A file that cannot be read has an empty digest.
    fn of(path: &Path) -> FileState {
        FileState {
            stamp: stamp_of(path),
            digest: digest_of(path).unwrap_or_default(),
            is_program: false,
        }
    }
}

fn stamp_of(path: &Path) -> Option<(SystemTime, u64)> {
    let found = fs::metadata(path).ok()?;
    Some((found.modified().ok()?, found.len()))
}

/// A path is kept relative where it can be, so that a project may be moved with its results, to any system.
fn shown(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .display()
        .to_string()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// What a program's command names. If that is nothing, as in `mybot` or `cargo run`, the command stands
/// for the program on `PATH` and the entry's directory. A submission has a digest instead.
fn named_by(entry: &Entry, folder: &Path) -> BTreeSet<PathBuf> {
    if !matches!(entry.origin, Origin::Command) {
        return BTreeSet::new();
    }
    let mut named = sources::named_by(&entry.program.command, folder);
    if named.is_empty() {
        let (program, path) = (&entry.program.command[0], env::var_os("PATH").unwrap_or_default());
        let on_path = env::split_paths(&path)
            .find_map(|folder| crate::sys::find_executable(&folder.join(program)));
        named.extend(on_path.and_then(|path| dunce::canonicalize(path).ok()));
        named.extend(entry.program.workplace.folder().map(PathBuf::from));
    }
    named
}

fn settings_of(entry: &Entry, config: &RunConfig, current: &Path) -> BTreeMap<String, String> {
    let (program, set) = (&entry.program, |is_set: bool| is_set.then(|| "set".to_owned()));
    let folder = match &program.workplace {
        Workplace::Folder(path) => Some(format!("{:?}", Path::new(".").join(shown(path, current)))),
        _ => None,
    };
    let settings = [
        ("--dir", folder),
        ("--dialect", Some(format!("{:?}", program.dialect).to_lowercase())),
        ("--memory", program.max_memory_mb.map(|limit| limit.to_string())),
        ("--ponder", set(config.may_ponder)),
        (
            "--force-openings",
            set(config.terms.forces_openings && !program.dialect.takes_openings()),
        ),
        (LENIENT, set(program.is_lenient)),
    ];
    settings.into_iter().filter_map(|(flag, value)| Some((flag.into(), value?))).collect()
}
