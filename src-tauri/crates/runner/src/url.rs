//! Posting an item to a URL, and reading the reply as its outcome.

use std::error::Error;

use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, Response, StatusCode};
use tokio_util::sync::CancellationToken;
use worktray_engine::{ExceptionKind, Item, Json, Pair, limits};

use crate::secrets::Secrets;
use crate::{Outcome, Ran, proxy};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const LOGGED_CHARS: usize = 20_000;
const REASON_CHARS: usize = 300;
const PROXY_REFUSES: &str = "A proxy on the way to the URL refuses access.";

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

/// The log and the reason leave out the URL, which only administrators may see.
pub(crate) async fn post(
    url: &str,
    headers: &[Pair],
    secrets: &Secrets,
    timeout: Duration,
    item: &Item,
    kill: &CancellationToken,
) -> Ran {
    let body = Json::of(item);
    let mut log = format!("POST\nIdempotency-Key: {}\n", item.idempotency_key);
    log.extend(headers.iter().map(|header| format!("{}: (secret)\n", header.name)));
    log += &format!("\n{}\n\n", cut(body.text(), LOGGED_CHARS));

    let exchange = async {
        // A client of its own, so that a connection gone stale never looks like a lost reply.
        let client = if proxy::is_bypassed(url) { http_client().no_proxy() } else { http_client() };
        let client =
            client.connect_timeout(CONNECT_TIMEOUT.min(timeout / 2)).timeout(timeout).build()?;
        let mut request = client.post(url);
        for Pair { name, value } in headers {
            request = request.header(name, value.as_deref().unwrap_or_default());
        }
        for (name, value) in
            [("Content-Type", "application/json"), ("Idempotency-Key", &item.idempotency_key)]
        {
            if !headers.iter().any(|own| own.name.eq_ignore_ascii_case(name)) {
                request = request.header(name, value);
            }
        }
        Ok::<_, reqwest::Error>(read(request.body(body.text().to_owned()).send().await?).await)
    };
    let hide = |text: &str| secrets.hide(text);

    let outcome = match kill.run_until_cancelled(exchange).await {
        None => Outcome::Unknown("The request was stopped before its reply came.".into()),
        Some(Err(error)) if error.is_builder() => {
            Outcome::CannotStart(format!("Cannot call the URL: {}.", hide(&cause(&error))))
        }
        // The 407 to an https tunnel, for which reqwest has no public type.
        Some(Err(error)) if cause(&error).contains("proxy authorization required") => {
            Outcome::CannotStart(format!("{PROXY_REFUSES} HTTP 407"))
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
    /// The body as it came, if it is JSON.
    fn output(&self) -> Result<Option<Json>, String> {
        let body = self.body.as_deref().ok_or("its reply was cut off or too large")?;
        let text = String::from_utf8_lossy(body);
        match Json::parse(text.trim_start_matches('\u{feff}')) {
            Ok(_) if text.as_bytes() != body => Err("its reply is not UTF-8".into()),
            Ok(json) if json.is_object() => Ok(Some(json)),
            // Output is always an object.
            Ok(json) => Ok(Json::parse(&format!("{{\"result\":{}}}", json.text())).ok()),
            Err(error) if self.says_json && !text.trim().is_empty() => {
                Err(format!("its JSON is unreadable: {error}"))
            }
            Err(_) => Ok(None),
        }
    }

    /// `shown` is the body without secrets.
    fn outcome(&self, shown: &str) -> Outcome {
        let words = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        let reason = format!("HTTP {}: {}", self.status, cut(&words, REASON_CHARS))
            .trim_end_matches([':', ' '])
            .to_owned();
        match self.status.as_u16() {
            200..300 => match self.output() {
                Ok(output) => Outcome::Success(output),
                Err(why) => {
                    Outcome::Unusable(format!("The URL answered {}, but {why}.", self.status))
                }
            },
            // "See Other": the POST was processed, and its result is elsewhere.
            303 => Outcome::Success(self.output().unwrap_or_default()),
            300..=399 => Outcome::CannotStart(format!(
                "The URL redirects (HTTP {}). Enter its new address.",
                self.status
            )),
            401 | 403 => Outcome::CannotStart(format!(
                "The URL refuses access. Check the process's headers. {reason}"
            )),
            407 | 511 => Outcome::CannotStart(format!("{PROXY_REFUSES} {reason}")),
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
