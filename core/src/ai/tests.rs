use std::collections::{HashMap, HashSet};

use super::*;
use crate::model::GameOptions;
use crate::model::notation::parse_moves;
use crate::rules::{Board, Mark, Setup};

const WON: Worth = Worth::Proven(Value::Win);
const NEVER: Budget = &|| 0.0;

fn choose(level: Level, game: &Game, seed: u64, budget: Budget) -> Option<Cell> {
    Some(advise(level, game, seed, budget)?.cell)
}

fn looks(allowed: u32) -> impl Fn() -> f64 {
    super::looks(allowed.into())
}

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

/// Plain minimax through `rules`, with sooner wins worth more. It serves one kind of game.
#[derive(Default)]
struct Minimax {
    /// Under ultimate a board does not tell which small boards are in play, so the key does.
    known: HashMap<(Board, Option<u16>), i32>,
}

impl Minimax {
    fn score(&mut self, game: &Game) -> i32 {
        if game.is_over() {
            let worth = 1 + game.board().free_cells().count() as i32;
            let mover = Mark::BOTH[game.moves().len() % 2];
            return game.winner().map_or(0, |winner| if winner == mover { worth } else { -worth });
        }
        let key = (game.board().clone(), game.ultimate().map(|position| position.in_play()));
        if let Some(&score) = self.known.get(&key) {
            return score;
        }
        let best = game.legal_moves().map(|cell| self.score_of(game, cell)).max().unwrap();
        self.known.insert(key, best);
        best
    }

    fn score_of(&mut self, game: &Game, cell: Cell) -> i32 {
        -self.score(&after(game, cell))
    }
}

/// The proven worth of a score of [`Minimax`].
fn worth_of(score: i32) -> Worth {
    Worth::Proven([Value::Loss, Value::Draw, Value::Win][(score.signum() + 1) as usize])
}

fn solved(game: &Game, rng: &mut impl Rng) -> BestMove {
    Solver::new(game, NEVER).unwrap().best_move(rng).unwrap()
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
        for cell in moves {
            walk(&after(game, cell), house);
        }
    }
    for house in Mark::BOTH {
        walk(&Game::default(), house);
    }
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
                let mut minimax = Minimax::default();
                while !game.is_over() {
                    if game.legal_moves().count() <= 9 {
                        let (found, best) = (solved(&game, rng), minimax.score(&game));
                        assert_eq!(minimax.score_of(&game, found.cell), best, "{game:?}");
                        assert_eq!(found.worth, worth_of(best), "{game:?}");
                    }
                    game.play(one_move_ahead(&game, Level::Medium, rng).unwrap()).unwrap();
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
        let found = solved(&Game::new(setup(options)), &mut rand::rng());
        assert_eq!(found.worth, Worth::Proven(value), "{options}");
    }
}

#[test]
fn a_stopped_proof_gives_no_move() {
    assert_eq!(
        choose(Level::Perfect, &Game::new(setup("size=4x5 rules=misere")), 1, &|| 1.0),
        None
    );
}

/// OEIS A061530.
#[test]
fn the_3x3_games_that_keep_their_value_have_their_known_count() {
    fn count(game: &Game) -> usize {
        let Some(mut solver) = Solver::new(game, NEVER) else { return 1 };
        let keeps = |&cell: &Cell| solver.value_of_move(cell) == Some(Value::Draw);
        game.legal_moves().filter(keeps).map(|cell| count(&after(game, cell))).sum()
    }
    assert_eq!(count(&Game::default()), 3584);
}

#[test]
fn hard_beats_medium_at_every_kind_of_game() {
    for options in [
        "rules=ultimate",
        "rules=ultimate tiebreak=boards",
        "size=15",
        "size=9x12 rules=exact",
        "size=7 k=4",
        "size=5 k=3 rules=misere",
        "size=19 k=6",
    ] {
        for (seed, hard) in (0..).zip(Mark::BOTH) {
            let mut game = Game::new(setup(options));
            while let Some(mark) = game.next_player() {
                let level = if mark == hard { Level::Hard } else { Level::Medium };
                let budget = looks(if options.contains("misere") { 5000 } else { 60 });
                game.play(choose(level, &game, seed + game.moves().len() as u64, &budget).unwrap())
                    .unwrap();
            }
            assert_eq!(game.winner(), Some(hard), "{options}: {}", game.board());
        }
    }
}

