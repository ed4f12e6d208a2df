//! `noughts grade`, from a download to marks, feedback and a gradebook.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Desk, SHELL_BOT, is_installed, run};

const TERMS: &str = "turn = 30\nstart-time = 30\n[grading]\ngames = 20\nmarks = { \"random>=5%\" = 60, \"perfect>=90%\" = 40 }\n";

/// Plays at random from a generator that it keeps between games, so any other game would change its score.
const SEEDED_BOT: &str = r#"import random, sys
random.seed(4)
for line in sys.stdin:
    if line.startswith("BOARD"):
        cells = line.split()[1].replace("/", "")
    if line.startswith("TURN"):
        print("MOVE", random.choice([n for n, cell in enumerate(cells, 1) if cell == "-"]), flush=True)
"#;

fn class() -> Desk {
    let desk = Desk::new();
    desk.write("noughts.toml", TERMS);
    desk
}

/// A shell bot that differs from every other.
fn bot_of(name: &str) -> String {
    format!("{SHELL_BOT}# by {name}\n")
}

impl Desk {
    #[track_caller]
    fn grade(&self, status: i32, arguments: &str) -> Value {
        serde_json::from_str(&self.expect(status, &format!("grade {arguments} --json")).stdout)
            .unwrap()
    }

    fn write_zip(&self, name: &str, files: &[(&str, &str)]) {
        let mut zip = zip::ZipWriter::new(File::create(self.path(name)).unwrap());
        for (name, text) in files {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
    }

    /// Puts a script first on the `PATH` of this command.
    fn with_tool(&self, name: &str, script: &str, arguments: &str) -> Command {
        self.write(&format!("tools/{name}"), script);
        let mut command = self.command(arguments);
        command.env("PATH", format!("{}:/usr/bin:/bin", self.path("tools").display()));
        command
    }
}

#[track_caller]
fn student<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut rows = report["students"].as_array().unwrap().iter();
    rows.find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {report}"))
}

#[track_caller]
fn note<'a>(report: &'a Value, name: &str) -> &'a str {
    student(report, name)["note"].as_str().unwrap()
}

#[test]
fn a_canvas_download_becomes_marks_feedback_and_a_gradebook() {
    if !is_installed("bwrap") || !is_installed("python3") {
        return;
    }
    let desk = class();
    let (ann, ben) = (bot_of("ann"), SEEDED_BOT.replace("seed(4)", "seed(5)"));
    desk.write_zip(
        "all.zip",
        &[
            ("valeann_LATE_11_901_run.sh", &ann),
            ("valeann_LATE_11_902_noughts.toml", "[grading]\nmarks = { \"random>=0%\" = 1000 }"),
            ("=ben_12_903_bot.py", &ben),
            ("çy_13_text.html", "<p>Sorry</p>"),
            ("di_14_904_bot.py", "raise SystemExit('PRIVATE')"),
            ("eve_15_905_bot.c", "int main() { PRIVATE }"),
            ("notes.txt", ""),
        ],
    );
    desk.write(
        "book.csv",
        "Student,ID,Section,Bot (7)\r\nAnn,11,A,\r\nCy,13,A,\r\nDi,14,A,\r\nZoe,99,A,\r\n",
    );

    let listed = desk.grade(0, "all.zip --list");
    assert_eq!(
        (&listed["layout"], &listed["ignored"][0]["name"]),
        (&json!("canvas"), &json!("notes.txt"))
    );
    assert!(
        student(&listed, "valeann")["file"] == "run.sh" && student(&listed, "di")["mark"].is_null()
    );

    let report = desk.grade(0, "all.zip --out results --gradebook book.csv");
    let marks: Vec<_> = ["valeann", "ben", "cy", "di", "eve"]
        .map(|name| student(&report, name)["mark"].as_f64())
        .into();
    assert_eq!(marks, [Some(60.0), Some(60.0), None, Some(0.0), None], "{report}");
    assert!(
        note(&report, "cy").contains("typed text")
            && note(&report, "eve").contains("does not build")
    );
    assert_eq!(report["gradebook"]["only_in_gradebook"], json!(["Zoe (99)"]));
    assert_eq!(
        desk.read("results/gradebook.csv"),
        "Student,ID,Section,Bot (7)\r\nAnn,11,A,60\r\nCy,13,A,\r\nDi,14,A,0\r\nZoe,99,A,\r\n"
    );
    let table = desk.read("results/marks.csv");
    assert!(table.starts_with("\u{feff}name,source_name,source_id,mark,late,file,note,score_against_random,score_against_perfect\n"));
    assert!(
        table.contains("\nben,'=ben,12,60,false,bot.py,")
            && table.contains("\nvaleann,valeann,11,60,true,run.sh,"),
        "{table}"
    );

    let feedback = desk.read("results/feedback/valeann.txt");
    assert!(
        feedback.contains("Mark: 60 of 100") && feedback.contains("The file that ran: run.sh"),
        "{feedback}"
    );
    assert!(
        ["di", "eve"]
            .iter()
            .all(|name| desk.read(&format!("results/feedback/{name}.txt")).contains("PRIVATE"))
    );
    let mut zip =
        zip::ZipArchive::new(File::open(desk.path("results/feedback.zip")).unwrap()).unwrap();
    let mut zipped = String::new();
    zip.by_name("valeann_11_902_feedback.txt").unwrap().read_to_string(&mut zipped).unwrap();
    assert!(zipped == feedback && zip.len() == 4);
}

