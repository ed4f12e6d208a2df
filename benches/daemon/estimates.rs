//! Whether the scores of a review come true, in games of `hard` against itself.

use serde_json::Value;
use tempfile::TempDir;

use crate::process::noughts;

const GAMES: usize = 300;
const BINS: usize = 11;

pub fn against_results() {
    for game in ["--rules ultimate", "--size 15 --even-openings"] {
        let folder = TempDir::new().unwrap();
        let mut playing =
            noughts(&format!("match hard hard --think 0.01 --games {GAMES} {game} --out"));
        assert!(playing.arg(folder.path()).output().unwrap().status.success());

        // For each tenth: how many positions, the sum of their estimates, and that of their results.
        let mut bins = [[0.0; 3]; BINS];
        for line in std::fs::read_to_string(folder.path().join("games.jsonl")).unwrap().lines() {
            let played: Value = serde_json::from_str(line).unwrap();
            let mut reviewing = noughts(&format!(
                "review {} --think 0.01 --json --db",
                played["game"].as_str().unwrap()
            ));
            let review: Value =
                serde_json::from_slice(&reviewing.arg(folder.path()).output().unwrap().stdout)
                    .unwrap();
            for row in review["moves"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|row| row["score_proven"] == false)
            {
                let score = row["score"].as_f64().unwrap();
                let result = if played["result"] == "DRAW" {
                    0.5
                } else {
                    f64::from(played["result"] == row["mark"])
                };
                let [count, given, scored] = &mut bins[(score * 10.0).round() as usize];
                (*count, *given, *scored) = (*count + 1.0, *given + score, *scored + result);
            }
        }
        println!("{game}");
        for [count, given, scored] in bins {
            println!(
                "  given {:.2}, scored {:.2}, over {count} positions",
                given / count,
                scored / count
            );
        }
    }
}
