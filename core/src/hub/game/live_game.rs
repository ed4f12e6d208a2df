//! One running game: its position, its seats and its clock.

use std::sync::Arc;
use std::time::Duration;

use super::clock::Clock;
use super::pairing::{House, Occupant, Pairing};
use crate::hub::context::Context;
use crate::hub::effect::SearchJob;
use crate::hub::ids::{JobId, Moment, PlayerId};
use crate::hub::player::{Pending, Players};
use crate::model::{
    Ending, GameHeading, GameId, GameOptions, GameRecord, Level, Name, Reason, Verdict,
};
use crate::output::GameStatus;
use crate::protocol::{ErrorCode, Refusal, Side, Start, Target, Turn};
use crate::rules::{Cell, Game, Mark, MoveError};
use crate::store::api::{FinishedGame, RunningGame};
use crate::tournament::FixtureId;

/// This many refused moves in one turn lose the game.
const MAX_REFUSALS: u16 = 1000;

#[derive(Clone)]
struct Seat {
    occupant: Occupant,
    name: Name,
    refusals: u16,
    /// The player was paired without asking, and has yet to move.
    is_tentative: bool,
    /// After a restart, when the player must be back. Until they are, their clock stands still.
    due_back: Option<Moment>,
}

pub struct LiveGame {
    id: GameId,
    options: GameOptions,
    room: Option<Name>,
    fixture: Option<FixtureId>,
    is_durable: bool,
    /// Shared with outboxes, and copied only if one still holds it at the next move.
    position: Arc<Game>,
    seats: [Seat; 2],
    clock: Clock,
    pace: Option<Duration>,
    status: Status,
}

pub enum Status {
    PlayerToMove,
    HouseToMove(JobId),
    /// The next turn begins when the pause after a move is over.
    Paused,
    /// Its result has yet to be announced.
    Ended {
        finished: Arc<FinishedGame>,
        leaver: Option<PlayerId>,
    },
}

impl LiveGame {
    pub fn new(id: GameId, pairing: Pairing, context: &Context) -> LiveGame {
        let Pairing { occupants, options, room, fixture, names, is_durable, pace } = pairing;
        let mut seats = occupants.map(|occupant| {
            let (name, is_tentative) = match occupant {
                Occupant::Player(id) => {
                    let player = &context.players[id];
                    (player.name().clone(), !player.state().has_chosen())
                }
                Occupant::House(house) => (Name::house(house.level), false),
            };
            Seat { occupant, name, refusals: 0, is_tentative, due_back: None }
        });
        for (seat, name) in seats.iter_mut().zip(names.into_iter().flatten()) {
            (seat.name, seat.is_tentative) = (name, false);
        }
        let position =
            Arc::new(options.start().expect("options are checked as they enter the hub"));
        let clock = Clock::new(&options, context.settings.turn_time, context.now);
        let status = Status::PlayerToMove;
        LiveGame { id, options, room, fixture, is_durable, position, seats, clock, pace, status }
    }

    pub fn restored(saved: RunningGame, occupants: [Occupant; 2], context: &Context) -> LiveGame {
        let RunningGame { id, options, room, fixture, moves, banks, .. } = saved;
        let opening = options.opening.clone();
        let options = GameOptions { opening: moves, ..options };

        let pairing =
            Pairing { fixture, is_durable: true, ..Pairing::new(occupants, options, room) };
        let mut game = LiveGame::new(id, pairing, context);
        game.options.opening = opening;
        for seat in game.seats.iter_mut().filter(|seat| seat.occupant.player().is_some()) {
            seat.is_tentative = false;
            seat.due_back = Some(context.now + context.settings.return_time);
        }
        LiveGame { clock: game.clock.with_banks(banks), ..game }
    }

    /// The position in which its only `player`, who is to move, last moved. An opening stays.
    pub fn before_last_move_of(&self, player: PlayerId) -> Option<Game> {
        let moves = self.position.moves();
        let count = if self.side_of(player) == Side::Both { 1 } else { 2 };
        let kept =
            moves.len().checked_sub(count).filter(|&kept| kept >= self.options.opening.len())?;
        Game::replay(self.options.setup, &moves[..kept]).ok()
    }

    /// A new game that goes on from an earlier `position` of this one, with the clocks as they are.
    pub fn taken_back_to(&self, position: Game, id: GameId, now: Moment) -> LiveGame {
        let mut clock = self.clock.clone().with_banks(self.clock.banks(self.mover(), now));
        clock.restart_turn(now);
        LiveGame {
            id,
            options: self.options.clone(),
            room: self.room.clone(),
            position: Arc::new(position),
            seats: self.seats.clone(),
            clock,
            status: Status::PlayerToMove,
            ..*self
        }
    }

