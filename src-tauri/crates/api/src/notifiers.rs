//! The operations on notifiers that need the crate `notify` as well as the engine.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{
    Error, Named, NewNotifier, Notifier, NotifierTarget, NotifierUpdate, Result,
};

use crate::call::Call;

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct TestSent {
    pub message: String,
}

pub(crate) async fn add(call: &Call, new: NewNotifier) -> Result<Notifier> {
    worktray_notify::check(&new.target)?;
    call.engine.write(&call.actor, async |tx| tx.notifier_add(new).await).await
}

pub(crate) async fn update(call: &Call, update: NotifierUpdate) -> Result<Notifier> {
    update.target.as_ref().map_or(Ok(()), worktray_notify::check)?;
    call.engine.write(&call.actor, async |tx| tx.notifier_update(update).await).await
}

/// A test is tried once. One that is accepted also ends the pause of a notifier that was failing.
pub(crate) async fn test(call: &Call, request: Named) -> Result<TestSent> {
    let notification = call.read().await?.test_notification(request).await?;
    if let Err(undelivered) = worktray_notify::send(&notification).await {
        return Err(Error::conflict(format!("The test failed. {}", undelivered.why)));
    }
    let mut message = match &notification.target {
        NotifierTarget::Webhook { .. } => {
            "The webhook accepted the test. Check that it shows where you expect it.".to_owned()
        }
        NotifierTarget::Email(email) => format!(
            "The mail server accepted the test for {}. Check that it arrives.",
            email.to.join(", ")
        ),
    };
    call.engine.note_delivery(notification, Ok(())).await?;
    if call.engine.hosting().await?.is_none() {
        message += " Alerts are sent only while the window or `worktray serve` runs, and neither does now.";
    }
    Ok(TestSent { message })
}
