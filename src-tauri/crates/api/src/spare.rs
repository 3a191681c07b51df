//! The operations on the spare that take more than one call to the engine.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{Recovered, RecoverySheet, Result, Spare};

use crate::files::write_bytes;
use crate::{Call, Nothing};

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct SpareStatus {
    /// Null until one has been set.
    pub spare: Option<Spare>,
    /// What the recovery on this computer found, until the store is released.
    pub recovered: Option<Recovered>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct SheetRequest {
    /// Left out, the sheet is only given back, to be printed.
    pub file: Option<PathBuf>,
}

pub(crate) async fn status(call: &Call, _: Nothing) -> Result<SpareStatus> {
    let mut view = call.engine.read_briefly(&call.actor).await?;
    Ok(SpareStatus { spare: view.spare().await?, recovered: view.recovered().await? })
}

pub(crate) async fn sheet(call: &Call, request: SheetRequest) -> Result<RecoverySheet> {
    call.blocking(move |call| {
        call.engine.recovery_sheet(|sheet| {
            let Some(file) = request.file else { return Ok(()) };
            call.engine.check_sheet_destination(&file)?;
            write_bytes(&file, sheet.text.as_bytes()).map(drop)
        })
    })
    .await
}

pub(crate) async fn remove(call: &Call, _: Nothing) -> Result<Nothing> {
    call.engine.spare_remove(&call.actor).await.map(|()| Nothing {})
}
