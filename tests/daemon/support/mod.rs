//! What the tests share.

mod browser;
mod daemon;
mod desk;
pub mod http;
mod installed;
mod program;
mod relay;
pub mod runs;
mod wire;

#[cfg(target_os = "linux")]
pub use self::program::has_ended;
pub use self::program::{
    Finished, Running, noughts, program_words, project_file, run, with_program,
};
pub use browser::{Browser, keys};
pub use daemon::{Daemon, new_database};
pub use desk::{Desk, SHELL_BOT};
pub use installed::is_installed;
pub use relay::relay;
pub use wire::{Wire, field};

/// How long anything may take before a test gives up on it. No test waits this long to pass.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

/// Waits for something that another process does in its own time.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = std::time::Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
