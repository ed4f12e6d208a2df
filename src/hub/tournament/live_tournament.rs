//! One unfinished tournament of any kind, from its opening or a restart to its end.

use std::time::Duration;

use super::ladder::LiveLadder;
use super::round_robin::LiveRoundRobin;
use super::saving::{Syncs, change_state, log, save};
use super::schedule::{Schedule, is_entered};
use crate::hub::context::{Context, Handled, Notice};
use crate::hub::deadlines::Timer;
use crate::hub::game::Games;
use crate::hub::ids::PlayerId;
use crate::hub::player::Transition;
use crate::model::{Ending, Name, Reason};
use crate::output::Reply;
use crate::protocol::Event;
use crate::store::api::{FinishedGame, RunningGame};
use crate::tournament::{RoundRobin, TournamentRecord, TournamentState};

/// A tournament that has not begun in this time is called off.
const TIME_TO_BEGIN: Duration = Duration::from_secs(3600);

/// Who may begin and end a tournament.
#[derive(Clone, PartialEq)]
pub enum Host {
    Account(Name),
    Guest(PlayerId),
}

impl Host {
    pub fn of(context: &Context, player: PlayerId) -> Host {
        context.players[player].account().cloned().map_or(Host::Guest(player), Host::Account)
    }
}

pub struct LiveTournament {
    record: TournamentRecord,
    /// `None` once they have gone for good.
    host: Option<Host>,
    schedule: Box<dyn Schedule>,
    syncs: Syncs,
}

impl LiveTournament {
    pub fn open(context: &mut Context, mut record: TournamentRecord, host: Host) -> LiveTournament {
        if record.plan.is_ladder() {
            record.state = TournamentState::Running;
        }
        let mut tournament = LiveTournament::of(context, record, &[]);
        tournament.set_host(context, Some(host));
        log(&tournament.record, context);
        tournament
    }

    /// Takes one up after a restart, as far as it was among accounts. `endings` are those of its
    /// stored games, by the numbers of their fixtures.
    pub fn restored(
        context: &mut Context,
        mut record: TournamentRecord,
        endings: Vec<(usize, Ending)>,
        running: &[&RunningGame],
    ) -> Option<LiveTournament> {
        let mut results = RoundRobin::results_of(&record.plan, record.results.entrants(), endings);
        if record.is_durable() || (record.state == TournamentState::Open && record.host.is_some()) {
            record.results = results;
            context.notify(Notice::EntrantChanged(record.id));
            return Some(LiveTournament::of(context, record, running));
        }

        // After a crash its games are newer than its totals; but a guest's may have been pruned.
        RoundRobin::new(&record.plan, &results).forfeit(&record.departures.forfeits, &mut results);
        if results.games() >= record.games_played() {
            record.results = results;
        }
        let withdrawn = record.departures.withdrawn.iter();
        let gone: Vec<_> =
            withdrawn.filter_map(|&index| record.results.entrants().get(index)).collect();
        for name in record.accounts.iter().filter(|name| !gone.contains(name)) {
            let player = context.await_account(name);
            tell_end(context, player, &record, 0);
        }
        change_state(&mut record, context, TournamentState::Abandoned);
        None
    }

    fn of(
        context: &mut Context,
        mut record: TournamentRecord,
        running: &[&RunningGame],
    ) -> LiveTournament {
        if record.state == TournamentState::Open {
            let age = record
                .opened_millis
                .map_or(0, |opened| context.date_millis().saturating_sub(opened));
            let left = TIME_TO_BEGIN.saturating_sub(Duration::from_millis(age.max(0) as u64));
            context.deadlines.set(Timer::Tournament(record.id), context.now + left);
        }
        let schedule: Box<dyn Schedule> = if record.plan.is_ladder() {
            Box::new(LiveLadder::open(&mut record, context, running))
        } else {
            Box::new(LiveRoundRobin::restored(&mut record, context, running))
        };
        LiveTournament {
            host: record.host.clone().map(Host::Account),
            record,
            schedule,
            syncs: Syncs::default(),
        }
    }

    pub fn record(&self) -> &TournamentRecord {
        &self.record
    }

    pub fn is_open(&self) -> bool {
        self.record.state == TournamentState::Open
    }

    /// Whether it waits only for its last results and its end to be saved.
    pub fn is_ending(&self) -> bool {
        self.record.is_ending || self.record.is_over()
    }

    pub fn is_syncing(&self) -> bool {
        !self.syncs.is_empty()
    }

