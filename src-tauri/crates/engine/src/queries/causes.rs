//! Failures, grouped by cause.

use sqlx::QueryBuilder;

use crate::model::cause;
use crate::model::item::ExceptionKind;
use crate::queries::filter::{self, ItemQuery};
use crate::store::prelude::*;

const GROUPS_LISTED: u32 = 200;

#[derive(Debug, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Cause {
    /// Give it to a filter as `cause` to get these rows.
    pub cause: String,
    /// None for Abandoned rows, whose outcome is unknown.
    pub kind: Option<ExceptionKind>,
    /// What their reasons share, with "…" for what differs from item to item.
    #[sqlx(skip)]
    pub pattern: String,
    /// The latest of their reasons.
    pub example: String,
    pub count: i64,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
    /// How many of them may have been worked twice.
    pub double_work: i64,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Causes {
    pub causes: Vec<Cause>,
}

impl View {
    /// The failures that match a filter, by cause, the most frequent first.
    pub async fn cause_list(&mut self, query: ItemQuery) -> Result<Causes> {
        let mut sql = QueryBuilder::new(
            "SELECT groups.*, exception_kind AS kind, coalesce(exception_reason, abandoned_reason) AS example FROM (
             SELECT cause, count(*) AS count, min(ended) AS first_seen, max(ended) AS last_seen,
                    sum(double_work) AS double_work, max(id) AS example_id
             FROM tries i",
        );
        filter::push_where(self, &mut sql, &query).await?;
        // The plus keeps SQLite from walking every ended item, successes and all.
        sql.push(" AND cause IS NOT NULL AND +ended IS NOT NULL GROUP BY cause");
        sql.push(" ORDER BY cause = 'unknown' DESC, count DESC, cause LIMIT ")
            .push_bind(query.limit.unwrap_or(GROUPS_LISTED));
        sql.push(") groups JOIN tries ON tries.id = example_id ORDER BY count DESC, groups.cause");
        let mut causes: Vec<Cause> = sql.build_query_as().fetch_all(self.db().await?).await?;
        for group in &mut causes {
            group.pattern = cause::pattern_of(&group.cause, &group.example);
        }
        Ok(Causes { causes })
    }
}
