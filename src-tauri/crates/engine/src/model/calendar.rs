//! The site's working days and hours, and counting time by them.
//!
//! Each function takes the zone, which outside tests is the workstation's.

use std::fmt;
use std::ops::Range;

use chrono::{Datelike, Local, NaiveDate, NaiveTime, TimeDelta, TimeZone, Timelike};

use crate::base::prelude::*;

const MINUTES_A_DAY: u32 = 24 * 60;
/// Which bounds the days that the longest SLA reaches over.
const SHORTEST_DAY_MINUTES: u32 = 60;
const MOST_HOLIDAYS: usize = 1_000;
const HOLIDAY_NAME_CHARS: usize = 100;

/// What the workstation's clock shows, as "HH:MM".
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct TimeOfDay(u32);

impl TimeOfDay {
    /// When the clock first shows this on that date. If the clocks skip it, when they do so.
    pub fn on(self, date: NaiveDate, zone: &impl TimeZone) -> Timestamp {
        let midnight = date.and_time(NaiveTime::MIN);
        let first_shown = |minutes: u32| {
            let shown = midnight + TimeDelta::minutes(minutes.into());
            let moments = zone.from_local_datetime(&shown);
            // `Local` also counts the very edge of a clock change, at which the clock shows another time.
            let moments = moments.clone().earliest().into_iter().chain(moments.latest());
            moments.filter(|it| it.with_timezone(zone).naive_local() == shown).min()
        };
        (self.0..).find_map(first_shown).map(Timestamp::from).unwrap_or_default()
    }

    /// Until the clock next shows `later`, which for the same time is a whole day.
    fn minutes_until(self, later: Self) -> u32 {
        (later.0 + MINUTES_A_DAY - self.0 - 1) % MINUTES_A_DAY + 1
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match NaiveTime::parse_from_str(&text, "%H:%M") {
            Ok(time) => Ok(Self(time.hour() * 60 + time.minute())),
            Err(_) => Err(format!("\"{text}\" is not a time of day from 00:00 to 23:59")),
        }
    }
}

