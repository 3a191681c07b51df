//! Files on their way from a browser, and to it.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use futures_util::StreamExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;
use worktray_api::{Access, Operation, PickedFiles, op, unkept};
use worktray_engine::{Code, Error, Purpose, Result, Role};

use super::{Answer, reply, session, small_request};
use crate::Shared;

/// As much as an upload reads.
const FILE_BYTES: u64 = 1 << 30;
const PIECE_BYTES: usize = 64 << 10;

/// No lower role has an operation that reads a file, so none may take up the disk with one.
const SENDING: Purpose = Purpose { name: "Sending a file", right: op::upload_preview::RIGHT };
const FETCHING: Purpose = Purpose { name: "Downloading", right: Role::Viewer };

/// The account that files belong to.
async fn owner(shared: &Shared, headers: &HeaderMap, purpose: Purpose) -> Result<Option<i64>> {
    let mut actor = shared.engine.session_actor(&session::token(headers), true).await?;
    actor.purpose = purpose;
    actor.must_have_right().map(|()| actor.account)
}

pub(super) async fn receive(
    State(shared): State<Arc<Shared>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Body,
) -> Answer {
    let (owner, files) = (owner(&shared, &headers, SENDING).await?, &shared.desks.files);
    let query = query.unwrap_or_default();
    let name = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "name");
    let (_, name) = name.ok_or_else(|| Error::invalid("name", "The file needs a name."))?;
    must_fit(body.size_hint().lower())?;
    let picked = files.reserve(owner, Access::Read, &name)?;
    keep(files, owner, &picked.id, body).await.inspect_err(|_| files.discard(&picked.id))?;
    Ok(reply(&picked))
}

async fn keep(files: &PickedFiles, owner: Option<i64>, id: &str, body: Body) -> Result<()> {
    let place = files.locate(owner, Access::Read, id)?;
    let mut file = tokio::fs::File::create(&place.path).await.map_err(|error| unkept(&error))?;
    let (mut pieces, mut bytes) = (body.into_data_stream(), 0);
    while let Some(piece) = pieces.next().await {
        let piece = piece.map_err(|_| Error::invalid("file", "Only part of the file arrived."))?;
        bytes += piece.len() as u64;
        must_fit(bytes)?;
        files.note_size(id, bytes)?;
        file.write_all(&piece).await.map_err(|error| unkept(&error))?;
    }
    file.flush().await.map_err(|error| unkept(&error))
}

/// Removes a file that was sent, without waiting for it to expire.
pub(super) async fn discard(
    State(shared): State<Arc<Shared>>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Answer {
    let (owner, files) = (owner(&shared, &headers, SENDING).await?, &shared.desks.files);
    files.locate(owner, Access::Read, &id)?;
    files.discard(&id);
    Ok(reply(&serde_json::json!({})))
}

fn must_fit(bytes: u64) -> Result<()> {
    if bytes > FILE_BYTES {
        return Err(Error::new(Code::TooLarge, "The file is larger than 1 GB.").at("file"));
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Download {
    name: String,
}

/// A place for an operation to write to.
pub(super) async fn reserve(
    State(shared): State<Arc<Shared>>,
    headers: HeaderMap,
    body: Body,
) -> Answer {
    let owner = owner(&shared, &headers, FETCHING).await?;
    let Download { name } = small_request(body).await?;
    Ok(reply(&shared.desks.files.reserve(owner, Access::Write, &name)?))
}

/// Always as bytes to save, whatever its name says: an attached page or drawing must never run.
pub(super) async fn download(
    State(shared): State<Arc<Shared>>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Answer {
    let owner = owner(&shared, &headers, FETCHING).await?;
    let place = shared.desks.files.locate(owner, Access::Write, &id)?;
    // Operations write a file whole or not at all.
    let unwritten = |_| Error::not_found("That file has not been written.");
    let file = tokio::fs::File::open(&place.path).await.map_err(unwritten)?;
    let bytes = file.metadata().await.map_err(|error| unkept(&error))?.len();
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_LENGTH, bytes.to_string()),
        (header::CONTENT_DISPOSITION, attachment(&place.name)),
    ];
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(file, PIECE_BYTES))).into_response())
}

/// RFC 6266: the name in UTF-8, after a plain one for programs that cannot read that.
fn attachment(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !" ._-".contains(c), "_");
    let encoded = utf8_percent_encode(name, NON_ALPHANUMERIC);
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{encoded}")
}
