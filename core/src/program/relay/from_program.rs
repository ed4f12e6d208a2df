//! What a relay does with a program's lines.

use super::{Asker, Asking, Link, Misstep, Relay, RelayError};
use crate::failure::{Failure, FailureKind};
use crate::program::dialect::Said;
use crate::protocol::{Event, Verb};

/// More unanswered commands than this are a flood.
const MAX_UNANSWERED: usize = 50;

impl<L: Link> Relay<L> {
    pub(super) async fn relay_from_program(&mut self, said: Said) -> Result<(), RelayError> {
        if self.askers.len() > MAX_UNANSWERED {
            let flood = FailureKind::Flooded.with("it sends commands without waiting for a TURN");
            return Err(flood.into());
        }
        let (verb, line) = match said {
            Said::Nothing => return Ok(()),
            Said::Choice(verb) => {
                if verb != Verb::Mode && self.asking == Asking::Possible {
                    self.asking = Asking::Done;
                }
                self.askers.push_back(Asker::Unsent(verb));
                return Ok(self.acknowledge().await?);
            }
            Said::Command(verb, line) => (verb, line),
        };
        match verb {
            Verb::Quit => return Err(Failure::from(FailureKind::Exited).into()),
            Verb::Resign | Verb::Leave => self.owed = None,
            Verb::Move => {
                self.process.end_turn();
                match (self.owed.take(), &self.misstep) {
                    // The game ended while the program was thinking.
                    (Some(_), _) if self.tracker.running().is_none() => return Ok(()),
                    (None, Misstep::None) => self.misstep = Misstep::UnaskedMove,
                    _ => {}
                }
            }
            _ => {}
        }
        self.askers.push_back(Asker::Program(verb));
        Ok(self.link.send_line(&line).await?)
    }

    /// Answers the commands that the server was not sent, once their turn has come.
    pub(super) async fn acknowledge(&mut self) -> Result<(), Failure> {
        while let Some(index) = self.askers.iter().position(|asker| !matches!(asker, Asker::Owner))
            && let Asker::Unsent(verb) = self.askers[index]
        {
            self.askers.remove(index);
            self.pass_on(&Event::Ok(verb, String::new()).to_string()).await?;
        }
        Ok(())
    }
}
