//! Checks the lines of one connection against the rules and the five promises in `protocol.md`.
//!
//! `noughts load` uses the referee to check a daemon, and the simulation uses it to check the hub.

use std::collections::VecDeque;

use crate::model::Reason;
use crate::protocol::{Event, GameResult, Request, Standpoint, Start, Tracker, Turn, Verb};
use crate::rules::{Game, Outcome};

/// Which promise was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum FaultKind {
    WrongAnswer,
    WrongStart,
    WrongMove,
    WrongBoard,
    WrongTurn,
    WrongResult,
    MissingLine,
}

/// A fault, and what should have happened.
pub type Judgement = Result<(), (FaultKind, String)>;

fn fault(kind: FaultKind, what: impl ToString) -> Judgement {
    Err((kind, what.to_string()))
}

fn ensure(holds: bool, kind: FaultKind, what: &str) -> Judgement {
    if holds { Ok(()) } else { fault(kind, what) }
}

/// A line that the server must send without any further command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Owed {
    Board,
    Turn,
    Result,
}

/// Whether a game may start.
#[derive(Clone, Copy, Default, PartialEq)]
enum Consent {
    /// Nothing has been chosen, so the connection may be paired unasked.
    #[default]
    Implied,
    Given,
    Withheld,
}

#[derive(Default)]
pub struct Referee {
    /// The verb of each unanswered line, where it has one.
    unanswered: VecDeque<Option<Verb>>,
    tracker: Tracker,
    consent: Consent,
    owes_board: bool,
    owes_turn: bool,
    has_turn: bool,
    /// The connection may be told of a game that it has no seat in.
    is_watching: bool,
    /// The connection may be told of a game that began, or ended, on an earlier connection.
    has_come_back: bool,
    /// A seat that can be taken back outlasts the connection.
    keeps_seats: bool,
}

impl Referee {
    /// The start and the position of the connection's running game.
    pub fn game(&self) -> Option<(&Start, &Game)> {
        self.tracker.running().zip(self.tracker.position())
    }

    /// The position, if a `TURN` has come and no move has been accepted since.
    pub fn position_to_move_in(&self) -> Option<&Game> {
        self.game().filter(|_| self.has_turn).map(|(_, position)| position)
    }

    pub fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    pub fn owed(&self) -> Option<Owed> {
        if self.owes_board {
            Some(Owed::Board)
        } else if self.game().is_some_and(|(_, position)| position.is_over()) {
            Some(Owed::Result)
        } else if self.owes_turn {
            Some(Owed::Turn)
        } else {
            None
        }
    }

    pub fn sent(&mut self, request: &Request) {
        if request.is_answered() {
            self.unanswered.push_back(request.verb());
        }
    }

    pub fn received(&mut self, event: &Event) -> Judgement {
        if let Some(owed) = self.owed()
            && !self.may_come_while(owed, event)
        {
            return fault(FaultKind::MissingLine, format!("a {owed} was due"));
        }
        let has_seat = self.game().is_some();
        match event {
            Event::Ok(verb, _) => self.accepted(*verb),
            Event::Err(_) => self.refused(),
            Event::Start(_) => self.started(event),
            Event::Moved(..) | Event::Result(_) if !has_seat && self.is_watching => Ok(()),
            Event::Result(_) if !has_seat && self.has_come_back => Ok(()),
            Event::Moved(..) if !has_seat => fault(FaultKind::WrongMove, "no game is running"),
            Event::Moved(..) => self.follow(event, FaultKind::WrongMove),
            Event::Board(board) => {
                self.owes_board = false;
                match self.game() {
                    Some((_, real)) if real.board() != board => fault(
                        FaultKind::WrongBoard,
                        format!("the moves so far give the board {}", real.board()),
                    ),
                    _ => Ok(()),
                }
            }
            Event::Turn(turn) => self.turned(turn),
            Event::Result(result) => {
                self.ended(result)?;
                self.owes_turn = false;
                self.tracker.follow(event).or_else(|error| fault(FaultKind::WrongResult, error))
            }
            Event::Bye(_) if has_seat && !self.keeps_seats => {
                fault(FaultKind::MissingLine, "the game had no RESULT")
            }
            _ => Ok(()),
        }
    }

