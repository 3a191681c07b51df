//! How a case stands to a control: whether it owes a decision there, and how far it may go.
//!
//! Nothing of this is stored. It follows from the queues that the case has entered and the values
//! that it has held, so it also holds for cases that are older than the control.

use indexmap::IndexMap;

use crate::base::json::Json;
use crate::model::case::{Entry, Step};
use crate::model::control::{Control, ControlList};
use crate::model::guarded::{FieldChange, Guarded, is_blank, is_same_field};
use crate::model::queue::QueueRow;

/// A case's values now, and the changes that led to them, oldest first.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    pub now: &'a IndexMap<String, Json>,
    pub changes: &'a [FieldChange],
}

/// Where a success in a queue is about to go.
#[derive(Clone, Copy)]
pub(crate) struct Exit<'a> {
    pub from: &'a QueueRow,
    /// None ends the case.
    pub to: Option<i64>,
    /// The place of the decision that names `to`. None if routes or the Next queue chose it.
    pub decision: Option<usize>,
}

pub(crate) struct Clearance<'a> {
    pub control: &'a Control,
    /// The feeders that the case has been in, and the other queues on its first way to the control.
    earlier: Vec<i64>,
    /// The queues that it was let into past the control. It may go wherever they lead.
    cleared: Vec<i64>,
}

impl<'a> Clearance<'a> {
    pub fn of(control: &'a Control, all: &ControlList, path: &[Step]) -> Self {
        let mut case = Self { control, earlier: Vec::new(), cleared: Vec::new() };
        let mut from = None;
        for &Step { queue_id, entry } in path {
            let is_sent_on = entry == Entry::Passed
                && from.is_some_and(|from| match from == control.id {
                    true => !case.earlier.contains(&queue_id),
                    false => case.admits(from),
                });
            // A copy has not been approved, and a case that is moved to a control starts again.
            let starts_again = match entry {
                Entry::Moved => all.includes(queue_id),
                entry => entry != Entry::Passed,
            };
            if starts_again || control.is_fed_by(queue_id) {
                case.cleared.clear();
            }
            let was_let_in = control.has_behind(queue_id)
                || control.is_passed_at(queue_id) && case.feeders().next().is_some();
            if control.is_fed_by(queue_id) {
                case.earlier.push(queue_id);
            } else if is_sent_on || was_let_in {
                case.cleared.push(queue_id);
            } else if !case.has_been_there() {
                case.earlier.push(queue_id);
            }
            from = Some(queue_id);
        }
        case
    }

    fn feeders(&self) -> impl Iterator<Item = i64> {
        self.earlier.iter().copied().filter(|id| self.control.is_fed_by(*id))
    }

    fn has_been_there(&self) -> bool {
        self.earlier.contains(&self.control.id)
    }

    /// Whether the control has anything to do with the case.
    pub fn applies(&self) -> bool {
        self.is_past() || self.feeders().next().is_some()
    }

    /// Through the control, or round it.
    pub fn is_past(&self) -> bool {
        !self.cleared.is_empty()
    }

    pub fn admits(&self, queue_id: i64) -> bool {
        self.cleared.iter().any(|start| self.control.leads_on(*start, queue_id))
    }

    pub fn guarded(&self) -> Guarded {
        let mut guarded = self.control.guarded.clone();
        // An amount that is filled in by the decider, or later, has been seen by no second person.
        if self.has_been_there() {
            guarded.even_blank = self.control.amounts.clone();
        }
        guarded
    }

    /// None if the routes cannot tell.
    fn is_sent_by(&self, values: &IndexMap<String, Json>) -> Option<bool> {
        let verdicts = Vec::from_iter(self.feeders().map(|id| self.control.would_get(id, values)));
        let is_sent = verdicts.contains(&Some(true));
        (is_sent || !verdicts.contains(&None)).then_some(is_sent)
    }

    /// Whether it has been at the control, or any values that it has held would have sent it there.
    pub fn needs_decision(&self, Values { now, changes }: Values) -> bool {
        if self.has_been_there() || self.is_sent_by(now) != Some(false) {
            return true;
        }
        let (mut held, mut undone) = (now.clone(), Vec::<&FieldChange>::new());
        for change in changes.iter().rev() {
            // The fields of one edit were never held apart.
            let is_together = |later: &&FieldChange| {
                (later.at, &later.actor) == (change.at, &change.actor)
                    && later.field != change.field
            };
            if !undone.iter().all(is_together) {
                if self.is_sent_by(&held) == Some(true) {
                    return true;
                }
                undone.clear();
            }
            undone.push(change);
            // A blank, or what no route can read, stands for the value that followed it.
            let is_value =
                |it: &&Json| !is_blank(Some(it)) && self.control.can_read(&change.field, it);
            if let Some(before) = change.before.as_ref().filter(is_value) {
                held.retain(|name, _| !is_same_field(name, &change.field));
                held.insert(change.field.clone(), before.clone());
            }
        }
        !undone.is_empty() && self.is_sent_by(&held) == Some(true)
    }

    /// Whether a case that was routed round the control would not have been, had it had these values.
    pub fn is_lost_by(
        &self,
        before: &IndexMap<String, Json>,
        after: &IndexMap<String, Json>,
    ) -> bool {
        self.is_past() && !self.has_been_there() && {
            let sent = self.is_sent_by(after);
            sent != Some(false) && sent != self.is_sent_by(before)
        }
    }

    /// Whether it must not be moved to that queue before it has had its decision.
    pub fn bars(&self, queue_id: i64, values: Values) -> bool {
        self.control.is_passed_at(queue_id) && !self.admits(queue_id) && self.needs_decision(values)
    }

    /// Whether it must go to the control instead.
    pub fn diverts(&self, Exit { from, to, decision }: Exit, values: Values) -> bool {
        let (control, is_feeder) = (self.control, self.control.is_fed_by(from.id));
        match to {
            _ if from.id == control.id => false,
            None => is_feeder && decision.is_none() && self.needs_decision(values),
            // A manager has given the feeder this way round.
            Some(_) if is_feeder && decision.is_some() && !self.has_been_there() => false,
            Some(to) => {
                let mut approved = control.queue().usual_destinations();
                let is_rejection = decision.is_some()
                    && decision != from.usual_decision()
                    && !approved.any(|id| control.leads_on(to, id));
                !is_rejection && self.bars(to, values)
            }
        }
    }
}

/// A case that an edit has sent to a control goes back to where it was, so that no work is done twice.
pub(crate) fn resumed(all: &ControlList, path: &[Step], to: i64) -> Option<i64> {
    // What its original went through is no work of a copy's.
    let path = &path[path.iter().rposition(|step| step.entry == Entry::New)?..];
    let control = all.0.iter().find(|it| path.last().is_some_and(|step| step.queue_id == it.id))?;
    let at_controls = path.iter().rev().take_while(|step| all.includes(step.queue_id)).count();
    let moved = path.iter().rposition(|step| step.entry == Entry::Moved)?;
    let before = Some(&path[..moved]).filter(|_| moved >= path.len() - at_controls)?;
    let was_worked =
        before.windows(2).any(|it| it[0].queue_id == to && it[1].entry == Entry::Passed);
    let left = before.iter().rfind(|step| control.leads_on(to, step.queue_id))?;
    (was_worked && !control.is_fed_by(to)).then_some(left.queue_id)
}
