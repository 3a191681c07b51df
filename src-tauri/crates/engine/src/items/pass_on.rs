//! What a success must meet, and where its case goes next, in the same commit.

use indexmap::IndexMap;

use crate::items::admit::{self, NewItem, Origin};
use crate::items::{protection, replaced, second_person};
use crate::model::case::Link;
use crate::model::echo;
use crate::model::flow::{Choice, Decided};
use crate::model::routing::Facts;
use crate::queries::field_types::FieldTypes;
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::notes;
use crate::store::tables::notes::Sent;

/// The controls on a success, by whichever door it comes. Gives its decision, if the queue has any.
pub(super) async fn check(
    tx: &mut Tx,
    queue: &QueueRow,
    item: &Item,
    output: Option<&Json>,
    choice: &Choice,
) -> Result<Option<Decided>> {
    second_person::must_allow_caller(tx, item).await?;
    if let Some(output) = output {
        protection::of(tx, item).await?.must_agree(&item.data, output, "output")?;
    }
    choice.among(&queue.settings.decisions, output)
}

/// Notes the decision on `done`, and whether it went on. If it refuses, it changes and writes nothing,
/// and the error says why without naming what the caller may not see.
pub(super) async fn to_next_queue(
    tx: &mut Tx,
    queue: &QueueRow,
    done: &mut Item,
    decided: Option<&Decided>,
) -> Result<()> {
    let goes_on = done.stopped.is_none() && queue.links.destinations().next().is_some();
    done.passed_on = goes_on && add_next(tx, queue, done, decided).await?;
    done.decision = decided.map(|it| it.name.clone());
    done.decision_reason = decided.and_then(|it| it.reason.clone());
    Ok(())
}

/// False if the case ends here.
async fn add_next(
    tx: &mut Tx,
    queue: &QueueRow,
    done: &Item,
    decided: Option<&Decided>,
) -> Result<bool> {
    let output = done.output.as_ref().map(|output| echo::restored(&done.data, output));
    let mut output = output.unwrap_or_default().entries();
    output.retain(|field, value| !decided.is_some_and(|it| it.is_stated_by(field, value)));
    let mut data = done.data.entries();
    data.extend(output.clone());
    let next_id = match decided {
        Some(decided) => queue.links.decision_ids[decided.place],
        None if queue.settings.routes.is_empty() => queue.links.next_queue_id,
        None => {
            let stale = left_over(lineage::earlier_visits(tx, done).await?, &data, &output);
            let types = FieldTypes::of(tx, queue).await?;
            let kind_of = &|name: &str| types.kind_of(name);
            let met = Facts { values: &data, stale: &stale, kind_of }
                .first_met(&queue.settings.routes)?;
            met.map_or(queue.links.next_queue_id, |place| queue.links.route_ids[place])
        }
    };
    let Some(next_id) = next_id else { return Ok(false) };
    let next = queues::with_id(tx, next_id).await?;
    let item = NewItem {
        reference: done.reference.clone(),
        priority: done.priority,
        data: Json::of(&data),
        ..NewItem::default()
    };
    let mut sent = decided.map(|Decided { name, reason, .. }| Sent {
        decision: name.clone(),
        reason: reason.clone(),
        actor: tx.actor.name.clone(),
        at: tx.now,
    });
    // An approver who gets a case again must see why it was sent back.
    if sent.is_none() && done.case != done.internal.item_id {
        sent = notes::of(tx, done).await?.sent;
    }
    let origin = Origin { sent, ..Origin::made_from(done, Link::Passed) };
    let refused =
        |code, cause: &str| Error::new(code, format!("The next queue refused the item. {cause}"));
    let admit = async |tx: &mut Tx| {
        replaced::record(tx, done, &data);
        admit::add(tx, &next, item, origin).await
    };
    tx.attempt(admit).await?.map(|_| true).map_err(|error| match error.code {
        // This reason is kept on an item that people may read without seeing the next queue.
        Code::DuplicateReference => refused(error.code, "Its reference is already used there."),
        Code::Invalid => refused(error.code, "It needs a reference there."),
        _ => refused(error.code, &error.message),
    })
}

/// The fields that this queue's output added on an earlier visit, and that nobody has given since.
fn left_over(
    visits: Vec<(Json, Option<Json>)>,
    data: &IndexMap<String, Json>,
    output: &IndexMap<String, Json>,
) -> Vec<String> {
    let original = visits.first().map(|(data, _)| data.entries()).unwrap_or_default();
    let reported = visits.iter().filter_map(|(_, output)| output.as_ref()).flat_map(Json::entries);
    reported
        .filter(|(name, value)| data.get(name) == Some(value))
        .map(|(name, _)| name)
        .filter(|name| !original.contains_key(name) && !output.contains_key(name))
        .collect()
}
