//! One port, on IPv4 and IPv6, with the routes that it answers.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::middleware;
use socket2::{Domain, Socket, Type};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use worktray_engine::{Code, Engine, Error, Result};

use crate::connections::{Connections, TlsState};
use crate::guard::{self, Hosts};
use crate::{Shared, app, open_pages, orchestrator, v1};

const BACKLOG: i32 = 1_024;

pub(crate) struct Port {
    pub number: u16,
    stopping: CancellationToken,
    tasks: JoinSet<()>,
}

pub(crate) struct PortOptions {
    pub number: u16,
    pub hosts: Hosts,
    /// Without it, only this workstation can connect.
    pub secure: Option<Arc<TlsState>>,
    pub takes_tokens: bool,
}

impl Port {
    pub fn open(engine: &Engine, connections: &Arc<Connections>, how: PortOptions) -> Result<Self> {
        let stopping = CancellationToken::new();
        let shared = Shared::new(engine.clone(), stopping.clone());
        let robots = match how.takes_tokens {
            true => v1::routes().fallback(orchestrator::handle),
            false => axum::Router::new().fallback(async || no_robots()),
        };
        let routes = robots.merge(open_pages::routes()).merge(app::routes()).with_state(shared);
        let routes = routes.layer(middleware::from_fn_with_state(how.hosts, guard::refuse_foreign));

        let (v4, v6): (IpAddr, IpAddr) = match how.secure {
            Some(_) => (Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()),
            None => (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()),
        };
        let refused = |error| cannot_listen(how.number, error);
        let first = listen(v4, how.number).map_err(refused)?;
        let number = first.local_addr().map_err(refused)?.port();
        let mut tasks = JoinSet::new();
        // Not every computer has IPv6.
        for listener in [Ok(first), listen(v6, number)].into_iter().flatten() {
            let (secure, routes) = (how.secure.clone(), routes.clone());
            tasks.spawn(connections.clone().serve(listener, secure, routes, stopping.clone()));
        }
        Ok(Self { number, stopping, tasks })
    }

    /// Answers the requests in hand, and frees the port.
    pub async fn close(mut self) {
        self.stopping.cancel();
        while self.tasks.join_next().await.is_some() {}
    }
}

fn no_robots() -> axum::response::Response {
    let message =
        "Robots and scripts may not connect here. An administrator can allow it in Settings.";
    v1::refusal(&Error::new(Code::Forbidden, message))
}

fn listen(address: IpAddr, port: u16) -> std::io::Result<TcpListener> {
    let address = SocketAddr::new(address, port);
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // On Windows this would let two programs have one port.
    socket.set_reuse_address(cfg!(unix))?;
    if address.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    socket.set_nonblocking(true)?;
    TcpListener::from_std(socket.into())
}

fn cannot_listen(port: u16, error: std::io::Error) -> Error {
    match error.kind() {
        std::io::ErrorKind::AddrInUse => Error::conflict(format!(
            "Port {port} is in use by another program. Choose another port."
        )),
        _ => Error::new(Code::Invalid, format!("Cannot listen on port {port}: {error}.")),
    }
}
