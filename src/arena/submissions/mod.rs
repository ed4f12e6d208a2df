//! A class's hand-ins, as a course's system exports them: whose they are, and how each is built and run.

mod build;
mod export;
mod files;
mod languages;
pub mod toolchain;

use std::path::Path;

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

pub use self::build::{BESIDE_BUILD, Builder, read_log};
pub use self::export::Student;
use self::files::HandedFile;
use crate::arena::error::ProgramError;
use crate::arena::program::{EngineSpec, Workplace};

/// Compilers need more than bots do.
const MIN_MEMORY_MB: u64 = 2048;

/// How a `command` that builds in `folder` is run, for an entry that is run as `engine`.
fn build_spec(command: &[String], engine: &EngineSpec, folder: &Path) -> EngineSpec {
    let mut spec = engine.clone();
    // One log has both streams, in their order.
    spec.command = ["sh", "-c", "exec \"$@\" >&2", "sh"].map(String::from).into();
    spec.command.extend_from_slice(command);
    spec.workplace = Workplace::Build(folder.into());
    spec.conduct.max_memory_mb = spec.conduct.max_memory_mb.map(|limit| limit.max(MIN_MEMORY_MB));
    spec
}

/// The commands that build and run a submission in its folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub build: Option<Vec<String>>,
    pub run: Vec<String>,
}

impl Recipe {
    /// One of shell commands.
    pub fn of_shell(build: Option<&str>, run: &str) -> Recipe {
        let in_shell = |command: &str| vec!["sh".into(), "-c".into(), command.into()];
        Recipe { build: build.map(in_shell), run: in_shell(run) }
    }
}

/// Why a submission cannot even be built.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    Empty(String),
    Ambiguous(String),
    Unusable(String),
}

impl From<Flaw> for ProgramError {
    fn from(flaw: Flaw) -> ProgramError {
        match flaw {
            Flaw::Empty(why) => ProgramError::Empty(why),
            Flaw::Ambiguous(why) => ProgramError::Ambiguous(why),
            Flaw::Unusable(why) => ProgramError::Unusable(why),
        }
    }
}

#[derive(Clone)]
pub struct Submission {
    files: Vec<HandedFile>,
    pub recipe: Result<Recipe, Flaw>,
    /// Of its files and its recipe, so that a change to either is noticed.
    pub digest: String,
}

/// Each student's submission, in the order of their names. `for_all` stands in for the table of languages.
pub fn find(folder: &Path, for_all: Option<&Recipe>) -> anyhow::Result<Vec<(Student, Submission)>> {
    let hand_ins =
        export::read(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    ensure!(
        !hand_ins.is_empty(),
        "{} holds no submission; name the unzipped folder that has a folder or a file for each student",
        folder.display()
    );
    Ok(hand_ins
        .into_iter()
        .map(|(student, files)| (student, Submission::new(files, for_all)))
        .collect())
}

impl Submission {
    fn new(files: Result<Vec<HandedFile>, Flaw>, for_all: Option<&Recipe>) -> Submission {
        let examine = |files: &[HandedFile]| {
            let recipe = match for_all {
                _ if files.is_empty() => return Err(Flaw::Empty("it has no files".into())),
                Some(recipe) => recipe.clone(),
                None => languages::recipe_for(files)?,
            };
            Ok((digest_of(files, &recipe)?, recipe))
        };
        match files.and_then(|files| Ok((examine(&files)?, files))) {
            Ok(((digest, recipe), files)) => Submission { files, recipe: Ok(recipe), digest },
            Err(flaw) => Submission { files: Vec::new(), recipe: Err(flaw), digest: String::new() },
        }
    }
}

fn digest_of(files: &[HandedFile], recipe: &Recipe) -> Result<String, Flaw> {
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

#[cfg(test)]
mod tests;
