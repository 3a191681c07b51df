//! Random work against the real store, compared after each step with a list in memory. Besides
//! order, leases, retries, owners and hand-overs, it holds the store to four statements:
//!
//! - A case says how it really stands.
//! - A stopped case stops everywhere.
//! - Erased data is gone.
//! - The books balance.

mod approvals;
mod cases;
mod interventions;
mod report;
mod rules;

use std::sync::atomic::Ordering::SeqCst;
use worktray_engine::{FigureName, Item, Place, Stop};

use rand::prelude::*;
use serde_json::json;
use worktray_engine::Status::*;
use worktray_engine::{Actor, Mode, Movements, Priority, QueueSettings, Timestamp, UploadId};

use crate::support::*;
use rules::{LEASE, Rules, Try};

const NAMES: [&str; 2] = ["Q", "R"];
const MODES: [Mode; 3] = [Mode::Fifo, Mode::Lifo, Mode::Random];

type ClosedFigures = (Movements, i64, String);

struct Model {
    store: Store,
    rules: Rules,
    random: StdRng,
    /// A robot, and two people.
    workers: [Actor; 3],
    /// Periods from the start, each with its figures as they were first read.
    closed: Vec<(Timestamp, Option<ClosedFigures>)>,
}

impl Model {
    fn now(&self) -> Timestamp {
        self.store.after(0)
    }

    fn some_time(&mut self) -> Option<Timestamp> {
        self.random.random_bool(0.3).then(|| self.store.after(self.random.random_range(-2..6) * 20))
    }

    fn some_priority(&mut self) -> Priority {
        *[Priority::High, Priority::Normal, Priority::Normal, Priority::Low]
            .choose(&mut self.random)
            .unwrap()
    }

    fn some_reference(&mut self) -> String {
        self.random.random_range(0..50).to_string()
    }

    fn some_try(&mut self, suits: impl Fn(&Try) -> bool) -> Option<(usize, Try)> {
        let tries = self.rules.tries.iter().cloned().enumerate();
        tries.filter(|(_, t)| !t.purged && suits(t)).choose(&mut self.random)
    }

    async fn step(&mut self) {
        let queue = usize::from(self.random.random_bool(0.25));
        self.store.actor = self.workers[0].clone();
        match self.random.random_range(0..225) {
            0..36 => self.add(queue).await,
            36..40 => self.upload(queue).await,
            40..90 => self.claim(queue).await,
            90..120 => self.report(true).await,
            120..132 => self.report(false).await,
            132..144 => {
                let seconds = self.random.random_range(1..9) * 10;
                self.pass(seconds);
            }
            144..147 => {
                let mode = *MODES.choose(&mut self.random).unwrap();
                self.rules.queues[queue].mode = mode;
                long_op!(self.store, queue_update, {"queue": NAMES[queue], "changes": {"mode": mode}}).unwrap();
            }
            147..153 => {
                self.rules.paused[queue] = self.random.random_bool(0.25);
                match self.rules.paused[queue] {
                    true => write_op!(self.store, queue_pause, {"queue": NAMES[queue]}).unwrap(),
                    false => write_op!(self.store, queue_resume, {"queue": NAMES[queue]}).unwrap(),
                };
            }
            153..156 => self.withdraw().await,
            156..158 => {
                self.pass(86_401);
                while self.store.engine.purge_step().await.unwrap() {}
                self.rules.purge();
            }
            158..168 => self.assign().await,
            168..178 => self.hand_over().await,
            178..186 => self.correct().await,
            186..189 => self.erase().await,
            _ => self.intervene().await,
        }
    }

