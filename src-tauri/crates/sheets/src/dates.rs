//! Dates and times as people write them.

use std::sync::LazyLock;

use chrono::{FixedOffset, NaiveDate, NaiveTime};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    /// Year, month, day. Only a year of two digits leaves that open.
    YearFirst,
}

/// English, German, French, Spanish, Italian, Dutch and Portuguese.
const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi) ^
        (?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ,? \s+ )?
        (?: (?<first>[0-9]{1,4}|\p{L}{3,10}) (?:st|nd|rd|th)? [-/.,\s]+
            (?<second>[0-9]{1,2}|\p{L}{3,10}) (?:st|nd|rd|th)? [-/.,\s]+
            (?<third>[0-9]{1,4})
          | (?<year>[12][0-9]{3}) (?<month>[01][0-9]) (?<day>[0-3][0-9]) )
        (?: (?:T|,?\s+) (?<hour>[0-9]{1,2}) : (?<minute>[0-9]{2})
            (?: : (?<seconds>[0-9]{2}) (?:[.,](?<fraction>[0-9]{1,9}))? )?
            \s* (?<half>[ap]\.?m\.?)?
            \s* (?<zone> Z | UTC | GMT | [+-][0-9]{2} (?::?[0-9]{2})? )? )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

const NOT_A_DATE: &str = "is not a date such as 2027-03-25 or 25 Mar 2027";

/// Text with the shape of a date, before its column has decided the order of day and month.
#[derive(Debug, Clone, Copy)]
pub struct Written {
    day_first: Option<NaiveDate>,
    month_first: Option<NaiveDate>,
    year_first: Option<NaiveDate>,
    /// Set if no part has four digits and no month is named.
    pub short: Option<Short>,
    /// Day and month are both numbers, and the year does not come first.
    pub needs_order: bool,
    pub time: Option<NaiveTime>,
    pub zone: Option<FixedOffset>,
}

/// A date such as `22.02.27`, whose year could be at either end.
#[derive(Debug, Clone, Copy)]
pub struct Short {
    pub first: u8,
    pub last: u8,
    /// Where dots part a date, its year comes last almost without exception.
    pub dotted: bool,
}

impl Written {
    /// For a text that may be anything: `20-11-27` is as likely a sort code as a date.
    pub fn of(text: &str) -> Result<Self, &'static str> {
        Self::of_date(text).and_then(|date| date.short.map_or(Ok(date), |_| Err(NOT_A_DATE)))
    }

    /// For a text that is meant to be a date. The error continues a sentence that starts with it.
    pub fn of_date(text: &str) -> Result<Self, &'static str> {
        let parts = DATE.captures(text.trim()).ok_or(NOT_A_DATE)?;
        let part = |name| parts.name(name).map(|found| found.as_str());
        let either = |one, other| part(one).or(part(other)).unwrap_or_default();
        let (first, second, third) =
            (either("first", "year"), either("second", "month"), either("third", "day"));
        let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        let starts_with_year = is_number(first) && first.len() == 4;
        if !starts_with_year && ![2, 4].contains(&third.len()) {
            return Err(NOT_A_DATE);
        }
        let needs_order = !starts_with_year && is_number(first) && is_number(second);
        let short = (needs_order && third.len() == 2).then(|| Short {
            first: first.parse().unwrap_or(0),
            last: third.parse().unwrap_or(0),
            dotted: text.trim()[first.len()..].starts_with('.'),
        });
        let (day_first, month_first) = (date(third, second, first), date(third, first, second));
        let [day_first, month_first, year_first] = match short {
            _ if starts_with_year => [date(first, second, third); 3],
            _ if !needs_order => [day_first.or(month_first); 3],
            Some(_) if second.len() == 2 => [day_first, month_first, date(first, second, third)],
            _ => [day_first, month_first, None],
        };
        if day_first.or(month_first).or(year_first).is_none() {
            let open_century = !starts_with_year && matches!(third.parse(), Ok(40..70));
            return Err(if open_century {
                "has a two-digit year, which could be of either century. Write it with four"
            } else {
                "is not a day in the calendar"
            });
        }

        let number = |name| part(name).and_then(|digits| digits.parse().ok()).unwrap_or(0_u32);
        let time = part("hour").map(|_| {
            let hour = match part("half") {
                None => number("hour"),
                Some(_) if number("hour") > 12 => return None,
                Some(half) => {
                    number("hour") % 12 + if half.starts_with(['p', 'P']) { 12 } else { 0 }
                }
            };
            let nanos = format!("{:0<9}", part("fraction").unwrap_or("")).parse().ok()?;
            NaiveTime::from_hms_nano_opt(hour, number("minute"), number("seconds"), nanos)
        });
        let time = time.map(|time| time.ok_or("has a time that does not exist")).transpose()?;
        let zone = part("zone").map(|zone| offset(zone).ok_or("has a zone that does not exist"));
        Ok(Self {
            day_first,
            month_first,
            year_first,
            short,
            needs_order,
            time,
            zone: zone.transpose()?,
        })
    }

    /// The day, if there is one under this order.
    pub fn read(&self, order: DateOrder) -> Option<NaiveDate> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
            DateOrder::YearFirst => self.year_first,
        }
    }
}

fn date(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let month = month.parse().ok().or_else(|| month_named(&month.to_lowercase()))?;
    let year = match (year.len(), year.parse().ok()?) {
        (4, year) => year,
        (2, year @ 0..40) => 2000 + year,
        (2, year @ 70..) => 1900 + year,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year, month, day.parse().ok()?)
}

/// The one month whose name starts so.
fn month_named(start: &str) -> Option<u32> {
    let mut found =
        (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|n| n.starts_with(start)));
    found.next().filter(|_| found.next().is_none()).map(|(month, _)| month)
}

fn offset(zone: &str) -> Option<FixedOffset> {
    match zone.len() {
        _ if !zone.starts_with(['+', '-']) => FixedOffset::east_opt(0),
        3 => format!("{zone}:00").parse().ok(),
        _ => zone.parse().ok(),
    }
}
