//! Prints what a starter's position says after each move. tests/daemon/starters.rs has the format.

#[path = "src/position.rs"]
mod position;

use position::{GAME, Move, Position};

fn main() {
    println!("{GAME}");
    let mut position = Position::new();
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let (row, col) = line.split_once(' ').unwrap();
        match (row.parse(), col.parse()) {
            (Ok(row), Ok(col)) => position.play(Move { row, col }),
            _ => position = Position::new(),
        }
        let winner = position.winner.map_or("-".into(), |mark| format!("{mark:?}"));
        print!("{:?} {winner} {}", position.to_move, u8::from(position.is_over()));
        for Move { row, col } in position.legal_moves() {
            print!(" {row},{col}");
        }
        println!();
    }
}
