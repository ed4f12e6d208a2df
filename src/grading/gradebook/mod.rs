//! The teacher's own Canvas, Moodle or Blackboard file, with the marks filled in.

mod rows;
mod sheet;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde::Serialize;

use self::rows::RowIndex;
use self::sheet::Sheet;
use super::layout::DownloadLayout;
use super::marks::{MarkRow, MarkTable};
use crate::lists::table_file::{MAX_TITLE_ROWS, fold, shown};
use crate::lists::text_file::{cannot_read, refuse_workbook};

const MAX_MIB: u64 = 32;
/// The columns that say who a student is, and so never take marks.
#[rustfmt::skip]
const STUDENTS_HEADINGS: &[&str] = &[
    "student", "lastname", "firstname", "fullname", "id", "studentid", "sisuserid", "sisloginid", "username", "emailaddress",
    "section", "group", "integrationid", "rootaccount", "notes", "status", "lastaccess", "availability",
];
/// What stands in the cell of a student who has been excused from the assignment.
const EXCUSED: [&str; 3] = ["ex", "excused", "exempt"];
/// What the systems put in a cell that has no mark yet.
const NO_MARK: [&str; 4] = ["", "needsgrading", "needsmarking", "inprogress"];

/// A gradebook, with the columns that name its students and that take the marks.
pub struct Gradebook {
    sheet: Sheet,
    system: System,
    /// The number of the row of headings.
    header: usize,
    key_column: usize,
    mark_column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum System {
    Canvas,
    Moodle,
    Blackboard,
}

/// A gradebook with the marks in it, and what did not match.
#[derive(Serialize)]
pub struct FilledGradebook {
    #[serde(skip)]
    pub bytes: Vec<u8>,
    pub column: String,
    /// The column's maximum points, if the gradebook gives them.
    pub out_of: Option<f64>,
    /// The rows that belong to one submission.
    pub matched: usize,
    pub filled: usize,
    pub only_in_download: Vec<String>,
    pub only_in_gradebook: Vec<String>,
    /// The students who match the same row as another student. Such a row is not filled.
    pub ambiguous: Vec<String>,
    /// The students whose cell held another mark.
    pub replaced: Vec<String>,
    /// The students whose cell says that they are excused. Such a cell is kept.
    pub excused: Vec<String>,
}

impl Gradebook {
    /// Reads the gradebook for a download of this `layout`. `column` is a heading or a number from 1.
    pub fn read(
        path: &Path,
        layout: DownloadLayout,
        column: Option<&str>,
    ) -> anyhow::Result<Gradebook> {
        let mut file = Vec::new();
        File::open(path)
            .and_then(|it| it.take((MAX_MIB << 20) + 1).read_to_end(&mut file))
            .map_err(|error| cannot_read(path, &error))?;
        ensure!(
            file.len() as u64 <= MAX_MIB << 20,
            "{} is larger than the limit of {MAX_MIB} MiB. Export a gradebook with fewer columns",
            path.display()
        );
        refuse_workbook(&file, path)?;
        Gradebook::parse(&file, layout, column).with_context(|| path.display().to_string())
    }

    fn parse(
        file: &[u8],
        layout: DownloadLayout,
        column: Option<&str>,
    ) -> anyhow::Result<Gradebook> {
        let (systems, wanted): (&[System], _) = match layout {
            DownloadLayout::Canvas => (
                &[System::Canvas],
                "the columns Student and ID. In Canvas, open the gradebook and download it with Export",
            ),
            DownloadLayout::Moodle => (
                &[System::Moodle],
                "the column Identifier. Use this assignment's grading worksheet, not an export of Moodle's gradebook",
            ),
            DownloadLayout::Blackboard => (
                &[System::Blackboard],
                "the column Username. In Blackboard, download the gradebook with Work Offline",
            ),
            DownloadLayout::Plain => (
                &[System::Canvas, System::Blackboard, System::Moodle],
                "a column that identifies the students. Use a CSV file from Canvas (with the column ID), Moodle (Identifier) or Blackboard (Username)",
            ),
            DownloadLayout::Brightspace | DownloadLayout::Gradescope => {
                bail!(
                    "--gradebook does not work with a download from {layout}. Leave out --gradebook, and copy the marks from marks.csv instead"
                )
            }
        };
        for separator in [b',', b';', b'\t'] {
            let sheet = Sheet::new(file, separator)?;
            for header in 0..sheet.rows.len().min(MAX_TITLE_ROWS + 1) {
                let found =
                    systems.iter().find_map(|&it| Some((it, it.key_column(&sheet, header)?)));
                if let Some((system, key_column)) = found {
                    let mut gradebook =
                        Gradebook { sheet, system, header, key_column, mark_column: 0 };
                    gradebook.mark_column = gradebook.find_mark_column(column)?;
                    return Ok(gradebook);
                }
            }
        }
        bail!("the gradebook does not have {wanted}")
    }

