//! Which files make up a bot by their names alone, and whether two bots are the same program.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::compile::words;
use super::files::SourceFile;
use super::language::{Language, is_code};
use super::starter::Starter;
use super::{Digester, EntryPoint, Layout, Project, start};
use crate::model::GameOptions;
use crate::sandbox::sources::head_of;

/// Files that are handed in with a bot, and are not part of what it does.
const PAPERWORK: [&str; 3] = ["noughts.toml", "Cargo.toml", "Cargo.lock"];
/// A larger file is data, and is not searched for names.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// What tells whether two bots are the same program.
#[derive(Clone, Serialize, Deserialize)]
pub struct CodeDigest {
    pub whole: String,
    /// Without the lines of comment, in which students put their names.
    pub bare: String,
}

impl Project {
    /// The layout that the build will probably find, if the names and texts of the files settle that.
    pub fn likely_layout(&self) -> Option<Layout> {
        let main = match self.start.as_ref().ok()? {
            EntryPoint::Recipe(_, file) => return Some(self.layout_of_recipe(*file)),
            EntryPoint::File(file) => self.file(file)?,
            EntryPoint::Search => start::likely_main(&self.files)?,
        };
        Some(Layout { file: Some(main.shown()), unused: self.code_apart_from(&[main]) })
    }

    /// The layout of a project that starts from this `run.sh` or `Cargo.toml`, or from the user's commands.
    pub(super) fn layout_of_recipe(&self, file: Option<&str>) -> Layout {
        let roots: &[&str] = match file {
            Some("Cargo.toml") => &["Cargo.toml", "src/main.rs", "src/lib.rs", "build.rs"],
            // A build may compile files that nothing names.
            Some("run.sh") if self.file("build.sh").is_none() => &["run.sh"],
            _ => &[],
        };
        let roots: Vec<_> = roots.iter().filter_map(|name| self.file(name)).collect();
        let has_pattern = |file: &&SourceFile| file.text().is_ok_and(|text| text.contains("*."));
        let names_its_code = self.named_from(&roots).iter().any(|file| is_code(&file.name))
            && !roots.first().is_some_and(has_pattern);
        let unused = if names_its_code { self.code_apart_from(&roots) } else { Vec::new() };
        Layout { file: file.map(String::from), unused }
    }

    /// A digest of the bot's code, and of the files that the code names. Neither the names of the
    /// files nor their line ends count.
    pub fn code_digest(&self, layout: &Layout) -> CodeDigest {
        let unused: BTreeSet<_> = layout.unused.iter().map(Path::new).collect();
        let is_used = |file: &&SourceFile| !unused.contains(&*file.name);
        let is_script = |file: &SourceFile| layout.file.is_some() && file.extension() == "sh";
        let is_root = |file: &&SourceFile| {
            is_code(&file.name) || (is_script(file) && self.file("run.sh").is_some())
        };
        let mut roots: Vec<_> = self.files.iter().filter(is_root).filter(is_used).collect();
        if roots.is_empty() {
            roots.extend(&self.files);
        }
        let is_part = |file: &&SourceFile| !PAPERWORK.iter().any(|name| file.name.ends_with(name));
        let parts = self.named_from(&roots).into_iter().filter(is_used).filter(is_part);
        code_digest_of(&parts.filter_map(|file| file.text().ok()).collect::<Vec<_>>())
    }

    /// The files that look like code under a name which is never run, such as `bot.py.txt`.
    pub fn misnamed_code(&self) -> Vec<String> {
        let has_run_script = self.file("run.sh").is_some();
        let is_misnamed = |file: &&SourceFile| match file.extension().as_str() {
            "txt" => is_code(&file.name.with_extension("")),
            "" => {
                !has_run_script
                    && file.name.iter().count() == 1
                    && head_of(&file.path).starts_with(b"#!")
            }
            _ => false,
        };
        self.files.iter().filter(is_misnamed).map(SourceFile::shown).collect()
    }

