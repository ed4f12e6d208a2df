//! One unfinished tournament of any kind, from its opening or a restart to its end.

use std::collections::HashMap;
use std::time::Duration;

use super::entrant::is_entered;
use super::ladder::LiveLadder;
use super::live_schedule::{LiveSchedule, replay};
use super::saving::{Syncs, change_state, log, save};
use crate::hub::context::{Context, Handled, Notice};
use crate::hub::deadlines::Timer;
use crate::hub::game::Games;
use crate::hub::ids::PlayerId;
use crate::hub::player::{Players, Transition};
use crate::model::{Ending, EntrantStatus, Name, Reason, TournamentKind};
use crate::output::{Outlook, Reply, Viewpoint};
use crate::protocol::Event;
use crate::store::api::{FinishedGame, RunningGame};
use crate::tournament::{EndCause, Stage, TournamentRecord, TournamentState};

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

/// The part of a tournament that admits its entrants and starts its games.
enum Director {
    Schedule(Box<LiveSchedule>),
    Ladder(LiveLadder),
}

pub struct LiveTournament {
    record: TournamentRecord,
    /// `None` once the host has gone for good.
    host: Option<Host>,
    director: Director,
    syncs: Syncs,
}

impl LiveTournament {
    /// Opens a new tournament.
    pub fn open(context: &mut Context, record: TournamentRecord, host: Host) -> LiveTournament {
        let mut tournament = LiveTournament::of(context, record, &[], &[]);
        tournament.set_host(context, Some(host));
        log(&tournament.record, context);
        tournament
    }

    /// Takes a tournament up after a restart, or abandons it if it had guests. `endings` are those of
    /// its stored games, sorted by fixture number.
    pub fn restored(
        context: &mut Context,
        mut record: TournamentRecord,
        endings: &[(usize, Ending)],
        running: &[&RunningGame],
    ) -> Option<LiveTournament> {
        if record.is_durable() || (record.state == TournamentState::Open && record.host.is_some()) {
            context.notify(Notice::EntrantChanged(record.id));
            return Some(LiveTournament::of(context, record, endings, running));
        }

        if let TournamentKind::Scheduled(plan) = record.plan.kind {
            // After a crash the games are newer than the totals, but a guest's may have been pruned.
            let totals = record.results.clone();
            replay(plan, &mut record, endings, &[]);
            if record.results.games() < totals.games() {
                record.results = totals;
            }
        }
        let withdrawn = record.departures.withdrawn.iter();
        let gone: Vec<_> =
            withdrawn.filter_map(|&index| record.results.entrants().get(index)).collect();
        for name in record.accounts.iter().filter(|name| !gone.contains(name)) {
            let player = context.await_account(name);
            tell_end(context, player, &record, 0);
        }
        record.end_cause.get_or_insert(EndCause::Restart);
        change_state(&mut record, context, TournamentState::Abandoned);
        None
    }

    fn of(
        context: &mut Context,
        mut record: TournamentRecord,
        endings: &[(usize, Ending)],
        running: &[&RunningGame],
    ) -> LiveTournament {
        let director = match record.plan.kind {
            TournamentKind::Scheduled(plan) => {
                let live = LiveSchedule::open(plan, &mut record, context, endings, running);
                Director::Schedule(Box::new(live))
            }
            TournamentKind::Ladder(_) => {
                Director::Ladder(LiveLadder::open(&mut record, context, running))
            }
        };
        if record.state == TournamentState::Open {
            let age = record
                .opened_millis
                .map_or(0, |opened| context.date_millis().saturating_sub(opened));
            let left = TIME_TO_BEGIN.saturating_sub(Duration::from_millis(age.max(0) as u64));
            context.deadlines.set(Timer::Tournament(record.id), context.now + left);
        }
        LiveTournament {
            host: record.host.clone().map(Host::Account),
            record,
            director,
            syncs: Syncs::default(),
        }
    }

    pub fn record(&self) -> &TournamentRecord {
        &self.record
    }

    pub fn is_open(&self) -> bool {
        self.record.state == TournamentState::Open
    }

