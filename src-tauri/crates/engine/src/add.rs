//! Adding and cloning items.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::item::Books;
use crate::queue::QueueRow;
use crate::repeat::Repeatable;
use crate::{
    Action, Claimed, Instant, Item, Json, Priority, QueueSettings, Result, Source, SourceKind, Tx,
    reference, schema,
};

#[derive(Debug, Default, Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Add {
    pub queue: String,
    pub reference: Option<String>,
    pub data: Option<Json>,
    pub priority: Option<Priority>,
    pub deadline: Option<Instant>,
    pub postpone: Option<Instant>,
    pub request_id: Option<String>,
}

/// A copy of an item, as a new one. What is left out is taken from the original.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct CloneItem {
    pub id: i64,
    pub reference: Option<String>,
    pub data: Option<Json>,
    pub priority: Option<Priority>,
    #[serde(default, deserialize_with = "crate::json::present")]
    #[ts(optional, as = "Option<Option<Instant>>")]
    pub deadline: Option<Option<Instant>>,
    #[serde(default, deserialize_with = "crate::json::present")]
    #[ts(optional, as = "Option<Option<Instant>>")]
    pub postpone: Option<Option<Instant>>,
}

/// What a caller decides about an item.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS)]
pub struct NewItem {
    pub reference: Option<String>,
    pub priority: Priority,
    pub deadline: Option<Instant>,
    pub postpone: Option<Instant>,
    pub data: Json,
}

impl NewItem {
    /// Applies every rule of the queue that needs no look at its other items.
    pub(crate) fn checked(mut self, queue: &QueueSettings) -> Result<Self> {
        self.reference = reference::checked(self.reference.as_deref(), queue)?;
        check_data(&self.data, queue)?;
        Ok(self)
    }
}

pub(crate) fn check_data(data: &Json, queue: &QueueSettings) -> Result<()> {
    data.check_as_data("data")?;
    schema::check(&queue.specific_schema, "data", data)
}

pub(crate) fn new_key() -> String {
    uuid::Uuid::new_v4().to_string()
}

impl Tx {
    pub async fn add(&mut self, request: Add) -> Result<Item> {
        let repeatable = Repeatable::of(&request.request_id, "add", &request)?;
        if let Some(item) = self.first_answer(&repeatable).await? {
            return Ok(item);
        }
        let (_, item) = self.add_requested(request).await?;
        self.remember(repeatable, &item).await?;
        Ok(item)
    }

    /// Adds an item that its caller is already working on.
    pub async fn add_and_start(&mut self, request: Add) -> Result<Claimed> {
        let repeatable = Repeatable::of(&request.request_id, "add_and_start", &request)?;
        if let Some(claimed) = self.first_answer(&repeatable).await? {
            return self.still_held(claimed).await;
        }
        let (queue, item) = self.add_requested(request).await?;
        if queue.paused {
            let message = format!("\"{}\" is paused, so no item can start.", queue.settings.name);
            return Err(crate::Error::conflict(message));
        }
        let claimed = self.start(&queue, &item).await?;
        self.remember(repeatable, &claimed).await?;
        Ok(claimed)
    }

    async fn add_requested(&mut self, request: Add) -> Result<(QueueRow, Item)> {
        let queue = self.queue_named(&request.queue).await?;
        let item = NewItem {
            reference: request.reference,
            priority: request.priority.unwrap_or_default(),
            deadline: request.deadline,
            postpone: request.postpone,
            data: request.data.unwrap_or_default(),
        };
        let source = Source { kind: SourceKind::Agent, description: self.actor.name.clone() };
        let item = self.admit(&queue, item, source).await?;
        Ok((queue, item))
    }

    pub async fn item_clone(&mut self, request: CloneItem) -> Result<Item> {
        let original = self.item(request.id).await?;
        let queue = self.queue_with_id(original.books.queue_id).await?;
        let inherited = original.reference.filter(|_| !queue.settings.unique_reference);
        let item = NewItem {
            reference: request.reference.or(inherited),
            priority: request.priority.unwrap_or(original.priority),
            deadline: request.deadline.unwrap_or(original.deadline),
            postpone: request.postpone.unwrap_or(original.postpone),
            data: request.data.unwrap_or(original.data),
        };
        let description = format!("Clone of item {}", original.id);
        self.admit(&queue, item, Source { kind: SourceKind::Item, description }).await
    }

    async fn admit(&mut self, queue: &QueueRow, item: NewItem, source: Source) -> Result<Item> {
        let item = item.checked(&queue.settings)?;
        let id = self.take_number();
        let item = Item {
            id,
            key: new_key(),
            queue: queue.settings.name.clone(),
            reference: item.reference,
            priority: item.priority,
            deadline: queue.settings.deadline(item.deadline, self.now),
            postpone: item.postpone,
            created: self.now,
            data: item.data,
            source,
            version: 1,
            books: Books {
                queue_id: queue.id,
                first_id: id,
                latest: true,
                arrival: id,
                risk_sla_minutes: queue.settings.risk_sla_minutes,
                ..Books::default()
            },
            ..Item::default()
        };
        self.take_reference(queue, &item).await?;
        self.insert(item, Action::Added).await
    }
}
