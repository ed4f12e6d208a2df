//! `noughts new`, and the bots that it writes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::process::Command;

use noughts::model::GameOptions;
use noughts::rules::{Game, Mark, Outcome, Setup};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_pcg::Pcg64Mcg;

use crate::support::runs::{games_in, has_forfeits, report_of};
use crate::support::{Desk, Finished, is_installed, project_file, run};

/// Each game costs a compilation, so these few cover every ruleset and the awkward shapes: wide,
/// tall, sides of two digits, and a k that fits only one way.
const GAMES: [&str; 6] = [
    "size=3",
    "size=3x12 k=5",
    "size=7x5 k=4 rules=exact",
    "size=4x5 k=4 rules=misere",
    "rules=ultimate",
    "rules=ultimate tiebreak=boards",
];
/// The bot's own file differs only under misere, and there are two kinds of position.
const PLAYED_GAMES: [&str; 3] = [GAMES[0], GAMES[3], GAMES[5]];
const RANDOM_GAMES: usize = 100;

/// How a starter is built and run. The commands are for a shell in the starter's directory.
struct Toolchain {
    language: &'static str,
    needs: &'static str,
    build: &'static str,
    bot: &'static str,
    /// The file in `programs/replay` that prints what the starter's position says.
    replay_file: &'static str,
    replay: &'static str,
}

const PYTHON: Toolchain = Toolchain {
    language: "python",
    needs: "python3",
    build: "true",
    bot: "python3 bot.py",
    replay_file: "replay.py",
    replay: "python3 replay.py",
};
const JAVA: Toolchain = Toolchain {
    language: "java",
    needs: "javac",
    build: "javac *.java",
    bot: "java Bot",
    replay_file: "Replay.java",
    replay: "javac Replay.java && java Replay",
};
const CPP: Toolchain = Toolchain {
    language: "cpp",
    needs: "c++",
    build: "c++ -O2 -std=gnu++20 -Wall -Wextra -Werror -o bot *.cpp",
    bot: "./bot",
    replay_file: "replay.cpp",
    replay: "c++ -std=c++17 -D_GLIBCXX_ASSERTIONS -o replay replay.cpp && ./replay",
};
const JAVASCRIPT: Toolchain = Toolchain {
    language: "javascript",
    needs: "node",
    build: "true",
    bot: "node bot.js",
    replay_file: "replay.js",
    replay: "node replay.js",
};
const RUST: Toolchain = Toolchain {
    language: "rust",
    needs: "cargo",
    build: "RUSTFLAGS=-Dwarnings cargo build --offline --target-dir target",
    bot: "target/debug/bot",
    replay_file: "replay.rs",
    replay: "rustc --edition 2021 -Dwarnings replay.rs && ./replay",
};

/// Turns `size=4 k=3` into `--size=4 --k=3`.
fn flags_of(game: &str) -> String {
    format!("--{}", game.replace(' ', " --"))
}

fn setup_of(game: &str) -> Setup {
    game.parse::<GameOptions>().unwrap().setup
}

fn new_bot(language: &str, flags: &str) -> Desk {
    let desk = Desk::new();
    desk.expect(0, &format!("new {language} . {flags}"));
    desk
}

/// Runs a shell command, whose standard input is a file that holds `input`.
fn shell(desk: &Desk, command: &str, input: &str) -> Finished {
    desk.write("input.txt", input);
    let script = format!("({command}) < input.txt");
    run(Command::new("sh").args(["-c", &script]).current_dir(&desk.0), "")
}

