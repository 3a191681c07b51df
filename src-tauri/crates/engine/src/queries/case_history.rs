//! Everything that happened to one case, over all its queues.

use std::collections::{BTreeMap, HashMap};

use crate::model::case::Stop;
use crate::model::event::Event;
use crate::model::item::ItemId;
use crate::queries::attached::{self, Attachment};
use crate::queries::audit::{self, Audit};
use crate::store::lineage::{self, MOST_STAGES, Stage};
use crate::store::prelude::*;

const MOST_EVENTS: u32 = 5_000;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct CaseHistory {
    pub case: i64,
    /// Its items in the queues that the caller may see, oldest first.
    pub stages: Vec<CaseStage>,
    /// What happened to those, oldest first.
    pub events: Vec<Event>,
    /// The case is too large to give whole. The stages nearest to the item are here.
    pub more: bool,
    /// Those of the items that led to this one, in whatever queue.
    pub earlier_attachments: Vec<Attachment>,
    /// The same for comments. They name their queue only if the caller may see it.
    pub earlier_comments: Vec<Event>,
}

/// One item of a case, as its latest try has it.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct CaseStage {
    pub id: i64,
    /// The ids of all its tries.
    pub tries: Vec<i64>,
    /// The stage that passed it on, if that is among the stages.
    pub parent_id: Option<i64>,
    pub queue: String,
    pub reference: Option<String>,
    pub status: Status,
    pub decision: Option<String>,
    pub ended: Option<Timestamp>,
    /// The case has gone on from here.
    pub passed_on: bool,
    pub stopped: Option<Stop>,
    /// It was removed automatically or erased, so only its history is left.
    pub removed: bool,
    pub erased: bool,
}

impl View {
    pub async fn case_history(&mut self, ItemId { id }: ItemId) -> Result<CaseHistory> {
        let visible = queues::visible_ids(self, None).await?;
        let visible_ids: Vec<i64> = visible.decode()?;
        let is_visible = |stage: &Stage| visible_ids.contains(&stage.queue_id);
        let item = lineage::stage_of_try(self, id).await?.filter(is_visible);
        let item = item.ok_or_else(|| Error::not_found(format!("There is no item {id}.")))?;
        let earlier = lineage::earlier(self, item.id).await?;

        // The item's own way comes first.
        let mut found =
            lineage::stages(self, &earlier[..earlier.len().min(MOST_STAGES / 2)]).await?;
        let most = self.actor.queues.is_none().then_some(MOST_STAGES + 1);
        found.extend(lineage::onward(self, &[item.id, item.case_id], most).await?);
        let (mut chosen, mut more_stages) = (BTreeMap::new(), false);
        for stage in found.into_iter().filter(is_visible) {
            match chosen.len() < MOST_STAGES {
                true => drop(chosen.insert(stage.id, stage)),
                false => more_stages |= !chosen.contains_key(&stage.id),
            }
        }
        let stages = as_shown(self, &chosen).await?;
        let Audit { mut events, more } = events_of(self, item.case_id, &chosen).await?;
        put_in_order(&mut events, &stages);
        events.iter_mut().for_each(Event::put_in_words);
        Ok(CaseHistory {
            case: item.case_id,
            stages,
            events,
            more: more || more_stages,
            earlier_attachments: attached::to_items(self, &earlier, Some(limits::PAGE_ITEMS))
                .await?,
            earlier_comments: comments_on(self, &Json::of(&earlier), &visible).await?,
        })
    }
}

async fn as_shown(view: &mut View, chosen: &BTreeMap<i64, Stage>) -> Result<Vec<CaseStage>> {
    // History names the tries, whose rows may be gone.
    let sql = "SELECT value, value FROM json_each(?1)
               UNION SELECT item_id, try_id FROM json_each(?1) CROSS JOIN events ON item_id = value ORDER BY 2";
    let ids = Json::of(&Vec::from_iter(chosen.keys()));
    let tries: Vec<(i64, i64)> = view.rows(sql, [ids]).await?;
    let shown = chosen.values().cloned().map(|stage| CaseStage {
        id: stage.try_id,
        tries: tries.iter().filter(|(id, _)| *id == stage.id).map(|(_, try_id)| *try_id).collect(),
        parent_id: stage.parent_id.and_then(|id| Some(chosen.get(&id)?.try_id)),
        queue: stage.queue,
        reference: stage.reference.filter(|_| !stage.removed),
        status: stage.status,
        decision: stage.decision,
        ended: stage.ended,
        passed_on: stage.passed_on,
        stopped: stage.stopped,
        removed: stage.removed,
        erased: stage.erased,
    });
    Ok(shown.collect())
}

/// The latest, if there are too many.
async fn events_of(view: &mut View, case_id: i64, chosen: &BTreeMap<i64, Stage>) -> Result<Audit> {
    let mut sql = audit::select_events(view);
    sql.push(" AND e.id IN (SELECT id FROM events WHERE item_id IN (SELECT value FROM json_each(");
    sql.push_bind(Json::of(&Vec::from_iter(chosen.keys())));
    sql.push(")) UNION SELECT min(id) FROM events WHERE upload_id = (SELECT upload_id FROM items WHERE id = ");
    sql.push_bind(case_id).push(")) ORDER BY e.id DESC LIMIT ").push_bind(MOST_EVENTS + 1);
    audit::page_of_events(view, sql, MOST_EVENTS).await
}

/// As they were written, except that an item is added after the success that passed it on.
fn put_in_order(events: &mut [Event], stages: &[CaseStage]) {
    let successes: HashMap<i64, i64> = events
        .iter()
        .filter(|event| matches!(event.action, Action::Completed | Action::DoneByHand))
        .filter_map(|event| Some((event.item_id?, event.id)))
        .collect();
    let not_before: HashMap<i64, i64> = stages
        .iter()
        .filter_map(|stage| Some((*stage.tries.first()?, *successes.get(&stage.parent_id?)?)))
        .collect();
    events.sort_by_key(|event| {
        match event.item_id.and_then(|id| not_before.get(&id)).filter(|id| event.id < **id) {
            Some(success) => (*success, event.id),
            None => (event.id, 0),
        }
    });
}

async fn comments_on(view: &mut View, item_ids: &Json, visible: &Json) -> Result<Vec<Event>> {
    let sql = "SELECT * FROM (
             SELECT id, at, actor, action, try_id, reason, NULL AS subject, NULL AS before, NULL AS after,
                    (SELECT name FROM queues WHERE id = queue_id AND id IN (SELECT value FROM json_each(?2))) AS queue
             FROM events
             WHERE item_id IN (SELECT value FROM json_each(?1)) AND action = 'commented' AND reason IS NOT NULL
             ORDER BY id DESC LIMIT ?3)
         ORDER BY id";
    view.rows(sql, (item_ids, visible, limits::PAGE_ITEMS)).await
}
