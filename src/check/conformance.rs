//! Whether a program keeps to the protocol.

use std::time::Duration;

use serde::Serialize;
use strum::VariantArray;

use super::{CheckConfig, Examinee};
use crate::failure::{Failure, FailureKind};
use crate::model::Level;
use crate::program::{Dialect, Opponent, RelayError, Scrutiny};
use crate::protocol::{ErrorCode, Standpoint};
use crate::rules::{Game, Mark};
use crate::server::Handle;
use crate::{ai, review};

/// The opponent waits this long, so that a move which is made out of turn also arrives out of turn.
const OPPONENT_PAUSE: Duration = Duration::from_millis(10);

/// Something that every bot must do.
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
}

impl Conformance {
    /// Each test has a new process, so that one failure does not pass for several.
    pub async fn examine(hub: &Handle, config: &CheckConfig) -> Conformance {
        let untried = |&rule| Finding { rule, status: RuleStatus::NotTried };
        let findings = Rule::VARIANTS.iter().map(untried).collect();
        let mut conformance = Conformance { findings, lost_game: None };
        let tests: [(Rule, &[Mark], Scrutiny); 5] = [
            (Rule::PlaysX, &[Mark::X], Scrutiny::Plain),
            (Rule::PlaysO, &[Mark::O], Scrutiny::Plain),
            (Rule::SecondGame, &[Mark::X, Mark::O], Scrutiny::Plain),
            (Rule::OnlyOnTurn, &[Mark::O], Scrutiny::RepeatedBoards),
            (Rule::UnknownLines, &[Mark::O], Scrutiny::UnknownLines),
        ];
        for (rule, sides, scrutiny) in tests {
            if scrutiny != Scrutiny::Plain && config.program.dialect != Dialect::Noughts {
                let is_shown = rule == Rule::OnlyOnTurn;
                conformance.set(
                    rule,
                    if is_shown { RuleStatus::Passed } else { RuleStatus::NotApplicable },
                );
                continue;
            }
            let examinee = &mut Examinee::new(hub, config, scrutiny).await;
            match conformance.test(examinee, sides).await {
                Ok(()) => conformance.set(rule, RuleStatus::Passed),
                // A failure in a plain game would fail every other test too.
                Err(error) if matches!(rule, Rule::PlaysX | Rule::PlaysO) => {
                    conformance.fail(None, error.into(), examinee);
                    return conformance;
                }
                Err(error) => conformance.fail(Some(rule), error.into(), examinee),
            }
        }
        conformance.set(Rule::FreeCells, RuleStatus::Passed);
        conformance.set(Rule::InTime, RuleStatus::Passed);
        conformance
    }

    /// Whether no rule has failed.
    pub fn has_passed(&self) -> bool {
        !self.findings.iter().any(|finding| matches!(finding.status, RuleStatus::Failed { .. }))
    }

    /// Records a failure under `rule`, or with `None` under the rule that the failure itself breaks.
    pub(super) fn fail(&mut self, rule: Option<Rule>, failure: Failure, examinee: &mut Examinee) {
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
        let notes = examinee.relay.process.take_notes();
        let status = RuleStatus::Failed {
            trouble: failure.kind,
            explanation: failure.cause,
            code: if is_timeout { Some("timeout") } else { failure.code.map(Into::into) },
            exchange: notes.exchange,
            stderr: if examinee.config.program.is_traced { None } else { Some(notes.stderr) },
        };
        self.set(rule.unwrap_or(broken), status);
    }

    async fn test(
        &mut self,
        examinee: &mut Examinee<'_>,
        sides: &[Mark],
    ) -> Result<(), RelayError> {
        let seed = examinee.config.seed;
        let choose = &mut |game: &Game| {
            let seed = seed.wrapping_add(game.moves().len() as u64);
            Some(ai::advise(Level::Easy, game, seed, &|| 0.0)?.cell)
        };
        for &side in sides {
            let played =
                examinee.play(side, Opponent::Scripted { pause: OPPONENT_PAUSE, choose }).await?;
            if played.result.you == Standpoint::Loss {
                self.lost_game = Some(review::command_for(&played.game));
            }
        }
        Ok(())
    }

    fn set(&mut self, rule: Rule, status: RuleStatus) {
        self.findings[rule as usize].status = status;
    }
}
