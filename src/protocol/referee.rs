//! The five promises and the rules, judged from what one connection sends and is sent.
//!
//! `noughts load` holds a daemon to them with this, and the simulation holds the hub.

use std::collections::VecDeque;

use super::event::{Event, GameResult, Side, Standpoint, Start, Turn};
use super::request::Request;
use super::verb::Verb;
use crate::model::GameId;
use crate::rules::{Game, Outcome};

/// Which promise was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Breach {
    WrongAnswer,
    WrongStart,
    WrongMove,
    WrongBoard,
    WrongTurn,
    WrongResult,
    MissingLine,
}

/// A breach, and what should have happened.
pub type Judgement = Result<(), (Breach, String)>;

fn ensure(holds: bool, breach: Breach, what: &str) -> Judgement {
    if holds { Ok(()) } else { Err((breach, what.into())) }
}

/// A running game, as replayed from its events.
pub struct Seat {
    pub id: GameId,
    pub side: Side,
    pub game: Game,
    /// A `TURN` has come, and no move has been accepted since.
    pub has_turn: bool,
    /// The opponent is another connection.
    pub is_shared: bool,
}

impl Seat {
    fn is_to_move(&self) -> bool {
        self.game.next_player().is_some_and(|mark| self.side.mark().is_none_or(|mine| mine == mark))
    }
}

#[derive(Default)]
pub struct Referee {
    /// The verb of each unanswered line, where it has one.
    unanswered: VecDeque<Option<Verb>>,
    seat: Option<Seat>,
    owes_board: bool,
    owes_turn: bool,
    has_chosen: bool,
    /// A choice has been accepted and has not yet led to a game.
    is_seeking: bool,
    /// It may be told of a game that it has no seat in.
    is_watching: bool,
    /// It may be told of a game that began, or ended, on an earlier connection.
    has_come_back: bool,
    keeps_seats: bool,
}

impl Referee {
    pub fn seat(&self) -> Option<&Seat> {
        self.seat.as_ref()
    }

