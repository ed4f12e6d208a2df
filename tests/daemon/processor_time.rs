//! No entry of a match or a tournament takes another's time.

use tempfile::TempDir;

use crate::support::runs::{has_forfeits, report_of, tournament};
use crate::support::{is_installed, run};

/// The seconds that a spinning child has had, in games in which the opponent computed for 2.1 or more.
fn seconds_spun(flags: &str) -> f64 {
    let folder = TempDir::new().unwrap();
    let bots = [("spin", "greedy.py spin"), ("think", "greedy.py think")];
    let mut command = tournament(&format!("--games 2 --no-openings --turn 60 {flags}"), &bots);
    let report = report_of(command.arg("--out").arg(folder.path()));
    assert!(report["games_decided"] == 2 && !has_forfeits(&report), "{report}");
    // It says so only once its input has ended, so it could also exit.
    let stderr = std::fs::read_to_string(folder.path().join("stderr/spin.txt")).unwrap();
    stderr.trim().strip_prefix("spun ").unwrap_or_else(|| panic!("{stderr}")).parse().unwrap()
}

#[test]
fn a_program_that_computes_out_of_turn_is_suspended_with_its_children_unless_it_may_ponder() {
    if !is_installed("python3") || !is_installed("bwrap") {
        return;
    }
    let unchecked = seconds_spun("--ponder");
    for flags in ["", "--sandbox"] {
        let suspended = seconds_spun(flags);
        assert!(suspended < unchecked / 2.0, "{flags}: {suspended} s against {unchecked} s");
    }
}

#[test]
fn a_program_with_many_processes_is_kept_to_its_games_share_of_the_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    if !is_installed("python3") {
        return;
    }
    // A busy machine may never give it more than its share, so it spins too, and is seen by that.
    for concurrency in [1, cores] {
        let folder = TempDir::new().unwrap();
        let flags = format!(
            "--house easy --games 2 --turn 60 --concurrency {concurrency} --copies {cores}"
        );
        let mut command = tournament(&flags, &[("fork", "greedy.py fork spin")]);
        let finished = run(command.arg("--out").arg(folder.path()), "");
        let stderr = std::fs::read_to_string(folder.path().join("stderr/fork.txt")).unwrap();
        let fewest =
            stderr.lines().filter_map(|line| line.strip_prefix("cores ")?.parse().ok()).min();
        if concurrency == 1 {
            assert!(fewest >= Some(cores), "{stderr}");
        } else {
            assert!(
                fewest == Some(1) && finished.stderr.contains("own share: fork"),
                "{stderr} {finished:?}"
            );
        }
    }
}
