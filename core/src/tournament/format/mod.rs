//! The formats of tournaments that have an end. Each format has a file here.

mod round_robin;

use self::round_robin::RoundRobin;
use super::crosstable::Crosstable;
use super::places::places;
use crate::model::{FormatPlan, Standing};

/// The pairings that can be played side by side. Each names first the entrant who is X in its first
/// game. No two entrants are paired twice in one stage.
pub type Stage = Vec<[usize; 2]>;

/// What an entrant's place goes by. Greater is better, and the first figure counts most.
pub type Merit = [u64; 3];

/// Who plays whom, and in which order the entrants finish.
///
/// A format has no state. After a restart it is asked the same questions, and must answer the same.
pub trait Format {
    /// The stage after the `earlier` ones, whose games are all in `results`. An empty stage ends the
    /// tournament. The entrants who are `gone` forfeit any pairing that they are given.
    fn next_stage(&self, results: &Crosstable, earlier: &[Stage], gone: &[usize]) -> Stage;

    /// The most stages in which the same two entrants can be paired.
    fn most_pairings_of_a_pair(&self) -> usize;

    /// The merit of each entrant.
    fn merits(&self, results: &Crosstable) -> Vec<Merit>;

    /// The words that complete "Places go by".
    fn order_in_words(&self) -> &'static str;

    /// The JSON key of the tie-break that a table shows, and its value for each entrant.
    fn tie_break(&self, results: &Crosstable) -> Option<(&'static str, Vec<f64>)>;

    /// Each entrant's number and standing, best first.
    fn standings(&self, results: &Crosstable) -> Vec<(usize, Standing)> {
        let mut standings = Vec::new();
        for (entrant, place) in places(&self.merits(results)) {
            standings.push((entrant, results.standing(entrant, place)));
        }
        standings
    }
}

/// The format that a plan names.
pub fn format_of(plan: FormatPlan) -> Box<dyn Format> {
    match plan {
        FormatPlan::RoundRobin => Box::new(RoundRobin),
    }
}