    /// All that [`LiveGame::restored`] needs.
    pub fn snapshot(&self, now: Moment) -> Box<RunningGame> {
        let is_clock_running = self.seats[self.mover().index()].due_back.is_none();
        Box::new(RunningGame {
            id: self.id,
            names: self.heading().names,
            options: self.options.clone(),
            room: self.room.clone(),
            fixture: self.fixture,
            moves: self.position.moves().to_vec(),
            banks: if is_clock_running {
                self.clock.banks(self.mover(), now)
            } else {
                self.clock.banks_as_turn_began()
            },
        })
    }

    /// Ends it, and returns its record.
    pub fn finish(&mut self, ending: Ending, leaver: Option<PlayerId>) -> Arc<FinishedGame> {
        let rated = self.options.rated && ending.verdict != Verdict::Void;
        let record = GameRecord {
            heading: self.heading(),
            ending,
            moves: self.position.moves().to_vec(),
            rated,
        };
        let (room, mut fixture, is_durable) = (self.room.clone(), self.fixture, self.is_durable);
        if let Some(fixture) = fixture.as_mut().filter(|_| ending.verdict == Verdict::Void) {
            fixture.number = None;
        }
        let given = self.given();
        let finished = Arc::new(FinishedGame { record, room, fixture, is_durable, given });
        self.status = Status::Ended { finished: finished.clone(), leaver };
        finished
    }

