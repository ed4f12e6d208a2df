//! The desk that runs games, from their start to their one ending.

mod abandoned;
pub mod announce;
mod clock;
mod live_game;
mod pairing;
mod watchers;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::abandoned::Abandoned;
use self::watchers::Galleries;
use super::Handled;
use super::context::Stage;
use super::deadlines::Timer;
use super::effect::{Effect, Fact, Question};
use super::ids::PlayerId;
use super::player::{Activity, Choice, LastGame, Opponent};
use crate::ai::Advice;
use crate::model::{Ending, GameId, Level, PlayOptions, Reason};
use crate::protocol::{ErrorCode, Farewell, Refusal, Request, Target, Verb};
use crate::rules::{Cell, Game, Mark};
use crate::store::api::{Commitment, FinishedGame, Order, RunningGame};

pub use self::live_game::Table;
pub use self::pairing::{House, Occupant, Pairing};

/// How many of the latest games outside rooms are remembered for the page.
const RECENT_GAMES: usize = 200;

#[derive(Default)]
pub struct Games {
    tables: FxHashMap<GameId, Box<Table>>,
    /// The running games outside rooms.
    listed: BTreeSet<GameId>,
    recent: VecDeque<Arc<FinishedGame>>,
    abandoned: Abandoned,
    pub galleries: Galleries,
    /// Games of tournaments that have ended, for the hub to pass on.
    pub finished_fixtures: Vec<Arc<FinishedGame>>,
}

pub fn no_game() -> Refusal {
    Refusal::new(ErrorCode::NoGame, "You are not in a game. Type PLAY or BOT to start one.")
}

impl Games {
    pub fn running_count(&self) -> usize {
        self.tables.len()
    }

    pub fn table(&self, id: GameId) -> Option<&Table> {
        self.tables.get(&id).map(Box::as_ref)
    }

    pub fn table_of(&self, stage: &Stage, player: PlayerId) -> Option<&Table> {
        self.table(stage.players[player].running_game()?)
    }

    /// The running games outside rooms, oldest first.
    pub fn listed(&self) -> impl DoubleEndedIterator<Item = &Table> + ExactSizeIterator {
        self.listed.iter().map(|id| &*self.tables[id])
    }

    /// The latest finished games outside rooms, newest first.
    pub fn recent(&self) -> impl Iterator<Item = &Arc<FinishedGame>> {
        self.recent.iter()
    }

    /// The position of the game that a player is in or watches.
    pub fn position_of(&self, stage: &Stage, player: PlayerId) -> Option<Arc<Game>> {
        let (Activity::Playing(id) | Activity::Watching(id)) = stage.players[player].activity
        else {
            return None;
        };
        Some(self.table(id)?.position().clone())
    }

    /// Refuses a player who is in a game that they cannot walk away from.
    pub fn ensure_unbound(&self, stage: &Stage, player: PlayerId) -> Handled {
        match self.table_of(stage, player) {
            Some(table) if !table.is_tentative() => {
                Err(Refusal::new(ErrorCode::InGame, "Finish this game first, or RESIGN."))
            }
            _ => Ok(()),
        }
    }

    /// Whether a player's next request must wait for a house bot's move, a hint or the saving of a
    /// result. The end of their input does not wait for a long search.
    pub fn holds_back(&self, stage: &Stage, player: PlayerId, request: &Request) -> bool {
        let is_long = |house: House| house.level == Level::Hard && house.think > Level::USUAL_THINK;
        self.table_of(stage, player).is_some_and(|table| {
            let is_excused =
                *request == Request::EndOfInput && table.thinker().is_some_and(is_long);
            table.saving.is_some() || (table.is_thinking() && !is_excused)
        })
    }

    pub fn start(&mut self, stage: &mut Stage, pairing: Pairing) {
        let table = Table::new(
            stage.draw_id(),
            pairing,
            &stage.players,
            stage.settings.turn_time,
            stage.now,
        );
        stage.log(Fact::Started(table.heading()));
        table
            .players()
            .for_each(|(player, side)| announce::start(stage, &table, player, side, false));
        begin_turn(stage, &table);
        self.seat(stage, table);
    }

