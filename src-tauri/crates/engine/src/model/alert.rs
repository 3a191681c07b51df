//! The kinds of trouble that raise an alert, and the words for each.

use crate::base::prelude::*;

/// Stands for the queue in a trouble of the whole installation. No queue has this id.
pub(crate) const NO_QUEUE: i64 = 0;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::Type, TS, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum AlertKind {
    AtRisk,
    Late,
    PausedItself,
    Abandoned,
    TriggerTrouble,
    NobodyLeft,
    FileProblem,
    RowsRejected,
    FolderUnreachable,
    FileOverdue,
    BackupFailed,
    SpareTrouble,
    UncleanStop,
    NotifierFailing,
}

/// Each continues a sentence that starts with the queue's name, or with "Worktray".
struct Words {
    holds: &'static str,
    /// The same for one, and for # of them.
    counted: Option<[&'static str; 2]>,
    /// None for what happens in a moment, and so has no end.
    over: Option<&'static str>,
}

impl Words {
    fn new(holds: &'static str, over: &'static str) -> Self {
        Self { holds, counted: None, over: Some(over) }
    }

    fn counting(self, one: &'static str, many: &'static str) -> Self {
        Self { counted: Some([one, many]), ..self }
    }
}

impl AlertKind {
    fn all_words(self) -> Words {
        match self {
            Self::AtRisk => Words::new(
                "has items at risk of missing their deadline",
                "has no more items at risk",
            )
            .counting(
                "has 1 item at risk of missing its deadline",
                "has # items at risk of missing their deadline",
            ),
            Self::Late => Words::new("has late items", "has no more late items")
                .counting("has 1 late item", "has # late items"),
            Self::PausedItself => Words::new("has paused itself", "has been resumed"),
            Self::Abandoned => Words::new(
                "has abandoned items, whose outcome is unknown",
                "has no more abandoned items to check",
            )
            .counting(
                "has 1 abandoned item, whose outcome is unknown",
                "has # abandoned items, whose outcome is unknown",
            ),
            Self::TriggerTrouble => Words::new(
                "is not being worked by its process",
                "no longer has trouble with its process",
            ),
            Self::NobodyLeft => Words::new(
                "has cases that nobody is left to take",
                "has no more cases that nobody is left to take",
            )
            .counting(
                "has 1 case that nobody is left to take",
                "has # cases that nobody is left to take",
            ),
            Self::FileProblem => Words::new(
                "has files in its watched folder that were not added",
                "has no more problem files to look at",
            )
            .counting(
                "has 1 file in its watched folder that was not added",
                "has # files in its watched folder that were not added",
            ),
            Self::RowsRejected => Words::new(
                "rejected rows of a file from its watched folder",
                "has no more rejected rows to look at",
            )
            .counting(
                "rejected 1 row from its watched folder",
                "rejected # rows from its watched folder",
            ),
            Self::FolderUnreachable => Words::new(
                "cannot reach or use its watched folder",
                "no longer has trouble with its watched folder",
            ),
            Self::FileOverdue => Words::new(
                "has not received its expected file",
                "is no longer waiting for its expected file",
            ),
            Self::BackupFailed => Words::new(
                "could not take the daily backup",
                "has taken a backup again, or has been given another folder for it",
            ),
            Self::SpareTrouble => {
                Words::new("cannot keep its spare in order", "has its spare in order again")
            }
            Self::UncleanStop => Words {
                holds: "stopped unexpectedly, and is running again",
                counted: Some([
                    "stopped unexpectedly, and is running again",
                    "stopped unexpectedly # times, and is running again",
                ]),
                over: None,
            },
            Self::NotifierFailing => {
                Words::new("cannot send alerts through a notifier", "can send alerts again")
            }
        }
    }

    /// Continues a sentence that starts with the queue's name, or with "Worktray".
    pub fn words(self) -> &'static str {
        self.all_words().holds
    }

    /// The same with the count, unless that is 0, which stands for unknown.
    pub fn words_for(self, count: u32) -> String {
        match (self.all_words().counted, count) {
            (None, _) | (_, 0) => self.words().into(),
            (Some([one, _]), 1) => one.into(),
            (Some([_, many]), _) => many.replace('#', &count.to_string()),
        }
    }

    /// The same once it is over. None for what happens in a moment.
    pub fn words_when_over(self) -> Option<&'static str> {
        self.all_words().over
    }

    /// Whether it tends to come and go, as a queue does that hovers at its Risk SLA.
    pub(crate) fn hovers(self) -> bool {
        matches!(self, Self::AtRisk | Self::Late | Self::FolderUnreachable | Self::SpareTrouble)
    }
}

/// A trouble that holds now. Its episode lasts for as long as it does.
#[derive(Debug, Clone, Copy, PartialEq, sqlx::FromRow)]
pub struct Trouble {
    pub queue_id: i64,
    pub kind: AlertKind,
    /// How many items, files or rows it touches.
    pub count: u32,
}

impl Trouble {
    /// One that belongs to no queue, if it holds. Only administrators see its alert.
    pub(crate) fn of_installation(kind: AlertKind, holds: bool) -> Vec<Self> {
        Vec::from_iter(holds.then_some(Self { queue_id: NO_QUEUE, kind, count: 0 }))
    }
}
