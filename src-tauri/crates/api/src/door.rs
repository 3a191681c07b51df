//! A way to the operations that may lead through HTTP, for callers that do not care which.

use std::pin::Pin;

use serde::Serialize;
use serde::de::DeserializeOwned;
use worktray_engine::{Json, Result};

use crate::{Call, Operation};

pub type Sent<'a> = Pin<Box<dyn Future<Output = Result<Json>> + Send + 'a>>;

pub trait Door: Send + Sync {
    /// Sends a request in JSON, and gives the reply.
    fn send<'a>(&'a self, operation: &'a str, request: &'a str) -> Sent<'a>;
}

impl dyn Door + '_ {
    pub async fn ask<O>(&self, request: O::Request) -> Result<O::Reply>
    where
        O: Operation<Request: Serialize, Reply: DeserializeOwned>,
    {
        let request = Json::of(&request);
        self.send(O::NAME, request.text()).await?.decode()
    }
}

impl Door for Call {
    fn send<'a>(&'a self, operation: &'a str, request: &'a str) -> Sent<'a> {
        Box::pin(async move { Ok(self.dispatch(operation, request).await?.json()) })
    }
}
