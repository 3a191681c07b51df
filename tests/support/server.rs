//! `worktray serve` on loopback, and a client for it.

use std::fs::File;
use std::process::Command;

use reqwest::blocking::Client;
use serde_json::Value;

use super::{Home, PATIENCE, Running, until};

pub struct Server {
    pub url: String,
    pub process: Running,
}

#[derive(Clone)]
pub struct Agent {
    pub url: String,
    pub token: String,
    pub client: Client,
}

impl Home {
    pub fn serve(&self) -> Server {
        self.serve_with(self.command(&["serve", "--port", "0", "--json"]))
    }

    pub fn serve_with(&self, mut command: Command) -> Server {
        let said = File::create(self.path("serving")).unwrap();
        let process = Running::start(
            command.stdout(said).stderr(File::create(self.path("serve-errors")).unwrap()),
        );
        until("the server listens", || self.text("serving").ends_with('\n'));
        let url = serde_json::from_str::<Value>(&self.text("serving")).unwrap()["url"]
            .as_str()
            .unwrap()
            .to_owned();
        Server { url, process }
    }

    /// A new agent's token. `more` are further arguments of `agent add`.
    pub fn token(&self, name: &str, role: &str, more: &[&str]) -> String {
        self.run(&[&["agent", "add", name, "--role", role], more].concat())
            .succeeded()
            .out
            .trim_end()
            .to_owned()
    }
}

impl Server {
    pub fn agent(&self, token: &str) -> Agent {
        Agent::at(&self.url, token)
    }
}

impl Agent {
    pub fn at(url: &str, token: &str) -> Self {
        let client =
            Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        Self { url: url.to_owned(), token: token.to_owned(), client }
    }

    pub fn request(
        &self,
        operation: &str,
        body: impl ToString,
    ) -> reqwest::blocking::RequestBuilder {
        self.client
            .post(format!("{}/api/v1/{operation}", self.url))
            .bearer_auth(&self.token)
            .body(body.to_string())
    }

    /// The status and the reply, unless the server did not answer.
    pub fn try_post(&self, operation: &str, body: &Value) -> Option<(u16, Value)> {
        let response = self.request(operation, body).send().ok()?;
        Some((response.status().as_u16(), serde_json::from_str(&response.text().ok()?).unwrap()))
    }

    #[track_caller]
    pub fn post(&self, operation: &str, body: Value) -> Value {
        let (status, reply) = self.try_post(operation, &body).unwrap();
        assert_eq!(status, 200, "{operation}: {reply}");
        reply
    }

    /// The status and the error's code.
    pub fn refusal(&self, operation: &str, body: Value) -> (u16, String) {
        let (status, reply) = self.try_post(operation, &body).unwrap();
        (status, reply["error"]["code"].as_str().unwrap_or_default().to_owned())
    }

    /// Makes a program call the API as this agent.
    pub fn lend<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("WORKTRAY_URL", &self.url).env("WORKTRAY_TOKEN", &self.token)
    }
}
