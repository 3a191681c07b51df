//! Dealing with rows of the list of what a restore undid, singly or in bulk.

use std::collections::VecDeque;

use crate::items::bulk::Skipped;
use crate::items::replay;
use crate::model::case::Stop;
use crate::model::undone::{Resolution, UndoneKind, UndoneRow};
use crate::store::prelude::*;
use crate::store::steps::Budget;
use crate::store::tables::undone;
use crate::upkeep::restore::changes::{self, UndoneQuery};

/// Give either `ids` or `matching`.
#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Resolve {
    pub resolution: Resolution,
    /// Of rows of `restore_changes`.
    pub ids: Option<Vec<i64>>,
    /// Every open row that matches and has this choice. Its paging is ignored.
    pub matching: Option<UndoneQuery>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS, JsonSchema)]
pub struct Resolved {
    pub changed: u32,
    /// How many were refused, and the first thousand of them.
    pub refused: u32,
    pub skipped: Vec<Skipped>,
}

/// The work between two of its commits.
struct Run {
    resolution: Resolution,
    /// A row that was named is refused if it lacks the choice. One that only matches is passed over.
    is_named: bool,
    ids: VecDeque<i64>,
    outcome: Resolved,
}

impl Engine {
    /// Each row is dealt with whole or not at all, and only once. The earlier items of a case go first.
    pub async fn restore_resolve(&self, actor: &Actor, request: Resolve) -> Result<Resolved> {
        let Resolve { resolution, ids, matching } = request;
        let mut run = Run {
            resolution,
            is_named: ids.is_some(),
            ids: [].into(),
            outcome: Resolved::default(),
        };
        match (ids, matching) {
            (Some(mut ids), None) => {
                limits::check_bulk("ids", ids.len())?;
                ids.sort_unstable();
                ids.dedup();
                run.ids = ids.into();
                Ok(run.work_off(self, actor).await?.outcome)
            }
            (None, Some(query)) => {
                let (query, mut after) = (UndoneQuery { open: Some(true), ..query }, None);
                loop {
                    let mut view = self.read(actor).await?;
                    let places =
                        changes::matching(&mut view, &query, after, limits::PAGE_ITEMS).await?;
                    drop(view);
                    let Some(last) = places.last() else { return Ok(run.outcome) };
                    (after, run.ids) = (Some(*last), places.iter().map(|(_, id)| *id).collect());
                    run = run.work_off(self, actor).await?;
                }
            }
            _ => Err(Error::invalid("ids", "Give either `ids` or `matching`.")),
        }
    }
}

impl Run {
    async fn work_off(mut self, engine: &Engine, actor: &Actor) -> Result<Self> {
        while !self.ids.is_empty() {
            self = engine.step(actor, async |tx, budget| self.go_on(tx, budget).await).await?;
        }
        Ok(self)
    }

    async fn go_on(mut self, tx: &mut Tx, budget: Budget) -> Result<Self> {
        let (resolution, is_named) = (self.resolution, self.is_named);
        while let Some(id) = self.ids.pop_front() {
            let deal = async |tx: &mut Tx| match undone::row(tx, id).await {
                Ok(row) if row.allows(resolution) => {
                    replay::resolve(tx, &row, resolution).await.map(|()| 1)
                }
                Ok(row) if is_named => Err(Error::conflict(why_not(&row, resolution))),
                Err(error) if is_named || error.code == Code::Storage => Err(error),
                _ => Ok(0),
            };
            match tx.attempt(deal).await? {
                Ok(changed) => self.outcome.changed += changed,
                Err(Error { code, message, field }) => {
                    self.outcome.refused += 1;
                    if self.outcome.refused <= limits::PAGE_ITEMS {
                        self.outcome.skipped.push(Skipped { id, code, reason: message, field });
                    }
                }
            }
            if budget.is_spent() {
                break;
            }
        }
        Ok(self)
    }
}

fn why_not(row: &UndoneRow, resolution: Resolution) -> String {
    if let Some(name) = &row.resolved_by {
        return format!("{name} has dealt with it already.");
    }
    match (row.kind, resolution) {
        (UndoneKind::Setup | UndoneKind::Named, _) => {
            "Worktray cannot repeat this. Do it by hand, and close the row."
        }
        _ if row.last.stopped == Some(Stop::Erased) => "Its case was erased. Erase it again.",
        (UndoneKind::Missing, _) if row.awaits_parent => {
            "It comes back when the earlier item of its case is finished."
        }
        (UndoneKind::Missing, Resolution::Close) => {
            "Its case is under way, and may come to it again. Close it once that has ended."
        }
        (_, Resolution::PutBack) if row.former_try_id.is_none() => {
            "It came after the restore, and may repeat another item of its case. Work it or close it."
        }
        (UndoneKind::Missing, Resolution::WorkAgain) => {
            "It was removed automatically, so its data is gone."
        }
        (UndoneKind::Missing, Resolution::PutBack) => {
            "Its case was closed, or has gone another way. Add it again only if it is still wanted."
        }
        (UndoneKind::Missing, _) => "It came since the backup, so it must be added again.",
        (UndoneKind::Changed, Resolution::AddAgain) => "The restored store has it.",
        (UndoneKind::Changed, Resolution::WorkAgain) => "It has succeeded in the restored store.",
        (UndoneKind::Changed, _) => "It was still waiting, so it has no ending to repeat.",
    }
    .into()
}
