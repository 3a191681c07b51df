//! What a success must meet, and where its case goes next, in the same commit.

use indexmap::IndexMap;

use crate::items::admit::{self, NewItem, Origin};
use crate::items::guard::Guard;
use crate::items::{replaced, second_person};
use crate::model::case::Link;
use crate::model::clearance::Exit;
use crate::model::echo;
use crate::model::flow::{Choice, Decided};
use crate::model::routing::Facts;
use crate::queries::field_types;
use crate::store::lineage;
use crate::store::prelude::*;
use crate::store::tables::accounts;

use crate::store::tables::notes::{self, Notes, Sent};

/// One that has met the controls.
pub(super) struct Success {
    /// None in a queue that has no decisions.
    pub decided: Option<Decided>,
    /// None if it has no output and nowhere to go, which spares most robots a read.
    guard: Option<Guard>,
}

/// The controls on a success, by whichever door it comes.
pub(super) async fn check(
    tx: &mut Tx,
    queue: &QueueRow,
    item: &Item,
    output: Option<&Json>,
    choice: &Choice,
) -> Result<Success> {
    second_person::must_allow_caller(tx, item).await?;
    let mut guard = None;
    if output.is_some() || queue.links.destinations().next().is_some() {
        let guard = guard.insert(Guard::of(tx, item).await?);
        output.map_or(Ok(()), |output| guard.must_allow_output(output))?;
    }
    Ok(Success { decided: choice.among(&queue.settings.decisions, output)?, guard })
}

/// Notes the decision on `done`, and whether it went on. If it refuses, it changes and writes nothing,
/// and the error says why without naming what the caller may not see.
pub(super) async fn to_next_queue(
    tx: &mut Tx,
    queue: &QueueRow,
    done: &mut Item,
    Success { decided, guard }: &Success,
) -> Result<()> {
    let decided = decided.as_ref();
    let goes_on = done.stopped.is_none() && queue.links.destinations().next().is_some();
    if let Some(guard) = guard.as_ref().filter(|_| goes_on) {
        done.passed_on = add_next(tx, queue, done, decided, guard).await?;
    }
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
    guard: &Guard,
) -> Result<bool> {
    let output = done.output.as_ref().map(|output| echo::restored(&done.data, output));
    let mut output = output.unwrap_or_default().entries();
    output.retain(|field, value| !decided.is_some_and(|it| it.is_stated_by(field, value)));
    let mut data = done.data.entries();
    data.extend(output.clone());
    let decision = decided.filter(|it| !it.routed).map(|it| it.place);
    let to = match decision {
        Some(place) => queue.links.decision_ids[place],
        None if queue.settings.routes.is_empty() => queue.links.next_queue_id,
        None => {
            let stale = left_over(lineage::earlier_visits(tx, done).await?, &data, &output);
            let types = field_types::of(tx, queue).await?;
            queue.route(&Facts {
                values: &data,
                stale: &stale,
                kind_of: &|it| types.kind_of(it),
            })?
        }
    };
    let (exit, passed) = (Exit { from: queue, to, decision }, Json::of(&data));
    let (next_id, changes) = guard.pass(tx, exit, &passed).await?;
    let Some(next_id) = next_id else { return Ok(false) };
    let next = queues::with_id(tx, next_id).await?;
    let (postpone, postponed) = guard.dates(exit, next_id, tx.now);
    let item = NewItem {
        postpone,
        reference: done.reference.clone(),
        priority: done.priority,
        data: passed,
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
    let origin = Origin {
        notes: Notes { sent, changes, postponed },
        ..Origin::made_from(done, Link::Passed)
    };

    let admit = async |tx: &mut Tx| {
        replaced::record(tx, done, &data);
        admit::add(tx, &next, item, origin).await
    };
    let Err(Error { code, message, field }) = tx.attempt(admit).await? else { return Ok(true) };
    // The reason is kept on an item that people may read without seeing the next queue.
    let own_field = field.as_deref().and_then(|it| it.strip_prefix("data."));
    let cause = match (code, own_field.filter(|name| data.contains_key(*name))) {
        (Code::DuplicateReference, _) => "Its reference is already used there.".into(),
        (Code::Invalid, _) => "It needs a reference there.".into(),
        _ if accounts::any_reader(tx, queue.id).await?.may_see(next_id) => message,
        (_, Some(name)) => format!("\"{name}\" does not suit it."),
        (_, None) => "Its data does not suit that queue's fields.".into(),
    };
    Err(Error::new(code, format!("The next queue refused the item. {cause}")))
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
