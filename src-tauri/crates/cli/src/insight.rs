//! `worktray chart`, `forecast`, `backlog` and `report`.

use std::path::PathBuf;

use chrono::{Days, Local, NaiveDate};
use clap::Args;
use worktray_api::op;
use worktray_engine::{Backlogs, Result};
use worktray_reports::{
    Chart, Estimate, Forecast, Period, ReportRow, Theme, detail_columns, start_of_day,
};

use crate::shell::{Shell, named, print, printable, request, say};
use crate::table;

#[derive(Args)]
pub struct ChartArguments {
    queue: String,
    /// hour, day, week or month
    #[arg(long, default_value = "day", value_parser = named::<Period>)]
    period: Period,
    /// Save it as SVG, in place of printing a table
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// light or dark
    #[arg(long, value_parser = named::<Theme>)]
    theme: Option<Theme>,
}

impl ChartArguments {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let draw = self.theme.map(|theme| request! { theme: theme });
        let chart = request! { queue: self.queue, period: self.period, draw: draw };
        if let Some(file) = self.output {
            let request = request! { chart: chart, file: file.to_string_lossy() };
            shell.send(op::chart_save, request).await?;
            say(&format!("Saved {}.", file.display()));
            return Ok(());
        }
        let as_table = |chart: &Chart| {
            let rows = chart.points.iter().map(|point| {
                let [a, b, c, d, e] = [
                    point.successful,
                    point.app_exceptions,
                    point.biz_exceptions,
                    point.abandoned,
                    point.total,
                ]
                .map(|count| count.to_string());
                [table::time(point.at), a, b, c, d, e]
            });
            let [a, b, c] = [
                chart.average_successful_seconds,
                chart.average_app_exception_seconds,
                chart.average_biz_exception_seconds,
            ]
            .map(|seconds| seconds.map(|seconds| format!("{seconds:.1}")).unwrap_or_default());
            let averages = ["Average seconds".into(), a, b, c, String::new(), String::new()];
            table::of(
                [
                    "From",
                    "Successful",
                    "Application Exception",
                    "Business Exception",
                    "Abandoned",
                    "Total",
                ],
                rows.chain([averages]),
            )
        };
        shell.run(op::chart, chart, as_table).await
    }
}

pub async fn forecast(shell: &Shell, queue: String) -> Result<()> {
    let render = |forecast: &Forecast| match forecast {
        Forecast::NothingWaiting => "Nothing is waiting.".into(),
        Forecast::Paused => "The queue is paused.".into(),
        Forecast::TooLittleHistory { tries, needed } => {
            format!("Too little history: {tries} of {needed} finished tries.")
        }
        Forecast::NoActiveAgent => "No agent is active.".into(),
        Forecast::Estimate(Estimate {
            done_at,
            agents,
            will_miss,
            beyond_saving,
            agents_needed,
            ..
        }) => table::pairs([
            ("Done at", table::time(*done_at)),
            ("Active agents", agents.to_string()),
            ("Will miss a deadline", will_miss.to_string()),
            ("Of those, beyond help", beyond_saving.to_string()),
            ("Agents needed", agents_needed.to_string()),
        ]),
    };
    shell.run(op::forecast, request! { queue: queue }, render).await
}

pub async fn backlog(shell: &Shell, queue: Option<String>) -> Result<()> {
    let as_table = |Backlogs { queues }: &Backlogs| {
        let rows = queues.iter().flat_map(|it| {
            let states = [("Remaining", &it.remaining), ("In Progress", &it.in_progress)];
            let states = states.into_iter().map(|(label, worth)| (label.to_owned(), worth));
            let ages = it.ages.iter().map(|age| (format!("  {}", age.label), &age.worth));
            let parts = states.chain(ages).chain([("Needs attention".into(), &it.needs_attention)]);
            parts.map(|(label, worth)| {
                [it.queue.clone(), label, worth.items.to_string(), table::money(&worth.money)]
            })
        });
        table::of(["Queue", "", "Items", "Amount"], rows)
    };
    shell.run(op::backlog_list, request! { queue: queue }, as_table).await
}

#[derive(Args)]
pub struct ReportArguments {
    /// Left out, every queue has a row
    queue: Option<String>,
    /// The first day, such as 2027-03-01
    #[arg(long)]
    from: NaiveDate,
    /// The last day
    #[arg(long)]
    to: NaiveDate,
    /// Save it as xlsx or CSV, in place of printing it
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl ReportArguments {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let after = self.to.checked_add_days(Days::new(1)).unwrap_or(self.to);
        let [from, to] = [self.from, after].map(|day| start_of_day(day, &Local));
        let report = request! { queue: self.queue, from: from, to: to };
        if let Some(file) = self.output {
            let request = request! { report: report, file: file.to_string_lossy() };
            shell.send(op::report_save, request).await?;
            say(&format!("Saved {}.", file.display()));
            return Ok(());
        }
        let as_table = |report: &worktray_api::Report| {
            table::of(ReportRow::HEADINGS, report.rows.iter().map(ReportRow::cells))
        };
        let report = shell.show(&shell.send(op::report, report).await?, as_table)?;
        for row in report.rows.iter().filter(|_| !shell.json) {
            let period = request! { queue_id: row.queue_id, from: from, to: to };
            let columns =
                detail_columns(&[shell.send(op::report_detail, period).await?.decode()?]);
            if !columns.is_empty() {
                let lines = columns.into_iter().map(|(heading, cells)| [heading, cells.concat()]);
                print(&printable(&format!("\n{}", table::of([row.queue.as_str(), ""], lines))));
            }
        }
        Ok(())
    }
}
