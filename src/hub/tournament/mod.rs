//! Hosted tournaments: `HOST`, `ENTER`, `BEGIN` and `STANDINGS`, and taking one up after a restart.

mod entrant;
mod live_tournament;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use self::live_tournament::{Host, LiveTournament};
use super::context::{Context, Handled, Notice, refuse};
use super::deadlines::Timer;
use super::game::Games;
use super::ids::PlayerId;
use super::player::{Choice, State, Transition};
use crate::model::{Ending, Name, TournamentPlan};
use crate::protocol::output::Note;
use crate::protocol::{ErrorCode, Event, Progress, Refusal, Reply, Verb};
use crate::store::api::{RunningGame, StoreRequest};
use crate::tournament::{FixtureId, RoundRobin, TournamentId, TournamentRecord, TournamentState};

const MAX_UNFINISHED: usize = 100;
const MAX_UNFINISHED_PER_ADDRESS: usize = 20;
/// A tournament that has not begun in this time is called off.
const TIME_TO_BEGIN: Duration = Duration::from_secs(3600);
/// How many finished ones are remembered without the store.
const RECENT: usize = 20;

#[derive(Default)]
pub struct Tournaments {
    unfinished: BTreeMap<TournamentId, LiveTournament>,
    recent: VecDeque<TournamentRecord>,
}

fn no_such_tournament() -> Refusal {
    let text = "No such tournament is under way. HOST opens one, and PLAY finds a game.";
    Refusal::new(ErrorCode::NotFound, text)
}

/// Answers `STANDINGS` with what was found.
pub fn show_standings(
    context: &mut Context,
    player: PlayerId,
    found: Option<&TournamentRecord>,
) -> Handled {
    let record = found.ok_or_else(no_such_tournament)?;
    for (_, standing) in record.results.crosstable().standings() {
        context.tell(player, Event::Standing(Box::new(standing)));
    }
    let progress = Progress {
        name: record.name.clone(),
        state: record.state,
        played: record.games_played(),
        games: record.games_planned(),
    };
    context.accept(player, Reply::Standings(Box::new(progress)));
    Ok(())
}

impl Tournaments {
    /// The unfinished ones and then the latest finished ones, newest first.
    pub fn records(&self) -> impl Iterator<Item = &TournamentRecord> {
        self.unfinished.values().rev().map(LiveTournament::record).chain(&self.recent)
    }

    /// Remembers a tournament that is played elsewhere, in place of what was known of it.
    pub fn remember(&mut self, record: TournamentRecord) {
        self.recent.retain(|known| known.id != record.id);
        self.recent.truncate(RECENT - 1);
        self.recent.push_front(record);
    }

    pub fn find(&self, name: &Name) -> Option<&TournamentRecord> {
        self.records().find(|record| record.name == *name)
    }

    /// Whether a tournament is waiting for this player to begin it.
    pub fn awaits_host(&self, player: PlayerId) -> bool {
        let mut open = self.unfinished.values().filter(|tournament| !tournament.has_begun());
        open.any(|tournament| tournament.host().is_some_and(|host| host.player == player))
    }

    /// Refuses to let a host become another player, who could not begin what they have opened.
    pub fn ensure_not_hosting(&self, player: PlayerId) -> Handled {
        if self.awaits_host(player) {
            return refuse(
                ErrorCode::Denied,
                "You host a tournament. BEGIN it first, or use another connection.",
            );
        }
        Ok(())
    }

    pub fn ensure_may_host(
        &self,
        context: &Context,
        player: PlayerId,
        name: &Name,
        plan: &TournamentPlan,
    ) -> Handled {
        context.ensure_open()?;
        if plan.game.rated {
            context.ensure_store()?;
        }
        if self.named(name).is_ok() {
            return refuse(
                ErrorCode::NameTaken,
                format!("{name} is under way. ENTER it, or pick another name."),
            );
        }
        let key = Host::of(context, player).map(|host| host.rate_limit_key);
        let hosts = self.unfinished.values().filter_map(LiveTournament::host);
        let from_there = hosts.filter(|host| Some(host.rate_limit_key) == key).count();
        if self.unfinished.len() >= MAX_UNFINISHED || from_there >= MAX_UNFINISHED_PER_ADDRESS {
            let text = format!(
                "Up to {MAX_UNFINISHED} tournaments may be open, {MAX_UNFINISHED_PER_ADDRESS} from one address. Try later."
            );
            return refuse(ErrorCode::Limit, text);
        }
        Ok(())
    }

