//! The stored forms of options and plans. Unlike the text that people type, they read back exactly.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Result;
use super::columns::invalid;
use crate::model::{GameOptions, Level, Name, TimeControl, TournamentPlan};
use crate::rules::{Cell, Setup, SetupError, Size};

/// A row and a column.
type StoredCell = (u8, u8);

#[derive(Serialize, Deserialize)]
pub struct StoredOptions {
    rows: u8,
    cols: u8,
    k: u8,
    rules: String,
    boards_tiebreak: bool,
    turn: Option<Duration>,
    /// The time at the start, and the increment.
    clock: Option<(Duration, Duration)>,
    warmup: Option<Duration>,
    opening: Vec<StoredCell>,
    strict: bool,
    rated: bool,
}

#[derive(Serialize, Deserialize)]
pub struct StoredPlan {
    game: StoredOptions,
    games: usize,
    players: Option<usize>,
    openings: Vec<Vec<StoredCell>>,
    concurrency: Option<usize>,
    wait: Option<Duration>,
    room: Option<Name>,
    /// If it is a ladder, the levels of its house bots.
    ladder: Option<Vec<String>>,
    think: Option<Duration>,
    seed: Option<u64>,
}

fn store_cells(cells: &[Cell]) -> Vec<StoredCell> {
    cells.iter().map(|cell| (cell.row, cell.col)).collect()
}

fn load_cells(cells: &[StoredCell]) -> Vec<Cell> {
    cells.iter().map(|&(row, col)| Cell::new(row, col)).collect()
}

impl From<&GameOptions> for StoredOptions {
    fn from(options: &GameOptions) -> StoredOptions {
        let GameOptions { setup, turn, clock, warmup, ref opening, strict, rated } = *options;
        StoredOptions {
            rows: setup.size().rows(),
            cols: setup.size().cols(),
            k: setup.k(),
            rules: setup.ruleset().to_string(),
            boards_tiebreak: setup.has_boards_tiebreak(),
            turn,
            clock: clock.map(|clock| (clock.initial, clock.increment)),
            warmup,
            opening: store_cells(opening),
            strict,
            rated,
        }
    }
}

impl StoredOptions {
    pub fn load(&self) -> Result<GameOptions> {
        let ruleset = self.rules.parse().map_err(invalid)?;
        let setup = || -> std::result::Result<Setup, SetupError> {
            let setup = Setup::new(Size::new(self.rows, self.cols)?, self.k)?;
            let setup = setup.with_ruleset(ruleset)?;
            if self.boards_tiebreak { setup.with_boards_tiebreak() } else { Ok(setup) }
        };
        let options = GameOptions {
            setup: setup().map_err(invalid)?,
            turn: self.turn,
            clock: self.clock.map(|(initial, increment)| TimeControl { initial, increment }),
            warmup: self.warmup,
            opening: load_cells(&self.opening),
            strict: self.strict,
            rated: self.rated,
        };
        options.check().map_err(invalid)?;
        Ok(options)
    }
}

impl From<&TournamentPlan> for StoredPlan {
    fn from(plan: &TournamentPlan) -> StoredPlan {
        let TournamentPlan {
            ref game,
            games,
            players,
            ref openings,
            concurrency,
            wait,
            ref room,
            ref ladder,
            think,
            seed,
        } = *plan;
        StoredPlan {
            game: game.into(),
            games,
            players,
            openings: openings.iter().map(|moves| store_cells(moves)).collect(),
            concurrency,
            wait,
            room: room.clone(),
            ladder: ladder.as_ref().map(|house| house.iter().map(Level::to_string).collect()),
            think,
            seed,
        }
    }
}

impl StoredPlan {
    pub fn load(self) -> Result<TournamentPlan> {
        let plan = TournamentPlan {
            game: self.game.load()?,
            games: self.games,
            players: self.players,
            openings: self.openings.iter().map(|moves| load_cells(moves)).collect(),
            concurrency: self.concurrency,
            wait: self.wait,
            room: self.room,
            think: self.think,
            seed: self.seed,
            ladder: self
                .ladder
                .map(|house| house.iter().map(|level| level.parse()).collect())
                .transpose()
                .map_err(invalid)?,
        };
        plan.check().map_err(invalid)?;
        Ok(plan)
    }
}
