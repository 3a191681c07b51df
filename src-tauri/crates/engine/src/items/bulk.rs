//! One action on many items, each of which may be refused alone.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::items::seen;

use crate::store::prelude::*;
use crate::store::steps::Budget;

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
    /// The field of the request that it was skipped over, such as `stop`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub field: Option<String>,
}

/// The tries that an action is for, each with the version that its person saw, if that was given.
pub(super) struct Chosen(pub IndexMap<i64, Option<i64>>);

impl Chosen {
    pub fn of(ids: Vec<i64>, versions: Option<Vec<i64>>) -> Result<Self> {
        limits::check_bulk("ids", ids.len())?;
        if versions.as_ref().is_some_and(|versions| versions.len() != ids.len()) {
            return Err(Error::invalid("versions", "Give one version for each id."));
        }
        let mut versions = versions.into_iter().flatten();
        Ok(Self(ids.into_iter().map(|id| (id, versions.next())).collect()))
    }
}

/// A bulk action between two of its commits.
struct BulkRun<A> {
    action: A,
    ids: VecDeque<(i64, Option<i64>)>,
}

impl<A: AsyncFnMut(&mut Tx, Item) -> Result<()>> BulkRun<A> {
    async fn go_on(mut self, tx: &mut Tx, budget: Budget) -> Result<(Self, Changed)> {
        let mut outcome = Changed::default();
        while let Some((id, version)) = self.ids.pop_front() {
            let act = async |tx: &mut Tx| {
                let item = items::get(tx, id).await?;
                if let Some(version) = version {
                    seen::must_be_unchanged(tx, &item, version).await?;
                }
                (self.action)(tx, item).await
            };
            match tx.attempt(act).await? {
                Ok(()) => outcome.changed += 1,
                Err(Error { code, message, field }) => {
                    outcome.skipped.push(Skipped { id, code, reason: message, field });
                }
            }
            if budget.is_spent() {
                break;
            }
        }
        Ok((self, outcome))
    }
}

/// Each item is changed whole or not at all. If the work stops midway, the rest count as skipped.
pub(super) async fn each_item(
    engine: &Engine,
    actor: &Actor,
    Chosen(ids): Chosen,
    action: impl AsyncFnMut(&mut Tx, Item) -> Result<()> + Send + 'static,
) -> Result<Changed> {
    let all = BulkRun { action, ids: ids.clone().into_iter().collect() };
    let first = engine.write(actor, async |tx| all.go_on(tx, Budget::brief()).await);
    let (mut rest, mut outcome) = first.await?;
    while !rest.ids.is_empty() {
        let reached = ids.len() - rest.ids.len();
        match engine.step(actor, async |tx, budget| rest.go_on(tx, budget).await).await {
            Ok((still, Changed { changed, skipped })) => {
                rest = still;
                outcome.changed += changed;
                outcome.skipped.extend(skipped);
            }
            Err(Error { code, message, .. }) => {
                let unreached =
                    |id: &i64| Skipped { id: *id, code, reason: message.clone(), field: None };
                outcome.skipped.extend(ids[reached..].keys().map(unreached));
                break;
            }
        }
    }
    Ok(outcome)
}
