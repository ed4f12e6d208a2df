//! The terms on which programs meet, from those that the user has asked for.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use super::openings::OpeningSource;
use super::roster::Roster;
use crate::arena::dialect::Dialect;
use crate::arena::program::DESCRIPTORS_PER_PROCESS;
use crate::model::{FormatPlan, GameOptions, ScheduledPlan, TournamentKind, TournamentPlan};
use crate::server::descriptor_limit;

const TURN_TIME: Duration = Duration::from_secs(1);
/// For the runtime, the database, the report's files and a process in the middle of starting.
const OWN_DESCRIPTORS: usize = 24;

pub enum OpeningChoice {
    None,
    Seeded,
    Even,
    File(PathBuf),
}

pub struct Terms {
    pub game: GameOptions,
    pub games_per_pair: usize,
    /// The number of cores unless it is given.
    pub concurrency: Option<usize>,
    /// As many as there are games at once unless it is given.
    pub copies: Option<usize>,
    pub seed: u64,
    pub openings: OpeningChoice,
}

impl Terms {
    /// The plan, its openings and the copies of each entry. What the daemon, a program or the system
    /// would refuse is refused here, before any program starts.
    pub fn plan(self, roster: &Roster) -> anyhow::Result<(TournamentPlan, OpeningSource, usize)> {
        let Terms { mut game, games_per_pair, concurrency, copies, seed, openings } = self;
        let players = roster.listings().len();
        ensure!(
            players >= 2,
            "a tournament needs two entrants; name them with --bot, --roster or --house"
        );
        ensure!(
            players <= TournamentPlan::MAX_ENTRANTS,
            "a tournament has up to {} entrants",
            TournamentPlan::MAX_ENTRANTS
        );
        for listing in roster.listings() {
            listing.dialect().check(&game.setup.into())?;
            if let Some(level) = listing.house {
                level.check(game.setup)?;
            }
        }

        game.strict = true;
        if game.turn.is_none() && game.clock.is_none() {
            game.turn = Some(TURN_TIME);
        }
        game.warmup = game.warmup.or(roster.dialects().find_map(Dialect::warmup));
        let is_open = game.opening.is_empty();
        let openings = match openings {
            OpeningChoice::File(path) => {
                ensure!(is_open, "--openings does not go with --opening");
                OpeningSource::read(&path, &game)?
            }
            OpeningChoice::Seeded if is_open => OpeningSource::Seeded(seed),
            OpeningChoice::Even if is_open => OpeningSource::Even(seed),
            _ => OpeningSource::Listed(vec![game.opening.clone()]),
        };

        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let concurrency = concurrency.unwrap_or(cores).min(TournamentPlan::MAX_ENTRANTS);
        let copies = copies.unwrap_or(concurrency).min(concurrency);
        check_descriptors(players, copies.min(games_per_pair.saturating_mul(players - 1)))?;
        let plan = TournamentPlan {
            game,
            kind: TournamentKind::Scheduled(ScheduledPlan {
                format: FormatPlan::RoundRobin,
                games: games_per_pair,
                players: Some(players),
                wait: None,
            }),
            openings: Vec::new(),
            concurrency: Some(concurrency),
            room: None,
        };
        plan.check()?;
        Ok((plan, openings, copies))
    }
}

fn check_descriptors(players: usize, copies: usize) -> anyhow::Result<()> {
    // Each entry also has a file for its standard error.
    let (needed, limit) =
        (OWN_DESCRIPTORS + players * (1 + copies * DESCRIPTORS_PER_PROCESS), descriptor_limit());
    ensure!(
        needed <= limit,
        "{} programs need {needed} file descriptors, and the limit on open files is {limit}; \
         raise it, as with ulimit -n {needed}, or run fewer at once",
        players * copies
    );
    Ok(())
}
