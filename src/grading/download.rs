//! A course system's download. Each top-level entry is assigned to a student or listed as ignored.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{fmt, io};

use anyhow::{Context, anyhow, ensure};
use serde::Serialize;
use tempfile::TempDir;

use super::hand_in::HandIn;
use super::layout::{Claim, Content, DownloadLayout, TopEntry};
use super::unpack::{Allowance, Packing, UnpackError, unpack};
use crate::project::{files, is_code, is_sign_of_a_bot};
use crate::runner::Student;
use crate::sys;

const MAX_FILES: usize = 500_000;
const MAX_GIB: u64 = 8;

/// The submissions of a class.
pub struct Download {
    pub layout: DownloadLayout,
    /// What was taken for the assignment's title at the start of each name, if anything.
    pub title: String,
    /// In the order of the students' names.
    pub hand_ins: Vec<HandIn>,
    pub ignored: Vec<Ignored>,
    _unpacked: Option<TempDir>,
}

/// An entry of a download that does not belong to any student.
#[derive(Clone, Serialize)]
pub struct Ignored {
    pub name: String,
    pub why: &'static str,
}

impl Download {
    /// Reads a directory or an archive, in the `named` layout or else in the layout that its names show.
    pub fn open(path: &Path, named: Option<DownloadLayout>) -> anyhow::Result<Download> {
        let advice = "Name the zip file from your course system, or a directory with one directory or file for each student";
        let found = path.metadata().and_then(|found| {
            if found.is_dir() { fs::read_dir(path).map(drop) } else { File::open(path).map(drop) }
        });
        found.map_err(|error| {
            let is_denied = error.kind() == std::io::ErrorKind::PermissionDenied;
            let advice = if is_denied { "Check its permissions" } else { advice };
            anyhow!("cannot read {}: {error}. {advice}", path.display())
        })?;
        let download = Download::read(path, named).with_context(|| path.display().to_string())?;
        ensure!(
            !download.hand_ins.is_empty(),
            "{} contains no submissions. {advice}",
            path.display()
        );
        Ok(download)
    }

    fn read(path: &Path, named: Option<DownloadLayout>) -> anyhow::Result<Download> {
        let (mut ignored, mut unpacked) = (Vec::new(), None);
        let (mut top, mut own_name) = (path.to_path_buf(), String::new());
        if !path.metadata()?.is_dir() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let (packing, stem) = Packing::of(&name).unwrap_or((Packing::Zip, &name));
            let target = sys::private_temp_dir().map_err(no_room)?;
            let allowance = &mut Allowance { files: MAX_FILES, bytes: MAX_GIB << 30 };
            let left_out = unpack(path, packing, target.path(), allowance).map_err(in_words)?;
            ignored.extend(left_out.into_iter().map(|(name, why)| Ignored { name, why }));
            (top, own_name) = (unpacked.insert(target).path().into(), stem.into());
        }

        let entries = entries_of_class(&top, &own_name, &mut ignored)?;
        let layout = named.map_or_else(|| DownloadLayout::of(&entries), Ok)?;
        let title = layout.title(&entries);
        let claims = layout.claims(&entries, named.is_some())?;
        ensure!(
            layout == DownloadLayout::Plain || claims.of_entries.iter().any(Option::is_some),
            "no file name in the download fits the {layout} layout. Leave out --layout, or choose another layout"
        );

        let mut parts: BTreeMap<Vec<Student>, Vec<(Claim, PathBuf)>> = BTreeMap::new();
        parts.extend(claims.absent.into_iter().map(|students| (students, Vec::new())));
        let mut unclaimed = Vec::new();
        for (entry, claim) in entries.into_iter().zip(claims.of_entries) {
            match claim {
                Some(claim) if claim.students.is_empty() => {
                    ignored.push(Ignored {
                        name: entry.name,
                        why: "it is the list of students, not a submission",
                    });
                }
                Some(claim) => {
                    parts.entry(claim.students.clone()).or_default().push((claim, entry.path))
                }
                None if is_plain_submission(&entry) => unclaimed.push(entry),
                None => ignored.push(Ignored {
                    name: entry.name,
                    why: "it is not a program, and its name matches no student",
                }),
            }
        }
        let mut taken: HashSet<_> =
            parts.keys().flatten().filter(|it| it.id.is_none()).map(|it| it.name.clone()).collect();
        for (claim, path) in plain_claims(unclaimed, &mut taken) {
            parts.entry(claim.students.clone()).or_default().push((claim, path));
        }

        let hand_in = |(students, parts)| HandIn::new(students, parts, layout.merges_uploads());
        let hand_ins = parts.into_iter().map(hand_in).collect();
        Ok(Download { layout, title, hand_ins, ignored, _unpacked: unpacked })
    }
}

/// The layout, the number of students, and a line for each entry that is ignored.
impl fmt::Display for Download {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count: usize = self.hand_ins.iter().map(|hand_in| hand_in.students.len()).sum();
        let students = if count == 1 { "student" } else { "students" };
        write!(f, "layout: {}, with {count} {students}", self.layout)?;
        self.ignored.iter().try_for_each(|it| write!(f, "\n  Ignored {}: {}", it.name, it.why))
    }
}

