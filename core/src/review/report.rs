//! A review as data, which is also its JSON.

use serde::Serialize;

use super::Subject;
use crate::ai::{MoveReview, Review};
use crate::model::notation::CellList;
use crate::model::{Ending, Name};
use crate::rules::{Cell, Game, Mark};

#[derive(Serialize)]
pub struct ReviewReport {
    /// The game's size, k and rules.
    pub game: String,
    /// The number of the move that decided the game.
    pub turning_point: Option<usize>,
    pub missed_wins: Vec<usize>,
    pub moves: Vec<MoveRow>,
    #[serde(skip)]
    pub(super) played: Game,
    #[serde(skip)]
    pub(super) names: Option<[Name; 2]>,
    #[serde(skip)]
    pub(super) ending: Option<Ending>,
}

/// The command that reviews this game.
pub fn command_for(game: &Game) -> String {
    let flags: Vec<_> = game
        .setup()
        .to_string()
        .split(' ')
        .map(|option| format!("--{}", option.replace('=', " ")))
        .collect();
    format!("noughts review {} --moves '{}'", flags.join(" "), CellList(game.moves()))
}

/// One move of a review. The scores are for the player who made the move.
#[derive(Clone, Serialize)]
pub struct MoveRow {
    /// The move's number, counted from 1.
    pub number: usize,
    #[serde(serialize_with = "as_text")]
    pub mark: Mark,
    #[serde(rename = "move", serialize_with = "as_text")]
    pub cell: Cell,
    #[serde(serialize_with = "as_text")]
    pub best: Cell,
    pub score: f64,
    pub best_score: f64,
    /// Whether both scores are proven.
    pub proven: bool,
    pub score_proven: bool,
    pub best_proven: bool,
    /// `mistake` or `blunder`.
    pub slip: Option<&'static str>,
    /// Whether the move was part of an opening, and not the player's choice.
    pub given: bool,
}

/// The move that a game turned on, with the position in which it was made.
#[derive(Serialize)]
pub struct TurningPoint {
    #[serde(flatten)]
    pub row: MoveRow,
    #[serde(rename = "board", serialize_with = "as_board")]
    pub position: Game,
}

impl ReviewReport {
    pub(super) fn new(subject: &Subject, review: &Review) -> ReviewReport {
        let row = |(step, number): (&MoveReview, usize)| MoveRow {
            number,
            mark: step.mark,
            cell: step.cell,
            best: step.best.cell,
            score: step.scores()[0],
            best_score: step.scores()[1],
            proven: step.is_proven(),
            score_proven: step.worth.proven().is_some(),
            best_proven: step.best.worth.proven().is_some(),
            slip: step.slip().map(Into::into),
            given: step.is_given,
        };
        let numbered = || review.moves.iter().zip(1..);
        ReviewReport {
            game: subject.game.setup().to_string(),
            turning_point: review.turning_point.map(|index| index + 1),
            missed_wins: numbered()
                .filter(|(step, _)| step.is_missed_win())
                .map(|(_, number)| number)
                .collect(),
            moves: numbered().map(row).collect(),
            played: subject.game.clone(),
            names: subject.names.clone(),
            ending: subject.ending,
        }
    }

    /// The position in which the move of this number was made, or is to be.
    pub fn position_before(&self, number: usize) -> Option<Game> {
        let moves = self.played.moves().get(..number.checked_sub(1)?)?;
        Game::replay(self.played.setup(), moves).ok()
    }

    pub fn turning_point(&self) -> Option<TurningPoint> {
        let number = self.turning_point?;
        Some(TurningPoint {
            row: self.moves[number - 1].clone(),
            position: self.position_before(number)?,
        })
    }
}

fn as_text<S: serde::Serializer>(value: &impl ToString, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&value.to_string())
}

fn as_board<S: serde::Serializer>(game: &Game, serializer: S) -> Result<S::Ok, S::Error> {
    as_text(game.board(), serializer)
}
