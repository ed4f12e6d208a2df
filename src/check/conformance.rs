//! Whether a program keeps to the protocol.

use std::time::{Duration, Instant};

use rand::seq::IteratorRandom;
use serde::Serialize;
use strum::VariantArray;

use super::{CheckConfig, Examinee};
use crate::failure::{Failure, FailureKind};
use crate::model::Level;
use crate::model::notation::CellList;
use crate::program::{Dialect, Opponent, Program, RelayError, Scrutiny};
use crate::project::{LocalBuild, first_error};
use crate::protocol::{ErrorCode, Standpoint};
use crate::rules::{Cell, Game, Mark};
use crate::server::Handle;
use crate::terms::{OpeningSource, OpeningSupply};
use crate::{ai, review};

/// The opponent waits this long, so that a move which is made out of turn also arrives out of turn.
const OPPONENT_PAUSE: Duration = Duration::from_millis(10);
/// A tournament of the usual length has this many seeded openings.
const SEEDED_OPENINGS: usize = 5;
const MAX_LISTED_OPENINGS: usize = 100;
/// After this long, the test of openings asks the program for only one move in each game.
const TIME_FOR_WHOLE_GAMES: Duration = Duration::from_secs(3);
const SHOWN_LOG_LINES: usize = 20;
/// How Java and Node say that their heap is full.
const FULL_HEAP: [&str; 2] = ["OutOfMemoryError: Java heap", "heap out of memory"];
/// What runtimes print, in lower case, when a program cannot connect to a server.
const NO_SERVER: [&str; 4] =
    ["connection refused", "connectionrefused", "econnrefused", "network is unreachable"];
const NOT_A_SOCKET: &str = "
noughts check talks to a bot on standard input and output, not over a socket.
If the bot connects to a server, make it read standard input and print its moves instead.
noughts new writes a bot that does so.";
/// How many random games are tried in the search for a draw.
const TRIES_FOR_A_DRAW: usize = 200;

/// Something that every bot must do.
#[derive(Clone, Copy, PartialEq, Serialize, strum::Display, VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    #[strum(to_string = "builds")]
    Builds,
    #[strum(to_string = "plays X")]
    PlaysX,
    #[strum(to_string = "plays O")]
    PlaysO,
    #[strum(to_string = "plays only free cells")]
    FreeCells,
    #[strum(to_string = "moves only on TURN")]
    OnlyOnTurn,
    #[strum(to_string = "answers in time")]
    InTime,
    #[strum(to_string = "starts a second game cleanly")]
    SecondGame,
    #[strum(to_string = "survives unknown lines and fields")]
    UnknownLines,
    #[strum(to_string = "starts from an opening")]
    Openings,
    #[strum(to_string = "plays on after a draw, or a game that ends early")]
    EarlyEnd,
}

/// How a rule came out.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum RuleStatus {
    Passed,
    Failed {
        trouble: FailureKind,
        explanation: String,
        /// The server's word for the failure, where it has a word.
        code: Option<&'static str>,
        exchange: Vec<String>,
        /// The end of the program's standard error. `None` with `--trace`, which has shown all of it.
        stderr: Option<String>,
        /// The command that prints the program's input at the position where it failed.
        input: Option<String>,
    },
    NotTried,
    NotApplicable,
}

/// A rule, and how it came out.
#[derive(Serialize)]
pub struct Finding {
    pub rule: Rule,
    #[serde(flatten)]
    pub status: RuleStatus,
}

/// How every rule came out.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Conformance {
    pub findings: Vec<Finding>,
    /// The command that reviews a game which the program lost in these tests.
    #[serde(skip)]
    pub lost_game: Option<String>,
    /// The moves of the program's first game, which it played as X.
    #[serde(skip)]
    first_game: Vec<Cell>,
    /// The first failure, unless a later failure was this machine's.
    #[serde(skip)]
    pub failure: Option<Failure>,
}