#[test]
fn hard_with_no_time_still_plays_any_board_to_its_end() {
    for options in [
        "size=26 k=26",
        "size=3x26 k=3",
        "size=4x5",
        "size=8 rules=misere",
        "rules=ultimate",
        "size=5 rules=exact",
    ] {
        let mut game = Game::new(setup(options));
        while !game.is_over() {
            game.play(choose(Level::Hard, &game, 1, &|| 1.0).unwrap()).unwrap();
        }
        assert_eq!(choose(Level::Hard, &game, 1, NEVER), None);
    }
}

/// X to move on 15x15, with O's marks far away where they are not given.
fn gomoku(crosses: &str, noughts: &str) -> Game {
    let cells = |text| parse_moves(text, None).unwrap();
    let far = (0..).map(|index| Cell::new(14 * (index % 2), index / 2 * 5));
    let pairs = cells(crosses).into_iter().zip(cells(noughts).into_iter().chain(far));
    Game::replay(setup("size=15"), &pairs.flat_map(<[Cell; 2]>::from).collect::<Vec<_>>()).unwrap()
}

#[test]
fn hard_finds_wins_by_fours_and_by_threes_and_wins_them_against_itself() {
    let by_fours = gomoku("7,4;7,5;7,6;4,7;5,7;6,8;5,9", "7,3;3,7");
    let by_threes = gomoku("7,5;7,6;5,7;6,7", "");
    assert_eq!(advise(Level::Hard, &by_fours, 1, &looks(100)).unwrap().worth, WON);
    for mut game in [by_fours, by_threes] {
        for _ in 0..9 {
            if let Some(cell) = choose(Level::Hard, &game, 1, &looks(200)) {
                game.play(cell).unwrap();
            }
        }
        assert_eq!(game.winner(), Some(Mark::X), "{}", game.board());
    }
}

#[test]
fn hard_blocks_an_open_three_and_a_fork() {
    let three = gomoku("0,0;0,7;14,14", "7,6;7,7;7,8");
    assert!(
        [Cell::new(7, 5), Cell::new(7, 9)]
            .contains(&choose(Level::Hard, &three, 1, &looks(200)).unwrap())
    );
    let fork = gomoku("7,3;0,7;14,14;0,0;14,0", "7,4;7,5;7,6;5,7;6,7");
    let blocked = after(&fork, choose(Level::Hard, &fork, 1, &looks(200)).unwrap());
    assert_eq!(quick_proof(&blocked, NEVER), None);
}

#[test]
fn a_value_that_a_search_claims_is_the_true_one() {
    let (rng, mut claims) = (&mut rng(1), 0);
    for round in 0..300 {
        let options = [
            "size=4x5 k=4",
            "size=4x5 k=3",
            "size=3x6 k=3 rules=exact",
            "size=4x5 k=3 rules=misere",
        ][round % 4];
        let mut game = Game::new(setup(options));
        while let Some(cell) = one_move_ahead(&game, Level::Medium, rng) {
            if game.moves().len() >= 6 {
                let budget = looks(if round % 4 == 3 { 300 } else { 4 });
                let searched = Searcher::default().search(&game, None, &budget, rng);
                if let Some(BestMove { cell, worth: Worth::Proven(value) }) = searched {
                    assert_eq!(solved(&game, rng).worth, Worth::Proven(value), "{game:?}");
                    let mut solver = Solver::new(&game, NEVER).unwrap();
                    assert_eq!(solver.value_of_move(cell), Some(value), "{game:?}");
                    claims += 1;
                }
            }
            game.play(cell).unwrap();
        }
    }
    assert!(claims > 200);
}

/// A random game of ultimate with this many moves left open to it, or fewer.
fn late_ultimate(setup: Setup, rng: &mut impl Rng) -> Game {
    let mut game = Game::new(setup);
    let open_cells =
        |game: &Game| Game::from_board(setup, game.board().clone()).unwrap().legal_moves().count();
    while !game.is_over() && open_cells(&game) > 9 {
        game.play(choose(Level::Random, &game, rng.next_u64(), NEVER).unwrap()).unwrap();
    }
    game
}

#[test]
fn proofs_at_ultimate_are_true_with_a_move_barred_and_with_a_tree_kept() {
    let (rng, searcher, mut proofs) = (&mut rng(1), &mut Searcher::default(), 0);
    for options in ["ultimate", "ultimate tiebreak=boards"].repeat(30) {
        let (mut game, mut minimax) = (late_ultimate(setup(options), rng), Minimax::default());
        while let Some(best) = searcher.best_move(&game, &looks(500), rng) {
            assert_eq!(best.worth, worth_of(minimax.score(&game)));
            assert_eq!(best.worth, worth_of(minimax.score_of(&game, best.cell)));
            let others = game.legal_moves().filter(|&cell| cell != best.cell);
            let second = Searcher::default().best_move_but(&game, Some(best.cell), &looks(500));
            let truth = others.map(|cell| minimax.score_of(&game, cell)).max();
            assert_eq!(second.map(|second| second.worth), truth.map(worth_of));
            game.play(game.legal_moves().collect::<Vec<_>>().choose(rng).copied().unwrap())
                .unwrap();
            proofs += 1;
        }
    }
    assert!(proofs > 100);
}

