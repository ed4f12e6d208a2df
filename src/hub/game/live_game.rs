//! One running game: its position, its seats and its clock.

use std::sync::Arc;
use std::time::Duration;

use super::clock::Clock;
use super::pairing::{House, Occupant, Pairing};
use crate::hub::Moment;
use crate::hub::context::Context;
use crate::hub::effect::{JobId, SearchJob};
use crate::hub::ids::PlayerId;
use crate::hub::player::Players;
use crate::model::{Ending, GameHeading, GameId, GameOptions, GameRecord, Name, Reason, Verdict};
use crate::protocol::{ErrorCode, Refusal, Side, Target, Turn};
use crate::rules::{Cell, Game, Mark, MoveError, Ruleset};
use crate::store::api::{FinishedGame, RunningGame};
use crate::tournament::FixtureId;

/// This many refused moves in one turn lose the game.
const MAX_REFUSALS: u16 = 1000;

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
    /// Who is waiting for a hint.
    pub hint_for: Option<PlayerId>,
    /// Once it has ended: its record, and the player who walked out, if one did.
    pub saving: Option<(Arc<FinishedGame>, Option<PlayerId>)>,
}

impl LiveGame {
    pub fn new(
        id: GameId,
        pairing: Pairing,
        players: &Players,
        turn_time: Duration,
        now: Moment,
    ) -> LiveGame {
        let Pairing { occupants, options, room, fixture, is_durable } = pairing;
        let seats = occupants.map(|occupant| {
            let (name, is_tentative) = match occupant {
                Occupant::Player(id) => (players[id].name().clone(), !players[id].has_chosen),
                Occupant::House(house) => (Name::house(house.level), false),
            };
            Seat { occupant, name, refusals: 0, is_tentative, due_back: None }
        });
        let position = Arc::new(options.start().expect("an opening is checked when it is read"));
        let clock = Clock::new(&options, turn_time, now);
        LiveGame {
            id,
            options,
            room,
            fixture,
            is_durable,
            position,
            seats,
            clock,
            hint_for: None,
            saving: None,
        }
    }

    pub fn restored(saved: RunningGame, players: [PlayerId; 2], context: &Context) -> LiveGame {
        let RunningGame { id, options, room, fixture, moves, banks, .. } = saved;
        let options = GameOptions { opening: moves, ..options };
        let pairing = Pairing {
            occupants: players.map(Occupant::Player),
            options,
            room,
            fixture,
            is_durable: true,
        };
        let mut table =
            LiveGame::new(id, pairing, &context.players, context.settings.turn_time, context.now);
        table.options.opening.clear();
        table
            .seats
            .iter_mut()
            .for_each(|seat| seat.due_back = Some(context.now + context.settings.return_time));
        LiveGame { clock: table.clock.with_banks(banks), ..table }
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
            banks: self.clock.banks(self.mover(), is_clock_running.then_some(now)),
        })
    }

    pub fn finish(&self, ending: Ending) -> FinishedGame {
        let rated = self.options.rated && ending.verdict != Verdict::Void;
        let record = GameRecord {
            heading: self.heading(),
            ending,
            moves: self.position.moves().to_vec(),
            rated,
        };
        FinishedGame {
            record,
            room: self.room.clone(),
            fixture: self.fixture,
            is_durable: self.is_durable,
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
        let [x, o] = Mark::BOTH.map(|mark| self.occupant(mark).player());
        let sides = if x == o {
            [(x, Side::Both), (None, Side::Both)]
        } else {
            [(x, Side::One(Mark::X)), (o, Side::One(Mark::O))]
        };
        sides.into_iter().filter_map(|(player, side)| Some((player?, side)))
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

    /// The house bot whose turn it is.
    pub fn thinker(&self) -> Option<House> {
        match self.occupant(self.position.next_player()?) {
            Occupant::House(house) => Some(house),
            Occupant::Player(_) => None,
        }
    }

    pub fn job_id(&self) -> JobId {
        JobId { game: self.id, ply: self.position.moves().len() }
    }

    /// The position, as a job for `house`.
    pub fn job(&self, house: House, now: Moment) -> Box<SearchJob> {
        let job_id = self.job_id();
        Box::new(SearchJob {
            job_id,
            position: self.position.clone(),
            level: house.level,
            seed: house.seed ^ (job_id.ply as u64) << 48,
            time: self.clock.affordable(self.mover(), house.think, now),
        })
    }

    /// Whether a house bot's move or a hint is being worked out.
    pub fn is_thinking(&self) -> bool {
        self.hint_for.is_some() || self.thinker().is_some()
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
        let is_away = self
            .occupant(self.mover())
            .player()
            .is_some_and(|player| players[player].connection().is_none());
        match self.seats.iter().all(|seat| seat.due_back.is_some()) {
            true => Ending::void(Reason::Aborted),
            false => Ending::lost_by(
                self.mover(),
                if is_away { Reason::Disconnect } else { Reason::Timeout },
            ),
        }
    }

    pub fn note_return(&mut self, player: PlayerId, now: Moment) {
        let mark = self.mark_of(player);
        if self.seats[mark.index()].due_back.take().is_some() && mark == self.mover() {
            self.clock.restart_turn(now);
        }
    }

    pub fn turn(&self, now: Moment) -> Turn {
        let lists_moves = self.options.setup.ruleset() == Ruleset::Ultimate;
        Turn {
            mark: self.mover(),
            time: self.deadline().saturating_sub(now),
            left: self.clock.bank(self.mover(), now),
            legal: lists_moves.then(|| self.position.legal_moves().collect()),
        }
    }

    /// How the game ended on the board, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.position.outcome().map(Ending::from)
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
        self.seats.iter_mut().for_each(|seat| seat.refusals = 0);
        Ok(cell)
    }

    /// Counts a refused move, and tells whether it was one too many.
    pub fn count_refusal(&mut self, mark: Mark) -> bool {
        let refusals = &mut self.seats[mark.index()].refusals;
        *refusals += 1;
        self.options.strict || *refusals >= MAX_REFUSALS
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
                    "Type a row 0-{last_row} and a column 0-{last_col}, or a number 1-{last}."
                );
                (ErrorCode::OutOfRange, text)
            }
            MoveError::Occupied(holder) => (
                ErrorCode::Occupied,
                format!("{cell} holds {holder}. Take a free cell, such as {}.", example()),
            ),
            MoveError::WrongBoard => (
                ErrorCode::WrongBoard,
                format!("Not in play. Choose from legal=, such as {}.", example()),
            ),
        };
        Refusal::new(code, text)
    }
}
