//! Keeping the workstation from sleeping while items are being worked.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use worktray_engine::{Actor, Engine};

/// Bridges the gaps between one item and the next.
const LINGER: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_secs(5);

/// Runs until it is dropped. `refusal` says why the system would not stay awake, when last asked.
pub async fn stay_awake_for_work(engine: Engine, refusal: watch::Sender<Option<String>>) {
    let (working, activity) = mpsc::channel();
    // Windows ties the request to the thread that made it.
    std::thread::spawn(move || {
        while activity.recv().is_ok() {
            // Linux desktops suspend an idle computer themselves, and heed only the second.
            let held = [Some(hold(false)), cfg!(target_os = "linux").then(|| hold(true))];
            let why = held.iter().flatten().find_map(|it| it.as_ref().err().cloned());
            let (is_held, asked) = (why.is_none(), Instant::now());
            refusal.send_if_modified(|told| std::mem::replace(told, why.clone()) != why);
            while activity.recv_timeout(LINGER).is_ok() && (is_held || asked.elapsed() < LINGER) {}
        }
    });
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let is_working =
            async { engine.read_briefly(&Actor::worktray()).await?.is_being_worked().await };
        if is_working.await == Ok(true) {
            let _ = working.send(());
        }
    }
}

fn hold(against_any_sleep: bool) -> Result<keepawake::KeepAwake, String> {
    keepawake::Builder::default()
        .idle(!against_any_sleep)
        .sleep(against_any_sleep)
        .app_name("Worktray")
        .reason("Items are being worked")
        .create()
        .map_err(|error| {
            format!("This computer may fall asleep while items are being worked. Turn sleep off in its power settings. ({error})")
        })
}
