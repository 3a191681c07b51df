//! The window while what it shows changes under the person's hands.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::json;

use super::driver::Window;
use crate::support::*;

/// Finishes item after item in a queue of its own, so that the window keeps refreshing.
pub struct Robot {
    stop: Arc<AtomicBool>,
    working: Option<JoinHandle<()>>,
}

impl Robot {
    pub fn start(home: &Home) -> Self {
        home.api("queue_create", json!({"name": "Robots"}));
        let stop = Arc::new(AtomicBool::new(false));
        let mut add = home.command(&["item", "add", "Robots"]);
        let mut work = home.command(&["work", "Robots", "--until-empty", "--", "true"]);
        work.env("WORKTRAY_AGENT", "robot");
        let stopped = stop.clone();
        let working = std::thread::spawn(move || {
            while !stopped.load(Ordering::Relaxed) {
                for command in [&mut add, &mut work] {
                    Ran::from(command.output().unwrap()).succeeded();
                    std::thread::sleep(Duration::from_millis(250));
                }
            }
        });
        Self { stop, working: Some(working) }
    }

    /// Returns once the robot has finished two more items.
    pub fn writes(&self, home: &Home) {
        let done =
            || home.api("queue_get", json!({"queue": "Robots"}))["successful"].as_u64().unwrap();
        let before = done();
        until("the robot writes", || done() > before + 1);
    }
}

impl Drop for Robot {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        let ended = self.working.take().unwrap().join();
        assert!(ended.is_ok() || std::thread::panicking(), "the robot failed");
    }
}

fn xdotool(window: &Window, words: &str) {
    window.tool("xdotool", &words.split(' ').collect::<Vec<_>>()).succeeded();
}

#[test]
fn neither_a_double_click_nor_a_held_enter_acts_on_what_it_brought_up() {
    let home = Home::with(json!({}));
    home.fill(5);
    let robot = Robot::start(&home);
    let window = Window::open(&home);
    window.click("Work").click("Take next item: Q").click("Then take the next item");
    for (done, clicks) in [(1, "2 --delay 150"), (2, "2 --delay 350"), (3, "8 --delay 200")] {
        xdotool(window.point_at("Finish"), &format!("click --repeat {clicks} 1"));
        window.sees_in("h1", &[&format!("R{done}")]);
        robot.writes(&home);
        assert_eq!(home.queue()["successful"], done, "{clicks}");
    }

    // Enter opens the dialog, whose only box would send it at once.
    window.click("Hand back").click("Queues").click("View: Q").sees("R4");
    window.script(
        "[...document.querySelectorAll('button')].find((b) => b.textContent == 'Add item').focus()",
    );
    xdotool(&window, "sleep 0.7 keydown Return sleep 2.5 keyup Return");
    window.sees_in("[role=dialog] h2", &["Add item"]);
    assert_eq!(home.items().len(), 5);
    window.press("Return").sees("Added item");
}

#[test]
fn a_row_that_slides_under_the_pointer_takes_no_click_at_first() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "A"}));
    let window = Window::open(&home);
    window.sees_column("Name", &["A", "Q"]).point_at("Select A");
    // The press is made by the page, since nothing outside it is sure to be quick enough.
    window.script(
        "const box = document.querySelector('[aria-label=\"Select A\"]').getBoundingClientRect();
         addEventListener('mousemove', (event) => { window.at = [event.clientX, event.clientY]; });
         new MutationObserver((_, observer) => {
             if (document.querySelector('[aria-label=\"Select A\"]')) return;
             observer.disconnect();
             const [clientX, clientY] = window.at, now = document.elementFromPoint(clientX, clientY);
             for (const type of ['mousedown', 'mouseup', 'click'])
                 now.dispatchEvent(new MouseEvent(type, {clientX, clientY, detail: 1, bubbles: true, cancelable: true}));
             window.told = `Pressed ${now.ariaLabel}`;
         }).observe(document.body, {childList: true, subtree: true})",
    );
    xdotool(&window, "mousemove_relative 1 1 sleep 0.6");
    home.api("queue_delete", json!({"queue": "A"}));
    window.sees("Pressed Select Q");
    assert!(!window.shows("Delete (1)"));
    xdotool(&window, "sleep 0.7 click 1");
    window.sees("Delete (1)");
}

