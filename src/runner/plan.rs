//! How many games a run has, and how many are played at once.

use anyhow::ensure;

use super::entry::Entry;
use crate::model::{FormatPlan, GameOptions, ScheduledPlan, TournamentKind, TournamentPlan};
use crate::program::DESCRIPTORS_PER_PROCESS;
use crate::sys;

/// The descriptors of the runtime, the database, the report's files and a process that is starting.
const OWN_DESCRIPTORS: usize = 24;

/// The plan of a run, and the most copies of each entry. `concurrency` defaults to the number of
/// cores, and `copies` to the concurrency. A run that cannot work is refused before any program starts.
pub fn plan(
    entries: &[Entry],
    game: &GameOptions,
    games_per_pair: usize,
    concurrency: Option<usize>,
    copies: Option<usize>,
) -> anyhow::Result<(TournamentPlan, usize)> {
    let (players, most) = (entries.len(), TournamentPlan::MAX_ENTRANTS);
    ensure!(
        players >= 2,
        "a tournament needs two entrants; name them with --bot, --roster or --house"
    );
    ensure!(players <= most, "a tournament has up to {most} entrants");
    for level in entries.iter().filter_map(Entry::house) {
        level.check(game.setup)?;
    }

    let concurrency = concurrency.unwrap_or(sys::usable_cores().len()).min(most);
    let copies = copies.unwrap_or(concurrency).min(concurrency);
    check_descriptors(players, copies.min(games_per_pair.saturating_mul(players - 1)))?;
    let (format, players) = (FormatPlan::RoundRobin, Some(players));
    let plan = TournamentPlan {
        game: game.clone(),
        kind: TournamentKind::Scheduled(ScheduledPlan {
            format,
            games: games_per_pair,
            players,
            wait: None,
        }),
        openings: Vec::new(),
        concurrency: Some(concurrency),
        room: None,
    };
    plan.check()?;
    Ok((plan, copies))
}

fn check_descriptors(players: usize, copies: usize) -> anyhow::Result<()> {
    // Each entry also has a file for its standard error.
    let needed = OWN_DESCRIPTORS + players * (1 + copies * DESCRIPTORS_PER_PROCESS);
    let limit = sys::descriptor_limit();
    ensure!(
        needed <= limit,
        "{} programs need {needed} file descriptors, and the limit on open files is {limit}; \
         raise it, as with ulimit -n {needed}, or run fewer at once",
        players * copies
    );
    Ok(())
}
