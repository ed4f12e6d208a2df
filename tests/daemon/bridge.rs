//! `noughts bot`

use rustix::process::Signal;

use crate::support::{
    Daemon, Finished, Running, eventually, is_installed, relay, run, with_program,
};

fn bot(daemon: &Daemon, flags: &str, program: &str) -> Finished {
    run(&mut with_program(&format!("bot --connect {} {flags}", daemon.address), program), "")
}

#[test]
fn every_dialect_plays_whole_games_with_no_refusal() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    for (flags, program) in [
        ("--name ann", "native.py first"),
        ("", "native.py eager"),
        ("", "native.py quitter"),
        ("--rules ultimate", "../../../examples/stdio_bot.py"),
        ("--turn 1", "native.py sleepy"),
        ("--dialect gomocup --size 8x11 --clock 60+1", "gomocup.py"),
        ("--dialect gomocup --rules exact --opening 7,7;0,1;1,0", "gomocup.py minimal"),
        ("--dialect codingame", "codingame.sh"),
        ("--dialect codingame --rules ultimate --tiebreak boards", "codingame.sh"),
    ] {
        let finished = bot(&daemon, &format!("--against random --games 3 {flags}"), program);
        assert_eq!((finished.code, finished.warnings()), (Some(0), ""), "{program}");
        assert_eq!(finished.stdout.matches("against house-random").count(), 3);
        assert!(finished.stdout.contains(" as O "));
    }
    assert_eq!([daemon.count("finished"), daemon.count("errors")], [27, 0]);
}

#[test]
fn it_says_what_it_waits_for_and_a_refusal_gets_advice_that_needs_no_typing() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    let flags = format!("bot --connect {} --name ann --room den", daemon.address);
    let waiting = Running::start(&mut with_program(&flags, "native.py first"));
    eventually("it waits", || waiting.stderr().contains("Waiting for an opponent in room den"));

    for (flags, advice) in [
        ("--enter cpu", "no tournament named cpu is open"),
        ("--name ann", "Choose another with --name"),
        ("--room den --turn 7", "Start the bot before that player joins"),
    ] {
        let refused = bot(&daemon, flags, "native.py first");
        assert!(refused.code == Some(1) && refused.stderr.contains(advice), "{refused:?}");
    }
}

#[test]
fn a_gomocup_engines_answer_to_play_is_never_taken_for_a_move() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    let flags = "--dialect gomocup --size 6 --against random --games 2 --turn 4";
    for manner in ["prompt", "prompt mixed", "late", "late mixed", "silent", "silent mixed"] {
        let finished = bot(&daemon, flags, &format!("suggesting_gomocup.py {manner}"));
        assert_eq!((finished.code, finished.warnings()), (Some(0), ""), "{manner}");
    }
    assert_eq!([daemon.count("finished"), daemon.count("errors")], [12, 0]);

    let flags = flags.replace("--turn 4", "--turn 30");
    let finished = bot(&daemon, &flags, "suggesting_gomocup.py contrary");
    assert!(
        finished.code == Some(1) && finished.stderr.contains("not the move that it suggested"),
        "{finished:?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_gomocup_engine_is_told_its_memory_limit_in_bytes() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    let flags = "--dialect gomocup --size 6 --against random --games 1 --trace";
    let trace = bot(&daemon, &format!("{flags} --memory 300"), "gomocup.py").stderr;
    assert!(trace.contains("> OK\n< INFO max_memory 314572800\n"), "{trace}");
    assert!(!bot(&daemon, flags, "gomocup.py").stderr.contains("max_memory"));
}

#[test]
fn it_meets_a_person_in_a_room_and_traces_both_directions() {
    if is_installed("python3") {
        let daemon = Daemon::start("");
        let mut person = daemon.client();
        person.exchange("PLAY room=den size=4 side=O", &["OK PLAY", "WAITING"]);
        let flags = format!("bot --connect {} --room den --games 1 --trace", daemon.address);
        let mut running = Running::start(&mut with_program(&flags, "native.py first"));
        person.until("TURN");
        person.send("RESIGN");
        let finished = running.finish();
        assert!(finished.stdout.contains("win as X against guest-1 (resign)"));
        assert!(
            finished.stderr.contains("< BOARD ----/----/----/----\n")
                && finished.stderr.contains("> MOVE 1\n")
        );
    }
}

#[test]
fn each_kind_of_trouble_is_named_with_its_remedy() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    for (flags, program, words) in [
        ("", "native.py crash", ["crashed", "something broke"]),
        ("--turn 0.3", "native.py hang", ["hangs", "stuck"]),
        ("--turn 0.3", "native.py unflushed", ["forgets to flush", "flush=True"]),
        ("", "native.py flood", ["floods", "standard error"]),
        ("", "native.py garbage", ["garbage", "thinking hard"]),
        ("", "native.py stubborn", ["refused", "ERR occupied"]),
        ("--dialect gomocup --size 5", "gomocup.py", ["declined", "too small"]),
        ("--dialect gomocup --size 6x7", "gomocup.py minimal", ["declined", "6x7"]),
        ("--dialect gomocup --k 4", "gomocup.py", ["only five", "--size 15"]),
        ("--dialect codingame --opening 1,1", "codingame.sh", ["cannot be told", "opening"]),
    ] {
        let finished = bot(&daemon, &format!("--against random {flags}"), program);
        assert!(
            finished.code == Some(1) && words.iter().all(|word| finished.stderr.contains(word)),
            "{finished:?}"
        );
    }
}