    async fn add(&mut self, queue: usize) {
        let (priority, deadline, postpone) =
            (self.some_priority(), self.some_time(), self.some_time());
        let (reference, lock) = (
            self.some_reference(),
            *[None, Some("a"), Some("b")].choose(&mut self.random).unwrap(),
        );
        let amount = self.random.random_range(1..1_000);
        let data = json!({"Amount": amount, "Name": secret(self.rules.tries.len())});
        let request = json!({"queue": NAMES[queue], "data": data, "reference": reference, "lock_key": lock,
                             "priority": priority, "deadline": deadline, "postpone": postpone});
        let item =
            Try { amount, queue, reference, lock, priority, deadline, postpone, ..Try::default() };
        assert_eq!(self.store.try_add(request).await.is_ok(), self.rules.add(item));
    }

    async fn upload(&mut self, queue: usize) {
        let references: Vec<_> = (0..4).map(|_| self.some_reference()).collect();
        let upload = Some(self.store.upload(NAMES[queue], &references).await);
        for reference in references {
            self.rules.add(Try { queue, reference, upload, ..Try::default() });
        }
    }

    async fn withdraw(&mut self) {
        let Some((_, Try { upload: Some(id), .. })) = self.some_try(|t| t.upload.is_some()) else {
            return;
        };
        let withdrawn =
            self.store.engine.withdraw_upload(&self.store.actor, UploadId { id }, |_, _| {});
        let (mut removed, mut kept) = (0, 0);
        for index in 0..self.rules.tries.len() {
            let first = &self.rules.tries[self.rules.tries[index].first];
            match &self.rules.tries[index] {
                row if first.upload != Some(id) || !row.latest || row.purged || row.removed => {}
                _ if first.child.is_some() => {}
                row if row.is(&[New]) && first.adjusted && first.parent.is_none() => kept += 1,
                _ => *if self.rules.stop(index) { &mut removed } else { &mut kept } += 1,
            }
        }
        let withdrawn = withdrawn.await.unwrap();
        assert_eq!(
            (withdrawn.removed, withdrawn.kept, withdrawn.kept_items.len()),
            (removed, kept, kept)
        );
    }

    async fn claim(&mut self, queue: usize) {
        let from_newest = self.random.random();
        self.store.world.from_newest.store(from_newest, SeqCst);
        let prefix = self.random.random_bool(0.15).then_some("1");
        let request = json!({"queue": NAMES[queue], "reference_prefix": prefix});
        let worker = self.random.random_range(0..3);
        self.store.actor = self.workers[worker].clone();
        let claimed = self.store.claim_as_asked(request).await.unwrap();
        let (started, expires) = (self.now(), self.store.after(LEASE));
        let expected =
            self.rules.next_in_order(queue, from_newest, started, prefix.unwrap_or(""), worker);
        let expected = expected.map(|index| &mut self.rules.tries[index]);
        assert_eq!(claimed.item.map(|item| item.id), expected.as_ref().map(|row| row.id));
        if let Some(row) = expected {
            let lease = claimed.lease;
            *row = Try {
                status: InProgress,
                lease,
                started,
                expires,
                worker,
                by_person: worker > 0,
                touched: true,
                taken_back: false,
                ..row.clone()
            };
        }
    }

    async fn report(&mut self, in_time: bool) {
        let Some((index, row)) =
            self.some_try(|t| t.lease.is_some() && t.is(&[InProgress]) == in_time)
        else {
            return;
        };
        let reports = [
            "complete",
            "complete",
            "business",
            "application",
            "application",
            "postpone",
            "heartbeat",
        ];
        self.store.actor = self.workers[row.worker].clone();
        let reports =
            Vec::from_iter(reports.into_iter().filter(|it| *it != "postpone" || !row.handed_over));
        let report = *reports.choose(&mut self.random).unwrap();
        // No two reports are alike, since a repeated one changes nothing.
        let (lease, now, unique) = (row.lease, self.now(), self.random.random_range(0..30_000));
        let until = Timestamp(self.store.after(10).0 + unique);
        let answer = match report {
            "complete" => {
                report!(self.store, complete, {"lease": lease, "analytics": {"n": unique}})
            }
            "postpone" => report!(self.store, postpone, {"lease": lease, "until": until}),
            "heartbeat" => report!(self.store, heartbeat, {"lease": lease}),
            kind => {
                report!(self.store, fail, {"lease": lease, "exception": kind, "reason": unique.to_string()})
            }
        };
        let counts = in_time || self.rules.resume(index, report);
        assert_eq!(answer.is_ok(), counts, "{report} on {}: {answer:?}", row.id);
        if !counts {
            return;
        }
        let row = &mut self.rules.tries[index];
        row.lease.take_if(|_| report != "heartbeat");
        match report {
            "complete" => self.rules.complete(index, now),
            "postpone" => {
                (row.status, row.postpone, row.by_person) = (New, Some(until), false);
                if self.rules.first(index).stopped {
                    self.rules.stop(index);
                }
            }
            "heartbeat" if in_time => row.expires = row.expires.max(now.plus_seconds(LEASE)),
            "heartbeat" => row.expires = now.plus_seconds(LEASE),
            kind => {
                row.exception = kind;
                self.rules.end(index, Failed, kind == "application", now);
            }
        }
    }

