//! From what the survey saw to how each column is read, or to the questions that are left.

use indexmap::IndexMap;
use worktray_engine::{Error, Result};
use worktray_sheets::dates::DateOrder;
use worktray_sheets::numbers::MARKS;
use worktray_sheets::{Row, dates};

use super::amounts::{ColumnSum, StatedSum};
use super::classify::SkipReason;
use super::columns::{Column, ColumnRole};
use super::evidence::{ColumnStats, Evidence};
use super::lines::LeftOut;
use super::options::{Question, Topic};
use super::plan::Plan;

/// Which notation a column is read in, and how that was found.
enum Resolution<T> {
    NotNeeded,
    Known(T),
    FromLayout(T),
    Ambiguous(String),
}

/// What is known of the notation of dates, or of numbers, in each column.
struct Notations<'a, T> {
    chosen: &'a IndexMap<String, T>,
    saved: &'a IndexMap<String, T>,
    /// For each column. None where it holds other values.
    evidence: Vec<Option<&'a Evidence<T>>>,
}

impl<T: Copy + PartialEq> Notations<'_, T> {
    /// A sender writes all columns alike, unless the saved answers show otherwise.
    fn saved_for(&self, column: &Column) -> Option<T> {
        let first = self.saved.values().next().copied();
        let alike = first.filter(|first| self.saved.values().all(|notation| notation == first));
        column.choice(self.saved).or(alike)
    }

    /// `doubt` is a further reason why the column's values cannot decide it.
    fn resolve(&self, plan: &Plan, place: usize, doubt: Option<String>) -> Resolution<T> {
        let (columns, column) = (&plan.layout.columns, &plan.layout.columns[place]);
        let Some(own) = self.evidence[place].filter(|own| own.matters() || doubt.is_some()) else {
            return Resolution::NotNeeded;
        };
        if let Some(notation) = column.choice(self.chosen) {
            return Resolution::Known(notation);
        }
        let shown = doubt.map_or_else(|| own.notation(), Err);
        let saved = match (self.saved_for(column), shown) {
            (None, Ok(notation)) => return Resolution::Known(notation),
            (None, Err(open)) => return Resolution::Ambiguous(open),
            (Some(saved), Ok(notation)) if saved == notation => return Resolution::Known(notation),
            (Some(saved), _) => saved,
        };
        let alike = (0..columns.len()).filter(|other| {
            self.saved_for(&columns[*other]).is_none_or(|notation| notation == saved)
        });
        let contradiction = std::iter::once(place).chain(alike).find_map(|other| {
            let value = self.evidence[other]?.against(saved)?;
            let beside = if other == place {
                String::new()
            } else {
                format!(" under \"{}\"", columns[other].label())
            };
            let source = plan.layout.source_of_answers();
            Some(format!("{value}{beside} is not written as {source} has it"))
        });
        contradiction.map_or(Resolution::FromLayout(saved), Resolution::Ambiguous)
    }
}

impl Plan {
    pub(super) fn resolve(&mut self) -> Result<()> {
        let seen = std::mem::take(&mut self.survey.seen);
        self.resolve_dates(&seen);
        self.resolve_numbers(&seen);
        self.survey.seen = seen;
        self.drop_empty_columns();
        self.ask_about_doubtful_rows();
        let is_case = |line: &u32| {
            *line > self.layout.header_end()
                && *line <= self.survey.last_line
                && self.survey.skip_reason(*line).is_none()
        };
        if let Some(line) = self
            .corrections
            .keys()
            .find(|line| !is_case(line))
            .filter(|_| self.questions.is_empty())
        {
            let message = format!("Line {line} is no case, so it cannot be corrected.");
            return Err(Error::invalid("corrections", message));
        }
        if self.survey.rows == 0 && self.questions.is_empty() {
            let rows = if self.survey.left_out.is_empty() { "rows" } else { "cases" };
            let message = format!("{} has a header and no {rows} below it.", self.file_name);
            return Err(Error::invalid("file", message));
        }
        Ok(())
    }

