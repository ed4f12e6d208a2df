//! The database file: which are opened, and what is got out of one.

use std::path::Path;

use rusqlite::Connection;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Daemon, Finished, Wire, eventually, field, noughts, run};

fn on(db: &Path, arguments: &str) -> Finished {
    run(noughts(arguments).arg("--db").arg(db), "")
}

#[test]
fn a_version_1_database_opens_whole() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("old.db");
    Connection::open(&db).unwrap().execute_batch(include_str!("formats/1.sql")).unwrap();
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
            .contains("Check its folder")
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
