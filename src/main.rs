//! The `noughts` command.

fn main() -> std::process::ExitCode {
    noughts::run_command_line()
}
