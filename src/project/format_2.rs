//! Migrates the digests in a results directory of format 2.
//!
//! That format's digest of a submission covered the commands that were guessed from its text. To
//! tell that a submission has not changed, this works out the commands for each file that may have
//! started it. Nothing is built or run with them.

use super::compile::{command, header_flags, words};
use super::files::SourceFile;
use super::language::Language;
use super::{EntryPoint, Project, digest_of};

impl Project {
    /// Whether format 2 may have stored `digest` for a submission with these very files.
    pub fn had_digest(&self, digest: &str) -> bool {
        let Ok(EntryPoint::Search) = self.start else { return false };
        let mut sources = Vec::new();
        for file in self.files.iter().filter(|file| Language::of(&file.name).is_some()) {
            let text = String::from_utf8_lossy(&file.read().unwrap_or_default()).into_owned();
            let is_installed = file.name.iter().any(|part| part == "node_modules");
            if !text.trim().is_empty() && !is_installed && !super::start::is_test(&file.name) {
                sources.push((file, text));
            }
        }
        sources.iter().any(|(main, text)| {
            let words = commands(main, text, &sources, &self.files);
            digest_of(&self.files, &words).is_ok_and(|own| own == digest)
        })
    }
}

fn commands(
    main: &SourceFile,
    text: &str,
    sources: &[(&SourceFile, String)],
    files: &[SourceFile],
) -> Vec<String> {
    let language = Language::of(&main.name);
    let template = match language {
        Some(Language::Python) => "python3 MAIN",
        Some(Language::JavaScript) => "node MAIN",
        Some(Language::Java) => {
            "javac -encoding UTF-8 -d built MAIN REST java -XX:+UseSerialGC -Xms16m -cp built CLASS"
        }
        Some(Language::C) => "cc -O2 -march=native HEADERS -o built MAIN REST -lm -pthread ./built",
        Some(Language::Cpp) => {
            "c++ -O2 -march=native -std=gnu++20 HEADERS -o built MAIN REST -pthread ./built"
        }
        Some(Language::Rust) | None => {
            "rustc -O --edition 2021 --crate-name bot -o built MAIN ./built"
        }
    };
    let is_linked = |(file, text): &&(&SourceFile, String)| {
        let name = format!("{}\"", file.name.file_name().unwrap_or_default().display());
        let includes_it =
            |line: &str| line.trim_start().starts_with("#include") && line.contains(&name);
        Language::of(&file.name) == language
            && file.name != main.name
            && before_main(text).is_none()
            && !sources.iter().any(|(_, other)| other.lines().any(includes_it))
    };
    let fill = |word: String| match word.as_str() {
        "MAIN" => vec![main.argument()],
        "REST" => sources.iter().filter(is_linked).map(|(file, _)| file.argument()).collect(),
        "HEADERS" => header_flags(files),
        "CLASS" => vec![java_class(main, text)],
        _ => vec![word],
    };
    command(template).into_iter().flat_map(fill).collect()
}

fn before_main(text: &str) -> Option<&str> {
    let is_defined_at = |&(start, _): &(usize, &str)| {
        let (before, after) = (&text[..start], &text[start + "main".len()..]);
        let types = ["int", "void", "fn", "signed", "int32_t"];
        types.iter().any(|word| before.trim_end().ends_with(word))
            && after.trim_start().starts_with('(')
            && !before.rsplit('\n').next().unwrap_or_default().contains("//")
    };
    text.match_indices("main").find(is_defined_at).map(|(start, _)| &text[..start])
}

fn java_class(file: &SourceFile, text: &str) -> String {
    let before: Vec<&str> = words(before_main(text).unwrap_or_default()).collect();
    let classes: Vec<&str> =
        before.windows(2).filter(|it| it[0] == "class").map(|it| it[1]).collect();
    let stem = file.name.file_stem().unwrap_or_default().to_string_lossy();
    let class = classes.last().filter(|_| !classes.contains(&&*stem)).copied().unwrap_or(&stem);
    let statements = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    match statements.filter_map(|line| line.strip_prefix("package ")?.split_once(';')).next() {
        Some((package, _)) => format!("{}.{class}", package.trim()),
        None => class.into(),
    }
}
