//! An outside program as a player.
//!
//! A [`Program`] says what to run, and under which limits. A [`Process`] is one running copy of it.
//! A [`Relay`] carries games between a process and a server, in the program's [`Dialect`].

mod child;
mod dialect;
mod house;
mod hub_link;
mod notes;
mod process;
mod relay;
mod restraint;
mod sparring;
mod stderr;
mod time_limit;
mod watchdog;
mod workplace;

use std::sync::Arc;
use std::time::Duration;

pub use self::child::{DESCRIPTORS_PER_PROCESS, KEY_VARIABLE, run_to_end};
pub use self::dialect::Dialect;
pub use self::house::{play_as_house, round_line};
pub use self::hub_link::{HubRelay, hub_config, start_hub};
pub use self::process::Process;
pub use self::relay::{Link, Played, Relay, RelayError, RelayStep, Scrutiny};
pub use self::restraint::Restraint;
pub use self::sparring::{Opponent, input_until_turn};
pub use self::stderr::{Stderr, telling_lines};
pub use self::workplace::{Enclosed, Enclosure, VARIABLES, Workplace};

/// How long a program has to start, unless the user says otherwise.
pub const USUAL_START_TIME: Duration = Duration::from_secs(10);

/// A command, and how it is run.
#[derive(Clone)]
pub struct Program {
    pub command: Vec<String>,
    pub dialect: Dialect,
    pub workplace: Workplace,
    pub sandbox: Option<Arc<dyn Enclosure>>,
    /// Whether the program gets only the variables that a sandbox passes on, even outside a sandbox.
    pub has_bare_environment: bool,
    /// How long the program has to start, which is charged to no move.
    pub start_time: Duration,
    /// A limit on memory also limits the number of processes.
    pub max_memory_mb: Option<u64>,
    /// Whether a printed line that is not a command is ignored.
    pub is_lenient: bool,
    /// The most that a Gomocup engine is told it may think, however much time it has.
    pub think: Duration,
    pub stderr: Stderr,
    /// Whether every line in either direction is shown on our standard error.
    pub is_traced: bool,
}

impl Program {
    /// A program that speaks our protocol, and runs in the current directory with the user's rights.
    pub fn new(command: Vec<String>) -> Program {
        Program {
            command,
            dialect: Dialect::Noughts,
            workplace: Workplace::Current,
            sandbox: None,
            has_bare_environment: false,
            start_time: USUAL_START_TIME,
            max_memory_mb: None,
            is_lenient: false,
            think: Duration::MAX,
            stderr: Stderr::Shown,
            is_traced: false,
        }
    }
}
