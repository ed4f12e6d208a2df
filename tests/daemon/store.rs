//! The database file: which are opened, and what is got out of one.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::http::get;
use crate::support::{Daemon, Finished, Wire, eventually, field, noughts, run};

fn on(db: &Path, arguments: &str) -> Finished {
    run(noughts(arguments).arg("--db").arg(db), "")
}

/// A database in format 1, after `changes`.
fn in_format_1(changes: &str) -> (TempDir, PathBuf) {
    from_dump(include_str!("formats/1.sql"), changes)
}

fn from_dump(dump: &str, changes: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("old.db");
    let sql = Connection::open(&db).unwrap();
    sql.execute_batch(dump).unwrap();
    sql.execute_batch(changes).unwrap();
    (folder, db)
}

#[test]
fn a_version_1_database_is_read_as_it_is() {
    let (folder, db) = in_format_1("");
    let before = std::fs::read(&db).unwrap();
    assert_eq!(on(&db, "export").stdout.lines().count(), 4);
    assert_eq!(on(&db, &format!("backup {}/copy", folder.path().display())).code, Some(0));
    assert!(before == std::fs::read(&db).unwrap());
}

#[test]
fn commands_that_read_an_old_format_see_tournaments_and_openings_and_change_nothing() {
    let run_of_format_1 = in_format_1(include_str!("formats/1-run.sql"));
    let daemon_of_format_2 = from_dump(include_str!("formats/2.sql"), "");
    for ((_folder, db), tournaments, given) in [(run_of_format_1, 1, 2), (daemon_of_format_2, 2, 1)]
    {
        let before = std::fs::read(&db).unwrap();
        assert_eq!(on(&db, "hosted list").stdout.lines().count(), tournaments);
        let export = on(&db, "export").stdout;
        let last: serde_json::Value = serde_json::from_str(export.lines().last().unwrap()).unwrap();
        let review = on(&db, &format!("review --json {}", last["game"].as_str().unwrap()));
        let review: serde_json::Value = serde_json::from_str(&review.stdout).unwrap();
        let moves = review["moves"].as_array().unwrap();
        assert_eq!(moves.iter().filter(|row| row["given"] == true).count(), given, "{review}");
        assert!(before == std::fs::read(&db).unwrap());
    }
}

#[test]
fn a_forfeit_of_format_2_still_counts() {
    let (_folder, db) = from_dump(
        include_str!("formats/2.sql"),
        r#"UPDATE tournaments SET departures_json = '{"forfeits":[[[2,"resign"]]],"withdrawn":[2]}'
           WHERE name = 'cup'"#,
    );
    let daemon = Daemon::on(&db, "");
    let mut wire = daemon.client();
    wire.send("STANDINGS cup");
    assert!(wire.until("STANDING 3 cy").ends_with("forfeits=resign:4 status=left"));
}

#[test]
fn an_empty_list_of_openings_stops_no_start() {
    let (_folder, db) = in_format_1(
        "INSERT INTO tournaments VALUES (9, 'odd', 'size=3x3 k=3 rules=standard games=2 players=4 openings= wait=5',
         'open', 'ann', 0, '[]', '{\"names\":[],\"scores\":[],\"forfeits\":[]}')",
    );
    let mut daemon = Daemon::on(&db, "");
    daemon.account("cy").0.exchange("HOST new players=4 wait=5 openings=", &["OK HOST"]);
    daemon.stop();
    Daemon::on(&db, "").client().exchange(
        "STANDINGS odd\nSTANDINGS new",
        &["OK STANDINGS odd state=open", "OK STANDINGS new state=open"],
    );
}

#[test]
fn a_row_that_cannot_be_read_is_set_aside_and_the_rest_opens() {
    let (_folder, db) = in_format_1(
        "UPDATE running_games SET moves = '1,1;1,1';
         UPDATE games SET reason = 'nonsense' WHERE rated;
         INSERT INTO tournaments VALUES
            (7, 'a', 'nonsense', 'open', NULL, 0, '[]', '{}'),
            (8, 'b', 'games=2', 'running', NULL, 0, '[]', '{\"names\":[\"x\",\"y\"],\"scores\":[],\"forfeits\":[]}'),
            (9, 'c', 'games=2', 'finished', NULL, 0, '[]', 'nonsense')",
    );
    let mut daemon = Daemon::on(&db, "--http 127.0.0.1:0");
    let mut wire = daemon.client();
    assert!(
        wire.ask("STANDINGS cup")
            .starts_with("OK STANDINGS cup state=running played=1 games=2 id=")
    );
    wire.exchange("HISTORY ann", &["RECORD", "OK HISTORY"]);
    drop(wire);
    assert_eq!(daemon.stop().stderr.matches("was moved to the table set_aside").count(), 4);

    let kept =
        "SELECT group_concat(coalesce(row_json ->> 'name', row_json ->> 'moves')) FROM set_aside";
    let kept: String =
        Connection::open(&db).unwrap().query_row(kept, [], |row| row.get(0)).unwrap();
    assert_eq!(kept, "a,c,1,1;1,1,b");
    let export = on(&db, "export");
    assert!(export.stdout.lines().count() == 3 && export.stderr.contains("is left out"));
    assert_eq!(export.code, Some(1));
}

