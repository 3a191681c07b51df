//! A field's stored values, each with the row of the upload that its case came from.

use crate::store::functions::push_field;
use crate::store::prelude::*;

#[derive(sqlx::FromRow)]
pub struct StoredValue {
    pub id: i64,
    pub status: Status,
    pub reference: Option<String>,
    pub value: Json,
    pub upload_id: Option<i64>,
    pub cells: Option<Json>,
}

impl View {
    /// For those of these tries that have the field. The caller has found them in a list.
    pub async fn stored_values(&mut self, ids: &[i64], field: &str) -> Result<Vec<StoredValue>> {
        let mut sql =
            Sql::new("SELECT * FROM (SELECT t.id, t.status, it.reference, r.upload_id, r.cells, ");
        push_field(&mut sql, field).push(" AS value FROM json_each(").push_bind(Json::of(ids));
        sql.push(
            ") wanted CROSS JOIN tries t ON t.id = wanted.value CROSS JOIN items it ON it.id = t.item_id
             CROSS JOIN items first ON first.id = it.case_id
             LEFT JOIN upload_rows r ON (r.upload_id, r.line) = (first.upload_id, first.upload_line)
             ) WHERE value <> 'null'",
        );
        Ok(sql.build_query_as().fetch_all(self.db().await?).await?)
    }

    /// How such an upload was read, even if it went to a queue that the caller may not see.
    pub async fn upload_reading(&mut self, upload_id: i64) -> Result<Json> {
        self.value("SELECT reading FROM uploads WHERE id = ?", [upload_id]).await
    }
}
