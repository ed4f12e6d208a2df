//! The files that a command's program is made of: the files that the command names, and the source
//! files beside them.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf, is_separator};

use crate::sys::find_executable;

/// The extensions of the files that a program in each language may load.
#[rustfmt::skip]
const LANGUAGES: &[&[&str]] = &[
    &["py", "pyc", "pyd", "so"], &["js", "mjs", "cjs", "ts", "wasm", "node"],
    &["java", "class", "jar", "kt", "scala"], &["c", "cc", "cpp", "cxx", "h", "hh", "hpp"], &["rs"], &["go"],
    &["cs", "dll"], &["rb"], &["pl", "pm"], &["lua"], &["php"], &["jl"], &["hs"], &["r"],
];
/// A script with one of these extensions may start a program in any language.
const SHELL: &[&str] = &["sh", "bash", "bat", "cmd"];
/// The only files that machine code loads.
const LIBRARIES: &[&str] = &["so", "dylib", "dll"];
/// How much of a file is searched for the names of others.
const MAX_READ_BYTES: u64 = 1 << 20;
/// How many directories are searched for one program, the nearest first.
const MAX_DIRECTORIES: usize = 500;

/// The files and directories that `command` names, with links followed, when it runs in `folder`.
///
/// A word names a path as it is, as a flag's value, in a list such as Java's class path, or as a
/// class or a module, as in `java Bot` and `python3 -m bot`. A program that is found on `PATH` is not among them.
pub fn named_by(command: &[String], folder: &Path) -> BTreeSet<PathBuf> {
    let program = command.first().filter(|word| word.contains(is_separator));
    let program = program.and_then(|word| find_executable(&folder.join(word)));
    let named = paths_in(command).into_iter().filter_map(|path| existing(folder, &path));
    named.chain(program.and_then(|path| dunce::canonicalize(path).ok())).collect()
}

/// Each path that `command` may name, as it is spelled, whether or not it exists.
pub fn paths_in(command: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for (index, word) in command.iter().enumerate() {
        if index == 0 && !word.contains(is_separator) {
            continue;
        }
        paths.extend(word.split(['=', ':', ';']).chain([word.as_str()]).map(String::from));
        if !word.contains(is_separator) {
            let module = word.replace('.', "/");
            paths.extend(["class", "py"].map(|extension| format!("{module}.{extension}")));
        }
    }
    paths
}

/// The files that `command` starts through a shell: the files that its shell scripts name, and the
/// files in an argument such as that of `sh -c './bot 2>log'`.
pub fn started_by(
    command: &[String],
    named: &BTreeSet<PathBuf>,
    folder: &Path,
) -> BTreeSet<PathBuf> {
    let phrases = command.iter().filter(|word| word.contains(' '));
    let mut texts: Vec<_> = phrases.map(|phrase| (phrase.clone(), folder)).collect();
    for script in named.iter().filter(|path| is_shell_script(path)) {
        let text = String::from_utf8_lossy(&head_of(script)).into_owned();
        texts.extend(script.parent().map(|own_folder| (text.clone(), own_folder)));
        texts.push((text, folder));
    }

    let mut started = BTreeSet::new();
    for (text, folder) in texts {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let is_gap = |letter: char| letter.is_whitespace() || "\"'();&|<>=}".contains(letter);
        // The slash is that of `"$(dirname "$0")"/bot`, or of a path outside the program.
        // `%~dp0` is the same in a batch file.
        let words = lines.flat_map(|line| line.split(is_gap));
        let words =
            words.map(|word| word.trim_start_matches("%~dp0").trim_start_matches(is_separator));
        started
            .extend(words.filter_map(|word| existing(folder, word)).filter(|path| path.is_file()));
    }
    &started - named
}

/// The source files of the same language beside each of the `own` files, and every source file in
/// each of the `own` directories. A subdirectory counts if one of those files mentions its name.
///
/// Files that are `foreign`, and subdirectories that hold something foreign, are left out.
pub fn beside(own: &BTreeSet<PathBuf>, foreign: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut directories = VecDeque::new();
    let mut mentioned = HashSet::new();
    for path in own {
        if path.is_dir() {
            directories.push_back((path.clone(), None));
        } else if let (Some(parent), Some(language)) = (path.parent(), language_of(path)) {
            directories.push_back((parent.into(), language));
            mentioned.extend(words_in(path));
        }
    }

    let (mut sources, mut seen, mut unmentioned) = (BTreeSet::new(), HashSet::new(), Vec::new());
    while let Some((directory, language)) = directories.pop_front()
        && seen.len() < MAX_DIRECTORIES
    {
        if seen.insert((directory.clone(), language)) {
            for entry in fs::read_dir(&directory).into_iter().flatten().flatten() {
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
                let target = dunce::canonicalize(&path).unwrap_or_default();
                if name.starts_with('.') || own.contains(&target) {
                    continue;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    if !foreign.iter().any(|other| other.starts_with(&path)) {
                        unmentioned.push((name, path, language));
                    }
                } else if target.is_file() && is_in(language, &path) && !foreign.contains(&target) {
                    mentioned.extend(words_in(&path));
                    sources.insert(path);
                }
            }
        }
        let found = unmentioned.extract_if(.., |(name, ..)| mentioned.contains(name));
        directories.extend(found.map(|(_, path, language)| (path, language)));
    }
    sources
}

