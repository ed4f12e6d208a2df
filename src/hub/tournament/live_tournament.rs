//! One tournament: its entrants, and the starting and forfeiting of its games.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use crate::hub::Moment;
use crate::hub::context::{Context, Phase};
use crate::hub::deadlines::Timer;
use crate::hub::effect::LogEvent;
use crate::hub::game::{Games, Occupant, Pairing};
use crate::hub::ids::PlayerId;
use crate::hub::player::Activity;
use crate::model::{Ending, GameHeading, GameRecord, Reason};
use crate::protocol::Event;
use crate::rules::Mark;
use crate::store::api::{FinishedGame, StoreRequest};
use crate::tournament::{
    Crosstable, Fixture, FixtureId, RoundRobin, TournamentRecord, TournamentState,
};

/// Unless the host says, an entrant may stay away for one move's time, within these bounds.
const WAIT: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(30)];

struct Entrant {
    /// A guest who has gone for good leaves an id that names nobody.
    player: PlayerId,
    /// Since when they have neither been ready nor been playing here.
    absent_since: Option<Moment>,
}

pub struct Tournament {
    pub record: TournamentRecord,
    pub host: Option<(PlayerId, Option<IpAddr>)>,
    /// In the order of the crosstable.
    entrants: Vec<Entrant>,
    /// Once it has begun.
    schedule: Option<RoundRobin>,
}

impl Tournament {
    pub fn new(record: TournamentRecord, host: Option<(PlayerId, Option<IpAddr>)>) -> Tournament {
        Tournament { record, host, entrants: Vec::new(), schedule: None }
    }

    pub fn has_begun(&self) -> bool {
        self.schedule.is_some()
    }

    pub fn entrant_count(&self) -> usize {
        self.entrants.len()
    }

    pub fn admit(&mut self, context: &mut Context, player: PlayerId) {
        context.players[player].tournament = Some(self.record.id);
        self.entrants.push(Entrant { player, absent_since: None });
        self.list_entrants(context);
    }

    /// Until it begins, drops the entrants who have gone or chosen something else.
    pub fn list_entrants(&mut self, context: &Context) -> bool {
        let (id, before) = (self.record.id, self.entrants.len());
        self.entrants.retain(|entrant| {
            context.players.get(entrant.player).is_some_and(|player| player.tournament == Some(id))
        });
        if self.entrants.len() == self.record.crosstable.names().len()
            && self.entrants.len() == before
        {
            return false;
        }
        let players = || self.entrants.iter().map(|entrant| &context.players[entrant.player]);
        self.record.crosstable =
            Crosstable::new(players().map(|player| player.name().clone()).collect());
        self.record.accounts = players().filter_map(|player| player.account().cloned()).collect();
        true
    }

    pub fn save(&self, context: &mut Context) {
        context.store(|| StoreRequest::Tournament(Box::new(self.record.clone())));
    }

    pub fn begin(&mut self, context: &mut Context) {
        self.record.state = TournamentState::Running;
        self.schedule = Some(RoundRobin::new(self.entrants.len(), self.record.plan.games));
        context.deadlines.cancel(Timer::Tournament(self.record.id));
        context.changed.push(self.record.id);
        context.log(LogEvent::Tournament {
            name: self.record.name.clone(),
            state: self.record.state,
            entrants: self.entrants.len(),
        });
        self.save(context);
    }

    /// Takes up a schedule again after a restart. Entrants have as long to return as players do.
    pub fn resume(
        &mut self,
        context: &mut Context,
        results: &[(usize, Ending)],
        running: &[usize],
    ) {
        self.begin(context);
        self.entrants.iter_mut().for_each(|entrant| {
            entrant.absent_since = Some(context.now + context.settings.return_time)
        });
        let Some(schedule) = &mut self.schedule else { return };
        schedule.replay(results, &mut self.record.crosstable);
        for &number in running {
            schedule.take(number);
        }
    }

    pub fn count_result(&mut self, context: &mut Context, number: usize, game: &GameRecord) {
        // A game that shutdown called off says nothing about its players.
        let Some(schedule) =
            self.schedule.as_mut().filter(|_| game.ending.reason != Reason::Shutdown)
        else {
            return;
        };
        let bout = schedule.finish(number, game.ending, &mut self.record.crosstable);
        let plies =
            game.moves.len().saturating_sub(self.record.plan.game_for(bout.round).opening.len());
        if let Some(silent) = schedule.note_silence(bout, game.ending, plies) {
            self.forfeit_games_of(context, |entrant| {
                (entrant == silent).then_some(Reason::Timeout)
            });
        }
    }

    /// Starts what can start, and tells whether every game has now been decided.
    pub fn advance(&mut self, context: &mut Context, games: &mut Games) -> bool {
        if context.phase == Phase::Open {
            self.start_games(context, games);
            self.note_absences(context, games);
            self.forfeit_absentees(context);
        }
        self.schedule.as_ref().is_some_and(RoundRobin::is_finished)
    }

