//! Triggers that keep hours, and processes that run on a schedule.

use super::*;

#[tokio::test]
async fn outside_its_hours_a_trigger_starts_nothing_and_raises_no_alert() {
    let store = Store::with(json!({})).await;
    write_op!(store, process_create, program()).unwrap();
    let how = json!({"kind": "per_item", "at_once": 1});
    let half = write_op!(store, trigger_set, {"queue": "Q", "process": "P", "how": how, "hours": {"from": "07:00"}});
    assert_eq!(half.unwrap_err().code, Code::Invalid);
    write_op!(store, trigger_set, {"queue": "Q", "process": "P", "how": how, "hours": {}}).unwrap();
    write_op!(store, add_bulk, {"queue": "Q", "items": vec![json!({}); 4]}).unwrap();
    go_to(&store, "22 16:59");
    let running = start_runs(&store).await;
    go_to(&store, "22 17:00");
    finish(&store, &running[0]).await;
    assert_eq!(start_runs(&store).await.len(), 0);
    assert_eq!(queue(&store).await.trigger.unwrap().opens, Some(at("25 09:00")));
    assert_eq!(open_alerts(&store).await, []);

    let how = json!({"kind": "start_robots", "minimum": 1, "items_per_robot": 1, "maximum": 1});
    let nights = json!({"days": ["saturday"], "from": "22:00", "until": "06:00"});
    write_op!(store, trigger_set, {"queue": "Q", "process": "P", "how": how, "hours": nights})
        .unwrap();
    assert_eq!(start_runs(&store).await.len(), 0);
    go_to(&store, "24 05:59");
    let robot = &start_runs(&store).await[0];
    assert!(claim_as(&store, robot).await.item.is_some());
    go_to(&store, "24 06:00");
    let last = claim_as(&store, robot).await;
    assert!(last.item.is_none() && last.is_last);
}

/// Set on Thursday the 21st at noon, for working days at 07:00.
async fn scheduled() -> Store {
    let store = Store::empty().await;
    go_to(&store, "21 12:00");
    write_op!(store, process_create, program()).unwrap();
    write_op!(store, schedule_set, {"process": "P", "times": ["07:00"], "data": {"n": 1}}).unwrap();
    store
}

async fn add_due(engine: &Engine) {
    if engine.read(&Actor::worktray()).await.unwrap().has_scheduled_runs_due().await.unwrap() {
        engine.write(&Actor::worktray(), async |tx| tx.add_scheduled_runs().await).await.unwrap();
    }
}

/// Carries out what is due then, and gives the references.
async fn runs_at(store: &Store, time: &str) -> Vec<String> {
    go_to(store, time);
    add_due(&store.engine).await;
    let mut references = Vec::new();
    for run in start_runs(store).await {
        let Job::Item { item, .. } = &run.job else { panic!("it is a robot") };
        references.extend(item.reference.clone());
        finish(store, &run).await;
    }
    references
}

async fn schedule(store: &Store) -> Schedule {
    let listed = store.engine.read(&store.actor).await.unwrap().processes().await.unwrap();
    listed.processes.into_iter().next().unwrap().schedule.unwrap()
}

const NONE: [&str; 0] = [];

#[tokio::test]
async fn each_time_has_one_run_with_two_processes_and_a_clock_that_goes_back() {
    let store = scheduled().await;
    assert_eq!(schedule(&store).await.next, Some(at("22 07:00")));
    assert_eq!(runs_at(&store, "22 06:59").await, NONE);
    go_to(&store, "22 07:00");
    let other = open(store.engine.folder(), &store.world).await;
    tokio::join!(add_due(&store.engine), add_due(&other));
    assert_eq!(runs_at(&store, "22 07:00").await, ["Scheduled for 22 Jan 2027, 07:00"]);
    for time in ["22 06:00", "22 07:00", "23 07:00", "24 07:00"] {
        assert_eq!(runs_at(&store, time).await, NONE, "{time}");
    }
    let after = schedule(&store).await;
    assert_eq!((after.next, after.note), (Some(at("25 07:00")), None));

    // A clock that was a year ahead does not silence it for a year.
    store.pass(365 * 86_400);
    add_due(&store.engine).await;
    assert_eq!(runs_at(&store, "24 12:00").await.len(), 1);
    assert_eq!(runs_at(&store, "25 07:00").await, ["Scheduled for 25 Jan 2027, 07:00"]);
}

