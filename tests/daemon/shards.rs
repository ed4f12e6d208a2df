//! Runs that are split with `--shard`, and gathered with `--resume`.

use std::fs;
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::runs::{games_in, house_field, report_of, table_of};
use crate::support::{Finished, Running, SHELL_BOT, eventually, is_installed, noughts, run};

#[track_caller]
fn assert_ends(finished: &Finished, code: i32, parts: &[&str]) {
    assert_eq!(finished.code, Some(code), "{finished:?}");
    for part in parts {
        assert!(finished.stderr.contains(part), "{part}: {finished:?}");
    }
}

fn copy(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
}

fn listing(folder: &Path) -> Vec<String> {
    let name =
        |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().display().to_string();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(name).collect();
    names.sort();
    names
}

#[test]
fn gathered_shards_give_the_table_of_one_run_whatever_became_of_them() {
    for terms in ["--games 3", "--games 6 --no-openings --format gauntlet"] {
        let folder = TempDir::new().unwrap();
        let (out, shards) = (folder.path().join("out"), folder.path().join("out/shards"));
        let command = |flags: &str| house_field(folder.path(), &format!("{terms} {flags}"));
        let whole = report_of(&mut command(""));

        let mut killed = Running::start(&mut command("--out out --shard 1/5 --pace 0.2"));
        let db = shards.join("1-of-5/tournament.db");
        eventually("it has a game", || !run(noughts("export --db").arg(&db), "").stdout.is_empty());
        assert_ends(&run(&mut command("--out out --resume"), ""), 1, &["1-of-5 is still running"]);
        assert_ends(&run(&mut command("--out out --shard 1/5"), ""), 1, &["another run is using"]);
        killed.signal(Signal::KILL);
        killed.finish();
        fs::remove_file(out.join("tournament.db")).unwrap();
        fs::remove_dir_all(out.join("stderr")).unwrap();
        copy(&shards.join("1-of-5"), &folder.path().join("unfinished"));

        let mut sizes = Vec::new();
        for shard in ["1/5", "2/5", "2/5", "3/5", "1/7"] {
            let report = report_of(&mut command(&format!("--out out --shard {shard}")));
            assert!(
                report["finished"] == true && report["games_decided"] == report["games_planned"]
            );
            sizes.push(report["games_planned"].as_u64().unwrap());
        }
        assert!(sizes[0].abs_diff(sizes[3]) <= 1 && listing(&out) == ["shards"]);
        copy(&shards.join("2-of-5"), &shards.join("2-of-5 (copy)"));
        copy(&folder.path().join("unfinished"), &shards.join("1-of-5.old"));
        fs::write(shards.join("notes.txt"), "mine").unwrap();

        assert_ends(&run(&mut command("--out out"), ""), 1, &["add --resume to gather"]);
        let gathered = run(&mut command("--out out --resume --json"), "");
        let parts = [
            "2/5 is duplicated",
            "plays their games: 4/5, 5/5",
            "are duplicates",
            "did not finish",
            "notes.txt",
        ];
        assert_ends(&gathered, 0, &parts);
        assert_eq!(table_of(&serde_json::from_str(&gathered.stdout).unwrap()), table_of(&whole));

        let again = run(&mut command("--out out --resume"), "");
        assert!(again.code == Some(0) && !again.stderr.contains("gathered"), "{again:?}");
        assert_eq!(Value::from(games_in(&out).len()), whole["games_decided"]);
    }
}

#[test]
fn a_shard_with_other_terms_is_named_and_binds_no_later_command() {
    let folder = TempDir::new().unwrap();
    let command =
        |flags: &str| run(&mut house_field(folder.path(), &format!("--out out {flags}")), "");
    assert_ends(&command("--games 2 --shard 1/2"), 0, &[]);
    for (flags, cause) in [
        ("--turn 2", "Shard 2/2 had other game options"),
        ("--no-openings", "Shard 2/2 had other openings"),
        ("--format gauntlet", "Shard 2/2 had --format gauntlet"),
        ("--memory 900", "Shard 2/2 had a different program for ann: --memory was 900"),
    ] {
        assert_ends(&command(&format!("--games 4 --shard 2/2 {flags}")), 0, &[]);
        assert_ends(&command("--games 4 --resume"), 1, &["nothing is gathered", cause]);
        fs::remove_dir_all(folder.path().join("out/shards/2-of-2")).unwrap();
    }
    assert_ends(
        &command("--games 4 --resume --size 3x4"),
        1,
        &["Shard 1/2 had other game options"],
    );
    assert_ends(&command("--games 4 --resume"), 0, &["1/2 was part of a run of another size"]);

    for format in ["swiss", "knockout"] {
        assert_ends(
            &command(&format!("--format {format} --shard 1/2")),
            1,
            &["results of earlier rounds"],
        );
    }
}

