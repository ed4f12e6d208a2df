//! Programs as players: how they are named, limited and ended.

use std::env::consts::{EXE_SUFFIX, OS};
use std::fs;
use std::io::{ErrorKind, Read};
use std::net::{TcpListener, TcpStream};
use std::path::MAIN_SEPARATOR;
use std::process::{Child, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::bot::FLAG;
use crate::{finish, noughts};

/// The command of a bot with this habit, as a user would type it.
fn bot(habit: &str) -> String {
    format!("\"{}\" {FLAG} {habit}", std::env::current_exe().unwrap().display())
}

pub fn a_match_runs_a_program_that_is_named_without_its_ending_in_a_path_with_spaces() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("my bots")).unwrap();
    // A link, since Linux refuses to start a copy that another thread's child may have open.
    let (source, copy) = (std::env::current_exe().unwrap(), format!("my bots/ann{EXE_SUFFIX}"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(&source, folder.path().join(copy)).unwrap();
    #[cfg(windows)]
    fs::copy(&source, folder.path().join(copy)).unwrap();

    let ann = format!("ann=\".{MAIN_SEPARATOR}my bots{MAIN_SEPARATOR}ann\" {FLAG}");
    let mut command = noughts(&folder, "match --games 4 --out results");
    let (status, output) = finish(command.args([ann, format!("ben={}", bot(""))]));
    assert_eq!(status, Some(0), "{output}");
    assert!(output.contains("4 games") && output.contains("Forfeits: none"), "{output}");
}

pub fn a_resumed_run_notices_a_change_to_a_file_in_a_subdirectory() {
    let folder = TempDir::new().unwrap();
    let (ending, start) = if cfg!(windows) { (".bat", "@") } else { ("", "exec ") };
    let script = folder.path().join(format!("bots/ann{ending}"));
    fs::create_dir(folder.path().join("bots")).unwrap();
    let shell = if cfg!(windows) { "" } else { "sh " };
    let play = |habit, flags| {
        fs::write(&script, format!("{start}{}", bot(habit))).unwrap();
        let mut command = noughts(&folder, &format!("match --games 2 --out results {flags}"));
        finish(command.args([&format!("{shell}bots{MAIN_SEPARATOR}ann"), "random"]))
    };
    let (status, output) = play("old", "");
    assert_eq!(status, Some(0), "{output}");
    let (status, output) = play("new", "--resume");
    let change = format!("the file \"bots/ann{ending}\" has changed");
    assert!(status == Some(1) && output.contains(&change), "{output}");
}

pub fn a_build_from_another_system_is_made_again() {
    let folder = TempDir::new().unwrap();
    for name in ["ann", "ben"] {
        fs::create_dir_all(folder.path().join("class").join(name)).unwrap();
        fs::write(folder.path().join("class").join(name).join("notes.txt"), name).unwrap();
    }
    let play = |flags| {
        let line =
            format!("tournament --submissions class --no-sandbox --out results {flags} --run");
        finish(noughts(&folder, &line).arg(bot("")))
    };
    let (status, output) = play("--games 2");
    assert_eq!(status, Some(0), "{output}");

    let path = folder.path().join("results/builds/ann.build.json");
    let stamp = fs::read_to_string(&path).unwrap().replace(&format!("\"{OS}\""), "\"plan9\"");
    let moved = stamp.replace("[\"sh\"", "[\"rc-shell\"").replace("[\"cmd\"", "[\"rc-shell\"");
    assert_ne!(moved, stamp);
    fs::write(path, moved).unwrap();
    let (status, output) = play("--games 4 --resume");
    assert!(status == Some(0) && output.contains("4 of 4 games"), "{output}");
}

pub fn check_passes_a_program_and_names_a_crash() {
    let folder = TempDir::new().unwrap();
    let check = |habit| {
        let mut command = noughts(&folder, "check --");
        finish(command.arg(std::env::current_exe().unwrap()).args([FLAG, habit]))
    };
    let (status, output) = check("none");
    assert_eq!(status, Some(0), "{output}");
    let (status, output) = check("crash");
    assert!(status == Some(1) && output.contains("exit status 3"), "{output}");
}

pub fn entrants_may_have_the_names_of_devices() {
    let folder = TempDir::new().unwrap();
    for flags in ["", "--resume"] {
        let mut command = noughts(&folder, &format!("tournament --games 2 --out results {flags}"));
        for name in ["con", "AUX.2", "com1", "conrad"] {
            command.args(["--bot", &format!("{name}={}", bot(""))]);
        }
        let (status, output) = finish(&mut command);
        assert!(status == Some(0) && output.contains("AUX.2"), "{output}");
    }
    let files = fs::read_dir(folder.path().join("results/stderr")).unwrap();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["+AUX.2.txt", "+com1.txt", "+con.txt", "conrad.txt"]);
}

