//! Openings that differ from each other and leave the game open.

use std::collections::HashSet;

use rand::seq::IteratorRandom;

use crate::ai::{self, Value};
use crate::model::Level;
use crate::model::notation::CellList;
use crate::rules::{Cell, Game, Setup};

/// What fits in a `HOST` line beside its other options.
const MAX_TEXT_BYTES: usize = 330;
/// Boards of up to this many cells get two moves, judged by the solver. Larger ones get four.
const MAX_SOLVED_CELLS: usize = 16;
const TRIES: usize = 300;
/// On a large board, openings keep this near the centre.
const REACH: u8 = 3;

/// Up to `wanted` openings, the same for the same `seed`. A small board's first is the empty one.
pub fn choose(setup: Setup, wanted: usize, seed: u64) -> Vec<Vec<Cell>> {
    let (rng, size) = (&mut ai::rng(seed), setup.size());
    let is_small = size.area() <= MAX_SOLVED_CELLS;
    let is_near = |cell: &Cell| {
        let centre = size.centre();
        setup.restricts_moves()
            || cell.row.abs_diff(centre.row).max(cell.col.abs_diff(centre.col)) <= REACH
    };
    let mut chosen: Vec<Vec<Cell>> = if is_small { vec![Vec::new()] } else { Vec::new() };
    let (mut seen, mut lopsided) = (HashSet::new(), Vec::new());
    for _ in 0..TRIES {
        let mut game = Game::new(setup);
        for _ in 0..if is_small { 2 } else { 4 } {
            if let Some(cell) = game.legal_moves().filter(is_near).choose(rng) {
                game.play(cell).expect("it is a legal move");
            }
        }
        if chosen.len() < wanted && seen.insert(game.board().clone()) {
            let list = if is_balanced(&game, is_small) { &mut chosen } else { &mut lopsided };
            list.push(game.moves().to_vec());
        }
    }
    // Some games have no level opening. Both sides play each, so the pairing is still fair.
    if chosen.len() <= 1 {
        chosen.extend(lopsided);
    }
    let mut bytes = 0;
    chosen.retain(|moves| {
        bytes += CellList(moves).to_string().len() + 1;
        bytes <= MAX_TEXT_BYTES
    });
    chosen.truncate(wanted);
    if chosen == [[]] { Vec::new() } else { chosen }
}

/// A draw where that can be proven, and otherwise a position in which a short search proves nothing.
fn is_balanced(game: &Game, is_small: bool) -> bool {
    let looks = std::cell::Cell::new(0.0);
    let advice = if is_small {
        ai::advise(Level::Perfect, game, 0, &|| 0.0)
    } else {
        ai::advise(Level::Hard, game, 0, &|| looks.replace(looks.get() + 0.05))
    };
    advice.is_some_and(|advice| matches!(advice.value, None | Some(Value::Draw)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{GameOptions, TournamentPlan};

    #[test]
    fn they_are_distinct_repeatable_and_fit_a_line() {
        for options in [
            "size=3",
            "size=4 k=3",
            "size=26 clock=600+0.5 strict",
            "rules=ultimate tiebreak=boards",
            "size=5 rules=misere",
        ] {
            let game: GameOptions = options.parse().unwrap();
            let openings = choose(game.setup, 500, 1);
            assert!(
                openings.len() >= 10
                    && openings.iter().collect::<HashSet<_>>().len() == openings.len(),
                "{options}"
            );
            assert_eq!(openings, choose(game.setup, 500, 1));
            let plan = TournamentPlan {
                game,
                openings,
                ..("players=100 concurrency=100 wait=30 games=20".parse().unwrap())
            };
            assert!(plan.to_string().len() < 480 && plan.to_string().parse() == Ok(plan));
        }
    }

    #[test]
    fn on_3x3_each_is_a_draw() {
        for moves in choose(Setup::default(), 20, 1) {
            let game = Game::replay(Setup::default(), &moves).unwrap();
            assert_eq!(
                ai::advise(Level::Perfect, &game, 0, &|| 0.0).unwrap().value,
                Some(Value::Draw)
            );
        }
    }
}
