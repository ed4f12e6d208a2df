//! The flags that make up the [`Terms`].

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use super::{GameArgs, values};
use crate::model::GameOptions;
use crate::model::notation::parse_time_limit;
use crate::program::{Dialect, USUAL_START_TIME};
use crate::sys;
use crate::terms::{OpeningSource, Purpose, Terms};

const USUAL_MEMORY_MB: u64 = 512;

#[derive(clap::Args)]
pub struct TermsArgs {
    /// How long a program has to start, which is charged to no move [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    start_time: Option<Duration>,
    /// The most resident memory of a program with all its children [default: 512 in a sandbox and for submissions]
    #[arg(long, value_name = "MB", value_parser = values::megabytes)]
    memory: Option<u64>,
    /// Pass over printed lines that are no command
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    game: GameArgs,
}

#[derive(clap::Args)]
pub struct OpeningArgs {
    /// Take the openings from here: one on each line, as in 1,1;0,2 or by cell numbers as in 5;3
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Give CodinGame bots the seeded openings too, as turns with one legal move
    #[arg(long)]
    force_openings: bool,
    /// Keep to seeded openings in which hard sees no favourite, which strong bots need
    #[arg(long, conflicts_with_all = ["openings", "opening"])]
    even_openings: bool,
    /// Start every game from the empty board
    #[arg(long, conflicts_with_all = ["openings", "force_openings", "even_openings"])]
    no_openings: bool,
}

impl TermsArgs {
    /// The game that the flags name, on the usual board of these dialects. `None` if nothing names a game.
    pub fn game_for(&self, dialects: &[Dialect]) -> anyhow::Result<Option<GameOptions>> {
        let usual_size = dialects.iter().find_map(|dialect| dialect.usual_size());
        Ok(self.game.clone().with_default_size(usual_size).named_options()?)
    }

    /// The terms of `game`, with no openings but the game's own. Programs that `are_confined` have
    /// a limit on memory by default.
    pub fn terms(
        &self,
        purpose: Purpose,
        game: GameOptions,
        dialects: &[Dialect],
        are_confined: bool,
    ) -> anyhow::Result<Terms> {
        ensure!(
            sys::CAN_MEASURE_PROCESSES || self.memory.is_none(),
            "--memory works only on Linux"
        );
        let usual_memory =
            Some(USUAL_MEMORY_MB).filter(|_| are_confined && sys::CAN_MEASURE_PROCESSES);
        let terms = Terms {
            openings: OpeningSource::Listed(vec![game.opening.clone()]),
            forces_openings: true,
            game,
            start_time: self.start_time.unwrap_or(USUAL_START_TIME),
            max_memory_mb: self.memory.or(usual_memory),
            is_lenient: self.lenient,
        };
        Ok(terms.complete(purpose, dialects)?)
    }
}

impl OpeningArgs {
    /// Gives `terms` the openings that the flags ask for. The seeded openings are the default.
    pub fn add_to(&self, terms: &mut Terms, seed: u64) -> anyhow::Result<()> {
        let has_own_opening = !terms.game.opening.is_empty();
        if let Some(path) = &self.openings {
            ensure!(!has_own_opening, "--openings does not go with --opening");
            terms.openings = OpeningSource::read(path, &terms.game)?;
        } else if !self.no_openings && !has_own_opening {
            let source =
                if self.even_openings { OpeningSource::Even } else { OpeningSource::Seeded };
            (terms.openings, terms.forces_openings) = (source(seed), self.force_openings);
        }
        Ok(())
    }
}
