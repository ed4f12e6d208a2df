//! The handler that runs games, from their start to their one ending.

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
use self::watchers::Watchers;
use super::Handled;
use super::context::Context;
use super::deadlines::Timer;
use super::effect::{Effect, JobId, LogEvent};
use super::ids::PlayerId;
use super::player::{Activity, Choice, LastGame, Opponent};
use crate::ai::Advice;
use crate::model::{Ending, GameId, Level, PlayOptions, Reason};
use crate::protocol::{ErrorCode, Farewell, Refusal, Request, Target, Verb};
use crate::rules::{Cell, Game, Mark};
use crate::store::api::{CommitResult, FinishedGame, RunningGame, StoreRequest};

pub use self::live_game::LiveGame;
pub use self::pairing::{House, Occupant, Pairing};

/// How many of the latest games outside rooms are remembered for the page.
const RECENT_GAMES: usize = 200;

#[derive(Default)]
pub struct Games {
    tables: FxHashMap<GameId, Box<LiveGame>>,
    /// The running games outside rooms.
    listed: BTreeSet<GameId>,
    recent: VecDeque<Arc<FinishedGame>>,
    abandoned: Abandoned,
    pub watchers: Watchers,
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

    pub fn table(&self, id: GameId) -> Option<&LiveGame> {
        self.tables.get(&id).map(Box::as_ref)
    }

    pub fn table_of(&self, context: &Context, player: PlayerId) -> Option<&LiveGame> {
        self.table(context.players[player].running_game()?)
    }

    /// The running games outside rooms, oldest first.
    pub fn listed(&self) -> impl DoubleEndedIterator<Item = &LiveGame> + ExactSizeIterator {
        self.listed.iter().map(|id| &*self.tables[id])
    }

    /// The latest finished games outside rooms, newest first.
    pub fn recent(&self) -> impl Iterator<Item = &Arc<FinishedGame>> {
        self.recent.iter()
    }

    /// The position of the game that a player is in or watches.
    pub fn position_of(&self, context: &Context, player: PlayerId) -> Option<Arc<Game>> {
        let (Activity::Playing(id) | Activity::Watching(id)) = context.players[player].activity
        else {
            return None;
        };
        Some(self.table(id)?.position().clone())
    }

    /// Refuses a player who is in a game that they cannot walk away from.
    pub fn ensure_unbound(&self, context: &Context, player: PlayerId) -> Handled {
        match self.table_of(context, player) {
            Some(table) if !table.is_tentative() => {
                Err(Refusal::new(ErrorCode::InGame, "Finish this game first, or RESIGN."))
            }
            _ => Ok(()),
        }
    }

    /// Whether a player's next request must wait for a house bot's move, a hint or the saving of a
    /// result. The end of their input does not wait for a long search.
    pub fn holds_back(&self, context: &Context, player: PlayerId, request: &Request) -> bool {
        let is_long = |house: House| house.level == Level::Hard && house.think > Level::USUAL_THINK;
        self.table_of(context, player).is_some_and(|table| {
            let is_excused =
                *request == Request::EndOfInput && table.thinker().is_some_and(is_long);
            table.saving.is_some() || (table.is_thinking() && !is_excused)
        })
    }

    pub fn start(&mut self, context: &mut Context, pairing: Pairing) {
        let table = LiveGame::new(
            context.draw_id(),
            pairing,
            &context.players,
            context.settings.turn_time,
            context.now,
        );
        context.log(LogEvent::Started(table.heading()));
        table
            .players()
            .for_each(|(player, side)| announce::start(context, &table, player, side, false));
        begin_turn(context, &table);
        self.seat(context, table);
    }

    /// Sets up a game from before a restart, to wait for its players.
    pub fn restore(&mut self, context: &mut Context, saved: RunningGame) {
        let players = saved.names.each_ref().map(|name| context.await_account(name));
        if saved.fixture.is_none() {
            let options = PlayOptions { room: saved.room.clone(), ..saved.options.clone().into() };
            let choice = Choice::new(Opponent::Anyone, options);
            players
                .into_iter()
                .for_each(|player| context.players[player].last_choice = Some(choice.clone()));
        }
        let table = LiveGame::restored(saved, players, context);
        context.deadlines.set(Timer::Turn(table.id()), table.deadline());
        self.abandoned.insert(table.id(), table.is_rated());
        self.seat(context, table);
    }

