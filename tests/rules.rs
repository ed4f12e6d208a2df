//! The rules against published counts and against brute force.

use std::collections::HashSet;

use noughts::rules::{
    Board, BoardError, Cell, Game, Mark, MoveError, Outcome, PositionError, Ruleset, Setup, Size,
};
use proptest::prelude::{ProptestConfig, any, prop_assert_eq, proptest};
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn walk(game: &Game, visit: &mut impl FnMut(&Game)) {
    visit(game);
    for cell in game.legal_moves() {
        let mut next = game.clone();
        next.play(cell).unwrap();
        walk(&next, visit);
    }
}

fn cells(pairs: &[(u8, u8)]) -> Vec<Cell> {
    pairs.iter().map(|&(row, col)| Cell::new(row, col)).collect()
}

fn position(text: &str, k: u8, ruleset: Ruleset) -> Game {
    let board: Board = text.parse().unwrap();
    Game::from_board(Setup::new(board.size(), k).unwrap().with_ruleset(ruleset).unwrap(), board)
        .unwrap()
}

/// OEIS A061526 to A061529, and A061221.
#[test]
fn the_3x3_game_tree_has_its_known_counts() {
    let (mut by_winner, mut wins_by_length) = ([0; 3], [0; 10]);
    walk(&Game::default(), &mut |game| {
        if game.is_over() {
            by_winner[game.winner().map_or(2, |mark| mark as usize)] += 1;
            wins_by_length[game.moves().len()] += u32::from(game.is_won());
        }
    });
    assert_eq!(by_winner, [131_184, 77_904, 46_080]);
    assert_eq!(wins_by_length[5..], [1_440, 5_328, 47_952, 72_576, 81_792]);
}

/// The final boards are those of David Aha (1991), Tic-Tac-Toe Endgame, UCI Machine Learning
/// Repository, CC BY 4.0.
#[test]
fn the_3x3_positions_have_their_known_counts_and_read_back() {
    let mut boards = HashSet::new();
    walk(&Game::default(), &mut |game| boards.extend([game.board().to_string()]));
    let games: Vec<Game> = boards.iter().map(|text| text.parse().unwrap()).collect();
    let count = |test: fn(&Game) -> bool| games.iter().filter(|game| test(game)).count();
    assert_eq!(games.len(), 5_478);
    assert_eq!(count(Game::is_over), 958);
    assert_eq!(count(|game| game.winner() == Some(Mark::X)), 626);
    assert_eq!(count(|game| game.winner() == Some(Mark::O)), 316);
    assert_eq!(count(Game::is_drawn), 16);
}

/// Whether `mark` has `k` in a row by steps of `way`, tried from every cell.
fn has_line(board: &Board, mark: Mark, k: i32, way: (i32, i32), is_exact: bool) -> bool {
    board.size().cells().any(|from| {
        let holds = |step: i32| {
            let (row, col) =
                (i32::from(from.row) + way.0 * step, i32::from(from.col) + way.1 * step);
            row >= 0 && col >= 0 && board.get(Cell::new(row as u8, col as u8)) == Some(mark)
        };
        (0..k).all(holds) && !(is_exact && (holds(-1) || holds(k)))
    })
}

