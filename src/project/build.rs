//! Builds a project in a copy, and remembers a build that has succeeded.

use std::env::consts::OS;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::workshop::{BuildError, Workshop, log_entry};
use super::{Built, Project, files, toolchain};
use crate::failure::{Failure, FailureKind};
use crate::program::Program;
use crate::sys;

/// How long a build may take, unless the user says otherwise.
pub const USUAL_BUILD_TIME: Duration = Duration::from_secs(60);
const MAX_LOG_BYTES: usize = 64 * 1024;
/// What a build may leave behind.
const MAX_BUILT_BYTES: u64 = 2 * files::MAX_BYTES;
/// With less than this free, a disk is full whatever a compiler says.
const MIN_FREE_BYTES: u64 = 1 << 20;
/// The extensions of the files beside the directory of a build.
pub const BESIDE_BUILD: [&str; 2] = [LOG, STAMP];
/// What Cargo says of a package that does not stand alone.
const NEEDS_OTHER_CRATES: [&str; 4] =
    ["--offline", "virtual manifest", "workspace root", "as a dependency of"];
const LOG: &str = "log";
const STAMP: &str = "json";

/// How projects are built.
pub struct Builder {
    pub time: Duration,
    /// Whether a project is built even if it has not changed.
    pub is_forced: bool,
}

/// What was printed while the project in this directory was built.
pub fn read_log(folder: &Path) -> String {
    String::from_utf8_lossy(&fs::read(folder.with_added_extension(LOG)).unwrap_or_default()).into()
}

/// The part of a build's log that shows why it failed, in at most `count` lines.
pub fn first_error(log: &str, count: usize) -> String {
    let first = log.lines().position(|line| line.contains("error") && !line.starts_with("$ "));
    // A linker says what is wrong before the line that has the word "error".
    let is_linkers =
        |line: &str| line.contains("undefined reference") || line.contains("multiple definition");
    let first = log.lines().position(is_linkers).or(first);
    log.lines().skip(first.unwrap_or_default()).take(count).collect::<Vec<_>>().join("\n")
}

impl Builder {
    /// Builds `project` in the directory in which `bot` will run.
    pub async fn build(&self, project: &Project, bot: &Program) -> Result<Built, Failure> {
        let folder = bot.workplace.folder().unwrap_or(Path::new(""));
        if let Some(built) = earlier_build(project, folder).filter(|_| !self.is_forced) {
            return Ok(built);
        }
        let mut workshop = Workshop::new(folder, bot, self.time);
        let mut outcome = try_build(project, &mut workshop).await;
        // Another build may have filled the disk for a moment.
        if outcome.as_ref().is_err_and(is_for_lack_of_room) {
            workshop = Workshop::new(folder, bot, self.time);
            outcome = try_build(project, &mut workshop).await;
        }

        let error = match outcome {
            Ok(built) => return Ok(built),
            Err(error) => error,
        };
        let needed = if is_for_lack_of_room(&error) { MAX_BUILT_BYTES } else { MIN_FREE_BYTES };
        let (output, failure) = match error {
            BuildError::Project(failure) => return Err(failure),
            BuildError::Files(error) => {
                return Err(
                    FailureKind::Machine.with(format!("the build cannot be written to {} ({error}). Check the permissions and the free space there", folder.display()))
                );
            }
            _ if sys::free_bytes(folder) < needed => {
                return Err(FailureKind::Machine.with("the disk is full"));
            }
            BuildError::Command { output, failure, .. } => (output, failure),
        };
        let fault = toolchain::fault(project, workshop.language, bot, &output).await;
        Err(match (failure.kind, fault) {
            (_, Some(fault)) => fault,
            (FailureKind::Missing, _) => FailureKind::Machine.with(failure),
            (FailureKind::Late, _) => FailureKind::Build
                .with(format!("the build took more than {:?}. In grade and tournament, --build-time sets this limit", self.time)),
            (FailureKind::Build, _) if NEEDS_OTHER_CRATES.iter().any(|it| output.contains(it)) => {
                FailureKind::Build.with(
                    "its Cargo.toml needs other crates or a workspace, and a build has no network. \
                     Use only the standard library, or build the bot yourself and name its executable",
                )
            }
            (FailureKind::Build | FailureKind::Machine, _) => failure,
            _ => FailureKind::Build.with(failure),
        })
    }
}

async fn try_build(project: &Project, workshop: &mut Workshop<'_>) -> Result<Built, BuildError> {
    let folder = workshop.folder;
    clear(folder)?;
    sys::create_private_dir(folder)?;
    let mut log = create_beside(folder, LOG)?;
    for file in &project.files {
        file.copy_into(folder)?;
    }

    let made = project.make(workshop).await;
    let text = match &made {
        Ok(built) => format!("{}The bot {}\n", workshop.log, built.layout),
        Err(BuildError::Command { command, output, .. }) => log_entry(command, output),
        Err(_) => String::new(),
    };
    let logged = log.write_all(&text.as_bytes()[..text.len().min(MAX_LOG_BYTES)]);
    if unlock(folder) > MAX_BUILT_BYTES {
        fs::remove_dir_all(folder)?;
        return Err(FailureKind::Build
            .with(format!("the build wrote more than {} MiB", MAX_BUILT_BYTES >> 20))
            .into());
    }
    let built = made?;
    logged?;
    let stamp = create_beside(folder, STAMP)?;
    serde_json::to_writer(stamp, &(&project.digest, OS, &built)).map_err(io::Error::from)?;
    Ok(built)
}

fn is_for_lack_of_room(error: &BuildError) -> bool {
    match error {
        BuildError::Command { output, .. } => {
            output.contains("No space left on device") || output.contains("quota exceeded")
        }
        BuildError::Files(error) => error.kind() == io::ErrorKind::StorageFull,
        BuildError::Project(_) => false,
    }
}

/// The build in `folder`, if it succeeded on this operating system and the project has not changed since.
fn earlier_build(project: &Project, folder: &Path) -> Option<Built> {
    let stamp = fs::read(folder.with_added_extension(STAMP)).ok()?;
    let (digest, system, built): (String, String, Built) = serde_json::from_slice(&stamp).ok()?;
    (digest == project.digest && system == OS && folder.is_dir()).then_some(built)
}

fn create_beside(folder: &Path, extension: &str) -> io::Result<File> {
    sys::create_private(&folder.with_added_extension(extension))
}

/// Removes all that an earlier build has left.
fn clear(folder: &Path) -> io::Result<()> {
    unlock(folder);
    let removals =
        BESIDE_BUILD.map(|extension| fs::remove_file(folder.with_added_extension(extension)));
    for removal in removals.into_iter().chain([fs::remove_dir_all(folder)]) {
        match removal {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Gives us back every permission on the directories that a build has made, and adds up the size of its files.
fn unlock(folder: &Path) -> u64 {
    let (mut bytes, mut folders) = (0, vec![PathBuf::from(folder)]);
    while let Some(next) = folders.pop() {
        let _ = sys::unlock_dir(&next);
        for entry in fs::read_dir(next).into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(found) if found.is_dir() => folders.push(entry.path()),
                Ok(found) => bytes += found.len(),
                Err(_) => {}
            }
        }
    }
    bytes
}
