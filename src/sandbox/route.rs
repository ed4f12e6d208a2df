//! The way from a path to its file, link by link.

use std::fs;
use std::path::{Path, PathBuf};

/// The system follows no more links than this.
const MAX_LINKS: usize = 40;

/// All that must exist for a path to lead where it does. No directory in these paths is a link.
#[derive(Clone, Default)]
pub struct Route {
    /// Where each link is, and what it says.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// The directories that the route leaves by `..`.
    pub detours: Vec<PathBuf>,
    /// The file or directory at the route's end.
    pub end: PathBuf,
}

impl Route {
    /// `None` if the absolute `path` leads to nothing.
    pub fn to(path: &Path) -> Option<Route> {
        let mut route = Route::default();
        route.walk(path)?;
        Some(route)
    }

    /// Each link, and then the end.
    pub fn stops(&self) -> impl Iterator<Item = &Path> {
        self.links.iter().map(|(link, _)| link.as_path()).chain([self.end.as_path()])
    }

    fn walk(&mut self, path: &Path) -> Option<()> {
        for part in path {
            if part == ".." {
                self.detours.push(self.end.clone());
                self.end.pop();
            } else if part != "." {
                self.end.push(part);
                if fs::symlink_metadata(&self.end).ok()?.is_symlink() {
                    let target = fs::read_link(&self.end).ok()?;
                    self.links.push((self.end.clone(), target.clone()));
                    if self.links.len() > MAX_LINKS {
                        return None;
                    }
                    self.end.pop();
                    self.walk(&target)?;
                }
            }
        }
        Some(())
    }
}

/// What is in a directory, or nothing if it cannot be read.
pub fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The last part of a path, or nothing if that is not Unicode.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
