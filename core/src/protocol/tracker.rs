//! Follows a connection's game from its events.

use super::event::{Event, Start};
use crate::rules::{Game, MoveError};

#[derive(Default)]
pub struct Tracker {
    /// The start of the running game.
    start: Option<Start>,
    position: Option<Game>,
}

impl Tracker {
    /// Takes the next event. After a move that the rules refuse, the game has no position.
    pub fn follow(&mut self, event: &Event) -> Result<(), MoveError> {
        match event {
            Event::Start(start) => {
                *self = Tracker { start: Some(Start::clone(start)), position: None };
                self.position = Some(Game::replay(start.setup, &start.moves)?);
            }
            Event::Moved(mark, cell) if self.start.is_some() => {
                if let Some(position) = &mut self.position
                    && let Err(error) = position.place(*mark, *cell)
                {
                    self.position = None;
                    return Err(error);
                }
            }
            Event::Result(result)
                if self.running().is_some_and(|start| start.game == result.game) =>
            {
                self.start = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// The start of the game that is running.
    pub fn running(&self) -> Option<&Start> {
        self.start.as_ref()
    }

    /// The position of the running or the last game, unless the rules refused one of its moves.
    pub fn position(&self) -> Option<&Game> {
        self.position.as_ref()
    }
}
