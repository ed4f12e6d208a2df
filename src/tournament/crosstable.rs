//! Each entrant's score against each other, and the standings that follow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Ending, Name, Reason, Score, Standing};
use crate::rules::Mark;

/// The store keeps this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crosstable {
    names: Vec<Name>,
    scores: Vec<Vec<Score>>,
    forfeits: Vec<BTreeMap<Reason, u32>>,
    /// How many of each entrant's forfeits were of games that never began. It may end early.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unplayed: Vec<u32>,
}

/// What one entrant has taken from another.
#[derive(Clone, Copy, Serialize)]
pub struct HeadToHead {
    pub points: f64,
    pub games: u32,
}

impl Crosstable {
    pub fn new(names: Vec<Name>) -> Crosstable {
        let count = names.len();
        Crosstable {
            names,
            scores: vec![vec![Score::default(); count]; count],
            forfeits: vec![BTreeMap::new(); count],
            unplayed: Vec::new(),
        }
    }

    pub fn names(&self) -> &[Name] {
        &self.names
    }

    /// Whether it has a score for each pair of entrants, as one that was read may not.
    pub fn is_well_formed(&self) -> bool {
        let count = self.names.len();
        self.forfeits.len() == count
            && self.scores.len() == count
            && self.scores.iter().all(|row| row.len() == count)
    }

    pub(super) fn add(&mut self, [x, o]: [usize; 2], ending: Ending) {
        for (mark, me, other) in [(Mark::X, x, o), (Mark::O, o, x)] {
            self.scores[me][other].count(mark, ending.verdict);
            if let Some(reason) = ending.forfeit_of(mark) {
                *self.forfeits[me].entry(reason).or_default() += 1;
            }
        }
    }

    /// Adds `games` that were never played. Each of the two who has a reason loses them for it.
    pub(super) fn add_unplayed(
        &mut self,
        [a, b]: [usize; 2],
        reasons: [Option<Reason>; 2],
        games: u32,
    ) {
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

    pub fn games(&self) -> usize {
        self.scores.iter().flatten().map(|score| score.games() as usize).sum::<usize>() / 2
    }

    /// What `entrant` has taken from each of the `standings`, where they have met.
    pub fn row(&self, entrant: usize, standings: &[(usize, Standing)]) -> Vec<Option<HeadToHead>> {
        let against = |&(other, _): &(usize, Standing)| {
            let score: Score = self.scores[entrant][other];
            (score.games() > 0).then(|| HeadToHead { points: score.points(), games: score.games() })
        };
        standings.iter().map(against).collect()
    }

    fn totals(&self) -> Vec<Score> {
        self.scores.iter().map(|row| row.iter().copied().sum()).collect()
    }

    /// For each entrant, in quarters: the points taken from each opponent, times that one's total.
    pub fn sonneborn_berger(&self) -> Vec<u64> {
        let totals = self.totals();
        let weighted = |(taken, theirs): (&Score, &Score)| {
            u64::from(taken.half_points()) * u64::from(theirs.half_points())
        };
        self.scores.iter().map(|row| row.iter().zip(&totals).map(weighted).sum()).collect()
    }

    /// Each entrant's number and standing, best first: by points, then Sonneborn-Berger, then wins.
    pub fn standings(&self) -> Vec<(usize, Standing)> {
        let totals = self.totals();
        let merit = |(total, tiebreak): (&Score, u64)| (total.half_points(), tiebreak, total.wins);
        let merits: Vec<_> = totals.iter().zip(self.sonneborn_berger()).map(merit).collect();

        let standing = |entrant: usize| Standing {
            place: 1 + merits.iter().filter(|&&other| other > merits[entrant]).count(),
            name: self.names[entrant].clone(),
            score: totals[entrant],
            forfeits: self.forfeits[entrant].clone(),
            rating: None,
        };
        let mut standings: Vec<_> =
            (0..self.names.len()).map(|entrant| (entrant, standing(entrant))).collect();
        standings.sort_by_key(|(_, standing)| standing.place);
        standings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_goes_to_whoever_beat_the_stronger_opponents() {
        let mut table =
            Crosstable::new(["a", "b", "c", "d"].map(|name| name.parse().unwrap()).into());
        assert!(table.standings().iter().all(|(_, standing)| standing.place == 1));
        for pair in [[1, 0], [0, 2], [0, 3], [1, 2], [3, 1], [2, 3]] {
            let reason = if pair[1] == 3 { Reason::Timeout } else { Reason::Line };
            table.add(pair, Ending::lost_by(Mark::O, reason));
        }
        let standings = table.standings();
        assert_eq!(
            standings.iter().map(|(index, standing)| (*index, standing.place)).collect::<Vec<_>>(),
            [(1, 1), (0, 2), (3, 3), (2, 4)]
        );
        assert_eq!(standings[2].1.forfeits, [(Reason::Timeout, 2)].into());
    }
}
