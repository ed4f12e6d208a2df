//! Each entrant's score against each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Ending, Name, Reason, Score, Standing};
use crate::rules::Mark;

/// The results of a scheduled tournament so far. The store keeps this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crosstable {
    names: Vec<Name>,
    scores: Vec<Vec<Score>>,
    forfeits: Vec<BTreeMap<Reason, u32>>,
    /// How many of each entrant's forfeits were of games that never began. Missing counts are 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unplayed: Vec<u32>,
    /// Kept up with `scores`, because summing those for each game would cost too much.
    #[serde(skip)]
    games: usize,
}

/// What one entrant has taken from another.
#[derive(Clone, Copy, Serialize)]
pub struct HeadToHead {
    pub points: f64,
    pub games: u32,
}

impl Crosstable {
    /// A table with no games. Entrants are numbered in the order of `names`.
    pub fn new(names: Vec<Name>) -> Crosstable {
        let count = names.len();
        Crosstable {
            names,
            scores: vec![vec![Score::default(); count]; count],
            forfeits: vec![BTreeMap::new(); count],
            unplayed: Vec::new(),
            games: 0,
        }
    }

    /// Completes a table that has just been deserialized.
    pub fn recounted(self) -> Crosstable {
        let sides: usize = self.scores.iter().flatten().map(|score| score.games() as usize).sum();
        Crosstable { games: sides / 2, ..self }
    }

    /// The entrants' names, by their numbers.
    pub fn entrants(&self) -> &[Name] {
        &self.names
    }

    /// Whether there is a score for each pair of entrants. A damaged table may lack some.
    pub fn is_well_formed(&self) -> bool {
        let count = self.names.len();
        self.forfeits.len() == count
            && self.scores.len() == count
            && self.scores.iter().all(|row| row.len() == count)
    }

    pub(super) fn add(&mut self, [x, o]: [usize; 2], ending: Ending) {
        self.games += 1;
        for (mark, me, other) in [(Mark::X, x, o), (Mark::O, o, x)] {
            self.scores[me][other].count(mark, ending.verdict);
            if let Some(reason) = ending.forfeit_of(mark) {
                *self.forfeits[me].entry(reason).or_default() += 1;
            }
        }
    }

    /// Adds `games` that were never played. An entrant who has a reason loses them for that reason.
    pub(super) fn add_unplayed(
        &mut self,
        [a, b]: [usize; 2],
        reasons: [Option<Reason>; 2],
        games: u32,
    ) {
        self.games += games as usize;
        for (reason, me, other) in [(reasons[0], a, b), (reasons[1], b, a)] {
            let score = &mut self.scores[me][other];
            match reason {
                None => score.wins += games,
                Some(reason) => {
                    score.losses += games;
                    *self.forfeits[me].entry(reason).or_default() += games;
                    self.unplayed.resize(self.names.len(), 0);
                    self.unplayed[me] += games;
                }
            }
        }
    }

    /// How many games `entrant` has forfeited without playing them.
    pub fn unplayed(&self, entrant: usize) -> u32 {
        self.unplayed.get(entrant).copied().unwrap_or(0)
    }

    /// How many games are decided, played or not.
    pub fn games(&self) -> usize {
        self.games
    }

    /// What `entrant` has taken from each of the `standings`, where they have met.
    pub fn row(&self, entrant: usize, standings: &[(usize, Standing)]) -> Vec<Option<HeadToHead>> {
        let against = |&(other, _): &(usize, Standing)| {
            let score: Score = self.scores[entrant][other];
            (score.games() > 0).then(|| HeadToHead { points: score.points(), games: score.games() })
        };
        standings.iter().map(against).collect()
    }

    /// Each entrant's score over all their games.
    pub(super) fn totals(&self) -> Vec<Score> {
        self.scores.iter().map(|row| row.iter().copied().sum()).collect()
    }

    /// For each entrant, in quarters: the points taken from each opponent, times that opponent's total.
    pub(super) fn sonneborn_berger(&self) -> Vec<u64> {
        let totals = self.totals();
        let weighted = |(taken, theirs): (&Score, &Score)| {
            u64::from(taken.half_points()) * u64::from(theirs.half_points())
        };
        self.scores.iter().map(|row| row.iter().zip(&totals).map(weighted).sum()).collect()
    }

    /// The row of an entrant who has this place.
    pub(super) fn standing(&self, entrant: usize, place: usize) -> Standing {
        Standing {
            place,
            name: self.names[entrant].clone(),
            score: self.scores[entrant].iter().copied().sum(),
            forfeits: self.forfeits[entrant].clone(),
            rating: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FormatPlan;
    use crate::tournament::format_of;

    #[test]
    fn a_tie_goes_to_whoever_beat_the_stronger_opponents() {
        let mut table =
            Crosstable::new(["a", "b", "c", "d"].map(|name| name.parse().unwrap()).into());
        let format = format_of(FormatPlan::RoundRobin);
        assert!(format.standings(&table).iter().all(|(_, standing)| standing.place == 1));
        for pair in [[1, 0], [0, 2], [0, 3], [1, 2], [3, 1], [2, 3]] {
            let reason = if pair[1] == 3 { Reason::Timeout } else { Reason::Line };
            table.add(pair, Ending::lost_by(Mark::O, reason));
        }
        let standings = format.standings(&table);
        assert_eq!(
            standings.iter().map(|(index, standing)| (*index, standing.place)).collect::<Vec<_>>(),
            [(1, 1), (0, 2), (3, 3), (2, 4)]
        );
        assert_eq!(standings[2].1.forfeits, [(Reason::Timeout, 2)].into());
    }
}