    pub fn host(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        name: Name,
        plan: TournamentPlan,
    ) {
        let id = context.draw_id();
        let record =
            TournamentRecord::new(id, name, plan, context.players[player].account().cloned());
        let tournament = LiveTournament::new(record, Host::of(context, player));
        tournament.save(context);
        context.deadlines.set(Timer::Tournament(id), context.now + TIME_TO_BEGIN);
        self.unfinished.insert(id, tournament);
    }

    /// The tournament of this name, if the player is in it or may enter it.
    pub fn check_entry(
        &self,
        context: &Context,
        player: PlayerId,
        name: &Name,
    ) -> Result<TournamentId, Refusal> {
        let tournament = self.named(name)?;
        let TournamentRecord { id, plan, results, .. } = tournament.record();
        let entered = self.entered_by(context, player);
        if entered.is_some_and(|entered| entered.record().id == *id) {
            return Ok(*id);
        }
        if entered.is_some_and(LiveTournament::has_begun) {
            context.ensure_not_entrant(player)?;
        }
        if tournament.has_begun() {
            return refuse(
                ErrorCode::Denied,
                "It has begun. An entrant comes back with LOGIN or RESUME.",
            );
        }
        if !plan.has_room_for(results.entrants().len() + 1) {
            return refuse(
                ErrorCode::Limit,
                "It is full: up to 200 entrants and 100000 games. HOST another.",
            );
        }
        if plan.game.rated {
            context.ensure_may_be_rated(player)?;
        }
        Ok(*id)
    }

    /// Asks for an idle player's next game in a tournament, entering them if need be.
    pub fn enter(
        &mut self,
        context: &mut Context,
        games: &mut Games,
        player: PlayerId,
        id: TournamentId,
    ) {
        let Some(tournament) = self.unfinished.get_mut(&id) else { return };
        let name = tournament.record().name.clone();
        let is_new = context.players[player].tournament() != Some(id);
        context.players[player].remember_choice(Choice::of_tournament(name.clone()));
        context.transition(player, Transition::AskForGame(id));
        if is_new {
            tournament.admit(context, player);
        }

        self.advance(context, games, id);
        if context.players[player].state() == State::Ready(id) {
            context.tell(player, Event::Waiting);
            context.note(player, || Note::Entered { tournament: name });
        }
    }

    /// Takes a player out of their tournament, if it has not begun.
    pub fn withdraw(&self, context: &mut Context, player: PlayerId) {
        if self.entered_by(context, player).is_some_and(|tournament| !tournament.has_begun()) {
            context.transition(player, Transition::LeaveTournament);
        }
    }

    pub fn begin(&mut self, context: &mut Context, player: PlayerId, name: &Name) -> Handled {
        context.ensure_open()?;
        let tournament = self.named(name)?;
        let record = tournament.record();
        let is_host = match &record.host {
            Some(account) => context.players[player].account() == Some(account),
            None => tournament.host().is_some_and(|host| host.player == player),
        };
        if !is_host {
            return refuse(
                ErrorCode::Denied,
                "Only its host begins a tournament. ENTER it, and wait.",
            );
        }
        if tournament.has_begun() {
            return refuse(ErrorCode::Denied, "It has begun already. STANDINGS shows how it goes.");
        }
        if record.results.entrants().len() < 2 {
            return refuse(ErrorCode::Denied, "It needs two entrants. Wait for them to ENTER.");
        }
        context.accept(player, Reply::Done(Verb::Begin));
        let id = record.id;
        if let Some(tournament) = self.unfinished.get_mut(&id) {
            tournament.begin(context);
        }
        Ok(())
    }

