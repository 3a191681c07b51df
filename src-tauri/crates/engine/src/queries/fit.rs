//! How waiting items would fare under another schema.

use futures_util::TryStreamExt;

use crate::base::schema::Schema;
use crate::store::prelude::*;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FitQuery {
    pub queue: String,
    pub schema: Json,
}

#[derive(Debug, Default, PartialEq, Serialize, TS, JsonSchema)]
pub struct Fit {
    pub waiting: i64,
    pub not_fitting: i64,
    /// Why the first of them does not fit.
    pub example: Option<String>,
}

impl View {
    /// How the waiting items would fare under a schema that has not been saved yet.
    pub async fn schema_fit(&mut self, query: FitQuery) -> Result<Fit> {
        let queue = queues::named(self, &query.queue).await?;
        let schema = Schema::compile(&query.schema)?;
        let sql = "SELECT data FROM tries WHERE queue_id = ? AND status = 'new'";
        let mut waiting = sqlx::query_scalar::<_, Json>(sql).bind(queue.id).fetch(self.db().await?);
        let mut fit = Fit::default();
        while let Some(data) = waiting.try_next().await? {
            fit.waiting += 1;
            if let Some(misfit) = schema.misfits(&data).into_iter().next() {
                fit.not_fitting += 1;
                fit.example.get_or_insert(misfit.message);
            }
        }
        Ok(fit)
    }
}
