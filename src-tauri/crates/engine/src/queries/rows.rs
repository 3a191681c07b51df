//! Slim rows: what a list shows of its items, without their data, output and details.

use crate::base::fields::value_in;
use crate::model::case::Stop;
use crate::model::item::Place;
use crate::model::item::{Exception, Priority, Revision};
use crate::model::value;
use crate::queries::filter::ItemQuery;
use crate::queries::pages::{ItemPage, NextUp};
use crate::store::prelude::*;

const CELL_CHARS: usize = 200;
const LEADING_FIELDS: usize = 4;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct RowQuery {
    pub filter: ItemQuery,
    /// The fields to give as `cells`.
    pub fields: Option<Vec<String>>,
    /// Lists as `next_up` does, and takes only the queue and the paging from the filter.
    pub next_up: Option<bool>,
}

/// Parts of an item, under the same names. Long texts are cut at 200 characters.
#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Row {
    pub id: i64,
    pub queue: String,
    pub status: Status,
    pub reference: Option<String>,
    pub priority: Priority,
    pub deadline: Option<Timestamp>,
    pub postpone: Option<Timestamp>,
    pub created: Timestamp,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub retry_number: u32,
    pub decision: Option<String>,
    pub decision_reason: Option<String>,
    pub passed_on: bool,
    pub now_at: Vec<Place>,
    pub stopped: Option<Stop>,
    pub progress: Option<String>,
    pub agent: Option<String>,
    pub owner: Option<String>,
    /// Without its details.
    pub exception: Option<Exception>,
    pub abandoned_reason: Option<String>,
    pub revision: Revision,
    pub reviewer: Option<String>,
    pub work_done: bool,
    pub manual: bool,
    pub double_work: bool,
    pub late: bool,
    pub at_risk: bool,
    pub blocked: bool,
    pub blocked_by: Option<i64>,
    pub withheld: bool,
    pub process: Option<String>,
    pub version: i64,
    /// The fields that were asked for, as text with the stored digits. Null for a blank.
    pub cells: Vec<Option<String>>,
    /// Which of them a sum would take.
    pub is_number: Vec<bool>,
    /// The names and values of its first four fields that are not blank.
    pub leading: Vec<(String, String)>,
    pub leading_is_number: Vec<bool>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct RowPage {
    pub rows: Vec<Row>,
    pub total: i64,
    pub unread: i64,
    pub next_cursor: Option<String>,
}

impl View {
    pub async fn row_list(
        &mut self,
        RowQuery { filter, fields, next_up }: RowQuery,
    ) -> Result<RowPage> {
        let fields = fields.unwrap_or_default();
        if fields.len() > limits::COLUMNS {
            let message = format!("A list can have at most {} columns.", limits::COLUMNS);
            return Err(Error::invalid("fields", message));
        }
        let ItemPage { items, total, unread, next_cursor } = if next_up == Some(true) {
            let ItemQuery { queue, limit, offset, cursor, .. } = filter;
            let queue = queue.ok_or_else(|| Error::invalid("filter.queue", "Name the queue."))?;
            self.next_up(NextUp { queue, limit, offset, cursor }).await?
        } else {
            self.item_list(filter).await?
        };
        let rows = items.into_iter().map(|item| Row::of(item, &fields)).collect();
        Ok(RowPage { rows, total, unread, next_cursor })
    }
}

fn short(text: &str) -> String {
    text::shortened(text, CELL_CHARS)
}

fn cell(value: &Json) -> Option<String> {
    value::plain(value.text()).map(|text| short(&text))
}

impl Row {
    pub(super) fn of(item: Item, fields: &[String]) -> Self {
        let data = item.data.entries();
        let is_number = |value: &Json| value::Number::of(value.text()).is_some();
        let filled = data
            .iter()
            .filter_map(|(name, value)| Some(((short(name), cell(value)?), is_number(value))));
        let (leading, leading_is_number) = filled.take(LEADING_FIELDS).unzip();
        let values = || fields.iter().map(|name| value_in(&data, name));
        Self {
            cells: values().map(|value| cell(value?)).collect(),
            is_number: values().map(|value| value.is_some_and(is_number)).collect(),
            leading,
            leading_is_number,
            exception: item.exception.map(|it| Exception {
                reason: short(&it.reason),
                details: None,
                ..it
            }),
            abandoned_reason: item.abandoned_reason.as_deref().map(short),
            progress: item.progress.as_deref().map(short),
            decision_reason: item.decision_reason.as_deref().map(short),
            decision: item.decision,
            passed_on: item.passed_on,
            now_at: item.now_at,
            stopped: item.stopped,
            id: item.id,
            queue: item.queue,
            status: item.status,
            reference: item.reference,
            priority: item.priority,
            deadline: item.deadline,
            postpone: item.postpone,
            created: item.created,
            started: item.started,
            ended: item.ended,
            retry_number: item.retry_number,
            agent: item.agent,
            owner: item.owner,
            revision: item.revision,
            reviewer: item.reviewer,
            work_done: item.work_done,
            manual: item.manual,
            double_work: item.double_work,
            withheld: item.withheld,
            late: item.late,
            at_risk: item.at_risk,
            blocked: item.blocked,
            blocked_by: item.blocked_by,
            process: item.process,
            version: item.version,
        }
    }
}
