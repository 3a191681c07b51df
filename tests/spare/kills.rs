//! The workstation dies at a random moment of mixed work, and only the spare is left.
//!
//! `WORKTRAY_TEST_KILLS=200` runs that many, and then also holds the spare to its 5 seconds.

use std::collections::HashMap;
use std::sync::Mutex;
use std::thread::{scope, sleep};
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

const KILLS_PER_SITE: u64 = 4;
const SITES_AT_ONCE: u64 = 3;

/// A change that was acknowledged.
struct Told {
    sent: DateTime<Utc>,
    answered: DateTime<Utc>,
    fact: Fact,
}

#[derive(Debug)]
enum Fact {
    /// The try has this value, at a JSON pointer.
    Has(Value, &'static str, Value),
    Claimed(Value),
    Attached(Value, String),
    Uploaded(String),
}

fn note<T>(told: &Mutex<Vec<Told>>, change: impl FnOnce() -> Option<(Fact, T)>) -> Option<T> {
    let sent = Utc::now();
    let (fact, outcome) = change()?;
    told.lock().unwrap().push(Told { sent, answered: Utc::now(), fact });
    Some(outcome)
}

/// Until the server stops answering.
fn work(agent: &Agent, seed: u64, told: &Mutex<Vec<Told>>) -> Option<()> {
    let mut chance = StdRng::seed_from_u64(seed);
    let post = |operation, body| {
        let (status, reply) = agent.try_post(operation, &body)?;
        assert_eq!(status, 200, "{reply}");
        Some(reply)
    };
    loop {
        let mark = format!("{:032x}", chance.random::<u128>());
        let data = json!({"mark": mark, "text": "x".repeat(chance.random_range(0..6_000))});
        note(told, || {
            let added = post("add", json!({"queue": "Q", "data": data}))?;
            Some((Fact::Has(added["id"].clone(), "/data", data), ()))
        })?;
        let (id, lease) = note(told, || {
            let claimed = post("claim", json!({"queue": "Q"}))?;
            let id = claimed["item"]["id"].clone();
            Some((Fact::Claimed(id.clone()), (id, claimed["lease"].clone())))
        })?;
        sleep(Duration::from_millis(chance.random_range(0..150)));
        if chance.random_ratio(1, 4) {
            note(told, || {
                let file =
                    post("attach", json!({"lease": lease, "name": "scan", "content": mark}))?;
                Some((Fact::Attached(file["id"].clone(), mark.clone()), ()))
            })?;
        }
        note(told, || {
            let (operation, body, pointer) = match chance.random_ratio(1, 5) {
                true => (
                    "fail",
                    json!({"lease": lease, "exception": "business", "reason": mark}),
                    "/exception/reason",
                ),
                false => {
                    ("complete", json!({"lease": lease, "output": {"mark": mark}}), "/output/mark")
                }
            };
            post(operation, body).map(|_| (Fact::Has(id, pointer, json!(mark)), ()))
        })?;
    }
}

/// Another process writes too.
fn upload(home: &Home, reference: String, told: &Mutex<Vec<Told>>) {
    let rows =
        (0..30).fold("Reference\n".to_owned(), |text, row| format!("{text}{reference}-{row}\n"));
    home.file("rows.csv", rows);
    note(told, || {
        home.run(&["import", "Q", "rows.csv"]).succeeded();
        Some((Fact::Uploaded(format!("{reference}-29")), ()))
    });
}

/// Gives how long before the kill the oldest change that was lost had been acknowledged.
fn kill_and_recover(home: &Home, key: &str, token: &str, seed: u64, longest_ms: u64) -> TimeDelta {
    let (mut chance, told) = (StdRng::seed_from_u64(seed), Mutex::new(Vec::new()));
    let server = home.serve();
    let agent = server.agent(token);
    let killed = scope(|threads| {
        for client in 0..4 {
            let (agent, told) = (&agent, &told);
            threads.spawn(move || work(agent, seed * 10 + client, told));
        }
        threads.spawn(|| upload(home, format!("U{seed}"), &told));
        sleep(Duration::from_millis(chance.random_range(0..longest_ms)));
        drop(server);
        Utc::now()
    });
    std::fs::remove_dir_all(home.path("data")).unwrap();
    let recovered = home.recover(home, key, &["--json"]).succeeded().json();
    let until: DateTime<Utc> = serde_json::from_value(recovered["complete_until"].clone()).unwrap();
    assert_eq!(
        [&recovered["has_lost_segments"], &recovered["missing_attachments"]],
        [&json!(false), &json!(0)]
    );
    home.run(&["check"]).succeeded();

    let server = home.serve();
    let items: HashMap<_, _> = home.items().into_iter().map(|it| (it["id"].clone(), it)).collect();
    let agent = server.agent(token);
    let holds = |told: &Told| match &told.fact {
        Fact::Has(id, pointer, value) => {
            items.get(id).and_then(|it| it.pointer(pointer)) == Some(value)
        }
        Fact::Claimed(id) => items.get(id).is_some_and(|item| item["status"] != "new"),
        Fact::Uploaded(reference) => items.values().any(|item| item["reference"] == *reference),
        Fact::Attached(id, content) => {
            agent.try_post("attachment_get", &json!({"id": id})).unwrap().1["content"] == *content
        }
    };
    let (kept, lost): (Vec<_>, Vec<_>) = told.into_inner().unwrap().into_iter().partition(holds);
    let oldest_lost = lost.iter().min_by_key(|told| told.answered);
    if let Some(Told { answered, fact, .. }) = oldest_lost {
        assert!(*answered >= until, "seed {seed}: {fact:?} is older than {until}");
        let is_one_moment = kept.iter().all(|kept| kept.sent < *answered);
        assert!(is_one_moment, "seed {seed}: {fact:?} is lost, and something after it is not");
    }
    home.api("restore_dismiss", json!({}));
    // The next kill must not take the release with it.
    home.wait_for_spare();
    oldest_lost.map_or(TimeDelta::zero(), |lost| killed - lost.answered)
}

#[test]
fn after_a_kill_the_spare_gives_the_store_as_it_was_at_one_moment() {
    let asked = std::env::var("WORKTRAY_TEST_KILLS").ok().map(|it| it.parse::<u64>().unwrap());
    let (kills, longest_ms) = asked.map_or((KILLS_PER_SITE, 2_500), |kills| (kills, 8_000));
    let losses = Mutex::new(Vec::new());
    let site = |number: u64| {
        let home = Home::with(json!({}));
        let (token, key) = (home.token("robot", "worker", &[]), home.set_spare());
        for seed in number * KILLS_PER_SITE..(number + 1) * KILLS_PER_SITE {
            let loss = kill_and_recover(&home, &key, &token, seed, longest_ms);
            losses.lock().unwrap().push(loss);
        }
    };
    scope(|threads| {
        for first in 0..SITES_AT_ONCE {
            let numbers = (first..kills.div_ceil(KILLS_PER_SITE)).step_by(SITES_AT_ONCE as usize);
            threads.spawn(|| numbers.for_each(&site));
        }
    });
    let losses = losses.into_inner().unwrap();
    let longest = losses.iter().max().unwrap().num_milliseconds();
    println!("{} kills. The oldest change that was lost was {longest} ms old.", losses.len());
    assert!(asked.is_none() || longest <= 5_000);
}
