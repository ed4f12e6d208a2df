//! A hosted round robin: its entrants, and the starting and forfeiting of its games.

use std::collections::BTreeMap;
use std::time::Duration;

use super::entrant::Entrant;
use super::saving::{change_state, log, save};
use super::schedule::{Schedule, is_entered};
use crate::hub::context::{Context, Handled, Notice, Phase, refuse};
use crate::hub::deadlines::Timer;
use crate::hub::game::{Games, Occupant, Pairing};
use crate::hub::ids::PlayerId;
use crate::hub::player::{Choice, Player, Transition};
use crate::model::{GameId, Name, Reason, Verdict};
use crate::protocol::ErrorCode;
use crate::rules::Mark;
use crate::store::api::{FinishedGame, RunningGame};
use crate::tournament::{
    Fixture, FixtureId, FixtureResult, Results, RoundRobin, TournamentRecord, TournamentState,
};

/// Unless the host says, an entrant may stay away for one move's time, within these bounds.
const MIN_WAIT: Duration = Duration::from_secs(3);
const MAX_WAIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct LiveRoundRobin {
    /// In the order of the results' entrants.
    entrants: Vec<Entrant>,
    /// Once it has begun.
    fixtures: Option<RoundRobin>,
    running: BTreeMap<GameId, Fixture>,
}

impl LiveRoundRobin {
    /// One from before a restart, of its accounts alone, with its games that are `running`. The
    /// record's results are those of its stored games.
    pub fn restored(
        record: &mut TournamentRecord,
        context: &mut Context,
        running: &[&RunningGame],
    ) -> LiveRoundRobin {
        let mut restored = LiveRoundRobin::default();
        for (index, name) in record.accounts.iter().enumerate() {
            let player = context.await_account(name);
            restored.entrants.push(Entrant::new(player));
            if !record.departures.withdrawn.contains(&index) {
                context.players[player].remember_choice(Choice::of_tournament(record.name.clone()));
                context.transition(player, Transition::AskForGame(record.id));
            }
        }
        if record.state == TournamentState::Open {
            restored.list_entrants(record, context);
            return restored;
        }

        let mut fixtures = RoundRobin::new(&record.plan, &record.results);
        for game in running {
            if let Some(fixture) = game.fixture.and_then(|id| fixtures.take(id.number?)) {
                restored.note_start(game.id, fixture);
            }
        }
        fixtures.forfeit(&record.departures.forfeits, &mut record.results);
        restored.fixtures = Some(fixtures);
        record.is_paused = true;
        log(record, context);
        restored
    }

    /// Until it begins, keeps the record to those who have entered and not gone or withdrawn.
    fn list_entrants(&mut self, record: &mut TournamentRecord, context: &mut Context) {
        self.entrants.retain(|entrant| is_entered(context, entrant.player, record.id));
        let players = self.entrants.iter().map(|entrant| &context.players[entrant.player]);
        if players.clone().map(Player::name).eq(record.results.entrants()) {
            return;
        }
        record.results = Results::new(players.clone().map(Player::name).cloned().collect());
        record.accounts = players.filter_map(Player::account).cloned().collect();
        save(record, context);
    }

    /// After a restart nobody is absent until somebody is back. The rest then have time to follow.
    fn end_pause(&mut self, record: &mut TournamentRecord, context: &mut Context) {
        let is_back = |entrant: &Entrant| {
            is_entered(context, entrant.player, record.id)
                && context.players[entrant.player].is_connected()
        };
        if self.entrants.iter().any(is_back) {
            record.is_paused = false;
            log(record, context);
            for entrant in &mut self.entrants {
                entrant.excuse_until(context.now + context.settings.return_time);
            }
        }
    }

    fn start_games(&mut self, record: &TournamentRecord, context: &mut Context, games: &mut Games) {
        let TournamentRecord { id, plan, .. } = record;
        let is_ready = |&index: &usize| self.entrants[index].is_ready(&context.players, *id);
        let mut ready: Vec<usize> = (0..self.entrants.len()).filter(is_ready).collect();
        while self.running.len() < plan.concurrency.unwrap_or(usize::MAX)
            && let Some(fixture) =
                self.fixtures.as_mut().and_then(|fixtures| fixtures.take_among(&ready))
        {
            ready.retain(|index| !fixture.entrants().contains(index));
            let occupants =
                fixture.entrants().map(|index| Occupant::Player(self.entrants[index].player));
            let mut pairing = Pairing::new(occupants, fixture.options(plan), plan.room.clone());
            pairing.fixture = Some(FixtureId { tournament: *id, number: Some(fixture.number) });
            pairing.is_durable |= context.settings.has_store && record.is_durable();
            self.note_start(games.start(context, pairing), fixture);
        }
    }

    fn note_start(&mut self, game: GameId, fixture: Fixture) {
        self.running.insert(game, fixture);
        for index in fixture.entrants() {
            self.entrants[index].begin_game();
        }
    }

