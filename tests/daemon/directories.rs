//! A directory or a source file as a bot: which file starts it, and how it is built.

use serde_json::{Value, json};

use crate::support::runs::{games_in, report_of, row};
use crate::support::{Desk, is_installed, run};

const PYTHON_PLAY: &str = "import sys
def play():
    for line in sys.stdin:
        words = line.split()
        if words[0] == 'BOARD':
            cells = words[1].replace('/', '')
        elif words[0] == 'TURN':
            print('MOVE', cells.index('-') + 1, flush=True)
";
const JAVA_PLAY: &str = r#"java.util.Scanner in = new java.util.Scanner(System.in); String cells = "";
    while (in.hasNextLine()) {
        String[] words = in.nextLine().split(" ");
        if (words[0].equals("BOARD")) cells = words[1].replace("/", "");
        if (words[0].equals("TURN")) System.out.println("MOVE " + (cells.indexOf('-') + 1));
    }"#;
const C_PLAY: &str = r#"#include <stdio.h>
#include <string.h>
void play(void) {
    char line[999]; int cell = 0;
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "BOARD ", 6)) { cell = strcspn(line + 6, "-"); cell -= cell / 4; }
        if (!strncmp(line, "TURN ", 5)) { printf("MOVE %d\n", cell + 1); fflush(stdout); }
    }
}
"#;
const JS_PLAY: &str = r#"function play() {
  let cells = "";
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const words = line.split(" ");
    if (words[0] === "BOARD") cells = words[1].replaceAll("/", "");
    if (words[0] === "TURN") console.log("MOVE " + (cells.indexOf("-") + 1));
  });
}
"#;

fn python_bot() -> String {
    format!("{PYTHON_PLAY}if __name__ == '__main__':\n    play()\n")
}

fn java_main(class: &str, before: &str) -> String {
    format!("class {class} {{ {before} public static void main(String[] a) {{ {JAVA_PLAY} }} }}")
}

/// Runs a bot on the first move. Returns what was said of its files, or else why it made no move.
fn layout_of(desk: &Desk, bot: &str) -> String {
    let arguments = format!("review --moves '' --at 1 --turn 30 --start-time 30 -- {bot}");
    let finished = run(&mut desk.command(&arguments), "");
    let has_moved = finished.stdout.contains("the program plays 0 0");
    assert_eq!(finished.code == Some(0), has_moved, "{finished:?}");
    let said = finished.warnings().trim().trim_start_matches("noughts: ");
    assert!(has_moved || !said.starts_with("the bot starts"), "{finished:?}");
    said.trim_start_matches("the bot starts from ").into()
}

#[track_caller]
fn assert_layouts(cases: &[(&[(&str, &str)], &str)]) {
    for (files, wanted) in cases {
        let desk = Desk::new();
        for (name, text) in *files {
            desk.write(&format!("mine/{name}"), text);
        }
        let found = layout_of(&desk, "mine");
        let is_error = !wanted.contains('.') || wanted.contains("could each");
        assert!(found == *wanted || (is_error && found.contains(wanted)), "{files:?}: {found}");
    }
}

#[test]
fn a_script_is_found_by_its_name_among_those_that_do_something() {
    if !is_installed("python3") {
        return;
    }
    let (bot, uses_bot) = (&*python_bot(), "import bot\nbot.play()");
    let self_tested = &*format!(
        "{PYTHON_PLAY}sys.setrecursionlimit(9999)\nif __name__ == '__main__':\n    print(1)"
    );
    assert_layouts(&[
        (
            &[("bot.py", bot), ("selfplay.py", "import bot\nprint(bot)")],
            "bot.py. Not used: selfplay.py",
        ),
        (
            &[("bot.py", bot), ("old/bot.py", bot), ("test_bot.py", "x")],
            "bot.py. Not used: old/bot.py, test_bot.py",
        ),
        (&[("bot.py", bot), ("main.py", "import bot\nprint(bot)")], "bot.py. Not used: main.py"),
        (&[("bot.py", PYTHON_PLAY), ("main.py", uses_bot)], "main.py."),
        (&[("bot.py", self_tested), ("ttt.py", uses_bot)], "ttt.py."),
        (
            &[("ttt.py", bot), ("notes.py", "TEXT = (\nprint\n)\nSIZE = 3")],
            "ttt.py. Not used: notes.py",
        ),
        (
            &[
                ("go.py", "from ai import io\nio.play()"),
                ("ai/__init__.py", "A = 1"),
                ("ai/io.py", PYTHON_PLAY),
            ],
            "go.py.",
        ),
        (
            &[("bot.py", bot), ("ast.py", "exit(1)"), ("src/Engine.cpp", "int x;")],
            "bot.py. Not used: ast.py, src/Engine.cpp",
        ),
        (
            &[("greedy.py", bot), ("minimax.py", bot)],
            "greedy.py and minimax.py could each start the bot. Rename one of them to bot.py",
        ),
        (&[("a/bot.py", bot), ("b/bot.py", bot)], "a/bot.py and b/bot.py could each"),
        (
            &[("run.sh", "python3 x.py"), ("x.py", bot), ("bot.py", "exit(1)")],
            "run.sh. Not used: bot.py",
        ),
        (&[("Program.cs", "class P {}")], "the code is in C#, which noughts does not build"),
        (&[("main.go", "package main")], "the code is in Go"),
        (&[("bot.zip", "PK")], "must be unpacked first"),
    ]);
}

