//! Adding and cloning items.

use crate::items::admit::{self, NewItem, Origin};
use crate::items::attachments::{self, NewAttachment};
use crate::items::tries::{self, Claimed};
use crate::items::{one_off, second_person};
use crate::model::case::Link;
use crate::model::item::{Priority, Source, SourceKind};
use crate::model::lock_key;
use crate::store::prelude::*;
use crate::store::tables::requests::{self, Repeatable};
use crate::store::tables::{locks, processes};

#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Add {
    pub queue: Option<String>,
    /// In place of a queue: runs this process once, through the Standard queue.
    pub process: Option<String>,
    pub reference: Option<String>,
    pub data: Option<Json>,
    pub priority: Option<Priority>,
    pub deadline: Option<Timestamp>,
    /// Not to be taken before this time.
    pub postpone: Option<Timestamp>,
    pub lock_key: Option<String>,
    pub progress: Option<String>,
    /// For administrators: the agent that a process runs as for this item.
    pub run_as: Option<String>,
    pub attachments: Option<Vec<NewAttachment>>,
    pub request_id: Option<String>,
}

/// A copy of an item, as a new one. What is left out is taken from the original.
#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct CloneItem {
    pub id: i64,
    pub reference: Option<String>,
    pub data: Option<Json>,
    pub priority: Option<Priority>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub deadline: Option<Option<Timestamp>>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Timestamp>>")]
    pub postpone: Option<Option<Timestamp>>,
}

impl Tx {
    pub async fn add(&mut self, request: Add) -> Result<Item> {
        let repeatable = Repeatable::of(&request.request_id, "add", &request)?;
        if let Some(item) = requests::first_answer(self, &repeatable).await? {
            return Ok(item);
        }
        let (_, item) = as_requested(self, request, own_origin(self)).await?;
        requests::remember(self, repeatable, &item, item.id);
        Ok(item)
    }

    /// Adds an item that its caller is already working on.
    pub async fn add_and_start(&mut self, request: Add) -> Result<Claimed> {
        let repeatable = Repeatable::of(&request.request_id, "add_and_start", &request)?;
        if let Some(claimed) = requests::first_answer(self, &repeatable).await? {
            return tries::still_held(self, claimed).await;
        }
        let (queue, item) = as_requested(self, request, own_origin(self)).await?;
        queue.must_be_ordinary()?;
        if queue.paused {
            return Err(Error::conflict(format!(
                "\"{}\" is paused, so no item can start.",
                queue.settings.name
            )));
        }
        second_person::must_allow_caller(self, &item).await?;
        if locks::is_held(self, &item).await? {
            return Err(
                Error::conflict("Another item with this lock key is in progress.").at("lock_key")
            );
        }
        let claimed = tries::start(self, &queue, &item).await?;
        requests::remember(self, repeatable, &claimed, item.id);
        Ok(claimed)
    }

    pub async fn item_clone(&mut self, request: CloneItem) -> Result<Item> {
        let original = items::get(self, request.id).await?;
        original.must_not_be_withheld()?;
        let queue = queues::with_id(self, original.internal.queue_id).await?;
        let inherited = original.reference.clone().filter(|_| !queue.settings.unique_reference);
        // A copy is a new case, which its queue's SLA gives a deadline of its own.
        let lapsed = (queue.settings.sla_minutes.is_some() || queue.settings.stop_at_deadline)
            && original.deadline < Some(self.now);
        let item = NewItem {
            reference: request.reference.or(inherited),
            priority: request.priority.unwrap_or(original.priority),
            deadline: request.deadline.unwrap_or(original.deadline.filter(|_| !lapsed)),
            postpone: request.postpone.unwrap_or(original.postpone),
            data: request.data.unwrap_or(original.data.clone()),
        };
        one_off::check_process_data(self, &original, &item.data).await?;
        let origin = Origin {
            lock_key: original.lock_key.clone().filter(|_| original.internal.lock_is_own),
            process: original.internal.process_id.zip(original.process.clone()),
            ..Origin::made_from(&original, Link::Cloned)
        };
        admit::add(self, &queue, item, origin).await
    }
}

pub(super) fn own_origin(tx: &Tx) -> Origin {
    let source = Source { kind: SourceKind::Agent, description: tx.actor.name.clone() };
    Origin { source, ..Origin::default() }
}

pub(crate) async fn as_requested(
    tx: &mut Tx,
    request: Add,
    mut origin: Origin,
) -> Result<(QueueRow, Item)> {
    let item = NewItem {
        reference: request.reference,
        priority: request.priority.unwrap_or_default(),
        deadline: request.deadline,
        postpone: request.postpone,
        data: request.data.unwrap_or_default(),
    };
    origin.lock_key = lock_key::checked(request.lock_key.as_deref())?;
    text::at_most("progress", request.progress.as_deref().unwrap_or(""), limits::PROGRESS_CHARS)?;
    origin.progress = request.progress;
    if let Some(agent) = request.run_as {
        origin.run_as = Some(one_off::checked_run_as(tx, &agent).await?);
    }
    let queue = match (request.queue, request.process) {
        (Some(name), None) => {
            let queue = queues::named(tx, &name).await?;
            queue.must_be_ordinary()?;
            queue
        }
        (None, Some(name)) => {
            let process = processes::named(tx, &name).await?;
            one_off::check_call(tx, &process, &item.data)?;
            origin.process = Some((process.id, process.definition.name));
            one_off::standard_queue(tx).await?
        }
        _ => return Err(Error::invalid("queue", "Name either a `queue` or a `process`.")),
    };
    let item = admit::add(tx, &queue, item, origin).await?;
    for attachment in request.attachments.into_iter().flatten() {
        attachments::keep(tx, &item, attachment).await?;
    }
    Ok((queue, item))
}
