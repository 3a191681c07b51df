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
    /// The accounts that a failure can be assigned to.
    pub async fn reviewers(&mut self) -> Result<Reviewers> {
        let sql = "SELECT id, name FROM accounts
                   WHERE revoked IS NULL AND role <> 'viewer' ORDER BY name_folded";
        Ok(Reviewers { reviewers: self.rows(sql, ()).await? })
    }
}
