//! JavaScript. Node offers no parser, so a script is judged by the lines at its left margin.

use std::collections::BTreeSet;
use std::fs;

use super::{Compiled, SourceCode, heap_mb, mentions, stem_of, words};
use crate::program::{Dialect, Program};
use crate::project::language::Language;
use crate::project::workshop::{BuildError, Workshop};

const CODINGAME_GLOBALS: &str = include_str!("codingame.cjs");
/// A project's own files never start with a dot.
const CODINGAME_FILE: &str = "./.codingame.cjs";
/// What Node needs beside its heap's old generation.
const OVERHEAD_MB: u64 = 128;
const DECLARATIONS: &[&str] =
    &["const", "let", "var", "function", "class", "import", "export", "async"];

/// Whether running a script does more than define and export things.
pub fn acts(text: &str) -> bool {
    let is_action = |line: &str| {
        let start = line.split('(').next().unwrap_or_default();
        line.starts_with(|letter: char| letter.is_alphabetic() || "(;!_$".contains(letter))
            && !words(start).next().is_some_and(|word| DECLARATIONS.contains(&word))
            && !start.contains('=')
    };
    let has_exports = mentions(text, "exports") || mentions(text, "export");
    text.lines().any(is_action) || (mentions_input(text) && !has_exports)
}

/// Whether a script names standard input in any of the usual ways.
pub fn mentions_input(text: &str) -> bool {
    ["stdin", "readline", "Sync(0"].iter().any(|name| text.contains(name))
}

/// The modules in lines such as `require("./rules.js")`. A package's name has no dot in front.
pub fn imports(text: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['/', '*'])) {
        if ["require", "import", "from", "Worker"].iter().any(|word| mentions(line, word)) {
            let strings = line.split(['"', '\'', '`']).skip(1).step_by(2);
            names.extend(
                strings.filter(|it| it.starts_with(['.', '/'])).map(|it| stem_of(it.as_ref())),
            );
        }
    }
    names
}

/// A script also reads standard input if a module that it imports does so.
pub fn survey(sources: &mut [SourceCode<'_>]) {
    let readers = sources.iter().filter(|it| it.language == Language::JavaScript && it.reads_input);
    let readers: BTreeSet<_> = readers.map(SourceCode::module_name).collect();
    for source in sources.iter_mut().filter(|it| it.language == Language::JavaScript) {
        source.reads_input |= !source.imports.is_disjoint(&readers);
    }
}

/// Nothing is compiled. The build serves every dialect, so it always has CodinGame's globals at hand.
pub fn build<'a>(main: &SourceCode, workshop: &Workshop) -> Result<Compiled<'a>, BuildError> {
    fs::write(workshop.folder.join(CODINGAME_FILE), CODINGAME_GLOBALS)?;
    Ok((vec!["node".into(), main.file.argument()], Vec::new()))
}

/// Left alone, Node lets garbage pile up to a share of the whole machine's memory.
pub fn runtime_flags(bot: &Program) -> Vec<String> {
    let mut flags = Vec::new();
    if let Some(heap) = heap_mb(bot, OVERHEAD_MB) {
        flags.push(format!("--max-old-space-size={heap}"));
    }
    if bot.dialect == Dialect::Codingame {
        flags.push(format!("--require={CODINGAME_FILE}"));
    }
    flags
}
