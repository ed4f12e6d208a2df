//! Who is told what about a game, and in which order.

use super::Games;
use super::live_game::LiveGame;
use crate::hub::context::{Context, Phase};
use crate::hub::ids::PlayerId;
use crate::hub::player::LastGame;
use crate::model::Reason;
use crate::protocol::output::Note;
use crate::protocol::{Event, GameResult, Side, Standpoint, Start};
use crate::rules::{Cell, Mark, Outcome};

pub fn start(context: &mut Context, table: &LiveGame, player: PlayerId, side: Side, resumed: bool) {
    let position = table.position();
    let start = Start {
        game: table.id(),
        side,
        opponent: table.name(side.mark().map_or(Mark::O, Mark::opponent)).clone(),
        setup: position.setup(),
        moves: position.moves().to_vec(),
        resumed,
    };
    context.tell(player, Event::Start(Box::new(start)));
    context.tell(player, Event::Board(position.board().clone()));
}

pub fn moved(context: &mut Context, table: &LiveGame, mark: Mark, cell: Cell) {
    for (player, _) in table.players() {
        context.tell(player, Event::Moved(mark, cell));
        context.tell(player, Event::Board(table.position().board().clone()));
    }
}

/// Shows a player the position, and whose turn it is.
pub fn situation(context: &mut Context, table: &LiveGame, player: PlayerId) {
    context.note(player, || Note::Picture(table.position().clone()));
    let mark = table.mover();
    if table.mark_of(player) == mark {
        turn(context, table, player);
    } else {
        context.note(player, || Note::TheirMove { name: table.name(mark).clone(), mark });
    }
}

pub fn turn(context: &mut Context, table: &LiveGame, player: PlayerId) {
    let turn = table.turn(context.now);
    let time = turn.time;
    context.tell(player, Event::Turn(Box::new(turn)));
    context.note(player, || Note::YourMove { game: table.position().clone(), time });
}

pub fn result(context: &mut Context, player: PlayerId, last: &LastGame) {
    if last.ending.reason != Reason::Aborted {
        context.note(player, || Note::Picture(last.position.clone()));
    }
    context.tell_for_sure(player, Event::Result(Box::new(result_fields(last))));
}

/// Asks a person what is to follow a result.
pub fn invitation(context: &mut Context, player: PlayerId) {
    if context.phase == Phase::Open {
        let is_entrant = context.players[player].tournament.is_some();
        context
            .note(player, || if is_entrant { Note::NextTournamentGame } else { Note::PlayAgain });
    }
}

/// Tells a player's opponent, if they have one, some `news` of their mark.
pub fn to_opponent(
    context: &mut Context,
    games: &Games,
    player: PlayerId,
    news: fn(Mark) -> Event,
) {
    let Some(table) = games.table_of(context, player).filter(|table| table.saving.is_none()) else {
        return;
    };
    for (opponent, _) in table.players().filter(|&(seated, _)| seated != player) {
        context.tell(opponent, news(table.mark_of(player)));
    }
}

pub fn result_fields(last: &LastGame) -> GameResult {
    GameResult {
        ending: last.ending,
        you: Standpoint::of(last.mark, last.ending.verdict),
        game: last.id,
        rating: last
            .commit_result
            .ok()
            .flatten()
            .zip(last.mark)
            .map(|(points, mark)| points[mark.index()]),
        unsaved: last.commit_result.err().map(|cause| cause.to_string()),
        line: last.position.outcome().map(Outcome::line).unwrap_or_default().to_vec(),
    }
}
