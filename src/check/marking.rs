//! The mark that a program has earned under `[grading]`.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Each requirement of `[grading]`, and how it came out.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Marking(pub Vec<MarkedRequirement>);

/// A requirement of `[grading]`, and whether it has earned its points.
#[derive(Clone, Serialize, Deserialize)]
pub struct MarkedRequirement {
    pub requirement: String,
    pub points: f64,
    pub met: bool,
    /// Whether a second run might give the other verdict.
    pub borderline: bool,
    /// What decided it, in words.
    pub reason: String,
}

impl Marking {
    /// The points of the requirements that are met.
    pub fn earned(&self) -> f64 {
        sum(self.0.iter().map(MarkedRequirement::earned))
    }

    /// The points of all the requirements.
    pub fn most(&self) -> f64 {
        sum(self.0.iter().map(|it| it.points))
    }
}

impl MarkedRequirement {
    /// The requirement's points if it is met, and otherwise 0.
    pub fn earned(&self) -> f64 {
        if self.met { self.points } else { 0.0 }
    }
}

/// Sums of points such as 0.1 and 0.2 are shown without the error of binary fractions.
fn sum(points: impl Iterator<Item = f64>) -> f64 {
    (points.fold(0.0, |sum, more| sum + more) * 1e6).round() / 1e6
}

impl fmt::Display for Marking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Mark: {} of {}", self.earned(), self.most())?;
        for mark in &self.0 {
            let MarkedRequirement { requirement, points, reason, .. } = mark;
            let doubt = if mark.borderline { ", which is borderline" } else { "" };
            writeln!(f, "  {} of {points} for {requirement}: {reason}{doubt}", mark.earned())?;
        }
        Ok(())
    }
}
