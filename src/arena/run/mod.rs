//! `noughts tournament` and `noughts match`: programs on the runner's own schedule, with each game
//! played through a private hub, whose clocks and lines are those of any daemon.

mod archive;
mod changes;
mod entry;
mod feedback;
mod files;
mod game;
mod hand_outs;
mod link;
mod match_report;
mod openings;
mod own_files;
mod plan;
mod probe;
mod progress;
mod report;
mod resume;
mod roster;
mod runner;
mod seat;
mod slots;
mod tables;
mod tally;
mod trial;

use std::io;
use std::time::Duration;

use tokio::task::LocalSet;
use tokio_util::sync::CancellationToken;

use self::archive::Archive;
use self::changes::Snapshot;
use self::entry::Entry;
use self::openings::OpeningSupply;
use self::runner::Runner;
use self::tally::Tally;
use super::error::ProgramError;
use super::program::Subreaper;
use crate::client::ClientError;
use crate::model::{Name, TextError, TournamentKind, TournamentPlan};
use crate::server::{Config, Server};
use crate::store::OpenError;
use crate::tournament::{Pairs, Sprt};
use crate::web::Audience;

pub use self::files::{DATABASE_NAME, RunFolder};
pub use self::match_report::MatchReport;
pub use self::openings::OpeningSource;
pub use self::plan::{OpeningChoice, Terms};
pub use self::probe::{Probe, probe};
pub use self::progress::Progress;
pub use self::report::Report;
pub use self::roster::{Roster, own_folder};

#[derive(Clone, Copy)]
pub enum Format {
    RoundRobin,
    /// The first entry against the second, with or without a test.
    Match(Option<Sprt>),
}

pub struct RunConfig {
    pub entries: Vec<Entry>,
    pub format: Format,
    pub plan: TournamentPlan,
    pub openings: OpeningSource,
    /// Whether CodinGame bots are led through them, and do not just start from the empty board.
    pub forces_openings: bool,
    /// The most games that one entry plays at once.
    pub copies: usize,
    pub folder: RunFolder,
    /// The entries whose games on disk are discarded, once they have passed their trial.
    pub redo: Vec<Name>,
    /// The entries whose games on disk count, even if the entries have changed.
    pub keep: Vec<Name>,
    /// The submissions that are built even if they have not changed.
    pub rebuild: Vec<Name>,
    pub build_time: Duration,
    /// Whether its entries are students', who each get feedback.
    pub is_class: bool,
    /// Whether a page shows it.
    pub is_watched: bool,
    pub warn: fn(&str),
}

impl RunConfig {
    fn concurrency(&self) -> usize {
        self.plan.concurrency.unwrap_or(1)
    }

    /// The most games that can be under way at once.
    fn games_at_once(&self) -> usize {
        self.concurrency().min(self.entries.len() * self.copies / 2).max(1)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Open(#[from] OpenError),
    // It is no source, which would have its cause said again for each of SQLite's layers.
    #[error("the run's tournament.db failed: {0}. Once that is mended, --resume goes on")]
    Store(rusqlite::Error),
    #[error("the run's own daemon failed: {0}")]
    Client(#[from] ClientError),
    #[error(transparent)]
    Text(#[from] TextError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Exhausted(ProgramError),
    #[error("that run had {0}; resume it with the same command, or name another folder")]
    Different(String),
    #[error("{0}")]
    Changed(String),
    #[error("another run is using {0}; wait for it, or name another folder")]
    InUse(String),
}

impl From<rusqlite::Error> for RunError {
    fn from(error: rusqlite::Error) -> RunError {
        RunError::Store(error)
    }
}

/// How a run stands once it has finished or been stopped.
pub struct Outcome {
    pub report: Report,
    /// Whether the games that were to be redone have been discarded.
    pub has_discarded: bool,
    tally: Tally,
}

impl Outcome {
    /// Why the run is not whole though it was not stopped, if that is so.
    pub fn failure(&self) -> Option<String> {
        let untried: Vec<_> = self.tally.untried().map(Name::as_str).collect();
        if !self.tally.is_finished() {
            None
        } else if !untried.is_empty() {
            Some(format!(
                "this machine could not build or run {}; \"Set aside\" says why",
                untried.join(", ")
            ))
        } else {
            (self.tally.players().len() < 2).then(|| "fewer than two entries can play".into())
        }
    }

    /// `None` unless it is a match in which both sides could play.
    pub fn as_match(&self) -> Option<MatchReport<'_>> {
        self.tally.players().get(1)?;
        let names = [0, 1].map(|entry| &self.tally.entries[entry].name);
        Some(MatchReport::new(names, self.tally.pairs.as_ref()?, &self.report))
    }
}

/// The settings of the daemon that a run needs.
pub fn server_config() -> Config {
    Config {
        pair_delay: None,
        grace: Duration::ZERO,
        idle_time: Duration::MAX,
        ..Config::on_free_port()
    }
}

/// Plays on `server` what is missing of `config`, until `stop`, and writes the folder's files.
pub async fn run(
    mut config: RunConfig,
    server: Server,
    stop: CancellationToken,
    show: impl Fn(&Progress),
    audience: &Audience,
) -> anyhow::Result<Outcome> {
    let pairs = match config.format {
        Format::RoundRobin => None,
        Format::Match(test) => Some(Pairs::new(test)),
    };
    let mut record = resume::new_record(&config.plan)?;
    let TournamentKind::Scheduled(plan) = config.plan.kind else {
        anyhow::bail!("only a daemon can host a ladder")
    };
    let mut tally = Tally::new(config.entries.iter().map(|entry| entry.name.clone()), plan, pairs);
    let mut openings = OpeningSupply::new(&config.openings, config.plan.game.setup)?;
    let mut archive = None;
    if let Some(mut database) = config.folder.database.take() {
        let snapshot =
            Snapshot::take(&config.entries, config.forces_openings, config.folder.path())?;
        resume::take_up(
            &mut database,
            &mut config,
            &snapshot,
            &mut record,
            &mut tally,
            &mut openings,
        )
        .await?;
        archive = Some(Archive::start(database, record.id, snapshot, &config)?);
    }

    let (orphans, hub) = (Subreaper::start(), server.handle());
    let serving = tokio::spawn(server.run());
    let mut runner = Runner::new(&config, hub.clone(), record, tally, openings);
    runner.archive = archive;
    let ending = LocalSet::new().run_until(stop.run_until_cancelled(runner.play(show))).await;
    let has_discarded = runner.has_discarded;
    let (record, tally, archive) = runner.finish();
    drop(orphans);
    // Pages read the database, so this comes before the run closes it.
    hub.show_tournament(record.clone());
    stop.run_until_cancelled(audience.catch_up()).await;
    hub.shut_down();
    let _ = serving.await;

    let outcome = Outcome {
        report: Report::new(&config.plan, &config.entries, &tally),
        has_discarded,
        tally,
    };
    if let Some(archive) = archive {
        config.folder.write_reports(&config, &outcome, &mut archive.close(&record)?, record.id)?;
    }
    ending.transpose()?;
    Ok(outcome)
}
