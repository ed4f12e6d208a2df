//! A house bot as a program, which is how a house bot enters a tournament.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::time::{Duration, Instant};

use rand::Rng;

use crate::ai;
use crate::model::Level;
use crate::protocol::{Command, Event, Tracker, Turn};

const ROUND: &str = "ROUND ";
const NO_MOVE: &str = "this level has no move in that position. Send TURN only in a running game, and use perfect only up to 20 cells";

/// The line that tells a house bot which of a pair's games is next. The bot then chooses alike in
/// that game, whichever of its processes plays it and whatever that process has played before.
pub fn round_line(round: usize) -> String {
    format!("{ROUND}{round}")
}

/// Reads protocol lines from `input` until it ends, and writes a move for each `TURN`.
pub fn play_as_house(
    level: Level,
    seed: u64,
    think: Option<Duration>,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let (mut tracker, mut seeds, mut meetings) =
        (Tracker::default(), ai::rng(seed), HashMap::new());
    let mut round = None;
    let mut searcher =
        if level == Level::Hard { ai::Searcher::ready() } else { ai::Searcher::default() };
    for line in input.lines() {
        let line = line?;
        if let Some(number) = line.strip_prefix(ROUND) {
            round = number.trim().parse().ok();
        }
        let Ok(event) = line.parse() else { continue };
        tracker.follow(&event).map_err(io::Error::other)?;
        if let Event::Start(start) = &event {
            // Neither the order of its opponents nor their names may change how the bot plays an opponent.
            let game = (start.opponent.clone(), start.side.mark(), start.moves.clone());
            let count = meetings.entry(game).or_insert(0);
            *count += 1;
            let count = round.take().map_or(*count, |round: u64| round / 2 + 1);
            let side = start.side.mark().map_or(0, |mark| mark.index() as u64);
            let cells = start.moves.iter().flat_map(|cell| [cell.row, cell.col]).map(u64::from);
            let mix = |seed: u64, part: u64| ai::rng(seed ^ part).next_u64();
            seeds = ai::rng(cells.chain([side, count]).fold(seed, mix));
        }
        if let (Event::Turn(turn), Some(position)) = (&event, tracker.position()) {
            let (time, began) = (time_to_think(level, turn, think), Instant::now());
            let budget = || ai::share_of(time, began.elapsed());
            let advice = ai::advise_with(&mut searcher, level, position, seeds.next_u64(), &budget);
            let advice = advice.ok_or_else(|| io::Error::other(NO_MOVE))?;
            writeln!(output, "{}", Command::move_to(advice.cell))?;
        }
    }
    Ok(())
}

fn time_to_think(level: Level, turn: &Turn, think: Option<Duration>) -> Duration {
    if level != Level::Hard {
        return Duration::MAX;
    }
    let share_of_clock = turn.left.map_or(Duration::MAX, |left| left / 16);
    let time = match think {
        Some(think) => think.min(turn.time.mul_f64(0.8)),
        None => Level::USUAL_THINK.min(turn.time / 10),
    };
    time.min(share_of_clock)
}
