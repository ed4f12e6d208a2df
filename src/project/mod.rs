//! A directory of source code: which file starts it, and how it is built and run.

mod build;
mod compile;
pub mod files;
mod format_2;
mod language;
mod likeness;
mod local;
mod start;
pub mod starter;
pub mod toolchain;
mod workshop;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::build::{BESIDE_BUILD, Builder, USUAL_BUILD_TIME, first_error, read_log};
use self::files::SourceFile;
use self::language::Language;
pub use self::language::{is_code, is_source};
pub use self::likeness::{CodeDigest, starter_digests};
pub use self::local::{LocalBuild, project_named_by};
pub use self::start::is_sign_of_a_bot;
use self::workshop::{BuildError, Workshop};
use crate::failure::{Failure, FailureKind};
use crate::program::Program;
use crate::sys;

/// How many files a message names.
const MAX_NAMED_FILES: usize = 10;
/// The line for `sh` that builds the crate in the current directory into the program `built`.
const CARGO_BUILD: &str = "work=$(mktemp -d) && CARGO_HOME=$work cargo install --offline --path . --root $work --target-dir $work \
    && cp $work/bin/* built && rm -r $work";
/// The line for Windows' `cmd` that builds the crate into `built.exe`.
const CARGO_BUILD_IN_CMD: &str =
    r"cargo install --offline --path . --root installed && copy /b installed\bin\*.exe built.exe";

/// The commands that build and run a project in its directory.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub build: Option<Vec<String>>,
    pub run: Vec<String>,
    /// The commands' words as Unix would run them. The digest covers these, so it is the same on every system.
    unix_words: Vec<String>,
}

impl Recipe {
    /// A recipe of two shell commands.
    pub fn of_shell(build: Option<&str>, run: &str) -> Recipe {
        Recipe {
            build: build.map(sys::shell_command),
            run: sys::shell_command(run),
            unix_words: build.into_iter().chain([run]).flat_map(in_sh).collect(),
        }
    }

    fn of_scripts(build: Option<Vec<String>>, run: Vec<String>) -> Recipe {
        Recipe { unix_words: build.iter().flatten().chain(&run).cloned().collect(), build, run }
    }

    fn of_cargo() -> Recipe {
        let line = if sys::HAS_SH { CARGO_BUILD } else { CARGO_BUILD_IN_CMD };
        let portable = Recipe::of_scripts(Some(in_sh(CARGO_BUILD)), vec!["./built".into()]);
        Recipe { build: Some(sys::shell_command(line)), ..portable }
    }

    fn words(&self) -> impl Iterator<Item = &String> {
        self.build.iter().flatten().chain(&self.run)
    }
}

/// How a project starts.
#[derive(Clone)]
pub enum EntryPoint {
    /// By commands, which the user has given or which the project's `run.sh` or `Cargo.toml` implies.
    Recipe(Recipe, Option<&'static str>),
    /// From this source file.
    File(PathBuf),
    /// From the source file that the build finds.
    Search,
}

/// The source of one bot.
#[derive(Clone)]
pub struct Project {
    pub files: Vec<SourceFile>,
    /// A failure says why the project cannot even be built.
    start: Result<EntryPoint, Failure>,
    /// The digest of the files and of any recipe, so that a change to either is noticed.
    pub digest: String,
    /// The directory or source file that the user has named. A submission has none.
    named: Option<PathBuf>,
}

/// A build that has succeeded.
#[derive(Clone, Serialize, Deserialize)]
pub struct Built {
    pub layout: Layout,
    command: Vec<String>,
}

/// Which of a project's files make up its bot.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Layout {
    /// The file that starts the bot. `None` if the user has given the commands.
    pub file: Option<String>,
    /// The source files that are not part of the bot.
    pub unused: Vec<String>,
}

impl Project {
    /// The project with these files.
    pub fn new(files: Result<Vec<SourceFile>, Failure>, start: EntryPoint) -> Project {
        let examine = |files: Vec<SourceFile>| {
            let start = match start {
                _ if files.is_empty() => {
                    return Err(FailureKind::Empty.with("the directory has no files"));
                }
                EntryPoint::Search => own_recipe(&files)?,
                start => start,
            };
            let digest = match &start {
                EntryPoint::Recipe(recipe, _) => digest_of(&files, &recipe.unix_words)?,
                EntryPoint::File(_) | EntryPoint::Search => digest_of(&files, [])?,
            };
            Ok(Project { files, start: Ok(start), digest, named: None })
        };
        files.and_then(examine).unwrap_or_else(|failure| Project {
            files: Vec::new(),
            start: Err(failure),
            digest: String::new(),
            named: None,
        })
    }

    /// Why the project cannot be built, if its files alone show that.
    pub fn failure(&self) -> Option<Failure> {
        match &self.start {
            Err(failure) => Some(failure.clone()),
            Ok(EntryPoint::Search) => start::why_none(&self.files),
            Ok(EntryPoint::Recipe(..) | EntryPoint::File(_)) => None,
        }
    }

