//! The desk that runs games, from their start to their one ending.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::deadlines::Timer;
use super::players::{Activity, LastGame, PlayerId};
use super::stage::{Phase, Stage};
use super::table::{House, Pairing, Table};
use super::{Effect, Fact, Handled, Question, announce};
use crate::model::{Advice, Ending, GameId, Level, Reason};
use crate::protocol::output::Note;
use crate::protocol::{ErrorCode, Refusal, Request, Target, Verb};
use crate::rules::{Cell, Game, Mark};

pub struct Games {
    tables: FxHashMap<GameId, Box<Table>>,
    next_id: GameId,
}

pub fn no_game() -> Refusal {
    Refusal::new(ErrorCode::NoGame, "You are not in a game. Type PLAY or BOT to start one.")
}

impl Games {
    pub fn new(first_id: GameId) -> Games {
        Games { tables: FxHashMap::default(), next_id: first_id }
    }

    pub fn running_count(&self) -> usize {
        self.tables.len()
    }

    /// The position of a player's running game.
    pub fn position_of(&self, stage: &Stage, player: PlayerId) -> Option<Arc<Game>> {
        Some(self.table_of(stage, player)?.position().clone())
    }

    /// Whether a player is in a game that they cannot walk away from.
    pub fn binds(&self, stage: &Stage, player: PlayerId) -> bool {
        self.table_of(stage, player).is_some_and(|table| !table.is_tentative())
    }

    /// Whether a player's next request must wait for a house bot's move or a hint. The end of
    /// their input does not wait for a long search.
    pub fn holds_back(&self, stage: &Stage, player: PlayerId, request: &Request) -> bool {
        let is_long = |house: House| house.level == Level::Hard && house.think > Level::USUAL_THINK;
        self.table_of(stage, player).is_some_and(|table| {
            table.is_thinking()
                && !(*request == Request::EndOfInput && table.thinker().is_some_and(is_long))
        })
    }

    pub fn start(&mut self, stage: &mut Stage, pairing: Pairing) {
        let id = self.next_id;
        self.next_id = id.next();
        let table = Table::new(id, pairing, &stage.players, stage.settings.turn_time, stage.now);
        let names = Mark::BOTH.map(|mark| table.name(mark).clone());
        stage.log(Fact::Started { game: id, names, setup: table.position().setup() });
        for (player, side) in table.players() {
            stage.stop_pairing(player);
            stage.players[player].activity = Activity::Playing(id);
            announce::start(stage, &table, player, side);
        }
        begin_turn(stage, &table);
        self.tables.insert(id, Box::new(table));
    }

    pub fn play(&mut self, stage: &mut Stage, player: PlayerId, target: Target) {
        let Some(table) = self.table_of_mut(stage, player) else {
            return stage.refuse(player, no_game());
        };
        let (id, mark) = (table.id(), table.mark_of(player));
        match table.play(mark, target, stage.now) {
            Ok(cell) => {
                stage.accept(player, Verb::Move);
                if let Some(ending) = follow_move(stage, table, mark, cell) {
                    self.end(stage, id, ending);
                }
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
            self.end(stage, id, Ending::lost_by(mark, Reason::Illegal));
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
        let ending = match table.play(mark, cell.into(), stage.now) {
            Ok(cell) => follow_move(stage, table, mark, cell),
            Err(_) => Some(Ending::lost_by(mark, Reason::Illegal)),
        };
        if let Some(ending) = ending {
            self.end(stage, question.game, ending);
        }
    }

    pub fn resign(&mut self, stage: &mut Stage, player: PlayerId) -> Handled {
        let table = self.table_of(stage, player).ok_or_else(no_game)?;
        stage.accept(player, Verb::Resign);
        self.end(stage, table.id(), Ending::lost_by(table.mark_of(player), Reason::Resign));
        Ok(())
    }

    /// Ends the game of a player who walks out, if they have one, as their loss.
    pub fn forfeit(&mut self, stage: &mut Stage, player: PlayerId, reason: Reason) {
        if let Some(table) = self.table_of(stage, player) {
            let ending = Ending::lost_by(table.mark_of(player), reason);
            self.end_as(stage, table.id(), ending, Some(player));
        }
    }

    pub fn call_off_if_tentative(&mut self, stage: &mut Stage, player: PlayerId) {
        if let Some(table) = self.table_of(stage, player).filter(|table| table.is_tentative()) {
            self.end_as(stage, table.id(), Ending::void(Reason::Aborted), Some(player));
        }
    }

    pub fn check_clock(&mut self, stage: &mut Stage, id: GameId) {
        match self.tables.get(&id) {
            Some(table) if table.deadline() > stage.now => {
                stage.deadlines.set(Timer::Turn(id), table.deadline())
            }
            Some(table) => self.end(stage, id, Ending::lost_by(table.mover(), Reason::Timeout)),
            None => {}
        }
    }

    pub fn end_all(&mut self, stage: &mut Stage, ending: Ending) {
        let mut ids: Vec<GameId> = self.tables.keys().copied().collect();
        ids.sort();
        for id in ids {
            self.end(stage, id, ending);
        }
    }

    fn end(&mut self, stage: &mut Stage, id: GameId, ending: Ending) {
        self.end_as(stage, id, ending, None);
    }

    /// The one way in which a game ends. A `leaver` has somewhere else to be, and is not asked
    /// whether to play again.
    fn end_as(&mut self, stage: &mut Stage, id: GameId, ending: Ending, leaver: Option<PlayerId>) {
        let Some(table) = self.tables.remove(&id) else { return };
        stage.deadlines.cancel(Timer::Turn(id));
        if table.is_thinking() {
            stage.emit(Effect::StopThinking(table.question()));
        }
        if let Some(player) = table.hint_for {
            stage.refuse(
                player,
                Refusal::new(ErrorCode::NoGame, "The game ended before the hint was ready."),
            );
        }
        stage.totals.games += 1;
        stage.log(Fact::Ended { game: id, ending, plies: table.position().moves().len() });
        for (player, side) in table.players() {
            let mark = side.mark();
            let opponent = mark.and_then(|mark| table.occupant(mark.opponent()).player());
            let last = LastGame { id, position: table.position().clone(), ending, mark, opponent };
            announce::result(stage, player, &last);
            if stage.phase == Phase::Open && leaver != Some(player) {
                stage.tell(player, Note::PlayAgain);
            }
            stage.players[player].last_game = Some(last);
            stage.release(player);
        }
    }

    fn table_of(&self, stage: &Stage, player: PlayerId) -> Option<&Table> {
        self.tables.get(&stage.players[player].running_game()?).map(Box::as_ref)
    }

    fn table_of_mut(&mut self, stage: &Stage, player: PlayerId) -> Option<&mut Table> {
        self.tables.get_mut(&stage.players[player].running_game()?).map(Box::as_mut)
    }
}

/// Makes a move known, and begins the next turn unless the move has ended the game.
fn follow_move(stage: &mut Stage, table: &Table, mark: Mark, cell: Cell) -> Option<Ending> {
    let (player, ply) = (table.name(mark).clone(), table.position().moves().len());
    stage.totals.moves += 1;
    stage.log(Fact::Moved { game: table.id(), player, mark, cell, ply });
    announce::moved(stage, table, mark, cell);
    let ending = table.ending();
    if ending.is_none() {
        begin_turn(stage, table);
    }
    ending
}

fn begin_turn(stage: &mut Stage, table: &Table) {
    let timer = Timer::Turn(table.id());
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
