//! The schedule of a round robin: which games are left, and which to play next.

use super::crosstable::Crosstable;
use crate::model::{Ending, Reason, Verdict};
use crate::rules::Mark;

/// After this many games in a row lost on time with no move made, an entrant forfeits the rest.
const MAX_SILENT_GAMES: u8 = 3;

/// One game of the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    pub number: usize,
    /// The entrants who are X and O.
    pub entrants: [usize; 2],
    /// Which of their games it is, from 0.
    pub round: usize,
}

/// Fixtures are numbered pair by pair, and the store keeps those numbers.
pub struct RoundRobin {
    games_per_pair: usize,
    pairs: Vec<[usize; 2]>,
    /// For each pair, the first round that has not been given out.
    next_round: Vec<usize>,
    is_given_out: Vec<bool>,
    unfinished: usize,
    running: usize,
    silent_games: Vec<u8>,
}

impl RoundRobin {
    pub fn new(entrants: usize, games_per_pair: usize) -> RoundRobin {
        let pairs: Vec<[usize; 2]> =
            (0..entrants).flat_map(|high| (0..high).map(move |low| [low, high])).collect();
        let total = pairs.len() * games_per_pair;
        RoundRobin {
            games_per_pair,
            next_round: vec![0; pairs.len()],
            pairs,
            is_given_out: vec![false; total],
            unfinished: total,
            running: 0,
            silent_games: vec![0; entrants],
        }
    }

    pub fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    pub fn running(&self) -> usize {
        self.running
    }

    fn fixture(&self, number: usize) -> Fixture {
        let ([low, high], round) =
            (self.pairs[number / self.games_per_pair], number % self.games_per_pair);
        // Sides alternate within a pair, and an odd game out goes to each entrant about as often.
        let entrants = if (round + low + high) % 2 == 1 { [low, high] } else { [high, low] };
        Fixture { number, entrants, round }
    }

    /// Gives out this fixture, unless it has been or there is none such.
    pub fn take(&mut self, number: usize) -> Option<Fixture> {
        if std::mem::replace(self.is_given_out.get_mut(number)?, true) {
            return None;
        }
        let pair = number / self.games_per_pair;
        let rounds = &self.is_given_out[pair * self.games_per_pair..][..self.games_per_pair];
        self.next_round[pair] +=
            rounds[self.next_round[pair]..].iter().take_while(|&&is_out| is_out).count();
        self.running += 1;
        Some(self.fixture(number))
    }

    fn take_next_of(&mut self, pair: usize) -> Option<Fixture> {
        let round = Some(self.next_round[pair]).filter(|&round| round < self.games_per_pair)?;
        self.take(pair * self.games_per_pair + round)
    }

    /// Gives out a game between two of those `ready`, who are in order: of the pair that has met least.
    pub fn take_among(&mut self, ready: &[usize]) -> Option<Fixture> {
        let pairs = ready.iter().enumerate().flat_map(|(index, &high)| {
            ready[..index].iter().map(move |&low| high * (high - 1) / 2 + low)
        });
        self.take_next_of(pairs.min_by_key(|&pair| self.next_round[pair])?)
    }

    /// Gives out every game left to the pairs that `is_wanted`.
    pub fn take_all(&mut self, is_wanted: impl Fn([usize; 2]) -> bool) -> Vec<Fixture> {
        let mut fixtures = Vec::new();
        for pair in 0..self.pairs.len() {
            if is_wanted(self.pairs[pair]) {
                fixtures.extend(std::iter::from_fn(|| self.take_next_of(pair)));
            }
        }
        fixtures
    }

    /// The entrants of the games that have not been given out, some more than once.
    pub fn entrants_with_games_left(&self) -> impl Iterator<Item = usize> + '_ {
        self.pairs
            .iter()
            .zip(&self.next_round)
            .filter(|&(_, &round)| round < self.games_per_pair)
            .flat_map(|(&pair, _)| pair)
    }

    /// Counts the result of a fixture that was given out.
    pub fn finish(
        &mut self,
        number: usize,
        ending: Ending,
        crosstable: &mut Crosstable,
    ) -> Fixture {
        let fixture = self.fixture(number);
        crosstable.add(fixture.entrants, ending);
        self.running -= 1;
        self.unfinished -= 1;
        fixture
    }

    /// Counts results from before a restart, each fixture once.
    pub fn replay(&mut self, results: &[(usize, Ending)], crosstable: &mut Crosstable) {
        for &(number, ending) in results {
            if self.take(number).is_some() {
                self.finish(number, ending, crosstable);
            }
        }
    }

    /// Notes a game in which the players made `plies` moves, and tells who has now been silent too long.
    pub fn note_silence(
        &mut self,
        fixture: Fixture,
        ending: Ending,
        plies: usize,
    ) -> Option<usize> {
        let mut silent = None;
        for (mark, entrant) in Mark::BOTH.into_iter().zip(fixture.entrants) {
            let count = &mut self.silent_games[entrant];
            if plies >= 2 {
                *count = 0;
            } else if (ending.verdict, ending.reason)
                == (Verdict::Won(mark.opponent()), Reason::Timeout)
            {
                *count += 1;
                silent = (*count >= MAX_SILENT_GAMES).then_some(entrant);
            }
        }
        silent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_meets_as_often_and_sides_are_balanced() {
        for (entrants, games) in [(2, 1), (5, 1), (6, 3), (7, 4)] {
            let (mut schedule, everyone) =
                (RoundRobin::new(entrants, games), Vec::from_iter(0..entrants));
            let fixtures: Vec<Fixture> =
                std::iter::from_fn(|| schedule.take_among(&everyone)).collect();
            assert_eq!(fixtures.len(), entrants * (entrants - 1) / 2 * games);
            assert!(fixtures.is_sorted_by_key(|fixture| fixture.round));
            for entrant in everyone {
                let [as_x, as_o] = [0, 1].map(|side| {
                    fixtures.iter().filter(|fixture| fixture.entrants[side] == entrant).count()
                });
                assert!(
                    as_x + as_o == (entrants - 1) * games && as_x.abs_diff(as_o) <= 1,
                    "{entrants} {games}"
                );
            }
        }
    }
}
