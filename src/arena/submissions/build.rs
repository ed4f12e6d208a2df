//! Builds a submission once, in a copy, and remembers how that went.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Submission, files};
use crate::arena::error::ProgramError;
use crate::arena::program::{EngineSpec, Stderr, Workplace, run_to_end};

const MAX_LOG_BYTES: usize = 64 * 1024;
/// Compilers need more than bots do.
const MIN_MEMORY_MB: u64 = 2048;
/// The status with which a shell says that it found no such program.
const NOT_FOUND: i32 = 127;

/// Kept beside the folder of a build that has come to an end.
#[derive(Serialize, Deserialize)]
struct Stamp {
    digest: String,
    failure: Option<String>,
}

pub struct Builder {
    pub time: Duration,
    /// Whether to build it even if it has not changed.
    pub is_forced: bool,
}

fn beside(folder: &Path, extension: &str) -> PathBuf {
    folder.with_added_extension(extension)
}

/// What was printed while the submission in this folder was built.
pub fn read_log(folder: &Path) -> String {
    String::from_utf8_lossy(&fs::read(beside(folder, "log")).unwrap_or_default()).into()
}

impl Builder {
    /// Makes the folder of `engine` ready for it to run in. The outer error is our own, such as a full disk.
    pub async fn build(
        &self,
        submission: &Submission,
        engine: &EngineSpec,
    ) -> io::Result<Result<(), ProgramError>> {
        let folder = engine.workplace.folder().ok_or(io::ErrorKind::NotFound)?;
        let stamp_path = beside(folder, "json");
        let stamp =
            fs::read(&stamp_path).ok().and_then(|text| serde_json::from_slice::<Stamp>(&text).ok());
        if let Some(stamp) = stamp
            .filter(|stamp| stamp.digest == submission.digest && !self.is_forced && folder.is_dir())
        {
            return Ok(stamp.failure.map_or(Ok(()), |failure| Err(ProgramError::Build(failure))));
        }

        let _ = (fs::remove_file(&stamp_path), fs::remove_dir_all(folder));
        fs::create_dir_all(folder)?;
        let log = File::create(beside(folder, "log"))?;
        let recipe = match &submission.recipe {
            Ok(recipe) => recipe,
            Err(flaw) => return Ok(Err(flaw.clone().into())),
        };
        for file in &submission.files {
            if let Err(error) = file.copy_into(folder) {
                return Ok(Err(ProgramError::Unusable(format!(
                    "{} cannot be copied: {error}",
                    file.name.display()
                ))));
            }
        }

        let ending = match &recipe.build {
            Some(command) => self.run(command, engine, folder, log).await,
            None => Ok(()),
        };
        let (failure, is_final) = match ending {
            Ok(()) if size_of(folder) > 2 * files::MAX_BYTES => {
                fs::remove_dir_all(folder)?;
                (Some("it wrote too much".into()), false)
            }
            Ok(()) => (None, true),
            Err(error) if error.is_exhaustion() => return Err(io::Error::other(error)),
            // These may be the machine's doing, and so are tried again in the next run.
            Err(ProgramError::Late) => {
                (Some(format!("it took more than {:?}, the --build-time", self.time)), false)
            }
            Err(ProgramError::Crashed(status)) if status.code() == Some(NOT_FOUND) => {
                (Some("a program that it needs is not installed".into()), false)
            }
            Err(ProgramError::Crashed(status)) => (Some(format!("it ended with {status}")), true),
            Err(error) => (Some(error.to_string()), false),
        };
        if is_final {
            let stamp = Stamp { digest: submission.digest.clone(), failure: failure.clone() };
            fs::write(stamp_path, serde_json::to_vec(&stamp)?)?;
        }
        Ok(failure.map_or(Ok(()), |failure| Err(ProgramError::Build(failure))))
    }

    async fn run(
        &self,
        command: &[String],
        engine: &EngineSpec,
        folder: &Path,
        mut log: File,
    ) -> Result<(), ProgramError> {
        let _ = io::Write::write_all(
            &mut log,
            format!("$ {}\n", shell_words::join(command)).as_bytes(),
        );
        let mut spec = engine.clone();
        // One log has both streams, in their order.
        spec.command = ["sh", "-c", "exec \"$@\" >&2", "sh"].map(String::from).into();
        spec.command.extend_from_slice(command);
        spec.workplace = Workplace::Build(folder.into());
        spec.stderr = Stderr::bounded(Some(log), MAX_LOG_BYTES);
        spec.conduct.max_memory_mb =
            spec.conduct.max_memory_mb.map(|limit| limit.max(MIN_MEMORY_MB));
        run_to_end(&spec, self.time).await
    }
}

fn size_of(folder: &Path) -> u64 {
    let (mut bytes, mut folders) = (0, vec![folder.to_path_buf()]);
    while let Some(next) = folders.pop() {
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
