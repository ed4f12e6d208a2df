//! C, C++ and Rust, which compile to one executable.

use std::collections::BTreeSet;

use super::{Compiled, Job, SourceCode, arguments, command, header_flags, words};
use crate::project::language::Language;
use crate::project::workshop::{BuildError, Workshop};

const RUSTC: &str = "rustc -O --edition 2021 --crate-name bot";
/// The code of rustc's error for a crate with no `main`.
const NO_MAIN: &str = "error[E0601]";

/// The files in lines such as `#include "rules.cpp"`, and the modules in lines such as `mod rules;`.
pub fn imports(text: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in text.lines().map(str::trim) {
        if line.starts_with("#include") {
            let path = line.split('"').nth(1);
            names.extend(path.and_then(|path| path.rsplit('/').next()).map(String::from));
        } else if !line.starts_with("//") {
            for statement in line.split_inclusive(';').filter(|it| it.ends_with(';')) {
                if let [.., "mod", name] = words(statement).collect::<Vec<_>>()[..] {
                    names.insert(name.into());
                }
            }
        }
    }
    names
}

/// Asks the compiler whether `source`, which is a file of `job`, has a `main`.
pub async fn has_main(
    source: &SourceCode<'_>,
    job: &Job<'_, '_>,
    workshop: &mut Workshop<'_>,
) -> Result<bool, BuildError> {
    if source.language == Language::Rust {
        let words = command(&format!("{RUSTC} --emit=metadata -o .probe"));
        return match workshop.run([words, vec![source.file.argument()]].concat()).await {
            Err(BuildError::Command { output, .. }) if output.contains(NO_MAIN) => Ok(false),
            answer => answer.map(|_| true),
        };
    }
    let mut words = compiler(job);
    words.extend(command("-O0 -c -o .probe").into_iter().chain([source.file.argument()]));
    workshop.run(words).await?;
    // On macOS a symbol has an underscore in front.
    let symbols = workshop.run(command("nm -P -g .probe")).await?;
    Ok(symbols.lines().any(|line| line.trim_start_matches('_').starts_with("main T")))
}

/// Compiles the bot with every other file of its language that has no `main`.
pub async fn build<'a>(
    job: &Job<'_, 'a>,
    workshop: &mut Workshop<'_>,
) -> Result<Compiled<'a>, BuildError> {
    let run = command("./built");
    if job.main.language == Language::Rust {
        let words = command(&format!("{RUSTC} -o built"));
        workshop.compile([[words, vec![job.main.file.argument()]].concat()]).await?;
        return Ok((run, Vec::new()));
    }

    let link = |others: Vec<&SourceCode>| {
        let mut words = compiler(job);
        words.extend(command("-o built").into_iter().chain([job.main.file.argument()]));
        words.extend(arguments(&others));
        words.extend(command(if job.main.language == Language::C {
            "-lm -pthread"
        } else {
            "-pthread"
        }));
        words
    };
    // The compiler is asked about the files that mention `main` only if the bot cannot do without them.
    let mut linked = workshop.compile([link(job.others_with(true, |other| !other.may_act))]).await;
    if linked.is_err() && !job.others.is_empty() {
        let mut libraries = BTreeSet::new();
        for other in &job.others {
            if !other.may_act || !has_main(other, job, workshop).await.unwrap_or(true) {
                libraries.insert(&other.file.name);
            }
        }
        let is_library = |other: &SourceCode| libraries.contains(&other.file.name);
        let lists =
            [job.others_with(true, is_library), job.others_with(false, is_library), Vec::new()];
        linked = workshop.compile(lists.map(link)).await;
    }
    let linked = linked?;
    Ok((run, job.files.iter().filter(|file| linked.contains(&file.argument())).collect()))
}

fn compiler(job: &Job) -> Vec<String> {
    let is_c = job.main.language == Language::C;
    let words =
        command(if is_c { "cc -O2 -march=native" } else { "c++ -O2 -march=native -std=gnu++20" });
    [words, header_flags(job.files)].concat()
}
