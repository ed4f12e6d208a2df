//! The runner's schedule: the games that are missing, a round at a time.

use std::collections::{HashMap, VecDeque};

use super::fixture::Fixture;

/// In each round every pair plays once. Rounds 0 and 1 share an opening and swap sides, and so on.
pub struct Rounds {
    pairs: Vec<[usize; 2]>,
    rounds: usize,
    /// Who was X in each game that is not missing, by pair and round.
    played: HashMap<([usize; 2], usize), usize>,
    /// What is left of the earliest unfinished round and the one after it.
    queue: VecDeque<Fixture>,
    next_round: usize,
}

impl Rounds {
    /// The games among `entrants` that are missing from `played`, which may hold others' games too.
    pub fn new(
        entrants: &[usize],
        rounds: usize,
        played: impl IntoIterator<Item = Fixture>,
    ) -> Rounds {
        let mut places: Vec<_> =
            (0..entrants.len()).flat_map(|high| (0..high).map(move |low| [low, high])).collect();
        // Neighbours in this order have no entrant in common, so they can play side by side.
        places.sort_by_key(|[low, high]| (low + high) % entrants.len());
        let key = |game: Fixture| ([game.x.min(game.o), game.x.max(game.o)], game.round);
        Rounds {
            pairs: places.into_iter().map(|pair| pair.map(|place| entrants[place])).collect(),
            rounds,
            played: played.into_iter().map(|game| (key(game), game.x)).collect(),
            queue: VecDeque::new(),
            next_round: 0,
        }
    }

    /// The entrants of the missing games, some more than once.
    pub fn entrants_with_games_missing(&self) -> impl Iterator<Item = usize> + '_ {
        let is_missing = |pair: &[usize; 2]| {
            (0..self.rounds).any(|round| !self.played.contains_key(&(*pair, round)))
        };
        self.pairs.iter().copied().filter(is_missing).flatten()
    }

    /// Gives out the earliest game between two who are free. No game is given out more than a round
    /// ahead of the rest, so that a run is balanced wherever it stops.
    pub fn take(&mut self, is_free: impl Fn(usize) -> bool) -> Option<Fixture> {
        while self.next_round < self.rounds
            && self.queue.front().is_none_or(|first| self.next_round <= first.round + 1)
        {
            let round = self.next_round;
            let missing: Vec<_> =
                (0..self.pairs.len()).filter_map(|pair| self.missing(pair, round)).collect();
            self.queue.extend(missing);
            self.next_round += 1;
        }
        let index = self.queue.iter().position(|game| is_free(game.x) && is_free(game.o))?;
        self.queue.remove(index)
    }

    fn missing(&self, index: usize, round: usize) -> Option<Fixture> {
        let pair @ [low, high] = self.pairs[index];
        if self.played.contains_key(&(pair, round)) {
            return None;
        }
        let is_low_x = match self.played.get(&(pair, round ^ 1)) {
            Some(&x_of_other_game) => x_of_other_game == high,
            // An odd game out goes to each entrant about as often.
            None => (round + low + high) % 2 == 1,
        };
        let (x, o) = if is_low_x { (low, high) } else { (high, low) };
        Some(Fixture {
            number: round * self.pairs.len() + index,
            round,
            x,
            o,
            opening: Some(round / 2),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(mut rounds: Rounds) -> Vec<Fixture> {
        std::iter::from_fn(|| rounds.take(|_| true)).collect()
    }

    #[test]
    fn wherever_it_stops_the_rest_gives_each_opening_from_both_sides() {
        let whole = all(Rounds::new(&[0, 1, 2, 3], 4, []));
        assert!(whole.len() == 24 && whole.is_sorted_by_key(|game| game.round));
        for stop in 0..whole.len() {
            // The entrants are listed in another order, and one is new.
            let renumber = |game: &Fixture| Fixture { x: 3 - game.x, o: 3 - game.o, ..*game };
            let mut games: Vec<_> = whole[..stop].iter().map(renumber).collect();
            games.extend(all(Rounds::new(&[0, 1, 2, 3, 4], 6, games.clone())));
            let distinct: std::collections::HashSet<_> =
                games.iter().map(|game| (game.x, game.o, game.round / 2)).collect();
            assert_eq!((games.len(), distinct.len()), (60, 60));
        }
    }

    #[test]
    fn nobody_gets_more_than_a_round_ahead_of_one_who_is_busy() {
        let mut rounds = Rounds::new(&[0, 1, 2], 10, []);
        let ahead: Vec<_> = std::iter::from_fn(|| rounds.take(|entrant| entrant != 2)).collect();
        assert_eq!(ahead.iter().map(|game| game.round).collect::<Vec<_>>(), [0, 1]);
    }
}
