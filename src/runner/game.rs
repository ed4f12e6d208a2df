//! One game between two programs, through the hub.

use std::time::Duration;

use super::RunError;
use crate::client::ClientError;
use crate::failure::{Failure, FailureKind};
use crate::model::{GameHeading, GameOptions, GameRecord, Verdict};
use crate::program::{HubRelay, round_line};
use crate::rules::Mark;
use crate::server::Handle;
use crate::store::{GameDetails, NamedFailure, RunGame};

type Readiness = Result<(), Failure>;

/// What a game needs besides its programs.
pub struct GamePlan {
    pub options: GameOptions,
    /// Which of this pair's games it is.
    pub round: usize,
    /// Whether X and O are house bots.
    pub is_house: [bool; 2],
    /// The pause after each move.
    pub pace: Option<Duration>,
}

/// Plays X against O. If a program cannot be given the opening, they play from the empty board.
pub async fn play(
    hub: &Handle,
    relays: &mut [HubRelay; 2],
    GamePlan { mut options, round, is_house, pace }: GamePlan,
) -> Result<RunGame, RunError> {
    let names = relays.each_ref().map(|relay| relay.process.name.clone());
    let mut details = GameDetails::default();
    let mut ready = prepare(relays, &options).await?;
    for (name, readiness) in names.iter().zip(&ready) {
        if let Err(failure @ Failure { kind: FailureKind::IgnoresLegalMoves, .. }) = readiness {
            details.failures.push(NamedFailure { name: name.clone(), failure: failure.clone() });
            details.opening_dropped = true;
        }
    }
    if details.opening_dropped {
        for relay in relays.iter_mut().filter(|it| !it.process.program.dialect.takes_openings()) {
            relay.process.kill();
        }
        options.opening.clear();
        ready = prepare(relays, &options).await?;
    }

    for side in (0..2).filter(|&side| is_house[side]) {
        if ready[side].is_ok() {
            ready[side] = relays[side].pass_on(&round_line(round)).await;
        }
    }

    let is_void = ready.iter().all(Result::is_err);
    let ([x, o], [x_ready, o_ready]) = (relays, ready);
    let id = hub.start_game(
        [&x.link.client, &o.link.client],
        names.clone(),
        options.clone(),
        None,
        pace,
    );
    let id = id.ok_or(ClientError::Closed)?;
    let (x, o) = tokio::try_join!(x.play_part(x_ready), o.play_part(o_ready))?;

    // The audience gets to see the last move too.
    if let Some(pace) = pace {
        tokio::time::sleep(pace).await;
    }

    let mut ending = x.ending.ok_or(ClientError::Closed)?;
    if is_void {
        ending.verdict = Verdict::Void;
    }
    let mut moves = options.opening;
    details.opening_length = moves.len();
    for (&(cell, x_time), &(_, o_time)) in x.moves.iter().zip(&o.moves) {
        let mut remarks = x.notes.remarks.iter().chain(&o.notes.remarks);
        let remark = remarks.find(|(before, _)| *before == moves.len());
        details.remarks.push(remark.map(|(_, text)| text.clone()));
        details.move_ms.push(x_time.or(o_time).unwrap_or_default().as_micros() as f64 / 1000.0);
        moves.push(cell);
    }
    for (name, part) in names.iter().zip([&x, &o]) {
        let printed = part.notes.passed_over.as_deref().map(Failure::printed);
        for failure in part.failure.clone().into_iter().chain(printed) {
            details.failures.push(NamedFailure { name: name.clone(), failure });
        }
    }
    (details.x_stderr, details.o_stderr) = (x.notes.stderr, o.notes.stderr);
    let heading = GameHeading { id, names, setup: options.setup };
    Ok(RunGame { record: GameRecord { heading, ending, moves, rated: false }, round, details })
}

async fn prepare(
    [x, o]: &mut [HubRelay; 2],
    options: &GameOptions,
) -> Result<[Readiness; 2], RunError> {
    let (x, o) = tokio::join!(x.prepare(options, Mark::X), o.prepare(options, Mark::O));
    Ok([unless_exhausted(x)?, unless_exhausted(o)?])
}

/// Stops the run if this machine can start no more programs.
pub fn unless_exhausted(readiness: Readiness) -> Result<Readiness, RunError> {
    match readiness {
        Err(failure) if failure.kind == FailureKind::Machine => Err(RunError::Exhausted(failure)),
        other => Ok(other),
    }
}
