//! Random work against the real store, compared after each step with a list in memory.

use std::sync::atomic::Ordering::SeqCst;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;
use worktray_engine::Status::{self, *};
use worktray_engine::{Changed, Figures, Instant, Mode, Priority, QueueSettings};

use crate::support::*;

const LEASE: i64 = 100;

#[derive(Debug, Default, Clone)]
struct Try {
    id: i64,
    first: i64,
    arrival: i64,
    status: Status,
    removed: bool,
    priority: Priority,
    deadline: Option<Instant>,
    postpone: Option<Instant>,
    retry: u32,
    lease: String,
    started: Instant,
    expires: Instant,
    exception: &'static str,
    verified: bool,
    robot_millis: Option<i64>,
}

impl Try {
    fn is(&self, statuses: &[Status]) -> bool {
        !self.removed && statuses.contains(&self.status)
    }
}

struct Model {
    store: Store,
    settings: QueueSettings,
    random: StdRng,
    tries: Vec<Try>,
    /// Periods from the start, each with its figures as they were first read.
    closed: Vec<(Instant, Option<(worktray_engine::Movements, i64)>)>,
}

impl Model {
    fn now(&self) -> Instant {
        self.store.after(0)
    }

    fn some_time(&mut self) -> Option<Instant> {
        self.random.random_bool(0.3).then(|| self.store.after(self.random.random_range(-2..6) * 20))
    }

    fn some_priority(&mut self) -> Priority {
        *[Priority::High, Priority::Normal, Priority::Normal, Priority::Low]
            .choose(&mut self.random)
            .unwrap()
    }

    fn push(&mut self, attempt: Try) -> &mut Try {
        let id = self.tries.len() as i64 + 1;
        let first = if attempt.first == 0 { id } else { attempt.first };
        self.tries.push(Try { id, first, arrival: id, ..attempt });
        self.tries.last_mut().unwrap()
    }

    fn next_try(&mut self, index: usize) -> &mut Try {
        self.tries[index].status = Retried;
        let Try { first, priority, deadline, .. } = self.tries[index];
        self.push(Try { first, priority, deadline, ..Try::default() })
    }

    fn end(&mut self, index: usize, status: Status, retriable: bool, at: Instant) {
        self.tries[index].status = status;
        let Try { retry, arrival, .. } = self.tries[index];
        let QueueSettings { max_retries, retry_delay_seconds, retry_keeps_place, .. } =
            self.settings;
        if retriable && retry < max_retries {
            let next = self.next_try(index);
            next.retry = retry + 1;
            next.postpone = Some(at.plus_seconds(retry_delay_seconds));
            if retry_keeps_place {
                next.arrival = arrival;
            }
        }
    }

    fn next_in_order(&self, heads: bool) -> Option<usize> {
        let QueueSettings { mode, urgent_first, .. } = self.settings;
        let newest = mode == Mode::Lifo || mode == Mode::Random && heads;
        let ready = self.tries.iter().filter(|t| t.is(&[New]) && t.postpone <= Some(self.now()));
        let best = ready.min_by_key(|t| {
            let deadline = t.deadline.filter(|_| urgent_first && mode == Mode::Fifo);
            let priority = if urgent_first { t.priority as i32 } else { 0 };
            (deadline.is_none(), priority, deadline, if newest { -t.arrival } else { t.arrival })
        });
        best.map(|t| t.id as usize - 1)
    }

    async fn step(&mut self) {
        match self.random.random_range(0..100) {
            0..24 => {
                let (priority, deadline, postpone) =
                    (self.some_priority(), self.some_time(), self.some_time());
                self.store
                    .add(json!({"priority": priority, "deadline": deadline, "postpone": postpone}))
                    .await;
                self.push(Try { priority, deadline, postpone, ..Try::default() });
            }
            24..48 => self.claim().await,
            48..70 => self.report().await,
            70..78 => {
                let seconds = self.random.random_range(1..9) * 10;
                self.pass(seconds);
            }
            78..80 => {
                self.settings.mode =
                    *[Mode::Fifo, Mode::Lifo, Mode::Random].choose(&mut self.random).unwrap();
                write_op!(self.store, queue_update, {"queue": "Q", "changes": {"mode": self.settings.mode}}).unwrap();
            }
            _ if !self.tries.is_empty() => self.intervene().await,
            _ => {}
        }
    }

