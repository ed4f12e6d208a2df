//! The database as a file that is stopped, copied, deleted, replaced and limited.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rusqlite::Connection;
use tempfile::TempDir;

use crate::support::{Daemon, Wire, eventually, field, new_database, noughts, run};

fn files_in(folder: &TempDir) -> Vec<String> {
    let entries = folder.path().read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn back_up(db: &Path) -> PathBuf {
    let copy = db.with_file_name("copy.db");
    assert_eq!(run(noughts("backup").arg(&copy).arg("--db").arg(db), "").code, Some(0));
    copy
}

#[test]
fn a_stopped_database_is_one_whole_file() {
    let (folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--http 127.0.0.1:0");
    let login = daemon.account("ann").1;
    assert_eq!(daemon.stop().code, Some(0));
    assert_eq!(files_in(&folder), ["test.db"]);
    back_up(&db);
    assert_eq!(files_in(&folder), ["copy.db", "test.db"]);
    Daemon::on(&db, "").client().exchange(&login, &["OK LOGIN"]);
}

#[test]
fn it_is_whole_even_if_another_program_has_it_open() {
    let (folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "");
    let other = Connection::open(&db).unwrap();
    other.query_row("SELECT count(*) FROM accounts", [], |_| Ok(())).unwrap();
    let login = daemon.account("ann").1;
    daemon.stop();
    fs::copy(&db, folder.path().join("copy.db")).unwrap();
    Daemon::on(&folder.path().join("copy.db"), "").client().exchange(&login, &["OK LOGIN"]);
}

#[test]
fn a_backup_put_in_place_after_a_crash_is_not_mixed_with_the_old_log() {
    let (_folder, db) = new_database();
    let daemon = Daemon::on(&db, "");
    let early = daemon.account("ann").1;
    let copy = back_up(&db);
    let late = daemon.account("ben").1;
    drop(daemon);
    fs::copy(copy, &db).unwrap();
    assert!(run(noughts("export --db").arg(&db), "").stderr.contains("left by another database"));
    Daemon::on(&db, "").client().exchange(&format!("{late}\n{early}"), &["ERR denied", "OK LOGIN"]);
}

#[test]
fn a_database_that_is_deleted_or_replaced_is_a_failing_store() {
    type Change = fn(&Path, &Path);
    let changes: [(&str, Change, bool); 4] = [
        ("shm deleted", |db, _| fs::remove_file(db.with_extension("db-shm")).unwrap(), true),
        ("deleted", |db, _| fs::remove_file(db).unwrap(), false),
        ("log deleted", |db, _| fs::remove_file(db.with_extension("db-wal")).unwrap(), true),
        ("moved over", |db, older| fs::rename(older, db).unwrap(), true),
    ];
    for (name, change, has_first_account) in changes {
        let (folder, db) = new_database();
        let mut first = Daemon::on(&db, "");
        let login = first.account("first").1;
        first.stop();
        let older = folder.path().join("older.db");
        fs::copy(&db, &older).unwrap();

        let mut daemon = Daemon::on(&db, "");
        let mut rated = Wire::meet([daemon.account("ann").0, daemon.account("ben").0], "rated");
        change(&db, &older);
        daemon.client().exchange("REGISTER cy", &["ERR unavailable"]);
        assert!(Wire::play_to_a_win(&mut rated).ends_with("rated=no cause=store-error"), "{name}");
        Wire::play_to_a_win(&mut daemon.pair(""));
        drop(rated);
        assert!(daemon.stop().stderr.contains("the store cannot write"), "{name}");

        let daemon = Daemon::on(&db, "");
        let answer = daemon.client().ask(&login);
        let is_older = matches!(name, "deleted" | "moved over");
        assert_eq!(daemon.client().ask("NAME ann") == "OK NAME ann", is_older, "{name}");
        assert_eq!(answer == "OK LOGIN first", has_first_account, "{name}: {answer}");
    }
}

#[test]
fn one_that_is_moved_away_is_whole_and_one_that_is_moved_back_is_used_again() {
    let (folder, db) = new_database();
    let daemon = Daemon::on(&db, "");
    let login = daemon.account("ann").1;
    let (away, copy) = (folder.path().join("away.db"), folder.path().join("copy.db"));
    fs::rename(&db, &away).unwrap();
    eventually("it is noticed unasked", || daemon.process.stderr().contains("moved"));
    fs::copy(&away, &copy).unwrap();
    Daemon::on(&copy, "").client().exchange(&login, &["OK LOGIN"]);
    fs::rename(&away, &db).unwrap();
    daemon.client().exchange("REGISTER ben", &["OK REGISTER"]);
}

#[test]
fn one_that_goes_to_another_disk_and_back_loses_nothing() {
    let (_folder, db) = new_database();
    let daemon = Daemon::on(&db, "");
    let login = daemon.account("ann").1;
    let bytes = fs::read(&db).unwrap();
    fs::remove_file(&db).unwrap();
    daemon.client().exchange("REGISTER ben", &["ERR unavailable"]);
    fs::write(&db, bytes).unwrap();
    drop(daemon);
    Daemon::on(&db, "").client().exchange(&login, &["OK LOGIN"]);
}

#[test]
fn checkpoints_by_the_daemon_or_another_program_are_no_failure() {
    let (_folder, db) = new_database();
    let daemon = Daemon::on(&db, "");
    let mut wire = daemon.client();
    for number in 0..1200 {
        if number == 10 {
            let other = Connection::open(&db).unwrap();
            other.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).unwrap();
        }
        wire.send(&format!("REGISTER n{number}\nSOLO\nRESIGN\nRECORD x"));
        assert!(wire.until("OK REGISTER").contains("key="));
        assert!(wire.until("ERR").starts_with("ERR not-found"));
        if db.metadata().unwrap().len() > 120_000 {
            return;
        }
    }
    panic!("the daemon made no checkpoint");
}

#[test]
fn a_reader_that_holds_a_checkpoint_back_costs_no_write() {
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "");
    let mut players = [daemon.account("ann").0, daemon.account("ben").0];
    let log_pages = || db.with_extension("db-wal").metadata().unwrap().len() / 4120;
    let mut played = 0;
    let mut play_until = |is_enough: &dyn Fn(usize) -> bool| {
        while !is_enough(played) {
            assert!(Wire::play_rated(&mut players).contains(" rating="), "game {played}");
            played += 1;
        }
        played
    };

    // The checkpoint at 1,000 pages can then copy only a part of the log.
    let before = play_until(&|_| log_pages() > 970);
    let reader = Connection::open(&db).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM games").unwrap();
    play_until(&|played| played == before + 50);
    drop(reader);
    let played = play_until(&|played| played == before + 100);

    assert_eq!(daemon.stop().code, Some(0));
    assert_eq!(run(noughts("export --db").arg(&db), "").stdout.lines().count(), played);
}

