//! What must be known about a whole sheet before any of its rows can be understood.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use super::value::Value;
use super::{Area, Book, Found, Position};
use crate::read::budget::{ByteBudget, CELL_BYTES, too_many_columns};
use crate::{Cell, MAX_COLUMNS, Result};

#[derive(Default)]
pub(super) struct SheetInfo {
    /// In order, as are the next two.
    pub merges: Vec<Area>,
    hidden: Vec<Range<u32>>,
    never_computed: Vec<Position>,
    /// The columns that tables' totals take in a row.
    totals: HashMap<u32, Vec<RangeInclusive<u32>>>,
    /// Columns whose numbers differ in the currency or unit that their formats show.
    mixed_units: HashSet<u32>,
}

impl SheetInfo {
    pub fn of(book: &dyn Book, sheet: usize, mut budget: ByteBudget) -> Result<Self> {
        let mut sheet_info = Self::default();
        let (mut formulas, mut units) = (Formulas::default(), HashMap::new());
        book.scan(sheet, &mut |found| {
            budget.spend(CELL_BYTES)?;
            match found {
                Found::Cell { at, value, is_formula } => {
                    if at.1 as usize >= MAX_COLUMNS && matches!(value, Value::Number(..)) {
                        return Err(too_many_columns(at.0.saturating_add(1)));
                    }
                    if is_formula {
                        formulas.see(at, &value);
                    }
                    if let Some(unit) = value.unit()
                        && units.entry(at.1).or_insert_with(|| unit.to_owned()).as_str() != unit
                    {
                        sheet_info.mixed_units.insert(at.1);
                    }
                }
                Found::HiddenRows(rows) => sheet_info.hidden.push(rows),
                Found::Merge(area) => sheet_info.merges.push(area),
                Found::TableWithTotals(Area { first, last }) => {
                    sheet_info.totals.entry(last.0).or_default().push(first.1..=last.1);
                }
                Found::NoCalculation => formulas.in_doubt = true,
            }
            Ok(true)
        })?;
        sheet_info.never_computed = formulas.never_computed();
        sheet_info.hidden.sort_unstable_by_key(|rows| rows.start);
        sheet_info.merges.sort_unstable();
        sheet_info.merges.dedup();
        Ok(sheet_info)
    }

    pub fn is_hidden(&self, row: u32) -> bool {
        let later = self.hidden.partition_point(|rows| rows.start <= row);
        self.hidden[..later].last().is_some_and(|rows| rows.contains(&row))
    }

    /// The totals of a small table may stand beside a case of another.
    pub fn holds_only_totals(&self, row: u32, cells: &[Cell]) -> bool {
        self.totals.get(&row).is_some_and(|tables| {
            let is_total = |column| tables.iter().any(|columns| columns.contains(&column));
            (0..).zip(cells).all(|(column, cell)| cell.is_blank() || is_total(column))
        })
    }

    pub fn cell(&self, at: Position, value: Value) -> Cell {
        if self.never_computed.binary_search(&at).is_ok() {
            return Cell::never_computed();
        }
        value.cell(self.mixed_units.contains(&at.1))
    }
}

/// Programs that write workbooks without computing them leave each result out, or put 0 or an empty
/// text in its place. Those are real results too, so they are doubted only where the workbook shows
/// no sign of a calculation, and no formula in their column has any other result.
#[derive(Default)]
struct Formulas {
    without_result: Vec<Position>,
    zero_or_empty: Vec<Position>,
    columns_with_results: HashSet<u32>,
    in_doubt: bool,
}

impl Formulas {
    fn see(&mut self, at: Position, result: &Value) {
        match result {
            Value::Missing => self.without_result.push(at),
            Value::Number(0.0, _) | Value::Text("") => self.zero_or_empty.push(at),
            _ => self.columns_with_results.extend([at.1]),
        }
    }

    fn never_computed(self) -> Vec<Position> {
        let doubted = |at: &Position| self.in_doubt && !self.columns_with_results.contains(&at.1);
        let mut positions = self.without_result;
        positions.extend(self.zero_or_empty.into_iter().filter(doubted));
        positions.sort_unstable();
        positions
    }
}
