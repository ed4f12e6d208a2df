use std::collections::{HashMap, HashSet};

use super::solver::Value;
use super::*;
use crate::model::GameOptions;
use crate::rules::{Board, Mark, Setup};

const NEVER: ShouldStop = &|| false;

fn setup(options: &str) -> Setup {
    options.parse::<GameOptions>().unwrap().setup
}

fn choices(level: Level, game: &Game) -> HashSet<Cell> {
    (0..200).map(|seed| choose(level, game, seed, NEVER).unwrap()).collect()
}

fn after(game: &Game, cell: Cell) -> Game {
    let mut next = game.clone();
    next.play(cell).unwrap();
    next
}

/// Plain minimax through `rules`, with sooner wins worth more.
fn score_of_move(game: &Game, cell: Cell, known: &mut HashMap<Board, i32>) -> i32 {
    let next = after(game, cell);
    if next.is_over() {
        let worth = 1 + next.board().free_cells().count() as i32;
        return next
            .winner()
            .map_or(0, |winner| if game.next_player() == Some(winner) { worth } else { -worth });
    }
    if !known.contains_key(next.board()) {
        let best =
            next.legal_moves().map(|reply| score_of_move(&next, reply, known)).max().unwrap();
        known.insert(next.board().clone(), best);
    }
    -known[next.board()]
}

#[test]
fn easy_takes_a_win_and_medium_also_blocks_one() {
    let both_threaten: Game = "XX-/OO-/---".parse().unwrap();
    for level in [Level::Easy, Level::Medium] {
        assert_eq!(choices(level, &both_threaten), [Cell::new(0, 2)].into());
    }
    assert_eq!(choices(Level::Random, &both_threaten).len(), 5);

    let must_block: Game = "XX-/O--/---".parse().unwrap();
    assert_eq!(choices(Level::Medium, &must_block), [Cell::new(0, 2)].into());
    assert_eq!(choices(Level::Easy, &must_block).len(), 6);
}

#[test]
fn medium_makes_no_losing_line() {
    let game = Game::from_board(setup("rules=misere"), "XX-/OO-/---".parse().unwrap()).unwrap();
    assert!(!choices(Level::Medium, &game).contains(&Cell::new(0, 2)));
}

#[test]
fn perfect_loses_no_game_on_3x3() {
    fn walk(game: &Game, house: Mark) {
        assert_ne!(game.winner(), Some(house.opponent()), "{}", game.board());
        let moves: HashSet<Cell> = match game.next_player() {
            Some(mark) if mark == house => {
                (0..3).flat_map(|seed| choose(Level::Perfect, game, seed, NEVER)).collect()
            }
            _ => game.legal_moves().collect(),
        };
        assert!(game.is_over() || !moves.is_empty());
        moves.into_iter().for_each(|cell| walk(&after(game, cell), house));
    }
    Mark::BOTH.into_iter().for_each(|house| walk(&Game::default(), house));
}

#[test]
fn perfect_varies_among_equally_good_moves() {
    assert_eq!(choices(Level::Perfect, &Game::default()).len(), 9);
    assert_eq!(choices(Level::Perfect, &"---/-X-/---".parse().unwrap()).len(), 4);
    assert_eq!(
        choices(Level::Perfect, &Game::new(setup("rules=misere"))),
        [Cell::new(1, 1)].into()
    );
}

#[test]
fn perfect_agrees_with_plain_minimax_on_how_soon() {
    let rng = &mut Pcg64Mcg::seed_from_u64(1);
    for shape in
        ["size=3", "size=3x4 k=3", "size=4 k=3", "size=4x5 k=4", "size=6x3 k=4", "size=4x5 k=3"]
    {
        for rules in ["standard", "exact", "misere"] {
            for _ in 0..12 {
                let mut game = Game::new(setup(&format!("{shape} rules={rules}")));
                let known = &mut HashMap::new();
                while !game.is_over() {
                    if game.legal_moves().count() <= 9 {
                        let (cell, value) =
                            Solver::new(&game, NEVER).unwrap().best_move(rng).unwrap();
                        let best = game
                            .legal_moves()
                            .map(|cell| score_of_move(&game, cell, known))
                            .max()
                            .unwrap();
                        assert_eq!(
                            score_of_move(&game, cell, known),
                            best,
                            "{} {}",
                            game.setup(),
                            game.board()
                        );
                        assert_eq!(value.cmp(&Value::Draw), best.cmp(&0));
                    }
                    game.play(one_move_ahead(&game, true, rng).unwrap()).unwrap();
                }
            }
        }
    }
}

/// The values are those published at dfriedman.org.
#[test]
fn empty_boards_have_their_known_values() {
    for (options, value) in [
        ("size=3", Value::Draw),
        ("size=4x3 k=4", Value::Draw),
        ("size=4", Value::Draw),
        ("size=4x3 k=3", Value::Win),
        ("size=4 k=3", Value::Win),
        ("rules=misere", Value::Draw),
        ("rules=misere size=4x3 k=3", Value::Loss),
        ("rules=misere size=4 k=3", Value::Loss),
        ("rules=misere size=4", Value::Draw),
    ] {
        let found =
            Solver::new(&Game::new(setup(options)), NEVER).unwrap().best_move(&mut rand::rng());
        assert_eq!(found.unwrap().1, value, "{options}");
    }
}

#[test]
fn a_stopped_proof_gives_no_move() {
    assert_eq!(
        choose(Level::Perfect, &Game::new(setup("size=4x5 rules=misere")), 1, &|| true),
        None
    );
}
