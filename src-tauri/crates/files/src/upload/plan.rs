//! Working out how to read a file, before any row of it is judged.

use std::path::Path;
use std::rc::Rc;
use worktray_engine::ComparedField;

use worktray_engine::{Code, Error, Field, Fingerprints, Result};
use worktray_sheets as sheets;
use worktray_sheets::{FileKind, Reading, Row, Source};

use super::columns;
use super::layout::{Answers, Layout};
use super::options::{Question, Topic, UploadOptions, same_name};
use super::reupload::Origin;
use super::survey::Survey;
use crate::{Job, write};

pub(crate) struct Plan {
    pub(super) source: Rc<Source>,
    pub(super) reading: Reading,
    pub file_name: String,
    pub sheets: Vec<String>,
    pub layout: Layout,
    pub questions: Vec<Question>,
    pub(super) survey: Survey,
    pub(super) compared: Vec<ComparedField>,
    pub(super) currency_field: String,
    /// What was decided for this file.
    pub(super) chosen: UploadOptions,
    /// What a saved layout, or the upload behind a rejects file, decides besides.
    pub(super) answers: Answers,
    pub(super) header: Option<Row>,
    /// The first rows below it.
    pub(super) sample: Vec<Row>,
    /// How many fields a line may have, with the empty ones that end every line.
    pub(super) most_fields: usize,
    /// A CSV file that Worktray wrote, in which formulas were guarded.
    pub(super) guarded: bool,
    /// The header has a space after every separator.
    pub(super) spaced: bool,
    pub(super) origin: Origin,
    /// For each corrected line, the places of its columns and of their corrections.
    pub(super) corrections: std::collections::HashMap<u32, Vec<(usize, usize)>>,
}

/// A saved layout's name and content.
pub(super) type Saved = (String, Answers);

impl Plan {
    /// It says nothing about the file's table until it is [`Self::read_as`] something.
    pub fn open(file: &Path) -> Result<Self> {
        let file_name = write::name_of(file);
        let source = Source::open(file).map_err(|error| unreadable(&file_name, error))?;
        let sheets = source.sheets().map_err(|error| unreadable(&file_name, error))?;
        Ok(Self::blank(Rc::new(source), file_name, sheets))
    }

    fn blank(source: Rc<Source>, file_name: String, sheets: Vec<String>) -> Self {
        Self {
            source,
            reading: Reading::default(),
            file_name,
            sheets,
            layout: Layout::default(),
            questions: Vec::new(),
            survey: Survey::default(),
            compared: Vec::new(),
            currency_field: String::new(),
            chosen: UploadOptions::default(),
            answers: Answers::default(),
            header: None,
            sample: Vec::new(),
            most_fields: 0,
            guarded: false,
            spaced: false,
            origin: Origin::default(),
            corrections: Default::default(),
        }
    }

    fn afresh(&self, chosen: UploadOptions, saved: Option<Saved>) -> Self {
        let mut plan =
            Self::blank(self.source.clone(), self.file_name.clone(), self.sheets.clone());
        let (name, answers) = saved.unzip();
        plan.layout.saved_as = name;
        plan.layout.keep_totals = chosen.keep_totals == Some(true);
        plan.layout.doubtful_rows = chosen.doubtful_rows;
        plan.layout.add_lines = chosen.add_lines.clone();
        plan.layout.corrected_lines = chosen.corrections.iter().map(|it| it.line).collect();
        Self {
            chosen,
            compared: self.compared.clone(),
            currency_field: self.currency_field.clone(),
            answers: answers.unwrap_or_default(),
            ..plan
        }
    }

    /// Reads the whole file once, under these answers.
    pub(super) fn read_as(
        &self,
        job: &Job,
        fields: &[Field],
        chosen: UploadOptions,
        saved: Option<Saved>,
    ) -> Result<Self> {
        let mut plan = self.afresh(chosen, saved);
        match plan.work_out(job, fields) {
            Err(error) if error.field.as_deref() == Some("encoding") => {
                plan.layout.columns.clear();
                plan.questions = vec![Question::new(Topic::Encoding, error.message)];
            }
            outcome => outcome?,
        }
        Ok(plan)
    }

    /// Whether a saved layout finds just its own columns in the file.
    pub(super) fn is_fitted_by(&self, fields: &[Field], saved: Saved) -> bool {
        let mut trial = self.afresh(self.chosen.clone(), Some(saved));
        trial.choose_sheet()
            && trial.find_table(fields).is_ok()
            && trial.questions.is_empty()
            && trial.answers.fit(&trial.layout.columns)
    }

    fn work_out(&mut self, job: &Job, fields: &[Field]) -> Result<()> {
        if !self.choose_sheet() {
            return Ok(());
        }
        self.find_table(fields)?;
        if self.questions.is_empty() {
            self.check_against_saved_layout();
        }
        // The columns are in doubt, and so is every answer about them.
        if !self.questions.is_empty() {
            return Ok(());
        }
        self.find_origin(job)?;
        self.give_names_and_roles(fields)?;
        self.layout.columns.iter_mut().for_each(|column| column.read_as_compared(&self.compared));
        self.place_corrections()?;
        self.survey = self.take_survey(job)?;
        self.resolve()
    }

