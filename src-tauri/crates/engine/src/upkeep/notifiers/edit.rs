//! Adding, listing, changing and removing notifiers.

use chrono::Local;
use serde_json::{Value, json};

use crate::accounts::grants::Named;
use crate::base::text::{self, humanised};
use crate::model::alert::AlertKind;
use crate::model::notifier::{DailySummary, FailedSending, Sending, Setup};
use crate::model::notifier_target::NotifierTarget;
use crate::store::prelude::*;
use crate::upkeep::notifiers::outbox;
use crate::upkeep::notifiers::rows::{self, NotifierRow};

const MOST_NOTIFIERS: usize = 50;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct NewNotifier {
    pub name: String,
    pub target: NotifierTarget,
    /// Only the alerts of these queues. Those of the installation must then be named in `kinds`.
    pub queues: Option<Vec<String>>,
    /// Only alerts of these kinds. With an empty list it sends only its summary.
    pub kinds: Option<Vec<AlertKind>>,
    pub summary: Option<DailySummary>,
}

/// What is left out stays. Null stands for every queue, every kind, or no summary.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct NotifierUpdate {
    pub name: String,
    pub new_name: Option<String>,
    pub target: Option<NotifierTarget>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Vec<String>>>")]
    pub queues: Option<Option<Vec<String>>>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<Vec<AlertKind>>>")]
    pub kinds: Option<Option<Vec<AlertKind>>>,
    #[serde(default, deserialize_with = "crate::base::json::present")]
    #[ts(optional, as = "Option<Option<DailySummary>>")]
    pub summary: Option<Option<DailySummary>>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Notifier {
    pub id: i64,
    pub name: String,
    pub target: NotifierTarget,
    /// Null for every queue. Deleted queues are left out.
    pub queues: Option<Vec<String>>,
    pub kinds: Option<Vec<AlertKind>>,
    pub summary: Option<DailySummary>,
    pub last_sent: Option<Timestamp>,
    /// How many alerts its next message will tell of.
    pub waiting: u32,
    pub failure: Option<FailedSending>,
    /// The failure is more than a hiccup.
    pub keeps_failing: bool,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Notifiers {
    pub notifiers: Vec<Notifier>,
}

impl View {
    pub async fn notifiers(&mut self) -> Result<Notifiers> {
        let mut notifiers = Vec::new();
        for row in rows::all(self).await? {
            notifiers.push(shown(self, &row).await?);
        }
        Ok(Notifiers { notifiers })
    }
}

impl Tx {
    pub async fn notifier_add(&mut self, new: NewNotifier) -> Result<Notifier> {
        if rows::all(self).await?.len() >= MOST_NOTIFIERS {
            let message = format!("There can be at most {MOST_NOTIFIERS} notifiers.");
            return Err(Error::conflict(message));
        }
        let NewNotifier { name, target, queues, kinds, summary } = new;
        let (target, queue_ids) = (target.checked(None)?, ids_of(self, queues).await?);
        let setup = Setup { name, target, queue_ids, kinds, summary };
        let mut row = NotifierRow { id: 0, setup, state: Sending::default() };
        let added = put(self, &mut row, None).await?;
        let change = Change::to(&for_history(&added));
        events::record(self, Action::NotifierCreated, Subject::named(&added.name), change, None);
        Ok(added)
    }

    pub async fn notifier_update(&mut self, update: NotifierUpdate) -> Result<Notifier> {
        let mut row = rows::named(self, &update.name).await?;
        let (before, told_before) = (row.setup.clone(), for_history(&shown(self, &row).await?));
        if let Some(target) = update.target {
            row.setup.target = target.checked(Some(&before.target))?;
        }
        if let Some(queues) = update.queues {
            row.setup.queue_ids = ids_of(self, queues).await?;
        }
        row.setup.name = update.new_name.unwrap_or(row.setup.name);
        row.setup.kinds = update.kinds.unwrap_or(row.setup.kinds);
        row.setup.summary = update.summary.unwrap_or(row.setup.summary);
        if row.setup.target != before.target {
            row.state.failure = None;
        }
        let updated = put(self, &mut row, before.summary).await?;
        if row.setup != before {
            let mut told = for_history(&updated);
            if row.setup.target.secret() != before.target.secret() {
                told["secret"] = "changed".into();
            }
            let (subject, change) =
                (Subject::named(&updated.name), Change::between(&told_before, &told));
            events::record(self, Action::NotifierEdited, subject, change, None);
        }
        Ok(updated)
    }

    pub async fn notifier_remove(&mut self, Named { name }: Named) -> Result<Notifier> {
        let row = rows::named(self, &name).await?;
        let removed = shown(self, &row).await?;
        let sql = "DELETE FROM outbox WHERE notifier_id = ?1; DELETE FROM notifiers WHERE id = ?1";
        self.execute(sql, [row.id]).await?;
        let subject = Subject::named(&removed.name);
        events::record(self, Action::NotifierDeleted, subject, Change::default(), None);
        Ok(removed)
    }
}

/// Checks and saves a notifier, which is then owed the episodes that are going on.
async fn put(
    tx: &mut Tx,
    row: &mut NotifierRow,
    summary_before: Option<DailySummary>,
) -> Result<Notifier> {
    let name = text::required("name", &row.setup.name, limits::NAME_CHARS)?;
    if rows::all(tx).await?.iter().any(|other| other.id != row.id && other.is_named(&name)) {
        let message = format!("There is already a notifier named \"{name}\".");
        return Err(Error::conflict(message).at("name"));
    }
    row.setup.name = name;
    if let Some(kinds) = &mut row.setup.kinds {
        kinds.sort_by_key(|kind| *kind as u8);
        kinds.dedup();
        if kinds.is_empty() && row.setup.summary.is_none() {
            let message = "Choose at least one kind of alert, or the daily summary.";
            return Err(Error::invalid("kinds", message));
        }
        if kinds.contains(&AlertKind::NotifierFailing) {
            let message = "A notifier that keeps failing shows only in the window.";
            return Err(Error::invalid("kinds", message));
        }
    }
    if let Some(summary) = row.setup.summary.filter(|summary| Some(*summary) != summary_before) {
        // The first is sent when the time next comes, and a new time brings no second one today.
        row.state.summary_day = row.state.summary_day.max(summary.latest_day(tx.now, &Local));
        row.state.summary_until.take_if(|_| summary_before.is_none());
    }
    rows::save(tx, row).await?;
    outbox::follow_alerts(tx).await?;
    shown(tx, row).await
}

async fn ids_of(view: &mut View, names: Option<Vec<String>>) -> Result<Option<Vec<i64>>> {
    let Some(names) = names else { return Ok(None) };
    if names.is_empty() {
        return Err(Error::invalid("queues", "Choose at least one queue."));
    }
    let mut ids = Vec::new();
    for name in names {
        ids.push(queues::named(view, &name).await.map_err(|error| error.at("queues"))?.id);
    }
    ids.sort();
    ids.dedup();
    Ok(Some(ids))
}

async fn shown(
    view: &mut View,
    NotifierRow { id, setup, state }: &NotifierRow,
) -> Result<Notifier> {
    let sql = "SELECT name FROM queues WHERE id IN (SELECT value FROM json_each(?))
               AND deleted IS NULL ORDER BY name_folded";
    let queues = match &setup.queue_ids {
        Some(ids) => Some(view.values(sql, [Json::of(ids)]).await?),
        None => None,
    };
    Ok(Notifier {
        id: *id,
        name: setup.name.clone(),
        target: setup.target.without_secret(),
        queues,
        kinds: setup.kinds.clone(),
        summary: setup.summary,
        last_sent: state.last_sent,
        waiting: outbox::due(view, *id).await?.len() as u32,
        failure: state.failure.clone(),
        keeps_failing: state.keeps_failing(),
    })
}

fn for_history(notifier: &Notifier) -> Value {
    let mut target = json!(notifier.target);
    if let Some(authority) = target.get_mut("authority") {
        *authority = authority.is_string().into();
    }
    let kind_in_words = |kind: &AlertKind| humanised(&Json::of(kind).plain());
    let kinds: Option<Vec<_>> =
        notifier.kinds.as_ref().map(|it| it.iter().map(kind_in_words).collect());
    let or_all =
        |list: &Option<Vec<String>>| list.as_ref().map_or(json!("All"), |list| json!(list));
    let summary = notifier.summary.map(|DailySummary { at, working_days_only }| {
        format!("{at} {}", if working_days_only { "on working days" } else { "every day" })
    });
    json!({
        "name": notifier.name,
        "target": target,
        "queues": or_all(&notifier.queues),
        "alerts": or_all(&kinds),
        "daily_summary": summary,
    })
}
