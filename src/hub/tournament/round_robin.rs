//! One unfinished tournament: its entrants, and the starting and forfeiting of its games.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use super::entrant::Entrant;
use crate::hub::context::{Context, Notice, Phase};
use crate::hub::deadlines::Timer;
use crate::hub::effect::LogEvent;
use crate::hub::game::{Games, Occupant, Pairing};
use crate::hub::ids::PlayerId;
use crate::hub::player::{Choice, Player, Transition};
use crate::model::{Ending, GameHeading, GameRecord, Reason};
use crate::protocol::Event;
use crate::rules::Mark;
use crate::store::api::{FinishedGame, StoreRequest};
use crate::tournament::{
    Fixture, FixtureId, FixtureResult, Results, RoundRobin, TournamentId, TournamentRecord,
    TournamentState,
};

/// Unless the host says, an entrant may stay away for one move's time, within these bounds.
const MIN_WAIT: Duration = Duration::from_secs(3);
const MAX_WAIT: Duration = Duration::from_secs(30);

/// Who opened it, as far as that is known since the start.
#[derive(Clone, Copy)]
pub struct Host {
    pub player: PlayerId,
    pub rate_limit_key: IpAddr,
}

impl Host {
    pub fn of(context: &Context, player: PlayerId) -> Option<Host> {
        Some(Host { player, rate_limit_key: context.players[player].connection()?.rate_limit_key })
    }
}

pub struct LiveTournament {
    record: TournamentRecord,
    host: Option<Host>,
    /// In the order of the results' entrants.
    entrants: Vec<Entrant>,
    /// Once it has begun.
    schedule: Option<RoundRobin>,
    /// By their numbers.
    running: BTreeMap<usize, Fixture>,
}

impl LiveTournament {
    pub fn new(record: TournamentRecord, host: Option<Host>) -> LiveTournament {
        LiveTournament {
            record,
            host,
            entrants: Vec::new(),
            schedule: None,
            running: BTreeMap::new(),
        }
    }

    /// One from before a restart, of its accounts alone, with the fixtures that were `running`.
    pub fn restored(
        context: &mut Context,
        record: TournamentRecord,
        running: impl Iterator<Item = usize>,
    ) -> LiveTournament {
        let mut tournament = LiveTournament::new(record, None);
        let due_back = context.now + context.settings.return_time;
        let is_open = tournament.record.state == TournamentState::Open;
        for name in &tournament.record.accounts {
            let player = context.await_account(name);
            if context.players[player].last_choice().is_none() {
                context.players[player]
                    .remember_choice(Choice::of_tournament(tournament.record.name.clone()));
            }
            context.transition(player, Transition::AskForGame(tournament.record.id));
            // Nobody is absent from a tournament that has not begun.
            let entrant =
                if is_open { Entrant::new(player) } else { Entrant::due_back_at(player, due_back) };
            tournament.entrants.push(entrant);
        }
        if is_open {
            tournament.list_entrants(context);
            return tournament;
        }

        tournament.begin(context);
        for number in running {
            if let Some(fixture) =
                tournament.schedule.as_mut().and_then(|schedule| schedule.take(number))
            {
                tournament.note_start(fixture);
            }
        }
        tournament
    }

    pub fn record(&self) -> &TournamentRecord {
        &self.record
    }

    pub fn host(&self) -> Option<Host> {
        self.host
    }

    pub fn has_begun(&self) -> bool {
        self.schedule.is_some()
    }

    pub fn is_decided(&self) -> bool {
        self.has_begun() && self.record.results.list().len() == self.record.games_planned()
    }

    pub fn save(&self, context: &mut Context) {
        context.store(|| StoreRequest::Tournament(Box::new(self.record.summary())));
    }

    /// Adds an entrant, and begins if that makes the number planned.
    pub fn admit(&mut self, context: &mut Context, player: PlayerId) {
        self.entrants.push(Entrant::new(player));
        self.list_entrants(context);
        if self.record.plan.players == Some(self.entrants.len()) {
            self.begin(context);
        }
    }

    pub fn begin(&mut self, context: &mut Context) {
        self.schedule = Some(RoundRobin::new(&self.record.plan, &self.record.results));
        self.change_state(context, TournamentState::Running);
        context.notify(Notice::EntrantChanged(self.record.id));
    }

    pub fn count_result(&mut self, context: &mut Context, number: usize, game: &GameRecord) {
        // A game that shutdown called off says nothing about its players.
        if game.ending.reason == Reason::Shutdown {
            return;
        }
        let Some(fixture) = self.running.remove(&number) else { return };
        self.record.results.push(FixtureResult { fixture, ending: game.ending });

        let plies =
            game.moves.len().saturating_sub(fixture.options(&self.record.plan).opening.len());
        for (mark, entrant) in Mark::BOTH.into_iter().zip(fixture.entrants()) {
            self.entrants[entrant].end_game(mark, game.ending, plies);
            if self.entrants[entrant].has_been_silent_too_long() {
                self.forfeit(context, |other| (other == entrant).then_some(Reason::Timeout));
            }
        }
    }

    /// Follows up on any change among its entrants.
    pub fn advance(&mut self, context: &mut Context, games: &mut Games) {
        if !self.has_begun() {
            self.list_entrants(context);
        } else if context.phase == Phase::Open {
            self.start_games(context, games);
            for entrant in &mut self.entrants {
                entrant.take_attendance(&context.players, context.now);
            }
            self.forfeit_absentees(context);
        }
    }

