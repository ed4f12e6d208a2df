//! The `results.json` that Gradescope's autograder expects.

use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow};
use serde_json::json;

use crate::check::CheckReport;

/// Writes the mark of a check, with its report as the feedback.
pub fn write_gradescope(path: &Path, report: &CheckReport) -> anyhow::Result<()> {
    let score = report.mark.with_context(|| {
        format!(
            "{} was not written, because a fault of this machine prevented grading. Fix the fault, then run the check again",
            path.display()
        )
    })?;
    let tests = report.marks.0.iter().map(|mark| {
        json!({
            "name": mark.requirement,
            "score": mark.earned(),
            "max_score": mark.points,
            "status": if mark.met { "passed" } else { "failed" },
            "output": mark.reason,
            "output_format": "text",
        })
    });
    let source = report.source.as_ref().map(|layout| format!("The bot {layout}\n\n"));
    let results = json!({
        "score": score,
        "output": format!("{}{report}", source.unwrap_or_default()),
        // Otherwise Gradescope would read what the bot has printed as HTML.
        "output_format": "text",
        "tests": Vec::from_iter(tests),
    });
    let write = || {
        // If the directory cannot be made, the write gives the better reason.
        let _ = fs::create_dir_all(path.parent().unwrap_or(path));
        fs::write(path, format!("{results:#}\n"))
    };
    write().map_err(|error| {
        anyhow!(
            "cannot write {}: {error}. Give --gradescope the path of a file that you can write",
            path.display()
        )
    })
}
