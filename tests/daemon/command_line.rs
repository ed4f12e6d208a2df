//! Starting, flags, logs and stopping.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Daemon, Running, Wire, field, noughts, run};

#[test]
fn the_start_up_message_says_how_to_play_and_how_to_let_others_in() {
    let mut daemon = Daemon::start("");
    let (port, finished) = (daemon.port(), daemon.stop());
    assert!(finished.stdout.contains(&format!("nc localhost {port}")));
    assert!(finished.stdout.contains("--listen 0.0.0.0:"));
    assert_eq!(finished.code, Some(0));
}

#[test]
fn the_bare_command_serves_and_reads_variables() {
    let mut command = noughts("");
    command.env("NOUGHTS_LISTEN", "127.0.0.1:0,127.0.0.1:0").env("NOUGHTS_TURN_TIME", "7.5");
    let mut daemon = Daemon::from_command(&mut command, None);
    daemon.process.until("listening on 127.0.0.1:");
    let mut wire = daemon.client();
    wire.send("SOLO");
    assert_eq!(wire.until("TURN"), "TURN X ms=7500");
}

#[test]
fn an_empty_variable_is_not_set_and_a_bad_one_stops_only_the_command_that_reads_it() {
    let mut command = Daemon::command("");
    for name in ["HTTP", "DB", "LOG", "TURN_TIME", "MAX_CONNECTIONS"] {
        command.env(format!("NOUGHTS_{name}"), "");
    }
    assert!(Daemon::from_command(&mut command, None).stop().stdout.contains("kept in noughts.db"));

    assert_eq!(run(noughts("solve").env("NOUGHTS_HTTP", "soon"), "").code, Some(0));
    for arguments in ["", "serve"] {
        let refused = run(noughts(arguments).env("NOUGHTS_HTTP", "soon"), "");
        assert!(refused.stderr.contains("NOUGHTS_HTTP: invalid value 'soon'"), "{refused:?}");
    }
}

#[test]
fn a_port_in_use_or_a_bad_flag_gets_one_clear_line() {
    let daemon = Daemon::start("");
    for (arguments, cause) in [
        (format!("--listen {}", daemon.address).as_str(), "already in use"),
        ("--listen 127.0.0.1", "HOST:PORT"),
        ("--lisen 1", "--listen"),
        ("serve --turn-time 0", "at least"),
        ("--turn-time 1e300", "seconds"),
        ("--pair-delay soon", "or off"),
        ("--log wran", "warn"),
        ("--log-format xml", "json"),
        ("--max-connections 0", "1 or more"),
        ("local --size 2", "3 to 26"),
        ("local --size 5 --bot perfect", "medium"),
        ("sevre", "serve"),
        ("--http 99999", "65535"),
        ("review 8k2f0q7xa --db /", "holds no games"),
        ("--turn-time 0", "see noughts serve --help"),
        ("check --lisen", "see noughts check --help"),
    ] {
        let finished = run(&mut noughts(arguments), "");
        assert!(finished.code.is_some_and(|code| code != 0), "{arguments}");
        assert!(
            finished.stderr.lines().count() == 1 && finished.stderr.contains(cause),
            "{finished:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_named() {
    let folder = tempfile::TempDir::new().unwrap();
    for arguments in
        ["solve", "new python bot", "review --moves 5;1 --at 2 --input", "completions bash"]
    {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = noughts(arguments).current_dir(&folder).stdout(full).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(error.contains("cannot write to standard output"), "{arguments}: {error}");
    }
}

#[test]
fn each_start_move_and_result_is_one_log_event() {
    for format in ["json", "text"] {
        let mut daemon = Daemon::start(&format!("--log-format {format}"));
        let game = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
        let log = daemon.stop().stderr;
        let event_of_game = |line: &str| match format {
            "json" => {
                let event: Value = serde_json::from_str(line).unwrap();
                (event["game"] == game).then(|| event["message"].as_str().unwrap().to_owned())
            }
            _ => Some(line.split_once(&format!(" game={game} "))?.0.rsplit(' ').next()?.to_owned()),
        };
        let events: Vec<String> = log.lines().filter_map(event_of_game).collect();
        assert_eq!(events, ["start", "move", "move", "move", "move", "move", "result"]);
        assert!(!log.contains('\x1b'));
    }
}

#[test]
fn the_filter_can_silence_the_log() {
    let mut daemon = Daemon::start("--log WARN");
    Wire::play_to_a_win(&mut daemon.pair(""));
    assert_eq!(daemon.stop().stderr, "");
}

#[test]
fn a_game_finishes_after_a_signal_and_ids_do_not_come_again() {
    let ids = [Signal::TERM, Signal::INT].map(|signal| {
        let mut daemon = Daemon::start("--grace 600");
        let mut players = daemon.pair("");
        daemon.process.signal(signal);
        let result = Wire::play_to_a_win(&mut players);
        for wire in players.iter_mut() {
            wire.expect(&["BYE shutdown"]);
        }
        drop(players);
        assert_eq!(daemon.process.finish().code, Some(0));
        field(&result, "game")
    });
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn the_main_help_names_the_subcommands_and_leaves_the_daemons_flags_to_serve() {
    let help = Running::start(&mut noughts("--help")).finish();
    assert!(help.code == Some(0) && help.stdout.contains("local"), "{help:?}");
    assert!(!help.stdout.contains("--listen"), "{help:?}");
    assert!(run(&mut noughts("serve --help"), "").stdout.contains("NOUGHTS_LISTEN"));
}

#[test]
fn the_short_help_leaves_rare_flags_to_the_long_help() {
    let [short, long] =
        ["-h", "--help"].map(|flag| run(noughts("tournament").arg(flag), "").stdout);
    assert!(short.contains("Entries:\n      --bot") && !short.contains("--ponder"), "{short}");
    assert!(long.contains("--ponder"), "{long}");
}

#[test]
fn every_subcommand_has_examples_and_a_closed_pipe_is_no_error() {
    for name in [
        "serve",
        "local",
        "bot",
        "check",
        "tournament",
        "solve",
        "review",
        "house",
        "load",
        "accounts",
        "export",
        "backup",
        "completions",
    ] {
        let help = run(
            noughts(&format!("{name} --help")).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"),
            "",
        )
        .stdout;
        assert!(help.contains("Examples:") && !help.contains('\x1b'), "{help}");
    }
    assert_eq!(
        run(&mut noughts("--version"), "").stdout,
        concat!("noughts ", env!("CARGO_PKG_VERSION"), "\n")
    );
    assert!(run(&mut noughts("completions bash"), "").stdout.contains("--turn-time"));
    for arguments in ["--help", "completions zsh", "solve", "local", "load --duration 0.2"] {
        let closed = std::io::pipe().unwrap().1;
        let output =
            noughts(arguments).stdin(std::process::Stdio::null()).stdout(closed).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}
