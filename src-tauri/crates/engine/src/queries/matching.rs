//! Finding, on a reader, the first ready rows that meet a claim's conditions.
//!
//! The first search reads the queue. If few rows match they are remembered, and later searches
//! read only those and the rows that have changed since.

use std::sync::Arc;

use crate::model::claim_filter::ClaimFilter;
use crate::model::condition::{Condition, Test, Verdict};
use crate::queries::fields::Finder;
use crate::store::functions::push_tests;
use crate::store::match_cache::{CachedMatches, Mark, MatchCache, MatchKey, Matches};
use crate::store::prelude::*;
use crate::store::tables::owners;
use crate::store::tables::ready::ReadyQuery;

const MOST_REMEMBERED: usize = 5_000;

/// The first ids, and the conditions as the writer can test them again.
pub(crate) async fn first_ids(
    view: &mut View,
    match_cache: &MatchCache,
    ready_query: &ReadyQuery<'_>,
    conditions: &[Condition],
    count: usize,
) -> Result<(Vec<i64>, Arc<[Test]>)> {
    let mut finder = Finder::of(view, Some(ready_query.queue)).await?;
    let kinds = Vec::from_iter(conditions.iter().map(|it| finder.fields.kind_of(&it.field)));
    let key = MatchKey {
        queue_id: ready_query.queue.id,
        queue_version: ready_query.queue.version,
        owner: ready_query.owner,
        conditions: text_of(&(conditions, kinds)),
    };
    let CachedMatches { tests, matches } = match match_cache.get(&key) {
        Some(known) => known,
        None => {
            CachedMatches { tests: finder.tests(view, conditions).await?.into(), matches: None }
        }
    };
    let ready_query = ReadyQuery { tests: &tests, ..*ready_query };
    let matches = match matches {
        Some(Matches::Plenty) => Matches::Plenty,
        Some(Matches::Few(mark, ids)) => {
            find_matches(view, &ready_query, Some((mark, ids))).await?
        }
        None => find_matches(view, &ready_query, None).await?,
    };
    let first = match &matches {
        Matches::Plenty => ready_query.first_ids(view, count).await?,
        Matches::Few(_, ids) => {
            let asked = ready_query.filter.ids.as_ref();
            let ids = ids.iter().copied().filter(|id| asked.is_none_or(|it| it.contains(id)));
            let filter = ClaimFilter { ids: Some(ids.collect()), ..ready_query.filter.clone() };
            ReadyQuery { filter: &filter, tests: &[], ..ready_query }.first_ids(view, count).await?
        }
    };
    let has_run_low = matches!(matches, Matches::Plenty) && first.len() < count;
    match_cache.keep(
        key,
        CachedMatches { tests: tests.clone(), matches: (!has_run_low).then_some(matches) },
    );
    Ok((first, tests))
}

async fn find_matches(
    view: &mut View,
    ready_query: &ReadyQuery<'_>,
    known: Option<(Mark, Vec<i64>)>,
) -> Result<Matches> {
    // The rows of an All or Nothing upload get their numbers before they arrive.
    let sql = "SELECT (SELECT coalesce(max(id), 0) FROM events WHERE id > 0) AS event,
                      coalesce((SELECT min(first_id) FROM staged_batches), next_number) AS arrival
               FROM store";
    let mark: Mark = view.row(sql, ()).await?;
    let mut sql = Sql::new("SELECT id FROM tries ");
    if let Some((since, ids)) = known {
        sql.push("NOT INDEXED WHERE id IN (SELECT value FROM json_each(").push_bind(Json::of(&ids));
        sql.push(") UNION ALL SELECT try_id FROM events WHERE id > ").push_bind(since.event);
        sql.push(" UNION ALL SELECT id FROM tries INDEXED BY tries_by_arrival WHERE queue_id = ");
        sql.push_bind(ready_query.queue.id).push(" AND arrival >= ").push_bind(since.arrival);
        sql.push(") AND ");
    } else {
        sql.push("WHERE ");
    }
    sql.push("status = 'new' AND queue_id = ").push_bind(ready_query.queue.id);
    owners::push_owned_by(&mut sql, ready_query.owner);
    push_tests(&mut sql, ready_query.tests, Verdict::Met);
    sql.push(" LIMIT ").push_bind(MOST_REMEMBERED as i64);
    let ids: Vec<i64> = sql.build_query_scalar().fetch_all(view.db().await?).await?;
    Ok(if ids.len() < MOST_REMEMBERED { Matches::Few(mark, ids) } else { Matches::Plenty })
}
