//! One game, from its first move to its outcome.

use std::str::FromStr;

use super::board::Board;
use super::errors::{MoveError, PositionError};
use super::geometry::{Cell, Direction};
use super::mark::Mark;
use super::outcome::Outcome;
use super::setup::Setup;
use super::ultimate::Ultimate;

/// A game in progress or finished. The default is an empty 3x3 board.
///
/// ```
/// use noughts::rules::{Game, Mark};
///
/// let game: Game = "XX-/OO-/---".parse()?;
/// assert_eq!(game.next_player(), Some(Mark::X));
/// assert!(game.is_legal_number(3) && !game.is_legal_number(1));
/// # Ok::<(), noughts::rules::PositionError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    setup: Setup,
    board: Board,
    marks_placed: usize,
    moves: Vec<Cell>,
    ultimate: Option<Box<Ultimate>>,
    outcome: Option<Outcome>,
}

impl Game {
    /// Starts a game with the given `setup` on an empty board.
    pub fn new(setup: Setup) -> Game {
        Game {
            setup,
            board: Board::new(setup.size()),
            marks_placed: 0,
            moves: Vec::new(),
            ultimate: setup.has_small_boards().then(|| Box::new(Ultimate::new(setup))),
            outcome: None,
        }
    }

    /// Starts a game with the given `setup`, and plays `moves` in order. X makes the first move.
    ///
    /// # Errors
    /// Returns the [`MoveError`] of the first move that is not legal.
    pub fn replay(setup: Setup, moves: &[Cell]) -> Result<Game, MoveError> {
        let mut game = Game::new(setup);
        for &cell in moves {
            game.play(cell)?;
        }
        Ok(game)
    }

    /// Creates a game that continues from the position on `board`.
    ///
    /// A board does not record the last move. In ultimate tic-tac-toe, the next player may therefore
    /// move in any small board that is neither won nor full.
    ///
    /// # Errors
    /// Returns a [`PositionError`] if the board has the wrong size, if the numbers of marks are
    /// impossible, or if a mark was placed after a line had ended the game.
    pub fn from_board(setup: Setup, board: Board) -> Result<Game, PositionError> {
        if board.size() != setup.size() {
            return Err(PositionError::Size);
        }
        let (crosses, noughts) = (board.count(Mark::X), board.count(Mark::O));
        if crosses != noughts && crosses != noughts + 1 {
            return Err(PositionError::Counts);
        }
        let mut game = Game { board, marks_placed: crosses + noughts, ..Game::new(setup) };
        let mover = game.mover();
        if let Some(ultimate) = &mut game.ultimate {
            **ultimate = Ultimate::from_board(setup, &game.board, mover)?;
            game.outcome = ultimate.outcome();
        } else if game.any_line_of(mover).is_some() {
            return Err(PositionError::PlayedOn);
        } else {
            game.outcome = game.judge(mover.opponent(), game.any_line_of(mover.opponent()));
        }
        Ok(game)
    }

    /// Clears the board and the list of moves, and starts again with the same [`Setup`].
    pub fn reset(&mut self) {
        *self = Game::new(self.setup);
    }

    /// The kind of game: its size, line length and ruleset.
    pub fn setup(&self) -> Setup {
        self.setup
    }

    /// The current board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The moves in the order played. Marks that were given to [`Game::from_board`] are not included.
    pub fn moves(&self) -> &[Cell] {
        &self.moves
    }

    /// Who must move, or `None` once the game is over.
    pub fn next_player(&self) -> Option<Mark> {
        self.outcome.is_none().then(|| self.mover())
    }

    /// Checks whether the next player may take `cell`, without making the move.
    ///
    /// # Errors
    /// Returns the first of these errors that applies: [`GameOver`](MoveError::GameOver),
    /// [`OffBoard`](MoveError::OffBoard), [`Occupied`](MoveError::Occupied),
    /// [`WrongBoard`](MoveError::WrongBoard).
    #[inline]
    pub fn check(&self, cell: Cell) -> Result<(), MoveError> {
        if self.is_over() {
            Err(MoveError::GameOver)
        } else if !self.setup.size().contains(cell) {
            Err(MoveError::OffBoard)
        } else if let Some(mark) = self.board.get(cell) {
            Err(MoveError::Occupied(mark))
        } else if self.ultimate.as_ref().is_some_and(|ultimate| !ultimate.is_in_play(cell)) {
            Err(MoveError::WrongBoard)
        } else {
            Ok(())
        }
    }

    /// Whether the next player may take `cell`. [`Game::check`] also gives the reason if not.
    #[inline]
    pub fn is_legal(&self, cell: Cell) -> bool {
        self.check(cell).is_ok()
    }

    /// Whether the cell with this `number`, counted from 1 in reading order, is a legal move.
    pub fn is_legal_number(&self, number: usize) -> bool {
        self.setup.size().cell_numbered(number).is_some_and(|cell| self.is_legal(cell))
    }

