//! The files of a new bot, which `noughts new` writes.
//!
//! The sources in `starters/` are working programs, for 3x3 and for ultimate with its tiebreak.
//! To fit them to another game, we set their constants and obey two kinds of comment:
//!
//! - `// exact: CODE` and `// misere: CODE` replace the line above them under those rules.
//! - The lines from `// begin tiebreak` to `// end tiebreak` are kept only in a game with a tiebreak.
//!
//! A student sees none of those comments.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{anyhow, bail};

use crate::model::GameOptions;
use crate::model::notation::CellList;
use crate::rules::{Ruleset, Setup};

/// The language in which a new bot is written.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Starter {
    #[value(aliases = ["py", "python3"])]
    Python,
    Java,
    #[value(aliases = ["c++", "cxx"])]
    Cpp,
    #[value(aliases = ["js", "node", "nodejs"])]
    Javascript,
    #[value(alias = "rs")]
    Rust,
}

/// A file of a new bot.
pub struct StarterFile {
    /// The path within the bot's directory, with `/` between its parts.
    pub name: &'static str,
    pub text: String,
    /// What the file is for, in a few words.
    pub purpose: String,
}

/// What differs between the languages.
struct Template {
    bot_name: &'static str,
    bot: &'static str,
    position_name: &'static str,
    position: &'static str,
    ultimate_position: &'static str,
    /// The function that a student improves.
    function: &'static str,
    /// The shell command that builds and runs the bot without `noughts`.
    run: &'static str,
    /// The pattern for what that command leaves behind.
    build_output: Option<&'static str>,
    cargo_manifest: Option<&'static str>,
}

impl Starter {
    /// The files of a bot for `game`, with the bot's own file first.
    pub fn files(self, game: &GameOptions) -> Vec<StarterFile> {
        let (template, setup) = (self.template(), game.setup);
        let position = match setup.ruleset() {
            Ruleset::Standard | Ruleset::Exact | Ruleset::Misere => template.position,
            Ruleset::Ultimate => template.ultimate_position,
        };
        let position = set_constants(&select_lines(position, setup), setup);
        let bot_purpose = format!("the bot: improve {}", template.function);

        let mut files = Vec::new();
        let mut add = |name, text, purpose: &str| {
            files.push(StarterFile { name, text, purpose: purpose.into() });
        };
        add(template.bot_name, select_lines(template.bot, setup), &bot_purpose);
        add(template.position_name, position, "legal moves, making a move, and the winner");
        if let Some(manifest) = template.cargo_manifest {
            add("Cargo.toml", manifest.into(), "the package, with no dependencies");
        }
        add("noughts.toml", terms_file(game), "the game, and the limits on time and memory");
        add("README.md", readme(&template, setup), "the rules, the protocol, and what to do next");
        if let Some(pattern) = template.build_output {
            add(".gitignore", format!("{pattern}\n"), "keeps build output out of git");
        }
        files
    }

    fn template(self) -> Template {
        match self {
            Starter::Python => Template {
                bot_name: "bot.py",
                bot: include_str!("../../starters/python/bot.py"),
                position_name: "position.py",
                position: include_str!("../../starters/python/position.py"),
                ultimate_position: include_str!("../../starters/python/ultimate/position.py"),
                function: "choose_move",
                run: "python3 bot.py",
                build_output: Some("__pycache__/"),
                cargo_manifest: None,
            },
            Starter::Java => Template {
                bot_name: "Bot.java",
                bot: include_str!("../../starters/java/Bot.java"),
                position_name: "Position.java",
                position: include_str!("../../starters/java/Position.java"),
                ultimate_position: include_str!("../../starters/java/ultimate/Position.java"),
                function: "chooseMove",
                run: "javac *.java && java Bot",
                build_output: Some("*.class"),
                cargo_manifest: None,
            },
            Starter::Cpp => Template {
                bot_name: "bot.cpp",
                bot: include_str!("../../starters/cpp/bot.cpp"),
                position_name: "position.hpp",
                position: include_str!("../../starters/cpp/position.hpp"),
                ultimate_position: include_str!("../../starters/cpp/ultimate/position.hpp"),
                function: "choose_move",
                run: "c++ -g -std=c++17 -o bot *.cpp && ./bot",
                build_output: Some("/bot"),
                cargo_manifest: None,
            },
            Starter::Javascript => Template {
                bot_name: "bot.js",
                bot: include_str!("../../starters/javascript/bot.js"),
                position_name: "position.js",
                position: include_str!("../../starters/javascript/position.js"),
                ultimate_position: include_str!("../../starters/javascript/ultimate/position.js"),
                function: "chooseMove",
                run: "node bot.js",
                build_output: None,
                cargo_manifest: None,
            },
            Starter::Rust => Template {
                bot_name: "src/main.rs",
                bot: include_str!("../../starters/rust/src/main.rs"),
                position_name: "src/position.rs",
                position: include_str!("../../starters/rust/src/position.rs"),
                ultimate_position: include_str!("../../starters/rust/ultimate/position.rs"),
                function: "choose_move",
                run: "cargo run",
                build_output: Some("/target"),
                // Cargo would leave a directory with a file named Cargo.toml out of our package.
                cargo_manifest: Some(include_str!("../../starters/rust/Cargo.toml.in")),
            },
        }
    }
}

