//! Who is told what about a game, and in which order.

use super::live_game::LiveGame;
use crate::hub::context::{Context, Phase};
use crate::hub::ids::PlayerId;
use crate::hub::player::{Against, Choice, LastGame};
use crate::model::Reason;
use crate::output::Note;
use crate::protocol::{Event, GameResult, Mode, Standpoint};
use crate::rules::{Cell, Mark, Outcome};

pub fn board(context: &mut Context, game: &LiveGame, player: PlayerId) {
    context.tell(player, Event::Board(game.position().board().clone()));
}

pub fn moved(context: &mut Context, game: &LiveGame, mark: Mark, cell: Cell) {
    for (player, _) in game.players() {
        context.tell(player, Event::Moved(mark, cell));
        board(context, game, player);
    }
}

/// Shows a player the position, and whose turn it is.
pub fn situation(context: &mut Context, game: &LiveGame, player: PlayerId) {
    context.note(player, || Note::Picture(game.position().clone()));
    status(context, game, player);
    let mark = game.mover();
    if game.mark_of(player) == mark {
        turn(context, game, player);
    } else {
        context.note(player, || Note::TheirMove { name: game.name(mark).clone(), mark });
    }
}

/// Tells a display of the clocks, and of who is away.
pub fn status(context: &mut Context, game: &LiveGame, player: PlayerId) {
    if context.players[player].mode() == Mode::Display {
        let mut status = game.status_for_display(&context.players, context.now);
        if let Some(Choice { opponent: Against::Entrants(name), .. }) =
            &context.players[player].last_choice
            && game.fixture().is_some()
        {
            status.tournament = Some(name.clone());
        }
        context.tell(player, Note::Status(Box::new(status)));
    }
}

/// Shows a display the position in which the house thinks. A person is shown the one after it.
pub fn house_to_move(context: &mut Context, game: &LiveGame, player: PlayerId) {
    if context.players[player].mode() == Mode::Display {
        context.tell(player, Note::Picture(game.position().clone()));
        status(context, game, player);
    }
}

pub fn turn(context: &mut Context, game: &LiveGame, player: PlayerId) {
    let turn = game.turn(context.now);
    let time = turn.time;
    context.tell(player, Event::Turn(Box::new(turn)));
    context.note(player, || Note::YourMove { game: game.position().clone(), time });
}

pub fn result(context: &mut Context, player: PlayerId, last: &LastGame) {
    if last.ending.reason != Reason::Aborted {
        context.note(player, || Note::Picture(last.position.clone()));
    }
    context.tell_for_sure(player, Event::Result(Box::new(result_fields(last))));
}

/// Tells a player how their games against their last opponent stand, once one has counted.
pub fn score(context: &mut Context, player: PlayerId) {
    let asker = &context.players[player];
    if let Some(series) = asker.series().filter(|series| series.score.games() > 0)
        && asker.mode() != Mode::Bot
    {
        let note = Note::Score { opponent: series.opponent_name.clone(), score: series.score };
        context.tell(player, note);
    }
}

/// Asks a person what is to follow a result.
pub fn invitation(context: &mut Context, player: PlayerId) {
    if context.phase == Phase::Open {
        let is_entrant = context.players[player].tournament().is_some();
        context
            .note(player, || if is_entrant { Note::NextTournamentGame } else { Note::PlayAgain });
    }
}

pub fn result_fields(last: &LastGame) -> GameResult {
    let rating = match (last.commit_result, last.mark) {
        (Ok(Some(points)), Some(mark)) => Some(points[mark.index()]),
        _ => None,
    };
    GameResult {
        ending: last.ending,
        you: Standpoint::of(last.mark, last.ending.verdict),
        game: last.id,
        rating,
        unsaved: last.commit_result.err().map(|cause| cause.to_string()),
        missed: false,
        line: last.position.outcome().map(Outcome::line).unwrap_or_default().to_vec(),
    }
}
