//! What history records: who changed what.

use crate::base::prelude::*;
use crate::model::differences::{self, Difference};
use crate::model::item::Item;

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Action {
    #[default]
    Added,
    Claimed,
    Completed,
    Failed,
    Postponed,
    HandedBack,
    Abandoned,
    /// An abandoned try's agent turned out to be still at work.
    Resumed,
    LateReportRefused,
    RetryAdded,
    Resubmitted,
    /// A failed try was closed, because a person has done its work in the next.
    Superseded,
    DoneByHand,
    Edited,
    /// Output took the place of values of the data, as the case was passed on.
    ChangedByOutput,
    /// A value was stored as its field's type.
    Converted,
    Moved,
    Assigned,
    /// From the person who held it to another.
    HandedOver,
    Reviewed,
    Removed,
    Restored,
    /// Its case goes no further, though the item was not deleted.
    Stopped,
    /// A stopped case may go on again.
    Continued,
    CaseErased,
    /// In history that a restore undid, the actor added the item or changed its data.
    UndoneEntry,
    /// There, the actor worked on it.
    UndoneWork,
    /// Somebody dealt with it from the list of what a restore undid.
    UndoneResolved,
    Uploaded,
    UploadEnded,
    UploadWithdrawn,
    QueueCreated,
    QueueEdited,
    QueuePaused,
    QueueResumed,
    TrialOpened,
    QueueDeleted,
    QueueRestored,
    SettingsEdited,
    CalendarEdited,
    Purged,
    QueueErased,
    StoreRestored,
    StoreRecovered,
    StoreReleased,
    SpareSet,
    SpareRemoved,
    Commented,
    PasswordChanged,
    SignedIn,
    SignInFailed,
    SignedOut,
    SessionEnded,
    Attached,
    Detached,
    AccountCreated,
    AccountEdited,
    AccountRevoked,
    NotifierCreated,
    NotifierEdited,
    NotifierDeleted,
    ProcessCreated,
    ProcessEdited,
    ProcessDeleted,
    RunLeftOut,
    TriggerEdited,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Event {
    pub id: i64,
    pub at: Timestamp,
    pub actor: String,
    pub action: Action,
    pub queue: Option<String>,
    #[sqlx(rename = "try_id")]
    pub item_id: Option<i64>,
    /// The item's reference, or the account or process that it is about.
    pub subject: Option<String>,
    /// Why it was done. For a comment, its text.
    pub reason: Option<String>,
    /// The values that changed, by name.
    pub before: Option<Json>,
    pub after: Option<Json>,
    /// The same in words, in the audit log and in an item's history.
    #[sqlx(skip)]
    #[serde(default)]
    pub changes: Vec<Difference>,
}

impl Action {
    pub fn label(self) -> String {
        differences::action_in_words(&Json::of(&self).plain())
    }
}

impl Event {
    pub(crate) fn put_in_words(&mut self) {
        self.changes = differences::between(self.before.as_ref(), self.after.as_ref());
    }
}

/// What an event is about.
#[derive(Default)]
pub(crate) struct Subject {
    pub queue_id: Option<i64>,
    pub try_id: Option<i64>,
    pub item_id: Option<i64>,
    pub upload_id: Option<i64>,
    pub name: Option<String>,
}

impl Subject {
    /// An account or a process.
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..Self::default() }
    }

    pub fn queue(id: i64) -> Self {
        Self { queue_id: Some(id), ..Self::default() }
    }
}

/// The values that an event changed. Their names are the program's own, and need no escaping.
#[derive(Default)]
pub(crate) struct Change {
    before: Fields,
    after: Fields,
}

/// A JSON object in the making, without its closing brace.
#[derive(Default)]
struct Fields(String);

impl Fields {
    fn push(&mut self, name: &str, value: &str) {
        let joint = if self.0.is_empty() { "{" } else { "," };
        self.0.extend([joint, "\"", name, "\":", value]);
    }

    fn unless_empty(self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0 + "}")
    }
}

impl Change {
    /// The fields in which two values of one type differ.
    pub fn between<T: Serialize>(before: &T, after: &T) -> Self {
        let before = Json::of(before).entries();
        let mut change = Self::default();
        for (name, value) in Json::of(after).entries() {
            change.note(&name, before.get(&name), &value);
        }
        change
    }

    pub fn to(after: &impl Serialize) -> Self {
        let mut change = Self::default();
        for (name, value) in Json::of(after).entries() {
            change.after.push(&name, value.text());
        }
        change
    }

    pub fn of<T: Serialize + PartialEq>(name: &str, before: T, after: T) -> Self {
        let mut change = Self::default();
        change.note(name, Some(&before), &after);
        change
    }

    /// The values before and after, each unless there are none.
    pub fn into_json(self) -> (Option<String>, Option<String>) {
        (self.before.unless_empty(), self.after.unless_empty())
    }

    /// With no `before`, the item is new.
    pub fn of_item(before: Option<&Item>, after: &Item) -> Self {
        let mut change = Self::default();
        macro_rules! note {
            ($($field:ident)*) => {
                $(change.note(stringify!($field), before.map(|item| &item.$field), &after.$field);)*
            };
        }
        note!(queue status reference priority deadline postpone retry_number agent started ended);
        note!(progress exception owner revision reviewer work_done manual double_work);
        note!(lock_key process run_as data output analytics decision);
        change
    }

    fn note<T: Serialize + PartialEq>(&mut self, name: &str, before: Option<&T>, after: &T) {
        if before == Some(after) {
            return;
        }
        let after = text_of(after);
        match before {
            Some(before) => self.before.push(name, &text_of(before)),
            None if after == "null" || after == "false" => return,
            None => {}
        }
        self.after.push(name, &after);
    }
}

impl Item {
    pub(crate) fn as_subject(&self) -> Subject {
        Subject {
            try_id: Some(self.id),
            item_id: Some(self.internal.item_id),
            ..Subject::queue(self.internal.queue_id)
        }
    }
}
