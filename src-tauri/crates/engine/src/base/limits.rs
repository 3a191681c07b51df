//! Every bound that the engine enforces.

use crate::base::error::{Code, Error, Result};

pub const NAME_CHARS: usize = 255;
pub const DESCRIPTION_CHARS: usize = 250;
pub const REFERENCE_CHARS: usize = 255;
pub const PROGRESS_CHARS: usize = 1_000;
pub const REASON_CHARS: usize = 10_000;
pub const DETAILS_CHARS: usize = 100_000;
pub const LOG_CHARS: usize = 100_000;
pub const SEARCH_CHARS: usize = 1_000;
/// For specific data, output and analytics alike.
pub const DATA_BYTES: usize = 1 << 20;
pub const JSON_DEPTH: usize = 64;
pub const DEFAULT_SCHEMA_KB: u32 = 256;
pub const HIGHEST_SCHEMA_KB: u32 = 8_192;
pub const RETRIES: u32 = 50;
/// Also where a doubling delay stops growing.
pub const RETRY_DELAY_SECONDS: u32 = 7 * 86_400;
pub const LEASE_SECONDS: u32 = 30 * 86_400;
pub const SLA_MINUTES: u32 = 90 * 1_440;
pub const WAIT_SECONDS: u32 = 3_600;
pub const PAGE_ITEMS: u32 = 1_000;
/// A page ends early once its items' text has come to this.
pub const PAGE_BYTES: i64 = 8 << 20;
pub const CONDITIONS: usize = 100;
pub const COLUMNS: usize = 1_000;
/// The values that a sum can be split by.
pub const TOTALS: usize = 10_000;
/// Of one list, for each person and for the team.
pub const VIEWS: u32 = 100;
pub const STANDARD_REASONS: usize = 50;
pub const STANDARD_REASON_CHARS: usize = 200;
pub const ROUTES: usize = 50;
pub const DECISIONS: usize = 20;
pub const DECISION_CHARS: usize = 50;
pub const PROTECTED_FIELDS: usize = 100;
pub const BULK_ITEMS: usize = 15_000;
pub const SELECTED_ITEMS: u32 = 200_000;
pub const ATTACHMENT_BYTES: usize = 10 << 20;
pub const ATTACHMENTS_PER_TRY: usize = 100;
pub const RUNS_AT_ONCE: u32 = 64;
pub const LOCK_TIMEOUT_MINUTES: u32 = 7 * 1_440;
pub const REQUEST_MEMORY_SECONDS: u32 = 86_400;

pub fn check_bulk(field: &str, count: usize) -> Result<()> {
    if count > BULK_ITEMS {
        let message = format!("One request can hold at most {BULK_ITEMS} items.");
        return Err(Error::new(Code::TooLarge, message).at(field));
    }
    Ok(())
}
