//! The browser's door: Worktray's pages, and under `/app` what they need to work.
//!
//! A session's cookie counts only here, and a token never does.

mod calls;
mod events;
mod files;
mod pages;
mod session;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;
use worktray_api::PickedFiles;
use worktray_engine::{Code, Engine, Error, parse_request, text_of};

pub use pages::{Page, set_pages};

use crate::{Shared, v1};

/// For any request but a call or a file.
const SMALL_BODY_BYTES: usize = 16 << 10;
const BETWEEN_SWEEPS: Duration = Duration::from_secs(60);

/// The component library writes styles into the page. Nothing else may be inline or come from elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; font-src 'self' data:; connect-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

const SECURITY_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// What the server keeps for browsers, besides the sessions in the store.
pub(crate) struct Desks {
    files: Arc<PickedFiles>,
    running: calls::Running,
    streams: events::Streams,
}

impl Desks {
    pub fn open(engine: &Engine) -> Self {
        let files = PickedFiles::open(engine.folder());
        let swept = Arc::downgrade(&files);
        tokio::spawn(async move {
            while swept.upgrade().map(|files| files.expire(Instant::now())).is_some() {
                tokio::time::sleep(BETWEEN_SWEEPS).await;
            }
        });
        Self { files, running: calls::Running::default(), streams: events::Streams::default() }
    }
}

pub(crate) fn routes() -> Router<Arc<Shared>> {
    let nothing = async || Refused::from(Error::not_found("There is nothing at this address."));
    Router::new()
        .route("/", get(pages::index))
        .route("/assets/{name}", get(pages::asset))
        .route("/app/session", post(session::open).delete(session::close))
        .route("/app/call/{operation}", post(calls::call))
        .route("/app/cancel", post(calls::cancel))
        .route("/app/events", get(events::stream))
        .route("/app/files", post(files::receive))
        .route("/app/files/{id}", get(files::download).delete(files::discard))
        .route("/app/downloads", post(files::reserve))
        .route("/app/{*rest}", any(nothing))
        .route_layer(middleware::from_fn(guard_request))
}

/// Cancelled when the browser hangs up or the server stops answering.
#[derive(Clone)]
struct HungUp(CancellationToken);

/// Every request runs to its end, even if the browser hangs up.
async fn guard_request(mut request: Request, next: Next) -> Response {
    let hung_up = CancellationToken::new();
    request.extensions_mut().insert(HungUp(hung_up.clone()));
    let _on_hanging_up = hung_up.drop_guard();
    let mut response = match must_come_from_our_pages(&request) {
        Ok(()) => tokio::spawn(next.run(request))
            .await
            .unwrap_or_else(|panic| Refused::from(Error::storage(panic)).into_response()),
        Err(refused) => refused.into_response(),
    };
    let headers = response.headers_mut();
    for (name, value) in SECURITY_HEADERS {
        headers.insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.remove(header::WWW_AUTHENTICATE);
    response
}

/// The guard has refused any Origin but our own. No form of another site can send these content types.
fn must_come_from_our_pages(request: &Request) -> Result<(), Refused> {
    if request.method().is_safe() {
        return Ok(());
    }
    if !request.headers().contains_key(header::ORIGIN) {
        return Err(Error::new(Code::Forbidden, "The request has no Origin header.").into());
    }
    let is_file = request.uri().path() == "/app/files";
    let wanted = if is_file { "application/octet-stream" } else { "application/json" };
    let given = header_text(request.headers(), "content-type").and_then(|it| it.split(';').next());
    if request.method() == Method::DELETE
        || given.is_some_and(|it| it.trim().eq_ignore_ascii_case(wanted))
    {
        return Ok(());
    }
    let error = Error::new(Code::Invalid, format!("The content type must be {wanted}."));
    Err(Refused(StatusCode::UNSUPPORTED_MEDIA_TYPE, error))
}

/// In the form that `/api/v1` gives.
struct Refused(StatusCode, Error);

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        Self(v1::status_of(&error), error)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        v1::json(self.0, text_of(&serde_json::json!({ "error": self.1 })))
    }
}

type Answer = Result<Response, Refused>;

fn reply(value: &impl serde::Serialize) -> Response {
    v1::json(StatusCode::OK, text_of(value))
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

async fn small_request<T: DeserializeOwned>(body: Body) -> Result<T, Error> {
    let bytes = axum::body::to_bytes(body, SMALL_BODY_BYTES).await;
    let bytes = bytes.map_err(|_| Error::new(Code::TooLarge, "The request is too large."))?;
    let not_utf8 = |_| Error::new(Code::Invalid, "The request is not UTF-8.");
    parse_request(std::str::from_utf8(&bytes).map_err(not_utf8)?)
}