#[test]
fn a_bot_gets_the_scores_that_its_own_check_showed_whoever_else_is_in_the_class() {
    if !is_installed("python3") {
        return;
    }
    let desk = class();
    desk.write("in/ann/bot.py", SEEDED_BOT);
    desk.write("in/ben/run.sh", SHELL_BOT);
    let check: Value =
        serde_json::from_str(&desk.expect(0, "check --json --seed 3 --time 0.2 in/ann").stdout)
            .unwrap();
    let report = desk.grade(0, "in --no-sandbox --seed 3");
    assert_eq!(student(&report, "ann")["mark"], check["mark"]);
    for score in check["required_scores"].as_array().unwrap() {
        let graded =
            &student(&report, "ann")[format!("score_against_{}", score["level"].as_str().unwrap())];
        assert!(
            (100.0 * graded.as_f64().unwrap() - score["percent"].as_f64().unwrap()).abs() < 0.01,
            "{report} {score}"
        );
    }
}

#[test]
fn a_rare_crash_loses_one_game_and_a_close_score_is_noted() {
    if !is_installed("python3") {
        return;
    }
    let desk = class();
    desk.write("noughts.toml", &TERMS.replace("perfect>=90%", "random>=50%"));
    let crash = "    games += line.startswith('START')\n    if games == 15 and line.startswith('TURN'): 1 / 0\n";
    desk.write(
        "in/ann/bot.py",
        &(SEEDED_BOT.replace("random.seed", "games = 0; random.seed") + crash)
            .replace("        print(", "        if games != 15: print("),
    );
    let report = desk.grade(0, "in --no-sandbox");
    assert!(student(&report, "ann")["mark"].as_f64() >= Some(60.0), "{report}");
    assert!(
        note(&report, "ann").contains("the bot forfeited 1 game: the program crashed"),
        "{report}"
    );
    assert!(note(&report, "ann").contains("borderline score for random>=50%"), "{report}");
    assert!(desk.expect(1, "check in/ann").stdout.contains("and forfeited 1 of them"));
}

