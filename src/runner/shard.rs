//! One part of a run that is split among machines, and which games belong to it.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use crate::model::{ScheduledPlan, TextError};
use crate::tournament::{Crosstable, Fate, Schedule};

const MAX_SHARDS: usize = 1000;

/// One of `count` parts of a run. The text form is as in `3/16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    /// How many shards the run has.
    pub count: usize,
    /// From 1.
    pub number: usize,
}

impl Shard {
    /// The name of the shard's own directory.
    pub fn directory_name(self) -> String {
        format!("{}-of-{}", self.number, self.count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Shard, TextError> {
        let read = |part: &str| part.trim().parse::<usize>().ok();
        let parts = text.split_once('/').and_then(|(number, count)| read(number).zip(read(count)));
        let Some((number, count)) = parts else {
            return Err(TextError::new(
                "write the shard's number and the number of shards, as in 3/16",
            ));
        };
        if !(1..=MAX_SHARDS).contains(&count) {
            return Err(TextError::new(format!("a run can have 1 to {MAX_SHARDS} shards")));
        }
        if !(1..=count).contains(&number) {
            return Err(TextError::new(format!("the shards are numbered from 1 to {count}")));
        }
        Ok(Shard { count, number })
    }
}

/// The games of one shard. A list of the run's games is cut into equal parts. The list takes the pairings in
/// the order of play, over and over, so that each entry has about as many games in each shard.
pub struct ShardShare {
    shard: Shard,
    /// The games of one pairing.
    games: usize,
    /// Each pairing's turn within a round, by its two entries, the lower number first.
    turns: HashMap<[usize; 2], usize>,
}

impl ShardShare {
    /// `field` has every entry. One machine may set an entry aside, and must still cut as the others do.
    pub fn new(shard: Shard, plan: ScheduledPlan, field: &Crosstable) -> ShardShare {
        let (mut results, one_round) = (field.clone(), ScheduledPlan { games: 1, ..plan });
        let mut schedule = Schedule::replay(one_round, &mut results, &[], |_| Fate::Unplayed);
        let fixtures = std::iter::from_fn(|| schedule.take_by_round(|_| true));
        let turns: HashMap<_, _> = fixtures.map(|it| in_order(it.entrants())).zip(0..).collect();
        ShardShare { shard, games: plan.games, turns }
    }

    /// Whether the shard plays this round of these two entries.
    pub fn has(&self, entries: [usize; 2], round: usize) -> bool {
        let Some(turn) = self.turns.get(&in_order(entries)) else { return false };
        // Each pairing starts at another round, since the games of some openings take longer.
        let position = (round + turn) % self.games * self.turns.len() + turn;
        position * self.shard.count / (self.games * self.turns.len()) + 1 == self.shard.number
    }
}

fn in_order([one, other]: [usize; 2]) -> [usize; 2] {
    [one.min(other), one.max(other)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FormatPlan;
    use crate::tournament::format_of;

    #[test]
    fn each_game_is_in_one_shard_and_shards_differ_by_a_game_at_most() {
        for format in [FormatPlan::RoundRobin, FormatPlan::Gauntlet] {
            for (entries, games, count) in [(2, 1, 3), (5, 10, 16), (9, 4, 8), (40, 3, 7)] {
                let plan = ScheduledPlan::new(format, games);
                let names = (0..entries).map(|number| format!("b{number}").parse().unwrap());
                let field = Crosstable::new(names.collect());
                let share = |number| ShardShare::new(Shard { count, number }, plan, &field);
                let (shares, mut sizes) = (Vec::from_iter((1..=count).map(share)), vec![0; count]);
                for pair in format_of(plan).next_stage(&field, &[]).pairs() {
                    for round in 0..games {
                        let owners: Vec<_> =
                            (0..count).filter(|&it| shares[it].has(pair, round)).collect();
                        assert_eq!(owners.len(), 1);
                        sizes[owners[0]] += 1;
                    }
                }
                assert!(
                    sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 1,
                    "{sizes:?}"
                );
            }
        }
    }

    #[test]
    fn shards_are_numbered_from_one() {
        assert_eq!(" 03 / 16".parse::<Shard>().unwrap().to_string(), "3/16");
        for text in ["0/16", "17/16", "3", "/16", "1/0", "1/1001"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
