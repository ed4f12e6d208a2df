//! Coming and going: a connection's start and end, and a new one that takes a seat back.

use std::net::IpAddr;

use super::Hub;
use super::account::SignIn;
use super::context::{Handled, Phase, refuse};
use super::deadlines::Timer;
use super::ids::{ConnectionId, PlayerId};
use super::matchmaking::rematch;
use super::player::{Activity, Credential, Transition};
use super::tournament::Host;
use crate::model::{Name, Reason, Secret};
use crate::output::{Note, Reply};
use crate::protocol::{ErrorCode, Event, Farewell, Mode, Verb};

impl Hub {
    /// Adds a guest on a new connection.
    pub(super) fn greet(&mut self, address: IpAddr) -> ConnectionId {
        let context = &mut self.context;
        let name = context.players.free_guest_name();
        let player = context.add_player(name.clone(), Credential::None);
        let connection = context.players.connect(player, address);
        context.tell(player, Event::Hello(name));
        let note = match context.phase {
            Phase::Open => Note::Welcome { pairs_by_itself: context.settings.pair_delay.is_some() },
            _ => Note::ShuttingDown { grace: context.settings.grace },
        };
        context.tell(player, note);
        context.postpone_pairing(player);
        connection
    }

    /// The one way in which a connection ends, short of being replaced.
    pub(super) fn disconnect(&mut self, player: PlayerId, farewell: Farewell) {
        self.games.watchers.catch_up(&mut self.context, player);
        self.stop_waiting_or_watching(player);
        let Hub { context, games, .. } = self;
        if !context.players[player].can_come_back() {
            games.forfeit(context, player, Reason::Disconnect);
            games.conclude_unless_durable(context, player);
        }
        // A page that is reloaded comes straight back, and its opponent should find it there.
        let may_want_rematch = context.players[player].mode() == Mode::Display
            && context.players[player].series().is_some_and(|series| !series.has_left);
        context.hang_up(player, farewell);
        games.note_departure(context, player);

        let leaver = &self.context.players[player];
        let may_want_back =
            farewell != Farewell::Idle && self.context.players.is_worth_keeping(player);
        let is_remembered = match leaver.credential() {
            // The result of a removed account's game may still be with the store.
            Credential::None => leaver.running_game().is_some(),
            Credential::Token(_) => self.is_busy(player) || may_want_back,
            Credential::Account => {
                self.is_busy(player)
                    || (may_want_back && (may_want_rematch || !leaver.unconfirmed.is_empty()))
            }
        };
        if !is_remembered {
            self.tournaments.replace_host(&mut self.context, &Host::Guest(player), None);
            self.context.forget(player);
        }
    }

    /// Disconnects or forgets a player who has done nothing for too long.
    pub(super) fn check_idleness(&mut self, player: PlayerId) {
        let is_busy = self.is_busy(player);
        let context = &mut self.context;
        let due = context.players[player].last_active + context.settings.idle_time;
        if is_busy {
            context.deadlines.set(Timer::Idle(player), context.now + context.settings.idle_time);
        } else if due > context.now && context.players.is_worth_keeping(player) {
            context.deadlines.set(Timer::Idle(player), due);
        } else {
            self.disconnect(player, Farewell::Idle);
        }
    }

    fn is_busy(&self, player: PlayerId) -> bool {
        self.context.players[player].activity() != Activity::Idle
            || self.tournaments.awaits_entrant(&self.context, player)
            || self.tournaments.awaits_host(&self.context, player)
            || self.tournaments.has_guest_host(player)
    }

    pub(super) fn resume(&mut self, player: PlayerId, token: &Secret) -> Handled {
        self.tournaments.ensure_not_hosting(&self.context, player)?;
        let Some(owner) = self.context.players.with_token(token) else {
            return refuse(
                ErrorCode::NotFound,
                "That token is wrong or has expired. Type PLAY or BOT for a new game.",
            );
        };
        let reply = Reply::Named(Verb::Resume, self.context.players[owner].name().clone());
        if owner == player {
            self.context.accept(player, reply);
            return Ok(());
        }
        self.take_over(player, owner, reply)
    }

    /// Makes a player the account to which they have proved their right.
    pub(super) fn sign_in(&mut self, SignIn { player, name, reply }: SignIn) {
        let context = &mut self.context;
        let (guest, account) = (Host::Guest(player), Some(Host::Account(name.clone())));
        if let Some(holder) = context.players.named(&name).filter(|&holder| holder != player) {
            if context.players[holder].account().is_some() {
                return match self.take_over(player, holder, reply) {
                    Ok(()) => self.tournaments.replace_host(&mut self.context, &guest, account),
                    Err(refusal) => self.context.reject(player, refusal),
                };
            }
            let other = context.players.free_guest_name();
            context.rename(holder, other.clone());
            context.tell(holder, Note::Renamed(other));
        }
        context.rename(player, name);
        context.players.set_credential(player, Credential::Account);
        context.accept(player, reply);
        self.tournaments.replace_host(context, &guest, account);
    }

    /// Ends the login that was made with a key which the operator has replaced.
    pub(super) fn end_login(&mut self, name: &Name) {
        if let Some(player) =
            self.logged_in_as(name).filter(|&id| self.context.players[id].is_connected())
        {
            self.disconnect(player, Farewell::Replaced);
        }
    }

    pub(super) fn remove_account(&mut self, name: &Name) {
        let player = self.logged_in_as(name);
        self.tournaments.remove_account(&mut self.context, name, player);
        let Some(player) = player else { return };
        let Hub { context, games, .. } = self;
        context.players.set_credential(player, Credential::None);
        // The operator may give the name to somebody else at once.
        let unused = context.players.free_guest_name();
        context.rename(player, unused);
        games.end_for_removal(context, player);
        self.disconnect(player, Farewell::Replaced);
    }

    fn logged_in_as(&self, name: &Name) -> Option<PlayerId> {
        self.context.players.named(name).filter(|&id| self.context.players[id].account().is_some())
    }

    /// Moves the connection of `newcomer` to `owner`. The older connection's end touches nothing.
    fn take_over(&mut self, newcomer: PlayerId, owner: PlayerId, reply: Reply) -> Handled {
        self.games.ensure_may_leave(&self.context, newcomer)?;
        self.context.ensure_not_entrant(newcomer)?;
        let is_resume = matches!(reply, Reply::Named(Verb::Resume, _));
        let has_chosen = is_resume || self.context.players[newcomer].state().has_chosen();
        self.switch(newcomer, reply, None);

        self.stop_waiting_or_watching(owner);
        let Hub { context, games, .. } = self;
        let was_away = !context.players[owner].is_connected();
        context.hang_up(owner, Farewell::Replaced);
        context.hand_over(newcomer, owner);

        let missed = context.players[owner].unconfirmed.clone();
        if context.players[owner].running_game().is_some() {
            games.give_seat_back(context, owner);
            if was_away {
                games.tell_opponent(context, owner, Event::Back);
            }
        } else if context.players[owner].tournament().is_none() {
            if has_chosen || !missed.is_empty() {
                context.release(owner);
            } else {
                context.transition(owner, Transition::StartAfresh);
            }
        }
        for event in missed {
            if let (Event::Result(_), Some(last)) = (&event, &context.players[owner].last_game) {
                let position = last.position.clone();
                context.note(owner, || Note::Picture(position));
            }
            context.tell(owner, event.as_missed());
        }
        rematch::remind(context, owner);
        Ok(())
    }
}
