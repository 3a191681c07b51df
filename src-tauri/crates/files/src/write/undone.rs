//! What a restore undid, as a file: a line for each event, beside how its item last stood.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;
use worktray_engine::{Difference, Event, Result, Status, UndoneChange, UndoneQuery, limits};
use worktray_sheets::{Cell, Separator, Writer};

use super::{Written, format_by_name, number_cell, text_cell, time_cell, write_whole};
use crate::job::wait;
use crate::{Job, Stage};

const HEADER: [&str; 19] = [
    "Row",
    "Case",
    "Item",
    "Queue",
    "Reference",
    "In the restored store",
    "Last status",
    "Decision",
    "Decision or exception reason",
    "Last values",
    "Went on to",
    "Dealt with",
    "Dealt with by",
    "When",
    "Who",
    "What",
    "About",
    "Before and after",
    "Reason",
];

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoneExport {
    /// Its paging is ignored: every match is written.
    pub filter: UndoneQuery,
    /// Written as xlsx if its name ends so, and otherwise as CSV.
    pub file: PathBuf,
}

pub fn export_undone(job: &Job, UndoneExport { filter, file }: UndoneExport) -> Result<Written> {
    write_whole(&file, |out| {
        let format = format_by_name(&file, Separator::Comma);
        let mut writer = Writer::new(out, format, HEADER.map(String::from).into())?;
        let mut query = UndoneQuery { limit: Some(limits::PAGE_ITEMS), cursor: None, ..filter };
        let mut rows = 0;
        loop {
            job.progress(Stage::Writing, rows, None)?;
            let page = wait(job.view()?.restore_changes(query.clone()))?;
            for change in &page.changes {
                let events = change.events.iter().map(Some);
                for event in events.chain(change.events.is_empty().then_some(None)) {
                    writer.row(&line(change, event))?;
                    rows += 1;
                }
            }
            if page.next_cursor.is_none() {
                return Ok(writer.finish().map(|()| rows)?);
            }
            query.cursor = page.next_cursor;
        }
    })
}

fn line(change: &UndoneChange, event: Option<&Event>) -> [Cell; HEADER.len()] {
    let last = &change.last;
    let is_here = change.former_id.map(|_| if change.item_id.is_some() { "Yes" } else { "No" });
    [
        number_cell(change.id),
        change.case.map_or(Cell::BLANK, number_cell),
        change.former_id.map_or(Cell::BLANK, number_cell),
        text_cell(change.queue.as_deref()),
        text_cell(last.reference.as_deref()),
        text_cell(is_here),
        text_cell(last.status.map(Status::label)),
        text_cell(last.decision.as_deref()),
        text_cell(last.decision_reason.as_deref().or(last.trouble.as_deref())),
        listed(&change.values),
        change.went_to.join("\n").into(),
        text_cell(change.resolution.map(|it| it.label())),
        text_cell(change.resolved_by.as_deref()),
        time_cell(event.map(|it| it.at)),
        text_cell(event.map(|it| it.actor.as_str())),
        text_cell(event.map(|it| it.action.label()).as_deref()),
        text_cell(event.and_then(|it| it.subject.as_deref())),
        listed(event.map_or(&[], |it| &it.changes)),
        text_cell(event.and_then(|it| it.reason.as_deref())),
    ]
}

fn listed(values: &[Difference]) -> Cell {
    values
        .iter()
        .map(|it| format!("{}: {}", it.name, it.text))
        .collect::<Vec<_>>()
        .join("\n")
        .into()
}
