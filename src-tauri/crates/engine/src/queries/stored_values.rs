//! A field's stored values, each with the row of the upload that its case came from.

use crate::store::lineage::WITH_NEAR;
use crate::store::prelude::*;

#[derive(sqlx::FromRow)]
pub struct StoredValue {
    pub id: i64,
    pub status: Status,
    pub reference: Option<String>,
    pub value: Json,
    /// What the same value has been converted to elsewhere in its case.
    pub converted: Option<Json>,
    pub upload_id: Option<i64>,
    pub cells: Option<Json>,
}

impl View {
    /// For those of these tries that have the field. The caller has found them in a list.
    pub async fn stored_values(&mut self, ids: &[i64], field: &str) -> Result<Vec<StoredValue>> {
        let sql = concatcp!(
            "SELECT tries.id, tries.status, it.reference, r.upload_id, r.cells, field(data, ?2) AS value, (",
            WITH_NEAR,
            "SELECT nullif(field(e.after -> 'data', ?2), 'null') FROM near CROSS JOIN events e ON e.item_id = near.id
                 WHERE +action = 'converted' AND field(e.before -> 'data', ?2) = field(tries.data, ?2)
                   AND field(e.after -> 'data', ?2) <> field(tries.data, ?2)) AS converted
             FROM json_each(?1) wanted CROSS JOIN tries ON tries.id = wanted.value
             CROSS JOIN items it ON it.id = tries.item_id CROSS JOIN items first ON first.id = it.case_id
             LEFT JOIN upload_rows r ON (r.upload_id, r.line) = (first.upload_id, first.upload_line)
             WHERE field(data, ?2) <> 'null'"
        );
        self.rows(sql, (Json::of(ids), field)).await
    }

    /// How such an upload was read, even if it went to a queue that the caller may not see.
    pub async fn upload_reading(&mut self, upload_id: i64) -> Result<Json> {
        self.value("SELECT reading FROM uploads WHERE id = ?", [upload_id]).await
    }
}
