//! What a queue's unfinished items are worth, and how long they have waited.

use crate::queries::filter::{ItemQuery, RECEIVED};
use crate::queries::scan::{self, Part};
use crate::queries::totals::{Money, Sums, Total};
use crate::store::prelude::*;

/// Each with the days that its items have not yet waited.
const AGES: [(&str, Option<i64>); 5] = [
    ("Under 1 day", Some(1)),
    ("1 to 3 days", Some(3)),
    ("3 to 7 days", Some(7)),
    ("7 to 30 days", Some(30)),
    ("Over 30 days", None),
];

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct BacklogQuery {
    /// Left out, it covers all queues.
    pub queue: Option<String>,
    /// Passes over the queues that have no amount field.
    pub only_with_amount: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Worth {
    pub items: i64,
    /// One for each currency, and none if the queue has no amount field.
    pub money: Vec<Total>,
}

/// By the time since an item's first try arrived.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Age {
    pub label: String,
    /// Lists just these items.
    pub filter: ItemQuery,
    #[serde(flatten)]
    pub worth: Worth,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Backlog {
    pub queue_id: i64,
    pub queue: String,
    pub amount_field: Option<String>,
    pub remaining: Worth,
    pub in_progress: Worth,
    pub needs_attention: Worth,
    /// Of the items that remain or are in progress.
    pub ages: Vec<Age>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Backlogs {
    pub queues: Vec<Backlog>,
}

impl View {
    pub async fn backlog_list(&mut self, query: BacklogQuery) -> Result<Backlogs> {
        let mut rows = Vec::new();
        for id in queues::visible_ids(self, query.queue.as_deref()).await?.decode::<Vec<i64>>()? {
            rows.push(queues::with_id(self, id).await?);
        }

        rows.sort_by(|one, other| one.name_folded.cmp(&other.name_folded));
        let mut queues = Vec::new();
        for row in rows {
            let money = Money::of(self, &row).await?;
            if money.is_some() || query.only_with_amount != Some(true) {
                queues.push(backlog(self, row, money).await?);
            }
        }
        Ok(Backlogs { queues })
    }
}

async fn backlog(view: &mut View, queue: QueueRow, money: Option<Money>) -> Result<Backlog> {
    let has_money = money.is_some();
    let worth = move |sums: Sums| Worth {
        items: sums.items(),
        money: if has_money { sums.by_currency() } else { Vec::new() },
    };
    let all = ItemQuery { queue: Some(queue.settings.name.clone()), ..ItemQuery::default() };
    let broken = ItemQuery { needs_attention: Some(true), ..all.clone() };
    let needs_attention = scan::scan(view, &broken, Money::parts(money.as_ref()), move |lines| {
        let mut sums = Sums::default();
        lines.rows().for_each(|[amount, currency]| sums.add(amount, currency));
        worth(sums)
    });
    let needs_attention = needs_attention.await?;

    let open = ItemQuery { status: Some(vec![Status::New, Status::InProgress]), ..all };
    let starts = AGES.map(|(_, days)| days.map(|days| view.now.plus_seconds(-86_400 * days)));
    let [amount, currency] = Money::parts(money.as_ref());
    let parts = [Part::Plain("status = 'new'"), Part::Plain(RECEIVED), amount, currency];
    let scanned = scan::scan(view, &open, parts, move |lines| {
        let (mut by_status, mut by_age) = <([Sums; 2], [Sums; AGES.len()])>::default();
        for [is_new, received, amount, currency] in lines.rows() {
            let received = Some(Timestamp(scan::integer(received)));
            by_status[usize::from(is_new == "1")].add(amount, currency);
            by_age[starts.partition_point(|start| *start > received)].add(amount, currency);
        }
        (by_status.map(worth), by_age.map(worth))
    });
    let ([in_progress, remaining], by_age) = scanned.await?;
    let ages = by_age.into_iter().enumerate().map(|(place, worth)| Age {
        label: AGES[place].0.into(),
        filter: ItemQuery {
            received_from: starts[place],
            received_to: place.checked_sub(1).and_then(|younger| starts[younger]),
            ..open.clone()
        },
        worth,
    });
    Ok(Backlog {
        ages: ages.collect(),
        queue_id: queue.id,
        queue: queue.settings.name,
        amount_field: money.map(|it| it.amount.name),
        remaining,
        in_progress,
        needs_attention,
    })
}
