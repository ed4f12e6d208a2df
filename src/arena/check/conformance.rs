//! Whether a program keeps to the protocol.

use std::time::Duration;

use serde::Serialize;
use strum::VariantArray;

use super::CheckConfig;
use super::sparring::{Daemon, Sparring};
use crate::ai;
use crate::arena::bridge::{NO_MOVE, Noise};
use crate::arena::dialect::Dialect;
use crate::arena::error::ProgramError;
use crate::client::ClientError;
use crate::model::Level;
use crate::protocol::{ErrorCode, Standpoint};
use crate::review;
use crate::rules::Mark;

/// Long enough for a move that is made out of turn to arrive out of turn.
const OPPONENT_PAUSE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display, VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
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
}

#[derive(Serialize)]
pub struct Fault {
    #[serde(rename = "trouble")]
    pub kind: &'static str,
    pub explanation: String,
    /// The server's word for it, where it has one.
    pub code: Option<&'static str>,
    pub exchange: Vec<String>,
    /// The end of its standard error. `None` with `--trace`, which has shown all of it.
    pub stderr: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed(Fault),
    NotTried,
    NotApplicable,
}

#[derive(Serialize)]
pub struct Finding {
    pub rule: Rule,
    #[serde(flatten)]
    pub status: Status,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Conformance {
    pub findings: Vec<Finding>,
    /// The command that reviews a game which the program lost in these trials.
    #[serde(skip)]
    pub lost_game: Option<String>,
    #[serde(skip)]
    is_traced: bool,
}

impl Conformance {
    /// Each trial has a new process, so that one failure does not pass for several.
    pub async fn examine(
        daemon: &Daemon,
        config: &CheckConfig,
    ) -> Result<Conformance, ClientError> {
        let untried = |&rule| Finding { rule, status: Status::NotTried };
        let mut findings = Conformance {
            findings: Rule::VARIANTS.iter().map(untried).collect(),
            lost_game: None,
            is_traced: config.engine.is_traced,
        };
        let trials: [(Rule, &[Mark], Noise); 5] = [
            (Rule::PlaysX, &[Mark::X], Noise::None),
            (Rule::PlaysO, &[Mark::O], Noise::None),
            (Rule::SecondGame, &[Mark::X, Mark::O], Noise::None),
            (Rule::OnlyOnTurn, &[Mark::O], Noise::RepeatedBoards),
            (Rule::UnknownLines, &[Mark::O], Noise::UnknownLinesAndFields),
        ];
        for (rule, sides, noise) in trials {
            if noise != Noise::None && config.engine.dialect != Dialect::Noughts {
                findings.set(
                    rule,
                    if rule == Rule::OnlyOnTurn { Status::Passed } else { Status::NotApplicable },
                );
                continue;
            }
            let mut sparring = Sparring::new(daemon, config).await?;
            (sparring.bridge.noise, sparring.pause) = (noise, OPPONENT_PAUSE);
            match findings.trial(&mut sparring, sides, config.seed).await {
                Ok(()) => findings.set(rule, Status::Passed),
                // The plain games show the faults that would fail every other trial too.
                Err(error) if matches!(rule, Rule::PlaysX | Rule::PlaysO) => {
                    findings.fail(rule_broken_by(&error).unwrap_or(rule), error, &mut sparring)?;
                    return Ok(findings);
                }
                Err(error) => findings.fail(rule, error, &mut sparring)?,
            }
        }
        findings.set(Rule::FreeCells, Status::Passed);
        findings.set(Rule::InTime, Status::Passed);
        Ok(findings)
    }

    pub fn has_passed(&self) -> bool {
        !self.findings.iter().any(|finding| matches!(finding.status, Status::Failed(_)))
    }

    /// Adds a failure that came up while strength was measured.
    pub fn add_later_failure(
        &mut self,
        error: ProgramError,
        sparring: &mut Sparring,
    ) -> Result<(), ClientError> {
        let side = if sparring.side == Mark::X { Rule::PlaysX } else { Rule::PlaysO };
        self.fail(rule_broken_by(&error).unwrap_or(side), error, sparring)
    }

    async fn trial(
        &mut self,
        sparring: &mut Sparring,
        sides: &[Mark],
        seed: u64,
    ) -> Result<(), ProgramError> {
        for &side in sides {
            let seed_at = |ply: usize| seed.wrapping_add(ply as u64);
            let advise = |game: &crate::rules::Game| {
                ai::advise(Level::Easy, game, seed_at(game.moves().len()), &|| 0.0)
            };
            let played = sparring.against(side, |game| Some(advise(game)?.cell)).await?;
            if played.result.you == Standpoint::Loss {
                self.lost_game = played.game.as_ref().map(review::command_for);
            }
        }
        Ok(())
    }

    fn set(&mut self, rule: Rule, status: Status) {
        self.findings[rule as usize].status = status;
    }

    fn fail(
        &mut self,
        rule: Rule,
        error: ProgramError,
        sparring: &mut Sparring,
    ) -> Result<(), ClientError> {
        let code = match error {
            ProgramError::Client(error) => return Err(error),
            ProgramError::Illegal(ref refusal) => Some(refusal.code.into()),
            ProgramError::Garbage { .. }
                if sparring.bridge.engine.dialect() == Dialect::Noughts =>
            {
                sparring.bridge.engine.exchange().last().and_then(|line| code_for(&line[2..]))
            }
            ProgramError::Late | ProgramError::Unflushed | ProgramError::Hung(NO_MOVE) => {
                Some("timeout")
            }
            _ => None,
        };
        let (explanation, exchange) = (error.to_string(), sparring.bridge.engine.exchange());
        let stderr = (!self.is_traced).then(|| sparring.bridge.engine.take_notes().1);
        let fault = Fault { kind: error.into(), explanation, code, exchange, stderr };
        self.set(rule, Status::Failed(fault));
        Ok(())
    }
}

/// The code with which the server refuses a line that is no command.
fn code_for(line: &str) -> Option<&'static str> {
    line.parse::<crate::protocol::Command>().err().map(|refusal| refusal.code.into())
}

fn rule_broken_by(error: &ProgramError) -> Option<Rule> {
    match error {
        ProgramError::Illegal(refusal)
            if matches!(refusal.code, ErrorCode::NotYourTurn | ErrorCode::NoGame) =>
        {
            Some(Rule::OnlyOnTurn)
        }
        ProgramError::OutOfTurn => Some(Rule::OnlyOnTurn),
        ProgramError::Illegal(_) => Some(Rule::FreeCells),
        ProgramError::Late | ProgramError::Unflushed | ProgramError::Hung(_) => Some(Rule::InTime),
        _ => None,
    }
}