    fn seat(&mut self, context: &mut Context, table: LiveGame) {
        for (player, _) in table.players() {
            context.stop_pairing(player);
            context.occupy(player, Activity::Playing(table.id()));
            context.players[player].unconfirmed.clear();
            context.players[player].wants_next_game = false;
        }
        self.listed.extend(table.room().is_none().then_some(table.id()));
        self.tables.insert(table.id(), Box::new(table));
    }

    pub fn play(&mut self, context: &mut Context, player: PlayerId, target: Target) {
        let Some(table) = self.table_of_mut(context, player) else {
            return context.refuse(player, no_game());
        };
        let (id, mark) = (table.id(), table.mark_of(player));
        match table.play(mark, target, context.now) {
            Ok(cell) => {
                context.accept(player, Verb::Move);
                self.follow_move(context, id, mark, cell);
            }
            Err(refusal) => self.refuse_move(context, player, refusal),
        }
    }

    /// Answers a `MOVE` with an error, and then with whatever that leads to.
    pub fn refuse_move(&mut self, context: &mut Context, player: PlayerId, refusal: Refusal) {
        context.refuse(player, refusal);
        let Some(table) = self.table_of_mut(context, player) else { return };
        let (id, mark) = (table.id(), table.mark_of(player));
        if table.count_refusal(mark) {
            self.end(context, id, Ending::lost_by(mark, Reason::Illegal), None);
        } else if mark == table.mover() {
            announce::turn(context, table, player);
        }
    }

    pub fn ask_for_hint(&mut self, context: &mut Context, player: PlayerId) -> Handled {
        let table = self.table_of_mut(context, player).ok_or_else(no_game)?;
        if table.players().count() > 1 {
            return Err(Refusal::new(
                ErrorCode::Denied,
                "Hints are for BOT and SOLO games. Type your own move.",
            ));
        }
        let level =
            Level::Perfect.check(table.position().setup()).map_or(Level::Hard, |()| Level::Perfect);
        table.hint_for = Some(player);
        context.emit(Effect::Search(
            table.job(House { level, seed: 0, think: Level::USUAL_THINK }, context.now),
        ));
        Ok(())
    }

    /// Takes a house bot's move or a hint, unless its game has gone.
    pub fn take_advice(
        &mut self,
        context: &mut Context,
        job_id: JobId,
        Advice { cell, value }: Advice,
    ) {
        let table = self.tables.get_mut(&job_id.game);
        let Some(table) = table.filter(|table| table.job_id() == job_id && table.is_thinking())
        else {
            return;
        };
        if let Some(player) = table.hint_for.take() {
            let value = value.map_or("unknown".into(), |value| value.to_string());
            return context.accept_with(player, Verb::Hint, format!("{cell} value={value}"));
        }
        let mark = table.mover();
        match table.play(mark, cell.into(), context.now) {
            Ok(cell) => self.follow_move(context, job_id.game, mark, cell),
            Err(_) => self.end(context, job_id.game, Ending::lost_by(mark, Reason::Illegal), None),
        }
    }

    pub fn resign(&mut self, context: &mut Context, player: PlayerId, reason: Reason) -> Handled {
        let table = self.table_of(context, player).ok_or_else(no_game)?;
        context.accept(player, Verb::Resign);
        self.end(context, table.id(), Ending::lost_by(table.mark_of(player), reason), None);
        Ok(())
    }

    /// Ends the game of a player who walks out, if they have one, as their loss.
    pub fn forfeit(&mut self, context: &mut Context, player: PlayerId, reason: Reason) {
        if let Some(table) = self.table_of(context, player) {
            self.end(
                context,
                table.id(),
                Ending::lost_by(table.mark_of(player), reason),
                Some(player),
            );
        }
    }

