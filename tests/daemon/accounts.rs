//! Accounts, ratings and records, over the wire and from the command line.

use std::path::Path;

use noughts::protocol::Event;
use noughts::rules::Game;
use tempfile::TempDir;

use crate::support::{
    Daemon, Finished, Running, Wire, field, is_installed, noughts, run, with_program,
};

#[test]
fn a_rated_game_is_rated_recorded_and_listed_across_a_restart() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let mut daemon = Daemon::on(&db, "--log debug");
    let ((ann, login), (ben, _)) = (daemon.account("Ann"), daemon.account("ben"));
    let result = Wire::play_to_a_win(&mut Wire::meet([ann, ben], "rated"));
    assert_eq!(field(&result, "rating"), "1662");
    let key = login.rsplit(' ').next().unwrap();
    let echoes = daemon.dial().pipe(format!("{key}\nx{key}\nLOGIN {key}\nLOGIN {key} ann\nLOGIN ben {key}\nRESUME {key}\nPLAY {key}\nHELP {key}\n"));
    let finished = daemon.stop();
    assert!(finished.stdout.contains("test.db"));
    let on_disk = String::from_utf8_lossy(&std::fs::read(&db).unwrap()).into_owned();
    assert!([echoes, finished.stderr, on_disk].iter().all(|text| !text.contains(&key[..8])));

    let daemon = Daemon::on(&db, "");
    let (mut wire, game) = (daemon.client(), field(&result, "game"));
    let rating = "RATING Ann 1662 rd=290 games=1 pool=3x3-k3-standard";
    wire.exchange("NAME ann\nRATING nobody", &["ERR name-taken", "ERR not-found"]);
    wire.exchange(
        &format!("{}\nRATING", login.to_uppercase()),
        &["OK LOGIN Ann", rating, "OK RATING"],
    );
    wire.exchange("TOP\nTOP size=4", &[rating, "RATING ben 1338", "OK TOP", "OK TOP"]);
    let record = format!(
        "RECORD {game} Ann ben size=3x3 k=3 rules=standard result=X reason=line moves=0,0;1,0;0,1;1,1;0,2 rated=yes"
    );
    wire.exchange(
        &format!("RECORD {game}\nHISTORY BEN"),
        &[&record, "OK RECORD", &record, "OK HISTORY"],
    );
}

#[test]
fn a_guests_game_is_found_right_after_its_result_and_replays() {
    let daemon = Daemon::start("");
    let mut wire = daemon.client();
    wire.send("BOT perfect rules=misere\n1\n2\n3\n4\n5\n6\n7\n8\n9\nPING");
    let Ok(Event::Result(result)) = wire.until("RESULT").parse() else { panic!() };
    wire.send(&format!("RECORD {}\nHISTORY", result.game));
    for _ in 0..2 {
        let Ok(Event::Record(record)) = wire.until("RECORD").parse() else { panic!() };
        let replayed = Game::replay(record.heading.setup, &record.moves).unwrap();
        assert_eq!([record.ending, replayed.outcome().unwrap().into()], [result.ending; 2]);
    }
}

#[test]
fn the_operator_makes_accounts_and_replaces_a_key_while_the_daemon_runs() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let daemon = Daemon::on(&db, "");
    let accounts = |action, list| accounts(&db, action, list);
    let mut squatter = daemon.client();
    squatter.send("NAME Jose_Ruiz\nSOLO\nRESIGN\nHISTORY");
    squatter.until("RECORD");

    let made =
        accounts("create -", "\u{feff}Name;\r\n José  Ruiz ;\r\n\r\n;\r\n\"O'Neil, Siobhán\";\r\n")
            .stdout;
    let lines: Vec<&str> = made.lines().collect();
    assert_eq!(
        lines.iter().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(),
        ["Jose_Ruiz", "ONeil_Siobhan"]
    );
    daemon
        .client()
        .exchange(&format!("LOGIN {}\nHISTORY", lines[0]), &["OK LOGIN Jose_Ruiz", "OK HISTORY"]);
    assert!(squatter.pipe("").contains("You are now guest-"));

    for (list, cause) in [
        ("Zoë\nann\nzoe\n", "line 3: \"zoe\" becomes zoe, as does line 1"),
        ("ann\njose ruiz\n", "line 2: jose_ruiz is already registered"),
        ("ann\nRuiz, Eva\n", "line 2 has several columns"),
        ("ann\n???\n", "line 2"),
        ("id,Name\n7,ann\n8,Jose Ruiz\n", "line 3: Jose_Ruiz is already registered"),
        ("\"Ann\nLee\n", "line 1: a quote is not closed"),
        ("\x1b[32mAnn\n", "control character"),
        ("\n", "no names"),
    ] {
        let refused = accounts("create -", list);
        assert!(
            refused.code == Some(1) && refused.stdout.is_empty() && refused.stderr.contains(cause),
            "{refused:?}"
        );
    }
    let rekeyed = accounts("rekey jose_ruiz", "").stdout;
    daemon.client().exchange(
        &format!("NAME ann\nLOGIN {}\nLOGIN {rekeyed}", lines[0]),
        &["OK NAME", "ERR denied", "OK LOGIN"],
    );
    assert_eq!(accounts("rekey nobody", "").code, Some(1));
}