    pub fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    /// The event that must come with nothing more being done, if there is one.
    pub fn owed(&self) -> Option<&'static str> {
        match self.seat() {
            _ if self.owes_board => Some("BOARD"),
            Some(seat) if seat.game.is_over() => Some("RESULT"),
            _ => self.owes_turn.then_some("TURN"),
        }
    }

    pub fn sent(&mut self, request: &Request) {
        match request {
            Request::Command(command) => self.unanswered.push_back(Some(command.verb())),
            Request::Reply(is_yes) => {
                self.unanswered.push_back(Some(if *is_yes { Verb::Again } else { Verb::Quit }))
            }
            Request::Malformed(verb, _) => self.unanswered.push_back(*verb),
            Request::Http | Request::EndOfInput => {}
        }
    }

    pub fn received(&mut self, event: &Event) -> Judgement {
        let is_due = match (self.owed(), event) {
            (None, _)
            | (
                _,
                Event::Other(_)
                | Event::Away(_)
                | Event::Back(_)
                | Event::Bye(_)
                | Event::Finished(..),
            )
            | (Some("BOARD"), Event::Board(_)) => true,
            (Some("TURN"), Event::Turn(_)) | (Some("TURN" | "RESULT"), Event::Result(_)) => true,
            // A query that was already with the store may be answered while the result is saved.
            (Some("RESULT"), _) => self.awaits_store(),
            (Some(_), _) => false,
        };
        if !is_due {
            return Err((
                Breach::MissingLine,
                format!("a {} was due", self.owed().unwrap_or_default()),
            ));
        }
        match event {
            Event::Ok(verb, _) => self.answered(Some(*verb)),
            Event::Err(_) => self.answered(None),
            Event::Start(start) => self.started(start),
            Event::Moved(..) | Event::Result(_) if self.seat.is_none() && self.is_watching => {
                Ok(())
            }
            Event::Result(_) if self.seat.is_none() && self.has_come_back => Ok(()),
            Event::Moved(mark, cell) => {
                let seat = self
                    .seat
                    .as_mut()
                    .ok_or((Breach::WrongMove, String::from("no game is running")))?;
                seat.game
                    .place(*mark, *cell)
                    .map_err(|error| (Breach::WrongMove, error.to_string()))?;
                self.position_changed();
                Ok(())
            }
            Event::Board(board) => {
                self.owes_board = false;
                match self.seat().map(|seat| seat.game.board()) {
                    Some(real) if real != board => {
                        Err((Breach::WrongBoard, format!("the moves give {real}")))
                    }
                    _ => Ok(()),
                }
            }
            Event::Turn(turn) => self.turned(turn),
            Event::Result(result) => self.ended(result),
            // A seat that can be taken back outlasts the connection.
            Event::Bye(_) => ensure(
                self.seat.is_none() || self.keeps_seats,
                Breach::MissingLine,
                "the game had no RESULT",
            ),
            _ => Ok(()),
        }
    }

    fn awaits_store(&self) -> bool {
        use Verb::{History, Login, Name, Rating, Record, Register, Standings, Top};
        matches!(
            self.unanswered.front(),
            Some(Some(Name | Register | Login | Rating | Top | History | Record | Standings))
        )
    }

    fn position_changed(&mut self) {
        self.owes_board = true;
        self.owes_turn = self.seat().is_some_and(Seat::is_to_move);
    }

    fn answered(&mut self, accepted: Option<Verb>) -> Judgement {
        let asked = self
            .unanswered
            .pop_front()
            .ok_or((Breach::WrongAnswer, String::from("no command was waiting")))?;
        match accepted {
            None => {
                self.owes_turn =
                    asked == Some(Verb::Move) && self.seat().is_some_and(Seat::is_to_move)
            }
            Some(Verb::Play | Verb::Bot | Verb::Solo | Verb::Again | Verb::Enter) => {
                (self.is_seeking, self.has_chosen) = (true, true)
            }
            Some(Verb::Leave | Verb::Watch) => {
                (self.is_seeking, self.has_chosen) = (false, true);
                self.is_watching |= accepted == Some(Verb::Watch);
            }
            Some(Verb::Login | Verb::Resume) => {
                (self.has_come_back, self.keeps_seats) = (true, true)
            }
            Some(Verb::Register | Verb::Token) => self.keeps_seats = true,
            Some(Verb::Move) => self.seat.iter_mut().for_each(|seat| seat.has_turn = false),
            Some(_) => {}
        }
        ensure(
            accepted.is_none() || accepted == asked,
            Breach::WrongAnswer,
            "another command was waiting",
        )
    }

    fn started(&mut self, start: &Start) -> Judgement {
        ensure(self.seat.is_none(), Breach::WrongStart, "the last game had no RESULT")?;
        ensure(
            self.is_seeking || !self.has_chosen || self.has_come_back,
            Breach::WrongStart,
            "no game was asked for",
        )?;
        (self.is_seeking, self.has_chosen) = (false, true);
        let game = Game::replay(start.setup, &start.moves)
            .map_err(|error| (Breach::WrongStart, error.to_string()))?;
        let is_shared = start.side != Side::Both && !start.opponent.is_house();
        self.seat =
            Some(Seat { id: start.game, side: start.side, game, has_turn: false, is_shared });
        self.position_changed();
        Ok(())
    }

    fn turned(&mut self, turn: &Turn) -> Judgement {
        let is_owed = std::mem::take(&mut self.owes_turn);
        let seat =
            self.seat.as_mut().filter(|seat| is_owed && seat.game.next_player() == Some(turn.mark));
        let seat = seat.ok_or((Breach::WrongTurn, String::from("no such move is owed")))?;
        seat.has_turn = true;
        let lists_truly = turn
            .legal
            .as_ref()
            .is_none_or(|legal| seat.game.legal_moves().eq(legal.iter().copied()));
        ensure(lists_truly, Breach::WrongTurn, "the legal moves are others")
    }

    fn ended(&mut self, result: &GameResult) -> Judgement {
        let wrong = Breach::WrongResult;
        self.owes_turn = false;
        let Seat { id, side, game, .. } =
            self.seat.take().ok_or((wrong, String::from("no game is running")))?;
        ensure(result.game == id, wrong, "another game is running")?;
        let is_true = match game.outcome() {
            Some(outcome @ Outcome::Line { .. }) => {
                result.ending == outcome.into() && game.ends_on(&result.line)
            }
            Some(outcome) => result.ending == outcome.into() && result.line.is_empty(),
            None => !result.ending.reason.is_on_the_board(),
        };
        if !is_true {
            return Err((wrong, format!("that is not the outcome of {}", game.board())));
        }
        ensure(
            result.you == Standpoint::of(side.mark(), result.ending.verdict),
            wrong,
            "you= is not this side's",
        )
    }
}
