//! What must hold on every system, Windows included. It needs no other program: this file's own
//! executable is also each bot.

mod bot;
mod daemon;
mod programs;

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use tempfile::TempDir;

/// The command `noughts` with these arguments, in `folder`.
fn noughts(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_noughts"));
    command.args(arguments.split_whitespace()).current_dir(folder);
    command
}

/// Runs a command to its end, and gives its status and all that it printed.
fn finish(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

macro_rules! trials {
    ($($test:path),* $(,)?) => {
        vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })),*]
    };
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    if let [first, habit @ ..] = &words[..]
        && first == bot::FLAG
    {
        bot::run(habit);
        return ExitCode::SUCCESS;
    }
    let mut trials = trials![
        daemon::a_game_and_an_account_outlast_a_stop_and_a_kill,
        daemon::a_second_daemon_gets_neither_the_port_nor_the_database,
        daemon::the_page_is_served,
        daemon::a_load_test_runs_against_a_daemon_of_its_own,
        programs::a_match_runs_a_program_that_is_named_without_its_ending_in_a_path_with_spaces,
        programs::a_resumed_run_notices_a_change_to_a_file_in_a_subdirectory,
        programs::a_build_from_another_system_is_made_again,
        programs::check_passes_a_program_and_names_a_crash,
        programs::entrants_may_have_the_names_of_devices,
        programs::a_programs_child_ends_with_the_run,
    ];
    if cfg!(any(target_os = "linux", windows)) {
        trials.extend(trials![programs::a_childs_memory_counts_against_the_limit]);
        // Wine 8 gives a process its own processor time, whichever process it asks about.
        let is_wine = std::env::var_os("WINECONFIGDIR").is_some();
        let suspension = trials![programs::a_program_that_computes_out_of_turn_is_suspended];
        trials.extend(suspension.into_iter().map(|trial| trial.with_ignored_flag(is_wine)));
    }
    if cfg!(windows) {
        trials.extend(trials![
            programs::a_programs_child_ends_when_the_run_is_killed,
            programs::a_shell_script_is_refused_with_its_cause,
        ]);
    }
    if !cfg!(target_os = "linux") {
        trials.extend(trials![programs::nothing_runs_without_the_sandbox_that_was_asked_for]);
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
