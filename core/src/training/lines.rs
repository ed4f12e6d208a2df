//! The course of the network for k in a row.

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};
use strum::VariantArray;

use super::{Course, SearchedMove, add_scaled, targets};
use crate::ai::lines::field::Field;
use crate::ai::lines::network::{
    self, BIASES, LOGITS, OUTPUTS, PAIRS, Pattern, ROW, SUM_SCALE, WEIGHTS, WIDTH,
};
use crate::ai::lines::shape::{Shape, Threat};
use crate::ai::lines::{self, LinesNetwork, SearchMemory};
use crate::ai::weights::logistic;
use crate::ai::{Value, Worth, looks};
use crate::rules::{Cell, Game, Setup, Size};

/// The side of the board and k, each as often as it is played.
const GAMES: [(u8, u8); 10] =
    [(15, 5), (15, 5), (15, 5), (15, 5), (15, 5), (15, 5), (15, 5), (11, 5), (8, 5), (13, 6)];
const MAX_MOVES: usize = 90;
/// Now and then the best move is barred, so that the network sees what follows lesser ones.
const SECOND_BEST_MOVES: f64 = 0.08;

pub struct LinesCourse;

pub struct Sample {
    /// For the mover and the other: how often each pair of shapes is on the board, or `None` where the
    /// search would not ask what the position is worth.
    pairs: Option<[[u16; PAIRS]; 2]>,
    target: f32,
    /// The shapes of the mover and the other on the best move, and then on the rest, with how many
    /// cells have them. It is empty where all moves lose.
    moves: Vec<([[Shape; 4]; 2], f32)>,
}

impl Course for LinesCourse {
    type Network = LinesNetwork;
    type Sample = Sample;

    const ROUNDS: usize = 40;
    const GAMES_PER_ROUND: usize = 300;
    const PASSES: usize = 20;
    const RATE: f32 = 0.01;
    const MAX_WEIGHT: f32 = 15.0;

    fn first_weights(rng: &mut impl Rng) -> Vec<f32> {
        let mut weights: Vec<f32> = (0..WEIGHTS).map(|_| rng.random_range(-0.1..0.1)).collect();
        // With no liking for longer shapes at all, the first games would teach nothing.
        for &high in Shape::VARIANTS {
            for &low in &Shape::VARIANTS[..=high as usize] {
                weights[network::pair(high, low) * ROW + LOGITS..][..2]
                    .fill(0.08 * (high as u8 + low as u8) as f32);
            }
        }
        weights
    }

    fn network(weights: &[f32]) -> LinesNetwork {
        LinesNetwork::new(weights, 5)
    }

    fn play(network: &LinesNetwork, progress: f32, rng: &mut impl Rng) -> Vec<Sample> {
        let mut game = random_opening(rng);
        let (mut table, mut samples, mut steps) =
            (SearchMemory::with_capacity(1 << 14), Vec::new(), Vec::new());
        let mut search = |game: &Game, excluded, rng: &mut _| {
            lines::search(
                network,
                &mut table,
                game,
                excluded,
                &looks(10.0 + 40.0 * f64::from(progress)),
                rng,
            )
        };
        while let Some(best) = search(&game, None, rng).filter(|_| game.moves().len() < MAX_MOVES) {
            let other = if rng.random_bool(SECOND_BEST_MOVES) {
                search(&game, Some(best.cell), rng)
            } else {
                None
            };
            let other = other.filter(|other| other.worth.proven().is_none());
            let is_lost = best.worth == Worth::Proven(Value::Loss);
            samples.extend(sample(network, &game, Some(best.cell).filter(|_| !is_lost)));
            steps.push(SearchedMove {
                score: best.worth.score() as f32,
                is_followed: other.is_none(),
            });
            if game.play(other.unwrap_or(best).cell).is_err() {
                break;
            }
        }
        for (sample, target) in samples.iter_mut().zip(targets(&steps, &game)) {
            sample.target = target;
        }
        samples.retain(|sample| sample.pairs.is_some() || sample.moves.len() > 1);
        samples
    }

    fn learn(weights: &[f32], sample: &Sample, gradient: &mut [f32], _: &mut impl Rng) -> f32 {
        learn_moves(weights, &sample.moves, gradient);
        sample
            .pairs
            .as_ref()
            .map_or(0.0, |pairs| learn_worth(weights, pairs, sample.target, gradient))
    }
}

