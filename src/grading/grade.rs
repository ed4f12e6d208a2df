//! What has been found out about one submission.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::hand_in::Submission;
use crate::check::{CheckReport, Marking};
use crate::failure::Failure;
use crate::project::files::is_archive;
use crate::project::{CodeDigest, Layout};
use crate::runner::Student;

/// The settings that a mark depends on, by their keys in the terms file.
pub type GradingTerms = BTreeMap<String, String>;

/// One submission's grade, as a results directory stores it. Until the bot has been run, the grade
/// holds only what the files show.
#[derive(Clone, Serialize, Deserialize)]
pub struct Grade {
    pub students: Vec<Student>,
    /// The digest of all the files, by which a change is noticed.
    pub digest: String,
    /// The digest of the code that runs, by which identical programs are noticed.
    pub code_digest: Option<CodeDigest>,
    pub layout: Layout,
    pub notes: Vec<String>,
    /// Why nothing can be run, or else the first rule that the bot broke.
    pub failure: Option<Failure>,
    /// `None` unless the bot has been run.
    pub marking: Option<Marking>,
    /// The share of the points against each level, from 0 to 1. It is rounded down, so that a miss
    /// never reads as the required score.
    pub scores: BTreeMap<String, f64>,
    pub forfeits: u32,
    pub terms: GradingTerms,
}

impl Grade {
    /// What the files show, with nothing built or run.
    pub(super) fn of_files(students: &[Student], submission: &Submission) -> Grade {
        let failure = submission.project.failure();
        let layout = submission.project.likely_layout().filter(|_| failure.is_none());
        Grade { failure, ..Grade::of_layout(students, submission, layout) }
    }

    /// What a check has found.
    pub(super) fn of_check(
        students: &[Student],
        submission: &Submission,
        report: &CheckReport,
    ) -> Grade {
        let has_run = report.source.is_some() && report.mark.is_some();
        let mut grade = Grade::of_layout(students, submission, report.source.clone());
        grade.failure = report.failure().cloned();
        grade.marking = has_run.then(|| report.marks.clone());
        for (level, score, forfeits) in report.scores().filter(|_| has_run) {
            let share = score.points() / f64::from(score.games().max(1));
            grade.scores.insert(level.to_string(), (share * 1e4 + 1e-9).floor() / 1e4);
            grade.forfeits += forfeits;
        }
        grade
    }

    fn of_layout(students: &[Student], submission: &Submission, layout: Option<Layout>) -> Grade {
        let code_digest = layout.as_ref().map(|layout| submission.project.code_digest(layout));
        let mut layout = layout.unwrap_or_default();
        layout.unused.extend(submission.packed.iter().cloned());
        if layout.file.is_some() {
            layout.unused.extend(submission.project.misnamed_code());
        }
        Grade {
            students: students.into(),
            digest: submission.project.digest.clone(),
            code_digest,
            layout,
            notes: submission.notes.clone(),
            failure: None,
            marking: None,
            scores: BTreeMap::new(),
            forfeits: 0,
            terms: GradingTerms::new(),
        }
    }

    /// Whether the real bot may be in an archive that was not unpacked, since the file that ran
    /// failed before any game that counts for the mark.
    pub(super) fn may_have_missed_the_bot(&self) -> bool {
        let has_archive = self.layout.unused.iter().any(|name| is_archive(name.as_ref()));
        has_archive && self.marking.is_some() && self.failure.is_some() && self.scores.is_empty()
    }

    /// Whether this machine kept the submission from being graded.
    pub fn is_machines_fault(&self) -> bool {
        self.failure.as_ref().is_some_and(Failure::is_machines_fault)
    }
}

/// The key under which a results directory stores a submission.
pub fn key_of(students: &[Student]) -> String {
    let key =
        |Student { name, id }: &Student| format!("{name}/{}", id.as_deref().unwrap_or_default());
    students.iter().map(key).collect::<Vec<_>>().join("/")
}