    fn pass(&mut self, seconds: i64) {
        self.store.pass(seconds);
        let tries = self.rules.tries.iter().enumerate();
        let expired = tries.filter(|(_, t)| t.is(&[InProgress]) && t.expires <= self.now());
        let mut expired: Vec<_> = expired.map(|(index, t)| (t.expires, index)).collect();
        expired.sort();
        expired.into_iter().for_each(|(at, index)| self.rules.abandon(index, at));
    }

    async fn compare(&mut self) {
        let listed = read_op!(self.store, item_list, {"sort": "id", "limit": 1000}).unwrap().items;
        let kept =
            Vec::from_iter((0..self.rules.tries.len()).filter(|at| !self.rules.tries[*at].purged));
        assert_eq!(listed.len(), kept.len());
        for (item, index) in listed.iter().zip(kept) {
            self.rules.tries[index].id = item.id;
            self.compare_case(item, index);
            let row = &self.rules.tries[index];
            assert_eq!(
                (
                    &*item.queue,
                    item.reference.as_ref(),
                    item.status,
                    item.retry_number,
                    item.double_work
                ),
                (
                    NAMES[row.queue],
                    Some(&row.reference),
                    row.shown_status(),
                    row.retry,
                    row.double_work
                ),
                "{row:?}"
            );
        }
        let queues = read_op!(self.store, queue_list, {}).unwrap().queues;
        let figures: Vec<_> = queues.into_iter().map(|queue| queue.figures).collect();
        assert_eq!(figures, [self.rules.figures(0), self.rules.figures(1)]);
    }

    fn compare_case(&self, item: &Item, index: usize) {
        let Rules { tries, .. } = &self.rules;
        let (row, first) = (&tries[index], &tries[tries[index].first]);
        let end = &tries[self.rules.end_of_case(index)];
        let passed_on = row.latest && first.child.is_some();
        let (queue, status) = (Some(NAMES[end.queue].into()), Some(end.shown_status()));
        // The model does not know why a case was stopped.
        let why = item.now_at.first().and_then(|it| it.stopped).unwrap_or(Stop::Erased);
        let stopped = tries[end.first].stopped.then_some(why);
        let now_at = Vec::from_iter(passed_on.then_some(Place {
            queue,
            status,
            decision: None,
            stopped,
            cases: 1,
        }));
        let owner = row.owner.map(|owner| &self.workers[owner].name);
        assert_eq!(
            (item.passed_on, &item.now_at, item.stopped.is_some(), item.owner.as_ref()),
            (passed_on, &now_at, first.stopped, owner),
            "{row:?}"
        );
        assert!(!(first.stopped && item.status == New), "a stopped case waits: {row:?}");
    }