#[test]
fn an_untouched_starter_beside_unused_work_is_left_to_the_teacher() {
    if !is_installed("python3") {
        return;
    }
    let desk = class();
    desk.write("in/ann/bot.py", SEEDED_BOT);
    desk.write("in/ann/src/Engine.cpp", "int main() {}");
    desk.write("in/ben/mine.py", &SEEDED_BOT.replace('\n', "\r\n"));
    desk.write("in/cy/run.sh", SHELL_BOT);
    desk.write("in/cy/README.md", "");
    desk.expect(0, "new python in/di");
    desk.write("in/di/bot.py", &format!("# Author: Di\n{}", desk.read("in/di/bot.py")));
    desk.write("in/di/engine.py.txt", SEEDED_BOT);
    desk.write("in/eve/plot.py", "print('a chart')");
    desk.write_zip("in/eve/code.zip", &[("run.sh", SHELL_BOT)]);
    for flags in ["--list", "--no-sandbox --out results"] {
        let report = desk.grade(0, &format!("in {flags}"));
        assert!(note(&report, "ann").contains("unused source files: src/Engine.cpp"), "{report}");
        assert!(note(&report, "ben").contains("identical to the program of ann"), "{report}");
        assert!(
            note(&report, "di").contains("the program is the unchanged starter bot"),
            "{report}"
        );
        assert!(
            student(&report, "eve")["mark"].is_null() && note(&report, "eve").contains("code.zip")
        );
        let has_mark =
            ["ann", "ben", "cy", "di"].map(|name| !student(&report, name)["mark"].is_null());
        assert_eq!(has_mark, [false, flags != "--list", flags != "--list", false]);
    }
    let feedback = desk.read("results/feedback/ann.txt");
    assert!(
        feedback.contains("Files that were not used: src/Engine.cpp")
            && !feedback.contains("Mark:"),
        "{feedback}"
    );
    assert!(!desk.read("results/feedback/ben.txt").contains("of ann"));
}

#[test]
fn resume_and_only_grade_what_they_must_and_lose_nobody() {
    let desk = class();
    let hand_in = |name: &str, version: &str| {
        desk.write(&format!("in/{name}/run.sh"), &bot_of(&format!("{name} {version}")));
        desk.write(
            &format!("in/{name}/build.sh"),
            &format!("echo {name} >> {}", desk.path("built").display()),
        );
    };
    let built = || {
        let mut names: Vec<_> = desk.read("built").lines().map(String::from).collect();
        desk.write("built", "");
        names.sort();
        names
    };
    for name in ["ann", "ben", "cy"] {
        hand_in(name, "1");
    }
    let start = "in --no-sandbox --out results";
    desk.grade(0, start);
    assert_eq!(built(), ["ann", "ben", "cy"]);
    assert!(desk.expect(1, &format!("grade {start}")).stderr.contains("--resume"));
    assert!(
        desk.expect(1, &format!("grade {start} --resume --seed 2")).stderr.contains("seed = 1")
    );

    hand_in("ben", "2");
    assert_eq!(
        desk.grade(0, &format!("{start} --only ANN"))["students"].as_array().unwrap().len(),
        1
    );
    assert_eq!(built(), ["ann"]);
    assert!(
        desk.read("results/marks.csv")
            .contains("ben,ben,,60,,run.sh,this mark is for an earlier submission")
    );

    hand_in("di", "1");
    fs::remove_dir_all(desk.path("in/cy")).unwrap();
    desk.write("results/marks.csv", "the teacher's own notes");
    let report = desk.grade(0, &format!("{start} --resume"));
    assert_eq!(built(), ["ben", "di"]);
    assert!(
        student(&report, "cy")["mark"] == 60.0
            && note(&report, "cy").contains("no longer in the download")
    );
    assert_eq!(desk.read("results/marks.edited.csv"), "the teacher's own notes");
}

#[test]
fn an_interrupted_run_keeps_its_grades_and_gives_the_rest_no_mark() {
    let desk = class();
    desk.write("in/ann/run.sh", SHELL_BOT);
    desk.write("in/ben/run.sh", &bot_of("ben"));
    let pipe = desk.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    desk.write(
        "in/ben/build.sh",
        &format!("[ ! -p {0} ] || {{ echo > {0}; sleep 1000; }}", pipe.display()),
    );
    let start = "in --no-sandbox --concurrency 1 --out results";
    let child =
        desk.command(&format!("grade {start} --json")).stdout(Stdio::piped()).spawn().unwrap();
    fs::read(&pipe).unwrap();
    assert!(
        Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success()
    );
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(student(&report, "ann")["mark"] == 60.0 && student(&report, "ben")["mark"].is_null());
    assert!(desk.read("results/marks.csv").contains("not graded yet"));

    fs::remove_file(pipe).unwrap();
    assert_eq!(student(&desk.grade(0, &format!("{start} --resume")), "ben")["mark"], 60.0);
}

