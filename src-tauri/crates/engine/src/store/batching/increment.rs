//! A change to a row of running counts. Those to one row are added up before they are written.

use std::collections::BTreeMap;

use crate::store::batching::write::{Cell, Shape};
use crate::store::connection::Sql;

/// How a column takes a new value in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fold {
    Sum,
    Min,
    Max,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CounterTable {
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub values: &'static [(&'static str, Fold)],
}

pub(crate) struct Increment {
    pub table: &'static CounterTable,
    pub key: Vec<Cell<'static>>,
    pub values: Vec<i64>,
}

pub(super) fn push_merged(script: &mut Sql, increments: Vec<Increment>) {
    let mut tables = BTreeMap::<_, (&CounterTable, BTreeMap<_, Vec<i64>>)>::new();
    for Increment { table, key, values } in increments {
        let (_, rows) = tables.entry(table.name).or_insert((table, BTreeMap::new()));
        let fold_in = |totals: &mut Vec<i64>| {
            for ((total, value), (_, fold)) in totals.iter_mut().zip(&values).zip(table.values) {
                *total = match fold {
                    Fold::Sum => *total + value,
                    Fold::Min => *value.min(total),
                    Fold::Max => *value.max(total),
                };
            }
        };
        rows.entry(key).and_modify(fold_in).or_insert(values);
    }
    for (table, rows) in tables.into_values() {
        let rows = rows.into_iter().filter(|(_, values)| values.iter().any(|value| *value != 0));
        let rows = rows.map(|(key, values)| {
            key.into_iter().chain(values.into_iter().map(Cell::Integer)).collect()
        });
        push_upsert(script, table, &Vec::from_iter(rows));
    }
}

fn push_upsert(script: &mut Sql, table: &CounterTable, rows: &[Vec<Cell>]) {
    if rows.is_empty() {
        return;
    }
    let columns = table.keys.iter().copied().chain(table.values.iter().map(|(name, _)| *name));
    Shape { table: table.name, keys: 0, columns: columns.collect() }.push_statement(script, rows);
    let mut updates = script.push(" WHERE 1 ON CONFLICT DO UPDATE SET ").separated(", ");
    for (name, fold) in table.values {
        match fold {
            Fold::Sum => updates.push(format_args!("{name} = {name} + excluded.{name}")),
            Fold::Min => updates.push(format_args!("{name} = min({name}, excluded.{name})")),
            Fold::Max => updates.push(format_args!("{name} = max({name}, excluded.{name})")),
        };
    }
    script.push(";");
}
