//! The desk for what concerns one player alone: the greeting, their name, and what they see.

use std::net::IpAddr;
use std::sync::Arc;

use super::Handled;
use super::context::{Phase, Stage};
use super::deadlines::Timer;
use super::game::{announce, no_game};
use super::ids::{ConnectionId, PlayerId};
use crate::model::Name;
use crate::picture::Style;
use crate::protocol::output::{Note, Output};
use crate::protocol::{ErrorCode, Event, Mode, Refusal, Verb};
use crate::rules::Game;

pub fn greet(stage: &mut Stage, address: IpAddr) -> ConnectionId {
    let (player, connection) = stage.players.admit(address, stage.next_id, stage.now);
    stage.tell(player, Event::Hello(stage.players[player].name().clone()));
    let note = match stage.phase {
        Phase::Open => Note::Welcome { pairs_by_itself: stage.settings.pair_delay.is_some() },
        _ => Note::ShuttingDown { grace: stage.settings.grace },
    };
    stage.tell(player, note);
    stage.postpone_pairing(player);
    stage.deadlines.set(Timer::Idle(player), stage.now + stage.settings.idle_time);
    connection
}

pub fn ensure_name_is_free(stage: &Stage, player: PlayerId, name: &Name) -> Handled {
    if name.is_house() || stage.players.named(name).is_some_and(|holder| holder != player) {
        return Err(Refusal::new(
            ErrorCode::NameTaken,
            format!("{name} is taken. Pick another name."),
        ));
    }
    Ok(())
}

/// Gives a guest a name that no account has.
pub fn rename(stage: &mut Stage, player: PlayerId, name: Name) -> Handled {
    ensure_name_is_free(stage, player, &name)?;
    stage.accept_with(player, Verb::Name, name.to_string());
    stage.players.rename(player, name, stage.next_id);
    Ok(())
}

pub fn set_mode(stage: &mut Stage, player: PlayerId, mode: Mode) {
    stage.players[player].reads_notes = mode != Mode::Bot;
    stage.tell(player, Output::Mode(mode));
    stage.accept_with(player, Verb::Mode, mode.to_string());
}

pub fn set_style(stage: &mut Stage, player: PlayerId, style: Style, running: Option<Arc<Game>>) {
    stage.tell(player, Output::Style(style));
    stage.accept_with(player, Verb::Style, style.to_string());
    if let Some(position) = running {
        stage.tell(player, Note::Picture(position));
    }
}

pub fn help(stage: &mut Stage, player: PlayerId, topic: Option<Verb>) {
    stage.tell(player, Note::Help(topic));
    stage.accept(player, Verb::Help);
}

pub fn show_board(stage: &mut Stage, player: PlayerId, running: Option<Arc<Game>>) -> Handled {
    let last = || Some(stage.players[player].last_game.as_ref()?.position.clone());
    let position = running.or_else(last).ok_or_else(no_game)?;
    stage.tell(player, Event::Board(position.board().clone()));
    stage.accept(player, Verb::Board);
    stage.tell(player, Note::Picture(position));
    Ok(())
}

pub fn show_result(stage: &mut Stage, player: PlayerId) -> Handled {
    let state = &stage.players[player];
    if state.running_game().is_some() {
        return Err(Refusal::new(
            ErrorCode::InGame,
            "This game is not over. BOARD shows how it stands.",
        ));
    }
    let fields = announce::result_fields(state.last_game.as_ref().ok_or_else(no_game)?);
    stage.accept_with(player, Verb::Result, fields.to_string());
    Ok(())
}
