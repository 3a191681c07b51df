//! The queue rules and the SQLite store.
//!
//! [`Engine::read`] gives a [`View`] of the store, and [`Engine::write`] runs a job on a [`Tx`].
//! Each module adds the operations on its subject to those two types, with their SQL.

mod account;
mod actor;
mod add;
mod add_bulk;
mod ahead;
mod alert;
mod attachment;
mod audit;
mod backup;
mod bulk;
mod cause;
mod check;
mod claim;
mod condition;
mod due;
mod edit;
mod error;
mod fields;
mod figures;
mod filter;
mod history;
mod hosting;
mod item;
mod json;
mod ledger;
pub mod limits;
mod list;
mod lock;
mod log;
mod monitor;
mod outlook;
mod pass_on;
mod people;
mod process;
mod purge;
mod queue;
mod queue_settings;
mod reference;
mod remove;
mod repeat;
mod report;
mod restore;
mod retry;
mod review;
mod rows;
mod sample;
mod schema;
mod select;
mod self_pause;
mod settings;
mod store;
mod text;
mod time;
mod upload;

pub use account::{Account, AccountKind, Accounts, Grant, Holding, Named, NewAgent};
pub use actor::{Actor, Role};
pub use add::{Add, CloneItem, NewItem};
pub use add_bulk::{AddBulk, Added, BulkStrategy, Rejected};
pub use ahead::Need;
pub use alert::{Alert, AlertKind, Alerts};
pub use attachment::{Attach, AttachedFile, Attachment, Detach, NewAttachment};
pub use audit::{Audit, AuditQuery};
pub use backup::{Backup, BackupRequest, Backups};
pub use bulk::{Changed, Ids, Skipped};
pub use cause::{Cause, Causes};
pub use check::Checked;
pub(crate) use claim::Order;
pub use claim::{Claim, Claimed};
pub use condition::{Condition, Find, FoundEvents, FoundItems, Ordering, Property, Scalar, Test};
pub use edit::{Edit, EditMany, Move};
pub use error::{Code, Error, Result};
pub use fields::{Field, FieldKind, fields_of};
pub use figures::{Figures, SlaState, SlaStatus};
pub use filter::{FieldFilter, ItemQuery, Urgency};
pub use history::{Action, Event, History};
pub use hosting::{Hosting, Outage};
pub use item::{
    Exception, ExceptionKind, Item, ItemId, Priority, Revision, Source, SourceKind, Status,
};
pub use json::{Json, parse_request, text_of};
pub use ledger::{Movements, Stretch};
pub use list::{ItemPage, NextUp, Selection, SortBy};
pub use lock::LockBy;
pub use log::{Log, SetLog};
pub use monitor::{FieldTotal, Health, Pace, Spread, Standing};
pub use outlook::{Outlook, Owed, RecentTry};
pub use people::{Credentials, NewPerson, PasswordChange, Reviewer, Reviewers, Whoami};
pub use process::{
    Activities, Activity, ActivityQuery, Definition, Job, Pair, Process, ProcessUpdate, Processes,
    ResultStatus, Run, Runs, SetTrigger, Started, Target, Trigger, TriggerKind,
};
pub use queue::{Queue, QueueName, QueueQuery, QueueRestore, QueueUpdate, Queues};
pub use queue_settings::{Mode, QueueSettings};
pub use remove::Remove;
pub use report::{Abandon, Complete, Fail, HandBack, Heartbeat, Lease, Postpone};
pub use restore::restore;
pub use retry::Resubmit;
pub use review::{Comment, DoneByHand, Review, TakeBack};
pub use schema::{Fit, FitQuery, Misfit, Schema};
pub use settings::{Settings, SettingsChanges};
pub use store::{Engine, STORE_FILE, Tx, View, create_folder, try_lock};
pub use text::fold;
pub use time::{Chance, Clock, FairCoin, Instant, SystemClock};
pub use upload::{
    CheckedRow, Earlier, NewUpload, Outcomes, Problem, RowChecker, RowResult, RunningUpload,
    Strategy, Upload, UploadId, UploadState, Uploads, Withdrawn,
};
