//! The dialogue that asks for a row and a column.

use std::io;

use super::LocalGame;
use super::terminal::Terminal;
use crate::picture::{Style, draw};
use crate::rules::{Cell, Game, Mark, MoveError};

pub fn play(local_game: &mut LocalGame, terminal: &mut Terminal) -> io::Result<()> {
    while matches!(
        terminal.ask("Start a game (O or N): ")?.to_lowercase().as_str(),
        "o" | "y" | "yes"
    ) {
        let mut game = local_game.start.clone();
        while let Some(mark) = game.next_player() {
            terminal.say(draw(&game, Style::Grid))?;
            match local_game.bot_move(&game) {
                Some(cell) => {
                    game.play(cell).map_err(io::Error::other)?;
                    terminal.say(format_args!("Player {mark} plays {cell}"))?;
                }
                None => ask_for_move(terminal, &mut game, mark)?,
            }
        }
        match game.winner() {
            Some(winner) => terminal.say(format_args!("Player {winner} has won!"))?,
            None => terminal.say("It is a draw")?,
        }
        terminal.say(draw(&game, Style::Grid))?;
    }
    Ok(())
}

fn ask_for_move(terminal: &mut Terminal, game: &mut Game, mark: Mark) -> io::Result<()> {
    let size = game.setup().size();
    let range = match (size.rows() - 1, size.cols() - 1) {
        (last_row, last_col) if last_row == last_col => format!("0 to {last_row}"),
        (last_row, last_col) => format!("0 to {last_row} and 0 to {last_col}"),
    };
    loop {
        terminal
            .say(format_args!("Player {mark}, Please provide the row and column from {range}:"))?;
        let (row, col) = (terminal.ask("Row: ")?, terminal.ask("Column: ")?);
        let (Ok(row), Ok(col)) = (row.parse(), col.parse()) else { continue };
        let cell = Cell::new(row, col);
        match game.play(cell) {
            Ok(()) => return Ok(()),
            Err(MoveError::Occupied(_)) => {
                terminal.say(format_args!("The position {cell} is occupied"))?
            }
            Err(MoveError::WrongBoard) => terminal
                .say(format_args!("The position {cell} is in a small board that is not in play"))?,
            Err(_) => {}
        }
    }
}
