//! Charts, monitoring, forecasts and period reports, in the workstation's zone.

use std::path::PathBuf;

use chrono::Local;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Error, Health, QueueName, ReportPeriod, Result, Timestamp};
use worktray_reports::{
    Chart, ChartStyle, Drawing, FlowPoint, Forecast, Period, ReportRow, detail_columns,
};
use worktray_sheets::{Cell, Separator, Writer};

use crate::files::{self, Written};
use crate::{Call, Nothing};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ChartRequest {
    pub queue: String,
    pub period: Period,
    /// If given, the reply has the chart as SVG too.
    pub draw: Option<ChartStyle>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveChart {
    pub chart: ChartRequest,
    pub file: PathBuf,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct MonitorRequest {
    /// Left out, it covers all queues.
    pub queue: Option<String>,
    pub period: Period,
    pub draw: Option<ChartStyle>,
}

#[derive(Debug, Serialize, TS, JsonSchema)]
pub struct Monitor {
    #[serde(flatten)]
    pub health: Health,
    pub points: Vec<FlowPoint>,
    pub backlog_drawing: Option<Drawing>,
    pub flow_drawing: Option<Drawing>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ReportRequest {
    /// Left out, it has a row for each queue that there was in the period.
    pub queue: Option<String>,
    /// Both count to the minute. The period includes `from` and not `to`.
    pub from: Timestamp,
    pub to: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Report {
    /// The period is over, so its figures will never change, except as its failures are reviewed.
    pub closed: bool,
    pub rows: Vec<ReportRow>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveReport {
    pub report: ReportRequest,
    /// Written as xlsx if its name ends so, and otherwise as CSV.
    pub file: PathBuf,
}

pub(crate) async fn chart(
    call: &Call,
    ChartRequest { queue, period, draw }: ChartRequest,
) -> Result<Chart> {
    let mut view = call.read().await?;
    let edges = period.edges(view.now(), &Local);
    let mut chart = Chart::of(&view.stretches(Some(&queue), &edges).await?);
    chart.drawing = draw.map(|style| chart.draw(period, &Local, &style, None)).transpose()?;
    Ok(chart)
}

pub(crate) async fn save_chart(
    call: &Call,
    SaveChart { chart: mut request, file }: SaveChart,
) -> Result<Nothing> {
    let (period, style) = (request.period, request.draw.take().unwrap_or_default());
    let title = request.queue.replace(char::is_control, " ");
    let drawing = chart(call, request).await?.draw(period, &Local, &style, Some(&title))?;
    files::write_bytes(&file, drawing.svg.as_bytes())
}

pub(crate) async fn monitor(
    call: &Call,
    MonitorRequest { queue, period, draw }: MonitorRequest,
) -> Result<Monitor> {
    let mut view = call.read().await?;
    let edges = period.edges(view.now(), &Local);
    let points = worktray_reports::flow(&view.stretches(queue.as_deref(), &edges).await?);
    Ok(Monitor {
        health: view.health(queue.as_deref(), edges[0]).await?,
        backlog_drawing: draw
            .as_ref()
            .map(|style| worktray_reports::draw_backlog(&points, period, &Local, style))
            .transpose()?,
        flow_drawing: draw
            .as_ref()
            .map(|style| worktray_reports::draw_flow(&points, period, &Local, style))
            .transpose()?,
        points,
    })
}

pub(crate) async fn forecast(call: &Call, QueueName { queue }: QueueName) -> Result<Forecast> {
    let input = call.read().await?.forecast_input(&queue).await?;
    tokio::task::spawn_blocking(move || worktray_reports::forecast(&input))
        .await
        .map_err(Error::storage)
}

pub(crate) async fn report(
    call: &Call,
    ReportRequest { queue, from, to }: ReportRequest,
) -> Result<Report> {
    let mut view = call.read().await?;
    let rows = view.period(queue.as_deref(), from, to).await?;
    let rows = rows.into_iter().map(|(queue, stretch)| ReportRow::of(queue, &stretch)).collect();
    Ok(Report { closed: to <= view.now(), rows })
}

pub(crate) async fn save_report(
    call: &Call,
    SaveReport { report: request, file }: SaveReport,
) -> Result<Written> {
    let ReportRequest { from, to, .. } = request;
    let period = [from, to].map(|time| files::time_cell(Some(time)));
    // One snapshot, so that the money and the workers agree with the counts.
    let mut view = call.read().await?;
    let (mut rows, mut details) = (Vec::new(), Vec::new());
    for (queue, stretch) in view.period(request.queue.as_deref(), from, to).await? {
        details.push(view.report_detail(ReportPeriod { queue_id: queue.id, from, to }).await?);
        rows.push(ReportRow::of(queue, &stretch));
    }
    drop(view);
    let more = detail_columns(&details);
    files::write_whole(&file, |out| {
        let header = ReportRow::HEADINGS.iter().chain(&["From", "Until"]).map(|it| it.to_string());
        let header = header.chain(more.iter().map(|(heading, _)| heading.clone())).collect();
        let mut writer = Writer::new(out, files::format_by_name(&file, Separator::Comma), header)?;
        for (place, row) in rows.iter().enumerate() {
            let [queue, figures @ ..] = row.cells();
            let more: Vec<_> =
                more.iter().map(|(_, cells)| Cell::Number(cells[place].clone())).collect();
            writer.row(
                &[&[Cell::Text(queue)][..], &figures.map(Cell::Number), &period, &more].concat(),
            )?;
        }
        Ok(writer.finish().map(|()| rows.len() as u32)?)
    })
}
