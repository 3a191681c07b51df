//! Comparing a backup with the stores that it replaces.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::path::Path;

use futures_util::TryStreamExt;
use indexmap::{IndexMap, IndexSet};
use sha2::{Digest, Sha256};
use sqlx::{FromRow, SqliteConnection};

use crate::store::prelude::*;
use crate::upkeep::restore::notice::{LostWork, Missing};

const NAMED: usize = 1_000;

/// An item of the store (as `now`) and of the backup (as `was`) are the same. An id alone will not do,
/// as the backup may be from another installation. An earlier format kept no key of a removed item.
const SAME: &str = "now.id = was.id AND coalesce(now.key = was.key,
    was.queue_id IN (SELECT id FROM main.queues JOIN backup.queues USING (id, created)))";

/// Selects each item that `chosen` picks as `shown`, with its try `t`, and how it stands as `told` in the store `told_by`.
fn rows(shown: &str, told: &str, told_by: &str, chosen: &str) -> String {
    format!(
        "SELECT coalesce({shown}.key, '') AS key, t.id, {shown}.reference, t.data,
             coalesce({shown}.link <> 'cloned', 0) AS is_passed_on,
             coalesce((SELECT restored.name FROM backup.queues restored JOIN {told_by}.queues q USING (id, created)
                       WHERE id = t.queue_id),
                      (SELECT name FROM {told_by}.queues WHERE id = t.queue_id), '') AS queue,
             iif({told}.work_done, 'successful',
                 coalesce((SELECT status_before_removal FROM {told_by}.tries WHERE id = {told}.try_id), {told}.status)) AS status,
             {told}.decision
         {chosen} ORDER BY t.id"
    )
}

/// The unfinished items of the backup whose item in the store meets a condition.
fn changed_since(condition: &str) -> String {
    let chosen = format!(
        "FROM backup.stages was CROSS JOIN backup.tries t ON t.id = was.try_id CROSS JOIN main.stages now ON {SAME}
         WHERE was.status IN ('new', 'in_progress', 'failed', 'abandoned') AND NOT was.work_done AND ({condition})"
    );
    rows("was", "now", "main", &chosen)
}

/// The items of one store (as `own`) that the other has never had.
fn only_in([store, own]: [&str; 2], [other, others]: [&str; 2]) -> String {
    let chosen = format!(
        "FROM {store}.stages {own} CROSS JOIN {store}.tries t ON t.id = {own}.id
         WHERE t.status <> 'deleted' AND NOT EXISTS (SELECT 1 FROM {other}.items {others} WHERE {SAME})"
    );
    rows(own, own, store, &chosen)
}

const STORE: [&str; 2] = ["main", "now"];
const BACKUP: [&str; 2] = ["backup", "was"];

/// Any try counts that the backup does not know as it is now: after an earlier restore, the two
/// stores may have different tries. A deadline or a lock timeout ends an item that nobody took.
const WORKED: &str = "
    now.removed AND (was.status IN ('new', 'in_progress') OR now.status = 'successful') OR EXISTS (
        SELECT 1 FROM main.tries n LEFT JOIN backup.tries known ON (known.id, known.item_id) = (n.id, n.item_id)
        WHERE (n.id = was.id OR n.item_id = was.id AND n.item_id <> n.id)
          AND ((n.work_done OR coalesce(n.status_before_removal, n.status) = 'successful')
                   > coalesce(known.work_done OR coalesce(known.status_before_removal, known.status) = 'successful', 0)
               OR was.status = 'new' AND (n.started <> coalesce(known.started, 0) OR n.manual > coalesce(known.manual, 0))))";

/// Items that wait in the backup, and that somebody has since decided to leave undone.
const CLOSED: &str = "was.status = 'new' AND EXISTS (
    SELECT 1 FROM main.tries WHERE id = now.try_id AND (status = 'deleted' OR revision = 'verified'))";

#[derive(FromRow)]
struct Row {
    key: String,
    data: String,
    is_passed_on: bool,
    #[sqlx(flatten)]
    work: LostWork,
}

/// A case that was added again after a restore has a new key, and is known by its queue, reference and data.
type ContentHash = [u8; 32];

impl Row {
    fn content_hash(&self) -> ContentHash {
        let LostWork { queue, reference, .. } = &self.work;
        Sha256::digest(format!("{queue:?}{reference:?}{}", self.data)).into()
    }
}

