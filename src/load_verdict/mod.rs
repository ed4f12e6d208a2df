//! Whether one or more runs pass: their medians, against the requirements and a baseline.

mod baseline;
mod chart;
pub mod page;
mod requirement;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

pub use self::baseline::Baseline;
use self::baseline::{Comparison, Range, Trend};
pub use self::requirement::{Threshold, parse_latency};
use crate::load::{Figure, LoadReport};

const INTERRUPTED: &str = "the test was interrupted";

/// The conditions that a test must meet in order to pass.
pub struct Gate {
    pub requirements: Vec<Threshold>,
    pub baseline: Option<Baseline>,
    pub tolerance: Option<f64>,
    /// Whether an interrupted test fails.
    pub needs_whole_test: bool,
}

/// The runs of one test, as a gate has judged them.
pub struct LoadVerdict<'a> {
    pub(super) gate: &'a Gate,
    pub(super) runs: Vec<LoadReport>,
    pub(super) figures: BTreeMap<Figure, Range>,
    pub(super) requirements: Vec<Judged>,
    pub(super) comparisons: BTreeMap<Figure, Comparison>,
    /// The settings that differ between the baseline and this test.
    pub(super) differences: Vec<String>,
    is_interrupted: bool,
}

/// A requirement, and how the test did.
#[derive(Serialize)]
pub struct Judged {
    require: String,
    figure: Figure,
    value: Option<f64>,
    pub met: bool,
}

impl Judged {
    /// How the test did, in words.
    pub fn sentence(&self) -> String {
        let Judged { require, figure, value, met } = self;
        let verb = if *met { "meets" } else { "misses" };
        match value {
            Some(value) => format!("{figure} is {}, which {verb} {require}", figure.show(*value)),
            None => format!("{figure} has no samples, which {verb} {require}"),
        }
    }
}

/// A figure over `runs`, if each of them has it.
fn range(runs: &[LoadReport], figure: Figure) -> Option<Range> {
    runs.iter().map(|run| run.figure(figure)).collect::<Option<_>>().map(Range::of)
}

impl Gate {
    /// Judges the runs of one test. `runs` must not be empty.
    pub fn judge(&self, runs: Vec<LoadReport>, is_interrupted: bool) -> LoadVerdict<'_> {
        let judge = |requirement: &Threshold| {
            let value = range(&runs, requirement.figure).map(|range| range.median);
            let met = value.is_some_and(|value| requirement.is_met_by(value));
            Judged { require: requirement.to_string(), figure: requirement.figure, value, met }
        };
        let requirements = self.requirements.iter().map(judge).collect();

        let operations = runs.iter().flat_map(|run| run.operations.keys().copied());
        let operations = operations.chain(self.baseline.iter().flat_map(Baseline::operations));
        let all: BTreeSet<_> = operations.flat_map(Figure::of_row).chain(Figure::ALWAYS).collect();
        let with_range = |&figure: &Figure| {
            let nothing = Figure::ALWAYS.contains(&figure).then(|| Range::of(vec![0.0]));
            Some((figure, range(&runs, figure).or(nothing)?))
        };
        let figures: BTreeMap<_, _> = all.iter().filter_map(with_range).collect();

        let (mut comparisons, mut differences) = (BTreeMap::new(), Vec::new());
        if let Some(baseline) = &self.baseline {
            for figure in all {
                let now = figures.get(&figure).copied();
                comparisons.insert(figure, baseline.compare(figure, now, self.tolerance));
            }
            comparisons.retain(|_, it: &mut Comparison| it.baseline.or(it.now).is_some());
            differences = baseline.differences(&json!(runs[0]));
        }
        LoadVerdict {
            gate: self,
            runs,
            figures,
            requirements,
            comparisons,
            differences,
            is_interrupted,
        }
    }
}

