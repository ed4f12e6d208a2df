//! The Swiss system: a fixed number of rounds, in each of which entrants with equal scores meet.
//!
//! Each possible pair has a cost, and a round is the set of pairs whose total cost is least. So a
//! rule gives way only when no way to pair the whole round keeps it.

use std::cmp::Reverse;

use super::{Contestant, Format, Meeting, Merit, Round, standings_by};
use crate::model::{FormatPlan, Standing, SwissScore};
use crate::tournament::crosstable::Crosstable;
use crate::tournament::stage::{Stage, StagePairing};

/// The most by which an entrant's games as X and as O should ever differ.
const MAX_LEAN: i64 = 2;

/// Each round is one stage.
pub struct Swiss {
    /// `None` if the number follows from the field.
    pub rounds: Option<usize>,
    /// The games of one pairing.
    pub games: usize,
}

/// What the pairing needs to know of an entrant.
#[derive(Clone, Default)]
struct Candidate {
    entrant: usize,
    half_points: u64,
    /// How often the entrant has been paired with each other entrant.
    meetings: Vec<u8>,
    /// How many more pairings the entrant has begun as X than as O.
    lean: i64,
    was_last_x: bool,
    byes: u64,
    has_been_paired: bool,
}

/// How far a pair breaks each rule. Any breach of one rule outweighs all breaches of the rules below it.
#[derive(Default)]
struct Cost {
    earlier_byes: u64,
    earlier_meetings: u64,
    sides_past_limit: u64,
    /// The bye goes to the lowest entrant, but not to a latecomer who has yet to play.
    bye_rank: u64,
    score_gap_squared: u64,
    side_clash: u64,
    /// Among equal scores, the upper half meets the lower half.
    rank_offset: u64,
}

impl Cost {
    /// The bits of a rule hold its sum over a round, within the limits on entrants, rounds and games.
    fn weight(&self) -> i128 {
        let rules = [
            (self.earlier_byes, 8),
            (self.earlier_meetings, 15),
            (self.sides_past_limit, 15),
            (self.bye_rank, 9),
            (self.score_gap_squared, 40),
            (self.side_clash, 7),
            (self.rank_offset, 22),
        ];
        rules.into_iter().fold(0, |weight, (cost, bits)| (weight << bits) + i128::from(cost))
    }
}

impl Swiss {
    fn round_count(&self, results: &Crosstable) -> usize {
        self.rounds.unwrap_or(FormatPlan::usual_rounds(results.entrants().len()))
    }

    /// The cost of pairing the candidates of these ranks. The rank after the last stands for the bye.
    fn cost(&self, ranked: &[Candidate], upper: usize, lower: usize) -> Cost {
        let one = &ranked[upper];
        let Some(other) = ranked.get(lower) else {
            let latecomers_last = if one.has_been_paired { 0 } else { ranked.len() };
            let bye_rank = (lower - upper + latecomers_last) as u64;
            return Cost { earlier_byes: one.byes, bye_rank, ..Cost::default() };
        };

        // An even number of games balances the sides by itself. Otherwise, if both entrants lean
        // the same way, the entrant who leans less will lean further.
        let is_clash = self.games % 2 == 1 && one.lean * other.lean > 0;
        let lean_after = if is_clash { one.lean.abs().min(other.lean.abs()) + 1 } else { 0 };
        let gap = one.half_points - other.half_points;
        let usual_distance = if gap == 0 {
            let first = ranked.partition_point(|it| it.half_points > one.half_points);
            (ranked.partition_point(|it| it.half_points >= one.half_points) - first) / 2
        } else {
            1
        };
        Cost {
            earlier_meetings: one.meetings[other.entrant].into(),
            sides_past_limit: (lean_after - MAX_LEAN).max(0) as u64,
            score_gap_squared: gap * gap,
            side_clash: is_clash.into(),
            rank_offset: ((lower - upper).abs_diff(usual_distance) as u64).pow(2),
            ..Cost::default()
        }
    }
}

/// The entrants who are present, by their scores and then by their seeds.
fn ranked_candidates(results: &Crosstable, absent: &[usize]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (entrant, total) in results.totals().into_iter().enumerate() {
        let (half_points, meetings) =
            (total.half_points().into(), vec![0; results.entrants().len()]);
        candidates.push(Candidate { entrant, half_points, meetings, ..Candidate::default() });
    }
    for stage in results.stages() {
        for [x, o] in stage.pairs() {
            for (me, other) in [(x, o), (o, x)] {
                let candidate = &mut candidates[me];
                candidate.meetings[other] += 1;
                candidate.lean += if me == x { 1 } else { -1 };
                (candidate.was_last_x, candidate.has_been_paired) = (me == x, true);
            }
        }
        if let Some(entrant) = stage.bye {
            candidates[entrant].byes += 1;
        }
    }
    candidates.retain(|candidate| !absent.contains(&candidate.entrant));
    candidates.sort_by_key(|candidate| Reverse(candidate.half_points));
    candidates
}

