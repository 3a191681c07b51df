//! One action on many items, each of which may be refused alone.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Code, Error, Item, Result, Tx, limits};

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ids {
    pub ids: Vec<i64>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Changed {
    /// How many of the items named were changed.
    pub changed: usize,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Skipped {
    pub id: i64,
    pub code: Code,
    pub reason: String,
}

impl Tx {
    pub(crate) async fn each_item(
        &mut self,
        ids: Vec<i64>,
        mut action: impl AsyncFnMut(&mut Tx, Item) -> Result<()>,
    ) -> Result<Changed> {
        limits::check_bulk("ids", ids.len())?;
        let mut outcome = Changed::default();
        for id in IndexSet::<i64>::from_iter(ids) {
            let step = async |tx: &mut Tx| {
                let item = tx.item(id).await?;
                action(tx, item).await
            };
            match self.attempt(step).await? {
                Ok(()) => outcome.changed += 1,
                Err(Error { code, message, .. }) => {
                    outcome.skipped.push(Skipped { id, code, reason: message });
                }
            }
        }
        Ok(outcome)
    }
}
