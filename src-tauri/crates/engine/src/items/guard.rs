//! The one rule of the controls: does this case, with these values, owe a decision that it does not have?
//!
//! It is asked wherever an item enters a queue (`admit.rs`) or its data changes (`data_change.rs`,
//! and output in `pass_on.rs`).

use std::sync::Arc;

use indexmap::IndexMap;

use crate::items::field_changes::{self, Past};
use crate::model::case::{Entry, Link, Step};
use crate::model::clearance::{self, Clearance, Exit, Values};
use crate::model::control::{Control, ControlList};
use crate::model::figures::has_two_readings;
use crate::model::guarded::{FieldChange, Guarded, Names, laid_over};
use crate::model::postponed::{self, Postponed};
use crate::store::lineage;
use crate::store::prelude::*;

/// What binds an item.
pub(super) struct Guard {
    queue_id: i64,
    leads_on: bool,
    data: Json,
    past: Past,
    controls: Arc<ControlList>,
    path: Vec<Step>,
    /// By any queue of the path.
    protected: Names,
}

/// What new data would mean for an item.
#[derive(Default)]
pub(super) struct Effect {
    /// The fields that only an edit with a reason may change, each with the words for why.
    pub needs_reason: Vec<(String, String)>,
    /// The control whose decision it would owe, or else another queue that the routes would choose.
    pub goes_to: Option<i64>,
}

impl Guard {
    pub async fn of(view: &mut View, item: &Item) -> Result<Self> {
        let controls = queues::controls(view).await?;
        let protects = queues::any_protects(view).await?;
        let (path, past) = match protects || !controls.0.is_empty() {
            true => (lineage::path(view, item).await?, Past::of(view, item).await?),
            false => Default::default(),
        };
        let mut protected = Names::default();
        for step in path.iter().filter(|_| protects) {
            protected.add(queues::with_id(view, step.queue_id).await?.settings.protected_fields);
        }
        let leads_on = !controls.0.is_empty()
            && queues::with_id(view, item.queue_id()).await?.links.destinations().next().is_some();

        Ok(Self {
            queue_id: item.queue_id(),
            leads_on,
            data: item.data.clone(),
            past,
            controls,
            path,
            protected,
        })
    }