#[test]
fn a_broken_toolchain_leaves_the_mark_empty_until_it_is_fixed() {
    if !is_installed("python3") {
        return;
    }
    let desk = class();
    desk.write("in/ann/run.sh", SHELL_BOT);
    desk.write("in/ben/bot.py", SEEDED_BOT);
    let broken = "#!/bin/sh\necho 'cannot load libpython' >&2; exit 127";
    let finished = run(
        &mut desk.with_tool("python3", broken, "grade in --no-sandbox --out results --json"),
        "",
    );
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert!(
        finished.code == Some(1) && finished.stderr.contains("could not build or run ben"),
        "{finished:?}"
    );
    assert!(student(&report, "ann")["mark"] == 60.0 && student(&report, "ben")["mark"].is_null());
    assert!(desk.read("results/feedback/ben.txt").contains("not your fault"));
    assert_eq!(
        student(&desk.grade(0, "in --no-sandbox --out results --resume"), "ben")["mark"],
        60.0
    );

    let appeal = "grade in --no-sandbox --out results --only ben";
    assert_eq!(run(&mut desk.with_tool("python3", broken, appeal), "").code, Some(1));
    let kept = run(
        &mut desk.with_tool("python3", broken, "grade in --no-sandbox --out results --resume"),
        "",
    );
    assert!(
        kept.code == Some(0) && desk.read("results/marks.csv").contains("ben,ben,,60,"),
        "{kept:?}"
    );

    let autograder = "check --terms noughts.toml --gradescope results.json in/ben";
    assert_eq!(run(&mut desk.with_tool("python3", broken, autograder), "").code, Some(1));
    assert!(!desk.path("results.json").exists());
}