    /// Takes note of how a column was resolved, and gives its notation unless it has to be asked.
    fn conclude<T>(
        &mut self,
        place: usize,
        topic: Topic,
        resolution: Resolution<T>,
        request: &str,
    ) -> Option<T> {
        let label = self.layout.columns[place].label().to_owned();
        match resolution {
            Resolution::NotNeeded => None,
            Resolution::Known(notation) => Some(notation),
            Resolution::FromLayout(notation) => {
                self.layout.took_over(topic, Some(&label));
                Some(notation)
            }
            // One program wrote all of an export's dates, so one answer does for them.
            Resolution::Ambiguous(open) if self.layout.orchestrator => {
                if self.questions.iter().all(|question| question.topic != topic) {
                    self.questions
                        .push(Question::new(topic, format!("In this export, {open}. {request}")));
                }
                None
            }
            Resolution::Ambiguous(open) => {
                let message = format!("In the column \"{label}\", {open}. {request}");
                self.questions
                    .push(Question { column: Some(label), ..Question::new(topic, message) });
                None
            }
        }
    }

    fn resolve_dates(&mut self, seen: &[ColumnStats]) {
        let mut pooled = ColumnStats::default().dates;
        seen.iter().for_each(|seen| pooled.join(&seen.dates));
        let (chosen, saved) = (self.chosen.clone(), self.answers.options.date_order.clone());
        let evidence = self.layout.columns.iter().zip(seen).map(|(column, seen)| {
            column.holds_dates().then_some(if self.layout.orchestrator {
                &pooled
            } else {
                &seen.dates
            })
        });
        let notations =
            Notations { chosen: &chosen.date_order, saved: &saved, evidence: evidence.collect() };
        for (place, seen) in seen.iter().enumerate() {
            let doubt = seen
                .may_start_with_year()
                .map(|date| format!("the year of {date} could be at either end"));
            let mut orders = vec![DateOrder::DayFirst, DateOrder::MonthFirst];
            orders.extend(doubt.as_ref().map(|_| DateOrder::YearFirst));
            let request = match doubt {
                None => "Say whether the day or the month comes first.",
                Some(_) => "Say whether the day, the month or the year comes first.",
            };
            let asked = self.questions.len();
            let resolution = notations.resolve(self, place, doubt);
            let order = self.conclude(place, Topic::DateOrder, resolution, request);
            self.questions[asked..]
                .iter_mut()
                .for_each(|question| question.orders = orders.clone());
            let column = &self.layout.columns[place];
            // A column that stays text keeps the answer, in case its field is typed later.
            let needs_order = |row: &Row| {
                dates::Written::of_date(column.cell_in(row).text())
                    .is_ok_and(|date| date.needs_order)
            };
            let order = order.or_else(|| match column.holds_dates() {
                true => column.choice(&chosen.date_order).filter(|_| seen.has_short_years()),
                false => (column.choice(&chosen.date_order).or(column.choice(&saved)))
                    .filter(|_| self.sample.iter().any(needs_order)),
            });

            let is_used = column.role != ColumnRole::LeaveOut && self.layout.rejects_of.is_none();
            let resolution = match (
                seen.half_converted().filter(|_| is_used),
                column.choice(&chosen.date_cells),
            ) {
                (None, _) => Resolution::NotNeeded,
                (_, Some(choice)) => Resolution::Known(choice),
                (Some((cell, text)), None) => Resolution::Ambiguous(format!(
                    "{cell} is a date cell, but {text} is text. A spreadsheet leaves such a mix when it \
                     takes days for months"
                )),
            };
            let request = "Say whether the date cells are right, or have day and month swapped.";
            let cells = self.conclude(place, Topic::DateCells, resolution, request);
            let column = &mut self.layout.columns[place];
            (column.date_order, column.date_cells) = (order, cells);
        }
    }

    fn resolve_numbers(&mut self, seen: &[ColumnStats]) {
        let (chosen, saved) =
            (self.chosen.decimal_mark.clone(), self.answers.options.decimal_mark.clone());
        let evidence = self.layout.columns.iter().zip(seen).map(|(column, seen)| {
            (column.holds_numbers() || seen.is_of_numbers()).then_some(&seen.numbers)
        });
        let notations = Notations { chosen: &chosen, saved: &saved, evidence: evidence.collect() };
        for (place, seen) in seen.iter().enumerate() {
            let resolution = match notations.resolve(self, place, None) {
                // Its cells stay text, and only its sum depends on the mark.
                Resolution::Ambiguous(_) if !self.layout.columns[place].holds_numbers() => {
                    Resolution::NotNeeded
                }
                resolution => resolution,
            };
            let request = "Say whether a point or a comma starts the decimals.";
            let mark = self.conclude(place, Topic::DecimalMark, resolution, request);
            let column = &mut self.layout.columns[place];
            column.decimal_mark = mark;
            column.currency = column.currency.take().or(seen.currency.clone());
        }
    }