#[test]
fn javas_compiler_says_where_main_is() {
    if !is_installed("javac") {
        return;
    }
    let board =
        "class Board { static int size() { return 3; } public static void main(String[] a) {} }";
    let (plain, uses_board) = (&*java_main("Bot", ""), &*java_main("Bot", "int n = Board.size();"));
    let packaged = &*format!("package a.b; {}", java_main("Go", ""));
    assert_layouts(&[
        (&[("ttt.java", &java_main("Player", "static class Node {}"))], "ttt.java."),
        (
            &[
                ("src/Bot.java", uses_board),
                ("src/Board.java", board),
                ("src/Spare.java", "class Spare {}"),
            ],
            "src/Bot.java. Not used: src/Spare.java",
        ),
        (
            &[("Bot.java", "/* No main here. */ class Bot {}"), ("a/b/Go.java", packaged)],
            "a/b/Go.java. Not used: Bot.java",
        ),
        (
            &[("Bot.java", uses_board), ("game.java", board), ("old/Bot.java", plain)],
            "Bot.java. Not used: old/Bot.java",
        ),
        (
            &[("Bot.java", "class Bot { void main( }"), ("Main.java", &java_main("Main", ""))],
            "does not build",
        ),
    ]);

    let desk = Desk::new();
    std::fs::write(desk.path("Bot.java"), [b"// Jos\xe9\n", plain.as_bytes()].concat()).unwrap();
    assert_eq!(layout_of(&desk, "."), "Bot.java.");
    let utf_16 =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    std::fs::write(desk.path("Bot.java"), utf_16).unwrap();
    assert_eq!(layout_of(&desk, "."), "Bot.java.");
}

#[test]
fn cs_compiler_says_where_main_is() {
    let (whole, caller) = (
        &*format!("{C_PLAY}main() {{ play(); }}").replace("main()", "int\nmain(void)"),
        "void play(void); int main(void) { play(); }",
    );
    let mentions_main = &*format!("/* int main(void) is elsewhere. */\n{C_PLAY}");
    assert_layouts(&[
        (&[("bot.c", mentions_main), ("go.c", caller)], "go.c."),
        (
            &[("bot.c", whole), ("other.c", whole), ("old/bot.c", whole)],
            "bot.c. Not used: old/bot.c, other.c",
        ),
        (&[("x.c", "#include \"y.c\"\nint main(void) { play(); }"), ("y.c", C_PLAY)], "x.c."),
        (&[("x.c", caller), ("io.c", C_PLAY), ("old/io.c", C_PLAY)], "x.c. Not used: old/io.c"),
        (&[("x.c", whole), ("y.c", whole)], "x.c and y.c could each"),
    ]);
}

