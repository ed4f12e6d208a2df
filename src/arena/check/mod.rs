//! `noughts check`: whether a program keeps to the protocol, and how well it plays.

mod conformance;
mod gauntlet;
mod report;
mod requirement;
mod sequential;
mod sparring;
mod walk;

use std::time::Duration;

use self::conformance::Conformance;
use self::report::Strength;
use self::sparring::{Daemon, Sparring};
use super::dialect::Dialect;
use super::error::ProgramError;
use super::program::EngineSpec;
use crate::client::ClientError;
use crate::model::{GameOptions, Level, Score};
use crate::protocol::Standpoint;
use crate::rules::Size;
use crate::server::{Config, Server, StartError};

pub use self::report::Report;
pub use self::requirement::Requirement;

const TURN_TIME: Duration = Duration::from_secs(2);

pub struct CheckConfig {
    pub engine: EngineSpec,
    pub options: GameOptions,
    /// About how long strength is measured for, at most. It does not limit the games of a required score.
    pub time: Duration,
    /// Against each house level. With `None`, a level with a required score is played until that is decided.
    pub games: Option<usize>,
    pub seed: u64,
    pub requirements: Vec<Requirement>,
    /// Is told the score so far while a required score is still undecided.
    pub show_progress: Box<dyn Fn(String)>,
}

impl CheckConfig {
    /// Each house level that a requirement names, with the percentage that it asks for.
    fn required_scores(&self) -> impl Iterator<Item = (Level, f64)> {
        self.requirements.iter().filter_map(|requirement| match *requirement {
            Requirement::Score(level, percent) => Some((level, percent)),
            Requirement::NeverLoses => None,
        })
    }

    fn must_never_lose(&self) -> bool {
        self.requirements.contains(&Requirement::NeverLoses)
    }

    /// Whether the game is small enough to walk every line of play.
    fn can_walk(&self) -> bool {
        self.options.setup.size() == Size::CLASSIC
    }

    /// Whether `score` shows that `percent` is met or missed, or `None` if it is too close to say.
    fn decide(&self, score: Score, percent: f64) -> Option<bool> {
        sequential::decide(score, percent / 100.0, self.required_scores().count())
    }
}

/// A failure of the checker's own, which says nothing about the program.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("the checker's own daemon failed: {0}")]
    Client(#[from] ClientError),
}

/// The game as a program of this dialect is checked on it.
pub fn terms(mut options: GameOptions, dialect: Dialect) -> Result<GameOptions, ProgramError> {
    dialect.check(&options)?;
    options.turn = options.turn.or(Some(TURN_TIME));
    options.warmup = options.warmup.or(dialect.warmup());
    Ok(options)
}

/// Counts a game for whoever has this standpoint on it.
fn count_game(score: &mut Score, standpoint: Standpoint) {
    match standpoint {
        Standpoint::Win => score.wins += 1,
        Standpoint::Loss => score.losses += 1,
        Standpoint::Draw | Standpoint::None => score.draws += 1,
    }
}

pub async fn run(config: CheckConfig) -> Result<Report, CheckError> {
    let server = Server::bind(Config { pair_delay: None, ..Config::on_free_port() })?;
    let daemon = &Daemon { address: server.addresses()[0], handle: server.handle() };
    tokio::spawn(server.run());
    let mut conformance = Conformance::examine(daemon, &config).await?;
    let mut strength = None;
    if conformance.has_passed() {
        let mut sparring = Sparring::new(daemon, &config).await?;
        match measure(&mut sparring, &config).await {
            Ok(measured) => strength = Some(measured),
            Err(error) => conformance.add_later_failure(error, &mut sparring)?,
        }
        sparring.bridge.engine.retire().await;
    }
    Ok(Report::new(&config, conformance, strength))
}

async fn measure(sparring: &mut Sparring, config: &CheckConfig) -> Result<Strength, ProgramError> {
    let mut strength = Strength { walk: None, gauntlet: None };
    if config.can_walk() {
        strength.walk = Some(walk::explore(sparring, config).await?);
    }
    if !config.can_walk() || config.required_scores().next().is_some() {
        strength.gauntlet = Some(gauntlet::run(sparring, config).await?);
    }
    Ok(strength)
}
