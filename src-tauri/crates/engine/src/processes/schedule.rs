//! A process's schedule. Each of its times adds a one-off run, in the commit that marks that time as handled.

use chrono::Local;

use crate::base::schema;
use crate::items::add::{self, Add};
use crate::items::admit::Origin;
use crate::model::calendar::{TimeOfDay, Weekday};
use crate::model::item::{Source, SourceKind};
use crate::model::process::{Definition, ProcessRow};
use crate::model::timetable::Timetable;
use crate::store::prelude::*;
use crate::store::tables::processes;

/// A run that is added later than this was missed.
const ON_TIME_SECONDS: i64 = 120;
/// A clock that goes back further than this was wrong, and waiting for it could take years.
const LONGEST_SET_BACK_SECONDS: i64 = 86_400;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct SetSchedule {
    pub process: String,
    /// These days, holidays included. Left out, the site's working days.
    pub days: Option<Vec<Weekday>>,
    pub times: Vec<TimeOfDay>,
    /// The data of each run.
    pub data: Option<Json>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Schedule {
    pub timetable: Timetable,
    /// The same in words.
    pub summary: String,
    /// In the past if Worktray is off, and owes that run.
    pub next: Option<Timestamp>,
    /// Says so if the latest run was made up, or left out.
    pub note: Option<String>,
    /// Only administrators are given it.
    pub data: Option<Json>,
}

#[derive(sqlx::FromRow)]
struct ScheduleRow {
    process_id: i64,
    #[sqlx(json)]
    timetable: Timetable,
    data: Json,
    handled_until: Timestamp,
    item_id: Option<i64>,
    note: Option<String>,
}

impl ScheduleRow {
    fn time_after(&self, view: &View, moment: Timestamp) -> Option<Timestamp> {
        self.timetable.next_after(moment, &view.calendar, &Local)
    }

    /// The first of its times that has come and is not handled.
    fn owed(&self, view: &View) -> Option<Timestamp> {
        self.time_after(view, self.handled_until).filter(|time| *time <= view.now)
    }

    fn had_a_wrong_clock(&self, view: &View) -> bool {
        self.handled_until > view.now.plus_seconds(LONGEST_SET_BACK_SECONDS)
    }
}

impl View {
    /// Whether [`Tx::add_scheduled_runs`] has anything to do.
    pub async fn has_scheduled_runs_due(&mut self) -> Result<bool> {
        let rows = all(self).await?;
        Ok(rows.iter().any(|row| row.owed(self).is_some() || row.had_a_wrong_clock(self)))
    }
}

impl Tx {
    /// Also call it before changing what decides a schedule's times, so that the change applies from now on.
    pub async fn add_scheduled_runs(&mut self) -> Result<()> {
        for row in all(self).await? {
            run_due_times(self, &row).await?;
        }
        Ok(())
    }
}

async fn all(view: &mut View) -> Result<Vec<ScheduleRow>> {
    view.rows("SELECT * FROM schedules", ()).await
}

async fn row_of(view: &mut View, process_id: i64) -> Result<Option<ScheduleRow>> {
    let sql = "SELECT * FROM schedules WHERE process_id = ?";
    view.optional_row(sql, [process_id]).await
}

pub(super) async fn of_process(view: &mut View, process_id: i64) -> Result<Option<Schedule>> {
    Ok(row_of(view, process_id).await?.map(|row| Schedule {
        summary: row.timetable.to_string(),
        next: row.time_after(view, row.handled_until),
        timetable: row.timetable,
        note: row.note,
        data: (view.actor.role == Role::Admin).then_some(row.data),
    }))
}

pub(super) async fn set(tx: &mut Tx, process: &ProcessRow, request: SetSchedule) -> Result<()> {
    let SetSchedule { days, times, data, .. } = request;
    let (timetable, data) = (Timetable { days, times }.checked()?, data.unwrap_or_default());
    data.check_as_data("data")?;
    schema::check(&process.definition.parameters, "data", &data)?;
    let before = row_of(tx, process.id).await?;
    let why =
        before.as_ref().filter(|row| row.data != data).map(|_| "The data of its runs changed.");
    let old = before.as_ref().map(|row| row.timetable.to_string());
    if let Some(before) = before {
        run_due_times(tx, &ScheduleRow { data: data.clone(), ..before }).await?;
    }
    let sql =
        "INSERT INTO schedules (process_id, timetable, data, handled_until) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET (timetable, data) = (?2, ?3)";
    tx.execute(sql, (process.id, Json::of(&timetable), data, tx.now)).await?;
    record_change(tx, &process.definition, old, Some(timetable.to_string()), why);
    Ok(())
}

pub(super) async fn remove(tx: &mut Tx, process: &ProcessRow) -> Result<()> {
    let old = row_of(tx, process.id).await?.map(|row| row.timetable.to_string());
    tx.execute("DELETE FROM schedules WHERE process_id = ?", [process.id]).await?;
    record_change(tx, &process.definition, old, None, None);
    Ok(())
}

fn record_change(
    tx: &mut Tx,
    process: &Definition,
    before: Option<String>,
    after: Option<String>,
    why: Option<&str>,
) {
    if before != after || why.is_some() {
        let change = Change::of("schedule", before, after);
        events::record(tx, Action::ProcessEdited, Subject::named(&process.name), change, why);
    }
}

/// Refuses parameters with which no scheduled run could be added.
pub(super) async fn must_fit(view: &mut View, process_id: i64, new: &Definition) -> Result<()> {
    let Some(row) = row_of(view, process_id).await? else { return Ok(()) };
    schema::check(&new.parameters, "data", &row.data).map_err(|error| {
        let message = format!(
            "The data of its scheduled runs would not fit. Change or remove the schedule first. {}",
            error.message
        );
        Error::invalid("parameters", message)
    })
}

/// For a restored backup, which cannot tell which of the times since then have had their runs.
pub(crate) async fn forget_missed(tx: &mut Tx) -> Result<()> {
    let sql = "UPDATE schedules SET handled_until = max(handled_until, ?)";
    tx.execute(sql, [tx.now]).await
}

/// Adds one run for all of its times that have come.
async fn run_due_times(tx: &mut Tx, row: &ScheduleRow) -> Result<()> {
    let (mut item_id, mut note) = (row.item_id, row.note.clone());
    if let Some(time) = row.owed(tx) {
        let actor = std::mem::replace(&mut tx.actor, Actor::worktray());
        let added = add_run(tx, row, time).await;
        tx.actor = actor;
        let (added_id, remark) = added?;
        (item_id, note) = (added_id.or(item_id), remark);
    }
    let handled_until =
        if row.had_a_wrong_clock(tx) { tx.now } else { row.handled_until.max(tx.now) };
    let sql =
        "UPDATE schedules SET (handled_until, item_id, note) = (?, ?, ?) WHERE process_id = ?";
    tx.execute(sql, (handled_until, item_id, note, row.process_id)).await
}

/// Gives the item, unless the run was left out, and what there is to say about it.
async fn add_run(
    tx: &mut Tx,
    row: &ScheduleRow,
    time: Timestamp,
) -> Result<(Option<i64>, Option<String>)> {
    let name = processes::with_id(tx, row.process_id).await?.definition.name;
    let when = time.utc().with_timezone(&Local).format("%-d %b %Y, %H:%M").to_string();
    let runs = match row.time_after(tx, time).is_some_and(|next| next <= tx.now) {
        true => format!("the runs since {when}"),
        false => format!("the run of {when}"),
    };
    let is_missed = time.plus_seconds(ON_TIME_SECONDS) < tx.now;
    let made_up = is_missed.then(|| format!("Made up for {runs}, missed while Worktray was off."));
    let request = Add {
        process: Some(name.clone()),
        reference: Some(format!("{} for {when}", if is_missed { "Made up" } else { "Scheduled" })),
        data: Some(row.data.clone()),
        ..Add::default()
    };
    let description = made_up.clone().unwrap_or_else(|| "Its process's schedule".into());
    let origin =
        Origin { source: Source { kind: SourceKind::Agent, description }, ..Origin::default() };
    let why = if is_unfinished(tx, row.item_id).await? {
        "The one before it had not ended.".into()
    } else {
        match tx.attempt(async |tx| add::as_requested(tx, request, origin).await).await? {
            Ok((_, item)) => return Ok((Some(item.id), made_up)),
            Err(refused) => refused.message,
        }
    };
    let note = format!("Left out {runs}. {why}");
    events::record(tx, Action::RunLeftOut, Subject::named(&name), Change::default(), Some(&note));
    Ok((None, Some(note)))
}

/// Whether a try at the item waits or is in progress, or its program runs on after it was taken back.
async fn is_unfinished(view: &mut View, item_id: Option<i64>) -> Result<bool> {
    let sql = "SELECT 1 FROM tries WHERE (id = ?1 OR item_id = ?1 AND item_id <> id)
               AND (+status IN ('new', 'in_progress') OR +id IN (SELECT try_id FROM runs WHERE ended IS NULL))";
    view.exists(sql, [item_id]).await
}
