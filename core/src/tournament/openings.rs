//! Openings that differ from each other and leave the game open.

use std::collections::{HashSet, VecDeque};

use rand::seq::IteratorRandom;

use crate::ai::{self, Searcher, Value};
use crate::rules::{Board, Cell, Game, Setup};

/// Boards of up to this many cells start at two moves, judged by the solver. Larger ones get four.
const MAX_SOLVED_CELLS: usize = 16;
/// Small boards go on to longer openings, up to this.
const MAX_MOVES: usize = 4;
/// With so many tries in a row that find nothing, a length is used up.
const TRIES: usize = 300;
/// An opening is even if its expected score is this near a half. One of so many is taken anyway.
const MAX_LEAD: f64 = 0.2;
const TRIES_FOR_EVEN: usize = 100;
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

/// Of each run of `openings`, the first in which `hard` sees no clear favourite, or else the most even.
pub fn even_openings(mut openings: Openings) -> impl Iterator<Item = Vec<Cell>> {
    let (setup, mut searcher) = (openings.setup, Searcher::default());
    let mut lead = move |opening: &[Cell], looks| {
        let game = Game::replay(setup, opening).ok()?;
        let best = searcher.best_move_but(&game, None, &ai::looks(looks))?;
        Some((best.worth.score() - 0.5).abs())
    };
    std::iter::from_fn(move || {
        let mut best: Option<(f64, Vec<Cell>)> = None;
        for opening in openings.by_ref().take(TRIES_FOR_EVEN) {
            // Most are turned down at a glance.
            let lead = match lead(&opening, 20.0)? {
                lead if lead > 2.0 * MAX_LEAD => lead,
                _ => lead(&opening, 200.0)?,
            };
            if lead <= MAX_LEAD {
                return Some(opening);
            }
            best = best.filter(|&(least, _)| least <= lead).or(Some((lead, opening)));
        }
        best.map(|(_, opening)| opening)
    })
}

/// A draw where that can be proven, and otherwise a position in which a short search proves nothing.
fn is_balanced(game: &Game, is_small: bool) -> bool {
    let value = ai::quick_proof(game, &ai::looks(if is_small { f64::INFINITY } else { 20.0 }));
    matches!(value, None | Some(Value::Draw))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{GameOptions, Level};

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
    fn a_seeds_openings_do_not_depend_on_how_well_hard_plays() {
        let setup = "size=7 k=4".parse::<GameOptions>().unwrap().setup;
        let twentieth = Openings::new(setup, 1).nth(19).unwrap();
        assert_eq!(crate::model::notation::CellList(&twentieth).to_string(), "3,6;6,1;1,3;5,0");
    }

    #[test]
    fn even_ones_are_a_choice_among_the_usual_and_a_game_with_none_still_has_some() {
        let setup = "size=15".parse::<GameOptions>().unwrap().setup;
        let even: Vec<_> = even_openings(Openings::new(setup, 1)).take(3).collect();
        let usual: Vec<_> = Openings::new(setup, 1).take(300).collect();
        assert!(even.iter().all(|opening| usual.contains(opening)) && even != usual[..3]);

        let lopsided = "size=4 k=3".parse::<GameOptions>().unwrap().setup;
        assert_eq!(even_openings(Openings::new(lopsided, 1)).take(2).count(), 2);
    }

    #[test]
    fn on_3x3_each_is_a_draw_and_they_come_to_an_end() {
        let openings: Vec<_> = Openings::new(Setup::default(), 1).collect();
        assert!(openings.len() > 200, "{}", openings.len());
        for moves in openings {
            let game = Game::replay(Setup::default(), &moves).unwrap();
            assert_eq!(
                ai::advise(Level::Perfect, &game, 0, &|| 0.0).unwrap().worth.proven(),
                Some(Value::Draw)
            );
        }
    }
}
