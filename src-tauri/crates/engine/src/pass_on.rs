//! A queue's "Next queue": a successful item passes on to it, in the same commit.

use crate::add::Origin;
use crate::queue::QueueRow;
use crate::{Code, Error, Item, Json, NewItem, Result, Source, SourceKind, Tx, fold};

impl Tx {
    /// The error says why the next queue refused, without naming what the caller may not see.
    pub(crate) async fn pass_on(&mut self, queue: &QueueRow, done: &Item) -> Result<()> {
        let Some(name) = &queue.settings.next_queue else { return Ok(()) };
        let refused = |code, cause: &str| {
            Error::new(code, format!("The next queue refused the item. {cause}"))
        };
        let next = self.find_queue(name).await?;
        let next = next.ok_or_else(|| refused(Code::NotFound, "It has been deleted."))?;
        let mut data = done.data.entries();
        data.extend(done.output.as_ref().map(Json::entries).unwrap_or_default());
        let item = NewItem {
            reference: done.reference.clone(),
            priority: done.priority,
            data: Json::of(&data),
            ..NewItem::default()
        };
        self.admit(&next, item, Origin::following(done)).await.map(drop).map_err(
            |error| match error.code {
                Code::Storage => error,
                // This reason is kept on an item that people may read without seeing the next queue.
                Code::DuplicateReference => {
                    refused(error.code, "Its reference is already used there.")
                }
                Code::Invalid => refused(error.code, "It needs a reference there."),
                _ => refused(error.code, &error.message),
            },
        )
    }

    /// The next queue's own spelling of its name, if `name` may pass its work on to it.
    pub(crate) async fn checked_next_queue(&mut self, name: &str, next: &str) -> Result<String> {
        let first = self.queue_named(next).await.map_err(|error| error.at("next_queue"))?;
        first.must_be_ordinary().map_err(|error| error.at("next_queue"))?;
        let mut seen = vec![fold(name)];
        let mut current = Some(first.clone());
        while let Some(queue) = current {
            if seen.contains(&fold(&queue.settings.name)) {
                return Err(Error::invalid(
                    "next_queue",
                    "Items would go round in a circle for ever.",
                ));
            }
            seen.push(fold(&queue.settings.name));
            current =
                self.find_queue(queue.settings.next_queue.as_deref().unwrap_or_default()).await?;
        }
        Ok(first.settings.name)
    }

    /// Keeps other queues pointing at one that is renamed.
    pub(crate) async fn follow_rename(&mut self, old: &str, new: &str) -> Result<()> {
        let update = sqlx::query(
            "UPDATE queues SET settings = json_set(settings, '$.next_queue', ?)
             WHERE settings ->> 'next_queue' = ?",
        );
        self.change_queue(update.bind(new).bind(old)).await
    }
}

impl Origin {
    pub fn following(item: &Item) -> Self {
        let description = format!("Passed on from item {} of {}", item.id, item.queue);
        Self {
            source: Source { kind: SourceKind::Item, description },
            queue_id: Some(item.books.queue_id),
            ..Self::default()
        }
    }
}