#[test]
fn a_damaged_shard_is_named_and_a_shard_that_was_copied_too_deep_is_found() {
    let folder = TempDir::new().unwrap();
    let command = |flags: &str| {
        run(&mut house_field(folder.path(), &format!("--out out --games 2 {flags}")), "")
    };
    assert_ends(&command("--shard 1/1"), 0, &[]);
    let deep = folder.path().join("out/shards/shards");
    fs::create_dir(&deep).unwrap();
    fs::rename(folder.path().join("out/shards/1-of-1"), deep.join("1-of-1")).unwrap();

    let change = |sql| {
        rusqlite::Connection::open(deep.join("1-of-1/tournament.db")).unwrap().execute_batch(sql)
    };
    change(
        "UPDATE games SET result = 'O' WHERE id = (SELECT min(id) FROM games WHERE result = 'X')",
    )
    .unwrap();
    assert_ends(&command("--resume"), 1, &["do not give its result", "1-of-1 again"]);
    change("DELETE FROM games WHERE id <= (SELECT min(id) FROM games WHERE result = 'X')").unwrap();
    assert_ends(&command("--resume"), 0, &["games gathered", "or is damaged"]);
}

fn write_bots(folder: &Path, names: &[&str], version: u32) {
    for name in names {
        fs::create_dir_all(folder.join("class").join(name)).unwrap();
        let script = format!("{SHELL_BOT}\n# {name} {version}\n");
        fs::write(folder.join("class").join(name).join("run.sh"), script).unwrap();
    }
}

#[test]
fn a_changed_program_is_never_counted_unasked_and_shards_can_replay_it() {
    let folder = TempDir::new().unwrap();
    write_bots(folder.path(), &["ann"], 1);
    let command = |flags: &str| {
        let mut command =
            noughts(&format!("tournament --house easy --house random --games 2 --out out {flags}"));
        run(command.arg("--bot=ann=sh class/ann/run.sh").current_dir(&folder), "")
    };
    assert_ends(&command("--shard 1/1"), 0, &[]);
    write_bots(folder.path(), &["ann"], 2);
    assert_ends(
        &command("--resume"),
        1,
        &["Shard 1/1 had a different program for ann", "--redo ann"],
    );
    assert_ends(
        &command("--resume --redo ann"),
        0,
        &["2 games gathered", "games of ann are left out"],
    );
    assert_ends(&command("--resume"), 0, &[]);

    write_bots(folder.path(), &["ann"], 3);
    assert_ends(&command("--shard 1/1"), 1, &["--redo ann"]);
    assert_ends(&command("--shard 1/1 --redo ann"), 0, &[]);
    assert_ends(&command("--resume --redo ann"), 0, &["4 games gathered"]);
    assert_ends(&command("--resume"), 0, &[]);
    assert_eq!(games_in(&folder.path().join("out")).len(), 6);
}

#[test]
fn shards_of_submissions_run_side_by_side_in_the_sandbox_and_follow_a_resubmission() {
    if !is_installed("bwrap") {
        return;
    }
    let folder = TempDir::new().unwrap();
    write_bots(folder.path(), &["ann", "ben", "cy"], 1);
    let command = |flags: &str| {
        let mut command = noughts(&format!(
            "tournament --submissions class --games 2 --turn 30 --out out {flags}"
        ));
        command.current_dir(&folder);
        command
    };
    let run_shards = || {
        for mut shard in
            ["1/2", "2/2"].map(|it| Running::start(&mut command(&format!("--shard {it}"))))
        {
            assert_ends(&shard.finish(), 0, &[]);
        }
    };
    run_shards();
    write_bots(folder.path(), &["ben"], 2);
    let parts = ["1/2: 1 games gathered", "the games of ben are left out"];
    assert_ends(&run(&mut command("--resume"), ""), 0, &parts);

    write_bots(folder.path(), &["ben"], 3);
    run_shards();
    assert_ends(
        &run(&mut command("--resume"), ""),
        0,
        &["1/2: 2 games gathered", "2/2: 2 games gathered"],
    );
    assert_eq!(games_in(&folder.path().join("out")).len(), 6);
    assert_eq!(listing(&folder.path().join("out/feedback")), ["ann.txt", "ben.txt", "cy.txt"]);
}

#[test]
fn the_manuals_lines_for_gnu_parallel_work() {
    if !is_installed("parallel") || !is_installed("bwrap") {
        return;
    }
    let folder = TempDir::new().unwrap();
    write_bots(folder.path(), &["ann", "ben", "cy"], 1);
    let roster = ["ann", "ben", "cy"].map(|name| format!("{name},sh class/{name}/run.sh\n"));
    fs::write(folder.path().join("class.csv"), roster.concat()).unwrap();

    let manual = include_str!("../../docs/reference/shards.md");
    let lines = manual.split("```sh\n").find(|block| block.starts_with("parallel ")).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_noughts")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", lines.split("```").next().unwrap()]).current_dir(&folder);
    shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    let finished = run(shell.env("PARALLEL_HOME", folder.path()), "");
    assert_ends(&finished, 0, &["1/4: 8 games gathered", "4/4: 7 games gathered"]);
    assert!(finished.stdout.contains("30 of 30 games"), "{finished:?}");
}
