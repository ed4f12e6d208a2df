//! Coming and going: the end of a connection, and a new one that takes a seat back.

use super::context::Stage;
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

/// The desks that a coming or going can touch.
pub struct Presence<'a> {
    pub stage: &'a mut Stage,
    pub matchmaker: &'a mut Matchmaker,
    pub games: &'a mut Games,
}

impl Presence<'_> {
    /// The one way in which a connection ends, short of being replaced. `has_duties` is for the
    /// host of a tournament, who is remembered even with no seat.
    pub fn part_with(&mut self, player: PlayerId, farewell: Farewell, has_duties: bool) {
        let Presence { stage, matchmaker, games } = self;
        games.galleries.catch_up(stage, player);
        matchmaker.stand_down(stage, games, player);
        if !stage.players[player].can_come_back() {
            games.forfeit(stage, player, Reason::Disconnect);
        }
        games.cancel_hint(stage, player);
        announce::to_opponent(stage, games, player, Event::Away);
        stage.hang_up(player, farewell);
        games.note_departure(stage, player);
        let has_room = stage.players.is_worth_keeping(player);
        let state = &mut stage.players[player];
        state.last_active = stage.now;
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
            stage.forget(player);
        }
    }

    /// Parts with or forgets a player who has done nothing for too long.
    pub fn check_idleness(&mut self, player: PlayerId, has_duties: bool) {
        let stage = &mut *self.stage;
        let state = &stage.players[player];
        let is_busy = state.activity != Activity::Idle || state.tournament.is_some() || has_duties;
        let due = if is_busy { stage.now } else { state.last_active } + stage.settings.idle_time;
        if due > stage.now && (is_busy || stage.players.is_worth_keeping(player)) {
            stage.deadlines.set(Timer::Idle(player), due);
        } else if state.connection().is_some() {
            self.part_with(player, Farewell::Idle, false);
        } else {
            stage.forget(player);
        }
    }

    /// Ends the login that was made with a key which the operator has withdrawn.
    pub fn revoke(&mut self, revocation: &Revocation) {
        let (Revocation::Rekeyed(name) | Revocation::Removed(name)) = revocation;
        let players = &mut self.stage.players;
        let Some(player) = players.named(name).filter(|&id| players[id].account().is_some()) else {
            return;
        };
        if let Revocation::Removed(_) = revocation {
            players.set_credential(player, Credential::None);
            // The operator may give the name to somebody else at once.
            let unused = players.free_guest_name();
            players.rename(player, unused, self.stage.next_id);
            self.games.end_for_removal(self.stage, player);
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
        let owner = self.stage.players.with_token(token).ok_or_else(unknown)?;
        if owner == player {
            let name = self.stage.players[player].name().to_string();
            self.stage.accept_with(player, Verb::Resume, name);
            return Ok(());
        }
        self.take_over(player, owner, Verb::Resume)
    }

    /// Makes a player the account `name`, to which they have proved their right.
    pub fn sign_in(&mut self, player: PlayerId, name: Name, verb: Verb, detail: String) -> Handled {
        let stage = &mut *self.stage;
        let holder = stage.players.named(&name).filter(|&holder| holder != player);
        if let Some(owner) = holder.filter(|&holder| stage.players[holder].account().is_some()) {
            return self.take_over(player, owner, verb);
        }
        if let Some(guest) = holder {
            let other = stage.players.free_guest_name();
            stage.players.rename(guest, other.clone(), stage.next_id);
            stage.tell(guest, Note::Renamed(other));
        }
        stage.players.rename(player, name, stage.next_id);
        stage.players.set_credential(player, Credential::Account);
        stage.accept_with(player, verb, detail);
        Ok(())
    }

    /// Moves the connection of `newcomer` to `owner`. The older connection's end touches nothing.
    fn take_over(&mut self, newcomer: PlayerId, owner: PlayerId, verb: Verb) -> Handled {
        let Presence { stage, matchmaker, games } = self;
        games.ensure_unbound(stage, newcomer)?;
        ensure_not_entered(stage, newcomer)?;
        stage.tell(newcomer, Event::Ok(verb, stage.players[owner].name().to_string()));
        matchmaker.vacate(stage, games, newcomer);

        let was_away = stage.players[owner].connection().is_none();
        matchmaker.stand_down(stage, games, owner);
        games.cancel_hint(stage, owner);
        stage.hang_up(owner, Farewell::Replaced);
        stage.players.hand_over(newcomer, owner);
        let newcomer_has_chosen = stage.players[newcomer].has_chosen;
        stage.forget(newcomer);

        let state = &mut stage.players[owner];
        let (missed, is_playing) = (state.unconfirmed.clone(), state.running_game().is_some());
        let has_seat = is_playing || !missed.is_empty() || state.tournament.is_some();
        (state.last_active, state.has_chosen) =
            (stage.now, newcomer_has_chosen || has_seat || verb == Verb::Resume);
        stage.deadlines.cancel(Timer::Pairing(owner));
        stage.postpone_pairing(owner);
        if was_away {
            announce::to_opponent(stage, games, owner, Event::Back);
        }
        games.give_seat_back(stage, owner);
        if stage.players[owner].wants_next_game && stage.players[owner].tournament.is_some() {
            stage.occupy(owner, Activity::Ready);
        }
        for event in missed {
            if let (Event::Result(_), Some(last)) = (&event, &stage.players[owner].last_game) {
                let position = last.position.clone();
                stage.note(owner, || Note::Picture(position));
            }
            stage.tell(owner, event);
        }
        Ok(())
    }
}

/// An entrant stays who they are until their tournament ends.
pub fn ensure_not_entered(stage: &Stage, player: PlayerId) -> Handled {
    match stage.players[player].tournament {
        Some(_) => Err(tournament::already_entered()),
        None => Ok(()),
    }
}
