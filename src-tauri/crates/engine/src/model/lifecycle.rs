//! The lifecycle of a try: every way from one status to another.
//!
//! `insert` and `save` in `store/tables/item_writes.rs` refuse what [`LIFECYCLE`] lacks. The window's
//! buttons and the manual's diagram are generated from it, by `scripts/generate`.
//!
//! These writes go past the two, because they change no status:
//!
//! | Write | Where | Does |
//! |---|---|---|
//! | Parking | `store/tables/ready.rs` and `store/tables/locks.rs` | Keeps blocked New rows out of the ready indexes |
//! | Postponement ends | `store/tables/ready.rs` | Puts New rows into the ready indexes |
//! | Lease renewal | `renew_lease` in `store/tables/item_writes.rs`, and `items/due.rs` | Moves the end of a lease |
//! | New lock keys | `set_lock_key` in `store/tables/item_writes.rs`, and `queues/relock.rs` | Follows a change of "Lock by" |
//! | Double work | `items/late.rs` | Flags a row |
//! | Removal | `items/purge.rs` | Deletes rows for good |
//! | Withholding | `upkeep/restore/since.rs` and `store/tables/undone.rs` | Keeps what changed since a backup out of the ready indexes |
//! | Restore | `upkeep/restore` | Replaces every row with a backup's |

use crate::base::prelude::*;
use crate::model::backlog::Movement;
use crate::model::event::Action;
use crate::model::item::Item;
use crate::model::item::Status::{
    self, Abandoned, Deleted, Failed, InProgress, New, Retried, Successful,
};

pub struct Transition {
    /// As history records it.
    pub action: Action,
    /// None for a row that is added.
    pub from: &'static [Status],
    /// None if the status stays as it is.
    pub to: &'static [Status],
    pub only_if: Option<Precondition>,
    /// What asks for it, unless a lease's holder or the engine itself brings it about.
    pub command: Option<ItemCommand>,
    /// The words on its arrow.
    pub cause: &'static str,
}

const BROKEN: &[Status] = &[Failed, Abandoned];
const NOT_IN_WORK: &[Status] = &[New, Successful, Failed, Abandoned, Retried];
const UNCHANGED: &[Status] = &[];

#[rustfmt::skip]
pub const LIFECYCLE: &[Transition] = &[
    way(Action::Added,       &[],           &[New],        "added"),
    way(Action::RetryAdded,  &[],           &[New],        "the next try of a Retried one"),
    way(Action::Claimed,     &[New],        &[InProgress], "claimed").on(ItemCommand::Claim),

    way(Action::Completed,   &[InProgress], &[Successful], "completed"),
    way(Action::Failed,      &[InProgress], &[Failed],     "exception, or result refused"),
    way(Action::Failed,      &[InProgress], &[Retried],    "application exception, with a retry left"),
    way(Action::Postponed,   &[InProgress], &[New],        "postponed"),
    way(Action::HandedBack,  &[InProgress], &[New],        "handed back"),
    way(Action::Abandoned,   &[InProgress], &[Abandoned],  "lease ran out, given up or taken back").on(ItemCommand::TakeBack),
    way(Action::Abandoned,   &[InProgress], &[Retried],    "abandoned, if the queue retries that"),
    way(Action::Resumed,     &[Abandoned],  &[InProgress], "late report"),
    way(Action::Resumed,     &[Retried],    &[InProgress], "late word that the work was done"),
    way(Action::Resumed,     &[Failed],     &[New],        "never started, and its work found done"),
    way(Action::HandedOver,  &[InProgress], UNCHANGED,     "handed over").on(ItemCommand::HandOver),
    way(Action::HandedOver,  &[Abandoned],  &[InProgress], "handed over").on(ItemCommand::HandOver),

    way(Action::Failed,      &[New],        &[Failed],     "lock timeout, its deadline or its case stops it, or its process cannot run"),
    way(Action::Failed,      &[New],        &[Retried],    "lock timeout, with a retry left"),

    way(Action::Resubmitted, BROKEN,        &[Retried],    "resubmitted").on(ItemCommand::Resubmit),
    way(Action::Resubmitted, &[New],        UNCHANGED,     "resubmitted").on(ItemCommand::Resubmit).only_if(Precondition::IsRetry),
    way(Action::Superseded,  BROKEN,        &[Retried],    "done by hand in the next try").on(ItemCommand::DoneByHand),
    way(Action::DoneByHand,  &[New],        &[Successful], "done by hand").on(ItemCommand::DoneByHand),
    way(Action::Edited,      &[New, Failed, Abandoned], UNCHANGED, "edited").on(ItemCommand::Edit),
    way(Action::Converted,   &[New, Successful, Failed, Abandoned, Retried, Deleted], UNCHANGED, "converted"),
    way(Action::Moved,       &[New],        UNCHANGED,     "moved").on(ItemCommand::Move),
    way(Action::Assigned,    &[New, Failed, Abandoned], UNCHANGED, "assigned").on(ItemCommand::Assign),
    way(Action::Reviewed,    BROKEN,        UNCHANGED,     "reviewed").on(ItemCommand::Review),
    way(Action::Reviewed,    &[New, InProgress, Successful, Retried, Deleted], UNCHANGED, "verified")
        .on(ItemCommand::ClearDoubleWork).only_if(Precondition::DoubleWork),
    way(Action::Removed,     NOT_IN_WORK,   &[Deleted],    "deleted").on(ItemCommand::Remove),
    way(Action::Removed,     &[New],        &[Deleted],    "its case stopped, or its work found done"),
    way(Action::Restored,    &[Deleted],    NOT_IN_WORK,   "restored").on(ItemCommand::Restore),
];

