//! The operations over HTTP, for when WORKTRAY_URL is set.

use std::time::Duration;

use reqwest::{Certificate, Client};
use serde::Deserialize;
use worktray_api::{Door, Sent};
use worktray_engine::{Code, Error, Json, Result, limits};
use worktray_runner::{cause, http_client};

pub struct Remote {
    client: Client,
    url: String,
    token: String,
}

#[derive(Deserialize)]
struct Refusal {
    error: Error,
}

impl Remote {
    /// None if commands are to open the store directly.
    pub fn from_environment() -> Result<Option<Self>> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let invalid = |message: String| Error::new(Code::Invalid, message);
        let (url, token) = match (variable("WORKTRAY_URL"), variable("WORKTRAY_TOKEN")) {
            (None, None) => return Ok(None),
            (Some(url), Some(token)) => (url.trim_end_matches('/').to_owned(), token),
            _ => {
                return Err(invalid(
                    "Set both WORKTRAY_URL and WORKTRAY_TOKEN, or neither.".into(),
                ));
            }
        };
        // The API is on this workstation or the site's network, and a proxy would see the token.
        let mut client = http_client()
            .no_proxy()
            .timeout(Duration::from_secs(u64::from(limits::WAIT_SECONDS) + 120));
        if let Some(file) = variable("WORKTRAY_CERTIFICATE") {
            let unusable =
                |why: String| invalid(format!("Cannot use the certificate {file}: {why}."));
            let pem = std::fs::read(&file).map_err(|error| unusable(error.to_string()))?;
            client = client.tls_certs_only(
                Certificate::from_pem_bundle(&pem).map_err(|error| unusable(cause(&error)))?,
            );
        }
        let client = client.build().map_err(|error| invalid(cause(&error)))?;
        Ok(Some(Self { client, url, token }))
    }
}

impl Door for Remote {
    fn send<'a>(&'a self, operation: &'a str, request: &'a str) -> Sent<'a> {
        Box::pin(async move {
            let unreachable = |why: String| {
                Error::new(Code::Storage, format!("No answer from {}: {why}.", self.url))
            };
            let post = self
                .client
                .post(format!("{}/api/v1/{operation}", self.url))
                .bearer_auth(&self.token);
            let post = post.header("Content-Type", "application/json").body(request.to_owned());
            let response = post.send().await.map_err(|error| unreachable(cause(&error)))?;
            let status = response.status();
            let text = response.text().await.map_err(|error| unreachable(cause(&error)))?;
            let foreign = |_| unreachable(format!("something else replied, with HTTP {status}"));
            if status.is_success() {
                return Json::verbatim(text).map_err(foreign);
            }
            Err(serde_json::from_str::<Refusal>(&text).map_err(foreign)?.error)
        })
    }
}
