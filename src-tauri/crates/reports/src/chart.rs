//! How outcomes and the backlog evolve over a period.

use chrono::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Movements, Result, Stretch, Timestamp};

use crate::drawing::{Canvas, Line, Marker};
use crate::{Drawing, Period, Theme};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Series {
    Successful,
    AppExceptions,
    BizExceptions,
    Abandoned,
    Total,
}

/// How a chart is to be drawn.
#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ChartStyle {
    pub theme: Option<Theme>,
    pub width: Option<u32>,
    pub hidden: Option<Vec<Series>>,
}

/// The tries that ended from `at` until just before `until`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Point {
    pub at: Timestamp,
    pub until: Timestamp,
    pub successful: i64,
    pub app_exceptions: i64,
    pub biz_exceptions: i64,
    pub abandoned: i64,
    pub total: i64,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Chart {
    pub points: Vec<Point>,
    /// Leaving out those done by hand.
    pub average_successful_seconds: Option<f64>,
    pub average_app_exception_seconds: Option<f64>,
    pub average_biz_exception_seconds: Option<f64>,
    pub drawing: Option<Drawing>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct FlowPoint {
    pub at: Timestamp,
    pub until: Timestamp,
    /// Items received or reopened.
    pub arrived: i64,
    /// Items that succeeded or failed for good.
    pub completed: i64,
    pub backlog: i64,
}

impl ChartStyle {
    fn canvas<'a>(&self, height: u32, labels: Vec<String>, title: Option<&'a str>) -> Canvas<'a> {
        Canvas {
            theme: self.theme.unwrap_or_default(),
            size: (self.width.unwrap_or(960).clamp(300, 4_000), height),
            title,
            labels,
        }
    }
}

impl Chart {
    pub fn of(stretches: &[Stretch]) -> Self {
        let average = |part: fn(&Movements) -> (i64, i64)| {
            let parts = stretches.iter().map(|stretch| part(&stretch.movements));
            let (millis, tries) = parts.fold((0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
            (tries > 0).then(|| millis as f64 / 1e3 / tries as f64)
        };
        let points = stretches.iter().map(|Stretch { from, to, movements, abandoned, .. }| Point {
            at: *from,
            until: *to,
            successful: movements.successful(),
            app_exceptions: movements.app_exceptions,
            biz_exceptions: movements.biz_exceptions,
            abandoned: *abandoned,
            total: movements.successful()
                + movements.app_exceptions
                + movements.biz_exceptions
                + abandoned,
        });
        Self {
            points: points.collect(),
            average_successful_seconds: average(|moved| {
                (moved.success_millis, moved.success_timed)
            }),
            average_app_exception_seconds: average(|moved| (moved.app_millis, moved.app_timed)),
            average_biz_exception_seconds: average(|moved| {
                (moved.biz_millis, moved.biz_exceptions)
            }),
            drawing: None,
        }
    }

    /// With a `title`, it has a legend too and can stand alone.
    pub fn draw(
        &self,
        period: Period,
        zone: &impl TimeZone,
        style: &ChartStyle,
        title: Option<&str>,
    ) -> Result<Drawing> {
        let line = |series, name, marker, value: fn(&Point) -> i64| Line {
            name,
            marker,
            hidden: style.hidden.as_ref().is_some_and(|hidden| hidden.contains(&series)),
            values: self.points.iter().map(value).collect(),
        };
        let labels = self.points.iter().map(|point| period.label(point.at, zone)).collect();
        style.canvas(if title.is_some() { 460 } else { 380 }, labels, title).draw(&[
            line(Series::Successful, "Successful", Marker::GreenDot, |point| point.successful),
            line(Series::AppExceptions, "Application Exception", Marker::OrangeTriangle, |point| {
                point.app_exceptions
            }),
            line(Series::BizExceptions, "Business Exception", Marker::PinkSquare, |point| {
                point.biz_exceptions
            }),
            line(Series::Abandoned, "Abandoned", Marker::VioletCross, |point| point.abandoned),
            line(Series::Total, "Total", Marker::GreyDashes, |point| point.total),
        ])
    }
}

pub fn flow(stretches: &[Stretch]) -> Vec<FlowPoint> {
    let point = |Stretch { from, to, movements, backlog, .. }: &Stretch| FlowPoint {
        at: *from,
        until: *to,
        arrived: movements.received + movements.reopened,
        completed: movements.successful() + movements.failed,
        backlog: *backlog,
    };
    stretches.iter().map(point).collect()
}

type FlowLine = (&'static str, Marker, fn(&FlowPoint) -> i64);

fn draw_small(
    points: &[FlowPoint],
    period: Period,
    zone: &impl TimeZone,
    style: &ChartStyle,
    lines: &[FlowLine],
) -> Result<Drawing> {
    let lines = lines.iter().map(|&(name, marker, value)| Line {
        name,
        marker,
        hidden: false,
        values: points.iter().map(value).collect(),
    });
    let labels = points.iter().map(|point| period.label(point.at, zone)).collect();
    style.canvas(170, labels, None).draw(&lines.collect::<Vec<_>>())
}

pub fn draw_backlog(
    points: &[FlowPoint],
    period: Period,
    zone: &impl TimeZone,
    style: &ChartStyle,
) -> Result<Drawing> {
    draw_small(
        points,
        period,
        zone,
        style,
        &[("Backlog", Marker::BlueSquare, |point| point.backlog)],
    )
}

pub fn draw_flow(
    points: &[FlowPoint],
    period: Period,
    zone: &impl TimeZone,
    style: &ChartStyle,
) -> Result<Drawing> {
    let lines: [FlowLine; 2] = [
        ("Arrived", Marker::BlueSquare, |point| point.arrived),
        ("Completed", Marker::GreenDot, |point| point.completed),
    ];
    draw_small(points, period, zone, style, &lines)
}
