//! What `check` and `new` do for a student who has put something in the wrong place.

use crate::support::{Desk, SHELL_BOT, is_installed};

const FIRST_FREE: &str = "import sys
for line in sys.stdin:
    if line.startswith('BOARD'): cells = line.split()[1].replace('/', '')
    if line.startswith('TURN'): print('MOVE', cells.index('-') + 1, flush=True)
";

#[test]
fn a_bot_that_fails_only_after_a_draw_is_caught() {
    let desk = Desk::new();
    desk.write(
        "mine/run.sh",
        &SHELL_BOT
            .replace("    TURN)", "    RESULT) case $rest in DRAW*) exit 3; esac ;;\n    TURN)"),
    );
    let report = desk.expect(1, "check --turn 30 --size 4 --k 4 --games 1 --time 0.1 mine").stdout;
    assert!(report.contains("FAIL  plays on after a draw"), "{report}");
}

#[test]
fn a_wrong_start_file_and_an_unread_terms_file_are_pointed_out() {
    if !is_installed("python3") {
        return;
    }
    let desk = Desk::new();
    desk.write("mine/main.py", "print('Usage: main.py MODE')");
    desk.write("mine/agent.py", FIRST_FREE);
    desk.write("mine/noughts.toml", "turn = 30");
    let hints = desk.expect(1, "check --turn 30 mine").stderr;
    assert!(
        hints.contains("the bot may be in agent.py") && hints.contains("--terms mine/noughts.toml"),
        "{hints}"
    );
    assert!(desk.expect(1, "check agnet.py").stdout.contains("there is no such file"));
}

#[test]
fn a_mark_for_never_losing_does_not_depend_on_the_time() {
    let desk = Desk::new();
    desk.write("noughts.toml", "turn = 30\n[grading]\nmarks = { never-loses = 100 }");
    let binary = env!("CARGO_BIN_EXE_noughts");
    desk.write("run.sh", &format!("exec '{binary}' house perfect"));
    assert!(
        desk.expect(0, "check --time 0.001 --games 40")
            .stdout
            .contains("100 of 100 for never-loses")
    );
}

#[test]
fn new_takes_its_game_from_the_teachers_file_and_keeps_that_file() {
    let desk = Desk::new();
    let handout = "rules = \"ultimate\"\n[grading]\nmarks = { \"easy>=70%\" = 60 }\n";
    desk.write("noughts.toml", handout);
    for directory in ["mybot", "."] {
        let said = desk.expect(0, &format!("new python {directory}")).stdout;
        assert!(said.contains("rules=ultimate, the game of"), "{said}");
        assert_eq!(desk.read(&format!("{directory}/noughts.toml")), handout);
    }
    assert!(desk.expect(0, "new python other --size 4").stdout.contains("size=4x4"));
}

#[test]
fn a_missing_program_is_not_blamed_for_the_protocol() {
    let desk = Desk::new();
    for name in ["./nosuch", "nosuch.py"] {
        let report = desk.expect(1, &format!("check {name}")).stdout;
        let verdict = "FAILED: the program was not found, or could not be started\n";
        assert!(report.ends_with(verdict), "{report}");
    }
}

#[test]
fn a_bot_that_fails_as_a_socket_bot_does_is_told_to_use_standard_input() {
    let desk = Desk::new();
    for (script, is_told) in [
        ("echo 'ConnectionRefusedError: [Errno 111] Connection refused' >&2; exit 1", true),
        ("echo 'RESULT X line you=win'; sleep 1", true),
        ("exit 0", true),
        ("echo 'SyntaxError: invalid syntax' >&2; exit 1", false),
        ("echo thinking; cat >/dev/null", false),
    ] {
        desk.write("mine/run.sh", script);
        let report = desk.expect(1, "check --turn 30 mine").stdout;
        let hint = "on standard input and output, not over a socket";
        assert_eq!(report.contains(hint), is_told, "{report}");
    }
}

#[test]
fn a_build_with_no_temporary_directory_says_what_to_set() {
    let desk = Desk::new();
    desk.write("mine/run.sh", SHELL_BOT);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_noughts"));
    command.arg("check").arg(desk.path("mine")).env("TMPDIR", desk.path("mine/run.sh"));
    let finished = crate::support::run(&mut command, "");
    assert!(finished.stderr.contains("Set TMPDIR to a writable directory"), "{finished:?}");
}
