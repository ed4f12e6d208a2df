//! What is read from source files, and how each language is compiled.

mod java;
mod javascript;
mod native;
mod python;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::files::SourceFile;
use super::language::{Language, is_code};
use super::workshop::{BuildError, Workshop};
use crate::failure::Failure;
use crate::program::Program;

/// The flags for a language's runtime that depend on the terms and the dialect.
pub fn runtime_flags(language: Language, bot: &Program) -> Vec<String> {
    match language {
        Language::Java => java::runtime_flags(bot),
        Language::JavaScript => javascript::runtime_flags(bot),
        Language::Python | Language::C | Language::Cpp | Language::Rust => Vec::new(),
    }
}

/// A source file, and what is known of it before anything is compiled.
pub struct SourceCode<'a> {
    pub file: &'a SourceFile,
    pub language: Language,
    /// The [names](SourceCode::module_name) of the modules that the file imports or includes.
    pub imports: BTreeSet<String>,
    text: String,
    /// For a script, whether running it does more than define things. For a compiled language,
    /// whether the word `main` occurs, so that the compiler is worth asking.
    may_act: bool,
    /// Whether a script reads standard input when it is run.
    reads_input: bool,
}

impl<'a> SourceCode<'a> {
    /// `None` for a file that is empty, or is not in a language that we build.
    pub fn read(file: &'a SourceFile) -> Result<Option<SourceCode<'a>>, Failure> {
        let Some(language) = Language::of(&file.name).filter(|_| is_code(&file.name)) else {
            return Ok(None);
        };
        let text = file.text()?;
        let (may_act, imports) = match language {
            // Python itself is asked about its files, all at once.
            Language::Python => (true, BTreeSet::new()),
            Language::JavaScript => (javascript::acts(&text), javascript::imports(&text)),
            Language::Java => (mentions(&text, "main"), BTreeSet::new()),
            Language::C | Language::Cpp | Language::Rust => {
                (mentions(&text, "main"), native::imports(&text))
            }
        };
        let reads_input = language == Language::JavaScript && javascript::mentions_input(&text);
        let source = SourceCode { file, language, imports, text, may_act, reads_input };
        Ok(Some(source).filter(|source| !source.text.trim().is_empty()))
    }

    /// Whether the file may start a bot. A script that another script imports is a library, unless
    /// it reads standard input when it is run.
    pub fn may_start(&self, is_imported: bool) -> bool {
        self.may_act && (!is_imported || self.reads_input) && self.stem() != "__init__"
    }

    /// Whether the text alone suggests a bot: a `main` function, or a script that reads standard input.
    pub fn looks_like_a_bot(&self) -> bool {
        match self.language {
            Language::Python => self.text.contains("stdin") || self.text.contains("input("),
            Language::JavaScript => javascript::mentions_input(&self.text),
            Language::Java | Language::C | Language::Cpp | Language::Rust => {
                self.text.contains(" main(") || self.text.contains(" main (")
            }
        }
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        stem_of(&self.file.name)
    }

    /// How many directories are above the file within its project.
    pub fn depth(&self) -> usize {
        self.file.name.iter().count() - 1
    }

    /// The name by which other files import this file.
    pub fn module_name(&self) -> String {
        match (self.language, self.stem().as_str()) {
            (Language::C | Language::Cpp, _) => self.file_name(),
            (_, "__init__" | "index" | "mod") if self.depth() > 0 => {
                stem_of(self.file.name.parent().unwrap_or(&self.file.name))
            }
            (_, stem) => stem.into(),
        }
    }

    /// How many steps up and down lead from this file's directory to the other's.
    pub fn distance_to(&self, other: &SourceCode) -> usize {
        let shared =
            self.file.name.iter().zip(&other.file.name).take_while(|(a, b)| a == b).count();
        (self.depth() + other.depth()).saturating_sub(2 * shared)
    }

    fn file_name(&self) -> String {
        self.file.name.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

/// Completes what is known of the scripts among `sources`.
pub async fn survey(
    sources: &mut [SourceCode<'_>],
    workshop: &mut Workshop<'_>,
) -> Result<(), BuildError> {
    javascript::survey(sources);
    python::survey(sources, workshop).await
}

/// A file that may start a bot, and what could be compiled with it.
pub struct Job<'s, 'a> {
    pub main: &'s SourceCode<'a>,
    /// The other files of its language that no file includes, the nearest first.
    pub others: Vec<&'s SourceCode<'a>>,
    pub files: &'a [SourceFile],
}

/// The command that runs a bot, and the files that were compiled into the bot.
type Compiled<'a> = (Vec<String>, Vec<&'a SourceFile>);

impl<'s, 'a> Job<'s, 'a> {
    /// Asks the toolchain whether the file has a `main`. A script needs no `main`.
    pub async fn has_main(&self, workshop: &mut Workshop<'_>) -> Result<bool, BuildError> {
        workshop.language = Some(self.main.language);
        match self.main.language {
            Language::Python | Language::JavaScript => Ok(true),
            Language::Java => Ok(java::compile(self, workshop).await?.is_some()),
            Language::C | Language::Cpp | Language::Rust => {
                native::has_main(self.main, self, workshop).await
            }
        }
    }

    /// Compiles the bot, if its language needs that.
    pub async fn build(&self, workshop: &mut Workshop<'_>) -> Result<Compiled<'a>, BuildError> {
        workshop.language = Some(self.main.language);
        workshop.log.clear();
        match self.main.language {
            Language::Python => Ok((vec!["python3".into(), self.main.file.argument()], Vec::new())),
            Language::JavaScript => javascript::build(self.main, workshop),
            Language::Java => java::build(self, workshop).await,
            Language::C | Language::Cpp | Language::Rust => native::build(self, workshop).await,
        }
    }

    /// The other files that `keep` accepts. With `is_thinned`, only the nearest file of each name,
    /// so that a copy such as `old/Board.java` is left out.
    fn others_with(
        &self,
        is_thinned: bool,
        keep: impl Fn(&SourceCode) -> bool,
    ) -> Vec<&'s SourceCode<'a>> {
        let mut names = HashSet::from([self.main.file_name()]);
        let is_kept = |it: &&SourceCode| (!is_thinned || names.insert(it.file_name())) && keep(it);
        self.others.iter().copied().filter(is_kept).collect()
    }
}

/// The heap that fits in `max_memory_mb` beside a runtime's own `overhead_mb`.
fn heap_mb(bot: &Program, overhead_mb: u64) -> Option<u64> {
    bot.max_memory_mb.map(|limit| limit.saturating_sub(overhead_mb).max(limit / 2).max(16))
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The identifiers and numbers in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

fn mentions(text: &str, word: &str) -> bool {
    words(text).any(|own| own == word)
}

/// The words of a command that has no spaces within a word.
pub fn command(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

fn arguments<'a>(sources: &'a [&SourceCode]) -> impl Iterator<Item = String> + 'a {
    sources.iter().map(|source| source.file.argument())
}

/// The flags that let a compiler find headers in every directory that has a header in it or under it.
pub fn header_flags(files: &[SourceFile]) -> Vec<String> {
    let headers =
        files.iter().filter(|file| ["h", "hpp", "hh"].contains(&file.extension().as_str()));
    let folders: BTreeSet<&Path> = headers.flat_map(|file| file.name.ancestors().skip(1)).collect();
    folders.iter().map(|folder| format!("-idirafter./{}", folder.display())).collect()
}