#[test]
fn random_games_on_random_shapes_agree_with_brute_force() {
    let rng = &mut Pcg64Mcg::seed_from_u64(1);
    for round in 0..1500 {
        let size = Size::new(rng.random_range(1..=8), rng.random_range(1..=8)).unwrap();
        let k = rng.random_range(1..=size.rows().max(size.cols()));
        let ruleset = [Ruleset::Standard, Ruleset::Exact, Ruleset::Misere][round % 3];
        let setup = Setup::new(size, k).unwrap().with_ruleset(ruleset).unwrap();
        let mut game = Game::new(setup);
        while let Some(mark) = game.next_player() {
            let cell = game.legal_moves().choose(rng).unwrap();
            game.place(mark, cell).unwrap();
            let board = game.board();
            let [row, column, down, up] = [(0, 1), (1, 0), (1, 1), (-1, 1)]
                .map(|way| has_line(board, mark, k.into(), way, ruleset == Ruleset::Exact));
            let winner = if ruleset == Ruleset::Misere { mark.opponent() } else { mark };
            assert_eq!(
                game.winner(),
                (row || column || down || up).then_some(winner),
                "{setup} {board}"
            );
            assert_eq!(game.is_drawn(), !game.is_won() && board.free_cells().count() == 0);
            if ruleset != Ruleset::Exact {
                assert_eq!(board.winner_by_rows(k), row.then_some(mark));
                assert_eq!(board.winner_by_columns(k), column.then_some(mark));
                assert_eq!(board.winner_by_diagonals(k), (down || up).then_some(mark));
            }
            if let Some(Outcome::Line { line, .. }) = game.outcome() {
                assert!(line.len() >= k.into() && line.is_sorted() && line.contains(&cell));
                assert!(line.iter().all(|&cell| board.get(cell) == Some(mark)));
            }
        }
        let read_back = Game::from_board(setup, game.board().to_string().parse().unwrap()).unwrap();
        assert_eq!((read_back.winner(), read_back.is_over()), (game.winner(), true));
    }
}

#[test]
fn joining_two_runs_wins_with_the_whole_line_except_under_exact() {
    for (ruleset, length) in [(Ruleset::Standard, Some(6)), (Ruleset::Exact, None)] {
        let mut game = position("XXX-XX/OO-OO-/O-----", 5, ruleset);
        game.play(Cell::new(0, 3)).unwrap();
        assert_eq!(game.outcome().map(|outcome| outcome.line().len()), length);
    }
}

#[test]
fn a_refused_move_names_its_cause_and_changes_nothing() {
    let mut game: Game = "XX-/OO-/---".parse().unwrap();
    let before = game.clone();
    assert_eq!(game.play(Cell::new(1, 0)), Err(MoveError::Occupied(Mark::O)));
    assert_eq!(game.play(Cell::new(0, 3)), Err(MoveError::OffBoard));
    assert_eq!(game.place(Mark::O, Cell::new(1, 2)), Err(MoveError::NotYourTurn));
    assert_eq!(game, before);
    assert_eq!((0..=10).filter(|&n| game.is_legal_number(n)).collect::<Vec<_>>(), [3, 6, 7, 8, 9]);

    game.play(Cell::new(0, 2)).unwrap();
    assert_eq!(game.play(Cell::new(2, 2)), Err(MoveError::GameOver));
    assert_eq!(game.next_player(), None);
    game.reset();
    assert_eq!(game, Game::default());
}

#[test]
fn only_x_and_o_are_marks() {
    assert_eq!(['x', 'O'].map(Mark::try_from), [Ok(Mark::X), Ok(Mark::O)]);
    assert!(["Z", "0", "", "XO"].iter().all(|text| text.parse::<Mark>().is_err()));
}

#[test]
fn a_board_is_read_as_people_write_it() {
    assert_eq!(
        "\u{feff}x o .\r\n- X -\r\n\r\n_,_,o\n".parse::<Board>().unwrap().to_string(),
        "XO-/-X-/--O"
    );
    assert_eq!("XO/X".parse::<Board>(), Err(BoardError::Ragged));
    assert_eq!("XZ".parse::<Board>(), Err(BoardError::NotAMark('Z')));
    assert_eq!("".parse::<Board>(), Err(BoardError::Size));
    assert_eq!("-".repeat(256).parse::<Board>(), Err(BoardError::Size));
    assert_eq!("XX-/---/---".parse::<Game>(), Err(PositionError::Counts));
    assert_eq!("XXX/OOO/---".parse::<Game>(), Err(PositionError::PlayedOn));
}

#[test]
fn the_longest_side_holds_a_line() {
    assert_eq!("X".repeat(255).parse::<Board>().unwrap().winner_by_rows(255), Some(Mark::X));
}

