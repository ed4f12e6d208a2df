//! Builds a project in a copy, and remembers a build that has succeeded.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Project, Recipe, build_program, files, toolchain};
use crate::failure::{Failure, FailureKind};
use crate::program::{Program, Stderr, run_to_end};
use crate::sys;

const MAX_LOG_BYTES: usize = 64 * 1024;
/// What a build may leave behind.
const MAX_BUILT_BYTES: u64 = 2 * files::MAX_BYTES;
/// With less than this free, a disk is full whatever a compiler says.
const MIN_FREE_BYTES: u64 = 1 << 20;
/// The extensions of the files beside the folder of a build.
pub const BESIDE_BUILD: [&str; 2] = [LOG, STAMP];
const LOG: &str = "log";
const STAMP: &str = "json";

/// How projects are built.
pub struct Builder {
    pub time: Duration,
    /// Whether a project is built even if it has not changed.
    pub is_forced: bool,
}

/// Why a build has failed.
enum BuildError {
    /// The build's command failed, with this at the end of its output.
    Command(Failure, String),
    TooLarge,
    /// Our own reading or writing failed.
    Files(io::Error),
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> BuildError {
        BuildError::Files(error)
    }
}

/// What was printed while the project in this folder was built.
pub fn read_log(folder: &Path) -> String {
    String::from_utf8_lossy(&fs::read(folder.with_added_extension(LOG)).unwrap_or_default()).into()
}

impl Builder {
    /// Builds `project` in the directory in which `bot` will run.
    pub async fn build(&self, project: &Project, bot: &Program) -> Result<(), Failure> {
        let folder = bot.workplace.folder().unwrap_or(Path::new(""));
        let recipe = match &project.recipe {
            Ok(recipe) => recipe,
            Err(failure) => {
                let _ = clear(folder);
                return Err(failure.clone());
            }
        };
        if !self.is_forced && is_built(project, folder) {
            return Ok(());
        }

        let mut outcome = self.try_build(project, recipe, bot, folder).await;
        // Another build may have filled the disk for a moment.
        if outcome.as_ref().is_err_and(BuildError::is_for_lack_of_room) {
            outcome = self.try_build(project, recipe, bot, folder).await;
        }
        let Err(failure) = outcome else { return Ok(()) };
        let needed = if failure.is_for_lack_of_room() { MAX_BUILT_BYTES } else { MIN_FREE_BYTES };
        let (failure, output) = match failure {
            BuildError::TooLarge => return Err(FailureKind::Build.with("it wrote too much")),
            BuildError::Files(error) => {
                return Err(
                    FailureKind::Machine.with(format!("its build cannot be written ({error})"))
                );
            }
            _ if sys::free_bytes(folder) < needed => {
                return Err(FailureKind::Machine.with("the disk is full"));
            }
            BuildError::Command(failure, output) => (failure, output),
        };
        Err(match failure.kind {
            FailureKind::Machine => failure,
            FailureKind::Missing => FailureKind::Machine.with(failure),
            _ if let Some(fault) = toolchain::fault(project, bot, &output).await => fault,
            FailureKind::Late => FailureKind::Build
                .with(format!("it took more than {:?}, the --build-time", self.time)),
            FailureKind::Build => failure,
            _ => FailureKind::Build.with(failure),
        })
    }

    async fn try_build(
        &self,
        project: &Project,
        recipe: &Recipe,
        bot: &Program,
        folder: &Path,
    ) -> Result<(), BuildError> {
        clear(folder)?;
        sys::create_private_dir(folder)?;
        let mut log = create_beside(folder, LOG)?;
        for file in &project.files {
            file.copy_into(folder)?;
        }

        if let Some(command) = &recipe.build {
            writeln!(log, "$ {}", shell_words::join(command))?;
            let stderr = Stderr::bounded(Some(log), MAX_LOG_BYTES);
            let ending =
                run_to_end(&Program { stderr, ..build_program(command, bot, folder) }, self.time)
                    .await;
            if unlock(folder) > MAX_BUILT_BYTES {
                fs::remove_dir_all(folder)?;
                return Err(BuildError::TooLarge);
            }
            ending.map_err(|(error, output)| BuildError::Command(error, output))?;
        }
        Ok(create_beside(folder, STAMP)?.write_all(stamp_of(project).as_bytes())?)
    }
}

impl BuildError {
    fn is_for_lack_of_room(&self) -> bool {
        match self {
            BuildError::Command(_, output) => ["No space left on device", "quota exceeded"]
                .iter()
                .any(|words| output.contains(words)),
            BuildError::TooLarge => false,
            BuildError::Files(error) => error.kind() == io::ErrorKind::StorageFull,
        }
    }
}

/// What is written beside the directory of a build that has succeeded.
fn stamp_of(project: &Project) -> String {
    serde_json::json!({ "digest": project.digest, "failure": null }).to_string()
}

fn is_built(project: &Project, folder: &Path) -> bool {
    let stamp = fs::read_to_string(folder.with_added_extension(STAMP));
    folder.is_dir() && stamp.is_ok_and(|stamp| stamp == stamp_of(project))
}

fn create_beside(folder: &Path, extension: &str) -> io::Result<File> {
    sys::private_file().write(true).create_new(true).open(folder.with_added_extension(extension))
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

/// Gives us back every right to the folders that a build has made, and adds up the size of its files.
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
