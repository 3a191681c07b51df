use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rand_distr::{Distribution, LogNormal};
use worktray_engine::*;
use worktray_reports::{Estimate, Forecast, forecast};

use crate::{Store, time};

const START: &str = "2027-03-01T08:00:00Z";

async fn forecast_of(store: &Store) -> Forecast {
    forecast(&store.view().await.forecast_input("Q").await.unwrap())
}

async fn estimate(store: &Store) -> Estimate {
    let Forecast::Estimate(estimate) = forecast_of(store).await else { panic!() };
    estimate
}

/// One agent, who has just done ten items of a minute each.
async fn with_history(mode: Mode) -> Store {
    let store = Store::at(START, QueueSettings { mode, ..QueueSettings::default() }).await;
    store.add(vec![Add::default(); 10]).await;
    for tries in 0..10 {
        assert_eq!(forecast_of(&store).await, Forecast::TooLittleHistory { tries, needed: 10 });
        let lease = store.claim("robot").await.unwrap();
        store.set_clock(store.now().plus_seconds(60));
        store.end(lease, None).await;
    }
    assert_eq!(forecast_of(&store).await, Forecast::NothingWaiting);
    store
}

#[tokio::test]
async fn misses_follow_the_real_order_of_claims() {
    for (mode, will_miss, agents_needed) in
        [(Mode::Fifo, 2, 2), (Mode::Lifo, 6, 3), (Mode::Random, 4, 3)]
    {
        let store = with_history(mode).await;
        let due = Add { deadline: Some(store.now().plus_seconds(240)), ..Add::default() };
        store.add([vec![due; 6], vec![Add::default(); 6]].concat()).await;
        let estimate = estimate(&store).await;
        assert_eq!(
            (estimate.will_miss, estimate.agents_needed),
            (will_miss, agents_needed),
            "{mode:?}"
        );
        assert_eq!(estimate.done_at, store.now().plus_seconds(12 * 60));
    }
}

#[tokio::test]
async fn a_postponement_counts_however_far_ahead_and_an_idle_queue_gives_no_number() {
    let store = with_history(Mode::Fifo).await;
    let in_a_week = store.now().plus_seconds(7 * 86_400);
    store
        .add(vec![Add { postpone: Some(in_a_week), deadline: Some(in_a_week), ..Add::default() }])
        .await;
    let estimate = estimate(&store).await;
    assert_eq!(
        (estimate.done_at, estimate.will_miss, estimate.beyond_saving),
        (in_a_week.plus_seconds(60), 1, 1)
    );
    store.set_clock(store.now().plus_seconds(3_600));
    assert_eq!(forecast_of(&store).await, Forecast::NoActiveAgent);
}

/// In January 2027, by the workstation's clock. The 22nd is a Friday.
fn local(day: u32, hour: u32, minute: u32) -> Timestamp {
    chrono::TimeZone::with_ymd_and_hms(&chrono::Local, 2027, 1, day, hour, minute, 0)
        .unwrap()
        .into()
}

#[tokio::test]
async fn people_go_home_at_closing_time_and_robots_do_not() {
    for (is_interactive, on_friday, on_saturday) in
        [(true, local(25, 9, 20), Some(local(25, 9, 30))), (false, local(22, 17, 20), None)]
    {
        let store = Store::at(START, QueueSettings::default()).await;
        store.set_clock(local(22, 16, 40));
        let due = Add { deadline: Some(local(23, 12, 0)), ..Add::default() };
        store.add(vec![due; 40]).await;
        for _ in 0..10 {
            let claim = Claim { queue: "Q".into(), ..Claim::default() };
            let ada = Actor { is_interactive, ..Actor::named("Ada") };
            let lease = store.engine.claim(&ada, &claim, || false).await.unwrap().lease;
            store.set_clock(store.now().plus_seconds(60));
            store.end(lease.unwrap(), None).await;
        }
        let Estimate { done_at, will_miss, .. } = estimate(&store).await;
        assert_eq!((done_at, will_miss), (on_friday, if is_interactive { 20 } else { 0 }));
        store.set_clock(local(23, 10, 0));
        match forecast_of(&store).await {
            Forecast::Estimate(estimate) => assert_eq!(Some(estimate.done_at), on_saturday),
            other => assert_eq!((other, on_saturday), (Forecast::NoActiveAgent, None)),
        }
    }
}

