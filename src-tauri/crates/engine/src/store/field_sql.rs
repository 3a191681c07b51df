//! Fields and conditions in SQL, on a row that has the column `data`.
//!
//! Values travel as JSON text, and are compared by a collation for each scale. SQLite's own
//! comparison would round them to floats, and knows case only in ASCII.

use crate::base::fields::FieldKind;
use crate::base::prelude::*;
use crate::base::value;
use crate::model::condition::{Condition, Op, Operand};
use crate::store::connection::{Sql, collation};

/// A field that a request names.
#[derive(Debug, Clone)]
pub(crate) struct NamedField {
    /// As the items most likely spell it, which is the quickest to find.
    pub name: String,
    /// None unless a schema gives it one type.
    pub kind: Option<FieldKind>,
}

/// The field's JSON text, which is `null` if the item lacks it.
pub(crate) fn push_value(sql: &mut Sql, NamedField { name, .. }: &NamedField) {
    let quoted = text_of(name);
    sql.push("coalesce(data -> ").push_bind(format!("$.{quoted}"));
    sql.push(", iif(data REGEXP ").push_bind(format!("(?i){}:", regex::escape(&quoted)));
    sql.push(", (SELECT data -> fullkey FROM json_each(data) other WHERE other.key REGEXP ");
    sql.push_bind(format!("(?i)^{}$", regex::escape(name))).push("), NULL), 'null')");
}

/// Adds `AND` and the condition.
pub(crate) fn push_condition(
    sql: &mut Sql,
    condition: &Condition,
    field: &NamedField,
) -> Result<()> {
    let Operand { scale, first, last } = condition.operand(field.kind)?;
    let compared = |sql: &mut Sql, test: &str, operand: &Json| {
        sql.push(" AND ");
        push_value(sql, field);
        sql.push(format_args!(" COLLATE {} {test} ", collation(scale))).push_bind(operand);
    };
    match condition.op {
        Op::Equals | Op::Empty if first == last => compared(sql, "=", &first),
        Op::NotEquals if first == last => compared(sql, "<>", &first),
        Op::Equals | Op::Empty | Op::NotEquals => {
            compared(
                sql,
                if condition.op == Op::NotEquals { "NOT BETWEEN" } else { "BETWEEN" },
                &first,
            );
            sql.push(" AND ").push_bind(last);
        }
        Op::More => compared(sql, ">", &last),
        Op::AtLeast => compared(sql, ">=", &first),
        Op::Less | Op::AtMost => {
            let (test, operand) =
                if condition.op == Op::Less { ("<", first) } else { ("<=", last) };
            compared(sql, test, &operand);
            compared(sql, ">", &Json::of(&()));
        }
        Op::Contains => {
            let part = text_of(&value::plain(first.text()).unwrap_or_default());
            let part = regex::escape(&part[1..part.len() - 1]);
            sql.push(" AND coalesce(nullif(");
            push_value(sql, field);
            // Escapes are passed over whole, so that the n of a line break is no match.
            sql.push(", 'null'), '') REGEXP ")
                .push_bind(format!(r"^(?:[^\\]|\\u....|\\[^u])*(?i:{part})"));
        }
    }
    Ok(())
}

/// A condition whose value suits its field.
pub(crate) struct FieldTest(Condition, NamedField);

impl FieldTest {
    pub fn new(condition: Condition, field: NamedField) -> Result<Self> {
        condition.operand(field.kind)?;
        Ok(Self(condition, field))
    }

    /// Adds `AND` and the condition.
    pub fn push(&self, sql: &mut Sql) {
        push_condition(sql, &self.0, &self.1).expect("the operand was checked");
    }
}
