//! What a bot's author is given to find a fault with.

use serde_json::Value;

use crate::support::{Desk, SHELL_BOT, is_installed, run, with_program};

#[test]
fn the_input_of_a_position_is_what_a_bot_reads_there_in_each_dialect() {
    if !is_installed("python3") {
        return;
    }
    let without_id =
        |line: &str| line.split(' ').filter(|word| word.len() != 9).collect::<Vec<_>>().join(" ");
    for (flags, program) in [
        ("--rules ultimate --moves 4,4;3,3;0,0;1,1 --at 4", "native.py first"),
        ("--dialect codingame --rules ultimate --moves 4,4;3,3;0,0;1,1 --at 5", "codingame.sh"),
        (
            "--dialect gomocup --size 15 --memory 900 --moves 7,7;7,8;1,2 --at 4",
            "gomocup.py minimal",
        ),
    ] {
        let flags = format!("review {flags} --turn 30 --think 0.001");
        let input = Desk::new().expect(0, &format!("{flags} --input")).stdout;
        let traced = run(&mut with_program(&format!("{flags} --trace"), program), "").stderr;
        let read = traced.lines().filter_map(|line| line.strip_prefix("< "));
        let input: Vec<_> = input.lines().map(without_id).collect();
        assert!(input.len() >= 4);
        assert_eq!(input, read.take(input.len()).map(without_id).collect::<Vec<_>>(), "{flags}");
    }
}

#[test]
fn a_failed_check_offers_the_input_that_makes_the_bot_fail_again() {
    let desk = Desk::new();
    desk.write(
        "bot",
        &SHELL_BOT.replace("TURN) echo", "TURN) [ -z \"$taken\" ] || kill -SEGV $$; echo"),
    );
    let report: Value =
        serde_json::from_str(&desk.expect(1, "check --json --turn 30 -- ./bot").stdout).unwrap();
    let failure = &report["conformance"][0];
    assert_eq!(failure["explanation"], "the program crashed with SIGSEGV and printed no error");

    let input =
        desk.expect(0, failure["input"].as_str().unwrap().trim_start_matches("noughts ")).stdout;
    let again = run(&mut std::process::Command::new(desk.path("bot")), input);
    assert_eq!((again.code, again.stdout.as_str()), (None, ""));
}

#[test]
fn the_error_that_heads_a_long_stack_is_shown() {
    if !is_installed("node") {
        return;
    }
    let desk = Desk::new();
    for frames in [10, 500] {
        desk.write(
            "bot.js",
            &format!(
                "Error.stackTraceLimit = {frames};
            function down(n) {{ if (n) down(n - 1); else throw new TypeError('no ' + 'board'); }}
            process.stdin.on('data', () => down(600));"
            ),
        );
        for (status, command) in [(1, "check"), (1, "match . easy")] {
            let finished = desk.expect(status, &format!("{command} --turn 30"));
            let report = if command == "check" { &finished.stdout } else { &finished.stderr };
            assert!(report.contains("TypeError: no board"), "{frames}: {finished:?}");
        }
    }
}

#[test]
fn require_best_fails_a_move_that_is_worse_than_the_best() {
    let desk = Desk::new();
    desk.write("bot", SHELL_BOT);
    // The bot takes the first free cell. That draws after a move in the centre, and loses after a move in a corner.
    for (moves, status, verdict) in
        [("1,1", 0, "PASSED"), ("0,0", 1, "FAILED: 1 1 is better"), ("0,0;1,1;2,2", 1, "FAILED")]
    {
        let finished = desk.expect(
            status,
            &format!("review --moves {moves} --at 2 --turn 30 --require best -- ./bot"),
        );
        assert!(finished.stdout.lines().last().unwrap().starts_with(verdict), "{finished:?}");
    }
    desk.expect(0, "review --moves 0,0 --at 2 --turn 30 -- ./bot");
}