#[test]
fn ratings_that_had_diverged_are_computed_again_from_their_games() {
    let (_folder, db) = in_format_1(
        "UPDATE ratings SET rating = -1835353802783, deviation = 1e9, volatility = 1e5 WHERE name = 'ann';
         UPDATE ratings SET rating = 2900 WHERE name = 'ben';
         INSERT INTO ratings VALUES ('ann', '4x4-k4-standard', 1777, 80, 0.06, 40)",
    );
    Daemon::on(&db, "").client().exchange(
        "TOP\nTOP size=4",
        &[
            "RATING ann 1662 rd=290 games=1",
            "RATING ben 1338 rd=290",
            "OK TOP",
            "RATING ann 1777 rd=80",
        ],
    );
}

#[test]
fn a_version_1_database_opens_whole() {
    let (_folder, db) = in_format_1("");
    let daemon = Daemon::on(&db, "");
    let mut wire = daemon.client();
    wire.exchange(
        "RATING ann",
        &["RATING ann 1662 rd=290 games=1 pool=3x3-k3-standard", "OK RATING"],
    );
    wire.exchange(
        "STANDINGS cup",
        &[
            "STANDING 1 ben points=1 games=1",
            "STANDING 2 ann points=0 games=1 wins=0 draws=0 losses=1 forfeits=resign:1",
        ],
    );
    wire.expect(&["OK STANDINGS cup state=running played=1 games=2"]);
    wire.exchange(
        "STANDINGS old",
        &["STANDING 1", "STANDING 2", "OK STANDINGS old state=finished"],
    );
    wire.exchange(
        "LOGIN ann 2ed2121829aa8f987ae58f4631fbc2cf",
        &["OK LOGIN ann", "START", "BOARD ---/-X-/---", "TURN O"],
    );
    assert_eq!(on(&db, "export").stdout.lines().count(), 4);
}

#[test]
fn a_version_1_database_gains_dates_and_the_history_of_its_ratings() {
    let (_folder, db) = in_format_1("");
    let site = &mut Daemon::on(&db, "--http 0");
    let site = site.site();
    assert_eq!(get(site, "/api/players/ann").json()["ratings"][0]["history"][0]["rating"], 1662);
    let list = get(site, "/api/tournaments").json();
    let old = list["tournaments"]
        .as_array()
        .unwrap()
        .iter()
        .find(|summary| summary["name"] == "old")
        .unwrap();
    assert!(
        old["date"].is_string() && old["entrants"] == 2 && old["played"] == old["games"],
        "{old}"
    );
}

#[test]
fn a_version_2_database_opens_whole_with_its_accounts_games_under_their_own_quota() {
    let (_folder, db) = from_dump(include_str!("formats/2.sql"), "");
    let before = on(&db, "export").stdout;
    assert_eq!((before.lines().count(), on(&db, "hosted list").stdout.lines().count()), (6, 2));
    assert!(on(&db, "review b45h65404").stdout.contains("ann"));

    let mut daemon = Daemon::on(&db, "--keep-games 2");
    assert_eq!(on(&db, "export").stdout, before);
    let mut ann = daemon.client();
    ann.exchange(
        "LOGIN ann 1bd0389c328a007478fdf62f45be3851",
        &["OK LOGIN", "START b45h65405 O ben", "BOARD X--/---/---", "TURN O"],
    );
    ann.exchange("RATING", &["RATING ann 1662", "OK RATING"]);
    ann.exchange("STANDINGS top", &["STANDING 1 house-easy", "STANDING 2 ann", "OK"]);
    // Cy was removed, and has now forfeited.
    ann.send("STANDINGS cup");
    assert!(ann.until("STANDING 3 cy").contains(" forfeits=disconnect:4 "));

    daemon.client().pipe("SOLO\nRESIGN\n".repeat(5));
    daemon.process.signal(rustix::process::Signal::INT);
    assert_eq!(daemon.stop().stderr.matches("pruning begins").count(), 1);
    let after = on(&db, "export").stdout;
    let is_kept = before.lines().map(|game| after.contains(game));
    assert_eq!(is_kept.collect::<Vec<_>>(), [true, true, false, false, true, true]);
}

