//! Unpacks zip and tar files, within limits, and only into the directory that it is given.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::project::Digester;
use crate::project::files::{escaped, is_clutter};

/// The longest name that file systems take.
const MAX_NAME_BYTES: usize = 255;
/// How much of each end of a longer name is kept.
const KEPT_NAME_BYTES: usize = 110;
const MAX_PATH_BYTES: usize = 2048;
/// A tar file has no index, so even what is skipped has to be read.
const MAX_SKIPPED_BYTES: u64 = 1 << 30;

/// The kinds of archive that we unpack.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Zip,
    Tar,
    TarGz,
}

/// What may still be unpacked.
pub struct Allowance {
    pub files: usize,
    pub bytes: u64,
}

/// Why an archive has not been unpacked.
pub enum UnpackError {
    /// The archive is at fault, for this reason.
    Unreadable(String),
    TooLarge,
    /// This machine cannot write the files.
    Disk(io::Error),
}

/// A path in an archive that has not been unpacked, with the reason.
pub type LeftOut = (String, &'static str);

impl Packing {
    /// The kind that a file's name tells, and the name without that ending.
    pub fn of(name: &str) -> Option<(Packing, &str)> {
        let endings = [
            (".zip", Self::Zip),
            (".tar", Self::Tar),
            (".tar.gz", Self::TarGz),
            (".tgz", Self::TarGz),
        ];
        endings.into_iter().find_map(|(ending, packing)| {
            let (stem, own) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
            own.eq_ignore_ascii_case(ending).then_some((packing, stem))
        })
    }
}

/// Unpacks `archive` into the directory `target`, without links or clutter.
pub fn unpack(
    archive: &Path,
    packing: Packing,
    target: &Path,
    allowance: &mut Allowance,
) -> Result<Vec<LeftOut>, UnpackError> {
    let file = BufReader::new(File::open(archive).map_err(unreadable)?);
    let mut unpacker = Unpacker { target, allowance, left_out: Vec::new() };
    match packing {
        Packing::Zip => unpacker.unzip(file)?,
        Packing::Tar => unpacker.untar(Box::new(file))?,
        Packing::TarGz => unpacker.untar(Box::new(MultiGzDecoder::new(file)))?,
    }
    Ok(unpacker.left_out)
}

fn unreadable(error: impl ToString) -> UnpackError {
    UnpackError::Unreadable(escaped(&error.to_string()))
}

enum Member<'a> {
    Directory,
    File(&'a mut dyn Read),
    Link,
}

struct Unpacker<'a> {
    target: &'a Path,
    allowance: &'a mut Allowance,
    left_out: Vec<LeftOut>,
}

impl Unpacker<'_> {
    fn unzip(&mut self, file: BufReader<File>) -> Result<(), UnpackError> {
        let mut zip = zip::ZipArchive::new(file).map_err(unreadable)?;
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(unreadable)?;
            let name = entry.name().map_err(unreadable)?.into_owned();
            let member = match (name.ends_with(['/', '\\']), entry.is_symlink()) {
                (true, _) => Member::Directory,
                (_, true) => Member::Link,
                _ => Member::File(&mut entry),
            };
            self.add(&name, member)?;
        }
        Ok(())
    }

    fn untar(&mut self, stream: Box<dyn Read>) -> Result<(), UnpackError> {
        let mut tar = tar::Archive::new(stream.take(self.allowance.bytes + MAX_SKIPPED_BYTES));
        let add_all = |tar: &mut tar::Archive<_>| {
            for entry in tar.entries().map_err(unreadable)? {
                let mut entry = entry.map_err(unreadable)?;
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                match entry.header().entry_type() {
                    kind if kind.is_pax_global_extensions() => {}
                    kind if kind.is_dir() => self.add(&name, Member::Directory)?,
                    kind if kind.is_file() => self.add(&name, Member::File(&mut entry))?,
                    _ => self.add(&name, Member::Link)?,
                }
            }
            Ok(())
        };
        let outcome = { add_all }(&mut tar);
        // A tar file's own checks do not cover the contents, and gzip's check comes at the very end.
        let mut rest = tar.into_inner();
        let outcome =
            outcome.and_then(|()| io::copy(&mut rest, &mut io::sink()).map_err(unreadable));
        if rest.limit() == 0 { Err(UnpackError::TooLarge) } else { outcome.map(drop) }
    }

    fn add(&mut self, name: &str, mut member: Member) -> Result<(), UnpackError> {
        // Some programs for Windows separate directories with a backslash.
        let mut parts: Vec<_> =
            name.split(['/', '\\']).filter(|it| !["", "."].contains(it)).collect();
        if parts.contains(&"..") {
            return self.leave_out(name, "its path leads outside the archive");
        }
        // An empty directory stands for clutter, so that it can be listed as ignored.
        if let Some(clutter) = parts.iter().position(|part| is_clutter(part)) {
            parts.truncate(clutter + 1);
            member = Member::Directory;
        }
        let relative: PathBuf = parts.into_iter().map(fitted).collect();
        if relative.as_os_str().len() > MAX_PATH_BYTES {
            return self.leave_out(name, "its path is too long");
        }

        let path = self.target.join(relative);
        let missing = path.ancestors().take_while(|it| !it.exists()).count();
        self.count_files(missing)?;
        let made = match member {
            Member::Link => return self.leave_out(name, "it is a link or a special file"),
            Member::Directory => fs::create_dir_all(&path).map(|()| None),
            Member::File(contents) => fs::create_dir_all(path.parent().unwrap_or(self.target))
                .and_then(|()| Ok(Some((contents, File::create(&path)?)))),
        };
        match made {
            Ok(Some((contents, file))) => self.copy(contents, file),
            Ok(None) => Ok(()),
            Err(error) => match error.kind() {
                ErrorKind::AlreadyExists | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
                    self.leave_out(name, "a file and a directory have the same name")
                }
                ErrorKind::InvalidInput | ErrorKind::InvalidFilename => {
                    self.leave_out(name, "its name is not a valid file name")
                }
                _ => Err(UnpackError::Disk(error)),
            },
        }
    }

    /// An archive may lie about sizes, so the bytes are counted as they come.
    fn copy(&mut self, contents: &mut dyn Read, mut file: File) -> Result<(), UnpackError> {
        let mut buffer = vec![0; 1 << 16];
        while let length @ 1.. = contents.read(&mut buffer).map_err(unreadable)? {
            let left = self.allowance.bytes.checked_sub(length as u64);
            self.allowance.bytes = left.ok_or(UnpackError::TooLarge)?;
            file.write_all(&buffer[..length]).map_err(UnpackError::Disk)?;
        }
        Ok(())
    }

    fn leave_out(&mut self, name: &str, why: &'static str) -> Result<(), UnpackError> {
        self.left_out.push((escaped(&fitted(name)), why));
        self.count_files(1)
    }

    fn count_files(&mut self, count: usize) -> Result<(), UnpackError> {
        self.allowance.files =
            self.allowance.files.checked_sub(count).ok_or(UnpackError::TooLarge)?;
        Ok(())
    }
}

/// A name that is too long for a file loses its middle. The same middle always gives the same digits.
fn fitted(name: &str) -> String {
    if name.len() <= MAX_NAME_BYTES {
        return name.into();
    }
    let start = name.floor_char_boundary(KEPT_NAME_BYTES);
    let end = name.ceil_char_boundary(name.len() - KEPT_NAME_BYTES);
    let mut digester = Digester::default();
    digester.add(&name.as_bytes()[start..end]);
    format!("{}~{}~{}", &name[..start], &digester.finish()[..8], &name[end..])
}
