//! Adding up a file's amounts, by currency, to check against the sender's figures.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{FieldKind, FieldList, names_a_currency, same_name};
use worktray_sheets::Row;
use worktray_sheets::numbers::DecimalMark;

use super::amounts::{Amount, currency_of};
use super::columns::Column;
use super::convert::{ColumnStats, currency_code, is_placeholder};
use super::options::ColumnRole;
use super::plan::Plan;

/// A column with more values holds no currencies.
const CURRENCIES: usize = 200;

/// The sum of a column in one currency. Each figure is an exact decimal.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct ColumnSum {
    /// By its name.
    pub column: String,
    pub currency: Option<String>,
    /// Over all the file's cases, the rejected ones too.
    pub sum: String,
    /// Over those that would be added or resubmitted.
    pub added: String,
    /// How many cells are not in it, as they are no numbers.
    pub unread: u32,
    /// What the file's own totals line says, if the column has one currency.
    pub stated: Option<StatedSum>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct StatedSum {
    pub line: u32,
    pub sum: String,
    pub agrees: bool,
}

#[derive(Default)]
struct Sum {
    all: Amount,
    added: Amount,
    unread: u32,
}

type ByCurrency = IndexMap<Option<String>, Sum>;

pub(crate) struct Sums<'a> {
    plan: &'a Plan,
    currency: Option<&'a Column>,
    /// Each column of amounts, with its decimal mark and its sums.
    columns: Vec<(&'a Column, usize, ByCurrency)>,
}

impl<'a> Sums<'a> {
    pub fn new(plan: &'a Plan, queue: &FieldList) -> Self {
        let columns = || plan.table.layout.columns.iter().zip(&plan.seen);
        let is_named = |name: &Option<String>, column: &Column| {
            name.iter().any(|it| same_name(it, &column.name))
        };
        let may_be_amount = |(column, seen): &(&Column, &ColumnStats)| {
            column.role == ColumnRole::Data
                && seen.is_of_numbers()
                && !seen.has_codes
                && !column.is_named_as_code()
                && column
                    .kind
                    .is_none_or(|kind| matches!(kind, FieldKind::Number | FieldKind::Integer))
        };
        let is_sure = |it @ (column, seen): &(&Column, &ColumnStats)| {
            is_named(&queue.amount, column) && column.holds_numbers()
                || may_be_amount(it) && (column.is_named_as_amount() || seen.currency.is_some())
        };
        // Rates and hours have two decimals too.
        let has_sure = columns().any(|it| is_sure(&it));
        let is_amount = |it: &_| is_sure(it) || !has_sure && may_be_amount(it) && it.1.has_cents;
        let amounts = columns().filter(is_amount).filter_map(|(column, seen)| {
            let mark =
                column.decimal_mark.or((!seen.numbers.matters()).then_some(DecimalMark::Point))?;
            Some((column, mark as usize, IndexMap::new()))
        });
        let texts = || columns().filter(|(_, seen)| !seen.is_of_numbers());
        let currency = texts()
            .find(|(it, _)| is_named(&queue.currency, it))
            .or_else(|| texts().find(|(it, _)| names_a_currency(&it.name)))
            .or_else(|| texts().find(|(_, seen)| seen.is_of_currencies()));
        Self { plan, currency: currency.map(|(column, _)| column), columns: amounts.collect() }
    }

    pub fn add(&mut self, row: &Row, is_added: bool) {
        let stated = self
            .currency
            .map(|column| column.cell_in(row).text().trim())
            .filter(|it| !it.is_empty());
        for (column, mark, sums) in self.columns.iter_mut().filter(|it| it.2.len() <= CURRENCIES) {
            let cell = column.cell_in(row);
            if cell.is_blank() || is_placeholder(cell.text()) {
                continue;
            }
            let currency = currency_of(cell).or(stated.map(str::to_uppercase)).map(currency_code);
            let sum = sums.entry(currency).or_default();
            match Amount::of(cell)[*mark] {
                Some(amount) => {
                    (sum.all, sum.added) = (sum.all + amount, sum.added + amount.only_if(is_added))
                }
                None => sum.unread += 1,
            }
        }
    }

    pub fn finish(self) -> Vec<ColumnSum> {
        let columns = self.columns.iter().filter(|it| it.2.len() <= CURRENCIES);
        let sums = columns.flat_map(|(column, mark, sums)| {
            let totals = self.plan.sorted.totals.as_ref().filter(|_| sums.len() == 1);
            sums.iter().map(move |(currency, sum)| ColumnSum {
                column: column.name.clone(),
                currency: currency.clone(),
                sum: sum.all.to_string(),
                added: sum.added.to_string(),
                unread: sum.unread,
                stated: totals.and_then(|(line, amounts)| {
                    let stated = amounts.get(&column.index)?[*mark]?;
                    Some(StatedSum {
                        line: *line,
                        sum: stated.to_string(),
                        agrees: stated.is_close_to(sum.all),
                    })
                }),
            })
        });
        sums.collect()
    }
}
