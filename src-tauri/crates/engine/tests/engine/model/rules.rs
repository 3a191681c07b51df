//! The queue rules once more, on a list in memory.

use std::collections::HashMap;

use worktray_engine::Status::{self, *};
use worktray_engine::{Figures, Mode, Priority, QueueSettings, Timestamp};

pub const LEASE: i64 = 100;

#[derive(Debug, Default, Clone)]
pub struct Try {
    /// Learnt from the store.
    pub id: i64,
    /// Places in the list.
    pub first: usize,
    pub previous: Option<usize>,
    pub queue: usize,
    pub arrival: usize,
    pub status: Status,
    pub latest: bool,
    pub removed: bool,
    pub purged: bool,
    pub reference: String,
    pub lock: Option<&'static str>,
    /// These six are on a first try. The upload is that of its case.
    pub upload: Option<i64>,
    pub parent: Option<usize>,
    pub child: Option<usize>,
    pub stopped: bool,
    pub adjusted: bool,
    pub was_moved: bool,
    pub amount: i64,
    /// Among the workers, of whom the first is a robot.
    pub owner: Option<usize>,
    pub worker: usize,
    pub handed_over: bool,
    pub by_person: bool,
    pub priority: Priority,
    pub deadline: Option<Timestamp>,
    pub postpone: Option<Timestamp>,
    pub retry: u32,
    pub touched: bool,
    /// Until a result has been accepted on it.
    pub lease: Option<String>,
    pub taken_back: bool,
    pub started: Timestamp,
    pub expires: Timestamp,
    pub exception: &'static str,
    pub work_done: bool,
    pub was_abandoned: bool,
    pub double_work: bool,
    pub verified: bool,
    pub robot_millis: Option<i64>,
}

impl Try {
    pub fn shown_status(&self) -> Status {
        if self.removed { Deleted } else { self.status }
    }

    pub fn is(&self, statuses: &[Status]) -> bool {
        !self.purged && statuses.contains(&self.shown_status())
    }

    fn is_unfinished(&self) -> bool {
        self.is(&[New, InProgress, Failed, Abandoned]) && !self.verified
    }

    fn frees_its_reference(&self) -> bool {
        self.is(&[New, Failed, Abandoned])
    }
}

#[derive(Default)]
pub struct Rules {
    /// The first may pass its work on to the second.
    pub queues: [QueueSettings; 2],
    pub paused: [bool; 2],
    pub tries: Vec<Try>,
    pub moves: usize,
    pub holders: HashMap<(usize, String), usize>,
}

impl Rules {
    fn push(&mut self, attempt: Try) -> &mut Try {
        let arrival = self.tries.len() + self.moves;
        self.tries.push(Try { arrival, latest: true, ..attempt });
        self.tries.last_mut().unwrap()
    }

    fn chain(&self, index: usize) -> Vec<usize> {
        (0..self.tries.len())
            .filter(|at| self.tries[*at].first == self.tries[index].first)
            .collect()
    }

    pub fn first(&mut self, index: usize) -> &mut Try {
        let first = self.tries[index].first;
        &mut self.tries[first]
    }

    pub fn latest(&self, index: usize) -> usize {
        self.chain(index).into_iter().find(|at| self.tries[*at].latest).unwrap()
    }

    /// The first tries of an item and of those before it.
    pub fn line(&self, first: usize) -> Vec<usize> {
        std::iter::successors(Some(first), |at| self.tries[*at].parent).collect()
    }

    /// The first tries of an item and of those after it.
    pub fn onward(&self, index: usize) -> Vec<usize> {
        std::iter::successors(Some(self.tries[index].first), |at| self.tries[*at].child).collect()
    }

    /// The try at which its case is now.
    pub fn end_of_case(&self, index: usize) -> usize {
        self.latest(self.onward(index).pop().unwrap())
    }

    /// A case may come back under its own reference.
    fn may_have(&self, queue: usize, reference: &str, line: &[usize]) -> bool {
        self.holders.get(&(queue, reference.into())).is_none_or(|holder| line.contains(holder))
    }

