//! A number that somebody has typed into a form, read as an upload would read it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Result, limits};
use worktray_sheets::numbers::Written;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NumberTexts {
    pub texts: Vec<String>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct NumberReadings {
    /// For each text, the numbers that it can be, in JSON's spelling: none, one, or one with a
    /// decimal point and one with a decimal comma.
    pub readings: Vec<Vec<String>>,
}

/// A currency or a leading zero would be lost, so text with one is no number here.
pub fn number_readings(NumberTexts { texts }: NumberTexts) -> Result<NumberReadings> {
    limits::check_bulk("texts", texts.len())?;
    let readings = texts.iter().map(|text| {
        let number = Written::of(text).filter(|it| it.currency.is_none() && !it.has_leading_zero());
        number.map(|number| number.readings()).unwrap_or_default()
    });
    Ok(NumberReadings { readings: readings.collect() })
}
