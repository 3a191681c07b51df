//! What a restore says of itself.

use crate::store::prelude::*;
use crate::store::tables::undone;

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct Restored {
    pub at: Timestamp,
    pub file: String,
    /// The last change that the backup holds.
    pub last_change: Option<Timestamp>,
    /// Items that were in progress in the backup, and are Abandoned now.
    pub abandoned: u32,
    /// Why `restore_changes` cannot tell all that happened since the backup. Null if it does.
    pub gap: Option<Gap>,
    /// If not, the backup's have come back.
    pub accounts_kept: bool,
    /// If not, the backup's have come back, with serving the network turned off.
    pub settings_kept: bool,
    /// Those that were limited to queues which the backup lacks.
    pub accounts_without_queue: Vec<String>,
    pub notifiers_without_queue: Vec<String>,
    /// All of this that needs a person, in sentences.
    pub advice: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    NoStore,
    Damaged,
    /// The replaced store had no history, as after a first start.
    Unused,
    /// The replaced store shares no history with the backup.
    Unrelated,
    /// The notice is from an earlier version of Worktray.
    EarlierVersion,
}

impl Gap {
    fn sentence(self) -> String {
        let why = match self {
            Self::NoStore => "the data folder had no store",
            Self::Damaged => "the replaced store could not be read",
            Self::Unused => "the replaced store was new and empty",
            Self::Unrelated => "the replaced store was begun afresh, or is another installation's",
            Self::EarlierVersion => "an earlier version made a restore, and kept only names",
        };
        format!(
            "There is nothing to compare the backup with: {why}. Work that was done since the backup looks \
             unworked and is not withheld, and cases that came since are missing. Check the other system \
             before you release the hold."
        )
    }
}

impl Restored {
    /// `lacking` says what the backup could not bring back.
    pub(super) fn with_advice(self, lacking: Vec<String>) -> Self {
        let naming = |what: &str, names: &[String]| {
            (!names.is_empty()).then(|| format!("{what}: {}.", names.join(", ")))
        };
        let advice = [
            self.gap.map(Gap::sentence),
            match self.abandoned {
                0 => None,
                1 => Some("1 item was in progress in the backup, and is Abandoned now.".into()),
                many => Some(format!(
                    "{many} items were in progress in the backup, and are Abandoned now."
                )),
            },
            naming("These people and agents are left with no queue", &self.accounts_without_queue),
            naming("These notifiers are left with no queue", &self.notifiers_without_queue),
            (!self.accounts_kept).then(|| {
                "People and agents are the backup's: revoke again what you have revoked since."
                    .into()
            }),
            (!self.settings_kept)
                .then(|| "Settings are the backup's, with serving the network turned off.".into()),
        ];
        Self { advice: advice.into_iter().flatten().chain(lacking).collect(), ..self }
    }
}

/// The accounts and the notifiers that are limited to certain queues, of which none is left.
pub(super) async fn left_without_queue(view: &mut View) -> Result<(Vec<String>, Vec<String>)> {
    const HAS_NONE: &str = " WHERE json_type(ids) = 'array' AND NOT EXISTS (
        SELECT 1 FROM json_each(ids) CROSS JOIN queues q ON q.id = value AND q.deleted IS NULL) ORDER BY 1";
    let accounts = concatcp!(
        "SELECT name FROM (SELECT name, queue_ids AS ids FROM accounts WHERE revoked IS NULL)",
        HAS_NONE
    );
    let notifiers = concatcp!(
        "SELECT name FROM (SELECT setup ->> 'name' AS name, setup -> 'queue_ids' AS ids FROM notifiers)",
        HAS_NONE
    );
    Ok((view.values(accounts, ()).await?, view.values(notifiers, ()).await?))
}

impl Tx {
    /// Releases the hold. What is withheld stays so, and the notice stays while any row is open.
    pub async fn dismiss_restored(&mut self) -> Result<()> {
        self.end_hold().await?;
        undone::clear_if_done(self).await
    }
}