    fn start_games(&mut self, context: &mut Context, games: &mut Games) {
        let (Some(schedule), TournamentRecord { id, plan, .. }) =
            (&mut self.schedule, &self.record)
        else {
            return;
        };
        let is_ready = |entrant: &Entrant| {
            context
                .players
                .get(entrant.player)
                .is_some_and(|player| player.activity == Activity::Ready)
        };
        let mut ready: Vec<usize> =
            (0..self.entrants.len()).filter(|&index| is_ready(&self.entrants[index])).collect();
        while schedule.running() < plan.concurrency.unwrap_or(usize::MAX)
            && let Some(Fixture { number, entrants, round }) = schedule.take_among(&ready)
        {
            ready.retain(|index| !entrants.contains(index));
            entrants.into_iter().for_each(|index| self.entrants[index].absent_since = None);
            let occupants = entrants.map(|index| Occupant::Player(self.entrants[index].player));
            let mut pairing = Pairing::new(occupants, plan.game_for(round), plan.room.clone());
            pairing.fixture = Some(FixtureId { tournament: *id, number });
            pairing.is_durable |= context.settings.has_store && self.record.is_durable();
            games.start(context, pairing);
        }
    }

    fn note_absences(&mut self, context: &Context, games: &Games) {
        for entrant in &mut self.entrants {
            let is_here =
                context.players.get(entrant.player).is_some_and(|player| match player.activity {
                    Activity::Playing(game) => {
                        games.table(game).is_some_and(|table| table.fixture().is_some())
                    }
                    activity => activity == Activity::Ready,
                });
            entrant.absent_since =
                if is_here { None } else { entrant.absent_since.or(Some(context.now)) };
        }
    }

    /// Absentees lose their games only once nothing else is left to play, so they hold nobody up
    /// and have as long as possible to come back.
    fn forfeit_absentees(&mut self, context: &mut Context) {
        let Some(schedule) = self.schedule.as_ref().filter(|schedule| schedule.running() == 0)
        else {
            return;
        };
        let plan = &self.record.plan;
        let wait = plan.wait.unwrap_or(
            plan.game.turn.unwrap_or(context.settings.turn_time).clamp(WAIT[0], WAIT[1]),
        );
        let deadline_of = |entrant: &Entrant| {
            context.players.get(entrant.player).and(entrant.absent_since).map(|since| since + wait)
        };
        match schedule
            .entrants_with_games_left()
            .filter_map(|index| deadline_of(&self.entrants[index]))
            .max()
        {
            Some(deadline) if deadline > context.now => {
                context.deadlines.set(Timer::Tournament(self.record.id), deadline)
            }
            _ => {
                let reason_of = |entrant: &Entrant| {
                    let is_connected = context
                        .players
                        .get(entrant.player)
                        .is_some_and(|player| player.connection().is_some());
                    entrant
                        .absent_since
                        .map(|_| if is_connected { Reason::Timeout } else { Reason::Disconnect })
                };
                let reasons: Vec<Option<Reason>> = self.entrants.iter().map(reason_of).collect();
                self.forfeit_games_of(context, |index| reasons[index]);
            }
        }
    }

    /// Decides, unplayed, the games left to each entrant for whom there is a `reason`.
    fn forfeit_games_of(
        &mut self,
        context: &mut Context,
        reason: impl Fn(usize) -> Option<Reason>,
    ) {
        let (Some(schedule), is_durable) = (&mut self.schedule, self.record.is_durable()) else {
            return;
        };
        let TournamentRecord { id, plan, crosstable, .. } = &mut self.record;
        for Fixture { number, entrants, .. } in
            schedule.take_all(|pair| pair.into_iter().any(|index| reason(index).is_some()))
        {
            let ending = match entrants.map(&reason) {
                [Some(reason), None] => Ending::lost_by(Mark::X, reason),
                [None, Some(reason)] => Ending::lost_by(Mark::O, reason),
                [x, _] => Ending::void(x.unwrap_or(Reason::Disconnect)),
            };
            schedule.finish(number, ending, crosstable);
            let names = entrants.map(|index| crosstable.names()[index].clone());
            let heading = GameHeading { id: context.draw_id(), names, setup: plan.game.setup };
            let record = GameRecord { heading, ending, moves: Vec::new(), rated: false };
            let fixture = Some(FixtureId { tournament: *id, number });
            context.store(|| {
                StoreRequest::Save(Arc::new(FinishedGame {
                    record,
                    room: plan.room.clone(),
                    fixture,
                    is_durable,
                }))
            });
        }
    }

    /// Ends it, with places if it was played, and lets its entrants go.
    pub fn close(mut self, context: &mut Context, state: TournamentState) -> TournamentRecord {
        self.record.state = state;
        context.deadlines.cancel(Timer::Tournament(self.record.id));
        context.log(LogEvent::Tournament {
            name: self.record.name.clone(),
            state,
            entrants: self.entrants.len(),
        });
        self.save(context);
        for (index, standing) in self.record.crosstable.standings() {
            let player = self.entrants[index].player;
            if context
                .players
                .get(player)
                .is_none_or(|player| player.tournament != Some(self.record.id))
            {
                continue;
            }
            context.players[player].tournament = None;
            context.players[player].last_active = context.now;
            if context.players[player].activity == Activity::Ready {
                context.release(player);
            }
            let place = if state == TournamentState::Finished { standing.place } else { 0 };
            context.tell_for_sure(player, Event::Finished(self.record.name.clone(), place));
        }
        self.record
    }
}
