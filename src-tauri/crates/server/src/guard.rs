//! What every request must pass: its Host and Origin, its token, and the size of its body.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use worktray_api::Call;
use worktray_engine::{Code, Error, Result};

use crate::Shared;

/// Room for a 10 MB attachment in base64, or a large bulk add.
const BODY_BYTES: usize = 32 << 20;
/// Larger bodies take turns, so that many at once cannot fill the memory.
pub(crate) const SMALL_BODY_BYTES: usize = 64 << 10;
static ROOM_FOR_BODIES: Semaphore = Semaphore::const_new(2 * BODY_BYTES);

/// The names under which a listener may be called.
#[derive(Clone)]
pub(crate) enum Hosts {
    Loopback,
    /// These, or any address: a web page can point a name of its own at us, but not an address.
    Named(Arc<[String]>),
}

impl Hosts {
    fn include(&self, host: &str) -> bool {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        match self {
            Self::Loopback => {
                host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
            }
            Self::Named(names) => {
                address.is_ok() || names.iter().any(|name| name.eq_ignore_ascii_case(host))
            }
        }
    }
}

/// Keeps web pages in a browser from reaching the API.
pub(crate) async fn refuse_foreign(
    State(hosts): State<Hosts>,
    request: Request,
    next: Next,
) -> Response {
    match why_foreign(&hosts, &request) {
        Some(why) => crate::v1::refusal(&Error::new(Code::Forbidden, why)),
        None => next.run(request).await,
    }
}

fn why_foreign(hosts: &Hosts, request: &Request) -> Option<&'static str> {
    let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
    let authority = text(header::HOST)
        .map_or(request.uri().authority().cloned(), |host| host.parse::<Authority>().ok());
    let Some(own) = authority.filter(|authority| hosts.include(authority.host())) else {
        return Some("The Host header is not a name of this workstation.");
    };
    let scheme = if matches!(hosts, Hosts::Loopback) { "http" } else { "https" };
    let foreign = text(header::ORIGIN).is_some_and(|origin| origin != format!("{scheme}://{own}"));
    foreign.then_some("Web pages of other origins may not call this API.")
}

fn token(headers: &HeaderMap) -> &str {
    let credentials =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, token)| token.trim())
}

impl Shared {
    /// A call as the token's agent. It is cancelled when the server stops.
    pub async fn call_as(&self, headers: &HeaderMap) -> Result<Call> {
        self.call_bearing(headers).identified().await
    }

    /// The same before its token has been looked up, which each operation does as it needs to.
    pub fn call_bearing(&self, headers: &HeaderMap) -> Call {
        let actor = worktray_engine::Actor::bearing(token(headers));
        Call { cancel: self.stopping.child_token(), ..Call::new(self.engine.clone(), actor) }
    }
}

/// Runs to its end even if the client hangs up, which only cancels the call.
pub(crate) async fn detached<
    T: Send + 'static,
    Work: Future<Output = Result<T>> + Send + 'static,
>(
    call: Call,
    work: impl FnOnce(Call) -> Work,
) -> Result<T> {
    let _hung_up = call.cancel.clone().drop_guard();
    tokio::spawn(work(call)).await.map_err(Error::storage)?
}

/// A request's body. Keep it for as long as what was read from it.
pub(crate) struct BodyText {
    whole: String,
    _room: Option<SemaphorePermit<'static>>,
}

impl BodyText {
    pub async fn read(headers: &HeaderMap, body: Body) -> Result<Self> {
        let too_large =
            || Error::new(Code::TooLarge, "The request is larger than 32 MB, or was cut off.");
        let declared =
            headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
        let most = declared.unwrap_or(BODY_BYTES);
        if most > BODY_BYTES {
            return Err(too_large());
        }
        let (mut parts, mut bytes, mut room) = (body.into_data_stream(), Vec::new(), None);
        while let Some(part) = parts.next().await {
            bytes.extend_from_slice(&part.map_err(|_| too_large())?);
            if bytes.len() > most {
                return Err(too_large());
            }
            if bytes.len() > SMALL_BODY_BYTES && room.is_none() {
                room = ROOM_FOR_BODIES.acquire_many(most as u32).await.ok();
                bytes.reserve_exact(declared.map_or(0, |all| all - bytes.len()));
            }
        }
        // What a body of unknown length did not need goes back.
        let room = room.and_then(|mut room| room.split(bytes.len()));
        let not_utf8 = |_| Error::new(Code::Invalid, "The request is not UTF-8.");
        Ok(Self { whole: String::from_utf8(bytes).map_err(not_utf8)?, _room: room })
    }

    pub fn text(&self) -> &str {
        let text = self.whole.trim_start_matches('\u{feff}').trim();
        if text.is_empty() { "{}" } else { text }
    }
}
