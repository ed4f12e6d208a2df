//! Whether one or more runs pass: their medians, against the requirements and a baseline.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantArray;

use super::baseline::{Baseline, Change, Comparison, Range};
use super::figure::{Figure, Requirement};
use super::report::Report;

const INTERRUPTED: &str = "it was interrupted";

/// What runs are held to.
pub struct Gate {
    pub requirements: Vec<Requirement>,
    pub baseline: Option<Baseline>,
    pub tolerance: Option<f64>,
    /// Whether it fails a test that was interrupted.
    pub needs_whole_test: bool,
}

pub struct Verdict {
    runs: Vec<Report>,
    figures: BTreeMap<Figure, Range>,
    requirements: Vec<Judged>,
    comparisons: BTreeMap<Figure, Comparison>,
    /// How the baseline's run was set up otherwise.
    differences: Vec<String>,
    is_interrupted: bool,
    needs_whole_test: bool,
}

#[derive(Serialize)]
struct Judged {
    require: String,
    figure: Figure,
    value: f64,
    met: bool,
}

impl Gate {
    /// There must be a run.
    pub fn judge(&self, runs: Vec<Report>, is_interrupted: bool) -> Verdict {
        let range = |&figure: &Figure| {
            (figure, Range::of(runs.iter().map(|run| run.figure(figure)).collect()))
        };
        let figures: BTreeMap<_, _> = Figure::VARIANTS.iter().map(range).collect();
        let judge = |requirement: &Requirement| {
            let (figure, value) = (requirement.figure, figures[&requirement.figure].median);
            Judged {
                require: requirement.to_string(),
                figure,
                value,
                met: requirement.is_met_by(value),
            }
        };
        let requirements = self.requirements.iter().map(judge).collect();

        let (mut comparisons, mut differences) = (BTreeMap::new(), Vec::new());
        if let Some(baseline) = &self.baseline {
            for (&figure, &now) in &figures {
                comparisons.insert(figure, baseline.compare(figure, now, self.tolerance));
            }
            differences = baseline.differences(&json!(runs[0]));
        }
        let needs_whole_test = self.needs_whole_test;
        Verdict {
            runs,
            figures,
            requirements,
            comparisons,
            differences,
            is_interrupted,
            needs_whole_test,
        }
    }
}

impl Verdict {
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

    /// What fails nothing, and must not be overlooked.
    fn caveats(&self) -> Vec<String> {
        let shortfalls: Vec<_> = self.runs.iter().filter_map(Report::shortfall).collect();
        let shortfall = shortfalls.first().map(|first| match self.runs.len() {
            1 => first.clone(),
            runs => format!("in {} of {runs} runs {first}", shortfalls.len()),
        });
        let others = [
            (self.is_interrupted && !self.needs_whole_test, INTERRUPTED),
            (!self.differences.is_empty(), "the baseline is of another test"),
        ];
        let others = others.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| words.into());
        shortfall.into_iter().chain(others).collect()
    }

    fn failures(&self) -> Vec<String> {
        let mut failures = Vec::new();
        if self.is_interrupted && self.needs_whole_test {
            failures.push(INTERRUPTED.into());
        }
        match self.runs.iter().map(Report::fault_count).sum() {
            0 => {}
            1 => failures.push("1 fault".into()),
            count => failures.push(format!("{count} faults")),
        }
        for Judged { require, figure, value, .. } in
            self.requirements.iter().filter(|judged| !judged.met)
        {
            failures.push(format!("{figure} is {}, which misses {require}", figure.show(*value)));
        }
        for (figure, _) in self.comparisons.iter().filter(|(_, it)| it.verdict == Change::Slower) {
            failures.push(format!("{figure} is slower than the baseline"));
        }
        failures
    }

    /// The one that is shown in full: the first with a fault, or else the one with the middle rate.
    fn typical_run(&self) -> &Report {
        let mut by_rate: Vec<_> = self.runs.iter().collect();
        by_rate.sort_by(|a, b| a.figure(Figure::Rate).total_cmp(&b.figure(Figure::Rate)));
        self.runs
            .iter()
            .find(|run| run.fault_count() > 0)
            .unwrap_or(by_rate[(by_rate.len() - 1) / 2])
    }

    fn write_ranges(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nThat was one of {} runs. Over all of them:", self.runs.len())?;
        writeln!(f, "  {:12}{:>17}{:>17}{:>17}  spread", "", "median", "lowest", "highest")?;
        for (figure, &Range { median, min, max }) in &self.figures {
            let spread = 100.0 * (max - min) / median.max(f64::MIN_POSITIVE);
            let [median, min, max] = [median, min, max].map(|value| figure.show(value));
            writeln!(f, "  {:12}{median:>17}{min:>17}{max:>17}{spread:>7.0}%", figure.to_string())?;
        }
        Ok(())
    }

    fn write_comparisons(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n  {:12}{:>17}{:>17}", "", "baseline", "now")?;
        for (figure, Comparison { baseline, now, verdict }) in &self.comparisons {
            let [baseline, now] = [baseline, now].map(|value| figure.show(*value));
            writeln!(f, "  {:12}{baseline:>17}{now:>17}  {verdict}", figure.to_string())?;
        }
        for difference in &self.differences {
            writeln!(f, "The baseline is of another test: {difference}.")?;
        }
        Ok(())
    }
}

/// The fields of the typical run, with the medians in place of its own figures.
impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut report = json!(self.typical_run());
        for (figure, range) in &self.figures {
            if let Some(value) = report.pointer_mut(figure.pointer()) {
                *value = json!(range.median);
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

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.typical_run().fmt(f)?;
        if self.runs.len() > 1 {
            self.write_ranges(f)?;
        }
        if !self.comparisons.is_empty() {
            self.write_comparisons(f)?;
        }
        for Judged { require, figure, value, .. } in
            self.requirements.iter().filter(|judged| judged.met)
        {
            writeln!(f, "{figure} is {}, which meets {require}", figure.show(*value))?;
        }

        writeln!(f, "{}", self.summary())
    }
}