    /// Sets up a game from before a restart, to wait for its players.
    pub fn restore(&mut self, stage: &mut Stage, saved: RunningGame) {
        let players = saved.names.each_ref().map(|name| stage.await_account(name));
        if saved.fixture.is_none() {
            let options = PlayOptions { room: saved.room.clone(), ..saved.options.clone().into() };
            let choice = Choice::new(Opponent::Anyone, options);
            players
                .into_iter()
                .for_each(|player| stage.players[player].last_choice = Some(choice.clone()));
        }
        let table = Table::restored(saved, players, stage);
        stage.deadlines.set(Timer::Turn(table.id()), table.deadline());
        self.abandoned.insert(table.id(), table.is_rated());
        self.seat(stage, table);
    }

    fn seat(&mut self, stage: &mut Stage, table: Table) {
        for (player, _) in table.players() {
            stage.stop_pairing(player);
            stage.occupy(player, Activity::Playing(table.id()));
            stage.players[player].unconfirmed.clear();
            stage.players[player].wants_next_game = false;
        }
        self.listed.extend(table.room().is_none().then_some(table.id()));
        self.tables.insert(table.id(), Box::new(table));
    }

    pub fn play(&mut self, stage: &mut Stage, player: PlayerId, target: Target) {
        let Some(table) = self.table_of_mut(stage, player) else {
            return stage.refuse(player, no_game());
        };
        let (id, mark) = (table.id(), table.mark_of(player));
        match table.play(mark, target, stage.now) {
            Ok(cell) => {
                stage.accept(player, Verb::Move);
                self.follow_move(stage, id, mark, cell);
            }
            Err(refusal) => self.refuse_move(stage, player, refusal),
        }
    }

    /// Answers a `MOVE` with an error, and then with whatever that leads to.
    pub fn refuse_move(&mut self, stage: &mut Stage, player: PlayerId, refusal: Refusal) {
        stage.refuse(player, refusal);
        let Some(table) = self.table_of_mut(stage, player) else { return };
        let (id, mark) = (table.id(), table.mark_of(player));
        if table.count_refusal(mark) {
            self.end(stage, id, Ending::lost_by(mark, Reason::Illegal), None);
        } else if mark == table.mover() {
            announce::turn(stage, table, player);
        }
    }

    pub fn ask_for_hint(&mut self, stage: &mut Stage, player: PlayerId) -> Handled {
        let table = self.table_of_mut(stage, player).ok_or_else(no_game)?;
        if table.players().count() > 1 {
            return Err(Refusal::new(
                ErrorCode::Denied,
                "Hints are for BOT and SOLO games. Type your own move.",
            ));
        }
        let level =
            Level::Perfect.check(table.position().setup()).map_or(Level::Hard, |()| Level::Perfect);
        table.hint_for = Some(player);
        stage.emit(Effect::Think(
            table.puzzle(House { level, seed: 0, think: Level::USUAL_THINK }, stage.now),
        ));
        Ok(())
    }

    /// Takes a house bot's move or a hint, unless its game has gone.
    pub fn take_advice(
        &mut self,
        stage: &mut Stage,
        question: Question,
        Advice { cell, value }: Advice,
    ) {
        let table = self.tables.get_mut(&question.game);
        let Some(table) = table.filter(|table| table.question() == question && table.is_thinking())
        else {
            return;
        };
        if let Some(player) = table.hint_for.take() {
            let value = value.map_or("unknown".into(), |value| value.to_string());
            return stage.accept_with(player, Verb::Hint, format!("{cell} value={value}"));
        }
        let mark = table.mover();
        match table.play(mark, cell.into(), stage.now) {
            Ok(cell) => self.follow_move(stage, question.game, mark, cell),
            Err(_) => self.end(stage, question.game, Ending::lost_by(mark, Reason::Illegal), None),
        }
    }

    pub fn resign(&mut self, stage: &mut Stage, player: PlayerId, reason: Reason) -> Handled {
        let table = self.table_of(stage, player).ok_or_else(no_game)?;
        stage.accept(player, Verb::Resign);
        self.end(stage, table.id(), Ending::lost_by(table.mark_of(player), reason), None);
        Ok(())
    }

