//! The desk for `HOST`, `ENTER`, `BEGIN` and `STANDINGS`.

mod live_tournament;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use self::live_tournament::Tournament;
use super::Handled;
use super::account::party_of;
use super::context::Stage;
use super::deadlines::Timer;
use super::game::Games;
use super::ids::PlayerId;
use super::matchmaking::Matchmaker;
use super::player::{Activity, Choice, Opponent};
use crate::model::{Ending, Name, PlayOptions, TournamentPlan};
use crate::protocol::output::Note;
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::store::api::{FinishedGame, Order, RunningGame};
use crate::tournament::{RoundRobin, Scoreboard, TournamentId, TournamentRecord, TournamentState};

const MAX_UNFINISHED: usize = 100;
const MAX_UNFINISHED_AN_ADDRESS: usize = 20;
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

pub fn show_standings(stage: &mut Stage, player: PlayerId, record: &TournamentRecord) -> Handled {
    let TournamentRecord { name, state, plan, scoreboard, .. } = record;
    for (_, standing) in scoreboard.standings() {
        stage.tell(player, Event::Standing(Box::new(standing)));
    }
    let (played, games) = (scoreboard.games_played(), plan.total_games(scoreboard.names().len()));
    stage.accept_with(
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
        stage: &mut Stage,
        player: PlayerId,
        name: Name,
        plan: TournamentPlan,
    ) -> Handled {
        stage.ensure_open()?;
        if plan.game.rated {
            stage.ensure_store()?;
        }
        if self.named(&name).is_ok() {
            return Err(Refusal::new(
                ErrorCode::NameTaken,
                format!("{name} is under way. ENTER it, or pick another name."),
            ));
        }
        let party = stage.players.link(player).map(|link| party_of(link.address));
        let from_there = self
            .unfinished
            .values()
            .filter(|other| other.host.is_some_and(|(_, other)| other == party));
        if self.unfinished.len() >= MAX_UNFINISHED
            || from_there.count() >= MAX_UNFINISHED_AN_ADDRESS
        {
            let text = format!(
                "Up to {MAX_UNFINISHED} tournaments may be open, {MAX_UNFINISHED_AN_ADDRESS} from one address. Try later."
            );
            return Err(Refusal::new(ErrorCode::Limit, text));
        }
        stage.stop_pairing(player);
        stage.accept_with(player, Verb::Host, name.to_string());
        let (id, host) = (stage.draw_id(), stage.players[player].account().cloned());
        let (state, scoreboard) = (TournamentState::Open, Scoreboard::default());
        let record =
            TournamentRecord { id, name, plan, state, host, accounts: Vec::new(), scoreboard };
        stage.deadlines.set(Timer::Tournament(id), stage.now + TIME_TO_BEGIN);
        self.unfinished
            .entry(id)
            .or_insert(Tournament::new(record, Some((player, party))))
            .save(stage);
        Ok(())
    }

    /// Carries out `ENTER`, or an `AGAIN` that stands for it.
    pub fn enter(
        &mut self,
        stage: &mut Stage,
        matchmaker: &mut Matchmaker,
        games: &mut Games,
        player: PlayerId,
        verb: Verb,
        name: &Name,
    ) -> Handled {
        games.ensure_unbound(stage, player)?;
        stage.ensure_open()?;
        let entered = stage.players[player].tournament;
        let is_bound =
            entered.and_then(|id| self.unfinished.get(&id)).is_some_and(Tournament::has_begun);
        let tournament = self.named(name)?;
        let is_new = entered != Some(tournament.record.id);
        if is_new {
            if is_bound {
                return Err(already_entered());
            }
            ensure_may_enter(stage, tournament, player)?;
        }
        stage.stop_pairing(player);
        stage.accept(player, verb);
        matchmaker.vacate(stage, games, player);
        if is_new {
            stage.stirred.extend(entered);
            tournament.admit(stage, player);
            tournament.save(stage);
        }
        stage.players[player].last_choice = Some(choice_of(name));
        stage.players[player].wants_next_game = true;
        stage.occupy(player, Activity::Ready);
        if is_new && tournament.record.plan.players == Some(tournament.entrant_count()) {
            tournament.begin(stage);
        }
        let (id, name) = (tournament.record.id, tournament.record.name.clone());
        self.advance(stage, games, id);
        if stage.players[player].activity == Activity::Ready {
            stage.tell(player, Event::Waiting);
            stage.note(player, || Note::Entered { tournament: name });
        }
        Ok(())
    }

    /// Takes a player who has chosen something else out of a tournament that has not begun.
    pub fn withdraw(&mut self, stage: &mut Stage, player: PlayerId) {
        let entered = stage.players[player].tournament.and_then(|id| self.unfinished.get(&id));
        if let Some(tournament) = entered.filter(|tournament| !tournament.has_begun()) {
            stage.players[player].tournament = None;
            stage.stirred.push(tournament.record.id);
        }
    }

    pub fn begin(&mut self, stage: &mut Stage, player: PlayerId, name: &Name) -> Handled {
        stage.ensure_open()?;
        let tournament = self.named(name)?;
        let is_host = match &tournament.record.host {
            Some(account) => stage.players[player].account() == Some(account),
            None => tournament.host.is_some_and(|(host, _)| host == player),
        };
        let refusal = match () {
            () if !is_host => "Only its host begins a tournament. ENTER it, and wait.",
            () if tournament.has_begun() => "It has begun already. STANDINGS shows how it goes.",
            () if tournament.entrant_count() < 2 => {
                "It needs two entrants. Wait for them to ENTER."
            }
            () => {
                stage.accept(player, Verb::Begin);
                tournament.begin(stage);
                return Ok(());
            }
        };
        Err(Refusal::new(ErrorCode::Denied, refusal))
    }

    pub fn count_result(&mut self, stage: &mut Stage, game: &FinishedGame) {
        if let Some(fixture) = game.fixture
            && let Some(tournament) = self.unfinished.get_mut(&fixture.tournament)
        {
            tournament.count_result(stage, fixture.number, &game.record);
        }
    }

    /// Follows up on a change among a tournament's entrants.
    pub fn advance(&mut self, stage: &mut Stage, games: &mut Games, id: TournamentId) {
        let Some(tournament) = self.unfinished.get_mut(&id) else { return };
        if !tournament.has_begun() {
            if tournament.list_entrants(stage) {
                tournament.save(stage);
            }
        } else if tournament.advance(stage, games) {
            self.close(stage, id, TournamentState::Finished);
        }
    }

    pub fn check_timer(&mut self, stage: &mut Stage, id: TournamentId) {
        match self.unfinished.get(&id) {
            Some(tournament) if !tournament.has_begun() => {
                self.close(stage, id, TournamentState::Abandoned)
            }
            _ => stage.stirred.push(id),
        }
    }

    /// Saves the standings as they are, and lets go of every tournament.
    pub fn suspend_all(&mut self, stage: &mut Stage) {
        for (id, tournament) in std::mem::take(&mut self.unfinished) {
            stage.deadlines.cancel(Timer::Tournament(id));
            tournament.save(stage);
        }
    }

    /// Takes up a tournament from before a restart, as far as it was among accounts.
    pub fn restore(
        &mut self,
        stage: &mut Stage,
        record: TournamentRecord,
        results: &[(usize, Ending)],
        running: &[RunningGame],
    ) {
        let (id, has_begun) = (record.id, record.state == TournamentState::Running);
        if !(if has_begun { record.is_kept() } else { record.host.is_some() }) {
            return abandon(stage, record, results);
        }
        let (accounts, choice) = (record.accounts.clone(), choice_of(&record.name));
        let mut tournament =
            Tournament::new(TournamentRecord { scoreboard: Scoreboard::default(), ..record }, None);
        for name in &accounts {
            let player = stage.await_account(name);
            stage.players[player].last_choice = Some(choice.clone());
            stage.players[player].wants_next_game = true;
            tournament.admit(stage, player);
        }
        if has_begun {
            let own = running
                .iter()
                .filter_map(|game| game.fixture)
                .filter(|fixture| fixture.tournament == id);
            tournament.resume(
                stage,
                results,
                &own.map(|fixture| fixture.number).collect::<Vec<_>>(),
            );
        } else {
            stage.deadlines.set(Timer::Tournament(id), stage.now + TIME_TO_BEGIN);
        }
        self.unfinished.insert(id, tournament);
    }

    fn close(&mut self, stage: &mut Stage, id: TournamentId, state: TournamentState) {
        if let Some(tournament) = self.unfinished.remove(&id) {
            self.recent.truncate(RECENT - 1);
            self.recent.push_front(tournament.close(stage, state));
        }
    }
}

/// Gives up a tournament that cannot go on after a restart, with the scores as they stood.
fn abandon(stage: &mut Stage, mut record: TournamentRecord, results: &[(usize, Ending)]) {
    // After a crash its games are newer than its scores; but old games may have been dropped.
    if results.len() > record.scoreboard.games_played() {
        record.scoreboard = Scoreboard::new(record.scoreboard.names().to_vec());
        RoundRobin::new(record.scoreboard.names().len(), record.plan.games)
            .replay(results, &mut record.scoreboard);
    }
    for name in &record.accounts {
        let player = stage.await_account(name);
        stage.tell_for_sure(player, Event::Finished(record.name.clone(), 0));
    }
    record.state = TournamentState::Abandoned;
    stage.store(|| Order::Tournament(Box::new(record)));
}

fn ensure_may_enter(stage: &Stage, tournament: &Tournament, player: PlayerId) -> Handled {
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
    if plan.game.rated { stage.ensure_may_be_rated(player) } else { Ok(()) }
}
