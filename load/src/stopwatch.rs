//! Times one connection's operations, from the lines that it sends and hears.

use std::collections::VecDeque;
use std::ops::DerefMut;

use tokio::time::Instant;

use super::operation::Operation;
use super::stalls::SHORTEST_STALL;
use super::tally::LoadTally;
use crate::model::{GameId, Reason};
use crate::protocol::{Event, GameResult, Side, Verb};
use crate::referee::{Owed, Referee};
use crate::rules::Mark;

/// A command that has had no answer.
pub struct Awaited {
    pub operation: Operation,
    /// Whether its answer counts in the latency, as that of a move or of a script's command does.
    pub is_in_latency: bool,
    pub sent: Instant,
    /// When it was meant to be sent.
    pub intended: Instant,
}

/// A connection's place in its running game.
#[derive(Clone, Copy)]
pub struct TimedSeat {
    pub game: GameId,
    /// How many moves have been made.
    pub moves: usize,
    side: Side,
    is_against_house: bool,
    is_opponent_to_move: bool,
}

impl TimedSeat {
    /// The seat in the game that `referee` follows.
    pub fn of(referee: &Referee) -> Option<TimedSeat> {
        let (start, position) = referee.game()?;
        let is_opponents = |mark| start.side.mark().is_some_and(|own| own != mark);
        Some(TimedSeat {
            game: start.game,
            moves: position.moves().len(),
            side: start.side,
            is_against_house: start.opponent.is_house(),
            is_opponent_to_move: position.next_player().is_some_and(is_opponents),
        })
    }

    /// Whether another connection, which may be ours too, plays the other side.
    pub fn is_shared(self) -> bool {
        self.side != Side::Both && !self.is_against_house
    }

    fn plays(self, mark: Mark) -> bool {
        self.side.mark().is_none_or(|own| own == mark)
    }
}

/// What one connection has under way.
pub struct Stopwatch {
    /// Whether the connection plays. An idle connection's waits hold back no moves.
    is_playing: bool,
    pending: VecDeque<Awaited>,
    last_heard: Instant,
    /// When the game was chosen that has not yet started.
    chose: Option<Instant>,
    /// Whether that choice has had its `WAITING`. Until then, that or a `START` is due at once.
    is_queued: bool,
    last_move: Option<Instant>,
    resigned: Option<Instant>,
    /// The operation under way. A fault at this moment counts as a failure of this operation.
    pub operation: Operation,
}

impl Stopwatch {
    /// For a connection that has just been greeted.
    pub fn new(is_playing: bool) -> Stopwatch {
        Stopwatch {
            is_playing,
            pending: VecDeque::new(),
            last_heard: Instant::now(),
            chose: None,
            is_queued: false,
            last_move: None,
            resigned: None,
            operation: Operation::Connect,
        }
    }

    /// Records a command that is being sent.
    pub fn sent(&mut self, command: Awaited) {
        self.operation = command.operation;
        self.pending.push_back(command);
    }

    /// Whether a game has been chosen and has not started.
    pub fn is_pairing(&self) -> bool {
        self.chose.is_some()
    }

    /// Since when the server has owed a line that has a time limit, and what that line is.
    pub fn owed(&self, referee: &Referee) -> Option<(Instant, &'static str)> {
        match self.pending.front() {
            Some(command) => Some((command.sent, "answer")),
            None => referee.owed().map(|line| (self.last_heard, line.into())),
        }
    }

    /// Begins to wait for a line. Tells since when only the server has had anything to do.
    pub fn listen(&mut self, referee: &Referee, seat: Option<TimedSeat>) -> Option<Instant> {
        let is_house_to_move = seat.is_some_and(|it| it.is_against_house && it.is_opponent_to_move);
        let (operation, since) = match (referee.owed(), self.pending.front()) {
            (Some(Owed::Result), _) => (Operation::Result, self.last_heard),
            (Some(_), _) => (Operation::Move, self.last_heard),
            _ if is_house_to_move => (Operation::Opponent, self.last_heard),
            _ if self.is_pairing() && !self.is_queued => (Operation::Pairing, self.last_heard),
            (_, Some(command)) => (command.operation, command.sent.max(self.last_heard)),
            (None, None) => return None,
        };
        self.operation = operation;
        Some(since)
    }

