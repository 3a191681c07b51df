//! `/api/v1`: each operation at its name.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use worktray_engine::{Code, Error, Result, text_of};

use crate::Shared;
use crate::guard::{BodyText, SMALL_BODY_BYTES, detached};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    let only_post = async || {
        let error = Error::new(Code::Invalid, "Operations are called with POST.");
        (StatusCode::METHOD_NOT_ALLOWED, refusal(&error))
    };
    Router::new()
        .route("/api/v1/openapi.json", get(openapi))
        .route("/api/v1/{operation}", post(operation).fallback(only_post))
}

async fn openapi(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Response {
    answer(shared.call_as(&headers).await.map(|_| text_of(&worktray_api::openapi())))
}

async fn operation(
    State(shared): State<Arc<Shared>>,
    Path(operation): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let reply = async {
        let mut call = shared.call_bearing(&headers);
        let is_small =
            body.size_hint().upper().is_some_and(|bytes| bytes <= SMALL_BODY_BYTES as u64);
        // A stranger's large request is not even read.
        if !is_small {
            call = call.identified().await?;
        }
        let body = BodyText::read(&headers, body).await?;
        detached(call, async move |call| {
            Ok(call.dispatch(&operation, body.text()).await?.json_text())
        })
        .await
    };
    answer(reply.await)
}

fn answer(reply: Result<String>) -> Response {
    reply.map_or_else(|error| refusal(&error), |reply| json(StatusCode::OK, reply))
}

pub(crate) fn json(status: StatusCode, body: String) -> Response {
    let mut response = (
        status,
        [(header::CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"))],
        body,
    )
        .into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    match error.code {
        Code::Invalid => StatusCode::BAD_REQUEST,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::DuplicateReference | Code::LeaseLost | Code::Conflict => StatusCode::CONFLICT,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::SchemaViolation => StatusCode::UNPROCESSABLE_ENTITY,
        Code::Cancelled | Code::Storage => {
            tracing::error!("{error}");
            StatusCode::SERVICE_UNAVAILABLE
        }
    }
}

pub(crate) fn refusal(error: &Error) -> Response {
    json(status_of(error), text_of(&serde_json::json!({ "error": error })))
}
