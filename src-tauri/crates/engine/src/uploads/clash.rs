//! Rows whose case the queue has already.

use crate::items::admit::NewItem;
use crate::items::guard;
use crate::model::item::{ExceptionKind, Priority};
use crate::model::reference;
use crate::store::lineage::{self, MOST_STAGES, Stage};
use crate::store::prelude::*;
use crate::store::tables::accounts;
use crate::store::tables::references;
use crate::store::tables::undone;
use crate::store::tables::upload_rows::AND_THEIR_VERSIONS;
use crate::uploads::check::{CheckedRow, Holder, Problem, Verdict, digest_as_stored};
use std::collections::{HashMap, HashSet};

/// What to do about a row whose case is there already.
#[derive(Debug, Default, Clone, Copy)]
pub struct OnClash {
    /// Gives a failed item with the row's reference a new try, with the row's data.
    pub resubmit_failed: bool,
    /// Adds a fixed row although an earlier fix of it was added.
    pub again: bool,
}

impl OnClash {
    /// A queue behind a control refuses the whole file, unless that is to correct its failed items.
    pub(super) async fn refusal_of_new_rows(
        self,
        view: &mut View,
        queue: &QueueRow,
    ) -> Result<Option<String>> {
        match guard::must_take_new(view, queue).await {
            Err(error) if error.code == Code::Forbidden && self.resubmit_failed => Ok(Some(
                "This queue takes no direct adds, and no failed item has this row's reference."
                    .into(),
            )),
            taken => taken.map(|()| None),
        }
    }
}

impl View {
    /// Gives the rows whose case the queue has already another verdict.
    pub async fn find_clashes(
        &mut self,
        queue: &str,
        rows: &mut [CheckedRow],
        on_clash: OnClash,
    ) -> Result<()> {
        let queue = queues::named(self, queue).await?;

        mark_clashes(self, &queue, rows, on_clash).await.map(drop)
    }
}

/// False if it changed no verdict.
pub(super) async fn mark_clashes(
    view: &mut View,
    queue: &QueueRow,
    rows: &mut [CheckedRow],
    on_clash: OnClash,
) -> Result<bool> {
    let taken = queue.settings.unique_reference
        && mark_taken_references(view, queue, rows, on_clash.resubmit_failed).await?;
    let fixed = !on_clash.again
        && rows.iter().any(|row| row.fixes.is_some())
        && reject_fixed_before(view, queue, rows).await?;
    let Some(closed) = on_clash.refusal_of_new_rows(view, queue).await? else {
        return Ok(taken || fixed);
    };
    for CheckedRow(row, _) in rows.iter_mut().filter(|row| row.verdict.item().is_some()) {
        row.verdict =
            Verdict::Wrong(Problem { line: row.line, column: None, cause: closed.clone() });
    }
    Ok(true)
}

/// The item that a row clashes with.
struct Clash {
    place: usize,
    item_id: i64,
    /// None while it is staged.
    stage: Option<Stage>,
    /// What has become of it, and where its case is.
    fate: String,
}

impl Clash {
    /// For pairs of a row's place and an item.
    async fn all(view: &mut View, queue_id: i64, found: Vec<(u32, i64)>) -> Result<Vec<Self>> {
        if found.is_empty() {
            return Ok(Vec::new());
        }
        let stages =
            lineage::stages(view, &Vec::from_iter(found.iter().map(|(_, id)| *id))).await?;
        let has_left =
            |stage: &&Stage| stage.passed_on || stage.erased || stage.queue_id != queue_id;
        let gone = Vec::from_iter(stages.iter().filter(has_left).map(|stage| stage.id));
        let ends = lineage::ends(view, &gone, Some(MOST_STAGES)).await?;
        let ends: HashMap<_, _> =
            ends.chunk_by(|a, b| a.start == b.start).map(|it| (it[0].start, it)).collect();
        let stages: HashMap<_, _> = stages.iter().map(|stage| (stage.id, stage)).collect();
        // A row's problem is stored, for all who see its upload.
        let reader = accounts::any_reader(view, queue_id).await?;
        let clashes = found.into_iter().map(|(place, item_id)| {
            let stage = stages.get(&item_id).copied();
            let here = stage.filter(|it| it.queue_id == queue_id && !it.erased).map(how_it_stands);
            let now = ends.get(&item_id).map(|ends| lineage::in_words(&reader, ends));
            let fate = match stage {
                None => lineage::NOT_RELEASED.into(),
                Some(_) => Vec::from_iter(here.into_iter().chain(now)).join(" "),
            };
            Self { place: place as usize, item_id, stage: stage.cloned(), fate }
        });
        Ok(clashes.collect())
    }

