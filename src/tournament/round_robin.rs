//! The schedule of a round robin: which games are left, and which to play next.

use super::fixture::{Fixture, FixtureResult};
use super::results::Results;
use crate::model::{Ending, Name, Reason, TournamentPlan};

/// Fixtures are numbered pair by pair, and the store keeps those numbers.
pub struct RoundRobin {
    games_per_pair: usize,
    openings: usize,
    pairs: Vec<[usize; 2]>,
    /// For each pair, the first round that has not been given out.
    next_round: Vec<usize>,
    is_given_out: Vec<bool>,
}

impl RoundRobin {
    /// The schedule of what is left to play after `results`.
    pub fn new(plan: &TournamentPlan, results: &Results) -> RoundRobin {
        let entrants = 0..results.entrants().len();
        let pairs: Vec<_> =
            entrants.flat_map(|high| (0..high).map(move |low| [low, high])).collect();
        let mut schedule = RoundRobin {
            games_per_pair: plan.games,
            openings: plan.openings.len(),
            next_round: vec![0; pairs.len()],
            is_given_out: vec![false; pairs.len() * plan.games],
            pairs,
        };
        for result in results.list() {
            schedule.take(result.fixture.number);
        }
        schedule
    }

    /// The results that these endings come to, each given with the number of its fixture.
    pub fn results_of(
        plan: &TournamentPlan,
        entrants: &[Name],
        endings: impl IntoIterator<Item = (usize, Ending)>,
    ) -> Results {
        let mut results = Results::new(entrants.to_vec());
        let mut schedule = RoundRobin::new(plan, &results);
        for (number, ending) in endings {
            if let Some(fixture) = schedule.take(number) {
                results.push(FixtureResult { fixture, ending });
            }
        }
        results
    }

    /// Gives out this fixture, unless it has been or there is none such.
    pub fn take(&mut self, number: usize) -> Option<Fixture> {
        if *self.is_given_out.get(number)? {
            return None;
        }
        self.is_given_out[number] = true;

        let (pair, round) = (number / self.games_per_pair, number % self.games_per_pair);
        let rounds = &self.is_given_out[pair * self.games_per_pair..][..self.games_per_pair];
        while rounds.get(self.next_round[pair]) == Some(&true) {
            self.next_round[pair] += 1;
        }

        // Sides alternate within a pair, and an odd game out goes to each entrant about as often.
        let [low, high] = self.pairs[pair];
        let (x, o) = if (round + low + high) % 2 == 1 { (low, high) } else { (high, low) };
        Some(Fixture { number, round, x, o, opening: (round / 2).checked_rem(self.openings) })
    }

    /// Gives out a game between two of those `ready`, who are in order: of the pair that has met least.
    pub fn take_among(&mut self, ready: &[usize]) -> Option<Fixture> {
        let pairs = ready.iter().enumerate().flat_map(|(index, &high)| {
            ready[..index].iter().map(move |&low| high * (high - 1) / 2 + low)
        });
        self.take_next_of(pairs.min_by_key(|&pair| self.next_round[pair])?)
    }

    /// Takes back a fixture whose game was called off, to give it out again.
    pub fn put_back(&mut self, fixture: Fixture) {
        let next = &mut self.next_round[fixture.number / self.games_per_pair];
        *next = fixture.round.min(*next);
        self.is_given_out[fixture.number] = false;
    }

    /// Decides, unplayed, the games that are left to each group of entrants in turn. Two of one
    /// group both lose theirs.
    pub fn forfeit(&mut self, groups: &[Vec<(usize, Reason)>], results: &mut Results) {
        for losers in groups {
            self.forfeit_together(losers, results);
        }
    }

    fn forfeit_together(&mut self, losers: &[(usize, Reason)], results: &mut Results) {
        let mut reasons = vec![None; results.entrants().len()];
        for &(entrant, reason) in losers {
            reasons[entrant] = Some(reason);
        }
        for (index, &pair) in self.pairs.iter().enumerate() {
            let reasons = pair.map(|entrant| reasons[entrant]);
            if reasons == [None; 2] || self.next_round[index] == self.games_per_pair {
                continue;
            }
            let rounds =
                &mut self.is_given_out[index * self.games_per_pair..][..self.games_per_pair];
            results.add_unplayed(pair, reasons, rounds.iter().filter(|&&is_out| !is_out).count());
            rounds.fill(true);
            self.next_round[index] = self.games_per_pair;
        }
    }

    /// The entrants of the games that have not been given out, some more than once.
    pub fn entrants_with_games_left(&self) -> impl Iterator<Item = usize> + '_ {
        let rounds = self.pairs.iter().zip(&self.next_round);
        rounds.filter(|&(_, &round)| round < self.games_per_pair).flat_map(|(&pair, _)| pair)
    }

    fn take_next_of(&mut self, pair: usize) -> Option<Fixture> {
        let round = self.next_round[pair];
        if round == self.games_per_pair {
            return None;
        }
        self.take(pair * self.games_per_pair + round)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Mark;

    fn names(count: usize) -> Vec<Name> {
        (0..count as u64).map(Name::guest).collect()
    }

    #[test]
    fn every_pair_meets_as_often_and_sides_are_balanced() {
        for (entrants, games) in [(2, 1), (5, 1), (6, 3), (7, 4)] {
            let plan = format!("games={games}").parse().unwrap();
            let mut schedule = RoundRobin::new(&plan, &Results::new(names(entrants)));
            let everyone = Vec::from_iter(0..entrants);
            let fixtures: Vec<_> = std::iter::from_fn(|| schedule.take_among(&everyone)).collect();
            assert_eq!(fixtures.len(), entrants * (entrants - 1) / 2 * games);
            assert!(fixtures.is_sorted_by_key(|fixture| fixture.round));
            for entrant in everyone {
                let as_x = fixtures.iter().filter(|fixture| fixture.x == entrant).count();
                let as_o = fixtures.iter().filter(|fixture| fixture.o == entrant).count();
                assert!(as_x + as_o == (entrants - 1) * games && as_x.abs_diff(as_o) <= 1);
            }
        }
    }

    #[test]
    fn results_count_each_fixture_once_and_the_schedule_goes_on_from_them() {
        let plan = "openings=0,0/1,1".parse().unwrap();
        let x_wins = Ending::lost_by(Mark::O, Reason::Line);
        let results = RoundRobin::results_of(&plan, &names(2), [0, 2, 2, 9].map(|n| (n, x_wins)));
        assert_eq!(results.crosstable().standings()[0].1.score.wins, 2);
        let mut schedule = RoundRobin::new(&plan, &results);
        let left = std::iter::from_fn(|| schedule.take_among(&[0, 1]));
        let left: Vec<_> = left.map(|game| (game.round, game.x, game.opening)).collect();
        assert_eq!(left, [(1, 1, Some(0)), (3, 1, Some(1))]);
    }
}
