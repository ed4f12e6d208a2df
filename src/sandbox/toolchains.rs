//! Which compilers and interpreters a sandbox shows.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use super::installation;
use super::route::{Route, children, name_of};
use super::sources;
use super::system::{self, unversioned};
use super::view::{Mount, View};

/// What submissions are built and run with. Every program sees these.
#[rustfmt::skip]
pub const USUAL: &[&str] = &[
    "python3", "python", "node", "java", "javac", "javap", "cc", "c++", "gcc", "g++", "as", "ld", "nm", "make", "rustc", "cargo",
];
/// The other toolchains that a script may ask for. With no list, a script could read any program by naming it.
#[rustfmt::skip]
const ON_REQUEST: &[&str] = &[
    "sh", "bash", "dash", "zsh", "pypy", "npm", "deno", "bun", "ruby", "perl", "lua", "luajit", "php", "julia",
    "go", "clang", "clang++", "jar", "rustup", "pyenv", "rbenv", "asdf",
];
/// Commands that start the program which a later word names.
const LAUNCHERS: &[&str] = &["env", "nice", "timeout", "stdbuf", "taskset", "sh", "bash"];
/// The files by which a version manager chooses a version. It looks in each directory up to the root.
#[rustfmt::skip]
const VERSION_FILES: &[&str] = &[
    ".python-version", ".node-version", ".java-version", ".ruby-version", ".tool-versions", "rust-toolchain",
    "rust-toolchain.toml",
];

/// The system's directories, and the programs that have been added with their installations.
#[derive(Clone, Default)]
pub struct Toolchains {
    /// What the toolchains need of the file system.
    pub view: View,
    /// The toolchains that commands and scripts have asked for by name, to be found on `PATH`.
    pub requested: BTreeSet<String>,
    added: BTreeSet<PathBuf>,
}

impl Toolchains {
    /// The [`USUAL`] toolchains, in the versions that run in the directory `current`.
    pub fn usual(current: &Path) -> Toolchains {
        let mut toolchains = Toolchains::default();
        system::show(&mut toolchains.view);
        for name in USUAL {
            toolchains.add_from_path(name);
        }
        toolchains.requested.clear();

        let home = env::home_dir().unwrap_or_default();
        let rustup =
            current.join(env::var_os("RUSTUP_HOME").map_or(home.join(".rustup"), From::from));
        // rustup stops if it cannot find or make any of these paths.
        for part in ["settings.toml", "toolchains", "update-hashes", "downloads", "tmp"] {
            toolchains.view.show(&rustup.join(part));
        }
        for name in ["rustc", "cargo"] {
            for program in installation::linked_versions(&rustup.join("toolchains"), name) {
                toolchains.add_if_toolchain(&program, &[]);
            }
        }
        // Where `pip install --user` puts packages.
        for library in children(&home.join(".local/lib")) {
            if unversioned(name_of(&library)) == "python" {
                toolchains.view.show(&library.join("site-packages"));
            }
        }
        for name in VERSION_FILES {
            let mut paths = current.ancestors().map(|directory| directory.join(name));
            if let Some(nearest) = paths.find(|path| path.is_file() && !path.is_symlink()) {
                toolchains.view.mount(Path::new("/").join(name), Mount::ReadOnly(nearest));
            }
        }
        toolchains
    }

    /// Adds the program that a command of the user's own starts, whatever that is.
    pub fn add_command(&mut self, words: &[String], folder: &Path) {
        let is_launcher = |word: &String| LAUNCHERS.contains(&name_of(word.as_ref()));
        let count = if words.first().is_some_and(is_launcher) { words.len() } else { 1 };
        for word in words.iter().take(count) {
            if !word.contains('/') {
                self.add_from_path(word);
            } else if let Ok(program) = system::find(word, folder)
                && sources::is_code(&program)
                && program.canonicalize().is_ok_and(|end| sources::is_code(&end))
            {
                self.add(&program);
            }
        }
        self.add_mentioned(&words.join(" "), &[folder], &[]);
    }