    async fn claim(&mut self) {
        let heads = self.random.random();
        self.store.world.heads.store(heads, SeqCst);
        let (claimed, expected) = (self.store.claim().await, self.next_in_order(heads));
        assert_eq!(claimed.as_ref().map(|(id, _)| *id as usize - 1), expected);
        if let Some(((_, lease), index)) = claimed.zip(expected) {
            let (started, expires) = (self.now(), self.store.after(LEASE));
            self.tries[index] =
                Try { status: InProgress, lease, started, expires, ..self.tries[index].clone() };
        }
    }

    async fn report(&mut self) {
        let held: Vec<_> = self.tries.iter().filter(|t| t.is(&[InProgress])).cloned().collect();
        let Some(Try { id, lease, started, .. }) = held.choose(&mut self.random) else { return };
        let (index, now) = (*id as usize - 1, self.now());
        match self.random.random_range(0..8) {
            0..2 => {
                report!(self.store, complete, {"lease": lease}).unwrap();
                self.tries[index].robot_millis = Some(now.0 - started.0);
                self.end(index, Successful, false, now);
            }
            kind @ 2..6 => {
                let exception = if kind == 2 { "business" } else { "application" };
                self.store.fail(lease, exception).await;
                self.tries[index].exception = exception;
                self.end(index, Failed, kind != 2, now);
            }
            6 => {
                let until = self.store.after(30);
                report!(self.store, postpone, {"lease": lease, "until": until}).unwrap();
                (self.tries[index].status, self.tries[index].postpone) = (New, Some(until));
            }
            _ => {
                report!(self.store, heartbeat, {"lease": lease}).unwrap();
                self.tries[index].expires = self.store.after(LEASE);
            }
        }
    }

    fn pass(&mut self, seconds: i64) {
        self.store.pass(seconds);
        let mut expired = self.tries.clone();
        expired.retain(|t| t.is(&[InProgress]) && t.expires <= self.now());
        expired.sort_by_key(|t| (t.expires, t.id));
        for Try { id, expires, .. } in expired {
            self.end(id as usize - 1, Abandoned, self.settings.retry_abandoned, expires);
        }
    }

    /// A person acts on any row, so that refusals are compared too.
    async fn intervene(&mut self) {
        let index = self.random.random_range(0..self.tries.len());
        let row = self.tries[index].clone();
        let (ids, now) = ([row.id], self.now());
        let (open, broken) = (row.is(&[New, Failed, Abandoned]), row.is(&[Failed, Abandoned]));
        let agrees = |outcome: worktray_engine::Result<Changed>, allowed: bool| {
            assert_eq!(outcome.unwrap().changed == 1, allowed, "{row:?}");
            allowed
        };
        match self.random.random_range(0..8) {
            0..2 => {
                let (priority, deadline, postpone) =
                    (self.some_priority(), self.some_time(), self.some_time());
                let version = self.store.item(row.id).await.version;
                let edit = json!({"id": row.id, "version": version, "priority": priority, "deadline": deadline, "postpone": postpone});
                assert_eq!(write_op!(self.store, item_edit, edit).is_ok(), open);
                if open {
                    self.tries[index] = Try { priority, deadline, postpone, ..row };
                }
            }
            2..4 => {
                let waiting_retry = row.is(&[New]) && row.retry > 0;
                agrees(write_op!(self.store, item_resubmit, {"ids": ids}), broken || waiting_retry);
                if broken {
                    self.next_try(index).postpone = row.postpone.filter(|until| *until > now);
                } else if waiting_retry {
                    self.tries[index] = Try { retry: 0, postpone: None, ..row };
                }
            }
            4 => {
                if agrees(
                    write_op!(self.store, item_done_by_hand, {"ids": ids, "note": "done"}),
                    open,
                ) {
                    self.tries[index].status = Successful;
                }
            }
            5 => {
                let verify =
                    write_op!(self.store, item_review, {"ids": ids, "revision": "verified"});
                self.tries[index].verified |= agrees(verify, broken && !row.verified);
            }
            _ => {
                let busy = self.tries.iter().any(|t| t.first == row.first && t.is(&[InProgress]));
                let outcome = match row.removed {
                    true => write_op!(self.store, item_restore, {"ids": ids}),
                    false => write_op!(self.store, item_remove, {"ids": ids, "reason": "tidy"}),
                };
                if agrees(outcome, !busy) {
                    self.tries
                        .iter_mut()
                        .filter(|t| t.first == row.first)
                        .for_each(|t| t.removed = !row.removed);
                }
            }
        }
    }