    /// Records a line that came at `now`, after a wait `since` and with the `seat` as it was before.
    pub fn heard<T: DerefMut<Target = LoadTally>>(
        &mut self,
        event: &Event,
        seat: Option<TimedSeat>,
        (since, now): (Option<Instant>, Instant),
        tally: impl Fn() -> T,
    ) {
        let mut wait = since.map(|since| (since, self.operation));
        // The server owes no line while the opponent thinks, but the time of the opponent's move shows
        // when our line was due.
        let last_heard = std::mem::replace(&mut self.last_heard, now);
        let mut was_due = |due: Instant, operation| {
            let due = (due.max(last_heard), operation);
            wait = Some(wait.map_or(due, |wait| wait.min(due)));
        };
        match (event, seat) {
            (Event::Ok(verb, _), _) => self.answered(Some(*verb), &mut tally()),
            (Event::Err(_), _) => self.answered(None, &mut tally()),
            (Event::Waiting, _) => self.is_queued = true,
            (Event::Finished { .. }, _) => self.chose = None,
            (Event::Start(start), _) => {
                let mut tally = tally();
                if let Some(chose) = self.chose.take() {
                    tally.timed(Operation::Pairing, chose, now);
                }
                if start.side != Side::Both && !start.opponent.is_house() && !start.resumed {
                    was_due(tally.shared_games.started(start.game, now), Operation::Pairing);
                }
                (self.operation, self.last_move, self.resigned) = (Operation::Pairing, None, None);
            }
            (Event::Moved(mark, _), Some(seat)) if !seat.plays(*mark) && seat.is_against_house => {
                if let Some(own_move) = self.last_move.replace(now) {
                    tally().timed(Operation::Opponent, own_move, now);
                }
            }
            (Event::Moved(mark, _), Some(seat)) if !seat.plays(*mark) => {
                let sent = tally().shared_games.time_of_move(seat.game, seat.moves + 1);
                let sent = *self.last_move.insert(sent.unwrap_or(now));
                was_due(sent, Operation::Move);
                self.operation = Operation::Move;
            }
            (Event::Result(result), Some(seat)) => self.ended(result, seat, &mut tally()),
            _ => {}
        }
        if let Some((since, operation)) = wait
            && self.is_playing
            && now - since >= SHORTEST_STALL
        {
            tally().waited(operation, since, now);
        }
    }

    /// Records an `OK` with its verb, or else an `ERR`.
    fn answered(&mut self, accepted: Option<Verb>, tally: &mut LoadTally) {
        let Some(Awaited { operation, is_in_latency, sent, intended }) = self.pending.pop_front()
        else {
            return;
        };
        self.operation = operation;
        if is_in_latency {
            tally.answered(intended, self.last_heard, accepted == Some(Verb::Move));
        }
        match (operation, accepted) {
            (Operation::Connect, _) | (Operation::Pairing, None) => {}
            (Operation::Pairing, Some(_)) => (self.chose, self.is_queued) = (Some(sent), false),
            (Operation::Move, None) => tally.timed(Operation::Other, intended, self.last_heard),
            _ => tally.timed(operation, intended, self.last_heard),
        }
        match accepted {
            Some(Verb::Move) => self.last_move = Some(sent),
            Some(Verb::Resign) => self.resigned = Some(sent),
            Some(Verb::Leave | Verb::Watch) => self.chose = None,
            _ => {}
        }
    }

    fn ended(&mut self, result: &GameResult, seat: TimedSeat, tally: &mut LoadTally) {
        self.operation = Operation::Result;
        let decided = match result.ending.reason {
            Reason::Resign => self.resigned,
            reason => self.last_move.filter(|_| reason.is_on_the_board()),
        };
        if let Some(decided) = decided {
            tally.timed(Operation::Result, decided, self.last_heard);
        }
        if !seat.is_shared() || tally.shared_games.ended(seat.game, self.last_heard) {
            tally.finished_game(self.last_heard);
        }
    }
}
