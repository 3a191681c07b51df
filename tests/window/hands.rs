//! What a person does outside the page: the real pointer and keys, the frame, and the system's dialogs.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::json;

use super::driver::{SETTLING, Window, pressable};
use crate::support::{Ran, Running, until};

impl Window {
    /// Rests the real pointer on a button, for clicks that come whatever lies under it by then.
    #[track_caller]
    pub fn point_at(&self, name: &str) -> &Self {
        let xpath = pressable(name);
        let middle = "const box = arguments[0].getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2].map((at) => String(Math.round(at)))";
        let [x, y]: [String; 2] = self.persist(name, async || {
            let element = json!(self.visible(&xpath).await?);
            serde_json::from_value(self.client.execute(middle, vec![element]).await.ok()?).ok()
        });
        if self.in_browser() {
            self.tool("xdotool", &["mousemove", &x, &y]).succeeded();
        } else {
            let window = self.native_window("^Worktray$").unwrap();
            self.tool("xdotool", &["mousemove", "--window", &window, &x, &y]).succeeded();
        }
        std::thread::sleep(SETTLING);
        self
    }

    /// Drags a button sideways with the real pointer.
    #[track_caller]
    pub fn drag(&self, name: &str, by: i32) -> &Self {
        let step = format!("sleep 0.2 mousemove_relative -- {} 0", by / 2);
        let drag = format!("mousedown 1 {step} {step} sleep 0.3 mouseup 1 sleep 0.3");
        self.point_at(name).tool("xdotool", &drag.split(' ').collect::<Vec<_>>()).succeeded();
        self
    }

    pub fn resize(&self, width: u32, height: u32) -> &Self {
        if self.in_browser() {
            let screen =
                json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
            self.devtools("Emulation.setDeviceMetricsOverride", screen);
            return self;
        }
        let window = self.native_window("^Worktray$").unwrap();
        let (width, height) = (width.to_string(), height.to_string());
        self.tool("xdotool", &["windowsize", &window, &width, &height]).succeeded();
        until("the page has that width", || self.script("return innerWidth") == width);
        self
    }

    pub fn tool(&self, program: &str, arguments: &[&str]) -> Ran {
        Command::new(program)
            .args(arguments)
            .env("DISPLAY", &self.desktop.display)
            .output()
            .unwrap()
            .into()
    }

    /// Real key presses, such as `ctrl+k`.
    pub fn press(&self, keys: &str) -> &Self {
        if keys.ends_with("Return") || keys == "space" {
            std::thread::sleep(SETTLING);
        }
        self.tool("xdotool", &["key", keys]).succeeded();
        self
    }

    pub fn native_window(&self, title: &str) -> Option<String> {
        let found = self.tool("xdotool", &["search", "--onlyvisible", "--name", title]);
        found.out.lines().next().map(str::to_owned)
    }

    /// Saves a file where the system's dialog is told to, or takes it from a browser's downloads.
    #[track_caller]
    pub fn saves(&self, title: &str, file: &Path) -> &Self {
        if self.in_browser() {
            self.download(file);
            return self;
        }
        self.pick(title, file).sees(&format!("Saved {}.", file.file_name().unwrap().display()))
    }

    /// Answers the system's file dialog.
    #[track_caller]
    pub fn pick(&self, title: &str, file: &Path) -> &Self {
        if self.in_browser() {
            self.pick_in_browser(title, file);
            return self;
        }
        until("the file dialog opens", || self.native_window(title).is_some());
        let mut tries = 0;
        // GTK drops keys while the dialog is still setting itself up.
        while let Some(dialog) = self.native_window(title) {
            tries += 1;
            assert!(tries < 8, "the file dialog did not take {file:?}");
            self.tool(
                "xdotool",
                &["windowactivate", "--sync", &dialog, "sleep", "0.4", "key", "ctrl+l", "ctrl+a"],
            );
            self.tool("xdotool", &["type", "--delay", "4", file.to_str().unwrap()]);
            self.tool("xdotool", &["sleep", "0.4", "key", "Return"]);
            let typed = Instant::now();
            until("it closes", || {
                self.native_window(title).is_none() || typed.elapsed().as_secs() > 4
            });
        }
        self
    }

    /// Drags a file from another program to the middle of the screen.
    pub fn drop_file(&self, file: &Path) -> &Self {
        // Only Debian's own Python has its GTK bindings.
        let mut source = Command::new("/usr/bin/python3");
        source.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/window/drag_source.py")).arg(file);
        let mut source =
            Running::quietly(source.env("DISPLAY", &self.desktop.display).env("NO_AT_BRIDGE", "1"));
        until("the drag source opens", || self.native_window("Drag source").is_some());
        let steps = [25, 100, 300, 400, 450].map(|at| format!("sleep 0.4 mousemove {at} {at}"));
        let drag =
            format!("mousemove 10 10 sleep 0.5 mousedown 1 {} sleep 1 mouseup 1", steps.join(" "));
        self.tool("xdotool", &drag.split(' ').collect::<Vec<_>>()).succeeded();
        source.ended();
        self
    }

    /// Copies the text in another program, and presses Ctrl+V.
    pub fn paste(&self, text: &str) -> &Self {
        let copied = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&copied, text).unwrap();
        // It leaves a process behind, which serves the clipboard until the next copy or the display's end.
        let mut xclip = Command::new("xclip");
        xclip.args(["-selection", "clipboard"]).arg(copied.path());
        xclip.env("DISPLAY", &self.desktop.display).stdout(Stdio::null()).stderr(Stdio::null());
        assert!(xclip.status().unwrap().success());
        until("it is copied", || {
            self.tool("xclip", &["-o", "-selection", "clipboard"]).out == text
        });
        self.press("ctrl+v")
    }

    /// As the button in its title bar does.
    pub fn ask_to_close(&self) -> &Self {
        let window = self.native_window("^Worktray$").unwrap();
        self.tool("xdotool", &["windowactivate", "--sync", &window, "key", "alt+F4"]).succeeded();
        self
    }
}