    async fn compare(&self) {
        let listed = read_op!(self.store, item_list, {"queue": "Q", "limit": 1000}).unwrap().items;
        let mut expected: Vec<_> = self.tries.iter().collect();
        expected.sort_by_key(|t| (t.arrival, t.id));
        assert_eq!(
            listed.iter().map(|item| (item.id, item.status, item.retry_number)).collect::<Vec<_>>(),
            expected
                .iter()
                .map(|t| (t.id, if t.removed { Deleted } else { t.status }, t.retry))
                .collect::<Vec<_>>(),
        );

        let kept = || self.tries.iter().filter(|t| !t.removed);
        let count = |counts: &dyn Fn(&Try) -> bool| kept().filter(|t| counts(t)).count() as i64;
        let times: Vec<_> = kept().filter_map(|t| t.robot_millis).collect();
        let figures = Figures {
            in_progress: count(&|t| t.status == InProgress),
            remaining: count(&|t| t.status == New),
            average_seconds: (!times.is_empty())
                .then(|| times.iter().sum::<i64>() as f64 / 1e3 / times.len() as f64),
            successful: count(&|t| t.status == Successful),
            app_exceptions: count(&|t| t.exception == "application"),
            biz_exceptions: count(&|t| t.exception == "business"),
            needs_attention: count(&|t| t.is(&[Failed, Abandoned]) && !t.verified),
        };
        assert_eq!(self.store.figures().await, figures);
    }

    /// The backlog that the ledger adds up to is the one counted here, and the past stays as it was.
    async fn check_ledger(&mut self) {
        self.pass(60);
        let minute = |time: Instant| Instant(time.0 - time.0 % 60_000);
        let (start, now) = (Instant(START), minute(self.now()));
        let mut view = self.store.engine.read(&self.store.actor).await.unwrap();
        let whole =
            view.stretches(Some("Q"), &[start, now.plus_seconds(60)]).await.unwrap().remove(0);
        let open = self.tries.iter().filter(|t| t.is(&[New, InProgress])).count() as i64;
        assert_eq!((whole.movements.backlog_change(), whole.backlog), (open, open));
        assert_eq!(
            whole.movements.received,
            self.tries.iter().filter(|t| t.first == t.id).count() as i64
        );
        assert_eq!(
            whole.movements.successful(),
            self.tries.iter().filter(|t| t.status == Successful).count() as i64
        );

        self.closed.push((now, None));
        for (end, seen) in &mut self.closed {
            let period = view.stretches(Some("Q"), &[start, *end]).await.unwrap().remove(0);
            let figures = (period.movements, period.backlog);
            assert_eq!(
                seen.get_or_insert(figures.clone()),
                &figures,
                "a closed period has changed"
            );
        }
    }
}

#[tokio::test]
async fn the_store_agrees_with_a_simple_model_after_every_step() {
    for seed in 0..12 {
        println!("seed {seed}");
        let mut random = StdRng::seed_from_u64(seed);
        let settings = QueueSettings {
            name: "Q".into(),
            mode: [Mode::Fifo, Mode::Lifo, Mode::Random][seed as usize % 3],
            urgent_first: seed % 4 != 3,
            max_retries: random.random_range(0..3),
            retry_delay_seconds: random.random_range(0..2) * 20,
            retry_keeps_place: random.random(),
            retry_abandoned: random.random(),
            lease_seconds: LEASE as u32,
            ..QueueSettings::default()
        };
        let store = Store::with(json!(settings)).await;
        let mut model = Model { store, settings, random, tries: Vec::new(), closed: Vec::new() };
        for step in 1..=250 {
            model.step().await;
            model.compare().await;
            if step % 25 == 0 {
                model.check_ledger().await;
            }
        }
    }
}