fn random_opening(rng: &mut impl Rng) -> Game {
    let setup =
        GAMES.choose(rng).and_then(|&(side, k)| Setup::new(Size::new(side, side).ok()?, k).ok());
    let mut game = Game::new(setup.unwrap_or_default());
    let size = game.setup().size();
    // Near an edge the first player's lead is small, and games are longer.
    let middle = size.cells().choose(rng).filter(|_| rng.random_bool(0.5)).unwrap_or(size.centre());
    let is_near =
        |cell: &Cell| cell.row.abs_diff(middle.row).max(cell.col.abs_diff(middle.col)) <= 3;
    for _ in 0..rng.random_range(2..=7) {
        if let Some(cell) = game.legal_moves().filter(is_near).choose(rng) {
            game.play(cell).expect("it is a legal move");
        }
    }
    game
}

/// All of a sample but its target.
fn sample(network: &LinesNetwork, game: &Game, best: Option<Cell>) -> Option<Sample> {
    let (me, them) = (game.next_player()?, game.next_player()?.opponent());
    let field = Field::new(network, game, me);
    let shapes = |pattern: Pattern| network.shapes[usize::from(pattern)];
    let threats = [(me, Threat::Five), (them, Threat::Five), (me, Threat::Unstoppable)];
    if threats.iter().any(|&(mark, threat)| field.count(mark, threat) > 0) {
        return Some(Sample { pairs: None, target: 0.0, moves: Vec::new() });
    }

    let mut pairs = [[0; PAIRS]; 2];
    for (_, patterns) in field.free_cells() {
        for (counts, shapes) in pairs.iter_mut().zip(patterns.map(shapes)) {
            if network.is_summed(shapes) {
                for pair in network::pairs(shapes) {
                    counts[pair] += 1;
                }
            }
        }
    }

    let mut cells = Vec::new();
    if let Some(best) = best.map(|cell| game.setup().size().index_of(cell)) {
        field.for_each_sensible_move(|cell, patterns| cells.push((cell != best, patterns)));
    }
    cells.sort_unstable();
    let moves =
        cells.chunk_by(|a, b| a == b).map(|alike| (alike[0].1.map(shapes), alike.len() as f32));
    Some(Sample { pairs: Some(pairs), target: 0.0, moves: moves.collect() })
}

fn learn_worth(
    weights: &[f32],
    pairs: &[[u16; PAIRS]; 2],
    target: f32,
    gradient: &mut [f32],
) -> f32 {
    let present = || {
        let all = (0..2).flat_map(|side| {
            (0..PAIRS).map(move |pair| (pair * ROW + side * WIDTH, pairs[side][pair]))
        });
        all.filter(|&(_, count)| count > 0)
            .map(|(start, count)| (start..start + WIDTH, f32::from(count) * SUM_SCALE))
    };
    let mut units: [f32; WIDTH] = std::array::from_fn(|unit| weights[BIASES + unit]);
    for (row, amount) in present() {
        add_scaled(&mut units, &weights[row], amount);
    }
    let (units, outputs) = (units.map(|sum| sum.max(0.0)), &weights[OUTPUTS..]);
    let error =
        logistic(units.iter().zip(outputs).map(|(unit, weight)| unit * weight).sum()) - target;

    add_scaled(&mut gradient[OUTPUTS..], &units, error);
    let slopes: [f32; WIDTH] =
        std::array::from_fn(|unit| if units[unit] > 0.0 { outputs[unit] * error } else { 0.0 });
    add_scaled(&mut gradient[BIASES..OUTPUTS], &slopes, 1.0);
    for (row, amount) in present() {
        add_scaled(&mut gradient[row], &slopes, amount);
    }
    error * error
}

/// Raises the chance of the first move among all.
fn learn_moves(weights: &[f32], moves: &[([[Shape; 4]; 2], f32)], gradient: &mut [f32]) {
    let columns = |shapes: [[Shape; 4]; 2]| {
        [0, 1].map(|side| network::pairs(shapes[side]).map(|pair| pair * ROW + LOGITS + side))
    };
    let logit =
        |shapes| columns(shapes).as_flattened().iter().map(|&index| weights[index]).sum::<f32>();
    let odds: Vec<f32> =
        moves.iter().map(|&(shapes, count)| logit(shapes).min(60.0).exp() * count).collect();
    let total: f32 = odds.iter().sum();
    for (rank, (&(shapes, _), odds)) in moves.iter().zip(odds).enumerate() {
        let error = odds / total - f32::from(rank == 0);
        for &index in columns(shapes).as_flattened() {
            gradient[index] += error;
        }
    }
}