    /// The backlog that the ledger adds up to is the one counted here, and the past stays as it was.
    async fn check_books(&mut self) {
        self.pass(60);
        self.compare().await;
        assert_eq!(self.store.faults().await, [""; 0]);
        let minute = |time: Timestamp| Timestamp(time.0 - time.0 % 60_000);
        let (start, now) = (Timestamp(START), minute(self.now()));
        let mut view = self.store.engine.read(&self.store.actor).await.unwrap();
        let whole = view.stretches(None, &[start, now.plus_seconds(60)]).await.unwrap().remove(0);
        let count =
            |counts: fn(&Try) -> bool| self.rules.tries.iter().filter(|t| counts(t)).count() as i64;
        let open = count(|t| t.is(&[New, InProgress]));
        assert_eq!((whole.movements.backlog_change(), whole.backlog), (open, open));
        assert_eq!(
            whole.movements.received,
            count(|t| t.previous.is_none()) + self.rules.moves as i64
        );
        assert_eq!(whole.movements.successful(), count(|t| t.status == Successful));

        let has_all_rows = !self.rules.tries.iter().any(|t| t.purged);
        for (from, _) in self.closed.iter().rev().take(3) {
            report::check(&mut view, *from, now, has_all_rows).await;
        }
        assert_eq!(whole.movements.done_by_hand, count(|t| t.status == Successful && t.by_person));
        for queue in 0..2 {
            let money =
                report::money(&mut view, queue as i64 + 1, start, now.plus_seconds(60)).await;
            let worth = |counts: fn(&Try) -> bool| -> i64 {
                // R was created first.
                let tries = self.rules.tries.iter().filter(|t| t.queue == 1 - queue && counts(t));
                tries.map(|t| t.amount).sum()
            };
            assert_eq!(
                (money[&FigureName::Closing], money[&FigureName::Successful]),
                (worth(|t| t.is(&[New, InProgress])), worth(|t| t.status == Successful))
            );
        }

        self.closed.push((now, None));
        for (end, seen) in &mut self.closed {
            let period = view.stretches(None, &[start, *end]).await.unwrap().remove(0);
            let mut money = String::new();
            for queue_id in [1, 2] {
                money += &format!("{:?}", report::money(&mut view, queue_id, start, *end).await);
            }
            let figures = (period.movements, period.backlog, money);
            assert_eq!(
                seen.get_or_insert(figures.clone()),
                &figures,
                "a closed period has changed"
            );
        }
    }
}

/// What only the case that began with this try holds.
fn secret(first: usize) -> String {
    format!("<secret {first}>")
}

fn some_settings(random: &mut StdRng, name: &str) -> QueueSettings {
    QueueSettings {
        name: name.into(),
        mode: *MODES.choose(random).unwrap(),
        urgent_first: random.random_bool(0.75),
        unique_reference: random.random(),
        max_retries: random.random_range(0..3),
        retry_delay_seconds: random.random_range(0..2) * 20,
        retry_keeps_place: random.random(),
        retry_abandoned: random.random(),
        lease_seconds: LEASE as u32,
        amount_field: Some("Amount".into()),
        remove_after_days: *[None, Some(0), Some(1)].choose(random).unwrap(),
        // The model pauses a queue only by hand.
        pause_after_failures: None,
        ..QueueSettings::default()
    }
}

#[tokio::test]
async fn the_store_agrees_with_a_simple_model_after_every_step() {
    // It is slow, so the runs with and without batching share the seeds.
    for seed in (0..9).filter(|seed| (seed % 2 == 0) == is_batching()) {
        println!("seed {seed}");
        let mut random = StdRng::seed_from_u64(seed);
        let mut queues = NAMES.map(|name| some_settings(&mut random, name));
        queues[0].next_queue = (seed % 3 > 0).then(|| NAMES[1].into());
        let store = Store::with(json!(queues[1])).await;
        write_op!(store, queue_create, queues[0]).unwrap();
        let rules = Rules { queues, ..Rules::default() };
        let [_, ada, bo] = crate::hand_over::team(&store).await;
        let workers = [store.actor.clone(), ada, bo];
        let mut model = Model { store, rules, workers, random, closed: Vec::new() };
        for step in 1..=400 {
            model.step().await;
            model.compare().await;
            if step % 25 == 0 {
                model.check_books().await;
            }
        }
    }
}
