//! A queue's links to other queues and to its process. They are stored as ids, and shown as names.

use crate::model::queue::{Links, unseen_name};
use crate::model::queue_graph::{flows, leads};
use crate::store::prelude::*;
use crate::store::tables::processes;

/// Finds what `settings` name, and gives those names their own spelling. A link that the queue has
/// `before` can be kept, even by somebody who may not see where it leads.
pub(super) async fn resolve(
    view: &mut View,
    settings: &mut QueueSettings,
    before: Option<(&QueueRow, &QueueSettings)>,
) -> Result<Links> {
    let (from, stored) = before.unzip();
    let mut links = Links {
        next_queue_id: destination(view, from, &mut settings.next_queue, "next_queue").await?,
        sla_process_id: from.and_then(|queue| queue.links.sla_process_id),
        ..Links::default()
    };
    for route in &mut settings.routes {
        links.route_ids.push(destination(view, from, &mut route.to, "routes").await?);
    }
    for decision in &mut settings.decisions {
        links.decision_ids.push(destination(view, from, &mut decision.to, "decisions").await?);
    }
    if let Some(from) = from {
        must_not_circle(view, from, &links).await?;
    }
    if stored.is_none_or(|stored| stored.sla_process != settings.sla_process) {
        links.sla_process_id = None;
        if let Some(name) = &mut settings.sla_process {
            let process =
                processes::named(view, name).await.map_err(|error| error.at("sla_process"))?;
            (links.sla_process_id, *name) = (Some(process.id), process.definition.name);
        }
    }
    Ok(links)
}

async fn destination(
    view: &mut View,
    from: Option<&QueueRow>,
    name: &mut Option<String>,
    field: &str,
) -> Result<Option<i64>> {
    let Some(name) = name else { return Ok(None) };
    for id in from.into_iter().flat_map(|queue| queue.links.destinations()) {
        let known = queues::with_id(view, id).await?.settings.name;
        if *name == known || !view.actor.may_see(id) && *name == unseen_name(id) {
            *name = known;
            return Ok(Some(id));
        }
    }
    let next = queues::named(view, name).await.map_err(|error| error.at(field))?;
    next.must_be_ordinary().map_err(|error| error.at(field))?;
    if from.is_some_and(|queue| queue.id == next.id) {
        return Err(Error::invalid(field, "A queue cannot pass items on to itself."));
    }
    *name = next.settings.name;
    Ok(Some(next.id))
}

/// Only a decision may lead back, since somebody has to make it each time.
async fn must_not_circle(view: &mut View, from: &QueueRow, links: &Links) -> Result<()> {
    let all = queues::all(view).await?;
    for start in links.automatic().filter(|id| !from.links.automatic().any(|old| old == *id)) {
        if flows(&all, start, from.id) {
            let field = if links.next_queue_id == Some(start) { "next_queue" } else { "routes" };
            let message =
                "Items would go round in a circle for ever. Only a decision can send a case back.";
            return Err(Error::invalid(field, message));
        }
    }
    Ok(())
}

/// Refuses to delete a queue that another passes its items on to.
pub(super) async fn must_be_unlinked(view: &mut View, queue: &QueueRow) -> Result<()> {
    let actor = view.actor.clone();
    let mut senders = queues::all(view).await?;
    senders.retain(|sender| leads(sender, queue));
    senders.sort_by_key(|sender| &sender.name_folded);
    if senders.is_empty() {
        return Ok(());
    }
    let is_next = senders.iter().all(|sender| sender.links.next_queue_id == Some(queue.id));
    let named = senders.into_iter().map(|sender| match actor.may_see(sender.id) {
        true => format!("\"{}\"", sender.settings.name),
        false => "a queue that you may not see".into(),
    });
    Err(Error::conflict(format!(
        "\"{}\" {} {}. Change that first.",
        queue.settings.name,
        if is_next { "is the Next queue of" } else { "gets cases from" },
        named.collect::<Vec<_>>().join(" and ")
    )))
}

/// For a queue that comes back: drops its links to what has been deleted meanwhile. If its items
/// have lost a way on, says why it must pause.
pub(super) async fn drop_broken(view: &mut View, links: &mut Links) -> Result<Option<String>> {
    let sql = "SELECT id FROM processes WHERE id = ? AND deleted IS NULL";
    links.sla_process_id = view.optional_value(sql, [links.sla_process_id]).await?;
    let all = queues::all(view).await?;
    let is_dropped = |link: &mut Option<i64>| {
        link.take_if(|id| !all.iter().any(|queue| queue.id == *id)).is_some()
    };
    let mut lost = is_dropped(&mut links.next_queue_id).then_some("Its Next queue");
    for link in links.route_ids.iter_mut().chain(&mut links.decision_ids) {
        if is_dropped(link) {
            lost = Some("The queue of one of its routes or decisions");
        }
    }
    Ok(lost.map(|what| {
        format!("{what} has been deleted. Choose another, or resume it to end cases here.")
    }))
}
