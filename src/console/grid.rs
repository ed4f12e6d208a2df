//! The dialogue that asks for a row and a column.

use std::io;

use super::LocalGame;
use super::terminal::{ask, say};
use crate::picture::{Style, draw};
use crate::rules::{Cell, Game, Mark, MoveError};

pub fn play(local_game: &mut LocalGame) -> io::Result<()> {
    while matches!(ask("Start a game (O or N): ")?.to_lowercase().as_str(), "o" | "y" | "yes") {
        let mut game = local_game.start.clone();
        while let Some(mark) = game.next_player() {
            say(draw(&game, Style::Grid))?;
            match local_game.play_bot_move(&mut game) {
                Some(cell) => say(format!("Player {mark} plays {cell}"))?,
                None => ask_for_move(&mut game, mark)?,
            }
        }
        match game.winner() {
            Some(winner) => say(format!("Player {winner} has won!"))?,
            None => say("It is a draw")?,
        }
        say(draw(&game, Style::Grid))?;
    }
    Ok(())
}

fn ask_for_move(game: &mut Game, mark: Mark) -> io::Result<()> {
    let size = game.setup().size();
    let range = match (size.rows() - 1, size.cols() - 1) {
        (last_row, last_col) if last_row == last_col => format!("0 to {last_row}"),
        (last_row, last_col) => format!("0 to {last_row} and 0 to {last_col}"),
    };
    loop {
        say(format!("Player {mark}, Please provide the row and column from {range}:"))?;
        let (row, col) = (ask("Row: ")?, ask("Column: ")?);
        let (Ok(row), Ok(col)) = (row.parse(), col.parse()) else { continue };
        let cell = Cell::new(row, col);
        match game.play(cell) {
            Ok(()) => return Ok(()),
            Err(MoveError::Occupied(_)) => say(format!("The position {cell} is occupied"))?,
            Err(MoveError::WrongBoard) => {
                say(format!("The position {cell} is in a small board that is not in play"))?
            }
            Err(_) => {}
        }
    }
}
