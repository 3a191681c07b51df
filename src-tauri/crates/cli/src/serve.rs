//! `worktray serve`.

use clap::Args;
use worktray_engine::{Json, Result, Settings};
use worktray_host::{Host, Server};

use crate::shell::{Interrupts, Shell, print, say};
use crate::work::stop_on_interrupts;

#[derive(Args)]
pub struct Serve {
    /// In place of the port in Settings. With 0, any free one
    #[arg(long)]
    port: Option<u16>,
}

impl Serve {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let engine = shell.local("serve")?.engine.clone();
        worktray_host::log_to_file(engine.folder());
        let interrupts = Interrupts::listen()?;
        let settings: Settings = shell.send("settings_get", Json::default()).await?.decode()?;
        let api_port = self.port.unwrap_or(settings.api_port);
        let server = Server::start(&engine, &Settings { api_port, ..settings }).await?;
        for url in [Some(&server.url), server.network_url.as_ref()].into_iter().flatten() {
            say(&format!("Serving {url}"));
        }
        server.network_problem.as_deref().inspect(|problem| say(problem));
        if shell.json {
            print(
                Json::of(
                    &serde_json::json!({ "url": server.url, "network_url": server.network_url }),
                )
                .text(),
            );
        }
        let host = Host::start(engine, Some(server));
        tokio::spawn(stop_on_interrupts(interrupts, host.stop.clone()));
        host.finished().await;
        Ok(())
    }
}