#[test]
fn a_limit_on_the_size_of_files_is_a_failing_store() {
    let mut command = Command::new("sh");
    let script = "ulimit -f 400 && exec \"$0\" --listen 127.0.0.1:0 --pair-delay off --db test.db";
    command.args(["-c", script, env!("CARGO_BIN_EXE_noughts")]);
    let mut daemon = Daemon::from_command(&mut command, None);
    let mut wire = daemon.client();
    let refusal = (0..500)
        .map(|number| wire.ask(&format!("REGISTER n{number}")))
        .find(|answer| answer.starts_with("ERR"));
    assert!(refusal.unwrap().starts_with("ERR unavailable"));
    Wire::play_to_a_win(&mut daemon.pair(""));
    drop(wire);
    assert!(daemon.stop().stderr.contains("the store cannot write"));
}

#[test]
fn the_lock_is_a_file_of_its_own_under_any_name_of_the_database() {
    let (folder, db) = new_database();
    let _daemon = Daemon::on(&db, "");
    #[cfg(target_os = "linux")]
    fs::File::open(&db).unwrap().try_lock().unwrap();
    let link = folder.path().join("link.db");
    std::os::unix::fs::symlink(&db, &link).unwrap();
    assert!(run(noughts("serve --listen 0 --db").arg(link), "").stderr.contains("in use"));
}

#[test]
fn a_new_database_and_the_files_beside_it_are_their_owners_alone() {
    let (folder, db) = new_database();
    let daemon = Daemon::on(&db, "");
    daemon.account("ann");
    back_up(&db);
    let files = files_in(&folder);
    assert_eq!(files.len(), 6, "{files:?}");
    for name in files {
        assert_eq!(folder.path().join(&name).metadata().unwrap().mode() & 0o077, 0, "{name}");
    }
}