    pub fn call_off_if_tentative(&mut self, context: &mut Context, player: PlayerId) {
        if let Some(table) = self.table_of(context, player).filter(|table| table.is_tentative()) {
            self.end(context, table.id(), Ending::void(Reason::Aborted), Some(player));
        }
    }

    /// Ends the game of an account that is no more. Outside a tournament it counts for nobody.
    pub fn end_for_removal(&mut self, context: &mut Context, player: PlayerId) {
        match self.table_of(context, player) {
            Some(table) if table.fixture().is_none() => {
                self.end(context, table.id(), Ending::void(Reason::Aborted), Some(player));
            }
            _ => self.forfeit(context, player, Reason::Disconnect),
        }
    }

    /// Notes whether a player who has gone away has left nobody at their game.
    pub fn note_departure(&mut self, context: &Context, player: PlayerId) {
        if let Some(table) = self.table_of(context, player)
            && table.saving.is_none()
            && table.players().all(|(seated, _)| context.players[seated].connection().is_none())
        {
            self.abandoned.insert(table.id(), table.is_rated());
        }
    }

    pub fn end_excess_abandoned(&mut self, context: &mut Context) {
        while let Some(id) = self.abandoned.excess() {
            let table = &self.tables[&id];
            let mover = table.mover();
            let loser = if table.thinker().is_some() { mover.opponent() } else { mover };
            self.end(context, id, Ending::lost_by(loser, Reason::Disconnect), None);
        }
    }

    /// Drops a hint that was asked for by a connection that has gone.
    pub fn cancel_hint(&mut self, context: &mut Context, player: PlayerId) {
        let Some(table) = self.table_of_mut(context, player) else { return };
        if table.hint_for.take().is_some() {
            context.emit(Effect::CancelSearch(table.job_id()));
        }
    }

    /// Shows a player who has come back where their game stands.
    pub fn give_seat_back(&mut self, context: &mut Context, player: PlayerId) {
        let Some(id) = context.players[player].running_game() else { return };
        self.abandoned.remove(id);
        let Some(table) = self.table_of_mut(context, player) else { return };
        table.note_return(player, context.now);
        for (_, side) in table.players().filter(|&(seated, _)| seated == player) {
            announce::start(context, table, player, side, true);
        }
        if table.saving.is_none() && table.thinker().is_none() {
            context.deadlines.set_no_later_than(Timer::Turn(table.id()), table.deadline());
            announce::situation(context, table, player);
        }
    }

    pub fn admit_watcher(&mut self, context: &mut Context, id: GameId, player: PlayerId) {
        if let Some(table) = self.tables.get(&id) {
            self.watchers.admit(context, table, player);
        }
    }

    pub fn check_clock(&mut self, context: &mut Context, id: GameId) {
        match self.tables.get(&id) {
            Some(table) if table.deadline() > context.now => {
                context.deadlines.set(Timer::Turn(id), table.deadline())
            }
            Some(table) => self.end(context, id, table.ending_on_time(&context.players), None),
            None => {}
        }
    }

    /// Ends at shutdown the games that `is_cut`. One that goes on after a restart gets no result.
    pub fn cut_short(
        &mut self,
        context: &mut Context,
        is_cut: impl Fn(&Context, &LiveGame) -> bool,
    ) {
        let cut =
            self.tables.values().filter(|table| table.saving.is_none() && is_cut(context, table));
        for (id, is_durable) in
            cut.map(|table| (table.id(), table.is_durable())).collect::<BTreeSet<_>>()
        {
            if !is_durable {
                self.end(context, id, Ending::void(Reason::Shutdown), None);
            } else if let Some(table) = self.remove(context, id) {
                context.emit(Effect::Store(StoreRequest::Checkpoint(table.snapshot(context.now))));
                for (player, _) in table.players() {
                    context.release(player);
                    context.hang_up(player, Farewell::Shutdown);
                }
            }
        }
    }

