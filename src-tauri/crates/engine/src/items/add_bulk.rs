//! Adding many items with one request.

use crate::items::add::{self, Add};
use crate::store::prelude::*;
use crate::store::tables::requests::{self, Repeatable};

/// Thousands of items may be rejected in one reply.
const REJECTION_CHARS: usize = 600;

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BulkStrategy {
    #[default]
    Independent,
    AllOrNothing,
    /// Keeps the items before the first that is refused.
    StopAtFirstRejection,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct AddBulk {
    pub queue: String,
    /// Each as for `add`, without `queue`.
    pub items: Vec<Add>,
    pub strategy: Option<BulkStrategy>,
    pub request_id: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Added {
    pub added: usize,
    pub ids: Vec<i64>,
    pub rejected: Vec<Rejected>,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Rejected {
    /// Its place in `items`, from 0.
    pub index: usize,
    pub code: Code,
    pub message: String,
}

impl Tx {
    pub async fn add_bulk(&mut self, request: AddBulk) -> Result<Added> {
        limits::check_bulk("items", request.items.len())?;
        if request.items.iter().any(|item| item.queue.is_some() || item.request_id.is_some()) {
            return Err(Error::invalid(
                "items",
                "`queue` and `request_id` belong to the request, not its items.",
            ));
        }
        let repeatable = Repeatable::of(&request.request_id, "add_bulk", &request)?;
        if let Some(added) = requests::first_answer(self, &repeatable).await? {
            return Ok(added);
        }
        queues::named(self, &request.queue).await?.must_be_ordinary()?;
        let strategy = request.strategy.unwrap_or_default();
        let mut outcome = Added::default();
        let add_all = async |tx: &mut Tx| {
            for (index, item) in request.items.into_iter().enumerate() {
                let item = Add { queue: Some(request.queue.clone()), ..item };
                match tx
                    .attempt(async |tx| add::as_requested(tx, item, add::own_origin(tx)).await)
                    .await?
                {
                    Ok((_, item)) => outcome.ids.push(item.id),
                    Err(Error { code, message, .. }) => {
                        let message = text::shortened(&message, REJECTION_CHARS);
                        outcome.rejected.push(Rejected { index, code, message })
                    }
                }
                if strategy == BulkStrategy::StopAtFirstRejection && !outcome.rejected.is_empty() {
                    break;
                }
            }
            let refused = strategy == BulkStrategy::AllOrNothing && !outcome.rejected.is_empty();
            if refused { Err(Error::conflict("undone")) } else { Ok(()) }
        };
        if self.attempt(add_all).await?.is_err() {
            outcome.ids.clear();
        }
        outcome.added = outcome.ids.len();
        requests::remember(self, repeatable, &outcome, 0);
        Ok(outcome)
    }
}