    /// Ends it, with places if it was played, and lets its entrants go.
    pub fn close(mut self, context: &mut Context, state: TournamentState) -> TournamentRecord {
        self.change_state(context, state);
        for (index, standing) in self.record.results.crosstable().standings() {
            let player = self.entrants[index].player;
            if is_entered(context, player, self.record.id) {
                context.transition(player, Transition::LeaveTournament);
                let place = if state == TournamentState::Finished { standing.place } else { 0 };
                context.tell_for_sure(player, Event::Finished(self.record.name.clone(), place));
            }
        }
        self.record.summary()
    }

    fn change_state(&mut self, context: &mut Context, state: TournamentState) {
        self.record.state = state;
        context.deadlines.cancel(Timer::Tournament(self.record.id));
        let name = self.record.name.clone();
        context.log(LogEvent::Tournament { name, state, entrants: self.entrants.len() });
        self.save(context);
    }

    /// Until it begins, keeps the record to those who have entered and not gone or withdrawn.
    fn list_entrants(&mut self, context: &mut Context) {
        self.entrants.retain(|entrant| is_entered(context, entrant.player, self.record.id));
        let players = self.entrants.iter().map(|entrant| &context.players[entrant.player]);
        if players.clone().map(Player::name).eq(self.record.results.entrants()) {
            return;
        }
        self.record.results = Results::new(players.clone().map(Player::name).cloned().collect());
        self.record.accounts = players.filter_map(Player::account).cloned().collect();
        self.save(context);
    }

    fn start_games(&mut self, context: &mut Context, games: &mut Games) {
        let is_ready = |&index: &usize| self.entrants[index].is_ready(&context.players);
        let mut ready: Vec<usize> = (0..self.entrants.len()).filter(is_ready).collect();
        while self.running.len() < self.record.plan.concurrency.unwrap_or(usize::MAX)
            && let Some(fixture) =
                self.schedule.as_mut().and_then(|schedule| schedule.take_among(&ready))
        {
            ready.retain(|index| !fixture.entrants().contains(index));
            self.note_start(fixture);

            let TournamentRecord { id, plan, .. } = &self.record;
            let occupants =
                fixture.entrants().map(|index| Occupant::Player(self.entrants[index].player));
            let mut pairing = Pairing::new(occupants, fixture.options(plan), plan.room.clone());
            pairing.fixture = Some(FixtureId { tournament: *id, number: fixture.number });
            pairing.is_durable |= context.settings.has_store && self.record.is_durable();
            games.start(context, pairing);
        }
    }

    fn note_start(&mut self, fixture: Fixture) {
        self.running.insert(fixture.number, fixture);
        for index in fixture.entrants() {
            self.entrants[index].begin_game();
        }
    }

    /// Absentees lose their games only once nothing else is left to play, so they hold nobody up
    /// and have as long as possible to come back.
    fn forfeit_absentees(&mut self, context: &mut Context) {
        let Some(schedule) = self.schedule.as_ref().filter(|_| self.running.is_empty()) else {
            return;
        };
        let plan = &self.record.plan;
        let turn_time = plan.game.turn.unwrap_or(context.settings.turn_time);
        let wait = plan.wait.unwrap_or(turn_time.clamp(MIN_WAIT, MAX_WAIT));

        let awaited_since = |index: usize| self.entrants[index].awaited_since(&context.players);
        if let Some(since) = schedule.entrants_with_games_left().filter_map(awaited_since).max()
            && since + wait > context.now
        {
            return context.deadlines.set(Timer::Tournament(self.record.id), since + wait);
        }
        let reasons: Vec<_> = self
            .entrants
            .iter()
            .map(|entrant| entrant.reason_for_absence(&context.players))
            .collect();
        self.forfeit(context, |index| reasons[index]);
    }

    /// Decides, unplayed, the games left to each entrant for whom there is a `reason`.
    fn forfeit(&mut self, context: &mut Context, reason: impl Fn(usize) -> Option<Reason>) {
        let Some(schedule) = &mut self.schedule else { return };
        let is_durable = self.record.is_durable();
        let TournamentRecord { id, plan, results, .. } = &mut self.record;
        for fixture in schedule.take_all_of(|index| reason(index).is_some()) {
            let ending = match fixture.entrants().map(&reason) {
                [Some(reason), None] => Ending::lost_by(Mark::X, reason),
                [None, Some(reason)] => Ending::lost_by(Mark::O, reason),
                [x, _] => Ending::void(x.unwrap_or(Reason::Disconnect)),
            };
            results.push(FixtureResult { fixture, ending });

            let names = fixture.entrants().map(|index| results.entrants()[index].clone());
            let heading = GameHeading { id: context.draw_id(), names, setup: plan.game.setup };
            let game = FinishedGame {
                record: GameRecord { heading, ending, moves: Vec::new(), rated: false },
                room: plan.room.clone(),
                fixture: Some(FixtureId { tournament: *id, number: fixture.number }),
                is_durable,
            };
            context.store(|| StoreRequest::Save(Arc::new(game)));
        }
    }
}

fn is_entered(context: &Context, player: PlayerId, id: TournamentId) -> bool {
    context.players.get(player).is_some_and(|player| player.tournament() == Some(id))
}
