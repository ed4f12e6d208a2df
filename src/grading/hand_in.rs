//! What one student has handed in, and the project that is built from those files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::layout::{Claim, Content};
use super::unpack::{Allowance, Packing, UnpackError, unpack};
use crate::failure::{Failure, FailureKind};
use crate::project::files::{self, SourceFile};
use crate::project::{EntryPoint, Project, Recipe, a_few, is_code};
use crate::runner::Student;
use crate::sys;

/// How many archives may be within each other in a submission.
const MAX_DEPTH: usize = 3;

/// A student's entries in a download.
pub struct HandIn {
    /// More than one student only for a group.
    pub students: Vec<Student>,
    /// `None` if the course system does not tell.
    pub is_late: Option<bool>,
    /// The path that the course system wants for the feedback, in a zip file.
    pub feedback_path: Option<String>,
    /// The entries, with the earliest first.
    parts: Vec<(Claim, PathBuf)>,
    merges_uploads: bool,
}

/// The files of a hand-in that are graded.
pub struct Submission {
    pub project: Project,
    /// What has been decided or left out, for the teacher and the student.
    pub notes: Vec<String>,
    /// The archives that were not unpacked, because there is code beside them.
    pub packed: Vec<String>,
    _unpacked: Vec<TempDir>,
}

impl HandIn {
    /// A hand-in that `merges_uploads` has the files of all its parts. Any other has its latest attempt.
    pub(super) fn new(
        students: Vec<Student>,
        mut parts: Vec<(Claim, PathBuf)>,
        merges_uploads: bool,
    ) -> HandIn {
        // A directory comes after the archive that it was unpacked from, as the teacher may have fixed it.
        parts.sort_by_key(|(claim, _)| (claim.order, matches!(claim.content, Content::Directory)));
        let is_late = parts.iter().filter_map(|(claim, _)| claim.is_late).max();
        let feedback_path = parts.iter().rev().find_map(|(claim, _)| claim.feedback_path.clone());
        HandIn { students, is_late, feedback_path, parts, merges_uploads }
    }

    /// Unpacks the submission. Without a `recipe` for the whole class, its language decides its commands.
    pub fn open(&self, recipe: Option<&Recipe>) -> Submission {
        let allowance = Allowance { files: files::MAX_FILES, bytes: files::MAX_BYTES };
        let mut gatherer =
            Gatherer { allowance, notes: Vec::new(), packed: Vec::new(), unpacked: Vec::new() };
        let files = if self.merges_uploads {
            gatherer.merge(&self.parts)
        } else {
            gatherer.latest_attempt(&self.parts)
        };
        let files = match (files, self.parts.iter().find_map(remark_of)) {
            (Ok(files), Some(remark)) if files.is_empty() => {
                Err(FailureKind::Empty.with(format!("the submission is {remark}, not a file")))
            }
            (files, _) => files.and_then(files::checked),
        };
        let start = recipe.map_or(EntryPoint::Search, |it| EntryPoint::Recipe(it.clone(), None));
        let Gatherer { notes, packed, unpacked, .. } = gatherer;
        Submission { project: Project::new(files, start), notes, packed, _unpacked: unpacked }
    }
}

fn unusable(cause: String) -> Failure {
    Failure { cause, ..FailureKind::Unusable.into() }
}

fn remark_of((claim, _): &(Claim, PathBuf)) -> Option<&'static str> {
    if let Content::Remark(remark) = claim.content { Some(remark) } else { None }
}

struct Gatherer {
    /// All the archives of one submission share this.
    allowance: Allowance,
    notes: Vec<String>,
    packed: Vec<String>,
    unpacked: Vec<TempDir>,
}

impl Gatherer {
    fn latest_attempt(&mut self, parts: &[(Claim, PathBuf)]) -> Result<Vec<SourceFile>, Failure> {
        let attempts: Vec<_> = parts.chunk_by(|(a, _), (b, _)| a.order == b.order).collect();
        if parts.len() > 1 && parts[0].0.order.is_none() {
            let why = "the latest attempt is unknown, because the dates in the download are not in English. Unzip the download, and delete this student's earlier attempts";
            return Err(unusable(why.into()));
        }
        if attempts.len() > 1 {
            self.notes.push(format!("only the latest of {} attempts is used", attempts.len()));
        }
        let mut files = BTreeMap::new();
        for part in attempts.last().copied().unwrap_or_default() {
            files.extend(files_of(part)?.into_iter().map(|file| (file.name.clone(), file)));
        }
        self.expand(without_conflicts(files), 0)
    }

