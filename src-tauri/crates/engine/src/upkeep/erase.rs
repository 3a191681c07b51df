//! Erasing one case: all its data, in every queue and upload, with a record that this was done.

use indexmap::IndexSet;
use std::collections::BTreeSet;

use futures_util::TryStreamExt;

use crate::items::purge::{self, ITEMS_PER_STEP, Notes};
use crate::items::{remove, seen, stop, tries};
use crate::model::case::Stop;
use crate::model::item::ItemId;
use crate::model::reference;
use crate::store::lineage::{self, Stage};
use crate::store::prelude::*;
use crate::store::tables::references;
use crate::store::tables::undone;
use crate::store::tables::upload_rows::{self, RowId};
use crate::store::unused_files;

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Erase {
    /// Of any of the case's items.
    pub id: i64,
    /// It stays in the audit log, so it should not repeat what is erased.
    pub reason: String,
    /// The preview's. If the case has another by now, nothing is erased.
    pub version: Option<i64>,
}

/// What erasing a case takes away.
#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Erasure {
    #[sqlx(skip)]
    pub case: i64,
    /// It changes with each entry in the case's history, comments and attachments included.
    #[sqlx(skip)]
    pub version: i64,
    #[sqlx(skip)]
    pub references: Vec<String>,
    /// Where it has been.
    #[sqlx(skip)]
    pub queues: Vec<String>,
    #[sqlx(skip)]
    pub items: usize,
    /// Those of them that are stopped first, and how many of those somebody is working on.
    #[sqlx(skip)]
    pub unfinished: usize,
    #[sqlx(skip)]
    pub in_progress: usize,
    pub tries: i64,
    /// Entries of its history. They keep who did what and when, and lose their values and reasons.
    pub events: i64,
    pub comments: i64,
    pub attachments: i64,
    pub logs: i64,
    #[sqlx(skip)]
    pub upload_rows: usize,
    /// Items that were cloned from it. Each is a case of its own, and stays.
    #[sqlx(skip)]
    pub clones: Vec<i64>,
}

/// Finds the reference in a row's cells. `ReferenceIn` makes one from how an upload was read.
pub type ReferenceReader = Box<dyn Fn(&Json) -> Option<String> + Send>;
type ReferenceIn = fn(&Json) -> ReferenceReader;

/// All that belongs to a case.
struct Found {
    stages: Vec<Stage>,
    references: BTreeSet<String>,
    rows: Vec<RowId>,
}

impl Found {
    async fn of(view: &mut View, id: i64, reference_in: ReferenceIn) -> Result<Self> {
        let stages = case_of(view, id).await?;
        let references = stages.iter().filter_map(|stage| stage.reference.clone()).collect();
        let ids = Vec::from_iter(stages.iter().map(|stage| stage.id));
        let sql = "SELECT upload_id, upload_line FROM items WHERE id = ? AND upload_line NOT NULL";
        let own: Vec<RowId> = view.rows(sql, [ids[0]]).await?;
        let mut rows = BTreeSet::from_iter(upload_rows::of_items(view, &ids).await?);
        let known = [own, Vec::from_iter(rows.clone())].concat();
        rows.extend(upload_rows::rejected_versions(view, &known).await?);
        rows.extend(rows_naming(view, &ids, &references, reference_in).await?);
        Ok(Self { stages, references, rows: rows.into_iter().collect() })
    }

    async fn counted(&self, view: &mut View) -> Result<Erasure> {
        let ids = Vec::from_iter(self.stages.iter().map(|stage| stage.id));
        let sql = "WITH own AS (SELECT value FROM json_each(?)),
                        own_tries AS (SELECT id FROM tries WHERE id IN own OR item_id IN own AND item_id <> id)
                   SELECT (SELECT count(*) FROM own_tries) AS tries,
                       (SELECT count(*) FROM events WHERE item_id IN own AND action <> 'commented') AS events,
                       (SELECT count(reason) FROM events WHERE item_id IN own AND action = 'commented') AS comments,
                       (SELECT count(*) FROM attachments WHERE item_id IN own) AS attachments,
                       (SELECT count(*) FROM logs WHERE try_id IN own_tries) AS logs";
        let counts: Erasure = view.row(sql, [Json::of(&ids)]).await?;
        let queues: IndexSet<_> = self.stages.iter().map(|stage| stage.queue.clone()).collect();
        let clones = lineage::clones(view, &ids).await?.into_iter().filter(|clone| !clone.erased);
        Ok(Erasure {
            case: ids[0],
            version: seen::version_of_case(view, &ids).await?,
            references: self.references.iter().take(limits::PAGE_ITEMS as usize).cloned().collect(),
            queues: queues.into_iter().collect(),
            items: ids.len(),
            unfinished: self.stages.iter().filter(|stage| stage.is_unfinished).count(),
            in_progress: self.stages.iter().filter(|it| it.status == Status::InProgress).count(),
            upload_rows: self.rows.len(),
            clones: clones.map(|clone| clone.try_id).collect(),
            ..counts
        })
    }
}