    fn clearances(&self) -> impl Iterator<Item = Clearance<'_>> {
        self.controls.0.iter().map(|control| Clearance::of(control, &self.controls, &self.path))
    }

    /// The protected fields, and what the chosen controls guard.
    fn guarded_by(&self, is_chosen: impl Fn(&Clearance) -> bool) -> Guarded {
        let mut guarded = Guarded { protected: self.protected.clone(), ..Guarded::default() };
        self.clearances().filter(is_chosen).for_each(|it| guarded.add(&it.guarded()));
        // A value that was taken out has left no blank to fill in.
        let held =
            self.past.changes(&guarded).into_iter().filter_map(|it| Some((it.field, it.before?)));
        let held = Vec::from_iter(held.filter(|(field, value)| guarded.keeps(field, value)));
        guarded.even_blank.add(held.into_iter().map(|(field, _)| field));
        guarded
    }

    /// What output cannot change.
    pub fn fixed(&self) -> Guarded {
        let mut fixed = self.guarded_by(|it| it.is_past() || it.control.id == self.queue_id);
        // A first currency would change the worth of what goes on. At the end it only reports.
        for it in self.clearances().filter(|it| self.leads_on && it.has_been_there()) {
            if it.is_past() || it.control.id == self.queue_id {
                fixed.even_blank.add(&it.control.currencies.0);
            }
        }
        fixed
    }

    /// The date that a success waits for in the `next` queue, and the dates that it carries on.
    pub fn dates(
        &self,
        exit: Exit,
        next: i64,
        now: Timestamp,
    ) -> (Option<Timestamp>, Vec<Postponed>) {
        let mut dates = self.past.notes.postponed.clone();
        dates.retain(|it| it.until > now);
        let turned_down =
            exit.needs_reason() && !self.controls.0.iter().any(|it| it.has_on_approved_way(next));
        (postponed::take_for(&mut dates, next, &self.controls, turned_down), dates)
    }

    /// What an item shows the changes of, here or in the queue that it goes to `next`.
    fn shown(&self, next: Option<&QueueRow>) -> Guarded {
        let is_ahead = |control: &Control| next.is_some_and(|next| control.is_fed_by(next.id));
        let mut shown = self.guarded_by(|it| it.applies() || is_ahead(it.control));
        shown.protected.add(next.iter().flat_map(|queue| &queue.settings.protected_fields));
        shown
    }

    pub fn changes(&self) -> Vec<FieldChange> {
        self.past.changes(&self.shown(None))
    }

    /// Those that whoever finishes it must have seen.
    pub fn changes_to_see(&self) -> Vec<FieldChange> {
        let (mut changes, is_control) = (self.changes(), self.controls.includes(self.queue_id));
        changes.retain(|change| is_control || self.protected.covers(&change.field));
        changes
    }

    /// The control that it still has to pass, while it is in a queue that does not lead there.
    pub fn owed(&self) -> Option<&Control> {
        let values = Values { now: &self.data.entries(), changes: &self.changes() };
        let is_off_its_way = |it: &Clearance| !it.is_past() && !it.control.is_fed_by(self.queue_id);
        let owed = self.clearances().find(|it| is_off_its_way(it) && it.needs_decision(values));
        owed.map(|it| it.control)
    }

    pub fn must_allow_output(&self, output: &Json) -> Result<()> {
        let (fixed, data) = (self.fixed(), &self.data);
        if fixed.is_empty() {
            return Ok(());
        }
        if let Some(field) = fixed.overwritten(data, output) {
            return Err(fixed.refusal(&field, "output"));
        }
        let is_lost =
            |it: Clearance| it.is_lost_by(&data.entries(), &laid_over(data, output).entries());
        if self.clearances().filter(Clearance::went_round).any(is_lost) {
            let message = "With this output the case would have needed approval. Only an edit with a reason can fill that in.";
            return Err(Error::invalid("output", message));
        }
        Ok(())
    }

    /// Where a success really goes, with its data as it is passed on, and the changes that it shows there.
    pub async fn pass(
        &self,
        view: &mut View,
        mut exit: Exit<'_>,
        data: &Json,
    ) -> Result<(Option<i64>, Vec<FieldChange>)> {
        // No queue of the store protects or guards anything.
        if self.path.is_empty() {
            return Ok((exit.to, Vec::new()));
        }
        exit.to = clearance::resumed(&self.controls, &self.path, exit).or(exit.to);
        let next = match exit.to {
            Some(id) => Some(queues::with_id(view, id).await?),
            None if self.clearances().any(|it| it.applies() && !it.is_past()) => None,
            None => return Ok((None, Vec::new())),
        };
        let shown = self.shown(next.as_ref());
        let mut changes = self.past.changes(&shown);
        let replaced = [&self.data, data];
        changes.extend(field_changes::now(view, Action::ChangedByOutput, replaced, &shown));
        let now = &data.entries();
        let owed = self.clearances().find(|it| it.diverts(exit, Values { now, changes: &changes }));
        Ok((owed.map(|it| it.control.id).or(exit.to), changes))
    }

    /// For a clone of the item, or one of the `items` of its result. Gives the changes that it shows.
    pub fn copy(&self, link: Link, queue: &QueueRow, data: &Json) -> Result<Vec<FieldChange>> {
        let (own, protected) = (&self.data, self.guarded_by(|_| false));
        let changed = match link {
            Link::Cloned => protected.changed(own, data).into_iter().next().map(|(field, _)| field),
            _ => protected.overwritten(own, data),
        };
        if let Some(field) = changed {
            return Err(protected.refusal(&field, "data"));
        }

        let mut changes = self.past.changes(&self.shown(Some(queue)));
        // A field that was left out or given anew has no past there.
        let (own, data) = (own.entries(), data.entries());
        changes.retain(|change| own.get(&change.field) == data.get(&change.field));
        Ok(changes)
    }

    pub fn must_allow_move(&self, view: &View, id: i64, to: &QueueRow) -> Result<()> {
        let changes = self.changes();
        let values = Values { now: &self.data.entries(), changes: &changes };
        if let Some(owed) = self.clearances().find(|it| it.bars(to.id, values)) {
            let to = &to.settings.name;
            let control = owed.control.queue().name_for(&view.actor);
            let message = match owed.is_past() && owed.has_been_there() {
                true => format!(
                    "\"{control}\" did not send item {id} to \"{to}\", so it cannot be moved there."
                ),
                false => format!(
                    "Item {id} cannot be moved to \"{to}\" until a different person has decided on it in \"{control}\"."
                ),
            };
            return Err(Error::new(Code::Forbidden, message));
        }
        let mut skipped =
            self.clearances().filter(|it| it.control.has_behind(to.id) && !it.admits(to.id));
        match skipped.next().filter(|_| !to.settings.direct_adds) {
            Some(skipped) => Err(closed(&view.actor, to, skipped.control)),
            None => Ok(()),
        }
    }

    /// For an item that the routes sent straight here, round a control.
    fn routed_elsewhere(
        &self,
        before: &IndexMap<String, Json>,
        now: &IndexMap<String, Json>,
    ) -> Option<i64> {
        let passed = self.path.iter().rposition(|step| step.entry != Entry::Moved)?;
        let from =
            self.path[..passed].last().filter(|_| self.path[passed].entry == Entry::Passed)?;
        self.clearances().filter(Clearance::is_past).find_map(|it| {
            let [then, afresh] =
                [before, now].map(|values| it.control.route(from.queue_id, values).flatten());
            afresh.filter(|_| then == Some(self.queue_id) && afresh != then)
        })
    }

    /// Converting keeps a value. It counts only where the routes or the decider may have misread it.
    pub fn effect(&self, view: &View, action: Action, data: &Json) -> Effect {
        let (own, is_edit) = (&self.data, action == Action::Edited);
        let (before, now) = (&own.entries(), &data.entries());
        let mut changes = self.changes();
        changes.extend(field_changes::now(view, action, [own, data], &self.shown(None)));
        let is_owed = |it: &Clearance| {
            let guarded = self.guarded_by(|other| other.control.id == it.control.id);
            let counts = |(_, [before, _]): &(String, [Option<Json>; 2])| {
                is_edit || it.has_been_there() && before.as_ref().is_some_and(has_two_readings)
            };
            let is_changed = it.is_past() && guarded.changed(own, data).iter().any(counts);
            is_changed && it.needs_decision(Values { now, changes: &changes })
                || it.is_lost_by(before, now)
        };
        let mut goes_to = self.clearances().find(is_owed).map(|it| it.control.id);
        let mut fixed = self.guarded_by(|it| it.is_past());
        if is_edit && !fixed.changed(own, data).is_empty() {
            goes_to = goes_to.or_else(|| self.routed_elsewhere(before, now));
        }
        fixed.edits_of_blanks |= goes_to.is_some();
        let changed = fixed.changed(own, data).into_iter().filter(|_| is_edit);
        let needs_reason =
            changed.map(|(field, _)| (field.clone(), fixed.in_words(&field))).collect();
        Effect { needs_reason, goes_to }
    }
}

/// Refuses what is added, uploaded or cloned straight into a queue behind a control. That includes the
/// `items` of a result: one approval is for one payment.
pub(crate) async fn must_take_new(view: &mut View, queue: &QueueRow) -> Result<()> {
    let controls = queues::controls(view).await?;
    controls.closing(queue).map_or(Ok(()), |control| Err(closed(&view.actor, queue, control)))
}

fn closed(actor: &Actor, queue: &QueueRow, control: &Control) -> Error {
    let (queue, control) = (&queue.settings.name, control.queue().name_for(actor));
    let message = format!(
        "\"{queue}\" takes only cases that have been through \"{control}\" or were routed round it. A manager can allow direct adds."
    );
    Error::new(Code::Forbidden, message).at("queue")
}