/// Writes `files` into `directory`, which may exist. If any of their names is taken, it writes nothing.
pub fn write(files: &[StarterFile], directory: &Path) -> anyhow::Result<()> {
    let mut taken = Vec::new();
    for file in files {
        let path = directory.join(file.name);
        // A link takes up its name even if it leads nowhere.
        match path.symlink_metadata() {
            Ok(_) => taken.push(path.display().to_string()),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(cannot_write(&path, &error)),
        }
    }
    match &taken[..] {
        [] => {}
        [path] => bail!(
            "{path} already exists, so nothing was written. Rename it, or choose another directory"
        ),
        paths => bail!(
            "{} already exist, so nothing was written. Rename them, or choose another directory",
            paths.join(", ")
        ),
    }

    for file in files {
        let path = directory.join(file.name);
        fs::create_dir_all(path.parent().unwrap_or(directory))
            .and_then(|()| File::create_new(&path))
            .and_then(|mut created| created.write_all(file.text.as_bytes()))
            .map_err(|error| cannot_write(&path, &error))?;
    }
    Ok(())
}

/// The error for a file of a new bot that cannot be written, with the remedy for its cause.
fn cannot_write(path: &Path, error: &std::io::Error) -> anyhow::Error {
    let why = match path.ancestors().skip(1).find(|parent| parent.is_file()) {
        Some(file) => format!(
            "{} is a file, not a directory. Rename that file, or choose another directory",
            file.display()
        ),
        None => format!("{error}. Choose a directory that you can create and write to"),
    };
    anyhow!("cannot write {}: {why}", path.display())
}

/// The lines of `source` that belong to this game. The module's documentation lists the comments that choose them.
fn select_lines(source: &str, setup: Setup) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut is_skipping = false;
    for line in source.lines() {
        let code = line.trim_start();
        let comment = code.strip_prefix("// ").or(code.strip_prefix("# ")).unwrap_or_default();
        if comment == "begin tiebreak" {
            is_skipping = !setup.has_boards_tiebreak();
        } else if comment == "end tiebreak" {
            is_skipping = false;
        } else if let Some((name, replacement)) = comment.split_once(": ")
            && let Ok(ruleset) = name.parse::<Ruleset>()
        {
            if ruleset == setup.ruleset()
                && let Some(above) = lines.last_mut()
            {
                let indent = above.len() - above.trim_start().len();
                above.replace_range(indent.., replacement);
            }
        } else if !is_skipping {
            lines.push(line.into());
        }
    }
    lines.join("\n") + "\n"
}

/// Puts this game's values into the constants of a position's `source`.
fn set_constants(source: &str, setup: Setup) -> String {
    let mut source = source.to_string();
    for game in ["size=3x3 k=3 rules=standard", "size=9x9 k=3 rules=ultimate tiebreak=boards"] {
        source = source.replace(game, &setup.to_string());
    }
    let size = setup.size();
    for (name, value) in [("ROWS", size.rows()), ("COLS", size.cols()), ("K", setup.k())] {
        for declaration in [format!("{name} = "), format!("{name}: usize = ")] {
            source = source.replace(&format!("{declaration}3"), &format!("{declaration}{value}"));
        }
    }
    source
}

