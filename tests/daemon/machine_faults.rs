//! A fault of the teacher's machine is never a student's.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::Value;

use crate::support::runs::row;
use crate::support::{Desk, SHELL_BOT, project_file, run};

const CLASS: &str =
    "tournament --submissions in --no-sandbox --house easy --games 2 --turn 30 --out r --resume";

fn report(desk: &Desk) -> Value {
    serde_json::from_str(&desk.read("r/standings.json")).unwrap()
}

#[test]
fn a_missing_or_broken_toolchain_fails_the_run_once_the_others_have_played_and_is_tried_again() {
    let c_bot = fs::read_to_string(project_file("tests/daemon/programs/class/bot.c")).unwrap();
    for (tool, script, files) in [
        ("cc", "echo 'cc: cannot execute cc1' >&2; exit 1", vec![("bot.c", c_bot.as_str())]),
        (
            "cc",
            "echo 'sh: 1: cc: not found' >&2; exit 127",
            vec![("run.sh", SHELL_BOT), ("build.sh", "cc --version")],
        ),
        ("python3", "exit 1", vec![("bot.py", "exit(1)")]),
    ] {
        let desk = Desk::new();
        desk.write("in/ann/run.sh", SHELL_BOT);
        for (name, text) in files {
            desk.write(&format!("in/ben/{name}"), text);
        }
        desk.write(&format!("bin/{tool}"), &format!("#!/bin/sh\n{script}"));
        let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap());
        let finished = run(desk.command(CLASS).env("PATH", path), "");
        assert!(
            finished.code == Some(1) && finished.stderr.contains("build or run ben"),
            "{finished:?}"
        );
        let broken = report(&desk);
        assert!(broken["finished"] == false && broken["games_decided"] == 2, "{broken}");
        assert_eq!(row(&broken, "ben")["set_aside"]["kind"], "machine");
        assert!(!desk.path("r/feedback/ben.txt").exists());

        if tool == "cc" {
            desk.expect(0, CLASS);
            assert_eq!(report(&desk)["games_decided"], 6);
        }
    }
}

#[test]
fn a_build_that_cannot_be_written_is_the_machines_fault() {
    let desk = Desk::new();
    for name in ["ann", "ben"] {
        desk.write(&format!("in/{name}/run.sh"), SHELL_BOT);
    }
    desk.write("in/ben/book.txt", &"0".repeat(8 << 20));
    let script = format!("ulimit -f 8000 && exec \"$0\" {CLASS}");
    let mut limited = Command::new("sh");
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_noughts")]).current_dir(&desk.0);
    assert_eq!(run(&mut limited, "").code, Some(1));
    assert_eq!(row(&report(&desk), "ben")["set_aside"]["kind"], "machine");
    desk.expect(0, CLASS);
}

#[test]
fn a_students_own_failure_is_theirs_and_is_tried_again_too() {
    let desk = Desk::new();
    desk.write("in/ann/run.sh", SHELL_BOT);
    desk.write("in/ben/run.sh", SHELL_BOT);
    desk.write("in/ben/build.sh", &format!("test -e {}", desk.path("ready").display()));
    desk.write("in/cy/run.sh", "pyhton3 bot.py");
    desk.expect(0, CLASS);
    let kinds = ["ben", "cy"].map(|name| row(&report(&desk), name)["set_aside"]["kind"].clone());
    assert_eq!(kinds, ["build", "crashed"]);
    desk.write("ready", "");
    desk.expect(0, CLASS);
    assert_eq!(row(&report(&desk), "ben")["games"], 4);
}

#[test]
fn a_run_in_which_fewer_than_two_can_play_fails() {
    let desk = Desk::new();
    for other in ["--bot b=./nothing", "--house easy"] {
        let finished = desk.expect(1, &format!("tournament --bot a=./nothing {other} --json"));
        assert!(
            finished.stdout.contains("\"finished\":false")
                && finished.stderr.contains("fewer than two")
        );
    }
}

#[test]
fn a_build_that_has_made_a_read_only_folder_is_built_again() {
    let desk = Desk::new();
    for name in ["ann", "ben"] {
        desk.write(&format!("in/{name}/run.sh"), SHELL_BOT);
    }
    // Root may delete anything, so it runs the command as somebody else.
    let (built, binary) = (env!("CARGO_BIN_EXE_noughts"), desk.path("noughts"));
    fs::hard_link(built, &binary).or_else(|_| std::os::unix::fs::symlink(built, &binary)).unwrap();
    fs::set_permissions(&desk.0, PermissionsExt::from_mode(0o777)).unwrap();
    for version in 1..=2 {
        desk.write(
            "in/ben/build.sh",
            &format!("mkdir -p a/b && : > a/b/{version} && chmod 0 a/b a"),
        );
        let mut command = Command::new(&binary);
        command.args(CLASS.split(' ')).current_dir(&desk.0);
        if rustix::process::geteuid().is_root() {
            command.uid(65_534);
        }
        let finished = run(&mut command, "");
        assert_eq!(report(&desk)["games_decided"], 6, "{finished:?}");
    }
}

#[test]
fn an_interpreter_that_a_roster_needs_and_the_machine_lacks_fails_the_run() {
    let desk = Desk::new();
    desk.write("ann", SHELL_BOT);
    desk.write("class.csv", "ann,./ann\nben,ruby0.1 ben.rb");
    let finished =
        desk.expect(1, "tournament --roster class.csv --no-sandbox --house easy --turn 30");
    assert!(finished.stdout.contains("ruby0.1 is not installed"), "{finished:?}");
}
