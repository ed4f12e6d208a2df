//! The formats of tournaments that have an end. Each format has a file here.

mod gauntlet;
mod knockout;
mod round;
mod round_robin;
mod swiss;
#[cfg(test)]
mod tests;

use self::gauntlet::Gauntlet;
use self::knockout::Knockout;
pub use self::round::{Contestant, Meeting, Round};
use self::round_robin::RoundRobin;
use self::swiss::Swiss;
use super::crosstable::Crosstable;
use super::places::places;
use super::stage::Stage;
use crate::model::{FormatPlan, ScheduledPlan, Standing};

/// What an entrant's place goes by. Greater is better, and the first figure counts most.
pub type Merit = [u64; 3];

/// Who plays whom, and in which order the entrants finish. A format has no state.
///
/// The methods that have a default matter only to a format that [follows results](FormatPlan::follows_results).
pub trait Format {
    /// The next stage, once every game so far is in `results`. A format may leave out the entrants who
    /// are `absent`. A stage with no pairing ends the tournament.
    fn next_stage(&self, results: &Crosstable, absent: &[usize]) -> Stage;

    /// Whether a stage will follow those in `results`.
    fn has_next_stage(&self, results: &Crosstable) -> bool {
        results.games() == 0 && results.entrants().len() >= 2
    }

    /// The most stages in which the same two entrants can be paired.
    fn most_pairings_of_a_pair(&self) -> usize {
        1
    }

    /// How many pairings there will be, if the results so far tell that better than the plan does.
    fn expected_pairings(&self, _results: &Crosstable) -> Option<usize> {
        None
    }

    /// Whether an entrant has no more games, although the tournament may go on.
    fn is_out(&self, _results: &Crosstable, _entrant: usize) -> bool {
        false
    }

    /// Whom an entrant may meet in a stage that has not been paired, if the format can tell.
    fn coming_opponents(&self, _results: &Crosstable, _entrant: usize) -> Vec<usize> {
        Vec::new()
    }

    /// The round that is being played, from 1, and the number of rounds.
    fn current_round(&self, _results: &Crosstable) -> Option<[usize; 2]> {
        None
    }

    /// Who has met whom in each round, for a report or a page.
    fn rounds(&self, _results: &Crosstable) -> Vec<Round> {
        Vec::new()
    }

    /// The merit of each entrant.
    fn merits(&self, results: &Crosstable) -> Vec<Merit>;

    /// How places are decided, as the JSON report's `tie_break` gives it.
    fn order_in_words(&self) -> &'static str;

    /// The JSON key of the tie-break that a table shows, and its value for each entrant.
    fn tie_break(&self, results: &Crosstable) -> Option<(&'static str, Vec<f64>)>;

    /// Each entrant's number and standing, best first.
    fn standings(&self, results: &Crosstable) -> Vec<(usize, Standing)> {
        standings_by(&self.merits(results), results)
    }
}

fn standings_by(merits: &[Merit], results: &Crosstable) -> Vec<(usize, Standing)> {
    let row = |(entrant, place)| (entrant, results.standing(entrant, place));
    places(merits).into_iter().map(row).collect()
}

/// How many games a tournament with these results is expected to have in all.
pub fn expected_games(plan: ScheduledPlan, results: &Crosstable) -> usize {
    match format_of(plan).expected_pairings(results) {
        Some(pairings) => pairings * plan.games,
        None => plan.expected_games(results.entrants().len()),
    }
}

/// The format that a plan names.
pub fn format_of(plan: ScheduledPlan) -> Box<dyn Format> {
    match plan.format {
        FormatPlan::RoundRobin => Box::new(RoundRobin),
        FormatPlan::Swiss { rounds } => Box::new(Swiss { rounds, games: plan.games }),
        FormatPlan::Knockout => Box::new(Knockout { games: plan.games as u32 }),
        FormatPlan::Gauntlet => Box::new(Gauntlet),
    }
}