    /// Whether the tournament waits only for its last results and its end to be saved.
    pub fn is_ending(&self) -> bool {
        self.record.is_ending || self.record.is_over()
    }

    pub fn is_syncing(&self) -> bool {
        !self.syncs.is_empty()
    }

    /// Answers a command that has changed the tournament. Any game that the command ends must end after this.
    pub fn accept(&mut self, context: &mut Context, player: PlayerId, reply: Reply) {
        self.syncs.accept(context, self.record.id, player, reply);
    }

    pub fn take_sync(&mut self, context: &mut Context) {
        self.syncs.take_answer(context);
        context.notify(Notice::EntrantChanged(self.record.id));
    }

    pub fn take_stage(&mut self, context: &mut Context, stage: Stage) {
        let is_ending = self.is_ending();
        match &mut self.director {
            Director::Schedule(live) if !is_ending => {
                live.take_stage(&mut self.record, context, stage)
            }
            Director::Schedule(_) | Director::Ladder(_) => {}
        }
        context.notify(Notice::EntrantChanged(self.record.id));
    }

    /// What an entrant who has no game is waiting for.
    pub fn outlook_of(&self, player: PlayerId) -> Outlook {
        match &self.director {
            Director::Schedule(live) => live.outlook_of(&self.record, player),
            Director::Ladder(_) => Outlook::Game,
        }
    }

    /// What the tournament is to this player.
    pub fn viewpoint_of(&self, context: &Context, player: PlayerId) -> Viewpoint {
        let viewpoint = match &self.director {
            Director::Schedule(live) => live.viewpoint_of(&self.record, context, player),
            Director::Ladder(_) => {
                let entrant = (context.players[player].name().clone(), Outlook::Game);
                let entrant = is_entered(context, player, self.record.id).then_some(entrant);
                Viewpoint { entrant, ..Viewpoint::default() }
            }
        };
        Viewpoint { is_host: self.is_hosted_by(&Host::of(context, player)), ..viewpoint }
    }

    /// What each entrant is doing.
    pub fn statuses(&self, players: &Players) -> HashMap<Name, EntrantStatus> {
        HashMap::from_iter(match &self.director {
            Director::Schedule(live) => live.statuses(&self.record, players),
            Director::Ladder(live) => live.statuses(&self.record, players),
        })
    }

    /// The entrant of this name, unless they have left. A guest who has gone for good has an id that names nobody.
    pub fn entrant_named(&self, name: &Name) -> Option<PlayerId> {
        let entrants = match &self.director {
            Director::Schedule(live) => live.entrants(&self.record),
            Director::Ladder(live) => live.entrants(),
        };
        let index = entrants.iter().position(|(_, other)| other == name)?;
        (!self.record.departures.withdrawn.contains(&index)).then_some(entrants[index].0)
    }

    /// Whether entrants stay in the tournament when they go away or choose something else.
    pub fn holds_entrants(&self) -> bool {
        match &self.director {
            Director::Schedule(live) => live.has_begun(),
            Director::Ladder(_) => false,
        }
    }

    pub fn is_hosted_by(&self, host: &Host) -> bool {
        self.host.as_ref() == Some(host)
    }

    /// Changes the host. With no host, a tournament that only a host could begin is called off.
    pub fn set_host(&mut self, context: &mut Context, host: Option<Host>) {
        self.record.host =
            if let Some(Host::Account(name)) = &host { Some(name.clone()) } else { None };
        self.host = host;
        save(&self.record, context);
        if let TournamentKind::Scheduled(plan) = self.record.plan.kind
            && plan.players.is_none()
            && self.host.is_none()
            && self.is_open()
        {
            self.end(context, EndCause::Expired);
        }
    }

    /// Takes a removed account off a ladder's table.
    pub fn remove_row(&mut self, name: &Name) {
        self.record.ladder.rows.remove(name);
    }

    pub fn ensure_admits(&self, context: &Context, player: PlayerId) -> Handled {
        match &self.director {
            Director::Schedule(live) => live.ensure_admits(&self.record, context, player),
            Director::Ladder(live) => live.ensure_admits(&self.record, context, player),
        }
    }

