//! A daemon whose database is locked or whose disk is full, and then its stop or its death.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::Connection;
use serde_json::Value;

use crate::support::http::get;
use crate::support::{Daemon, Wire, eventually, field, new_database, noughts, run};

fn locked(db: &Path) -> Connection {
    let other = Connection::open(db).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    other
}

/// Each stored game's winner and whether it is rated, by its id.
fn exported(db: &Path) -> BTreeMap<String, (String, bool)> {
    let export = run(noughts("export --db").arg(db), "");
    assert_eq!(export.code, Some(0), "{}", export.stderr);
    let read = |line: &str| {
        let game: Value = serde_json::from_str(line).unwrap();
        let text = |key| game[key].as_str().unwrap().to_owned();
        (text("game"), (text("result"), game["rated"] == true))
    };
    export.stdout.lines().map(read).collect()
}

#[test]
fn health_and_metrics_say_so_until_the_cause_has_passed() {
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--http 0");
    let site = daemon.site();
    let mut players = [daemon.account("ann").0, daemon.account("ben").0];
    let has_metric = |line: &str| get(site, "/metrics").body.lines().any(|other| other == line);
    assert!(get(site, "/healthz").status == 200 && has_metric("noughts_store_failing 0"));

    // A refused REGISTER leaves nothing to write, and the store must still look again.
    for has_result in [true, false] {
        let other = locked(&db);
        if has_result {
            assert!(Wire::play_rated(&mut players).contains("rated=no"));
        } else {
            daemon.client().exchange("REGISTER cy", &["ERR unavailable"]);
        }
        let health = get(site, "/healthz");
        assert!(health.status == 503 && health.body.contains("store"));
        assert!(has_metric("noughts_store_failing 1"));
        drop(other);
        eventually("it is healthy", || get(site, "/healthz").status == 200);
    }
    assert!(has_metric("noughts_unrated_results_total 1") && has_metric("noughts_store_failing 0"));
}

#[test]
fn a_stop_that_loses_games_says_how_many_and_fails() {
    for flags in ["", "--log off"] {
        let (_folder, db) = new_database();
        let mut daemon = Daemon::on(&db, flags);
        let _other = locked(&db);
        for _ in 0..3 {
            Wire::play_to_a_win(&mut daemon.pair(""));
        }
        let finished = daemon.stop();
        assert!(
            finished.code == Some(1) && finished.stderr.contains("games lost: 3."),
            "{finished:?}"
        );
    }
}

#[test]
fn a_result_and_an_end_that_were_announced_outlive_a_kill() {
    let (_folder, db) = new_database();
    let daemon = Daemon::on(&db, "");
    let ((mut ann, login), (ben, _)) = (daemon.account("ann"), daemon.account("ben"));
    ann.exchange("HOST old", &["OK HOST"]);
    let mut players = Wire::meet([ann, ben], "rated");
    Wire::play(&mut players, "1425");
    players[0].ask("RATING");

    let other = locked(&db);
    players[0].send("3");
    let result = players[0].until("RESULT X line");
    players[0].exchange("END old\nHOST new", &["OK END", "OK HOST"]);
    drop((daemon, other));
    assert!(run(noughts("export --db").arg(&db), "").stderr.contains("left out: 3"));

    let daemon = Daemon::on(&db, "");
    let mut ann = daemon.client();
    ann.exchange(&format!("{login}\nMOVE 9"), &["OK LOGIN", "ERR no-game"]);
    ann.exchange("STANDINGS old", &["OK STANDINGS old state=abandoned"]);
    ann.exchange("STANDINGS new", &["OK STANDINGS new state=open"]);
    assert_eq!(exported(&db), [(field(&result, "game"), ("X".into(), false))].into());
}

