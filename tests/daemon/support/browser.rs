//! Headless Chromium, driven over WebDriver.

use std::cell::Cell;
use std::net::SocketAddr;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Running, eventually, http, is_installed};

/// The page takes two quicker taps on one spot for a double tap.
const BETWEEN_TAPS: Duration = Duration::from_millis(450);

/// WebDriver's codes.
pub mod keys {
    pub const TAB: &str = "\u{e004}";
    pub const ENTER: &str = "\u{e007}";
    pub const END: &str = "\u{e010}";
    pub const HOME: &str = "\u{e011}";
    pub const LEFT: &str = "\u{e012}";
    pub const UP: &str = "\u{e013}";
    pub const RIGHT: &str = "\u{e014}";
    pub const DOWN: &str = "\u{e015}";
}

pub struct Browser {
    address: SocketAddr,
    session: String,
    last_tap: Cell<Instant>,
    _driver: Running,
    _profile: TempDir,
}

impl Browser {
    /// `None` where it is not installed.
    pub fn start() -> Option<Browser> {
        if !is_installed("chromium") || !is_installed("chromedriver") {
            return None;
        }
        // It picks a port that is free for IPv6, and gives up if another test has it for IPv4.
        let listening = |_| {
            let mut driver = Running::start(Command::new("chromedriver").arg("--port=0"));
            driver.until("ChromeDriver safe.\n");
            driver.until("port ").contains("successfully").then_some(driver)
        };
        let mut driver = (0..10).find_map(listening).expect("chromedriver found no free port");
        let address = SocketAddr::from((
            [127, 0, 0, 1],
            driver.until(".").trim_end_matches('.').parse().unwrap(),
        ));
        let profile = TempDir::new().unwrap();
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage";
        let mut args: Vec<String> = flags.split_whitespace().map(String::from).collect();
        args.push(format!("--user-data-dir={}", profile.path().display()));
        // Chromium will not start as root with its sandbox.
        args.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".into()));
        let wanted = json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": args } } } });
        let answer = http::request(address, "POST", "/session", &wanted.to_string()).json();
        let session = format!(
            "/session/{}",
            answer["value"]["sessionId"].as_str().unwrap_or_else(|| panic!("{answer}"))
        );
        let last_tap = Cell::new(Instant::now());
        Some(Browser { address, session, last_tap, _driver: driver, _profile: profile })
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let response = http::request(
            self.address,
            "POST",
            &format!("{}/{path}", self.session),
            &body.to_string(),
        );
        assert_eq!(response.status, 200, "{}", response.body);
        response.json()["value"].take()
    }

    pub fn open(&self, site: SocketAddr, path: &str) {
        self.post("url", json!({ "url": format!("http://{site}{path}") }));
    }

    pub fn open_file(&self, path: &std::path::Path) {
        self.post("url", json!({ "url": format!("file://{}", path.display()) }));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// Presses keys, with WebDriver's codes for the special ones.
    pub fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        self.post("actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>() }] }));
    }

    /// Presses Tab until such an element has the focus.
    #[track_caller]
    pub fn tab_to(&self, selector: &str) {
        eventually(&format!("Tab reaches {selector}"), || {
            let is_there =
                self.evaluate(&format!("document.activeElement.matches({selector:?})")) == true;
            if !is_there {
                self.press(keys::TAB);
            }
            is_there
        });
    }

    /// Touches the middle of the first such element, once there is one.
    #[track_caller]
    pub fn tap(&self, selector: &str) {
        let element = format!("document.querySelector({selector:?})");
        self.await_true(&format!("{element}?.checkVisibility()"));
        self.evaluate(&format!("{element}.scrollIntoView({{ block: 'nearest' }})"));
        let area = self.evaluate(&format!("{element}.getBoundingClientRect()"));
        let middle = |start: &str, length: &str| {
            area[start].as_f64().unwrap() + area[length].as_f64().unwrap() / 2.0
        };
        let point = json!({ "x": middle("x", "width"), "y": middle("y", "height") });
        std::thread::sleep(BETWEEN_TAPS.saturating_sub(self.last_tap.get().elapsed()));
        for (kind, points) in [("touchStart", json!([point])), ("touchEnd", json!([]))] {
            let params = json!({ "type": kind, "touchPoints": points });
            self.post(
                "goog/cdp/execute",
                json!({ "cmd": "Input.dispatchTouchEvent", "params": params }),
            );
        }
        self.last_tap.set(Instant::now());
    }

    /// `back` or `refresh`.
    pub fn go(&self, how: &str) {
        self.post(how, json!({}));
    }

    /// A narrow screen is a phone's, and can be touched.
    pub fn resize(&self, width: u32, height: u32) {
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.emulate("setDeviceMetricsOverride", metrics);
        self.emulate("setTouchEmulationEnabled", json!({ "enabled": width < 500 }));
    }

    pub fn emulate(&self, command: &str, params: Value) {
        self.post(
            "goog/cdp/execute",
            json!({ "cmd": format!("Emulation.{command}"), "params": params }),
        );
    }

    #[track_caller]
    pub fn await_text(&self, text: &str) {
        eventually(&format!("the page says {text}"), || {
            self.evaluate("document.body.innerText").as_str().unwrap().contains(text)
        });
    }

    #[track_caller]
    pub fn await_true(&self, expression: &str) {
        eventually(expression, || self.evaluate(expression) == true);
    }

    #[track_caller]
    pub fn await_count(&self, selector: &str, count: usize) {
        let counting = format!("document.querySelectorAll({selector:?}).length");
        eventually(&format!("the page has {count} of {selector}"), || {
            self.evaluate(&counting) == count
        });
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        http::request(self.address, "DELETE", &self.session, "");
    }
}
