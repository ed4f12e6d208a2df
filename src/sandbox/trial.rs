//! Tries a sandbox before any program is judged in it.

use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::route::Route;
use super::sources;
use super::system::{self, unversioned};
use super::{BUBBLEWRAP, SandboxError, bubblewrap};

/// `--version` would not tell two environments apart, nor load the standard library.
const ASK_PYTHON: &str = "import os, sys; print(sys.version.split()[0], os.path.realpath(sys.prefix), os.path.realpath(os.__file__))";

/// Runs a command that can fail only if the sandbox does.
pub fn check_start(mut command: Command) -> Result<(), SandboxError> {
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(SandboxError::Refused(first_line(&output.stderr))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(SandboxError::Missing),
        Err(error) => Err(SandboxError::Refused(error.to_string())),
    }
}

/// Whether this bubblewrap has the flag `--size`.
pub fn can_limit_scratch() -> bool {
    let help = answer(Command::new(BUBBLEWRAP).arg("--help"));
    help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains("--size"))
}

/// The cause of bubblewrap's `complaint`, and what to do about it.
pub fn cure_for(complaint: &str) -> &'static str {
    let has_any = |signs: &[&str]| signs.iter().any(|sign| complaint.contains(sign));
    if has_any(&["RTM_NEWADDR", "setting up uid map"]) {
        "AppArmor does not let bubblewrap create a user namespace, which is the default on Ubuntu 24.04. \
         To allow that, load bubblewrap's AppArmor profile: run \
         sudo apt install apparmor-profiles, then \
         sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/, then \
         sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
    } else if has_any(&["new namespace", "mount proc", "make / slave", "pivot_root"]) {
        "This system does not allow new namespaces or a new /proc, which is the default in a Docker container. \
         Start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined \
         --security-opt systempaths=unconfined. Outside a container, allow user namespaces with sysctl"
    } else {
        "Install bubblewrap 0.6 or later, and allow it to create user namespaces"
    }
}

/// Checks that the toolchain `name` answers in the sandbox as it does among all the user's files.
/// A wrapper or a version manager that misses a file may otherwise fall back on another version.
pub fn check_toolchain(
    name: &str,
    sandboxed: impl Fn(&[String]) -> Command,
) -> Result<(), SandboxError> {
    let Some(program) = system::programs_called(name).next() else { return Ok(()) };
    if is_plainly_the_systems(&program) {
        return Ok(());
    }
    let words: Vec<String> = match unversioned(name) {
        "python" | "pypy" => vec![name.into(), "-c".into(), ASK_PYTHON.into()],
        "go" => vec![name.into(), "version".into()],
        _ => vec![name.into(), "--version".into()],
    };

    // A file in the current directory may choose what runs, so this too gets no network and writes nothing.
    let mut outside = bubblewrap();
    outside.args("--ro-bind / / --proc /proc --dev /dev --setenv TMPDIR /dev/shm --".split(' '));
    let expected = answer(outside.args(&words))?;
    if !expected.status.success() {
        return Ok(());
    }
    let found = answer(&mut sandboxed(&words))?;
    let problem = if !found.status.success() {
        format!("it fails with {:?}", first_line(&found.stderr))
    } else if found.stdout != expected.stdout {
        let [found, expected] = [found, expected].map(|output| first_line(&output.stdout));
        format!("its version is {found:?} in the sandbox, but {expected:?} outside")
    } else {
        return Ok(());
    };
    Err(SandboxError::Toolchain { program, problem })
}

fn is_plainly_the_systems(program: &Path) -> bool {
    let is_systems = |stop: &Path| system::holds(stop) || stop.starts_with("/etc/alternatives");
    Route::to(program).is_some_and(|route| route.stops().all(is_systems))
        && !sources::head_of(program).starts_with(b"#!")
}

fn answer(command: &mut Command) -> Result<Output, SandboxError> {
    command.stdin(Stdio::null()).output().map_err(|error| SandboxError::Refused(error.to_string()))
}

fn first_line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim().lines().next().unwrap_or_default().into()
}
