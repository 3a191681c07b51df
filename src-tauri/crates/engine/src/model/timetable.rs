//! When Worktray starts things by itself: the hours of a trigger, and the times of a schedule.

use std::fmt;

use chrono::{TimeDelta, TimeZone};

use crate::base::prelude::*;
use crate::model::calendar::{Calendar, TimeOfDay, Weekday, date_of};

const MOST_TIMES: usize = 96;

/// What is left out follows the site's calendar.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct TriggerHours {
    /// These days, holidays included.
    pub days: Option<Vec<Weekday>>,
    pub from: Option<TimeOfDay>,
    /// On the next day, unless it is later than `from`.
    pub until: Option<TimeOfDay>,
}

impl TriggerHours {
    pub(crate) fn checked(self) -> Result<Self> {
        if self.from.is_some() != self.until.is_some() {
            let message = "Give both `from` and `until`, or neither for the site's working hours.";
            return Err(Error::invalid("hours", message));
        }
        Ok(Self {
            days: self.days.map(|days| Weekday::checked("hours", days)).transpose()?,
            ..self
        })
    }

    pub fn calendar(&self, site: &Calendar) -> Calendar {
        let (from, until) = self.from.zip(self.until).unwrap_or((site.from, site.until));
        Calendar { from, until, ..on_days(&self.days, site) }
    }

    /// When they next begin. None within them.
    pub fn opens(
        &self,
        now: Timestamp,
        site: &Calendar,
        zone: &impl TimeZone,
    ) -> Option<Timestamp> {
        Some(self.calendar(site).next_open(now, zone)).filter(|opens| *opens > now)
    }
}

impl fmt::Display for TriggerHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let days = days_in_words(self.days.as_deref());
        match self.from.zip(self.until) {
            Some((from, until)) => write!(f, "{days} from {from} until {until}"),
            None => write!(f, "{days} during working hours"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Timetable {
    /// These days, holidays included. Null for the site's working days.
    pub days: Option<Vec<Weekday>>,
    pub times: Vec<TimeOfDay>,
}

impl Timetable {
    pub(crate) fn checked(mut self) -> Result<Self> {
        self.times.sort();
        self.times.dedup();
        if !(1..=MOST_TIMES).contains(&self.times.len()) {
            return Err(Error::invalid("times", "Give from 1 to 96 times of day."));
        }
        Ok(Self { days: self.days.map(|days| Weekday::checked("days", days)).transpose()?, ..self })
    }

    /// Its first time that is later than `moment`.
    pub fn next_after(
        &self,
        moment: Timestamp,
        site: &Calendar,
        zone: &impl TimeZone,
    ) -> Option<Timestamp> {
        let calendar = on_days(&self.days, site);
        // The clocks may have skipped the end of yesterday.
        let dates = (date_of(moment, zone) - TimeDelta::days(1)).iter_days();
        let dates = dates.filter(|date| calendar.is_working_day(*date));
        let mut times = dates.flat_map(|date| self.times.iter().map(move |it| it.on(date, zone)));
        times.find(|time| *time > moment)
    }
}

impl fmt::Display for Timetable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let times: Vec<_> = self.times.iter().map(ToString::to_string).collect();
        write!(f, "{} at {}", days_in_words(self.days.as_deref()), times.join(", "))
    }
}

fn on_days(days: &Option<Vec<Weekday>>, site: &Calendar) -> Calendar {
    match days {
        Some(days) => Calendar { days: days.clone(), holidays: Vec::new(), ..*site },
        None => site.clone(),
    }
}

fn days_in_words(days: Option<&[Weekday]>) -> String {
    days.map_or_else(|| "Working days".into(), Weekday::in_words)
}
