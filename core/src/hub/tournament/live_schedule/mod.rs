//! A hosted tournament of any format: its entrants, and the starting and forfeiting of its games.

mod outlook;

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::admission;
use super::entrant::{Entrant, is_entered};
use super::saving::{change_state, log, save};
use crate::hub::context::{Context, Handled, Notice, Phase};
use crate::hub::deadlines::Timer;
use crate::hub::effect::{Effect, StageJob};
use crate::hub::game::{Games, Occupant, Pairing};
use crate::hub::ids::PlayerId;
use crate::hub::player::{Choice, Player, Transition};
use crate::model::{Ending, FormatPlan, GameId, GameRecord, Name, Reason, ScheduledPlan, Verdict};
use crate::output::{Note, Outlook};
use crate::rules::Mark;
use crate::store::api::RunningGame;
use crate::tournament::{
    Crosstable, Fate, Fixture, FixtureId, Forfeit, Schedule, Stage, TournamentRecord,
    TournamentState,
};

/// Unless the host says, an entrant may stay away for one move's time, within these bounds.
const MIN_WAIT: Duration = Duration::from_secs(3);
const MAX_WAIT: Duration = Duration::from_secs(30);
/// While a whole room is away, as for an announcement, the wait is this many times as long.
const WAITS_IN_A_BREAK: u32 = 10;

/// Admits the entrants of a scheduled tournament, starts its games and counts them in its record.
pub struct LiveSchedule {
    plan: ScheduledPlan,
    /// In the order of the results' entrants.
    entrants: Vec<Entrant>,
    /// `None` until the tournament begins.
    schedule: Option<Schedule>,
    running: BTreeMap<GameId, Fixture>,
    next_stage: NextStage,
    /// Whether too few entrants were waiting for the absentees to hold anybody up.
    is_on_break: bool,
}

/// How far the next stage has come, in a format that follows results.
#[derive(PartialEq)]
enum NextStage {
    NotAsked,
    /// It is being paired for this field, in which each entrant is present or has a reason not to be.
    Asked(Vec<Option<Reason>>),
    /// Too few entrants are left for one.
    Impossible,
}

/// Makes the record's results those of its stored games, whose `endings` are sorted by fixture number.
/// Returns the schedule of what is left, and the fixtures of the `running` games.
pub fn replay(
    plan: ScheduledPlan,
    record: &mut TournamentRecord,
    endings: &[(usize, Ending)],
    running: &[&RunningGame],
) -> (Schedule, Vec<(GameId, Fixture)>) {
    let running: FxHashMap<usize, GameId> =
        running.iter().filter_map(|game| Some((game.fixture?.number?, game.id))).collect();
    let mut started = Vec::new();
    let fate_of = |fixture: Fixture| {
        if let Ok(index) = endings.binary_search_by_key(&fixture.number, |&(number, _)| number) {
            Fate::Played(fixture.entrants(), endings[index].1)
        } else if let Some(&game) = running.get(&fixture.number) {
            started.push((game, fixture));
            Fate::Running
        } else {
            Fate::Unplayed
        }
    };
    (Schedule::replay(plan, &mut record.results, &record.departures.forfeits, fate_of), started)
}

impl LiveSchedule {
    /// Opens a new tournament, or takes one up after a restart with the accounts that were in it.
    pub fn open(
        plan: ScheduledPlan,
        record: &mut TournamentRecord,
        context: &mut Context,
        endings: &[(usize, Ending)],
        running: &[&RunningGame],
    ) -> LiveSchedule {
        let mut restored = LiveSchedule {
            plan,
            entrants: Vec::new(),
            schedule: None,
            running: BTreeMap::new(),
            next_stage: NextStage::NotAsked,
            is_on_break: false,
        };
        for (index, name) in record.accounts.iter().enumerate() {
            let player = context.await_account(name);
            restored.entrants.push(Entrant::new(player));
            if !record.departures.withdrawn.contains(&index) {
                context.players[player].last_choice =
                    Some(Choice::of_tournament(record.name.clone()));
                context.transition(player, Transition::AskForGame(record.id));
            }
        }
        if record.state == TournamentState::Open {
            restored.list_entrants(record, context);
            return restored;
        }

        let (schedule, started) = replay(plan, record, endings, running);
        restored.schedule = Some(schedule);
        for (game, fixture) in started {
            restored.note_start(game, fixture);
        }
        for Forfeit { stages, losers } in &record.departures.forfeits {
            let later = record.results.stages().iter().skip(*stages).flat_map(Stage::pairs);
            let back: Vec<usize> = later.flatten().collect();
            for &(index, reason) in losers.iter().filter(|(index, _)| !back.contains(index)) {
                restored.entrants[index].note_forfeit(reason);
            }
        }
        record.is_paused = true;
        log(record, context);
        restored
    }

