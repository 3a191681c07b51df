//! An export of Orchestrator's transactions: open rows are work, and finished ones are history.

use worktray_engine::{
    Exception, ExceptionKind, FieldKind, Json, NewItem, Past, Problem, Revision, RowChecker,
    Status, Timestamp, Verdict, fold,
};
use worktray_sheets::{Cell, Row};

use super::classify::SkipReason;
use super::columns::{Column, ColumnRole};
use super::convert::{Converted, Converter, instant, problem_with};
use super::plan::Plan;
use crate::{Job, Stage};

const DATA: &str = "Specific Data";
const TIMES: [&str; 3] = ["Created (absolute)", "Started (absolute)", "Ended (absolute)"];
const RECORD: [&str; 9] = [
    "Status",
    DATA,
    "Output",
    "Robot",
    "Retry No.",
    "Revision",
    "Exception",
    "Exception Reason",
    "Exception Details",
];

/// Few other files have columns of these names.
const MARKERS: [&str; 5] =
    [DATA, "Retry No.", "Robot", "Deadline (absolute)", "Postpone (absolute)"];

/// "Specific Data (JSON)" is "Specific Data".
fn is_named(column: &Column, name: &str) -> bool {
    let parts = column.heading.trim().split_at_checked(name.len());
    parts.is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(name)
            && (rest.is_empty() || rest.trim_start().eq_ignore_ascii_case("(JSON)"))
    })
}

/// False, with nothing changed, if these are not the columns of such an export.
pub(super) fn give_roles(columns: &mut [Column]) -> bool {
    let has = |name: &&str| columns.iter().any(|column| is_named(column, name));
    if !has(&"Status") || TIMES.into_iter().chain(MARKERS).filter(has).count() < 2 {
        return false;
    }
    let has_data = has(&DATA);
    for column in columns {
        let is_time = TIMES.iter().any(|name| is_named(column, name));
        column.role = match fold(column.heading.trim()).as_str() {
            "reference" => ColumnRole::Reference,
            "priority" => ColumnRole::Priority,
            "deadline (absolute)" => ColumnRole::Deadline,
            "postpone (absolute)" => ColumnRole::Postpone,
            _ if is_time || RECORD.iter().any(|name| is_named(column, name)) => ColumnRole::Record,
            _ if has_data => ColumnRole::LeaveOut,
            // The data is in columns of its own.
            _ => continue,
        };
        column.kind = is_time.then_some(FieldKind::DateTime);
    }
    true
}

/// `In Progress` and `InProgress` are one word.
fn word(text: &str) -> String {
    fold(text).replace([' ', '_'], "")
}

/// Orchestrator wraps an item's fields in an object of its own.
fn unpacked(cell: &Cell) -> Converted<Json> {
    let json = Json::parse(cell.text()).map_err(|error| format!("is not usable JSON: {error}"))?;
    let mut fields = json.entries();
    let inner = fields.shift_remove("DynamicProperties").filter(|_| fields.is_empty());
    Some(inner.unwrap_or(json)).filter(Json::is_object).ok_or("is not a JSON object".into())
}

impl Plan {
    fn record_column(&self, name: &str) -> Option<&Column> {
        let mut columns = self.layout.columns.iter();
        columns.find(|column| column.role == ColumnRole::Record && is_named(column, name))
    }

    fn recorded<T>(
        &self,
        row: &Row,
        name: &str,
        read: impl Fn(&Column, &Cell) -> Converted<T>,
    ) -> Result<Option<T>, Problem> {
        let Some(column) = self.record_column(name) else { return Ok(None) };
        let cell =
            Some(column.cell_in(row)).filter(|cell| !cell.is_blank() && cell.text() != "null");
        cell.map(|cell| read(column, cell).map_err(|cause| problem_with(row, column, &cause)))
            .transpose()
    }

    fn recorded_text(&self, row: &Row, name: &str) -> Option<String> {
        self.recorded(row, name, |_, cell| Ok(cell.text().trim().to_owned())).ok().flatten()
    }

