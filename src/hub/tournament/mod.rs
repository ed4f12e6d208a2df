//! The handler for `HOST`, `ENTER`, `BEGIN` and `STANDINGS`.

mod live_tournament;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use self::live_tournament::Tournament;
use super::Handled;
use super::account::rate_limit_key;
use super::context::Context;
use super::deadlines::Timer;
use super::game::Games;
use super::ids::PlayerId;
use super::matchmaking::Matchmaker;
use super::player::{Activity, Choice, Opponent};
use crate::model::{Ending, Name, PlayOptions, TournamentPlan};
use crate::protocol::output::Note;
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::store::api::{FinishedGame, RunningGame, StoreRequest};
use crate::tournament::{Crosstable, RoundRobin, TournamentId, TournamentRecord, TournamentState};

const MAX_UNFINISHED: usize = 100;
const MAX_UNFINISHED_PER_ADDRESS: usize = 20;
/// A tournament that has not begun in this time is called off.
const TIME_TO_BEGIN: Duration = Duration::from_secs(3600);
/// How many finished ones are remembered without the store.
const RECENT: usize = 20;

#[derive(Default)]
pub struct Tournaments {
    unfinished: BTreeMap<TournamentId, Tournament>,
    recent: VecDeque<TournamentRecord>,
}

pub fn no_such_tournament() -> Refusal {
    Refusal::new(
        ErrorCode::NotFound,
        "No such tournament is under way. HOST opens one, and PLAY finds a game.",
    )
}

pub fn already_entered() -> Refusal {
    Refusal::new(
        ErrorCode::Denied,
        "You are in a tournament. Wait for its end, or LEAVE before it begins.",
    )
}

pub fn show_standings(
    context: &mut Context,
    player: PlayerId,
    record: &TournamentRecord,
) -> Handled {
    let TournamentRecord { name, state, plan, crosstable, .. } = record;
    for (_, standing) in crosstable.standings() {
        context.tell(player, Event::Standing(Box::new(standing)));
    }
    let (played, games) = (crosstable.games_played(), plan.total_games(crosstable.names().len()));
    context.accept_with(
        player,
        Verb::Standings,
        format!("{name} state={state} played={played} games={games}"),
    );
    Ok(())
}

fn choice_of(name: &Name) -> Choice {
    Choice::new(Opponent::Entrants(name.clone()), PlayOptions::default())
}

impl Tournaments {
    /// The unfinished ones and then the latest finished ones, newest first.
    pub fn records(&self) -> impl Iterator<Item = &TournamentRecord> {
        self.unfinished.values().rev().map(|tournament| &tournament.record).chain(&self.recent)
    }

    /// Whether a tournament is waiting for this player to begin it.
    pub fn awaits_host(&self, player: PlayerId) -> bool {
        self.unfinished.values().any(|tournament| {
            !tournament.has_begun() && tournament.host.is_some_and(|(host, _)| host == player)
        })
    }

    /// Refuses to let a host become another player, who could not begin what they have opened.
    pub fn ensure_not_hosting(&self, player: PlayerId) -> Handled {
        let text = "You host a tournament. BEGIN it first, or use another connection.";
        if self.awaits_host(player) { Err(Refusal::new(ErrorCode::Denied, text)) } else { Ok(()) }
    }

    fn named(&mut self, name: &Name) -> Result<&mut Tournament, Refusal> {
        self.unfinished
            .values_mut()
            .find(|tournament| tournament.record.name == *name)
            .ok_or_else(no_such_tournament)
    }

