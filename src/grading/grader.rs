//! Builds and checks submissions, several at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::anyhow;
use tokio_util::sync::CancellationToken;

use super::grade::{Grade, GradingTerms};
use super::hand_in::{HandIn, Submission};
use crate::check::{self, CheckConfig, CheckReport, Grading};
use crate::failure::FailureKind;
use crate::model::notation::CellList;
use crate::program::{Program, Stderr};
use crate::project::{Digester, LocalBuild, Recipe};
use crate::server::block_on;
use crate::sys;
use crate::terms::{OpeningSource, Terms};

/// How every submission is graded.
pub struct Grader {
    pub terms: Terms,
    pub grading: Grading,
    /// The dialect, the limits and the sandbox of every bot. Its command is empty.
    pub program: Program,
    pub recipe: Option<Recipe>,
    pub build_time: Duration,
    /// How many submissions are graded at once.
    pub concurrency: usize,
}

impl Grader {
    /// Grades the hand-ins until `stop`. `record` is given each one's number and grade, and what
    /// the check has found in words. A submission that is interrupted is not recorded.
    pub(super) fn grade_all(
        &self,
        hand_ins: &[(usize, &HandIn)],
        stop: &CancellationToken,
        mut record: impl FnMut(usize, Grade, String) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let _orphans = sys::Subreaper::start();
        let (next, stop) = (&AtomicUsize::new(0), &stop.child_token());
        let (sender, graded) = mpsc::sync_channel(0);
        thread::scope(|scope| {
            // After an error, the workers must end before the scope can.
            let (graded, _stop) = (graded, stop.clone().drop_guard());
            for core in 0..self.concurrency.min(hand_ins.len()) {
                let sender = sender.clone();
                // Each bot has a thread, so that no other bot's review or build holds up its clock.
                thread::Builder::new()
                    .name("grader".into())
                    .spawn_scoped(scope, move || {
                        while let Some(&(number, hand_in)) =
                            hand_ins.get(next.fetch_add(1, Ordering::Relaxed))
                            && let Some(outcome) = self.grade(hand_in, core, stop)
                            && sender.send((number, outcome)).is_ok()
                        {}
                    })
                    .map_err(|error| {
                        anyhow!(
                            "cannot start a thread for grading: {error}. Try a lower --concurrency"
                        )
                    })?;
            }
            drop(sender);
            graded
                .iter()
                .try_for_each(|(number, (grade, findings))| record(number, grade, findings))
        })
    }

    fn grade(
        &self,
        hand_in: &HandIn,
        core: usize,
        stop: &CancellationToken,
    ) -> Option<(Grade, String)> {
        if stop.is_cancelled() {
            return None;
        }
        let submission = hand_in.open(self.recipe.as_ref());
        let mut grade = Grade::of_files(&hand_in.students, &submission);
        let mut findings = String::new();
        if grade.failure.is_none() {
            let checked = block_on(stop.run_until_cancelled(self.check(&submission, core)));
            match checked.unwrap_or_else(|error| Some(Err(error.into())))? {
                Ok(report) => {
                    grade = Grade::of_check(&hand_in.students, &submission, &report);
                    findings = report.findings().to_string();
                }
                Err(error) => grade.failure = Some(FailureKind::Machine.with(format!("{error:#}"))),
            }
        }
        Some((Grade { terms: self.grading_terms(), ..grade }, findings))
    }

    async fn check(&self, submission: &Submission, core: usize) -> anyhow::Result<CheckReport> {
        let mut program = Program { stderr: Stderr::bounded(None, 0), ..self.program.clone() };
        let build = LocalBuild::of(&submission.project, &mut program, self.build_time).await?;
        check::run(self.check_config(program, core), Some(&build)).await
    }

    /// The check that a student's own `noughts check` makes, without the games that earn no mark.
    pub fn check_config(&self, program: Program, core: usize) -> CheckConfig {
        CheckConfig {
            program,
            terms: self.terms.clone(),
            is_graded: true,
            core,
            is_only_for_marks: true,
            time: check::USUAL_TIME,
            games: self.grading.games,
            requirements: Vec::new(),
            marks: self.grading.marks.clone(),
            show_progress: Box::new(drop),
        }
    }

    /// The settings that all the marks of a results directory must share.
    pub(super) fn grading_terms(&self) -> GradingTerms {
        let Terms { game, start_time, max_memory_mb, is_lenient, openings, forces_openings, seed } =
            &self.terms;
        let openings = match openings {
            OpeningSource::Seeded(_) => "seeded".into(),
            OpeningSource::Even(_) => "even".into(),
            OpeningSource::Listed(listed) => {
                let mut digester = Digester::default();
                listed
                    .iter()
                    .for_each(|moves| digester.add(CellList(moves).to_string().as_bytes()));
                format!("the list {}", &digester.finish()[..8])
            }
        };
        let mut marks: Vec<_> =
            self.grading.marks.iter().map(|(it, points)| format!("{points} for {it}")).collect();
        marks.sort();
        let settings = [
            ("game", game.to_string()),
            ("start-time", start_time.as_secs_f64().to_string()),
            ("memory", max_memory_mb.unwrap_or_default().to_string()),
            ("lenient", is_lenient.to_string()),
            ("dialect", format!("{:?}", self.program.dialect).to_lowercase()),
            ("openings", openings),
            ("force-openings", forces_openings.to_string()),
            ("seed", seed.to_string()),
            ("games", self.grading.games.map_or("until decided".into(), |games| games.to_string())),
            ("marks", marks.join(" and ")),
        ];
        settings.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }
}