#[test]
fn a_database_that_accounts_create_makes_is_named() {
    let folder = TempDir::new().unwrap();
    let create = |name| run(noughts("accounts create -").current_dir(&folder), name).stderr;
    let path = folder.path().canonicalize().unwrap().join("noughts.db");
    assert!(create("ann").contains(&format!("created a new database, {}", path.display())));
    assert_eq!(create("ben"), "");
}

#[test]
fn a_file_that_cannot_be_used_is_refused_untouched() {
    let folder = TempDir::new().unwrap();
    let made = |name: &str, sql: &str| {
        let path = folder.path().join(name);
        Daemon::on(&path, "").stop();
        Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        path
    };
    let with_bytes = |name: &str, change: fn(&mut Vec<u8>)| {
        let path = made(name, "");
        let mut bytes = std::fs::read(&path).unwrap();
        change(&mut bytes);
        std::fs::write(&path, bytes).unwrap();
        path
    };
    let busy = made("busy", "");
    let _daemon = Daemon::on(&busy, "");
    for (path, cause) in [
        (made("newer", "PRAGMA user_version = 99"), "newer"),
        (made("foreign", "PRAGMA application_id = 0"), "not a noughts"),
        (with_bytes("text", |bytes| *bytes = b"my notes".into()), "not a noughts"),
        (with_bytes("byte", |bytes| *bytes = b"x".into()), "not a noughts"),
        (with_bytes("cut", |bytes| bytes.truncate(10_000)), "damaged"),
        (with_bytes("scribbled", |bytes| bytes[16_384..20_480].fill(0xaa)), "damaged"),
        (busy, "in use"),
    ] {
        let before = std::fs::read(&path).unwrap();
        let finished = on(&path, "serve --listen 127.0.0.1:0");
        assert!(
            finished.code == Some(1)
                && finished.stderr.lines().count() == 1
                && finished.stderr.contains(cause),
            "{finished:?}"
        );
        assert!(before == std::fs::read(&path).unwrap(), "{cause}");
    }
    assert!(
        on(&folder.path().join("nowhere/a.db"), "serve --listen 127.0.0.1:0")
            .stderr
            .contains("nowhere does not exist). Check the path")
    );
    assert!(
        on(&folder.path().join("absent"), "export").stderr.contains("no database")
            && !folder.path().join("absent").exists()
    );
}

#[test]
fn with_none_nothing_is_kept() {
    let folder = TempDir::new().unwrap();
    let mut process =
        crate::support::Running::start(Daemon::command("--db none").current_dir(&folder));
    process.until("Nothing is kept");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn games_are_exported_and_a_live_database_backed_up() {
    let folder = TempDir::new().unwrap();
    let (db, copy) = (folder.path().join("live.db"), folder.path().join("copy.db"));
    let daemon = Daemon::on(&db, "");
    let ((ann, login), (ben, _)) = (daemon.account("-2-2"), daemon.account("ben"));
    let game = field(&Wire::play_to_a_win(&mut Wire::meet([ann, ben], "rated")), "game");

    let line: Value = serde_json::from_str(&on(&db, "export").stdout).unwrap();
    assert!(
        line["game"] == game
            && line["x"] == "-2-2"
            && line["rated"] == true
            && line["moves"] == "0,0;1,0;0,1;1,1;0,2"
    );
    let csv = on(&db, "export --format csv").stdout;
    let [heading, row] = &csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv.as_bytes())
        .records()
        .flatten()
        .collect::<Vec<_>>()[..]
    else {
        panic!("{csv}")
    };
    assert_eq!(
        (&heading[1], &row[1], heading.len()),
        ("x", "'-2-2", line.as_object().unwrap().len())
    );

    let backup = || run(noughts("backup").arg(&copy).arg("--db").arg(&db), "");
    assert_eq!([backup().code, backup().code], [Some(0), Some(1)]);
    Daemon::on(&copy, "")
        .client()
        .exchange(&format!("{login}\nRECORD {game}"), &["OK LOGIN", "RECORD"]);
}

#[test]
fn while_writes_fail_guests_play_on_and_nothing_false_is_promised() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let daemon = Daemon::on(&db, "");
    let mut rated = Wire::meet([daemon.account("ann").0, daemon.account("ben").0], "rated");
    let blocker = Connection::open(&db).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    Wire::play_to_a_win(&mut daemon.pair(""));
    assert!(Wire::play_to_a_win(&mut rated).ends_with("rated=no cause=store-busy"));
    daemon.client().exchange("REGISTER cy", &["ERR unavailable"]);

    blocker.execute_batch("ROLLBACK").unwrap();
    eventually("both games are saved", || {
        on(&db, "export").stdout.matches("\"rated\":false").count() == 2
    });
    rated[0].exchange("RATING\nREGISTER cy", &["OK RATING", "OK REGISTER"]);
}
