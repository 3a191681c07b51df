//! The stream that tells a page when to read again, how far its calls are, and that it is signed out.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use tokio::sync::{broadcast, mpsc, watch};
use tokio::time::{Instant, interval, sleep_until};
use worktray_api::Progress;
use worktray_engine::{Code, text_of};

use super::{Answer, session};
use crate::Shared;

/// Each signal makes a page read all that it shows. So the more pages are open, the longer each
/// waits between two, and together they read about as much as three would.
const PAUSE_FOR_EACH_PAGE: Duration = Duration::from_millis(300);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// One change would have every page read at the same moment, and each wait for all the others.
const BETWEEN_PAGES: Duration = Duration::from_millis(150);
/// Finds a browser that has vanished, and a session that has expired while nothing changed.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// A session, and a report on one of its calls.
type Report = (Option<i64>, Arc<str>);

pub(super) struct Streams {
    /// Every open stream listens to it.
    reports: broadcast::Sender<Report>,
    next_turn: Mutex<Instant>,
}

impl Default for Streams {
    fn default() -> Self {
        Self { reports: broadcast::Sender::new(256), next_turn: Mutex::new(Instant::now()) }
    }
}

impl Streams {
    pub fn reporter(
        &self,
        session: Option<i64>,
        id: String,
    ) -> Arc<dyn Fn(Progress) + Send + Sync> {
        let streams = self.reports.clone();
        Arc::new(move |Progress { stage, done, total }| {
            let report =
                serde_json::json!({ "id": id, "stage": stage, "done": done, "total": total });
            let _ = streams.send((session, text_of(&report).into()));
        })
    }

    fn open(&self) -> u32 {
        self.reports.receiver_count().max(1) as u32
    }

    fn pause(&self) -> Duration {
        (PAUSE_FOR_EACH_PAGE * self.open()).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }

    fn take_turn(&self) -> Instant {
        let mut next = self.next_turn.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = Instant::now().max(*next);
        *next = turn + BETWEEN_PAGES.min(LONGEST_PAUSE / self.open());
        turn
    }
}

struct Listener {
    shared: Arc<Shared>,
    token: String,
    session: Option<i64>,
    changes: watch::Receiver<()>,
    reports: broadcast::Receiver<Report>,
}

pub(super) async fn stream(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Answer {
    let token = session::token(&headers);
    let session = shared.engine.session_actor(&token, false).await?.session;
    let (changes, reports) = (shared.engine.changes(), shared.desks.streams.reports.subscribe());
    let (out, mut events) = mpsc::channel(16);
    tokio::spawn(async move {
        let stopping = shared.stopping.clone();
        tokio::select! {
            () = Listener { shared, token, session, changes, reports }.forward(&out) => {}
            () = out.closed() => {}
            () = stopping.cancelled() => {}
        }
    });
    let events = futures_util::stream::poll_fn(move |context| {
        events.poll_recv(context).map(|event| event.map(Ok::<Event, Infallible>))
    });
    Ok(Sse::new(events).into_response())
}

impl Listener {
    async fn forward(mut self, out: &mpsc::Sender<Event>) {
        let (mut keep_alive, mut next_signal) = (interval(KEEP_ALIVE), Instant::now());
        loop {
            let changed = async {
                sleep_until(next_signal).await;
                self.changes.changed().await
            };
            let event = tokio::select! {
                changed = changed => {
                    let Ok(()) = changed else { return };
                    let streams = &self.shared.desks.streams;
                    sleep_until(streams.take_turn()).await;
                    self.changes.mark_unchanged();
                    next_signal = Instant::now() + streams.pause();
                    named("changed", "{}")
                }
                _ = keep_alive.tick() => Event::default().comment(""),
                report = self.reports.recv() => {
                    if let Ok((session, report)) = report && session == self.session {
                        // A page that is behind needs only a later one.
                        let _ = out.try_send(named("progress", &report));
                    }
                    continue;
                }
            };
            let person = self.shared.engine.session_actor(&self.token, false).await;
            let has_ended = person.is_err_and(|error| error.code == Code::Unauthorized);
            let sent = out.send(if has_ended { named("ended", "{}") } else { event }).await;
            if has_ended || sent.is_err() {
                return;
            }
        }
    }
}

/// A browser drops an event that has no data.
fn named(name: &str, data: &str) -> Event {
    Event::default().event(name).data(data)
}
