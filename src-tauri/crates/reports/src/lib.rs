//! Charts, forecasts and period reports, made from the engine's figures.

mod chart;
mod drawing;
mod forecast;
mod period;
mod report;

pub use chart::{Chart, ChartStyle, FlowPoint, Point, Series, draw_backlog, draw_flow, flow};
pub use drawing::{Drawing, Theme};
pub use forecast::{Estimate, Forecast, forecast};
pub use period::{Period, start_of_day};
pub use report::{ReportRow, detail_columns};
