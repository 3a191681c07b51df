//! Random work against the real store, compared after each step with a list in memory.

mod cases;
mod report;
mod rules;

use std::sync::atomic::Ordering::SeqCst;

use rand::prelude::*;
use serde_json::json;
use worktray_engine::Status::*;
use worktray_engine::{Changed, Mode, Movements, Priority, QueueSettings, Timestamp, UploadId};

use crate::support::*;
use rules::{LEASE, Rules, Try};

const NAMES: [&str; 2] = ["Q", "R"];
const MODES: [Mode; 3] = [Mode::Fifo, Mode::Lifo, Mode::Random];

struct Model {
    store: Store,
    rules: Rules,
    random: StdRng,
    /// Periods from the start, each with its figures as they were first read.
    closed: Vec<(Timestamp, Option<(Movements, i64)>)>,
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
        match self.random.random_range(0..200) {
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
        let request = json!({"queue": NAMES[queue], "reference": reference, "lock_key": lock,
                             "priority": priority, "deadline": deadline, "postpone": postpone});
        let item = Try { queue, reference, lock, priority, deadline, postpone, ..Try::default() };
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
                _ if first.is_passed_on => {}
                row if row.is(&[New])
                    && (first.is_downstream || row.first == index && !row.touched) =>
                {
                    removed += usize::from(self.rules.remove(index))
                }
                _ => kept += 1,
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
        let claimed = self.store.claim_as_asked(request).await.unwrap();
        let (started, expires) = (self.now(), self.store.after(LEASE));
        let expected = self.rules.next_in_order(queue, from_newest, started, prefix.unwrap_or(""));
        let expected = expected.map(|index| &mut self.rules.tries[index]);
        assert_eq!(claimed.item.map(|item| item.id), expected.as_ref().map(|row| row.id));
        if let Some(row) = expected {
            let lease = claimed.lease;
            *row = Try {
                status: InProgress,
                lease,
                started,
                expires,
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
            "postpone" => (row.status, row.postpone) = (New, Some(until)),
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

    /// A person acts on any row, so that refusals are compared too.
    async fn intervene(&mut self) {
        let choice = self.random.random_range(0..12);
        let suits = |t: &Try| match choice {
            0 | 1 => t.is(&[InProgress]),
            2 => t.is(&[Deleted]),
            _ => true,
        };
        let Some((index, row)) = self.some_try(suits) else { return };
        let (ids, now) = ([row.id], self.now());
        let broken = row.is(&[Failed, Abandoned]);
        let agrees = |outcome: worktray_engine::Result<Changed>, allowed: bool| {
            assert_eq!(outcome.unwrap().changed == 1, allowed, "choice {choice} on {row:?}");
            allowed
        };
        match choice {
            0 | 1 => {
                agrees(long_op!(self.store, item_take_back, {"ids": ids}), true);
                self.rules.tries[index].taken_back = true;
                self.rules.abandon(index, now);
            }
            2 => drop(agrees(
                long_op!(self.store, item_restore, {"ids": ids}),
                self.rules.restore(index),
            )),
            3 | 4 => {
                let (priority, deadline, postpone) =
                    (self.some_priority(), self.some_time(), self.some_time());
                let edit = json!({"ids": ids, "priority": priority, "deadline": deadline, "postpone": postpone});
                if agrees(long_op!(self.store, item_edit_many, edit), broken || row.is(&[New])) {
                    let touched = row.touched
                        || (priority, deadline, postpone)
                            != (row.priority, row.deadline, row.postpone);
                    self.rules.tries[index] = Try { priority, deadline, postpone, touched, ..row };
                }
            }
            5 | 6 => {
                let (repeats, waiting_retry) =
                    (broken && !row.work_done, row.is(&[New]) && row.retry > 0);
                agrees(long_op!(self.store, item_resubmit, {"ids": ids}), repeats || waiting_retry);
                if repeats {
                    self.rules.next_try(index, now);
                } else if waiting_retry {
                    self.rules.tries[index] = Try { retry: 0, postpone: None, ..row };
                }
            }
            7 => {
                let marked = long_op!(self.store, item_done_by_hand, {"ids": ids, "note": "done"});
                agrees(marked, self.rules.done_by_hand(index, now));
            }
            8 | 9 => {
                let verify =
                    long_op!(self.store, item_review, {"ids": ids, "revision": "verified"});
                agrees(verify, broken && !row.verified || row.double_work);
                self.rules.tries[index] =
                    Try { verified: row.verified || broken, double_work: false, ..row };
            }
            10 => {
                let moved =
                    long_op!(self.store, item_move, {"ids": ids, "queue": NAMES[1 - row.queue]});
                agrees(moved, self.rules.move_over(index));
            }
            _ => {
                let removed = long_op!(self.store, item_remove, {"ids": ids, "reason": "tidy"});
                agrees(removed, self.rules.remove(index));
            }
        }
    }

    async fn compare(&mut self) {
        let listed = read_op!(self.store, item_list, {"sort": "id", "limit": 1000}).unwrap().items;
        let kept: Vec<_> = self.rules.tries.iter_mut().filter(|t| !t.purged).collect();
        assert_eq!(listed.len(), kept.len());
        for (item, row) in listed.iter().zip(kept) {
            row.id = item.id;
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
        // The rows that the triggers note are one for each thing that the ledger counts.
        let noted = self.store.sql("SELECT count(*) FROM movements WHERE kind <> 'received'").await;
        let Movements { failed, removed, reopened, .. } = whole.movements;
        assert_eq!(noted, failed + removed + reopened);

        self.closed.push((now, None));
        for (end, seen) in &mut self.closed {
            let period = view.stretches(None, &[start, *end]).await.unwrap().remove(0);
            let figures = (period.movements, period.backlog);
            assert_eq!(
                seen.get_or_insert(figures.clone()),
                &figures,
                "a closed period has changed"
            );
        }
    }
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
        remove_after_days: *[None, Some(0), Some(1)].choose(random).unwrap(),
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
        let mut model = Model { store, rules, random, closed: Vec::new() };
        for step in 1..=300 {
            model.step().await;
            model.compare().await;
            if step % 25 == 0 {
                model.check_books().await;
            }
        }
    }
}