    /// Every legal move, in reading order. The iterator is empty once the game is over.
    pub fn legal_moves(&self) -> impl Iterator<Item = Cell> + '_ {
        self.setup.size().cells().filter(|&cell| self.is_legal(cell))
    }

    /// Places the next player's mark on `cell`.
    ///
    /// # Errors
    /// Returns the error from [`Game::check`] if the move is not legal. The game is then unchanged.
    pub fn play(&mut self, cell: Cell) -> Result<(), MoveError> {
        self.check(cell)?;
        let mark = self.mover();
        self.board.set(cell, Some(mark));
        self.marks_placed += 1;
        self.moves.push(cell);
        self.outcome = match &mut self.ultimate {
            Some(ultimate) => {
                ultimate.play(cell.into());
                ultimate.outcome()
            }
            None => self.judge(mark, self.line_through(cell, mark)),
        };
        Ok(())
    }

    /// Takes back the last of [`Game::moves`] and returns its cell, or `None` if there is no move.
    /// The game is then exactly as it was before that move, even if the move ended the game.
    pub fn undo(&mut self) -> Option<Cell> {
        let cell = self.moves.pop()?;
        self.board.set(cell, None);
        self.marks_placed -= 1;
        self.outcome = None;
        if let Some(ultimate) = &mut self.ultimate {
            ultimate.undo(cell.into(), self.moves.last().copied());
        }
        Some(cell)
    }

    /// Places `mark` on `cell`. Unlike [`Game::play`], this also checks that it is `mark`'s turn.
    ///
    /// # Errors
    /// Returns [`MoveError::NotYourTurn`] if the other player must move. Otherwise returns the error
    /// from [`Game::check`] if the move is not legal.
    pub fn place(&mut self, mark: Mark, cell: Cell) -> Result<(), MoveError> {
        if self.next_player() == Some(mark.opponent()) {
            return Err(MoveError::NotYourTurn);
        }
        self.play(cell)
    }

    /// The result of the game, or `None` while the game is in progress.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// Who has won, or `None` for a draw or a game in progress.
    pub fn winner(&self) -> Option<Mark> {
        self.outcome()?.winner()
    }

    /// Whether somebody has won.
    pub fn is_won(&self) -> bool {
        self.winner().is_some()
    }

    /// Whether the game has ended with no winner.
    pub fn is_drawn(&self) -> bool {
        self.outcome == Some(Outcome::Draw)
    }

    /// Whether the game is won or drawn.
    pub fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    /// Who would win at once if `mark` took the free `cell`, whoever's turn it is.
    pub(crate) fn winner_if_taken(&self, mark: Mark, cell: Cell) -> Option<Mark> {
        match &self.ultimate {
            Some(ultimate) => ultimate.winner_if_taken(mark, cell.into()),
            None => self.line_through(cell, mark).map(|_| self.setup.winner_of_line(mark)),
        }
    }

    /// Whether the last move made `line`. It may have made several, and the outcome names one.
    pub(crate) fn ends_on(&self, line: &[Cell]) -> bool {
        let Some(&last) = self.moves.last() else { return false };
        let mark = self.mover().opponent();
        match &self.ultimate {
            Some(ultimate) => ultimate.lines_of(mark).any(|made| made == line),
            None => Direction::ALL.into_iter().any(|direction| {
                let run = self.board.run_through(last, mark, direction);
                self.setup.is_line(run.length) && run.cells(self.setup.size()) == line
            }),
        }
    }

    /// The small boards, if this is an ultimate game.
    pub(crate) fn ultimate(&self) -> Option<&Ultimate> {
        self.ultimate.as_deref()
    }

    /// A letter for each small board, in reading order, if this is an ultimate game.
    #[doc(hidden)]
    pub fn small_board_symbols(&self) -> Option<String> {
        self.ultimate().map(Ultimate::symbols)
    }

    fn mover(&self) -> Mark {
        Mark::BOTH[self.marks_placed % 2]
    }

    /// The first line that `cell` would be in, were it to hold `mark`.
    fn line_through(&self, cell: Cell, mark: Mark) -> Option<Vec<Cell>> {
        for direction in Direction::ALL {
            let run = self.board.run_through(cell, mark, direction);
            if self.setup.is_line(run.length) {
                return Some(run.cells(self.setup.size()));
            }
        }
        None
    }

    fn any_line_of(&self, mark: Mark) -> Option<Vec<Cell>> {
        let mut held = self.board.marks().filter(|&(_, holder)| holder == mark);
        held.find_map(|(cell, _)| self.line_through(cell, mark))
    }

    fn judge(&self, last_mover: Mark, line: Option<Vec<Cell>>) -> Option<Outcome> {
        match line {
            Some(line) => {
                Some(Outcome::Line { winner: self.setup.winner_of_line(last_mover), line })
            }
            None => (self.marks_placed == self.setup.size().area()).then_some(Outcome::Draw),
        }
    }
}

impl Default for Game {
    fn default() -> Game {
        Game::new(Setup::default())
    }
}

impl FromStr for Game {
    type Err = PositionError;

    /// Parses a [`Board`] such as `XX-/OO-/---` as a position. The rules are those of [`Setup::for_size`].
    fn from_str(text: &str) -> Result<Game, PositionError> {
        let board: Board = text.parse()?;
        Game::from_board(Setup::for_size(board.size()), board)
    }
}
