//! The results of a round robin, and the standings that follow from them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Ending, Name, Reason, Score, Standing, Verdict};
use crate::rules::Mark;

/// What one entrant has taken from another.
#[derive(Clone, Copy, Serialize)]
pub struct Crossing {
    pub points: f64,
    pub games: u32,
}

/// Entrants are numbered in the order in which they entered. The store keeps this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crosstable {
    names: Vec<Name>,
    /// Each entrant's score against each other.
    scores: Vec<Vec<Score>>,
    forfeits: Vec<BTreeMap<Reason, u32>>,
}

impl Crosstable {
    pub fn new(names: Vec<Name>) -> Crosstable {
        let count = names.len();
        Crosstable {
            names,
            scores: vec![vec![Score::default(); count]; count],
            forfeits: vec![BTreeMap::new(); count],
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

    /// Counts a game between X and O. A void one is a game that both forfeited.
    pub fn add(&mut self, [x, o]: [usize; 2], Ending { verdict, reason }: Ending) {
        for (mark, me, other) in [(Mark::X, x, o), (Mark::O, o, x)] {
            let score = &mut self.scores[me][other];
            match verdict {
                Verdict::Won(winner) if winner == mark => score.wins += 1,
                Verdict::Draw => score.draws += 1,
                _ if reason.is_on_the_board() => score.losses += 1,
                _ => {
                    score.losses += 1;
                    *self.forfeits[me].entry(reason).or_default() += 1;
                }
            }
        }
    }

    pub fn games_played(&self) -> usize {
        self.scores.iter().flatten().map(|score| score.games() as usize).sum::<usize>() / 2
    }

    /// The standings, each with its results against the others in that same order.
    pub fn crosstable(&self) -> Vec<(usize, Standing, Vec<Option<Crossing>>)> {
        let standings = self.standings();
        let order: Vec<usize> = standings.iter().map(|&(index, _)| index).collect();
        let crossing = |score: Score| {
            (score.games() > 0).then(|| Crossing { points: score.points(), games: score.games() })
        };
        let against =
            |index: usize| order.iter().map(|&other| crossing(self.scores[index][other])).collect();
        standings.into_iter().map(|(index, standing)| (index, standing, against(index))).collect()
    }

    /// Each entrant's number and standing, best first: by points, then by Sonneborn-Berger (the
    /// points taken from each opponent, times that opponent's total), then by wins.
    pub fn standings(&self) -> Vec<(usize, Standing)> {
        let totals: Vec<Score> = self.scores.iter().map(|row| row.iter().copied().sum()).collect();
        let merit = |(row, total): (&Vec<Score>, &Score)| {
            let taken = row.iter().zip(&totals).map(|(score, other)| {
                u64::from(score.half_points()) * u64::from(other.half_points())
            });
            (total.half_points(), taken.sum::<u64>(), total.wins)
        };
        let merits: Vec<_> = self.scores.iter().zip(&totals).map(merit).collect();
        let standing = |index: usize| Standing {
            place: 1 + merits.iter().filter(|&&other| other > merits[index]).count(),
            name: self.names[index].clone(),
            score: totals[index],
            forfeits: self.forfeits[index].clone(),
        };
        let mut standings: Vec<_> =
            (0..self.names.len()).map(|index| (index, standing(index))).collect();
        standings.sort_by_key(|(_, standing)| standing.place);
        standings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_goes_to_whoever_beat_the_stronger_opponents() {
        let mut board =
            Crosstable::new(["a", "b", "c", "d"].map(|name| name.parse().unwrap()).into());
        assert!(board.standings().iter().all(|(_, standing)| standing.place == 1));
        for pair in [[1, 0], [0, 2], [0, 3], [1, 2], [3, 1], [2, 3]] {
            board.add(
                pair,
                Ending::lost_by(Mark::O, if pair[1] == 3 { Reason::Timeout } else { Reason::Line }),
            );
        }
        let standings = board.standings();
        assert_eq!(
            standings.iter().map(|(index, standing)| (*index, standing.place)).collect::<Vec<_>>(),
            [(1, 1), (0, 2), (3, 3), (2, 4)]
        );
        assert_eq!(standings[2].1.forfeits, [(Reason::Timeout, 2)].into());
    }
}
