//! Commands with which a player turns to something else. Each is checked first, so that a refusal
//! changes nothing; then [`Hub::switch`] answers it and drops what it replaces.

use super::Hub;
use super::context::Handled;
use super::ids::PlayerId;
use super::player::{Against, Choice, Credential};
use crate::model::{GameId, Name, Reason, TournamentPlan};
use crate::output::{Note, Reply};
use crate::protocol::Verb;
use crate::tournament::TournamentId;

impl Hub {
    /// Carries out `PLAY`, `BOT`, `SOLO`, `ENTER` or `AGAIN`.
    pub(super) fn choose(&mut self, player: PlayerId, verb: Verb, choice: Choice) -> Handled {
        self.games.ensure_may_leave(&self.context, player)?;
        self.context.ensure_open()?;
        if let Against::Entrants(name) = &choice.opponent {
            let id = self.tournaments.check_entry(&self.context, player, name)?;
            self.switch(player, Reply::Done(verb), Some(id));
            self.tournaments.enter(&mut self.context, &mut self.games, player, id);
        } else {
            let checked = self.matchmaker.check(&self.context, player, verb, choice)?;
            self.switch(player, Reply::Done(verb), None);
            self.matchmaker.seek(&mut self.context, &mut self.games, player, checked);
        }
        Ok(())
    }

    /// Carries out `ENTER`. Refused or not, it is what `AGAIN` repeats if nothing was chosen before:
    /// a bot that comes too early or too late must not go on to play in the public queue.
    pub(super) fn enter(&mut self, player: PlayerId, name: Name) -> Handled {
        let choice = Choice::of_tournament(name);
        self.context.players[player].last_choice.get_or_insert(choice.clone());
        self.choose(player, Verb::Enter, choice)
    }

    /// Somebody whose choice was refused wants that game, and is not given another unasked.
    pub(super) fn note_refusal(&mut self, player: PlayerId, verb: Option<Verb>) {
        use Verb::{Again, Bot, Enter, Host, Play, Solo, Watch};
        if matches!(verb, Some(Play | Bot | Solo | Again | Enter | Watch | Host))
            && !self.context.players[player].state().has_chosen()
        {
            self.matchmaker.leave_queue(&mut self.context, player);
            self.context.release(player);
            self.context.note(player, || Note::NotQueued);
        }
    }

    pub(super) fn watch(&mut self, player: PlayerId, game: GameId, room: Option<&Name>) -> Handled {
        self.games.ensure_may_leave(&self.context, player)?;
        self.games.ensure_may_watch(&self.context, player, game, room)?;
        self.switch(player, Reply::Done(Verb::Watch), None);
        self.games.admit_watcher(&mut self.context, game, player);
        Ok(())
    }

    pub(super) fn host(&mut self, player: PlayerId, name: Name, plan: TournamentPlan) -> Handled {
        self.games.ensure_may_leave(&self.context, player)?;
        let record = self.tournaments.check_hosting(&mut self.context, player, name, plan)?;
        self.tournaments.host(&mut self.context, player, record);
        // An entrant goes on waiting for their own next game.
        if self.context.players[player].tournament().is_none() {
            self.drop_earlier_choice(player, None);
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, player: PlayerId) {
        self.switch(player, Reply::Done(Verb::Leave), None);
        self.games.forfeit(&mut self.context, player, Reason::Resign);
        if let Some(series) = self.context.players[player].series_mut() {
            series.has_left = true;
        }
    }

    pub(super) fn quit(&mut self, player: PlayerId) {
        let Hub { context, games, tournaments, .. } = self;
        context.accept(player, Reply::Done(Verb::Quit));
        games.forfeit(context, player, Reason::Resign);
        tournaments.leave_if_free(context, player);
        if context.players[player].account().is_none() {
            context.players.set_credential(player, Credential::None);
        }
    }

    /// Accepts a new choice, and drops what it replaces.
    pub(super) fn switch(&mut self, player: PlayerId, reply: Reply, chosen: Option<TournamentId>) {
        self.context.accept(player, reply);
        self.drop_earlier_choice(player, chosen);
    }

    /// The player stops waiting or watching, leaves a game that they did not ask for, and a
    /// tournament that does not hold them, unless that is the one `chosen`.
    fn drop_earlier_choice(&mut self, player: PlayerId, chosen: Option<TournamentId>) {
        self.stop_waiting_or_watching(player);
        let Hub { context, games, tournaments, .. } = self;
        games.abort_if_tentative(context, player);
        if context.players[player].running_game().is_none() {
            context.release(player);
        }
        if context.players[player].tournament() != chosen {
            tournaments.leave_if_free(context, player);
        }
    }

    pub(super) fn stop_waiting_or_watching(&mut self, player: PlayerId) {
        self.matchmaker.leave_queue(&mut self.context, player);
        self.games.watchers.remove(&mut self.context, player);
    }
}