    pub fn host(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        name: Name,
        plan: TournamentPlan,
    ) -> Handled {
        context.ensure_open()?;
        if plan.game.rated {
            context.ensure_store()?;
        }
        if self.named(&name).is_ok() {
            return Err(Refusal::new(
                ErrorCode::NameTaken,
                format!("{name} is under way. ENTER it, or pick another name."),
            ));
        }
        let key = context.players.link(player).map(|link| rate_limit_key(link.address));
        let from_there = self
            .unfinished
            .values()
            .filter(|other| other.host.is_some_and(|(_, other)| other == key));
        if self.unfinished.len() >= MAX_UNFINISHED
            || from_there.count() >= MAX_UNFINISHED_PER_ADDRESS
        {
            let text = format!(
                "Up to {MAX_UNFINISHED} tournaments may be open, {MAX_UNFINISHED_PER_ADDRESS} from one address. Try later."
            );
            return Err(Refusal::new(ErrorCode::Limit, text));
        }
        context.stop_pairing(player);
        context.accept_with(player, Verb::Host, name.to_string());
        let (id, host) = (context.draw_id(), context.players[player].account().cloned());
        let (state, crosstable) = (TournamentState::Open, Crosstable::default());
        let record =
            TournamentRecord { id, name, plan, state, host, accounts: Vec::new(), crosstable };
        context.deadlines.set(Timer::Tournament(id), context.now + TIME_TO_BEGIN);
        self.unfinished
            .entry(id)
            .or_insert(Tournament::new(record, Some((player, key))))
            .save(context);
        Ok(())
    }

    /// Carries out `ENTER`, or an `AGAIN` that stands for it.
    pub fn enter(
        &mut self,
        context: &mut Context,
        matchmaker: &mut Matchmaker,
        games: &mut Games,
        player: PlayerId,
        verb: Verb,
        name: &Name,
    ) -> Handled {
        games.ensure_unbound(context, player)?;
        context.ensure_open()?;
        let entered = context.players[player].tournament;
        let is_bound =
            entered.and_then(|id| self.unfinished.get(&id)).is_some_and(Tournament::has_begun);
        let tournament = self.named(name)?;
        let is_new = entered != Some(tournament.record.id);
        if is_new {
            if is_bound {
                return Err(already_entered());
            }
            ensure_may_enter(context, tournament, player)?;
        }
        context.stop_pairing(player);
        context.accept(player, verb);
        matchmaker.vacate(context, games, player);
        if is_new {
            context.changed.extend(entered);
            tournament.admit(context, player);
            tournament.save(context);
        }
        context.players[player].last_choice = Some(choice_of(name));
        context.players[player].wants_next_game = true;
        context.occupy(player, Activity::Ready);
        if is_new && tournament.record.plan.players == Some(tournament.entrant_count()) {
            tournament.begin(context);
        }
        let (id, name) = (tournament.record.id, tournament.record.name.clone());
        self.advance(context, games, id);
        if context.players[player].activity == Activity::Ready {
            context.tell(player, Event::Waiting);
            context.note(player, || Note::Entered { tournament: name });
        }
        Ok(())
    }

    /// Takes a player who has chosen something else out of a tournament that has not begun.
    pub fn withdraw(&mut self, context: &mut Context, player: PlayerId) {
        let entered = context.players[player].tournament.and_then(|id| self.unfinished.get(&id));
        if let Some(tournament) = entered.filter(|tournament| !tournament.has_begun()) {
            context.players[player].tournament = None;
            context.changed.push(tournament.record.id);
        }
    }

    pub fn begin(&mut self, context: &mut Context, player: PlayerId, name: &Name) -> Handled {
        context.ensure_open()?;
        let tournament = self.named(name)?;
        let is_host = match &tournament.record.host {
            Some(account) => context.players[player].account() == Some(account),
            None => tournament.host.is_some_and(|(host, _)| host == player),
        };
        let refusal = match () {
            () if !is_host => "Only its host begins a tournament. ENTER it, and wait.",
            () if tournament.has_begun() => "It has begun already. STANDINGS shows how it goes.",
            () if tournament.entrant_count() < 2 => {
                "It needs two entrants. Wait for them to ENTER."
            }
            () => {
                context.accept(player, Verb::Begin);
                tournament.begin(context);
                return Ok(());
            }
        };
        Err(Refusal::new(ErrorCode::Denied, refusal))
    }

    pub fn count_result(&mut self, context: &mut Context, game: &FinishedGame) {
        if let Some(fixture) = game.fixture
            && let Some(tournament) = self.unfinished.get_mut(&fixture.tournament)
        {
            tournament.count_result(context, fixture.number, &game.record);
        }
    }

