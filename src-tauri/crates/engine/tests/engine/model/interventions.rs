//! What a lead does to the model's items.

use rand::prelude::*;
use serde_json::json;
use worktray_engine::Status::*;
use worktray_engine::{Changed, Erase, STORE_FILE};

use super::rules::Try;
use super::{Model, NAMES, secret};
use crate::support::*;

impl Model {
    /// A person acts on any row, so that refusals are compared too.
    pub(super) async fn intervene(&mut self) {
        let choice = self.random.random_range(0..12);
        let suits = |t: &Try| match choice {
            0 | 1 => t.is(&[InProgress]),
            2 => t.is(&[Deleted]) || t.stopped,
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
                    let differs = (priority, deadline, postpone)
                        != (row.priority, row.deadline, row.postpone);
                    let touched = row.touched || differs;
                    self.rules.tries[index] = Try { priority, deadline, postpone, touched, ..row };
                    self.rules.first(index).adjusted |= differs;
                }
            }
            5 | 6 => {
                let (repeats, waiting_retry) = (
                    broken && !row.work_done && !self.rules.first(index).stopped,
                    row.is(&[New]) && row.retry > 0,
                );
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
                let stop = self.random.random();
                let removed =
                    long_op!(self.store, item_remove, {"ids": ids, "reason": "tidy", "stop": stop});
                agrees(removed, self.rules.remove(index, stop));
            }
        }
    }

    pub(super) async fn assign(&mut self) {
        let Some((index, row)) = self.some_try(|t| t.is(&[New])) else { return };
        let owner = *[None, Some(1), Some(2)].choose(&mut self.random).unwrap();
        crate::owners::assign(&self.store, &[row.id], owner.map(|it| &*self.workers[it].name))
            .await;
        self.rules.tries[index].owner = owner;
    }

    /// Only what a person has open goes on with another.
    pub(super) async fn hand_over(&mut self) {
        let Some((index, row)) = self.some_try(|t| t.is(&[InProgress, Abandoned])) else { return };
        let worker = self.random.random_range(1..3);
        let to = &self.workers[worker];
        let handed = long_op!(self.store, item_hand_over, {"ids": [row.id], "to": to.name});
        let allowed = match row.status {
            _ if row.worker == 0 => false,
            InProgress => row.worker != worker,
            _ => !row.verified && !self.rules.is_blocked(&row),
        };
        assert_eq!(handed.unwrap().changed == 1, allowed, "{row:?}");
        if allowed {
            let held = self.store.engine.read(to).await.unwrap().held().await.unwrap().held;
            let held = held.into_iter().find(|it| it.item.id == row.id).unwrap();
            self.rules.tries[index] = Try {
                status: InProgress,
                worker,
                owner: row.owner.and(Some(worker)),
                lease: Some(held.lease),
                started: self.now(),
                expires: held.item.lease_expires.unwrap(),
                handed_over: true,
                was_abandoned: false,
                taken_back: false,
                ..row
            };
        }
    }

    pub(super) async fn correct(&mut self) {
        let Some((index, row)) = self.some_try(|t| t.is(&[New, Failed])) else { return };
        let amount = row.amount
            + self.random.random_range(1..50) * *[-1, 1].choose(&mut self.random).unwrap();
        let name = secret(self.rules.line(row.first).pop().unwrap());
        self.store.edit(row.id, json!({"data": {"Amount": amount, "Name": name}})).await.unwrap();
        self.rules.tries[index] = Try { amount, touched: true, ..row };
        self.rules.first(index).adjusted = true;
    }

    /// No byte of the store's files spells the case's data afterwards.
    pub(super) async fn erase(&mut self) {
        let Some((index, row)) = self.some_try(|_| true) else { return };
        let name = secret(self.rules.line(row.first).pop().unwrap());
        write_op!(self.store, item_comment, {"id": row.id, "text": name}).unwrap();
        let file = self.store.engine.folder().join(STORE_FILE);
        let is_there = || {
            let files = [file.clone(), file.with_extension("db-wal")].map(std::fs::read);
            let pattern = regex::bytes::Regex::new(&name).unwrap();
            files.iter().flatten().any(|bytes| pattern.is_match(bytes))
        };
        assert!(is_there());
        let request = Erase { id: row.id, reason: "asked to".into(), version: None };
        let erase =
            self.store.engine.erase_case(&self.store.actor, request, |_| Box::new(|_| None));
        erase.await.unwrap();
        assert!(!is_there(), "{row:?}");
        self.rules.erase(index);
    }
}
