//! `noughts match`, with its openings and the habits of existing engines.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::runs::{command_of, games_in, has_forfeits, report_of, row};
use crate::support::{Running, eventually, http, is_installed, noughts, run};

fn between(flags: &str, programs: [&str; 2]) -> Command {
    let mut command = noughts(&format!("match --turn 30 {flags}"));
    command.args(programs.map(command_of));
    command
}

#[test]
fn the_status_is_the_verdict_of_the_test() {
    for (arguments, code, verdict, sentence) in [
        (
            "perfect random --sprt 0,50",
            0,
            "stronger",
            "house-perfect is stronger than house-random.",
        ),
        ("random perfect --sprt 0,50", 3, "not-stronger", "by 50 Elo or more."),
        (
            "perfect perfect --sprt 0,5 --games 9",
            4,
            "undecided",
            "10 games are not enough to show whether new or old is stronger.",
        ),
        (
            "v2=random perfect --games 40",
            0,
            "not-stronger",
            "v2 is not stronger than house-perfect: it is weaker.",
        ),
    ] {
        let command = || noughts(&format!("match --turn 30 {arguments}"));
        let (finished, report) = (run(&mut command(), ""), report_of(&mut command()));
        assert!(
            finished.code == Some(code) && finished.stdout.trim_end().ends_with(sentence),
            "{finished:?}"
        );
        let pairs: u64 = report["pairs"].as_array().unwrap().iter().flat_map(Value::as_u64).sum();
        assert!(report["verdict"] == verdict && report["games"] == 2 * pairs, "{report}");
        assert_eq!(report["llr"].is_number(), arguments.contains("sprt"));
    }
    let missing = run(&mut noughts("match ./nothing easy"), "");
    assert!(missing.code == Some(1) && missing.stderr.contains("cannot run"), "{missing:?}");
}

#[test]
fn two_that_only_repeat_themselves_are_undecided() {
    if !is_installed("python3") {
        return;
    }
    let finished = run(
        &mut between("--no-openings --sprt 0,20", ["native.py perfect", "native.py first"]),
        "",
    );
    assert!(
        finished.code == Some(4) && finished.stdout.contains("keep repeating the same games"),
        "{finished:?}"
    );
}

#[test]
fn openings_are_read_as_people_save_them() {
    let play = |text: &str| {
        let folder = TempDir::new().unwrap();
        let finished = run(
            noughts("match easy random --turn 30 --games 4 --openings - --out").arg(folder.path()),
            text,
        );
        let start = |game: &Value| format!("{:.7}", game["moves"].as_str().unwrap());
        match finished.code {
            Some(0) => games_in(folder.path()).iter().map(start).collect::<Vec<_>>().join(" "),
            _ => finished.stderr,
        }
    };
    for text in [
        "1,1;0,0\n0,1;2,2",
        "\u{feff}# mine\r\n\"1,1;0,0\",\r\n\r\n 0 1 ; 2 2 # odd\r\n",
        "1\t1\t0\t0\r2;9",
    ] {
        assert_eq!(play(text), "1,1;0,0 1,1;0,0 0,1;2,2 0,1;2,2");
    }
    for (text, cause) in [
        ("1,1\n1,1;1,1", "line 2"),
        ("1,1;0", "line 1"),
        ("9,9", "line 1"),
        ("1,1\n#REF!", "line 2"),
        ("\n", "no opening"),
    ] {
        assert!(play(text).contains(cause), "{text}");
    }
}

#[test]
fn a_codingame_bot_is_led_through_openings_unless_it_ignores_the_list() {
    if !is_installed("python3") {
        return;
    }
    for (new, takes_them) in [("codingame.sh", true), ("wilful_codingame.py", false)] {
        let folder = TempDir::new().unwrap();
        let mut command =
            between("--dialect codingame --force-openings --games 12", [new, "codingame.sh"]);
        let report = report_of(command.arg("--out").arg(folder.path()));
        assert!(report["games"] == 12 && !has_forfeits(&report), "{report}");
        assert_eq!(row(&report, "new")["troubles"]["ignores-legal-moves"].is_null(), takes_them);
        let last = games_in(folder.path()).pop().unwrap();
        assert_eq!(last["opening_length"], if takes_them { 2 } else { 0 });
        assert!(last["remarks"].as_array().unwrap().contains(&json!("good luck")));
    }
    let report =
        report_of(&mut noughts("match random easy --preset codingame --turn 30 --games 2"));
    assert!(
        report["game"]
            .as_str()
            .unwrap()
            .ends_with("ultimate tiebreak=boards turn=30 warmup=2 strict")
    );
}

#[test]
fn the_habits_of_gomocup_engines_cost_them_nothing() {
    if !is_installed("python3") {
        return;
    }
    let programs = ["careless_gomocup.py", "careless_gomocup.py deaf"];
    let report = report_of(&mut between("--dialect gomocup --size 6 --games 4", programs));
    assert!(report["games"] == 4 && !has_forfeits(&report), "{report}");
}

#[test]
fn the_page_shows_as_many_games_at_once_as_are_asked_for() {
    if !is_installed("python3") {
        return;
    }
    let mut running =
        Running::start(&mut between("--concurrency 3 --http 127.0.0.1:0", ["native.py slow"; 2]));
    eventually("it names its page", || running.stderr().contains("/\n"));
    let address = running.stderr().split('/').nth(2).unwrap().parse().unwrap();
    eventually("three games run, and one has ended", || {
        let overview = http::get(address, "/api/overview").json();
        overview["running"].as_array().unwrap().len() == 3
            && overview["tournaments"][0]["played"].as_u64() > Some(0)
    });
    running.signal(rustix::process::Signal::INT);
    assert_eq!(running.finish().code, Some(130));
}

#[test]
fn a_busy_port_for_the_page_is_named_with_advice() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    for command in ["match easy random", "tournament --house easy --house random"] {
        let refused = run(&mut noughts(&format!("{command} --http {address}")), "");
        assert!(refused.code == Some(1) && refused.stderr.contains(&address), "{refused:?}");
        assert!(refused.stderr.contains("--http"), "{refused:?}");
    }
}
