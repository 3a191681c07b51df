//! Which rows of which uploads are one case. A rejected row can be fixed and sent again, and so can
//! the rejects of that upload. Each such row names the one that it fixes, and the original.

use crate::base::prelude::*;
use crate::store::tx::{Tx, View};

/// Continues `WITH RECURSIVE asked (place, upload_id, line) AS (…)` with `sent`: each of those rows,
/// and all that were sent from its rejects.
pub(crate) const AND_THEIR_FIXES: &str = ", sent AS (
    SELECT * FROM asked UNION ALL SELECT place, r.upload_id, r.line
    FROM sent CROSS JOIN upload_rows r ON (fixes_upload, fixes_line) = (sent.upload_id, sent.line)) ";

/// The same with `versions`: each original, and every row that was sent for it.
pub(crate) const AND_THEIR_VERSIONS: &str = ", originals AS (
    SELECT place, coalesce(original_upload, upload_id) AS upload_id, coalesce(original_line, line) AS line
    FROM asked CROSS JOIN upload_rows USING (upload_id, line)),
versions AS (
    SELECT * FROM originals UNION ALL SELECT place, r.upload_id, r.line
    FROM originals o CROSS JOIN upload_rows r ON (original_upload, original_line) = (o.upload_id, o.line)) ";

/// An upload and a line.
pub(crate) type RowId = (i64, u32);

/// The cases of some of an upload's lines.
pub(crate) struct Page {
    pub last_line: u32,
    /// The first item of each, unless it has been deleted and led nowhere.
    pub cases: Vec<i64>,
    /// The items of other uploads that these lines resubmitted.
    pub resubmitted: Vec<i64>,
}

/// With the rows that were fixed and sent again from these. None after the last line.
pub(crate) async fn cases_after(
    view: &mut View,
    upload_id: i64,
    line: u32,
    lines: u32,
) -> Result<Option<Page>> {
    let sql = concatcp!(
        "WITH RECURSIVE page AS MATERIALIZED (
             SELECT upload_id, line, item_id, resubmitted_id, problem FROM upload_rows
             WHERE upload_id = ? AND line > ? ORDER BY line LIMIT ?),
         asked (place, upload_id, line) AS (SELECT 0, upload_id, line FROM page WHERE problem IS NOT NULL)",
        AND_THEIR_FIXES,
        ", found AS (SELECT item_id, resubmitted_id FROM page
                    UNION ALL SELECT item_id, resubmitted_id FROM sent CROSS JOIN upload_rows USING (upload_id, line))
         SELECT (SELECT max(line) FROM page),
             (SELECT json_group_array(s.id) FROM found CROSS JOIN stages s ON s.id = item_id
              WHERE status <> 'deleted' OR passed_on),
             (SELECT json_group_array(resubmitted_id) FROM found WHERE resubmitted_id IS NOT NULL)"
    );
    let (last_line, cases, resubmitted): (Option<u32>, Json, Json) =
        view.row(sql, (upload_id, line, lines)).await?;
    let Some(last_line) = last_line else { return Ok(None) };
    Ok(Some(Page { last_line, cases: cases.decode()?, resubmitted: resubmitted.decode()? }))
}

/// The rows that hold the data of these items: those that added or resubmitted them, and the
/// rejected rows that those were fixes of.
pub(crate) async fn of_items(view: &mut View, item_ids: &[i64]) -> Result<Vec<RowId>> {
    let sql = "WITH RECURSIVE copies (upload_id, line) AS (
                   SELECT upload_id, upload_line FROM json_each(?1) CROSS JOIN items it ON it.id = value
                   UNION ALL SELECT upload_id, line FROM json_each(?1) CROSS JOIN upload_rows ON resubmitted_id = value
                   UNION ALL SELECT fixes_upload, fixes_line FROM copies CROSS JOIN upload_rows USING (upload_id, line))
               SELECT json_group_array(json_array(upload_id, line)) FROM copies
               CROSS JOIN upload_rows USING (upload_id, line) WHERE cells <> '[]'";
    view.value::<Json>(sql, [Json::of(item_ids)]).await?.decode()
}

/// The other versions of these rows that were rejected.
pub(crate) async fn rejected_versions(view: &mut View, rows: &[RowId]) -> Result<Vec<RowId>> {
    let sql = concatcp!(
        "WITH asked (place, upload_id, line) AS (SELECT 0, value ->> 0, value ->> 1 FROM json_each(?))",
        AND_THEIR_VERSIONS,
        "SELECT upload_id, line FROM versions CROSS JOIN upload_rows USING (upload_id, line)
         WHERE item_id IS NULL AND resubmitted_id IS NULL AND cells <> '[]'"
    );
    view.rows(sql, [Json::of(rows)]).await
}

/// Leaves their lines and links. Setting the key to itself makes SQLite give the space back.
pub(crate) async fn blank(tx: &mut Tx, rows: &[RowId]) -> Result<()> {
    let sql = "UPDATE upload_rows SET line = line, cells = '[]', problem = iif(problem IS NULL, NULL, 'Its data has been removed.')
               WHERE (upload_id, line) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))";
    tx.execute(sql, [Json::of(rows)]).await
}