/// Starts a match in which a bot has a child, and gives that child's connection.
fn match_with_a_grandchild(folder: &TempDir, games: u32) -> (Child, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let parent = bot(&format!("parent caller {}", listener.local_addr().unwrap()));
    let mut command = noughts(folder, &format!("match --games {games} --turn 30 --concurrency 1"));
    command.args([&parent, "random"]).stdout(Stdio::piped()).stderr(Stdio::null());
    (command.spawn().unwrap(), listener.accept().unwrap().0)
}

fn assert_hangs_up(mut connection: TcpStream) {
    connection.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let read = connection.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(read, Ok(0) | Err(ErrorKind::ConnectionReset)), "it lives: {read:?}");
}

pub fn a_programs_child_ends_with_the_run() {
    let folder = TempDir::new().unwrap();
    let (mut run, connection) = match_with_a_grandchild(&folder, 2);
    assert!(run.wait().unwrap().success());
    assert_hangs_up(connection);
}

pub fn a_programs_child_ends_when_the_run_is_killed() {
    let folder = TempDir::new().unwrap();
    let (mut run, connection) = match_with_a_grandchild(&folder, 100);
    run.kill().unwrap();
    run.wait().unwrap();
    assert_hangs_up(connection);

    // The other program was being started at the kill. If it lives, it holds the run's output open.
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(run.wait_with_output().is_ok()));
    assert_eq!(ended.recv_timeout(Duration::from_secs(30)), Ok(true));
}

pub fn a_childs_memory_counts_against_the_limit() {
    let folder = TempDir::new().unwrap();
    let mut command = noughts(&folder, "match --games 2 --turn 30 --memory 100");
    let (_, output) = finish(command.args([&bot("parent hog"), "random"]));
    assert!(output.contains("more than 100 MB"), "{output}");
}

pub fn a_program_that_computes_out_of_turn_is_suspended() {
    let folder = TempDir::new().unwrap();
    let mut command = noughts(&folder, "match --games 4 --turn 30 --concurrency 1 --out results");
    let (status, output) =
        finish(command.args([format!("ann={}", bot("spinner")), format!("ben={}", bot("slow"))]));
    assert_eq!(status, Some(0), "{output}");
    let stderr = fs::read_to_string(folder.path().join("results/stderr/ann.txt")).unwrap();
    assert!(stderr.contains("I was held"), "{output}");
}

pub fn a_shell_script_is_refused_with_its_cause() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("run.sh"), "exec ./bot").unwrap();
    let (status, output) = finish(&mut noughts(&folder, "check ."));
    assert!(status != Some(0) && output.contains("run.sh needs a Unix shell"), "{output}");
}

pub fn nothing_runs_without_the_sandbox_that_was_asked_for() {
    let folder = TempDir::new().unwrap();
    let mut command = noughts(&folder, "match --sandbox");
    let (status, output) = finish(command.args([&bot(""), "random"]));
    assert!(status == Some(1) && output.contains("the sandbox needs Linux"), "{output}");
}
