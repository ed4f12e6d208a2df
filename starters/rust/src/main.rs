//! A bot for noughts. To make it stronger, improve `choose_move`.

mod position;

use std::collections::HashMap;
use std::{io, process};

use position::{Move, Position, GAME};

/// Wins at once if possible. Otherwise plays the first legal move.
// misere: /// Plays the first legal move that does not lose at once.
fn choose_move(position: &Position) -> Move {
    let moves = position.legal_moves();
    for &candidate in &moves {
        let mut after = position.clone();
        after.play(candidate);
        if after.winner == Some(position.to_move) {
            // misere: if after.winner.is_none() {
            return candidate;
        }
    }
    moves[0]
}

/// Returns the position that the words of a START line describe.
fn start_game(words: &[&str]) -> Position {
    let mut fields = HashMap::new();
    for word in words {
        if let Some((key, value)) = word.split_once('=') {
            fields.insert(key, value);
        }
    }

    let (size, k, rules) = (fields["size"], fields["k"], fields["rules"]);
    let mut game = format!("size={size} k={k} rules={rules}");
    if let Some(tiebreak) = fields.get("tiebreak") {
        game += &format!(" tiebreak={tiebreak}");
    }
    if game != GAME {
        eprintln!("This bot plays {GAME}, but the game is {game}.");
        process::exit(1);
    }

    // A game may begin with some moves already made, as in moves=1,1;0,2.
    let mut position = Position::new();
    if let Some(moves) = fields.get("moves") {
        for cell in moves.split_terminator(';') {
            let (row, col) = cell.split_once(',').expect("a cell has a comma");
            position.play(parse_move(row, col));
        }
    }
    position
}

fn parse_move(row: &str, col: &str) -> Move {
    let row = row.parse().expect("a row is a number");
    let col = col.parse().expect("a column is a number");
    Move { row, col }
}

/// Follows each game on standard input, and answers each TURN.
fn main() -> io::Result<()> {
    let mut position = Position::new();
    for line in io::stdin().lines() {
        let line = line?;
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            ["START", ..] => position = start_game(&words),
            // The bot's own moves come back as MOVED lines too.
            ["MOVED", _, row, col, ..] => position.play(parse_move(row, col)),
            ["TURN", ..] => {
                let Move { row, col } = choose_move(&position);
                // Rust flushes standard output at the end of each line.
                println!("MOVE {row} {col}");
            }
            _ => {}
        }
    }
    Ok(())
}