fn no_room(error: io::Error) -> anyhow::Error {
    anyhow!(
        "cannot unpack the download in the temporary directory: {error}. Free some space there, or set TMPDIR to another directory"
    )
}

fn in_words(error: UnpackError) -> anyhow::Error {
    match error {
        UnpackError::Unreadable(why) => {
            anyhow!(
                "the file is not a zip or tar archive, or is damaged ({why}). Download the submissions again, or put them in a directory and name that directory"
            )
        }
        UnpackError::TooLarge => {
            anyhow!(
                "the archive contains more than {MAX_FILES} files or {MAX_GIB} GiB. Unpack the archive yourself, and name the unpacked directory"
            )
        }
        UnpackError::Disk(error) => no_room(error),
    }
}

/// The entries of `directory`, or of a directory in it that only wraps the class.
fn entries_of_class(
    directory: &Path,
    own_name: &str,
    ignored: &mut Vec<Ignored>,
) -> anyhow::Result<Vec<TopEntry>> {
    let mut levels = vec![listing(directory)?];
    let mut class = 0;
    while let Some((entries, _)) = levels.last() {
        let mut students = entries.iter().filter(|entry| is_plain_submission(entry));
        let (Some(only), None) = (students.next(), students.next()) else { break };
        if !only.is_directory || DownloadLayout::of(entries)? != DownloadLayout::Plain {
            break;
        }
        let inner = listing(&only.path)?;
        let is_bot = inner.0.iter().any(|entry| is_sign_of_a_bot(&entry.name));
        let is_bundle = |it: &&TopEntry| it.is_directory || files::is_archive(it.name.as_ref());
        let is_wrapper = only.name == own_name || inner.0.iter().filter(is_bundle).count() > 1;
        if DownloadLayout::of(&inner.0)? != DownloadLayout::Plain || (is_wrapper && !is_bot) {
            class = levels.len();
        } else if is_bot {
            break;
        }
        levels.push(inner);
    }

    levels.truncate(class + 1);
    let (entries, passed_over) = levels.pop().unwrap_or_default();
    for (outer, passed_over) in levels {
        ignored.extend(passed_over);
        let beside = outer.into_iter().filter(|entry| !entry.is_directory);
        ignored.extend(beside.map(|entry| Ignored {
            name: entry.name,
            why: "it is outside the directory that contains the submissions",
        }));
    }
    ignored.extend(passed_over);
    Ok(entries)
}

/// The entries of a directory that may be students', and the other entries.
fn listing(directory: &Path) -> anyhow::Result<(Vec<TopEntry>, Vec<Ignored>)> {
    read_listing(directory).map_err(|error| {
        anyhow!("cannot read {}: {error}. Check the directory's permissions", directory.display())
    })
}

fn read_listing(directory: &Path) -> io::Result<(Vec<TopEntry>, Vec<Ignored>)> {
    let entry =
        |(name, path): (String, PathBuf)| TopEntry { name, is_directory: path.is_dir(), path };
    let entries: Vec<_> = files::entries(directory)?.into_iter().map(entry).collect();
    let paths: HashSet<_> = entries.iter().map(|entry| &entry.path).collect();
    let mut others = Vec::new();
    for other in fs::read_dir(directory)? {
        let other = other?;
        if !paths.contains(&other.path()) {
            let name = files::escaped(&other.file_name().to_string_lossy());
            let why = if files::is_clutter(&name) {
                "it was made by an operating system or a tool"
            } else {
                "it is a symbolic link"
            };
            others.push(Ignored { name, why });
        }
    }
    others.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((entries, others))
}

fn is_plain_submission(entry: &TopEntry) -> bool {
    let name = Path::new(&entry.name);
    entry.is_directory || files::is_archive(name) || is_code(name) || entry.name == "run.sh"
}

/// A directory or an archive is a student of its own. Source files that differ only in their
/// extensions are one student's. A file keeps its extension if its stem is `taken`.
fn plain_claims(mut entries: Vec<TopEntry>, taken: &mut HashSet<String>) -> Vec<(Claim, PathBuf)> {
    entries.sort_by_key(|entry| (!entry.is_directory, !files::is_archive(entry.name.as_ref())));
    let claim = |TopEntry { name, path, is_directory }| {
        let before_extension =
            || name.rsplit_once('.').map_or(&*name, |(stem, _)| stem.trim_end_matches(".tar"));
        let stem = match Packing::of(&name) {
            _ if is_directory => &name,
            Some((_, stem)) => stem,
            None => before_extension(),
        };
        let student = if taken.contains(stem) { name.clone() } else { stem.into() };
        if is_directory || files::is_archive(name.as_ref()) {
            taken.insert(student.clone());
        }
        let content = if is_directory { Content::Directory } else { Content::File(name) };
        (Claim::new(&student, None, content), path)
    };
    entries.into_iter().map(claim).collect()
}