impl Conformance {
    /// The rules that apply, before any game has been played.
    pub fn new(config: &CheckConfig, build: Option<&LocalBuild>) -> Conformance {
        let applies = |rule: &&Rule| match rule {
            Rule::Builds => build.is_some(),
            Rule::Openings => config.has_openings(),
            Rule::EarlyEnd => config.is_graded,
            _ => true,
        };
        let untried = |&rule| Finding { rule, status: RuleStatus::NotTried };
        let findings = Rule::VARIANTS.iter().filter(applies).map(untried).collect();
        let failure = build.and_then(|build| build.outcome.as_ref().err().cloned());
        let mut conformance =
            Conformance { findings, lost_game: None, first_game: Vec::new(), failure };
        conformance.set(
            Rule::Builds,
            match build {
                Some(LocalBuild { outcome: Err(failure), log, .. }) => RuleStatus::Failed {
                    trouble: failure.kind,
                    explanation: failure.cause.clone(),
                    code: None,
                    exchange: first_error(log, SHOWN_LOG_LINES).lines().map(String::from).collect(),
                    stderr: None,
                    input: None,
                },
                _ => RuleStatus::Passed,
            },
        );
        conformance
    }

    /// Each test has a new process, so that one failure is not reported as several.
    pub async fn examine(
        &mut self,
        hub: &Handle,
        config: &CheckConfig,
        openings: &mut OpeningSupply,
    ) {
        let tests = [
            (Rule::PlaysX, Scrutiny::Plain),
            (Rule::PlaysO, Scrutiny::Plain),
            (Rule::SecondGame, Scrutiny::Plain),
            (Rule::OnlyOnTurn, Scrutiny::RepeatedBoards),
            (Rule::UnknownLines, Scrutiny::UnknownLines),
            (Rule::Openings, Scrutiny::Plain),
            (Rule::EarlyEnd, Scrutiny::Plain),
        ];
        for (rule, scrutiny) in tests {
            // The last tests play several games, and would only repeat a failure in the second game.
            let is_futile = matches!(rule, Rule::Openings | Rule::EarlyEnd)
                && self.has_failed(Rule::SecondGame);
            if is_futile || !self.findings.iter().any(|finding| finding.rule == rule) {
                continue;
            }
            if scrutiny != Scrutiny::Plain && config.program.dialect != Dialect::Noughts {
                let is_shown = rule == Rule::OnlyOnTurn;
                self.set(
                    rule,
                    if is_shown { RuleStatus::Passed } else { RuleStatus::NotApplicable },
                );
                continue;
            }
            let examinee = &mut Examinee::new(hub, config, scrutiny).await;
            let outcome = match rule {
                Rule::PlaysX => self.play_against_easy(examinee, &[Mark::X]).await,
                Rule::SecondGame => self.play_against_easy(examinee, &Mark::BOTH).await,
                Rule::Openings => self.play_openings(examinee, openings).await,
                Rule::EarlyEnd => self.play_after_early_ends(examinee).await,
                _ => self.play_against_easy(examinee, &[Mark::O]).await,
            };
            match outcome {
                Ok(()) => self.set(rule, RuleStatus::Passed),
                // A failure in a plain game would fail every other test too.
                Err(error) if matches!(rule, Rule::PlaysX | Rule::PlaysO) => {
                    return self.fail(None, error.into(), examinee);
                }
                Err(error) => self.fail(Some(rule), error.into(), examinee),
            }
        }
        self.set(Rule::FreeCells, RuleStatus::Passed);
        self.set(Rule::InTime, RuleStatus::Passed);
    }

    /// Whether no rule has failed.
    pub fn has_passed(&self) -> bool {
        self.failure.is_none()
    }

    /// Whether the program failed before it had finished one game.
    pub fn has_failed_at_once(&self) -> bool {
        !self.has_passed() && self.first_game.is_empty()
    }

    /// Whether this rule has failed.
    pub fn has_failed(&self, rule: Rule) -> bool {
        self.findings
            .iter()
            .any(|it| it.rule == rule && matches!(it.status, RuleStatus::Failed { .. }))
    }

    /// Ends a program's games, and records the failure that has ended them, if any.
    pub(super) async fn conclude(
        &mut self,
        outcome: Result<(), RelayError>,
        examinee: &mut Examinee<'_>,
    ) {
        if let Err(error) = outcome {
            self.fail(None, error.into(), examinee);
        }
        examinee.relay.retire().await;
    }

    /// Records a failure if it is the first, and starts the program again. A failure of this
    /// machine is returned instead.
    pub(super) async fn forfeit(
        &mut self,
        failure: Failure,
        examinee: &mut Examinee<'_>,
    ) -> Result<(), Failure> {
        if failure.is_machines_fault() {
            return Err(failure);
        }
        if self.has_passed() {
            self.fail(None, failure.clone(), examinee);
        }
        examinee.relay.conclude(Err(failure)).await;
        Ok(())
    }