    /// Drops the columns with neither a name nor any value.
    fn drop_empty_columns(&mut self) {
        let Self { layout, survey, .. } = self;
        for place in (0..layout.columns.len()).rev() {
            if layout.columns[place].heading.trim().is_empty() && !survey.seen[place].filled {
                layout.columns.remove(place);
                survey.seen.remove(place);
                if let Some((_, amounts)) = &mut survey.totals {
                    amounts.remove(place);
                }
                let corrections = self.corrections.values_mut().flatten();
                corrections.filter(|(at, _)| *at > place).for_each(|(at, _)| *at -= 1);
            }
        }
    }

    fn ask_about_doubtful_rows(&mut self) {
        const LINES_NAMED: usize = 5;
        let mut groups: Vec<(SkipReason, Vec<u32>)> = Vec::new();
        for &(line, skip) in self.survey.left_out.iter().filter(|(_, skip)| skip.is_doubtful()) {
            match groups.iter_mut().find(|(other, _)| *other == skip) {
                Some((_, lines)) => lines.push(line),
                None => groups.push((skip, vec![line])),
            }
        }
        if groups.is_empty() || self.layout.doubtful_rows.is_some() {
            return;
        }
        let count: usize = groups.iter().map(|(_, lines)| lines.len()).sum();
        let (file, them) = (&self.file_name, if count == 1 { "it" } else { "them" });
        let mut message = match count {
            1 => format!("A row of {file} may not be a case."),
            _ => format!("{count} rows of {file} may not be cases."),
        };
        for (skip, lines) in groups {
            let named: Vec<_> = lines.iter().take(LINES_NAMED).map(u32::to_string).collect();
            let (named, reason) = (named.join(", "), skip.reason());
            message += &match lines.len() {
                1 => format!(" Line {named}: {reason}"),
                ..=LINES_NAMED => format!(" Each of lines {named}: {reason}"),
                all => format!(" Each of lines {named} and {} more: {reason}", all - LINES_NAMED),
            };
        }
        for ColumnSum { column, sum, stated, .. } in self.sums().into_iter().map(|(_, sum)| sum) {
            if let Some(stated) = stated.filter(|stated| !stated.agrees) {
                message += &format!(" \"{column}\" adds up to {sum}, not {}.", stated.sum);
            }
        }
        message += &format!(" Say whether to add {them} or leave {them} out.");
        self.questions.insert(0, Question::new(Topic::DoubtfulRows, message));
    }

    pub(super) fn rows_in_doubt(&self) -> Vec<LeftOut> {
        let listed = self.survey.in_doubt.iter().filter_map(|(line, text)| {
            let reason = self.survey.skip_reason(*line).filter(|skip| skip.is_doubtful())?.reason();
            Some(LeftOut { line: *line, reason: reason.into(), text: text.clone() })
        });
        listed.collect()
    }

    /// The columns of amounts, each with the place in `MARKS` of its decimal mark.
    pub(super) fn sums(&self) -> Vec<((&Column, usize), ColumnSum)> {
        let columns = self.layout.columns.iter().zip(&self.survey.seen).enumerate();
        let sums = columns.filter_map(|(place, (column, seen))| {
            let is_amount = column.holds_numbers()
                || column.role == ColumnRole::Data
                    && seen.is_of_numbers()
                    && !seen.has_codes
                    && !column.holds_dates();
            let mark = MARKS.iter().position(|mark| Some(*mark) == column.decimal_mark);
            let mark = mark.or((!seen.numbers.matters()).then_some(0))?;
            let stated = self.survey.totals.as_ref().and_then(|(line, amounts)| {
                let stated = amounts[place][mark]?;
                Some(StatedSum {
                    line: *line,
                    sum: stated.to_string(),
                    agrees: stated.is_close_to(seen.sums[mark]),
                })
            });
            let sum = ColumnSum {
                column: column.name.clone(),
                sum: seen.sums[mark].to_string(),
                added: String::new(),
                unread: seen.cells - seen.read[mark],
                stated,
            };
            (is_amount && seen.read[mark] > 0 && !seen.mixed_currencies)
                .then_some(((column, mark), sum))
        });
        sums.collect()
    }
}
