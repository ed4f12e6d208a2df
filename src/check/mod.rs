//! `noughts check`: whether a program keeps to the protocol, and how well it plays.

mod conformance;
mod levels;
mod probe;
mod report;
mod requirement;
mod sequential;
mod walk;

use std::time::Duration;

use self::conformance::Conformance;
pub use self::probe::{Probe, probe};
pub use self::report::CheckReport;
use self::report::Strength;
pub use self::requirement::Requirement;
use crate::model::{GameOptions, Level, Name, Score};
use crate::program::{
    HubRelay, Opponent, Played, Process, Program, RelayError, Scrutiny, start_hub,
};
use crate::rules::{Mark, Size};
use crate::server::Handle;

/// What `noughts check` has been asked to do.
pub struct CheckConfig {
    pub program: Program,
    pub options: GameOptions,
    /// Roughly the longest that strength is measured for. It does not limit the games of a required score.
    pub time: Duration,
    /// The games against each house level. With `None`, a required score is played until it is decided.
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

/// One process of the program under test.
struct Examinee<'a> {
    config: &'a CheckConfig,
    relay: HubRelay,
    /// The program's side in its latest game.
    side: Mark,
}

impl<'a> Examinee<'a> {
    async fn new(hub: &Handle, config: &'a CheckConfig, scrutiny: Scrutiny) -> Examinee<'a> {
        let process = Process::new(config.program.clone(), Name::guest(1));
        let mut relay = HubRelay::on_hub(hub, process).await;
        relay.scrutiny = scrutiny;
        Examinee { config, relay, side: Mark::X }
    }

    async fn play(&mut self, side: Mark, opponent: Opponent<'_>) -> Result<Played, RelayError> {
        self.side = side;
        self.relay.spar(&self.config.options, side, opponent).await
    }
}

/// Checks a program. An error is the checker's own, and says nothing about the program.
pub async fn run(config: CheckConfig) -> anyhow::Result<CheckReport> {
    let hub = start_hub()?;
    let mut conformance = Conformance::examine(&hub, &config).await;
    let mut strength = None;
    if conformance.has_passed() {
        let mut examinee = Examinee::new(&hub, &config, Scrutiny::Plain).await;
        match measure(&mut examinee).await {
            Ok(measured) => strength = Some(measured),
            Err(error) => conformance.fail(None, error.into(), &mut examinee),
        }
        examinee.relay.retire().await;
    }
    Ok(CheckReport::new(&config, conformance, strength))
}

async fn measure(examinee: &mut Examinee<'_>) -> Result<Strength, RelayError> {
    let (config, mut strength) = (examinee.config, Strength { walk: None, levels: None });
    if config.can_walk() {
        strength.walk = Some(walk::explore(examinee).await?);
    }
    if !config.can_walk() || config.required_scores().next().is_some() {
        strength.levels = Some(levels::play(examinee).await?);
    }
    Ok(strength)
}
