//! CodinGame's turn: the opponent's last move and the legal ones in, a move out.

use std::time::Duration;

use crate::arena::error::ProgramError;
use crate::model::notation::parse_whole;
use crate::protocol::Target;
use crate::rules::Game;

/// What such bots expect on top for their first move, and a new process needs in order to start.
pub const WARMUP: Duration = Duration::from_secs(2);

pub fn ask(game: &Game) -> String {
    let last = game.moves().last().map_or("-1 -1".into(), |cell| cell.to_string());
    let legal: String = game.legal_moves().map(|cell| format!("{cell}\n")).collect();
    format!("{last}\n{}\n{legal}", game.legal_moves().count())
}

/// A remark may follow the move.
pub fn read(line: &str) -> Result<Target, ProgramError> {
    let mut numbers = line.split_whitespace().map_while(parse_whole);
    match (numbers.next(), numbers.next()) {
        (Some(row), Some(col)) => Ok(Target::RowCol(row, col)),
        _ => Err(ProgramError::Garbage {
            line: line.chars().take(60).collect(),
            wanted: "a row and a column",
        }),
    }
}
