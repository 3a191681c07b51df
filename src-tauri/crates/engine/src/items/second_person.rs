//! "A different person": whoever has had a hand in a case may not work it in such a queue.

use crate::base::workstation;
use crate::model::actor::Somebody;
use crate::model::alert::{AlertKind, Trouble};

use crate::store::prelude::*;
use crate::store::tables::makers::{self, Involvement};

/// A case that nobody can take is soon among the oldest, so the alert looks no further.
const OLDEST_WATCHED: u32 = 1_000;
const OLDEST_EXPLAINED: u32 = 50;

/// Everybody who may work the queue `?1`. The workstation's user, `?2`, counts until people sign in.
const WORKERS: &str = "
    SELECT id AS account, name FROM accounts WHERE revoked IS NULL AND role <> 'viewer'
        AND (queue_ids IS NULL OR ?1 IN (SELECT value FROM json_each(queue_ids)))
    UNION ALL SELECT NULL, p.name FROM triggers t JOIN processes p ON p.id = t.process_id
        WHERE t.queue_id = ?1 AND t.enabled AND p.agent_id IS NULL
    UNION ALL SELECT NULL, ?2
        WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE kind = 'person' AND revoked IS NULL)";

/// Why somebody may not work an item.
pub(super) struct Exclusion {
    pub why: Error,
    /// All that they did was in this queue, so they may still correct it for somebody else to work.
    pub may_edit: bool,
}

pub(super) async fn exclusion(
    view: &mut View,
    item: &Item,
    somebody: &Somebody,
) -> Result<Option<Exclusion>> {
    let queue = queues::with_id(view, item.internal.queue_id).await?;
    if !queue.settings.different_person {
        return Ok(None);
    }
    let involved = makers::involvement(view, item.id, somebody).await?;
    Ok(involved.map(|Involvement { action, in_this_queue }| {
        let (name, did, queue) = (&somebody.name, in_words(action), &item.queue);
        let place = if in_this_queue { "" } else { " in another queue" };
        let message =
            format!("{name} {did} this case{place}, and \"{queue}\" needs a different person.");
        Exclusion { why: Error::new(Code::Forbidden, message), may_edit: in_this_queue }
    }))
}

fn in_words(making: Action) -> &'static str {
    match making {
        Action::Added => "added",
        Action::Uploaded => "uploaded",
        Action::Edited => "edited",
        Action::Converted => "converted a value of",
        Action::UndoneEntry => "added or edited",
        _ => "worked on",
    }
}

/// Refuses somebody who may not take the item or finish it.
pub(crate) async fn must_allow(
    view: &mut View,
    item: &Item,
    account: Option<i64>,
    name: &str,
) -> Result<()> {
    let somebody = Somebody { account, name: name.to_owned() };
    exclusion(view, item, &somebody).await?.map_or(Ok(()), |exclusion| Err(exclusion.why))
}

pub(crate) async fn must_allow_caller(view: &mut View, item: &Item) -> Result<()> {
    let Somebody { account, name } = Somebody::from(&view.actor);
    must_allow(view, item, account, &name).await
}

/// For a success, which then goes to review with this reason.
pub(super) fn must_still_decide(view: &View, queue: &QueueRow) -> Result<()> {
    if !queue.settings.different_person || view.actor.may_see(queue.id) {
        return Ok(());
    }
    let message =
        format!("{} may no longer work this queue, so somebody else must decide.", view.actor.name);
    Err(Error::new(Code::Forbidden, message))
}

pub(super) async fn must_allow_edit(view: &mut View, item: &Item) -> Result<()> {
    let caller = Somebody::from(&view.actor);
    exclusion(view, item, &caller)
        .await?
        .filter(|exclusion| !exclusion.may_edit)
        .map_or(Ok(()), |exclusion| Err(exclusion.why))
}

/// For a claim that got nothing: says so if the item that it named, or what waits, is the caller's own.
pub(super) async fn why_nothing(
    view: &mut View,
    queue: &QueueRow,
    id: Option<i64>,
) -> Result<Option<String>> {
    if !queue.settings.different_person {
        return Ok(None);
    }
    let caller = Somebody::from(&view.actor);
    if let Some(id) = id {
        let named = items::in_any_queue(view, id).await?;
        let Some(item) = named.filter(|item| item.internal.queue_id == queue.id) else {
            return Ok(None);
        };
        return Ok(exclusion(view, &item, &caller).await?.map(|exclusion| exclusion.why.message));
    }
    let waiting = makers::oldest_waiting(view, queue.id, OLDEST_EXPLAINED).await?;
    Ok((!makers::made_by(view, &waiting, &caller).await?.is_empty()).then(|| {
        format!(
            "\"{}\" needs a different person. Cases wait there that {} added, edited or worked on.",
            queue.settings.name, caller.name
        )
    }))
}

/// The queues with cases that everybody who could take them has had a hand in.
pub(crate) async fn troubles(view: &mut View) -> Result<Vec<Trouble>> {
    let sql = "SELECT id FROM queues WHERE deleted IS NULL AND settings ->> 'different_person'";
    let queue_ids: Vec<i64> = view.values(sql, ()).await?;
    let mut troubles = Vec::new();
    for queue_id in queue_ids {
        let workers: Vec<Somebody> =
            view.rows(WORKERS, (queue_id, workstation::user_name())).await?;
        let mut left = makers::oldest_waiting(view, queue_id, OLDEST_WATCHED).await?;
        let assigned = makers::owners_of(view, &left).await?;
        left.retain(|id| assigned.iter().all(|(other, _)| other != id));
        for worker in &workers {
            left = makers::made_by(view, &left, worker).await?;
        }
        // Only its owner can take an item that is assigned.
        for worker in &workers {
            let own = assigned.iter().filter(|(_, owner)| Some(*owner) == worker.account);
            let own: Vec<i64> = own.map(|(id, _)| *id).collect();
            left.extend(makers::made_by(view, &own, worker).await?);
        }
        if !left.is_empty() {
            let count = left.len() as u32;
            troubles.push(Trouble { queue_id, kind: AlertKind::NobodyLeft, count });
        }
    }
    Ok(troubles)
}
