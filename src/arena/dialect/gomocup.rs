//! Piskvork's brain protocol. Its `x,y` is our column, then our row.
//!
//! Lines end in LF alone, since engines that were written on Linux take a CR for part of the line.

use std::time::Duration;

use crate::model::notation::parse_whole;
use crate::protocol::{Target, Turn};
use crate::rules::{Game, Size};

pub const ABOUT: &str = "ABOUT\n";
pub const RESTART: &str = "RESTART\n";
pub const END: &str = "END\n";

/// What the protocol says for a game with no clock.
const UNLIMITED_MILLIS: u128 = i32::MAX as u128;

#[derive(Debug, PartialEq)]
pub enum Reply<'a> {
    Remark(&'a str),
    Ok,
    Unknown,
    Error,
    /// The complaint of an engine that has missed the start of a line, and plays on.
    DroppedInput,
    /// A banner, the answer to `ABOUT`, or garbage.
    Other,
    Move(Target),
    /// A move that the engine makes only once it is told to `PLAY` it.
    Suggestion(Target),
}

pub fn start(size: Size) -> String {
    match (size.cols(), size.rows()) {
        (width, height) if width == height => format!("START {width}\n"),
        (width, height) => format!("RECTSTART {width},{height}\n"),
    }
}

/// Tells an engine its memory limit, which the protocol counts in bytes.
pub fn max_memory(megabytes: u64) -> String {
    format!("INFO max_memory {}\n", megabytes.saturating_mul(1 << 20))
}

/// Tells an engine to make the move that it suggested. It should answer with that move.
pub fn play(target: Target) -> String {
    match target {
        Target::RowCol(row, col) => format!("PLAY {col},{row}\n"),
        Target::Number(_) => String::new(),
    }
}

/// Asks for a move of an engine that knows `known` of the game's moves, and may `think` so long.
pub fn ask(game: &Game, turn: &Turn, known: usize, think: Duration) -> String {
    // Engines run a little over, and the way to the server takes time too.
    let time = think.min(turn.time.mul_f64(0.8).saturating_sub(Duration::from_millis(10)));
    // Some read 0 as no limit.
    let mut lines = vec![format!("INFO timeout_turn {}", time.as_millis().max(1))];
    if known == 0 {
        lines.push(format!("INFO timeout_match {}", turn.left.unwrap_or_default().as_millis()));
        lines.push(format!("INFO rule {}", u8::from(!game.setup().counts_overlines())));
    }
    let left = turn.left.map_or(UNLIMITED_MILLIS, |left| left.as_millis().min(UNLIMITED_MILLIS));
    lines.push(format!("INFO time_left {left}"));
    match game.moves() {
        [] if known == 0 => lines.push("BEGIN".into()),
        [earlier @ .., last] if earlier.len() == known => {
            lines.push(format!("TURN {},{}", last.col, last.row))
        }
        moves => {
            let owner = |&cell| if game.board().get(cell) == Some(turn.mark) { 1 } else { 2 };
            lines.push("BOARD".into());
            lines.extend(
                moves.iter().map(|cell| format!("{},{},{}", cell.col, cell.row, owner(cell))),
            );
            lines.push("DONE".into());
        }
    }
    lines.join("\n") + "\n"
}

pub fn read(line: &str) -> Reply<'_> {
    let target = |text: &str| {
        let (x, y) = text.split_once(',')?;
        Some(Target::RowCol(parse_whole(y.trim())?, parse_whole(x.trim())?))
    };
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    match word.to_ascii_uppercase().as_str() {
        "MESSAGE" | "DEBUG" => Reply::Remark(rest),
        "OK" => Reply::Ok,
        "UNKNOWN" => Reply::Unknown,
        "ERROR" if rest.to_ascii_lowercase().contains("unknown command") => Reply::DroppedInput,
        "ERROR" => Reply::Error,
        "SUGGEST" => target(rest).map_or(Reply::Other, Reply::Suggestion),
        _ => target(line).map_or(Reply::Other, Reply::Move),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::GameOptions;
    use crate::protocol::Event;

    fn asked(options: &str, turn: &str, known: usize) -> String {
        let Ok(Event::Turn(turn)) = turn.parse() else { panic!() };
        let game = options.parse::<GameOptions>().unwrap().start().unwrap();
        ask(&game, &turn, known, Duration::from_secs(5)).replace('\n', "|")
    }

    #[test]
    fn an_engine_is_told_what_it_has_not_seen_with_x_first() {
        let first = "INFO timeout_turn 790|INFO timeout_match 0|INFO rule 0|INFO time_left 2147483647|BEGIN|";
        assert_eq!(asked("size=15", "TURN X ms=1000", 0), first);
        let later = asked("size=15 opening=1,2;3,4;5,6", "TURN O ms=9000 left=9000", 2);
        assert_eq!(later, "INFO timeout_turn 5000|INFO time_left 9000|TURN 6,5|");
        let opening = asked("size=15 rules=exact opening=1,2;3,4;5,6", "TURN O ms=1000", 0);
        assert!(
            opening.contains("INFO rule 1|") && opening.ends_with("BOARD|2,1,2|4,3,1|6,5,2|DONE|")
        );
        assert_eq!(read("6, 5"), Reply::Move(Target::RowCol(5, 6)));
    }
}
