//! The knockout: a seeded bracket, in which the winner of each tie goes through.

use std::cmp::Ordering;

use super::{Contestant, Format, Meeting, Merit, Round};
use crate::tournament::crosstable::Crosstable;
use crate::tournament::stage::Stage;

/// A level tie is played once more. If it is still level, the better seed goes through.
const MOST_PAIRINGS_OF_A_TIE: u32 = 2;

/// Entrants are seeded by their numbers. Two entrants meet in one tie at most, so the crosstable
/// tells the whole bracket.
pub struct Knockout {
    /// The games of one pairing.
    pub games: u32,
}

/// One of the two places in a tie.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Entrant(usize),
    /// The tie that leads here is not decided.
    Open,
    Bye,
}

struct Tie {
    slots: [Slot; 2],
    winner: Option<usize>,
}

impl Slot {
    fn entrant(self) -> Option<usize> {
        if let Slot::Entrant(entrant) = self { Some(entrant) } else { None }
    }
}

impl Tie {
    /// The two entrants, if both are known. The better seed is first.
    fn pair(&self) -> Option<[usize; 2]> {
        let [one, other] = [self.slots[0].entrant()?, self.slots[1].entrant()?];
        Some([one.min(other), one.max(other)])
    }
}

/// The seeds from the top of a bracket to its bottom, so that the best meet as late as possible.
fn seeds_in_bracket_order(size: usize) -> Vec<usize> {
    let mut seeds = vec![0];
    while seeds.len() < size {
        let last = 2 * seeds.len() - 1;
        seeds = seeds.into_iter().flat_map(|seed| [seed, last - seed]).collect();
    }
    seeds
}

impl Knockout {
    /// The ties of each round, up to the final.
    fn bracket(&self, results: &Crosstable) -> Vec<Vec<Tie>> {
        let count = results.entrants().len();
        let slot = |seed| if seed < count { Slot::Entrant(seed) } else { Slot::Bye };
        let mut slots: Vec<Slot> =
            seeds_in_bracket_order(count.next_power_of_two()).into_iter().map(slot).collect();

        let mut bracket = Vec::new();
        while slots.len() > 1 {
            let tie = |&slots| Tie { slots, winner: self.winner(slots, results) };
            let ties: Vec<Tie> = slots.as_chunks().0.iter().map(tie).collect();
            slots = ties.iter().map(|tie| tie.winner.map_or(Slot::Open, Slot::Entrant)).collect();
            bracket.push(ties);
        }
        bracket
    }

    fn winner(&self, [one, other]: [Slot; 2], results: &Crosstable) -> Option<usize> {
        if other == Slot::Bye {
            return one.entrant();
        }
        let (one, other) = (one.entrant()?, other.entrant()?);
        let (mine, theirs) = (results.score(one, other), results.score(other, one));
        if mine.games() == 0 || mine.games() % self.games != 0 {
            return None;
        }
        match mine.half_points().cmp(&theirs.half_points()) {
            Ordering::Greater => Some(one),
            Ordering::Less => Some(other),
            Ordering::Equal if mine.games() < MOST_PAIRINGS_OF_A_TIE * self.games => None,
            Ordering::Equal => Some(one.min(other)),
        }
    }

    fn meeting(tie: &Tie, results: &Crosstable) -> Meeting {
        let [one, other] = tie.slots.map(Slot::entrant);
        let scores = [(one, other), (other, one)]
            .map(|(me, them)| me.zip(them).map(|(me, them)| results.score(me, them)))
            .map(Option::unwrap_or_default);
        let side = |index: usize| {
            Some(Contestant::new(results, tie.slots[index].entrant()?, scores[index].half_points()))
        };
        let is_level = scores[0].half_points() == scores[1].half_points();
        Meeting {
            entrants: [side(0), side(1)],
            is_bye: tie.slots[1] == Slot::Bye,
            games: scores[0].games(),
            winner: tie.winner.map(|winner| results.entrants()[winner].clone()),
            is_won_by_seed: tie.winner.is_some() && tie.pair().is_some() && is_level,
        }
    }
}

