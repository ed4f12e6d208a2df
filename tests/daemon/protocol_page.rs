//! `protocol.md` against the command table and the daemon.

use std::collections::BTreeMap;

use noughts::model::Reason;
use noughts::protocol::{ErrorCode, Farewell, Verb};
use strum::VariantArray;

use crate::support::{Daemon, Wire};

const MANUAL: &str = include_str!("../../protocol.md");

/// The first cell of each row of the tables that have this heading over their first column.
fn first_cells(heading: &str) -> Vec<String> {
    let tables = MANUAL.split("\n\n").filter(|block| block.starts_with(&format!("| {heading} |")));
    let rows = tables.flat_map(|table| table.lines().skip(2));
    let mut cells: Vec<_> =
        rows.map(|row| row.split('`').nth(1).unwrap().replace("\\|", "|")).collect();
    cells.sort();
    cells
}

fn sorted(words: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    let mut words: Vec<_> = words.into_iter().map(|word| word.to_string()).collect();
    words.sort();
    words
}

#[test]
fn its_tables_list_exactly_what_there_is() {
    assert_eq!(first_cells("Command"), sorted(Verb::all().map(Verb::usage)));
    assert_eq!(first_cells("Error"), sorted(ErrorCode::VARIANTS));
    assert_eq!(first_cells("Reason"), sorted(Reason::VARIANTS));
    assert_eq!(first_cells("Goodbye"), sorted(Farewell::VARIANTS));
}

/// Words of the manual that stand for what differs from run to run, with what they were this time.
#[derive(Default)]
struct StandIns(BTreeMap<String, String>);

impl StandIns {
    fn fill(&self, line: &str) -> String {
        self.0.iter().fold(line.into(), |line: String, (shown, real)| line.replace(shown, real))
    }

    fn matches(&mut self, shown: &str, real: &str) -> bool {
        let words = |line: &str| line.split([' ', '=']).map(String::from).collect::<Vec<_>>();
        let (shown, real) = (words(shown), words(real));
        let pairs = shown.iter().zip(&real).zip([String::new()].into_iter().chain(shown.clone()));
        shown.len() == real.len()
            && pairs.into_iter().all(|((shown, real), before)| match before.as_str() {
                "ms" | "left" => real.parse::<u64>().is_ok(),
                "START" | "key" | "TOKEN" | "id" | "date" => {
                    self.0.entry(shown.clone()).or_insert(real.clone()) == real
                }
                _ => self.fill(shown) == *real,
            })
    }
}

#[test]
fn its_transcripts_replay() {
    let transcripts: Vec<_> = MANUAL
        .split("```transcript\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert!(transcripts.len() >= 3);
    for transcript in transcripts {
        let daemon = Daemon::start("");
        let (mut wires, mut stand_ins) = (BTreeMap::<&str, Wire>::new(), StandIns::default());
        for line in transcript.lines() {
            let (prefix, text) = line.split_once(' ').unwrap();
            let (who, direction) = prefix.split_at(prefix.len() - 1);
            let wire = wires.entry(who).or_insert_with(|| daemon.dial());
            match (direction, text.strip_prefix("... ")) {
                (">", _) => wire.send(&stand_ins.fill(text)),
                (_, after_gap) => {
                    let shown = after_gap.unwrap_or(text);
                    let real =
                        wire.until(after_gap.map_or("", |text| text.split(' ').next().unwrap()));
                    assert!(
                        stand_ins.matches(shown, &real),
                        "the manual has {shown:?}, the daemon {real:?}"
                    );
                }
            }
        }
    }
}
