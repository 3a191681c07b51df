//! The work that waits for each account: its own view of it, and a lead's.

use crate::model::account::AccountKind;
use crate::queries::rows::Row;
use crate::store::prelude::*;
use crate::store::tables::accounts;
use crate::store::tables::owners::AWAITS_REVIEW;
use crate::store::tables::unfinished::NEEDS_ATTENTION;

const ROWS_SHOWN: u32 = 20;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct LoadQuery {
    /// Only those who may work this queue, and their work in it.
    pub queue: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Load {
    pub id: i64,
    pub name: String,
    pub kind: AccountKind,
    /// The waiting items that are assigned to it.
    pub assigned: i64,
    /// The failures that it has been asked to look into.
    pub reviews: i64,
    /// Further failures, whose next try would be assigned to it.
    pub failures: i64,
    /// The ids of what a person holds, or had typed into when the lease ran out.
    #[sqlx(json)]
    pub held: Vec<i64>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Loads {
    pub loads: Vec<Load>,
}

/// A queue that the caller can take from.
#[derive(Debug, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct QueueLoad {
    pub id: i64,
    /// Waiting items that are assigned to the caller.
    pub own: i64,
    /// Waiting items that are assigned to nobody.
    pub free: i64,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct MyWork {
    pub queues: Vec<QueueLoad>,
    /// The 20 most pressing of the waiting items that are assigned to the caller.
    pub assigned: Vec<Row>,
    /// The 20 oldest of the failures that the caller has been asked to look into.
    pub reviews: Vec<Row>,
    pub review_count: i64,
}

impl View {
    pub async fn load_list(&mut self, LoadQuery { queue }: LoadQuery) -> Result<Loads> {
        let queue_ids = queues::visible_ids(self, queue.as_deref()).await?;
        let ids: Vec<i64> = queue_ids.decode()?;
        let mut loads = Vec::new();
        for load in of_accounts(self, &queue_ids).await? {
            let account = accounts::actor_of(self, load.id).await?;
            let works_here = account.is_some_and(|it| ids.iter().any(|id| it.may_work(*id)));
            if works_here || !load.held.is_empty() {
                loads.push(load);
            }
        }
        Ok(Loads { loads })
    }

    pub async fn my_work(&mut self) -> Result<MyWork> {
        // No account has the id 0.
        let account = self.actor.account.unwrap_or(0);
        let visible = queues::visible_ids(self, None).await?;
        let sql = "SELECT id,
                      (SELECT count(*) FROM tries INDEXED BY tries_owned
                       WHERE owner_id = ?1 AND status = 'new' AND queue_id = q.id) AS own,
                      (SELECT coalesce(sum(rows - gone), 0) FROM tallies WHERE queue_id = q.id AND status = 'new')
                      - (SELECT count(*) FROM accounts a CROSS JOIN tries INDEXED BY tries_owned
                         WHERE q.has_owners AND owner_id = a.id AND status = 'new' AND queue_id = q.id) AS free
                   FROM queues q WHERE NOT standard AND id IN (SELECT value FROM json_each(?2))";
        let queues = self.rows(sql, (account, &visible)).await?;
        let sql = "SELECT id FROM tries INDEXED BY tries_owned
                   WHERE owner_id = ? AND status = 'new' AND queue_id IN (SELECT value FROM json_each(?))
                   ORDER BY ready_state IN ('postponed', 'withheld'), deadline IS NULL, priority, deadline, arrival LIMIT ?";
        let assigned = self.values(sql, (account, &visible, ROWS_SHOWN)).await?;
        let sql = concatcp!(
            "SELECT id, count(*) OVER () FROM tries INDEXED BY tries_to_review
             WHERE reviewer_id = ? AND queue_id IN (SELECT value FROM json_each(?)) AND ",
            AWAITS_REVIEW,
            " ORDER BY id LIMIT ?"
        );
        let reviews: Vec<(i64, i64)> = self.rows(sql, (account, &visible, ROWS_SHOWN)).await?;
        Ok(MyWork {
            queues,
            assigned: rows(self, assigned).await?,
            review_count: reviews.first().map_or(0, |(_, count)| *count),
            reviews: rows(self, reviews.into_iter().map(|(id, _)| id).collect()).await?,
        })
    }
}

/// Of every account that has not been removed, in these queues.
pub(crate) async fn of_accounts(view: &mut View, queue_ids: &Json) -> Result<Vec<Load>> {
    let sql = concatcp!(
        "WITH chosen AS (SELECT value FROM json_each(?)),
         held AS MATERIALIZED (
             SELECT i.id, account_id
             FROM (SELECT id AS try_id, lease FROM tries INDEXED BY tries_leased WHERE status = 'in_progress'
                   UNION SELECT try_id, lease FROM drafts)
             CROSS JOIN leases r USING (try_id, lease) CROSS JOIN tries i ON i.id = try_id
             WHERE is_interactive AND digest IS NULL AND taken_back_by IS NULL AND i.lease = r.lease
               AND status IN ('in_progress', 'abandoned') AND revision = 'none' AND queue_id IN chosen)
         SELECT id, name, kind,
             (SELECT count(*) FROM tries INDEXED BY tries_owned
              WHERE owner_id = a.id AND status = 'new' AND queue_id IN chosen) AS assigned,
             (SELECT count(*) FROM tries INDEXED BY tries_owned
              WHERE owner_id = a.id AND ",
        NEEDS_ATTENTION,
        " AND queue_id IN chosen AND reviewer_id IS NOT a.id AND id NOT IN (SELECT id FROM held)) AS failures,
             (SELECT json_group_array(held.id) FROM held WHERE account_id = a.id) AS held,
             (SELECT count(*) FROM tries INDEXED BY tries_to_review
              WHERE reviewer_id = a.id AND queue_id IN chosen AND ",
        AWAITS_REVIEW,
        ") AS reviews
         FROM accounts a WHERE revoked IS NULL ORDER BY kind DESC, name_folded"
    );
    view.rows(sql, [queue_ids]).await
}

async fn rows(view: &mut View, ids: Vec<i64>) -> Result<Vec<Row>> {
    Ok(items::in_order(view, ids).await?.into_iter().map(|item| Row::of(item, &[])).collect())
}
