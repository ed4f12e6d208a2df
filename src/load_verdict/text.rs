//! A verdict in words.

use std::fmt::{self, Formatter};

use super::LoadVerdict;
use super::baseline::{Comparison, Range};
use crate::load::Figure;

impl Comparison {
    /// The figure's row in the table of comparisons. A value that is missing is a dash.
    pub(super) fn cells(&self, figure: Figure) -> [String; 4] {
        let show = |value: Option<f64>| value.map_or("-".into(), |value| figure.show(value));
        [figure.to_string(), show(self.baseline), show(self.now), self.verdict.to_string()]
    }
}

impl fmt::Display for LoadVerdict<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.typical_run().fmt(f)?;
        if self.runs.len() > 1 {
            self.write_ranges(f)?;
        }
        if !self.comparisons.is_empty() {
            self.write_comparisons(f)?;
        }
        for judged in self.requirements.iter().filter(|judged| judged.met) {
            writeln!(f, "{}", judged.sentence())?;
        }
        writeln!(f, "{}", self.summary())
    }
}

impl LoadVerdict<'_> {
    fn write_ranges(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "\nThe report above shows one of the runs. The verdict uses the medians of all {} runs:",
            self.runs.len()
        )?;
        writeln!(f, "  {:14}{:>19}{:>19}{:>19}  spread", "", "median", "lowest", "highest")?;
        for (figure, &Range { median, min, max }) in &self.figures {
            let spread = 100.0 * (max - min) / median.max(f64::MIN_POSITIVE);
            let [median, min, max] = [median, min, max].map(|value| figure.show(value));
            writeln!(f, "  {figure:14}{median:>19}{min:>19}{max:>19}{spread:>7.0}%")?;
        }
        Ok(())
    }

    fn write_comparisons(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n  {:14}{:>19}{:>19}", "", "baseline", "now")?;
        for (&figure, comparison) in &self.comparisons {
            let [figure, baseline, now, verdict] = comparison.cells(figure);
            writeln!(f, "  {figure:14}{baseline:>19}{now:>19}  {verdict}")?;
        }
        for difference in &self.differences {
            writeln!(f, "The baseline was run with different settings: {difference}.")?;
        }
        Ok(())
    }
}
