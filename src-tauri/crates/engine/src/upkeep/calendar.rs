//! Showing and changing the site's calendar.

use std::sync::Arc;

use chrono::Local;

use crate::model::calendar::{Calendar, Holiday, TimeOfDay, Weekday};
use crate::store::prelude::*;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct SiteCalendar {
    #[serde(flatten)]
    pub calendar: Calendar,
    /// When it begins.
    pub next_working_day: Timestamp,
    /// Grows with every change.
    pub version: i64,
}

/// What is left out stays as it is.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct CalendarChanges {
    pub days: Option<Vec<Weekday>>,
    pub from: Option<TimeOfDay>,
    pub until: Option<TimeOfDay>,
    /// The whole list.
    pub holidays: Option<Vec<Holiday>>,
    /// If given, the change is refused when the calendar has another version by now.
    pub version: Option<i64>,
}

impl View {
    pub async fn calendar_get(&mut self) -> Result<SiteCalendar> {
        let version = self.value("SELECT calendar_version FROM store", ()).await?;
        let calendar = self.calendar().await?;
        let next_working_day = calendar.next_working_day(self.now, &Local);
        Ok(SiteCalendar { calendar, next_working_day, version })
    }
}

impl Tx {
    /// Deadlines that have been given stay as they are.
    pub async fn calendar_set(&mut self, changes: CalendarChanges) -> Result<SiteCalendar> {
        let SiteCalendar { calendar: before, version, .. } = self.calendar_get().await?;
        if changes.version.is_some_and(|seen| seen != version) {
            return Err(Error::conflict(
                "The calendar has changed since you opened it, so nothing was saved. Open it again.",
            ));
        }
        let after = Calendar {
            days: changes.days.unwrap_or_else(|| before.days.clone()),
            from: changes.from.unwrap_or(before.from),
            until: changes.until.unwrap_or(before.until),
            holidays: changes.holidays.unwrap_or_else(|| before.holidays.clone()),
        };
        let after = after.checked()?;
        if after != before {
            self.add_scheduled_runs().await?;
            let sql = "UPDATE store SET calendar = ?, calendar_version = calendar_version + 1";
            self.execute(sql, [Json::of(&after)]).await?;
            let change = Change::between(&in_words(&before, &after), &in_words(&after, &before));
            events::record(self, Action::CalendarEdited, Subject::default(), change, None);
            self.calendar = Arc::new(after);
        }
        self.calendar_get().await
    }
}

/// For history, with only the holidays that the other lacks.
fn in_words(calendar: &Calendar, other: &Calendar) -> serde_json::Value {
    let own = calendar.holidays.iter().filter(|holiday| !other.holidays.contains(holiday));
    let own = own.map(|Holiday { date, name }| format!("{date} {name}").trim_end().to_owned());
    serde_json::json!({
        "working_days": Weekday::in_words(&calendar.days),
        "working_hours": format!("{} to {}", calendar.from, calendar.until),
        "holidays": own.collect::<Vec<_>>(),
    })
}
