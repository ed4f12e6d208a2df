//! WebKitGTK, which has Safari's engine. It has no headless mode, so it gets a display of its own.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Running, eventually};

/// The address of its WebDriver server, then the server and the display.
pub fn start(profile: &Path) -> (SocketAddr, Vec<Running>) {
    // Without a socket file, a killed Xvfb leaves nothing behind. Clients use its abstract socket.
    let flags = "-displayfd 1 -nolisten tcp -nolisten unix -noreset -screen 0 1280x1024x24";
    let mut display = Running::start(Command::new("Xvfb").args(flags.split(' ')));
    let number = display.until("\n");

    let mut command = Command::new("WebKitWebDriver");
    command.arg("--port=0").arg("--host=127.0.0.1").env("HOME", profile).envs([
        ("DISPLAY", format!(":{}", number.trim()).as_str()),
        ("GDK_BACKEND", "x11"),
        ("GIO_USE_PROXY_RESOLVER", "dummy"),
        ("NO_AT_BRIDGE", "1"),
        ("WEBKIT_DISABLE_COMPOSITING_MODE", "1"),
    ]);
    let driver = Running::start(&mut command);
    let mut port = None;
    eventually("WebKitWebDriver listens", || {
        port = listening_port(driver.child.id());
        port.is_some()
    });
    (SocketAddr::from(([127, 0, 0, 1], port.unwrap())), vec![driver, display])
}

/// The driver does not print its port, so this looks for its socket in the kernel's table.
fn listening_port(pid: u32) -> Option<u16> {
    const LISTEN: &str = "0A";
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).ok()?;
    let open: Vec<PathBuf> =
        descriptors.flatten().flat_map(|fd| fs::read_link(fd.path())).collect();
    for row in fs::read_to_string("/proc/net/tcp").ok()?.lines() {
        let columns: Vec<&str> = row.split_whitespace().collect();
        let (address, state, inode) = (columns[1], columns[3], columns[9]);
        if state == LISTEN && open.contains(&format!("socket:[{inode}]").into()) {
            return u16::from_str_radix(address.split_once(':')?.1, 16).ok();
        }
    }
    None
}
