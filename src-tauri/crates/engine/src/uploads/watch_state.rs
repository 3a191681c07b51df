//! How a watched folder is doing: what needs a person, and whether its file is overdue.

use std::path::{Path, PathBuf};

use chrono::Local;

use crate::model::alert::{AlertKind, Trouble};
use crate::model::calendar::{TimeOfDay, date_of};
use crate::store::prelude::*;
use crate::store::tables::calendar;
use crate::uploads::watched_files::WatchedFile;
use crate::uploads::watches::{FolderStatus, WatchRow};

const PROBLEMS_LISTED: usize = 100;

#[derive(Debug, Default, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct WatchQuery {
    pub queue: Option<String>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProblemId {
    /// As `watch_list` gives it.
    pub id: i64,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Watch {
    pub queue: String,
    /// Given only at the workstation.
    pub folder: Option<String>,
    pub layout: Option<String>,
    pub expected_by: Option<String>,
    pub last_file: Option<Timestamp>,
    #[serde(flatten)]
    pub status: FolderStatus,
    /// The latest of the files that need a person.
    pub problems: Vec<ProblemFile>,
    pub problem_count: usize,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Watches {
    pub watches: Vec<Watch>,
}

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct ProblemFile {
    pub id: i64,
    /// Its name now, which has a time in it if its own was taken.
    pub name: String,
    pub arrived: Timestamp,
    /// Why it was not added. Null if it was, apart from its rejected rows.
    pub why: Option<String>,
    pub can_preview: bool,
    pub upload: Option<i64>,
    pub rejected: u32,
}

impl View {
    pub async fn watch_list(&mut self, WatchQuery { queue }: WatchQuery) -> Result<Watches> {
        let visible: Vec<i64> = queues::visible_ids(self, queue.as_deref()).await?.decode()?;
        let mut watches = Vec::new();
        for row in self.watch_rows().await? {
            if !visible.contains(&row.queue_id) {
                continue;
            }
            let mut problems = problems_of(self, &row).await?;
            let problem_count = problems.len();
            problems.truncate(PROBLEMS_LISTED);
            let sql = "SELECT max(arrived) FROM watched_files WHERE queue_id = ?";
            let last_file = self.value(sql, [row.queue_id]).await?;
            let WatchRow { queue, folder, layout, expected_by, status, .. } = row;
            let folder = Some(folder).filter(|_| !self.actor.remote);
            watches.push(Watch {
                queue,
                folder,
                layout,
                expected_by,
                last_file,
                status,
                problems,
                problem_count,
            });
        }
        Ok(Watches { watches })
    }

    /// Where a problem file is.
    pub async fn watch_problem_path(&mut self, ProblemId { id }: ProblemId) -> Result<PathBuf> {
        match visible_file(self, id).await? {
            WatchedFile { problem: None, .. } => {
                Err(Error::conflict("Somebody has dealt with this file already."))
            }
            WatchedFile { folder, filed: true, tray: Some(tray), filed_as: Some(name), .. } => {
                Ok(Path::new(&folder).join(tray.folder_name()).join(name))
            }
            _ => Err(Error::conflict("This file is not in the folder \"problem\".")),
        }
    }

    /// Whether the expected time of a working day has passed, with no file on that day or since.
    /// A file that a person uploaded counts too.
    pub async fn watch_is_overdue(&mut self, watch: &WatchRow) -> Result<bool> {
        let Some(by) = watch.expected_by.clone().and_then(|by| TimeOfDay::try_from(by).ok()) else {
            return Ok(false);
        };
        let sql = "SELECT max(at) FROM (
                   SELECT max(arrived) AS at FROM watched_files WHERE queue_id = ?1
                   UNION ALL SELECT max(created) FROM uploads WHERE queue_id = ?1 AND added + unchanged > 0)";
        let last = self.value::<Option<Timestamp>>(sql, [watch.queue_id]).await?;
        let (calendar, now) = (calendar::of(self).await?, self.now);
        let day = |moment| date_of(moment, &Local);
        let mut without_file = std::iter::successors(Some(day(now)), |date| date.pred_opt())
            .take_while(|date| *date >= day(watch.expected_since) && Some(*date) > last.map(day));
        Ok(without_file.any(|date| calendar.is_working_day(date) && by.on(date, &Local) <= now))
    }
}

impl Tx {
    /// The file stays where it is.
    pub async fn watch_problem_dismiss(&mut self, ProblemId { id }: ProblemId) -> Result<Watches> {
        let watched = visible_file(self, id).await?;
        let sql = "UPDATE watched_files SET problem = NULL, has_rejects = 0
                   WHERE id = ? AND (problem IS NOT NULL OR has_rejects)";
        if self.execute_counting(sql, [id]).await? > 0 {
            let change = Change::to(&serde_json::json!({ "problem_file_dismissed": watched.name }));
            let subject = Subject::queue(watched.queue_id);
            events::record(self, Action::QueueEdited, subject, change, None);
        }
        let queue = queues::with_id(self, watched.queue_id).await?.settings.name;
        self.watch_list(WatchQuery { queue: Some(queue) }).await
    }
}

async fn visible_file(view: &mut View, id: i64) -> Result<WatchedFile> {
    let visible: Vec<i64> = queues::visible_ids(view, None).await?.decode()?;
    let watched = view.watched_file_get(id).await?.filter(|it| visible.contains(&it.queue_id));
    watched.ok_or_else(|| Error::not_found(format!("There is no problem file {id}.")))
}

/// Newest first. Those from a folder that the queue had before are still its problems.
async fn problems_of(view: &mut View, watch: &WatchRow) -> Result<Vec<ProblemFile>> {
    let sql = "SELECT a.id, iif(filed, coalesce(filed_as, name), name) AS name, arrived, problem AS why,
                      problem IS NOT NULL AND filed AND tray IS NOT NULL AS can_preview,
                      upload_id AS upload, iif(has_rejects, u.rejected, 0) AS rejected
               FROM watched_files a INDEXED BY watched_files_unresolved LEFT JOIN uploads u ON u.id = a.upload_id
               WHERE a.queue_id = ? AND (problem IS NOT NULL OR has_rejects)
                 AND (problem IS NOT NULL OR u.state = 'complete')
               ORDER BY a.id DESC";
    view.rows(sql, [watch.queue_id]).await
}

pub(crate) async fn troubles(view: &mut View) -> Result<Vec<Trouble>> {
    let mut troubles = Vec::new();
    for watch in view.watch_rows().await? {
        let problems = problems_of(view, &watch).await?;
        let FolderStatus { trouble, held, overdue } = &watch.status;
        let not_added = problems.iter().filter(|it| it.why.is_some()).count() + held.len();
        let counts: [(AlertKind, u32); 4] = [
            (AlertKind::FileProblem, not_added as u32),
            (AlertKind::RowsRejected, problems.iter().map(|it| it.rejected).sum()),
            (AlertKind::FolderUnreachable, trouble.is_some().into()),
            (AlertKind::FileOverdue, (*overdue).into()),
        ];
        let holding = counts.into_iter().filter(|(_, count)| *count > 0);
        let queue_id = watch.queue_id;
        troubles.extend(holding.map(|(kind, count)| Trouble { queue_id, kind, count }));
    }
    Ok(troubles)
}
