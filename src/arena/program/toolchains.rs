//! What a sandbox must show for the programs on `PATH` to work, and no more.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The system's own programs and libraries.
#[rustfmt::skip]
const SYSTEM: &[&str] = &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store"];
/// How the names start of what in `/etc` programs need in order to run. The rest is nobody's business.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "alternatives", "ld.so.", "localtime", "java", "python", "perl", "mono", "php", "crypto-policies",
];

/// None is within another. None is, or holds, one of the `private` folders, unless it is the system's.
pub fn visible_paths(private: &[PathBuf]) -> Vec<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let mut found =
        BTreeSet::from([env::var_os("RUSTUP_HOME").map_or(home.join(".rustup"), PathBuf::from)]);
    let holds_private = |path: &Path| private.iter().any(|folder| folder.starts_with(path));
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        found.extend(installation(&folder, &home, holds_private));
        // An interpreter may be a link to where it is installed, as in a virtual environment.
        let links = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        for target in
            links.filter(|path| path.is_symlink()).filter_map(|link| link.canonicalize().ok())
        {
            match target.parent().filter(|folder| folder.with_file_name("lib").is_dir()) {
                Some(folder) => found.extend(installation(folder, &home, holds_private)),
                None if target.is_file() => drop(found.insert(target)),
                None => {}
            }
        }
    }
    found.retain(|path| path.is_absolute() && !holds_private(path));

    let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
    let is_needed = |entry: &fs::DirEntry| {
        SETTINGS.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    };
    found.extend(settings.filter(is_needed).map(|entry| entry.path()));
    found.extend(SYSTEM.iter().map(PathBuf::from));

    let mut outermost: Vec<PathBuf> = Vec::new();
    for path in found.into_iter().filter(|path| path.exists()) {
        if !outermost.last().is_some_and(|outer| path.starts_with(outer)) {
            outermost.push(path);
        }
    }
    outermost
}

/// A folder of programs, with what was installed together with them.
fn installation(folder: &Path, home: &Path, holds_private: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let Some(root) = folder.parent() else { return Vec::new() };
    let library = root.join("lib");
    // Version managers such as pyenv keep every version beside their shims.
    let is_whole = folder.ends_with("shims") || (folder.ends_with("bin") && library.is_dir());
    if !is_whole {
        vec![folder.into()]
    } else if holds_private(root) || root == home.join(".local") {
        vec![folder.into(), library]
    } else {
        vec![root.into()]
    }
}
