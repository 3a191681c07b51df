//! Conditions of any shape on items or events. Every value is bound as a parameter.

use crate::model::calendar::Calendar;
use crate::model::event::Event;
use crate::queries::audit;
use crate::queries::filter::{self, ItemQuery};
use crate::queries::risk::{self, QueueRisk};
use crate::store::prelude::*;

const MOST_PARTS: usize = 900;
const MOST_SORTS: usize = 8;

#[derive(Debug, Clone, PartialEq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Criterion {
    All(Vec<Criterion>),
    Any(Vec<Criterion>),
    Not(Box<Criterion>),
    /// True or false, never unknown: a missing value equals null and meets no other test but `ne`.
    Compare {
        property: Property,
        test: Test,
        value: Scalar,
        ignore_case: bool,
    },
}

impl Criterion {
    fn parts(&self) -> usize {
        1 + match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::parts).sum(),
            Self::Not(inner) => inner.parts(),
            // A text may be compiled as a pattern, which takes far more memory than the text.
            Self::Compare { value: Scalar::Text(text), .. } => text.len() / 32,
            Self::Compare { .. } => 0,
        }
    }

    /// SQL cannot count working time, so for each of these queues a test of `RiskAt` becomes one of the deadline.
    fn count_working_time(&mut self, queues: &[QueueRisk], calendar: &Calendar) {
        let (test, time) = match self {
            Self::All(parts) | Self::Any(parts) => {
                return parts.iter_mut().for_each(|it| it.count_working_time(queues, calendar));
            }
            Self::Not(inner) => return inner.count_working_time(queues, calendar),
            Self::Compare {
                property: Property::RiskAt, test, value: Scalar::Time(time), ..
            } => (*test, *time),
            Self::Compare { .. } => return,
        };
        let is =
            |property, test, value| Self::Compare { property, test, value, ignore_case: false };
        let (mut ways, mut otherwise) = (Vec::new(), vec![self.clone()]);
        for QueueRisk { id, risk } in queues.iter().filter(|it| it.risk.in_working_time) {
            let [at, past] = [time, Timestamp(time.0 + 1)].map(|it| risk.after(it, calendar));
            let deadline = |test, bound| is(Property::Deadline, test, Scalar::Time(bound));
            let equal = Self::All(vec![deadline(Test::Ge, at), deadline(Test::Lt, past)]);
            let met = match test {
                Test::Lt | Test::Ge => deadline(test, at),
                Test::Le => deadline(Test::Lt, past),
                Test::Gt => deadline(Test::Ge, past),
                Test::Ne => Self::Not(Box::new(equal)),
                _ => equal,
            };
            ways.push(Self::All(vec![is(Property::QueueId, Test::Eq, Scalar::Number(*id)), met]));
            otherwise.push(is(Property::QueueId, Test::Ne, Scalar::Number(*id)));
        }
        if !ways.is_empty() {
            ways.push(Self::All(otherwise));
            *self = Self::Any(ways);
        }
    }

    fn push(&self, sql: &mut Sql, of_events: bool) -> Result<()> {
        sql.push("(");
        match self {
            Self::All(parts) | Self::Any(parts) => {
                let (neutral, joint) =
                    if matches!(self, Self::All(_)) { ("1", " AND ") } else { ("0", " OR ") };
                sql.push(neutral);
                parts.iter().try_for_each(|part| part.push(sql.push(joint), of_events))?;
            }
            Self::Not(inner) => inner.push(sql.push("NOT "), of_events)?,
            // In this form the index on the queue is used.
            Self::Compare {
                property: Property::Queue, test, value: Scalar::Text(name), ..
            } if !of_events => {
                sql.push("queue_id IN (SELECT id FROM queues WHERE ");
                compare(sql, "name_folded", *test, &Scalar::Text(fold(name)), false)?;
                sql.push(")");
            }
            Self::Compare { property, test, value, ignore_case } => {
                compare(sql, property.sql(of_events)?, *test, value, *ignore_case)?
            }
        }
        sql.push(")");
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    Eq,
    Ne,
    Gt,
    Ge,
    Lt,
    Le,
    Contains,
    StartsWith,
    EndsWith,
}

