//! What a person does about an item that went wrong.

use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

use crate::{
    Action, Changed, Error, Item, Json, Result, Revision, Status, Tx, limits, schema, text,
};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Review {
    pub ids: Vec<i64>,
    pub revision: Revision,
    pub reviewer: Option<String>,
}

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct DoneByHand {
    pub ids: Vec<i64>,
    pub note: String,
    pub output: Option<Json>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct TakeBack {
    pub ids: Vec<i64>,
    pub reason: Option<String>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Comment {
    pub id: i64,
    pub text: String,
}

impl Tx {
    /// A comment is part of the item's history, so it shows on all its tries.
    pub async fn item_comment(&mut self, Comment { id, text }: Comment) -> Result<crate::Event> {
        let text = text::required("text", &text, limits::REASON_CHARS)?;
        let item = self.item(id).await?;
        self.record(Action::Commented, item.as_subject(), Default::default(), Some(&text));
        let mut written = self.select_events();
        Ok(written
            .push(" AND e.id = last_insert_rowid()")
            .build_query_as()
            .fetch_one(self.db().await?)
            .await?)
    }

    pub async fn item_review(
        &mut self,
        Review { ids, revision, reviewer }: Review,
    ) -> Result<Changed> {
        if revision == Revision::Retried {
            return Err(Error::invalid("revision", "Resubmitting an item marks it Retried."));
        }
        let reviewer = reviewer.map(|name| text::required("reviewer", &name, limits::NAME_CHARS));
        let reviewer = reviewer.transpose()?;
        self.each_item(ids, async |tx, item| {
            if item.double_work
                && revision == Revision::Verified
                && !matches!(item.status, Status::Failed | Status::Abandoned)
            {
                tx.save(&item, Item { double_work: false, ..item.clone() }, Action::Reviewed, None);
                return Ok(());
            }
            item.must_be(&[Status::Failed, Status::Abandoned], "reviewed")?;
            let reviewer = (revision != Revision::None).then(|| {
                reviewer.clone().or(item.reviewer.clone()).unwrap_or_else(|| tx.actor.name.clone())
            });
            // Verifying also says that the possible double work has been looked into.
            let double_work = item.double_work && revision != Revision::Verified;
            let reviewed = Item { revision, reviewer, double_work, ..item.clone() };
            if reviewed == item {
                return Err(Error::conflict(format!("Item {} is already marked so.", item.id)));
            }
            tx.save(&item, reviewed, Action::Reviewed, None);
            Ok(())
        })
        .await
    }

    pub async fn item_done_by_hand(&mut self, request: DoneByHand) -> Result<Changed> {
        let note = text::required("note", &request.note, limits::REASON_CHARS)?;
        let output = request.output;
        output.as_ref().map_or(Ok(()), |output| output.check_as_data("output"))?;
        self.each_item(request.ids, async |tx, item| {
            item.must_be(&[Status::New, Status::Failed, Status::Abandoned], "marked done by hand")?;
            let queue = tx.queue_with_id(item.books.queue_id).await?;
            if let Some(output) = &output {
                schema::check(&queue.settings.output_schema, "output", output)?;
            }
            // The exception stays: the try did end in it, and the figures keep counting it.
            let done = Item {
                status: Status::Successful,
                manual: true,
                agent: Some(tx.actor.name.clone()),
                ended: Some(tx.now),
                output: output.clone().or(item.output.clone()),
                ..item.clone()
            };
            tx.pass_on(&queue, &done).await?;
            tx.save(&item, done, Action::DoneByHand, Some(&note));
            Ok(())
        })
        .await
    }

    /// Takes items away from their agents. Their outcome is unknown, so they become Abandoned.
    pub async fn item_take_back(&mut self, TakeBack { ids, reason }: TakeBack) -> Result<Changed> {
        let reason = match reason.filter(|reason| !reason.trim().is_empty()) {
            Some(reason) => text::required("reason", &reason, limits::REASON_CHARS)?,
            None => format!("Taken back by {}.", self.actor.name),
        };
        self.each_item(ids, async |tx, item| {
            item.must_be(&[Status::InProgress], "taken back")?;
            tx.abandon_try(&item, &reason).await.map(drop)
        })
        .await
    }
}
