//! The languages that we build, and which files are in which language.

use std::path::Path;

/// Languages that need a `run.sh`, by their extensions.
#[rustfmt::skip]
const FOREIGN: &[(&str, &str)] = &[
    ("cs", "C#"), ("go", "Go"), ("kt", "Kotlin"), ("scala", "Scala"), ("ts", "TypeScript"), ("rb", "Ruby"),
    ("php", "PHP"), ("pl", "Perl"), ("lua", "Lua"), ("jl", "Julia"), ("hs", "Haskell"), ("ml", "OCaml"),
    ("fs", "F#"), ("swift", "Swift"), ("dart", "Dart"), ("zig", "Zig"), ("pas", "Pascal"), ("r", "R"),
    ("ipynb", "a Jupyter notebook"),
];

/// A language that we build.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    Java,
    C,
    Cpp,
    Rust,
}

impl Language {
    pub const ALL: [Language; 6] =
        [Self::Python, Self::JavaScript, Self::Java, Self::C, Self::Cpp, Self::Rust];

    /// The language of a file, by its extension.
    pub fn of(path: &Path) -> Option<Language> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "java" => Self::Java,
            "c" => Self::C,
            "cpp" | "cc" | "cxx" => Self::Cpp,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    /// The programs that build and run a bot. The compiler or interpreter comes first.
    pub fn tools(self) -> &'static [&'static str] {
        match self {
            Self::Python => &["python3"],
            Self::JavaScript => &["node"],
            Self::Java => &["javac", "java"],
            Self::C => &["cc"],
            Self::Cpp => &["c++"],
            Self::Rust => &["rustc"],
        }
    }
}

/// Whether this file may be a whole bot.
pub fn is_source(path: &Path) -> bool {
    path.is_file() && (Language::of(path).is_some() || path.ends_with("run.sh"))
}

/// Whether a file of a project is its author's code, in any language.
pub fn is_code(name: &Path) -> bool {
    let is_installed = name.iter().any(|part| part == "node_modules");
    !is_installed && (Language::of(name).is_some() || foreign_language(name).is_some())
}

/// The name of a file's language, if that is a language which we do not build.
pub fn foreign_language(name: &Path) -> Option<&'static str> {
    let extension = name.extension()?;
    FOREIGN.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|&(_, name)| name)
}