#[test]
fn a_button_stays_under_a_pressed_pointer() {
    let home = Home::with(json!({}));
    let robot = Robot::start(&home);
    let window = Window::open(&home);
    xdotool(window.point_at("View: Q"), "mousedown 1");
    home.api("queue_create", json!({"name": "A"}));
    robot.writes(&home);
    xdotool(&window, "sleep 1 mouseup 1");
    window.sees_in("h1", &["Q"]);
}

#[test]
fn a_notice_waits_for_the_click_that_is_being_aimed_and_then_shows() {
    let home = Home::with(json!({}));
    home.fill(1);
    let _robot = Robot::start(&home);
    let window = Window::open(&home);
    window.click("View: Q").sees("R0").point_at("Next up");
    let waver =
        "mousemove_relative 8 0 sleep 0.15 mousemove_relative -- -8 0 sleep 0.15 ".repeat(5);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(400));
            home.api("queue_pause", json!({"queue": "Q"}));
        });
        xdotool(&window, &format!("{waver}{waver}click 1"));
    });
    window.sees_in("[role=tab][aria-selected=true]", &["Next up"]).sees("This queue is paused");
}

#[test]
fn rows_keep_their_places_between_one_tick_and_the_next() {
    let home = Home::with(json!({}));
    let _robot = Robot::start(&home);
    let window = Window::open(&home);
    xdotool(window.sees_column("Name", &["Q", "Robots"]).point_at("Select Q"), "click 1");
    std::thread::scope(|scope| {
        scope.spawn(|| home.api("queue_create", json!({"name": "A"})));
        // One row down, without looking.
        xdotool(&window, "sleep 1.8 mousemove_relative 0 33 click 1");
    });
    window.sees_column("Name", &["A", "Q", "Robots"]);
    window.sees_in("[data-selected] [data-column=Name]", &["Q", "Robots"]);
}

#[test]
fn a_click_that_the_page_loses_fails_its_test() {
    let home = Home::with(json!({}));
    let window = Window::open(&home);
    for (mischief, told) in [
        ("it.style.translate = '0 200px'", "Create queue moved"),
        ("it.disabled = true", "Create queue was disabled"),
        ("it.replaceWith(it.cloneNode(true))", "Create queue was replaced"),
    ] {
        window.reload().sees("Create queue").script(&format!(
            "const it = [...document.querySelectorAll('button')].find((it) => it.textContent == 'Create queue');
             it.onmousedown = () => {{ {mischief} }}"
        ));
        let click = AssertUnwindSafe(|| _ = window.click("Create queue"));
        let failure = catch_unwind(click).unwrap_err().downcast::<String>().unwrap();
        assert!(failure.contains(told), "{failure}");
    }
}

#[test]
fn a_tick_leaves_with_its_row_and_a_success_is_deleted_only_when_asked_for() {
    let home = Home::with(json!({}));
    let leases = ["A", "B", "C"].map(|reference| {
        let lease =
            home.api("add_and_start", json!({"queue": "Q", "reference": reference}))["lease"]
                .clone();
        json!({"lease": lease})
    });
    home.api("item_take_back", json!({"ids": [1, 2, 3]}));
    let _robot = Robot::start(&home);
    let window = Window::open(&home);
    window.click("Review").click("Items").sees_column("Reference", &["A", "B", "C"]);
    window.click("Select the displayed rows").sees("Remove (3)");
    home.api("complete", leases[0].clone());
    window.click("Remove (2)").sees("B, C").fill("Reason", "Not ours");
    home.api("complete", leases[1].clone());
    window.click("Remove").sees("Removed 1 item. Skipped 1.").look("remove-skipped");
    assert_eq!(home.column("/status"), ["successful", "successful", "deleted"]);

    window.click("Queues").click("View: Q").click("More actions: A").click("Delete");
    window.fill("Reason", "A test").click("Delete successful tries too").look("delete-successful");
    window.click("Delete").sees_column("Status", &["Deleted", "Successful", "Deleted"]);
}

