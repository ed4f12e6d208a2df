//! `noughts tournament` and `noughts match`: plays the games that a format asks for, and keeps them
//! in a directory. Each game goes through a private hub, whose clocks and lines are those of any daemon.

mod archive;
mod changes;
mod directory;
mod entry;
mod estimate;
mod game;
mod games;
mod gather;
mod own_files;
mod plan;
mod resume;
mod roster;
mod seeding;
mod shard;
mod slots;
mod tally;
mod trial;
mod warning;

use std::io;
use std::path::Path;
use std::time::Duration;

use tokio::task::LocalSet;
use tokio_util::sync::CancellationToken;

use self::archive::{Archive, Writer};
use self::changes::Snapshot;
use self::directory::explain_store_error;
pub use self::directory::feedback_path;
pub use self::directory::*;
pub use self::entry::{Entry, Origin, Student};
pub use self::estimate::{LongRun, Progress};
use self::games::Runner;
pub use self::own_files::{FEEDBACK, PUBLIC, STAGING, Wanted, publish_reports};
pub use self::plan::plan;
pub use self::roster::{Roster, name_students, own_folder, read_dialect};
pub use self::seeding::EarlierRun;
pub use self::shard::Shard;
pub use self::tally::{EntryTally, FailureCount, Tally};
pub use self::trial::{Hint, SetAside, TRIES};
pub use self::warning::{ShardNews, Warning};
use crate::client::ClientError;
use crate::failure::Failure;
use crate::model::{Name, TextError, TournamentKind, TournamentPlan};
use crate::server::Server;
use crate::store::{Database, GameDetails, OpenError, StoredGame};
use crate::sys::Subreaper;
use crate::terms::{OpeningSupply, Terms};
use crate::tournament::{Pairs, Sprt, TournamentId};

/// What a run is meant to find out.
#[derive(Clone, Copy)]
pub enum Contest {
    /// The order of the entries.
    Tournament,
    /// Whether the first entry is stronger than the second, with or without a sequential test.
    Match(Option<Sprt>),
}

/// All that a run needs.
pub struct RunConfig {
    pub entries: Vec<Entry>,
    pub contest: Contest,
    pub terms: Terms,
    pub plan: TournamentPlan,
    /// For each entry, the most games that it plays at once.
    pub copies: Vec<usize>,
    /// The part of the games that this run plays, if not all.
    pub shard: Option<Shard>,
    /// A pause after each move, for an audience.
    pub pace: Option<Duration>,
    /// The flags that named the entries and the terms, which are kept for a final.
    pub flags: Vec<String>,
    /// Whether programs may compute out of turn.
    pub may_ponder: bool,
    pub directory: RunDirectory,
    /// The entries whose games on disk are discarded, once the entries have passed their trial.
    pub redo: Vec<Name>,
    /// The entries whose games on disk count, even if the entries have changed.
    pub keep: Vec<Name>,
    /// The submissions that are built even if they have not changed.
    pub rebuild: Vec<Name>,
    pub build_time: Duration,
    /// Whether the entries are students', who each get feedback.
    pub is_class: bool,
    /// Whether a page shows the run.
    pub is_watched: bool,
    pub warn: fn(Warning),
}

impl RunConfig {
    fn concurrency(&self) -> usize {
        self.plan.concurrency.unwrap_or(1)
    }
}

/// Why a run cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Open(OpenError),
    /// [`run`] adds the database's path and the advice, which depends on the run's directory.
    #[error(transparent)]
    Store(#[from] rusqlite::Error),
    #[error("the internal daemon that referees the games failed")]
    Client(#[from] ClientError),
    #[error(transparent)]
    Text(#[from] TextError),
    #[error(transparent)]
    Io(#[from] io::Error),
    /// This machine cannot start any more programs. The run stops, so that no program loses a game for that.
    #[error(transparent)]
    Exhausted(Failure),
    #[error(
        "cannot resume: the earlier run had {0}. Resume it with the same command that started it, or name another directory with --out"
    )]
    Different(String),
    #[error("{0}")]
    Changed(String),
    #[error(
        "another run is using {0}. Wait for that run to end, or name another directory with --out"
    )]
    InUse(String),
}

impl From<OpenError> for RunError {
    fn from(error: OpenError) -> RunError {
        RunError::Open(error.with_advice("To use another results directory, name it with --out"))
    }
}

/// A run that has finished or has been stopped.
pub struct Run {
    pub config: RunConfig,
    pub tally: Tally,
    /// Whether the games that were to be redone have been discarded.
    pub has_discarded: bool,
}

/// The games that a run has on disk.
pub struct StoredGames<'a> {
    database: &'a Database,
    run: TournamentId,
    tally: &'a Tally,
}

