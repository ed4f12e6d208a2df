//! Coming and going: the end of a connection, and a new one that takes a seat back.

use super::context::Context;
use super::deadlines::Timer;
use super::game::{Games, announce};
use super::ids::PlayerId;
use super::matchmaking::Matchmaker;
use super::player::{Activity, Credential};
use super::{Handled, tournament};
use crate::model::{Name, Reason, Secret};
use crate::protocol::output::Note;
use crate::protocol::{ErrorCode, Event, Farewell, Refusal, Verb};
use crate::store::api::Revocation;

/// The handlers that a coming or going can touch.
pub struct Presence<'a> {
    pub context: &'a mut Context,
    pub matchmaker: &'a mut Matchmaker,
    pub games: &'a mut Games,
}

impl Presence<'_> {
    /// The one way in which a connection ends, short of being replaced. `has_duties` is for the
    /// host of a tournament, who is remembered even with no seat.
    pub fn part_with(&mut self, player: PlayerId, farewell: Farewell, has_duties: bool) {
        let Presence { context, matchmaker, games } = self;
        games.watchers.catch_up(context, player);
        matchmaker.stand_down(context, games, player);
        if !context.players[player].can_come_back() {
            games.forfeit(context, player, Reason::Disconnect);
        }
        games.cancel_hint(context, player);
        announce::to_opponent(context, games, player, Event::Away);
        context.hang_up(player, farewell);
        games.note_departure(context, player);
        let has_room = context.players.is_worth_keeping(player);
        let state = &mut context.players[player];
        state.last_active = context.now;
        let has_seat = state.running_game().is_some() || state.tournament.is_some() || has_duties;
        let is_expected_back = match state.credential() {
            // The result of a removed account's game may still be with the store.
            Credential::None => state.running_game().is_some(),
            Credential::Token(_) => has_seat || (has_room && farewell != Farewell::Idle),
            Credential::Account => {
                has_seat
                    || (has_room && farewell != Farewell::Idle && !state.unconfirmed.is_empty())
            }
        };
        if !is_expected_back {
            context.forget(player);
        }
    }

    /// Parts with or forgets a player who has done nothing for too long.
    pub fn check_idleness(&mut self, player: PlayerId, has_duties: bool) {
        let context = &mut *self.context;
        let state = &context.players[player];
        let is_busy = state.activity != Activity::Idle || state.tournament.is_some() || has_duties;
        let due =
            if is_busy { context.now } else { state.last_active } + context.settings.idle_time;
        if due > context.now && (is_busy || context.players.is_worth_keeping(player)) {
            context.deadlines.set(Timer::Idle(player), due);
        } else if state.connection().is_some() {
            self.part_with(player, Farewell::Idle, false);
        } else {
            context.forget(player);
        }
    }

    /// Ends the login that was made with a key which the operator has withdrawn.
    pub fn revoke(&mut self, revocation: &Revocation) {
        let (Revocation::Rekeyed(name) | Revocation::Removed(name)) = revocation;
        let players = &mut self.context.players;
        let Some(player) = players.named(name).filter(|&id| players[id].account().is_some()) else {
            return;
        };
        if let Revocation::Removed(_) = revocation {
            players.set_credential(player, Credential::None);
            // The operator may give the name to somebody else at once.
            let unused = players.free_guest_name();
            players.rename(player, unused, self.context.next_id);
            self.games.end_for_removal(self.context, player);
        } else if players[player].connection().is_none() {
            return;
        }
        self.part_with(player, Farewell::Replaced, false);
    }

    pub fn resume(&mut self, player: PlayerId, token: &Secret) -> Handled {
        let unknown = || {
            Refusal::new(
                ErrorCode::NotFound,
                "No seat has that token. Type PLAY or BOT for a new game.",
            )
        };
        let owner = self.context.players.with_token(token).ok_or_else(unknown)?;
        if owner == player {
            let name = self.context.players[player].name().to_string();
            self.context.accept_with(player, Verb::Resume, name);
            return Ok(());
        }
        self.take_over(player, owner, Verb::Resume)
    }

    /// Makes a player the account `name`, to which they have proved their right.
    pub fn sign_in(&mut self, player: PlayerId, name: Name, verb: Verb, detail: String) -> Handled {
        let context = &mut *self.context;
        let holder = context.players.named(&name).filter(|&holder| holder != player);
        if let Some(owner) = holder.filter(|&holder| context.players[holder].account().is_some()) {
            return self.take_over(player, owner, verb);
        }
        if let Some(guest) = holder {
            let other = context.players.free_guest_name();
            context.players.rename(guest, other.clone(), context.next_id);
            context.tell(guest, Note::Renamed(other));
        }
        context.players.rename(player, name, context.next_id);
        context.players.set_credential(player, Credential::Account);
        context.accept_with(player, verb, detail);
        Ok(())
    }

    /// Moves the connection of `newcomer` to `owner`. The older connection's end touches nothing.
    fn take_over(&mut self, newcomer: PlayerId, owner: PlayerId, verb: Verb) -> Handled {
        let Presence { context, matchmaker, games } = self;
        games.ensure_unbound(context, newcomer)?;
        ensure_not_entered(context, newcomer)?;
        context.tell(newcomer, Event::Ok(verb, context.players[owner].name().to_string()));
        matchmaker.vacate(context, games, newcomer);

        let was_away = context.players[owner].connection().is_none();
        matchmaker.stand_down(context, games, owner);
        games.cancel_hint(context, owner);
        context.hang_up(owner, Farewell::Replaced);
        context.players.hand_over(newcomer, owner);
        let newcomer_has_chosen = context.players[newcomer].has_chosen;
        context.forget(newcomer);

        let state = &mut context.players[owner];
        let (missed, is_playing) = (state.unconfirmed.clone(), state.running_game().is_some());
        let has_seat = is_playing || !missed.is_empty() || state.tournament.is_some();
        (state.last_active, state.has_chosen) =
            (context.now, newcomer_has_chosen || has_seat || verb == Verb::Resume);
        context.deadlines.cancel(Timer::Pairing(owner));
        context.postpone_pairing(owner);
        if was_away {
            announce::to_opponent(context, games, owner, Event::Back);
        }
        games.give_seat_back(context, owner);
        if context.players[owner].wants_next_game && context.players[owner].tournament.is_some() {
            context.occupy(owner, Activity::Ready);
        }
        for event in missed {
            if let (Event::Result(_), Some(last)) = (&event, &context.players[owner].last_game) {
                let position = last.position.clone();
                context.note(owner, || Note::Picture(position));
            }
            context.tell(owner, event);
        }
        Ok(())
    }
}

/// An entrant stays who they are until their tournament ends.
pub fn ensure_not_entered(context: &Context, player: PlayerId) -> Handled {
    match context.players[player].tournament {
        Some(_) => Err(tournament::already_entered()),
        None => Ok(()),
    }
}
