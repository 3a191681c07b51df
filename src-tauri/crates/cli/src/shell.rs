//! What every subcommand needs: a way to the operations, and a way to print.

use std::io::Write;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;
use worktray_api::Reach;

use indicatif::{ProgressBar, ProgressStyle};
use serde::de::DeserializeOwned;
use worktray_api::{Call, Door, Operation, Progress, Stage};
use worktray_engine::{Actor, Engine, Json, Result, Upgrade};

/// A request from `name: value` pairs. Those that are None are left out.
macro_rules! request {
    ($($name:ident: $value:expr),* $(,)?) => {{
        let fields = [$((stringify!($name), worktray_engine::Json::of(&$value))),*];
        $crate::shell::without_nulls(fields)
    }};
}
pub(crate) use request;

pub fn without_nulls<const N: usize>(fields: [(&str, Json); N]) -> Json {
    let given = fields.into_iter().filter(|(_, value)| value.text() != "null");
    Json::of(&given.collect::<indexmap::IndexMap<_, _>>())
}

/// A reply of type `T`, kept as it came for `--json`.
pub struct Reply<T>(pub Json, PhantomData<T>);

impl<T> From<Json> for Reply<T> {
    fn from(json: Json) -> Self {
        Self(json, PhantomData)
    }
}

impl<T: DeserializeOwned> Reply<T> {
    pub fn decode(&self) -> Result<T> {
        self.0.decode()
    }
}

pub struct Shell {
    pub door: Arc<dyn Door>,
    pub json: bool,
    /// None when commands go over HTTP.
    call: Option<Call>,
}

impl Shell {
    pub async fn open(json: bool, name: Option<String>) -> Result<Self> {
        if let Some(remote) = crate::remote::Remote::from_environment()? {
            return Ok(Self { door: Arc::new(remote), json, call: None });
        }
        let name = name.filter(|name| !name.trim().is_empty());
        let actor = name.map_or_else(worktray_host::local_user, Actor::named);
        let call = Call::new(open_store(&worktray_host::data_folder()?).await?, actor);
        Ok(Self { door: Arc::new(call.clone()), json, call: Some(call) })
    }

    pub async fn close(&self) {
        if let Some(call) = &self.call {
            call.engine.close().await;
        }
    }

    /// For what cannot go over HTTP. It never falls back to the local store.
    pub fn local(&self, what: &str) -> Result<&Call> {
        let message =
            format!("{what} works only at the workstation itself, and WORKTRAY_URL is set.");
        self.call
            .as_ref()
            .ok_or_else(|| worktray_engine::Error::new(worktray_engine::Code::Forbidden, message))
    }

    pub async fn send<O: Operation>(&self, _: O, request: Json) -> Result<Reply<O::Reply>> {
        self.door.send(O::NAME, request.text()).await.map(Reply::from)
    }

    /// Sends a request and shows its reply.
    pub async fn run<O: Operation<Reply: DeserializeOwned>>(
        &self,
        operation: O,
        request: Json,
        render: impl FnOnce(&O::Reply) -> String,
    ) -> Result<()> {
        self.show(&self.send(operation, request).await?, render).map(drop)
    }

    /// For an operation on files: shows its progress, and lets Ctrl+C cancel it cleanly.
    pub async fn send_long<O: Operation>(
        &self,
        operation: O,
        request: Json,
    ) -> Result<Reply<O::Reply>> {
        if O::REACH == Reach::Anywhere && self.local(O::NAME).is_err() {
            return self.send(operation, request).await;
        }
        let bar = ProgressBar::no_length();
        if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {human_pos} rows") {
            bar.set_style(style);
        }
        let shown = bar.clone();
        let on_progress = Arc::new(move |Progress { stage, done, total }| {
            shown.set_message(match stage {
                Stage::Reading => "Reading",
                Stage::Checking => "Checking",
                Stage::Adding => "Adding",
                Stage::Finishing => "Finishing",
                Stage::Removing => "Removing",
                Stage::Writing => "Writing",
            });
            total.inspect(|total| shown.set_length((*total).into()));
            shown.set_position(done.into());
        });
        let call = Call { on_progress, ..self.local(O::NAME)?.clone() };
        let mut interrupts = Interrupts::listen()?;
        let cancel = async {
            interrupts.next().await;
            call.cancel.cancel();
            std::future::pending().await
        };
        let reply = tokio::select! {
            reply = call.send(O::NAME, request.text()) => reply,
            never = cancel => never,
        };
        bar.finish_and_clear();
        reply.map(Reply::from)
    }

    /// Prints a reply: as it is with `--json`, and otherwise as `render` words it.
    pub fn show<T: DeserializeOwned>(
        &self,
        reply: &Reply<T>,
        render: impl FnOnce(&T) -> String,
    ) -> Result<T> {
        let decoded = reply.decode()?;
        print(&if self.json { reply.0.text().to_owned() } else { printable(&render(&decoded)) });
        Ok(decoded)
    }
}

/// An upgrade can take minutes. Its progress is in plain lines, so that a service's log has it too.
pub async fn open_store(folder: &Path) -> Result<Engine> {
    let report = |upgrade| match upgrade {
        Upgrade::BackingUp => say("Upgrading the store: backing it up first."),
        Upgrade::Converting { percent } => say(&format!("Upgrading the store: {percent}%")),
    };
    Engine::open_reporting(folder, Arc::new(report)).await
}

/// Never an argument, which other users of the computer could see.
pub fn read_secret(prompt: &str, field: &str) -> Result<String> {
    let terminal = console::Term::stderr();
    let typed = if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        terminal.write_str(&format!("{prompt}: ")).and_then(|()| terminal.read_secure_line())
    } else {
        std::io::stdin().lines().next().unwrap_or(Ok(String::new()))
    };
    typed.map_err(|error| {
        worktray_engine::Error::invalid(field, format!("Cannot read the {field}: {error}."))
    })
}

/// Users' text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// To standard output. A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// To standard error.
pub fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

/// Ctrl+C, and on Unix the request to terminate.
pub struct Interrupts {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
    #[cfg(windows)]
    signals: (tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlBreak),
}

impl Interrupts {
    pub fn listen() -> Result<Self> {
        let listen = || {
            #[cfg(unix)]
            {
                use tokio::signal::unix::{SignalKind, signal};
                Ok([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?])
            }
            #[cfg(windows)]
            Ok((tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?))
        };
        listen().map(|signals| Self { signals }).map_err(|error: std::io::Error| {
            worktray_engine::Error::new(
                worktray_engine::Code::Invalid,
                format!("Cannot listen for Ctrl+C: {error}."),
            )
        })
    }

    pub async fn next(&mut self) {
        #[cfg(unix)]
        let [one, other] = &mut self.signals;
        #[cfg(windows)]
        let (one, other) = &mut self.signals;
        tokio::select! {
            _ = one.recv() => {}
            _ = other.recv() => {}
        }
    }
}

/// For clap: reads one of an enum's names as JSON spells it, with dashes allowed.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let name = serde_json::Value::String(text.to_lowercase().replace('-', "_"));
    serde_json::from_value(name).map_err(|error| error.to_string().replace('_', "-"))
}

/// For clap: an RFC 3339 time.
pub fn instant(text: &str) -> Result<worktray_engine::Timestamp, String> {
    serde_json::from_value(text.into()).map_err(|error| error.to_string())
}

/// For clap: JSON, kept exactly.
pub fn json(text: &str) -> Result<Json, String> {
    Json::parse(text).map_err(|error| error.to_string())
}
