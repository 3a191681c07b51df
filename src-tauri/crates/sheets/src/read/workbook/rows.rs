//! Gathers a sheet's cells into rows.
//!
//! A merged cell gives its value to each row that it spans, but only in its first column, so that a
//! title across the sheet stays one cell. A row that holds nothing of its own is no row: a case
//! whose cells are all two rows high is one case.

use super::sheet_info::SheetInfo;
use super::{Area, Position};
use crate::read::Visit;
use crate::read::budget::{ByteBudget, MAX_ROW_BYTES, too_long, too_many_columns};
use crate::{Cell, Error, MAX_COLUMNS, Result, Row};

pub(super) struct Rows<'a> {
    sheet_info: &'a SheetInfo,
    budget: ByteBudget,
    visit: Visit<'a>,
    row: u32,
    cells: Vec<Cell>,
    text_bytes: usize,
    merges_ahead: &'a [Area],
    /// The merges that reach this row, with the values that they show.
    merges: Vec<(Area, Cell)>,
}

impl<'a> Rows<'a> {
    pub fn new(sheet_info: &'a SheetInfo, budget: ByteBudget, visit: Visit<'a>) -> Self {
        let (cells, merges, merges_ahead) = (Vec::new(), Vec::new(), &sheet_info.merges[..]);
        Self { sheet_info, budget, visit, row: 0, cells, text_bytes: 0, merges_ahead, merges }
    }

    /// Says whether more rows are wanted.
    pub fn put(&mut self, (row, column): Position, cell: Cell) -> Result<bool> {
        if cell.text().is_empty() {
            return Ok(true);
        }
        if row < self.row || row == u32::MAX {
            return Err(Error::damaged("its rows are out of order"));
        }
        if row > self.row && !self.flush()? {
            return Ok(false);
        }
        self.row = row;
        if column as usize >= MAX_COLUMNS {
            return Err(too_many_columns(row + 1));
        }
        self.set(column, cell).map(|()| true)
    }

    fn set(&mut self, column: u32, cell: Cell) -> Result<()> {
        self.text_bytes += cell.text().len();
        if self.text_bytes > MAX_ROW_BYTES {
            return Err(too_long(self.row + 1));
        }
        let column = column as usize;
        self.cells.resize(self.cells.len().max(column + 1), Cell::BLANK);
        self.cells[column] = cell;
        Ok(())
    }

    pub fn flush(&mut self) -> Result<bool> {
        self.clear_what_merges_cover()?;
        let has_own_value = self.cells.iter().any(|cell| !cell.is_blank());
        let merged = if has_own_value { self.repeat_merged_values()? } else { Vec::new() };
        let mut row = Row::new(self.row + 1, std::mem::take(&mut self.cells));
        row.merged_from_above = merged;
        row.hidden = self.sheet_info.is_hidden(self.row);
        row.declared_total = self.sheet_info.holds_only_totals(self.row, &row.cells);
        self.budget.spend_on(&row)?;
        self.text_bytes = 0;
        if has_own_value { (self.visit)(row) } else { Ok(true) }
    }

    /// A covered cell may still hold a value, which nobody can see.
    fn clear_what_merges_cover(&mut self) -> Result<()> {
        let row = self.row;
        self.merges.retain(|(area, _)| area.last.0 >= row);
        let begun = self.merges_ahead.partition_point(|area| area.first.0 <= row);
        let (begun, ahead) = self.merges_ahead.split_at(begun);
        self.merges_ahead = ahead;
        let in_reach = |area: &&Area| area.last.0 >= row && (area.first.1 as usize) < MAX_COLUMNS;
        for area in begun.iter().filter(in_reach) {
            let shown = self.cells.get(area.first.1 as usize).filter(|_| area.first.0 == row);
            self.budget.spend(shown.map_or(0, |cell| cell.text().len()))?;
            self.merges.push((*area, shown.cloned().unwrap_or(Cell::BLANK)));
            if self.merges.len() > MAX_COLUMNS {
                return Err(Error::damaged("its merged cells overlap"));
            }
        }
        for (area, _) in &self.merges {
            let first = area.first.1 as usize + usize::from(area.first.0 == row);
            let end = self.cells.len().min((area.last.1 as usize).saturating_add(1));
            let covered = self.cells.get_mut(first..end).unwrap_or_default();
            covered.fill(Cell::BLANK);
            self.budget.spend(1 + covered.len())?;
        }
        Ok(())
    }

    /// Gives their columns.
    fn repeat_merged_values(&mut self) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for index in 0..self.merges.len() {
            let (area, shown) = &self.merges[index];
            if area.first.0 < self.row && !shown.is_blank() {
                columns.push(area.first.1 as usize);
                self.set(area.first.1, shown.clone())?;
            }
        }
        Ok(columns)
    }
}