    /// Ends the game of a player who walks out, if they have one, as their loss.
    pub fn forfeit(&mut self, stage: &mut Stage, player: PlayerId, reason: Reason) {
        if let Some(table) = self.table_of(stage, player) {
            self.end(
                stage,
                table.id(),
                Ending::lost_by(table.mark_of(player), reason),
                Some(player),
            );
        }
    }

    pub fn call_off_if_tentative(&mut self, stage: &mut Stage, player: PlayerId) {
        if let Some(table) = self.table_of(stage, player).filter(|table| table.is_tentative()) {
            self.end(stage, table.id(), Ending::void(Reason::Aborted), Some(player));
        }
    }

    /// Ends the game of an account that is no more. Outside a tournament it counts for nobody.
    pub fn end_for_removal(&mut self, stage: &mut Stage, player: PlayerId) {
        match self.table_of(stage, player) {
            Some(table) if table.fixture().is_none() => {
                self.end(stage, table.id(), Ending::void(Reason::Aborted), Some(player));
            }
            _ => self.forfeit(stage, player, Reason::Disconnect),
        }
    }

    /// Notes whether a player who has gone away has left nobody at their game.
    pub fn note_departure(&mut self, stage: &Stage, player: PlayerId) {
        if let Some(table) = self.table_of(stage, player)
            && table.saving.is_none()
            && table.players().all(|(seated, _)| stage.players[seated].connection().is_none())
        {
            self.abandoned.insert(table.id(), table.is_rated());
        }
    }

    pub fn end_excess_abandoned(&mut self, stage: &mut Stage) {
        while let Some(id) = self.abandoned.excess() {
            let table = &self.tables[&id];
            let mover = table.mover();
            let loser = if table.thinker().is_some() { mover.opponent() } else { mover };
            self.end(stage, id, Ending::lost_by(loser, Reason::Disconnect), None);
        }
    }

    /// Drops a hint that was asked for by a connection that has gone.
    pub fn cancel_hint(&mut self, stage: &mut Stage, player: PlayerId) {
        let Some(table) = self.table_of_mut(stage, player) else { return };
        if table.hint_for.take().is_some() {
            stage.emit(Effect::StopThinking(table.question()));
        }
    }

    /// Shows a player who has come back where their game stands.
    pub fn give_seat_back(&mut self, stage: &mut Stage, player: PlayerId) {
        let Some(id) = stage.players[player].running_game() else { return };
        self.abandoned.remove(id);
        let Some(table) = self.table_of_mut(stage, player) else { return };
        table.note_return(player, stage.now);
        for (_, side) in table.players().filter(|&(seated, _)| seated == player) {
            announce::start(stage, table, player, side, true);
        }
        if table.saving.is_none() && table.thinker().is_none() {
            stage.deadlines.set_no_later_than(Timer::Turn(table.id()), table.deadline());
            announce::situation(stage, table, player);
        }
    }

    pub fn admit_watcher(&mut self, stage: &mut Stage, id: GameId, player: PlayerId) {
        if let Some(table) = self.tables.get(&id) {
            self.galleries.admit(stage, table, player);
        }
    }

    pub fn check_clock(&mut self, stage: &mut Stage, id: GameId) {
        match self.tables.get(&id) {
            Some(table) if table.deadline() > stage.now => {
                stage.deadlines.set(Timer::Turn(id), table.deadline())
            }
            Some(table) => self.end(stage, id, table.ending_on_time(&stage.players), None),
            None => {}
        }
    }

    /// Ends at shutdown the games that `is_cut`. One that goes on after a restart gets no result.
    pub fn cut_short(&mut self, stage: &mut Stage, is_cut: impl Fn(&Stage, &Table) -> bool) {
        let cut =
            self.tables.values().filter(|table| table.saving.is_none() && is_cut(stage, table));
        for (id, is_durable) in
            cut.map(|table| (table.id(), table.is_durable())).collect::<BTreeSet<_>>()
        {
            if !is_durable {
                self.end(stage, id, Ending::void(Reason::Shutdown), None);
            } else if let Some(table) = self.remove(stage, id) {
                stage.emit(Effect::Store(Order::Checkpoint(table.snapshot(stage.now))));
                for (player, _) in table.players() {
                    stage.release(player);
                    stage.hang_up(player, Farewell::Shutdown);
                }
            }
        }
    }

