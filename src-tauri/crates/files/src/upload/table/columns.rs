//! What each column becomes.

use indexmap::IndexMap;
use worktray_engine::{ComparedField, Field, FieldKind, Result, fold};
use worktray_sheets::{Cell, Row};

use super::header::Table;
use super::saved;
use crate::Job;
use crate::upload::columns::{self, Column};
use crate::upload::options::{ColumnRole, Question, Topic};

/// The columns of an export of Orchestrator's that hold a transaction's own record.
pub(crate) const TIMES: [&str; 3] =
    ["Created (absolute)", "Started (absolute)", "Ended (absolute)"];
const RECORD: &str = "Status,Specific Data,Output,Robot,Retry No.,Revision,Exception,Exception Reason,Exception Details";
/// Few other files have columns of these names.
const MARKERS: [&str; 5] =
    ["Specific Data", "Retry No.", "Robot", "Deadline (absolute)", "Postpone (absolute)"];

impl Table {
    /// Does nothing while the columns are in doubt, as every answer about them would be.
    pub fn give_roles(
        &mut self,
        job: &Job,
        fields: &[Field],
        compared: &[ComparedField],
    ) -> Result<()> {
        if self.questions.is_empty() && self.layout.saved_as.is_some() {
            self.questions = saved::adapt(&self.layout, &mut self.answers, &mut self.chosen);
            self.questions.extend(self.question_about_saved_encoding());
        }
        if !self.questions.is_empty() {
            return Ok(());
        }
        self.origin.find_upload(job, &mut self.layout, &mut self.answers)?;
        let Self { layout, chosen, .. } = self;
        columns::must_exist(&layout.columns, &chosen.date_order)?;
        columns::must_exist(&layout.columns, &chosen.date_cells)?;
        columns::must_exist(&layout.columns, &chosen.decimal_mark)?;
        layout.orchestrator = give_orchestrators_roles(&mut layout.columns);
        if !layout.orchestrator {
            self.give_names_and_roles(fields)?;
        }
        self.layout.columns.iter_mut().for_each(|column| column.read_as_compared(compared));
        for correction in &self.chosen.corrections {
            let place =
                columns::position_of(&self.layout.columns, &correction.column, "corrections")?;
            let placed = (self.layout.columns[place].clone(), correction.clone());
            self.corrections.entry(correction.line).or_default().push(placed);
        }
        Ok(())
    }

    /// In an export of Orchestrator's, a column of the transaction's own record and its cell, unless that is empty.
    pub fn recorded<'a>(&'a self, row: &'a Row, name: &str) -> Option<(&'a Column, &'a Cell)> {
        let is_it =
            |column: &&Column| column.role == ColumnRole::Record && column.is_orchestrators(name);
        let column = self.layout.columns.iter().find(is_it)?;
        Some((column, column.cell_in(row)))
            .filter(|(_, cell)| !cell.is_blank() && cell.text() != "null")
    }

    /// `In Progress` and `InProgress` are one word.
    pub fn recorded_word(&self, row: &Row, name: &str) -> String {
        fold(self.recorded(row, name).map_or("", |(_, cell)| cell.text().trim()))
            .replace([' ', '_'], "")
    }

    fn question_about_saved_encoding(&self) -> Option<Question> {
        let saved =
            self.answers.options.encoding.as_ref().filter(|_| self.chosen.encoding.is_none())?;
        let line = self.input.first_line_of_utf8(&self.reading)?;
        let (file, source) = (&self.input.name, self.layout.source_of_answers());
        let message = format!("Line {line} of {file} is UTF-8, but {source} reads {saved}.");
        Some(Question::new(Topic::Encoding, message))
    }

    fn give_names_and_roles(&mut self, fields: &[Field]) -> Result<()> {
        let Self { layout, chosen, answers, .. } = self;
        let mut renames = IndexMap::new();
        for (label, name) in &answers.options.renames {
            let place = columns::position_of(&layout.columns, label, "renames");
            renames.extend(place.map(|place| (place, (name, true))));
        }
        for (label, name) in &chosen.renames {
            renames.insert(columns::position_of(&layout.columns, label, "renames")?, (name, false));
        }
        let mut taken_over = Vec::new();
        for (place, (name, is_saved)) in renames {
            columns::rename(&mut layout.columns[place], name, fields)?;
            taken_over.extend(is_saved.then_some((Topic::Renames, place)));
        }
        let (parts, saved) =
            columns::assign_roles(&mut layout.columns, &chosen.roles, &answers.options.roles)?;
        layout.reference =
            parts.iter().map(|place| layout.columns[*place].label().into()).collect();
        taken_over.extend(saved.into_iter().map(|place| (Topic::Roles, place)));
        for (topic, place) in taken_over {
            let label = layout.columns[place].label().to_owned();
            layout.took_over(topic, Some(&label));
        }
        Ok(())
    }
}

/// False, with nothing changed, if these are not the columns of such an export.
fn give_orchestrators_roles(columns: &mut [Column]) -> bool {
    let has = |name: &&str| columns.iter().any(|column| column.is_orchestrators(name));
    if !has(&"Status") || TIMES.into_iter().chain(MARKERS).filter(has).count() < 2 {
        return false;
    }
    let has_data = has(&"Specific Data");
    for column in columns {
        let is_time = TIMES.iter().any(|name| column.is_orchestrators(name));
        column.role = match fold(column.heading.trim()).as_str() {
            "reference" => ColumnRole::Reference,
            "priority" => ColumnRole::Priority,
            "deadline (absolute)" => ColumnRole::Deadline,
            "postpone (absolute)" => ColumnRole::Postpone,
            _ if is_time || RECORD.split(',').any(|name| column.is_orchestrators(name)) => {
                ColumnRole::Record
            }
            _ if has_data => ColumnRole::LeaveOut,
            // The data is in columns of its own.
            _ => continue,
        };
        column.kind = is_time.then_some(FieldKind::DateTime);
    }
    true
}
