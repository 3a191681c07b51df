//! Saved views: a list's filter, sort and columns under a name, for oneself or for the team.

use crate::model::condition::check_field_name;
use crate::queries::columns::ListColumn;
use crate::queries::filter::{self, ItemQuery};
use crate::store::prelude::*;
use crate::store::tables::requests::caller;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct SavedView {
    pub id: i64,
    /// Null for a list over all queues.
    pub queue: Option<String>,
    pub name: String,
    /// It is the team's.
    pub shared: bool,
    /// With its sort, and the name that its queue has today.
    pub filter: ItemQuery,
    pub columns: Vec<ListColumn>,
    /// The field that its sums are split by.
    pub split_by: Option<String>,
    /// Grows with every change.
    pub version: i64,
    /// Whether the caller may change or remove it.
    pub may_change: bool,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct SavedViews {
    pub views: Vec<SavedView>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ViewQuery {
    /// Left out, the views of every queue, and those over all queues.
    pub queue: Option<String>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ViewId {
    pub id: i64,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct SaveView {
    /// The view to replace. Left out, a new one is made.
    pub id: Option<i64>,
    /// If given, the change is refused when the view has another version by now.
    pub version: Option<i64>,
    pub name: String,
    /// For the team, which takes the editor role. Left out, a new view is the caller's own.
    pub shared: Option<bool>,
    /// The view belongs to its queue. Its paging is not kept.
    pub filter: ItemQuery,
    pub columns: Option<Vec<ListColumn>>,
    pub split_by: Option<String>,
}

#[derive(sqlx::FromRow)]
struct ViewRow {
    id: i64,
    queue_id: Option<i64>,
    queue: Option<String>,
    name: String,
    shared: bool,
    filter: Json,
    columns: Json,
    split_by: Option<String>,
    version: i64,
}

/// A list over all queues is for those who reach them all.
fn may_share(actor: &Actor, queue_id: Option<i64>) -> bool {
    actor.role >= Role::Editor && (queue_id.is_some() || actor.queues.is_none())
}

fn not_for_the_team() -> Error {
    let message = "Changing the team's views needs the editor role, for every queue that they list. \
                   Save a view of your own instead.";
    Error::new(Code::Forbidden, message).at("shared")
}

/// Those that the caller sees.
async fn find(view: &mut View, id: Option<i64>, queue_id: Option<i64>) -> Result<Vec<SavedView>> {
    let sql = "SELECT v.*, q.name AS queue, owner IS NULL AS shared FROM views v LEFT JOIN queues q ON q.id = queue_id
         WHERE q.deleted IS NULL AND coalesce(owner = ?1, 1) AND coalesce(v.id = ?2, 1) AND (?3 IS NULL OR queue_id = ?3)
         ORDER BY v.name_folded, v.id";
    let mut rows: Vec<ViewRow> = view.rows(sql, (caller(&view.actor), id, queue_id)).await?;
    rows.retain(|row| row.queue_id.is_none_or(|id| view.actor.may_see(id)));
    let saved = rows.into_iter().map(|row| {
        Ok(SavedView {
            filter: ItemQuery { queue: row.queue.clone(), ..row.filter.decode()? },
            columns: row.columns.decode()?,
            may_change: !row.shared || may_share(&view.actor, row.queue_id),
            id: row.id,
            queue: row.queue,
            name: row.name,
            shared: row.shared,
            split_by: row.split_by,
            version: row.version,
        })
    });
    saved.collect()
}

async fn to_change(view: &mut View, id: i64) -> Result<SavedView> {
    Some(view.view_get(ViewId { id }).await?)
        .filter(|it| it.may_change)
        .ok_or_else(not_for_the_team)
}

impl View {
    pub async fn view_list(&mut self, ViewQuery { queue }: ViewQuery) -> Result<SavedViews> {
        let queue_id = match queue {
            Some(name) => Some(queues::named(self, &name).await?.id),
            None => None,
        };
        Ok(SavedViews { views: find(self, None, queue_id).await? })
    }

    pub async fn view_get(&mut self, ViewId { id }: ViewId) -> Result<SavedView> {
        let gone = || Error::not_found(format!("There is no view {id}. It may have been removed."));
        find(self, Some(id), None).await?.pop().ok_or_else(gone)
    }
}

impl Tx {
    pub async fn view_save(&mut self, request: SaveView) -> Result<SavedView> {
        let SaveView { id, version, name, shared, filter, columns, split_by } = request;
        let before = match id {
            Some(id) => Some(to_change(self, id).await?),
            None => None,
        };
        if before.as_ref().zip(version).is_some_and(|(before, version)| before.version != version) {
            return Err(Error::conflict(
                "The view has changed since you opened it, so nothing was saved.",
            ));
        }
        let name = text::required("name", &name, limits::NAME_CHARS)?;
        let queue_id = filter::queue_of(self, &filter).await?.map(|queue| queue.id);
        let shared = shared.or(before.map(|before| before.shared)).unwrap_or(false);
        if shared && !may_share(&self.actor, queue_id) {
            return Err(not_for_the_team());
        }
        let columns = columns.unwrap_or_default();
        ListColumn::check_all(&columns)?;
        split_by.as_ref().map_or(Ok(()), |field| check_field_name("split_by", field))?;
        filter::check(self, &filter).await?;
        let filter =
            Json::of(&ItemQuery { queue: None, limit: None, cursor: None, offset: None, ..filter });
        filter.check_as_data("filter")?;

        let owner = (!shared).then(|| caller(&self.actor));
        let sql = "SELECT count(*), coalesce(max(name_folded = ?), 0) FROM views
                   WHERE queue_id IS ? AND owner IS ? AND id IS NOT ?";
        let (others, is_taken): (u32, bool) =
            self.row(sql, (fold(&name), queue_id, &owner, id)).await?;
        let who = if shared { "The team already has" } else { "You already have" };
        if is_taken {
            return Err(Error::conflict(format!("{who} a view named \"{name}\".")).at("name"));
        }
        if others >= limits::VIEWS {
            let message = format!("{who} {} views of this list. Remove one first.", limits::VIEWS);
            return Err(Error::new(Code::TooLarge, message));
        }
        let sql = "INSERT OR REPLACE INTO views
                   VALUES (?1, ?2, ?3, ?4, ?5, coalesce((SELECT version FROM views WHERE id = ?1), 0) + 1, ?6, ?7, ?8)
                   RETURNING id";
        let id = self
            .value(
                sql,
                (id, queue_id, owner, &name, fold(&name), filter, Json::of(&columns), split_by),
            )
            .await?;
        self.view_get(ViewId { id }).await
    }

    pub async fn view_remove(&mut self, ViewId { id }: ViewId) -> Result<SavedView> {
        let removed = to_change(self, id).await?;
        self.execute("DELETE FROM views WHERE id = ?", [id]).await?;
        Ok(removed)
    }
}
