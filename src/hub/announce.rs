//! Who is told what about a game, and in which order.

use super::players::{LastGame, PlayerId};
use super::stage::Stage;
use super::table::Table;
use crate::model::Reason;
use crate::protocol::output::Note;
use crate::protocol::{Event, GameResult, Side, Standpoint, Start};
use crate::rules::{Cell, Mark, Outcome};

pub fn start(stage: &mut Stage, table: &Table, player: PlayerId, side: Side) {
    let position = table.position();
    let start = Start {
        game: table.id(),
        side,
        opponent: table.name(side.mark().map_or(Mark::O, Mark::opponent)).clone(),
        setup: position.setup(),
        moves: position.moves().to_vec(),
    };
    stage.tell(player, Event::Start(Box::new(start)));
    stage.tell(player, Event::Board(position.board().clone()));
}

pub fn moved(stage: &mut Stage, table: &Table, mark: Mark, cell: Cell) {
    for (player, _) in table.players() {
        stage.tell(player, Event::Moved(mark, cell));
        stage.tell(player, Event::Board(table.position().board().clone()));
    }
}

/// Shows a player the position, and whose turn it is.
pub fn situation(stage: &mut Stage, table: &Table, player: PlayerId) {
    stage.note(player, || Note::Picture(table.position().clone()));
    let mark = table.mover();
    if table.mark_of(player) == mark {
        turn(stage, table, player);
    } else {
        stage.note(player, || Note::TheirMove { name: table.name(mark).clone(), mark });
    }
}

pub fn turn(stage: &mut Stage, table: &Table, player: PlayerId) {
    let turn = table.turn(stage.now);
    let time = turn.time;
    stage.tell(player, Event::Turn(Box::new(turn)));
    stage.note(player, || Note::YourMove { game: table.position().clone(), time });
}

pub fn result(stage: &mut Stage, player: PlayerId, last: &LastGame) {
    if last.ending.reason != Reason::Aborted {
        stage.note(player, || Note::Picture(last.position.clone()));
    }
    stage.tell(player, Event::Result(Box::new(result_fields(last))));
}

pub fn result_fields(last: &LastGame) -> GameResult {
    GameResult {
        ending: last.ending,
        you: Standpoint::of(last.mark, last.ending.verdict),
        game: last.id,
        line: last.position.outcome().map(Outcome::line).unwrap_or_default().to_vec(),
    }
}
