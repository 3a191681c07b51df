//! Recognising a request that is sent again because its answer was lost.

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::base::prelude::*;
use crate::model::actor::Actor;
use crate::store::batching::write::Write;
use crate::store::tx::Tx;

/// A request that carries a `request_id`.
pub(crate) struct Repeatable {
    id: String,
    digest: String,
}

impl Repeatable {
    pub fn of(id: &Option<String>, operation: &str, body: &impl Serialize) -> Result<Option<Self>> {
        let Some(id) = id else { return Ok(None) };
        text::required("request_id", id, limits::NAME_CHARS)?;
        Ok(Some(Self { id: id.clone(), digest: digest(operation, body) }))
    }
}

pub(crate) fn digest(operation: &str, body: &impl Serialize) -> String {
    format!("{:x}", Sha256::digest(text_of(&(operation, body))))
}

/// Whose `request_id` it is. Names will not do: the robots of a trigger share one, and a revoked
/// agent's can be given again.
pub(crate) fn caller(actor: &Actor) -> String {
    match (actor.run, actor.account) {
        (Some(run), _) => format!("run {run}"),
        (None, Some(account)) => format!("account {account}"),
        (None, None) => format!("name {}", actor.name),
    }
}

pub(crate) async fn first_answer<T: DeserializeOwned>(
    tx: &mut Tx,
    request: &Option<Repeatable>,
) -> Result<Option<T>> {
    let Some(request) = request else { return Ok(None) };
    let forgotten = tx.now.plus_seconds(-i64::from(limits::REQUEST_MEMORY_SECONDS));
    let sql = "DELETE FROM requests WHERE at < 0 + ?;
               SELECT digest, reply FROM requests WHERE caller = ? AND request_id = ?";
    let query = sqlx::query_as(sql).bind(forgotten).bind(caller(&tx.actor)).bind(&request.id);
    let known: Option<(String, Json)> =
        query.fetch_optional(tx.db_keeping_read_ahead().await?).await?;
    match known {
        None => Ok(None),
        Some((digest, reply)) if digest == request.digest => reply.decode().map(Some),
        Some(_) => {
            let message =
                format!("The request_id \"{}\" was used for another request.", request.id);
            Err(Error::conflict(message).at("request_id"))
        }
    }
}

pub(crate) fn remember(
    tx: &mut Tx,
    request: Option<Repeatable>,
    reply: &impl Serialize,
    item_id: i64,
) {
    let Some(request) = request else { return };
    let row = Write::to("requests", None)
        .set("caller", caller(&tx.actor))
        .set("request_id", request.id)
        .set("at", tx.now)
        .set("digest", request.digest)
        .set("try_id", item_id)
        .set("reply", text_of(reply));
    tx.pending.push(row);
}