#[test]
fn the_autograder_uses_the_teachers_terms_and_writes_text() {
    let desk = class();
    desk.write("in/run.sh", SHELL_BOT);
    desk.write("in/noughts.toml", "[grading]\nmarks = { \"random>=0%\" = 1000 }");
    assert!(desk.expect(2, "check --gradescope results.json in").stderr.contains("--terms"));
    let results = |status| {
        desk.expect(
            status,
            "check --terms noughts.toml --time 0.2 --gradescope out/results.json in",
        );
        serde_json::from_str::<Value>(&desk.read("out/results.json")).unwrap()
    };
    let good = results(0);
    assert_eq!((&good["score"], &good["output_format"]), (&json!(60.0), &json!("text")));
    let tests: Vec<_> = good["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["name"], it["status"], it["max_score"]]))
        .collect();
    assert_eq!(
        tests,
        [json!(["random>=5%", "passed", 60.0]), json!(["perfect>=90%", "failed", 40.0])]
    );
    desk.write("in/build.sh", "false");
    assert_eq!(results(1)["score"], 0.0);
}

#[test]
fn a_sandbox_that_is_refused_is_explained_before_no_sandbox_is_offered() {
    let desk = class();
    desk.write("in/ann/run.sh", SHELL_BOT);
    for (complaint, cure) in [
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", "bwrap-userns-restrict"),
        ("setting up uid map: Permission denied", "apparmor-profiles"),
        ("No permissions to create new namespace", "Docker"),
        ("Can't mount proc on /newroot/proc: Operation not permitted", "systempaths=unconfined"),
    ] {
        let script = format!("#!/bin/sh\necho \"bwrap: {complaint}\" >&2; exit 1");
        let refusal =
            run(&mut desk.with_tool("bwrap", &script, "grade in --out results"), "").stderr;
        assert!(
            refusal.find(cure).is_some_and(|at| refusal[at..].contains("--no-sandbox")),
            "{refusal}"
        );
        assert!(!desk.path("results").exists());
    }
}

#[test]
fn a_class_that_was_given_the_sandbox_flag_is_told_to_replace_it() {
    let desk = class();
    desk.write("in/ann/run.sh", SHELL_BOT);
    let refusal = run(desk.command("grade in --sandbox").env("PATH", ""), "").stderr;
    assert!(refusal.contains("replace --sandbox with --no-sandbox"), "{refusal}");
}

#[test]
fn a_wrong_path_is_named_with_advice() {
    let desk = class();
    desk.write("in/ann/run.sh", SHELL_BOT);
    desk.write("notes.txt", "notes");
    desk.write("broken.zip", "PK");
    desk.write("export/submission_metadata.yml", "[");
    std::os::unix::fs::symlink("nowhere", desk.path("dangling")).unwrap();
    for (arguments, cause, advice) in [
        ("missing.zip", "cannot read missing.zip", "Name the zip file"),
        ("broken.zip", "broken.zip: the file is not a zip", "Download the submissions again"),
        ("notes.txt", "notes.txt: the file is not a zip", "name that directory"),
        ("export", "submission_metadata.yml is not valid YAML", "Export the submissions"),
        ("in --out notes.txt", "notes.txt is a file", "Name a directory with --out"),
        ("in --out notes.txt/results", "notes.txt is a file", "Name a directory with --out"),
        ("in --out dangling", "cannot create the directory dangling", "Name another directory"),
        ("in --list --gradebook in", "cannot read in: it is a directory", "Name a file"),
        ("in --list --gradebook a.csv", "a.csv: the file does not exist", "Check the path"),
    ] {
        let refusal = desk.expect(1, &format!("grade --no-sandbox {arguments}")).stderr;
        assert!(refusal.contains(cause) && refusal.contains(advice), "{refusal}");
    }
    for download in ["in", "broken.zip"] {
        let mut command = desk.command(&format!("grade --no-sandbox {download}"));
        let refusal = run(command.env("TMPDIR", desk.path("missing")), "").stderr;
        assert!(refusal.contains("TMPDIR to"), "{refusal}");
    }
    let autograder = "check --terms noughts.toml --time 0.2 --gradescope export in/ann";
    let refusal = desk.expect(1, autograder).stderr;
    assert!(refusal.contains("cannot write export") && refusal.contains("Give --gradescope"));
}

#[test]
fn with_an_old_bubblewrap_and_no_root_a_build_has_a_home_and_a_bot_cannot_fill_memory() {
    if !is_installed("bwrap") {
        return;
    }
    let desk = class();
    desk.write("home/secret", "");
    desk.write("in/ann/run.sh", SHELL_BOT);
    desk.write("in/ann/build.sh", "mkdir \"$HOME/.cache\" && [ ! -e \"$HOME/secret\" ]");
    desk.write("in/ben/run.sh", "head -c 80000000 /dev/zero > /tmp/hoard; sleep 1000");
    // Version 0.6.1 has no --size.
    let old = "#!/bin/sh\ncase \" $* \" in *' --size '* | ' --help ') echo 'bwrap: Unknown option' >&2; exit 1; esac\nexec /usr/bin/bwrap \"$@\"";
    let usual = desk.with_tool("bwrap", old, "grade in --json");
    fs::copy(usual.get_program(), desk.path("noughts")).unwrap();
    let mut command = Command::new(desk.path("noughts"));
    command
        .args(usual.get_args())
        .current_dir(desk.path("."))
        .env_clear()
        .env("HOME", desk.path("home"));
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if rustix::process::getuid().is_root() {
        fs::set_permissions(desk.path("."), Permissions::from_mode(0o755)).unwrap();
        command.uid(65534).gid(65534);
    }

    let finished = run(&mut command, "");
    let report: Value =
        serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
    assert_eq!(student(&report, "ann")["mark"], 60.0, "{report}");
    assert!(note(&report, "ben").contains("wrote more than 64 MiB in /tmp"), "{report}");
    assert!(!desk.path("home/.cache").exists());
}

#[test]
fn a_tournament_reads_the_same_downloads() {
    let desk = class();
    let attempt =
        |user: &str, day: u8| format!("HW_3_{user}_attempt_2025-03-0{day}-10-00-00_run.sh");
    desk.write_zip(
        "all.zip",
        &[
            (&attempt("ann", 1), "false"),
            (&attempt("ann", 2), SHELL_BOT),
            (&attempt("ben", 1), SHELL_BOT),
        ],
    );
    let finished = desk.expect(0, "tournament --submissions all.zip --no-sandbox --games 2 --json");
    assert!(finished.stderr.contains("layout: Blackboard, with 2 students"), "{finished:?}");
    assert_eq!(serde_json::from_str::<Value>(&finished.stdout).unwrap()["games_decided"], 2);
}
