//! Rows with a code of their own. Nearly all are cases, but a totals line or a footer may have a
//! date or a count where the code belongs.

use worktray_sheets::Cell;

use super::words::{has_totals_word, is_built_like, is_only_a_label};
use super::{Amount, Classification, ColumnRole, Line, Readings, RowClassifier, SkipReason};
use crate::upload::digest::date_parts;

impl RowClassifier<'_> {
    /// Whether a column holds something that the row above does not have, and that `counts`.
    pub(super) fn has_own_code(
        &self,
        line: &Line,
        counts: impl Fn(&Cell, Option<&Cell>) -> bool,
    ) -> bool {
        for (place, (column, profile)) in self.columns.iter().zip(&self.profile).enumerate() {
            let (cell, amount) = (column.cell_in(&line.row), &line.amounts[place]);
            if !profile.digits || cell.is_blank() || matches!(cell, Cell::Broken { .. }) {
                continue;
            }
            let is_reference = column.role == ColumnRole::Reference;
            if !Self::fits(profile, cell) {
                // With words in place of its code, a date beside them makes it no case.
                if is_reference || place == 0 {
                    return false;
                }
                continue;
            }
            let is_code = is_reference
                || *amount == [None; 2] && !profile.numbers
                || place == 0 && !column.holds_numbers() && self.counts_on(place, amount);
            let above = self.cell_above(column);
            if is_code && above != Some(cell) && counts(cell, above) {
                return true;
            }
        }
        false
    }

    /// As 3 follows 2 in a column of row numbers.
    fn counts_on(&self, column: usize, amount: &Readings) -> bool {
        let above = self.last_case.as_ref().and_then(|above| above.amounts[column][0]);
        amount[0].zip(above).is_some_and(|(amount, above)| amount.follows(above))
    }

    /// It lacks its first cell, or a code, date or number.
    fn lacks_a_key(&self, line: &Line) -> bool {
        self.keys.iter().any(|place| self.columns[*place].cell_in(&line.row).is_blank())
    }

    pub(super) fn as_coded(&self, line: &Line, after_gap: bool) -> Classification {
        let (lacks_a_key, may_be_sum) =
            (self.lacks_a_key(line), self.subtotals.may_add_up_to(&line.amounts));
        if !after_gap && !lacks_a_key && !may_be_sum {
            return Classification::CASE;
        }
        let case = match after_gap && line.row.filled().count() * 2 <= self.width {
            true => Classification::at_the_end(SkipReason::Lone),
            false => Classification::CASE,
        };
        // Such as the next invoice number.
        let is_sure = self.has_own_code(line, |cell, above| {
            above.is_none_or(|above| is_built_like(cell.text(), above.text()))
                && date_parts(cell.text().trim()).is_none()
                && !has_totals_word(cell.text())
        });
        if is_sure && !may_be_sum {
            return case;
        }
        let summed = self.summed(line);
        let features = self.features(line, &summed);
        let adds_up = summed.amounts(&line.amounts).any(|amount| !amount.is_zero());
        let (several, lacks) = (adds_up && summed.terms > 1, features.missing > 0);
        let texts = || line.row.filled().map(Cell::text);
        let labelled = texts().any(is_only_a_label);
        let skip = if is_sure {
            if !(several && lacks && labelled) {
                return case;
            }
            SkipReason::SumOrName
        } else if labelled && (lacks_a_key || lacks && is_only_a_label(line.first_text())) {
            match (several, adds_up) {
                (true, _) => SkipReason::Sum,
                (_, true) => SkipReason::PerhapsSum,
                _ if line.has_amount() => SkipReason::WrongSum,
                _ => SkipReason::Lone,
            }
        } else if several
            && (features.lacks_its_name()
                || features.missing > 1
                || lacks && summed.amounts(&line.amounts).any(Amount::is_distinctive)
                || texts().any(has_totals_word))
        {
            SkipReason::SumOrName
        } else if several && lacks_a_key && summed.is_from_the_top() {
            return Classification {
                is_total: true,
                ..Classification::at_the_end(SkipReason::SumOrName)
            };
        } else if self.follows_the_total(line, &features) {
            return Classification::anywhere(SkipReason::AfterTotal);
        } else {
            let is_odd = after_gap && features.foreign > 0
                || line.row.filled().count() == 1 && features.missing > 1;
            return if is_odd { Classification::at_the_end(SkipReason::Lone) } else { case };
        };
        let is_total = skip.is_totals() && (!adds_up || summed.is_from_the_top());
        Classification { is_total, ..Classification::anywhere(skip) }
    }
}
