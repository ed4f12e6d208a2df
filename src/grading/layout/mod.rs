//! Whose files are whose, by the names that each course system gives them.

mod blackboard;
mod brightspace;
mod canvas;
mod gradescope;
mod moodle;

use std::path::PathBuf;

use anyhow::bail;
use serde::Serialize;

use crate::runner::Student;

/// How a download names its students and their files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum DownloadLayout {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
    /// One directory, archive or source file for each student
    #[value(aliases = ["repositories", "directories", "github"])]
    #[strum(to_string = "plain")]
    Plain,
}

/// The course systems. A name that fits several counts for the first of them.
const SYSTEMS: [DownloadLayout; 5] = {
    use DownloadLayout::{Blackboard, Brightspace, Canvas, Gradescope, Moodle};
    [Gradescope, Moodle, Blackboard, Brightspace, Canvas]
};

/// A file or a directory at the top of a download.
pub struct TopEntry {
    pub name: String,
    pub path: PathBuf,
    pub is_directory: bool,
}

/// What a layout says of one entry.
pub struct Claim {
    /// More than one student only for a group.
    pub students: Vec<Student>,
    pub content: Content,
    /// A later attempt, or a later upload to Canvas, has a greater number. `None` if its time cannot be read.
    pub order: Option<u64>,
    /// `None` if the system does not tell.
    pub is_late: Option<bool>,
    /// The path that the system wants for this student's feedback, in a zip file.
    pub feedback_path: Option<String>,
}

/// What an entry holds.
pub enum Content {
    Directory,
    /// A file, with the name that the student gave it.
    File(String),
    /// Something that holds no program, such as "typed text" or "a link".
    Remark(&'static str),
    /// The system's own record.
    Receipt,
}

/// What a layout makes of a download.
#[derive(Default)]
pub struct Claims {
    /// A claim for each entry that has the system's kind of name, in the order of the entries.
    pub of_entries: Vec<Option<Claim>>,
    /// The students whom the system lists, and who have no entry.
    pub absent: Vec<Vec<Student>>,
}

impl Claim {
    /// The claim of a student's only attempt.
    pub fn new(name: &str, id: Option<&str>, content: Content) -> Claim {
        let students = vec![Student { name: name.into(), id: id.map(String::from) }];
        Claim { students, content, order: Some(0), is_late: None, feedback_path: None }
    }
}

impl DownloadLayout {
    /// The system whose kind of name most entries have, or `Plain` if no entry has such a name.
    pub(super) fn of(entries: &[TopEntry]) -> anyhow::Result<DownloadLayout> {
        let mut is_taken = vec![false; entries.len()];
        let mut counts = Vec::new();
        for system in SYSTEMS {
            let mut count = 0;
            for (claim, is_taken) in
                system.claims(entries, false)?.of_entries.iter().zip(&mut is_taken)
            {
                count += usize::from(claim.is_some() && !*is_taken);
                *is_taken |= claim.is_some();
            }
            counts.push((count, system));
        }
        counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        match counts[..] {
            [(0, _), ..] | [] => Ok(DownloadLayout::Plain),
            [(most, first), (next, second), ..] if most == next => bail!(
                "the file names fit the {first} layout and the {second} layout equally well. Choose with {} or {}",
                first.flag(),
                second.flag()
            ),
            [(_, system), ..] => Ok(system),
        }
    }

    /// Reads the entries' names. A layout that `is_named` by the user also takes the doubtful names.
    pub(super) fn claims(self, entries: &[TopEntry], is_named: bool) -> anyhow::Result<Claims> {
        let of_entries = match self {
            DownloadLayout::Canvas => canvas::claims(entries, is_named),
            DownloadLayout::Moodle => entries.iter().map(moodle::claim).collect(),
            DownloadLayout::Blackboard => blackboard::claims(entries),
            DownloadLayout::Brightspace => entries.iter().map(brightspace::claim).collect(),
            DownloadLayout::Gradescope => return gradescope::claims(entries),
            DownloadLayout::Plain => entries.iter().map(|_| None).collect(),
        };
        Ok(Claims { of_entries, absent: Vec::new() })
    }

    /// The assignment's title, if the names begin with it. Otherwise it is empty.
    pub(super) fn title(self, entries: &[TopEntry]) -> String {
        if self == DownloadLayout::Blackboard { blackboard::title(entries) } else { "" }.into()
    }

    /// Whether each of a student's entries is an upload of its own, which adds to the others.
    pub(super) fn merges_uploads(self) -> bool {
        self == DownloadLayout::Canvas
    }

    /// The flag that names this layout.
    pub(super) fn flag(self) -> String {
        format!("--layout {self}").to_lowercase()
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