    /// Makes a move known, and begins the next turn or ends the game.
    fn follow_move(&mut self, stage: &mut Stage, id: GameId, mark: Mark, cell: Cell) {
        let Some(table) = self.tables.get(&id) else { return };
        let (player, ply) = (table.name(mark).clone(), table.position().moves().len());
        stage.totals.moves += 1;
        stage.log(Fact::Moved { game: id, player, mark, cell, ply });
        announce::moved(stage, table, mark, cell);
        self.galleries.note_move(stage, table, mark, cell);
        match table.ending() {
            Some(ending) => self.end(stage, id, ending, None),
            None => begin_turn(stage, table),
        }
    }

    /// The one way in which a game ends. If its record must be durable, the result waits for that.
    /// A `leaver` has somewhere else to be, and is not asked whether to play again.
    fn end(&mut self, stage: &mut Stage, id: GameId, ending: Ending, leaver: Option<PlayerId>) {
        let Some(table) = self.tables.get_mut(&id).filter(|table| table.saving.is_none()) else {
            return;
        };
        self.abandoned.remove(id);
        if table.is_thinking() {
            stage.emit(Effect::StopThinking(table.question()));
        }
        if let Some(player) = table.hint_for.take() {
            stage.refuse(
                player,
                Refusal::new(ErrorCode::NoGame, "The game ended before the hint was ready."),
            );
        }
        let finished = Arc::new(table.finish(ending));
        table.saving = Some((finished.clone(), leaver));
        if table.is_durable() {
            stage.deadlines.cancel(Timer::Turn(id));
            stage.emit(Effect::Store(Order::Commit(finished)));
        } else {
            stage.store(|| Order::Save(finished));
            self.conclude(stage, id, Ok(None));
        }
    }

    /// Announces the result of a game that has ended, now that the store has had its say.
    pub fn conclude(&mut self, stage: &mut Stage, id: GameId, commitment: Commitment) {
        let Some(mut table) = self.remove(stage, id) else { return };
        let Some((mut finished, leaver)) = table.saving.take() else { return };
        let (ending, position) = (finished.record.ending, table.position());
        if commitment.is_err() {
            Arc::make_mut(&mut finished).record.rated = false;
        }
        *stage.totals.endings.entry(ending.reason).or_default() += 1;
        stage.log(Fact::Ended { game: id, ending, plies: position.moves().len() });
        let as_seen_by = |mark: Option<Mark>| {
            let opponent = mark.and_then(|mark| table.occupant(mark.opponent()).player());
            LastGame { id, position: position.clone(), ending, commitment, mark, opponent }
        };
        for (player, side) in table.players() {
            let last = as_seen_by(side.mark());
            announce::result(stage, player, &last);
            if leaver != Some(player) {
                announce::invitation(stage, player);
            }
            stage.players[player].last_game = Some(last);
            stage.release(player);
        }
        self.galleries.note_result(stage, id, || as_seen_by(None));
        self.finished_fixtures.extend(finished.fixture.map(|_| finished.clone()));
        if finished.room.is_none() {
            self.recent.truncate(RECENT_GAMES - 1);
            self.recent.push_front(finished);
        }
    }

    fn remove(&mut self, stage: &mut Stage, id: GameId) -> Option<Box<Table>> {
        stage.deadlines.cancel(Timer::Turn(id));
        self.listed.remove(&id);
        self.abandoned.remove(id);
        self.tables.remove(&id)
    }

    fn table_of_mut(&mut self, stage: &Stage, player: PlayerId) -> Option<&mut Table> {
        self.tables.get_mut(&stage.players[player].running_game()?).map(Box::as_mut)
    }
}

fn begin_turn(stage: &mut Stage, table: &Table) {
    let timer = Timer::Turn(table.id());
    if table.is_durable() {
        stage.emit(Effect::Store(Order::Checkpoint(table.snapshot(stage.now))));
    }
    if let Some(house) = table.thinker() {
        // A house bot is not timed out: any wait for its move is the server's own.
        stage.deadlines.cancel(timer);
        stage.emit(Effect::Think(table.puzzle(house, stage.now)));
    } else {
        // Most games never reach their first deadline, so most moves leave the timers alone.
        stage.deadlines.set_no_later_than(timer, table.deadline());
        table.players().for_each(|(player, _)| announce::situation(stage, table, player));
    }
}
