//! `noughts check`: whether a program keeps to the protocol, and how well it plays.

mod conformance;
mod levels;
mod marking;
mod probe;
mod report;
mod requirement;
mod sequential;
mod walk;

use std::time::Duration;

use strum::VariantArray;
use tokio::time::Instant;

use self::conformance::Conformance;
use self::levels::LevelGames;
pub use self::marking::Marking;
pub use self::probe::{Probe, probe};
pub use self::report::CheckReport;
use self::report::Strength;
pub use self::requirement::{Grading, Requirement};
use crate::model::{GameOptions, Level, Name, Score, TextError};
use crate::program::{
    HubRelay, Opponent, Played, Process, Program, RelayError, Restraint, Scrutiny, start_hub,
};
use crate::project::LocalBuild;
use crate::rules::{Cell, Mark, Size};
use crate::server::Handle;
use crate::sys;
use crate::terms::{OpeningSupply, Terms};

/// How long strength is measured for, unless the user says otherwise.
pub const USUAL_TIME: Duration = Duration::from_secs(30);

/// What `noughts check` has been asked to do.
pub struct CheckConfig {
    pub program: Program,
    pub terms: Terms,
    /// Whether the program plays as in a tournament: on one core, and from openings against the house.
    pub is_graded: bool,
    /// Which core a graded program gets. The number wraps round the cores that there are.
    pub core: usize,
    /// Whether the games that no mark depends on are left out.
    pub is_only_for_marks: bool,
    /// Roughly the longest that strength is measured for. It does not limit the games of a required score or a mark.
    pub time: Duration,
    /// The games against each house level. With `None`, a required score is played until it is decided.
    pub games: Option<usize>,
    /// What the program must achieve in order to pass.
    pub requirements: Vec<Requirement>,
    /// What earns the program points. These do not decide whether it passes.
    pub marks: Vec<(Requirement, f64)>,
    /// Called with the score so far while a required score is still undecided.
    pub show_progress: Box<dyn Fn(String)>,
}

impl CheckConfig {
    /// Fails if a requirement names a level that cannot play this game.
    pub fn validate(&self) -> Result<(), TextError> {
        self.required_scores().try_for_each(|(level, _)| level.check(self.terms.game.setup))
    }

    /// Every requirement that is measured, for passing or for a mark. No requirement is listed twice.
    fn measured(&self) -> Vec<Requirement> {
        let mut measured = Vec::new();
        for &requirement in self.requirements.iter().chain(self.marks.iter().map(|(it, _)| it)) {
            if !measured.contains(&requirement) {
                measured.push(requirement);
            }
        }
        measured
    }

    /// Each house level that a measured requirement names, with the percentage that it asks for.
    fn required_scores(&self) -> impl Iterator<Item = (Level, f64)> {
        self.measured().into_iter().filter_map(|requirement| match requirement {
            Requirement::Score(level, percent) => Some((level, percent)),
            Requirement::NeverLoses => None,
        })
    }

    /// Whether a mark depends on the games against `level`.
    fn is_marked(&self, level: Level) -> bool {
        self.marks.iter().any(|(it, _)| it.level() == Some(level))
    }

    /// When a search for a loss that may take `time` has to end. A mark must not depend on the
    /// speed of the machine, so the search for a mark has no deadline.
    fn deadline(&self, time: Duration) -> Option<Instant> {
        let is_marked = self.marks.iter().any(|(it, _)| *it == Requirement::NeverLoses);
        (!is_marked).then(|| Instant::now() + time)
    }

    fn must_never_lose(&self) -> bool {
        self.measured().contains(&Requirement::NeverLoses)
    }

    /// Whether a tournament on these terms would start the program's games from a series of openings.
    fn has_openings(&self) -> bool {
        self.terms.gives_openings_to(self.program.dialect) && self.terms.openings.is_series()
    }

    /// Whether the game is small enough to walk every line of play.
    fn can_walk(&self) -> bool {
        self.terms.game.setup.size() == Size::CLASSIC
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
    /// The program's side in its latest game, and that game's options.
    side: Mark,
    options: GameOptions,
}

impl<'a> Examinee<'a> {
    async fn new(hub: &Handle, config: &'a CheckConfig, scrutiny: Scrutiny) -> Examinee<'a> {
        let mut process = Process::new(config.program.clone(), Name::guest(1));
        if config.is_graded {
            let cores = sys::usable_cores();
            let core = cores[config.core % cores.len()];
            process.restraint.insert(Restraint::new(false)).assign(&[core]);
        }
        let mut relay = HubRelay::on_hub(hub, process).await;
        relay.scrutiny = scrutiny;
        Examinee { config, relay, side: Mark::X, options: config.terms.game.clone() }
    }

    /// Plays a game, from this `opening` or else as the terms' game starts.
    async fn play(
        &mut self,
        side: Mark,
        opening: Option<Vec<Cell>>,
        opponent: Opponent<'_>,
    ) -> Result<Played, RelayError> {
        self.side = side;
        self.options.opening = opening.unwrap_or_else(|| self.config.terms.game.opening.clone());
        self.relay.spar(&self.options, side, opponent).await
    }
}

/// Checks a program, which may have come from a `build`. An error is the checker's own, and says
/// nothing about the program.
pub async fn run(config: CheckConfig, build: Option<&LocalBuild>) -> anyhow::Result<CheckReport> {
    let mut conformance = Conformance::new(&config, build);
    let mut strength = None;
    let (hub, openings) =
        (start_hub()?, &mut OpeningSupply::new(&config.terms.openings, config.terms.game.setup)?);
    if conformance.has_passed() {
        conformance.examine(&hub, &config, openings).await;
    }
    if conformance.has_passed() {
        let measured = measure(&hub, &config, openings, &mut conformance).await;
        // A failure after the marked games takes nothing from the mark.
        strength = Some(measured).filter(|_| conformance.has_passed() || !config.marks.is_empty());
    } else if let Some(build) = build {
        conformance.check_toolchain(build, &config.program).await;
    }
    let source = build.and_then(|build| Some(build.outcome.as_ref().ok()?.layout.clone()));
    Ok(CheckReport::new(&config, source, conformance, strength))
}

/// Each marked level has a process of its own. A score then depends on no other games, even if the
/// program keeps a random generator from game to game.
async fn measure(
    hub: &Handle,
    config: &CheckConfig,
    openings: &mut OpeningSupply,
    conformance: &mut Conformance,
) -> Strength {
    let playable = Level::VARIANTS.iter().filter(|it| it.check(config.terms.game.setup).is_ok());
    let (marked, others): (Vec<Level>, _) = playable.partition(|&&level| config.is_marked(level));
    let (mut walk, mut games) = (None, LevelGames::default());
    for level in marked {
        let mut examinee = Examinee::new(hub, config, Scrutiny::Plain).await;
        let outcome = games.play(&[level], &mut examinee, openings, Some(conformance)).await;
        conformance.conclude(outcome, &mut examinee).await;
    }

    if conformance.has_passed() && (!config.is_only_for_marks || config.must_never_lose()) {
        let mut examinee = Examinee::new(hub, config, Scrutiny::Plain).await;
        let measuring = async {
            if config.can_walk() {
                walk = Some(walk::explore(&mut examinee).await?);
            }
            if !config.can_walk() || config.required_scores().next().is_some() {
                games.play(&others, &mut examinee, openings, None).await?;
            }
            Ok(())
        };
        let outcome = measuring.await;
        conformance.conclude(outcome, &mut examinee).await;
    }
    Strength { walk, levels: games.finish(config) }
}
