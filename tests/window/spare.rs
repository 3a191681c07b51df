use serde_json::json;

use super::driver::Window;
use crate::support::*;

#[test]
fn a_spare_is_set_up_in_one_window_and_recovered_in_another_which_stops_the_first() {
    let old = Home::with(json!({}));
    old.api("add_and_start", json!({"queue": "Q", "reference": "INV-7"}));
    let first = Window::open(&old);
    first.sees("All your data is on one disk.").look("one-disk").click("Go to the spare");
    first.click("Set up a spare…").fill("Folder", old.path("share").to_str().unwrap());
    first.look("spare-folder").click("Keep the spare here").sees("Without it, nobody can recover");
    first.look("spare-sheet").click("Save the sheet…");
    first.saves("Save the recovery sheet", &old.path("sheet.txt")).sees("Saved").click("Close");
    first.sees("by restoring it").sees("Not at all").look("spare");
    let sheet = old.text("sheet.txt");
    let key = sheet.lines().find(|line| line.starts_with("AGE-")).unwrap();

    let new = Home::new();
    let second = Window::open(&new);
    second.click("Recover it in Settings").click("Recover…");
    second.fill("Folder", old.path("share").to_str().unwrap()).fill("Recovery key", &key[..70]);
    second.click("Recover").sees("not a recovery key").look("recover");
    second.fill("Recovery key", key).click("Recover").sees("complete up to").sees("INV-7 in Q");
    second.sees("Worktray is on hold.").look("recovered").click("Release…").look("release");
    second.click("Release");
    until("the hold is over", || !second.shows("Worktray is on hold."));
    first.sees("This workstation has been replaced.").look("retired");
    first.click("Recover…").sees("are on your recovery sheet");
}

also_in_a_browser!(a_test_copy_says_so_on_every_page);

#[test]
fn a_test_copy_says_so_on_every_page() {
    let real = Home::with(json!({}));
    let (key, copy) = (real.set_spare(), Home::new());
    copy.recover(&real, &key, &["--as-test"]).succeeded();
    let window = Window::open(&copy);
    window.sees("Test copy.").click("Audit log").sees("Recovered from the spare");
    window.sees("Test copy.").look("test-copy");
}
