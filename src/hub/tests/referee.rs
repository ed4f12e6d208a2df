//! The contract's five promises, judged from what one connection sends and is sent.

use std::collections::VecDeque;

use crate::model::{Ending, GameId, Reason};
use crate::protocol::{Event, Request, Side, Standpoint, Verb};
use crate::rules::Game;

pub struct Seat {
    pub id: GameId,
    pub side: Side,
    pub game: Game,
}

impl Seat {
    pub fn is_to_move(&self) -> bool {
        self.game.next_player().is_some_and(|mark| self.side.mark().is_none_or(|mine| mine == mark))
    }
}

#[derive(Default)]
pub struct Referee {
    unanswered: VecDeque<Request>,
    pub seat: Option<Seat>,
    owes_board: bool,
    owes_turn: bool,
    has_chosen: bool,
    /// A choice has been accepted and has not yet led to a game.
    is_seeking: bool,
    is_greeted: bool,
    has_left: bool,
    pub results: Vec<(GameId, Ending)>,
}

impl Referee {
    pub fn sent(&mut self, request: &Request) {
        if !matches!(request, Request::EndOfInput | Request::Http) {
            self.unanswered.push_back(request.clone());
        }
    }

    pub fn received(&mut self, event: &Event) {
        assert!(!self.has_left, "{event} after BYE");
        assert_eq!(event.to_string().parse().as_ref(), Ok(event));
        assert_eq!(
            matches!(event, Event::Hello(_)),
            !std::mem::replace(&mut self.is_greeted, true)
        );
        if !matches!(event, Event::Board(_)) {
            assert!(!self.owes_board, "{event} where a BOARD was due");
        }
        match event {
            Event::Ok(verb, _) => self.answered(Some(*verb)),
            Event::Err(_) => self.answered(None),
            Event::Waiting => assert!(self.seat.is_none() && (self.is_seeking || !self.has_chosen)),
            Event::Start(start) => {
                assert!(self.seat.is_none(), "a game began before the last one's RESULT");
                assert!(self.is_seeking || !self.has_chosen, "a game that was not asked for");
                (self.is_seeking, self.has_chosen) = (false, true);
                let game = Game::replay(start.setup, &start.moves).unwrap();
                self.seat = Some(Seat { id: start.game, side: start.side, game });
                self.position_changed();
            }
            Event::Moved(mark, cell) => {
                assert!(!self.owes_turn, "a move was made with no TURN");
                self.seat.as_mut().expect("MOVED outside a game").game.place(*mark, *cell).unwrap();
                self.position_changed();
            }
            Event::Board(board) => {
                assert!(self.seat.as_ref().is_none_or(|seat| seat.game.board() == board));
                self.owes_board = false;
            }
            Event::Turn(turn) => {
                assert!(std::mem::take(&mut self.owes_turn), "a TURN that was not owed");
                assert_eq!(self.seat.as_ref().unwrap().game.next_player(), Some(turn.mark));
            }
            Event::Result(result) => {
                let seat = self.seat.take().expect("a RESULT with no game");
                assert_eq!(
                    (result.game, result.you),
                    (seat.id, Standpoint::of(seat.side.mark(), result.ending.verdict))
                );
                match seat.game.outcome() {
                    Some(outcome) => assert_eq!(
                        (result.ending, &result.line[..]),
                        (outcome.into(), outcome.line())
                    ),
                    None => assert!(!matches!(
                        result.ending.reason,
                        Reason::Line | Reason::Full | Reason::Boards
                    )),
                }
                self.owes_turn = false;
                self.results.push((result.game, result.ending));
            }
            Event::Bye(_) => {
                assert!(self.seat.is_none(), "BYE with no RESULT");
                self.has_left = true;
            }
            _ => {}
        }
    }

    /// Checks that nothing is owed, now that the hub has nothing more to say.
    pub fn at_rest(&self, requests_held: usize) {
        assert!(!self.owes_board && !self.owes_turn, "a BOARD or a TURN is missing");
        assert!(self.has_left || self.unanswered.len() == requests_held, "a command got no answer");
    }

    fn position_changed(&mut self) {
        self.owes_board = true;
        self.owes_turn = self.seat.as_ref().is_some_and(Seat::is_to_move);
    }

    fn answered(&mut self, accepted: Option<Verb>) {
        assert!(!self.owes_turn, "an answer where a TURN was due");
        let verb = match self.unanswered.pop_front().expect("an answer to no command") {
            Request::Command(command) => Some(command.verb()),
            Request::Reply(is_yes) => Some(if is_yes { Verb::Again } else { Verb::Quit }),
            Request::Malformed(verb, _) if accepted.is_none() => verb,
            other => panic!("{other:?} was accepted"),
        };
        assert!(accepted.is_none() || accepted == verb, "OK {accepted:?} for {verb:?}");
        match accepted {
            None => {
                self.owes_turn =
                    verb == Some(Verb::Move) && self.seat.as_ref().is_some_and(Seat::is_to_move)
            }
            Some(Verb::Play | Verb::Bot | Verb::Solo | Verb::Again) => {
                (self.is_seeking, self.has_chosen) = (true, true)
            }
            Some(Verb::Leave) => (self.is_seeking, self.has_chosen) = (false, true),
            Some(_) => {}
        }
    }
}
