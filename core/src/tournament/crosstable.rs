//! Each entrant's score against each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::elo::Encounter;
use super::stage::{Stage, StagePairing};
use crate::model::{Ending, Name, Reason, Score, Standing};
use crate::rules::Mark;

/// The results of a scheduled tournament so far. The store keeps this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crosstable {
    names: Vec<Name>,
    /// A bye counts as drawn games of an entrant against themselves.
    scores: Vec<Vec<Score>>,
    forfeits: Vec<BTreeMap<Reason, u32>>,
    /// How many of each entrant's forfeits were of games that never began. Missing counts are 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unplayed: Vec<u32>,
    /// The stages so far, if the format follows results.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stages: Vec<Stage>,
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
            stages: Vec::new(),
            games: 0,
        }
    }

    /// Completes a table that has just been deserialized.
    pub fn recounted(self) -> Crosstable {
        let below_diagonal =
            (0..).zip(&self.scores).flat_map(|(index, row)| row.iter().take(index));
        Crosstable { games: below_diagonal.map(|score| score.games() as usize).sum(), ..self }
    }

    /// Adds an entrant who has no games.
    pub fn add_entrant(&mut self, name: Name) {
        self.names.push(name);
        self.forfeits.push(BTreeMap::new());
        self.scores.push(Vec::new());
        if !self.unplayed.is_empty() {
            self.unplayed.push(0);
        }
        for row in &mut self.scores {
            row.resize(self.names.len(), Score::default());
        }
    }

    /// The stages that have been paired. A format that does not follow results has none here.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// Keeps a stage in which no game is decided.
    pub(super) fn add_stage(&mut self, stage: Stage) {
        self.stages.push(stage);
    }

    /// Scores a bye as this many drawn games.
    pub(super) fn add_bye(&mut self, entrant: usize, games: u32) {
        self.scores[entrant][entrant].draws += games;
    }

    /// The entrants' names, by their numbers.
    pub fn entrants(&self) -> &[Name] {
        &self.names
    }

    /// Whether there is a score for each pair of entrants. A damaged table may lack some.
    pub fn is_well_formed(&self) -> bool {
        let count = self.names.len();
        let paired = self.stages.iter().flat_map(Stage::pairs);
        let byes = self.stages.iter().filter_map(|stage| stage.bye);
        self.forfeits.len() == count
            && paired.into_iter().all(|[x, o]| x != o && x.max(o) < count)
            && byes.into_iter().all(|entrant| entrant < count)
            && self.scores.len() == count
            && self.scores.iter().all(|row| row.len() == count)
    }

    /// Adds a game of the pairing with this index, counted through all stages.
    pub(super) fn add(&mut self, pairing: usize, [x, o]: [usize; 2], ending: Ending) {
        let mut scores = [Score::default(); 2];
        for (mark, entrant) in [(Mark::X, x), (Mark::O, o)] {
            scores[mark.index()].count(mark, ending.verdict);
            if let Some(reason) = ending.forfeit_of(mark) {
                *self.forfeits[entrant].entry(reason).or_default() += 1;
            }
        }
        self.add_scores(pairing, [x, o], scores);
    }

    /// Adds `games` that were never played. An entrant who has a reason loses them for that reason.
    pub(super) fn add_unplayed(
        &mut self,
        pairing: usize,
        entrants: [usize; 2],
        reasons: [Option<Reason>; 2],
        games: u32,
    ) {
        let mut scores = [Score::default(); 2];
        for ((score, entrant), reason) in scores.iter_mut().zip(entrants).zip(reasons) {
            match reason {
                None => score.wins = games,
                Some(reason) => {
                    score.losses = games;
                    *self.forfeits[entrant].entry(reason).or_default() += games;
                    self.unplayed.resize(self.names.len(), 0);
                    self.unplayed[entrant] += games;
                }
            }
        }
        self.add_scores(pairing, entrants, scores);
    }

    fn add_scores(&mut self, pairing: usize, [a, b]: [usize; 2], scores: [Score; 2]) {
        self.games += scores[0].games() as usize;
        for (me, other, score) in [(a, b, scores[0]), (b, a, scores[1])] {
            self.scores[me][other] = [self.scores[me][other], score].into_iter().sum();
        }
        let mut pairings = self.stages.iter_mut().flat_map(|stage| &mut stage.pairings);
        if let Some(StagePairing { entrants, half_points, games }) = pairings.nth(pairing) {
            *games += scores[0].games();
            for (entrant, sum) in entrants.iter().zip(half_points) {
                *sum += scores[usize::from(*entrant == b)].half_points();
            }
        }
    }

    /// What `entrant` has scored against `other`.
    pub(super) fn score(&self, entrant: usize, other: usize) -> Score {
        self.scores[entrant][other]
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
            (score.games() > 0 && other != entrant)
                .then(|| HeadToHead { points: score.points(), games: score.games() })
        };
        standings.iter().map(against).collect()
    }

    /// The decided games, for a rating. A game that both entrants lost tells nothing of their strength.
    pub fn encounters(&self) -> Vec<Encounter> {
        let mut encounters = Vec::new();
        for high in 0..self.names.len() {
            for low in 0..high {
                let (mine, theirs) = (self.scores[high][low], self.scores[low][high]);
                for (score, count) in [(1.0, mine.wins), (0.5, mine.draws), (0.0, theirs.wins)] {
                    let encounter = Encounter { players: [high, low], score, times: 1 };
                    encounters.extend(std::iter::repeat_n(encounter, count as usize));
                }
            }
        }
        encounters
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
            swiss: None,
            status: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{FormatPlan, ScheduledPlan};
    use crate::tournament::format_of;

    #[test]
    fn a_tie_goes_to_whoever_beat_the_stronger_opponents() {
        let mut table =
            Crosstable::new(["a", "b", "c", "d"].map(|name| name.parse().unwrap()).into());
        let format = format_of(ScheduledPlan::new(FormatPlan::RoundRobin, 1));
        assert!(format.standings(&table).iter().all(|(_, standing)| standing.place == 1));
        for pair in [[1, 0], [0, 2], [0, 3], [1, 2], [3, 1], [2, 3]] {
            let reason = if pair[1] == 3 { Reason::Timeout } else { Reason::Line };
            table.add(0, pair, Ending::lost_by(Mark::O, reason));
        }
        let standings = format.standings(&table);
        assert_eq!(
            standings.iter().map(|(index, standing)| (*index, standing.place)).collect::<Vec<_>>(),
            [(1, 1), (0, 2), (3, 3), (2, 4)]
        );
        assert_eq!(standings[2].1.forfeits, [(Reason::Timeout, 2)].into());
    }
}