#[tokio::test]
async fn an_item_that_its_deadline_will_stop_takes_no_time() {
    let store = with_history(Mode::Fifo).await;
    let changes =
        parse_request(r#"{"queue": "Q", "changes": {"stop_at_deadline": true}}"#).unwrap();
    store.engine.queue_update(&Actor::worktray(), changes).await.unwrap();
    let due = Add { deadline: Some(store.now().plus_seconds(90)), ..Add::default() };
    store.add([vec![due; 6], vec![Add::default()]].concat()).await;
    let Estimate { done_at, will_miss, .. } = estimate(&store).await;
    assert_eq!((done_at, will_miss), (store.now().plus_seconds(3 * 60), 5));
}

/// 500 items and three agents, played out try by try. Returns the forecast of the remaining time
/// at 20% done, over the time that really remained.
///
/// Handling times are log-normal with a median of a minute and σ = 0.5. Of the tries, 5% end in an
/// application exception, which is retried up to twice. A tenth of the
/// items arrive postponed, by up to three hours of a run that takes about three and a quarter.
fn forecast_over_actual(seed: u64) -> f64 {
    let mut random = StdRng::seed_from_u64(seed);
    let handling = LogNormal::new(60_000_f64.ln(), 0.5).unwrap();
    let start = time(START);
    let mut backlog: Vec<_> = (0..500)
        .map(|arrival| {
            let postpone =
                random.random_bool(0.1).then(|| start.plus_seconds(random.random_range(0..10_800)));
            BacklogItem {
                priority: Priority::Normal,
                arrival,
                deadline: None,
                postpone,
                retry_number: 0,
                is_waived: false,
                started: None,
                agent: None,
            }
        })
        .collect();
    let (mut recent, mut predicted, mut now) = (Vec::new(), None, start);
    let mut next_turn = [start; 3];
    while !backlog.is_empty() {
        let turn = (0..3).min_by_key(|agent| next_turn[*agent]).unwrap();
        let agent = format!("robot {turn}");
        now = next_turn[turn];
        if let Some(index) = backlog.iter().position(|item| item.agent.as_ref() == Some(&agent)) {
            let item = backlog.remove(index);
            let application_exception = random.random_bool(0.05);
            let (ready, started) = (item.postpone.unwrap_or(start), item.started.unwrap());
            recent.push(RecentTry {
                agent: agent.clone(),
                agent_seen: None,
                ready,
                started,
                ended: now,
                application_exception,
            });
            if application_exception && item.retry_number < 2 {
                let arrival = 500 + recent.len() as i64;
                backlog.push(BacklogItem {
                    arrival,
                    retry_number: item.retry_number + 1,
                    started: None,
                    agent: None,
                    ..item
                });
            }
        }
        next_turn[turn] = match backlog
            .iter_mut()
            .find(|item| item.agent.is_none() && item.postpone <= Some(now))
        {
            None => now.plus_seconds(1),
            Some(item) => {
                (item.agent, item.started) = (Some(agent), Some(now));
                Timestamp(now.0 + handling.sample(&mut random) as i64)
            }
        };
        if backlog.len() == 400 && predicted.is_none() {
            let settings = QueueSettings { max_retries: 2, ..QueueSettings::default() };
            let input = ForecastInput {
                now,
                settings,
                paused: false,
                runs_at_once: 0,
                hours: None,
                backlog: backlog.clone(),
                recent: recent.clone(),
            };
            let Forecast::Estimate(estimate) = forecast(&input) else { panic!() };
            predicted = Some((now, estimate.done_at));
        }
    }
    let (asked, done_at) = predicted.unwrap();
    (done_at.0 - asked.0) as f64 / (now.0 - asked.0) as f64
}

#[test]
fn at_a_fifth_done_the_remaining_time_is_within_a_tenth_in_nine_runs_of_ten() {
    const RUNS: u64 = 1_000;
    let within =
        (0..RUNS).filter(|seed| (forecast_over_actual(*seed) - 1.0).abs() <= 0.1).count() as u64;
    println!("{within} of {RUNS} forecasts were within 10%");
    assert!(within * 10 >= RUNS * 9, "{within} of {RUNS}");
}