    /// Answers a command that has changed it. Any game that the command ends must end after this.
    pub fn accept(&mut self, context: &mut Context, player: PlayerId, reply: Reply) {
        self.syncs.accept(context, self.record.id, player, reply);
    }

    pub fn take_sync(&mut self, context: &mut Context) {
        self.syncs.take_answer(context);
        context.notify(Notice::EntrantChanged(self.record.id));
    }

    pub fn holds_entrants(&self) -> bool {
        self.schedule.holds_entrants()
    }

    pub fn is_hosted_by(&self, host: &Host) -> bool {
        self.host.as_ref() == Some(host)
    }

    /// With no host, one that only its host could have begun is called off.
    pub fn set_host(&mut self, context: &mut Context, host: Option<Host>) {
        self.record.host =
            if let Some(Host::Account(name)) = &host { Some(name.clone()) } else { None };
        self.host = host;
        save(&self.record, context);
        if self.host.is_none() && self.is_open() && self.record.plan.players.is_none() {
            self.end(context);
        }
    }

    /// Takes a removed account off a ladder's table.
    pub fn remove_row(&mut self, name: &Name) {
        self.record.ladder.rows.remove(name);
    }

    pub fn ensure_admits(&self, context: &Context, player: PlayerId) -> Handled {
        self.schedule.ensure_admits(&self.record, context, player)
    }

    pub fn enter(&mut self, context: &mut Context, player: PlayerId) {
        self.schedule.enter(&mut self.record, context, player);
    }

    pub fn begin(&mut self, context: &mut Context) {
        self.schedule.begin(&mut self.record, context);
    }

    /// Lets an entrant go, who forfeits for this `reason` the games that they have not begun.
    pub fn let_go(&mut self, context: &mut Context, player: PlayerId, reason: Reason) {
        context.transition(player, Transition::LeaveTournament);
        if !self.record.is_over() {
            self.schedule.withdraw(&mut self.record, context, player, reason);
        }
    }

    /// Has its games called off, before a restart or after it. It is over once their results are out.
    pub fn end(&mut self, context: &mut Context) {
        if !self.is_ending() {
            self.record.is_ending = true;
            save(&self.record, context);
            context.notify(Notice::EntrantChanged(self.record.id));
        }
    }

    pub fn count(&mut self, context: &mut Context, game: &FinishedGame, is_rated: bool) {
        self.schedule.count(&mut self.record, context, game, is_rated);
    }

    /// Starts the games that can start, and notes its end when that has come.
    pub fn advance(&mut self, context: &mut Context, games: &mut Games) {
        if self.record.is_ending {
            for id in self.schedule.running_games() {
                games.abort(context, id);
            }
        } else if !self.record.is_over() && !self.syncs.has_beginning() {
            self.schedule.advance(&mut self.record, context, games);
        }

        let LiveTournament { record, schedule, syncs, .. } = self;
        let is_complete = schedule.is_complete(record);
        let has_ended = is_complete || (record.is_ending && schedule.running_games().is_empty());
        if has_ended && !record.is_over() {
            // A restart would take it up again, so nobody is told of its end before the disk is.
            let outlives_restart = record.is_durable() || record.host.is_some();
            let is_whole = record.plan.is_ladder() || is_complete;
            let state =
                if is_whole { TournamentState::Finished } else { TournamentState::Abandoned };
            change_state(record, context, state);
            if outlives_restart && context.settings.has_store {
                syncs.request(context, record.id);
            }
        }
    }

    /// Lets the entrants of one that is over go, with their places if any game has counted.
    pub fn close(self, context: &mut Context) -> TournamentRecord {
        let LiveTournament { record, schedule, .. } = self;
        let standings = if record.games_played() > 0 { record.standings() } else { Vec::new() };
        for (player, name) in schedule.entrants(&record) {
            if is_entered(context, player, record.id) {
                context.transition(player, Transition::LeaveTournament);
                let place = standings
                    .iter()
                    .find(|standing| standing.name == name)
                    .map_or(0, |standing| standing.place);
                tell_end(context, player, &record, place);
            }
        }
        record.with_totals_only()
    }

    /// Saves it as it stands, for the next start.
    pub fn suspend(self, context: &mut Context) {
        context.deadlines.cancel(Timer::Tournament(self.record.id));
        save(&self.record, context);
    }
}

fn tell_end(context: &mut Context, player: PlayerId, record: &TournamentRecord, place: usize) {
    context
        .tell_for_sure(player, Event::Finished { name: record.name.clone(), place, missed: false });
}
