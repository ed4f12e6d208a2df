//! Runs a command through bubblewrap: with no network, and no files but the system's and its own.

mod installation;
mod own_files;
mod route;
pub mod sources;
mod system;
mod toolchains;
mod trial;
mod view;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, thread};

use self::own_files::{OwnFiles, Surroundings};
use self::route::{Route, children};
use self::toolchains::Toolchains;
pub use self::toolchains::is_toolchain;
use self::view::{Mount, View};
use crate::program::{Enclosed, Enclosure, Program, VARIABLES, Workplace};

const BUBBLEWRAP: &str = "bwrap";
/// The path of every submission's directory inside the sandbox.
const SUBMISSION: &str = "/bot";
const ORIGINAL: &str = "/.original";
/// A program's folder is a copy in memory, so that it may write there and can fill no disk.
const FOLDER_BYTES: usize = 256 << 20;
/// A directory or a file that is any larger is not copied, and so is read-only.
const MAX_COPIED_FOLDER_BYTES: u64 = 200 << 20;
const MAX_COPIED_FILE_BYTES: u64 = 1 << 20;
/// Each file is a mount, and bubblewrap takes 9,000 arguments.
const MAX_FILES: usize = 2000;
const TMP_BYTES: usize = 64 << 20;
/// Compilers keep large files in `/tmp`.
const BUILD_TMP_BYTES: usize = 1 << 30;
/// The system's limit of processes and threads stops a fork bomb before the watchdog has seen it. Shells
/// name that limit with different letters.
const LIMITS: &str =
    "{ ulimit -u 512 || ulimit -p 512; ulimit -c 0; ulimit -f 1048576; } 2>/dev/null";

/// A program that is going to run in a sandbox.
pub struct Launch {
    /// What messages call the program.
    pub name: String,
    /// For a program that is built from source, only the path that the user has named, if any.
    pub command: Vec<String>,
    /// The program's own directory, unless it has none or is a submission.
    pub folder: Option<PathBuf>,
    /// For a program that is built from source, the words of the commands that build and run it.
    pub build: Option<Vec<String>>,
}

impl Launch {
    /// The launch of a program that is not built from source.
    pub fn of(name: &str, program: &Program) -> Launch {
        let folder = program.workplace.folder().map(PathBuf::from);
        Launch { name: name.into(), command: program.command.clone(), folder, build: None }
    }
}

/// Who runs in a sandbox, and what they may see.
pub struct SandboxPlan<'a> {
    /// Every program, since each is kept from the files of the others.
    pub launches: &'a [Launch],
    /// The paths that no program sees. They need not exist yet.
    pub private: &'a [&'a Path],
    /// What every program sees, besides the toolchains.
    pub shown: &'a [PathBuf],
    /// Whether the programs are students', so that the current directory belongs to none of them.
    pub is_class: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("the sandbox needs Linux. On Windows, run this command in WSL")]
    NotLinux,
    #[error(
        "the sandbox needs bubblewrap, but bwrap is not on PATH. Install it, for example with sudo apt install bubblewrap"
    )]
    Missing,
    #[error("the sandbox does not work here ({0}). {cure}", cure = trial::cure_for(.0))]
    Refused(String),
    #[error(
        "{} does not work in the sandbox: {problem}. Use --sandbox-show to show the files that this toolchain needs, or remove the toolchain from PATH",
        program.display()
    )]
    Toolchain { program: PathBuf, problem: String },
    #[error(
        "{0} has more than {MAX_FILES} source files, which is too many for the sandbox. Put the program in a directory of its own, and name that directory with --dir"
    )]
    TooManyFiles(String),
    #[error("cannot find the current directory: {0}. Change to a directory that exists")]
    NoCurrentDirectory(String),
}

/// A sandbox for the programs of one run.
pub struct Sandbox {
    current: PathBuf,
    /// What every program sees.
    common: Toolchains,
    /// Paths that are hidden even within a directory that is shown.
    hidden: Vec<PathBuf>,
    /// The files of all the tenants. A tenant's files are hidden from every other program.
    owned: Vec<PathBuf>,
    /// The programs that are not built from source.
    tenants: Vec<Tenant>,
    /// Each directory or source file that the user has named as a bot, with the files that are that bot's.
    sources: Vec<(PathBuf, OwnFiles)>,
    notes: BTreeSet<String>,
    /// Whether bubblewrap can limit a directory in memory, which it cannot before version 0.7.
    can_limit_scratch: bool,
}

struct Tenant {
    command: Vec<String>,
    folder: Option<PathBuf>,
    files: OwnFiles,
    toolchains: Toolchains,
    /// Whether the program gets a copy of its whole directory.
    has_copy: bool,
    /// The data files that the command names and that are small enough to copy.
    small_data: Vec<PathBuf>,
}

