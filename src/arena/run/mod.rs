//! `noughts tournament`: programs as the entrants of a `HOST`ed round robin on a private daemon.

mod entrant;
mod files;
mod plan;
mod report;
mod roster;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{JoinSet, LocalSet};
use tokio_util::sync::CancellationToken;

use self::entrant::Entrant;
use crate::client::{Client, ClientError};
use crate::model::{Name, Secret, TextError, TournamentPlan};
use crate::protocol::Command;
use crate::server::{Config, Server, StartError};
use crate::store::{Access, Database, OpenError, StoredGame};
use crate::tournament::{Results, RoundRobin, TournamentRecord, TournamentState};

pub use self::entrant::Entry;
pub use self::files::RunFolder;
pub use self::plan::Terms;
pub use self::report::Report;
pub use self::roster::Roster;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// How many programs start at once, so that each does so in good time.
const MAX_STARTING: usize = 8;

pub struct RunConfig {
    pub entries: Vec<Entry>,
    pub plan: TournamentPlan,
    /// Its own database, in which the entrants are accounts, so that it can be resumed.
    pub db: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("the tournament's database failed: {0}")]
    Store(#[from] rusqlite::Error),
    #[error("the tournament's own daemon failed: {0}")]
    Client(#[from] ClientError),
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("that run had other bots or options ({0}); resume it with the same command")]
    Different(String),
}

/// Plays what is left of `config`, until `stop`, showing how many games have been decided.
pub async fn run_tournament(
    config: RunConfig,
    stop: CancellationToken,
    show: impl Fn(usize),
) -> Result<(Report, Vec<StoredGame>), RunError> {
    let name: Name = "tournament".parse()?;
    let (state, keys) = prepare(&config, &name)?;
    let entrants: Vec<Rc<Entrant>> = config
        .entries
        .iter()
        .zip(keys)
        .map(|(entry, key)| Rc::new(Entrant::new(entry.clone(), key)))
        .collect();
    if state != Some(TournamentState::Finished) {
        let server_config = Config {
            db: Some(config.db.clone()),
            pair_delay: None,
            grace: Duration::ZERO,
            ..Config::on_free_port()
        };
        let server = Server::bind(server_config)?;
        let (address, handle, running) =
            (server.addresses()[0], server.handle(), tokio::spawn(server.run()));
        let playing = async {
            if state != Some(TournamentState::Running) {
                let mut host = Client::connect_as_bot(address).await?;
                host.request(&Command::Host(name.clone(), Box::new(config.plan.clone()))).await?;
            }
            let (mut tasks, starting) = (JoinSet::new(), Rc::new(Semaphore::new(MAX_STARTING)));
            for entrant in entrants.clone() {
                let (name, starting, setup) =
                    (name.clone(), starting.clone(), config.plan.game.setup);
                tasks.spawn_local(async move {
                    entrant.take_part(address, name, setup, &starting).await
                });
            }
            let mut ticks = tokio::time::interval(PROGRESS_INTERVAL);
            loop {
                tokio::select! {
                    left = tasks.join_next() => match left {
                        Some(ending) => ending.map_err(std::io::Error::from)??,
                        None => return Ok::<_, ClientError>(()),
                    },
                    _ = ticks.tick() => show(handle.look(|view| view.tournaments().map(TournamentRecord::games_played).sum())),
                }
            }
        };
        // The end of the local set drops every entrant, and so kills its program.
        let ending = LocalSet::new().run_until(stop.run_until_cancelled(playing)).await;
        handle.shut_down();
        let _ = running.await;
        ending.transpose()?;
    }
    let database = Database::open(&config.db, Access::Read)?;
    let (results, games) = match database.tournament(&name)?.filter(TournamentRecord::is_durable) {
        Some(record) => {
            let games = database.games_of(record.id)?;
            let endings = games.iter().filter_map(|stored| {
                Some((stored.game.fixture?.number, stored.game.record.ending))
            });
            (RoundRobin::results_of(&record.plan, record.results.entrants(), endings), games)
        }
        None => (
            Results::new(config.entries.iter().map(|entry| entry.name.clone()).collect()),
            Vec::new(),
        ),
    };
    let errors: Vec<_> = entrants.iter().map(|entrant| entrant.errors()).collect();
    Ok((Report::new(&config, &results, &games, &errors), games))
}

/// Gives each entry an account and a fresh key, and tells how far an earlier run came.
fn prepare(
    config: &RunConfig,
    name: &Name,
) -> Result<(Option<TournamentState>, Vec<Secret>), RunError> {
    let mut database = Database::open(&config.db, Access::Edit)?;
    let names: Vec<Name> = config.entries.iter().map(|entry| entry.name.clone()).collect();
    let earlier = database.tournament(name)?.filter(TournamentRecord::is_durable);
    if let Some(TournamentRecord { id, plan, accounts, .. }) = &earlier {
        let same_plan =
            TournamentPlan { concurrency: config.plan.concurrency, ..plan.clone() } == config.plan;
        if !same_plan
            || accounts.len() != names.len()
            || !names.iter().all(|name| accounts.contains(name))
        {
            let bots: Vec<&str> = accounts.iter().map(Name::as_str).collect();
            return Err(RunError::Different(format!(
                "{}; {} games={}",
                bots.join(", "),
                plan.game,
                plan.games
            )));
        }
        // A program cannot always be told of a game half played.
        database.forget_running_games(*id)?;
    }
    Ok((earlier.map(|record| record.state), database.renew_accounts(&names)?))
}