/// Every item of the case, its first one first.
async fn case_of(view: &mut View, id: i64) -> Result<Vec<Stage>> {
    match lineage::stage_of_try(view, id).await? {
        None => Err(Error::not_found(format!("There is no item {id}."))),
        Some(stage) if stage.erased => {
            Err(Error::conflict(format!("The case of item {id} has been erased already.")))
        }
        Some(stage) => lineage::onward(view, &[stage.case_id], None).await,
    }
}

/// The rows that never became items, such as duplicates, and have one of the case's references in
/// an upload to one of its unique queues. Elsewhere such a row may be another case.
async fn rows_naming(
    view: &mut View,
    item_ids: &[i64],
    references: &BTreeSet<String>,
    reference_in: ReferenceIn,
) -> Result<Vec<RowId>> {
    let wanted = BTreeSet::from_iter(references.iter().map(|reference| reference::key(reference)));
    let sql = "SELECT id, reading FROM uploads u WHERE ?2 AND queue_id IN (
                 SELECT e.queue_id FROM json_each(?1) CROSS JOIN items it ON it.id = value
                 CROSS JOIN events e ON (e.item_id = it.id OR e.upload_id = it.upload_id))
                 AND (SELECT settings ->> 'unique_reference' FROM queues WHERE id = u.queue_id)
                 AND EXISTS (SELECT 1 FROM upload_rows INDEXED BY upload_rows_not_added
                           WHERE upload_id = u.id AND item_id IS NULL AND cells <> '[]')";
    let uploads: Vec<(i64, Json)> =
        view.rows(sql, (Json::of(item_ids), !wanted.is_empty())).await?;
    let mut found = Vec::new();
    for (upload_id, reading) in uploads {
        let reference_of = reference_in(&reading);
        let rows = sqlx::query_as::<_, (u32, Json)>(
            "SELECT line, cells FROM upload_rows INDEXED BY upload_rows_not_added
             WHERE upload_id = ? AND item_id IS NULL AND cells <> '[]' AND resubmitted_id IS NULL",
        );
        let mut rows = rows.bind(upload_id).fetch(view.db().await?);
        while let Some((line, cells)) = rows.try_next().await? {
            if reference_of(&cells).is_some_and(|it| wanted.contains(&reference::key(&it))) {
                found.push((upload_id, line));
            }
        }
    }
    Ok(found)
}

impl View {
    /// What erasing the case of an item would take away.
    pub async fn erasure(
        &mut self,
        ItemId { id }: ItemId,
        reference_in: ReferenceIn,
    ) -> Result<Erasure> {
        Found::of(self, id, reference_in).await?.counted(self).await
    }
}

impl Engine {
    /// The first commit stops the case and decides it. If the rest is cut short, the next start finishes it.
    pub async fn erase_case(
        &self,
        actor: &Actor,
        Erase { id, reason, version }: Erase,
        reference_in: ReferenceIn,
    ) -> Result<Erasure> {
        let reason = text::required("reason", &reason, limits::REASON_CHARS)?;
        let mut view = self.read(actor).await?;
        let found = Found::of(&mut view, id, reference_in).await?;
        let erasure = found.counted(&mut view).await?;
        drop(view);
        self.write(actor, async move |tx| begin(tx, id, version, &reason, found).await).await?;
        self.finish_erasures().await?;
        self.sweep_upload_copies().await?;
        unused_files::sweep(self).await.map(|()| erasure)
    }

    /// Finishes every erasure that has begun, whichever process began it.
    pub async fn finish_erasures(&self) -> Result<()> {
        let actor = Actor::worktray_doing("erasing a case");
        if self.ids(NEXT_TO_ERASE).await?.is_empty() {
            return Ok(());
        }
        while self.step_through(&actor, async |tx| erase_some(tx).await).await? {}
        self.empty_log().await
    }
}

