//! An export of Orchestrator's transactions: open rows are work, and finished ones are history.

use worktray_engine::{
    Exception, ExceptionKind, Json, NewItem, Past, Problem, Revision, Status, Timestamp, Verdict,
};
use worktray_sheets::{Cell, Row};

use super::values::{Converted, instant, problem_with};
use crate::upload::columns::Column;
use crate::upload::table::{TIMES, Table};

/// Orchestrator wraps an item's fields in an object of its own.
fn unpacked(cell: &Cell) -> Converted<Json> {
    let json = Json::parse(cell.text()).map_err(|error| format!("is not usable JSON: {error}"))?;
    let mut fields = json.entries();
    let inner = fields.shift_remove("DynamicProperties").filter(|_| fields.is_empty());
    Some(inner.unwrap_or(json)).filter(Json::is_object).ok_or("is not a JSON object".into())
}

fn recorded<T>(
    table: &Table,
    row: &Row,
    name: &str,
    read: impl Fn(&Column, &Cell) -> Converted<T>,
) -> Result<Option<T>, Problem> {
    let read =
        |(column, cell)| read(column, cell).map_err(|cause| problem_with(row, column, &cause));
    table.recorded(row, name).map(read).transpose()
}

fn recorded_text(table: &Table, row: &Row, name: &str) -> Option<String> {
    table.recorded(row, name).map(|(_, cell)| cell.text().trim().to_owned())
}

/// Which of the rows with one unique reference stands for its item: a success, or else the
/// latest try. Among equals, one that may have been worked comes first, then one that is open.
pub(super) fn rank(table: &Table, row: &Row) -> u8 {
    let retry = recorded_text(table, row, "Retry No.").and_then(|number| number.parse().ok());
    let latest = retry.unwrap_or(0_u8).min(80) * 3;
    match table.recorded_word(row, "Status").as_str() {
        "successful" => u8::MAX,
        "abandoned" | "inprogress" => latest + 2,
        "new" => latest + 1,
        _ => latest,
    }
}

/// `item` has the fields that the columns' roles give.
pub(super) fn transaction(table: &Table, row: &Row, mut item: NewItem) -> Result<Verdict, Problem> {
    if let Some(data) = recorded(table, row, "Specific Data", |_, cell| unpacked(cell))? {
        item.data = data;
    }
    let text = |name| recorded_text(table, row, name);
    let abandoned = |reason: &str| Past {
        status: Status::Abandoned,
        abandoned_reason: Some(reason.into()),
        ..Past::default()
    };
    let mut past = match table.recorded_word(row, "Status").as_str() {
        "new" => return Ok(Verdict::New(item)),
        "successful" => Past { status: Status::Successful, ..Past::default() },
        "failed" => {
            // "Exception" holds the type, or in some exports the reason itself.
            let is_business = table.recorded_word(row, "Exception").starts_with("business");
            let kind =
                if is_business { ExceptionKind::Business } else { ExceptionKind::Application };
            let reason = text("Exception Reason")
                .or(text("Exception"))
                .unwrap_or("It failed in Orchestrator.".into());
            let exception = Some(Exception { kind, reason, details: text("Exception Details") });
            Past { status: Status::Failed, exception, ..Past::default() }
        }
        "abandoned" => abandoned("It was abandoned in Orchestrator."),
        // Its robot may have finished it since, so a person must look before it is worked again.
        "inprogress" => abandoned("It was in progress in Orchestrator when the export was made."),
        _ => {
            let cause = "is not the status of a transaction that can be brought in";
            let columns = &table.layout.columns;
            let status =
                columns.iter().find(|it| it.is_orchestrators("Status")).unwrap_or(&columns[0]);
            return Err(problem_with(row, status, cause));
        }
    };
    let [created, started, ended] =
        TIMES.map(|name| recorded::<Timestamp>(table, row, name, instant));
    (past.created, past.started, past.ended) = (created?, started?, ended?);
    past.output = recorded(table, row, "Output", |_, cell| unpacked(cell))?;
    past.agent = text("Robot");
    past.retry_number = text("Retry No.").and_then(|number| number.parse().ok()).unwrap_or(0);
    if past.status != Status::Successful && table.recorded_word(row, "Revision") == "verified" {
        past.revision = Revision::Verified;
    }
    Ok(Verdict::Finished(item, Box::new(past)))
}