    fn take_reference(&mut self, queue: usize, reference: &str, first: usize) {
        if self.queues[queue].unique_reference {
            self.holders.entry((queue, reference.into())).or_insert(first);
        }
    }

    fn free_reference(&mut self, index: usize) {
        let first = self.tries[index].first;
        if !self.chain(index).iter().any(|at| self.tries[*at].work_done) {
            self.holders.retain(|_, holder| *holder != first);
        }
    }

    fn may_have_been_worked(&self, index: usize) -> bool {
        let mut tries = self.chain(index).into_iter().map(|at| &self.tries[at]);
        tries.any(|t| t.work_done || t.double_work || t.was_abandoned)
    }

    pub fn add(&mut self, item: Try) -> bool {
        let first = self.tries.len();
        let line = item.parent.map(|parent| self.line(parent)).unwrap_or_default();
        let is_free = self.may_have(item.queue, &item.reference, &line);
        if is_free {
            self.take_reference(item.queue, &item.reference, first);
            self.push(Try { first, ..item });
        }
        is_free
    }

    pub fn next_try(&mut self, index: usize, now: Timestamp) -> &mut Try {
        (self.tries[index].status, self.tries[index].latest) = (Retried, false);
        let Try {
            first, queue, reference, lock, priority, deadline, postpone, amount, owner, ..
        } = self.tries[index].clone();
        let (previous, postpone) = (Some(index), postpone.filter(|until| *until > now));
        self.push(Try {
            first,
            previous,
            amount,
            owner,
            queue,
            reference,
            lock,
            priority,
            deadline,
            postpone,
            ..Try::default()
        })
    }

    pub fn end(&mut self, index: usize, status: Status, retriable: bool, at: Timestamp) {
        (self.tries[index].status, self.tries[index].was_abandoned) = (status, status == Abandoned);
        let Try { retry, arrival, queue, .. } = self.tries[index];
        let QueueSettings { max_retries, retry_delay_seconds, retry_keeps_place, .. } =
            self.queues[queue];
        let may_go_on = !self.tries[index].handed_over && !self.first(index).stopped;
        if retriable && may_go_on && retry < max_retries {
            let next = self.next_try(index, at);
            next.retry = retry + 1;
            if retry_delay_seconds > 0 {
                next.postpone = Some(at.plus_seconds(retry_delay_seconds));
            }
            if retry_keeps_place {
                next.arrival = arrival;
            }
        }
    }

    pub fn abandon(&mut self, index: usize, at: Timestamp) {
        self.end(index, Abandoned, self.queues[self.tries[index].queue].retry_abandoned, at);
    }

    fn would_pass_on(&self, index: usize) -> Option<bool> {
        let Try { queue, reference, first, .. } = &self.tries[index];
        let next = self.queues[*queue].next_queue.as_ref().filter(|_| !self.tries[*first].stopped);
        next.map(|_| self.may_have(1, reference, &self.line(*first)))
    }

    fn succeed(&mut self, index: usize) {
        self.tries[index].status = Successful;
        let Try { first, reference, priority, deadline, amount, .. } = self.tries[index].clone();
        if self.would_pass_on(index).is_some() {
            self.tries[first].child = Some(self.tries.len());
            let next = Try { queue: 1, reference, priority, deadline, ..Try::default() };
            self.add(Try { upload: self.tries[first].upload, parent: Some(first), amount, ..next });
        }
    }

    pub fn complete(&mut self, index: usize, now: Timestamp) {
        if self.first(index).stopped || self.would_pass_on(index) == Some(false) {
            let row = &mut self.tries[index];
            (row.status, row.work_done, row.exception) = (Failed, true, "business");
        } else {
            self.tries[index].robot_millis = Some(now.0 - self.tries[index].started.0);
            self.succeed(index);
        }
    }

