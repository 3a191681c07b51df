//! The cells that a workbook's dates, times and durations mean.

use chrono::{DateTime, DurationRound, NaiveDateTime, NaiveTime, TimeDelta};

use crate::Cell;

const DAY_SECONDS: f64 = 86_400.0;
const DAY_MS: i64 = 86_400_000;

pub(super) fn day(serial: f64, shows_time: bool, from_1904: bool) -> Cell {
    const YEAR_10000: f64 = 2_958_466.0;
    // The serial of 1 January 1970. Counting from 1900, Excel has a 29 February that never was.
    let epoch = match from_1904 {
        true => 24_107,
        false if serial < 60.0 => 25_568,
        false => 25_569,
    };
    let time =
        Some(serial).filter(|serial| (0.0..YEAR_10000).contains(serial)).and_then(|serial| {
            DateTime::from_timestamp_millis(
                (serial * DAY_MS as f64).round() as i64 - epoch * DAY_MS,
            )
        });
    match time {
        Some(time) => date(time.naive_utc(), Some(shows_time)),
        None => Cell::Broken {
            shown: serial.to_string(),
            cause: "is formatted as a date but is not one".into(),
        },
    }
}

pub(super) fn iso(text: &str, shows_time: Option<bool>) -> Cell {
    // Excel knows no zones, and shows the time as it is written.
    let local = text.trim().trim_end_matches('Z');
    // Where a date is required, programs put a time of day on the day of the serial 0.
    let of_day = ["1899-12-30T", "1899-12-31T", "T"].iter().find_map(|day| local.strip_prefix(day));
    if let Ok(time) =
        of_day.filter(|_| shows_time != Some(false)).unwrap_or(local).parse::<NaiveTime>()
    {
        clock_time((time - NaiveTime::MIN).as_seconds_f64() / DAY_SECONDS)
    } else if let Ok(time) = local.parse::<NaiveDateTime>() {
        // Excel writes out the noise of its binary fraction.
        date(time.duration_round(TimeDelta::milliseconds(1)).unwrap_or(time), shows_time)
    } else if let Some(seconds) = duration_seconds(local) {
        clock_time(seconds / DAY_SECONDS)
    } else if local.contains('P') {
        Cell::Broken { shown: text.into(), cause: "is a duration of no fixed length".into() }
    } else {
        Cell::Date(local.into())
    }
}

/// Of a duration such as `PT17H20M` or `-P1DT0.5S`.
fn duration_seconds(text: &str) -> Option<f64> {
    let (sign, parts) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (mut seconds, mut in_time) = (0.0, false);
    for part in parts.strip_prefix('P')?.split_inclusive(|c: char| c.is_ascii_uppercase()) {
        let (count, unit) = part.split_at_checked(part.len() - 1)?;
        let count = count.replace(',', ".").parse::<f64>().ok();
        match (unit, in_time) {
            ("T", false) => in_time = true,
            ("Y" | "M", false) if count == Some(0.0) => {}
            ("W", false) => seconds += count? * 7.0 * DAY_SECONDS,
            ("D", false) => seconds += count? * DAY_SECONDS,
            ("H", true) => seconds += count? * 3_600.0,
            ("M", true) => seconds += count? * 60.0,
            ("S", true) => seconds += count?,
            _ => return None,
        }
    }
    Some(sign * seconds)
}

/// A cell that shows only a date means that date, whatever time is behind it.
fn date(time: NaiveDateTime, shows_time: Option<bool>) -> Cell {
    let with_time = shows_time.unwrap_or(time.time() != NaiveTime::MIN);
    Cell::Date(if with_time {
        format!("{}T{}", time.date(), time.time())
    } else {
        time.date().to_string()
    })
}

pub(super) fn clock_time(days: f64) -> Cell {
    let seconds = (days.abs() * DAY_SECONDS).round().min(1e12) as u64;
    let sign = if days < 0.0 && seconds > 0 { "-" } else { "" };
    Cell::Text(format!("{sign}{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60))
}