impl Sandbox {
    /// A sandbox that has been seen to work, with the toolchains that the programs need.
    pub fn new(plan: &SandboxPlan) -> Result<Sandbox, SandboxError> {
        if !crate::sys::HAS_NAMESPACES {
            return Err(SandboxError::NotLinux);
        }
        let current = env::current_dir()
            .map_err(|error| SandboxError::NoCurrentDirectory(error.to_string()))?;
        let private: Vec<_> = plan.private.iter().map(|it| resolve(&current.join(it))).collect();
        let mut personal = vec![resolve(&env::temp_dir())];
        personal.extend(env::home_dir().as_deref().map(resolve));
        if plan.is_class {
            personal.push(current.clone());
        }

        let mut common = Toolchains::usual(&current);
        for path in plan.shown {
            common.view.show(&current.join(path));
        }
        // A submission has no command, and no share in the user's files.
        let launches: Vec<_> = plan.launches.iter().filter(|it| !it.command.is_empty()).collect();
        let around = Surroundings { current: &current, private: &private, personal: &personal };
        let mut notes = BTreeSet::new();
        let files = own_files::divide(&launches, &around, &mut notes);

        let mut hidden = [private, personal].concat();
        hidden.retain(|path| !system::needs(path));
        let mut owned: Vec<_> = files.iter().flat_map(|own| own.paths.clone()).collect();
        owned.retain(|path| !system::needs(path));
        let mut sandbox = Sandbox {
            current,
            common,
            hidden,
            owned,
            tenants: Vec::new(),
            sources: Vec::new(),
            notes,
            can_limit_scratch: trial::can_limit_scratch(),
        };
        for (launch, files) in launches.into_iter().zip(files) {
            match launch.build {
                None => sandbox.tenants.push(sandbox.tenant(launch, files)?),
                Some(_) => sandbox.sources.push((launch.command[0].clone().into(), files)),
            }
        }
        sandbox.try_out(plan.launches)?;
        Ok(sandbox)
    }

