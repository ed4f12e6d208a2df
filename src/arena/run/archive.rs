//! A run's database: what an earlier run has left in it, and the thread that adds each game.

use std::collections::HashSet;
use std::path::Path;
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::SystemTime;

use super::entry::Entry;
use super::openings::OpeningSupply;
use super::tally::Tally;
use super::{RunConfig, RunError};
use crate::arena::dialect::Dialect;
use crate::model::{GameId, GameOptions, Name, TournamentPlan};
use crate::store::{Access, Database, RunGame, Visibility, unix_millis};
use crate::tournament::{TournamentId, TournamentRecord, TournamentState};

/// So many openings that agree show that a run's are those of the one before.
const COMPARED_OPENINGS: usize = 4;

enum Change {
    Add(RunGame),
    /// Discards an entry's games, and notes the command with which it starts over.
    Redo(Name, String),
}

pub struct Archive {
    changes: mpsc::Sender<Change>,
    writer: JoinHandle<rusqlite::Result<Database>>,
}

/// The record of a run that has not begun. It counts as abandoned whenever it is not running, since
/// no daemon can go on with it.
pub fn new_record(plan: &TournamentPlan) -> Result<TournamentRecord, RunError> {
    let record = TournamentRecord::new(
        GameId::first_at(SystemTime::now()),
        "tournament".parse()?,
        plan.clone(),
        unix_millis(),
    );
    Ok(TournamentRecord { state: TournamentState::Abandoned, ..record })
}

impl Archive {
    /// Takes up any earlier run: its id into `record`, and its games into `tally` and `openings`. A
    /// submission that has changed since is added to those that `config` has to redo.
    pub async fn open(
        path: &Path,
        config: &mut RunConfig,
        record: &mut TournamentRecord,
        tally: &mut Tally,
        openings: &mut OpeningSupply,
    ) -> Result<Archive, RunError> {
        let mut database = match Database::open(path, Access::Serve) {
            Err(error) if error.is_in_use() => {
                return Err(RunError::InUse(path.display().to_string()));
            }
            opened => opened?,
        };
        let earlier = database.tournament(&record.name, None, Visibility::All)?;
        if let Some(earlier) = &earlier {
            if chosen_part(&earlier.plan.game) != chosen_part(&record.plan.game) {
                return Err(RunError::Different(format!(
                    "other game options ({})",
                    earlier.plan.game
                )));
            }
            (record.id, record.opened_millis) = (earlier.id, earlier.opened_millis);
            record.plan.openings.clone_from(&earlier.plan.openings);
        }
        database.begin_run(earlier.as_ref().unwrap_or(record), earlier.as_ref())?;

        for entry in config.entries.iter().filter(|entry| entry.submission.is_some()) {
            if database.run_command(&entry.name)?.is_some_and(|earlier| earlier != entry.describe())
            {
                (config.warn)(&format!(
                    "{} has changed, and is built and played again",
                    entry.name
                ));
                config.redo.push(entry.name.clone());
            }
        }
        let (kept, left_out) = read_games(&database, record.id, &config.redo, tally, openings)?;
        // Format 1 had few openings, and started over where there are now more.
        let repeats_after = Some(record.plan.openings.len()).filter(|&count| count > 0);
        for index in 0..repeats_after.unwrap_or(usize::MAX).min(COMPARED_OPENINGS) {
            if !openings.agrees_at(index).await {
                return Err(RunError::Different("other openings, or another --seed".into()));
            }
        }
        for entry in config.entries.iter().filter(|entry| !config.redo.contains(&entry.name)) {
            let name = &entry.name;
            if let Some(other) =
                database.note_run_command(name, &entry.describe(), kept.contains(name))?
            {
                (config.warn)(&format!(
                    "{name} played its earlier games as {other:?}. They still count; --redo {name} plays them again"
                ));
            }
        }
        for (entry, tally) in config.entries.iter().zip(&tally.entries) {
            if let Some(printing) =
                tally.troubles.get("garbage").filter(|_| entry.engine.conduct.is_lenient)
            {
                let (name, count) = (&entry.name, printing.count);
                (config.warn)(&format!(
                    "{name} lost {count} earlier games by what it printed, which --lenient does not undo; --redo {name} plays them again"
                ));
            }
        }
        if left_out > 0 {
            (config.warn)(&format!(
                "{left_out} games on disk are not of this run's entries or rounds. They are kept, and not counted"
            ));
        }

        let ((changes, queue), id) = (mpsc::channel(), record.id);
        let write = move || apply_all(&queue, &mut database, id).map(|()| database);
        Ok(Archive {
            changes,
            writer: std::thread::Builder::new().name("store".into()).spawn(write)?,
        })
    }

    /// Tells whether it still takes games. If not, [`Archive::close`] tells why.
    pub fn add(&self, game: RunGame) -> bool {
        self.changes.send(Change::Add(game)).is_ok()
    }

    pub fn discard_games_of(&self, entry: &Entry) {
        let _ = self.changes.send(Change::Redo(entry.name.clone(), entry.describe()));
    }

    /// Waits until every game is on disk.
    pub fn close(self, record: &TournamentRecord) -> Result<Database, RunError> {
        drop(self.changes);
        let mut database =
            self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        database.save_run(record)?;
        Ok(database)
    }
}

/// The options less the warm-up that comes and goes with a CodinGame entry.
fn chosen_part(game: &GameOptions) -> GameOptions {
    let warmup = game.warmup.filter(|_| game.warmup != Dialect::Codingame.warmup());
    GameOptions { warmup, ..game.clone() }
}

/// The games that end during one synced write all go into the next.
fn apply_all(
    queue: &mpsc::Receiver<Change>,
    database: &mut Database,
    run: TournamentId,
) -> rusqlite::Result<()> {
    while let Ok(first) = queue.recv() {
        let mut games = Vec::new();
        for change in [first].into_iter().chain(queue.try_iter()) {
            match change {
                Change::Add(game) => games.push(game),
                Change::Redo(name, command) => {
                    database.discard_run_games(run, &name)?;
                    database.note_run_command(&name, &command, false)?;
                }
            }
        }
        database.add_run_games(run, games)?;
    }
    Ok(())
}

/// Returns who has games that are not to be redone, and how many of those `tally` has no use for.
fn read_games(
    database: &Database,
    run: TournamentId,
    redo: &[Name],
    tally: &mut Tally,
    openings: &mut OpeningSupply,
) -> rusqlite::Result<(HashSet<Name>, usize)> {
    let (mut names, mut count) = (HashSet::new(), 0);
    database.for_each_run_game(run, |stored, round, details| {
        let record = stored.game.record;
        if !record.heading.names.iter().any(|name| redo.contains(name)) {
            if let Some(opening) =
                record.moves.get(..details.opening_length).filter(|_| !details.opening_dropped)
            {
                openings.keep(round / 2, opening);
            }
            tally.add(&record, round, &details);
            names.extend(record.heading.names);
            count += 1;
        }
        Ok::<_, rusqlite::Error>(())
    })?;
    Ok((names, count - tally.games_decided()))
}
