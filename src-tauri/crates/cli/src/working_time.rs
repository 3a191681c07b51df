//! `worktray calendar` and `worktray schedule`.

use chrono::NaiveDate;
use clap::Subcommand;
use worktray_api::op;
use worktray_engine::{
    Error, Holiday, Json, Process, Result, Schedule, SiteCalendar, TimeOfDay, Weekday,
};

use crate::shell::{Shell, json, named, request};
use crate::table;

#[derive(Subcommand)]
pub enum CalendarCommand {
    /// Show the working days, hours and holidays
    Show,
    /// Change the working days or hours. Deadlines that have been given stay as they are
    Set {
        /// Such as monday,tuesday,wednesday
        #[arg(long, value_delimiter = ',', value_parser = named::<Weekday>)]
        days: Option<Vec<Weekday>>,
        #[arg(long, value_name = "HH:MM", value_parser = named::<TimeOfDay>)]
        from: Option<TimeOfDay>,
        #[arg(long, value_name = "HH:MM", value_parser = named::<TimeOfDay>)]
        until: Option<TimeOfDay>,
    },
    /// Add holidays
    AddHoliday {
        #[arg(required = true, value_name = "YYYY-MM-DD")]
        dates: Vec<NaiveDate>,
        #[arg(long, default_value = "")]
        name: String,
    },
    /// Remove a holiday
    RemoveHoliday {
        #[arg(value_name = "YYYY-MM-DD")]
        date: NaiveDate,
    },
}

impl CalendarCommand {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let present = shell.send(op::calendar_get, request! {}).await?;
        let SiteCalendar { calendar, version, .. } = present.decode()?;
        let mut holidays = calendar.holidays;
        let changes = match self {
            Self::Show => return shell.show(&present, in_words).map(drop),
            Self::Set { days, from, until } => request! { days: days, from: from, until: until },
            Self::AddHoliday { dates, name } => {
                holidays.extend(dates.into_iter().map(|date| Holiday { date, name: name.clone() }));
                request! { holidays: holidays, version: version }
            }
            Self::RemoveHoliday { date } => {
                let place = holidays.iter().position(|holiday| holiday.date == date);
                holidays.remove(place.ok_or(Error::not_found(format!("{date} is no holiday.")))?);
                request! { holidays: holidays, version: version }
            }
        };
        shell.run(op::calendar_set, changes, in_words).await
    }
}

fn in_words(SiteCalendar { calendar, next_working_day, .. }: &SiteCalendar) -> String {
    let week = [
        ("Working days", Weekday::in_words(&calendar.days)),
        ("Working hours", format!("{} to {}", calendar.from, calendar.until)),
        ("Next working day", table::time(*next_working_day)),
    ];
    let holidays = calendar.holidays.iter();
    let holidays = holidays.map(|Holiday { date, name }| ("Holiday", format!("{date} {name}")));
    table::pairs(week.into_iter().chain(holidays))
}

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// List the processes that have a schedule, with their next runs
    List,
    /// Run a process at these times from now on
    Set {
        process: String,
        /// Such as 07:00,13:30
        #[arg(long, required = true, value_name = "HH:MM", value_delimiter = ',', value_parser = named::<TimeOfDay>)]
        at: Vec<TimeOfDay>,
        /// Such as monday,thursday, holidays included. Left out, the site's working days
        #[arg(long, value_delimiter = ',', value_parser = named::<Weekday>)]
        days: Option<Vec<Weekday>>,
        /// The data of each run
        #[arg(long, value_name = "JSON", value_parser = json)]
        data: Option<Json>,
    },
    /// Take a process's schedule away
    Remove { process: String },
}

impl ScheduleCommand {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let reply = match self {
            Self::List => {
                return shell.run(op::process_list, request! {}, |all| list(&all.processes)).await;
            }
            Self::Set { process, at, days, data } => {
                let request = request! { process: process, times: at, days: days, data: data };
                shell.send(op::schedule_set, request).await?
            }
            Self::Remove { process } => {
                shell.send(op::schedule_remove, request! { process: process }).await?
            }
        };
        let render = |process: &Process| match process.schedule {
            Some(_) => list(std::slice::from_ref(process)),
            None => format!("\"{}\" has no schedule now.", process.name),
        };
        shell.show(&reply, render).map(drop)
    }
}

fn list(processes: &[Process]) -> String {
    let rows = processes.iter().filter_map(|Process { name, schedule, .. }| {
        let Schedule { summary, next, note, .. } = schedule.as_ref()?;
        Some([name.clone(), summary.clone(), table::time(*next), note.clone().unwrap_or_default()])
    });
    table::of(["Process", "Schedule", "Next run", "Note"], rows)
}
