use chrono_tz::{America::Santiago, Asia::Kolkata, Europe::Berlin};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use worktray_engine::ExceptionKind::{Application, Business};
use worktray_engine::*;
use worktray_reports::{Chart, ChartStyle, Period, ReportRow, Series};

use crate::{Store, time};

#[test]
fn days_are_cut_at_local_midnight_also_when_the_clocks_change() {
    let hours = |edges: Vec<Timestamp>| {
        edges.windows(2).map(|pair| (pair[1].0 - pair[0].0) / 3_600_000).collect::<Vec<_>>()
    };
    let spring = Period::Week.edges(time("2027-03-29T00:30:00+02:00"), &Berlin);
    assert_eq!(spring[6], time("2027-03-29T00:00:00+02:00"));
    assert_eq!(hours(spring), [24, 24, 24, 24, 24, 23, 24]);
    assert_eq!(hours(Period::Week.edges(time("2027-10-31T12:00:00+01:00"), &Berlin))[6], 25);
    // Santiago has no midnight on this day.
    assert_eq!(
        Period::Week.edges(time("2024-09-08T12:00:00-03:00"), &Santiago)[6],
        time("2024-09-08T01:00:00-03:00")
    );
    assert_eq!(
        Period::Day.edges(time("2027-01-01T10:10:10+05:30"), &Kolkata)[23],
        time("2027-01-01T10:00:00+05:30")
    );
}

#[tokio::test]
async fn points_and_averages_equal_a_direct_count_of_the_rows_in_every_period() {
    let store = Store::at(
        "2027-02-20T09:00:00Z",
        QueueSettings { max_retries: 1, ..QueueSettings::default() },
    )
    .await;
    let mut random = StdRng::seed_from_u64(3);
    store.add(vec![Add::default(); 400]).await;
    for step in 0..400 {
        // Ever denser, so that the last hour has several tries too.
        store.set_clock(Timestamp(
            store.now().0 + random.random_range(0..=(400 - step) * (400 - step) * 330),
        ));
        let lease = store.claim("robot").await.unwrap();
        store.set_clock(Timestamp(store.now().0 + random.random_range(1..90_000)));
        store
            .end(lease, [None, None, Some(Application), Some(Business)][random.random_range(0..4)])
            .await;
    }
    let mut view = store.view().await;
    let rows = view
        .item_list(ItemQuery { limit: Some(1_000), ..ItemQuery::default() })
        .await
        .unwrap()
        .items;
    let ended = |from, to, kind| -> Vec<i64> {
        let within = rows.iter().filter(|row| row.ended >= Some(from) && row.ended < Some(to));
        within
            .filter(|row| row.exception.as_ref().map(|e| e.kind) == kind)
            .map(|row| row.ended.unwrap().0 - row.started.unwrap().0)
            .collect()
    };
    let kinds = [None, Some(Application), Some(Business)];

    for (period, buckets) in
        [(Period::Hour, 60), (Period::Day, 24), (Period::Week, 7), (Period::Month, 30)]
    {
        let edges = period.edges(store.now(), &Berlin);
        let chart = Chart::of(&view.stretches(Some("Q"), &edges).await.unwrap());
        assert_eq!(chart.points.len(), buckets);
        for point in &chart.points {
            let counts = kinds.map(|kind| ended(point.at, point.until, kind).len() as i64);
            assert_eq!(
                ([point.successful, point.app_exceptions, point.biz_exceptions], point.total),
                (counts, counts.iter().sum())
            );
        }
        let means = kinds
            .map(|kind| ended(edges[0], edges[buckets], kind))
            .map(|all| Some(all.iter().sum::<i64>() as f64 / 1e3 / all.len() as f64));
        assert_eq!(
            [
                chart.average_successful_seconds,
                chart.average_app_exception_seconds,
                chart.average_biz_exception_seconds
            ],
            means
        );

        let health = view.health(Some("Q"), edges[0]).await.unwrap();
        let mut all = kinds.map(|kind| ended(edges[0], edges[buckets], kind)).concat();
        all.sort();
        assert_eq!(health.handling.unwrap().median_seconds, all[(all.len() - 1) / 2] as f64 / 1e3);
        assert_eq!(health.agents[0].tries, all.len() as i64);
        let [saved] = &health.analytics[..] else { panic!() };
        assert_eq!(saved.total, 2.5 * ended(edges[0], edges[buckets], None).len() as f64);
    }
}

#[tokio::test]
async fn a_drawing_leaves_out_hidden_series_and_keeps_its_title_as_text() {
    let store = Store::at("2027-02-20T09:00:00Z", QueueSettings::default()).await;
    let edges = Period::Week.edges(store.now(), &Berlin);
    let chart = Chart::of(&store.view().await.stretches(Some("Q"), &edges).await.unwrap());
    let style = ChartStyle { hidden: Some(vec![Series::AppExceptions]), ..ChartStyle::default() };
    let drawing = chart.draw(Period::Week, &Berlin, &style, Some("<script>&")).unwrap();
    let drawn: Vec<_> =
        drawing.colours.iter().map(|colour| drawing.svg.to_lowercase().contains(colour)).collect();
    assert_eq!((drawn, drawing.xs.len()), (vec![true, false, true, true, true], 7));
    assert!(drawing.svg.contains("&lt;script&gt;&amp;") && drawing.svg.contains("Sat 20 Feb"));
}

