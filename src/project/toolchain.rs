//! Tells whether a failure is this machine's, by building and running a program that is known to be good.

use std::fs;
use std::time::Duration;

use super::files::SourceFile;
use super::{Project, Recipe, languages};
use crate::failure::{Failure, FailureKind};
use crate::program::{Program, Stderr, Workplace, is_toolchain, run_to_end};

/// How long each step of a control may take.
const TIME: Duration = Duration::from_secs(60);

/// A program that does nothing, in one language.
struct Control {
    /// The compiler or interpreter that the control tests.
    tool: &'static str,
    /// The extensions of the files that need the tool.
    extensions: &'static [&'static str],
    files: &'static [(&'static str, &'static str)],
}

const CARGO_TOML: &str = "[package]\nname = \"bot\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

#[rustfmt::skip]
const CONTROLS: &[Control] = &[
    Control { tool: "python3", extensions: &["py"], files: &[("bot.py", "import random")] },
    Control { tool: "node", extensions: &["js", "mjs", "cjs"], files: &[("bot.js", "process.exitCode = 0;")] },
    Control { tool: "javac", extensions: &["java"], files: &[("Bot.java", "class Bot { public static void main(String[] words) {} }")] },
    Control { tool: "cc", extensions: &["c"], files: &[("bot.c", "#include <stdio.h>\nint main(void) { return 0; }")] },
    Control { tool: "c++", extensions: &["cpp", "cc", "cxx"], files: &[("bot.cpp", "#include <iostream>\nint main() {}")] },
    Control { tool: "rustc", extensions: &["rs"], files: &[("bot.rs", "fn main() {}")] },
    Control { tool: "cargo", extensions: &[], files: &[("Cargo.toml", CARGO_TOML), ("src/main.rs", "fn main() {}")] },
];

/// This machine's fault, if a project has failed with this `output` because of a missing or broken toolchain.
pub async fn fault(project: &Project, bot: &Program, output: &str) -> Option<Failure> {
    let Recipe { build, run } = project.recipe.as_ref().ok()?;
    let commands = [build.as_deref().unwrap_or_default(), run];
    // The teacher's --build and --run are in the recipe, and a student's own scripts are not.
    let text = commands.concat().join(" ");
    let is_counted_on = |name: &&str| {
        is_toolchain(name.as_ref()) || text.split_whitespace().any(|word| word == *name)
    };
    if let Some(name) = not_found_in(output).filter(is_counted_on) {
        return Some(not_installed(name));
    }

    let starts = |control: &&Control| {
        commands.iter().any(|command| command.first().is_some_and(|first| first == control.tool))
    };
    let has_file = |control: &&Control| {
        let is_for_it = |file: &SourceFile| match control.tool {
            "cargo" => file.name.ends_with("Cargo.toml"),
            _ => control.extensions.contains(&file.extension().as_str()),
        };
        project.files.iter().any(is_for_it)
    };
    let mut controls: Vec<_> = CONTROLS.iter().filter(starts).collect();
    if controls.is_empty() {
        controls.extend(CONTROLS.iter().filter(has_file));
    }
    for control in controls {
        if let Err(cause) = control.try_beside(bot).await {
            return Some(FailureKind::Machine.with(format!(
                "{} fails even on a program that does nothing ({cause})",
                control.tool
            )));
        }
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

impl Control {
    /// Builds and runs the control as `bot` is built and run, and on the same disk.
    async fn try_beside(&self, bot: &Program) -> anyhow::Result<()> {
        let builds = bot.workplace.folder().and_then(|folder| folder.parent());
        let folder = tempfile::tempdir_in(builds.unwrap_or(&std::env::temp_dir()))?;
        let mut files = Vec::new();
        for (name, text) in self.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(&path, text)?;
            files.push(SourceFile { name: name.into(), path });
        }

        let recipe = languages::recipe_for(&files)?;
        let build = recipe.build.map(|command| super::build_program(&command, bot, folder.path()));
        let workplace = Workplace::Submission(folder.path().into());
        let run = Program { command: recipe.run, workplace, ..bot.clone() };
        for program in build.into_iter().chain([run]) {
            let program = Program { stderr: Stderr::bounded(None, 0), ..program };
            if let Err((error, output)) = run_to_end(&program, TIME).await {
                let line = output.lines().rfind(|line| !line.trim().is_empty());
                anyhow::bail!(
                    line.map_or(error.to_string(), |line| line.replace(char::is_control, "?"))
                );
            }
        }
        Ok(())
    }
}
