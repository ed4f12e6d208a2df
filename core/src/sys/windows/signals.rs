//! The console: its requests to stop, and its colours.

use std::io;

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use tokio_util::sync::CancellationToken;
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, GetStdHandle, STD_ERROR_HANDLE,
    STD_OUTPUT_HANDLE, SetConsoleMode,
};

/// Calls `react` at Ctrl-C, Ctrl-Break or the closing of the console, instead of ending the process.
pub fn on_stop(react: impl Fn() + Clone + Send + 'static) -> io::Result<()> {
    let (mut interrupts, mut breaks, mut closings) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    tokio::spawn(async move {
        loop {
            tokio::select! {
                Some(()) = interrupts.recv() => react(),
                Some(()) = breaks.recv() => react(),
                Some(()) = closings.recv() => react(),
                else => return,
            }
        }
    });
    Ok(())
}

/// A token that is cancelled by the first request to stop.
pub fn stop_token() -> io::Result<CancellationToken> {
    let token = CancellationToken::new();
    let stop = token.clone();
    on_stop(move || stop.cancel())?;
    Ok(token)
}

/// Makes the console show escape sequences as colours, where it would print them.
pub fn prepare_process() {
    for stream in [STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        let mut mode = 0;
        // SAFETY: both calls fail harmlessly on a handle that is no console.
        unsafe {
            let console = GetStdHandle(stream);
            if GetConsoleMode(console, &mut mode) != 0 {
                SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            }
        }
    }
}
