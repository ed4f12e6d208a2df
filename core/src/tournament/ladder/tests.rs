//! Ladders of simulated players whose strength is known. `cargo test ladder -- --nocapture` prints
//! the figures of the manual.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::model::Level;

const STEP: Duration = Duration::from_millis(200);

struct SimulatedPlayer {
    name: Name,
    strength: f64,
    /// The end of their game or their absence.
    free_at: Duration,
    is_away: bool,
}

struct SimulatedLadder {
    plan: TournamentPlan,
    players: Vec<SimulatedPlayer>,
    /// How often each has been X against each.
    meetings: Vec<Vec<u32>>,
    table: LadderTable,
    schedule: LadderSchedule,
    now: Duration,
    longest_wait: Duration,
    rng: Pcg64Mcg,
}

impl SimulatedLadder {
    /// The house bot is as strong as its fixed rating says.
    fn new(strengths: impl IntoIterator<Item = f64>, seed: u64) -> SimulatedLadder {
        let player = |name, strength| SimulatedPlayer {
            name,
            strength,
            free_at: Duration::ZERO,
            is_away: false,
        };
        let named = (0..).map(Name::guest).zip(strengths);
        let mut players: Vec<_> = named.map(|(name, elo)| player(name, elo)).collect();
        players.push(player(Name::house(Level::Medium), 1500.0));
        SimulatedLadder {
            plan: "ladder house=medium".parse().unwrap(),
            meetings: vec![vec![0; players.len()]; players.len()],
            players,
            table: LadderTable::default(),
            schedule: LadderSchedule::default(),
            now: Duration::ZERO,
            longest_wait: Duration::ZERO,
            rng: Pcg64Mcg::seed_from_u64(seed),
        }
    }

    fn row(&mut self, index: usize) -> &LadderRow {
        self.table.row_of(&self.players[index].name, &self.plan)
    }

    fn rating(&mut self, index: usize) -> f64 {
        self.row(index).rating.rating
    }

    fn met(&self, one: usize, other: usize) -> u32 {
        self.meetings[one][other] + self.meetings[other][one]
    }

    /// Until the players have had `games` more each, on average. A game takes up to `longest` seconds,
    /// and after one in `stay` a player goes away for up to twenty times that.
    fn run(&mut self, games: usize, longest: f64, stay: u32) {
        let mut left = (games * (self.players.len() - 1)) as isize;
        while left > 0 {
            self.now += STEP;
            let (mut indexes, mut present) = (Vec::new(), Vec::new());
            for index in 0..self.players.len() {
                let SimulatedPlayer { ref name, free_at, is_away, .. } = self.players[index];
                let availability = match free_at <= self.now {
                    _ if name.is_house() => Availability::House,
                    true => Availability::WaitingSince(free_at),
                    false if is_away => continue,
                    false => Availability::Playing,
                };
                present.push(LadderCandidate {
                    name: name.clone(),
                    rating: self.rating(index),
                    availability,
                });
                indexes.push(index);
            }
            for pair in self.schedule.pair(&present, self.now, usize::MAX) {
                let pair = pair.map(|index| indexes[index]);
                let end = self.now + Duration::from_secs_f64(self.rng.random_range(0.0..longest));
                self.play(pair);
                for index in pair {
                    let player = &mut self.players[index];
                    if !player.name.is_house() {
                        self.longest_wait = self.longest_wait.max(self.now - player.free_at);
                        player.is_away = self.rng.random_ratio(1, stay);
                        let absence =
                            f64::from(player.is_away) * self.rng.random_range(0.0..20.0 * longest);
                        player.free_at = end + Duration::from_secs_f64(absence);
                        left -= 1;
                    }
                }
            }
        }
    }

