//! Headless Firefox, driven over Marionette: WebDriver's commands as JSON on a socket. Debian has no geckodriver.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{PATIENCE, Running};

/// Marionette itself turns off updates and most other background requests.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.proxy.type", 0);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
"#;

pub struct Marionette(BufReader<TcpStream>);

pub fn start(profile: &Path) -> (Marionette, Running) {
    fs::write(profile.join("user.js"), PREFERENCES).unwrap();
    let mut command = Command::new("firefox-esr");
    command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(profile);
    let mut firefox =
        Running::start(command.env("HOME", profile).env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1"));
    firefox.until("Listening on port ");
    let port: u16 = firefox.until("\n").trim().parse().unwrap();

    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut marionette = Marionette(BufReader::new(stream));
    assert_eq!(marionette.receive()["marionetteProtocol"], 3);
    marionette.command("NewSession", json!({}));
    (marionette, firefox)
}

impl Marionette {
    /// Runs the command that WebDriver has at this path.
    pub fn post(&mut self, path: &str, mut body: Value) -> Value {
        let name = match path.split('/').collect::<Vec<_>>()[..] {
            ["url"] => "Navigate",
            ["back"] => "Back",
            ["refresh"] => "Refresh",
            ["actions"] => "PerformActions",
            ["execute", "sync"] => "ExecuteScript",
            ["element"] => "FindElement",
            ["element", id, "click"] => {
                body["id"] = id.into();
                "ElementClick"
            }
            _ => panic!("Firefox has no command for {path}"),
        };
        self.command(name, body)
    }

    fn command(&mut self, name: &str, parameters: Value) -> Value {
        let message = json!([0, 1, format!("WebDriver:{name}"), parameters]).to_string();
        self.0.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let answer = self.receive();
        let (error, result) = (&answer[2], &answer[3]);
        assert!(error.is_null(), "{message}: {error}");
        result["value"].clone()
    }

    /// Each message follows its length and a colon.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.0.read_until(b':', &mut length).unwrap();
        assert_eq!(length.pop(), Some(b':'), "Firefox closed the connection");
        let mut message = vec![0; String::from_utf8(length).unwrap().parse().unwrap()];
        self.0.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }
}
