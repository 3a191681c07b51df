//! Files that share rows with an earlier upload, where no unique reference would stop them.

use crate::store::prelude::*;

/// An upload keeps the least digests of its rows, which are all of them in a small file.
pub const ROWS_SAMPLED: usize = 500;
/// Fewer rows than these say nothing about the rest of a file.
const ROWS_COMPARED: usize = 3;

#[derive(sqlx::FromRow)]
struct Shared {
    id: i64,
    rows: u32,
    sample_bound: i64,
    has_rejects: bool,
}

pub(super) async fn keep_sample(
    tx: &mut Tx,
    queue_id: i64,
    upload_id: i64,
    sample: &[(i64, u32)],
) -> Result<()> {
    let bound = sample.get(ROWS_SAMPLED - 1).map_or(i64::MAX, |(digest, _)| *digest);
    let sql =
        "INSERT INTO upload_samples SELECT ?1, value ->> 0, ?2, value ->> 1 FROM json_each(?3);
         UPDATE uploads SET sample_bound = ?4 WHERE id = ?2";
    tx.execute(sql, (queue_id, upload_id, Json::of(&sample), bound)).await
}

/// The latest upload that had most of the file's rows, and made items of some of those.
pub(super) async fn upload_with_most_of(
    view: &mut View,
    queue_id: i64,
    sample: &[(i64, u32)],
) -> Result<Option<i64>> {
    // A large upload may have stopped before any row of its sample.
    let sql = "SELECT u.id, count(*) AS rows, sample_bound, rejected > 0 AS has_rejects
               FROM json_each(?2) wanted
               CROSS JOIN upload_samples s ON s.queue_id = ?1 AND s.digest = wanted.value ->> 0
               CROSS JOIN uploads u ON u.id = s.upload_id
               LEFT JOIN upload_rows r ON (r.upload_id, r.line) = (s.upload_id, s.line)
               LEFT JOIN tries i ON i.id = r.item_id
               GROUP BY u.id
               HAVING max(r.item_id IS NOT NULL AND i.status IS NOT 'deleted')
                   OR u.state IN ('running', 'interrupted') AND u.added > 0 AND u.rows > ?3
               ORDER BY u.id DESC";
    let shared: Vec<Shared> =
        view.rows(sql, (queue_id, Json::of(&sample), ROWS_SAMPLED as u32)).await?;
    let has_most = |shared: &Shared| {
        let compared = sample.partition_point(|(digest, _)| *digest <= shared.sample_bound);
        // Half will do where the other half may be its rejected rows, fixed.
        compared >= ROWS_COMPARED.min(sample.len())
            && shared.rows as usize * 2 + usize::from(shared.has_rejects) > compared
    };
    Ok(shared.into_iter().find(has_most).map(|shared| shared.id))
}