impl LoadVerdict<'_> {
    /// Whether nothing failed.
    pub fn has_passed(&self) -> bool {
        self.failures().is_empty()
    }

    /// The verdict in one line.
    pub fn summary(&self) -> String {
        let (failures, caveats) = (self.failures(), self.caveats());
        match (failures.is_empty(), caveats.is_empty()) {
            (true, true) => "PASSED".into(),
            (true, false) => format!("PASSED, but {}", caveats.join("; ")),
            (false, _) => format!("FAILED: {}", [failures, caveats].concat().join("; ")),
        }
    }

    /// The message for a `--rate` that was not kept, and whether at least half of the runs missed it.
    fn shortfall(&self) -> Option<(String, bool)> {
        let shortfalls: Vec<_> = self.runs.iter().filter_map(LoadReport::shortfall).collect();
        let words = match (shortfalls.first()?, self.runs.len()) {
            (first, 1) => first.clone(),
            (first, runs) => format!("in {} of {runs} runs, {first}", shortfalls.len()),
        };
        Some((words, 2 * shortfalls.len() >= self.runs.len()))
    }

    /// The problems that the verdict mentions although they do not fail the test.
    pub(super) fn caveats(&self) -> Vec<String> {
        let shortfall = self.shortfall().filter(|(_, fails)| !fails).map(|(words, _)| words);
        let is_cut_short = self.is_interrupted && !self.gate.needs_whole_test;
        shortfall.into_iter().chain(is_cut_short.then(|| INTERRUPTED.into())).collect()
    }

    /// Each reason why the test fails.
    pub(super) fn failures(&self) -> Vec<String> {
        let mut failures = Vec::new();
        if self.is_interrupted && self.gate.needs_whole_test {
            failures.push(INTERRUPTED.into());
        }
        match self.runs.iter().map(|run| run.fault_count).sum() {
            0 => {}
            1 => failures.push("1 fault".into()),
            count => failures.push(format!("{count} faults")),
        }
        failures.extend(self.shortfall().filter(|(_, fails)| *fails).map(|(words, _)| words));
        failures.extend(self.requirements.iter().filter(|it| !it.met).map(Judged::sentence));
        for (change, words) in [
            (Trend::Slower, "slower than the baseline"),
            (Trend::NotMeasured, "measured only in the baseline"),
        ] {
            let changed = self.comparisons.iter().filter(|(_, it)| it.verdict == change);
            for (figure, comparison) in changed {
                let [_, then, now, _] = comparison.cells(*figure);
                let values = comparison.now.map(|_| format!(" (now {now}, was {then})"));
                failures.push(format!("{figure} is {words}{}", values.unwrap_or_default()));
            }
        }
        if !self.differences.is_empty() {
            failures.push("the baseline was run with different settings".into());
        }
        failures
    }

    /// The run that is shown in full: the first with a fault, or else the one with the middle rate.
    pub(super) fn typical_run(&self) -> &LoadReport {
        let mut by_rate: Vec<_> = self.runs.iter().collect();
        by_rate.sort_by(|a, b| a.moves_per_second.total_cmp(&b.moves_per_second));
        self.runs.iter().find(|run| run.fault_count > 0).unwrap_or(by_rate[(by_rate.len() - 1) / 2])
    }
}

/// The fields of the typical run, with the medians in place of its own figures.
impl Serialize for LoadVerdict<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut report = json!(self.typical_run());
        for (figure, range) in &self.figures {
            for pointer in figure.pointers() {
                if let Some(value) = report.pointer_mut(&pointer) {
                    *value = json!(range.median);
                }
            }
        }
        report["passed"] = json!(self.has_passed());
        report["interrupted"] = json!(self.is_interrupted);
        report["failures"] = json!(self.failures());
        report["figures"] = json!(self.figures);
        report["requirements"] = json!(self.requirements);
        report["baseline"] = match self.comparisons.is_empty() {
            true => Value::Null,
            false => json!({ "figures": self.comparisons, "differences": self.differences }),
        };
        if self.runs.len() > 1 {
            report["runs"] = json!(self.runs);
        }
        report.serialize(serializer)
    }
}
