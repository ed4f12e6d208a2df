//! Tournaments and matches among the programs of `programs/`.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{SHELL_BOT, noughts, program_words, run};

pub fn command_of(program: &str) -> String {
    shell_words::join(program_words(program))
}

pub fn tournament(flags: &str, bots: &[(&str, &str)]) -> Command {
    let mut command = noughts(&format!("tournament {flags}"));
    command
        .args(bots.iter().map(|(name, program)| format!("--bot={name}={}", command_of(program))));
    command
}

/// A tournament in `folder` among seven bots that choose alike in every run. Any `--bot` of the `flags` is first.
pub fn house_field(folder: &Path, flags: &str) -> Command {
    let mut command = noughts(&format!(
        "tournament {flags} --house random --house easy --house medium --house perfect"
    ));
    let bot = |name| format!("--bot={name}=sh -c {}", shell_words::quote(SHELL_BOT));
    command.args(["ann", "ben", "cy"].map(bot));
    command.current_dir(folder);
    command
}

/// The standings without their move times.
pub fn table_of(report: &Value) -> Value {
    let mut standings = report["standings"].clone();
    for row in standings.as_array_mut().unwrap() {
        row.as_object_mut().unwrap().retain(|key, _| !key.ends_with("move_ms"));
    }
    standings
}

/// The JSON that a command prints.
#[track_caller]
pub fn report_of(command: &mut Command) -> Value {
    let finished = run(command.arg("--json"), "");
    serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"))
}

pub fn row<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["standings"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

pub fn has_forfeits(report: &Value) -> bool {
    report["standings"]
        .as_array()
        .unwrap()
        .iter()
        .any(|row| row["forfeits"] != serde_json::json!({}))
}

pub fn games_in(folder: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(folder.join("games.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