/// Items by what tells them apart, so that one which two stores have counts once.
#[derive(Default)]
struct Found<Name> {
    all: HashSet<Name>,
    named: IndexMap<Name, LostWork>,
}

impl<Name: Clone + Eq + Hash> Found<Name> {
    fn add(&mut self, name: Name, work: LostWork) {
        let is_named = match self.named.get(&name) {
            Some(known) => known.status != Status::Successful && work.status != Status::New,
            None => self.named.len() < NAMED,
        };
        if is_named {
            self.named.insert(name.clone(), work);
        }
        self.all.insert(name);
    }

    fn counted(self) -> (u32, Vec<LostWork>) {
        (self.all.len() as u32, self.named.into_values().collect())
    }
}

#[derive(Default)]
pub(super) struct Comparison {
    queues: IndexSet<String>,
    /// By key: a content hash, and how many items of its store had that before it.
    names: HashMap<String, (ContentHash, u32)>,
    added: Found<(ContentHash, u32)>,
    passed_on: Found<(ContentHash, u32)>,
    worked: Found<String>,
    deleted: Found<String>,
}

impl Comparison {
    pub async fn add(&mut self, store: &mut SqliteConnection, backup: &Path) -> Result<()> {
        let attach = sqlx::query("ATTACH ? AS backup").bind(backup.to_string_lossy().into_owned());
        attach.execute(&mut *store).await?;
        let queues = sqlx::query_scalar::<_, String>(
            "SELECT name FROM main.queues WHERE deleted IS NULL AND NOT standard
             AND name NOT IN (SELECT name FROM backup.queues WHERE deleted IS NULL
                              AND (id, created) NOT IN (SELECT id, created FROM main.queues))
             AND (id, created) NOT IN (SELECT id, created FROM backup.queues) ORDER BY id",
        );
        self.queues.extend(queues.fetch_all(&mut *store).await?);
        each_row(store, changed_since(WORKED), |row| self.worked.add(row.key, row.work)).await?;
        each_row(store, changed_since(CLOSED), |row| {
            if row.work.status != Status::Successful {
                self.deleted.add(row.key, row.work);
            }
        })
        .await?;
        self.add_arrivals(store).await
    }

    /// The items that the backup lacks, unless it has the same case under another key.
    async fn add_arrivals(&mut self, store: &mut SqliteConnection) -> Result<()> {
        let mut twins = HashMap::<_, VecDeque<_>>::new();
        each_row(store, only_in(BACKUP, STORE), |row| {
            let twins = twins.entry(row.content_hash()).or_default();
            twins.push_back((row.key, row.work.id, row.work.status));
        })
        .await?;
        let mut alike = HashMap::new();
        each_row(store, only_in(STORE, BACKUP), |row| {
            let (content_hash, status) = (row.content_hash(), row.work.status);
            if let Some((key, id, twin)) =
                twins.get_mut(&content_hash).and_then(VecDeque::pop_front)
            {
                if twin != status && (twin == Status::New || status == Status::Successful) {
                    self.worked.add(key, LostWork { id, ..row.work });
                }
                return;
            }
            let before = alike.entry(content_hash).and_modify(|it| *it += 1).or_insert(0);
            let name = *self.names.entry(row.key).or_insert((content_hash, *before));
            let found = if row.is_passed_on { &mut self.passed_on } else { &mut self.added };
            found.add(name, row.work);
        })
        .await
    }

    pub fn missing(self, is_partial: bool) -> Missing {
        let (items_added, added) = self.added.counted();
        let (items_passed_on, passed_on) = self.passed_on.counted();
        let (items_deleted, deleted) = self.deleted.counted();
        let (items_worked, worked) = self.worked.counted();
        Missing {
            is_partial,
            queues: self.queues.into_iter().collect(),
            items_added,
            items_passed_on,
            items_deleted,
            items_worked,
            added,
            passed_on,
            deleted,
            worked,
        }
    }
}

async fn each_row(
    store: &mut SqliteConnection,
    sql: String,
    mut visit: impl FnMut(Row),
) -> Result<()> {
    let mut rows = sqlx::query_as(sqlx::AssertSqlSafe(sql)).fetch(store);
    while let Some(row) = rows.try_next().await? {
        visit(row);
    }
    Ok(())
}