    /// Its latest try, if that failed in this queue and another would repeat no work.
    fn failed(&self, queue_id: i64) -> Option<Holder> {
        let stage = self.stage.as_ref().filter(|it| it.queue_id == queue_id && !it.removed)?;
        let failed = stage.status == Status::Failed && !stage.work_done && stage.stopped.is_none();
        failed.then_some(Holder { id: stage.try_id, item_id: stage.id })
    }
}

fn how_it_stands(stage: &Stage) -> String {
    let day = |at: Timestamp| at.utc().with_timezone(&chrono::Local).format(" on %Y-%m-%d");
    let on = stage.ended.map(|at| day(at).to_string()).unwrap_or_default();
    let kind = stage.exception_kind.map_or("", ExceptionKind::label).to_lowercase();
    match stage.status {
        _ if stage.stopped.is_some() && stage.is_unfinished => "That item is stopped.".into(),
        Status::New | Status::Retried => "That item is New, and waits its turn.".into(),
        Status::InProgress => "That item is In Progress.".into(),
        Status::Successful => format!("That item was Successful{on}."),
        Status::Failed if stage.removed => "That item Failed.".into(),
        Status::Failed if stage.work_done => {
            format!("That item Failed{on}, after its work was done.")
        }
        Status::Failed => format!("That item Failed{on} ({kind})."),
        Status::Abandoned => format!("That item was Abandoned{on}, so its outcome is unknown."),
        Status::Deleted => "That item was deleted.".into(),
    }
}

async fn mark_taken_references(
    view: &mut View,
    queue: &QueueRow,
    rows: &mut [CheckedRow],
    resubmit_failed: bool,
) -> Result<bool> {
    let wanted =
        rows.iter().map(|row| (row.verdict.item().and_then(|it| it.reference.as_deref()), 0));
    let found = references::holders(view, queue.id, Vec::from_iter(wanted)).await?;
    let clashes = Clash::all(view, queue.id, found).await?;
    let unchanged = unchanged(view, rows, &clashes).await?;
    for clash in &clashes {
        let CheckedRow(row, _) = &mut rows[clash.place];
        let Some(item) = row.verdict.item() else { continue };
        let failed = clash.failed(queue.id).filter(|_| matches!(row.verdict, Verdict::New(_)));
        row.verdict = match failed {
            Some(failed) if resubmit_failed => Verdict::Resubmits { item: item.clone(), failed },
            _ if unchanged.contains(&(clash.place as u32)) => {
                Verdict::Unchanged { failed: failed.is_some() }
            }
            _ => {
                let reference = item.reference.as_deref().unwrap_or_default();
                let cause = reference::taken(reference, clash.item_id, &clash.fate).message;
                let problem = Problem { line: row.line, column: None, cause };
                Verdict::AlreadyHere { problem, failed: failed.is_some() }
            }
        };
    }
    let wanted =
        rows.iter().map(|row| (row.verdict.item().and_then(|it| it.reference.as_deref()), None));
    let kept = undone::keeping(view, queue.id, Vec::from_iter(wanted)).await?;
    for place in &kept {
        let CheckedRow(row, _) = &mut rows[*place as usize];
        let cause = undone::kept(row.verdict.item().and_then(|it| it.reference.as_deref())).message;
        let problem = Problem { line: row.line, column: None, cause };
        row.verdict = Verdict::AlreadyHere { problem, failed: false };
    }
    Ok(!clashes.is_empty() || !kept.is_empty())
}

