//! The one table of a list's columns. Sorts, exports and the window's headings all come from it.

use strum::VariantArray;

use crate::model::condition::check_field_name;
use crate::store::prelude::*;

/// What Worktray knows of every transaction, whatever its fields.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema, VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum SystemColumn {
    Status,
    Reference,
    Revision,
    Priority,
    Deadline,
    Postpone,
    Started,
    Ended,
    Agent,
    Owner,
    Exception,
    SpecificData,
    Reason,
    Reviewer,
    Progress,
    Created,
    RetryNumber,
    Queue,
    Id,
    Decision,
    DecisionReason,
    DecidedBy,
    NowAt,
    /// The usual sort. It cannot be shown.
    #[default]
    #[ts(skip)]
    Arrival,
}

pub enum PlainValue {
    Text(Option<String>),
    Time(Option<Timestamp>),
    Number(i64),
}

/// The SQL is about the row `tries i`.
pub struct ColumnSpec {
    pub label: &'static str,
    /// Empty if it does not sort. Never null, which a cursor could not compare.
    pub sort: &'static str,
    /// True of a row that has something in the column.
    pub(super) in_use: &'static str,
    pub value: fn(&Item) -> PlainValue,
}

const ITS_ITEM: &str = " FROM items WHERE id = i.item_id AND try_id = i.id)";
const DECISION: &str = concatcp!("coalesce((SELECT decision", ITS_ITEM, ", '')");
const HAS_NEXT: &str =
    "EXISTS (SELECT 1 FROM items WHERE parent_id = i.item_id AND link <> 'cloned')";

impl SystemColumn {
    pub const ALL: &[Self] = Self::VARIANTS;

    #[rustfmt::skip]
    pub fn spec(self) -> ColumnSpec {
        use PlainValue::{Number, Text, Time};
        let (label, sort, in_use, value): (_, _, _, fn(&Item) -> PlainValue) = match self {
            Self::Status => ("Status", "status", "1", |it| Text(Some(it.status.label().into()))),
            Self::Reference => ("Reference", "coalesce(reference_folded, '')", "reference_folded NOT NULL", |it| Text(it.reference.clone())),
            Self::Revision => ("Revision", "revision", "revision <> 'none'", |it| Text(Some(it.revision.label().into()))),
            Self::Priority => ("Priority", "priority", "priority <> 1", |it| Text(Some(it.priority.label().into()))),
            Self::Deadline => ("Deadline", "coalesce(deadline, 1 << 62)", "deadline NOT NULL", |it| Time(it.deadline)),
            Self::Postpone => ("Postpone", "coalesce(postpone, 1 << 62)", "postpone NOT NULL", |it| Time(it.postpone)),
            Self::Started => ("Started", "coalesce(started, 1 << 62)", "started NOT NULL", |it| Time(it.started)),
            Self::Ended => ("Ended", "coalesce(ended, 1 << 62)", "ended NOT NULL", |it| Time(it.ended)),
            Self::Agent => ("Agent", "coalesce(agent, '')", "agent NOT NULL", |it| Text(it.agent.clone())),
            Self::Owner => ("Assigned to", "coalesce((SELECT name_folded FROM accounts WHERE id = owner_id), '')", "owner_id NOT NULL", |it| Text(it.owner.clone())),
            Self::Exception => ("Exception", "coalesce(exception_kind || substr(exception_reason, 1, 100), '')", "cause NOT NULL",
                |it| Text(it.exception.as_ref().map(|e| format!("{}: {}", e.kind.label(), e.reason)).or(it.abandoned_reason.clone()))),
            Self::SpecificData => ("Specific data", "", "octet_length(data) > 2", |it| Text(Some(it.data.text().into()))),
            Self::Reason => ("Reason", "", "cause NOT NULL", |it| Text(it.trouble().map(Into::into))),
            Self::Reviewer => ("Reviewer", "coalesce(reviewer, '')", "reviewer NOT NULL", |it| Text(it.reviewer.clone())),
            Self::Progress => ("Progress", "coalesce(progress, '')", "progress NOT NULL", |it| Text(it.progress.clone())),
            Self::Created => ("Created", "i.created", "1", |it| Time(Some(it.created))),
            Self::RetryNumber => ("Retry number", "", "retry_number > 0", |it| Number(it.retry_number.into())),
            Self::Queue => ("Queue", "", "1", |it| Text(Some(it.queue.clone()))),
            Self::Id => ("Id", "i.id", "1", |it| Number(it.id)),
            Self::Decision => ("Decision", DECISION, concatcp!(DECISION, " <> ''"), |it| Text(it.decision.clone())),
            Self::DecisionReason => ("Decision reason", "", concatcp!("(SELECT decision_reason NOT NULL", ITS_ITEM), |it| Text(it.decision_reason.clone())),
            Self::DecidedBy => ("Decided by", concatcp!("iif(", DECISION, " = '', '', coalesce(agent, ''))"), concatcp!(DECISION, " <> ''"),
                |it| Text(it.decision.as_ref().and(it.agent.clone()))),
            Self::NowAt => ("Now at", "", concatcp!("(SELECT stopped NOT NULL OR ", HAS_NEXT, ITS_ITEM), |it| Text(it.whereabouts())),
            Self::Arrival => ("", "arrival", "0", |_| Text(None)),
        };
        ColumnSpec { label, sort, in_use, value }
    }
}

/// Either a field or a system column.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ListColumn {
    pub field: Option<String>,
    pub system: Option<SystemColumn>,
    /// In pixels.
    pub width: Option<u32>,
}

impl ListColumn {
    pub fn check_all(columns: &[Self]) -> Result<()> {
        if columns.len() > limits::COLUMNS {
            let message = format!("A list can have at most {} columns.", limits::COLUMNS);
            return Err(Error::invalid("columns", message));
        }
        columns.iter().try_for_each(|column| match (&column.field, column.system) {
            (Some(name), None) => check_field_name("columns", name),
            (None, Some(system)) if system != SystemColumn::Arrival => Ok(()),
            _ => Err(Error::invalid("columns", "A column has either `field` or `system`.")),
        })
    }
}
