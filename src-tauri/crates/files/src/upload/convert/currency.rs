//! The currency that a compared amount is written with. The number cannot hold it, so the item's
//! currency field does, and sums keep currencies apart.

use worktray_engine::{Problem, is_currency_code, same_name};
use worktray_sheets::Row;

use super::values::problem_with;
use crate::upload::amounts::currency_of;
use crate::upload::columns::Column;

/// The currencies that each sign is used for.
const SIGNS: [(&str, &str); 7] = [
    ("€", "EUR"),
    ("£", "GBP"),
    ("₹", "INR"),
    ("₽", "RUB"),
    ("₺", "TRY"),
    ("¥", "JPY CNY"),
    ("$", "USD AUD BRL CAD HKD MXN NZD SGD TWD"),
];

fn codes(written: &str) -> Vec<&str> {
    let known = SIGNS.iter().find(|(sign, _)| *sign == written);
    known.map_or(written, |(_, codes)| codes).split(' ').collect()
}

/// `€` is EUR, and `$` stays as it is.
pub(crate) fn currency_code(written: String) -> String {
    if let [only] = codes(&written)[..] { only.into() } else { written }
}

pub(super) struct Currencies<'a> {
    pub field: &'a str,
    /// The file's own column for that field.
    stated: Option<&'a Column>,
    amounts: Vec<&'a Column>,
}

impl<'a> Currencies<'a> {
    pub fn new(columns: &'a [Column], field: &'a str) -> Self {
        let stated = columns.iter().find(|it| it.is_data() && same_name(&it.name, field));
        let is_amount =
            |it: &&Column| it.compared.is_some() && it.holds_numbers() && it.currency.is_some();
        Self { field, stated, amounts: columns.iter().filter(is_amount).collect() }
    }

    /// The value to add as the field, unless the file has a column for it. A row must not contradict itself.
    pub fn to_add(&self, row: &Row) -> Result<Option<String>, Problem> {
        let mut currency =
            self.stated.map(|column| column.cell_in(row).text().trim().to_uppercase());
        for column in &self.amounts {
            let Some(written) = currency_of(column.cell_in(row)) else { continue };
            let meant = codes(&written);
            let known = currency.get_or_insert_with(|| currency_code(written.clone()));
            // Words such as Euro are taken on trust.
            let can_tell =
                known.is_empty() || codes(known).iter().all(|code| is_currency_code(code));
            if can_tell && !codes(known).iter().any(|code| meant.contains(code)) {
                let stated = if known.is_empty() { "empty" } else { known };
                let cause = format!("is in {written}, but the row's {} is {stated}", self.field);
                return Err(problem_with(row, column, &cause));
            }
        }
        Ok(currency.filter(|_| self.stated.is_none()))
    }
}
