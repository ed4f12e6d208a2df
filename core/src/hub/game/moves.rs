//! Moves, by players and by house bots; hints; and taking a move back.

use super::live_game::LiveGame;
use super::pairing::House;
use super::{Games, announce, no_game};
use crate::hub::context::{Context, Handled, SearchPurpose, refuse};
use crate::hub::deadlines::Timer;
use crate::hub::effect::{Effect, LogEvent};
use crate::hub::ids::PlayerId;
use crate::hub::player::Pending;
use crate::model::{Ending, GameId, Level, Reason};
use crate::output::{Note, Reply};
use crate::picture::Style;
use crate::protocol::{ErrorCode, Refusal, Target, Verb};
use crate::rules::{Cell, Mark};
use crate::store::api::StoreRequest;

impl Games {
    pub fn play(&mut self, context: &mut Context, player: PlayerId, target: Target) {
        let Some(game) = self.game_of_mut(context, player) else {
            return context.reject(player, no_game());
        };
        let (id, mark) = (game.id(), game.mark_of(player));
        match game.play(mark, target, context.now) {
            Ok(cell) => {
                context.accept(player, Reply::Done(Verb::Move));
                // On a board that shows no numbers, 78 may have been meant as 7 8.
                if let Target::Number(number) = target
                    && Style::for_size(game.position().setup().size()) == Style::Grid
                {
                    let can_undo = game.is_practice() && !game.position().is_over();
                    context.note(player, || Note::NumberedMove { number, cell, can_undo });
                }
                self.follow_move(context, id, mark, cell);
            }
            Err(refusal) => self.refuse_move(context, player, refusal),
        }
    }

    pub fn play_for_house(&mut self, context: &mut Context, id: GameId, cell: Cell) {
        let Some(game) = self.running.get_mut(&id) else { return };
        let mark = game.mover();
        match game.play(mark, cell.into(), context.now) {
            Ok(cell) => self.follow_move(context, id, mark, cell),
            Err(_) => self.end(context, id, Ending::lost_by(mark, Reason::Illegal), None),
        }
    }

    /// Answers a `MOVE` with an error, and then with whatever that leads to.
    pub fn refuse_move(&mut self, context: &mut Context, player: PlayerId, refusal: Refusal) {
        context.reject(player, refusal);
        let Some(game) = self.game_of_mut(context, player) else { return };
        let (id, mark) = (game.id(), game.mark_of(player));
        let is_one_too_many = game.count_refusal(mark);
        if is_one_too_many {
            self.end(context, id, Ending::lost_by(mark, Reason::Illegal), None);
        } else if mark == game.mover() {
            announce::turn(context, game, player);
        }
    }

    pub fn ask_for_hint(&self, context: &mut Context, player: PlayerId) -> Handled {
        let game = self.game_of(context, player).ok_or_else(no_game)?;
        if !game.is_practice() {
            return refuse(ErrorCode::Denied, "HINT works only in BOT and SOLO games.");
        }
        let is_solvable = Level::Perfect.check(game.position().setup()).is_ok();
        let level = if is_solvable { Level::Perfect } else { Level::Hard };
        let job = game.search_job(House::new(level, 0, None), context.now);
        let job = context.start_search(job, SearchPurpose::Hint(player));
        context.set_pending(player, Some(Pending::Hint(job)));
        Ok(())
    }

    /// Calls a player's game off, and starts another from before their last move.
    pub fn undo(&mut self, context: &mut Context, player: PlayerId) -> Handled {
        let game = self.game_of(context, player).ok_or_else(no_game)?;
        if !game.is_practice() {
            return refuse(ErrorCode::Denied, "UNDO works only in BOT and SOLO games.");
        }
        context.ensure_open()?;
        let Some(position) = game.before_last_move_of(player) else {
            return refuse(ErrorCode::Denied, "You have made no move to take back.");
        };

        context.accept(player, Reply::Done(Verb::Undo));
        let (id, next) = (game.id(), game.taken_back_to(position, context.draw_id(), context.now));
        self.end(context, id, Ending::void(Reason::Aborted), Some(player));
        self.begin(context, next);
        Ok(())
    }

    /// Makes a move known, and begins the next turn or ends the game.
    fn follow_move(&mut self, context: &mut Context, id: GameId, mark: Mark, cell: Cell) {
        let Some(game) = self.running.get_mut(&id) else { return };
        let (player, ply) = (game.name(mark).clone(), game.position().moves().len());
        context.totals.moves += 1;
        context.log(LogEvent::Moved { game: id, player, mark, cell, ply });
        announce::moved(context, game, mark, cell);
        self.watchers.note_move(context, game, mark, cell);
        match game.position().outcome().map(Ending::from) {
            Some(ending) => self.end(context, id, ending, None),
            None => match game.pause(context.now) {
                Some(end) => context.deadlines.set(Timer::Turn(id), end),
                None => begin_turn(context, game),
            },
        }
    }
}

pub fn begin_turn(context: &mut Context, game: &mut LiveGame) {
    let timer = Timer::Turn(game.id());
    if game.is_durable() {
        context.emit(Effect::Store(StoreRequest::Checkpoint(game.snapshot(context.now))));
    }
    if let Some(house) = game.house_to_move() {
        // A house bot is not timed out: any wait for its move is the server's own.
        context.deadlines.cancel(timer);
        let job = game.search_job(house, context.now);
        game.await_house(context.start_search(job, SearchPurpose::HouseMove(game.id())));
        for (player, _) in game.players() {
            announce::house_to_move(context, game, player);
        }
    } else {
        // Most games never reach their first deadline, so most moves leave the timers alone.
        context.deadlines.set_no_later_than(timer, game.deadline());
        for (player, _) in game.players() {
            announce::situation(context, game, player);
        }
    }
}
