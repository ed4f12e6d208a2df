//! A class while it is being graded: who is in it, and how far each student's grade has come.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{bail, ensure};
use tokio_util::sync::CancellationToken;

use super::download::Download;
use super::grade::{Grade, key_of};
use super::grader::Grader;
use crate::lists::NameMapper;
use crate::lists::table_file::shown;
use crate::model::Name;
use crate::project::{Recipe, a_few};
use crate::runner::name_students;
use crate::sandbox::Launch;

/// Every submission of a download, and then any that only the results directory still has.
pub struct Class {
    pub download: Download,
    pub records: Vec<ClassRecord>,
    /// The words of the commands that build and run the submissions.
    tools: BTreeSet<String>,
}

/// One submission of a class.
pub struct ClassRecord {
    /// The name of each of its students in the results.
    pub names: Vec<Name>,
    pub grade: Grade,
    pub stage: GradeStage,
}

/// How a grade relates to the files that are in the download now.
#[derive(Clone, Copy, PartialEq)]
pub enum GradeStage {
    /// Only the files have been read.
    Listed,
    Graded,
    /// The files have changed since they were graded.
    Outdated,
    /// The download no longer has the submission.
    Withdrawn,
}

impl Class {
    /// Reads the files of every submission, and builds nothing. Only one submission is open at a time.
    pub fn list(
        download: Download,
        recipe: Option<&Recipe>,
        stop: &CancellationToken,
    ) -> anyhow::Result<Class> {
        let (mut records, mut tools) = (Vec::new(), BTreeSet::new());
        for hand_in in &download.hand_ins {
            ensure!(!stop.is_cancelled(), "interrupted");
            let submission = hand_in.open(recipe);
            tools.extend(submission.project.tools());
            let grade = Grade::of_files(&hand_in.students, &submission);
            records.push(ClassRecord { names: Vec::new(), grade, stage: GradeStage::Listed });
        }
        let mut class = Class { download, records, tools };
        class.give_names();
        Ok(class)
    }

    /// Describes the submissions to the sandbox, so that it shows the toolchains that they need.
    pub fn launch(&self) -> Launch {
        let build = Some(self.tools.iter().cloned().collect());
        Launch { name: "a submission".into(), command: Vec::new(), folder: None, build }
    }

    /// Takes the grades of an earlier run, which must have had the same terms.
    pub fn take_up(&mut self, stored: Vec<(String, Grade)>, grader: &Grader) -> anyhow::Result<()> {
        let terms = grader.grading_terms();
        for (key, earlier) in stored.iter().flat_map(|(_, grade)| &grade.terms) {
            if let Some(now) = terms.get(key).filter(|now| *now != earlier) {
                bail!(
                    "the marks in the results directory were given with {key} = {earlier}, but this run has {key} = {now}. \
                     Use the same terms, or name another directory with --out"
                );
            }
        }

        let mut stored = BTreeMap::from_iter(stored);
        for record in &mut self.records {
            let Some(earlier) = stored.remove(&key_of(&record.grade.students)) else { continue };
            if earlier.digest == record.grade.digest {
                // Two submissions with nothing to run have the same digest.
                if record.grade.failure.is_none() {
                    record.grade = Grade { notes: record.grade.notes.clone(), ..earlier };
                    record.stage = GradeStage::Graded;
                }
            } else if earlier.marking.is_some() {
                (record.grade, record.stage) = (earlier, GradeStage::Outdated);
            }
        }
        let withdrawn =
            |grade| ClassRecord { names: Vec::new(), grade, stage: GradeStage::Withdrawn };
        self.records.extend(stored.into_values().map(withdrawn));
        self.give_names();
        Ok(())
    }

    fn give_names(&mut self) {
        let students: Vec<_> = self.records.iter().flat_map(|it| &it.grade.students).collect();
        let mut names = name_students(&students, &mut NameMapper::default()).into_iter();
        for record in &mut self.records {
            record.names = names.by_ref().take(record.grade.students.len()).collect();
        }
    }

    /// Finds a student's submission by the `name`, `source_name` or `source_id` in `marks.csv`.
    pub fn find(&self, text: &str) -> anyhow::Result<usize> {
        let (text, spelled) = (text.trim().to_lowercase(), NameMapper::nearest(text));
        let (mut named, mut alike) = (BTreeSet::new(), BTreeSet::new());
        for (number, record) in self.records.iter().enumerate().take(self.download.hand_ins.len()) {
            for (name, student) in record.names.iter().zip(&record.grade.students) {
                let has_id = student.id.as_ref().is_some_and(|id| id.to_lowercase() == text);
                if name.as_str().eq_ignore_ascii_case(&text) {
                    named.insert(number);
                } else if has_id || student.name.to_lowercase() == text || *name == spelled {
                    alike.insert(number);
                }
            }
        }
        let found = Vec::from_iter(if named.is_empty() { alike } else { named });
        match found[..] {
            [only] => Ok(only),
            [] => bail!(
                "--only: the download has no student named {}. To see the names, use --list instead of --only",
                shown(&text)
            ),
            _ => {
                let names = found.iter().map(|&number| self.records[number].names[0].as_str());
                bail!(
                    "--only: {} matches several students: {}. Use one of these names",
                    shown(&text),
                    a_few(&Vec::from_iter(names))
                )
            }
        }
    }

    /// The numbers of the submissions that are new or have changed, or that could not be run before.
    pub fn ungraded(&self) -> Vec<usize> {
        let is_done =
            |it: &ClassRecord| it.stage == GradeStage::Graded && it.grade.marking.is_some();
        (0..self.download.hand_ins.len())
            .filter(|&number| !is_done(&self.records[number]))
            .collect()
    }

    /// Grades the submissions with these numbers until `stop`. `save` is given each record as soon
    /// as it has its grade, with what the check has found in words.
    pub fn grade(
        &mut self,
        numbers: &[usize],
        grader: &Grader,
        stop: &CancellationToken,
        mut save: impl FnMut(&ClassRecord, &str) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let hand_ins: Vec<_> =
            numbers.iter().map(|&it| (it, &self.download.hand_ins[it])).collect();
        grader.grade_all(&hand_ins, stop, |number, grade, findings| {
            let record = &mut self.records[number];
            (record.grade, record.stage) = (grade, GradeStage::Graded);
            save(record, &findings)
        })
    }
}
