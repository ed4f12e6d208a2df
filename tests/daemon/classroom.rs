//! `tournament --submissions`, the sandbox and the limits, and what a class is handed afterwards.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::runs::{games_in, report_of, row};
use crate::support::{Browser, Desk, is_installed, project_file, run};

fn program(name: &str) -> String {
    fs::read_to_string(project_file("tests/daemon/programs/class").join(name)).unwrap()
}

fn has_sandbox() -> bool {
    is_installed("bwrap") && is_installed("python3")
}

impl Desk {
    fn write_python(&self, folder: &str, habit: &str) {
        self.write(&format!("{folder}/bot.py"), &program("bot.py"));
        self.write(&format!("{folder}/habit.txt"), habit);
    }

    fn tournament(&self, flags: &str) -> Value {
        report_of(&mut self.command(&format!(
            "tournament --submissions in --house easy --turn 30 --start-time 30 {flags}"
        )))
    }

    /// The habit of a program that tries the listener and these files.
    fn prying(&self, listener: &TcpListener, files: &[&str]) -> String {
        let paths = files.iter().map(|name| self.path(name).display().to_string());
        ["pry".into(), listener.local_addr().unwrap().port().to_string()]
            .into_iter()
            .chain(paths)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn every_language_is_built_and_plays_and_the_rest_are_set_aside_with_the_reason() {
    if !has_sandbox() || !["node", "javac", "c++"].into_iter().all(is_installed) {
        return;
    }
    let desk = Desk::new();
    let write = |student: &str, file: &str, text: &str| {
        desk.write(&format!("in/course/{student}_47_assignsubmission_file_/{file}"), text);
    };
    write("Jo Java", "my bot/Bot.java", &format!("\u{feff}{}", program("Bot.java")));
    write("Noël Node", "bot.js", &program("bot.js"));
    write("Cy C", "noughts.c", &program("bot.c"));
    write("Pat Plus", "src/main.cpp", &program("bot.c"));
    write("Ru Rust", "bot.rs", &program("bot.rs"));
    write("=Sam Shell", "run.sh", "#!/bin/sh\r\nexec node b.js\r\n");
    write("=Sam Shell", "b.js", &program("bot.js"));
    desk.write_python("in/course/Py Thon_47_assignsubmission_file", "none");
    write("Bo Broken", "bot.c", "int main() { PRIVATE }");
    write("Em Empty", "README.md", "");
    write("Am Biguous", "a.py", "1");
    write("Am Biguous", "b.py", "2");
    let handed_in = files_under(&desk.path("in"));

    let report = desk.tournament("--games 2 --build-time 300 --out results");
    assert_eq!(report["games_decided"], 8 * 7, "{report}");
    assert!(!crate::support::runs::has_forfeits(&report), "{report}");
    for (name, kind) in [("Bo_Broken", "build"), ("Em_Empty", "empty"), ("Am_Biguous", "ambiguous")]
    {
        assert_eq!(row(&report, name)["set_aside"]["kind"], kind);
    }
    assert_eq!(files_under(&desk.path("in")), handed_in);

    assert!(desk.read("results/feedback/Bo_Broken.txt").contains("PRIVATE"));
    assert!(desk.read("results/feedback/Cy_C.txt").contains("The turning point is move"));
    let table = desk.read("results/standings.csv");
    assert!(
        table
            .lines()
            .next()
            .unwrap()
            .ends_with(",set_aside,score_against_easy,source_name,source_id")
    );
    assert!(table.contains(",Noël Node,47") && table.contains(",'=Sam Shell,47"), "{table}");
}

#[test]
fn an_entry_that_hoards_forks_or_pries_hurts_only_itself_and_the_report_gives_nothing_away() {
    if !has_sandbox() {
        return;
    }
    let (desk, listener) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    desk.write("grades.csv", "");
    for habit in ["hoard", "fork", "print"] {
        desk.write_python(&format!("in/{habit}"), habit);
    }
    let secrets = [
        "grades.csv",
        "in/hoard/bot.py",
        "results/tournament.db",
        "results/builds/fork.build/bot.py",
    ];
    desk.write_python("in/pry", &desk.prying(&listener, &secrets));

    let report = desk.tournament("--games 2 --memory 200 --lenient --out results");
    for (name, kind, cause) in
        [("hoard", "memory", "more than 200 MB"), ("fork", "processes", "more than 64 processes")]
    {
        assert_eq!(row(&report, name)["forfeits"], json!({ "disconnect": 2 }), "{report}");
        assert_eq!(row(&report, name)["troubles"][kind]["count"], 2);
        let feedback = desk.read(&format!("results/feedback/{name}.txt"));
        assert!(feedback.contains(cause) && feedback.contains("| PRIVATE words"), "{feedback}");
    }
    for name in ["pry", "print"] {
        assert!(
            row(&report, name)["games"] == 8 && row(&report, name)["forfeits"] == json!({}),
            "{report}"
        );
    }
    assert!(
        desk.read("results/feedback/print.txt")
            .contains("\"PRIVATE thoughts\", and they were ignored")
    );
    assert!(!desk.read("results/feedback/pry.txt").contains("PRIVATE"));
    assert!(files_under(desk.0.path()).iter().all(|path| !path.ends_with("planted")));
    for path in files_under(&desk.path("results/report")) {
        let text = fs::read_to_string(path).unwrap();
        assert!(
            ["PRIVATE", "python3", desk.0.path().to_str().unwrap()]
                .iter()
                .all(|secret| !text.contains(secret))
        );
    }

    // The same program shows that its tries can succeed.
    let unconfined = desk.tournament("--games 1 --memory 200 --no-sandbox");
    assert!(
        row(&unconfined, "pry")["set_aside"]["stderr"].as_str().unwrap().contains("it reached")
    );
    assert_eq!(row(&unconfined, "hoard")["troubles"]["memory"]["count"], 1);
    assert_eq!(row(&unconfined, "print")["set_aside"]["kind"], "garbage");

    let Some(browser) = Browser::start() else { return };
    browser.resize(390, 844);
    browser.open_file(&desk.path("results/report/index.html"));
    browser.await_count("#standings tbody tr", 5);
    browser.tap("#standings a[href='?player=hoard']");
    browser.await_text("It used too much memory in 2 games.");
    browser.tap("a[href='?player=hoard&opponent=house-easy']");
    browser.tap("#games .card");
    browser.await_text("hoard used too much memory");
    browser.tap("[aria-label='First move']");
    browser.await_text("Move 0 of");
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
}

#[test]
fn a_seed_gives_one_table_and_resuming_builds_and_plays_only_what_is_new_or_changed() {
    if !has_sandbox() {
        return;
    }
    let desk = Desk::new();
    for name in ["ann", "ben", "cy"] {
        desk.write_python(&format!("in/{name}"), "none");
    }
    let play = |flags: &str| {
        let mut command = desk.command(&format!(
            "tournament --submissions in --house random --turn 30 --games 6 {flags}"
        ));
        let report =
            report_of(command.args(["--build", "echo $$ $(date +%N)", "--run", "python3 *.py"]));
        report["standings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| json!([row["name"], row["against"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(play("--concurrency 1"), play("--concurrency 4 --out results"));
    let logs = || ["ann", "ben"].map(|name| desk.read(&format!("results/builds/{name}.build.log")));
    let (logs_before, games_before) = (logs(), games_in(&desk.path("results")));

    desk.write("in/ben/habit.txt", "another");
    desk.write_python("in/di", "none");
    play("--out results --resume");
    assert!(logs()[0] == logs_before[0] && logs()[1] != logs_before[1]);
    let games = games_in(&desk.path("results"));
    assert_eq!(games.len(), 10 * 6);
    for game in games_before {
        assert_eq!(games.contains(&game), game["x"] != "ben" && game["o"] != "ben");
    }
}

#[test]
fn it_never_quietly_runs_without_the_sandbox_nor_writes_among_the_hand_ins() {
    let desk = Desk::new();
    desk.write("in/ann/run.sh", "echo > ran");
    let start = "tournament --submissions in --house easy";
    let refused = run(desk.command(&format!("{start} --out results")).env("PATH", ""), "");
    assert!(
        refused.code == Some(1)
            && refused.stderr.contains("bubblewrap")
            && refused.stderr.contains("--no-sandbox")
    );
    assert!(
        run(&mut desk.command(&format!("{start} --no-sandbox --out in/results")), "")
            .stderr
            .contains("never written to")
    );
    assert_eq!(files_under(desk.0.path()).len(), 1);
}

#[test]
fn a_build_that_never_ends_is_stopped() {
    let desk = Desk::new();
    desk.write("in/ann/run.sh", "true");
    desk.write("in/ann/build.sh", "sleep 1000");
    let report = desk.tournament("--no-sandbox --build-time 0.2");
    assert!(row(&report, "ann")["set_aside"]["cause"].as_str().unwrap().contains("--build-time"));
}

#[test]
fn a_rosters_bots_and_a_checked_one_have_their_own_folders_in_and_out_of_the_sandbox() {
    if !has_sandbox() {
        return;
    }
    let (desk, listener) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    desk.write("class.csv", "name,command,dir\nann,python3 bot.py,ann\nben,python3 bot.py,ben\n");
    desk.write_python("ann", "none");
    desk.write_python("ben", &desk.prying(&listener, &["class.csv", "ann/bot.py"]));
    for (flag, ben_games) in [("", 4), ("--no-sandbox", 0)] {
        let report = report_of(&mut desk.command(&format!(
            "tournament --roster class.csv --house easy --games 2 --turn 30 {flag}"
        )));
        assert!(
            row(&report, "ben")["games"] == ben_games && row(&report, "ann")["set_aside"].is_null(),
            "{report}"
        );
    }

    let check = |arguments: &str| {
        run(&mut desk.command(&format!("check --sandbox --time 0.1 --turn 30 {arguments}")), "")
    };
    assert_eq!(check("--dir ben -- python3 bot.py").code, Some(0));
    desk.write("habit.txt", "none");
    assert_eq!(check("-- python3 ann/bot.py habit.txt").code, Some(0));
    assert!(check("-- python3 ann/bot.py").stderr.contains("FileNotFoundError"));
}
