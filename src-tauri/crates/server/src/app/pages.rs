//! The built UI, which is the window's own.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use worktray_engine::Code;

use crate::{Shared, v1};

pub struct Page {
    pub bytes: Cow<'static, [u8]>,
    pub media_type: String,
}

const INDEX: &str = "index.html";

static PAGES: OnceLock<fn(&str) -> Option<Page>> = OnceLock::new();

/// Each program hands over the pages that it carries, by their paths, before it starts a server.
/// Were they in this crate, every change to the UI would build the libraries again.
pub fn set_pages(find: fn(&str) -> Option<Page>) {
    PAGES.get_or_init(|| find);
}

pub(super) async fn index(State(shared): State<Arc<Shared>>) -> Response {
    page(&shared, INDEX, "no-cache").await
}

/// An asset's name changes with its content.
pub(super) async fn asset(State(shared): State<Arc<Shared>>, Path(name): Path<String>) -> Response {
    page(&shared, &format!("assets/{name}"), "max-age=31536000, immutable").await
}

/// A person reads these refusals, so they are plain text.
async fn page(shared: &Shared, path: &str, caching: &'static str) -> Response {
    match shared.engine.must_serve_browsers().await {
        Ok(()) => {}
        Err(off) if off.code == Code::Forbidden => {
            return (StatusCode::NOT_FOUND, off.message).into_response();
        }
        Err(error) => return (v1::status_of(&error), error.message).into_response(),
    }
    let Some(Page { mut bytes, media_type }) = PAGES.get().and_then(|find| find(path)) else {
        return (StatusCode::NOT_FOUND, "There is no such page.").into_response();
    };
    // Even the sign-in page must say so, and it can ask nothing.
    if path == INDEX && shared.engine.is_test_copy() {
        let marked = String::from_utf8_lossy(&bytes).replacen("<html", "<html data-test-copy", 1);
        bytes = marked.into_bytes().into();
    }
    let headers = [(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, caching.to_owned())];
    (headers, bytes).into_response()
}
