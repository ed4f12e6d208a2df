//! The stored forms of options and plans. Unlike the text that people type, they read back exactly.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Result;
use super::columns::invalid;
use crate::model::{
    FormatPlan, GameOptions, LadderPlan, Level, Name, ScheduledPlan, TimeControl, TournamentKind,
    TournamentPlan,
};
use crate::rules::{Cell, Setup, SetupError, Size};

/// A row and a column.
type StoredCell = (u8, u8);

/// The options of a game.
#[derive(Default, Serialize, Deserialize)]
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

/// A plan of either kind. The fields of the other kind are ignored.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredPlan {
    game: StoredOptions,
    #[serde(default)]
    format: FormatPlan,
    games: usize,
    players: Option<usize>,
    openings: Vec<Vec<StoredCell>>,
    concurrency: Option<usize>,
    wait: Option<Duration>,
    #[serde(default)]
    needs_accounts: bool,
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
        let TournamentPlan { game, kind, openings, concurrency, room } = plan;
        let common = StoredPlan {
            game: game.into(),
            openings: openings.iter().map(|moves| store_cells(moves)).collect(),
            concurrency: *concurrency,
            room: room.clone(),
            ..StoredPlan::default()
        };
        match *kind {
            TournamentKind::Scheduled(ScheduledPlan {
                format,
                games,
                players,
                wait,
                needs_accounts,
            }) => StoredPlan { format, games, players, wait, needs_accounts, ..common },
            TournamentKind::Ladder(LadderPlan { ref house, think, seed }) => {
                let ladder = Some(house.iter().map(Level::to_string).collect());
                StoredPlan { ladder, think, seed, ..common }
            }
        }
    }
}

impl StoredPlan {
    /// Fails for a plan that `HOST` could not have named.
    pub fn load(self) -> Result<TournamentPlan> {
        let StoredPlan { format, games, players, wait, needs_accounts, think, seed, .. } = self;
        let kind = match self.ladder {
            None => TournamentKind::Scheduled(ScheduledPlan {
                format,
                games,
                players,
                wait,
                needs_accounts,
            }),
            Some(levels) => {
                let house = levels.iter().map(|level| level.parse().map_err(invalid));
                let house = house.collect::<Result<_>>()?;
                TournamentKind::Ladder(LadderPlan { house, think, seed })
            }
        };
        let plan = TournamentPlan {
            game: self.game.load()?,
            kind,
            openings: self.openings.iter().map(|moves| load_cells(moves)).collect(),
            concurrency: self.concurrency,
            room: self.room,
        };
        plan.check().map_err(invalid)?;
        Ok(plan)
    }
}
