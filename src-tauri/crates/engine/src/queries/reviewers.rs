//! Who a failure can be assigned to.

use crate::store::prelude::*;

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Reviewer {
    pub id: i64,
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Reviewers {
    pub reviewers: Vec<Reviewer>,
}

impl View {
    /// The accounts that a failure in one of the caller's queues can be assigned to.
    pub async fn reviewers(&mut self) -> Result<Reviewers> {
        let sql = "SELECT id, name FROM accounts WHERE revoked IS NULL AND role <> 'viewer'
                   AND (?1 IS NULL OR queue_ids IS NULL OR EXISTS (
                       SELECT 1 FROM json_each(queue_ids) WHERE value IN (SELECT value FROM json_each(?1))))
                   ORDER BY name_folded";
        Ok(Reviewers { reviewers: self.rows(sql, [self.actor.queue_list()]).await? })
    }
}
