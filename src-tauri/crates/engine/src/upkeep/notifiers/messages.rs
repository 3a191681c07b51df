//! A notifier's next message, and what became of it.
//!
//! A message is written when it is sent, so that it gathers all that is owed and is never stale.

use chrono::{Local, NaiveDate};

use crate::accounts::grants::Named;
use crate::model::notifier::Undelivered;
use crate::model::notifier_target::NotifierTarget;
use crate::model::outbox::Entry;
use crate::store::prelude::*;
use crate::store::tables::{calendar, installation};
use crate::upkeep::notifiers::outbox;
use crate::upkeep::notifiers::rows::{self, NotifierRow};
use crate::upkeep::notifiers::wording::{self, Wording};

/// The ledger's older rows are quarter hours, so only such edges count everything once.
const QUARTER_HOUR_MILLIS: i64 = 900_000;

/// Plain text, with no control characters.
#[derive(Debug, Clone)]
pub struct Notification {
    pub notifier: String,
    pub target: NotifierTarget,
    pub subject: String,
    /// They say everything, also without the subject.
    pub lines: Vec<String>,
    /// None while browsers are not let in.
    pub link: Option<String>,
    /// Gives the link, or says where to look.
    pub footer: String,
    notifier_id: i64,
    carries: Carries,
}

#[derive(Debug, Clone)]
enum Carries {
    Alerts(Vec<Entry>),
    Summary { day: NaiveDate, until: Timestamp },
    Test,
}

impl View {
    pub async fn test_notification(&mut self, Named { name }: Named) -> Result<Notification> {
        self.must_be_real("sends no messages")?;
        let row = rows::named(self, &name).await?;
        let wording = wording::of_test(&row.setup.name);
        message(self, row, wording, Carries::Test).await
    }
}

impl Engine {
    pub async fn notifier_ids(&self) -> Result<Vec<i64>> {
        let mut view = self.snapshot(&Actor::worktray()).await?;
        view.values("SELECT id FROM notifiers", ()).await
    }

    /// What the notifier should send now. It stays owed until its delivery has been noted.
    pub async fn next_notification(&self, notifier_id: i64) -> Result<Option<Notification>> {
        let view = &mut self.snapshot(&Actor::worktray()).await?;
        let (row, now) = (rows::with_id(view, notifier_id).await?, view.now);
        let Some(row) = row.filter(|row| !row.state.is_pausing(now)) else { return Ok(None) };
        let due = outbox::due(view, row.id).await?;
        if !due.is_empty() && !row.state.is_gathering(now) {
            let wording = wording::of_alerts(view, &due).await?;
            return message(view, row, wording, Carries::Alerts(due)).await.map(Some);
        }
        let Some(summary) = row.setup.summary else { return Ok(None) };
        let calendar = calendar::of(view).await?;
        let Some(day) = summary.owed(row.state.summary_day, &calendar, now, &Local) else {
            return Ok(None);
        };
        let until = Timestamp(now.0 - now.0.rem_euclid(QUARTER_HOUR_MILLIS));
        let from = row.state.summary_until.filter(|from| *from <= until);
        let from = from.unwrap_or(until.plus_seconds(-86_400));
        let wording = wording::of_summary(view, &row.setup, from, until).await?;
        message(view, row, wording, Carries::Summary { day, until }).await.map(Some)
    }

    pub async fn note_delivery(
        &self,
        message: Notification,
        delivery: Result<(), Undelivered>,
    ) -> Result<()> {
        self.write(&Actor::worktray(), async move |tx| {
            let (row, now) = (rows::with_id(tx, message.notifier_id).await?, tx.now);
            // What went to the old target says nothing of the new one, which is still owed it.
            let Some(mut row) = row.filter(|row| row.setup.target == message.target) else {
                return Ok(());
            };
            if let Err(undelivered) = delivery {
                row.state.note_failure(undelivered, now);
                return rows::save(tx, &mut row).await;
            }
            (row.state.last_sent, row.state.failure) = (Some(now), None);
            match message.carries {
                Carries::Alerts(sent) => {
                    row.state.note_alerts_sent(now);
                    outbox::note_told(tx, row.id, &sent).await?;
                }
                Carries::Summary { day, until } => {
                    (row.state.summary_day, row.state.summary_until) = (day, Some(until));
                }
                Carries::Test => {}
            }
            rows::save(tx, &mut row).await
        })
        .await
    }
}

async fn message(
    view: &mut View,
    NotifierRow { id, setup, .. }: NotifierRow,
    Wording { subject, lines, page, path }: Wording,
    carries: Carries,
) -> Result<Notification> {
    let address = installation::last_hosting(view).await?.browser_url;
    let link = address.map(|address| format!("{}/#/{path}", address.trim_end_matches('/')));
    let footer = match &link {
        Some(link) => format!("Open Worktray: {link}"),
        None => format!("See {page} in Worktray, at the workstation."),
    };
    let on_one_line = |text: &str| {
        text.replace(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}'), " ")
    };
    Ok(Notification {
        notifier: on_one_line(&setup.name),
        target: setup.target,
        subject: on_one_line(&format!("Worktray: {subject}")),
        lines: lines.iter().map(|line| on_one_line(line)).collect(),
        link,
        footer,
        notifier_id: id,
        carries,
    })
}
