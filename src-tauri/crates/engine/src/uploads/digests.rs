//! Whether a file's rows have been added to a queue without unique references, by a digest of each.
//!
//! An upload's digests are packed into a few blobs, and a comparison reads all of its queue's. An
//! index would cost a random write for each row, which is more than the rest of an upload takes.

use std::collections::{HashMap, HashSet};

use crate::store::prelude::*;

/// A digest and a line.
const ENTRY_BYTES: usize = 12;
const ENTRIES_PER_BLOB: usize = 4_096;
const BLOBS_PER_READ: u32 = 64;
const NAME_BITS: u32 = 16;

/// Its upper bits are of a row's values alone, and the rest of the column that each is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowDigest(u64);

impl RowDigest {
    pub fn new(values: u64, values_by_name: u64) -> Self {
        Self(values << NAME_BITS | values_by_name >> (u64::BITS - NAME_BITS))
    }

    fn of_values(self) -> u64 {
        self.0 >> NAME_BITS
    }
}

/// Those of a file's cases.
#[derive(Debug, Default, Clone)]
pub struct RowDigests {
    /// A digest of its columns' names. Files that differ in those are compared by values alone.
    pub(super) names: i64,
    /// Of all its cells as they came, and of its references.
    pub(super) sheet: i64,
    pub(super) references: i64,
    /// In order, each with its line.
    rows: Vec<(RowDigest, u32)>,
}

impl RowDigests {
    pub fn new(of_file: [u64; 3], mut rows: Vec<(RowDigest, u32)>) -> Self {
        rows.sort_unstable();
        let [names, sheet, references] = of_file.map(u64::cast_signed);
        Self { names, sheet, references, rows }
    }

    fn lines_like(&self, digest: RowDigest, names: i64) -> impl Iterator<Item = u32> {
        let key = move |it: RowDigest| if names == self.names { it.0 } else { it.of_values() };
        let start = self.rows.partition_point(|(own, _)| key(*own) < key(digest));
        let same = self.rows[start..].iter().take_while(move |(own, _)| key(*own) == key(digest));
        same.map(|(_, line)| *line)
    }
}

#[derive(sqlx::FromRow)]
struct Blob {
    id: i64,
    upload_id: i64,
    names: i64,
    entries: Vec<u8>,
    /// Its rows are still on their way into the queue.
    is_arriving: bool,
    added: i64,
}

impl Blob {
    fn entries(&self) -> impl Iterator<Item = (RowDigest, u32)> {
        self.entries.as_chunks::<ENTRY_BYTES>().0.iter().map(|[digest @ .., a, b, c, d]| {
            (RowDigest(u64::from_le_bytes(*digest)), u32::from_le_bytes([*a, *b, *c, *d]))
        })
    }
}

/// The latest upload after `after_upload` that a file repeats: of the lines that `counts`, most have
/// come before, or they are most of that upload's. Earlier fixes of a rejects file are found row by row instead.
pub(super) async fn repeated_upload(
    view: &mut View,
    queue_id: i64,
    file: &RowDigests,
    after_upload: i64,
    is_rejects: bool,
    counts: impl Fn(u32) -> bool,
) -> Result<Option<i64>> {
    let (mut known, mut shared) = (HashSet::new(), HashMap::<i64, i64>::new());
    let lines = file.rows.iter().filter(|(_, line)| counts(*line)).count();
    let sql = "SELECT d.id, upload_id, names, entries, iif(state = 'running', rows, added + resubmitted) AS added,
                   state = 'running' OR upload_id IN (SELECT upload_id FROM staged_batches) AS is_arriving
               FROM row_digests d CROSS JOIN uploads u ON u.id = upload_id
               WHERE d.queue_id = ? AND upload_id > ? AND (upload_id, d.id) < (?, ?)
               ORDER BY upload_id DESC, d.id DESC LIMIT ?";
    let mut before = (i64::MAX, 0);
    loop {
        let with = (queue_id, after_upload, before.0, before.1, BLOBS_PER_READ);
        let blobs: Vec<Blob> = view.rows(sql, with).await?;
        let Some(last) = blobs.last() else { return Ok(None) };
        before = (last.upload_id, last.id);
        for blob in blobs {
            let like = |digest| file.lines_like(digest, blob.names).filter(|line| counts(*line));
            let is_news = |digest| like(digest).next().is_some_and(|line| !known.contains(&line));
            let mut found = Vec::from_iter(blob.entries().filter(|(digest, _)| is_news(*digest)));
            if !found.is_empty() && !blob.is_arriving {
                let added = lines_added(view, blob.upload_id, &found, is_rejects).await?;
                found.retain(|(_, line)| added.binary_search(line).is_ok());
            }
            let shared = shared.entry(blob.upload_id).or_default();
            *shared += found.len() as i64;
            found.dedup_by_key(|(digest, _)| *digest);
            known.extend(found.iter().flat_map(|(digest, _)| like(*digest)));
            if known.len() * 2 > lines || *shared * 2 > blob.added {
                return Ok(Some(blob.upload_id));
            }
        }
    }
}

