//! Tournaments and matches among the programs of `programs/`.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{noughts, program_words, run};

pub fn command_of(program: &str) -> String {
    shell_words::join(program_words(program))
}

pub fn tournament(flags: &str, bots: &[(&str, &str)]) -> Command {
    let mut command = noughts(&format!("tournament {flags}"));
    command
        .args(bots.iter().map(|(name, program)| format!("--bot={name}={}", command_of(program))));
    command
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
