//! The table of marks: a row for each student, as text, JSON and CSV.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::{fmt, iter};

use serde::Serialize;

use super::class::{Class, ClassRecord, GradeStage};
use super::download::Ignored;
use super::layout::DownloadLayout;
use crate::model::{Level, Name};
use crate::project::a_few;
use crate::store::export::{as_text, csv_writer, io_error};

/// Without this, Excel does not read a CSV file as UTF-8.
const BOM: &str = "\u{feff}";
/// How many students with an identical program a note names.
const MAX_NAMED_TWINS: usize = 3;

/// The marks of a class.
#[derive(Serialize)]
pub struct MarkTable {
    pub layout: DownloadLayout,
    pub students: Vec<MarkRow>,
    ignored: Vec<Ignored>,
    /// The download's [title](super::Download::title).
    #[serde(skip)]
    pub title: String,
    /// The levels that the marks name.
    #[serde(skip)]
    levels: Vec<Level>,
    /// Whether nothing was meant to be built or run.
    #[serde(skip)]
    pub is_listing: bool,
}

/// One student's row.
#[derive(Serialize)]
pub struct MarkRow {
    pub name: Name,
    pub source_name: String,
    pub source_id: Option<String>,
    /// `None` if the teacher has to decide.
    pub mark: Option<f64>,
    pub late: Option<bool>,
    pub file: Option<String>,
    pub note: String,
    #[serde(flatten)]
    scores: BTreeMap<String, Option<f64>>,
    /// The number of the student's submission in the class.
    #[serde(skip)]
    pub record: usize,
}

impl MarkTable {
    /// The table of a class. A program with one of the `starters`' digests is what `noughts new` writes.
    pub fn new(
        class: &Class,
        levels: Vec<Level>,
        starters: &[String],
        is_listing: bool,
    ) -> MarkTable {
        let mut by_code: HashMap<&str, Vec<usize>> = HashMap::new();
        for (number, record) in class.records.iter().enumerate() {
            if let Some(digest) =
                record.grade.code_digest.as_ref().filter(|_| record.stage != GradeStage::Withdrawn)
            {
                by_code.entry(&digest.whole).or_default().push(number);
            }
        }

        let mut students = Vec::new();
        for (number, record) in class.records.iter().enumerate() {
            let (grade, digest) = (&record.grade, record.grade.code_digest.as_ref());
            let twins = digest.and_then(|it| by_code.get(&*it.whole));
            let twins = twins.filter(|_| record.stage != GradeStage::Withdrawn);
            let has_unused = !grade.layout.unused.is_empty();
            let likeness = if digest.is_some_and(|it| starters.contains(&it.bare)) {
                Some("the program is the unchanged starter bot".into())
            } else {
                let guess =
                    if has_unused { " and is probably the unchanged starter bot" } else { "" };
                twins.filter(|it| it.len() > 1).map(|it| identical_to(it, number, class) + guess)
            };
            let doubt = likeness.or(grade
                .may_have_missed_the_bot()
                .then(|| "the real bot may be in the unused archive".into()));
            let is_withheld = doubt.is_some() && has_unused;
            let doubt =
                doubt.map(|it| it + if has_unused { ", so you must decide the mark" } else { "" });
            let note = notes_on(record, doubt, is_withheld, is_listing).join("; ");
            let score =
                |level: &Level| (column_of(*level), grade.scores.get(&level.to_string()).copied());
            for (name, student) in iter::zip(&record.names, &grade.students) {
                students.push(MarkRow {
                    name: name.clone(),
                    source_name: student.name.clone(),
                    source_id: student.id.clone(),
                    mark: grade
                        .marking
                        .as_ref()
                        .filter(|_| !is_withheld)
                        .map(|marking| marking.earned()),
                    late: class.download.hand_ins.get(number).and_then(|hand_in| hand_in.is_late),
                    file: grade.layout.file.clone(),
                    note: note.clone(),
                    scores: levels.iter().map(score).collect(),
                    record: number,
                });
            }
        }
        let (layout, ignored) = (class.download.layout, class.download.ignored.clone());
        MarkTable {
            layout,
            students,
            ignored,
            title: class.download.title.clone(),
            levels,
            is_listing,
        }
    }

