//! The signals that ask a command to stop, and SIGXFSZ, which should not stop it.

use std::io;

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// Calls `react` at Ctrl-C, SIGTERM or the loss of the terminal, instead of ending the process.
pub fn on_stop(react: impl Fn() + Clone + Send + 'static) -> io::Result<()> {
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signals, react) = (signal(kind)?, react.clone());
        tokio::spawn(async move {
            while signals.recv().await.is_some() {
                react();
            }
        });
    }
    // A handler would undo `nohup`.
    if !is_ignored(libc::SIGHUP) {
        let mut hangups = signal(SignalKind::hangup())?;
        // A terminal that closes sends SIGHUP twice, which is not a second request.
        tokio::spawn(async move {
            hangups.recv().await;
            react();
        });
    }
    Ok(())
}

/// Signals that end a process unless it catches them, which would leave its programs' children behind.
const OTHER_ENDINGS: [libc::c_int; 7] = [
    libc::SIGQUIT,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGVTALRM,
    libc::SIGPROF,
    libc::SIGXCPU,
];

/// A token that is cancelled by the first signal that would have ended the process.
pub fn stop_token() -> io::Result<CancellationToken> {
    let token = CancellationToken::new();
    let stop = token.clone();
    on_stop(move || stop.cancel())?;
    for number in OTHER_ENDINGS {
        let (mut signals, stop) = (signal(SignalKind::from_raw(number))?, token.clone());
        tokio::spawn(async move {
            signals.recv().await;
            stop.cancel();
        });
    }
    Ok(token)
}

/// Makes a write past `ulimit -f` fail like any other, where SIGXFSZ would end the process.
#[allow(unsafe_code)]
pub fn prepare_process() {
    // Unlike SIG_IGN, a handler is not passed on to the programs that we start.
    extern "C" fn do_nothing(_: libc::c_int) {}
    // SAFETY: the handler does nothing, so it may run at any moment.
    unsafe { libc::signal(libc::SIGXFSZ, do_nothing as *const () as libc::sighandler_t) };
}

#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
