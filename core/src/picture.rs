//! Draws a game as text for people to read.
//!
//! ```
//! use noughts::picture::{Style, draw};
//!
//! let game = "O--/-X-/---".parse()?;
//! assert_eq!(draw(&game, Style::Grid), "  0 1 2\n0 O - -\n1 - X -\n2 - - -\n");
//! assert!(draw(&game, Style::Numbers).starts_with("O | 2 | 3\n--+---+--\n"));
//! # Ok::<(), noughts::rules::PositionError>(())
//! ```

use crate::rules::ultimate::Ultimate;
use crate::rules::{Cell, Game, Size};

/// Stands for the last move while a picture is laid out.
const PLACEHOLDER: &str = "@";

/// How a board is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Style {
    /// A grid with row and column numbers, counted from 0, along its edges.
    Grid,
    /// Each cell that may be taken shows its number, counted from 1.
    Numbers,
    /// [`Style::Grid`] and [`Style::Numbers`] side by side.
    Both,
}

impl Style {
    /// The usual style for a board: [`Style::Both`] for 3x3, and [`Style::Grid`] for any other size.
    pub fn for_size(size: Size) -> Style {
        if size == Size::CLASSIC { Style::Both } else { Style::Grid }
    }
}

/// Draws `game` in `style`, as lines that each end in `\n`.
///
/// In ultimate tic-tac-toe, a free cell that is not a legal move is drawn as a dot. A summary of the
/// nine small boards is drawn to the right of the board.
pub fn draw(game: &Game, style: Style) -> String {
    text(lines(game, style, None))
}

/// As [`draw`], with the last move in brackets, which take the place of the spaces beside it.
pub(crate) fn draw_with_last_move(game: &Game, style: Style) -> String {
    let Some(&last) = game.moves().last() else { return draw(game, style) };
    let mark = face(game, last, String::new);
    // Without the grid's numbers, the first column has no space before it.
    let margin = if style == Style::Numbers { " " } else { "" };
    let bracketed = |line: String| {
        format!("{margin}{line} ").replace(&format!(" {PLACEHOLDER} "), &format!("[{mark}]"))
    };
    text(lines(game, style, Some(last)).into_iter().map(bracketed).collect())
}

/// The `marked` cell is drawn once as the [`PLACEHOLDER`].
fn lines(game: &Game, style: Style, marked: Option<Cell>) -> Vec<String> {
    let marking = |cell, usual| if Some(cell) == marked { PLACEHOLDER.into() } else { usual };
    let plain_grid = || grid(game, |cell| marking(cell, face(game, cell, || "-".into())));
    let lines = match style {
        Style::Grid => plain_grid(),
        Style::Numbers => numbers(game, Dividers::BetweenRows, marking),
        Style::Both => {
            let numbers = numbers(game, Dividers::BetweenSmallBoards, |_, usual| usual);
            beside(plain_grid(), [vec![String::new()], numbers].concat())
        }
    };
    match game.ultimate() {
        Some(ultimate) => beside(lines, small_boards(ultimate)),
        None => lines,
    }
}

/// Draws the grid with a `label` in each cell that may be taken.
#[doc(hidden)]
pub fn draw_labelled(game: &Game, label: impl Fn(Cell) -> String) -> String {
    text(grid(game, |cell| face(game, cell, || label(cell))))
}

