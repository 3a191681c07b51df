//! What a period report takes from the spans of the backlog: money, and who did the work.

use std::collections::{BTreeMap, HashMap};

use crate::model::value;
use crate::queries::ledger;
use crate::queries::report_rows::{self, Decided, FigureName, ReportFigure};
use crate::queries::scan;
use crate::queries::totals::{Money, Sums, Total};
use crate::store::functions::push_field;
use crate::store::prelude::*;

const WITH_MONEY: [FigureName; 9] = {
    use FigureName::*;
    [Opening, Received, Reopened, Successful, Failed, Removed, Closing, AwaitingReview, Open]
};

#[derive(Debug, Clone, Copy, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportPeriod {
    pub queue_id: i64,
    pub from: Timestamp,
    pub to: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct ReportDetail {
    pub amount_field: Option<String>,
    /// By currency. A correction counts as received, by its difference, when it is made.
    pub money: BTreeMap<FigureName, Vec<Total>>,
    /// They add up to the report's successful and failed.
    pub workers: Vec<Worker>,
    pub decisions: Vec<Decided>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum WorkerKind {
    Person,
    Robot,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Worker {
    /// Null for items that nobody held.
    pub name: Option<String>,
    pub kind: Option<WorkerKind>,
    pub successful: i64,
    pub failed: i64,
    /// Of its successes.
    pub money: Vec<Total>,
}

/// One agent's part of a figure.
struct Share {
    agent: Option<String>,
    is_person: bool,
    items: i64,
    money: Vec<Total>,
}

impl ReportPeriod {
    /// A figure by agent, or else as one share of nobody's.
    async fn shares(
        self,
        view: &mut View,
        name: FigureName,
        money: Option<&Money>,
        by_agent: bool,
    ) -> Result<Vec<Share>> {
        let Self { queue_id, from, to } = self;
        let spans = report_rows::spans(view, ReportFigure { queue_id, from, to, name }).await?;
        let agent = if by_agent { "json_quote(s.agent)" } else { "'null'" };
        let mut sql = Sql::new(format!(
            "SELECT coalesce(group_concat(concat_ws('\t', sign, s.by_person, {agent}"
        ));
        for (kept, field) in
            money.iter().flat_map(|it| [("amount", &it.amount), ("currency", &it.currency)])
        {
            push_field(sql.push(format_args!(", substr(coalesce({kept}, ")), &field.name);
            sql.push(format_args!("), 1, {})", scan::VALUE_CHARS));
        }
        sql.push(format_args!("), '\n'), '') FROM ({spans}) s LEFT JOIN tries ON id = try_id"));
        scan::read(view, sql, |lines| {
            // The filter on `agent` ignores the case of ASCII letters, and so must this.
            let mut agents: HashMap<String, (&str, bool, Sums)> = HashMap::new();
            for [sign, by_person, agent, amount, currency] in lines.rows() {
                let (name, is_person, sums) = agents.entry(agent.to_ascii_lowercase()).or_default();
                (*name, *is_person) = (agent, by_person == "1");
                sums.add_times(amount, currency, scan::integer(sign));
            }
            let shares = agents.into_values().map(|(agent, is_person, sums)| Share {
                agent: value::plain(agent).map(String::from),
                is_person,
                items: sums.items(),
                money: sums.by_currency(),
            });
            shares.collect()
        })
        .await
    }
}

impl View {
    pub async fn report_detail(&mut self, period: ReportPeriod) -> Result<ReportDetail> {
        ledger::check_period(period.from, period.to)?;
        let queue = report_rows::reported_queue(self, period.queue_id).await?;
        let fields = Money::of(self, &queue).await?;
        let mut money = BTreeMap::new();
        for name in WITH_MONEY.into_iter().filter(|_| fields.is_some()) {
            let whole = period.shares(self, name, fields.as_ref(), false).await?.pop();
            money.insert(name, whole.map(|it| it.money).unwrap_or_default());
        }
        let workers = workers(self, period, fields.as_ref()).await?;
        let decisions = report_rows::decisions(self, queue.id, period.from, period.to).await?;
        Ok(ReportDetail {
            amount_field: fields.map(|it| it.amount.name),
            money,
            workers,
            decisions,
        })
    }
}

async fn workers(
    view: &mut View,
    period: ReportPeriod,
    money: Option<&Money>,
) -> Result<Vec<Worker>> {
    let mut found: HashMap<String, Worker> = HashMap::new();
    for (name, money) in [(FigureName::Successful, money), (FigureName::Failed, None)] {
        for share in period.shares(view, name, money, true).await? {
            let Some(agent) = share.agent else { continue };
            let kind = Some(if share.is_person { WorkerKind::Person } else { WorkerKind::Robot });
            let key = agent.to_ascii_lowercase();
            let worker =
                found.entry(key).or_insert(Worker { name: Some(agent), kind, ..Worker::default() });
            match name {
                FigureName::Successful => worker.successful = share.items,
                _ => worker.failed = share.items,
            }
            if money.is_some() {
                worker.money = share.money;
            }
        }
    }
    let mut workers: Vec<Worker> = found.into_values().collect();
    workers.sort_by_cached_key(|it| (it.kind, -it.successful, it.name.clone()));
    let all =
        ledger::movements(view, &Json::of(&[period.queue_id]), period.from, period.to).await?;
    let successful = all.successful() - workers.iter().map(|it| it.successful).sum::<i64>();
    let failed = all.failed - workers.iter().map(|it| it.failed).sum::<i64>();
    if successful > 0 || failed > 0 {
        workers.push(Worker { successful, failed, ..Worker::default() });
    }
    Ok(workers)
}
