//! Posting an item to a URL, and reading the reply as its outcome.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, Response, StatusCode};
use tokio_util::sync::CancellationToken;
use worktray_engine::{ExceptionKind, Item, Json, Pair, limits};

use crate::{Outcome, Ran};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const LOGGED_CHARS: usize = 20_000;
const REASON_CHARS: usize = 300;

/// Follows no redirect, which could carry a token or a header secret to another server.
pub fn http_client() -> ClientBuilder {
    Client::builder().redirect(reqwest::redirect::Policy::none()).connect_timeout(CONNECT_TIMEOUT)
}

/// The innermost cause, which says what happened. The outer ones would repeat the URL.
pub fn cause(error: &reqwest::Error) -> String {
    let mut cause: &dyn Error = error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    cause.to_string()
}

pub(crate) async fn post(
    url: &str,
    headers: &[Pair],
    timeout: Duration,
    item: &Item,
    kill: &CancellationToken,
) -> Ran {
    let body = Json::of(item);
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let mut log = format!("POST {address}\nIdempotency-Key: {}\n", item.idempotency_key);
    log.extend(headers.iter().map(|header| format!("{}: (secret)\n", header.name)));
    log += &format!("\n{}\n\n", cut(body.text(), LOGGED_CHARS));

    let exchange = async {
        // A client of its own, so that a connection gone stale never looks like a lost reply.
        let client = http_client()
            .connect_timeout(CONNECT_TIMEOUT.min(timeout / 2))
            .timeout(timeout)
            .build()?;
        let mut request = client.post(url).header(CONTENT_TYPE, "application/json");
        for Pair { name, value } in headers {
            request = request.header(name, value.as_deref().unwrap_or_default());
        }
        let request = request.header("Idempotency-Key", &item.idempotency_key);
        Ok::<_, reqwest::Error>(read(request.body(body.text().to_owned()).send().await?).await)
    };
    // A server may echo what it was sent, with or without the "Bearer" in front.
    let values = headers.iter().filter_map(|header| header.value.as_deref());
    let secrets =
        values.flat_map(|value| [value, value.rsplit(' ').next().unwrap_or(value)]).chain([query]);
    let hide = |text: &str| {
        secrets
            .clone()
            .filter(|s| s.len() > 3)
            .fold(text.to_owned(), |text, s| text.replace(s, "(secret)"))
    };

    let outcome = match kill.run_until_cancelled(exchange).await {
        None => Outcome::Unknown("The request was stopped before its reply came.".into()),
        Some(Err(error)) if error.is_builder() => {
            Outcome::CannotStart(format!("Cannot call the URL: {}.", hide(&cause(&error))))
        }
        Some(Err(error)) if error.is_connect() => Outcome::failure(
            ExceptionKind::Application,
            format!("Could not connect: {}.", hide(&cause(&error))),
        ),
        Some(Err(error)) => {
            Outcome::Unknown(format!("The request got no reply: {}.", hide(&cause(&error))))
        }
        Some(Ok(reply)) => {
            let text = hide(&String::from_utf8_lossy(reply.body.as_deref().unwrap_or_default()));
            log += &format!("HTTP {}\n\n{}\n", reply.status, cut(&text, LOGGED_CHARS));
            reply.outcome(&text)
        }
    };
    Ran { outcome, log }
}

struct Reply {
    status: StatusCode,
    retry_after_seconds: Option<u32>,
    says_json: bool,
    /// None if it was cut off, or is too large to keep.
    body: Option<Vec<u8>>,
}

async fn read(mut response: Response) -> Reply {
    let header = |name| {
        response
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
            .trim()
    };
    let wait = header(RETRY_AFTER);
    let until = || httpdate::parse_http_date(wait).ok()?.duration_since(SystemTime::now()).ok();
    let seconds = wait.parse().ok().or_else(|| Some(until()?.as_secs() + 1));
    let mut reply = Reply {
        status: response.status(),
        retry_after_seconds: seconds.map(|seconds| seconds.try_into().unwrap_or(u32::MAX)),
        says_json: header(CONTENT_TYPE).contains("json"),
        body: Some(Vec::new()),
    };
    while let Some(body) = &mut reply.body {
        match response.chunk().await {
            Ok(None) => break,
            Ok(Some(chunk)) if body.len() < 4 * limits::DATA_BYTES => body.extend(chunk),
            _ => reply.body = None,
        }
    }
    reply
}

impl Reply {
    /// `shown` is the body without secrets.
    fn outcome(&self, shown: &str) -> Outcome {
        let words = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        let reason = format!("HTTP {}: {}", self.status, cut(&words, REASON_CHARS))
            .trim_end_matches([':', ' '])
            .to_owned();
        match self.status.as_u16() {
            200..300 => match Json::parse(shown.trim_start_matches('\u{feff}')) {
                _ if self
                    .body
                    .as_ref()
                    .is_none_or(|body| self.says_json && str::from_utf8(body).is_err()) =>
                {
                    Outcome::Unusable(format!(
                        "The URL answered {}, but its reply was cut off, too large or not UTF-8.",
                        self.status
                    ))
                }
                Ok(json) if json.is_object() => Outcome::Success(Some(json)),
                // Output is always an object.
                Ok(json) => {
                    Outcome::Success(Json::parse(&format!("{{\"result\":{}}}", json.text())).ok())
                }
                Err(error) if self.says_json && !words.is_empty() => Outcome::Unusable(format!(
                    "The URL answered {}, but its JSON is unreadable: {error}.",
                    self.status
                )),
                Err(_) => Outcome::Success(None),
            },
            300..=399 => Outcome::CannotStart(format!(
                "The URL redirects (HTTP {}). Enter its new address.",
                self.status
            )),
            401 | 403 => Outcome::CannotStart(format!(
                "The URL refuses access. Check the process's headers. {reason}"
            )),
            408 | 429 | 500.. => Outcome::Failure {
                kind: ExceptionKind::Application,
                reason,
                retry_after_seconds: self.retry_after_seconds,
            },
            _ => Outcome::failure(ExceptionKind::Business, reason),
        }
    }
}

fn cut(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}
