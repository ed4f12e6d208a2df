//! What can go wrong with a program, each with its likely remedy.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use crate::client::ClientError;
use crate::protocol::Refusal;

/// The kind of trouble of a program whose lines were passed over. It is no error, and loses no game.
pub const PRINTED: &str = crate::store::Trouble::PRINTED;

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ProgramError {
    #[error("cannot run {program:?}: {cause}. {}", starting_remedy(cause))]
    Missing { program: String, cause: io::Error },
    #[error("the program crashed ({0}). Its standard error should say why")]
    Crashed(ExitStatus),
    #[error(
        "the program exited, or closed its output, too soon. It should read until its input ends"
    )]
    Exited,
    #[error("the program hung up after its game. For another, it should read until its input ends")]
    HungUp,
    #[error(
        "the program hangs: {0}. It may be stuck, too slow, or waiting for a line that never comes"
    )]
    Hung(&'static str),
    #[error(
        "the program hangs: it did not {0} within {1:?}. If it is only slow to start, raise --start-time"
    )]
    #[strum(serialize = "hung")]
    SlowStart(&'static str, Duration),
    #[error(
        "the program ignores the list of legal moves, and so cannot be given an opening or a position"
    )]
    IgnoresLegalMoves,
    #[error("the program gave up without a move")]
    Resigned,
    #[error(
        "the program forgets to flush: its answer came only once its input was closed. \
         Flush after each line, as with print(..., flush=True) or fflush(stdout)"
    )]
    Unflushed,
    #[error(
        "the program is too slow: its move came after the time was up. Think less, or allow more with --turn"
    )]
    Late,
    #[error(
        "the program floods its output: {0}. Print one line a move, and send the rest to standard error"
    )]
    Flooded(&'static str),
    #[error(
        "the program printed garbage: {line:?} is not {wanted}. Send debugging to standard error, and check --dialect"
    )]
    Garbage { line: String, wanted: &'static str },
    #[error("the program declined: {0:?}. Check that it plays this game and size")]
    Declined(String),
    #[error("the program's move was refused: ERR {0}")]
    Illegal(Refusal),
    #[error("the program moved with no TURN. Move once for each TURN, and never for a BOARD")]
    OutOfTurn,
    #[error("the program used more than {0} MB of memory, and was stopped")]
    Memory(u64),
    #[error("the program had more than {0} processes at once, and was stopped")]
    Processes(usize),
    #[error("the submission is empty: {0}")]
    Empty(String),
    #[error(
        "the submission is ambiguous: any of {0} may be its program. Remove the others, call only that one bot or main, or add a run.sh"
    )]
    Ambiguous(String),
    #[error("the submission cannot be used: {0}")]
    Unusable(String),
    #[error("the submission does not build: {0}")]
    Build(String),
    #[error("this machine is at fault, not the program: {0}")]
    Machine(String),
    #[error("{0}")]
    Unsuited(&'static str),
    #[error(transparent)]
    Client(#[from] ClientError),
}

impl ProgramError {
    pub(super) fn garbage(line: &str, wanted: &'static str) -> ProgramError {
        ProgramError::Garbage { line: line.chars().take(60).collect(), wanted }
    }

    /// Whether it is we who have run out of descriptors or processes, through no fault of the program.
    pub(super) fn is_exhaustion(&self) -> bool {
        let ProgramError::Missing { cause, .. } = self else { return false };
        is_exhaustion(cause)
    }
}

fn is_exhaustion(cause: &io::Error) -> bool {
    matches!(cause.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN))
}

fn starting_remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        _ if is_exhaustion(cause) => "Raise ulimit -n or ulimit -u, or run fewer programs at once",
        io::ErrorKind::NotFound => {
            "It is missing: check the name, write ./ before a file here, and do not quote the whole command"
        }
        _ => "Make it executable, or name its interpreter first, as in python3 bot.py",
    }
}