    fn headings(&self) -> Vec<&str> {
        self.sheet.rows[self.header].iter().map(|cell| &*cell.text).collect()
    }

    fn find_mark_column(&self, named: Option<&str>) -> anyhow::Result<usize> {
        let headings = self.headings();
        let those = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let fits = |&it: &usize| {
                it != self.key_column
                    && !headings[it].is_empty()
                    && !STUDENTS_HEADINGS.contains(&&*fold(headings[it]))
                    && fits(headings[it])
            };
            (0..headings.len()).filter(fits).collect()
        };
        let tries = match (named.map(str::trim), self.system) {
            (Some(named), _) => vec![
                those(&|heading| heading == named),
                those(&|heading| fold(heading) == fold(named)),
                those(&|heading| fold(title_of(heading)) == fold(named)),
                those(&|heading| id_of(heading) == Some(named)),
                those(&|heading| {
                    named.parse().ok().and_then(|it: usize| headings.get(it.checked_sub(1)?))
                        == Some(&heading)
                }),
            ],
            (None, System::Canvas) => {
                vec![those(&|heading| id_of(heading).is_some()), those(&|_| true)]
            }
            (None, System::Blackboard) => vec![
                // Blackboard works out the totals itself.
                those(&|heading| {
                    id_of(heading).is_some()
                        && !["total", "weightedtotal"].contains(&&*fold(title_of(heading)))
                }),
            ],
            // In any language, the heading `Last modified (grade)` repeats the heading of the grade.
            (None, System::Moodle) => vec![
                those(&|heading| fold(heading) == "grade"),
                those(&|heading| {
                    headings.iter().any(|it| {
                        it.to_lowercase().contains(&format!("({})", heading.to_lowercase()))
                    })
                }),
            ],
        };
        let found = tries.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        if let [only] = found[..] {
            return Ok(only);
        }
        let choices = if found.is_empty() { those(&|_| true) } else { found };
        let choices: String =
            choices.iter().map(|&it| format!("\n  {} {}", it + 1, shown(headings[it]))).collect();
        match named {
            Some(named) => bail!(
                "\"{}\" does not match exactly one column that can take marks. Give --column one of these headings or numbers:{choices}",
                shown(named)
            ),
            None => bail!(
                "cannot tell which column is for the marks. Give --column one of these headings or numbers:{choices}"
            ),
        }
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        self.sheet.rows[row].get(column).map_or("", |cell| &cell.text)
    }

    /// The key of each row that is a student's.
    fn keys(&self) -> impl Iterator<Item = (usize, String)> {
        (self.header + 1..self.sheet.rows.len()).filter_map(|row| {
            let cell = self.cell(row, self.key_column);
            let key = if self.system == System::Moodle { split_number(cell).1 } else { cell };
            Some((row, comparable(key))).filter(|_| !key.is_empty())
        })
    }

