//! Skipping a test whose program is missing.

use std::io::Write;

/// Whether `program` is on the path. Where it is not, says that the test is skipped, or in CI fails.
pub fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_there = std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "{program} is not installed");
        // Written directly, since the test runner hides what a passing test prints.
        std::io::stderr()
            .write_all(format!("skipped: {program} is not installed\n").as_bytes())
            .unwrap();
    }
    is_there
}
