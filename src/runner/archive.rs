//! The thread that adds each game to a run's database, and keeps the record of the entries up to date.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::anyhow;

use super::changes::{ChangedFile, Snapshot};
use super::directory::cannot_write;
use super::{RunConfig, Warning, own_files};
use crate::model::Name;
use crate::store::{Database, RunGame};
use crate::tournament::{TournamentId, TournamentRecord};

/// How often the entries' files are looked at while games come in.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(250);

enum Change {
    Add(RunGame),
    Discard(Vec<Name>),
}

/// A handle on the thread that writes a run's database.
pub struct Archive {
    changes: mpsc::Sender<Change>,
    writer: JoinHandle<anyhow::Result<Database>>,
}

/// Makes the changes to a run's database.
pub struct Writer {
    pub database: Database,
    run: TournamentId,
    entries: Vec<Name>,
    pub snapshot: Snapshot,
    /// Where the reports are, if there are to be any.
    folder: Option<PathBuf>,
    warn: fn(Warning),
}

impl Archive {
    /// Moves `writer` to a thread of its own.
    pub fn start(mut writer: Writer) -> anyhow::Result<Archive> {
        let (changes, queue) = mpsc::channel();
        let write = move || writer.apply_all(&queue).map(|()| writer.database);
        let writer =
            std::thread::Builder::new().name("store".into()).spawn(write).map_err(|error| {
                anyhow!("cannot start a thread: {error}. Stop other programs, or raise ulimit -u")
            })?;
        Ok(Archive { changes, writer })
    }

    /// Tells whether the archive still takes games. If not, [`Archive::close`] tells why.
    pub fn add(&self, game: RunGame) -> bool {
        self.changes.send(Change::Add(game)).is_ok()
    }

    pub fn discard_games_of(&self, entries: Vec<Name>) {
        let _ = self.changes.send(Change::Discard(entries));
    }

    /// Waits until every game is on disk.
    pub fn close(self, record: &TournamentRecord) -> anyhow::Result<Database> {
        drop(self.changes);
        let mut database =
            self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        database.save_run(record)?;
        Ok(database)
    }
}

impl Writer {
    /// Takes over the database of a run whose earlier games have been checked.
    pub fn new(
        database: Database,
        run: TournamentId,
        snapshot: Snapshot,
        config: &RunConfig,
    ) -> anyhow::Result<Writer> {
        let entries = config.entries.iter().map(|entry| entry.name.clone()).collect();
        let folder = config.directory.path().map(PathBuf::from);
        let mut writer = Writer { database, run, entries, snapshot, folder, warn: config.warn };
        writer.note_entries_without_games()?;
        Ok(writer)
    }

    /// Stores these games in one transaction.
    pub fn add(&mut self, games: Vec<RunGame>) -> anyhow::Result<()> {
        Ok(self.database.add_run_games(self.run, games)?)
    }

    /// The games that end during one synced write all go into the next.
    fn apply_all(&mut self, queue: &Receiver<Change>) -> anyhow::Result<()> {
        let mut looked_at: Option<Instant> = None;
        while let Ok(first) = queue.recv() {
            let mut games = Vec::new();
            for change in [first].into_iter().chain(queue.try_iter()) {
                match change {
                    Change::Add(game) => games.push(game),
                    Change::Discard(entries) => self.discard(&entries)?,
                }
            }
            if looked_at.is_none_or(|time| time.elapsed() >= TIME_BETWEEN_LOOKS) {
                self.look_at_files()?;
                looked_at = Some(Instant::now());
            }
            self.add(games)?;
        }
        self.look_at_files()
    }

    /// Deletes the games of these entries, and any reports that count them.
    pub fn discard(&mut self, entries: &[Name]) -> anyhow::Result<()> {
        let mut has_games = false;
        for name in entries {
            has_games |= self.database.has_run_games(self.run, name)?;
        }
        if let Some(folder) = self.folder.as_ref().filter(|_| has_games) {
            own_files::withdraw_reports(folder, &mut self.database, self.warn)
                .map_err(|error| cannot_write(folder, error))?;
        }
        for name in entries {
            self.database.discard_run_games(self.run, name)?;
        }
        self.note_entries_without_games()
    }

    /// Records each entry that has no games as it is now, whatever it was before.
    fn note_entries_without_games(&mut self) -> anyhow::Result<()> {
        let mut records = Vec::new();
        for name in &self.entries {
            if !self.database.has_run_games(self.run, name)? {
                records.push((name.clone(), self.snapshot.record_of(name).clone()));
            }
        }
        Ok(self.database.note_run_entries(&records)?)
    }

    fn look_at_files(&mut self) -> anyhow::Result<()> {
        for ChangedFile { path, is_output } in self.snapshot.changed_files() {
            if is_output {
                let records = self.snapshot.leave_out(&path, &mut self.database.run_entries()?);
                self.database.note_run_entries(&records)?;
                if !records.is_empty() && self.folder.is_some() {
                    (self.warn)(Warning::BotWrites(path));
                }
            } else {
                (self.warn)(Warning::ProgramEdited(path));
            }
        }
        Ok(())
    }
}