    /// Makes a move known, and begins the next turn or ends the game.
    fn follow_move(&mut self, context: &mut Context, id: GameId, mark: Mark, cell: Cell) {
        let Some(table) = self.tables.get(&id) else { return };
        let (player, ply) = (table.name(mark).clone(), table.position().moves().len());
        context.totals.moves += 1;
        context.log(LogEvent::Moved { game: id, player, mark, cell, ply });
        announce::moved(context, table, mark, cell);
        self.watchers.note_move(context, table, mark, cell);
        match table.ending() {
            Some(ending) => self.end(context, id, ending, None),
            None => begin_turn(context, table),
        }
    }

    /// The one way in which a game ends. If its record must be durable, the result waits for that.
    /// A `leaver` has somewhere else to be, and is not asked whether to play again.
    fn end(&mut self, context: &mut Context, id: GameId, ending: Ending, leaver: Option<PlayerId>) {
        let Some(table) = self.tables.get_mut(&id).filter(|table| table.saving.is_none()) else {
            return;
        };
        self.abandoned.remove(id);
        if table.is_thinking() {
            context.emit(Effect::CancelSearch(table.job_id()));
        }
        if let Some(player) = table.hint_for.take() {
            context.refuse(
                player,
                Refusal::new(ErrorCode::NoGame, "The game ended before the hint was ready."),
            );
        }
        let finished = Arc::new(table.finish(ending));
        table.saving = Some((finished.clone(), leaver));
        if table.is_durable() {
            context.deadlines.cancel(Timer::Turn(id));
            context.emit(Effect::Store(StoreRequest::Commit(finished)));
        } else {
            context.store(|| StoreRequest::Save(finished));
            self.conclude(context, id, Ok(None));
        }
    }

    /// Announces the result of a game that has ended, now that the store has had its say.
    pub fn conclude(&mut self, context: &mut Context, id: GameId, commit_result: CommitResult) {
        let Some(mut table) = self.remove(context, id) else { return };
        let Some((mut finished, leaver)) = table.saving.take() else { return };
        let (ending, position) = (finished.record.ending, table.position());
        if commit_result.is_err() {
            Arc::make_mut(&mut finished).record.rated = false;
        }
        *context.totals.endings.entry(ending.reason).or_default() += 1;
        context.log(LogEvent::Ended { game: id, ending, plies: position.moves().len() });
        let as_seen_by = |mark: Option<Mark>| {
            let opponent = mark.and_then(|mark| table.occupant(mark.opponent()).player());
            LastGame { id, position: position.clone(), ending, commit_result, mark, opponent }
        };
        for (player, side) in table.players() {
            let last = as_seen_by(side.mark());
            announce::result(context, player, &last);
            if leaver != Some(player) {
                announce::invitation(context, player);
            }
            context.players[player].last_game = Some(last);
            context.release(player);
        }
        self.watchers.note_result(context, id, || as_seen_by(None));
        self.finished_fixtures.extend(finished.fixture.map(|_| finished.clone()));
        if finished.room.is_none() {
            self.recent.truncate(RECENT_GAMES - 1);
            self.recent.push_front(finished);
        }
    }

    fn remove(&mut self, context: &mut Context, id: GameId) -> Option<Box<LiveGame>> {
        context.deadlines.cancel(Timer::Turn(id));
        self.listed.remove(&id);
        self.abandoned.remove(id);
        self.tables.remove(&id)
    }

    fn table_of_mut(&mut self, context: &Context, player: PlayerId) -> Option<&mut LiveGame> {
        self.tables.get_mut(&context.players[player].running_game()?).map(Box::as_mut)
    }
}

fn begin_turn(context: &mut Context, table: &LiveGame) {
    let timer = Timer::Turn(table.id());
    if table.is_durable() {
        context.emit(Effect::Store(StoreRequest::Checkpoint(table.snapshot(context.now))));
    }
    if let Some(house) = table.thinker() {
        // A house bot is not timed out: any wait for its move is the server's own.
        context.deadlines.cancel(timer);
        context.emit(Effect::Search(table.job(house, context.now)));
    } else {
        // Most games never reach their first deadline, so most moves leave the timers alone.
        context.deadlines.set_no_later_than(timer, table.deadline());
        table.players().for_each(|(player, _)| announce::situation(context, table, player));
    }
}