fn names_in(desk: &Desk, directory: &str) -> BTreeSet<String> {
    let entries = fs::read_dir(desk.path(directory)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// What a replay program prints for a position: the side to move, the winner or `-`, 1 if the game
/// is over or else 0, and the legal moves.
fn describe(game: &Game) -> String {
    let to_move = Mark::BOTH[game.moves().len() % 2];
    let winner = game.winner().map_or("-", Mark::as_str);
    let mut line = format!("{to_move} {winner} {}", u8::from(game.is_over()));
    for cell in game.legal_moves() {
        line += &format!(" {},{}", cell.row, cell.col);
    }
    line
}

/// The words of a position's description. A starter may list its legal moves in any order.
fn with_moves_sorted(description: &str) -> Vec<&str> {
    let mut words: Vec<&str> = description.split(' ').collect();
    words[3..].sort();
    words
}

/// The input of a replay program for some random games, and the description that each line should
/// get. A line is a move, or `-1 -1` to start a game.
fn random_games(setup: Setup) -> (String, Vec<String>) {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let (mut input, mut descriptions) = (String::new(), Vec::new());
    let (mut winners, mut has_tiebreak) = (BTreeSet::new(), false);
    for _ in 0..RANDOM_GAMES {
        let mut game = Game::new(setup);
        input += "-1 -1\n";
        descriptions.push(describe(&game));
        while let Some(cell) = game.legal_moves().choose(&mut rng) {
            game.play(cell).unwrap();
            input += &format!("{cell}\n");
            descriptions.push(describe(&game));
        }
        winners.insert(game.winner());
        has_tiebreak |= matches!(game.outcome(), Some(Outcome::Boards { .. }));
    }
    assert_eq!(winners.len(), 3, "the games of {setup} should have wins for both and a draw");
    assert_eq!(has_tiebreak, setup.has_boards_tiebreak());
    (input, descriptions)
}

fn has_our_rules(toolchain: &Toolchain, game: &str) {
    let desk = new_bot(toolchain.language, &flags_of(game));
    let replay = project_file("tests/daemon/programs/replay").join(toolchain.replay_file);
    fs::copy(replay, desk.path(toolchain.replay_file)).unwrap();
    let (input, descriptions) = random_games(setup_of(game));

    let finished = shell(&desk, toolchain.replay, &input);
    assert_eq!(finished.code, Some(0), "{game}: {}", finished.stderr);
    let lines: Vec<&str> = finished.stdout.lines().collect();
    assert_eq!(lines[0], setup_of(game).to_string());
    assert_eq!(lines.len(), 1 + descriptions.len(), "{game}");
    for (index, (theirs, ours)) in lines[1..].iter().zip(&descriptions).enumerate() {
        assert_eq!(with_moves_sorted(theirs), with_moves_sorted(ours), "{game}, position {index}");
    }
}

fn plays(toolchain: &Toolchain, game: &str) {
    let (flags, bot) = (flags_of(game), toolchain.bot);
    let desk = new_bot(toolchain.language, &flags);
    let built = shell(&desk, toolchain.build, "");
    assert_eq!(built.code, Some(0), "{built:?}");

    desk.expect(0, &format!("check {flags} --turn 30 --games 1 --time 0.2 -- {bot}"));

    let arguments = format!("match '{bot}' random {flags} --turn 30 --games 4 --out results");
    let report = report_of(&mut desk.command(&arguments));
    assert!(report["games"] == 4 && !has_forfeits(&report), "{report}");
    let games = games_in(&desk.path("results"));
    assert!(games.iter().any(|game| game["opening_length"].as_u64() > Some(0)), "{games:?}");

    reads_a_file(&desk, bot, game);
}

fn reads_a_file(desk: &Desk, bot: &str, game: &str) {
    // On 3x3 there is a win to take, and under misere the first free cell loses.
    let (opening, answer) = match game {
        "size=3" => ("2,0;0,1;2,1;1,1", "MOVE 2 2"),
        "size=4x5 k=4 rules=misere" => ("1,0;2,2;2,0;2,4;3,0;3,3", "MOVE 0 1"),
        _ => ("4,4;3,5", "MOVE 0 6"),
    };
    let setup = setup_of(game);
    let input = format!(
        "\r\nSTARTLE 1\r\nSTART g X k {setup} new=a=b moves={opening}\r\nTURN X ms=1000\r\n\
         START h X tiebreak {setup} moves=\nTURN X ms=1000"
    );
    let finished = shell(desk, bot, &input);
    assert_eq!(finished.code, Some(0), "{finished:?}");
    assert_eq!(finished.stdout, format!("{answer}\nMOVE 0 0\n"));

    // This game differs from one of the played games only in its tiebreak.
    let other = "size=9x9 k=3 rules=ultimate";
    let refused = shell(desk, bot, &format!("START g X ann {other}\nTURN X ms=1000\n"));
    assert!(refused.code == Some(1) && refused.stdout.is_empty(), "{refused:?}");
    assert_eq!(refused.stderr, format!("This bot plays {setup}, but the game is {other}.\n"));
}

fn has_our_rules_and_plays(toolchain: &Toolchain) {
    if !is_installed(toolchain.needs) {
        return;
    }
    for game in GAMES {
        has_our_rules(toolchain, game);
    }
    for game in PLAYED_GAMES {
        plays(toolchain, game);
    }
}

#[test]
fn python() {
    has_our_rules_and_plays(&PYTHON);
}

#[test]
fn java() {
    has_our_rules_and_plays(&JAVA);
}

#[test]
fn cpp() {
    has_our_rules_and_plays(&CPP);
}

#[test]
fn javascript() {
    has_our_rules_and_plays(&JAVASCRIPT);
}

#[test]
fn rust() {
    has_our_rules_and_plays(&RUST);
}

#[test]
fn a_student_sees_only_the_chosen_game() {
    for (language, bot, position) in [
        ("Py", "bot.py", "position.py"),
        ("JAVA", "Bot.java", "Position.java"),
        ("C++", "bot.cpp", "position.hpp"),
        ("js", "bot.js", "position.js"),
        ("Node", "bot.js", "position.js"),
        ("rs", "src/main.rs", "src/position.rs"),
    ] {
        for game in GAMES {
            let desk = new_bot(language, &flags_of(game));
            let text = [bot, position, "README.md"].map(|name| desk.read(name)).concat();
            assert_eq!(text.contains("small board"), game.contains("ultimate"), "{text}");
            assert_eq!(text.contains("DIRECTIONS"), !game.contains("ultimate"), "{text}");
            assert_eq!(text.contains("more small boards"), game.contains("tiebreak"), "{text}");
            for marker in ["exact:", "misere:", "begin tiebreak", "end tiebreak"] {
                assert!(!text.contains(marker), "{text}");
            }
            assert!(!desk.read("README.md").contains('{') && !desk.read(position).contains("main"));
        }
    }
}

#[test]
fn the_terms_file_has_the_flags_that_were_given() {
    for (flags, expected) in [
        ("", r#"rules = "standard", size = 3, k = 3, turn = 1"#),
        ("--rules ultimate --warmup 2", r#"rules = "ultimate", turn = 1, warmup = 2"#),
        (
            "--size 7x9 --k 4 --rules Exact --opening '1 1;3' --clock 60+1",
            r#"rules = "exact", size = "7x9", k = 4, opening = "1,1;0,2", clock = "60+1""#,
        ),
        (
            "--preset codingame",
            r#"rules = "ultimate", tiebreak = "boards", turn = 0.2, warmup = 2, strict = true"#,
        ),
    ] {
        let text = new_bot("python", flags).read("noughts.toml");
        let uncommented = text.lines().map(|line| line.split('#').next().unwrap().trim());
        let keys: Vec<&str> = uncommented.filter(|line| !line.is_empty()).collect();
        assert_eq!(keys.join(", "), format!("{expected}, memory = 512"));
    }
}

#[test]
fn it_lists_its_files_and_the_next_commands() {
    let desk = Desk::new();
    let printed = desk.expect(0, "new java 'course/my bot'").stdout;
    let names = names_in(&desk, "course/my bot");
    assert_eq!(names.len(), 5);
    for name in names {
        assert!(printed.contains(&format!("── {name} ")), "{printed}");
    }
    assert!(printed.contains("  cd 'course/my bot'\n  noughts check "), "{printed}");
    assert!(!desk.expect(0, "new java .").stdout.contains("  cd "));
}

#[test]
fn nothing_is_written_if_any_name_is_taken() {
    let desk = Desk::new();
    desk.write("clone/.git/HEAD", "ref");
    desk.write("clone/README.md", "mine");
    std::os::unix::fs::symlink("nowhere", desk.path("clone/.gitignore")).unwrap();
    let before = names_in(&desk, "clone");
    let refused = desk.expect(1, "new rust clone").stderr;
    assert!(refused.contains("clone/README.md, clone/.gitignore already exist"), "{refused}");
    assert_eq!(names_in(&desk, "clone"), before);
    assert_eq!(desk.read("clone/README.md"), "mine");

    fs::rename(desk.path("clone/README.md"), desk.path("clone/TASK.md")).unwrap();
    fs::remove_file(desk.path("clone/.gitignore")).unwrap();
    desk.expect(0, "new rust clone");
    assert_eq!([desk.read("clone/TASK.md"), desk.read("clone/.git/HEAD")], ["mine", "ref"]);
}

#[test]
fn a_mistake_writes_nothing() {
    let desk = Desk::new();
    File::create(desk.path("src")).unwrap();
    for (status, arguments, cause) in [
        (2, "new cobol mybot", "python, java, cpp, javascript, rust"),
        (1, "new python mybot --size 2", "3 to 26"),
        (1, "new python src", "cannot write src/bot.py"),
        (1, "new python src/x", "src is a file, not a directory. Rename that file"),
        (1, &format!("new python {}", "x".repeat(300)), "Choose a directory that you can create"),
        (1, "new rust .", "cannot write ./src/main.rs"),
    ] {
        let refused = desk.expect(status, arguments).stderr;
        assert!(refused.contains(cause), "{refused}");
        assert_eq!(names_in(&desk, "."), BTreeSet::from(["src".into()]));
    }
}