/// `SOAK_ROUNDS=2000 cargo test soak` runs more, and `SEED=n` another history.
#[cfg(target_os = "linux")]
#[test]
fn a_soak_of_readers_commands_full_disks_and_kills_loses_no_game() {
    use std::io::Read;
    use std::process::Stdio;

    use rand::{RngExt, SeedableRng};
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let setting = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(setting("SEED", 1));
    let (folder, db) = new_database();
    let logins = ["ann", "ben"].map(|name| Daemon::on(&db, "").account(name).1);
    let start = || {
        let mut daemon = Daemon::on(&db, "--http 0 --log off");
        let players = logins.each_ref().map(|login| {
            let mut wire = daemon.client();
            wire.exchange(&format!("{login}\nPING"), &["OK LOGIN", "OK PING"]);
            wire
        });
        (daemon.site(), daemon, players)
    };
    // Past this many bytes, a write to any of its files fails, as on a disk that is full.
    let limit_files = |daemon: &Daemon, bytes| {
        let limit = Rlimit { current: bytes, maximum: None };
        prlimit(Some(Pid::from_child(&daemon.process.child)), Resource::Fsize, limit).unwrap();
    };
    let command = |words: &str, input: &str| {
        let finished = run(noughts(words).arg("--db").arg(&db).current_dir(&folder), input);
        assert_eq!(finished.code, Some(0), "{words}: {finished:?}");
    };

    let (mut site, mut daemon, mut players) = start();
    let (mut announced, mut exports) = (BTreeMap::new(), Vec::new());
    let mut luck = rng.clone();
    let mut play = |players: &mut [Wire; 2], count| {
        let mut are_all_rated = true;
        for _ in 0..count {
            players.swap(0, luck.random_range(0..2));
            let result = Wire::play_rated(players);
            let (winner, is_rated) = (result[7..8].to_owned(), result.contains(" rating="));
            announced.insert(field(&result, "game"), (winner, is_rated));
            are_all_rated &= is_rated;
        }
        are_all_rated
    };
    for round in 0..setting("SOAK_ROUNDS", 60) {
        let (count, event) = (rng.random_range(10..80), rng.random_range(0..6));
        if event == 0 {
            // A limit below the log's size fails a commit, and one above it may fail a checkpoint.
            limit_files(&daemon, Some(rng.random_range(64..200) * 4096));
            play(&mut players, count);
            if rng.random() {
                drop(daemon);
                (site, daemon, players) = start();
            } else {
                limit_files(&daemon, None);
            }
            continue;
        }
        std::thread::scope(|scope| {
            match event {
                1 => drop(scope.spawn(|| command(&format!("backup {round}.db"), ""))),
                2 => drop(scope.spawn(|| {
                    command("accounts create -", &format!("a{round}\nb{round}\n"));
                    command(&format!("accounts rekey a{round}"), "");
                    command(&format!("accounts remove b{round}"), "");
                })),
                3 => drop(scope.spawn(|| {
                    for path in ["games", "players/ann", "players/ben/games", "ratings"] {
                        assert_eq!(get(site, &format!("/api/{path}")).status, 200, "{path}");
                    }
                })),
                // Its output stays unread for a few rounds.
                4 => exports
                    .push(noughts("export --db").arg(&db).stdout(Stdio::piped()).spawn().unwrap()),
                _ => {
                    for mut export in exports.drain(..) {
                        export.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
                        assert!(export.wait().unwrap().success());
                    }
                }
            }
            assert!(play(&mut players, count), "round {round}, event {event}");
        });
    }
    for mut export in exports {
        drop(export.stdout.take());
        export.wait().unwrap();
    }

    assert_eq!(daemon.stop().code, Some(0));
    assert!(exported(&db) == announced, "of {} games", announced.len());
    let rated = announced.values().filter(|(_, is_rated)| *is_rated).count();
    // About 200 games fill the log, so there were many checkpoints.
    assert!(rated > 1500 && rated < announced.len(), "{rated} of {}", announced.len());
    crate::crashes::ratings_follow_from_the_records(&Connection::open(&db).unwrap());
}