/// The first round that has a tie to decide.
fn open_round(bracket: &[Vec<Tie>]) -> Option<usize> {
    bracket.iter().position(|ties| ties.iter().any(|tie| tie.winner.is_none()))
}

impl Format for Knockout {
    fn next_stage(&self, results: &Crosstable, _: &[usize]) -> Stage {
        let bracket = self.bracket(results);
        let ties = open_round(&bracket).map_or(&[][..], |round| &bracket[round]);
        let undecided = ties.iter().filter(|tie| tie.winner.is_none()).filter_map(Tie::pair);
        // A replay swaps the sides, which evens out an odd number of games.
        let with_sides = |[better, worse]: [usize; 2]| match results.score(better, worse).games() {
            0 => [better, worse],
            _ => [worse, better],
        };
        Stage::new(undecided.map(with_sides), None)
    }

    fn has_next_stage(&self, results: &Crosstable) -> bool {
        open_round(&self.bracket(results)).is_some()
    }

    fn most_pairings_of_a_pair(&self) -> usize {
        MOST_PAIRINGS_OF_A_TIE as usize
    }

    fn expected_pairings(&self, results: &Crosstable) -> Option<usize> {
        let is_replayed = |tie: &&Tie| {
            let games = tie.pair().map_or(0, |[one, other]| results.score(one, other).games());
            games > self.games || (games == self.games && tie.winner.is_none())
        };
        let replays = self.bracket(results).iter().flatten().filter(is_replayed).count();
        Some(results.entrants().len().saturating_sub(1) + replays)
    }

    fn is_out(&self, results: &Crosstable, entrant: usize) -> bool {
        let [is_in, ..] = self.merits(results)[entrant];
        is_in == 0
    }

    fn coming_opponents(&self, results: &Crosstable, entrant: usize) -> Vec<usize> {
        let bracket = self.bracket(results);
        for (round, ties) in bracket.iter().enumerate() {
            for (index, tie) in ties.iter().enumerate().filter(|(_, tie)| tie.winner.is_none()) {
                let Some(side) = tie.slots.iter().position(|&slot| slot == Slot::Entrant(entrant))
                else {
                    continue;
                };
                return match tie.slots[1 - side] {
                    Slot::Entrant(opponent) => vec![opponent],
                    _ => bracket[round - 1][2 * index + 1 - side]
                        .pair()
                        .into_iter()
                        .flatten()
                        .collect(),
                };
            }
        }
        Vec::new()
    }

    fn current_round(&self, results: &Crosstable) -> Option<[usize; 2]> {
        let bracket = self.bracket(results);
        Some([open_round(&bracket).map_or(bracket.len(), |round| round + 1), bracket.len()])
    }

    fn rounds(&self, results: &Crosstable) -> Vec<Round> {
        let round = |(number, ties): (usize, Vec<Tie>)| Round {
            name: match ties.len() {
                1 => "Final".into(),
                2 => "Semi-finals".into(),
                4 => "Quarter-finals".into(),
                _ => format!("Round {number}"),
            },
            pairings: ties.iter().map(|tie| Knockout::meeting(tie, results)).collect(),
        };
        (1..).zip(self.bracket(results)).map(round).collect()
    }

    /// Those who are still in share the first place, and those who lost in one round share a place.
    fn merits(&self, results: &Crosstable) -> Vec<Merit> {
        let mut merits = vec![[1, 0, 0]; results.entrants().len()];
        for (round, ties) in (0..).zip(self.bracket(results)) {
            for tie in ties {
                if let Some(([one, other], winner)) = tie.pair().zip(tie.winner) {
                    merits[if winner == one { other } else { one }] = [0, round, 0];
                }
            }
        }
        merits
    }

    fn order_in_words(&self) -> &'static str {
        "the round reached. A level pairing is played again, and if still level goes to the better seed"
    }

    fn tie_break(&self, _: &Crosstable) -> Option<(&'static str, Vec<f64>)> {
        None
    }
}