    fn file(&self, name: impl AsRef<Path>) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.name == name.as_ref())
    }

    /// The source files that cannot be reached from `roots` by name.
    fn code_apart_from(&self, roots: &[&SourceFile]) -> Vec<String> {
        let used: BTreeSet<_> = self.named_from(roots).into_iter().map(|it| &it.name).collect();
        let is_unused = |file: &&SourceFile| {
            is_code(&file.name) && !used.contains(&file.name) && !start::is_blank(file)
        };
        self.files.iter().filter(is_unused).map(SourceFile::shown).collect()
    }

    /// The `roots`, the files that they name, the files that those name, and so on.
    fn named_from<'a>(&'a self, roots: &[&'a SourceFile]) -> Vec<&'a SourceFile> {
        let mut by_word: HashMap<String, Vec<&SourceFile>> = HashMap::new();
        for file in self.files.iter().filter(|file| !file.is_document()) {
            by_word.entry(first_word_of(file)).or_default().push(file);
        }
        let mut seen: BTreeSet<_> = roots.iter().map(|file| &file.name).collect();
        let (mut reached, mut next) = (roots.to_vec(), 0);
        while let Some(&source) = reached.get(next) {
            next += 1;
            if source.path.metadata().is_ok_and(|found| found.len() > MAX_SEARCHED_BYTES) {
                continue;
            }
            let text = source.text().unwrap_or_default();
            for word in words(&text).collect::<BTreeSet<_>>() {
                for &file in by_word.get(word).into_iter().flatten() {
                    if !seen.contains(&file.name) && is_named_in(&text, source, file) {
                        seen.insert(&file.name);
                        reached.push(file);
                    }
                }
            }
        }
        reached
    }
}

/// The word by which code refers to a file. A package's own file goes by the name of its directory.
fn first_word_of(file: &SourceFile) -> String {
    let stem = file.name.file_stem().unwrap_or_default();
    let is_package = ["__init__", "index", "mod"].iter().any(|name| stem == *name);
    let directory = file.name.parent().and_then(Path::file_name).filter(|_| is_package);
    words(&directory.unwrap_or(stem).to_string_lossy()).next().unwrap_or_default().into()
}

/// Code names a module of its own language by one word, and any other file by its whole name.
fn is_named_in(text: &str, source: &SourceFile, file: &SourceFile) -> bool {
    let is_module = match (Language::of(&source.name), Language::of(&file.name)) {
        (Some(own), other) => Some(own) == other,
        (None, Some(other)) => other != Language::Python || text.contains(" -m "),
        (None, None) => is_code(&file.name),
    };
    // A file that has the name of `source` is another version of it.
    let is_module = is_module && file.name.file_name() != source.name.file_name();
    is_module || text.contains(&*file.name.file_name().unwrap_or_default().to_string_lossy())
}

fn code_digest_of(texts: &[String]) -> CodeDigest {
    let is_comment = |line: &str| {
        ["# ", "//", "/*", "* ", "*/"].iter().any(|start| line.trim_start().starts_with(start))
    };
    CodeDigest {
        whole: digest_of_lines(texts, |_| true),
        bare: digest_of_lines(texts, |line| !is_comment(line)),
    }
}

fn digest_of_lines(texts: &[String], counts: impl Fn(&str) -> bool) -> String {
    let of_text = |text: &String| {
        let mut digester = Digester::default();
        let mut lines = text
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty() && counts(line))
            .peekable();
        lines.peek()?;
        lines.for_each(|line| digester.add(line.as_bytes()));
        Some(digester.finish())
    };
    let mut digester = Digester::default();
    for digest in texts.iter().filter_map(of_text).collect::<BTreeSet<_>>() {
        digester.add(digest.as_bytes());
    }
    digester.finish()
}

/// The [bare digest](CodeDigest::bare) of each bot that `noughts new` writes for `game`.
pub fn starter_digests(game: &GameOptions) -> Vec<String> {
    let digest = |starter: &Starter| {
        let is_source = |name: &str| is_code(name.as_ref()) || name.ends_with(".hpp");
        let files = starter.files(game).into_iter().filter(|file| is_source(file.name));
        code_digest_of(&files.map(|file| file.text).collect::<Vec<_>>()).bare
    };
    Starter::value_variants().iter().map(digest).collect()
}
