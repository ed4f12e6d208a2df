//! How a game between players ended, on the board or off it.

use std::fmt;
use std::str::FromStr;

use super::TextError;
use crate::rules::{Mark, Outcome};

/// Who won. Its text form is `X`, `O`, `DRAW` or `NONE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// This player won.
    Won(Mark),
    /// Neither player won.
    Draw,
    /// The game was called off and counts for nobody.
    Void,
}

/// Why a game ended.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[strum(serialize_all = "lowercase")]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Reason {
    /// Somebody made a line.
    Line,
    /// No move was left.
    Full,
    /// The winner held more small boards.
    Boards,
    /// The loser gave up.
    Resign,
    /// The loser ran out of time.
    Timeout,
    /// The loser's connection ended.
    Disconnect,
    /// The loser had too many moves refused.
    Illegal,
    /// The game was called off, as by `UNDO` or the end of its tournament.
    Aborted,
    /// The server stopped.
    Shutdown,
    /// A later server gave a reason that this version does not know.
    Unknown,
}

impl strum::VariantArray for Reason {
    /// The reasons that this version gives, which leaves out `Unknown`.
    #[rustfmt::skip]
    const VARIANTS: &[Reason] = &[
        Self::Line, Self::Full, Self::Boards, Self::Resign, Self::Timeout, Self::Disconnect,
        Self::Illegal, Self::Aborted, Self::Shutdown,
    ];
}

/// Who won and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ending {
    /// Who won.
    pub verdict: Verdict,
    /// Why the game ended.
    pub reason: Reason,
}

impl Ending {
    pub(crate) fn lost_by(loser: Mark, reason: Reason) -> Ending {
        Ending { verdict: Verdict::Won(loser.opponent()), reason }
    }

    pub(crate) fn void(reason: Reason) -> Ending {
        Ending { verdict: Verdict::Void, reason }
    }

    /// The player who lost, if the game had a winner.
    pub(crate) fn loser(self) -> Option<Mark> {
        if let Verdict::Won(winner) = self.verdict { Some(winner.opponent()) } else { None }
    }

    /// Whether the game was stopped through nobody's fault, as by a take-back or a shutdown.
    pub(crate) fn is_called_off(self) -> bool {
        matches!(self.reason, Reason::Aborted | Reason::Shutdown)
    }

    /// The reason for which `mark` forfeited the game, if it did.
    pub(crate) fn forfeit_of(self, mark: Mark) -> Option<Reason> {
        let has_scored = self.verdict == Verdict::Won(mark) || self.verdict == Verdict::Draw;
        if has_scored || self.reason.is_on_the_board() { None } else { Some(self.reason) }
    }
}

impl From<&Outcome> for Ending {
    fn from(outcome: &Outcome) -> Ending {
        let reason = match outcome {
            Outcome::Line { .. } => Reason::Line,
            Outcome::Boards { .. } => Reason::Boards,
            Outcome::Draw => Reason::Full,
        };
        Ending { verdict: outcome.winner().map_or(Verdict::Draw, Verdict::Won), reason }
    }
}

impl Reason {
    /// Whether the position itself ended the game.
    #[doc(hidden)]
    pub fn is_on_the_board(self) -> bool {
        matches!(self, Reason::Line | Reason::Full | Reason::Boards)
    }
}

impl Verdict {
    #[doc(hidden)]
    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Won(mark) => mark.as_str(),
            Verdict::Draw => "DRAW",
            Verdict::Void => "NONE",
        }
    }
}

impl FromStr for Verdict {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Verdict, TextError> {
        match text {
            "DRAW" => Ok(Verdict::Draw),
            "NONE" => Ok(Verdict::Void),
            _ => text.parse().map(Verdict::Won).map_err(TextError::new),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verdict, self.reason)
    }
}