/// Whether a file is source code or machine code, and not data.
pub fn is_code(path: &Path) -> bool {
    language_of(path).is_some()
}

/// Whether a file has this text in it.
pub fn mentions(path: &Path, text: &str) -> bool {
    String::from_utf8_lossy(&head_of(path)).contains(text)
}

/// The extensions of one language, or `None` for every language.
type Extensions = Option<&'static [&'static str]>;

/// `None` for data, which loads nothing.
fn language_of(path: &Path) -> Option<Extensions> {
    if let Some(language) = LANGUAGES.iter().find(|extensions| has_extension(path, extensions)) {
        return Some(Some(language));
    }
    let head = head_of(path);
    if head.starts_with(b"#!") || has_extension(path, SHELL) {
        Some(None)
    } else {
        // The first bytes of ELF, and of 64-bit Mach-O.
        let is_machine_code = head.starts_with(b"\x7fELF")
            || head.starts_with(b"\xcf\xfa\xed\xfe")
            || has_extension(path, &["exe"]);
        is_machine_code.then_some(Some(LIBRARIES))
    }
}

fn is_in(language: Extensions, path: &Path) -> bool {
    match language {
        Some(extensions) => has_extension(path, extensions),
        None => LANGUAGES.iter().chain([&SHELL]).any(|extensions| has_extension(path, extensions)),
    }
}

/// Whether a shell runs this file, by its extension or its `#!` line.
pub fn is_shell_script(path: &Path) -> bool {
    let head = head_of(path);
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    has_extension(path, SHELL)
        || (head.starts_with(b"#!") && first_line.trim_ascii().ends_with(b"sh"))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// A device or a pipe is no part of a program, and reading one could wait for ever.
fn existing(folder: &Path, path: &str) -> Option<PathBuf> {
    let path = Some(path).filter(|path| !path.is_empty())?;
    dunce::canonicalize(folder.join(path)).ok().filter(|path| path.is_file() || path.is_dir())
}

/// The start of a file, or nothing if it cannot be read.
pub fn head_of(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(MAX_READ_BYTES).read_to_end(&mut bytes));
    bytes
}

/// The names that a file mentions.
pub fn words_in(path: &Path) -> HashSet<String> {
    let is_gap = |letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '-');
    String::from_utf8_lossy(&head_of(path)).split(is_gap).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_what_its_command_names_and_the_source_of_its_language_that_it_can_reach() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        for (name, text) in [
            ("ann.py", "import util, rivals"),
            ("util.py", "from search.deep import go"),
            ("search/deep/go.py", ""),
            ("unused/old.py", ""),
            ("rivals/cy.py", ""),
            ("rivals/cy_util.py", ""),
            ("ben.py", ""),
            ("book.txt", ""),
            ("engine", "\x7fELF"),
            ("engine.c", ""),
            ("Bot.class", ""),
            ("Board.class", ""),
            ("wrap/run.sh", "exec \"$(dirname \"$0\")\"/bin --log /dev/null"),
            ("wrap/bin", "\x7fELF"),
        ] {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        let foreign = ["ben.py", "rivals/cy.py"].map(|name| root.join(name)).into();
        for (command, wanted) in [
            ("python3 ann.py --book=book.txt", "ann.py book.txt search/deep/go.py util.py"),
            ("python3 -m ann", "ann.py search/deep/go.py util.py"),
            ("./engine", "engine"),
            ("engine", ""),
            ("java Bot", "Board.class Bot.class"),
            ("sh wrap/run.sh", "wrap/bin wrap/run.sh"),
            ("sh -c 'exec ./engine'", "engine"),
        ] {
            let command = shell_words::split(command).unwrap();
            let named = named_by(&command, &root);
            let own = &named | &started_by(&command, &named, &root);
            let files = &own | &beside(&own, &foreign);
            let names: Vec<_> = files
                .iter()
                .map(|path| path.strip_prefix(&root).unwrap().to_str().unwrap())
                .collect();
            assert_eq!(names.join(" ").replace(is_separator, "/"), wanted);
        }
    }
}