#[test]
fn javascript_has_a_heap_that_fits_and_codingames_readline() {
    if !is_installed("node") {
        return;
    }
    let (bot, library) =
        (&*format!("{JS_PLAY}play();"), &*format!("{JS_PLAY}module.exports = {{ play }};"));
    assert_layouts(&[
        (&[("bot.js", bot), ("selfplay.js", "require('./bot');")], "bot.js. Not used: selfplay.js"),
        (
            &[
                ("bot.js", library),
                ("index.js", "const bot = require('./bot.js');\nbot.play();"),
                ("node_modules/a/a.js", "a()"),
            ],
            "index.js.",
        ),
    ]);

    let desk = Desk::new();
    desk.write("cg.js", "printErr('heap', require('v8').getHeapStatistics().heap_size_limit < 300 * 2 ** 20);
        for (;;) { readline(); const moves = []; for (let n = +readline(); n--; ) moves.push(readline()); print(moves[0]); }");
    let finished = desk.expect(
        0,
        "review --moves '1,1;0,0' --at 3 --dialect codingame --memory 300 --turn 30 -- cg.js",
    );
    assert!(
        finished.stdout.contains("plays 0 1") && finished.stdout.contains("heap true"),
        "{finished:?}"
    );
}

#[test]
fn a_source_file_brings_its_modules_and_data_and_an_executable_runs_as_it_is() {
    if !is_installed("python3") {
        return;
    }
    let desk = Desk::new();
    desk.write(
        "mine.py",
        "import sys, play\nassert open('book.txt').read() == sys.argv[1]\nplay.play()",
    );
    desk.write("play.py", PYTHON_PLAY);
    desk.write("book.txt", "deep");
    desk.write("bot.py", "exit(1)");
    assert_eq!(layout_of(&desk, "mine.py deep"), "mine.py. Not used: bot.py");

    desk.write(
        "tool.py",
        &format!("#!/usr/bin/env python3\nopen('ran-here', 'w')\n{}", python_bot()),
    );
    assert_eq!(layout_of(&desk, "tool.py"), "");
    assert!(desk.path("ran-here").exists());
}

#[test]
fn in_a_sandbox_the_copy_has_no_rivals_source_and_none_of_the_teachers_files() {
    if !is_installed("bwrap") || !is_installed("python3") {
        return;
    }
    let desk = Desk::new();
    let lister = format!(
        "import os, sys  # grades.csv\nprint(sorted(os.listdir()), file=sys.stderr)\n{}",
        python_bot()
    );
    for name in ["eve.py", "own/bot.py"] {
        desk.write(name, &lister);
    }
    desk.write("ben.py", &python_bot());
    desk.write("own/book.txt", "1,1");
    desk.write("grades.csv", "ann,100");
    desk.write("class.csv", "eve,eve.py\nben,ben.py\ncy,own");
    desk.expect(0, "tournament --roster class.csv --games 2 --turn 30 --out results");
    assert!(desk.read("results/stderr/eve.txt").starts_with("['eve.py']"));
    assert!(desk.read("results/stderr/cy.txt").starts_with("['book.txt', 'bot.py']"));
}

#[test]
fn a_compiler_that_is_missing_is_named() {
    let desk = Desk::new();
    desk.write("mine/Bot.java", &java_main("Bot", ""));
    std::fs::create_dir(desk.path("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/sh", desk.path("bin/sh")).unwrap();
    let finished = run(desk.command("check mine --json").env("PATH", desk.path("bin")), "");
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    let build = &report["conformance"][0];
    assert_eq!(
        [&build["rule"], &build["trouble"], &report["passed"]],
        [&json!("builds"), &json!("machine"), &json!(false)]
    );
    assert!(build["explanation"].as_str().unwrap().ends_with("javac is not installed"), "{build}");
}

#[test]
fn a_match_between_directories_resumes_and_discards_nothing_unasked() {
    if !is_installed("python3") {
        return;
    }
    let desk = Desk::new();
    desk.write("bot.py", &python_bot());
    desk.write("the old/bot.py", &python_bot());
    let play = "match . 'the old' --turn 30 --out try --games";
    let report = report_of(&mut desk.command(&format!("{play} 2")));
    assert_eq!(
        row(&report, "new")["source"],
        json!({ "file": "bot.py", "unused": ["the old/bot.py"] })
    );
    desk.expect(0, &format!("{play} 4 --resume"));

    desk.write("bot.py", &(python_bot() + "# changed"));
    assert!(desk.expect(1, &format!("{play} 4 --resume")).stderr.contains("--redo new"));
    assert_eq!(games_in(&desk.path("try")).len(), 4);
}

#[test]
fn an_unchanged_submission_of_format_2_keeps_its_games() {
    if !is_installed("python3") {
        return;
    }
    let desk = Desk::new();
    desk.write("in/ann/bot.py", &python_bot());
    desk.write("in/ben/bot.c", "void play(void); int main(void) { play(); }");
    desk.write("in/ben/play.c", C_PLAY);
    desk.write("in/cy/bot.py", &(python_bot() + "# changed since"));
    let play = "tournament --submissions in --no-sandbox --games 2 --turn 30 --out results";
    desk.expect(0, play);
    let before = games_in(&desk.path("results"));

    // The release of format 2 stored these digests for these files, when cy's were the same as ann's.
    let sql = rusqlite::Connection::open(desk.path("results/tournament.db")).unwrap();
    for (name, digest) in [
        ("ann", "92a937608a80781e61e92de6ebd18e38"),
        ("ben", "3c1833d1049372dd7be888dfebf52fa5"),
        ("cy", "92a937608a80781e61e92de6ebd18e38"),
    ] {
        let update = "UPDATE run_entries SET command = 'submission ' || ?, fingerprint_json = NULL WHERE name = ?";
        assert_eq!(sql.execute(update, [digest, name]), Ok(1));
    }
    drop(sql);
    let said = desk.expect(0, &format!("{play} --resume")).stderr;
    assert!(said.contains("cy has changed") && said.matches("has changed").count() == 1, "{said}");
    let after = games_in(&desk.path("results"));
    assert_eq!((after.len(), after.iter().filter(|game| before.contains(game)).count()), (6, 2));
}
