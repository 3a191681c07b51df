//! A person has done an item's work outside any claim.

use crate::base::{schema, text};
use crate::items::add::{self, Add};
use crate::items::admit::Origin;
use crate::items::bulk::{self, Changed, Chosen};
use crate::items::guard::Guard;
use crate::items::{pass_on, retry};
use crate::model::case::Link;
use crate::model::flow::Choice;
use crate::model::lifecycle::ItemCommand;
use crate::store::prelude::*;

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct DoneByHand {
    pub ids: Vec<i64>,
    /// One for each id. An item that has another version by now is skipped.
    pub versions: Option<Vec<i64>>,
    pub note: String,
    /// Left out, the output that the try kept is used.
    pub output: Option<Json>,
    /// Needed in a queue that has decisions. The note is its reason.
    pub decision: Option<String>,
}

impl Engine {
    pub async fn item_done_by_hand(&self, actor: &Actor, request: DoneByHand) -> Result<Changed> {
        let note = text::required("note", &request.note, limits::REASON_CHARS)?;
        let output = request.output;
        output.as_ref().map_or(Ok(()), |output| output.check_as_data("output"))?;
        let decision = text::filled(request.decision.as_deref(), limits::REASON_CHARS);
        // The form for many items shows none of their fields.
        let is_unseen = actor.is_interactive && request.ids.len() > 1;
        let mark = async move |tx: &mut Tx, item: Item| {
            if is_unseen {
                must_be_unchanged(tx, &item).await?;
            }
            mark(tx, item, &note, output.clone(), decision.clone()).await
        };
        bulk::each_item(self, actor, Chosen::of(request.ids, request.versions)?, mark).await
    }
}

async fn must_be_unchanged(tx: &mut Tx, item: &Item) -> Result<()> {
    ItemCommand::DoneByHand.must_apply_to(item)?;
    let Some(change) = Guard::of(tx, item).await?.changes_to_see().pop() else {
        return Ok(());
    };
    Err(Error::conflict(format!(
        "\"{}\" was changed. Mark this item by itself, to see how and why.",
        change.field
    )))
}

pub(super) struct Work {
    pub note: String,
    pub output: Option<Json>,
    pub decision: Option<String>,
    /// Left out, the note stands for it.
    pub decision_reason: Option<String>,
    /// The items that its result had added before a restore, each with the key that it had.
    pub further: Vec<(Add, String)>,
}

pub(crate) async fn mark(
    tx: &mut Tx,
    item: Item,
    note: &str,
    output: Option<Json>,
    decision: Option<String>,
) -> Result<()> {
    let work =
        Work { note: note.into(), output, decision, decision_reason: None, further: Vec::new() };
    record(tx, item, work).await
}

/// A try that has ended stays as it ended, so the person's work is a try of its own.
pub(super) async fn record(tx: &mut Tx, mut item: Item, work: Work) -> Result<()> {
    let Work { note, output, decision, decision_reason, further } = work;
    ItemCommand::DoneByHand.must_apply_to(&item)?;
    let queue = queues::with_id(tx, item.internal.queue_id).await?;
    let is_kept = output.is_none();
    let output = output.or(item.output.clone());
    let choice =
        Choice { decision, reason: decision_reason.or(Some(note.clone())), in_output: false };
    let success = pass_on::check(tx, &queue, &item, output.as_ref(), &choice).await;
    let success = success.map_err(|mut error| {
        if is_kept && error.field.as_deref() == Some("output") {
            error.message +=
                " This is the output that the try kept. To record the work, give another.";
        }
        error
    })?;
    let may_pass_on = match &success.decided {
        _ if item.stopped.is_some() => false,
        Some(decided) if !decided.routed => queue.links.decision_ids[decided.place].is_some(),
        _ => queue.links.automatic().next().is_some(),
    };
    // A note alone may stand for the work, unless the next queue counts on its output.
    if output.is_some() || may_pass_on {
        schema::check(
            &queue.settings.output_schema,
            "output",
            &output.clone().unwrap_or_default(),
        )?;
    }
    if item.status != Status::New {
        let next = retry::next_try(tx, &item);
        retry::supersede(tx, &item, Action::Superseded)?;
        item = item_writes::insert(tx, next, Action::RetryAdded)?;
    }
    let mut done = Item {
        status: Status::Successful,
        manual: true,
        agent: Some(tx.actor.name.clone()),
        ended: Some(tx.now),
        output,
        ..item.clone()
    };
    done.internal.by_person = true;
    pass_on::to_next_queue(tx, &queue, &mut done, &success).await?;
    done.passed_on |= !further.is_empty();
    for (request, key) in further {
        let origin = Origin { key: Some(key), ..Origin::made_from(&item, Link::Added) };
        add::as_requested(tx, request, origin).await?;
    }
    item_writes::save(tx, &item, done, Action::DoneByHand, Some(&note))?;
    Ok(())
}