    /// False if it has to be asked.
    fn choose_sheet(&mut self) -> bool {
        let sheets = &self.sheets;
        if self.source.kind() != FileKind::Workbook || sheets.is_empty() {
            return true;
        }
        let listed = |name: &String| sheets.iter().find(|sheet| same_name(sheet, name));
        let chosen = self.chosen.sheet.as_ref().map(|name| listed(name).unwrap_or(name));
        self.layout.sheet = chosen.or(sheets.first().filter(|_| sheets.len() == 1)).cloned();
        if self.layout.sheet.is_some() {
            return true;
        }
        let Answers { options, sheets: before, .. } = &self.answers;
        let is_new =
            |sheet: &&String| !before.is_empty() && !before.iter().any(|it| same_name(it, sheet));
        let source = self.layout.source_of_answers();
        let why = match options
            .sheet
            .as_ref()
            .map(|name| (name, listed(name), sheets.iter().find(is_new)))
        {
            None => String::new(),
            Some((name, None, _)) => {
                format!(" None is \"{name}\", which {source} reads.")
            }
            Some((name, _, Some(new))) => {
                format!(" \"{new}\" is new since {source} was saved for \"{name}\".")
            }
            Some((_, sheet, None)) => {
                self.layout.sheet = sheet.cloned();
                self.layout.took_over(Topic::Sheet, None);
                return true;
            }
        };
        let (file, names) = (&self.file_name, sheets.join("\", \""));
        let message = format!("{file} has several sheets: \"{names}\".{why} Choose one.");
        self.questions
            .push(Question { sheets: sheets.clone(), ..Question::new(Topic::Sheet, message) });
        false
    }

    fn check_against_saved_layout(&mut self) {
        let source = self.layout.source_of_answers();
        if let Some(why) = self.answers.misfit(&self.layout.columns, &self.chosen) {
            self.questions.push(Question::new(
                Topic::Layout,
                format!("This file does not fit {source}: {why}."),
            ));
        } else if let (None, Some(saved)) = (&self.chosen.encoding, &self.answers.options.encoding)
            && let Some(line) = self.first_line_of_utf8()
        {
            let file = &self.file_name;
            let message = format!("Line {line} of {file} is UTF-8, but {source} reads {saved}.");
            self.questions.push(Question::new(Topic::Encoding, message));
        }
    }

    /// Letters beyond ASCII are hardly ever valid UTF-8 by chance.
    fn first_line_of_utf8(&self) -> Option<u32> {
        let reading = Reading { encoding: None, ..self.reading.clone() };
        self.source.encoding(&reading).ok()?.filter(|name| *name == "UTF-8")?;
        let mut found = None;
        let read = self.source.read(&reading, &mut |row| {
            found = row.cells.iter().any(|cell| !cell.text().is_ascii()).then_some(row.line);
            Ok(found.is_none())
        });
        read.ok().and(found)
    }

    fn give_names_and_roles(&mut self, fields: &[Field]) -> Result<()> {
        let Self { layout, chosen, answers, .. } = self;
        columns::must_exist(&layout.columns, &chosen.date_order)?;
        columns::must_exist(&layout.columns, &chosen.date_cells)?;
        columns::must_exist(&layout.columns, &chosen.decimal_mark)?;
        if super::orchestrator::give_roles(&mut layout.columns) {
            layout.orchestrator = true;
            return Ok(());
        }
        let mut renames = indexmap::IndexMap::new();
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

    pub(super) fn fingerprints(&self) -> Fingerprints {
        let sheet = self.layout.sheet.as_deref().unwrap_or_default();
        let bytes = format!("{}:{sheet}", self.source.digest());
        // Zero where no row has the shape of a case, which makes no two files alike.
        let digests = &self.survey.digests;
        let or_bytes =
            |sum: u128| if digests.rows == 0 { bytes.clone() } else { format!("{sum:032x}") };
        let [rows, lines] = [digests.rows, digests.lines].map(or_bytes);
        let sample = digests.sample.iter().map(|(digest, line)| (*digest, *line)).collect();
        Fingerprints { rows, lines, bytes, sample, is_rejects: self.layout.rejects_of.is_some() }
    }

    pub(super) fn unreadable(&self, error: sheets::Error) -> Error {
        unreadable(&self.file_name, error)
    }
}

fn unreadable(file_name: &str, error: sheets::Error) -> Error {
    let message = format!("Cannot read {file_name}: {error}.");
    match error {
        sheets::Error::Encoding { .. } => Error::invalid("encoding", message),
        sheets::Error::TooLarge(_) => Error::new(Code::TooLarge, message).at("file"),
        sheets::Error::Unusable(_) => Error::invalid("file", message),
    }
}
