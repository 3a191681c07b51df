//! What a restore brought back, and what it could not.

use crate::store::prelude::*;

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Restored {
    pub at: Timestamp,
    pub file: String,
    /// The last change that the backup holds.
    pub last_change: Option<Timestamp>,
    /// Items that were in progress in the backup, and are Abandoned now.
    pub abandoned: u32,
    /// The folders with the stores that `missing` is about: the one that this restore replaced, and those
    /// of earlier restores whose notice had not been dismissed.
    pub compared_with: Vec<String>,
    pub missing: Missing,
    /// If not, the backup's have come back.
    pub accounts_kept: bool,
    /// If not, the backup's have come back, with serving the network turned off.
    pub settings_kept: bool,
}

/// What the replaced stores had and the backup has not.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Missing {
    /// One of them was missing or unreadable, so there may be more.
    pub is_partial: bool,
    pub queues: Vec<String>,
    /// New cases.
    pub items_added: u32,
    /// Later stages of cases, which finishing the stage before brings back.
    pub items_passed_on: u32,
    /// Waiting items that were deleted, withdrawn or verified since, and wait again.
    pub items_deleted: u32,
    /// Items that were worked on since, and look as if they had not been.
    pub items_worked: u32,
    /// The first thousand of each.
    pub added: Vec<LostWork>,
    pub passed_on: Vec<LostWork>,
    pub deleted: Vec<LostWork>,
    pub worked: Vec<LostWork>,
}

/// An item as the replaced store had it.
#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct LostWork {
    pub id: i64,
    pub queue: String,
    pub reference: Option<String>,
    /// Of its last try. Successful wherever the work was done.
    pub status: Status,
    pub decision: Option<String>,
}