    /// Fills in each mark that is not empty.
    pub fn fill(&self, table: &MarkTable) -> FilledGradebook {
        let mut filled = FilledGradebook {
            bytes: Vec::new(),
            column: shown(self.cell(self.header, self.mark_column)),
            out_of: self.out_of(),
            matched: 0,
            filled: 0,
            only_in_download: Vec::new(),
            only_in_gradebook: Vec::new(),
            ambiguous: Vec::new(),
            replaced: Vec::new(),
            excused: Vec::new(),
        };
        let index = RowIndex::new(self, table);
        let mut owners: BTreeMap<usize, Vec<&MarkRow>> =
            self.keys().map(|(row, _)| (row, Vec::new())).collect();
        for student in &table.students {
            let rows = index.rows_of(student);
            if rows.is_empty() {
                filled.only_in_download.push(student.name.to_string());
            }
            rows.iter().for_each(|&row| owners.entry(row).or_default().push(student));
        }

        let mut texts = Vec::new();
        for (row, students) in owners {
            let earlier = self.cell(row, self.mark_column);
            filled.matched += usize::from(students.len() == 1);
            match students[..] {
                [] => filled.only_in_gradebook.push(self.label_of(row)),
                [MarkRow { mark: None, .. }] => {}
                [MarkRow { name, .. }] if EXCUSED.contains(&&*fold(earlier)) => {
                    filled.excused.push(name.to_string())
                }
                [MarkRow { mark: Some(mark), name, .. }] => {
                    if !NO_MARK.contains(&&*fold(earlier)) && number(earlier) != Some(*mark) {
                        filled.replaced.push(format!("{name} (was {})", shown(earlier)));
                    }
                    // Where cells are separated by semicolons, numbers have a decimal comma.
                    let point = if self.sheet.separator == b';' { "," } else { "." };
                    texts.push((row, mark.to_string().replace('.', point)));
                }
                _ => filled.ambiguous.extend(students.iter().map(|it| it.name.to_string())),
            }
        }
        FilledGradebook {
            bytes: self.sheet.with_cells(self.mark_column, &texts),
            filled: texts.len(),
            ..filled
        }
    }

    /// The maximum points of the column for the marks.
    fn out_of(&self) -> Option<f64> {
        let (below, column) = (self.header + 1..self.sheet.rows.len(), self.mark_column);
        match self.system {
            System::Canvas => {
                let is_points = |&row: &usize| fold(self.cell(row, 0)) == "pointspossible";
                number(self.cell(below.into_iter().find(is_points)?, column))
            }
            // Moodle's maximum follows the grade, in any language.
            System::Moodle => number(self.cell(self.keys().next()?.0, column + 1)),
            System::Blackboard => {
                let (_, points) = self.cell(self.header, column).rsplit_once("Pts:")?;
                number(points.trim_start().split([' ', ']']).next()?)
            }
        }
    }

    /// A row's name and key.
    fn label_of(&self, row: usize) -> String {
        let name_column = if self.key_column == 0 { 1 } else { 0 };
        format!(
            "{} ({})",
            shown(self.cell(row, name_column)),
            shown(self.cell(row, self.key_column))
        )
    }
}

impl System {
    /// The column that identifies the students, if row `header` has this system's headings.
    fn key_column(self, sheet: &Sheet, header: usize) -> Option<usize> {
        let headings = &sheet.rows[header];
        let column = |name: &str| headings.iter().position(|cell| fold(&cell.text) == name);
        // In any language, Moodle's identifiers are one word with different numbers after it.
        let has_identifiers = || {
            let cells = sheet.rows[header + 1..]
                .iter()
                .map(|row| &*row[0].text)
                .filter(|it| !it.is_empty());
            let identifiers: Vec<_> = cells.map(split_number).collect();
            let (word, _) =
                identifiers.first().filter(|_| split_number(&headings[0].text).1.is_empty())?;
            let is_alike =
                |(own, number): &(&str, &str)| own == word && !own.is_empty() && !number.is_empty();
            (headings.len() > 2 && identifiers.iter().all(is_alike)).then_some(0)
        };
        match self {
            System::Canvas => {
                column("id").filter(|_| column("student").or(column("section")).is_some())
            }
            System::Moodle => column("identifier").or_else(has_identifiers),
            System::Blackboard => column("username"),
        }
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok()
}

/// A key without its letter case, and without the zeros that a spreadsheet drops from a number or adds to it.
fn comparable(key: &str) -> String {
    let (word, number) = split_number(key.strip_suffix(".0").unwrap_or(key));
    if word.is_empty() { number.trim_start_matches('0').into() } else { key.to_lowercase() }
}

/// A text, and the digits at its end.
fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|letter: char| letter.is_ascii_digit()).len())
}

/// The id in a heading such as `Bot (4711)` or `Bot [Total Pts: 100] |4711`.
fn id_of(heading: &str) -> Option<&str> {
    let (before, id) = split_number(heading.trim_end_matches(')'));
    (before.trim_end().ends_with(['(', '|']) && !id.is_empty()).then_some(id)
}

/// A heading without its points and its id.
fn title_of(heading: &str) -> &str {
    let end = heading.rfind('[').or(heading.rfind(['(', '|'])).filter(|_| id_of(heading).is_some());
    &heading[..end.unwrap_or(heading.len())]
}
