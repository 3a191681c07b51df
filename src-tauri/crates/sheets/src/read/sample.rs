//! Amending every row by what the first ones show.

use super::Visit;
use crate::{Result, Row};

const ROWS_SAMPLED: usize = 60;

pub(super) fn amended<T>(
    read: impl FnOnce(Visit) -> Result<()>,
    decide: impl Fn(&[Row]) -> Option<T>,
    amend: impl Fn(&mut Row, &mut T),
    visit: Visit,
) -> Result<()> {
    let mut pass = |mut row: Row, decided: &mut Option<T>| {
        if let Some(decided) = decided {
            amend(&mut row, decided);
        }
        visit(row)
    };
    let (mut held, mut decided) = (Some(Vec::new()), None);
    let read = read(&mut |row| {
        let Some(rows) = &mut held else { return pass(row, &mut decided) };
        rows.extend(Some(row).filter(Row::counts));
        if rows.len() < ROWS_SAMPLED {
            return Ok(true);
        }
        decided = decide(rows);
        pass_all(held.take().unwrap_or_default(), &mut |row| pass(row, &mut decided))
    });
    let rows = held.unwrap_or_default();
    let mut decided = decide(&rows);
    if pass_all(rows, &mut |row| pass(row, &mut decided))? { read } else { Ok(()) }
}

fn pass_all(rows: Vec<Row>, visit: Visit) -> Result<bool> {
    for row in rows {
        if !visit(row)? {
            return Ok(false);
        }
    }
    Ok(true)
}