impl StoredGames<'_> {
    /// Shows `visit` each game with its round and details, a round at a time.
    pub fn for_each(
        &self,
        visit: impl FnMut(StoredGame, usize, GameDetails) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.database.for_each_run_game(self.run, visit)
    }

    /// As [`StoredGames::for_each`], with only the games that count.
    pub fn for_each_counted(
        &self,
        mut visit: impl FnMut(StoredGame, GameDetails) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.for_each(|game, round, details| {
            if self.tally.counts(&game.game.record, round) { visit(game, details) } else { Ok(()) }
        })
    }
}

/// Plays on `server` the games that are missing, until `stop`. If the run has a directory,
/// `write_reports` then makes the reports in an empty directory, and they replace the earlier reports.
/// The server goes on serving pages until `conclude` is done.
pub async fn run<T>(
    config: RunConfig,
    server: Server,
    stop: CancellationToken,
    show: impl Fn(&Progress),
    write_reports: impl FnOnce(&Path, &Run, &StoredGames) -> anyhow::Result<()>,
    conclude: impl AsyncFnOnce(&Run) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let (database, can_resume) =
        (config.directory.database_path().unwrap_or_default(), config.directory.out().is_some());
    let ending = play_and_report(config, server, stop, show, write_reports, conclude).await;
    ending.map_err(|error| explain_store_error(error, &database, can_resume))
}

async fn play_and_report<T>(
    mut config: RunConfig,
    server: Server,
    stop: CancellationToken,
    show: impl Fn(&Progress),
    write_reports: impl FnOnce(&Path, &Run, &StoredGames) -> anyhow::Result<()>,
    conclude: impl AsyncFnOnce(&Run) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let pairs = match config.contest {
        Contest::Tournament => None,
        Contest::Match(test) => Some(Pairs::new(test)),
    };
    let mut record = resume::new_record(&config.plan)?;
    let TournamentKind::Scheduled(plan) = config.plan.kind else {
        anyhow::bail!("only a daemon can host a ladder")
    };
    let names = config.entries.iter().map(|entry| entry.name.clone());
    let mut tally = Tally::new(names, plan, pairs, config.shard);
    let mut openings = OpeningSupply::new(&config.terms.openings, config.plan.game.setup)?;
    let mut archive = None;
    if let Some(mut database) = config.directory.database.take() {
        let snapshot = Snapshot::take(&config)?;
        resume::take_up(
            &mut database,
            &mut config,
            &snapshot,
            &mut record,
            &mut tally,
            &mut openings,
        )
        .await?;
        let mut writer = Writer::new(database, record.id, snapshot, &config)?;
        gather::gather(&mut writer, &mut config, &record, &mut tally, &mut openings).await?;
        archive = Some(Archive::start(writer)?);
    }

    let (orphans, hub) = (Subreaper::start(), server.handle());
    let serving = tokio::spawn(server.run());
    let mut runner = Runner::new(&config, hub.clone(), record, tally, openings);
    runner.archive = archive;
    let ending = LocalSet::new().run_until(stop.run_until_cancelled(runner.play(show))).await;
    let has_discarded = runner.has_discarded;
    let (record, tally, archive) = runner.finish();
    drop(orphans);
    hub.show_tournament(record.clone());

    let mut run = Run { config, tally, has_discarded };
    let mut database = archive.map(|archive| archive.close(&record)).transpose()?;
    if let Some(database) = database.as_mut().filter(|_| !run.tally.is_shard()) {
        leave_out_unused_games(&mut run, database, record.id)?;
        run.config.directory.publish(database, run.config.warn, |folder, database| {
            write_reports(
                folder,
                &run,
                &StoredGames { database, run: record.id, tally: &run.tally },
            )
        })?;
    }
    ending.transpose()?;

    // Pages read the database, so it is closed after the server.
    let conclusion = conclude(&run).await;
    hub.shut_down();
    let _ = serving.await;
    conclusion
}

/// After a change to a run, its format may no longer pair some of the games on disk. This takes their
/// move times and failures out of the tally.
fn leave_out_unused_games(
    Run { config, tally, .. }: &mut Run,
    database: &Database,
    run: TournamentId,
) -> rusqlite::Result<()> {
    let unused = tally.games_unused();
    if unused == 0 {
        return Ok(());
    }
    if tally.is_complete() {
        (config.warn)(Warning::GamesUnused(unused));
    }
    tally.clear_details();
    database.for_each_run_game(run, |stored, round, details| {
        if tally.counts(&stored.game.record, round) {
            tally.add_details(&stored.game.record, round, &details);
        }
        Ok(())
    })
}
