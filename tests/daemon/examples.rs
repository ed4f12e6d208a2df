//! The bots in `examples/`, each against the real binary.

use std::path::Path;
use std::process::Command;

use crate::support::{Daemon, is_installed, project_file, run};

fn plays_whole_games(command: impl Fn() -> Command) {
    let daemon = Daemon::start("");
    for choice in
        ["BOT random", "BOT perfect", "BOT size=4x12 k=4 strict", "BOT rules=ultimate strict"]
    {
        let finished = run(command().args(["127.0.0.1", &daemon.port(), choice]), "");
        assert_eq!(finished.code, Some(0), "{finished:?}");
        let reasons: Vec<_> =
            finished.stdout.lines().map(|line| line.split(' ').nth(2).unwrap()).collect();
        assert!(
            reasons.len() == 10 && reasons.iter().all(|reason| ["line", "full"].contains(reason)),
            "{finished:?}"
        );
    }
    assert_eq!([daemon.count("finished"), daemon.count("errors")], [40, 0]);
    let refused = run(command().args(["127.0.0.1", &daemon.port(), "BOT size=2"]), "");
    assert!(refused.code == Some(1) && refused.stderr.contains("bad-argument"), "{refused:?}");
}

fn script_plays_whole_games(interpreter: &str, script: &str) {
    if is_installed(interpreter) {
        plays_whole_games(|| {
            let mut command = Command::new(interpreter);
            command.arg(project_file(script));
            command
        });
    }
}

#[test]
fn python() {
    script_plays_whole_games("python3", "examples/bot.py");
}

#[test]
fn bash() {
    script_plays_whole_games("bash", "examples/bot.sh");
}

#[test]
fn javascript() {
    script_plays_whole_games("node", "examples/bot.js");
}

#[test]
fn rust() {
    let example = Path::new(env!("CARGO_BIN_EXE_noughts")).with_file_name("examples").join("bot");
    assert!(
        example.exists(),
        "plain `cargo test` builds the example; or run `cargo build --examples`"
    );
    plays_whole_games(|| Command::new(&example));
}