    /// Counts every result, and then moves on each tournament that has had news.
    pub fn take_notices(&mut self, context: &mut Context, games: &mut Games, notices: &[Notice]) {
        let mut changed = BTreeSet::new();
        for notice in notices {
            match notice {
                Notice::EntrantChanged(id) => {
                    changed.insert(*id);
                }
                Notice::OpponentChanged(_) => {}
                Notice::FixtureEnded(game) => {
                    if let Some(FixtureId { tournament: id, number }) = game.fixture
                        && let Some(tournament) = self.unfinished.get_mut(&id)
                    {
                        tournament.count_result(context, number, &game.record);
                        changed.insert(id);
                    }
                }
            }
        }
        for id in changed {
            self.advance(context, games, id);
        }
    }

    pub fn check_timer(&mut self, context: &mut Context, id: TournamentId) {
        if self.unfinished.get(&id).is_some_and(LiveTournament::has_begun) {
            context.notify(Notice::EntrantChanged(id));
        } else {
            self.close(context, id, TournamentState::Abandoned);
        }
    }

    /// Saves the standings as they are, and lets go of every tournament.
    pub fn suspend_all(&mut self, context: &mut Context) {
        for (id, tournament) in std::mem::take(&mut self.unfinished) {
            context.deadlines.cancel(Timer::Tournament(id));
            tournament.save(context);
        }
    }

    /// Takes up a tournament from before a restart, as far as it was among accounts. `endings` are
    /// those of its stored games, and `running` are all the games that go on.
    pub fn restore(
        &mut self,
        context: &mut Context,
        mut record: TournamentRecord,
        endings: Vec<(usize, Ending)>,
        running: &[RunningGame],
    ) {
        // After a crash its games are newer than its totals; but a guest's may have been pruned.
        let results = RoundRobin::results_of(&record.plan, record.results.entrants(), endings);
        if record.is_durable() || results.list().len() >= record.games_played() {
            record.results = results;
        }

        let id = record.id;
        let is_open = record.state == TournamentState::Open;
        if is_open && record.host.is_some() {
            context.deadlines.set(Timer::Tournament(id), context.now + TIME_TO_BEGIN);
        } else if !record.is_durable() {
            return abandon(context, record);
        }
        let fixtures = running.iter().filter_map(|game| game.fixture);
        let numbers =
            fixtures.filter(|fixture| fixture.tournament == id).map(|fixture| fixture.number);
        self.unfinished.insert(id, LiveTournament::restored(context, record, numbers));
    }

    fn named(&self, name: &Name) -> Result<&LiveTournament, Refusal> {
        let mut unfinished = self.unfinished.values();
        unfinished
            .find(|tournament| tournament.record().name == *name)
            .ok_or_else(no_such_tournament)
    }

    fn entered_by(&self, context: &Context, player: PlayerId) -> Option<&LiveTournament> {
        self.unfinished.get(&context.players[player].tournament()?)
    }

    fn advance(&mut self, context: &mut Context, games: &mut Games, id: TournamentId) {
        let Some(tournament) = self.unfinished.get_mut(&id) else { return };
        tournament.advance(context, games);
        if tournament.is_decided() {
            self.close(context, id, TournamentState::Finished);
        }
    }

    fn close(&mut self, context: &mut Context, id: TournamentId, state: TournamentState) {
        if let Some(tournament) = self.unfinished.remove(&id) {
            self.recent.truncate(RECENT - 1);
            self.recent.push_front(tournament.close(context, state));
        }
    }
}

/// Gives up a tournament that cannot go on after a restart, with the scores as they stood.
fn abandon(context: &mut Context, mut record: TournamentRecord) {
    for name in &record.accounts {
        let player = context.await_account(name);
        context.tell_for_sure(player, Event::Finished(record.name.clone(), 0));
    }
    record.state = TournamentState::Abandoned;
    context.store(|| StoreRequest::Tournament(Box::new(record.summary())));
}