/// X of the first game is the entrant who has been X less, or else was O last. Otherwise the upper
/// entrant is X on every other board.
fn with_sides(upper: &Candidate, lower: &Candidate, board: usize) -> [usize; 2] {
    let claim = |it: &Candidate| (it.lean, it.was_last_x);
    let is_upper_x =
        claim(upper) < claim(lower) || (claim(upper) == claim(lower) && board.is_multiple_of(2));
    if is_upper_x { [upper.entrant, lower.entrant] } else { [lower.entrant, upper.entrant] }
}

/// For each entrant, the sum of their opponents' half points. A bye is an opponent with their own score.
fn buchholz(results: &Crosstable) -> Vec<u32> {
    let totals: Vec<u32> = results.totals().into_iter().map(|total| total.half_points()).collect();
    let mut sums = vec![0; totals.len()];
    for stage in results.stages() {
        for StagePairing { entrants: [x, o], .. } in stage.pairings.iter().filter(|it| it.games > 0)
        {
            sums[*x] += totals[*o];
            sums[*o] += totals[*x];
        }
        if let Some(entrant) = stage.counted_bye() {
            sums[entrant] += totals[entrant];
        }
    }
    sums
}

impl Format for Swiss {
    fn next_stage(&self, results: &Crosstable, absent: &[usize]) -> Stage {
        let ranked = ranked_candidates(results, absent);
        if ranked.len() < 2 {
            return Stage::default();
        }

        let size = ranked.len().next_multiple_of(2);
        let mut weights = vec![0; size * size];
        for upper in 0..size {
            for lower in upper + 1..size {
                weights[upper * size + lower] = self.cost(&ranked, upper, lower).weight();
            }
        }
        let partners = integer_blossom::min_weight_perfect_matching(&weights, size);

        let (mut pairs, mut bye) = (Vec::new(), None);
        for (upper, lower) in partners.into_iter().enumerate().filter(|(one, other)| one < other) {
            match ranked.get(lower) {
                Some(lower) => pairs.push(with_sides(&ranked[upper], lower, pairs.len())),
                None => bye = Some(ranked[upper].entrant),
            }
        }
        Stage::new(pairs, bye)
    }

    fn has_next_stage(&self, results: &Crosstable) -> bool {
        results.entrants().len() >= 2 && results.stages().len() < self.round_count(results)
    }

    fn most_pairings_of_a_pair(&self) -> usize {
        FormatPlan::MAX_ROUNDS
    }

    fn expected_pairings(&self, results: &Crosstable) -> Option<usize> {
        let (stages, latest) = (results.stages(), results.stages().last()?.pairings.len());
        let rounds_left = self.round_count(results).saturating_sub(stages.len());
        Some(stages.iter().map(|stage| stage.pairings.len()).sum::<usize>() + rounds_left * latest)
    }

    fn current_round(&self, results: &Crosstable) -> Option<[usize; 2]> {
        Some([results.stages().len().max(1), self.round_count(results)])
    }

    fn rounds(&self, results: &Crosstable) -> Vec<Round> {
        let meeting = |&StagePairing { entrants, half_points, games }: &StagePairing| {
            let side =
                |side: usize| Some(Contestant::new(results, entrants[side], half_points[side]));
            Meeting { entrants: [side(0), side(1)], games, ..Meeting::default() }
        };
        let bye = |entrant| Meeting {
            entrants: [Some(Contestant::new(results, entrant, self.games as u32)), None],
            is_bye: true,
            ..Meeting::default()
        };
        let round = |(number, stage): (usize, &Stage)| Round {
            name: format!("Round {number}"),
            pairings: stage.pairings.iter().map(meeting).chain(stage.bye.map(bye)).collect(),
        };
        (1..).zip(results.stages()).map(round).collect()
    }

    fn merits(&self, results: &Crosstable) -> Vec<Merit> {
        let (buchholz, sonneborn_berger) = (buchholz(results), results.sonneborn_berger());
        let mut merits = Vec::new();
        for (entrant, total) in results.totals().into_iter().enumerate() {
            let points = total.half_points().into();
            merits.push([points, buchholz[entrant].into(), sonneborn_berger[entrant]]);
        }
        merits
    }

    fn order_in_words(&self) -> &'static str {
        "points, then Buchholz (the sum of the opponents' points), then Sonneborn-Berger"
    }

    fn tie_break(&self, results: &Crosstable) -> Option<(&'static str, Vec<f64>)> {
        Some(("buchholz", buchholz(results).into_iter().map(|sum| f64::from(sum) / 2.0).collect()))
    }

    fn standings(&self, results: &Crosstable) -> Vec<(usize, Standing)> {
        let merits = self.merits(results);
        let mut standings = standings_by(&merits, results);
        for (entrant, standing) in &mut standings {
            let byes = results
                .stages()
                .iter()
                .filter(|stage| stage.counted_bye() == Some(*entrant))
                .count();
            let buchholz_halves = merits[*entrant][1] as u32;
            standing.swiss = Some(SwissScore { byes: byes as u32, buchholz_halves });
        }
        standings
    }
}
