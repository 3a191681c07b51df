//! The one way into a queue, for items that are added, uploaded, cloned, passed on or moved.

use crate::base::schema;
use crate::items::guard::{self, Guard};
use crate::model::case::Link;
use crate::model::item::{Internal, Priority, Source, SourceKind};
use crate::model::postponed::Postponed;
use crate::model::reference;
use crate::model::undone::Resolution;
use crate::store::prelude::*;
use crate::store::tables::notes::{self, Notes};
use crate::store::tables::{references, undone};

/// What a caller decides about any item.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct NewItem {
    pub reference: Option<String>,
    pub priority: Priority,
    pub deadline: Option<Timestamp>,
    pub postpone: Option<Timestamp>,
    pub data: Json,
}

impl NewItem {
    /// Applies every rule of the queue that needs no look at its other items.
    pub(crate) fn checked(mut self, queue: &QueueSettings) -> Result<Self> {
        self.reference = reference::checked(self.reference.as_deref(), queue)?;
        self.data.check_as_data("data")?;
        schema::check(&queue.specific_schema, "data", &self.data)?;
        Ok(self)
    }

    /// As the first try of a case of its own, which has yet to [`enter`] a queue.
    pub(crate) fn with_id(self, id: i64, source: Source) -> Item {
        let Self { reference, priority, deadline, postpone, data } = self;
        let internal = Internal { item_id: id, latest: true, arrival: id, ..Internal::default() };
        let key = uuid::Uuid::new_v4().to_string();
        Item {
            id,
            key,
            case: id,
            reference,
            priority,
            deadline,
            postpone,
            data,
            source,
            version: 1,
            internal,
            ..Item::default()
        }
    }
}

/// Where an item comes from, and what only some items bring along.
#[derive(Default)]
pub(crate) struct Origin {
    pub source: Source,
    pub made_from: Option<(Item, Link)>,
    /// For a case that is passed on, which `Guard::pass` has let in.
    pub notes: Notes,
    pub lock_key: Option<String>,
    pub progress: Option<String>,
    pub process: Option<(i64, String)>,
    pub run_as: Option<(i64, String)>,
    /// For an item that a restore undid: the key that it had.
    pub key: Option<String>,
}

impl Origin {
    pub fn made_from(item: &Item, link: Link) -> Self {
        let description = match link {
            Link::Cloned => format!("Clone of item {}", item.id),
            Link::Passed | Link::Added => {
                format!("Passed on from item {} of {}", item.id, item.queue)
            }
        };
        let source = Source { kind: SourceKind::Item, description };
        Self { source, made_from: Some((item.clone(), link)), ..Self::default() }
    }
}

/// Puts items that have been [`NewItem::checked`] into a queue, or refuses them all and writes nothing.
/// An item that is moved comes with how it was, and why it is moved.
pub(crate) async fn enter(
    tx: &mut Tx,
    queue: &QueueRow,
    mut items: Vec<Item>,
    moved_from: Option<(&Item, Option<&str>)>,
) -> Result<Vec<Item>> {
    let settings = &queue.settings;
    let sla_deadline = settings.deadline(None, tx.now, &tx.calendar);
    for item in &mut items {
        item.queue.clone_from(&settings.name);
        (item.internal.queue_id, item.internal.queue_deleted) = (queue.id, queue.is_deleted());
        item.internal.risk = settings.risk();
        item.relock(settings);
        if !item.internal.from_history {
            item.created = tx.now;
            item.deadline = item.deadline.or(sla_deadline);
        }
    }
    if tx.has_undone && settings.unique_reference {
        undone::must_not_repeat(tx, queue.id, &items).await?;
    }
    references::take(tx, queue, &items).await?;
    let written = items.into_iter().map(|item| match moved_from {
        Some((before, why)) => item_writes::save(tx, before, item, Action::Moved, why),
        None => item_writes::insert(tx, item, Action::Added),
    });
    written.collect()
}