    /// Writes `marks.csv`.
    pub(super) fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(BOM.as_bytes())?;
        let levels: String =
            self.levels.iter().map(|&level| format!(",{}", column_of(level))).collect();
        let mut csv =
            csv_writer(out, &format!("name,source_name,source_id,mark,late,file,note{levels}"))?;
        for row in &self.students {
            let text = |text: Option<&str>| as_text(text.unwrap_or_default());
            let names = [Some(row.name.as_str()), Some(&row.source_name), row.source_id.as_deref()]
                .map(text);
            let words = [row.file.as_deref(), Some(&row.note)].map(text);
            let scores: Vec<_> =
                self.levels.iter().map(|&it| shown(row.scores[&column_of(it)])).collect();
            csv.serialize((names, shown(row.mark), row.late, words, scores)).map_err(io_error)?;
        }
        csv.flush()
    }
}

fn column_of(level: Level) -> String {
    format!("score_against_{level}")
}

fn shown(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn identical_to(twins: &[usize], own: usize, class: &Class) -> String {
    let others = twins.iter().filter(|&&number| number != own).take(MAX_NAMED_TWINS);
    let names: Vec<_> = others.map(|&number| class.records[number].names[0].as_str()).collect();
    let more = match twins.len() - 1 - names.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    format!("the program is identical to the program of {}{more}", names.join(", "))
}

/// What the teacher should know of a submission, the most important first.
fn notes_on(
    record: &ClassRecord,
    doubt: Option<String>,
    is_withheld: bool,
    is_listing: bool,
) -> Vec<String> {
    let (grade, mut notes) = (&record.grade, Vec::new());
    match record.stage {
        GradeStage::Listed if grade.failure.is_none() && !is_listing => {
            notes.push("not graded yet".into())
        }
        GradeStage::Listed if grade.failure.is_none() && grade.code_digest.is_none() => {
            notes.push("several files could start the bot, and the build will choose one".into())
        }
        GradeStage::Outdated => notes.push(
            "this mark is for an earlier submission (use --resume to grade the new files)".into(),
        ),
        GradeStage::Withdrawn => notes.push("this submission is no longer in the download".into()),
        GradeStage::Listed | GradeStage::Graded => {}
    }
    if let Some(failure) = &grade.failure {
        let cause = failure.cause.replace(char::is_control, " ");
        notes.push(match grade.forfeits {
            0 => cause,
            1 => format!("the bot forfeited 1 game: {cause}"),
            count => format!("the bot forfeited {count} games, the first because {cause}"),
        });
    }
    if !grade.layout.unused.is_empty() {
        notes.push(format!("unused source files: {}", a_few(&grade.layout.unused)));
    }
    notes.extend(doubt);
    let marks = grade.marking.iter().flat_map(|marking| &marking.0).filter(|_| !is_withheld);
    let close: Vec<_> = marks.filter(|it| it.borderline).map(|it| &*it.requirement).collect();
    if !close.is_empty() {
        notes.push(format!("borderline score for {}", close.join(" and ")));
    }
    notes.extend(grade.notes.iter().cloned());
    notes
}

impl fmt::Display for MarkTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels = if self.is_listing { &[][..] } else { &self.levels };
        let line = |name: String, mark: String, scores: Vec<String>, rest: [String; 2]| {
            let mark = Some(mark).filter(|_| !self.is_listing);
            iter::once(name).chain(mark).chain(scores).chain(rest).collect::<Vec<_>>()
        };
        let headings = levels.iter().map(Level::to_string).collect();
        let mut lines =
            vec![line("name".into(), "mark".into(), headings, ["file", "note"].map(String::from))];
        for row in &self.students {
            let or_dash = |text: Option<String>| text.unwrap_or("-".into());
            let percent = |&level| {
                or_dash(
                    row.scores[&column_of(level)]
                        .map(|it| format!("{:.1}%", (1000.0 * it + 1e-9).floor() / 10.0)),
                )
            };
            let notes = [if row.late == Some(true) { "late" } else { "" }, &row.note];
            let note =
                notes.into_iter().filter(|note| !note.is_empty()).collect::<Vec<_>>().join("; ");
            let mark = or_dash(row.mark.map(|mark| mark.to_string()));
            lines.push(line(
                row.name.to_string(),
                mark,
                levels.iter().map(percent).collect(),
                [or_dash(row.file.clone()), note],
            ));
        }

        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let widths: Vec<_> = (0..lines[0].len() - 1).filter_map(width).chain([0]).collect();
        for line in &lines {
            let cells: Vec<_> =
                iter::zip(line, &widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}
