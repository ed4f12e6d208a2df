//! The `noughts` command.

/// It frees another thread's memory with no lock. With glibc's allocator, the games wait for
/// searches, the store and the log to give theirs back.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Freed blocks above this, such as a table's old array, go back to the system at once.
const KEPT_BLOCK_KIB: std::ffi::c_long = 256;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, KEPT_BLOCK_KIB);
    noughts::run_command_line()
}
