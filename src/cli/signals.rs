//! Ctrl-C and SIGTERM.

use std::io;

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// Calls `react` at each signal to stop, in place of the end of the process.
pub fn on_stop(react: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = terminate.recv() => react(),
                _ = interrupt.recv() => react(),
            }
        }
    });
    Ok(())
}

/// A token that the first signal to stop cancels, as does the loss of the terminal.
pub fn stop_token() -> io::Result<CancellationToken> {
    let token = CancellationToken::new();
    let stop = token.clone();
    on_stop(move || stop.cancel())?;
    let (mut hangup, stop) = (signal(SignalKind::hangup())?, token.clone());
    tokio::spawn(async move { hangup.recv().await.map(|()| stop.cancel()) });
    Ok(token)
}
