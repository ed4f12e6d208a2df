//! The ways in which a game ends. All lead to [`Games::end`], and from there to [`Games::conclude`].

use std::collections::BTreeSet;
use std::sync::Arc;

use super::live_game::{LiveGame, Status};
use super::{Games, announce, no_game, series};
use crate::hub::context::{Context, Handled, Notice};
use crate::hub::deadlines::Timer;
use crate::hub::effect::{Effect, LogEvent};
use crate::hub::ids::PlayerId;
use crate::hub::player::{LastGame, Pending};
use crate::model::{Ending, GameId, Reason};
use crate::output::Reply;
use crate::protocol::{ErrorCode, Farewell, Refusal, Verb};
use crate::store::api::{CommitResult, FinishedGame, StoreRequest};

/// How many of the latest games outside rooms are remembered for the page.
const RECENT_GAMES: usize = 200;
/// How many of those may be called off. Each take-back calls one off, and must not push out the rest.
const RECENT_CALLED_OFF: usize = 50;

impl Games {
    pub fn resign(&mut self, context: &mut Context, player: PlayerId, reason: Reason) -> Handled {
        let game = self.game_of(context, player).ok_or_else(no_game)?;
        context.accept(player, Reply::Done(Verb::Resign));
        self.end(context, game.id(), Ending::lost_by(game.mark_of(player), reason), None);
        Ok(())
    }

    /// Ends the game of a player who walks out, if they have one, as their loss.
    pub fn forfeit(&mut self, context: &mut Context, player: PlayerId, reason: Reason) {
        if let Some(game) = self.game_of(context, player) {
            let ending = Ending::lost_by(game.mark_of(player), reason);
            self.end(context, game.id(), ending, Some(player));
        }
    }

    pub fn abort(&mut self, context: &mut Context, id: GameId) {
        self.end(context, id, Ending::void(Reason::Aborted), None);
    }

    pub fn abort_if_tentative(&mut self, context: &mut Context, player: PlayerId) {
        if let Some(game) = self.game_of(context, player).filter(|game| game.is_tentative()) {
            self.end(context, game.id(), Ending::void(Reason::Aborted), Some(player));
        }
    }

    /// Ends the game of an account that is no more. Outside a tournament it counts for nobody.
    pub fn end_for_removal(&mut self, context: &mut Context, player: PlayerId) {
        match self.game_of(context, player) {
            Some(game) if game.fixture().is_none() => {
                self.end(context, game.id(), Ending::void(Reason::Aborted), Some(player));
            }
            _ => self.forfeit(context, player, Reason::Disconnect),
        }
    }

    pub fn end_excess_abandoned(&mut self, context: &mut Context) {
        while let Some(id) = self.abandoned.excess() {
            let game = &self.running[&id];
            let mover = game.mover();
            let loser = if game.house_to_move().is_some() { mover.opponent() } else { mover };
            self.end(context, id, Ending::lost_by(loser, Reason::Disconnect), None);
        }
    }

    pub fn check_clock(&mut self, context: &mut Context, id: GameId) {
        let Some(game) = self.running.get_mut(&id) else { return };
        if game.end_pause(context.now) {
            super::moves::begin_turn(context, game);
        } else if game.deadline() > context.now {
            context.deadlines.set(Timer::Turn(id), game.deadline());
        } else {
            let ending = game.ending_on_time(&context.players);
            self.end(context, id, ending, None);
        }
    }

    pub fn cut_abandoned_short(&mut self, context: &mut Context) {
        self.cut_short(context, self.abandoned.ids().collect());
    }

    pub fn cut_all_short(&mut self, context: &mut Context) {
        let unended = self.running.values().filter(|game| !game.has_ended());
        self.cut_short(context, unended.map(|game| game.id()).collect());
    }

    /// Drops the games whose results the store still holds back. Their players are told none.
    pub fn drop_unsaved(&mut self, context: &mut Context) {
        let ended = self.running.values().filter(|game| game.has_ended());
        for id in ended.map(|game| game.id()).collect::<BTreeSet<_>>() {
            self.suspend(context, id);
        }
    }

    /// Takes a game away with no result, and says goodbye to its players.
    fn suspend(&mut self, context: &mut Context, id: GameId) {
        let Some(game) = self.remove(context, id) else { return };
        for (player, _) in game.players() {
            context.release(player);
            context.hang_up(player, Farewell::Shutdown);
        }
    }