/// What can be asked for a try by its id. Each has further rules of its own.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemCommand {
    Claim,
    TakeBack,
    Resubmit,
    DoneByHand,
    Edit,
    Move,
    Assign,
    HandOver,
    Review,
    /// Verifying a row outside the broken queue that may have been worked twice.
    ClearDoubleWork,
    Remove,
    Restore,
}

#[derive(Clone, Copy)]
pub enum Precondition {
    IsRetry,
    DoubleWork,
}

impl Precondition {
    fn holds_for(self, item: &Item) -> bool {
        match self {
            Self::IsRetry => item.retry_number > 0,
            Self::DoubleWork => item.double_work,
        }
    }
}

const fn way(
    action: Action,
    from: &'static [Status],
    to: &'static [Status],
    cause: &'static str,
) -> Transition {
    Transition { action, from, to, only_if: None, command: None, cause }
}

impl Transition {
    const fn on(self, command: ItemCommand) -> Self {
        Self { command: Some(command), ..self }
    }

    const fn only_if(self, precondition: Precondition) -> Self {
        Self { only_if: Some(precondition), ..self }
    }

    fn starts_from(&self, item: &Item) -> bool {
        self.from.contains(&item.status) && self.only_if.is_none_or(|it| it.holds_for(item))
    }

    fn leads(&self, before: Option<&Item>, to: Status) -> bool {
        match before {
            None => self.from.is_empty() && self.to.contains(&to),
            Some(item) if self.to.is_empty() => self.starts_from(item) && item.status == to,
            Some(item) => self.starts_from(item) && self.to.contains(&to),
        }
    }
}

impl ItemCommand {
    pub fn transitions(self) -> impl Iterator<Item = &'static Transition> {
        LIFECYCLE.iter().filter(move |way| way.command == Some(self))
    }

    pub fn applies_to(self, item: &Item) -> bool {
        self.transitions().any(|way| way.starts_from(item))
    }

    /// Refuses early, and in the user's words, what `save` would refuse.
    pub(crate) fn must_apply_to(self, item: &Item) -> Result<()> {
        if self.applies_to(item) {
            return Ok(());
        }
        let done = match self {
            Self::Claim => "claimed",
            Self::TakeBack => "taken back",
            Self::Resubmit => "resubmitted",
            Self::DoneByHand => "marked done by hand",
            Self::Edit => "edited",
            Self::Move => "moved",
            Self::Assign => "assigned",
            Self::HandOver => "handed over",
            Self::Review | Self::ClearDoubleWork => "reviewed",
            Self::Remove => "deleted",
            Self::Restore => "restored",
        };
        let (id, status) = (item.id, item.status.label());
        Err(Error::conflict(format!("Item {id} is {status}, so it cannot be {done}.")))
    }
}

/// How a change of a try takes its item out of a queue's backlog. With no `after`, its row is removed.
pub(crate) fn exit(before: &Item, after: Option<&Item>) -> Option<Movement> {
    match after {
        _ if !before.is_in_backlog() => None,
        None => Some(Movement::Removed),
        Some(after) if after.queue_id() != before.queue_id() => Some(Movement::Removed),
        Some(after) => match after.status {
            Successful => Some(Movement::Successful),
            Failed | Abandoned => Some(Movement::Failed),
            // Unless the try before it takes its place.
            Deleted => after.internal.latest.then_some(Movement::Removed),
            New | InProgress | Retried => None,
        },
    }
}

/// How a change of a try brings its item into a queue's backlog. With no `before`, its row is added.
pub(crate) fn entry(before: Option<&Item>, after: &Item) -> Option<Movement> {
    let Some(before) = before else {
        return (after.is_first_try() && after.is_in_backlog()).then_some(Movement::Received);
    };
    match (before.status, after.status) {
        _ if after.queue_id() != before.queue_id() => Some(Movement::Received),
        (Failed | Abandoned, New | InProgress | Retried) | (Deleted, New) => {
            Some(Movement::Reopened)
        }
        _ => None,
    }
}

/// With no `before`, the row is being added. History comes in as it ended in another system.
pub(crate) fn check(action: Action, before: Option<&Item>, after: &Item) -> Result<()> {
    if before.is_none() && after.internal.from_history
        || LIFECYCLE.iter().any(|way| way.action == action && way.leads(before, after.status))
    {
        return Ok(());
    }
    let (from, to) = (before.map_or("nothing", |item| item.status.label()), after.status.label());
    Err(Error::conflict(format!("Item {} cannot go from {from} to {to} as {action:?}.", after.id)))
}
