//! The files of a project, without the clutter around them. The project itself is only read.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, FailureKind};
use crate::sys;

/// The most files in a project.
pub const MAX_FILES: usize = 10_000;
/// The most bytes in a project.
pub const MAX_BYTES: u64 = 100 << 20;
#[rustfmt::skip]
const CLUTTER: &[&str] = &["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "target", "venv"];
const DOCUMENTS: &[&str] = &["md", "pdf", "doc", "docx", "odt", "rtf", "html"];
const ARCHIVES: &[&str] = &["zip", "7z", "rar", "tar", "gz", "tgz", "bz2", "xz"];
const BOM: &[u8] = "\u{feff}".as_bytes();

/// One file of a project.
#[derive(Clone)]
pub struct SourceFile {
    /// The path within the project, with control characters escaped. The copy that is built has this name.
    pub name: PathBuf,
    pub path: PathBuf,
}

impl SourceFile {
    pub(super) fn read(&self) -> Result<Vec<u8>, Failure> {
        fs::read(&self.path).map_err(|error| {
            FailureKind::Unusable.with(format!(
                "{} cannot be read: {error}. Check its permissions",
                self.name.display()
            ))
        })
    }

    /// The file as UTF-8, or in the encoding that its byte-order mark names. Bytes that fit neither are replaced.
    pub(super) fn text(&self) -> Result<String, Failure> {
        Ok(decode(&self.read()?))
    }

    /// The file's name as messages and digests have it, which is the same on every system.
    pub fn shown(&self) -> String {
        self.name.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The file's name in a command, where it must not pass for a flag.
    pub(super) fn argument(&self) -> String {
        format!("./{}", self.shown())
    }

    pub(super) fn extension(&self) -> String {
        self.name.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
    }

    pub(super) fn is_document(&self) -> bool {
        let stem = self.name.file_stem().unwrap_or_default().to_ascii_lowercase();
        stem == "readme" || stem == "license" || DOCUMENTS.contains(&self.extension().as_str())
    }

    /// Copies the file into `folder`, fixing what Windows and zip files do to source and scripts.
    pub(super) fn copy_into(&self, folder: &Path) -> io::Result<()> {
        let mut bytes = fs::read(&self.path)?;
        let text = bytes.strip_prefix(BOM).unwrap_or(&bytes);
        if text.starts_with(b"#!") || self.extension() == "sh" || self.name.ends_with("Makefile") {
            let lines = text
                .split(|&byte| byte == b'\n')
                .map(|line| line.strip_suffix(b"\r").unwrap_or(line));
            bytes = lines.collect::<Vec<_>>().join(&b'\n');
        } else if self.extension() == "java" {
            bytes = decode(&bytes).into();
        }

        let copy = folder.join(&self.name);
        fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        fs::write(&copy, bytes)?;
        sys::make_executable(&copy)
    }
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// Whether a file of this name is left behind by a tool or a system.
pub fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || CLUTTER.contains(&name)
}

/// Whether a file has the name of an archive, of a kind that we can unpack or not.
pub fn is_archive(name: &Path) -> bool {
    name.extension().is_some_and(|own| ARCHIVES.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The entries of a directory, in order, without clutter. Links are left out, as they could lead to anybody's files.
///
/// Every name from a project enters here, so its control characters are escaped here.
pub fn entries(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
        if !is_clutter(&name) && (kind.is_file() || kind.is_dir()) {
            entries.push((name, entry.path()));
        }
    }
    entries.sort();

    let mut taken: HashSet<String> = entries.iter().map(|(name, _)| name.clone()).collect();
    for (name, _) in entries.iter_mut().filter(|(name, _)| name.contains(is_control)) {
        *name = escaped(name);
        // Two files, or two students, must not come to share a name.
        while !taken.insert(name.clone()) {
            name.insert(0, '_');
        }
    }
    Ok(entries)
}

/// Whether `letter` commands a terminal, or reverses the text that follows it.
fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes control characters as a URL does, since Node cannot load a module with a backslash in its name.
pub fn escaped(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if is_control(letter) {
            text.extend(letter.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            text.push(letter);
        }
    }
    text
}

/// Every file under `folder`, without any directories that only wrap them. Paths that are to be `skipped` are left out.
pub fn under(folder: &Path, skipped: fn(&Path) -> bool) -> Result<Vec<SourceFile>, Failure> {
    let (mut files, mut folders) = (Vec::new(), vec![(PathBuf::new(), folder.to_path_buf())]);
    while let Some((parent, next)) = folders.pop().filter(|_| files.len() <= MAX_FILES) {
        let unreadable = |error| {
            FailureKind::Unusable.with(format!(
                "{} cannot be read: {error}. Check its permissions",
                Path::new(".").join(&parent).display()
            ))
        };
        for (name, path) in entries(&next).map_err(unreadable)? {
            // A name that needed no escape keeps its bytes, which may not be UTF-8.
            let original = path.file_name().filter(|original| original.to_string_lossy() == name);
            let name = parent.join(original.unwrap_or(name.as_ref()));
            if skipped(&path) {
                continue;
            } else if path.is_dir() {
                folders.push((name, path));
            } else {
                files.push(SourceFile { name, path });
            }
        }
    }
    Ok(unwrapped(files))
}

/// The same files, without any directories that only wrap them.
fn unwrapped(mut files: Vec<SourceFile>) -> Vec<SourceFile> {
    while let Some(wrapper) = wrapper_of(&files) {
        files.retain(|file| file.name.starts_with(&wrapper));
        for file in &mut files {
            file.name = file.name.components().skip(1).collect();
        }
    }
    files
}

/// The one directory that holds every file apart from documents. `src` is part of a project, and not a wrapper.
fn wrapper_of(files: &[SourceFile]) -> Option<PathBuf> {
    let mut names = files.iter().filter(|file| !file.is_document()).map(|file| &file.name);
    let first = names.next().filter(|name| name.components().count() > 1)?;
    let wrapper = PathBuf::from(first.components().next()?.as_os_str());
    (wrapper != Path::new("src") && names.all(|name| name.starts_with(&wrapper))).then_some(wrapper)
}

/// Puts the files in order, and refuses a project that is too large.
pub fn checked(mut files: Vec<SourceFile>) -> Result<Vec<SourceFile>, Failure> {
    let bytes: u64 =
        files.iter().filter_map(|file| file.path.metadata().ok()).map(|file| file.len()).sum();
    if files.len() > MAX_FILES || bytes > MAX_BYTES {
        return Err(too_large());
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// The failure of a project that is over the limits.
pub fn too_large() -> Failure {
    FailureKind::Unusable.with(format!(
        "it has more than {MAX_FILES} files or {} MiB. Remove the files that the bot does not need",
        MAX_BYTES >> 20
    ))
}
