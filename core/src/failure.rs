//! What can go wrong with a program, each failure with its likely remedy.

use std::time::Duration;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::protocol::{ErrorCode, Refusal};
use crate::sys;

/// How much of a program's line a message quotes.
const QUOTED_LETTERS: usize = 60;

/// A failure of a program, as it is returned, stored and reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    pub kind: FailureKind,
    /// What happened and what to do about it, in words.
    pub cause: String,
    /// The last line that the program wrote in that turn.
    pub line: Option<String>,
    /// The code with which a server refuses the program's line.
    #[serde(skip)]
    pub code: Option<ErrorCode>,
}

/// Results directories store these names, and reports list them in this order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FailureKind {
    Ambiguous,
    Build,
    /// The server ended the program's connection.
    Client,
    Crashed,
    Declined,
    Empty,
    Exited,
    Flooded,
    Garbage,
    Hung,
    HungUp,
    IgnoresLegalMoves,
    Illegal,
    Late,
    /// The fault is this machine's, and must cost the program nothing.
    Machine,
    Memory,
    Missing,
    OutOfTurn,
    /// Lines were ignored under `--lenient`. This loses no game.
    Printed,
    Processes,
    Resigned,
    Unflushed,
    Unsuited,
    Unusable,
}

impl FailureKind {
    /// A failure of this kind, with the `detail` that its message has a place for.
    pub fn with(self, detail: impl fmt::Display) -> Failure {
        let cause = self.message().replace("{}", &detail.to_string());
        Failure { kind: self, cause, line: None, code: None }
    }

    #[rustfmt::skip]
    fn message(self) -> &'static str {
        match self {
            Self::Ambiguous => "the program is ambiguous: {}",
            Self::Build => "the program does not build: {}",
            Self::Client | Self::Unsuited => "{}",
            Self::Crashed => "the program crashed with {}",
            Self::Declined => "the program declined the game: {}. Check that it supports these rules and this board size. Many engines play only --size 20",
            Self::Empty => "no program was found: {}",
            Self::Exited => "the program exited or closed its output too soon. It should keep reading until its standard input ends",
            Self::Flooded => "the program floods its output: {}. Print one line for each move, and send other output to standard error",
            Self::Garbage => "the program printed garbage: {}. Send debugging to standard error. For a Gomocup or CodinGame bot, add --dialect",
            Self::Hung => "the program hangs: {}. It may be stuck, too slow, or waiting for a line that never comes",
            Self::HungUp => "the program hung up after one game. To play more games, it should keep reading until its standard input ends",
            Self::IgnoresLegalMoves => "the program ignores the list of legal moves, and so cannot be given an opening or a position",
            Self::Illegal => "the program's move was refused: ERR {}",
            Self::Late => "the program is too slow: its move came after the time was up. Make it faster, or raise the limit with --turn or in noughts.toml",
            Self::Machine => "this machine is at fault, not the program: {}",
            Self::Memory => "the program used more than {} MB of memory, and was stopped. Use less memory, or raise the limit with --memory or in noughts.toml",
            Self::Missing => "cannot run {}",
            Self::OutOfTurn => "the program moved with no TURN. Move once for each TURN, and never for a BOARD",
            Self::Printed => "the program printed lines that are not commands, such as {}, and they were ignored. Send debugging to standard error",
            Self::Processes => "the program had more than {} processes at once, and was stopped",
            Self::Resigned => "the program gave up without a move",
            Self::Unflushed => "the program forgets to flush its move, or to end the line. End each line with a newline and flush it, as with print(..., flush=True), console.log, System.out.println, std::endl or fflush(stdout)",
            Self::Unusable => "the program's directory cannot be used: {}",
        }
    }
}

impl From<FailureKind> for Failure {
    fn from(kind: FailureKind) -> Failure {
        kind.with("")
    }
}

impl Failure {
    /// Whether the failure is this machine's, and so must cost the program nothing.
    pub fn is_machines_fault(&self) -> bool {
        self.kind == FailureKind::Machine
    }

    /// The operating system would not start `program`.
    pub fn not_started(program: &str, error: &io::Error) -> Failure {
        if sys::is_out_of_descriptors(error) || sys::is_out_of_processes(error) {
            let remedy = "Raise ulimit -n or ulimit -u, or run fewer programs at once";
            return FailureKind::Machine.with(format!("cannot run {program:?}: {error}. {remedy}"));
        }
        let is_missing =
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
        let remedy = if is_missing && program.contains(' ') {
            "The whole command was taken as one name. After --, do not quote the whole command"
        } else if is_missing {
            "Check the spelling and the path. Write ./ before a program in the current directory"
        } else if !sys::HAS_SH {
            "Windows starts only .exe, .com, .bat and .cmd files. For a script, name its interpreter first, as in python bot.py"
        } else {
            "Make the file executable, or name its interpreter first, as in python3 bot.py"
        };
        FailureKind::Missing.with(format!("{program:?}: {error}. {remedy}"))
    }

    /// The program did not do `step` within the time that it has to start.
    pub fn slow_start(step: &str, limit: Duration) -> Failure {
        let cause = format!(
            "the program hangs: it did not {step} within {limit:?}. If it is only slow to start, raise --start-time"
        );
        Failure { cause, ..FailureKind::Hung.into() }
    }

    /// The program printed `line` where something else was `wanted`.
    pub fn garbage(line: &str, wanted: &str) -> Failure {
        FailureKind::Garbage.with(format!("{:?} is not {wanted}", quotable(line)))
    }

    /// The program printed `line`, which was ignored.
    pub fn printed(line: &str) -> Failure {
        let line = quotable(line);
        Failure { line: Some(line.clone()), ..FailureKind::Printed.with(format!("{line:?}")) }
    }

    /// The server refused the program's move.
    pub fn illegal(refusal: &Refusal) -> Failure {
        Failure { code: Some(refusal.code), ..FailureKind::Illegal.with(refusal) }
    }
}

fn quotable(line: &str) -> String {
    line.chars().take(QUOTED_LETTERS).collect()
}