    fn may_come_while(&self, owed: Owed, event: &Event) -> bool {
        use Verb::{History, Login, Name, Rating, Record, Register, Standings, Top};
        match (owed, event) {
            (_, Event::Other(_) | Event::Away(_) | Event::Back(_))
            | (_, Event::Bye(_) | Event::Finished { .. })
            | (Owed::Board, Event::Board(_))
            | (Owed::Turn, Event::Turn(_))
            | (Owed::Result, Event::Result(_)) => true,
            // A refused move may end the game, and a resumed game may be about to end.
            (Owed::Turn, Event::Result(result)) => {
                matches!(result.ending.reason, Reason::Illegal | Reason::Timeout)
                    || self.has_come_back
            }
            // A query that was already with the store may be answered while the result is saved.
            (Owed::Result, _) => matches!(
                self.unanswered.front(),
                Some(Some(Name | Register | Login | Rating | Top | History | Record | Standings))
            ),
            _ => false,
        }
    }

    fn is_to_move(&self) -> bool {
        let Some((start, position)) = self.game() else { return false };
        position.next_player().is_some_and(|mark| start.side.mark().is_none_or(|own| own == mark))
    }

    /// Applies an event that changes the position.
    fn follow(&mut self, event: &Event, kind: FaultKind) -> Judgement {
        if let Err(error) = self.tracker.follow(event) {
            return fault(kind, error);
        }
        self.owes_board = true;
        self.owes_turn = self.is_to_move();
        Ok(())
    }

    fn accepted(&mut self, verb: Verb) -> Judgement {
        let Some(asked) = self.unanswered.pop_front() else {
            return fault(FaultKind::WrongAnswer, "no command was waiting for an answer");
        };
        match verb {
            Verb::Play | Verb::Bot | Verb::Solo | Verb::Again | Verb::Enter | Verb::Undo => {
                self.consent = Consent::Given;
            }
            Verb::Leave | Verb::Watch => {
                self.consent = Consent::Withheld;
                self.is_watching |= verb == Verb::Watch;
            }
            Verb::Login | Verb::Resume => {
                self.has_come_back = true;
                self.keeps_seats = true;
            }
            Verb::Register | Verb::Token => self.keeps_seats = true,
            Verb::Move => self.has_turn = false,
            _ => {}
        }
        match asked {
            Some(asked) if asked == verb => Ok(()),
            Some(asked) => {
                fault(FaultKind::WrongAnswer, format!("the answer to {asked} was due first"))
            }
            None => fault(FaultKind::WrongAnswer, "an ERR for an invalid command was due first"),
        }
    }

    fn refused(&mut self) -> Judgement {
        let Some(asked) = self.unanswered.pop_front() else {
            return fault(FaultKind::WrongAnswer, "no command was waiting for an answer");
        };
        self.owes_turn = asked == Some(Verb::Move) && self.is_to_move();
        Ok(())
    }

    fn started(&mut self, start: &Event) -> Judgement {
        ensure(self.game().is_none(), FaultKind::WrongStart, "the last game had no RESULT")?;
        let is_wanted = self.consent != Consent::Withheld || self.has_come_back;
        ensure(is_wanted, FaultKind::WrongStart, "the client had not asked for a game")?;
        self.consent = Consent::Withheld;
        self.has_turn = false;
        self.follow(start, FaultKind::WrongStart)
    }

    fn turned(&mut self, turn: &Turn) -> Judgement {
        let is_owed = std::mem::take(&mut self.owes_turn);
        self.has_turn = true;
        match self.game() {
            Some((_, position)) if is_owed && position.next_player() == Some(turn.mark) => {
                let is_true = |legal: &Vec<_>| position.legal_moves().eq(legal.iter().copied());
                let lists_truly = turn.legal.as_ref().is_none_or(is_true);
                ensure(lists_truly, FaultKind::WrongTurn, "the list of legal moves is wrong")
            }
            _ => fault(FaultKind::WrongTurn, "no TURN was due for that mark"),
        }
    }

    fn ended(&self, result: &GameResult) -> Judgement {
        let kind = FaultKind::WrongResult;
        let Some((start, position)) = self.game() else { return fault(kind, "no game is running") };
        ensure(result.game == start.game, kind, "the running game has a different id")?;
        let is_true = match position.outcome() {
            Some(outcome) => result.ending == outcome.into(),
            None => !result.ending.reason.is_on_the_board(),
        };
        if !is_true {
            return fault(
                kind,
                format!("that is not the outcome of the board {}", position.board()),
            );
        }
        let is_true_line = match position.outcome() {
            Some(Outcome::Line { .. }) => position.ends_on(&result.line),
            Some(_) => result.line.is_empty(),
            None => true,
        };
        if !is_true_line {
            return fault(kind, format!("line= does not match the board {}", position.board()));
        }
        let you = Standpoint::of(start.side.mark(), result.ending.verdict);
        ensure(result.you == you, kind, "you= is wrong for this player")
    }
}