    /// For each path, the latest upload wins.
    fn merge(&mut self, parts: &[(Claim, PathBuf)]) -> Result<Vec<SourceFile>, Failure> {
        let mut files = BTreeMap::new();
        for (number, part) in (1..).zip(parts) {
            match files_of(part).and_then(|files| self.expand(files, 0)) {
                Ok(upload) => {
                    files.extend(upload.into_iter().map(|file| (file.name.clone(), file)))
                }
                // If the latest upload cannot be read, older work must not be graded in its place.
                Err(failure) if number == parts.len() || failure.is_machines_fault() => {
                    return Err(failure);
                }
                Err(failure) => {
                    self.notes.push(format!("an earlier upload was ignored ({failure})"))
                }
            }
        }
        Ok(without_conflicts(files))
    }

    /// Puts the files of each archive in its place, unless there is code beside the archives.
    fn expand(&mut self, files: Vec<SourceFile>, depth: usize) -> Result<Vec<SourceFile>, Failure> {
        let is_archive = |file: &SourceFile| files::is_archive(&file.name);
        if has_code(&files) || !files.iter().any(is_archive) {
            let is_bundle = |file: &&SourceFile| {
                is_archive(file) && file.name.extension() != Some("gz".as_ref())
            };
            let bundles =
                files.iter().filter(|it| is_bundle(it) || Packing::of(&it.shown()).is_some());
            self.packed.extend(bundles.map(SourceFile::shown));
            return Ok(files);
        }

        let (archives, mut files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_archive);
        let mut contents = Vec::new();
        for archive in &archives {
            contents.push(self.contents_of(archive, depth)?);
        }
        // A single archive of code is the whole project. Several are each a directory.
        let is_single = contents.iter().filter(|inner| has_code(inner)).count() <= 1;
        for (archive, inner) in archives.iter().zip(contents) {
            let is_whole = is_single && (has_code(&inner) || archives.len() == 1);
            let directory = if is_whole { Path::new("") } else { &archive.name };
            files.extend(
                inner.into_iter().map(|it| SourceFile { name: directory.join(it.name), ..it }),
            );
        }
        Ok(without_conflicts(files.into_iter().map(|file| (file.name.clone(), file)).collect()))
    }

    fn contents_of(
        &mut self,
        archive: &SourceFile,
        depth: usize,
    ) -> Result<Vec<SourceFile>, Failure> {
        let name = archive.shown();
        let refusal =
            |why: &str| unusable(format!("{name} {why}. Submit a new zip file of the code"));
        let no_room =
            |error| FailureKind::Machine.with(format!("{name} cannot be unpacked ({error})"));
        let (packing, _) = Packing::of(&name)
            .ok_or_else(|| refusal("is not a zip, tar or tar.gz file, so it cannot be unpacked"))?;
        if depth == MAX_DEPTH {
            return Err(refusal(&format!(
                "is nested inside {MAX_DEPTH} other archives, which is too deep"
            )));
        }

        let target = sys::private_temp_dir().map_err(no_room)?;
        let left_out = unpack(&archive.path, packing, target.path(), &mut self.allowance);
        let left_out = left_out.map_err(|error| match error {
            UnpackError::Unreadable(why) => refusal(&format!(
                "cannot be unpacked, and may be damaged or password-protected ({why})"
            )),
            UnpackError::TooLarge => files::too_large(),
            UnpackError::Disk(error) => no_room(error),
        })?;
        if !left_out.is_empty() {
            let names: Vec<_> =
                left_out.iter().map(|(name, why)| format!("{name} ({why})")).collect();
            self.notes.push(format!("not unpacked from {name}: {}", a_few(&names)));
        }
        let files = files::under(target.path(), |_| false)?;
        self.unpacked.push(target);
        self.expand(files, depth + 1)
    }
}

fn files_of((claim, path): &(Claim, PathBuf)) -> Result<Vec<SourceFile>, Failure> {
    match &claim.content {
        Content::Directory => files::under(path, |_| false),
        Content::File(name) if !name.is_empty() && !files::is_clutter(name) => {
            Ok(vec![SourceFile { name: name.into(), path: path.clone() }])
        }
        Content::File(_) | Content::Remark(_) | Content::Receipt => Ok(Vec::new()),
    }
}

fn has_code(files: &[SourceFile]) -> bool {
    files.iter().any(|file| is_code(&file.name) || file.name.ends_with("run.sh"))
}

/// Leaves out a file that has the same name as a directory. The paths are sorted, so the directory's
/// files come directly after that file.
fn without_conflicts(files: BTreeMap<PathBuf, SourceFile>) -> Vec<SourceFile> {
    let mut kept: Vec<SourceFile> = Vec::new();
    for file in files.into_values() {
        kept.pop_if(|last| file.name.starts_with(&last.name));
        kept.push(file);
    }
    kept
}