    /// Puts the blame on this machine, if the program has finished no game and its toolchain does not work.
    pub(super) async fn check_toolchain(&mut self, build: &LocalBuild, program: &Program) {
        if !self.has_failed_at_once() {
            return;
        }
        for finding in &mut self.findings {
            if let RuleStatus::Failed { trouble, explanation, stderr, input, .. } =
                &mut finding.status
                && let Some(fault) =
                    build.fault_in_running(program, stderr.as_deref().unwrap_or_default()).await
            {
                (*trouble, *explanation, *input) = (fault.kind, fault.cause.clone(), None);
                self.failure = Some(fault);
            }
        }
    }

    /// Records a failure under `rule`, or with `None` under the rule that the failure itself breaks.
    fn fail(&mut self, rule: Option<Rule>, failure: Failure, examinee: &mut Examinee) {
        let is_timeout =
            matches!(failure.kind, FailureKind::Late | FailureKind::Unflushed | FailureKind::Hung);
        let broken = match (failure.kind, failure.code, examinee.side) {
            _ if is_timeout => Rule::InTime,
            (FailureKind::Illegal, Some(ErrorCode::NotYourTurn | ErrorCode::NoGame), _)
            | (FailureKind::OutOfTurn, ..) => Rule::OnlyOnTurn,
            (FailureKind::Illegal, ..) => Rule::FreeCells,
            (.., Mark::X) => Rule::PlaysX,
            (.., Mark::O) => Rule::PlaysO,
        };
        if self.has_passed() || failure.is_machines_fault() {
            self.failure = Some(failure.clone());
        }
        let mut explanation = failure.cause;
        if failure.kind == FailureKind::Illegal || rule == Some(Rule::Openings) {
            explanation += &about_opening(examinee, failure.kind == FailureKind::Illegal);
        }
        let notes = examinee.relay.process.take_notes();
        if self.first_game.is_empty()
            && may_use_a_socket(failure.kind, &notes.exchange, &notes.stderr)
        {
            explanation += NOT_A_SOCKET;
        }
        if let Some(megabytes) = examinee.config.program.max_memory_mb
            && FULL_HEAP.iter().any(|sign| notes.stderr.contains(sign))
        {
            explanation += &format!(
                "\nThe bot's heap was full. The heap is sized to fit the limit memory={megabytes}."
            );
        }
        let status = RuleStatus::Failed {
            trouble: failure.kind,
            explanation,
            code: if is_timeout { Some("timeout") } else { failure.code.map(Into::into) },
            exchange: notes.exchange,
            stderr: if examinee.config.program.is_traced { None } else { Some(notes.stderr) },
            input: input_command(examinee),
        };
        self.set(rule.unwrap_or(broken), status);
    }

    async fn play_against_easy(
        &mut self,
        examinee: &mut Examinee<'_>,
        sides: &[Mark],
    ) -> Result<(), RelayError> {
        let seed = examinee.config.terms.seed;
        let choose = &mut |game: &Game| {
            let seed = seed.wrapping_add(game.moves().len() as u64);
            Some(ai::advise(Level::Easy, game, seed, &|| 0.0)?.cell)
        };
        for &side in sides {
            let played = examinee
                .play(side, None, Opponent::Scripted { pause: OPPONENT_PAUSE, choose })
                .await?;
            if played.result.you == Standpoint::Loss {
                self.lost_game = Some(review::command_for(&played.game));
            }
            if self.first_game.is_empty() {
                self.first_game = played.game.moves().to_vec();
            }
        }
        Ok(())
    }

    /// Plays the terms' openings from both sides, against random moves, which make long games.
    async fn play_openings(
        &self,
        examinee: &mut Examinee<'_>,
        supply: &mut OpeningSupply,
    ) -> Result<(), RelayError> {
        let terms = &examinee.config.terms;
        // A program that ignores an opening is caught at once if the opening holds its own first move.
        let mut games = vec![(Mark::X, self.first_game.iter().copied().take(2).collect())];
        let count = match &terms.openings {
            OpeningSource::Listed(openings) => openings.len().min(MAX_LISTED_OPENINGS),
            OpeningSource::Seeded(_) | OpeningSource::Even(_) => SEEDED_OPENINGS,
        };
        for index in 0..count {
            let opening = supply.get(index).await;
            games.extend(Mark::BOTH.map(|side| (side, opening.clone())));
        }

        let (began, rng) = (Instant::now(), &mut ai::rng(terms.seed));
        for (side, opening) in games {
            let given = opening.len();
            let choose = &mut |game: &Game| {
                let has_time =
                    began.elapsed() < TIME_FOR_WHOLE_GAMES || game.moves().len() == given;
                game.legal_moves().choose(rng).filter(|_| has_time)
            };
            examinee.play(side, Some(opening), Opponent::scripted(choose)).await?;
        }
        Ok(())
    }

