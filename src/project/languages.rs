//! Which file of a project is its program, and the commands for that file's language.

use std::collections::BTreeSet;
use std::path::Path;

use super::Recipe;
use super::files::SourceFile;
use crate::failure::{Failure, FailureKind};

struct Language {
    extensions: &'static [&'static str],
    /// Whether a program is the file that has a function `main`, and not the file that no other imports.
    has_main: bool,
    /// `MAIN` is the program's file, `REST` the language's other files, `HEADERS` the flags that find
    /// its headers, and `CLASS` Java's name for it.
    build: &'static str,
    run: &'static str,
}

#[rustfmt::skip]
const LANGUAGES: &[Language] = &[
    Language { extensions: &["py"], has_main: false, build: "", run: "python3 MAIN" },
    Language { extensions: &["js", "mjs", "cjs"], has_main: false, build: "", run: "node MAIN" },
    // Left alone, Java's collector lets garbage pile up to a share of the whole machine's memory.
    Language { extensions: &["java"], has_main: true, build: "javac -encoding UTF-8 -d built MAIN REST", run: "java -XX:+UseSerialGC -Xms16m -cp built CLASS" },
    Language { extensions: &["c"], has_main: true, build: "cc -O2 -march=native HEADERS -o built MAIN REST -lm -pthread", run: "./built" },
    Language { extensions: &["cpp", "cc", "cxx"], has_main: true, build: "c++ -O2 -march=native -std=gnu++20 HEADERS -o built MAIN REST -pthread", run: "./built" },
    Language { extensions: &["rs"], has_main: true, build: "rustc -O --edition 2021 --crate-name bot -o built MAIN", run: "./built" },
];
const CARGO_BUILD: &str = "work=$(mktemp -d) && CARGO_HOME=$work cargo install --offline --path . --root $work --target-dir $work \
    && cp $work/bin/* built && rm -r $work";
/// Among several programs, the program with one of these names is meant.
const USUAL_NAMES: &[&str] = &["bot", "main", "mybot", "player", "index"];
const ARCHIVES: &[&str] = &["zip", "7z", "rar", "tar", "gz", "tgz"];

struct Code<'a> {
    file: &'a SourceFile,
    language: usize,
    text: String,
}

fn language_of(path: &Path) -> Option<usize> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    LANGUAGES.iter().position(|language| language.extensions.contains(&extension.as_str()))
}

/// Whether a file of this name may be a program.
pub fn is_source(path: &Path) -> bool {
    path.is_file() && (language_of(path).is_some() || path.ends_with("run.sh"))
}

/// The commands for a project with these files.
pub fn recipe_for(files: &[SourceFile]) -> Result<Recipe, Failure> {
    let named = |name: &str| files.iter().find(|file| file.name == Path::new(name));
    if let Some(run) = named("run.sh") {
        return Ok(Recipe { build: named("build.sh").map(script).transpose()?, run: script(run)? });
    }
    if named("Cargo.toml").is_some() {
        return Ok(Recipe {
            run: vec!["./built".into()],
            ..Recipe::of_shell(Some(CARGO_BUILD), "")
        });
    }

    let mut sources = Vec::new();
    for file in files.iter().filter(|file| !is_aside(&file.name)) {
        if let Some(language) = language_of(&file.name) {
            sources.push(Code {
                file,
                language,
                text: String::from_utf8_lossy(&file.read()?).into(),
            });
        }
    }
    sources.retain(|source| !source.text.trim().is_empty());
    if sources.is_empty() {
        return Err(FailureKind::Empty.with(
            match files.iter().find(|file| ARCHIVES.contains(&file.extension().as_str())) {
                Some(archive) => {
                    format!("it has no program until {} is unpacked", archive.name.display())
                }
                None => "it has no run.sh, and no code in Python, JavaScript, Java, C, C++ or Rust"
                    .into(),
            },
        ));
    }
    Ok(recipe_of(program_among(&sources)?, &sources, files))
}

/// A script with no `#!` line is run by the system's shell.
fn script(file: &SourceFile) -> Result<Vec<String>, Failure> {
    let path = format!("./{}", file.name.display());
    let has_interpreter =
        String::from_utf8_lossy(&file.read()?).trim_start_matches('\u{feff}').starts_with("#!");
    Ok(if has_interpreter { vec![path] } else { vec!["sh".into(), path] })
}

/// Whether a file is a test, or somebody else's library.
fn is_aside(name: &Path) -> bool {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    let is_in =
        |folder: &str| name.parent().is_some_and(|parent| parent.iter().any(|part| part == folder));
    ["test", "tests", "node_modules"].into_iter().any(is_in)
        || stem.starts_with("test_")
        || ["_test", ".test", "Test"].iter().any(|end| stem.ends_with(end))
}