    /// The files that could be named as the bot in place of the file that has been `chosen`.
    pub fn other_starts(&self, chosen: Option<&str>) -> Vec<String> {
        match self.start {
            Ok(EntryPoint::Search) => start::other_starts(&self.files, chosen),
            _ => Vec::new(),
        }
    }

    /// The words of the commands that may build and run the project, from which a sandbox learns its tools.
    pub fn tools(&self) -> Vec<String> {
        if let Ok(EntryPoint::Recipe(recipe, _)) = &self.start {
            return recipe.words().cloned().collect();
        }
        self.languages().flat_map(Language::tools).map(|&tool| tool.into()).collect()
    }

    fn languages(&self) -> impl Iterator<Item = Language> {
        let is_used =
            |&it: &Language| self.files.iter().any(|file| Language::of(&file.name) == Some(it));
        Language::ALL.into_iter().filter(is_used)
    }

    /// Finds the bot in the workshop's copy of the files, and compiles it.
    async fn make(&self, workshop: &mut Workshop<'_>) -> Result<Built, BuildError> {
        match self.start.as_ref().map_err(Failure::clone)? {
            EntryPoint::Recipe(recipe, file) => {
                if let Some(command) = &recipe.build {
                    workshop.compile([command.clone()]).await?;
                }
                Ok(Built { layout: self.layout_of_recipe(*file), command: recipe.run.clone() })
            }
            EntryPoint::File(file) => {
                start::find_and_build(&self.files, Some(file), workshop).await
            }
            EntryPoint::Search => start::find_and_build(&self.files, None, workshop).await,
        }
    }
}

impl Built {
    /// The program that runs this build. The command of `bot` is only its arguments.
    pub fn program(&self, bot: &Program) -> Program {
        let mut command = [&self.command[..], &bot.command].concat();
        if let Some(language) = self.language() {
            command.splice(1..1, compile::runtime_flags(language, bot));
        }
        Program { command, ..bot.clone() }
    }

    fn language(&self) -> Option<Language> {
        Language::of(self.layout.file.as_ref()?.as_ref())
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "starts from {file}.")?,
            None => write!(f, "starts with the command of --run.")?,
        }
        if self.unused.is_empty() {
            Ok(())
        } else {
            write!(f, " Not used: {}", a_few(&self.unused))
        }
    }
}

/// The first names of a list, and the number of the rest.
pub fn a_few(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MAX_NAMED_FILES).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The recipe of a project that has a `run.sh` or a `Cargo.toml`.
fn own_recipe(files: &[SourceFile]) -> Result<EntryPoint, Failure> {
    let named = |name: &str| files.iter().find(|file| file.name == Path::new(name));
    if let Some(run) = named("run.sh") {
        if !sys::HAS_SH {
            return Err(FailureKind::Machine.with(
                "run.sh needs a Unix shell, which Windows lacks. Use WSL, or name the bot's own file or command",
            ));
        }
        let build = named("build.sh").map(script_command).transpose()?;
        Ok(EntryPoint::Recipe(Recipe::of_scripts(build, script_command(run)?), Some("run.sh")))
    } else if named("Cargo.toml").is_some() {
        Ok(EntryPoint::Recipe(Recipe::of_cargo(), Some("Cargo.toml")))
    } else {
        Ok(EntryPoint::Search)
    }
}

fn in_sh(line: &str) -> Vec<String> {
    vec!["sh".into(), "-c".into(), line.into()]
}

/// A script with no `#!` line is run by the system's shell.
fn script_command(script: &SourceFile) -> Result<Vec<String>, Failure> {
    let has_interpreter = script.text()?.starts_with("#!");
    Ok(if has_interpreter { vec![script.argument()] } else { vec!["sh".into(), script.argument()] })
}

fn digest_of<'a>(
    files: &[SourceFile],
    words: impl IntoIterator<Item = &'a String>,
) -> Result<String, Failure> {
    let mut digester = Digester::default();
    for word in words {
        digester.add(word.as_bytes());
    }
    for file in files {
        digester.add(file.shown().as_bytes());
        digester.add(&file.read()?);
    }
    Ok(digester.finish())
}

/// Makes one short digest of a series of texts.
#[derive(Default)]
pub struct Digester(Sha256);

impl Digester {
    /// Adds the next text.
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.update((bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
    }

    /// The first half of the SHA-256, in hexadecimal.
    pub fn finish(self) -> String {
        self.0.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These tests also run on Windows, where the digests must be those that Linux has stored.
    #[test]
    fn the_digest_of_a_recipe_is_the_same_on_every_system() {
        let digest = |recipe: Recipe| digest_of(&[], &recipe.unix_words).unwrap();
        assert_eq!(
            digest(Recipe::of_shell(Some("make"), "./bot")),
            "8c7ea50c279394f65b66940c3d580e91"
        );
        assert_eq!(digest(Recipe::of_cargo()), "b056d7efcdb7d32ccacc7c4f55bce24b");
    }
}