/// Those of an upload's lines that became items, unless these were deleted and led nowhere.
async fn lines_added(
    view: &mut View,
    upload_id: i64,
    of: &[(RowDigest, u32)],
    without_fixes: bool,
) -> Result<Vec<u32>> {
    let mut lines = Vec::from_iter(of.iter().map(|(_, line)| *line));
    lines.sort_unstable();
    let sql = "SELECT json_group_array(line) FROM json_each(?)
               CROSS JOIN upload_rows r ON (r.upload_id, r.line) = (?, value)
               CROSS JOIN stages s ON s.id = coalesce(item_id, resubmitted_id)
               WHERE (status IS NOT 'deleted' OR passed_on) AND NOT (? AND fixes_upload IS NOT NULL)";
    lines =
        view.value::<Json>(sql, (Json::of(&lines), upload_id, without_fixes)).await?.decode()?;
    lines.sort_unstable();
    Ok(lines)
}

impl View {
    /// Whether a file with just these columns has been added to the queue.
    pub async fn has_had_columns(&mut self, queue: &str, file: &RowDigests) -> Result<bool> {
        let queue = queues::named(self, queue).await?;
        let sql = "SELECT 1 FROM uploads WHERE queue_id = ? AND names = ? AND added + unchanged > 0 AND state <> 'withdrawn'";
        self.exists(sql, (queue.id, file.names)).await
    }

    /// Those of a queue's uploads that were made before store format 3, or while it had unique references.
    pub async fn uploads_without_digests(&mut self, queue: &str) -> Result<Vec<i64>> {
        let queue = queues::named(self, queue).await?;
        let sql = "SELECT id FROM uploads INDEXED BY uploads_without_digests WHERE queue_id = ? AND NOT has_digests";
        self.values(sql, [queue.id]).await
    }
}

impl Tx {
    /// Does nothing if the upload has its digests.
    pub async fn keep_digests(&mut self, upload_id: i64, digests: RowDigests) -> Result<()> {
        let sql = "UPDATE uploads SET has_digests = 1, names = ? WHERE id = ? AND NOT has_digests RETURNING queue_id";
        let Some(queue_id) = self.optional_value::<i64>(sql, (digests.names, upload_id)).await?
        else {
            return Ok(());
        };
        for rows in digests.rows.chunks(ENTRIES_PER_BLOB) {
            let mut entries = Vec::with_capacity(rows.len() * ENTRY_BYTES);
            for (digest, line) in rows {
                entries.extend(digest.0.to_le_bytes());
                entries.extend(line.to_le_bytes());
            }
            let sql = "INSERT INTO row_digests (queue_id, upload_id, entries) VALUES (?, ?, ?)";
            self.execute(sql, (queue_id, upload_id, entries)).await?;
        }
        Ok(())
    }
}