    /// What the user should be told: the files that a program asks for and will not see.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().map(String::as_str)
    }

    /// Whether the build of the directory or source file `named` may have a copy of `file`.
    pub fn allows_copy(&self, named: &Path, file: &Path) -> bool {
        self.sources.iter().any(|(source, own)| source == named && own.includes(&resolve(file)))
    }

    fn tenant(&self, launch: &Launch, files: OwnFiles) -> Result<Tenant, SandboxError> {
        if files.paths.len() > MAX_FILES {
            return Err(SandboxError::TooManyFiles(launch.name.clone()));
        }
        let folder = launch.folder.as_deref().unwrap_or(&self.current);
        let mut toolchains = self.common.clone();
        toolchains.add_command(&own_files::words_of(&launch.command), folder);
        let rivals: Vec<_> = self.owned.iter().filter(|it| !files.includes(it)).cloned().collect();
        for script in files.named() {
            toolchains.add_script(script, folder, &rivals);
        }
        toolchains.view.hide(&rivals);
        let has_copy = launch.folder.is_some()
            && files.paths.contains(folder)
            && size_of(folder) <= MAX_COPIED_FOLDER_BYTES;
        let is_small_data =
            |path: &&PathBuf| size_of(path) <= MAX_COPIED_FILE_BYTES && !sources::is_code(path);
        let small_data = files.named().iter().filter(is_small_data).cloned().collect();
        let (command, folder) = (launch.command.clone(), launch.folder.clone());
        Ok(Tenant { command, folder, files, toolchains, has_copy, small_data })
    }

    fn try_out(&self, launches: &[Launch]) -> Result<(), SandboxError> {
        let mut all = self.common.clone();
        let mut names: Vec<&str> =
            self.tenants.iter().flat_map(|it| &it.toolchains.requested).map(|it| &**it).collect();
        for launch in launches {
            let Some(build) = &launch.build else { continue };
            for word in build {
                names.extend(toolchains::pieces(word));
                // A submission's scripts are read only once they have been copied.
                if word.ends_with(".sh") {
                    names.extend(toolchains::USUAL);
                }
            }
        }
        all.add_mentioned(&names.join(" "), &[], &[]);

        let sandboxed =
            |words: &[String]| self.enclose(words, all.view.clone(), "/tmp".as_ref()).command;
        trial::check_start(sandboxed(&["/bin/sh".into(), "-c".into(), ":".into()]))?;
        thread::scope(|scope| {
            let check = |name| scope.spawn(move || trial::check_toolchain(name, sandboxed));
            let checks: Vec<_> = all.requested.iter().map(String::as_str).map(check).collect();
            checks.into_iter().try_for_each(|check| {
                check.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    fn view_of_submission(&self, words: &[String], folder: &Path, is_build: bool) -> View {
        let mut toolchains = self.common.clone();
        let mut off_limits = self.owned.clone();
        off_limits.extend(folder.parent().map(PathBuf::from));
        toolchains.add_mentioned(&words.join(" "), &[folder], &off_limits);
        for script in sources::named_by(&own_files::words_of(words), folder) {
            if script.starts_with(folder) {
                toolchains.add_script(&script, folder, &off_limits);
            }
        }

        let mut view = toolchains.view;
        view.hide(&self.owned);
        if is_build {
            view.mount(SUBMISSION, Mount::Writable(folder.into()));
            view.mount("/tmp", Mount::Scratch(BUILD_TMP_BYTES));
        } else {
            view.mount(ORIGINAL, Mount::ReadOnly(folder.into()));
            view.mount(SUBMISSION, Mount::Copy(FOLDER_BYTES));
        }
        view
    }

    /// The command that runs `words` in the directory `inside` of `view`.
    fn enclose(&self, words: &[String], mut view: View, inside: &Path) -> Enclosed {
        for scratch in ["/tmp", "/dev/shm"] {
            view.fill(scratch.as_ref(), Mount::Scratch(TMP_BYTES));
        }
        view.hide(&self.hidden);

        let mut command = bubblewrap();
        command.env_clear();
        command.envs(VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.env("PATH", env::join_paths(system::search_path()).unwrap_or_default());
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        let unlimited = view.apply(&mut command, self.can_limit_scratch);
        let script = format!(
            "{LIMITS}; [ -d {ORIGINAL} ] && command -p cp -RPp {ORIGINAL}/. . 2>/dev/null; exec \"$@\""
        );
        command.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir"]).arg(inside);
        command.args(["--", "/bin/sh", "-c", &script, "sh"]).args(words);
        Enclosed { command, unlimited }
    }
}

impl Enclosure for Sandbox {
    fn command(&self, words: &[String], workplace: &Workplace) -> io::Result<Enclosed> {
        Ok(match workplace {
            Workplace::Submission(folder) | Workplace::Build(folder) => {
                let is_build = matches!(workplace, Workplace::Build(_));
                let mut view = self.view_of_submission(words, folder, is_build);
                let lacks_home = is_build && !add_empty_home(&mut view);
                let mut enclosed = self.enclose(words, view, SUBMISSION.as_ref());
                if lacks_home {
                    enclosed.command.env("HOME", "/tmp");
                }
                enclosed
            }
            Workplace::Current | Workplace::Folder(_) => {
                let is_meant = |it: &&Tenant| {
                    it.command == words && it.folder.as_deref() == workplace.folder()
                };
                let tenant = self.tenants.iter().find(is_meant).ok_or(io::ErrorKind::NotFound)?;
                let inside = workplace.folder().unwrap_or(&self.current);
                system::find(words.first().ok_or(io::ErrorKind::NotFound)?, inside)?;
                self.enclose(words, tenant.view(inside), inside)
            }
        })
    }
}

impl Tenant {
    /// What the program sees when it runs in the directory `inside`.
    fn view(&self, inside: &Path) -> View {
        let mut view = self.toolchains.view.clone();
        for route in &self.files.routes {
            view.pave(route);
        }
        let is_own = |outer: &Path| self.files.paths.contains(outer);
        let is_read_only = !self.has_copy && inside.ancestors().any(is_own);
        let has_scratch = !self.has_copy && !is_read_only && !system::needs(inside);
        for path in &self.files.paths {
            match path.strip_prefix(inside) {
                Ok(_) if self.has_copy => {}
                // A program may write to a file, such as a log, that its command names.
                Ok(rest) if has_scratch && self.small_data.contains(path) => {
                    view.mount(Path::new(ORIGINAL).join(rest), Mount::ReadOnly(path.clone()));
                }
                _ => view.mount(path, Mount::ReadOnly(path.clone())),
            }
        }

        if self.has_copy {
            view.mount(ORIGINAL, Mount::ReadOnly(inside.into()));
            view.mount(inside, Mount::Copy(FOLDER_BYTES));
        } else if has_scratch {
            view.fill(inside, Mount::Scratch(FOLDER_BYTES));
        }
        view
    }
}

/// Puts a directory in memory at the user's home, since Go and other toolchains keep a cache there.
/// It cannot be elsewhere, as version managers look in it. Tells whether the user has such a home.
fn add_empty_home(view: &mut View) -> bool {
    let home = env::var_os("HOME").map(PathBuf::from).filter(|home| home.is_absolute());
    let route = home.and_then(|home| Route::to(&home));
    let Some(route) = route.filter(|it| it.end.is_dir() && !system::needs(&it.end)) else {
        return false;
    };
    view.pave(&route);
    view.fill(&route.end, Mount::Scratch(BUILD_TMP_BYTES));
    true
}

fn bubblewrap() -> Command {
    let mut command = Command::new(BUBBLEWRAP);
    command.args("--unshare-all --cap-drop ALL --die-with-parent --new-session".split(' '));
    command
}

/// Follows the links in as much of an absolute path as exists.
fn resolve(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), ..) => real,
        (_, Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.into(),
    }
}

fn size_of(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => children(path).map(|inner| size_of(&inner)).sum(),
        Ok(found) => found.len(),
        Err(_) => 0,
    }
}
