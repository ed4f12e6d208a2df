//! A directory of source code: which file starts it, and how it is built and run.

mod build;
pub mod files;
mod languages;
pub mod toolchain;

use std::path::Path;

use sha2::{Digest, Sha256};

pub use self::build::{BESIDE_BUILD, Builder, read_log};
use self::files::SourceFile;
pub use self::languages::is_source;
use crate::failure::{Failure, FailureKind};
use crate::program::{Program, Workplace};
use crate::sys;

/// Compilers need more memory than bots do.
const MIN_BUILD_MEMORY_MB: u64 = 2048;

/// The commands that build and run a project in its directory.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub build: Option<Vec<String>>,
    pub run: Vec<String>,
}

impl Recipe {
    /// A recipe of two shell commands.
    pub fn of_shell(build: Option<&str>, run: &str) -> Recipe {
        Recipe { build: build.map(sys::shell_command), run: sys::shell_command(run) }
    }
}

/// The source of one bot.
pub struct Project {
    pub files: Vec<SourceFile>,
    /// A failure says why the project cannot even be built.
    pub recipe: Result<Recipe, Failure>,
    /// The digest of the files and the recipe, so that a change to either is noticed.
    pub digest: String,
}

impl Project {
    /// The project with these files. Without a `recipe`, the files' language decides the commands.
    pub fn new(files: Result<Vec<SourceFile>, Failure>, recipe: Option<&Recipe>) -> Project {
        let examine = |files: Vec<SourceFile>| {
            let recipe = match recipe {
                _ if files.is_empty() => return Err(FailureKind::Empty.with("it has no files")),
                Some(recipe) => recipe.clone(),
                None => languages::recipe_for(&files)?,
            };
            Ok(Project { digest: digest_of(&files, &recipe)?, files, recipe: Ok(recipe) })
        };
        files.and_then(examine).unwrap_or_else(|failure| Project {
            files: Vec::new(),
            recipe: Err(failure),
            digest: String::new(),
        })
    }
}

/// How a `command` that builds in `folder` is run, for a bot that is run as `bot`.
fn build_program(command: &[String], bot: &Program, folder: &Path) -> Program {
    Program {
        // One log has both streams, in their order.
        command: sys::with_stdout_on_stderr(command),
        workplace: Workplace::Build(folder.into()),
        max_memory_mb: bot.max_memory_mb.map(|limit| limit.max(MIN_BUILD_MEMORY_MB)),
        ..bot.clone()
    }
}

fn digest_of(files: &[SourceFile], recipe: &Recipe) -> Result<String, Failure> {
    let mut hasher = Sha256::new();
    let mut add = |bytes: &[u8]| {
        hasher.update((bytes.len() as u64).to_le_bytes());
        hasher.update(bytes);
    };
    for word in recipe.build.iter().flatten().chain(&recipe.run) {
        add(word.as_bytes());
    }
    for file in files {
        add(file.name.as_os_str().as_encoded_bytes());
        add(&file.read()?);
    }
    Ok(hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect())
}
