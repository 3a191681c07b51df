//! Whether a line holds the sums of the rows above it.

use crate::upload::amounts::{Amount, Readings};

/// Sums reach back to the top of the table, or to one of this many sums before them.
const SUMS_REMEMBERED: usize = 256;

/// A column's rows so far, under one decimal mark.
#[derive(Default, Clone, Copy)]
struct Running {
    /// A sum may or may not take in the lines that are in doubt, such as hidden ones.
    cases: Amount,
    all: Amount,
    terms: u32,
    /// Numbers that only the other mark can read.
    misread: u32,
}

type Columns = Vec<[Running; 2]>;

#[derive(Default)]
pub(super) struct Subtotals {
    now: Columns,
    /// Each line after which a sum may begin, and the columns as they stood there.
    starts: Vec<(u32, Columns)>,
}

/// The columns in which a line adds up the rows above it.
#[derive(Default)]
pub(super) struct Sums {
    pub columns: Vec<usize>,
    pub largest: Amount,
    /// The most amounts other than zero that one of them is made of.
    pub terms: u32,
    pub after_line: u32,
    pub counts_doubted: bool,
}

impl Subtotals {
    pub fn add(&mut self, amounts: &[Readings], is_doubted: bool) {
        if self.now.is_empty() {
            self.now.resize(amounts.len(), Default::default());
            self.starts.push((0, self.now.clone()));
        }
        for (column, readings) in self.now.iter_mut().zip(amounts).filter(|it| *it.1 != [None; 2]) {
            for (running, amount) in column.iter_mut().zip(readings) {
                running.misread += u32::from(amount.is_none());
                let Some(amount) = amount.filter(|amount| !amount.is_zero()) else { continue };
                running.terms += 1;
                running.all = running.all + amount;
                if !is_doubted {
                    running.cases = running.cases + amount;
                }
            }
        }
    }

    /// Of the rows since whichever start fits in the most columns, and among those has the most rows.
    pub fn sums_in(&self, amounts: &[Readings], may_be_sum: impl Fn(usize) -> bool) -> Sums {
        let sums = self.starts.iter().rev().map(|(line, then)| {
            let mut sums = Sums { after_line: *line, ..Sums::default() };
            for column in (0..amounts.len()).filter(|column| may_be_sum(*column)) {
                let under_mark = |mark: usize| {
                    let (then, now, amount) =
                        (&then[column][mark], &self.now[column][mark], amounts[column][mark]?);
                    let of_cases = (then.cases + amount).is_close_to(now.cases);
                    let adds_up = of_cases || (then.all + amount).is_close_to(now.all);
                    (adds_up && then.misread == now.misread).then_some((
                        amount,
                        now.terms - then.terms,
                        of_cases,
                    ))
                };
                if let Some((amount, terms, of_cases)) = under_mark(0).or_else(|| under_mark(1)) {
                    sums.columns.push(column);
                    (sums.largest, sums.terms) =
                        (sums.largest.larger(amount), sums.terms.max(terms));
                    sums.counts_doubted |= !of_cases;
                }
            }
            sums
        });
        // Zero is the sum of any empty column, so it proves nothing.
        sums.filter(|sums| sums.terms > 0)
            .max_by_key(|sums| (sums.columns.len(), sums.terms))
            .unwrap_or_default()
    }

    /// A later sum begins after this line, or takes in all of its rows.
    pub fn close(&mut self, line: u32, sums: &Sums) {
        if self.now.is_empty() {
            return;
        }
        self.starts.retain(|(start, _)| sums.columns.is_empty() || *start <= sums.after_line);
        if self.starts.len() > SUMS_REMEMBERED {
            self.starts.remove(1);
        }
        self.starts.push((line, self.now.clone()));
    }
}
