//! The bots in `examples/`, each against the real binary.

use std::path::Path;
use std::process::Command;

use crate::support::{Daemon, Running, is_installed, noughts, project_file, run};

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

    finishes_a_tournament(&command);
    if is_installed("python3") {
        passes_check_through_the_adapter(command());
    }
}

/// The tournament has openings, and more games than the bot plays by itself.
fn finishes_a_tournament(command: &impl Fn() -> Command) {
    let daemon = Daemon::start("");
    let mut host = daemon.client();
    host.exchange("HOST cup players=2 games=12 strict ultimate openings=4,4/0,0;1,1", &["OK HOST"]);
    let enter = || Running::start(command().args(["127.0.0.1", &daemon.port(), "ENTER cup"]));
    for mut bot in [enter(), enter()] {
        let finished = bot.finish();
        let (results, last) = finished.stdout.trim_end().rsplit_once('\n').unwrap();
        assert_eq!(finished.code, Some(0), "{finished:?}");
        assert!(last.starts_with("FINISHED cup place="), "{finished:?}");
        let on_the_board =
            results.lines().filter(|it| it.contains(" line ") || it.contains(" full "));
        assert_eq!(on_the_board.count(), 12, "{finished:?}");
    }
}

fn passes_check_through_the_adapter(bot: Command) {
    let mut check = noughts("check --size 4 --k 3 --games 4 --turn 30 -- python3");
    check.arg(project_file("examples/socket_adapter.py")).arg(bot.get_program());
    let finished = run(check.args(bot.get_args()).args(["127.0.0.1", "{port}"]), "");
    assert_eq!(finished.code, Some(0), "{finished:?}");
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
