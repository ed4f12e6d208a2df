//! A browser with no window, driven with WebDriver's commands.

mod firefox;
mod webkit;

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Running, eventually, http, is_installed};

/// The page takes two quicker taps on one spot for a double tap.
const BETWEEN_TAPS: Duration = Duration::from_millis(450);

/// The key under which WebDriver gives an element's id.
const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";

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

/// Where a browser takes its commands.
enum Remote {
    WebDriver { address: SocketAddr, session: String },
    Marionette(RefCell<firefox::Marionette>),
}

impl Remote {
    fn session(address: SocketAddr, capabilities: Value) -> Remote {
        let wanted = json!({ "capabilities": { "alwaysMatch": capabilities } });
        let answer = http::request(address, "POST", "/session", &wanted.to_string()).json();
        let id = answer["value"]["sessionId"].as_str().unwrap_or_else(|| panic!("{answer}"));
        Remote::WebDriver { address, session: format!("/session/{id}") }
    }
}

pub struct Browser {
    remote: Remote,
    last_tap: Cell<Instant>,
    _programs: Vec<Running>,
    _profile: TempDir,
}

impl Browser {
    /// Chromium, or `None` where it is not installed.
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
        let remote = Remote::session(address, json!({ "goog:chromeOptions": { "args": args } }));
        Some(Browser::over(remote, vec![driver], profile))
    }

    /// `None` where it is not installed. It cannot `tap`, `resize` or `emulate`.
    pub fn firefox() -> Option<Browser> {
        if !is_installed("firefox-esr") {
            return None;
        }
        let profile = TempDir::new().unwrap();
        let (marionette, firefox) = firefox::start(profile.path());
        Some(Browser::over(Remote::Marionette(marionette.into()), vec![firefox], profile))
    }

    /// `None` where it is not installed. It cannot `tap`, `resize` or `emulate`.
    pub fn webkit() -> Option<Browser> {
        if !is_installed("WebKitWebDriver") || !is_installed("Xvfb") {
            return None;
        }
        let profile = TempDir::new().unwrap();
        let (address, programs) = webkit::start(profile.path());
        Some(Browser::over(Remote::session(address, json!({})), programs, profile))
    }

    fn over(remote: Remote, programs: Vec<Running>, profile: TempDir) -> Browser {
        let last_tap = Cell::new(Instant::now());
        Browser { remote, last_tap, _programs: programs, _profile: profile }
    }

    fn post(&self, path: &str, body: Value) -> Value {
        self.try_post(path, body).expect("the page has replaced the element")
    }

    /// `None` if the page has been redrawn since the element in `path` was found.
    fn try_post(&self, path: &str, body: Value) -> Option<Value> {
        match &self.remote {
            Remote::WebDriver { address, session } => {
                let response = http::request(
                    *address,
                    "POST",
                    &format!("{session}/{path}"),
                    &body.to_string(),
                );
                if response.json()["value"]["error"] == "stale element reference" {
                    return None;
                }
                assert_eq!(response.status, 200, "{}", response.body);
                Some(response.json()["value"].take())
            }
            Remote::Marionette(marionette) => Some(marionette.borrow_mut().post(path, body)),
        }
    }

    pub fn open(&self, site: SocketAddr, path: &str) {
        self.post("url", json!({ "url": format!("http://{site}{path}") }));
    }

    /// Opens a tab and goes to it. The result names it for [`Browser::switch_to`].
    pub fn new_tab(&self) -> Value {
        let tab = self.post("window/new", json!({ "type": "tab" }))["handle"].take();
        self.switch_to(&tab);
        tab
    }

    pub fn switch_to(&self, tab: &Value) {
        self.post("window", json!({ "handle": tab }));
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

    /// Clicks the first such element with the mouse, once there is one.
    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.await_true(&format!("document.querySelector({selector:?}) !== null"));
        std::thread::sleep(BETWEEN_TAPS.saturating_sub(self.last_tap.get().elapsed()));
        eventually(&format!("{selector} is clicked"), || {
            let found = self.post("element", json!({ "using": "css selector", "value": selector }));
            let id = found[ELEMENT_KEY].as_str().unwrap();
            self.try_post(&format!("element/{id}/click"), json!({})).is_some()
        });
        self.last_tap.set(Instant::now());
    }

    /// Opens the first such link, once there is one. After a click, not every driver waits for the new page.
    #[track_caller]
    pub fn follow(&self, selector: &str) {
        let link = format!("document.querySelector({selector:?})");
        self.await_true(&format!("{link} !== null"));
        self.post("url", json!({ "url": self.evaluate(&format!("{link}.href")) }));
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
        if let Remote::WebDriver { address, session } = &self.remote {
            http::request(*address, "DELETE", session, "");
        }
    }
}
