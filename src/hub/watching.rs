//! The handler for `GAMES` and `WATCH`.

use super::Handled;
use super::context::Context;
use super::game::Games;
use super::ids::PlayerId;
use super::matchmaking::Matchmaker;
use crate::model::{GameId, Name};
use crate::protocol::{ErrorCode, Event, Refusal, Verb};

const MAX_LISTED: usize = 50;

pub fn list(context: &mut Context, games: &Games, player: PlayerId) {
    for table in games.listed().rev().take(MAX_LISTED) {
        context.tell(player, Event::Game(Box::new(table.heading())));
    }
    context.accept_with(player, Verb::Games, format!("running={}", games.listed().len()));
}

pub fn watch(
    context: &mut Context,
    matchmaker: &mut Matchmaker,
    games: &mut Games,
    player: PlayerId,
    id: GameId,
    room: Option<&Name>,
) -> Handled {
    games.ensure_unbound(context, player)?;
    // A room's game is as good as not there, and choosing to watch one's own would call it off.
    let is_open =
        games.table(id).is_some_and(|table| table.room().is_none() || table.room() == room);
    if !is_open || context.players[player].running_game() == Some(id) {
        return Err(Refusal::new(
            ErrorCode::NotFound,
            "No such game is running. GAMES lists them; in a room, add room=NAME.",
        ));
    }
    context.stop_pairing(player);
    context.accept(player, Verb::Watch);
    matchmaker.vacate(context, games, player);
    games.admit_watcher(context, id, player);
    Ok(())
}
