//! The calendar and what goes by it. Times are the workstation's, so these hold in any zone.

mod calendar;
mod deadlines;
mod schedules;
mod trials;

use chrono::{Local, NaiveDateTime, TimeZone};
use serde_json::{Value, json};
use worktray_engine::*;

use crate::support::*;

/// Such as "22 16:00", in January 2027. The 22nd is a Friday.
fn at(day_and_time: &str) -> Timestamp {
    let shown = NaiveDateTime::parse_from_str(&format!("2027-01-{day_and_time}"), "%F %R").unwrap();
    Local.from_local_datetime(&shown).unwrap().into()
}

fn go_to(store: &Store, day_and_time: &str) {
    store.pass((at(day_and_time).0 - store.after(0).0) / 1_000);
}

async fn queue(store: &Store) -> Queue {
    read_op!(store, queue_get, {"queue": "Q"}).unwrap()
}

async fn open_alerts(store: &Store) -> Vec<AlertKind> {
    store.engine.review_alerts().await.unwrap();
    let alerts = store.engine.read(&store.actor).await.unwrap().alerts().await.unwrap().alerts;
    alerts.iter().filter(|alert| alert.cleared.is_none()).map(|alert| alert.kind).collect()
}

fn program() -> Value {
    json!({"name": "P", "target": {"kind": "program", "command": "true"}})
}

/// What the runner does each time round.
async fn start_runs(store: &Store) -> Vec<Started> {
    let start = async |tx: &mut Tx| {
        let mut started = Vec::new();
        for queue in tx.queues_with_work_to_run().await? {
            started.extend(tx.start_runs(queue, true).await?);
        }
        Ok(started)
    };
    store.engine.write(&Actor::worktray(), start).await.unwrap()
}

async fn end_run(store: &Store, run: &Started) {
    let (id, ending) =
        (run.id, Ending { outcome: String::new(), log: None, conduct: Conduct::Sound });
    store.engine.write(&store.actor, async move |tx| tx.end_run(id, ending).await).await.unwrap();
}

#[tokio::test]
async fn a_robot_that_took_an_erased_case_leaves_no_log_when_it_ends_later() {
    let store = Store::with(json!({})).await;
    store.try_add(json!({"queue": "Q"})).await.unwrap();
    write_op!(store, process_create, program()).unwrap();
    let how = json!({"kind": "start_robots", "minimum": 1, "items_per_robot": 1, "maximum": 1});
    write_op!(store, trigger_set, {"queue": "Q", "process": "P", "how": how}).unwrap();
    let robot = &start_runs(&store).await[0];
    let request = Erase {
        id: claim_as(&store, robot).await.item.unwrap().id,
        reason: "Asked".into(),
        version: None,
    };
    store.engine.erase_case(&store.actor, request, |_| Box::new(|_| None)).await.unwrap();
    let (id, log) = (robot.id, Some("Quux".into()));
    let ending = Ending { outcome: "Quux".into(), log, conduct: Conduct::Sound };
    store.engine.write(&store.actor, async move |tx| tx.end_run(id, ending).await).await.unwrap();
    let runs = store.engine.read(&store.actor).await.unwrap().runs().await.unwrap();
    assert!(runs.runs.len() == 1 && !format!("{runs:?}").contains("Quux"), "{runs:?}");
}

/// Completes a run's item, and ends the run.
async fn finish(store: &Store, run: &Started) {
    let Job::Item { lease, .. } = &run.job else { panic!("it is a robot") };
    let request = Complete { lease: lease.clone(), ..Complete::default() };
    store.engine.write(&run.actor, async |tx| tx.complete(request).await?).await.unwrap();
    end_run(store, run).await;
}

async fn claim_as(store: &Store, robot: &Started) -> Claimed {
    let claim = Claim { queue: "Q".into(), ..Claim::default() };
    store.engine.claim(&robot.actor, &claim, || false).await.unwrap()
}