    /// In a tournament an opponent may fail before the program's first turn, or in the middle of a game.
    /// A game may also be drawn, which is rare enough that the other tests may not see it.
    async fn play_after_early_ends(
        &mut self,
        examinee: &mut Examinee<'_>,
    ) -> Result<(), RelayError> {
        let config = examinee.config;
        let takes_openings = config.has_openings() && config.program.dialect == Dialect::Noughts;
        if let Some(mut moves) = drawn_game(config).filter(|_| takes_openings) {
            let (side, last) = (Mark::BOTH[moves.len() % 2], moves.pop());
            examinee.play(side, Some(moves), Opponent::scripted(&mut |_| last)).await?;
        }
        for side in [Mark::O, Mark::X] {
            examinee.play(side, None, Opponent::scripted(&mut |_| None)).await?;
        }
        self.play_against_easy(examinee, &[Mark::X]).await
    }

    fn set(&mut self, rule: Rule, status: RuleStatus) {
        if let Some(finding) = self.findings.iter_mut().find(|finding| finding.rule == rule) {
            finding.status = status;
        }
    }
}

/// Whether a program has failed in the way that a bot which connects to a server fails. Such a bot
/// finds no server, or prints the results of its own games, or ends or waits in silence.
fn may_use_a_socket(kind: FailureKind, exchange: &[String], stderr: &str) -> bool {
    let stderr = stderr.to_lowercase();
    let first_printed = exchange.iter().find_map(|line| line.strip_prefix("> "));
    match (kind, first_printed) {
        (FailureKind::Garbage, Some(line)) => line.starts_with("RESULT "),
        (FailureKind::Crashed, None) => NO_SERVER.iter().any(|sign| stderr.contains(sign)),
        (FailureKind::Exited, None) => true,
        // A program that has not read the greeting is sent nothing else.
        (FailureKind::Hung, None) => exchange.len() == 1 && exchange[0].starts_with("< HELLO"),
        _ => false,
    }
}

/// The moves of a drawn game, if random moves come to a draw on this board.
fn drawn_game(config: &CheckConfig) -> Option<Vec<Cell>> {
    let rng = &mut ai::rng(config.terms.seed);
    (0..TRIES_FOR_A_DRAW).find_map(|_| {
        let mut game = Game::new(config.terms.game.setup);
        while let Some(cell) = game.legal_moves().choose(rng) {
            game.play(cell).ok()?;
        }
        (!game.is_won()).then(|| game.moves().to_vec())
    })
}

/// How the program was told the opening of its latest game. This is empty if the game had no opening.
/// Only a move that `is_refused` shows that the program has missed the opening.
fn about_opening(examinee: &Examinee, is_refused: bool) -> String {
    let moves = CellList(&examinee.options.opening);
    let how = match examinee.config.program.dialect {
        _ if examinee.options.opening.is_empty() => return String::new(),
        Dialect::Noughts if !is_refused => {
            format!(
                "The START line ended with moves={moves}. The bot may mishandle that field, or fail on this position."
            )
        }
        Dialect::Noughts => format!(
            "The START line ended with moves={moves}. Those moves are already made, X first, and no MOVED lines are sent for them.\n\
             Play them on your board when you read START, or take the position from each BOARD line. If you do, check how you read that line."
        ),
        Dialect::Gomocup => {
            format!("The engine was sent the opening's moves, {moves}, with the command BOARD.")
        }
        Dialect::Codingame => {
            format!(
                "The bot was led through the opening's moves, {moves}, in turns that had one legal move."
            )
        }
    };
    format!("\nThis game began from an opening, as a tournament's games do.\n{how}")
}

/// The command that prints the program's input at the position where it failed, if it was to move there.
fn input_command(examinee: &Examinee) -> Option<String> {
    let game =
        examinee.relay.position().filter(|game| game.next_player() == Some(examinee.side))?;
    let dialect = match examinee.config.program.dialect {
        Dialect::Noughts => String::new(),
        dialect => format!(" --dialect {dialect:?}").to_lowercase(),
    };
    Some(format!("{}{dialect} --at {} --input", review::command_for(game), game.moves().len() + 1))
}
