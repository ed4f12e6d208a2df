//! Tells whether a failure is this machine's, by building and running a program that is known to be good.

use std::fs;
use std::time::Duration;

use super::files::SourceFile;
use super::language::Language;
use super::workshop::{BuildError, Workshop};
use super::{Built, EntryPoint, Project};
use crate::failure::{Failure, FailureKind};
use crate::program::{Program, Workplace, run_to_end};
use crate::sandbox::is_toolchain;

/// How long a control may take to build, and to run.
const TIME: Duration = Duration::from_secs(60);

/// The names and texts of the files of a program that does nothing.
type Control = &'static [(&'static str, &'static str)];

const CARGO_CONTROL: Control = &[
    ("Cargo.toml", "[package]\nname = \"bot\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
    ("src/main.rs", "fn main() {}"),
];

fn control_of(language: Language) -> Control {
    match language {
        Language::Python => &[("bot.py", "import random")],
        Language::JavaScript => &[("bot.js", "process.exitCode = 0;")],
        Language::Java => {
            &[("Bot.java", "class Bot { public static void main(String[] words) {} }")]
        }
        Language::C => &[("bot.c", "#include <stdio.h>\nint main(void) { return 0; }")],
        Language::Cpp => &[("bot.cpp", "#include <iostream>\nint main() {}")],
        Language::Rust => &[("bot.rs", "fn main() {}")],
    }
}

/// This machine's fault, if a bot that was `built` has failed with this `output` because of its toolchain.
pub async fn fault_in_running(
    project: &Project,
    built: &Built,
    bot: &Program,
    output: &str,
) -> Option<Failure> {
    fault(project, built.language(), bot, output).await
}

/// This machine's fault, if a project has failed with this `output` because of a missing or broken
/// toolchain. Without a `language`, each language of the project is tried.
pub(super) async fn fault(
    project: &Project,
    language: Option<Language>,
    bot: &Program,
    output: &str,
) -> Option<Failure> {
    // The teacher's --build and --run are among the tools, and a student's own scripts are not.
    let tools = project.tools().join(" ");
    let is_counted_on = |name: &&str| {
        is_toolchain(name.as_ref()) || tools.split_whitespace().any(|word| word == *name)
    };
    if let Some(name) = not_found_in(output).filter(is_counted_on) {
        return Some(not_installed(name));
    }

    let languages = project.languages().filter(|&own| language.is_none_or(|named| named == own));
    let mut controls: Vec<_> = languages.map(|it| (it.tools()[0], control_of(it))).collect();
    if language.is_none() && project.files.iter().any(|file| file.name.ends_with("Cargo.toml")) {
        controls.push(("cargo", CARGO_CONTROL));
    }
    for (tool, control) in controls {
        let (failure, output) = match try_beside(control, bot).await {
            Ok(()) => continue,
            Err(BuildError::Command { failure, output, .. }) => (failure, output),
            Err(BuildError::Project(failure)) => (failure, String::new()),
            Err(BuildError::Files(error)) => {
                return Some(
                    FailureKind::Machine.with(format!("a test build cannot be written ({error}). Check the permissions and the free space of the disk")),
                );
            }
        };
        if failure.kind == FailureKind::Missing {
            return Some(not_installed(tool));
        }
        let line = output.lines().rfind(|line| !line.trim().is_empty());
        let cause = line.map_or(failure.cause, |line| line.replace(char::is_control, "?"));
        let why = format!("{tool} fails even on a program that does nothing ({cause})");
        return Some(FailureKind::Machine.with(why));
    }
    None
}

/// This machine's fault, if a bot has failed because its compiler or interpreter is not installed.
pub fn missing_toolchain(bot: &Program, failure: &Failure, output: &str) -> Option<Failure> {
    let tool = bot.command.first().filter(|it| !it.contains('/') && is_toolchain(it.as_ref()))?;
    let is_missing = failure.kind == FailureKind::Missing || not_found_in(output) == Some(tool);
    is_missing.then(|| not_installed(tool))
}

fn not_installed(tool: &str) -> Failure {
    FailureKind::Machine.with(format!("{tool} is not installed"))
}

/// The program that a shell did not find on `PATH`.
fn not_found_in(output: &str) -> Option<&str> {
    output.lines().find_map(|line| {
        let start = line.strip_suffix(": not found").or(line.strip_suffix(": command not found"))?;
        start.rsplit(": ").next().filter(|name| !name.contains('/'))
    })
}

/// Builds and runs a control as `bot` is built and run, and on the same disk.
async fn try_beside(control: Control, bot: &Program) -> Result<(), BuildError> {
    let builds = bot.workplace.folder().and_then(|folder| folder.parent());
    let folder = tempfile::tempdir_in(builds.unwrap_or(&std::env::temp_dir()))?;
    let mut files = Vec::new();
    for (name, text) in control {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        fs::write(&path, text)?;
        files.push(SourceFile { name: name.into(), path });
    }

    let project = Project::new(Ok(files), EntryPoint::Search);
    let built = project.make(&mut Workshop::new(folder.path(), bot, TIME)).await?;
    let workplace = Workplace::Submission(folder.path().into());
    let program = built.program(&Program { command: Vec::new(), workplace, ..bot.clone() });
    let (command, mut time) = (program.command.clone(), TIME);
    let (ending, output) = run_to_end(program, &mut time).await;
    ending.map_err(|failure| BuildError::Command { command, output, failure })
}
