//! What a relay does with the server's lines.

use tokio::time::Instant;

use super::{Asker, Asking, Link, Misstep, Played, Relay, RelayError, RelayStep, Scrutiny};
use crate::client::ClientError;
use crate::failure::{Failure, FailureKind};
use crate::model::GameOptions;
use crate::program::Dialect;
use crate::protocol::{Event, Farewell, GameResult, Refusal, Verb};

impl<L: Link> Relay<L> {
    pub(super) async fn relay_from_server(
        &mut self,
        line: &str,
    ) -> Result<Option<RelayStep>, RelayError> {
        let event: Event = line.parse().map_err(ClientError::from)?;
        let mut step = self.follow_game(&event, line).await?;
        match &event {
            // A login brings the result of a game that ended while an earlier run was stopped.
            Event::Result(_) if step.is_none() => return Ok(None),
            Event::Finished { name, place, .. } => {
                step = Some(RelayStep::Finished {
                    name: name.clone(),
                    place: *place,
                    line: line.into(),
                });
                return Ok(step);
            }
            Event::Ok(..) | Event::Err(_) => match (self.askers.pop_front(), &event) {
                (Some(Asker::Owner), Event::Err(refusal)) => {
                    return Ok(Some(RelayStep::Answer(Err(refusal.clone()))));
                }
                (Some(Asker::Owner), _) => return Ok(Some(RelayStep::Answer(Ok(())))),
                (Some(Asker::Program(Verb::Move)), Event::Err(refusal)) => {
                    self.note_refusal(refusal)
                }
                _ => {}
            },
            Event::Turn(turn) => self.owed = Some((Instant::now(), Instant::now() + turn.time)),
            _ => {}
        }

        let text = match (self.scrutiny, &event) {
            (Scrutiny::UnknownLines, _) => format!("WEATHER fine 1 1 wind=3\n{line} future=yes"),
            (Scrutiny::RepeatedBoards, Event::Board(_)) => format!("{line}\n{line}"),
            _ => line.into(),
        };
        self.tell(&text, &event).await?;
        self.acknowledge().await?;

        // Only our own dialect can be told of a refusal, and so try another move.
        let may_try_again =
            self.scrutiny == Scrutiny::None && self.process.program.dialect == Dialect::Noughts;
        match (event, &self.misstep) {
            (Event::Err(_), Misstep::Refused(refusal)) if !may_try_again => {
                Err(Failure::illegal(refusal).into())
            }
            (Event::Bye(farewell), _) => {
                if farewell == Farewell::Unknown {
                    (self.warn)(&format!("the server's last line was {line:?}"));
                }
                Err(ClientError::Dismissed(farewell).into())
            }
            _ => Ok(step),
        }
    }

    /// Keeps up with the game, and tells whether `event` has begun or ended a game.
    async fn follow_game(
        &mut self,
        event: &Event,
        line: &str,
    ) -> Result<Option<RelayStep>, Failure> {
        let before = self.tracker.running().cloned();
        let is_unknown_game = matches!(event, Event::Other(_)) && line.starts_with("START ");
        if is_unknown_game || self.tracker.follow(event).is_err() {
            let why = "the server plays by rules that this noughts does not know. Upgrade noughts";
            return Err(FailureKind::Unsuited.with(why));
        }

        match (event, before, self.tracker.running(), self.tracker.position()) {
            (Event::Start(start), before, ..)
                if before.as_ref().is_none_or(|it| it.game != start.game) =>
            {
                let untold = start.moves.strip_prefix(self.translator.dictated());
                let opening = untold.unwrap_or(&start.moves).to_vec();
                self.process
                    .program
                    .dialect
                    .check(&GameOptions { opening, ..start.setup.into() })?;
                if self.asking == Asking::Done {
                    self.asking = Asking::Possible;
                }
                let _duty = self.process.begin_duty();
                self.translator.get_ready(&mut self.process, Some(start.setup)).await?;
                Ok(Some(RelayStep::Began))
            }
            (Event::Result(result), Some(start), None, Some(game)) => {
                let (game, result) = (game.clone(), GameResult::clone(result));
                let reason = line.split(' ').nth(2).unwrap_or_default().into();
                Ok(Some(RelayStep::Ended(Box::new(Played { start, game, result, reason }))))
            }
            _ => Ok(None),
        }
    }

    fn note_refusal(&mut self, refusal: &Refusal) {
        match (&self.misstep, self.tracker.running()) {
            // A move can cross the opponent's resignation on the way, through no fault of the program.
            (Misstep::None, None) => return,
            (Misstep::Refused(_), _) => {}
            _ => (self.warn)(&Failure::illegal(refusal).cause),
        }
        self.misstep = Misstep::Refused(refusal.clone());
    }
}