    pub fn enter(&mut self, context: &mut Context, player: PlayerId) {
        match &mut self.director {
            Director::Schedule(live) => live.enter(&mut self.record, context, player),
            Director::Ladder(live) => live.enter(&mut self.record, context, player),
        }
    }

    pub fn begin(&mut self, context: &mut Context) {
        match &mut self.director {
            Director::Schedule(live) => live.begin(&mut self.record, context),
            Director::Ladder(_) => {}
        }
    }

    /// Lets an entrant go, who forfeits for this `reason` the games that they have not begun.
    pub fn let_go(&mut self, context: &mut Context, player: PlayerId, reason: Reason) {
        if is_entered(context, player, self.record.id) {
            context.transition(player, Transition::LeaveTournament);
        }
        match &mut self.director {
            Director::Schedule(live) if !self.record.is_over() => {
                live.withdraw(&mut self.record, context, player, reason)
            }
            Director::Schedule(_) | Director::Ladder(_) => {}
        }
    }

    /// Has the running games called off. The tournament is over once their results are out.
    pub fn end(&mut self, context: &mut Context, cause: EndCause) {
        if !self.is_ending() {
            (self.record.is_ending, self.record.end_cause) = (true, Some(cause));
            save(&self.record, context);
            context.notify(Notice::EntrantChanged(self.record.id));
        }
    }

    pub fn count(&mut self, context: &mut Context, game: &FinishedGame, is_rated: bool) {
        match &mut self.director {
            Director::Schedule(live) => live.count(&mut self.record, context, &game.record),
            Director::Ladder(live) => live.count(&mut self.record, game, is_rated),
        }
    }

    /// Starts the games that can start, and notes its end when that has come.
    pub fn advance(&mut self, context: &mut Context, games: &mut Games) {
        let LiveTournament { record, director, syncs, .. } = self;
        let mut has_ended = false;
        if record.is_ending {
            let running = match director {
                Director::Schedule(live) => live.running_games(),
                Director::Ladder(live) => live.running_games(),
            };
            has_ended = running.is_empty();
            for id in running {
                games.abort(context, id);
            }
        } else if !record.is_over() && !syncs.has_beginning() {
            match director {
                Director::Schedule(live) => live.advance(record, context, games),
                Director::Ladder(live) => live.advance(record, context, games),
            }
        }

        let (has_ended, state) = match director {
            Director::Schedule(live) if live.is_complete(record) => {
                (true, TournamentState::Finished)
            }
            Director::Schedule(_) => (has_ended, TournamentState::Abandoned),
            Director::Ladder(_) => (has_ended, TournamentState::Finished),
        };
        if has_ended && !record.is_over() {
            // A restart would take it up again, so nobody is told of its end before the disk is.
            let outlives_restart = record.is_durable() || record.host.is_some();
            change_state(record, context, state);
            if outlives_restart && context.settings.has_store {
                syncs.request(context, record.id);
            }
        }
    }

    /// Lets the entrants of a tournament that is over go, with their places if any game has counted.
    pub fn close(self, context: &mut Context) -> TournamentRecord {
        let LiveTournament { record, director, .. } = self;
        let standings = if record.games_played() > 0 { record.standings() } else { Vec::new() };
        let entrants = match director {
            Director::Schedule(live) => live.entrants(&record),
            Director::Ladder(live) => live.entrants(),
        };
        for (player, name) in entrants {
            if is_entered(context, player, record.id) {
                context.transition(player, Transition::LeaveTournament);
                let place = standings
                    .iter()
                    .find(|standing| standing.name == name)
                    .map_or(0, |standing| standing.place);
                tell_end(context, player, &record, place);
            }
        }
        record
    }

    /// Saves the tournament as it stands, for the next start.
    pub fn suspend(self, context: &mut Context) {
        context.deadlines.cancel(Timer::Tournament(self.record.id));
        save(&self.record, context);
    }
}

fn tell_end(context: &mut Context, player: PlayerId, record: &TournamentRecord, place: usize) {
    context.tell_for_sure(
        player,
        Event::Finished { name: record.name.clone(), place, missed: false, removed: false },
    );
}
