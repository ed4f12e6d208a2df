//! CodinGame's protocol. Each turn, the program reads the opponent's last move and the legal moves.

use super::{Exchange, Said, Translator, explain_silence};
use crate::failure::{Failure, FailureKind};
use crate::model::GameOptions;
use crate::model::notation::parse_whole;
use crate::program::Program;
use crate::program::process::Process;
use crate::program::time_limit::within;
use crate::protocol::{Event, Target};
use crate::rules::{Cell, Game, Mark, Setup};

const WANTED: &str = "a row and a column";

/// What the current process has been told.
#[derive(Default)]
pub struct Codingame {
    dictated: Vec<Cell>,
    /// Whether the process has had a game. The protocol has no way to start a second game.
    is_used: bool,
}

/// Why such a bot cannot play this game, if it cannot.
pub fn objection(GameOptions { setup, opening, .. }: &GameOptions) -> Option<&'static str> {
    if *setup != Setup::default() && !setup.restricts_moves() {
        Some("codingame bots play only 3x3 and --rules ultimate")
    } else if !opening.is_empty() {
        Some("codingame bots cannot be told an opening. Leave out --opening")
    } else {
        None
    }
}

impl Translator for Codingame {
    fn get_ready<'a>(&'a mut self, process: &'a mut Process, _: Option<Setup>) -> Exchange<'a> {
        Box::pin(async {
            if self.is_used || !process.is_started() {
                *self = Codingame::default();
                process.kill();
                // Only its first move shows that the bot has started, so it runs freely until then.
                process.begin_turn(None);
                process.start()?;
            }
            Ok(())
        })
    }

    /// Gives the bot turns that have one legal move, off its clock.
    fn dictate<'a>(
        &'a mut self,
        process: &'a mut Process,
        opening: &'a [Cell],
        mark: Mark,
    ) -> Exchange<'a> {
        Box::pin(async move {
            self.dictated = opening.to_vec();
            for (index, &cell) in opening.iter().enumerate().skip(mark.index()).step_by(2) {
                process.write(&turn_lines(opening[..index].last(), &[cell])).await?;
                let Some(line) = within(process.program.start_time, process.read()).await else {
                    let symptom = "it made no move of the opening";
                    return Err(explain_silence(self, process, symptom).await);
                };
                let line = line?;
                let (target, _) = read(&line).ok_or_else(|| Failure::garbage(&line, WANTED))?;
                if target != Target::RowCol(cell.row.into(), cell.col.into()) {
                    return Err(FailureKind::IgnoresLegalMoves.into());
                }
            }
            Ok(())
        })
    }

    fn dictated(&self) -> &[Cell] {
        &self.dictated
    }

    fn tell<'a>(
        &'a mut self,
        process: &'a mut Process,
        _: &'a str,
        event: &'a Event,
        game: Option<&'a Game>,
    ) -> Exchange<'a> {
        Box::pin(async move {
            self.is_used |= matches!(event, Event::Result(_)) && !self.dictated.is_empty();
            let (Event::Turn(_), Some(game)) = (event, game) else { return Ok(()) };
            self.is_used = true;
            let legal: Vec<Cell> = game.legal_moves().collect();
            process.write(&turn_lines(game.moves().last(), &legal)).await
        })
    }

    fn hear<'a>(&'a mut self, process: &'a mut Process) -> Exchange<'a, Said> {
        Box::pin(async {
            let line = process.read().await?;
            let Some((target, remark)) = read(&line) else {
                return process.reject(&line, WANTED).map(|()| Said::Nothing);
            };
            process.notes.remark(&remark);
            Ok(target.into())
        })
    }

    fn input(&self, _: &Program, _: &[Event], game: &Game) -> String {
        let moves = game.moves();
        let mut text = String::new();
        for index in (moves.len() % 2..moves.len()).step_by(2) {
            text += &turn_lines(moves[..index].last(), &moves[index..=index]);
        }
        text + &turn_lines(moves.last(), &game.legal_moves().collect::<Vec<_>>())
    }

    /// Such a bot expects to be killed, and may spin once its input ends.
    fn dismiss<'a>(&'a mut self, _: &'a mut Process) -> Exchange<'a> {
        Box::pin(async { Ok(()) })
    }
}

fn turn_lines(last: Option<&Cell>, legal: &[Cell]) -> String {
    let last = last.map_or("-1 -1".into(), Cell::to_string);
    let list: String = legal.iter().map(|cell| format!("{cell}\n")).collect();
    format!("{last}\n{}\n{list}", legal.len())
}

/// The move in a line, and any remark that follows it.
fn read(line: &str) -> Option<(Target, String)> {
    let mut words = line.split_whitespace();
    let target = Target::RowCol(parse_whole(words.next()?)?, parse_whole(words.next()?)?);
    Some((target, words.collect::<Vec<_>>().join(" ")))
}