    pub fn done_by_hand(&mut self, index: usize, now: Timestamp) -> bool {
        let row = &self.tries[index];
        if !row.is(&[New, Failed, Abandoned]) || self.would_pass_on(index) == Some(false) {
            return false;
        }
        if row.status != New {
            self.next_try(index, now);
        }
        let done = self.latest(index);
        self.tries[done].by_person = true;
        self.succeed(done);
        true
    }

    pub fn is_blocked(&self, row: &Try) -> bool {
        row.lock.is_some() && self.tries.iter().any(|t| t.is(&[InProgress]) && t.lock == row.lock)
    }

    pub fn next_in_order(
        &self,
        queue: usize,
        from_newest: bool,
        now: Timestamp,
        prefix: &str,
        worker: usize,
    ) -> Option<usize> {
        let QueueSettings { mode, urgent_first, .. } = self.queues[queue];
        let newest = mode == Mode::Lifo || mode == Mode::Random && from_newest;
        let ready = self.tries.iter().enumerate().filter(|(_, t)| {
            t.queue == queue
                && t.is(&[New])
                && t.postpone <= Some(now)
                && t.reference.starts_with(prefix)
                && !self.is_blocked(t)
                && t.owner.is_none_or(|owner| owner == worker)
        });
        let best = ready.min_by_key(|(_, t)| {
            let deadline = t.deadline.filter(|_| urgent_first && mode == Mode::Fifo);
            let priority = if urgent_first { t.priority as i32 } else { 0 };
            let arrival = t.arrival as i64;
            (
                t.owner.is_none(),
                deadline.is_none(),
                priority,
                deadline,
                if newest { -arrival } else { arrival },
            )
        });
        best.map(|(index, _)| index).filter(|_| !self.paused[queue])
    }

    /// Whether a report on a lease that has ended counts, which puts its try back in progress.
    pub fn resume(&mut self, index: usize, report: &str) -> bool {
        let row = self.tries[index].clone();
        let is_heartbeat = report == "heartbeat";
        if is_heartbeat && row.taken_back {
            return false;
        }
        let is_allowed = match report {
            "complete" => true,
            "business" => !row.verified,
            _ => !(row.verified || row.taken_back || is_heartbeat && self.is_blocked(&row)),
        };
        let unclaimed_retry = self.tries.iter().position(|t| {
            t.previous == Some(index) && t.is(&[New, Failed]) && !t.touched && !t.verified
        });
        match unclaimed_retry {
            Some(retry) if row.is(&[Retried]) && report == "complete" => {
                (self.tries[retry].status, self.tries[retry].latest) = (Deleted, false);
                self.tries[retry].exception = "";
            }
            _ if row.is(&[Abandoned]) && is_allowed => {}
            _ => {
                let is_worked =
                    |at: &usize| *at >= index && self.tries[*at].is(&[InProgress, Successful]);
                let is_doubled = report == "complete" || self.chain(index).iter().any(is_worked);
                self.tries[index].double_work |= is_doubled;
                if row.is(&[Deleted]) && report == "complete" {
                    self.take_reference(row.queue, &row.reference, row.first);
                }
                return false;
            }
        }
        self.tries[index] = Try {
            status: InProgress,
            latest: true,
            verified: false,
            double_work: false,
            was_abandoned: false,
            ..row
        };
        true
    }

    pub fn move_over(&mut self, index: usize) -> bool {
        let row = self.tries[index].clone();
        let queue = 1 - row.queue;
        if !row.is(&[New]) || !self.may_have(queue, &row.reference, &self.line(row.first)) {
            return false;
        }
        self.take_reference(queue, &row.reference, row.first);
        let arrival = self.tries.len() + self.moves;
        self.tries[index] = Try { queue, arrival, retry: 0, touched: true, owner: None, ..row };
        (self.first(index).adjusted, self.first(index).was_moved) = (true, true);
        self.moves += 1;
        true
    }