    /// Adds the toolchains that a script names in its `#!` line, or anywhere if it is a shell script.
    /// No toolchain may be within the directories that are `off_limits`.
    pub fn add_script(&mut self, script: &Path, folder: &Path, off_limits: &[PathBuf]) {
        let head = sources::head_of(script);
        let text = String::from_utf8_lossy(&head);
        let folders = [folder, script.parent().unwrap_or(folder)];
        if let Some(line) = text.strip_prefix("#!").and_then(|rest| rest.lines().next()) {
            self.add_mentioned(line, &folders, off_limits);
        }
        if sources::is_shell_script(script) {
            for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
                self.add_mentioned(line, &folders, off_limits);
            }
        }
    }

    /// Adds the toolchains that a line of shell names, by a name or by a path from one of `folders`.
    pub fn add_mentioned(&mut self, line: &str, folders: &[&Path], off_limits: &[PathBuf]) {
        let home = env::home_dir().unwrap_or_default();
        let line = line.replace(['"', '\''], "").replace("bin/activate", "bin/python3");
        for word in pieces(&line).filter(|word| is_toolchain(word.as_ref())) {
            let Some((start, rest)) = word.split_once('/') else {
                self.add_from_path(word);
                continue;
            };
            let mut paths = vec![];
            if ["~", "$HOME", "${HOME}"].contains(&start) {
                paths.push(home.join(rest));
            }
            for folder in folders {
                paths.push(folder.join(word));
                // The start may stand for the script's directory, as in `$(dirname $0)/venv/bin/python`.
                if start.is_empty() || start.starts_with('$') {
                    paths.push(folder.join(rest));
                }
            }
            for path in paths {
                self.add_if_toolchain(&path, off_limits);
            }
        }
    }

    fn add_from_path(&mut self, name: &str) {
        if is_toolchain(name.as_ref()) {
            self.requested.insert(name.into());
        }
        // A shim may hand over to the next program of its name.
        for program in system::programs_called(name) {
            self.add(&program);
            if !installation::is_shim(&program) {
                break;
            }
        }
    }

    /// The path may be a student's link, which has the name of a toolchain and leads to a secret.
    fn add_if_toolchain(&mut self, path: &Path, off_limits: &[PathBuf]) {
        let Some(route) = Route::to(path).filter(|_| path.is_absolute()) else { return };
        let is_allowed = |stop: &Path| !off_limits.iter().any(|outer| stop.starts_with(outer));
        if route.end.is_file() && is_toolchain(&route.end) && route.stops().all(is_allowed) {
            self.add(path);
        }
    }

    fn add(&mut self, program: &Path) {
        let Some(route) = Route::to(program) else { return };
        self.view.show(program);
        for stop in route.stops().filter(|stop| stop.is_file()) {
            if !self.added.insert(stop.into()) {
                continue;
            }
            for part in installation::parts_for(stop) {
                self.view.show(&part);
            }
            for behind in installation::programs_behind(stop) {
                self.add_if_toolchain(&behind, &[]);
            }
            // A wrapper leads on as a link does. An entry's own scripts are not trusted so far.
            let is_installed = stop.parent().is_some_and(system::is_on_path)
                || route.stops().any(is_toolchain)
                || program.parent().is_some_and(system::is_on_path);
            if stop == route.end && is_installed {
                self.add_script(stop, stop.parent().unwrap_or(stop), &[]);
            }
        }
    }
}

/// Whether a file has the name of a compiler or an interpreter, perhaps with its version.
pub fn is_toolchain(path: &Path) -> bool {
    let name = name_of(path);
    let program = unversioned(name);
    let is_version = |letter: char| letter.is_ascii_digit() || ".-t".contains(letter);
    name[program.len()..].chars().all(is_version)
        && USUAL.iter().chain(ON_REQUEST).any(|known| *known == program)
}

/// The words of a line of shell, roughly.
pub fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let is_gap = |letter: char| letter.is_whitespace() || "\"'`();&|<>=".contains(letter);
    line.split(is_gap).filter(|piece| !piece.is_empty())
}