    /// Before the tournament begins, lists in the record only the entrants who are still in it.
    fn list_entrants(&mut self, record: &mut TournamentRecord, context: &mut Context) {
        self.entrants.retain(|entrant| is_entered(context, entrant.player, record.id));
        let players = self.entrants.iter().map(|entrant| &context.players[entrant.player]);
        if players.clone().map(Player::name).eq(record.results.entrants()) {
            return;
        }
        record.results = Crosstable::new(players.clone().map(Player::name).cloned().collect());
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
                self.schedule.as_mut().and_then(|schedule| schedule.take_among(&ready))
        {
            ready.retain(|index| !fixture.entrants().contains(index));
            let occupants =
                fixture.entrants().map(|index| Occupant::Player(self.entrants[index].player));
            let options = plan.game_in_round(fixture.round);
            let mut pairing = Pairing::new(occupants, options, plan.room.clone());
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
        let Some(schedule) = self.schedule.as_ref().filter(|_| self.running.is_empty()) else {
            return;
        };
        let needed = schedule.entrants_with_games_left();
        let mut wait = self.wait(record, context);
        if self.is_on_break {
            wait *= WAITS_IN_A_BREAK;
        }

        let awaited_since = |&index: &usize| self.entrants[index].awaited_since(&context.players);
        if let Some(since) = needed.iter().filter_map(awaited_since).max()
            && since + wait > context.now
        {
            return context.deadlines.set(Timer::Tournament(record.id), since + wait);
        }
        let mut absentees = Vec::new();
        for index in needed {
            if let Some(reason) = self.entrants[index].reason_for_absence(&context.players) {
                absentees.push((index, reason));
            }
        }
        if !absentees.is_empty() {
            for &(index, _) in &absentees {
                self.note_forfeit(record, context, index);
            }
            self.forfeit(record, context, absentees);
            // The forfeits may have ended a stage, and the next stage's games can start.
            context.notify(Notice::EntrantChanged(record.id));
        }
    }

    /// How long an entrant may stay away.
    fn wait(&self, record: &TournamentRecord, context: &Context) -> Duration {
        let turn_time = record.plan.game.turn.unwrap_or(context.settings.turn_time);
        self.plan.wait.unwrap_or(turn_time.clamp(MIN_WAIT, MAX_WAIT))
    }

    /// Notes who is absent. When a break ends, everyone has the whole wait in which to come back too.
    fn take_attendance(&mut self, record: &TournamentRecord, context: &Context) {
        for entrant in &mut self.entrants {
            entrant.take_attendance(&context.players, record.id, context.now);
        }
        let present = self.entrants.iter().filter(|entrant| entrant.is_present()).count();
        let quorum = match self.plan.format {
            // Its next round would have nobody to pair.
            FormatPlan::Swiss { .. } => 2,
            FormatPlan::Knockout => 1,
            FormatPlan::RoundRobin | FormatPlan::Gauntlet => 0,
        };
        let is_on_break = present < quorum && self.running.is_empty();
        if std::mem::replace(&mut self.is_on_break, is_on_break) && !is_on_break {
            for entrant in self.entrants.iter_mut().filter(|entrant| !entrant.is_present()) {
                entrant.excuse_until(context.now);
            }
        }
    }

    /// Tells a person that they have forfeited, if they are still here.
    fn note_forfeit(&self, record: &TournamentRecord, context: &mut Context, index: usize) {
        let (player, may_return) =
            (self.entrants[index].player, self.plan.format.takes_latecomers());
        if is_entered(context, player, record.id) {
            context
                .note(player, || Note::Forfeited { tournament: record.name.clone(), may_return });
        }
    }

    /// Decides, unplayed, the games that are left to these entrants.
    fn forfeit(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        losers: Vec<(usize, Reason)>,
    ) {
        let Some(schedule) = &mut self.schedule else { return };
        for &(index, reason) in &losers {
            self.entrants[index].note_forfeit(reason);
        }
        record.departures.forfeits.push(schedule.forfeit(losers, &mut record.results));
        save(record, context);
    }

    fn index_of(&self, player: PlayerId) -> Option<usize> {
        self.entrants.iter().position(|entrant| entrant.player == player)
    }

    /// For each entrant, why they will not play the next stage.
    fn field(&self, record: &TournamentRecord, context: &Context) -> Vec<Option<Reason>> {
        self.entrants.iter().map(|it| it.reason_to_sit_out(&context.players, record.id)).collect()
    }

    /// Has the shell pair the next stage, if it is time for that.
    fn ask_for_stage(&mut self, record: &TournamentRecord, context: &mut Context) {
        if self.next_stage == NextStage::NotAsked
            && self.schedule.as_ref().is_some_and(|it| it.needs_stage(&record.results))
        {
            let field = self.field(record, context);
            context.emit(Effect::Pair(Box::new(StageJob {
                tournament: record.id,
                plan: self.plan,
                results: record.results.clone(),
                absent: (0..field.len()).filter(|&index| field[index].is_some()).collect(),
            })));
            self.next_stage = NextStage::Asked(field);
        }
    }

    /// Begins the stage that was asked for, unless somebody has come or gone meanwhile.
    pub fn take_stage(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        stage: Stage,
    ) {
        let field = self.field(record, context);
        let asked = std::mem::replace(&mut self.next_stage, NextStage::NotAsked);
        let Some(schedule) = &mut self.schedule else { return };
        if asked != NextStage::Asked(field.clone()) {
            return;
        }
        if stage.pairings.is_empty() {
            self.next_stage = NextStage::Impossible;
            return;
        }

        let (paired, bye) = (Vec::from_iter(stage.pairs().flatten()), stage.bye);
        schedule.add_stage(stage, &mut record.results, |_| Fate::Unplayed);
        let losers: Vec<_> = paired.iter().filter_map(|&it| Some((it, field[it]?))).collect();
        if losers.is_empty() {
            save(record, context);
        } else {
            self.forfeit(record, context, losers);
        }

        for index in paired.into_iter().chain(bye).filter(|&index| field[index].is_none()) {
            let entrant = &mut self.entrants[index];
            // Nobody was needed while the last stage went on, so any absence counts only from now.
            entrant.excuse_until(context.now);
            if Some(index) == bye {
                let (tournament, outlook) = (record.name.clone(), Outlook::Bye);
                context.note(entrant.player, || Note::Entered { tournament, outlook });
            } else if !entrant.is_ready(&context.players, record.id) {
                context.note(entrant.player, || Note::NextTournamentGame);
            }
        }
    }

    /// Whether games may start.
    pub fn has_begun(&self) -> bool {
        self.schedule.is_some()
    }

    /// Refuses a player who may not enter.
    pub fn ensure_admits(
        &self,
        record: &TournamentRecord,
        context: &Context,
        player: PlayerId,
    ) -> Handled {
        if self.has_begun() {
            let has_withdrawn = self.index_of(player).is_some();
            admission::ensure_admits_late(self.plan, record, context, player, has_withdrawn)?;
        }
        admission::ensure_admits(self.plan, record, context, player)
    }

    /// Adds a player to the field, unless they are in it.
    pub fn enter(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        player: PlayerId,
    ) {
        if self.index_of(player).is_some() {
            return;
        }
        self.entrants.push(Entrant::new(player));
        if self.has_begun() {
            record.results.add_entrant(context.players[player].name().clone());
            record.accounts.extend(context.players[player].account().cloned());
            return save(record, context);
        }
        self.list_entrants(record, context);
        if self.plan.players == Some(self.entrants.len()) {
            self.begin(record, context);
        }
    }

    /// Starts the schedule.
    pub fn begin(&mut self, record: &mut TournamentRecord, context: &mut Context) {
        self.schedule = Some(replay(self.plan, record, &[], &[]).0);
        change_state(record, context, TournamentState::Running);
        context.notify(Notice::EntrantChanged(record.id));
    }

    /// Notes that an entrant has left. They forfeit their remaining games for this reason.
    pub fn withdraw(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        player: PlayerId,
        reason: Reason,
    ) {
        if self.schedule.is_none() {
            self.list_entrants(record, context);
        } else if let Some(index) = self.index_of(player) {
            record.departures.withdrawn.push(index);
            self.forfeit(record, context, vec![(index, reason)]);
            context.notify(Notice::EntrantChanged(record.id));
        }
    }

    /// Counts a finished game. A game that was called off is played again.
    pub fn count(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        game: &GameRecord,
    ) {
        let Some(schedule) = &mut self.schedule else { return };
        let Some(fixture) = self.running.remove(&game.heading.id) else { return };
        if game.ending.verdict == Verdict::Void {
            schedule.put_back(fixture, &mut record.results);
        } else {
            schedule.count(fixture, game.ending, &mut record.results);
        }

        let given = record.plan.game_in_round(fixture.round).opening.len();
        let plies = game.moves.len().saturating_sub(given);
        for (mark, entrant) in Mark::BOTH.into_iter().zip(fixture.entrants()) {
            self.entrants[entrant].end_game(mark, game.ending, plies);
            if self.entrants[entrant].has_been_silent_too_long() {
                self.note_forfeit(record, context, entrant);
                self.forfeit(record, context, vec![(entrant, Reason::Timeout)]);
            }
        }
    }

    /// Follows up on any change among the entrants, and on the timer.
    pub fn advance(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        games: &mut Games,
    ) {
        if self.schedule.is_none() {
            return self.list_entrants(record, context);
        }
        if record.is_paused {
            self.end_pause(record, context);
        }
        if context.phase == Phase::Open && !record.is_paused && !self.is_complete(record) {
            self.ask_for_stage(record, context);
            self.start_games(record, context, games);
            self.take_attendance(record, context);
            self.forfeit_absentees(record, context);
        }
    }

    /// Whether nothing is left to play.
    pub fn is_complete(&self, record: &TournamentRecord) -> bool {
        self.next_stage == NextStage::Impossible
            || self.schedule.as_ref().is_some_and(|schedule| schedule.is_over(&record.results))
    }

    /// The games that have started and have not been counted.
    pub fn running_games(&self) -> Vec<GameId> {
        self.running.keys().copied().collect()
    }

    /// The entrants, with their names in the standings. Some may have left.
    pub fn entrants(&self, record: &TournamentRecord) -> Vec<(PlayerId, Name)> {
        let players = self.entrants.iter().map(|entrant| entrant.player);
        players.zip(record.results.entrants().iter().cloned()).collect()
    }
}