    /// True if the try was waiting, and is deleted now.
    pub fn stop(&mut self, index: usize) -> bool {
        self.first(index).stopped |= self.tries[index].is(&[New, InProgress, Failed, Abandoned]);
        if self.tries[index].is(&[New]) && self.may_have_been_worked(index) {
            (self.tries[index].status, self.tries[index].exception) = (Failed, "business");
        }
        self.tries[index].is(&[New]) && self.remove(index, false)
    }

    pub fn remove(&mut self, index: usize, stops: bool) -> bool {
        let (latest, end) = (self.latest(index), self.end_of_case(index));
        let further_on = end != latest && !self.first(end).stopped;
        if self.tries[index].is(&[Deleted])
            || self.tries[latest].is(&[InProgress])
            || further_on && self.tries[end].is_unfinished() && !stops
        {
            return false;
        }
        if further_on && stops {
            self.stop(end);
        }
        if self.tries[latest].frees_its_reference() {
            self.free_reference(latest);
        }
        self.delete(index);
        true
    }

    fn delete(&mut self, index: usize) {
        for at in self.chain(index) {
            self.tries[at].removed = self.tries[at].status != Deleted;
        }
    }

    pub fn restore(&mut self, index: usize) -> bool {
        let is_done = self.tries[self.latest(index)].status == Successful;
        if !self.tries[index].is(&[Deleted]) {
            return !is_done && std::mem::take(&mut self.first(index).stopped);
        }
        let Try { removed, queue, reference, first, .. } = self.tries[self.latest(index)].clone();
        let been_in = if self.tries[first].was_moved { vec![0, 1] } else { vec![queue] };
        if !removed || !been_in.iter().all(|it| self.may_have(*it, &reference, &self.line(first))) {
            return false;
        }
        been_in.into_iter().for_each(|queue| self.take_reference(queue, &reference, first));
        self.chain(index).into_iter().for_each(|at| self.tries[at].removed = false);
        self.tries[first].stopped &= is_done;
        true
    }

    /// Work that may have been done keeps its reference.
    pub fn erase(&mut self, index: usize) {
        for first in self.onward(self.line(self.tries[index].first).pop().unwrap()) {
            let row = self.tries[self.latest(first)].clone();
            if row.frees_its_reference() && (row.verified || !self.may_have_been_worked(first)) {
                self.free_reference(first);
            }
            if row.is_unfinished() {
                self.delete(first);
            }
            self.chain(first).into_iter().for_each(|at| self.tries[at].purged = true);
        }
    }

    /// For when everything is over a day old.
    pub fn purge(&mut self) {
        for index in 0..self.tries.len() {
            let row = &self.tries[index];
            let is_finished = match self.queues[row.queue].remove_after_days {
                None => false,
                Some(0) => row.is(&[Successful]),
                Some(_) => {
                    row.is(&[Successful, Deleted]) || row.verified && row.is(&[Failed, Abandoned])
                }
            };
            let chain = self.chain(index);
            if row.latest && is_finished && !chain.iter().any(|at| self.tries[*at].double_work) {
                if row.frees_its_reference() {
                    self.free_reference(index);
                }
                chain.into_iter().for_each(|at| self.tries[at].purged = true);
            }
        }
    }

    pub fn figures(&self, queue: usize) -> Figures {
        let kept = || self.tries.iter().filter(|t| t.queue == queue && !t.removed);
        let count = |counts: &dyn Fn(&Try) -> bool| kept().filter(|t| counts(t)).count() as i64;
        let times: Vec<_> = kept().filter_map(|t| t.robot_millis).collect();
        Figures {
            in_progress: count(&|t| t.status == InProgress),
            remaining: count(&|t| t.status == New),
            average_seconds: (!times.is_empty())
                .then(|| times.iter().sum::<i64>() as f64 / 1e3 / times.len() as f64),
            successful: count(&|t| t.status == Successful),
            app_exceptions: count(&|t| t.exception == "application"),
            biz_exceptions: count(&|t| t.exception == "business"),
            needs_attention: count(&|t| t.is(&[Failed, Abandoned]) && !t.verified),
        }
    }
}
