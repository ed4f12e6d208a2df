//! The desk for `GAMES` and `WATCH`.

use super::Handled;
use super::context::Stage;
use super::game::Games;
use super::ids::PlayerId;
use super::matchmaking::Matchmaker;
use crate::model::{GameId, Name};
use crate::protocol::{ErrorCode, Event, Refusal, Verb};

const MAX_LISTED: usize = 50;

pub fn list(stage: &mut Stage, games: &Games, player: PlayerId) {
    for table in games.listed().rev().take(MAX_LISTED) {
        stage.tell(player, Event::Game(Box::new(table.heading())));
    }
    stage.accept_with(player, Verb::Games, format!("running={}", games.listed().len()));
}

pub fn watch(
    stage: &mut Stage,
    matchmaker: &mut Matchmaker,
    games: &mut Games,
    player: PlayerId,
    id: GameId,
    room: Option<&Name>,
) -> Handled {
    games.ensure_unbound(stage, player)?;
    // A room's game is as good as not there, and choosing to watch one's own would call it off.
    let is_open =
        games.table(id).is_some_and(|table| table.room().is_none() || table.room() == room);
    if !is_open || stage.players[player].running_game() == Some(id) {
        return Err(Refusal::new(
            ErrorCode::NotFound,
            "No such game is running. GAMES lists them; in a room, add room=NAME.",
        ));
    }
    stage.stop_pairing(player);
    stage.accept(player, Verb::Watch);
    matchmaker.vacate(stage, games, player);
    games.admit_watcher(stage, id, player);
    Ok(())
}
