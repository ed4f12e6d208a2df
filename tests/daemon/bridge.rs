//! `noughts bot`

use rustix::process::Signal;

use crate::support::{
    Daemon, Finished, Running, eventually, has_ended, is_installed, run, with_program,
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
        assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""), "{program}");
        assert_eq!(finished.stdout.matches("against house-random").count(), 3);
        assert!(finished.stdout.contains(" as O "));
    }
    assert_eq!([daemon.count("finished"), daemon.count("errors")], [27, 0]);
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
            && finished.stderr.contains("missing")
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
        eventually("it has started", || running.stderr().ends_with('\n'));
        let pids: Vec<i32> = running.stderr().split_whitespace().flat_map(str::parse).collect();
        running.signal(signal);
        eventually("the program has ended", || has_ended(pids[0]));
        // A killed runner can take only its own child with it.
        if signal == Signal::KILL {
            rustix::process::kill_process(rustix::process::Pid::from_raw(pids[1]).unwrap(), signal)
                .unwrap();
        }
        eventually("its child has ended", || has_ended(pids[1]));
    }
}
