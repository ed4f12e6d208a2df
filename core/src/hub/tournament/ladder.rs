//! A hosted ladder: who is on it just now, and the starting of its games.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::entrant::is_entered;
use crate::hub::context::{Context, Handled, Phase, refuse};
use crate::hub::deadlines::Timer;
use crate::hub::game::{Games, House, Occupant, Pairing};
use crate::hub::ids::{Moment, PlayerId};
use crate::hub::player::{Choice, Players, State, Transition};
use crate::model::{EntrantStatus, GameId, Name, TournamentPlan};
use crate::protocol::ErrorCode;
use crate::store::api::{FinishedGame, RunningGame};
use crate::tournament::ladder::{Availability, LadderCandidate, LadderSchedule};
use crate::tournament::{FixtureId, TournamentRecord, TournamentState};

/// Pairing all who wait at once makes better pairs, and bounds its cost.
const TIME_BETWEEN_PAIRINGS: Duration = Duration::from_millis(200);
/// This includes the rows of entrants who are away.
const MAX_ROWS: usize = 1000;

/// An entrant who is on the ladder just now.
struct Climber {
    player: PlayerId,
    asked_at: Moment,
}

#[derive(Default)]
pub struct LiveLadder {
    /// The entrants who are connected, or in one of the ladder's games.
    present: BTreeMap<Name, Climber>,
    schedule: LadderSchedule,
    running: BTreeSet<GameId>,
    next_pairing: Moment,
}

impl LiveLadder {
    /// Starts a new ladder, or takes one up after a restart with its `running` games.
    pub fn open(
        record: &mut TournamentRecord,
        context: &mut Context,
        running: &[&RunningGame],
    ) -> LiveLadder {
        record.state = TournamentState::Running;
        let mut ladder = LiveLadder {
            running: running.iter().map(|game| game.id).collect(),
            ..LiveLadder::default()
        };
        for name in running.iter().flat_map(|game| &game.names).filter(|name| !name.is_house()) {
            let player = context.await_account(name);
            context.players[player].last_choice = Some(Choice::of_tournament(record.name.clone()));
            context.transition(player, Transition::AskForGame(record.id));
            ladder.enter(record, context, player);
        }
        // The others get no game unasked, but their AGAIN still means this ladder.
        for name in record.ladder.rows.keys().filter(|name| !name.is_house()) {
            let player = context.await_account(name);
            let choice = Choice::of_tournament(record.name.clone());
            context.players[player].last_choice.get_or_insert(choice);
        }
        for &level in record.plan.house() {
            record.ladder.row_of(&Name::house(level), &record.plan);
        }
        ladder
    }

    /// Drops the entrants who have gone or left. An entrant who never finished a game leaves no row.
    fn drop_absentees(&mut self, record: &mut TournamentRecord, context: &mut Context) {
        let LiveLadder { present, schedule, .. } = self;
        present.retain(|name, &mut Climber { player, .. }| {
            if is_entered(context, player, record.id) {
                if context.players[player].is_connected()
                    || context.players[player].running_game().is_some()
                {
                    return true;
                }
                context.transition(player, Transition::LeaveTournament);
            }
            if record.ladder.rows.get(name).is_none_or(|row| row.score.games() == 0) {
                record.ladder.rows.remove(name);
                schedule.forget(name);
            }
            false
        });
    }