#[derive(Debug, Clone, PartialEq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scalar {
    Null,
    Number(i64),
    Text(String),
    Time(Timestamp),
}

/// Enums compare as their names in this API. The last few are those of events.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    Id,
    Key,
    QueueId,
    /// Always compared ignoring case.
    Queue,
    Status,
    Revision,
    Reviewer,
    Reference,
    Priority,
    Deadline,
    Postpone,
    RiskAt,
    Created,
    Started,
    Ended,
    Progress,
    ExceptionKind,
    ExceptionReason,
    ExceptionDetails,
    RetryNumber,
    PreviousId,
    EarlierSeconds,
    Agent,
    /// As JSON text.
    Data,
    Output,
    Analytics,
    EventId,
    EventItemId,
    EventAt,
    EventActor,
    EventAction,
    EventReason,
}

impl Property {
    fn sql(self, of_events: bool) -> Result<&'static str> {
        let sql = match self {
            Self::Id => "i.id",
            Self::Key => "(SELECT key FROM items WHERE id = i.item_id)",
            Self::QueueId => "queue_id",
            Self::Queue => "(SELECT name_folded FROM queues WHERE id = queue_id)",
            Self::Status => "status",
            Self::Revision => "revision",
            Self::Reviewer => "reviewer",
            Self::Reference => "(SELECT reference FROM items WHERE id = i.item_id)",
            Self::Priority => "iif(priority = 0, 'high', priority = 1, 'normal', 'low')",
            Self::Deadline => "deadline",
            Self::Postpone => "postpone",
            Self::RiskAt => {
                "(deadline - (SELECT risk_sla_minutes * 60000 FROM queues WHERE id = queue_id))"
            }
            Self::Created => "created",
            Self::Started => "started",
            Self::Ended => "ended",
            Self::Progress => "progress",
            Self::ExceptionKind => "exception_kind",
            Self::ExceptionReason => "exception_reason",
            Self::ExceptionDetails => "exception_details",
            Self::RetryNumber => "retry_number",
            Self::PreviousId => "previous_id",
            Self::EarlierSeconds => "earlier_seconds",
            Self::Agent => "agent",
            Self::Data => "data",
            Self::Output => "output",
            Self::Analytics => "analytics",
            Self::EventId => "e.id",
            Self::EventItemId => "e.try_id",
            Self::EventAt => "e.at",
            Self::EventActor => "e.actor",
            Self::EventAction => "e.action",
            Self::EventReason => "e.reason",
        };
        if sql.starts_with("e.") == of_events {
            return Ok(sql);
        }
        Err(Error::invalid("condition", format!("These rows have no property {self:?}.")))
    }
}

#[derive(Debug, Clone, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ordering {
    pub property: Property,
    pub descending: bool,
    /// For an enum, its values in the order wanted.
    #[serde(default)]
    pub ranks: Vec<String>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Find {
    pub condition: Criterion,
    /// The id decides last.
    #[serde(default)]
    pub order: Vec<Ordering>,
    pub limit: u32,
    #[serde(default)]
    pub offset: u32,
}

impl Find {
    fn push_condition(&self, sql: &mut Sql, of_events: bool) -> Result<()> {
        if self.condition.parts() > MOST_PARTS
            || self.order.len() > MOST_SORTS
            || self.limit > limits::PAGE_ITEMS
        {
            return Err(Error::new(Code::TooLarge, "The condition, order or limit is too large."));
        }
        self.condition.push(sql.push(" AND "), of_events)
    }

