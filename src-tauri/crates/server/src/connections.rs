//! Taking connections, and keeping those that say nothing from crowding out those that work.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::{Request, StatusCode, header};
use axum::response::IntoResponse;
use axum_server::accept::Accept;
use axum_server::tls_rustls::RustlsAcceptor;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use worktray_engine::{Code, Error};

use crate::stall_timer::{StallTimer, Timed};
use crate::tls::Certificates;

const MOST_CONNECTIONS: u64 = 2_048;
/// For a request's line and headers.
const HEAD_BYTES: usize = 64 << 10;
/// For requests that are being answered when the server stops.
const GRACE: Duration = Duration::from_secs(10);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(20);

/// What the connections of the TLS port share.
pub(crate) struct TlsState {
    certificates: watch::Sender<Arc<Certificates>>,
    was_reached: AtomicBool,
}

impl TlsState {
    pub fn new(certificates: Certificates) -> Self {
        Self { certificates: watch::Sender::new(certificates.into()), was_reached: false.into() }
    }

    pub fn certificates(&self) -> Arc<Certificates> {
        self.certificates.borrow().clone()
    }

    pub fn replace(&self, certificates: Certificates) {
        self.certificates.send_replace(certificates.into());
    }

    /// By another computer, which shows that no firewall is in the way.
    pub fn was_reached(&self) -> bool {
        self.was_reached.load(Ordering::Relaxed)
    }

    fn acceptor_for(&self, stream: &TcpStream) -> io::Result<RustlsAcceptor> {
        let (local, peer) = (stream.local_addr()?.ip(), stream.peer_addr()?.ip());
        self.was_reached.fetch_or(peer != local && !peer.is_loopback(), Ordering::Relaxed);
        self.certificates().acceptor(local).map_err(io::Error::other)
    }
}

/// Those of both ports.
pub(crate) struct Connections {
    most: usize,
    open: Mutex<Open>,
}

#[derive(Default)]
struct Open {
    last_id: u64,
    timers: HashMap<u64, Arc<StallTimer>>,
}

/// Counts as open until it is dropped.
struct Connection {
    all: Arc<Connections>,
    id: u64,
    timer: Arc<StallTimer>,
    stopping: CancellationToken,
    /// It came when nearly all the others were waiting for an answer, and is only told so.
    is_surplus: bool,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.all.open().timers.remove(&self.id);
    }
}

impl Connections {
    pub fn new() -> Arc<Self> {
        // A quarter of the files that may be open is left for the store and for programs.
        let files = rlimit::increase_nofile_limit(2 * MOST_CONNECTIONS).unwrap_or(256);
        let most = (files / 4 * 3).min(MOST_CONNECTIONS) as usize;
        Arc::new(Self { most, open: Mutex::default() })
    }

    fn open(&self) -> std::sync::MutexGuard<'_, Open> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Until the server stops, and the requests in hand are answered.
    pub async fn serve(
        self: Arc<Self>,
        listener: TcpListener,
        tls: Option<Arc<TlsState>>,
        routes: Router,
        stopping: CancellationToken,
    ) {
        let mut tasks = JoinSet::new();
        while let Some(accepted) = stopping.run_until_cancelled(listener.accept()).await {
            while tasks.try_join_next().is_some() {}
            match accepted {
                Ok((stream, _)) => {
                    tasks.spawn(self.register(stopping.clone()).run(
                        stream,
                        tls.clone(),
                        routes.clone(),
                    ));
                    // Lets a connection that has lost its place close before the next is taken.
                    tokio::task::yield_now().await;
                }
                Err(_) => sleep(AFTER_FAILED_ACCEPT).await,
            }
        }
        drop(listener);
        let _ = timeout(GRACE, async { while tasks.join_next().await.is_some() {} }).await;
    }

    fn register(self: &Arc<Self>, stopping: CancellationToken) -> Connection {
        let mut open = self.open();
        let crowded = self.most / 8 * 7;
        let is_surplus = open.timers.len() >= crowded
            && open.timers.values().filter(|timer| timer.waiting().is_none()).count() >= crowded;
        if open.timers.len() >= self.most {
            open.make_room(self.most / 8);
        }
        open.last_id += 1;
        let (id, timer) = (open.last_id, Arc::new(StallTimer::new()));
        open.timers.insert(id, timer.clone());
        Connection { all: self.clone(), id, timer, stopping, is_surplus }
    }
}

impl Open {
    /// Closes the connection that has kept the server waiting longest. Strangers go first, unless
    /// they are so few that the oldest of them may be a robot that has only just come.
    fn make_room(&mut self, few: usize) {
        let waiting = || self.timers.iter().filter_map(|(id, timer)| Some((timer.waiting()?, *id)));
        let strangers = || waiting().filter(|(waiting, _)| !waiting.is_known);
        let longest = if strangers().count() > few { strangers().min() } else { waiting().min() };
        if let Some(timer) = longest.and_then(|(_, id)| self.timers.remove(&id)) {
            timer.hang_up();
        }
    }
}

impl Connection {
    async fn run(self, stream: TcpStream, tls: Option<Arc<TlsState>>, routes: Router) {
        let exchange = async {
            stream.set_nodelay(true)?;
            let tls = tls.map(|secure| secure.acceptor_for(&stream)).transpose()?;
            let peer = stream.peer_addr()?;
            let stream = Timed::new(stream, self.timer.clone());
            match tls {
                Some(tls) => self.serve_http(tls.accept(stream, ()).await?.0, peer, routes).await,
                None => self.serve_http(stream, peer, routes).await,
            }
        };
        tokio::select! {
            biased;
            _ = exchange => {}
            () = self.timer.expired() => {}
        }
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        peer: SocketAddr,
        routes: Router,
    ) -> io::Result<()> {
        let routes = TowerToHyperService::new(routes);
        let (timer, is_surplus) = (self.timer.clone(), self.is_surplus);
        let service = service_fn(move |request: Request<Incoming>| {
            let timer = timer.clone();
            let mut request = request.map(|body| Body::new(Timed::body(body, timer.clone())));
            request.extensions_mut().insert(ConnectInfo(peer));
            let answer = (!is_surplus).then(|| routes.call(request));
            async move {
                let response = match answer {
                    Some(answer) => answer.await?,
                    None => too_many(),
                };
                timer.answered(response.status().is_success());
                Ok::<_, Infallible>(response)
            }
        });
        let mut http = http1::Builder::new();
        let serving = http.max_buf_size(HEAD_BYTES).serve_connection(TokioIo::new(stream), service);
        let mut serving = std::pin::pin!(serving);
        tokio::select! {
            biased;
            ended = &mut serving => return ended.map_err(io::Error::other),
            () = self.stopping.cancelled() => serving.as_mut().graceful_shutdown(),
        }
        serving.await.map_err(io::Error::other)
    }
}

fn too_many() -> axum::response::Response {
    let error = Error::new(Code::TooLarge, "Too many requests are waiting. Try again shortly.");
    let headers = [(header::CONNECTION, "close"), (header::RETRY_AFTER, "1")];
    (StatusCode::SERVICE_UNAVAILABLE, headers, crate::v1::refusal(&error)).into_response()
}