#[test]
fn a_command_is_never_given_to_a_shell() {
    let daemon = Daemon::start("");
    let mut command = crate::support::noughts(&format!("bot --connect {} --", daemon.address));
    let finished = run(command.arg("true; true"), "");
    assert!(
        finished.code == Some(1)
            && finished.stderr.contains("cannot run \"true; true\"")
            && finished.stderr.contains("taken as one name")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn no_child_outlives_its_runner() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL] {
        let flags = format!("bot --connect {} --against easy", daemon.address);
        let running = Running::start(&mut with_program(&flags, "native.py parent"));
        crate::support::eventually("it has started", || {
            running.stderr().matches('\n').count() == 3
        });
        let pids: Vec<i32> = running.stderr().split_whitespace().flat_map(str::parse).collect();
        running.signal(signal);
        crate::support::eventually("the program has ended", || crate::support::has_ended(pids[0]));
        // A killed runner can take only its own child with it.
        if signal == Signal::KILL {
            rustix::process::kill_process(rustix::process::Pid::from_raw(pids[1]).unwrap(), signal)
                .unwrap();
        }
        crate::support::eventually("its child has ended", || crate::support::has_ended(pids[1]));
    }
}

#[test]
fn it_plays_on_through_unknown_words_but_not_by_unknown_rules() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    let later_daemon = relay(std::sync::Arc::new(daemon.address.into()), |line| {
        let line = line.replace(" line you=", " forbidden you=").replace("misere", "renju");
        if line.starts_with("OK TOKEN") { "ERR no-tokens There are none.".into() } else { line }
    });
    let flags = format!("bot --connect {later_daemon} --against perfect --games 2");
    let finished = run(&mut with_program(&flags, "native.py first"), "");
    assert_eq!(
        finished.stdout.matches("against house-perfect (forbidden)").count(),
        2,
        "{finished:?}"
    );
    let finished =
        run(&mut with_program(&format!("{flags} --rules misere"), "native.py first"), "");
    assert!(
        finished.code == Some(1) && finished.stderr.contains("Upgrade noughts"),
        "{finished:?}"
    );
}

#[test]
fn a_guest_that_stops_frees_its_name_and_its_opponent_and_an_account_keeps_its_seat() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    let key = daemon.account("robo").1.replace("LOGIN robo ", "");
    for (name, key, program, news) in [
        ("ann", "", "native.py hang", "RESULT X resign"),
        ("ann", "", "native.py crash", "RESULT X resign"),
        ("ann", "", "native.py hang", "RESULT X resign"),
        ("robo", &key, "native.py hang", "AWAY O"),
    ] {
        let mut person = daemon.client();
        person.ask("PLAY");
        let mut command =
            with_program(&format!("bot --connect {} --name {name}", daemon.address), program);
        let mut running = Running::start(command.env("NOUGHTS_KEY", key));
        person.until("TURN");
        person.exchange("5", &["OK MOVE", "MOVED", "BOARD"]);
        if program.ends_with("hang") {
            running.signal(Signal::INT);
        }
        person.expect(&[news]);
        running.finish();
    }
}

#[test]
fn a_seat_that_another_command_line_left_is_played_out_but_not_counted() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    let (mut earlier, login) = daemon.account("robo");
    earlier.pipe("BOT easy size=4\n");
    let flags =
        format!("bot --connect {} --name robo --against random --size 5 --games 1", daemon.address);
    let mut command = with_program(&flags, "native.py first");
    let finished = run(command.env("NOUGHTS_KEY", login.replace("LOGIN robo ", "")), "");
    assert!(
        finished.stdout.contains("house-easy") && finished.stdout.contains("house-random"),
        "{finished:?}"
    );
}

#[test]
fn a_game_counts_once_however_late_its_move() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    let finished = bot(&daemon, "--against easy --games 1 --turn 0.8", "native.py late");
    assert!(
        finished.stdout.contains("(timeout)") && finished.stderr.contains("too slow"),
        "{finished:?}"
    );

    // The opponent resigns while the late move is owed.
    let mut person = daemon.client();
    person.ask("PLAY side=O turn=0.8");
    let flags = format!("bot --connect {} --games 1 --turn 0.8", daemon.address);
    let mut running = Running::start(&mut with_program(&flags, "native.py late"));
    person.until("START");
    person.send("RESIGN");
    let finished = running.finish();
    assert_eq!((finished.code, finished.stdout.lines().count()), (Some(0), 1), "{finished:?}");
}

#[test]
fn the_end_of_an_earlier_tournament_is_not_taken_for_that_of_the_next() {
    if !is_installed("python3") {
        return;
    }
    for (hosted, entered, last_line) in [
        ("final", "final", "final is over: place 1"),
        ("heat", "heat", "heat is over: place 1"),
        ("final", "heat", "heat is over: place 2"),
    ] {
        let daemon = Daemon::start("");
        let ((mut robo, login), mut person) = (daemon.account("robo"), daemon.client());
        person.send("HOST heat players=2 games=1 turn=0.2 wait=0.01\nENTER heat");
        person.until("WAITING");
        robo.pipe("ENTER heat\n");
        if person.until("START").contains(" X ") {
            person.send("5");
        }
        person.until("FINISHED");

        person.send(&format!("HOST {hosted} players=2 games=1\nENTER {hosted}"));
        person.until("WAITING");
        let flags = format!("bot --connect {} --name robo --enter {entered}", daemon.address);
        let mut command = with_program(&flags, "native.py first");
        let mut running =
            Running::start(command.env("NOUGHTS_KEY", login.replace("LOGIN robo ", "")));
        if hosted == entered {
            person.until("START");
            person.send("RESIGN");
        }
        assert_eq!(running.finish().stdout.lines().last(), Some(last_line));
    }
}
