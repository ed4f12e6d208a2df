//! The terms on which programs play: the game, its times, memory, leniency and openings.
//!
//! Every command that runs a program gets its terms here, so that the commands differ only in the
//! defaults that [`Purpose`] lists.

mod openings;

use std::time::Duration;

pub use self::openings::{OpeningSource, OpeningSupply};
use crate::failure::Failure;
use crate::model::GameOptions;
use crate::program::{Dialect, Program};

/// What programs play for, which decides the defaults.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// `review`, and `check` of a command with no terms file. A move has 2 seconds.
    Test,
    /// `match`, `tournament` and any other `check`. Games are strict, and with no clock a move has 1 second.
    Contest,
    /// `bot`. The daemon has the defaults.
    Daemon,
}

/// What a program must keep to.
#[derive(Clone)]
pub struct Terms {
    pub game: GameOptions,
    /// How long a program has to start, which is charged to no move.
    pub start_time: Duration,
    pub max_memory_mb: Option<u64>,
    /// Whether a printed line that is not a command is ignored.
    pub is_lenient: bool,
    pub openings: OpeningSource,
    /// Whether a program whose dialect has no openings is led through them move by move.
    pub forces_openings: bool,
    /// Seeds the openings and the house bots.
    pub seed: u64,
}

impl Terms {
    /// Fills in the times that the user has left open, for programs of these dialects.
    pub fn complete(mut self, purpose: Purpose, dialects: &[Dialect]) -> Result<Terms, Failure> {
        let game = &mut self.game;
        let checked = match purpose {
            Purpose::Daemon => return Ok(self),
            Purpose::Test => {
                game.turn.get_or_insert(Duration::from_secs(2));
                game.clone()
            }
            Purpose::Contest => {
                game.strict = true;
                if game.clock.is_none() {
                    game.turn.get_or_insert(Duration::from_secs(1));
                }
                // In a contest, any program can be led through an opening.
                game.setup.into()
            }
        };
        for dialect in dialects {
            dialect.check(&checked)?;
            game.warmup = game.warmup.or(dialect.warmup());
        }
        Ok(self)
    }

    /// Whether a program of this dialect is given the openings.
    pub fn gives_openings_to(&self, dialect: Dialect) -> bool {
        self.forces_openings || dialect.takes_openings()
    }

    /// Holds a program to these terms.
    pub fn impose_on(&self, program: &mut Program) {
        program.start_time = self.start_time;
        program.max_memory_mb = self.max_memory_mb;
        program.is_lenient = self.is_lenient;
    }
}