#[tokio::test]
async fn missed_runs_are_made_up_once_and_none_piles_up_behind_another() {
    let store = scheduled().await;
    assert_eq!(runs_at(&store, "26 10:00").await, ["Made up for 22 Jan 2027, 07:00"]);
    assert_eq!(runs_at(&store, "26 10:01").await, NONE);
    let note = "Made up for the runs since 22 Jan 2027, 07:00, missed while Worktray was off.";
    assert_eq!(schedule(&store).await.note.as_deref(), Some(note));

    write_op!(store, queue_pause, {"queue": "Standard"}).unwrap();
    for time in ["27 07:00", "28 07:00"] {
        assert_eq!(runs_at(&store, time).await, NONE);
    }
    let note = "Left out the run of 28 Jan 2027, 07:00. The one before it had not ended.";
    assert_eq!(schedule(&store).await.note.as_deref(), Some(note));
    assert_eq!(read_op!(store, audit_list, {}).unwrap().events[0].reason.as_deref(), Some(note));
    write_op!(store, queue_resume, {"queue": "Standard"}).unwrap();
    assert_eq!(runs_at(&store, "28 08:00").await, ["Scheduled for 27 Jan 2027, 07:00"]);
    assert_eq!(runs_at(&store, "29 07:00").await.len(), 1);
    assert_eq!(schedule(&store).await.note, None);
}

#[tokio::test]
async fn a_change_of_schedule_or_calendar_loses_no_run_and_invents_none() {
    let store = scheduled().await;
    go_to(&store, "22 07:00");
    write_op!(store, schedule_set, {"process": "P", "times": ["06:00", "07:00"], "data": {"n": 1}})
        .unwrap();
    assert_eq!(runs_at(&store, "22 07:01").await, ["Scheduled for 22 Jan 2027, 07:00"]);
    go_to(&store, "23 06:30");
    write_op!(store, calendar_set, {"days": ["saturday", "monday"], "holidays": [{"date": "2027-01-25"}]}).unwrap();
    assert_eq!(runs_at(&store, "23 06:31").await, NONE);
    assert_eq!(runs_at(&store, "23 07:00").await.len(), 1);
    assert_eq!(schedule(&store).await.next, Some(at("30 06:00")));

    let mut stricter = program();
    stricter["parameters"] = json!({"required": ["month"]});
    let refused = write_op!(store, process_update, {"process": "P", "definition": stricter});
    assert_eq!(refused.unwrap_err().field.as_deref(), Some("parameters"));
    write_op!(store, process_delete, {"name": "P"}).unwrap();
    assert_eq!(
        write_op!(store, process_create, program()).map(|it| it.schedule.is_some()),
        Ok(false)
    );
    assert_eq!(runs_at(&store, "30 06:00").await, NONE);
}

#[tokio::test]
async fn a_restored_backup_repeats_no_run() {
    // A restore goes by the real clock.
    let store = Store::empty().await;
    store.pass((SystemClock.now().0 - store.after(0).0) / 1_000 - 10 * 86_400);
    write_op!(store, process_create, program()).unwrap();
    write_op!(store, schedule_set, {"process": "P", "times": ["07:00"]}).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (file, home) = (folder.path().join("copy.db"), folder.path().join("home"));
    long_op!(store, backup, {"file": file}).unwrap();
    store.pass(10 * 86_400 - 1);
    restore(&home, &file, &store.actor, || false).await.unwrap();
    let restored = open(&home, &store.world).await;
    restored.write(&store.actor, async |tx| tx.dismiss_restored().await).await.unwrap();
    for (engine, is_due) in [(&store.engine, true), (&restored, false)] {
        assert_eq!(
            engine.read(&store.actor).await.unwrap().has_scheduled_runs_due().await,
            Ok(is_due)
        );
    }
}
