//! Whether a client is keeping the server waiting, and for how long it may.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;

/// How long a client may stall partway through a request or a reply.
const STALL_TIMEOUT: Duration = Duration::from_secs(15);
/// Each byte earns some of that back, so a large request may take long at 8 KB a second or more.
const EARNED_BY_A_BYTE: Duration = Duration::from_micros(125);
const TICK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Receiving,
    /// The server's turn, which for a claim may last an hour.
    Answering,
    /// The client is not taking its reply as fast as it is written.
    Sending,
    /// Between two requests. A robot may be at work for hours, and expects its connection to be there.
    Idle,
}

struct State {
    phase: Phase,
    since: Instant,
    time_left: Duration,
    /// The socket had nothing to read, or no room to write, when it was last tried.
    is_stalled: bool,
    is_known: bool,
}

impl State {
    fn enter(&mut self, phase: Phase) {
        (self.phase, self.since, self.time_left) = (phase, Instant::now(), STALL_TIMEOUT);
    }

    /// A stranger gets no time to rest.
    fn rest(&mut self) {
        self.enter(if self.is_known { Phase::Idle } else { Phase::Receiving });
        self.is_stalled = true;
    }

    fn moved(&mut self, bytes: Poll<usize>) {
        self.is_stalled = bytes.is_pending();
        if let Poll::Ready(bytes) = bytes {
            self.time_left = (self.time_left + EARNED_BY_A_BYTE * bytes as u32).min(STALL_TIMEOUT);
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Waiting {
    since: Instant,
    /// One of its requests has succeeded, so it has a token.
    pub is_known: bool,
}

/// Of one connection.
pub(crate) struct StallTimer {
    state: Mutex<State>,
    hung_up: CancellationToken,
}

impl StallTimer {
    pub fn new() -> Self {
        let state = State {
            phase: Phase::Receiving,
            since: Instant::now(),
            time_left: STALL_TIMEOUT,
            is_stalled: false,
            is_known: false,
        };
        Self { state: Mutex::new(state), hung_up: CancellationToken::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// None while it is the client that waits.
    pub fn waiting(&self) -> Option<Waiting> {
        let State { phase, since, is_known, .. } = *self.state();
        (phase != Phase::Answering).then_some(Waiting { since, is_known })
    }

    pub fn answered(&self, has_succeeded: bool) {
        let mut state = self.state();
        state.is_known |= has_succeeded;
        state.rest();
    }

    pub fn hang_up(&self) {
        self.hung_up.cancel();
    }

    /// It counts ticks and not the clock, so that the time for which the server itself was busy is
    /// not held against the client.
    pub async fn expired(&self) {
        while self.hung_up.run_until_cancelled(tokio::time::sleep(TICK)).await.is_some() {
            let mut state = self.state();
            if state.is_stalled && matches!(state.phase, Phase::Receiving | Phase::Sending) {
                let Some(left) = state.time_left.checked_sub(TICK) else { return };
                state.time_left = left;
            }
        }
    }
}

/// A socket or a request's body, which tells the connection's [`StallTimer`] how it moves.
pub(crate) struct Timed<T> {
    inner: T,
    timer: Arc<StallTimer>,
}

impl Timed<TcpStream> {
    pub fn new(inner: TcpStream, timer: Arc<StallTimer>) -> Self {
        Self { inner, timer }
    }
}

impl AsyncRead for Timed<TcpStream> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let read = Pin::new(&mut self.inner).poll_read(context, buffer);
        let mut state = self.timer.state();
        if state.phase == Phase::Idle && read.is_ready() {
            state.enter(Phase::Receiving);
        }
        if state.phase == Phase::Receiving {
            let bytes = buffer.filled().len() - before;
            state.moved(if read.is_ready() { Poll::Ready(bytes) } else { Poll::Pending });
        }
        read
    }
}

impl AsyncWrite for Timed<TcpStream> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.inner).poll_write_vectored(context, parts)?;
        let mut state = self.timer.state();
        if written.is_pending() && matches!(state.phase, Phase::Idle | Phase::Receiving) {
            state.enter(Phase::Sending);
        }
        if state.phase == Phase::Sending {
            state.moved(written);
        }
        written.map(Ok)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let flushed = Pin::new(&mut self.inner).poll_flush(context);
        let mut state = self.timer.state();
        if state.phase == Phase::Sending && !state.is_stalled {
            state.rest();
        }
        flushed
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}

impl Timed<Incoming> {
    pub fn body(inner: Incoming, timer: Arc<StallTimer>) -> Self {
        timer.state().enter(if inner.is_end_stream() {
            Phase::Answering
        } else {
            Phase::Receiving
        });
        Self { inner, timer }
    }
}

impl Body for Timed<Incoming> {
    type Data = <Incoming as Body>::Data;
    type Error = <Incoming as Body>::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Self::Data>, Self::Error>>> {
        let frame = Pin::new(&mut self.inner).poll_frame(context);
        if matches!(frame, Poll::Ready(None)) {
            self.timer.state().enter(Phase::Answering);
        }
        frame
    }

    fn size_hint(&self) -> SizeHint {
        self.inner.size_hint()
    }
}
