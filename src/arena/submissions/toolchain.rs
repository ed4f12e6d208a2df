//! Tells whether a failure is this machine's, by building and running a program that is known to be good.

use std::fs;
use std::time::Duration;

use super::files::HandedFile;
use super::{Recipe, Submission, languages};
use crate::arena::program::{EngineSpec, Stderr, Workplace, is_toolchain, run_to_end};

/// How long each step of a control may take.
const TIME: Duration = Duration::from_secs(60);

/// A program that does nothing, in one language.
struct Control {
    /// The program that builds or runs it.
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

/// What is wrong with this machine, if it cannot build or run the like of a submission that has
/// failed with this `output`.
pub async fn fault(submission: &Submission, engine: &EngineSpec, output: &str) -> Option<String> {
    let Recipe { build, run } = submission.recipe.as_ref().ok()?;
    let commands = [build.as_deref().unwrap_or_default(), run];
    // The teacher's --build and --run are in the recipe, and a student's own scripts are not.
    let text = commands.concat().join(" ");
    let is_counted_on = |name: &&str| {
        is_toolchain(name.as_ref()) || text.split_whitespace().any(|word| word == *name)
    };
    if let Some(name) = not_found_in(output).filter(is_counted_on) {
        return Some(format!("{name} is not installed"));
    }

    let starts = |control: &&Control| {
        commands.iter().any(|command| command.first().is_some_and(|first| first == control.tool))
    };
    let has_file = |control: &&Control| {
        let is_for_it = |file: &HandedFile| match control.tool {
            "cargo" => file.name.ends_with("Cargo.toml"),
            _ => control.extensions.contains(&file.extension().as_str()),
        };
        submission.files.iter().any(is_for_it)
    };
    let mut controls: Vec<_> = CONTROLS.iter().filter(starts).collect();
    if controls.is_empty() {
        controls.extend(CONTROLS.iter().filter(has_file));
    }
    for control in controls {
        if let Err(cause) = control.try_beside(engine).await {
            return Some(format!(
                "{} fails even on a program that does nothing ({cause})",
                control.tool
            ));
        }
    }
    None
}

/// The program that a shell has looked for on `PATH` in vain.
pub fn not_found_in(output: &str) -> Option<&str> {
    output.lines().find_map(|line| {
        let start = line.strip_suffix(": not found").or(line.strip_suffix(": command not found"))?;
        start.rsplit(": ").next().filter(|name| !name.contains('/'))
    })
}

impl Control {
    /// Builds and runs it as `engine` is built and run, and on the same disk.
    async fn try_beside(&self, engine: &EngineSpec) -> anyhow::Result<()> {
        let builds = engine.workplace.folder().and_then(|folder| folder.parent());
        let folder = tempfile::tempdir_in(builds.unwrap_or(&std::env::temp_dir()))?;
        let mut files = Vec::new();
        for (name, text) in self.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(&path, text)?;
            files.push(HandedFile { name: name.into(), path });
        }

        let recipe = languages::recipe_for(&files).map_err(crate::arena::ProgramError::from)?;
        let build = recipe.build.map(|command| super::build_spec(&command, engine, folder.path()));
        let workplace = Workplace::Submission(folder.path().into());
        let run = EngineSpec { command: recipe.run, workplace, ..engine.clone() };
        for spec in build.into_iter().chain([run]) {
            let spec = EngineSpec { stderr: Stderr::bounded(None, 0), ..spec };
            if let Err((error, output)) = run_to_end(&spec, TIME).await {
                let line = output.lines().rfind(|line| !line.trim().is_empty());
                anyhow::bail!(
                    line.map_or(error.to_string(), |line| line.replace(char::is_control, "?"))
                );
            }
        }
        Ok(())
    }
}
