//! The system's own directories, and the search for a program on `PATH`.

use std::path::{self, Path, PathBuf};
use std::{env, io};

use super::route::{children, name_of};
use super::view::View;
use crate::sys::check_executable;

/// The system's programs and libraries.
#[rustfmt::skip]
const DIRECTORIES: &[&str] = &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store"];
/// What programs need of `/etc` in order to run. A version may follow the name, as in `java-17-openjdk`.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "java", "python", "perl", "mono",
    "php", "php.ini", "php.d", "crypto-policies",
];

/// Shows what every program needs.
pub fn show(view: &mut View) {
    for directory in DIRECTORIES {
        view.show(directory.as_ref());
    }
    for path in children("/etc".as_ref()) {
        if SETTINGS.contains(&unversioned(name_of(&path))) {
            view.show(&path);
        }
    }
}

/// Whether `path` is in one of the system's directories.
pub fn holds(path: &Path) -> bool {
    DIRECTORIES.iter().any(|directory| path.starts_with(directory))
}

/// Whether programs could not run without this directory: `/usr/lib`, say, but not `/usr/src/class`.
pub fn needs(directory: &Path) -> bool {
    let is_near_root = directory.components().count() <= 3;
    directory.parent().is_none() || (holds(directory) && (is_near_root || is_on_path(directory)))
}

/// A name up to its version: `python` for `python3.12`.
pub fn unversioned(name: &str) -> &str {
    let end = name.find(|letter: char| letter.is_ascii_digit()).unwrap_or(name.len());
    name[..end].trim_end_matches('-')
}

/// The directories of `PATH`. They are absolute, since a program may run in another directory.
pub fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter_map(|directory| path::absolute(directory).ok()).collect()
}

/// Whether `PATH` leads to this directory.
pub fn is_on_path(directory: &Path) -> bool {
    search_path().iter().any(|other| other.canonicalize().is_ok_and(|other| other == directory))
}

/// Each program of this name on `PATH`, starting with the one that runs.
pub fn programs_called(name: &str) -> impl Iterator<Item = PathBuf> {
    let paths = search_path().into_iter().map(move |directory| directory.join(name));
    paths.filter(|path| check_executable(path).is_ok())
}

/// The program that `word` starts when it runs in `folder`.
pub fn find(word: &str, folder: &Path) -> io::Result<PathBuf> {
    if word.contains('/') {
        let path = folder.join(word);
        check_executable(&path).map(|()| path)
    } else {
        programs_called(word)
            .next()
            .ok_or(io::Error::new(io::ErrorKind::NotFound, "No such file or directory"))
    }
}
