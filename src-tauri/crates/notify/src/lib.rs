//! Alerts and summaries, sent by email and webhook. The engine decides what is sent, and when.

mod email;
mod sender;
mod webhook;

use std::time::Duration;

use worktray_engine::{Notification, NotifierTarget, Result, Undelivered};

pub use sender::keep_sending;

const TIMEOUT: Duration = Duration::from_secs(30);

/// Refuses what only the mail library can judge: addresses and certificates.
pub fn check(target: &NotifierTarget) -> Result<()> {
    match target {
        NotifierTarget::Webhook { .. } => Ok(()),
        NotifierTarget::Email(email) => email::check(email),
    }
}

/// One try. It succeeds once the server has accepted the message.
pub async fn send(notification: &Notification) -> Result<(), Undelivered> {
    if let Some(what) = notification.target.lacks() {
        return Err(format!("It was restored without {what}. Edit it, and type that again.").into());
    }
    let exchange = async {
        match &notification.target {
            NotifierTarget::Webhook { url } => {
                webhook::post(url.as_ref().map_or("", |url| url.expose()), notification).await
            }
            NotifierTarget::Email(email) => Ok(email::send(email, notification).await?),
        }
    };
    tokio::time::timeout(TIMEOUT, exchange).await.unwrap_or_else(|_| {
        Err(format!("The server did not answer within {} seconds.", TIMEOUT.as_secs()).into())
    })
}

/// The innermost cause, which says what happened.
fn cause(mut error: &dyn std::error::Error) -> String {
    while let Some(inner) = error.source() {
        error = inner;
    }
    error.to_string()
}