#[test]
fn one_that_is_closed_can_be_read_in_a_directory_that_cannot_be_written() {
    let ((folder, db), elsewhere) = (new_database(), TempDir::new().unwrap());
    let mut daemon = Daemon::on(&db, "");
    let game = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
    daemon.stop();

    // Root may write anywhere, so it runs the commands as somebody else.
    let binary = elsewhere.path().join("noughts");
    let built = env!("CARGO_BIN_EXE_noughts");
    fs::hard_link(built, &binary).or_else(|_| std::os::unix::fs::symlink(built, &binary)).unwrap();
    let set_mode = |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode));
    set_mode(elsewhere.path(), 0o777).unwrap();
    set_mode(&db, 0o666).and(set_mode(folder.path(), 0o555)).unwrap();
    for (words, wanted) in [
        ("export", game.as_str()),
        ("backup copy.db", "backed up"),
        (&format!("review {game}"), "guest-1"),
        ("hosted list", ""),
    ] {
        let mut command = Command::new(&binary);
        command.args(words.split(' ')).arg("--db").arg(&db).current_dir(&elsewhere);
        if rustix::process::geteuid().is_root() {
            command.uid(65_534);
        }
        let finished = run(&mut command, "");
        assert!(finished.code == Some(0) && finished.stdout.contains(wanted), "{finished:?}");
    }
    set_mode(folder.path(), 0o700).unwrap();

    // Nor can files be made beside it on a full disk.
    let script = "ulimit -f 0 && exec \"$0\" export --db \"$1\"";
    assert!(
        run(Command::new("sh").args(["-c", script, built]).arg(&db), "").stdout.contains(&game)
    );
}

#[test]
fn the_manuals_way_to_restore_gives_the_service_its_file_and_starts_it() {
    let manual = include_str!("../../docs/reference/operating.md");
    let recipe = manual.split("```").find(|block| block.contains("~/monday.db")).unwrap();
    let (home, state) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let db = state.path().join("noughts.db");
    let login = Daemon::on(&db, "").account("ann").1;
    fs::rename(back_up(&db), home.path().join("monday.db")).unwrap();
    fs::remove_file(&db).unwrap();
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(&state, Some(65_534), Some(65_534)).unwrap();
    }

    let recipe = recipe["sh".len()..].replace("/var/lib/noughts", state.path().to_str().unwrap());
    let script = format!("systemctl() {{ echo \"$1\"; }}\n{recipe}");
    let finished = run(Command::new("sh").args(["-ec", &script]).env("HOME", home.path()), "");
    assert_eq!(finished.stdout, "stop\nstart\n", "{finished:?}");
    assert_eq!(db.metadata().unwrap().uid(), state.path().metadata().unwrap().uid());
    Daemon::on(&db, "").client().exchange(&login, &["OK LOGIN"]);
}

#[test]
fn a_path_that_cannot_hold_a_database_or_a_backup_is_explained() {
    let (folder, db) = new_database();
    Daemon::on(&db, "").stop();
    fs::create_dir(folder.path().join("dir")).unwrap();
    for (arguments, cause, advice) in [
        ("serve --listen 0 --db dir", "is a directory, not a file", "--db"),
        ("export --db dir", "is a directory, not a file", "--db"),
        ("serve --listen 0 --db test.db/x", "test.db is not a directory", "--db"),
        ("export --db test.db/x", "test.db is not a directory", "--db"),
        ("serve --listen 0 --db absent/x", "the directory absent does not exist", "--db"),
        ("backup absent/x --db test.db", "the directory absent does not exist", "Name a new file"),
        ("backup test.db/x --db test.db", "test.db is not a directory", "Name a new file"),
        ("backup dir --db test.db", "dir is a directory", "such as dir/backup.db"),
    ] {
        let finished = run(noughts(arguments).current_dir(&folder), "");
        let is_explained = finished.stderr.contains(cause) && finished.stderr.contains(advice);
        assert!(finished.code == Some(1) && is_explained, "{arguments}: {finished:?}");
    }
    assert!(!folder.path().join("absent").exists());
    assert_eq!(folder.path().join("dir").read_dir().unwrap().count(), 0);
}

#[test]
fn an_export_that_cannot_be_written_says_what_to_do() {
    let (folder, db) = new_database();
    Daemon::on(&db, "").stop();
    // The limit would also stop writes to the file that collects standard error.
    let script = "ulimit -f 0 && exec \"$0\" export --format csv --db test.db 2>&1 > games.csv";
    let mut command = Command::new("sh");
    let finished =
        run(command.args(["-c", script, env!("CARGO_BIN_EXE_noughts")]).current_dir(&folder), "");
    let parts = ["cannot write to standard output", "Check the free space"];
    assert!(
        finished.code == Some(1) && parts.iter().all(|part| finished.stdout.contains(part)),
        "{finished:?}"
    );
}
