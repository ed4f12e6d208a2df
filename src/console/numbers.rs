//! The dialogue that asks for a cell's number.

use std::io;

use super::LocalGame;
use super::terminal::{ask, say};
use crate::model::notation::{excerpt, parse_whole};
use crate::picture::{Style, draw};
use crate::rules::{Game, Mark, MoveError};

pub fn play(local_game: &mut LocalGame) -> io::Result<()> {
    let mut game = local_game.start.clone();
    let size = game.setup().size();
    say(draw(&game, Style::Numbers))?;
    while let Some(mark) = game.next_player() {
        let player = format!("Player {} ({mark})", number_of(mark));
        if let Some(cell) = local_game.play_bot_move(&mut game) {
            say(format!("{player} takes {}", size.number_of(cell).unwrap_or_default()))?;
        } else {
            let prompt = format!("{player}, choose a cell from 1 to {}: ", size.area());
            while let Err(reason) = take(&mut game, &ask(&prompt)?) {
                say(reason)?;
            }
        }
        say(format!("\n{}", draw(&game, Style::Numbers)))?;
    }
    match game.winner() {
        Some(winner) => say(format!("Player {} wins!\nWinner: {winner}", number_of(winner))),
        None => say("Tie\nWinner: Nobody"),
    }
}

fn number_of(mark: Mark) -> usize {
    mark.index() + 1
}

/// Plays the cell that `answer` names, or tells why not.
fn take(game: &mut Game, answer: &str) -> Result<(), String> {
    let (size, shown) = (game.setup().size(), excerpt(answer));
    let number = parse_whole(answer).ok_or_else(|| match answer.split_whitespace().count() {
        0 => "The line is empty. Type the number of a free cell.".into(),
        1 if answer.parse().is_ok_and(f64::is_finite) => {
            format!("{shown} is not a whole number in plain digits.")
        }
        1 => format!("{shown} is not a number."),
        _ => "Type only one number.".into(),
    })?;
    let cell = usize::try_from(number).ok().and_then(|number| size.cell_numbered(number));
    let cell = cell
        .ok_or_else(|| format!("{shown} is off the board: the cells are 1 to {}.", size.area()))?;
    game.play(cell).map_err(|error| match error {
        MoveError::Occupied(holder) => format!("Cell {number} is already taken by {holder}."),
        other => format!("Cell {number} cannot be taken: {other}."),
    })
}
