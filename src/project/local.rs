//! A directory or a source file that the user names in place of a command.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::files::{self, SourceFile};
use super::language::{self, Language};
use super::{Builder, Built, EntryPoint, Project, read_log, toolchain};
use crate::failure::{Failure, FailureKind};
use crate::program::{Program, Workplace};
use crate::sandbox::{Launch, Sandbox, sources};
use crate::sys;

/// The project that the first word of a program's command names, if the word names no executable.
/// The command is then left with only its arguments.
pub fn project_named_by(program: &mut Program) -> Option<Project> {
    let word = program.command.first_mut()?;
    let is_bare = !word.contains(std::path::is_separator);
    let search_path = env::var_os("PATH").unwrap_or_default();
    let is_there = |folder: std::path::PathBuf| sys::check_executable(&folder.join(&word)).is_ok();
    if is_bare && env::split_paths(&search_path).any(is_there) {
        return None;
    }

    let path = program.workplace.folder().unwrap_or(Path::new(".")).join(&word);
    let is_source = Language::of(&path).is_some() || language::foreign_language(&path).is_some();
    // Some file systems make every file executable, so source code also needs a `#!` line.
    let is_executable = sys::check_executable(&path).is_ok()
        && (!is_source || sources::head_of(&path).starts_with(b"#!"));
    let mut project = if path.is_dir() {
        Project::new(files::under(&path, is_results).and_then(files::checked), EntryPoint::Search)
    } else if is_source && path.is_file() && !is_executable {
        let start = EntryPoint::File(path.file_name().unwrap_or_default().into());
        Project::new(files_beside(&path), start)
    } else if is_source && !path.exists() {
        let failure = FailureKind::Missing
            .with(format!("{word:?}: there is no such file. Check its name and its directory"));
        Project::new(Err(failure), EntryPoint::Search)
    } else {
        if is_bare && is_executable {
            word.insert_str(0, "./");
        }
        return None;
    };
    program.command.remove(0);
    project.named = std::path::absolute(path).ok();
    Some(project)
}

impl Project {
    /// The project as a sandbox needs to know it.
    pub fn launch(&self, name: &str) -> Launch {
        let command = self.named.iter().map(|path| path.to_string_lossy().into()).collect();
        Launch { name: name.into(), command, folder: None, build: Some(self.tools()) }
    }

    /// Leaves out the files that `sandbox` keeps from this bot, such as a rival's source beside its own.
    pub fn confine_to(&mut self, sandbox: &Sandbox) {
        let (Some(named), Ok(start)) = (self.named.clone(), &self.start) else { return };
        let start = match start {
            EntryPoint::File(file) => EntryPoint::File(file.clone()),
            EntryPoint::Recipe(..) | EntryPoint::Search => EntryPoint::Search,
        };
        let mut files = std::mem::take(&mut self.files);
        files.retain(|file| sandbox.allows_copy(&named, &file.path));
        *self = Project { named: Some(named), ..Project::new(Ok(files), start) };
    }
}

/// A match's results may be kept within a bot's own directory, and are not part of the bot.
fn is_results(path: &Path) -> bool {
    path.join("tournament.db").exists() || path.to_string_lossy().contains("noughts.db")
}

/// A source file, the source files of its language that it can reach, and the files that those name.
fn files_beside(path: &Path) -> Result<Vec<SourceFile>, Failure> {
    let unreadable = |error| {
        FailureKind::Unusable
            .with(format!("{} cannot be read: {error}. Check its permissions", path.display()))
    };
    let folder = dunce::canonicalize(path.parent().unwrap_or(path)).map_err(unreadable)?;
    let own = BTreeSet::from([folder.join(path.file_name().unwrap_or_default())]);
    let mut paths = &own | &sources::beside(&own, &BTreeSet::new());
    let text: Vec<u8> = paths.iter().flat_map(|path| sources::head_of(path)).collect();
    let text = String::from_utf8_lossy(&text);
    for (name, path) in files::entries(&folder).map_err(unreadable)? {
        let is_data = path.is_file() && !sources::is_code(&path);
        if is_data && (text.contains(&name) || name == "package.json") {
            paths.insert(path);
        }
    }
    let as_file = |path: &std::path::PathBuf| {
        Some(SourceFile { name: path.strip_prefix(&folder).ok()?.into(), path: path.clone() })
    };
    files::checked(paths.iter().filter_map(as_file).collect())
}

/// A project that has been built in a temporary directory, which lasts as long as this does.
pub struct LocalBuild {
    pub outcome: Result<Built, Failure>,
    /// What the compiler printed.
    pub log: String,
    project: Project,
    _folder: TempDir,
}

impl LocalBuild {
    /// Builds `project` as a tournament would. If that succeeds, `program` then runs the build.
    pub async fn of(
        project: &Project,
        program: &mut Program,
        time: Duration,
    ) -> anyhow::Result<LocalBuild> {
        let folder = sys::private_temp_dir().map_err(|error| {
            anyhow::anyhow!(
                "cannot create a temporary directory for the build: {error}. Set {} to a writable directory",
                if sys::HAS_SH { "TMPDIR" } else { "TMP" }
            )
        })?;
        let build = dunce::canonicalize(folder.path())?.join("bot");
        program.workplace = Workplace::Submission(build.clone());
        let outcome = Builder { time, is_forced: true }.build(project, program).await;
        if let Ok(built) = &outcome {
            *program = built.program(program);
        }
        Ok(LocalBuild { outcome, log: read_log(&build), project: project.clone(), _folder: folder })
    }

    /// This machine's fault, if `program` has failed with this `stderr` because of its toolchain.
    pub async fn fault_in_running(&self, program: &Program, stderr: &str) -> Option<Failure> {
        toolchain::fault_in_running(&self.project, self.outcome.as_ref().ok()?, program, stderr)
            .await
    }
}
