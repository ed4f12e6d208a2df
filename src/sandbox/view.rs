//! The file system that a program sees, and the arguments with which bubblewrap makes it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::route::Route;

/// What is at one path in the sandbox.
#[derive(Clone)]
pub enum Mount {
    /// This file or directory of ours.
    ReadOnly(PathBuf),
    /// This directory of ours, in which what is written lasts.
    Writable(PathBuf),
    /// An empty directory in memory, of so many bytes.
    Scratch(usize),
    /// A directory in memory, which is filled with a copy of our directory before the program starts.
    Copy(usize),
    /// A symbolic link with this target.
    Link(PathBuf),
    /// Nothing, even if the directory around it is shown.
    Hidden,
}

/// Everything that is in one sandbox.
#[derive(Clone, Default)]
pub struct View {
    /// Paths sort with each directory before what is in it, which is the order to mount them in.
    mounts: BTreeMap<PathBuf, Mount>,
    /// Directories that must exist, since a path leaves them by `..`.
    detours: BTreeSet<PathBuf>,
}

impl View {
    /// Replaces whatever was at `path`.
    pub fn mount(&mut self, path: impl Into<PathBuf>, mount: Mount) {
        self.mounts.insert(path.into(), mount);
    }

    /// Shows what `path` leads to, if anything, and each link on the way.
    pub fn show(&mut self, path: &Path) {
        if let Some(route) = Route::to(path) {
            self.pave(&route);
            self.mount(route.end.clone(), Mount::ReadOnly(route.end));
        }
    }

    /// Makes the links of a route, and does not show its end.
    pub fn pave(&mut self, route: &Route) {
        for (link, target) in &route.links {
            self.mount(link, Mount::Link(target.clone()));
        }
        for directory in &route.detours {
            self.detours.insert(directory.clone());
        }
    }

    /// Covers each of `paths` that is within a directory that is shown, unless it is itself shown.
    pub fn hide(&mut self, paths: &[PathBuf]) {
        for path in paths {
            self.mounts.entry(path.clone()).or_insert(Mount::Hidden);
        }
    }

    /// Mounts at `path` unless it is shown, or has a mount of its own already.
    pub fn fill(&mut self, path: &Path, mount: Mount) {
        if matches!(self.mounts.get(path), None | Some(Mount::Hidden)) {
            self.mount(path, mount);
        }
    }

    /// Adds the mounts to a command of bubblewrap's. Unless that `can_limit` directories in memory,
    /// this returns each such directory with its limit, for the caller to watch.
    pub fn apply(&self, bubblewrap: &mut Command, can_limit: bool) -> Vec<(PathBuf, usize)> {
        let (mut unlimited, mut sealed) = (Vec::new(), Vec::new());
        let mut around: Vec<(&Path, &Mount)> = Vec::new();
        for (path, mount) in self.mounts.iter().filter(|(path, _)| !is_kernels(path)) {
            while around.last().is_some_and(|(outer, _)| !path.starts_with(outer)) {
                around.pop();
            }
            let outer = around.last().map(|(_, mount)| mount);
            let is_shown = matches!(outer, Some(Mount::ReadOnly(_)));
            let is_there = is_shown || matches!(outer, Some(Mount::Copy(_)));
            match mount {
                Mount::ReadOnly(source) if !is_shown => {
                    bubblewrap.arg("--ro-bind-try").args([source, path])
                }
                Mount::Writable(source) => bubblewrap.arg("--bind").args([source, path]),
                Mount::Scratch(bytes) | Mount::Copy(bytes) if !can_limit => {
                    unlimited.push((path.clone(), *bytes));
                    bubblewrap.arg("--tmpfs").arg(path)
                }
                Mount::Scratch(bytes) | Mount::Copy(bytes) => {
                    bubblewrap.args(["--size", &bytes.to_string(), "--tmpfs"]).arg(path)
                }
                Mount::Link(target) if !is_there => {
                    bubblewrap.arg("--symlink").args([target, path])
                }
                Mount::Hidden if is_shown && path.is_dir() && !can_limit => {
                    sealed.push(path);
                    bubblewrap.arg("--tmpfs").arg(path)
                }
                Mount::Hidden if is_shown && path.is_dir() => {
                    bubblewrap.args(["--size", "4096", "--tmpfs"]).arg(path)
                }
                Mount::Hidden if is_shown && path.exists() => {
                    bubblewrap.args(["--ro-bind", "/dev/null"]).arg(path)
                }
                _ => continue,
            };
            if !matches!(mount, Mount::Link(_)) {
                around.push((path, mount));
            }
        }
        for directory in self.detours.iter().filter(|path| !is_kernels(path)) {
            bubblewrap.arg("--dir").arg(directory);
        }
        for directory in sealed {
            bubblewrap.arg("--remount-ro").arg(directory);
        }
        unlimited
    }
}

/// The sandbox has its own processes and devices.
fn is_kernels(path: &Path) -> bool {
    path.starts_with("/proc") || (path.starts_with("/dev") && !path.starts_with("/dev/shm"))
}
