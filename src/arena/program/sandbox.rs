//! Runs a command through bubblewrap: with no network, and no files but the system's and its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use super::toolchains;

const BUBBLEWRAP: &str = "bwrap";
/// Where a submission finds itself, whoever's it is and wherever the results are.
const SUBMISSION: &str = "/bot";
const ORIGINAL: &str = "/.original";
/// A program's folder is a copy in memory, so that it may write there and can fill no disk.
const FOLDER_BYTES: usize = 256 << 20;
const TMP_BYTES: usize = 64 << 20;
/// Compilers keep large files there.
const BUILD_TMP_BYTES: usize = 1 << 30;
/// The system's limit of processes and threads stops a fork bomb before the watchdog has seen it. Shells
/// differ in their letter for it.
const LIMITS: &str =
    "{ ulimit -u 512 || ulimit -p 512; ulimit -c 0; ulimit -f 1048576; } 2>/dev/null";
/// The variables that toolchains need, by their exact names. Any other may hold a secret.
#[rustfmt::skip]
const VARIABLES: &[&str] = &[
    "PATH", "HOME", "TZ", "LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY",
    "LC_NUMERIC", "LC_TIME", "LD_LIBRARY_PATH", "JAVA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONUNBUFFERED",
    "PYENV_ROOT", "PYENV_VERSION", "RBENV_ROOT", "RBENV_VERSION", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "ASDF_DIR",
    "ASDF_DATA_DIR", "ASDF_JAVA_VERSION", "ASDF_NODEJS_VERSION", "ASDF_PYTHON_VERSION", "ASDF_RUBY_VERSION",
    "ASDF_RUST_VERSION",
];

/// Where a program runs.
#[derive(Clone, Default)]
pub enum Workplace {
    /// Our own current folder. In a sandbox, that holds only what the command names.
    #[default]
    Current,
    Folder(PathBuf),
    Submission(PathBuf),
    /// A submission's folder, in which what it writes must last.
    Build(PathBuf),
}

impl Workplace {
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Workplace::Current => None,
            Workplace::Folder(path) | Workplace::Submission(path) | Workplace::Build(path) => {
                Some(path)
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(
        "the sandbox needs Linux and bubblewrap 0.7 or later. Install it, as with apt install bubblewrap"
    )]
    Missing,
    #[error(
        "the sandbox does not work here ({0}). Install bubblewrap 0.7 or later, and allow it user namespaces"
    )]
    Refused(String),
}

pub struct Sandbox {
    visible: Vec<PathBuf>,
    /// Hidden even where they lie within what is shown.
    private: Vec<PathBuf>,
    current: PathBuf,
}

impl Sandbox {
    /// One that has been seen to work. The `private` paths need not exist yet.
    pub fn new(private: &[&Path]) -> Result<Sandbox, SandboxError> {
        let refused = |error: io::Error| SandboxError::Refused(error.to_string());
        let current = env::current_dir().map_err(refused)?;
        let private: Vec<PathBuf> = private
            .iter()
            .map(|path| path.canonicalize().unwrap_or_else(|_| current.join(path)))
            .collect();
        let own = [current.clone(), env::home_dir().unwrap_or_default()];
        let visible = toolchains::visible_paths(&[private.as_slice(), &own].concat());
        let sandbox = Sandbox { visible, private, current };

        let trial =
            sandbox.command(&["true".into()], &Workplace::Current).stdin(Stdio::null()).output();
        match trial {
            Ok(output) if output.status.success() => Ok(sandbox),
            Ok(output) => {
                Err(SandboxError::Refused(String::from_utf8_lossy(&output.stderr).trim().into()))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(SandboxError::Missing),
            Err(error) => Err(refused(error)),
        }
    }

    /// The command that runs `words` in it.
    pub fn command(&self, words: &[String], workplace: &Workplace) -> Command {
        let mut command = Command::new(BUBBLEWRAP);
        command.env_clear();
        command.envs(VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.args(
            "--unshare-all --cap-drop ALL --die-with-parent --new-session --proc /proc --dev /dev"
                .split(' '),
        );

        let is_build = matches!(workplace, Workplace::Build(_));
        scratch(&mut command, "/dev/shm".as_ref(), TMP_BYTES);
        scratch(&mut command, "/tmp".as_ref(), if is_build { BUILD_TMP_BYTES } else { TMP_BYTES });
        let inside: &Path = match workplace {
            Workplace::Current => &self.current,
            Workplace::Folder(path) => path,
            Workplace::Submission(_) | Workplace::Build(_) => SUBMISSION.as_ref(),
        };
        // A folder within the system's must cover it, and one that holds a toolchain must not.
        let is_within_visible = self.visible.iter().any(|path| inside.starts_with(path));
        if !is_within_visible {
            mount_workplace(self, &mut command, workplace, inside);
        }
        for path in &self.visible {
            self.show(&mut command, path);
        }
        if is_within_visible && !self.visible.iter().any(|path| path == inside) {
            mount_workplace(self, &mut command, workplace, inside);
        }
        if let Workplace::Current | Workplace::Folder(_) = workplace {
            self.show_named(&mut command, words, inside, workplace.folder().is_some());
        }

        let copying = if is_build || workplace.folder().is_none() {
            String::new()
        } else {
            format!("cp -RPp {ORIGINAL}/. . 2>/dev/null; ")
        };
        command.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir"]).arg(inside);
        command
            .args(["--", "/bin/sh", "-c", &format!("{LIMITS}; {copying}exec \"$@\""), "sh"])
            .args(words);
        command
    }

    /// Shows the files and folders that a command names, unless they come with its own folder.
    fn show_named(&self, command: &mut Command, words: &[String], inside: &Path, has_folder: bool) {
        for word in words.iter().filter(|word| !word.is_empty()) {
            let Ok(path) = inside.join(word).canonicalize() else { continue };
            let is_shown = (has_folder && path.starts_with(inside))
                || ["/dev", "/proc"].iter().any(|own| path.starts_with(own))
                || self
                    .visible
                    .iter()
                    .any(|visible| path.starts_with(visible) && !inside.starts_with(visible));
            if !is_shown {
                self.show(command, &path);
            }
        }
    }

    fn show(&self, command: &mut Command, path: &Path) {
        command.arg("--ro-bind").args([path, path]);
        self.hide_within(command, path, path);
    }

    /// Covers what is private within `path`, which is shown as `inside`.
    fn hide_within(&self, command: &mut Command, path: &Path, inside: &Path) {
        for private in self.private.iter().filter(|private| *private != path) {
            match private.strip_prefix(path) {
                Ok(rest) if private.is_dir() => scratch(command, &inside.join(rest), 4096),
                Ok(rest) if private.exists() => {
                    command.args(["--ro-bind", "/dev/null"]).arg(inside.join(rest));
                }
                _ => {}
            }
        }
    }
}

fn mount_workplace(sandbox: &Sandbox, command: &mut Command, workplace: &Workplace, inside: &Path) {
    match workplace {
        Workplace::Build(path) => {
            command.arg("--bind").args([path, inside]);
        }
        Workplace::Current if inside.parent().is_none() => {}
        Workplace::Current => scratch(command, inside, TMP_BYTES),
        Workplace::Folder(path) | Workplace::Submission(path) => {
            command.arg("--ro-bind").arg(path).arg(ORIGINAL);
            sandbox.hide_within(command, path, ORIGINAL.as_ref());
            scratch(command, inside, FOLDER_BYTES);
        }
    }
}

fn scratch(command: &mut Command, path: &Path, bytes: usize) {
    command.args(["--size", &bytes.to_string(), "--tmpfs"]).arg(path);
}
