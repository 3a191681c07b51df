//! Whether a rejected row is in after all. A rejects file that is fixed bit by bit is uploaded
//! several times, and so are its own rejects.

use std::collections::HashSet;

use crate::store::prelude::*;
use crate::store::tables::upload_rows::{AND_THEIR_FIXES, AND_THEIR_VERSIONS};

/// The row with which a rejected one is in.
#[derive(sqlx::FromRow)]
pub(super) struct Fix {
    /// The rejected row's line.
    pub place: u32,
    pub upload_id: i64,
    pub cells: Json,
    pub item_id: i64,
    pub is_deleted: bool,
}

/// A version that was not sent from the row's own rejects stands for it only if nothing speaks against that:
/// - Two versions in one upload are a row and its copy, which may be another case.
/// - A row that comes after its fix may be a correction, unless it is as it first came or as it got in.
const FIXES: &str = concatcp!(
    "WITH RECURSIVE asked (place, upload_id, line) AS (SELECT value, ?1, value FROM json_each(?2))",
    AND_THEIR_FIXES,
    AND_THEIR_VERSIONS,
    ", copied AS (SELECT place FROM versions GROUP BY place, upload_id HAVING count(*) > 1),
     repeats AS (SELECT place FROM versions CROSS JOIN upload_rows earlier USING (upload_id, line)
                 CROSS JOIN upload_rows own ON (own.upload_id, own.line) = (?1, place)
                 WHERE versions.upload_id < ?1 AND earlier.cells = own.cells
                   AND (earlier.fixes_upload IS NULL OR earlier.problem IS NULL))
     SELECT place, r.upload_id, cells, coalesce(r.item_id, resubmitted_id) AS item_id,
         EXISTS (SELECT 1 FROM stages WHERE id = coalesce(r.item_id, resubmitted_id) AND status = 'deleted') AS is_deleted
     FROM (SELECT * FROM sent UNION SELECT * FROM versions
           WHERE place NOT IN copied AND (upload_id > ?1 OR place IN repeats)) standing
     CROSS JOIN upload_rows r USING (upload_id, line) CROSS JOIN uploads u ON u.id = r.upload_id
     WHERE coalesce(r.item_id, resubmitted_id) IS NOT NULL
       AND (u.strategy = 'independent' OR u.state NOT IN ('running', 'refused', 'cancelled'))
     ORDER BY r.upload_id"
);

/// For these rejected lines of an upload, oldest first.
pub(super) async fn of_lines(view: &mut View, upload_id: i64, lines: &Json) -> Result<Vec<Fix>> {
    view.rows(FIXES, (upload_id, lines)).await
}

/// How many of an upload's rejected rows are in. Only those with another version are followed, as
/// a file may have very many that have none.
pub(super) async fn count(view: &mut View, upload_id: i64) -> Result<usize> {
    let sql = "SELECT json_group_array(line) FROM (
               SELECT fixes_line AS line FROM upload_rows WHERE fixes_upload = ?1
               UNION SELECT line FROM upload_rows INDEXED BY upload_rows_fixing
               WHERE fixes_upload < ?1 AND +upload_id = ?1 AND problem IS NOT NULL)";
    let lines = view.value::<Json>(sql, [upload_id]).await?;
    let fixes = of_lines(view, upload_id, &lines).await?.into_iter().filter(|fix| !fix.is_deleted);
    Ok(HashSet::<u32>::from_iter(fixes.map(|fix| fix.place)).len())
}
