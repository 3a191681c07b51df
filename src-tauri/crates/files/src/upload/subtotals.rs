//! Whether a row holds the sums of the rows above it.

use super::amounts::{Amount, Readings};

/// Sums reach back to the top of the table, or to one of this many sums before them.
const SUMS_REMEMBERED: usize = 256;

/// A column's rows so far, under one decimal mark.
#[derive(Default, Clone, Copy)]
struct Running {
    /// A spreadsheet's sum may or may not take in the rows that are hidden.
    shown: Amount,
    all: Amount,
    terms: u32,
    /// Numbers that only the other mark can read.
    misread: u32,
}

impl Running {
    fn is_made_of(&self, then: &Self, amount: Amount) -> bool {
        (then.shown + amount).is_close_to(self.shown) || (then.all + amount).is_close_to(self.all)
    }
}

type Columns = Vec<[Running; 2]>;

pub(super) struct Subtotals {
    now: Columns,
    /// As it stood wherever a sum may begin.
    starts: Vec<Columns>,
}

/// The columns in which a row adds up the rows above it.
#[derive(Default)]
pub(super) struct Summed {
    pub columns: Vec<usize>,
    /// The most amounts other than zero that one of its sums is made of.
    pub terms: u32,
    start: usize,
}

impl Summed {
    pub fn is_from_the_top(&self) -> bool {
        self.start == 0
    }

    /// Those of the row's amounts that are sums.
    pub fn amounts(&self, amounts: &[Readings]) -> impl Iterator<Item = Amount> {
        self.columns.iter().flat_map(|column| amounts[*column]).flatten()
    }
}

impl Subtotals {
    pub fn new(columns: usize) -> Self {
        let now = vec![Default::default(); columns];
        Self { starts: vec![now.clone()], now }
    }

    pub fn add(&mut self, amounts: &[Readings], hidden: bool) {
        for (column, readings) in self.now.iter_mut().zip(amounts).filter(|it| *it.1 != [None; 2]) {
            for (running, amount) in column.iter_mut().zip(readings) {
                running.misread += u32::from(amount.is_none());
                let Some(amount) = amount.filter(|amount| !amount.is_zero()) else { continue };
                running.terms += 1;
                running.all = running.all + amount;
                if !hidden {
                    running.shown = running.shown + amount;
                }
            }
        }
    }

    /// A quick test, for every row: whether it adds up several rows, since the top or the last sum.
    pub fn may_add_up_to(&self, amounts: &[Readings]) -> bool {
        let mut columns = amounts.iter().enumerate();
        columns.any(|(column, readings)| {
            let under_mark = |mark: usize| {
                let (Some(amount), now) = (readings[mark], &self.now[column][mark]) else {
                    return false;
                };
                let since = |start: usize| {
                    let then = &self.starts[start][column][mark];
                    now.terms > then.terms + 1 && now.is_made_of(then, amount)
                };
                since(0) || self.starts.len() > 1 && since(self.starts.len() - 1)
            };
            under_mark(0) || under_mark(1)
        })
    }

    /// The rows above whose sums it holds in the most columns, and among those the most rows.
    pub fn summed(&self, amounts: &[Readings], may_be_sum: impl Fn(usize) -> bool) -> Summed {
        let sums = self.starts.iter().enumerate().rev().map(|(start, then)| {
            let mut summed = Summed { start, ..Summed::default() };
            for column in (0..amounts.len()).filter(|column| may_be_sum(*column)) {
                let under_mark = |mark: usize| {
                    let (then, now, amount) =
                        (then[column][mark], self.now[column][mark], amounts[column][mark]?);
                    let adds_up = now.is_made_of(&then, amount);
                    (adds_up && then.misread == now.misread).then_some(now.terms - then.terms)
                };
                if let Some(terms) = under_mark(0).or(under_mark(1)) {
                    summed.columns.push(column);
                    summed.terms = summed.terms.max(terms);
                }
            }
            summed
        });
        sums.max_by_key(|summed| (summed.columns.len(), summed.terms)).unwrap_or_default()
    }

    /// A later sum begins after this one, or takes it in whole.
    pub fn close(&mut self, summed: &Summed) {
        if !summed.columns.is_empty() {
            self.starts.truncate(summed.start + 1);
        }
        if self.starts.len() > SUMS_REMEMBERED {
            self.starts.remove(1);
        }
        self.starts.push(self.now.clone());
    }
}
