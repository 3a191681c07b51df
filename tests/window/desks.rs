//! What only happens in a browser: other people, other tabs, other computers and a network between.

use serde_json::json;

use super::browser::Desk;
use super::driver::Window;
use crate::support::*;

/// Three items that need a posting, the administrator Ada and the worker Bo. Gives the address too.
fn office(lease_seconds: u32) -> (Home, String) {
    let output = json!({"required": ["Posting"], "properties": {"Posting": {"type": "string"}}});
    let home = Home::with(json!({"output_schema": output, "lease_seconds": lease_seconds}));
    home.fill(3);
    home.person("Ada", "admin");
    home.person("Bo", "worker");
    let url = home.admit_browsers();
    (home, url)
}

/// The next call of the operation reaches the server, but neither its answer nor any request after it
/// arrives, until `mend`.
pub(super) fn lose_the_answer(window: &Window, operation: &str) {
    window.script(&format!(
        "window.whole ??= fetch.bind(window);
         window.fetch = async (url, init) => {{
             const answer = await whole(url, init);
             if (!url.endsWith('/{operation}')) return answer;
             window.fetch = () => Promise.reject(new TypeError());
             throw new TypeError();
         }}"
    ));
}

pub(super) fn mend(window: &Window) -> &Window {
    window.script("window.fetch = whole");
    window
}

#[test]
fn a_lead_at_the_window_admits_a_clerk_sees_them_work_and_ends_their_session() {
    let (home, url) = office(600);
    let lead = Window::open(&home);
    lead.sign_in("Ada").click("People").sees("Nobody is.").click("Add person").fill("Name", "Cy");
    let twice = |window: &Window, password: &str| {
        window.fill("New password", password).fill("New password again", password);
    };
    twice(&lead, "password");
    lead.click("Add").sees("too easy to guess").look("person-weak");
    twice(&lead, "first fig lantern");
    lead.click("Add").sees_column("Name", &["Ada", "Bo", "Cy"]);

    // A link outlasts the sign-in and the first password.
    let clerk = Window::browse(&format!("{url}/#/queues?item=2"), &Desk::default());
    clerk.has_title("Sign in · Worktray").fill("Name", "Cy").fill("Password", "first fig lantern");
    clerk.click("Sign in").fill("The password that you were given", "first fig lantern");
    twice(&clerk, PASSWORD);
    clerk.look("first-password").click("Save and start").has_title("R1 · Queues · Worktray");
    clerk.look("desk-item").click("Copy link").sees("Copied the link.");
    let copied = || clerk.tool("xclip", &["-o", "-selection", "clipboard"]).out;
    until("it is copied", || copied() == format!("{url}/#/queues?item=2"));
    clerk.fill("Comment", "half a thought");

    lead.sees_column("Person", &["Cy"]).look("people-sessions");
    let end_session = || lead.click("End session: Cy").click("End session").sees("Nobody is.");
    end_session();
    clerk.sees("Your session has ended").look("session-ended").has_title("Sign in · Worktray");
    assert!(!clerk.shows("R1"));
    assert_eq!(clerk.press("Escape").sign_in("Cy").value("Comment"), "half a thought");
    clerk.click("Work on this item").fill("Posting", "P-1").click("Finish").sees("R1 is done.");
    lead.click("Queues").click("View: Q").sees_figure("Successful", "1").click("People");

    clerk.click("Take next item: Q").fill("Posting", "Cy's own").click("History");
    end_session();
    clerk.sees("Your session has ended").sign_in("Ada").sees_in("[role=dialog], form", &[]);
    clerk.click("Settings").sees("at the workstation").look("desk-settings");
    for hidden in ["Data folder", "Back up now", "Quit", "1 open"] {
        assert!(!clerk.shows(hidden), "{hidden}");
    }
    clerk.visit(&format!("{url}/#/people")).sees("This page is not available");

    let other = &home.api("queue_create", json!({"name": "Other"}))["id"];
    home.api(
        "person_add",
        json!({"name": "Di", "role": "worker", "queues": ["Q"], "password": PASSWORD}),
    );
    clerk.leave().sign_in("Di").visit(&format!("{url}/#/queues/{other}"));
    clerk.sees("This queue is not one of yours").look("queue-not-mine");
}

#[test]
fn a_restart_and_lost_answers_lose_nothing_and_do_nothing_twice() {
    let (home, url) = office(600);
    let server = home.serve_browsers(None);
    let desk = Window::browse(&url, &Desk::default());
    desk.sign_in("Bo").click("Work");
    lose_the_answer(&desk, "claim");
    desk.click("Take next item: Q").sees("it is not known whether").sees("No connection");
    mend(&desk).click("Take next item: Q").fill("Posting", "P-");
    assert_eq!(home.column("/status"), ["in_progress", "new", "new"]);

    drop(server);
    desk.sees("No connection to Worktray").fill("Posting", "P-1");
    desk.click("Finish").sees("could not be reached").look("connection-lost");
    let _server = home.serve_browsers(None);
    until("the draft is sent", || desk.held()[0]["draft"].as_str().unwrap_or("").contains("P-1"));
    assert_eq!(desk.sees_in(".banners > *", &[]).reload().value("Posting"), "P-1");

    lose_the_answer(&desk, "complete");
    desk.click("Finish").sees("it is not known whether");
    mend(&desk);
    home.api("queue_update", json!({"queue": "Q", "changes": {"description": "News"}}));
    desk.sees("R0 is no longer open. It is now Successful.");
    assert_eq!(home.column("/status"), ["successful", "new", "new"]);
    assert_eq!(home.items()[0]["double_work"], false);

    desk.click("Queues").click("View: Q");
    for (first, second, outcome) in [("A", "A", "Added A."), ("B", "B2", "added after all")] {
        desk.click("Add item").fill("Reference", first);
        lose_the_answer(&desk, "add");
        desk.click("Add").sees("it is not known whether");
        mend(&desk).fill("Reference", second).click("Add").sees(outcome);
    }
    assert_eq!(home.column("/reference"), ["R0", "R1", "R2", "A", "B"]);
}