async fn begin(tx: &mut Tx, id: i64, seen: Option<i64>, reason: &str, found: Found) -> Result<()> {
    // The case may have gone on since it was looked for.
    let stages = case_of(tx, id).await?;
    let ids = Vec::from_iter(stages.iter().map(|stage| stage.id));
    if let Some(seen) = seen {
        seen::case_must_be_unchanged(tx, &ids, seen).await?;
    }
    let open = stages.iter().filter(|stage| stage.is_unfinished).map(|stage| stage.try_id);
    for few in Vec::from_iter(open).chunks(ITEMS_PER_STEP as usize) {
        let mut unworked = Vec::new();
        for mut item in items::in_order(tx, few.to_vec()).await? {
            // Nobody will be able to look into it, so work that may have been done keeps its reference.
            if remove::frees_reference(&item) && !stop::may_have_been_worked(tx, &item).await? {
                unworked.push(item.clone());
            } else if item.status == Status::InProgress {
                item = tries::end_unknown(tx, &item, Stop::Erased.sentence(), false).await?;
            }
            stop::delete(tx, &item, Stop::Erased.sentence()).await?;
        }
        references::free(tx, &unworked).await?;
    }
    let sql = "UPDATE items SET erased = 'under way', stopped = 'erased' WHERE id IN (SELECT value FROM json_each(?))";
    tx.execute(sql, [Json::of(&ids)]).await?;
    upload_rows::blank(tx, &found.rows).await?;
    undone::erase_case(tx, ids[0]).await?;
    for reference in found.references.iter().take(limits::PAGE_ITEMS as usize) {
        forget_reference(tx, reference).await?;
    }
    let Stage { id, try_id, queue_id, .. } = stages[0];
    let subject = Subject { item_id: Some(id), try_id: Some(try_id), ..Subject::queue(queue_id) };
    events::record(tx, Action::CaseErased, subject, Change::default(), Some(reason));
    Ok(())
}

/// Notices name items by their references, and so do the refusals in the kept reply of an `add_bulk`.
async fn forget_reference(tx: &mut Tx, reference: &str) -> Result<()> {
    let quoted = text_of(&format!("\"{reference}\""));
    let sql = r#"UPDATE store SET outage = replace(outage, ?1, ?2), restored = replace(restored, ?1, ?2);
           UPDATE requests SET reply = replace(reply, ?3, '\"…\"') WHERE try_id = 0 AND instr(reply, ?3)"#;
    let named = format!("\"reference\":{}", text_of(reference));
    tx.execute(sql, (named, "\"reference\":null", &quoted[1..quoted.len() - 1])).await
}

const NEXT_TO_ERASE: &str =
    concatcp!("SELECT id FROM items WHERE erased = 'under way' LIMIT ", ITEMS_PER_STEP);

/// False if nothing was left.
async fn erase_some(tx: &mut Tx) -> Result<bool> {
    let ids: Vec<i64> = tx.values(NEXT_TO_ERASE, ()).await?;
    let sql = "WITH own AS (SELECT value FROM json_each(?))
               SELECT id FROM tries WHERE id IN own OR item_id IN own AND item_id <> id";
    let left: Vec<i64> = tx.values(sql, [Json::of(&ids)]).await?;
    // A robot's own log may quote every item that it took. `end_run` leaves this text in place.
    let sql = "UPDATE runs SET id = id, log = 'Erased, with a case that it took.' WHERE id IN (
               SELECT run_id FROM json_each(?) CROSS JOIN leases ON try_id = value)";
    tx.execute(sql, [Json::of(&left)]).await?;
    if purge::some_of(tx, &left, Notes::Remove).await? {
        return Ok(true);
    }
    let stages = lineage::stages(tx, &ids).await?;
    let with_notes = stages.iter().filter(|it| it.keeps_notes).map(|it| it.id);
    if purge::kept_notes_of(tx, &Vec::from_iter(with_notes)).await? {
        return Ok(true);
    }
    references::hash(tx, stages.iter().map(|it| (it.reference.as_deref(), it.id))).await?;
    let sql = "UPDATE items SET id = id, reference = NULL, erased = 'done' WHERE id IN (SELECT value FROM json_each(?))";
    tx.execute(sql, [Json::of(&ids)]).await?;
    Ok(!ids.is_empty())
}