    fn play(&mut self, [x, o]: [usize; 2]) {
        let lead = self.players[x].strength - self.players[o].strength;
        let x_wins = self.rng.random_bool(1.0 / (1.0 + 10f64.powf(-lead / 400.0)));
        let ending = Ending::lost_by(if x_wins { Mark::O } else { Mark::X }, Reason::Line);
        self.table.count(&[x, o].map(|index| self.players[index].name.clone()), ending, &self.plan);
        self.meetings[x][o] += 1;
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn forty_who_come_and_go_are_ranked_nearly_right_and_meet_evenly() {
    const COUNT: usize = 40;
    let (mut correlations, mut misplacements, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    let (mut most_met, mut worst_sides, mut longest_wait) = (0, 0, Duration::ZERO);
    for seed in 0..20 {
        let mut ladder =
            SimulatedLadder::new((0..COUNT).map(|rank| 1000.0 + 25.0 * rank as f64), seed);
        ladder.run(100, 20.0, 20);

        let ratings: Vec<f64> = (0..COUNT).map(|index| ladder.rating(index)).collect();
        let rank = |index: usize| ratings.iter().filter(|&&other| other < ratings[index]).count();
        let errors: Vec<f64> = (0..COUNT).map(|index| rank(index).abs_diff(index) as f64).collect();
        let squares: f64 = errors.iter().map(|error| error * error).sum();
        correlations.push(1.0 - 6.0 * squares / (COUNT.pow(3) - COUNT) as f64);
        misplacements.push(mean(&errors));
        for one in 0..COUNT {
            let lead = |other: usize| {
                ladder.meetings[one][other] as i32 - ladder.meetings[other][one] as i32
            };
            worst_sides = worst_sides.max((0..=COUNT).map(lead).sum::<i32>().abs());
            for other in 0..one {
                most_met = most_met.max(ladder.met(one, other));
                gaps.extend((0..ladder.met(one, other)).map(|_| 25.0 * (one - other) as f64));
            }
        }
        longest_wait = longest_wait.max(ladder.longest_wait);
    }
    let worst = correlations.iter().copied().fold(1.0, f64::min);
    println!(
        "Spearman {:.3}, at worst {worst:.3}; {:.1} places out; gap {:.0}; at most {most_met} meetings, \
         sides {worst_sides} apart, a wait of {longest_wait:?}",
        mean(&correlations),
        mean(&misplacements),
        mean(&gaps)
    );
    assert!(worst > 0.97 && most_met <= 10 && worst_sides <= 4);
    assert!(mean(&gaps) < 290.0, "pairing at random gives 342");
    assert!(longest_wait <= Duration::from_millis(3200));
}

#[test]
fn four_all_meet_each_other_whether_their_games_are_quick_or_slow() {
    for longest in [0.01, 5.0, 60.0] {
        let mut ladder = SimulatedLadder::new([1300.0, 1450.0, 1600.0, 1750.0], 1);
        ladder.run(200, longest, u32::MAX);
        let met: Vec<_> = (0..4).flat_map(|one| (0..one).map(move |other| (one, other))).collect();
        let met: Vec<_> = met.into_iter().map(|(one, other)| ladder.met(one, other)).collect();
        println!("four, in games of up to {longest} s: {met:?}");
        assert!(met.iter().all(|count| (15..=90).contains(count)), "{met:?}");
        assert!(ladder.now >= Duration::from_secs(199), "more than a game a second");
    }
}

#[test]
fn an_improved_bot_finds_its_level_within_a_hundred_games_and_the_anchor_stays() {
    let mut shortfalls = Vec::new();
    for seed in 0..20 {
        let mut ladder =
            SimulatedLadder::new((0..10).map(|rank| 1200.0 + 70.0 * f64::from(rank)), seed);
        ladder.run(1000, 2.0, u32::MAX);
        assert!(!ladder.row(0).shown_rating().is_provisional);
        ladder.players[0].strength += 400.0;
        ladder.run(100, 2.0, u32::MAX);

        let errors: Vec<_> =
            (0..10).map(|index| ladder.players[index].strength - ladder.rating(index)).collect();
        shortfalls.push(errors[0] - mean(&errors[1..]));
        assert!(mean(&errors).abs() < 150.0, "the scale has drifted: {errors:?}");
        assert_eq!(ladder.rating(10), 1500.0);
    }
    println!("of a gain of 400, {:.0} are still to come", mean(&shortfalls));
    assert!(mean(&shortfalls) < 60.0);
}
