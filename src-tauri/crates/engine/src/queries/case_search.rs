//! A search of all queues finds a case where it is now, whichever of its tries or stages matches.

use crate::store::lineage::TO_NEXT;
use crate::store::prelude::*;

const NARROW_NOTHING: [&str; 7] =
    ["search", "sort", "sort_field", "descending", "limit", "cursor", "offset"];

/// Any other condition of the filter is about single transactions, and makes it a list of those.
pub(super) fn applies_to(filter: &impl serde::Serialize) -> bool {
    let mut parts = Json::of(filter).entries().into_iter();
    parts.all(|(name, value)| value.text() == "null" || NARROW_NOTHING.contains(&name.as_str()))
}

/// Continues the conditions on `tries i`. `push_match` adds what a row must meet, after an AND.
/// A case that has gone out of the caller's sight is found at the last stage within it.
pub(super) fn push(view: &View, sql: &mut Sql, push_match: impl Fn(&mut Sql)) {
    sql.push(" AND i.id IN (WITH RECURSIVE seen AS (SELECT id FROM queues WHERE deleted IS NULL");
    if let Some(permitted) = view.actor.queue_list() {
        sql.push(" AND id IN (SELECT value FROM json_each(").push_bind(permitted).push("))");
    }
    sql.push("), hits AS (SELECT item_id, max(id) AS id FROM tries WHERE +queue_id IN seen");
    push_match(sql);
    sql.push(concatcp!(
        " GROUP BY +item_id),
         way (id, last_seen) AS (
             SELECT it.id, iif(it.queue_id IN seen AND last_status IS NULL, try_id, hits.id)
             FROM hits CROSS JOIN items it ON it.id = item_id
             UNION ALL SELECT next.id, iif(queue_id IN seen AND last_status IS NULL, try_id, last_seen)",
        TO_NEXT,
        ") SELECT last_seen FROM way CROSS JOIN stages USING (id) WHERE NOT passed_on)"
    ));
}
