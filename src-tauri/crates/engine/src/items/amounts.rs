//! Keeping what a try was worth in the books, when its data is about to change or go.

use crate::queries::totals::Money;
use crate::store::functions::push_field;
use crate::store::prelude::*;

/// Copies the amount and currency to the backlog spans of these tries, as each span's queue names them.
pub(super) async fn keep(tx: &mut Tx, try_ids: &[i64]) -> Result<()> {
    let try_ids = Json::of(try_ids);
    let sql = "SELECT DISTINCT queue_id FROM json_each(?) CROSS JOIN backlog_spans ON try_id = value WHERE amount IS NULL";
    let queue_ids: Vec<i64> = tx.values(sql, [&try_ids]).await?;
    for queue_id in queue_ids {
        let queue = queues::with_id(tx, queue_id).await?;
        let Some(Money { amount, currency }) = Money::of(tx, &queue).await? else { continue };
        let mut sql = Sql::new(
            "UPDATE backlog_spans INDEXED BY backlog_spans_by_try SET (amount, currency) = (SELECT ",
        );
        push_field(&mut sql, &amount.name);
        push_field(sql.push(", "), &currency.name);
        sql.push(" FROM tries WHERE id = try_id) WHERE amount IS NULL AND queue_id = ")
            .push_bind(queue_id);
        sql.push(" AND try_id IN (SELECT value FROM json_each(").push_bind(&try_ids).push("))");
        sql.build().execute(tx.db().await?).await?;
    }
    Ok(())
}