    /// Ends games for a shutdown. One that goes on after a restart gets no result.
    fn cut_short(&mut self, context: &mut Context, ids: BTreeSet<GameId>) {
        for id in ids {
            let game = &self.running[&id];
            if game.is_durable() {
                context.emit(Effect::Store(StoreRequest::Checkpoint(game.snapshot(context.now))));
                self.suspend(context, id);
            } else {
                self.end(context, id, Ending::void(Reason::Shutdown), None);
            }
        }
    }

    /// If the game's record must be durable, its result waits for that. A `leaver` has somewhere
    /// else to be, and is not asked whether to play again.
    pub(super) fn end(
        &mut self,
        context: &mut Context,
        id: GameId,
        ending: Ending,
        leaver: Option<PlayerId>,
    ) {
        let Some(game) = self.running.get_mut(&id).filter(|game| !game.has_ended()) else { return };
        self.abandoned.remove(id);
        cancel_searches(context, game);
        let finished = game.finish(ending, leaver);
        // An answer that waits for the store comes before the result that its command has caused.
        let awaits_answer = |player| context.players[player].pending() == Some(Pending::Sync);
        let follows_answer = match leaver {
            Some(leaver) => awaits_answer(leaver),
            None => game.players().any(|(player, _)| awaits_answer(player)),
        };
        if game.is_durable() || follows_answer {
            context.deadlines.cancel(Timer::Turn(id));
            context.emit(Effect::Store(StoreRequest::Commit(finished)));
        } else {
            context.store(|| StoreRequest::Save(finished));
            self.conclude(context, id, Ok(None));
        }
    }

    /// For a player who is going for good, announces a result that waits only for an answer to
    /// their opponent.
    pub fn conclude_unless_durable(&mut self, context: &mut Context, player: PlayerId) {
        if let Some(game) = self.game_of(context, player)
            && game.has_ended()
            && !game.is_durable()
        {
            self.conclude(context, game.id(), Ok(None));
        }
    }

    /// Announces the result of a game that has ended, now that the store has had its say.
    pub fn conclude(&mut self, context: &mut Context, id: GameId, commit_result: CommitResult) {
        let Some(game) = self.remove(context, id) else { return };
        let Status::Ended { finished, leaver } = game.status() else { return };
        let (mut finished, position) = (finished.clone(), game.position());
        let ending = finished.record.ending;
        let commit_result = if finished.is_durable { commit_result } else { Ok(None) };
        if commit_result.is_err() && (finished.record.rated || finished.ladder().is_some()) {
            context.totals.unrated_results += 1;
        }
        if finished.record.rated && !matches!(commit_result, Ok(Some(_))) {
            Arc::make_mut(&mut finished).record.rated = false;
        }
        *context.totals.endings.entry(ending.reason).or_default() += 1;
        context.log(LogEvent::Ended { game: id, ending, plies: position.moves().len() });

        let as_watched = || {
            let position = position.clone();
            LastGame { id, position, ending, commit_result, mark: None, series: None }
        };
        let series = series::after(&context.players, &game, ending.verdict);
        for (player, side) in game.players() {
            let series = side.mark().map(|mark| series[mark.index()].clone());
            let last = LastGame { mark: side.mark(), series, ..as_watched() };
            announce::result(context, player, &last);
            context.players[player].last_game = Some(last);
            if *leaver != Some(player) {
                announce::score(context, player);
                announce::invitation(context, player);
            }
            context.release(player);
        }
        self.watchers.note_result(context, id, as_watched);

        if finished.fixture.is_some() {
            let is_rated = matches!(commit_result, Ok(Some(_)));
            context.notify(Notice::FixtureEnded { game: finished.clone(), is_rated });
        }
        if finished.room.is_none() {
            self.remember(finished);
        }
    }

    fn remember(&mut self, game: Arc<FinishedGame>) {
        if game.record.ending.is_called_off() {
            let mut count = 0;
            self.recent.retain(|known| {
                let is_called_off = known.record.ending.is_called_off();
                count += usize::from(is_called_off);
                !is_called_off || count < RECENT_CALLED_OFF
            });
        }
        self.recent.truncate(RECENT_GAMES - 1);
        self.recent.push_front(game);
    }
}

fn cancel_searches(context: &mut Context, game: &LiveGame) {
    if let Status::HouseToMove(job) = game.status() {
        context.cancel_search(*job);
    }
    for (player, _) in game.players() {
        if let Some(Pending::Hint(job)) = context.players[player].pending() {
            context.cancel_search(job);
            context.set_pending(player, None);
            let text = "The game ended before the hint was ready.";
            context.reject(player, Refusal::new(ErrorCode::NoGame, text));
        }
    }
}
