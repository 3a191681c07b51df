//! Starts a window or a browser on a virtual display of its own, and ends them.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use fantoccini::ClientBuilder;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::browser::IS_THE_DOOR;
use super::driver::{PATIENCE, Window};
use crate::support::{Home, Running, until};

const MANAGER_SETTINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/window/openbox.xml");

pub struct Desktop {
    pub display: String,
    driver: Running,
    _manager: Running,
    screen: Running,
}

impl Window {
    pub fn open(home: &Home) -> Self {
        if IS_THE_DOOR.get() {
            return Self::open_in_browser(home);
        }
        // A window that finds another one, even one that has just been killed, leaves at once.
        until("the last window has gone", || !home.is_locked("data/window.lock"));
        let binary = env!("CARGO_BIN_EXE_worktray-desktop");
        Self::launch(
            home,
            json!({"webkitgtk:browserOptions": {"binary": binary}}),
            |driver, port| {
                driver.args(["WebKitWebDriver", &format!("--port={port}")]);
                driver.env("TAURI_WEBVIEW_AUTOMATION", "true");
                // With no graphics card, compositing takes a quarter of WebKit's time. Screenshots need it.
                if std::env::var_os("WORKTRAY_SCREENSHOTS").is_none() {
                    driver.env("WEBKIT_DISABLE_COMPOSITING_MODE", "1");
                }
                // Mesa's llvmpipe, which stands in for the card, can crash when one thread reads
                // a scene that another frees. These leave it a single thread.
                driver.env("WEBKIT_SKIA_ENABLE_CPU_RENDERING", "1").env("LP_NUM_THREADS", "0");
            },
        )
    }

    /// `name_driver` completes the command that starts a WebDriver server on the given port.
    pub(super) fn launch(
        home: &Home,
        capabilities: Value,
        name_driver: impl FnOnce(&mut Command, u16),
    ) -> Self {
        let mut screen = Command::new("Xvfb");
        screen.args(["-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]);
        let mut screen = Running::start(screen.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number =
            BufReader::new(screen.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let on_screen = |program| {
            let mut command = home.program(program);
            for name in ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
                command.env(name, home.path(name));
            }
            command
                .env("HOME", home.path(""))
                .env("DISPLAY", &display)
                .env_remove("WAYLAND_DISPLAY")
                .env("NO_AT_BRIDGE", "1");
            command
        };
        let mut manager = on_screen("openbox");
        manager.args(["--config-file", MANAGER_SETTINGS, "--startup", "touch manager-ready"]);
        let manager = Running::quietly(manager.current_dir(home.path("")));

        let port = crate::support::free_port();
        let mut driver = on_screen("dbus-run-session");
        name_driver(&mut driver, port);
        let driver = Running::quietly(driver.process_group(0));
        until("the driver listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        let desktop = Desktop { display, driver, _manager: manager, screen };
        // A window that opens while the manager starts may never be shown.
        until("the manager is ready", || std::fs::remove_file(home.path("manager-ready")).is_ok());

        let runtime = Runtime::new().unwrap();
        let driver_url = format!("http://127.0.0.1:{port}");
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(capabilities.as_object().unwrap().clone());
        let connected =
            async { tokio::time::timeout(PATIENCE * 2, builder.connect(&driver_url)).await };
        let client = runtime.block_on(connected).expect("the program opens").unwrap();
        Self { client, runtime, driver_url, desktop, browser: None }
    }

    /// Ends the process in which WebKit draws the page, and with it the driver's session.
    pub fn crash_page(&self) -> &Self {
        let group = self.desktop.driver.0.id().to_string();
        self.tool("pkill", &["-KILL", "--pgroup", &group, "WebKitWebProces"]).succeeded();
        self
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // The driver's group holds the window, its web processes and its session bus.
        let _ =
            Command::new("sh").args(["-c", &format!("kill -9 -{}", self.driver.0.id())]).status();
        // Asked politely, the display server removes its socket.
        self.screen.signal("TERM");
        self.screen.ended();
    }
}