    /// Follows up on a change among a tournament's entrants.
    pub fn advance(&mut self, context: &mut Context, games: &mut Games, id: TournamentId) {
        let Some(tournament) = self.unfinished.get_mut(&id) else { return };
        if !tournament.has_begun() {
            if tournament.list_entrants(context) {
                tournament.save(context);
            }
        } else if tournament.advance(context, games) {
            self.close(context, id, TournamentState::Finished);
        }
    }

    pub fn check_timer(&mut self, context: &mut Context, id: TournamentId) {
        match self.unfinished.get(&id) {
            Some(tournament) if !tournament.has_begun() => {
                self.close(context, id, TournamentState::Abandoned)
            }
            _ => context.changed.push(id),
        }
    }

    /// Saves the standings as they are, and lets go of every tournament.
    pub fn suspend_all(&mut self, context: &mut Context) {
        for (id, tournament) in std::mem::take(&mut self.unfinished) {
            context.deadlines.cancel(Timer::Tournament(id));
            tournament.save(context);
        }
    }

    /// Takes up a tournament from before a restart, as far as it was among accounts.
    pub fn restore(
        &mut self,
        context: &mut Context,
        record: TournamentRecord,
        results: &[(usize, Ending)],
        running: &[RunningGame],
    ) {
        let (id, has_begun) = (record.id, record.state == TournamentState::Running);
        if !(if has_begun { record.is_durable() } else { record.host.is_some() }) {
            return abandon(context, record, results);
        }
        let (accounts, choice) = (record.accounts.clone(), choice_of(&record.name));
        let mut tournament =
            Tournament::new(TournamentRecord { crosstable: Crosstable::default(), ..record }, None);
        for name in &accounts {
            let player = context.await_account(name);
            context.players[player].last_choice = Some(choice.clone());
            context.players[player].wants_next_game = true;
            tournament.admit(context, player);
        }
        if has_begun {
            let own = running
                .iter()
                .filter_map(|game| game.fixture)
                .filter(|fixture| fixture.tournament == id);
            tournament.resume(
                context,
                results,
                &own.map(|fixture| fixture.number).collect::<Vec<_>>(),
            );
        } else {
            context.deadlines.set(Timer::Tournament(id), context.now + TIME_TO_BEGIN);
        }
        self.unfinished.insert(id, tournament);
    }

    fn close(&mut self, context: &mut Context, id: TournamentId, state: TournamentState) {
        if let Some(tournament) = self.unfinished.remove(&id) {
            self.recent.truncate(RECENT - 1);
            self.recent.push_front(tournament.close(context, state));
        }
    }
}

/// Gives up a tournament that cannot go on after a restart, with the scores as they stood.
fn abandon(context: &mut Context, mut record: TournamentRecord, results: &[(usize, Ending)]) {
    // After a crash its games are newer than its scores; but old games may have been dropped.
    if results.len() > record.crosstable.games_played() {
        record.crosstable = Crosstable::new(record.crosstable.names().to_vec());
        RoundRobin::new(record.crosstable.names().len(), record.plan.games)
            .replay(results, &mut record.crosstable);
    }
    for name in &record.accounts {
        let player = context.await_account(name);
        context.tell_for_sure(player, Event::Finished(record.name.clone(), 0));
    }
    record.state = TournamentState::Abandoned;
    context.store(|| StoreRequest::Tournament(Box::new(record)));
}

fn ensure_may_enter(context: &Context, tournament: &Tournament, player: PlayerId) -> Handled {
    let plan = &tournament.record.plan;
    if tournament.has_begun() {
        return Err(Refusal::new(
            ErrorCode::Denied,
            "It has begun. An entrant comes back with LOGIN or RESUME.",
        ));
    }
    if !plan.has_room_for(tournament.entrant_count() + 1) {
        return Err(Refusal::new(
            ErrorCode::Limit,
            "It is full: up to 200 entrants and 100000 games. HOST another.",
        ));
    }
    if plan.game.rated { context.ensure_may_be_rated(player) } else { Ok(()) }
}