#[test]
fn ultimate_sends_the_opponent_to_a_small_board_unless_it_is_closed() {
    let mut game = Game::replay(Setup::ULTIMATE, &cells(&[(0, 1)])).unwrap();
    assert!(
        game.legal_moves().eq(Size::CLASSIC.cells().map(|cell| Cell::new(cell.row, cell.col + 3)))
    );
    assert_eq!(game.play(Cell::new(8, 8)), Err(MoveError::WrongBoard));

    // X wins the top left board on the cell that would send O there.
    let moves = cells(&[(0, 1), (0, 3), (0, 2), (0, 6), (0, 0)]);
    let game = Game::replay(Setup::ULTIMATE, &moves).unwrap();
    assert_eq!(game.legal_moves().count(), 72 - 2);
    assert_eq!(game.check(Cell::new(1, 1)), Err(MoveError::WrongBoard));
}

#[test]
fn ultimate_ends_by_a_line_of_boards_or_else_by_the_tiebreak() {
    let rng = &mut Pcg64Mcg::seed_from_u64(1);
    let mut kinds = HashSet::new();
    for _ in 0..300 {
        let mut game = Game::new(Setup::ULTIMATE);
        while let Some(cell) = game.legal_moves().choose(rng) {
            game.play(cell).unwrap();
        }
        let owner = |at: Cell| {
            let letter = |cell: Cell| {
                game.board().get(Cell::new(at.row * 3 + cell.row, at.col * 3 + cell.col))
            };
            winner_of_grid(letter)
        };
        assert_eq!(game.winner(), winner_of_grid(owner));
        assert!(game.outcome().unwrap().line().iter().all(|&at| owner(at) == game.winner()));

        let counted =
            Game::replay(Setup::ULTIMATE.with_boards_tiebreak().unwrap(), game.moves()).unwrap();
        let [x, o] = Mark::BOTH
            .map(|mark| Size::CLASSIC.cells().filter(|&at| owner(at) == Some(mark)).count());
        let leader = (x != o).then_some(if x > o { Mark::X } else { Mark::O });
        assert_eq!(counted.winner(), game.winner().or(leader));
        kinds.insert(std::mem::discriminant(counted.outcome().unwrap()));
    }
    assert_eq!(kinds.len(), 3, "a line, a count of boards and a draw all came up");
}

fn winner_of_grid(mark_at: impl Fn(Cell) -> Option<Mark>) -> Option<Mark> {
    let row = |row| {
        (0..3).map(|col| mark_at(Cell::new(row, col)).map_or("-", Mark::as_str)).collect::<String>()
    };
    let board: Board = [row(0), row(1), row(2)].join("/").parse().unwrap();
    board.winner_by_rows(3).or(board.winner_by_columns(3)).or(board.winner_by_diagonals(3))
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn undo_restores_every_earlier_position(
        options in "size=[3-6]x[3-6] k=3 rules=(standard|exact|misere)|rules=ultimate( tiebreak=boards)?",
        given in 0..60usize,
        seed in any::<u64>(),
    ) {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let setup = options.parse::<noughts::model::GameOptions>().unwrap().setup;
        let mut game = Game::new(setup);
        let mut earlier = Vec::new();
        while let Some(cell) = game.legal_moves().choose(rng) {
            // A game that goes on from a board has no moves to take back before that board.
            if game.board().count(Mark::X) + game.board().count(Mark::O) == given {
                game = Game::from_board(setup, game.board().clone()).unwrap();
                earlier.clear();
            }
            earlier.push((game.clone(), cell));
            game.play(cell).unwrap();
        }

        while let Some((position, cell)) = earlier.pop() {
            prop_assert_eq!(game.undo(), Some(cell));
            prop_assert_eq!(&game, &position);
        }
        let first = game.clone();
        prop_assert_eq!(game.undo(), None);
        prop_assert_eq!(game, first);
    }
}
