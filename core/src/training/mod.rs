//! Makes the networks of `hard` from nothing, by self-play.
//!
//! Each round plays games with the network as it stands, and then teaches it what its searches found.
//! Searches are bounded by their work and not by time, so a seed gives the same weights on any number
//! of threads.

mod adam;
mod lines;
mod ultimate;

use std::collections::VecDeque;

use rand::{Rng, RngExt};

use self::adam::Adam;
use self::lines::LinesCourse;
use self::ultimate::UltimateCourse;
use crate::ai::{self, Worth};
use crate::rules::{Game, Mark};

const BATCH: usize = 512;
/// How many of the latest rounds' positions are learnt from.
const REMEMBERED_ROUNDS: usize = 16;
/// How much of a position's target comes from the next one's, and not from its own search.
const HINDSIGHT: f32 = 0.7;

/// One kind of network, with the games that teach it.
pub(crate) trait Course {
    type Network: Sync;
    type Sample: Send;

    const ROUNDS: usize;
    const GAMES_PER_ROUND: usize;
    /// How many times each position is learnt from, on average.
    const PASSES: usize;
    const RATE: f32;
    const MAX_WEIGHT: f32;

    fn first_weights(rng: &mut impl Rng) -> Vec<f32>;
    fn network(weights: &[f32]) -> Self::Network;
    /// Plays one game. `progress` goes from 0 to 1 over the rounds.
    fn play(network: &Self::Network, progress: f32, rng: &mut impl Rng) -> Vec<Self::Sample>;
    /// Adds the gradient of a sample's loss, and returns that loss.
    fn learn(
        weights: &[f32],
        sample: &Self::Sample,
        gradient: &mut [f32],
        rng: &mut impl Rng,
    ) -> f32;
}

pub struct TrainingPlan {
    pub seed: u64,
    /// The share of the usual number of games.
    pub effort: f64,
    pub threads: usize,
}

/// A network of `hard`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum NetworkKind {
    Ultimate,
    Lines,
}

/// Returns the weights, as their file holds them. `report` is told each round's number, and its mean loss.
pub fn train(kind: NetworkKind, plan: &TrainingPlan, report: &dyn Fn(usize, f32)) -> Vec<u8> {
    ai::weights::encode(&match kind {
        NetworkKind::Ultimate => learn::<UltimateCourse>(plan, report),
        NetworkKind::Lines => learn::<LinesCourse>(plan, report),
    })
}

fn learn<C: Course>(plan: &TrainingPlan, report: &dyn Fn(usize, f32)) -> Vec<f32> {
    let rng = &mut ai::rng(plan.seed);
    let mut weights = C::first_weights(rng);
    let mut adam = Adam::new(weights.len());
    let mut rounds: VecDeque<Vec<C::Sample>> = VecDeque::new();
    for round in 0..C::ROUNDS {
        let progress = round as f32 / C::ROUNDS as f32;
        let games = (C::GAMES_PER_ROUND as f64 * plan.effort).ceil() as usize;
        let seeds: Vec<u64> = (0..games).map(|_| rng.next_u64()).collect();
        let fresh = play_all::<C>(&C::network(&weights), progress, &seeds, plan.threads);
        let batches = (fresh.len() * C::PASSES).div_ceil(BATCH);
        if !fresh.is_empty() {
            rounds.truncate(REMEMBERED_ROUNDS.min(1 + round / 2) - 1);
            rounds.push_front(fresh);
        }

        let mut loss = 0.0;
        for _ in 0..batches {
            for _ in 0..BATCH {
                let samples = &rounds[rng.random_range(..rounds.len())];
                let sample = &samples[rng.random_range(..samples.len())];
                loss += f64::from(C::learn(&weights, sample, &mut adam.gradient, rng));
            }
            adam.step(&mut weights, C::RATE * (1.0 - progress), C::MAX_WEIGHT);
        }
        report(round + 1, (loss / (batches * BATCH) as f64) as f32);
    }
    weights
}

fn play_all<C: Course>(
    network: &C::Network,
    progress: f32,
    seeds: &[u64],
    threads: usize,
) -> Vec<C::Sample> {
    let play = |seeds: &[u64]| -> Vec<C::Sample> {
        seeds.iter().flat_map(|&seed| C::play(network, progress, &mut ai::rng(seed))).collect()
    };
    std::thread::scope(|scope| {
        let shares = seeds.chunks(seeds.len().div_ceil(threads));
        let players: Vec<_> = shares.map(|seeds| scope.spawn(|| play(seeds))).collect();
        players
            .into_iter()
            .flat_map(|player| player.join().expect("self-play does not panic"))
            .collect()
    })
}

/// What one search of a game found, and whether its move was played.
struct SearchedMove {
    score: f32,
    is_followed: bool,
}

/// What each mover's score should have been judged to be, given how the game went on from there.
fn targets(steps: &[SearchedMove], end: &Game) -> Vec<f32> {
    let last_mover = Mark::BOTH[(end.moves().len() + 1) % 2];
    let mut later =
        end.is_over().then(|| Worth::of_result(last_mover, end.winner()).score() as f32);
    let mut targets = vec![0.0; steps.len()];
    for (target, step) in targets.iter_mut().zip(steps).rev() {
        let is_open = step.is_followed && step.score > 0.0 && step.score < 1.0;
        *target = match later.filter(|_| is_open) {
            Some(later) => step.score + HINDSIGHT * (later - step.score),
            None => step.score,
        };
        later = Some(1.0 - *target);
    }
    targets
}

/// Adds `factor` times `source` to `target`.
fn add_scaled(target: &mut [f32], source: &[f32], factor: f32) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Learning one game's samples over and over must bring their loss down.
    fn assert_learns<C: Course>() {
        let rng = &mut ai::rng(1);
        let mut weights = C::first_weights(rng);
        let samples = play_all::<C>(&C::network(&weights), 0.0, &[1, 2], 2);
        let mut adam = Adam::new(weights.len());
        let mut losses = Vec::new();
        for _ in 0..100 {
            let loss = |sample| C::learn(&weights, sample, &mut adam.gradient, &mut ai::rng(1));
            losses.push(samples.iter().map(loss).sum::<f32>());
            adam.step(&mut weights, C::RATE, C::MAX_WEIGHT);
        }
        assert!(losses[99] < losses[0] / 4.0, "{losses:?}");
    }

    #[test]
    fn both_networks_learn_what_they_are_shown() {
        assert_learns::<UltimateCourse>();
        assert_learns::<LinesCourse>();
    }

    #[test]
    fn the_number_of_threads_changes_nothing() {
        let network = ai::ultimate::Network::shipped();
        let [one, three] =
            [1, 3].map(|threads| play_all::<UltimateCourse>(network, 0.0, &[1, 2, 3, 4], threads));
        assert!(!one.is_empty() && one == three);
    }
}
