//! The queues that approved cases go through. They are past a control even if a decision of theirs
//! leads back to it: a "Return" in Payment must not switch Approval off.
//!
//! No setting says which decision approves, so this is the one place that works it out.

use crate::model::queue::QueueRow;
use crate::model::queue_graph::{flows, reach, usually_leads};

pub(crate) struct ApprovedWay<'a> {
    pub all: &'a [&'a QueueRow],
    pub control: &'a QueueRow,
}

impl<'a> ApprovedWay<'a> {
    /// It begins at the control, and where the routes send the cases that need no approval.
    pub fn queues(&self) -> Vec<&'a QueueRow> {
        let is_way_round =
            |it: &&QueueRow| self.gets_the_rest(it.id) && !self.usually_returns(it.id);
        let starts = self.all.iter().copied().filter(is_way_round).chain([self.control]);
        let is_step = |from: &QueueRow, to: &QueueRow| {
            from.links.destinations().any(|id| id == to.id) && self.next(from).contains(&to.id)
        };
        let way = starts.flat_map(|start| reach(self.all, start, is_step));
        way.filter(|queue| !self.is_before(queue.id)).collect()
    }

    /// Where a queue of the way sends the cases that go well.
    pub fn next(&self, queue: &QueueRow) -> Vec<i64> {
        let (is_control, links) = (queue.id == self.control.id, &queue.links);
        let decisions = queue.settings.decisions.iter().zip(&links.decision_ids);
        let likeliest = decisions.min_by_key(|(decision, to)| {
            let (steps, needs_reason) =
                (to.and_then(|id| self.steps_back(id)), decision.needs_reason);
            if !is_control {
                return (steps.is_some(), steps == Some(1), needs_reason, false);
            }
            // Rejecting and sending back look alike, so between those two the order decides.
            let stops = steps.is_some() || to.is_none() && !decision.routed;
            (!to.is_some_and(|id| self.gets_the_rest(id)), steps == Some(1), needs_reason, stops)
        });
        let goes_well =
            |id: &i64| is_control || links.next_queue_id == Some(*id) || !self.usually_returns(*id);
        let next =
            queue.routed_destinations().filter(goes_well).chain(likeliest.and_then(|(_, to)| *to));
        next.filter(|id| !self.is_before(*id)).collect()
    }

    /// With nobody deciding, a case can get from there to the control.
    pub fn is_before(&self, queue_id: i64) -> bool {
        flows(self.all, queue_id, self.control.id)
    }

    /// It is the Next queue of one whose routes lead to the control, and no control itself.
    fn gets_the_rest(&self, queue_id: i64) -> bool {
        let is_control =
            self.all.iter().any(|it| it.id == queue_id && it.settings.different_person);
        let senders = self.all.iter().filter(|it| it.links.next_queue_id == Some(queue_id));
        let mut gates =
            senders.filter(|it| it.settings.goes_by_routes() && it.id != self.control.id);
        gates.any(|it| self.is_before(it.id)) && !self.is_before(queue_id) && !is_control
    }

    fn usually_returns(&self, queue_id: i64) -> bool {
        self.steps_back(queue_id).is_some()
    }

    /// How many queues are nearer than the control, if the usual way from there leads to it.
    fn steps_back(&self, queue_id: i64) -> Option<usize> {
        let start = self.all.iter().find(|queue| queue.id == queue_id)?;
        reach(self.all, start, usually_leads).iter().position(|it| it.id == self.control.id)
    }
}