#[test]
fn signing_in_is_not_disturbed_by_a_robot() {
    let home = Home::with(json!({}));
    home.api(
        "person_add",
        json!({"name": "Ada", "role": "admin", "password": "plum kettle orbit"}),
    );
    let robot = Robot::start(&home);
    let window = Window::open(&home);
    window.fill("Name", "Ada").fill("Password", "a wrong one").click("Sign in").sees("is wrong");
    robot.writes(&home);
    assert!(window.shows("The name or the password is wrong."));
    xdotool(&window, "type plum");
    robot.writes(&home);
    window.press("space");
    window.tool("xdotool", &["type", "kettle orbit"]).succeeded();
    assert_eq!(window.value("Name"), "Ada");
    window.press("Return").sees("Signed in as Ada");
}

#[test]
fn ticks_and_open_forms_stay_with_their_queue_when_another_takes_its_name() {
    let home = Home::with(json!({}));
    let supplant = |renamed: &str| {
        home.api("queue_update", json!({"queue": "Q", "changes": {"name": renamed}}));
        home.api("queue_create", json!({"name": "Q"}));
    };
    let window = Window::open(&home);
    window.click("Select Q").sees("Delete (1)");
    supplant("First");
    window
        .sees_column("Name", &["First", "Q"])
        .click("Delete (1)")
        .click("Delete")
        .sees_column("Name", &["Q"]);

    window.click("View: Q").click("Add item").fill("Reference", "A");
    supplant("Second");
    window.click("Add").sees("Added A.");
    assert_eq!(home.api("item_get", json!({"id": 1}))["queue"], "Second");

    window.click("Agents").click("Create agent").fill("Name", "bot").click("Only certain queues");
    window.click("Queues").press("Down").press("Return").press("Tab");
    supplant("Third");
    window.click("Create").click("Done").sees_column("Queues", &["Third"]);

    home.api("queue_update", json!({"queue": "Second", "changes": {"next_queue": "Q"}}));
    window.click("Queues").click("Select Q").click("Delete (1)").click("Delete");
    until("the refusal names the link", || {
        window
            .script("return document.querySelector('.dialog-footer').innerText")
            .contains("Second")
    });
    window.look("queue-delete-refused").click("Cancel");
    window
        .click("Select Second")
        .click("Delete (2)")
        .click("Delete")
        .sees_column("Name", &["Third"]);
}

also_in_a_browser!(
    neither_a_double_click_nor_a_held_enter_acts_on_what_it_brought_up,
    a_row_that_slides_under_the_pointer_takes_no_click_at_first,
    a_button_stays_under_a_pressed_pointer,
    a_notice_waits_for_the_click_that_is_being_aimed_and_then_shows,
    rows_keep_their_places_between_one_tick_and_the_next,
    a_click_that_the_page_loses_fails_its_test,
    a_tick_leaves_with_its_row_and_a_success_is_deleted_only_when_asked_for,
    signing_in_is_not_disturbed_by_a_robot,
    ticks_and_open_forms_stay_with_their_queue_when_another_takes_its_name
);

#[test]
fn a_passing_message_takes_no_click_from_what_lies_under_it() {
    let home = Home::with(json!({}));
    let window = Window::open(&home);
    let note_what_is_hit = "const look = () => {
        const box = document.querySelector('.mantine-Notification-root')?.getBoundingClientRect();
        const hit = box && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        if (hit) window.hits = [...(window.hits ?? []), hit.closest('.mantine-Notifications-root') !== null];
    };
    setInterval(look, 50)";
    window.click("Settings").script(note_what_is_hit);
    window.click("Check the store").sees("The store is sound.");
    until("it has been on screen", || window.script("return window.hits?.length > 10") == "true");
    assert_eq!(window.script("return window.hits.includes(true)"), "false");
}
