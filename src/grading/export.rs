//! Whose files are whose, in the folders that Moodle, Canvas and GitHub Classroom export.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::project::files::{self, SourceFile};
use crate::project::is_source;
use crate::runner::Student;

const MOODLE_MARK: &str = "_assignsubmission_";

/// What one name in the export stands for.
enum Item {
    Folder,
    /// Of several files with one name, the file with the greatest `upload` is the latest.
    File {
        name: String,
        upload: u64,
    },
    /// Something else that the student handed in, such as text typed into a form.
    Other,
}

type HandIn = (Student, Result<Vec<SourceFile>, Failure>);

/// Each student in an export, with the files of their submission.
pub fn read(folder: &Path) -> io::Result<Vec<HandIn>> {
    let mut by_student: BTreeMap<Student, Vec<(Item, PathBuf)>> = BTreeMap::new();
    for (name, path) in files::entries(&unwrapped(folder)?)? {
        let plain = || {
            let stem = if path.is_dir() {
                &name
            } else {
                name.rsplit_once('.').filter(|_| is_source(&path))?.0
            };
            let item = if path.is_dir() {
                Item::Folder
            } else {
                Item::File { name: name.clone(), upload: 0 }
            };
            Some((Student { name: stem.into(), id: None }, item))
        };
        if let Some((student, item)) = of_course(&name, path.is_dir()).or_else(plain) {
            by_student.entry(student).or_default().push((item, path));
        }
    }
    Ok(by_student.into_iter().map(|(student, items)| (student, gather(items))).collect())
}

/// Passes through folders that only wrap the class, as unzipping often makes.
fn unwrapped(folder: &Path) -> io::Result<PathBuf> {
    let is_student = |(name, path): &(String, PathBuf)| {
        path.is_dir() || is_source(path) || of_course(name, false).is_some()
    };
    let outer: Vec<_> = files::entries(folder)?.into_iter().filter(is_student).collect();
    let [(name, only)] = outer.as_slice() else { return Ok(folder.into()) };
    if !only.is_dir() || of_course(name, true).is_some() {
        return Ok(folder.into());
    }

    let innermost = unwrapped(only)?;
    let inner = files::entries(&innermost)?;
    let has_program = inner.iter().any(|(name, path)| is_source(path) || name == "src");
    let is_class = inner.iter().any(|(name, path)| of_course(name, path.is_dir()).is_some())
        || (!has_program && inner.iter().filter(|(_, path)| path.is_dir()).count() > 1);
    Ok(if is_class { innermost } else { folder.into() })
}

fn of_course(name: &str, is_folder: bool) -> Option<(Student, Item)> {
    of_moodle(name, is_folder).or_else(|| of_canvas(name, is_folder))
}

/// `Ann Vale_4711_assignsubmission_file_`, which in a flat export is followed by the file's own name.
fn of_moodle(name: &str, is_folder: bool) -> Option<(Student, Item)> {
    let (who, rest) = name.split_once(MOODLE_MARK)?;
    let (name, id) = who.rsplit_once('_')?;
    let item = match rest.strip_prefix("file") {
        Some(_) if is_folder => Item::Folder,
        Some(own) => Item::File { name: own.trim_start_matches('_').into(), upload: 0 },
        None => Item::Other,
    };
    Some((Student { name: name.into(), id: Some(id.into()) }, item))
}

/// `valeann_LATE_11_902_bot-1.py`. A folder of such a name is a zip file that has been unpacked.
fn of_canvas(name: &str, is_folder: bool) -> Option<(Student, Item)> {
    let parts: Vec<&str> = name.split('_').collect();
    let is_number = |part: &&str| part.parse::<u64>().is_ok();
    let ids = (1..parts.len().saturating_sub(2))
        .find(|&index| parts[index..index + 2].iter().all(is_number))?;
    let is_late = ids > 1 && parts[ids - 1].eq_ignore_ascii_case("late");
    let student = Student {
        name: parts[..ids - usize::from(is_late)].join("_"),
        id: Some(parts[ids].into()),
    };
    if is_folder {
        return Some((student, Item::Folder));
    }

    let own = parts[ids + 2..].join("_");
    let (stem, extension) = own.split_at(own.rfind('.').unwrap_or(own.len()));
    let stem = stem
        .rsplit_once('-')
        .filter(|(first, count)| !first.is_empty() && is_number(count))
        .map_or(stem, |(first, _)| first);
    Some((
        student,
        Item::File { name: format!("{stem}{extension}"), upload: parts[ids + 1].parse().ok()? },
    ))
}

fn gather(items: Vec<(Item, PathBuf)>) -> Result<Vec<SourceFile>, Failure> {
    let mut uploads = Vec::new();
    for (item, path) in items {
        match item {
            Item::Folder => {
                uploads.extend(files::under(&path, |_| false)?.into_iter().map(|file| (0, file)))
            }
            Item::File { name, .. } if name.is_empty() || files::is_clutter(&name) => {}
            Item::File { name, upload } => {
                uploads.push((upload, SourceFile { name: name.into(), path }))
            }
            Item::Other => {}
        }
    }
    uploads.sort_by_key(|&(upload, _)| upload);
    let latest: BTreeMap<PathBuf, SourceFile> =
        uploads.into_iter().map(|(_, file)| (file.name.clone(), file)).collect();
    files::checked(latest.into_values().collect())
}
