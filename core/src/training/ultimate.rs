//! The course of the network for ultimate.

use std::sync::LazyLock;

use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};

use super::{Course, SearchedMove, add_scaled, targets};
use crate::ai::looks;
use crate::ai::ultimate::features::{self, FREE_CHOICE, HEADS_PER_RULE, PER_BOARD, PER_PLACE};
use crate::ai::ultimate::network::{self, BIAS_ROWS, OUTPUT_ROWS, ROWS, WIDTH};
use crate::ai::ultimate::{Network, UltimateTree};
use crate::ai::weights::logistic;
use crate::rules::packed::bits;
use crate::rules::ultimate::Ultimate;
use crate::rules::{Game, Setup, Size};

/// The network judges every move of a leaf, so it must know what follows bad ones too.
const RANDOM_MOVES: f64 = 0.1;
const MAX_RANDOM_OPENING: usize = 8;

/// For each way to mirror or turn a 3x3 grid, where each place goes.
static SYMMETRIES: LazyLock<Vec<Vec<usize>>> = LazyLock::new(|| {
    let grid = Size::CLASSIC;
    let images = Setup::default().symmetries();
    images.map(|image| grid.cells().map(|cell| grid.index_of(image(cell))).collect()).collect()
});

pub struct UltimateCourse;

impl Course for UltimateCourse {
    type Network = Network;
    type Sample = (Ultimate, f32);

    const ROUNDS: usize = 100;
    const GAMES_PER_ROUND: usize = 2500;
    const PASSES: usize = 6;
    const RATE: f32 = 0.002;
    const MAX_WEIGHT: f32 = network::MAX_WEIGHT;

    fn first_weights(rng: &mut impl Rng) -> Vec<f32> {
        let is_bias = |index: usize| (BIAS_ROWS..OUTPUT_ROWS).contains(&(index / WIDTH));
        let mut weights: Vec<f32> = (0..ROWS * WIDTH)
            .map(|index| if is_bias(index) { 0.2 } else { rng.random_range(-0.06..0.06) })
            .collect();
        // The heads start alike, so that each hidden unit comes to mean one thing to all.
        for index in (OUTPUT_ROWS + 1) * WIDTH..ROWS * WIDTH {
            weights[index] = weights[index - WIDTH];
        }
        weights
    }

    fn network(weights: &[f32]) -> Network {
        Network::new(weights)
    }

    fn play(network: &Network, progress: f32, rng: &mut impl Rng) -> Vec<(Ultimate, f32)> {
        let setup = Setup::ULTIMATE.with_boards_tiebreak().ok().filter(|_| rng.random_bool(0.6));
        let mut game = Game::new(setup.unwrap_or(Setup::ULTIMATE));
        let (mut tree, mut positions, mut steps) =
            (UltimateTree::default(), Vec::new(), Vec::new());
        let opening = rng.random_range(1..=MAX_RANDOM_OPENING);
        while let Some(best) =
            tree.search(network, &game, None, &looks(1.0 + 2.5 * f64::from(progress)))
        {
            let is_random = game.moves().len() < opening || rng.random_bool(RANDOM_MOVES);
            let cell = if is_random {
                game.legal_moves().choose(rng).unwrap_or(best.cell)
            } else {
                best.cell
            };
            positions.extend(game.ultimate().copied());
            steps.push(SearchedMove {
                score: best.worth.score() as f32,
                is_followed: cell == best.cell,
            });
            if game.play(cell).is_err() || game.is_over() {
                break;
            }
        }
        let samples = positions.into_iter().zip(targets(&steps, &game));
        // The search sees a win in one for itself.
        samples.filter(|(position, _)| position.winning_move().is_none()).collect()
    }

    fn learn(
        weights: &[f32],
        (position, target): &(Ultimate, f32),
        gradient: &mut [f32],
        rng: &mut impl Rng,
    ) -> f32 {
        let (rows, head) = rows_of(position, &SYMMETRIES[rng.random_range(..SYMMETRIES.len())]);
        let row = |index: usize| index * WIDTH..(index + 1) * WIDTH;
        let mut sums = [0.0; WIDTH];
        for &index in &rows {
            add_scaled(&mut sums, &weights[row(index)], 1.0);
        }
        let outputs = &weights[row(OUTPUT_ROWS + head)];
        let squares = sums.map(|sum| sum.clamp(0.0, 1.0).powi(2));
        let error =
            logistic(squares.iter().zip(outputs).map(|(square, weight)| square * weight).sum())
                - target;

        add_scaled(&mut gradient[row(OUTPUT_ROWS + head)], &squares, error);
        let slopes: [f32; WIDTH] = std::array::from_fn(|unit| {
            if sums[unit] < 1.0 { 2.0 * sums[unit].max(0.0) * outputs[unit] } else { 0.0 }
        });
        for &index in &rows {
            add_scaled(&mut gradient[row(index)], &slopes, error);
        }
        error * error
    }
}

/// The rows that are summed for the `image` of a position, and its head.
fn rows_of(position: &Ultimate, image: &[usize]) -> (Vec<usize>, usize) {
    let mut rows = Vec::with_capacity(128);
    for board in 0..9 {
        for feature in bits(features::of_board(position, position.mover(), board)) {
            let feature =
                if feature < PER_PLACE { feature / 9 * 9 + image[feature % 9] } else { feature };
            rows.push(image[board] * PER_BOARD + feature);
        }
    }
    let (head, board) = (features::head(position), features::head(position) % HEADS_PER_RULE);
    let head = if board == FREE_CHOICE { head } else { head - board + image[board] };
    rows.push(BIAS_ROWS + head);
    (rows, head)
}