fn text(lines: Vec<String>) -> String {
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn face(game: &Game, cell: Cell, when_free: impl Fn() -> String) -> String {
    match game.board().get(cell) {
        Some(mark) => mark.to_string(),
        None if game.ultimate().is_some() && !game.is_legal(cell) => ".".into(),
        None => when_free(),
    }
}

fn digits(number: usize) -> usize {
    number.to_string().len()
}

fn grid(game: &Game, face: impl Fn(Cell) -> String) -> Vec<String> {
    let size = game.setup().size();
    let faces: Vec<String> = size.cells().map(face).collect();
    let width =
        faces.iter().map(String::len).fold(digits(usize::from(size.cols()) - 1), usize::max);
    let margin = digits(usize::from(size.rows()) - 1);
    let heading: Vec<String> = (0..size.cols()).map(|col| col.to_string()).collect();
    let mut lines = vec![format!("{:margin$} {}", "", join(game, &heading, width, " ", "   "))];
    for (index, row) in faces.chunks(size.cols().into()).enumerate() {
        let row = join(game, row, width, " ", " | ");
        if starts_small_board(game, index) {
            lines.push(format!("{:margin$} {}", "", rule_under(&row)));
        }
        lines.push(format!("{index:>margin$} {row}"));
    }
    lines
}

/// Where horizontal rules are drawn. Under ultimate they are only ever between small boards.
#[derive(Clone, Copy, PartialEq)]
enum Dividers {
    BetweenRows,
    BetweenSmallBoards,
}

fn numbers(
    game: &Game,
    dividers: Dividers,
    marking: impl Fn(Cell, String) -> String,
) -> Vec<String> {
    let size = game.setup().size();
    let numbered =
        |(cell, number): (Cell, usize)| marking(cell, face(game, cell, || number.to_string()));
    let faces: Vec<String> = size.cells().zip(1..).map(numbered).collect();
    let is_plain = game.ultimate().is_none();
    let mut lines = Vec::new();
    for (index, row) in faces.chunks(size.cols().into()).enumerate() {
        let row = join(game, row, digits(size.area()), if is_plain { " | " } else { " " }, " | ");
        if (is_plain && dividers == Dividers::BetweenRows && index > 0)
            || starts_small_board(game, index)
        {
            lines.push(rule_under(&row));
        }
        lines.push(row);
    }
    lines
}

fn starts_small_board(game: &Game, row_or_col: usize) -> bool {
    game.ultimate().is_some() && matches!(row_or_col, 3 | 6)
}

/// One row, with `gap` between cells and `wall` between small boards.
fn join(game: &Game, faces: &[String], width: usize, gap: &str, wall: &str) -> String {
    let before = |col| match col {
        0 => "",
        _ if starts_small_board(game, col) => wall,
        _ => gap,
    };
    faces.iter().enumerate().map(|(col, face)| format!("{}{face:>width$}", before(col))).collect()
}

fn rule_under(row: &str) -> String {
    row.chars().map(|above| if above == '|' { '+' } else { '-' }).collect()
}

fn small_boards(ultimate: &Ultimate) -> Vec<String> {
    let row =
        |row| [0, 1, 2].map(|col| ultimate.small_board(Cell::new(row, col)).symbol()).join(" ");
    ["Boards", &row(0), &row(1), &row(2), "", "* in play", "= full"].map(String::from).into()
}

fn beside(left: Vec<String>, right: Vec<String>) -> Vec<String> {
    let width = left.iter().map(String::len).max().unwrap_or(0);
    let right = right.into_iter().chain(std::iter::repeat(String::new()));
    left.iter().zip(right).map(|(left, right)| format!("{left:width$}     {right}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Setup;

    #[test]
    fn both_styles_stand_side_by_side() {
        let picture = draw(&"O--/-X-/---".parse().unwrap(), Style::Both);
        let lines = ["  0 1 2", "0 O - -     O | 2 | 3", "1 - X -     4 | X | 6"];
        assert_eq!(picture.lines().take(3).collect::<Vec<_>>(), lines);
    }

    #[test]
    fn the_last_move_is_bracketed_once_and_moves_nothing() {
        let wide = Setup::for_size("11x12".parse().unwrap());
        for setup in [Setup::default(), wide, Setup::ULTIMATE] {
            for cell in setup.size().cells() {
                let game = Game::replay(setup, &[cell]).unwrap();
                for style in [Style::Grid, Style::Numbers, Style::Both] {
                    let marked = draw_with_last_move(&game, style);
                    assert_eq!(marked.matches("[X]").count(), 1, "{marked}");
                    let margin = usize::from(style == Style::Numbers);
                    let unmarked = marked.replace(['[', ']'], " ");
                    let unmarked = unmarked.lines().map(|line| line[margin..].trim_end());
                    assert!(unmarked.eq(draw(&game, style).lines()), "{marked}");
                }
            }
        }
    }

    #[test]
    fn columns_line_up_past_nine() {
        let game = Game::replay(Setup::for_size("11x12".parse().unwrap()), &[Cell::new(10, 11)]);
        let picture = draw(&game.unwrap(), Style::Grid);
        let lines: Vec<_> = picture.lines().collect();
        assert_eq!(lines[0], "    0  1  2  3  4  5  6  7  8  9 10 11");
        assert_eq!(lines[11], "10  -  -  -  -  -  -  -  -  -  -  -  X");
    }

    #[test]
    fn ultimate_shows_where_to_play_within_80_columns() {
        let game = Game::replay(Setup::ULTIMATE, &[Cell::new(3, 4)]).unwrap();
        let picture = draw(&game, Style::Grid);
        assert_eq!(picture.lines().nth(1), Some("0 . . . | - - - | . . .     . * ."));
        assert_eq!(picture.lines().nth(4), Some("  ------+-------+------"));
        assert!(draw(&game, Style::Numbers).starts_with(" .  .  . |  4  5  6 |"));
        assert!(draw(&game, Style::Both).lines().all(|line| line.len() <= 78));
    }
}