    /// How many of the first moves were a given opening.
    pub fn given(&self) -> usize {
        self.options.opening.len()
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, Status::Ended { .. })
    }

    pub fn await_house(&mut self, job: JobId) {
        self.status = Status::HouseToMove(job);
    }

    /// Puts the next turn off, if the game is paced. Returns when that turn is to begin.
    pub fn pause(&mut self, now: Moment) -> Option<Moment> {
        let end = now + self.pace?;
        self.clock.restart_turn(end);
        self.status = Status::Paused;
        Some(end)
    }

    /// Starts the clock of the next turn, and tells whether the game was paused.
    pub fn end_pause(&mut self, now: Moment) -> bool {
        let was_paused = matches!(self.status, Status::Paused);
        if was_paused {
            self.clock.restart_turn(now);
            self.status = Status::PlayerToMove;
        }
        was_paused
    }

    /// What its players' commands must wait for.
    pub fn pending(&self) -> Option<Pending> {
        match self.status {
            Status::PlayerToMove | Status::Paused => None,
            Status::HouseToMove(_) => {
                let house = self.house_to_move()?;
                let is_long = house.level == Level::Hard && house.think > Level::USUAL_THINK;
                Some(Pending::HouseMove { is_long })
            }
            Status::Ended { .. } => Some(Pending::Result),
        }
    }

    /// The `START` for whoever plays `side`.
    pub fn start_as(&self, side: Side) -> Start {
        Start {
            game: self.id,
            side,
            opponent: self.name(side.mark().map_or(Mark::O, Mark::opponent)).clone(),
            setup: self.options.setup,
            moves: self.position.moves().to_vec(),
            resumed: false,
        }
    }

    pub fn heading(&self) -> GameHeading {
        GameHeading {
            id: self.id,
            names: Mark::BOTH.map(|mark| self.name(mark).clone()),
            setup: self.options.setup,
        }
    }

    pub fn room(&self) -> Option<&Name> {
        self.room.as_ref()
    }

    pub fn fixture(&self) -> Option<FixtureId> {
        self.fixture
    }

    /// Whether it is one player's own affair, in which they may have hints and take moves back.
    pub fn is_practice(&self) -> bool {
        self.players().count() == 1 && self.fixture.is_none()
    }

    pub fn is_rated(&self) -> bool {
        self.options.rated
    }

    pub fn is_durable(&self) -> bool {
        self.is_durable
    }

    pub fn id(&self) -> GameId {
        self.id
    }

    pub fn position(&self) -> &Arc<Game> {
        &self.position
    }

    pub fn occupant(&self, mark: Mark) -> Occupant {
        self.seats[mark.index()].occupant
    }

    pub fn name(&self, mark: Mark) -> &Name {
        &self.seats[mark.index()].name
    }

    /// Each player once, with what they play.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, Side)> + use<> {
        let (x, o) = (self.occupant(Mark::X).player(), self.occupant(Mark::O).player());
        let sides = if x == o {
            [(x, Side::Both), (None, Side::Both)]
        } else {
            [(x, Side::One(Mark::X)), (o, Side::One(Mark::O))]
        };
        sides.into_iter().filter_map(|(player, side)| Some((player?, side)))
    }

    pub fn side_of(&self, player: PlayerId) -> Side {
        if self.occupant(Mark::X) == self.occupant(Mark::O) {
            Side::Both
        } else {
            Side::One(self.mark_of(player))
        }
    }

    /// Whose turn it is, or would be had the game not ended.
    pub fn mover(&self) -> Mark {
        self.position.next_player().unwrap_or(Mark::X)
    }

    /// The mark for which a seated `player` speaks. With both seats, that is the one to move.
    pub fn mark_of(&self, player: PlayerId) -> Mark {
        let mover = self.mover();
        if self.occupant(mover) == Occupant::Player(player) { mover } else { mover.opponent() }
    }

    pub fn house_to_move(&self) -> Option<House> {
        match self.occupant(self.position.next_player()?) {
            Occupant::House(house) => Some(house),
            Occupant::Player(_) => None,
        }
    }

    /// The search by which `house` finds its move here.
    pub fn search_job(&self, house: House, now: Moment) -> SearchJob {
        SearchJob {
            position: self.position.clone(),
            level: house.level,
            seed: house.seed ^ (self.position.moves().len() as u64) << 48,
            time: self.clock.affordable(self.mover(), house.think, now),
        }
    }

    /// Whether either player may still walk away.
    pub fn is_tentative(&self) -> bool {
        self.seats.iter().any(|seat| seat.is_tentative)
    }

    pub fn deadline(&self) -> Moment {
        self.seats[self.mover().index()]
            .due_back
            .unwrap_or_else(|| self.clock.deadline(self.mover()))
    }

    /// How the game ends when its deadline passes.
    pub fn ending_on_time(&self, players: &Players) -> Ending {
        if self.seats.iter().all(|seat| seat.due_back.is_some() || seat.occupant.player().is_none())
        {
            return Ending::void(Reason::Aborted);
        }
        let mover = self.occupant(self.mover()).player();
        let is_away = mover.is_some_and(|player| !players[player].is_connected());
        Ending::lost_by(self.mover(), if is_away { Reason::Disconnect } else { Reason::Timeout })
    }

    pub fn note_return(&mut self, player: PlayerId, now: Moment) {
        let mark = self.mark_of(player);
        if self.seats[mark.index()].due_back.take().is_some() && mark == self.mover() {
            self.clock.restart_turn(now);
        }
    }

    pub fn status_for_display(&self, players: &Players, now: Moment) -> GameStatus {
        let mover = self.mover();
        let is_stopped = self.seats[mover.index()].due_back.is_some();
        let spent = if is_stopped { Duration::ZERO } else { self.clock.spent(now) };
        let is_away = |&mark: &Mark| {
            self.occupant(mark).player().is_some_and(|player| !players[player].is_connected())
        };
        GameStatus {
            mover,
            time: self.deadline().saturating_sub(now),
            left: self.clock.time_left(mover, spent),
            is_stopped,
            away: Mark::BOTH.into_iter().filter(is_away).collect(),
            is_rated: self.options.rated,
            tournament: None,
        }
    }

    pub fn turn(&self, now: Moment) -> Turn {
        let lists_moves = self.options.setup.restricts_moves();
        Turn {
            mark: self.mover(),
            time: self.deadline().saturating_sub(now),
            left: self.clock.bank(self.mover(), now),
            legal: lists_moves.then(|| self.position.legal_moves().collect()),
        }
    }

    /// Makes a move, and tells which cell it took.
    pub fn play(&mut self, mark: Mark, target: Target, now: Moment) -> Result<Cell, Refusal> {
        // Leaves it to the rules to say which fault comes first.
        let cell = target.on(self.options.setup.size()).unwrap_or(Cell::new(u8::MAX, u8::MAX));
        Arc::make_mut(&mut self.position)
            .place(mark, cell)
            .map_err(|error| self.explain(error, cell))?;
        self.clock.press(mark, now);
        self.seats[mark.index()].is_tentative = false;
        for seat in &mut self.seats {
            seat.refusals = 0;
        }
        self.status = Status::PlayerToMove;
        Ok(cell)
    }

    /// Counts a refused move, and tells whether that loses the game.
    pub fn count_refusal(&mut self, mark: Mark) -> bool {
        self.seats[mark.index()].refusals += 1;
        self.seats[mark.index()].refusals >= if self.options.strict { 1 } else { MAX_REFUSALS }
    }

    fn explain(&self, error: MoveError, cell: Cell) -> Refusal {
        let size = self.options.setup.size();
        let example = || self.position.legal_moves().next().unwrap_or(cell);
        let (code, text) = match error {
            MoveError::NotYourTurn | MoveError::GameOver => (
                ErrorCode::NotYourTurn,
                format!("It is {}'s move. Wait for your turn.", self.mover()),
            ),
            MoveError::OffBoard => {
                let (last_row, last_col, last) = (size.rows() - 1, size.cols() - 1, size.area());
                let text = format!(
                    "That is off the board. Type a row 0-{last_row} and a column 0-{last_col}, or a number 1-{last}."
                );
                (ErrorCode::OutOfRange, text)
            }
            MoveError::Occupied(holder) => (
                ErrorCode::Occupied,
                format!("{cell} holds {holder}. Take a free cell, such as {}.", example()),
            ),
            MoveError::WrongBoard => (
                ErrorCode::WrongBoard,
                format!(
                    "That small board is not in play. Take a legal cell, such as {}.",
                    example()
                ),
            ),
        };
        Refusal::new(code, text)
    }
}