    fn start_games(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        games: &mut Games,
    ) {
        let TournamentRecord { id, plan, ladder, .. } = record;
        let entrants = self.present.iter().filter_map(|(name, entrant)| {
            let availability = match context.players[entrant.player].state() {
                State::Ready(_) => Availability::WaitingSince(entrant.asked_at),
                state => state.running_game().map(|_| Availability::Playing)?,
            };
            Some((name.clone(), availability))
        });
        let house = plan.house().iter().map(|&level| (Name::house(level), Availability::House));
        let candidate = |(name, availability)| LadderCandidate {
            rating: ladder.row_of(&name, plan).rating.rating,
            name,
            availability,
        };
        let candidates: Vec<_> = entrants.chain(house).map(candidate).collect();

        let most = plan.concurrency.unwrap_or(usize::MAX).saturating_sub(self.running.len());
        for pair in self.schedule.pair(&candidates, context.now, most) {
            let number = ladder.games + self.running.len();
            let occupants = pair.map(|index| {
                let name = &candidates[index].name;
                match name.house_level() {
                    Some(level) => {
                        Occupant::House(House::of_ladder(level, plan, number, context.draw_seed()))
                    }
                    None => Occupant::Player(self.present[name].player),
                }
            });
            let pairing = Pairing {
                fixture: Some(FixtureId { tournament: *id, number: None }),
                is_durable: true,
                ..Pairing::new(occupants, plan.game_in_round(number), plan.room.clone())
            };
            self.running.insert(games.start(context, pairing));
        }
    }

    /// Refuses a player who may not enter.
    pub fn ensure_admits(
        &self,
        record: &TournamentRecord,
        context: &Context,
        player: PlayerId,
    ) -> Handled {
        context.ensure_may_be_rated(player)?;
        let rows = &record.ladder.rows;
        let has_row = rows.len() < MAX_ROWS || rows.contains_key(context.players[player].name());
        if !has_row || self.present.len() >= TournamentPlan::MAX_ENTRANTS {
            let text = "The ladder is full. The limits are 200 entrants at once, and 1000 in all. Try later, or HOST another.";
            return refuse(ErrorCode::Limit, text);
        }
        Ok(())
    }

    /// Notes that an entrant asks for a game.
    pub fn enter(&mut self, record: &mut TournamentRecord, context: &Context, player: PlayerId) {
        let name = context.players[player].name();
        record.ladder.row_of(name, &record.plan);
        self.present.insert(name.clone(), Climber { player, asked_at: context.now });
    }

    /// Counts a finished game in the table, if the store has rated it.
    pub fn count(&mut self, record: &mut TournamentRecord, game: &FinishedGame, is_rated: bool) {
        self.running.remove(&game.record.heading.id);
        if is_rated {
            record.ladder.count(&game.record.heading.names, game.record.ending, &record.plan);
        }
    }

    /// Pairs the entrants who are waiting, or sets the timer for that.
    pub fn advance(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        games: &mut Games,
    ) {
        self.drop_absentees(record, context);
        let is_ready =
            |entrant: &Climber| context.players[entrant.player].state() == State::Ready(record.id);
        let has_opponents = self.present.len() + record.plan.house().len() > 1;
        if context.phase != Phase::Open || !has_opponents || !self.present.values().any(is_ready) {
            return;
        }
        if context.now >= self.next_pairing {
            self.next_pairing = context.now + TIME_BETWEEN_PAIRINGS;
            self.start_games(record, context, games);
        }
        context.deadlines.set(Timer::Tournament(record.id), self.next_pairing);
    }

    /// The name and status of each row but the house's.
    pub fn statuses(
        &self,
        record: &TournamentRecord,
        players: &Players,
    ) -> Vec<(Name, EntrantStatus)> {
        let status =
            |name: &Name| match self.present.get(name).and_then(|it| players.get(it.player)) {
                None => EntrantStatus::Away,
                Some(player) if player.running_game().is_some() => EntrantStatus::Playing,
                Some(player) if player.state() == State::Ready(record.id) => EntrantStatus::Ready,
                Some(_) => EntrantStatus::Idle,
            };
        let names = record.ladder.rows.keys().filter(|name| !name.is_house());
        names.map(|name| (name.clone(), status(name))).collect()
    }

    /// The games that have started and have not been counted.
    pub fn running_games(&self) -> Vec<GameId> {
        self.running.iter().copied().collect()
    }

    /// The entrants who are present, with their names.
    pub fn entrants(&self) -> Vec<(PlayerId, Name)> {
        self.present.iter().map(|(name, entrant)| (entrant.player, name.clone())).collect()
    }
}