    fn push_page(&self, sql: &mut Sql, of_events: bool) -> Result<()> {
        sql.push(" ORDER BY ");
        for Ordering { property, descending, ranks } in &self.order {
            let column = property.sql(of_events)?;
            if ranks.is_empty() {
                sql.push(column);
            } else {
                sql.push("instr(")
                    .push_bind(format!(",{},", ranks.join(",")))
                    .push(format_args!(", ',' || {column} || ',')"));
            }
            sql.push(if *descending { " DESC, " } else { ", " });
        }
        sql.push(if of_events { "e.id" } else { "i.id" });
        sql.push(" LIMIT ").push_bind(self.limit).push(" OFFSET ").push_bind(self.offset);
        Ok(())
    }
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct FoundItems {
    /// Fewer than the limit if they are large.
    pub items: Vec<Item>,
    pub total: i64,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct FoundEvents {
    pub events: Vec<Event>,
    pub total: i64,
}

impl View {
    pub async fn item_find(&mut self, mut find: Find) -> Result<FoundItems> {
        if find.condition.parts() <= MOST_PARTS {
            let queues = risk::of_queues(self).await?;
            find.condition.count_working_time(&queues, &self.calendar);
        }
        let total = items_meeting(self, "count(*)", &find)
            .await?
            .build_query_scalar()
            .fetch_one(self.db().await?)
            .await?;
        let mut page = items_meeting(self, "i.id", &find).await?;
        find.push_page(&mut page, false)?;
        let ids = page.build_query_scalar().fetch_all(self.db().await?).await?;
        Ok(FoundItems { items: items::page(self, ids).await?, total })
    }

    /// Among the events of items.
    pub async fn event_find(&mut self, find: Find) -> Result<FoundEvents> {
        let meeting = |view: &View, start: &str| {
            let mut sql = Sql::new(start);
            audit::push_events(view, &mut sql);
            find.push_condition(sql.push(" AND e.try_id IS NOT NULL AND q.deleted IS NULL"), true)
                .map(|()| sql)
        };
        let total = meeting(self, "SELECT count(*) FROM (")?
            .push(")")
            .build_query_scalar()
            .fetch_one(self.db().await?)
            .await?;
        let mut page = meeting(self, "")?;
        find.push_page(&mut page, true)?;
        Ok(FoundEvents {
            events: audit::page_of_events(self, page, find.limit).await?.events,
            total,
        })
    }
}

fn compare(
    sql: &mut Sql,
    column: &str,
    test: Test,
    value: &Scalar,
    ignore_case: bool,
) -> Result<()> {
    let anchors = match test {
        Test::Contains => Some(("", "")),
        Test::StartsWith => Some(("^", "")),
        Test::EndsWith => Some(("", "$")),
        Test::Eq | Test::Ne if ignore_case => Some(("^", "$")),
        _ => None,
    };
    if let (Some((start, end)), Scalar::Text(text)) = (anchors, value) {
        text::at_most("condition", text, limits::SEARCH_CHARS)?;
        let (not, flags) =
            (if test == Test::Ne { "NOT" } else { "" }, if ignore_case { "(?i)" } else { "" });
        sql.push(format_args!("{not} iif({column} IS NULL, 0, CAST({column} AS TEXT) REGEXP "));
        sql.push_bind(format!("{flags}{start}{}{end}", regex::escape(text))).push(")");
        return Ok(());
    }
    let operator = match (test, value) {
        (Test::Eq, _) | (Test::Ge | Test::Le, Scalar::Null) => "IS",
        (Test::Ne, _) => "IS NOT",
        (Test::Gt | Test::Lt, Scalar::Null) => {
            sql.push("0");
            return Ok(());
        }
        _ if ignore_case || anchors.is_some() => {
            return Err(Error::invalid("condition", "This test cannot be made on that value."));
        }
        (Test::Gt, _) => ">",
        (Test::Ge, _) => ">=",
        (Test::Lt, _) => "<",
        _ => "<=",
    };
    if !operator.starts_with("IS") {
        sql.push(format_args!("{column} IS NOT NULL AND "));
    }
    sql.push(format_args!("{column} {operator} "));
    match value {
        Scalar::Null => sql.push("NULL"),
        Scalar::Number(number) | Scalar::Time(Timestamp(number)) => sql.push_bind(number),
        Scalar::Text(text) => sql.push_bind(text),
    };
    Ok(())
}

async fn items_meeting(view: &mut View, columns: &str, find: &Find) -> Result<Sql> {
    let mut sql = Sql::new(format!("SELECT {columns} FROM tries i"));
    filter::push_where(view, &mut sql, &ItemQuery::default()).await?;
    find.push_condition(&mut sql, false).map(|()| sql)
}
