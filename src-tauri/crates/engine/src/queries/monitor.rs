//! How queues are doing: what waits now, and how the tries of a recent period went.

use crate::queries::causes::Cause;
use crate::queries::filter::{ItemQuery, Urgency};
use crate::store::prelude::*;
use crate::store::tables::locks::IS_BLOCKED;

/// Percentiles come from at most this many of the period's latest tries.
const TRIES_SAMPLED: u32 = 10_000;
const CAUSES_LISTED: u32 = 5;
const ROWS_LISTED: u32 = 50;

/// The tries of the queues `?1` that agents have ended since `?2`.
pub(crate) const ENDED_TRIES: &str = " FROM tries WHERE queue_id IN (SELECT value FROM json_each(?1)) AND ended >= ?2
            AND started IS NOT NULL AND NOT manual AND NOT from_history AND abandoned_reason IS NULL ";

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Standing {
    pub ready: i64,
    pub postponed: i64,
    pub blocked: i64,
    pub in_progress: i64,
    #[sqlx(skip)]
    pub at_risk: i64,
    #[sqlx(skip)]
    pub late: i64,
    pub oldest_waiting_id: Option<i64>,
    pub oldest_waiting_since: Option<Timestamp>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Spread {
    pub median_seconds: f64,
    pub p95_seconds: f64,
}

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct AgentRate {
    pub agent: String,
    pub tries: i64,
    pub in_progress: i64,
    /// From the start of its first try in the period to the end of its last.
    pub per_hour: Option<f64>,
    pub average_seconds: Option<f64>,
    pub last_sign: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct FieldTotal {
    pub name: String,
    pub total: f64,
    pub tries: i64,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Health {
    pub standing: Standing,
    /// From being ready to being taken.
    pub wait: Option<Spread>,
    pub handling: Option<Spread>,
    /// If the period has more tries, how many of its latest those two come from.
    pub tries_sampled: Option<u32>,
    pub agents: Vec<AgentRate>,
    pub causes: Vec<Cause>,
    /// The numeric analytics fields of successful tries.
    pub analytics: Vec<FieldTotal>,
}

impl View {
    pub async fn health(&mut self, queue: Option<&str>, since: Timestamp) -> Result<Health> {
        let queues = queues::visible_ids(self, queue).await?;
        let filter = ItemQuery { queue: queue.map(str::to_owned), ..ItemQuery::default() };
        let mut standing = standing(self, &queues).await?;
        standing.at_risk =
            self.count(&ItemQuery { sla: Some(vec![Urgency::AtRisk]), ..filter.clone() }).await?;
        standing.late =
            self.count(&ItemQuery { sla: Some(vec![Urgency::Late]), ..filter.clone() }).await?;
        let sql = concatcp!(
            "SELECT json_group_array(wait), json_group_array(handling) FROM (
             SELECT max(0, started - max(created, coalesce(postpone, 0))) AS wait, ended - started AS handling",
            ENDED_TRIES,
            "ORDER BY ended DESC LIMIT ?3)"
        );

        let (waits, handlings): (Json, Json) =
            self.row(sql, (&queues, since, TRIES_SAMPLED + 1)).await?;

        let status =
            Some(vec![Status::Failed, Status::Abandoned, Status::Retried, Status::Successful]);
        let failures =
            ItemQuery { status, ended_from: Some(since), limit: Some(CAUSES_LISTED), ..filter };
        let (waits, handlings): (Vec<i64>, _) = (waits.decode()?, handlings.decode()?);
        Ok(Health {
            standing,
            tries_sampled: (waits.len() > TRIES_SAMPLED as usize).then_some(TRIES_SAMPLED),
            wait: spread(waits),
            handling: spread(handlings),
            agents: agent_rates(self, &queues, since).await?,
            causes: self.cause_list(failures).await?.causes,
            analytics: analytics_totals(self, &queues, since).await?,
        })
    }
}

async fn standing(view: &mut View, queues: &Json) -> Result<Standing> {
    let sql = concatcp!(
        "WITH chosen AS (SELECT value FROM json_each(?)),
         counts AS (SELECT
             (SELECT coalesce(sum(rows), 0) FROM tallies WHERE queue_id IN chosen AND status = 'new') AS waiting,
             (SELECT coalesce(sum(rows), 0) FROM tallies WHERE queue_id IN chosen AND status = 'in_progress') AS in_progress,
             (SELECT count(*) FROM tries INDEXED BY tries_by_postponement
              WHERE status = 'new' AND ready_state = 'postponed' AND queue_id IN chosen) AS postponed,
             (SELECT count(*) FROM tries INDEXED BY tries_wanting_locks
              WHERE status = 'new' AND queue_id IN chosen AND ",
        IS_BLOCKED,
        " AND ready_state IN ('ready', 'parked')) AS blocked,
             (SELECT count(*) FROM undone u INDEXED BY undone_open CROSS JOIN items it ON it.id = u.item_id
              CROSS JOIN tries t ON t.id = it.try_id
              WHERE u.resolution IS NULL AND t.status = 'new' AND t.queue_id IN chosen) AS withheld),
         oldest AS (SELECT id, created FROM tries WHERE id IN (
             SELECT (SELECT id FROM tries WHERE queue_id = value AND status = 'new' ORDER BY arrival LIMIT 1) FROM chosen)
             ORDER BY created LIMIT 1)
         SELECT *, waiting - postponed - blocked - withheld AS ready, id AS oldest_waiting_id, created AS oldest_waiting_since
         FROM counts LEFT JOIN oldest"
    );
    view.row(sql, [queues]).await
}

/// Whole quarters of an hour come from the table `paces`, and the minutes before them from the rows.
async fn agent_rates(view: &mut View, queues: &Json, since: Timestamp) -> Result<Vec<AgentRate>> {
    let sql = concatcp!(
        "SELECT agent, sum(tries) AS tries, sum(tries = 0) AS in_progress,
                sum(tries) * 3600000.0 / (max(last_ended) - min(first_started)) AS per_hour,
                sum(millis) / 1000.0 / sum(tries) AS average_seconds,
                max(max(sign), coalesce((SELECT max(last_seen) FROM accounts WHERE name = agent), 0)) AS last_sign
         FROM (SELECT agent, tries, millis, first_started, last_ended, last_ended AS sign FROM paces
               WHERE queue_id IN (SELECT value FROM json_each(?1)) AND quarter >= ?2
               UNION ALL SELECT agent, 1, ended - started, started, ended, ended",
        ENDED_TRIES,
        "AND ended < (?2 + 899999) / 900000 * 900000
               UNION ALL SELECT agent, 0, 0, started, NULL, changed FROM tries
               WHERE queue_id IN (SELECT value FROM json_each(?1)) AND status = 'in_progress')
         GROUP BY agent ORDER BY last_sign DESC LIMIT ?3"
    );
    view.rows(sql, (queues, since, ROWS_LISTED)).await
}

async fn analytics_totals(
    view: &mut View,
    queues: &Json,
    since: Timestamp,
) -> Result<Vec<FieldTotal>> {
    let sql = concatcp!(
        "SELECT f.key AS name, total(f.value) AS total, count(*) AS tries FROM (SELECT analytics",
        ENDED_TRIES,
        "AND status = 'successful' AND analytics IS NOT NULL), json_each(analytics) f
         WHERE f.type IN ('integer', 'real') GROUP BY f.key ORDER BY f.key LIMIT ?3"
    );
    view.rows(sql, (queues, since, ROWS_LISTED)).await
}

/// By nearest rank, among times that come latest first.
fn spread(mut millis: Vec<i64>) -> Option<Spread> {
    millis.truncate(TRIES_SAMPLED as usize);
    millis.sort_unstable();
    let at = |percent: usize| {
        Some(*millis.get((millis.len() * percent).div_ceil(100).checked_sub(1)?)? as f64 / 1e3)
    };
    Some(Spread { median_seconds: at(50)?, p95_seconds: at(95)? })
}
