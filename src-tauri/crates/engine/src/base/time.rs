//! Time and chance, which the engine takes as inputs so that tests never sleep.

use std::fmt;
use std::sync::LazyLock;
use std::time::Instant;

use chrono::{DateTime, SecondsFormat, TimeZone, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use ts_rs::TS;

/// A moment, to the millisecond. RFC 3339 outside the store.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, sqlx::Type, TS, JsonSchema,
)]
#[sqlx(transparent)]
#[ts(type = "string")]
#[schemars(with = "String", extend("format" = "date-time"))]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn plus_seconds(self, seconds: impl Into<i64>) -> Self {
        Self(self.0 + seconds.into() * 1_000)
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }
}

impl<Zone: TimeZone> From<DateTime<Zone>> for Timestamp {
    fn from(time: DateTime<Zone>) -> Self {
        // RFC 3339 has four digits for the year, and "31.12.9999" west of Greenwich needs five.
        const YEAR_0: i64 = -62_167_219_200_000;
        const END_OF_9999: i64 = 253_402_300_799_999;
        Self(time.timestamp_millis().clamp(YEAR_0, END_OF_9999))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.utc().to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        DateTime::parse_from_rfc3339(&text).map(Self::from).map_err(|_| {
            de::Error::custom(format!("\"{text}\" is not a time such as 2027-03-25T14:30:00Z"))
        })
    }
}

pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;

    /// Counts the time that passes, from any start, whatever the clock is set to.
    fn steady_millis(&self) -> i64 {
        self.now().0
    }
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Utc::now().into()
    }

    fn steady_millis(&self) -> i64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_millis() as i64
    }
}

/// The coin that Random mode tosses.
pub trait Chance: Send + Sync {
    fn flip(&self) -> bool;
}

pub struct FairCoin;

impl Chance for FairCoin {
    fn flip(&self) -> bool {
        rand::random()
    }
}
