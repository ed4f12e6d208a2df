//! Openings that differ from each other and leave the game open.

use std::collections::{HashSet, VecDeque};

use rand::seq::IteratorRandom;

use crate::ai::{self, Value};
use crate::model::Level;
use crate::rules::{Board, Cell, Game, Setup};

/// Boards of up to this many cells start at two moves, judged by the solver. Larger ones get four.
const MAX_SOLVED_CELLS: usize = 16;
/// Small boards go on to longer openings, up to this.
const MAX_MOVES: usize = 4;
/// With so many tries in a row that find nothing, a length is used up.
const TRIES: usize = 300;
/// On a large board, openings keep this near the centre.
const REACH: u8 = 3;

/// The openings of a game, the same for the same seed. A small board's first is the empty one.
pub struct Openings {
    setup: Setup,
    rng: rand_pcg::Pcg64Mcg,
    length: usize,
    seen: HashSet<Board>,
    has_found_balanced: bool,
    lopsided: VecDeque<Vec<Cell>>,
}

impl Openings {
    pub fn new(setup: Setup, seed: u64) -> Openings {
        let length = if setup.size().area() <= MAX_SOLVED_CELLS { 0 } else { MAX_MOVES };
        let (rng, seen, lopsided) = (ai::rng(seed), HashSet::new(), VecDeque::new());
        Openings { setup, rng, length, seen, has_found_balanced: false, lopsided }
    }

    fn find_balanced(&mut self) -> Option<Vec<Cell>> {
        let is_small = self.setup.size().area() <= MAX_SOLVED_CELLS;
        for _ in 0..TRIES {
            let game = self.random_position();
            if self.seen.insert(game.board().clone()) && !game.is_over() {
                if is_balanced(&game, is_small) {
                    self.has_found_balanced = true;
                    self.lopsided.clear();
                    return Some(game.moves().to_vec());
                } else if !self.has_found_balanced {
                    self.lopsided.push_back(game.moves().to_vec());
                }
            }
        }
        None
    }

    fn random_position(&mut self) -> Game {
        let (setup, centre) = (self.setup, self.setup.size().centre());
        let is_near = |cell: &Cell| {
            setup.restricts_moves()
                || cell.row.abs_diff(centre.row).max(cell.col.abs_diff(centre.col)) <= REACH
        };
        let mut game = Game::new(setup);
        for _ in 0..self.length {
            if let Some(cell) = game.legal_moves().filter(is_near).choose(&mut self.rng) {
                game.play(cell).expect("it is a legal move");
            }
        }
        game
    }
}

impl Iterator for Openings {
    type Item = Vec<Cell>;

    fn next(&mut self) -> Option<Vec<Cell>> {
        if self.length == 0 {
            self.length = 2;
            return Some(Vec::new());
        }
        // Some games have no level opening. Both sides play each, so the pairing is still fair.
        while self.lopsided.is_empty() && self.length <= MAX_MOVES {
            if let Some(opening) = self.find_balanced() {
                return Some(opening);
            }
            self.length += 1;
        }
        self.lopsided.pop_front()
    }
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
    use crate::model::GameOptions;

    #[test]
    fn they_are_distinct_repeatable_and_many() {
        for options in ["size=3", "size=4 k=3", "size=26", "rules=ultimate", "size=5 rules=misere"]
        {
            let game: GameOptions = options.parse().unwrap();
            let openings = || Openings::new(game.setup, 1).take(60).collect::<Vec<_>>();
            assert_eq!(openings().iter().collect::<HashSet<_>>().len(), 60, "{options}");
            assert_eq!(openings(), openings());
        }
    }

    #[test]
    fn on_3x3_each_is_a_draw_and_they_come_to_an_end() {
        let openings: Vec<_> = Openings::new(Setup::default(), 1).collect();
        assert!(openings.len() > 200, "{}", openings.len());
        for moves in openings {
            let game = Game::replay(Setup::default(), &moves).unwrap();
            assert_eq!(
                ai::advise(Level::Perfect, &game, 0, &|| 0.0).unwrap().value,
                Some(Value::Draw)
            );
        }
    }
}
