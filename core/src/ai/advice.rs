//! What a search has to say about a position.

use crate::rules::{Cell, Mark};

/// What perfect play yields a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Value {
    /// The player loses.
    Loss,
    /// Neither player wins.
    Draw,
    /// The player wins.
    Win,
}

impl Value {
    /// What the same play yields the other player.
    pub fn for_opponent(self) -> Value {
        match self {
            Value::Loss => Value::Win,
            Value::Draw => Value::Draw,
            Value::Win => Value::Loss,
        }
    }
}

/// What a position or a move is worth to one player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Worth {
    /// The result of perfect play.
    Proven(Value),
    /// The expected score, from 0 to 1.
    Estimated(f64),
}

impl Worth {
    /// Only a proof is certain, so no estimate comes nearer to 0 or 1 than this.
    const DOUBT: f64 = 0.001;

    /// What a finished game is worth to `mark`.
    pub fn of_result(mark: Mark, winner: Option<Mark>) -> Worth {
        Worth::Proven(match winner {
            None => Value::Draw,
            Some(winner) if winner == mark => Value::Win,
            Some(_) => Value::Loss,
        })
    }

    /// 1 for a win and a half for a draw.
    pub fn score(self) -> f64 {
        match self {
            Worth::Proven(value) => f64::from(value as u8) / 2.0,
            Worth::Estimated(score) => score.clamp(Worth::DOUBT, 1.0 - Worth::DOUBT),
        }
    }

    /// The value, if it is proven.
    pub fn proven(self) -> Option<Value> {
        match self {
            Worth::Proven(value) => Some(value),
            Worth::Estimated(_) => None,
        }
    }

    /// What the same position is worth to the other player.
    pub fn for_opponent(self) -> Worth {
        match self {
            Worth::Proven(value) => Worth::Proven(value.for_opponent()),
            Worth::Estimated(score) => Worth::Estimated(1.0 - score),
        }
    }
}

/// The move that a level prefers, and what the position is worth to the player to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BestMove {
    /// The move.
    pub cell: Cell,
    /// The position's worth.
    pub worth: Worth,
}
