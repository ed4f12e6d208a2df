//! How many games a run has, and how many are played at once.

use anyhow::ensure;

use super::Contest;
use super::entry::Entry;
use crate::model::{FormatPlan, GameOptions, ScheduledPlan, TournamentKind, TournamentPlan};
use crate::program::DESCRIPTORS_PER_PROCESS;
use crate::sys;

/// The descriptors of the runtime, the database, the report's files and a process that is starting.
const OWN_DESCRIPTORS: usize = 24;

/// The plan of a run, and the most copies of each entry. `concurrency` defaults to the number of
/// cores. `copies` defaults to 1, or to the concurrency for an entry that is in every game.
/// A run that cannot work is refused before any program starts.
pub fn plan(
    entries: &[Entry],
    game: &GameOptions,
    schedule: ScheduledPlan,
    concurrency: Option<usize>,
    copies: Option<usize>,
    contest: Contest,
) -> anyhow::Result<(TournamentPlan, Vec<usize>)> {
    let (players, most) = (entries.len(), TournamentPlan::MAX_ENTRANTS);
    ensure!(
        players >= 2,
        "a tournament needs at least two entries. Add entries with --bot, --roster, --submissions or --house"
    );
    ensure!(
        players <= most,
        "a tournament can have at most {most} entries, and this one has {players}. Split them into smaller tournaments"
    );
    for level in entries.iter().filter_map(Entry::house) {
        level.check(game.setup)?;
    }

    let concurrency = concurrency.unwrap_or(sys::usable_cores().len()).min(most);
    let copies_of = |entry: usize| {
        let is_in_every_game = match contest {
            Contest::Match(_) => true,
            Contest::Tournament => entry == 0 && schedule.format == FormatPlan::Gauntlet,
        };
        let wanted = copies.unwrap_or(if is_in_every_game { concurrency } else { 1 });
        wanted.min(concurrency).min(schedule.games.saturating_mul(players - 1))
    };
    let copies: Vec<usize> = (0..players).map(copies_of).collect();
    check_descriptors(players, copies.iter().sum())?;
    let plan = TournamentPlan {
        game: game.clone(),
        kind: TournamentKind::Scheduled(ScheduledPlan { players: Some(players), ..schedule }),
        openings: Vec::new(),
        concurrency: Some(concurrency),
        room: None,
    };
    plan.check()?;
    Ok((plan, copies))
}

fn check_descriptors(players: usize, processes: usize) -> anyhow::Result<()> {
    // Each entry also has a file for its standard error.
    let needed = OWN_DESCRIPTORS + players + processes * DESCRIPTORS_PER_PROCESS;
    let limit = sys::descriptor_limit();
    ensure!(
        needed <= limit,
        "{processes} programs need {needed} file descriptors, but the limit on open files is {limit}. \
         Raise the limit with ulimit -n {needed}, or run fewer programs at once"
    );
    Ok(())
}
