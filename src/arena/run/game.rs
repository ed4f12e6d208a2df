//! One game between two seats, through the hub.

use super::RunError;
use super::seat::{Part, Seat, trouble};
use crate::arena::error::ProgramError;
use crate::client::ClientError;
use crate::model::{GameHeading, GameOptions, GameRecord, Verdict};
use crate::rules::Mark;
use crate::server::Handle;
use crate::store::{GameDetails, RunGame};

pub type Readiness = Result<(), ProgramError>;

/// Plays X against O. If one cannot be given the opening, they play from the empty board.
pub async fn play(
    hub: &Handle,
    [x, o]: &mut [Seat; 2],
    mut options: GameOptions,
    round: usize,
) -> Result<RunGame, RunError> {
    let mut details = GameDetails::default();
    let mut ready = get_ready(x, o, &options).await?;
    for (seat, readiness) in [&*x, &*o].into_iter().zip(&ready) {
        if let Err(error @ ProgramError::IgnoresLegalMoves) = readiness {
            details.troubles.push(trouble(&seat.name, error, None));
            details.opening_dropped = true;
        }
    }
    if details.opening_dropped {
        x.forget_opening(&options);
        o.forget_opening(&options);
        options.opening.clear();
        ready = get_ready(x, o, &options).await?;
    }

    let (names, is_void) = ([x.name.clone(), o.name.clone()], ready.iter().all(Result::is_err));
    let id = hub.start_game([x.client(), o.client()], names.clone(), options.clone(), None);
    let heading = GameHeading { id: id.ok_or(ClientError::Closed)?, names, setup: options.setup };
    let [x_ready, o_ready] = ready;
    let parts: [Part; 2] = tokio::try_join!(x.play(x_ready), o.play(o_ready))?.into();

    let mut ending = parts[0].transcript.ending.ok_or(ClientError::Closed)?;
    if is_void {
        ending.verdict = Verdict::Void;
    }
    let mut moves = options.opening;
    details.opening_length = moves.len();
    for (&(cell, x_time), &(_, o_time)) in
        parts[0].transcript.moves.iter().zip(&parts[1].transcript.moves)
    {
        let remark =
            parts.iter().flat_map(|part| &part.remarks).find(|(before, _)| *before == moves.len());
        details.remarks.push(remark.map(|(_, text)| text.clone()));
        details.move_ms.push(x_time.or(o_time).unwrap_or_default().as_micros() as f64 / 1000.0);
        moves.push(cell);
    }
    let [x_part, o_part] = parts;
    details.troubles.extend(x_part.trouble.into_iter().chain(o_part.trouble));
    details.troubles.extend([x, o].into_iter().filter_map(Seat::take_passed_over));
    (details.x_stderr, details.o_stderr) = (x_part.stderr, o_part.stderr);
    Ok(RunGame { record: GameRecord { heading, ending, moves, rated: false }, round, details })
}

async fn get_ready(
    x: &mut Seat,
    o: &mut Seat,
    options: &GameOptions,
) -> Result<[Readiness; 2], RunError> {
    let (x_ready, o_ready) =
        tokio::join!(x.get_ready(options, Mark::X), o.get_ready(options, Mark::O));
    Ok([unless_exhausted(x_ready)?, unless_exhausted(o_ready)?])
}

/// That the runner can start no more programs must cost none of them a game.
pub fn unless_exhausted(readiness: Readiness) -> Result<Readiness, RunError> {
    match readiness {
        Err(error) if error.is_exhaustion() => Err(RunError::Exhausted(error)),
        other => Ok(other),
    }
}