#[test]
fn a_win_by_threes_is_proven_and_a_barred_block_is_a_proven_loss() {
    let by_threes = gomoku("7,5;7,6;5,7;6,7", "");
    assert_eq!(advise(Level::Hard, &by_threes, 1, &looks(200)).unwrap().worth, WON);
    let four = gomoku("7,3;0,7;14,14;0,0", "7,4;7,5;7,6;7,7");
    let other =
        Searcher::default().best_move_but(&four, Some(Cell::new(7, 8)), &looks(10)).unwrap();
    assert_eq!(other.worth, Worth::Proven(Value::Loss));
}

fn reviewed(game: &Game, given: usize, budget: u32) -> Review {
    let mut study = Study::new(game, given, game.winner().map(Mark::opponent));
    let searcher = &mut Searcher::default();
    for index in study.open_positions() {
        let found = study.search(index, searcher, &looks(budget));
        study.note(index, found);
    }
    study.review()
}

#[test]
fn a_review_of_a_small_board_is_exact_and_turns_on_the_losers_last_costliest_move() {
    let (rng, mut turns) = (&mut rng(1), 0);
    for options in ["size=3", "misere", "size=3x4 k=3 exact"].repeat(15) {
        let mut game = Game::new(setup(options));
        while let Some(cell) = choose(Level::Random, &game, rng.next_u64(), NEVER) {
            game.play(cell).unwrap();
        }
        let review = reviewed(&game, 0, 0);

        let (mut minimax, mut costliest) = (Minimax::default(), (1, None));
        for (index, step) in review.moves.iter().enumerate() {
            let before = Game::replay(game.setup(), &game.moves()[..index]).unwrap();
            let mut halves = |cell| minimax.score_of(&before, cell).signum() + 1;
            let (own, best) =
                (halves(step.cell), before.legal_moves().map(&mut halves).max().unwrap());
            assert!(step.is_proven() && halves(step.best.cell) == best);
            assert_eq!(step.scores(), [own, best].map(|halves| f64::from(halves) / 2.0));
            assert_eq!(step.is_missed_win(), best == 2 && own < 2);
            if game.winner() != Some(step.mark) && best - own >= costliest.0 {
                costliest = (best - own, Some(index));
            }
        }
        assert_eq!(review.turning_point, costliest.1, "{options}: {:?}", game.moves());
        turns += usize::from(review.turning_point.is_some());
    }
    assert!(turns > 20);
}

#[test]
fn a_review_of_a_large_board_finds_the_unanswered_three_and_is_proven_from_there() {
    let moves = "7,7;6,6;7,8;6,8;7,9;0,0;7,6;7,5;7,10";
    let game = Game::replay(setup("size=15"), &parse_moves(moves, None).unwrap()).unwrap();
    let review = reviewed(&game, 4, 100);
    assert_eq!(review.turning_point, Some(5));
    assert_eq!(review.moves[5].worth, Worth::Proven(Value::Loss));
    assert!([Cell::new(7, 6), Cell::new(7, 10)].contains(&review.moves[5].best.cell));
    assert!(review.moves[6..].iter().all(MoveReview::is_proven));
}

#[test]
fn a_given_move_has_its_true_score_and_is_nobodys_mistake() {
    let game = Game::replay(Setup::default(), &[Cell::new(1, 1), Cell::new(0, 1)]).unwrap();
    let review = reviewed(&game, 2, 100);
    assert_eq!(review.moves[0].worth, Worth::Proven(Value::Draw));
    assert_eq!((review.moves[1].scores(), review.moves[1].slip()), ([0.0, 0.5], None));
    assert_eq!(review.turning_point, None);
}

#[test]
fn an_analysis_of_a_large_board_has_every_move_and_none_above_the_best() {
    for game in [
        gomoku("0,0;0,7;14,14", "7,6;7,7;7,8"),
        Game::new(Setup::ULTIMATE),
        Game::new(setup("5 misere")),
    ] {
        let Analysis { best, worths } = analyse(&game, &looks(1500)).unwrap();
        assert_eq!(
            worths.iter().map(|&(cell, _)| cell).collect::<HashSet<_>>(),
            game.legal_moves().collect()
        );
        assert!(worths.iter().all(|(_, worth)| worth.score() <= best.worth.score()));
    }
}