fn readme(template: &Template, setup: Setup) -> String {
    include_str!("../../starters/README.md.in")
        .replace("{function}", template.function)
        .replace("{bot}", template.bot_name)
        .replace("{position}", template.position_name)
        .replace("{run}", &template.run.replace("python3", crate::sys::PYTHON))
        .replace("{copy}", crate::sys::COPY_TO_OLD)
        .replace("{game}", &setup.to_string())
        .replace("{rules}", &rules_in_words(setup))
}

fn rules_in_words(setup: Setup) -> String {
    let (rows, cols, k) = (setup.size().rows(), setup.size().cols(), setup.k());
    let aim = match setup.ruleset() {
        Ruleset::Standard => format!("{k} or more marks in a row wins."),
        Ruleset::Exact => format!("exactly {k} marks in a row wins. A longer line does not count."),
        Ruleset::Misere => format!("{k} or more marks in a row loses."),
        Ruleset::Ultimate => return ultimate_in_words(setup),
    };
    format!(
        "The board has {rows} rows and {cols} columns. X moves first, and each move takes a free cell.\n\
         The first player to get {aim}\n\
         A line runs across, down or diagonally. A full board with no line is a draw."
    )
}

fn ultimate_in_words(setup: Setup) -> String {
    let without_line = if setup.has_boards_tiebreak() {
        "whoever has won more small boards wins. Equal numbers are a draw"
    } else {
        "the game is a draw"
    };
    format!(
        "The 9x9 board is made of nine small 3x3 boards. X moves first.\n\
         Three marks in a row win a small board, and three small boards in a row win the game.\n\
         Your move's place in its small board picks the small board in which your opponent must move.\n\
         A won or full small board is closed. A player who is sent there may move in any open small board.\n\
         If all the small boards close with no line, {without_line}."
    )
}

/// The text of `noughts.toml`.
fn terms_file(game: &GameOptions) -> String {
    let (setup, size) = (game.setup, game.setup.size());
    let mut lines = vec![
        "# noughts reads this file when it runs a bot here. A flag overrides the key with the same name."
            .into(),
        String::new(),
        "# The bot's code is written for this game. For another game, run noughts new again."
            .into(),
        format!("rules = \"{}\"", setup.ruleset()),
    ];
    if setup.ruleset().only_setup().is_none() {
        if size.rows() == size.cols() {
            lines.push(format!("size = {}", size.rows()));
        } else {
            lines.push(format!("size = \"{size}\"  # rows x columns"));
        }
        lines.push(format!("k = {}  # marks in a row that make a line", setup.k()));
    }
    if setup.has_boards_tiebreak() {
        lines.push(
            "tiebreak = \"boards\"  # if nobody gets a line, whoever won more small boards wins"
                .into(),
        );
    }
    if !game.opening.is_empty() {
        let moves = CellList(&game.opening);
        lines.push(format!("opening = \"{moves}\"  # moves that are made first"));
    }

    lines.push(String::new());
    if game.turn.is_some() || game.clock.is_none() {
        let seconds = game.turn.map_or(1.0, |turn| turn.as_secs_f64());
        lines.push(format!("turn = {seconds}  # seconds for each move"));
    }
    if let Some(clock) = game.clock {
        lines.push(format!("clock = \"{clock}\"  # seconds for the game + seconds added per move"));
    }
    if let Some(warmup) = game.warmup {
        let seconds = warmup.as_secs_f64();
        lines.push(format!("warmup = {seconds}  # extra seconds for the first move"));
    }
    if game.strict {
        lines.push("strict = true  # the first illegal move loses".into());
    }
    lines.push("memory = 512  # megabytes".into());
    lines.join("\n") + GRADING_EXAMPLE
}

const GRADING_EXAMPLE: &str = r#"

# With this table, noughts check also shows a mark: the points of each requirement that is met.
# [grading]
# games = 100  # by default, until each requirement is decided
# marks = { "easy>=70%" = 60, "medium>=50%" = 40 }
"#;