#[derive(sqlx::FromRow)]
struct Standing {
    place: u32,
    is_as_last_sent: bool,
    reference: Option<String>,
    priority: Option<Priority>,
    deadline: Option<Timestamp>,
    postpone: Option<Timestamp>,
    data: Option<Json>,
}

/// The places of the rows that are as their item was last uploaded, or as it stands now.
async fn unchanged(
    view: &mut View,
    rows: &[CheckedRow],
    clashes: &[Clash],
) -> Result<HashSet<u32>> {
    // Data that is far longer than the row's is not worth reading.
    let sql = "SELECT place, is_as_last_sent, reference, priority, deadline, postpone,
                   iif(is_as_last_sent OR octet_length(data) > 2 * bytes + 1000, NULL, data) AS data
               FROM (SELECT value ->> 0 AS place, value ->> 3 AS bytes, it.reference, try_id, value ->> 2 IS coalesce(
                         (SELECT digest FROM upload_rows WHERE resubmitted_id = it.id ORDER BY upload_id DESC LIMIT 1),
                         (SELECT digest FROM upload_rows WHERE (upload_id, line) = (it.upload_id, it.upload_line))) AS is_as_last_sent
                     FROM json_each(?) CROSS JOIN items it ON it.id = value ->> 1)
               LEFT JOIN tries t ON t.id = try_id";
    let sent = |place: usize| rows[place].verdict.item().zip(rows[place].1);
    let asked = Vec::from_iter(clashes.iter().filter_map(|Clash { place, item_id, .. }| {
        sent(*place).map(|(item, digest)| (place, item_id, digest, item.data.text().len()))
    }));
    let found: Vec<Standing> =
        if asked.is_empty() { Vec::new() } else { view.rows(sql, [Json::of(&asked)]).await? };
    let same = found.into_iter().filter_map(|it| {
        let ((row, digest), reference) = (sent(it.place as usize)?, it.reference);
        // The queue may have given the item a deadline, and a robot may have postponed it.
        let (deadline, postpone) = (row.deadline.and(it.deadline), row.postpone.and(it.postpone));
        let now = it.priority.zip(it.data).map(|(priority, data)| NewItem {
            reference,
            priority,
            deadline,
            postpone,
            data,
        });
        (it.is_as_last_sent || digest_as_stored(&now?) == digest).then_some(it.place)
    });
    Ok(same.collect())
}

async fn reject_fixed_before(
    view: &mut View,
    queue: &QueueRow,
    rows: &mut [CheckedRow],
) -> Result<bool> {
    let fixes = |row: &CheckedRow| row.verdict.item().and(row.fixes);
    let sql = concatcp!(
        "WITH asked (place, upload_id, line) AS (
         SELECT key, value ->> 0, value ->> 1 FROM json_each(?) WHERE type = 'array')",
        AND_THEIR_VERSIONS,
        "SELECT place, item_id FROM versions CROSS JOIN upload_rows r USING (upload_id, line)
         CROSS JOIN uploads u ON u.id = r.upload_id AND u.queue_id = ? WHERE item_id IS NOT NULL"
    );
    let found =
        view.rows(sql, (Json::of(&Vec::from_iter(rows.iter().map(fixes))), queue.id)).await?;
    let mut clashes = Clash::all(view, queue.id, found).await?;
    clashes.retain(|clash| clash.stage.as_ref().is_none_or(|it| it.status != Status::Deleted));
    for Clash { place, item_id, fate, .. } in &clashes {
        let CheckedRow(row, _) = &mut rows[*place];
        let cause = format!("This row was fixed and added before, as item {item_id}. {fate}");
        let problem = Problem { line: row.line, column: None, cause };
        row.verdict = Verdict::AlreadyHere { problem, failed: false };
    }
    Ok(!clashes.is_empty())
}