/// Writes nothing if it refuses.
pub(super) async fn add(
    tx: &mut Tx,
    queue: &QueueRow,
    item: NewItem,
    origin: Origin,
) -> Result<Item> {
    let mut item = item.checked(&queue.settings)?.with_id(tx.take_number(), origin.source);
    (item.internal.process_id, item.process) = origin.process.unzip();
    (item.internal.run_as_id, item.run_as) = origin.run_as.unzip();
    item.internal.lock_is_own = origin.lock_key.is_some();
    (item.lock_key, item.progress) = (origin.lock_key, origin.progress);
    let mut notes = origin.notes;
    if !matches!(origin.made_from, Some((_, Link::Passed))) {
        guard::must_take_new(tx, queue).await?;
        if let Some((earlier, link)) = &origin.made_from {
            notes.changes = Guard::of(tx, earlier).await?.copy(*link, queue, &item.data)?;
        }
    }
    if let Some((earlier, link)) = &origin.made_from {
        item.internal.parent = Some((earlier.internal.item_id, *link));
        if *link != Link::Cloned {
            item.case = earlier.case;
            item.internal.case_upload_id = earlier.internal.case_upload_id;
            item.internal.source_queue_id = Some(earlier.queue_id());
            let by_sla = queue.settings.deadline(None, tx.now, &tx.calendar);
            item.deadline = item.deadline.or(by_sla.into_iter().chain(earlier.deadline).min());
        }
    }
    let item = match tx.has_undone {
        true => enter_again(tx, queue, item, origin.key).await?,
        false => enter(tx, queue, vec![item], None).await?.remove(0),
    };
    notes::keep(tx, &item, &notes);
    Ok(item)
}

/// After a restore, a case may come to a queue where it has been before. Its item there is withheld
/// from the start, unless all that it had done was wait.
async fn enter_again(
    tx: &mut Tx,
    queue: &QueueRow,
    mut item: Item,
    key: Option<String>,
) -> Result<Item> {
    // One that is added again from its own row is being dealt with.
    let is_brought = match item.internal.parent {
        Some((_, Link::Added)) => true,
        Some((_, Link::Passed)) => key.is_none(),
        _ => false,
    };
    if !is_brought {
        item.key = key.unwrap_or(item.key);
        return Ok(enter(tx, queue, vec![item], None).await?.remove(0));
    }
    let Some(row) = undone::awaiting(tx, &item, queue.id, key.as_deref()).await? else {
        let lookalike = undone::lookalike(tx, &item, queue.id).await?;
        item.withheld = lookalike.is_some();
        let item = enter(tx, queue, vec![item], None).await?.remove(0);
        if let Some(lookalike) = lookalike {
            undone::list_beside(tx, lookalike, &item).await?;
        }
        return Ok(item);
    };
    let is_afresh = row.parent_resolution == Some(Resolution::WorkAgain);
    let is_same = row.last.data.as_ref() == Some(&item.data) && row.queue_id == Some(queue.id);
    let may_wait = row.is_untouched
        && row.former_try_id.is_some()
        && (is_same || is_afresh && undone::lookalike(tx, &item, queue.id).await?.is_none());
    (item.key, item.withheld) = (row.key.clone(), !may_wait);
    if is_same && !is_afresh {
        item.deadline = row.last.deadline;
    }
    let item = enter(tx, queue, vec![item], None).await?.remove(0);
    undone::link(tx, &row, &item).await?;
    if !item.withheld {
        let mark = async |tx: &mut Tx| undone::mark_resolved(tx, row.id, Resolution::PutBack).await;
        tx.acting_as(Actor::worktray(), mark).await?;
    }
    Ok(item)
}

/// Takes a waiting item to another queue, once its [`Guard`] has allowed or asked for that.
pub(super) async fn relocate(
    tx: &mut Tx,
    item: &Item,
    to: &QueueRow,
    why: Option<&str>,
) -> Result<Item> {
    if item.process.is_some() || item.run_as.is_some() {
        let message = format!("Item {} is tied to its process, so it cannot be moved.", item.id);
        return Err(Error::conflict(message));
    }
    let mut moved = Item { retry_number: 0, owner: None, ..item.clone() };
    moved.internal.arrival = tx.take_number();
    (moved.internal.touched, moved.internal.adjusted) = (true, true);
    // The date is for the work past the control, which can decide before it.
    let (queue_id, controls) = (item.queue_id(), queues::controls(tx).await?);
    let goes_back = controls.0.iter().any(|it| it.id == to.id && it.is_passed_at(queue_id));
    let mut notes = Notes::default();
    if let Some(until) = moved.postpone.take_if(|until| goes_back && *until > tx.now) {
        notes = notes::of(tx, item).await?;
        notes.postponed.push(Postponed { queue_id, control_id: to.id, until });
    }
    let moved = enter(tx, to, vec![moved], Some((item, why))).await?.remove(0);
    notes::keep(tx, item, &notes);
    Ok(moved)
}