fn program_among<'a>(sources: &'a [Code]) -> Result<&'a Code<'a>, Failure> {
    let mut programs: Vec<&Code> =
        sources.iter().filter(|source| source.may_be_program(sources)).collect();
    if programs.is_empty() {
        // The compiler will say what is missing.
        programs = sources.iter().collect();
    }
    let has_usual_name =
        |source: &&&Code| USUAL_NAMES.contains(&source.stem().to_ascii_lowercase().as_str());
    match (
        programs.as_slice(),
        programs.iter().filter(has_usual_name).collect::<Vec<_>>().as_slice(),
    ) {
        ([only], _) | (_, &[only]) => Ok(only),
        _ => {
            let names: Vec<_> = programs
                .iter()
                .take(5)
                .map(|source| source.file.name.display().to_string())
                .collect();
            Err(FailureKind::Ambiguous.with(names.join(", ")))
        }
    }
}

/// Every folder that has a header in it or under it.
fn header_flags(files: &[SourceFile]) -> Vec<String> {
    let headers =
        files.iter().filter(|file| ["h", "hpp", "hh"].contains(&file.extension().as_str()));
    let folders: BTreeSet<&Path> = headers.flat_map(|file| file.name.ancestors().skip(1)).collect();
    folders.iter().map(|folder| format!("-idirafter./{}", folder.display())).collect()
}

fn recipe_of(main: &Code, sources: &[Code], files: &[SourceFile]) -> Recipe {
    let path = |source: &Code| format!("./{}", source.file.name.display());
    let is_linked = |source: &&Code| {
        source.language == main.language
            && source.file.name != main.file.name
            && !source.has_main()
            && !source.is_included(sources)
    };
    let fill = |template: &str| -> Vec<String> {
        let fill_word = |word| match word {
            "MAIN" => vec![path(main)],
            "REST" => sources.iter().filter(is_linked).map(path).collect(),
            "HEADERS" => header_flags(files),
            "CLASS" => vec![main.java_class()],
            _ => vec![word.to_string()],
        };
        template.split_whitespace().flat_map(fill_word).collect()
    };
    let Language { build, run, .. } = LANGUAGES[main.language];
    Recipe { build: Some(fill(build)).filter(|words| !words.is_empty()), run: fill(run) }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

impl Code<'_> {
    fn stem(&self) -> String {
        self.file.name.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// The file's text before the function `main`, if it has one.
    fn before_main(&self) -> Option<&str> {
        let is_defined_at = |&(start, _): &(usize, &str)| {
            let (before, after) = (&self.text[..start], &self.text[start + "main".len()..]);
            let is_typed = ["int", "void", "fn", "signed", "int32_t"]
                .iter()
                .any(|word| before.trim_end().ends_with(word));
            let line = before.rsplit('\n').next().unwrap_or_default();
            is_typed && after.trim_start().starts_with('(') && !line.contains("//")
        };
        self.text.match_indices("main").find(is_defined_at).map(|(start, _)| &self.text[..start])
    }

    fn has_main(&self) -> bool {
        self.before_main().is_some()
    }

    fn may_be_program(&self, sources: &[Code]) -> bool {
        if LANGUAGES[self.language].has_main {
            return self.has_main();
        }
        let stem = self.stem();
        let imports_it = |line: &str| {
            words(line).any(|word| ["import", "require", "from"].contains(&word))
                && !line.trim_start().starts_with(['#', '/', '*'])
                && words(line).any(|word| word == stem)
        };
        let mut others = sources
            .iter()
            .filter(|other| other.language == self.language && other.file.name != self.file.name);
        stem != "__init__" && !others.any(|other| other.text.lines().any(imports_it))
    }

    /// Whether another file names this file in an `#include`, so that it must not be compiled a second time.
    fn is_included(&self, sources: &[Code]) -> bool {
        let name = format!("{}\"", self.file.name.file_name().unwrap_or_default().display());
        let includes_it =
            |line: &str| line.trim_start().starts_with("#include") && line.contains(&name);
        sources.iter().any(|other| other.text.lines().any(includes_it))
    }

    /// The class that is named as the file is, or else the last class to begin before `main`.
    fn java_class(&self) -> String {
        let before: Vec<&str> = words(self.before_main().unwrap_or_default()).collect();
        let classes: Vec<&str> =
            before.windows(2).filter(|pair| pair[0] == "class").map(|pair| pair[1]).collect();
        let stem = self.stem();
        let class = classes
            .last()
            .filter(|_| !classes.contains(&stem.as_str()))
            .map_or(stem.as_str(), |class| class);
        let statements = self.text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
        match statements.filter_map(|line| line.strip_prefix("package ")?.split_once(';')).next() {
            Some((package, _)) => format!("{}.{class}", package.trim()),
            None => class.into(),
        }
    }
}