fn accounts(db: &Path, action: &str, list: &str) -> Finished {
    run(noughts(&format!("accounts {action}")).arg("--db").arg(db), list)
}

#[test]
fn a_dry_run_changes_nothing_and_a_longer_list_makes_only_the_new_accounts() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let list = "Di Oak,Student\nCy Elm,Teacher\n";
    assert!(accounts(&db, "create -", list).stderr.contains("   2  Student | Teacher"));
    assert_eq!(accounts(&db, "create - --column 1 --dry-run", list).stdout, "Di_Oak\nCy_Elm\n");
    assert!(!db.exists());

    let first = accounts(&db, "create -", "Cy Elm").stdout;
    assert_eq!(accounts(&db, "create - --column 1 --dry-run", list).code, Some(1));
    assert!(accounts(&db, "create - --column 1", list).stderr.contains("--skip-existing"));
    assert_eq!(
        accounts(&db, "create - --column 1 --skip-existing --dry-run", list).stdout,
        "Di_Oak\n"
    );
    let second = accounts(&db, "create - --column 1 --skip-existing", list).stdout;
    Daemon::on(&db, "")
        .client()
        .exchange(&format!("LOGIN {first}LOGIN {second}"), &["OK LOGIN Cy_Elm", "OK LOGIN Di_Oak"]);
}

#[test]
fn a_new_key_or_a_removal_ends_the_old_login() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let daemon = Daemon::on(&db, "");
    let ((ann, _), (ben, bens_login)) = (daemon.account("ann"), daemon.account("ben"));
    let mut players = Wire::meet([ann, ben], "rated");
    let game = field(&Wire::play_to_a_win(&mut players), "game");

    let key = accounts(&db, "rekey ann", "").stdout;
    let mut ann = daemon.client();
    ann.exchange(&format!("LOGIN {key}"), &["OK LOGIN ann"]);
    players[0].expect(&["BYE replaced"]);
    assert_eq!(accounts(&db, "remove BEN", "").stdout, "removed ben\n");
    players[1].expect(&["BYE replaced"]);
    assert_eq!(ann.ask("PING"), "OK PING");

    daemon.client().exchange(
        &format!("{bens_login}\nNAME ben\nREGISTER ben\nRATING ben\nTOP\nRECORD {game}"),
        &[
            "ERR denied",
            "ERR name-taken",
            "ERR name-taken",
            "ERR not-found",
            "RATING ann",
            "OK TOP",
            "RECORD",
        ],
    );
    assert_eq!(accounts(&db, "remove ben", "").code, Some(1));
    let again = accounts(&db, "create -", "ben").stdout;
    daemon.client().exchange(&format!("LOGIN {again}RATING"), &["OK LOGIN ben", "OK RATING"]);
}

#[test]
fn a_bot_logs_in_and_finishes_its_game_after_the_daemon_is_killed() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let daemon = Daemon::on(&db, "");
    let ((mut ann, ann_login), (_, bot_login)) = (daemon.account("ann"), daemon.account("robo"));
    // The bot must find the next daemon at the same address, so it goes through a relay.
    let target = std::sync::Arc::new(std::sync::Mutex::new(daemon.address));
    let relay = crate::support::relay(target.clone(), str::to_owned);
    ann.exchange("PLAY rated", &["OK PLAY", "WAITING"]);
    let mut command = with_program(
        &format!("bot --connect {relay} --name robo --rated --games 1"),
        "native.py first",
    );
    let mut bot = Running::start(command.env("NOUGHTS_KEY", bot_login.rsplit(' ').next().unwrap()));
    ann.until("TURN");
    ann.send("5");
    ann.until("TURN");
    ann.ask("RATING");
    drop(daemon);

    let daemon = Daemon::on(&db, "");
    *target.lock().unwrap() = daemon.address;
    let mut ann = daemon.client();
    ann.exchange(&ann_login, &["OK LOGIN", "START", "BOARD O--/-X-/---", "TURN X"]);
    ann.send("3");
    ann.until("TURN");
    ann.send("7");
    let finished = bot.finish();
    assert!(
        finished.code == Some(0)
            && finished.stdout.contains("loss as O against ann (line), rating 1338"),
        "{finished:?}"
    );
}