    /// Absentees lose their games only once nothing else is left to play, so they hold nobody up
    /// and have as long as possible to come back.
    fn forfeit_absentees(&mut self, record: &mut TournamentRecord, context: &mut Context) {
        let Some(fixtures) = self.fixtures.as_ref().filter(|_| self.running.is_empty()) else {
            return;
        };
        let turn_time = record.plan.game.turn.unwrap_or(context.settings.turn_time);
        let wait = record.plan.wait.unwrap_or(turn_time.clamp(MIN_WAIT, MAX_WAIT));

        let awaited_since = |index: usize| self.entrants[index].awaited_since(&context.players);
        if let Some(since) = fixtures.entrants_with_games_left().filter_map(awaited_since).max()
            && since + wait > context.now
        {
            return context.deadlines.set(Timer::Tournament(record.id), since + wait);
        }
        let absence = |(index, entrant): (usize, &Entrant)| {
            Some((index, entrant.reason_for_absence(&context.players)?))
        };
        let absentees = self.entrants.iter().enumerate().filter_map(absence).collect();
        self.forfeit(record, context, absentees);
    }

    /// Decides, unplayed, the games that are left to these entrants.
    fn forfeit(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        losers: Vec<(usize, Reason)>,
    ) {
        let Some(fixtures) = &mut self.fixtures else { return };
        fixtures.forfeit(std::slice::from_ref(&losers), &mut record.results);
        record.departures.forfeits.push(losers);
        save(record, context);
    }
}

impl Schedule for LiveRoundRobin {
    fn holds_entrants(&self) -> bool {
        self.fixtures.is_some()
    }

    fn ensure_admits(
        &self,
        record: &TournamentRecord,
        context: &Context,
        player: PlayerId,
    ) -> Handled {
        if self.fixtures.is_some() {
            return refuse(
                ErrorCode::Denied,
                "It has begun. An entrant who has not withdrawn comes back with LOGIN or RESUME.",
            );
        }
        if !record.plan.has_room_for(self.entrants.len() + 1) {
            return refuse(
                ErrorCode::Limit,
                "It is full: up to 200 entrants and 100000 games. HOST another.",
            );
        }
        if record.plan.game.rated {
            context.ensure_may_be_rated(player)?;
        }
        Ok(())
    }

    fn enter(&mut self, record: &mut TournamentRecord, context: &mut Context, player: PlayerId) {
        if self.entrants.iter().any(|entrant| entrant.player == player) {
            return;
        }
        self.entrants.push(Entrant::new(player));
        self.list_entrants(record, context);
        if record.plan.players == Some(self.entrants.len()) {
            self.begin(record, context);
        }
    }

    fn begin(&mut self, record: &mut TournamentRecord, context: &mut Context) {
        self.fixtures = Some(RoundRobin::new(&record.plan, &record.results));
        change_state(record, context, TournamentState::Running);
        context.notify(Notice::EntrantChanged(record.id));
    }

    fn withdraw(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        player: PlayerId,
        reason: Reason,
    ) {
        if self.fixtures.is_none() {
            self.list_entrants(record, context);
        } else if let Some(index) =
            self.entrants.iter().position(|entrant| entrant.player == player)
        {
            record.departures.withdrawn.push(index);
            self.forfeit(record, context, vec![(index, reason)]);
        }
    }

    fn count(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        game: &FinishedGame,
        _: bool,
    ) {
        let (game, Some(fixtures)) = (&game.record, &mut self.fixtures) else { return };
        let Some(fixture) = self.running.remove(&game.heading.id) else { return };
        if game.ending.verdict == Verdict::Void {
            // It is played again, unless one of its players has forfeited the rest meanwhile.
            fixtures.put_back(fixture);
            fixtures.forfeit(&record.departures.forfeits, &mut record.results);
        } else {
            record.results.push(FixtureResult { fixture, ending: game.ending });
        }

        let plies = game.moves.len().saturating_sub(fixture.options(&record.plan).opening.len());
        for (mark, entrant) in Mark::BOTH.into_iter().zip(fixture.entrants()) {
            self.entrants[entrant].end_game(mark, game.ending, plies);
            if self.entrants[entrant].has_been_silent_too_long() {
                self.forfeit(record, context, vec![(entrant, Reason::Timeout)]);
            }
        }
    }

    fn advance(&mut self, record: &mut TournamentRecord, context: &mut Context, games: &mut Games) {
        if self.fixtures.is_none() {
            return self.list_entrants(record, context);
        }
        if record.is_paused {
            self.end_pause(record, context);
        }
        if context.phase == Phase::Open && !record.is_paused && !self.is_complete(record) {
            self.start_games(record, context, games);
            for entrant in &mut self.entrants {
                entrant.take_attendance(&context.players, record.id, context.now);
            }
            self.forfeit_absentees(record, context);
        }
    }

    fn is_complete(&self, record: &TournamentRecord) -> bool {
        self.fixtures.is_some()
            && record.games_played() == record.plan.total_games(self.entrants.len())
    }

    fn running_games(&self) -> Vec<GameId> {
        self.running.keys().copied().collect()
    }

    fn entrants(&self, record: &TournamentRecord) -> Vec<(PlayerId, Name)> {
        let players = self.entrants.iter().map(|entrant| entrant.player);
        players.zip(record.results.entrants().iter().cloned()).collect()
    }
}
