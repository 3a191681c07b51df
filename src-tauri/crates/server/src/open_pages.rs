//! What answers without a token or a sign-in: the health check, and how to trust this workstation.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use worktray_api::{DESK_CERTIFICATE_FILE, desk_guide};
use worktray_engine::{Actor, Hosting};

use crate::Shared;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/health", get(health))
        .route("/trust", get(guide))
        .route(&format!("/{DESK_CERTIFICATE_FILE}"), get(certificate))
}

/// Closed at once, since a connection that has had a good answer may otherwise rest for ever.
fn closing_response(status: StatusCode, kind: &'static str, body: String) -> Response {
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONNECTION, "close"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'"),
    ];
    (status, headers, body).into_response()
}

async fn health(State(shared): State<Arc<Shared>>) -> Response {
    let read = async { shared.engine.read_briefly(&Actor::worktray()).await?.settings().await };
    let (status, word) = match shared.engine.must_be_in_service().and(read.await) {
        Ok(_) => (StatusCode::OK, "ok"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "failing"),
    };
    closing_response(status, "application/json", format!(r#"{{"status":"{word}"}}"#))
}

async fn guide(State(shared): State<Arc<Shared>>) -> Response {
    about_hosting(&shared, "text/html; charset=utf-8", |hosting| desk_guide(&hosting).ok()).await
}

async fn certificate(State(shared): State<Arc<Shared>>) -> Response {
    about_hosting(&shared, "application/x-x509-ca-cert", |it| Some(it.desk_certificate?.pem)).await
}

async fn about_hosting(
    shared: &Shared,
    kind: &'static str,
    body: impl Fn(Hosting) -> Option<String>,
) -> Response {
    match shared.engine.hosting().await.ok().flatten().and_then(body) {
        Some(body) => closing_response(StatusCode::OK, kind, body),
        None => closing_response(
            StatusCode::NOT_FOUND,
            "text/plain",
            "There is nothing to set up here.".into(),
        ),
    }
}