impl From<TimeOfDay> for String {
    fn from(time: TimeOfDay) -> Self {
        time.to_string()
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0 / 60, self.0 % 60)
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

impl Weekday {
    pub const ALL: [Self; 7] = {
        use Weekday::*;
        [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
    };

    pub(crate) fn of(date: NaiveDate) -> Self {
        Self::ALL[date.weekday().num_days_from_monday() as usize]
    }

    /// Such as "Monday to Friday", for days in the order of the week.
    pub fn in_words(days: &[Self]) -> String {
        match days {
            _ if days == Self::ALL => "Every day".into(),
            [first, _, .., last] if *last as usize - *first as usize + 1 == days.len() => {
                format!("{first:?} to {last:?}")
            }
            _ => days.iter().map(|day| format!("{day:?}")).collect::<Vec<_>>().join(", "),
        }
    }

    /// In the order of the week, each once.
    pub(crate) fn checked(field: &str, mut days: Vec<Self>) -> Result<Vec<Self>> {
        days.sort();
        days.dedup();
        if days.is_empty() {
            return Err(Error::invalid(field, "Choose at least one day."));
        }
        Ok(days)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Holiday {
    /// Such as 2027-12-25.
    #[ts(type = "string")]
    #[schemars(with = "String")]
    pub date: NaiveDate,
    #[serde(default)]
    pub name: String,
}

/// When the site works, by the workstation's clock.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct Calendar {
    pub days: Vec<Weekday>,
    pub from: TimeOfDay,
    /// On the next day, unless it is later than `from`.
    pub until: TimeOfDay,
    /// By date.
    pub holidays: Vec<Holiday>,
}

impl Default for Calendar {
    fn default() -> Self {
        let (from, until) = (TimeOfDay(9 * 60), TimeOfDay(17 * 60));
        Self { days: Weekday::ALL[..5].to_vec(), from, until, holidays: Vec::new() }
    }
}

impl Calendar {
    /// The calendar as it will be stored.
    pub(crate) fn checked(mut self) -> Result<Self> {
        self.days = Weekday::checked("days", self.days)?;
        if self.from.minutes_until(self.until) < SHORTEST_DAY_MINUTES {
            return Err(Error::invalid("until", "A working day must last at least an hour."));
        }
        // Of two for one date, the later one stays.
        self.holidays.reverse();
        self.holidays.sort_by_key(|holiday| holiday.date);
        self.holidays.dedup_by_key(|holiday| holiday.date);
        if self.holidays.len() > MOST_HOLIDAYS {
            return Err(Error::invalid("holidays", "There can be at most 1,000 holidays."));
        }
        for Holiday { date, name } in &mut self.holidays {
            if !(2000..3000).contains(&date.year()) {
                let message = format!("{date} is not in the years 2000 to 2999.");
                return Err(Error::invalid("holidays", message));
            }
            *name = text::shortened(name.trim(), HOLIDAY_NAME_CHARS);
        }
        Ok(self)
    }

    pub fn is_working_day(&self, date: NaiveDate) -> bool {
        self.days.contains(&Weekday::of(date))
            && self.holidays.binary_search_by_key(&date, |holiday| holiday.date).is_err()
    }

    /// The hours of each of these dates that is a working day.
    fn shifts(
        &self,
        dates: impl Iterator<Item = NaiveDate>,
        zone: &impl TimeZone,
    ) -> impl Iterator<Item = Range<Timestamp>> {
        let until = TimeOfDay(self.from.0 + self.from.minutes_until(self.until));
        let worked = dates.filter(|date| self.is_working_day(*date));
        worked.map(move |date| self.from.on(date, zone)..until.on(date, zone))
    }

    /// All working time from `start` on, day by day.
    pub fn open_from(
        &self,
        start: Timestamp,
        zone: &impl TimeZone,
    ) -> impl Iterator<Item = Range<Timestamp>> {
        // Yesterday's shift may last past midnight.
        let yesterday = date_of(start, zone) - TimeDelta::days(1);
        let shifts = self.shifts(yesterday.iter_days(), zone);
        shifts.map(move |shift| shift.start.max(start)..shift.end).filter(|left| !left.is_empty())
    }

    /// `now` during working hours, or else when they next begin.
    pub fn next_open(&self, now: Timestamp, zone: &impl TimeZone) -> Timestamp {
        self.open_from(now, zone).next().map_or(now, |open| open.start)
    }

    /// When the first working day after today begins. For a site that works nights, the next night.
    pub fn next_working_day(&self, now: Timestamp, zone: &impl TimeZone) -> Timestamp {
        let (today, works_nights) = (date_of(now, zone), self.until < self.from);
        let mut starts = self.open_from(now, zone).map(|open| open.start);
        let is_next =
            |start: &Timestamp| *start > now && (works_nights || date_of(*start, zone) > today);
        starts.find(is_next).unwrap_or(now)
    }

    /// The first moment at which this much working time has passed since `start`.
    pub fn after(&self, start: Timestamp, mut millis: i64, zone: &impl TimeZone) -> Timestamp {
        for open in self.open_from(start, zone) {
            millis -= open.end.0 - open.start.0;
            if millis <= 0 {
                return Timestamp(open.end.0 + millis);
            }
        }
        start
    }

    /// The last moment at which this much working time is left until `end`.
    pub fn before(&self, end: Timestamp, mut millis: i64, zone: &impl TimeZone) -> Timestamp {
        let dates = std::iter::successors(Some(date_of(end, zone)), NaiveDate::pred_opt);
        for shift in self.shifts(dates, zone).filter(|shift| shift.start < end) {
            millis -= shift.end.min(end).0 - shift.start.0;
            if millis <= 0 {
                return Timestamp(shift.start.0 - millis);
            }
        }
        end
    }
}

/// An SLA or a Risk SLA.
#[derive(Debug, Clone, Copy, PartialEq, sqlx::FromRow)]
pub(crate) struct SlaDuration {
    minutes: u32,
    pub in_working_time: bool,
}

impl SlaDuration {
    pub fn of(minutes: Option<u32>, in_working_time: bool) -> Option<Self> {
        minutes.map(|minutes| Self { minutes, in_working_time })
    }

    /// When it is used up. Of a Risk SLA that starts now: every earlier deadline is at risk.
    pub fn after(self, start: Timestamp, calendar: &Calendar) -> Timestamp {
        match self.in_working_time {
            true => calendar.after(start, self.millis(), &Local),
            false => Timestamp(start.0 + self.millis()),
        }
    }

    /// The same the other way round: `before(end) < start` exactly if `end < after(start)`.
    pub fn before(self, end: Timestamp, calendar: &Calendar) -> Timestamp {
        match self.in_working_time {
            true => calendar.before(end, self.millis(), &Local),
            false => Timestamp(end.0 - self.millis()),
        }
    }

    fn millis(self) -> i64 {
        i64::from(self.minutes) * 60_000
    }
}

pub(crate) fn date_of(moment: Timestamp, zone: &impl TimeZone) -> NaiveDate {
    moment.utc().with_timezone(zone).date_naive()
}
