//! CodinGame's turn: the opponent's last move and the legal ones in, a move out.

use std::time::Duration;

use crate::arena::error::ProgramError;
use crate::model::notation::parse_whole;
use crate::protocol::Target;
use crate::rules::{Cell, Game};

/// What such bots expect on top for their first move, and a new process needs in order to start.
pub const WARMUP: Duration = Duration::from_secs(2);

pub fn ask(game: &Game) -> String {
    offer(game.moves().last(), &game.legal_moves().collect::<Vec<_>>())
}

/// A turn in which only these moves are legal.
pub fn offer(last: Option<&Cell>, moves: &[Cell]) -> String {
    let last = last.map_or("-1 -1".into(), Cell::to_string);
    let list: String = moves.iter().map(|cell| format!("{cell}\n")).collect();
    format!("{last}\n{}\n{list}", moves.len())
}

/// The move, and any remark that follows it.
pub fn read(line: &str) -> Result<(Target, String), ProgramError> {
    let mut words = line.split_whitespace();
    match (words.next().and_then(parse_whole), words.next().and_then(parse_whole)) {
        (Some(row), Some(col)) => {
            Ok((Target::RowCol(row, col), words.collect::<Vec<_>>().join(" ")))
        }
        _ => Err(ProgramError::garbage(line, "a row and a column")),
    }
}