    pub(super) fn orchestrator_skip_reason(&self, row: &Row) -> Option<SkipReason> {
        let [status, revision] = ["Status", "Revision"]
            .map(|name| word(&self.recorded_text(row, name).unwrap_or_default()));
        match (status.as_str(), revision.as_str()) {
            ("retried", _) | ("failed" | "abandoned", "retried") => Some(SkipReason::EarlierTry),
            ("deleted", _) => Some(SkipReason::DeletedThere),
            _ => None,
        }
    }

    /// Which of the rows with one unique reference stands for its item: a success, or else the
    /// latest try. Among equals, one that may have been worked comes first, then one that is open.
    fn rank(&self, row: &Row) -> u8 {
        let retry = self.recorded_text(row, "Retry No.").and_then(|number| number.parse().ok());
        let latest = retry.unwrap_or(0_u8).min(80) * 3;
        match word(&self.recorded_text(row, "Status").unwrap_or_default()).as_str() {
            "successful" => u8::MAX,
            "abandoned" | "inprogress" => latest + 2,
            "new" => latest + 1,
            _ => latest,
        }
    }

    pub(super) fn give_out_references(
        &self,
        job: &Job,
        checker: &mut RowChecker,
    ) -> worktray_engine::Result<()> {
        let (converter, mut ranks) = (Converter::new(self), Vec::new());
        self.each_row(job, Stage::Reading, |mut row, _| {
            self.correct(&mut row)?;
            if let (None, Ok(Some(reference))) =
                (self.survey.skip_reason(row.line), converter.reference(&row))
            {
                let rank = self.rank(&row);
                ranks.resize(row.line as usize, 0);
                ranks.push(rank);
                checker.reserve(&reference, row.line, |other| rank > ranks[other as usize]);
            }
            Ok(())
        })
    }

    /// `item` has the fields that the columns' roles give.
    pub(super) fn transaction(&self, row: &Row, mut item: NewItem) -> Result<Verdict, Problem> {
        if let Some(data) = self.recorded(row, DATA, |_, cell| unpacked(cell))? {
            item.data = data;
        }
        let text = |name| self.recorded_text(row, name);
        let abandoned = |reason: &str| Past {
            status: Status::Abandoned,
            abandoned_reason: Some(reason.into()),
            ..Past::default()
        };
        let mut past = match word(&text("Status").unwrap_or_default()).as_str() {
            "new" => return Ok(Verdict::New(item)),
            "successful" => Past { status: Status::Successful, ..Past::default() },
            "failed" => {
                let exception = Some(exception(
                    text("Exception"),
                    text("Exception Reason"),
                    text("Exception Details"),
                ));
                Past { status: Status::Failed, exception, ..Past::default() }
            }
            "abandoned" => abandoned("It was abandoned in Orchestrator."),
            // Its robot may have finished it since, so a person must look before it is worked again.
            "inprogress" => {
                abandoned("It was in progress in Orchestrator when the export was made.")
            }
            _ => {
                let cause = "is not the status of a transaction that can be brought in";
                let status = self.record_column("Status").unwrap_or(&self.layout.columns[0]);
                return Err(problem_with(row, status, cause));
            }
        };
        let [created, started, ended] =
            TIMES.map(|name| self.recorded::<Timestamp>(row, name, instant));
        (past.created, past.started, past.ended) = (created?, started?, ended?);
        past.output = self.recorded(row, "Output", |_, cell| unpacked(cell))?;
        past.agent = text("Robot");
        past.retry_number = text("Retry No.").and_then(|number| number.parse().ok()).unwrap_or(0);
        if past.status != Status::Successful
            && text("Revision").is_some_and(|it| word(&it) == "verified")
        {
            past.revision = Revision::Verified;
        }
        Ok(Verdict::Finished(item, Box::new(past)))
    }
}

/// "Exception" holds the type, or in some exports the reason itself.
fn exception(
    exception: Option<String>,
    reason: Option<String>,
    details: Option<String>,
) -> Exception {
    let named = exception.as_deref().map(word).unwrap_or_default();
    let kind = if named.starts_with("business") {
        ExceptionKind::Business
    } else {
        ExceptionKind::Application
    };
    let reason = reason.or(exception).unwrap_or("It failed in Orchestrator.".into());
    Exception { kind, reason, details }
}