#[tokio::test]
async fn a_report_counts_items_and_a_later_correction_counts_on_its_own_day() {
    let store = Store::at(
        "2027-03-01T09:00:00Z",
        QueueSettings { max_retries: 2, sla_minutes: Some(60), ..QueueSettings::default() },
    )
    .await;
    store.add(vec![Add::default()]).await;
    for exception in [Some(Application), Some(Application), None] {
        store.end(store.claim("robot").await.unwrap(), exception).await;
    }
    store.add(vec![Add::default(); 3]).await;
    let failed = store.end(store.claim("robot").await.unwrap(), Some(Business)).await.id;
    store.set_clock(time("2027-03-02T09:00:00Z"));
    let (actor, note) = (Actor::worktray(), "phoned".into());
    store
        .engine
        .item_done_by_hand(&actor, DoneByHand { ids: vec![failed], note, ..DoneByHand::default() })
        .await
        .unwrap();
    let remove = Remove { ids: vec![1, failed + 1], reason: "tidy".into(), ..Remove::default() };
    store.engine.item_remove(&actor, remove).await.unwrap();

    let days = [1, 2, 3, 4, 5].map(|day| time(&format!("2027-03-0{day}T00:00:00Z")));
    let report = async |day: usize| {
        let rows = store.view().await.period(None, days[day], days[day + 1]).await.unwrap();
        rows.into_iter()
            .map(|(queue, stretch)| ReportRow::of(queue, &stretch).cells().join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(report(0).await, ["Q 0 4 0 1 1 0 2 1 0 100.0 0 2"]);
    assert_eq!(report(1).await, ["Q 2 0 1 1 0 1 1 0 1 0.0 0 1"]);

    // Neither deleting the queue, nor erasing it, nor a new one of its name changes those days.
    store.set_clock(time("2027-03-03T09:00:00Z"));
    let replace = async |tx: &mut Tx| {
        tx.queue_delete(QueueName { queue: "Q".into() }).await?;
        tx.queue_create(QueueSettings { name: "Q".into(), ..QueueSettings::default() }).await
    };
    store.engine.write(&actor, replace).await.unwrap();
    store.engine.erase_queue(&actor, QueueId { id: 1 }).await.unwrap();
    assert_eq!(report(0).await, ["Q (deleted) 0 4 0 1 1 0 2 1 0 100.0 0 2"]);
    assert_eq!(report(1).await, ["Q (deleted) 2 0 1 1 0 1 1 0 1 0.0 0 1"]);
    assert_eq!(report(2).await, ["Q (deleted) 1 0 0 0 0 1 0 0 0  0 0", "Q 0 0 0 0 0 0 0 0 0  0 0"]);
    assert_eq!(report(3).await, ["Q 0 0 0 0 0 0 0 0 0  0 0"]);
    assert_eq!(store.view().await.check().await.unwrap().faults, [""; 0]);
}

#[tokio::test]
async fn every_point_opens_exactly_the_rows_that_it_counts() {
    let store = Store::at("2027-03-01T09:00:00Z", QueueSettings::default()).await;
    let actor = Actor::worktray();
    let queue = store.engine.write(&actor, async |tx| tx.sample_create().await).await.unwrap();
    let name = queue.settings.name;
    for _ in 0..3 {
        let claim = Claim { queue: name.clone(), ..Claim::default() };
        store.engine.claim(&actor, &claim, || false).await.unwrap();
    }
    store.set_clock(time("2027-03-02T09:00:00Z"));
    let broken = ItemQuery { needs_attention: Some(true), ..ItemQuery::default() };
    let ids = store.view().await.item_select(broken).await.unwrap().ids.split_off(2);
    let output = Some(Json::parse(r#"{"Posting": "P-1"}"#).unwrap());
    let by_hand = DoneByHand { ids, note: "phoned".into(), output, ..DoneByHand::default() };
    assert!(store.engine.item_done_by_hand(&actor, by_hand).await.unwrap().changed >= 3);

    let mut view = store.view().await;
    let edges = Period::Month.edges(store.now(), &Berlin);
    let points = Chart::of(&view.stretches(Some(&name), &edges).await.unwrap()).points;
    assert_eq!(points.iter().map(|point| point.abandoned).sum::<i64>(), 3);
    for point in points {
        let opened = ItemQuery {
            queue: Some(name.clone()),
            ended_from: Some(point.at),
            ended_to: Some(point.until),
            ..ItemQuery::default()
        };
        assert_eq!(view.count(&opened).await.unwrap(), point.total, "{point:?}");
    }
}
