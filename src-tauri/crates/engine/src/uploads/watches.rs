//! Watched folders: which queue has which. The `folders` crate does the watching.

use std::path::{Path, PathBuf};

use crate::model::calendar::TimeOfDay;
use crate::store::prelude::*;

/// The folders that Worktray keeps inside a watched one.
pub const TRAYS: [&str; 3] = ["done", "problem", "results"];

#[derive(Debug, Clone, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct SetWatch {
    pub queue: String,
    pub folder: PathBuf,
    /// The saved layout that its files are read with.
    pub layout: Option<String>,
    /// Raises an alert if no file has come by this time on a working day.
    pub expected_by: Option<TimeOfDay>,
}

/// What the host last saw in a folder. No text of it holds a path.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default)]
pub struct FolderStatus {
    /// Why the folder cannot be read or written.
    pub trouble: Option<String>,
    /// A sentence for each file that has been left alone for minutes.
    pub held: Vec<String>,
    /// The file that is expected has not come.
    pub overdue: bool,
}

/// The watch of a queue that is not deleted.
#[derive(Debug, Clone, sqlx::FromRow)]
pub struct WatchRow {
    pub queue_id: i64,
    pub queue: String,
    pub folder: String,
    pub layout: Option<String>,
    pub(super) expected_by: Option<String>,
    pub(super) expected_since: Timestamp,
    #[sqlx(json)]
    #[sqlx(rename = "status")]
    pub status: FolderStatus,
}

/// A watch as history tells it. Its path is left out, as history is read at other desks too.
#[derive(Default, Serialize)]
struct WatchSummary {
    watched_folder: Option<String>,
    folder_layout: Option<String>,
    file_expected_by: Option<String>,
}

impl WatchSummary {
    fn of(watch: Option<&WatchRow>) -> Self {
        watch.map_or_else(Self::default, |watch| Self {
            watched_folder: Some(name_of(&watch.folder)),
            folder_layout: watch.layout.clone(),
            file_expected_by: watch.expected_by.clone(),
        })
    }
}

fn name_of(folder: &str) -> String {
    Path::new(folder).file_name().map_or(folder.into(), |name| name.to_string_lossy().into_owned())
}

impl View {
    pub async fn watch_rows(&mut self) -> Result<Vec<WatchRow>> {
        let sql = "SELECT w.*, q.name AS queue FROM watches w JOIN queues q ON q.id = w.queue_id
                   WHERE q.deleted IS NULL ORDER BY q.name_folded";
        self.rows(sql, ()).await
    }

    /// Refuses what `watch_set` would, before anything is made in the folder. Gives the queue's id.
    pub async fn watch_check(&mut self, request: &SetWatch) -> Result<i64> {
        self.must_be_real("watches no folders")?;
        let queue = queues::named(self, &request.queue).await?;
        queue.must_be_ordinary()?;
        layout_of(self, request).await?;
        let wanted = &request.folder;
        let is_in_tray = |inner: &Path, outer: &Path| {
            TRAYS.iter().any(|tray| inner.starts_with(outer.join(tray)))
        };
        for other in self.watch_rows().await? {
            let (folder, is_own) = (Path::new(&other.folder), other.queue_id == queue.id);
            let name = &other.queue;
            let message = if wanted == folder && !is_own {
                format!("The queue \"{name}\" watches this folder already.")
            } else if is_in_tray(wanted, folder) {
                format!(
                    "Worktray files things here for the queue \"{name}\", so it cannot be watched."
                )
            } else if is_in_tray(folder, wanted) && !is_own {
                format!("Worktray would file things into the folder that \"{name}\" watches.")
            } else {
                continue;
            };
            return Err(Error::conflict(message).at("folder"));
        }
        Ok(queue.id)
    }
}

impl Tx {
    /// `folder` is the real path. A deleted queue that had this folder loses it.
    pub async fn watch_set(&mut self, request: SetWatch) -> Result<()> {
        let queue_id = self.watch_check(&request).await?;
        let layout = layout_of(self, &request).await?;
        let folder = request.folder.to_str().ok_or_else(|| {
            Error::invalid("folder", "The folder's name has letters that cannot be stored.")
        })?;
        let before = of_queue(self, queue_id).await?;
        let sql = "DELETE FROM watches WHERE folder = ?2 AND queue_id <> ?1;
                   INSERT INTO watches (queue_id, folder, layout, expected_by, expected_since)
                   VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT (queue_id) DO UPDATE SET folder = ?2, layout = ?3, expected_by = ?4,
                       expected_since = iif(expected_by IS ?4, expected_since, ?5),
                       status = iif(folder = ?2, status, '{}')";
        self.execute(
            sql,
            (queue_id, folder, layout, request.expected_by.map(String::from), self.now),
        )
        .await?;
        let after = of_queue(self, queue_id).await?;
        record_change(self, queue_id, before, after);
        Ok(())
    }

    /// The folder and its files stay as they are.
    pub async fn watch_remove(&mut self, QueueName { queue }: QueueName) -> Result<()> {
        let id = queues::named(self, &queue).await?.id;
        let Some(before) = of_queue(self, id).await? else {
            return Err(Error::not_found(format!("\"{queue}\" watches no folder.")).at("queue"));
        };
        self.execute("DELETE FROM watches WHERE queue_id = ?", [id]).await?;
        record_change(self, id, Some(before), None);
        Ok(())
    }

    pub async fn watch_saw(&mut self, watch: WatchRow, status: FolderStatus) -> Result<()> {
        let sql = "UPDATE watches SET status = ? WHERE queue_id = ? AND folder = ?";
        self.execute(sql, (Json::of(&status), watch.queue_id, watch.folder)).await
    }
}

async fn of_queue(view: &mut View, queue_id: i64) -> Result<Option<WatchRow>> {
    Ok(view.watch_rows().await?.into_iter().find(|watch| watch.queue_id == queue_id))
}

/// The layout's name as it was saved.
async fn layout_of(view: &mut View, request: &SetWatch) -> Result<Option<String>> {
    let Some(name) = &request.layout else { return Ok(None) };
    let layouts = view.layout_list(QueueName { queue: request.queue.clone() }).await?;
    Ok(Some(layouts.named(name)?.name.clone()))
}

fn record_change(tx: &mut Tx, queue_id: i64, before: Option<WatchRow>, after: Option<WatchRow>) {
    let settings = |watch: &Option<WatchRow>| {
        watch.clone().map(|watch| (watch.folder, watch.layout, watch.expected_by))
    };
    if settings(&before) == settings(&after) {
        return;
    }
    let (was, mut is) = (WatchSummary::of(before.as_ref()), WatchSummary::of(after.as_ref()));
    let has_moved = before.map(|it| it.folder) != after.map(|it| it.folder);
    if has_moved && was.watched_folder == is.watched_folder {
        is.watched_folder = is.watched_folder.map(|name| format!("{name}, in another place"));
    }
    let change = Change::between(&was, &is);
    events::record(tx, Action::QueueEdited, Subject::queue(queue_id), change, None);
}

/// Without its layout, a folder's files would become items with other fields and no reference.
pub(super) async fn must_not_need(view: &mut View, queue_id: i64, layout: &str) -> Result<()> {
    let in_use = of_queue(view, queue_id).await?.and_then(|watch| watch.layout);
    if in_use.is_some_and(|name| fold(&name) == fold(layout)) {
        return Err(Error::conflict(format!(
            "The queue's watched folder is read with \"{layout}\". An administrator must first give \
             it another layout, or none."
        )));
    }
    Ok(())
}
