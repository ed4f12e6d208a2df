//! What was installed together with a program, and is needed to run it.
//!
//! The directory above a `bin` may be a home directory or a project, so it is never taken whole.

use std::fs;
use std::path::{Path, PathBuf};

use super::route::{children, name_of};
use super::system::unversioned;

/// A kind of installation that a file in its root gives away.
struct Layout {
    /// Any one of these files marks the installation.
    markers: &'static [&'static str],
    parts: &'static [&'static str],
}

const VIRTUAL_ENVIRONMENT: Layout =
    Layout { markers: &["pyvenv.cfg"], parts: &["pyvenv.cfg", "lib", "lib64"] };
/// A conda environment's `etc` and `conda-meta` hold the variables that its owner has set.
#[rustfmt::skip]
const CONDA: Layout = Layout {
    markers: &["conda-meta"],
    parts: &["bin", "lib", "lib64", "libexec", "include", "share", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"],
};
const JAVA: Layout = Layout {
    markers: &["lib/jvm.cfg", "lib/rt.jar", "lib/tools.jar"],
    parts: &["lib", "conf", "jre", "release"],
};
const GO: Layout =
    Layout { markers: &["pkg/tool"], parts: &["pkg", "src", "lib", "go.env", "VERSION"] };
/// An installation of pyenv, rbenv or asdf.
#[rustfmt::skip]
const VERSION_MANAGER: Layout = Layout {
    markers: &["versions", "installs"],
    parts: &["shims", "bin", "lib", "libexec", "plugins", "pyenv.d", "rbenv.d", "version", "versions", "installs"],
};
const HOMEBREW: Layout = Layout { markers: &["Cellar"], parts: &["Cellar", "opt", "lib"] };

/// The files and directories that the program, or the link, at `path` needs besides itself.
pub fn parts_for(path: &Path) -> Vec<PathBuf> {
    let mut parts = Vec::new();
    for directory in path.ancestors().skip(1) {
        let Some(outer) = directory.parent() else { break };
        if outer.ends_with("node_modules") {
            parts.push(directory.into());
        } else if directory.ends_with("Cellar") {
            parts.extend(HOMEBREW.parts_in(outer));
        }
    }

    let Some(directory) = path.parent() else { return parts };
    let Some(root) = directory.parent() else { return parts };
    if directory.ends_with("shims") {
        parts.extend(VERSION_MANAGER.parts_in(root));
    } else if directory.ends_with("bin") {
        let known: Vec<_> = [VIRTUAL_ENVIRONMENT, CONDA, JAVA, GO]
            .iter()
            .flat_map(|it| it.parts_in(root))
            .collect();
        if known.is_empty() && !path.is_symlink() {
            parts.extend(libraries_of(unversioned(name_of(path)), root));
        }
        parts.extend(known);
    }
    // Whoever made the installation must not get any other file shown by a link to it.
    parts.retain(|part| {
        !part.is_symlink() || part.canonicalize().is_ok_and(|end| is_inner(&end, root))
    });
    parts
}

/// The programs to which the program at `path` may hand over: the Python that a virtual environment was
/// made from, or the versions that a version manager keeps elsewhere.
pub fn programs_behind(path: &Path) -> Vec<PathBuf> {
    let Some(root) = path.ancestors().nth(2) else { return Vec::new() };
    if is_shim(path) {
        return linked_versions(&root.join("versions"), name_of(path));
    }
    let settings = Some(root.join("pyvenv.cfg")).filter(|path| path.is_file());
    let settings = settings.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    let mut programs = Vec::new();
    for (key, value) in settings.lines().filter_map(|line| line.split_once('=')) {
        let value = Path::new(value.trim());
        match key.trim() {
            "home" => programs.push(value.join(name_of(path))),
            "executable" | "base-executable" => programs.push(value.into()),
            _ => {}
        }
    }
    programs
}

/// The program `name` of each version that is only a link in `versions`.
pub fn linked_versions(versions: &Path, name: &str) -> Vec<PathBuf> {
    let links = children(versions).filter(|version| version.is_symlink());
    links.map(|version| version.join("bin").join(name)).collect()
}

/// Whether this is a version manager's stand-in for a program.
pub fn is_shim(path: &Path) -> bool {
    path.parent().is_some_and(|directory| directory.ends_with("shims"))
}

impl Layout {
    fn parts_in(&self, root: &Path) -> Vec<PathBuf> {
        let is_marked = self.markers.iter().any(|marker| root.join(marker).exists());
        self.parts.iter().filter(|_| is_marked).map(|part| root.join(part)).collect()
    }
}

/// The shared libraries under `root`, and the directories that are named after the program.
fn libraries_of(program: &str, root: &Path) -> Vec<PathBuf> {
    let names: &[&str] = match program {
        "cc" | "c++" | "gcc" | "g++" | "clang" | "clang++" => &["gcc", "clang", "c++"],
        "rustc" => &["rustlib"],
        _ => &[program],
    };
    let mut places = vec!["bin", "lib", "lib64", "libexec", "include"];
    // `~/.local/share` is also where tools keep their users' data.
    if !root.ends_with(".local") {
        places.push("share");
    }
    let is_needed = |path: &PathBuf| {
        let name = name_of(path);
        if path.is_dir() {
            names.contains(&unversioned(name))
        } else {
            name.starts_with("lib") && (name.ends_with(".so") || name.contains(".so."))
        }
    };
    let places = places.iter().map(|place| root.join(place)).filter(|place| !place.is_symlink());
    places.flat_map(|place| children(&place)).filter(is_needed).collect()
}

fn is_inner(path: &Path, root: &Path) -> bool {
    path.starts_with(root) && path != root
}
