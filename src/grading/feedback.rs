//! The feedback that explains a student's mark. The feedback never names another student.

use super::class::{ClassRecord, GradeStage};
use super::marks::MarkRow;
use crate::project::a_few;

/// The text for the student of `row`. `findings` is what the check of their bot has found, if it was checked.
pub fn feedback_for(row: &MarkRow, record: &ClassRecord, findings: &str) -> String {
    let grade = &record.grade;
    let mut text = format!("Feedback for {}\n\n", row.source_name);
    text += &match (&grade.marking, &grade.failure) {
        (Some(marking), _) if row.mark.is_some() => marking.to_string(),
        (Some(_), _) => "Your teacher will decide your mark, because the file that was run may not be the bot that you meant to submit.\n".into(),
        (None, Some(failure)) if !failure.is_machines_fault() => {
            format!("Your teacher will decide your mark, because your submission could not be run.\nReason: {failure}.\n")
        }
        (None, _) => return text + "Your bot has not been graded yet. This is not your fault.\n",
    };
    if record.stage == GradeStage::Outdated {
        text += "\nThis feedback is for an earlier submission. Your latest files have not been graded yet.\n";
    }
    if let Some(file) = &grade.layout.file {
        text += &format!("\nThe file that ran: {file}\n");
    }
    if !grade.layout.unused.is_empty() {
        text += &format!("Files that were not used: {}\n", a_few(&grade.layout.unused));
    }
    for note in &grade.notes {
        text += &format!("Note: {note}.\n");
    }
    if let Some(seed) = grade.terms.get("seed").filter(|_| grade.marking.is_some()) {
        text += &format!(
            "To play the same games, run this command with your teacher's noughts.toml: noughts check --seed {seed}\n"
        );
    }
    if !findings.is_empty() {
        text += &format!("\n{findings}");
    }
    text
}
