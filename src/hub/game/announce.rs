//! Who is told what about a game, and in which order.

use super::Games;
use super::live_game::Table;
use crate::hub::context::{Phase, Stage};
use crate::hub::ids::PlayerId;
use crate::hub::player::LastGame;
use crate::model::Reason;
use crate::protocol::output::Note;
use crate::protocol::{Event, GameResult, Side, Standpoint, Start};
use crate::rules::{Cell, Mark, Outcome};

pub fn start(stage: &mut Stage, table: &Table, player: PlayerId, side: Side, resumed: bool) {
    let position = table.position();
    let start = Start {
        game: table.id(),
        side,
        opponent: table.name(side.mark().map_or(Mark::O, Mark::opponent)).clone(),
        setup: position.setup(),
        moves: position.moves().to_vec(),
        resumed,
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
    stage.tell_for_sure(player, Event::Result(Box::new(result_fields(last))));
}

/// Asks a person what is to follow a result.
pub fn invitation(stage: &mut Stage, player: PlayerId) {
    if stage.phase == Phase::Open {
        let is_entrant = stage.players[player].tournament.is_some();
        stage.note(player, || if is_entrant { Note::NextTournamentGame } else { Note::PlayAgain });
    }
}

/// Tells a player's opponent, if they have one, some `news` of their mark.
pub fn to_opponent(stage: &mut Stage, games: &Games, player: PlayerId, news: fn(Mark) -> Event) {
    let Some(table) = games.table_of(stage, player).filter(|table| table.saving.is_none()) else {
        return;
    };
    for (opponent, _) in table.players().filter(|&(seated, _)| seated != player) {
        stage.tell(opponent, news(table.mark_of(player)));
    }
}

pub fn result_fields(last: &LastGame) -> GameResult {
    GameResult {
        ending: last.ending,
        you: Standpoint::of(last.mark, last.ending.verdict),
        game: last.id,
        rating: last
            .commitment
            .ok()
            .flatten()
            .zip(last.mark)
            .map(|(points, mark)| points[mark.index()]),
        unsaved: last.commitment.err().map(|cause| cause.to_string()),
        line: last.position.outcome().map(Outcome::line).unwrap_or_default().to_vec(),
    }
}
