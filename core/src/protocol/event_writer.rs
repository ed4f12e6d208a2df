//! Events as lines.

use std::fmt;

use itoa::Buffer as Digits;

use super::VERSION;
use super::event::{Event, GameResult, Start};
use crate::model::notation::CellList;
use crate::model::{Ending, GameRecord, LadderRating, Rating, Score, Standing, TournamentListing};
use crate::rules::{Cell, Mark};

impl Event {
    /// The words with which a machine line can start.
    #[doc(hidden)]
    pub const KEYWORDS: &[&str] = &[
        "HELLO", "OK", "ERR", "WAITING", "START", "MOVED", "BOARD", "TURN", "RESULT", "BYE",
        "AWAY", "BACK", "GAME", "RECORD", "RATING", "STANDING", "FINISHED",
    ];

    /// Prints the line. The lines of a move avoid `write!`, which costs more than the move.
    #[inline]
    pub(crate) fn write_to(&self, out: &mut impl fmt::Write) -> fmt::Result {
        let mut words = |words: &[&str]| words.iter().try_for_each(|word| out.write_str(word));
        match self {
            Event::Hello(name) => write!(out, "HELLO noughts {VERSION} {name}"),
            Event::Ok(verb, detail) if detail.is_empty() => words(&["OK ", verb.into()]),
            Event::Ok(verb, detail) => words(&["OK ", verb.into(), " ", detail]),
            Event::Err(refusal) => write!(out, "ERR {refusal}"),
            Event::Waiting => words(&["WAITING"]),
            Event::Start(start) => write!(out, "START {start}"),
            Event::Moved(mark, Cell { row, col }) => words(&[
                "MOVED ",
                mark.as_str(),
                " ",
                Digits::new().format(*row),
                " ",
                Digits::new().format(*col),
            ]),
            Event::Board(board) => words(&["BOARD "]).and_then(|()| board.write_to(out)),
            Event::Turn(turn) => {
                let millis = turn.time.as_millis() as u64;
                words(&["TURN ", turn.mark.as_str(), " ms=", Digits::new().format(millis)])?;
                if let Some(left) = turn.left {
                    write!(out, " left={}", left.as_millis())?;
                }
                write_cells(out, "legal", turn.legal.as_deref().unwrap_or_default())
            }
            Event::Result(result) => write!(out, "RESULT {result}"),
            Event::Away(mark) => write!(out, "AWAY {mark}"),
            Event::Back(mark) => write!(out, "BACK {mark}"),
            Event::Game(heading) => write!(out, "GAME {heading}"),
            Event::Record(record) => {
                let GameRecord { heading, ending, moves, rated } = &**record;
                let Ending { verdict, reason } = ending;
                write!(out, "RECORD {heading} result={verdict} reason={reason}")?;
                write!(out, " moves={}", CellList(moves))?;
                write_flag(out, "rated", *rated)
            }
            Event::Rating(rating) => {
                let Rating { name, points, deviation, games, pool } = &**rating;
                write!(out, "RATING {name} {points} rd={deviation} games={games} pool={pool}")
            }
            Event::Standing(standing) => write!(out, "STANDING {standing}"),
            Event::Tournament(listing) => write!(out, "TOURNAMENT {listing}"),
            Event::Finished { name, place, missed, removed } => {
                write!(out, "FINISHED {name} place={place}")?;
                write_flag(out, "removed", *removed)?;
                write_flag(out, "missed", *missed)
            }
            Event::Bye(farewell) => write!(out, "BYE {farewell}"),
            Event::Other(line) => words(&[line]),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(f)
    }
}

fn write_cells(f: &mut impl fmt::Write, key: &str, cells: &[Cell]) -> fmt::Result {
    if cells.is_empty() { Ok(()) } else { write!(f, " {key}={}", CellList(cells)) }
}

fn write_flag(f: &mut impl fmt::Write, key: &str, is_set: bool) -> fmt::Result {
    if is_set { write!(f, " {key}=yes") } else { Ok(()) }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = self.side.mark().map_or("BOTH", Mark::as_str);
        write!(f, "{} {side} {} {}", self.game, self.opponent, self.setup)?;
        write_cells(f, "moves", &self.moves)?;
        write_flag(f, "resumed", self.resumed)
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} you={} game={}", self.ending, self.you, self.game)?;
        write_cells(f, "line", &self.line)?;
        if let Some(rating) = self.rating {
            write!(f, " rating={rating}")?;
        }
        if let Some(cause) = &self.unsaved {
            write!(f, " rated=no cause={cause}")?;
        }
        write_flag(f, "missed", self.missed)
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Standing { place, name, score, forfeits, rating, swiss, status } = self;
        let Score { wins, draws, losses } = score;
        let (points, games) = (score.points(), score.games());
        write!(
            f,
            "{place} {name} points={points} games={games} wins={wins} draws={draws} losses={losses}"
        )?;
        let mut separator = " forfeits=";
        for (reason, count) in forfeits {
            write!(f, "{separator}{reason}:{count}")?;
            separator = ",";
        }
        if let Some(LadderRating { points, deviation, is_provisional }) = rating {
            write!(f, " rating={points} rd={deviation}")?;
            write_flag(f, "provisional", *is_provisional)?;
        }
        if let Some(swiss) = swiss {
            write!(f, " buchholz={} byes={}", swiss.buchholz(), swiss.byes)?;
        }
        if let Some(status) = status {
            write!(f, " status={status}")?;
        }
        Ok(())
    }
}

impl fmt::Display for TournamentListing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TournamentListing { name, id, kind, state, entrants, setup, .. } = self;
        write!(f, "{name} kind={kind} state={state} entrants={entrants} id={id} {setup}")?;
        write_flag(f, "accounts", self.needs_accounts)?;
        write_flag(f, "host", self.is_host)?;
        write_flag(f, "entered", self.is_entered)
    }
}
