//! A filtered list of transactions, as a file.

use super::values::{FieldColumns, ValueCells};
use std::path::PathBuf;
use worktray_sheets::numbers::DecimalMark;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Error, Item, ItemQuery, ListColumn, Result, SystemColumn, View, text_of};
use worktray_sheets::{Format, Separator, Writer};

use self::Own::{Extra, Listed};
use super::columns::{self, UPLOADED, system_cell, system_heading};
use super::{Out, Unwritten, Written, own_heading, text_cell, write_whole};
use crate::job::wait;
use crate::{Job, Stage};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Csv,
    Xlsx,
    Jsonl,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Export {
    /// Every match is written, in its order. Its paging is ignored.
    pub filter: ItemQuery,
    /// For CSV and xlsx: these, in this order. Left out, there is one for everything. With `status`,
    /// the decision and where the case is now follow them, if any row has one.
    pub columns: Option<Vec<ListColumn>>,
    pub format: ExportFormat,
    pub separator: Option<Separator>,
    /// For the numbers in a CSV file. Left out, it is a point.
    pub decimal_mark: Option<DecimalMark>,
    pub file: PathBuf,
}

/// A column of the whole export: a list's, or one that only a file has.
enum Own {
    Listed(SystemColumn),
    Extra(&'static str, fn(&Item) -> Option<&str>),
}

const OWN_COLUMNS: &[Own] = &[
    Listed(SystemColumn::Status),
    // Only the kind, since the reason has its own column here.
    Extra("Exception", |item| Some(item.exception.as_ref()?.kind.label())),
    Listed(SystemColumn::Reason),
    Extra("Details", |item| item.exception.as_ref()?.details.as_deref()),
    Listed(SystemColumn::Agent),
    Listed(SystemColumn::Created),
    Listed(SystemColumn::Started),
    Listed(SystemColumn::Ended),
    Listed(SystemColumn::RetryNumber),
    Listed(SystemColumn::Revision),
    Listed(SystemColumn::Reviewer),
    Listed(SystemColumn::Progress),
    Listed(SystemColumn::Queue),
    Listed(SystemColumn::Id),
    Extra("Key", |item| Some(&item.key)),
    Listed(SystemColumn::Decision),
    Listed(SystemColumn::DecisionReason),
    Listed(SystemColumn::DecidedBy),
    Listed(SystemColumn::NowAt),
];

pub fn export(job: &Job, request: Export) -> Result<Written> {
    let Export { filter, columns, format, separator, decimal_mark, file } = request;
    let columns = columns.unwrap_or_default();
    ListColumn::check_all(&columns)?;
    let format = match format {
        ExportFormat::Csv => Some(Format::Csv(separator.unwrap_or_default())),
        ExportFormat::Xlsx => Some(Format::Xlsx),
        ExportFormat::Jsonl if columns.is_empty() => None,
        ExportFormat::Jsonl => {
            return Err(Error::invalid(
                "columns",
                "JSON Lines holds whole items. Choose CSV or xlsx for certain columns.",
            ));
        }
    };
    // One snapshot for all passes, so that no field appears after the header is written.
    let mut view = job.view()?;
    let types = wait(view.field_types(&filter))?;
    let values =
        format.map(|format| ValueCells::new(types, format, decimal_mark)).unwrap_or_default();
    let mut rows = Rows { job, ids: wait(view.ordered_ids(&filter))?, view };
    write_whole(&file, |out| match format {
        Some(format) if columns.is_empty() => rows.write_table(out, format, &values),
        Some(format) => rows.write_columns(out, format, &values, columns),
        None => rows.each(Stage::Writing, |item| Ok(writeln!(out, "{}", text_of(item))?)),
    })
}

struct Rows<'a> {
    job: &'a Job<'a>,
    view: View,
    ids: Vec<i64>,
}

impl Rows<'_> {
    fn each(
        &mut self,
        stage: Stage,
        mut take: impl FnMut(&Item) -> Result<(), Unwritten>,
    ) -> Result<u32, Unwritten> {
        let mut done = 0;
        loop {
            self.job.progress(stage, done as u32, Some(self.ids.len() as u32))?;
            let items = wait(self.view.first_of(&self.ids[done..]))?;
            if items.is_empty() {
                return Ok(done as u32);
            }
            items.iter().try_for_each(&mut take)?;
            done += items.len();
        }
    }

    /// A status alone would show a rejected or unpaid invoice as Successful.
    fn explain_status(&mut self, chosen: &mut Vec<ListColumn>) -> Result<(), Unwritten> {
        use SystemColumn::{DecidedBy, Decision, DecisionReason, NowAt, Status};
        let lacks = |column: &SystemColumn| chosen.iter().all(|it| it.system != Some(*column));
        let mut missing = vec![Decision, DecisionReason, DecidedBy, NowAt];
        missing.retain(lacks);
        if lacks(&Status) || missing.is_empty() {
            return Ok(());
        }
        let (mut any_decided, mut any_elsewhere) = (false, false);
        self.each(Stage::Reading, |item| {
            any_decided |= item.decision.is_some();
            any_elsewhere |= item.passed_on || item.stopped.is_some();
            Ok(())
        })?;
        missing.retain(|column| if *column == NowAt { any_elsewhere } else { any_decided });
        let listed = |column| ListColumn { system: Some(column), ..ListColumn::default() };
        chosen.extend(missing.into_iter().map(listed));
        Ok(())
    }

    fn write_columns(
        &mut self,
        out: Out,
        format: Format,
        values: &ValueCells,
        mut chosen: Vec<ListColumn>,
    ) -> Result<u32, Unwritten> {
        self.explain_status(&mut chosen)?;
        let mut writer = Writer::new(out, format, chosen.iter().map(columns::heading).collect())?;
        let total = self
            .each(Stage::Writing, |item| Ok(writer.row(&columns::cells(&chosen, values, item))?))?;
        writer.finish()?;
        Ok(total)
    }

    fn write_table(
        &mut self,
        out: Out,
        format: Format,
        values: &ValueCells,
    ) -> Result<u32, Unwritten> {
        let [mut data, mut output, mut analytics] = <[FieldColumns; 3]>::default();
        let total = self.each(Stage::Reading, |item| {
            data.see(Some(&item.data));
            output.see(item.output.as_ref());
            analytics.see(item.analytics.as_ref());
            Ok(())
        })?;
        let header = (UPLOADED.into_iter().map(system_heading))
            .chain(data.0.iter().cloned())
            .chain(OWN_COLUMNS.iter().map(|own| match own {
                Listed(column) => system_heading(*column),
                Extra(name, _) => own_heading(name),
            }))
            .chain(output.own_headings("Output"))
            .chain(analytics.own_headings("Analytics"));
        let (mut writer, untyped) = (Writer::new(out, format, header.collect())?, values.untyped());
        self.each(Stage::Writing, |item| {
            let cells = (UPLOADED.into_iter().map(|column| system_cell(column, item)))
                .chain(data.cells(values, Some(&item.data)))
                .chain(OWN_COLUMNS.iter().map(|own| match own {
                    Listed(column) => system_cell(*column, item),
                    Extra(_, text) => text_cell(text(item)),
                }))
                .chain(output.cells(&untyped, item.output.as_ref()))
                .chain(analytics.cells(&untyped, item.analytics.as_ref()));
            Ok(writer.row(&cells.collect::<Vec<_>>())?)
        })?;
        writer.finish()?;
        Ok(total)
    }
}
