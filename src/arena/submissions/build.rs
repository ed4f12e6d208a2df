//! Builds a submission in a copy, and remembers a build that has succeeded.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Recipe, Submission, build_spec, files, toolchain};
use crate::arena::error::ProgramError;
use crate::arena::program::{EngineSpec, Stderr, run_to_end};

const MAX_LOG_BYTES: usize = 64 * 1024;
/// What a build may leave behind.
const MAX_BUILT_BYTES: u64 = 2 * files::MAX_BYTES;
/// With less than this free, a disk is full whatever a compiler says.
const MIN_FREE_BYTES: u64 = 1 << 20;
/// The extensions of the files beside the folder of a build.
pub const BESIDE_BUILD: [&str; 2] = [LOG, STAMP];
const LOG: &str = "log";
const STAMP: &str = "json";

/// Kept beside the folder of a build that has come to an end.
#[derive(Serialize, Deserialize)]
struct Stamp {
    digest: String,
    /// Only a results directory of format 2 has the stamp of a build that failed.
    failure: Option<String>,
}

pub struct Builder {
    pub time: Duration,
    /// Whether to build it even if it has not changed.
    pub is_forced: bool,
}

/// Why a build has failed.
enum Failure {
    /// The command did, with this at the end of its output.
    Command(ProgramError, String),
    TooLarge,
    /// Our own reading or writing did.
    Files(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Files(error)
    }
}

/// What was printed while the submission in this folder was built.
pub fn read_log(folder: &Path) -> String {
    String::from_utf8_lossy(&fs::read(folder.with_added_extension(LOG)).unwrap_or_default()).into()
}

impl Builder {
    /// Makes the folder of `engine` ready for it to run in.
    pub async fn build(
        &self,
        submission: &Submission,
        engine: &EngineSpec,
    ) -> Result<(), ProgramError> {
        let folder = engine.workplace.folder().unwrap_or(Path::new(""));
        let recipe = match &submission.recipe {
            Ok(recipe) => recipe,
            Err(flaw) => {
                let _ = clear(folder);
                return Err(flaw.clone().into());
            }
        };
        if !self.is_forced && is_built(submission, folder) {
            return Ok(());
        }

        let mut outcome = self.try_build(submission, recipe, engine, folder).await;
        // Another build may have filled the disk for a moment.
        if outcome.as_ref().is_err_and(Failure::is_for_lack_of_room) {
            outcome = self.try_build(submission, recipe, engine, folder).await;
        }
        let Err(failure) = outcome else { return Ok(()) };
        let needed = if failure.is_for_lack_of_room() { MAX_BUILT_BYTES } else { MIN_FREE_BYTES };
        let (error, output) = match failure {
            Failure::TooLarge => return Err(ProgramError::Build("it wrote too much".into())),
            Failure::Files(error) => {
                return Err(ProgramError::Machine(format!(
                    "its build cannot be written ({error})"
                )));
            }
            _ if free_bytes(folder) < needed => {
                return Err(ProgramError::Machine("the disk is full".into()));
            }
            Failure::Command(error, output) => (error, output),
        };
        if let ProgramError::Missing { .. } = error {
            return Err(ProgramError::Machine(error.to_string()));
        }
        Err(match (toolchain::fault(submission, engine, &output).await, error) {
            (Some(fault), _) => ProgramError::Machine(fault),
            (_, ProgramError::Late) => {
                ProgramError::Build(format!("it took more than {:?}, the --build-time", self.time))
            }
            (_, ProgramError::Crashed(status)) => {
                ProgramError::Build(format!("it ended with {status}"))
            }
            (_, error) => ProgramError::Build(error.to_string()),
        })
    }

    async fn try_build(
        &self,
        submission: &Submission,
        recipe: &Recipe,
        engine: &EngineSpec,
        folder: &Path,
    ) -> Result<(), Failure> {
        clear(folder)?;
        fs::DirBuilder::new().mode(0o700).create(folder)?;
        let mut log = create_beside(folder, LOG)?;
        for file in &submission.files {
            file.copy_into(folder)?;
        }

        if let Some(command) = &recipe.build {
            writeln!(log, "$ {}", shell_words::join(command))?;
            let stderr = Stderr::bounded(Some(log), MAX_LOG_BYTES);
            let ending = run_to_end(
                &EngineSpec { stderr, ..build_spec(command, engine, folder) },
                self.time,
            )
            .await;
            if unlock(folder) > MAX_BUILT_BYTES {
                fs::remove_dir_all(folder)?;
                return Err(Failure::TooLarge);
            }
            ending.map_err(|(error, output)| Failure::Command(error, output))?;
        }
        let stamp = Stamp { digest: submission.digest.clone(), failure: None };
        serde_json::to_writer(create_beside(folder, STAMP)?, &stamp).map_err(io::Error::from)?;
        Ok(())
    }
}

impl Failure {
    fn is_for_lack_of_room(&self) -> bool {
        match self {
            Failure::Command(_, output) => ["No space left on device", "quota exceeded"]
                .iter()
                .any(|words| output.contains(words)),
            Failure::TooLarge => false,
            Failure::Files(error) => error.kind() == io::ErrorKind::StorageFull,
        }
    }
}

fn is_built(submission: &Submission, folder: &Path) -> bool {
    let text = fs::read(folder.with_added_extension(STAMP)).unwrap_or_default();
    let stamp = serde_json::from_slice::<Stamp>(&text);
    stamp.is_ok_and(|stamp| stamp.digest == submission.digest && stamp.failure.is_none())
        && folder.is_dir()
}

fn create_beside(folder: &Path, extension: &str) -> io::Result<File> {
    File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(folder.with_added_extension(extension))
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
        let _ = fs::set_permissions(&next, Permissions::from_mode(0o700));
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

fn free_bytes(folder: &Path) -> u64 {
    rustix::fs::statvfs(folder).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}
