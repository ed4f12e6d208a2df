//! One tournament: its entrants, and the starting and forfeiting of its games.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use crate::hub::Moment;
use crate::hub::context::{Phase, Stage};
use crate::hub::deadlines::Timer;
use crate::hub::effect::Fact;
use crate::hub::game::{Games, Occupant, Pairing};
use crate::hub::ids::PlayerId;
use crate::hub::player::Activity;
use crate::model::{Ending, GameHeading, GameRecord, Reason};
use crate::protocol::Event;
use crate::rules::Mark;
use crate::store::api::{FinishedGame, Order};
use crate::tournament::{Bout, Fixture, RoundRobin, Scoreboard, TournamentRecord, TournamentState};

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
    /// In the order of the scoreboard.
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

    pub fn admit(&mut self, stage: &mut Stage, player: PlayerId) {
        stage.players[player].tournament = Some(self.record.id);
        self.entrants.push(Entrant { player, absent_since: None });
        self.list_entrants(stage);
    }

    /// Until it begins, drops the entrants who have gone or chosen something else.
    pub fn list_entrants(&mut self, stage: &Stage) -> bool {
        let (id, before) = (self.record.id, self.entrants.len());
        self.entrants.retain(|entrant| {
            stage.players.get(entrant.player).is_some_and(|player| player.tournament == Some(id))
        });
        if self.entrants.len() == self.record.scoreboard.names().len()
            && self.entrants.len() == before
        {
            return false;
        }
        let players = || self.entrants.iter().map(|entrant| &stage.players[entrant.player]);
        self.record.scoreboard =
            Scoreboard::new(players().map(|player| player.name().clone()).collect());
        self.record.accounts = players().filter_map(|player| player.account().cloned()).collect();
        true
    }

    pub fn save(&self, stage: &mut Stage) {
        stage.store(|| Order::Tournament(Box::new(self.record.clone())));
    }

    pub fn begin(&mut self, stage: &mut Stage) {
        self.record.state = TournamentState::Running;
        self.schedule = Some(RoundRobin::new(self.entrants.len(), self.record.plan.games));
        stage.deadlines.cancel(Timer::Tournament(self.record.id));
        stage.stirred.push(self.record.id);
        stage.log(Fact::Tournament {
            name: self.record.name.clone(),
            state: self.record.state,
            entrants: self.entrants.len(),
        });
        self.save(stage);
    }

    /// Takes up a schedule again after a restart. Entrants have as long to return as players do.
    pub fn resume(&mut self, stage: &mut Stage, results: &[(usize, Ending)], running: &[usize]) {
        self.begin(stage);
        self.entrants.iter_mut().for_each(|entrant| {
            entrant.absent_since = Some(stage.now + stage.settings.return_time)
        });
        let Some(schedule) = &mut self.schedule else { return };
        schedule.replay(results, &mut self.record.scoreboard);
        for &number in running {
            schedule.take(number);
        }
    }

    pub fn count_result(&mut self, stage: &mut Stage, number: usize, game: &GameRecord) {
        // A game that shutdown called off says nothing about its players.
        let Some(schedule) =
            self.schedule.as_mut().filter(|_| game.ending.reason != Reason::Shutdown)
        else {
            return;
        };
        let bout = schedule.finish(number, game.ending, &mut self.record.scoreboard);
        let plies =
            game.moves.len().saturating_sub(self.record.plan.game_for(bout.round).opening.len());
        if let Some(silent) = schedule.note_silence(bout, game.ending, plies) {
            self.forfeit_games_of(stage, |entrant| (entrant == silent).then_some(Reason::Timeout));
        }
    }

    /// Starts what can start, and tells whether every game has now been decided.
    pub fn advance(&mut self, stage: &mut Stage, games: &mut Games) -> bool {
        if stage.phase == Phase::Open {
            self.start_games(stage, games);
            self.note_absences(stage, games);
            self.forfeit_absentees(stage);
        }
        self.schedule.as_ref().is_some_and(RoundRobin::is_finished)
    }

    fn start_games(&mut self, stage: &mut Stage, games: &mut Games) {
        let (Some(schedule), TournamentRecord { id, plan, .. }) =
            (&mut self.schedule, &self.record)
        else {
            return;
        };
        let is_ready = |entrant: &Entrant| {
            stage
                .players
                .get(entrant.player)
                .is_some_and(|player| player.activity == Activity::Ready)
        };
        let mut ready: Vec<usize> =
            (0..self.entrants.len()).filter(|&index| is_ready(&self.entrants[index])).collect();
        while schedule.running() < plan.concurrency.unwrap_or(usize::MAX)
            && let Some(Bout { number, entrants, round }) = schedule.take_among(&ready)
        {
            ready.retain(|index| !entrants.contains(index));
            entrants.into_iter().for_each(|index| self.entrants[index].absent_since = None);
            let occupants = entrants.map(|index| Occupant::Player(self.entrants[index].player));
            let mut pairing = Pairing::new(occupants, plan.game_for(round), plan.room.clone());
            pairing.fixture = Some(Fixture { tournament: *id, number });
            pairing.is_durable |= stage.settings.has_store && self.record.is_kept();
            games.start(stage, pairing);
        }
    }

    fn note_absences(&mut self, stage: &Stage, games: &Games) {
        for entrant in &mut self.entrants {
            let is_here =
                stage.players.get(entrant.player).is_some_and(|player| match player.activity {
                    Activity::Playing(game) => {
                        games.table(game).is_some_and(|table| table.fixture().is_some())
                    }
                    activity => activity == Activity::Ready,
                });
            entrant.absent_since =
                if is_here { None } else { entrant.absent_since.or(Some(stage.now)) };
        }
    }

    /// Absentees lose their games only once nothing else is left to play, so they hold nobody up
    /// and have as long as possible to come back.
    fn forfeit_absentees(&mut self, stage: &mut Stage) {
        let Some(schedule) = self.schedule.as_ref().filter(|schedule| schedule.running() == 0)
        else {
            return;
        };
        let plan = &self.record.plan;
        let wait = plan
            .wait
            .unwrap_or(plan.game.turn.unwrap_or(stage.settings.turn_time).clamp(WAIT[0], WAIT[1]));
        let deadline_of = |entrant: &Entrant| {
            stage.players.get(entrant.player).and(entrant.absent_since).map(|since| since + wait)
        };
        match schedule
            .entrants_with_games_left()
            .filter_map(|index| deadline_of(&self.entrants[index]))
            .max()
        {
            Some(deadline) if deadline > stage.now => {
                stage.deadlines.set(Timer::Tournament(self.record.id), deadline)
            }
            _ => {
                let reason_of = |entrant: &Entrant| {
                    let is_connected = stage
                        .players
                        .get(entrant.player)
                        .is_some_and(|player| player.connection().is_some());
                    entrant
                        .absent_since
                        .map(|_| if is_connected { Reason::Timeout } else { Reason::Disconnect })
                };
                let reasons: Vec<Option<Reason>> = self.entrants.iter().map(reason_of).collect();
                self.forfeit_games_of(stage, |index| reasons[index]);
            }
        }
    }

    /// Decides, unplayed, the games left to each entrant for whom there is a `reason`.
    fn forfeit_games_of(&mut self, stage: &mut Stage, reason: impl Fn(usize) -> Option<Reason>) {
        let (Some(schedule), is_kept) = (&mut self.schedule, self.record.is_kept()) else { return };
        let TournamentRecord { id, plan, scoreboard, .. } = &mut self.record;
        for Bout { number, entrants, .. } in
            schedule.take_all(|pair| pair.into_iter().any(|index| reason(index).is_some()))
        {
            let ending = match entrants.map(&reason) {
                [Some(reason), None] => Ending::lost_by(Mark::X, reason),
                [None, Some(reason)] => Ending::lost_by(Mark::O, reason),
                [x, _] => Ending::void(x.unwrap_or(Reason::Disconnect)),
            };
            schedule.finish(number, ending, scoreboard);
            let names = entrants.map(|index| scoreboard.names()[index].clone());
            let heading = GameHeading { id: stage.draw_id(), names, setup: plan.game.setup };
            let record = GameRecord { heading, ending, moves: Vec::new(), rated: false };
            let fixture = Some(Fixture { tournament: *id, number });
            stage.store(|| {
                Order::Save(Arc::new(FinishedGame {
                    record,
                    room: plan.room.clone(),
                    fixture,
                    is_kept,
                }))
            });
        }
    }

    /// Ends it, with places if it was played, and lets its entrants go.
    pub fn close(mut self, stage: &mut Stage, state: TournamentState) -> TournamentRecord {
        self.record.state = state;
        stage.deadlines.cancel(Timer::Tournament(self.record.id));
        stage.log(Fact::Tournament {
            name: self.record.name.clone(),
            state,
            entrants: self.entrants.len(),
        });
        self.save(stage);
        for (index, standing) in self.record.scoreboard.standings() {
            let player = self.entrants[index].player;
            if stage
                .players
                .get(player)
                .is_none_or(|player| player.tournament != Some(self.record.id))
            {
                continue;
            }
            stage.players[player].tournament = None;
            stage.players[player].last_active = stage.now;
            if stage.players[player].activity == Activity::Ready {
                stage.release(player);
            }
            let place = if state == TournamentState::Finished { standing.place } else { 0 };
            stage.tell_for_sure(player, Event::Finished(self.record.name.clone(), place));
        }
        self.record
    }
}
