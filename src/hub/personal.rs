//! The handler for what concerns one player alone: the greeting, their name, and what they see.

use std::net::IpAddr;
use std::sync::Arc;

use super::Handled;
use super::context::{Context, Phase};
use super::deadlines::Timer;
use super::game::{announce, no_game};
use super::ids::{ConnectionId, PlayerId};
use crate::model::Name;
use crate::picture::Style;
use crate::protocol::output::{Note, Output};
use crate::protocol::{ErrorCode, Event, Mode, Refusal, Verb};
use crate::rules::Game;

pub fn greet(context: &mut Context, address: IpAddr) -> ConnectionId {
    let (player, connection) = context.players.admit(address, context.next_id, context.now);
    context.tell(player, Event::Hello(context.players[player].name().clone()));
    let note = match context.phase {
        Phase::Open => Note::Welcome { pairs_by_itself: context.settings.pair_delay.is_some() },
        _ => Note::ShuttingDown { grace: context.settings.grace },
    };
    context.tell(player, note);
    context.postpone_pairing(player);
    context.deadlines.set(Timer::Idle(player), context.now + context.settings.idle_time);
    connection
}

pub fn ensure_name_is_free(context: &Context, player: PlayerId, name: &Name) -> Handled {
    if name.is_house() || context.players.named(name).is_some_and(|holder| holder != player) {
        return Err(Refusal::new(
            ErrorCode::NameTaken,
            format!("{name} is taken. Pick another name."),
        ));
    }
    Ok(())
}

/// Gives a guest a name that no account has.
pub fn rename(context: &mut Context, player: PlayerId, name: Name) -> Handled {
    ensure_name_is_free(context, player, &name)?;
    context.accept_with(player, Verb::Name, name.to_string());
    context.players.rename(player, name, context.next_id);
    Ok(())
}

pub fn set_mode(context: &mut Context, player: PlayerId, mode: Mode) {
    context.players[player].reads_notes = mode != Mode::Bot;
    context.tell(player, Output::Mode(mode));
    context.accept_with(player, Verb::Mode, mode.to_string());
}

pub fn set_style(
    context: &mut Context,
    player: PlayerId,
    style: Style,
    running: Option<Arc<Game>>,
) {
    context.tell(player, Output::Style(style));
    context.accept_with(player, Verb::Style, style.to_string());
    if let Some(position) = running {
        context.tell(player, Note::Picture(position));
    }
}

pub fn help(context: &mut Context, player: PlayerId, topic: Option<Verb>) {
    context.tell(player, Note::Help(topic));
    context.accept(player, Verb::Help);
}

pub fn show_board(context: &mut Context, player: PlayerId, running: Option<Arc<Game>>) -> Handled {
    let last = || Some(context.players[player].last_game.as_ref()?.position.clone());
    let position = running.or_else(last).ok_or_else(no_game)?;
    context.tell(player, Event::Board(position.board().clone()));
    context.accept(player, Verb::Board);
    context.tell(player, Note::Picture(position));
    Ok(())
}

pub fn show_result(context: &mut Context, player: PlayerId) -> Handled {
    let state = &context.players[player];
    if state.running_game().is_some() {
        return Err(Refusal::new(
            ErrorCode::InGame,
            "This game is not over. BOARD shows how it stands.",
        ));
    }
    let fields = announce::result_fields(state.last_game.as_ref().ok_or_else(no_game)?);
    context.accept_with(player, Verb::Result, fields.to_string());
    Ok(())
}