#[test]
fn a_held_item_follows_its_person_to_another_tab_and_to_a_tablet() {
    let (home, url) = office(9);
    let _server = home.serve_browsers(None);
    let desk = Window::browse(&url, &Desk::default());
    desk.sign_in("Bo").click("Work").click("Take next item: Q").fill("Posting", "first tab");
    until("it is kept", || desk.held()[0]["draft"].as_str().unwrap_or("").contains("first tab"));
    desk.look("desk-work").click("Review").reload().sees("1 open").has_title("Review · Worktray");

    desk.click("Work").open_tab("about:blank");
    let expiry = home.items()[0]["lease_expires"].clone();
    until("the tab behind renews it", || home.items()[0]["lease_expires"] != expiry);
    assert_eq!(desk.visit(&format!("{url}/#/work")).value("Posting"), "first tab");
    desk.fill("Posting", "second tab").other_tab();
    until("the first tab follows", || desk.value("Posting") == "second tab");

    let tablet = Window::browse(&url, &Desk { is_tablet: true, ..Desk::default() });
    assert_eq!(tablet.sign_in("Bo").value("Posting"), "second tab");
    tablet.fill("Posting", "tablet").look("tablet-work").cuts_no_button();
    tablet.click("Finish").sees("R0 is done.").look("tablet-my-work").cuts_no_button();
    tablet.click("Menu").look("tablet-menu").click("Queues").look("tablet-queues");
    tablet.click("View: Q").sees_figure("Successful", "1").look("tablet-queue").cuts_no_button();
    desk.sees_in("form", &[]).other_tab().sees_in("form", &[]);
    assert_eq!(home.column("/output/Posting"), [json!("tablet"), json!(null), json!(null)]);
    assert_eq!(home.items()[0]["double_work"], false);

    desk.click("Take next item: Q").sees("How did it end?").click("Sign out").look("sign-out");
    desk.click("Hand back and sign out").sees("Sign in to Worktray");
    desk.other_tab().sees("Sign in to Worktray");
    assert_eq!(home.column("/status"), ["successful", "new", "new"]);
}

#[test]
fn both_holders_of_a_handed_over_item_learn_what_the_other_did() {
    let (home, url) = office(600);
    let _server = home.serve_browsers(None);
    let [bo, ada] = [(); 2].map(|()| Window::browse(&url, &Desk::default()));
    ada.sign_in("Ada").click("Review").sees("Nothing needs attention");
    bo.sign_in("Bo").click("Take next item: Q").fill("Posting", "4711");
    until("it is kept", || bo.held()[0]["draft"].as_str().unwrap_or("").contains("4711"));

    home.api("item_hand_over", json!({"ids": [1], "to": "Ada"}));
    ada.sees("R0 is open for you").click("Work").sees("Bo had it open").look("handed-to-me");
    bo.sees("Ada has it now").click("Finish").sees("Your result is on record").look("handed-away");
    ada.sees("Bo has reported on this item").look("handed-and-doubled").click("Hand back");
    until("it waits for review", || home.items()[0]["status"] == "abandoned");
    ada.click("Review").click("Items").click("View: R0").sees("Handed over").look("handed-history");
    bo.sees("handed item 1 to somebody else").click("Put it away").sees_in("form", &[]);
}

#[test]
fn a_desk_that_trusts_the_workstation_works_over_tls_in_the_workstations_zone() {
    let (home, _) = office(600);
    let port = free_port();
    home.api("settings_update", json!({"network_enabled": true, "network_port": port}));
    let _server = home.serve_browsers(Some("Asia/Tokyo"));
    home.api("certificate_export", json!({"file": "authority.pem"}));
    home.api(
        "item_edit",
        json!({"id": 1, "version": home.items()[0]["version"], "deadline": "2999-06-30T20:30:00Z"}),
    );
    let url = format!("https://127.0.0.1:{port}");
    Window::browse(&url, &Desk::default()).sees("ERR_CERT_AUTHORITY_INVALID");

    let trusts = Some(home.path("authority.pem"));
    let desk =
        Window::browse(&url, &Desk { zone: Some("America/Denver"), trusts, ..Desk::default() });
    desk.sign_in("Ada").sees("Times are those of the workstation (Asia/Tokyo)");
    desk.click("View: Q").click("View: R0").sees("1 Jul 2999, 05:30:00").click("Close");
    desk.click("More actions: R0").click("Edit").click("1 Jul 2999, 05:30").click("15 July 2999");
    desk.look("other-zone").click("Use this time").click("Save").sees("Saved R0.");
    assert!(home.items()[0]["deadline"].as_str().unwrap().starts_with("2999-07-14T20:30:00"));

    desk.click("Upload Items").click("Choose file…");
    desk.pick("Choose a spreadsheet", &home.file("more.csv", "Reference\nA\n"));
    desk.click("Upload 1 item").click("Done").sees_figure("Remaining", "4");
    home.api("add", json!({"queue": "Q"}));
    desk.sees_figure("Remaining", "5");
}
