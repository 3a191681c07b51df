//! The queue rules and the SQLite store.
//!
//! [`Engine::read`] gives a [`View`] of the store, and [`Engine::write`] runs a job on a [`Tx`].
//! Operations are methods of these three, and all else is a function that is imported by its path.
//! `docs/architecture.md` has the map.

// The layers. Each uses only those before it.
mod base;

mod model;

mod store;

mod queries;

mod items;

mod queues;

mod accounts;

mod processes;

mod uploads;

mod upkeep;

mod engine;

pub use accounts::agents::NewAgent;
pub use accounts::grants::{Accounts, Grant, Named};
pub use accounts::people::{NewPassword, NewPerson, PasswordChange};
pub use accounts::sessions::{Session, SessionId, Sessions};
pub use accounts::sign_in::Credentials;
pub use base::error::{Code, Error, Result};
pub use base::fields::{Field, FieldKind, fields_of, same_name, value_in};
pub use base::json::{Json, check_lengths, parse_request, text_of};
pub use base::limits;
pub use base::schema::{Misfit, Schema};
pub use base::text::fold;
pub use base::time::{Chance, Clock, FairCoin, SystemClock, Timestamp};
pub use base::workstation::user_name;
pub use engine::{recover, restore, start_fresh};
pub use items::add::{Add, CloneItem};
pub use items::add_bulk::{AddBulk, Added, BulkStrategy, Rejected};
pub use items::admit::NewItem;
pub use items::assign::Assign;
pub use items::attachments::{Attach, Detach, NewAttachment};
pub use items::bulk::{Changed, Ids, Skipped};
pub use items::claim::Claim;
pub use items::comment::Comment;
pub use items::controls::Controls;
pub use items::convert::Conversion;
pub use items::done_by_hand::DoneByHand;
pub use items::edit::{Edit, EditMany, EditPreview, PlannedEdit};
pub use items::moving::Move;
pub use model::field_types::{FieldTypes, TypedValue, USUAL_CURRENCY};
pub use model::value::is_ambiguous;
pub use queries::field_types::ComparedField;
pub use queries::stored_values::StoredValue;
pub use store::lineage::Beginning;

pub use items::hand_over::HandOver;
pub use items::held::{HeldItem, HeldItems, SaveDraft};
pub use items::lease::Lease;
pub use items::load_move::{LoadOf, LoadSelection, MoveLoad};
pub use items::log::SetLog;
pub use items::remove::{Remove, RestoreItems};
pub use items::resubmit::Resubmit;
pub use items::results::{Abandon, Complete, Fail, HandBack, Heartbeat, Postpone};
pub use items::review::Review;
pub use items::review_answer::{Finding, ReviewAnswer};
pub use items::take_back::TakeBack;
pub use items::tries::Claimed;
pub use model::account::{Account, AccountKind, Holding};
pub use model::actor::{Actor, Purpose, Role, Whoami};
pub use model::alert::{AlertKind, Trouble};
pub use model::calendar::{Calendar, Holiday, TimeOfDay, Weekday};
pub use model::case::Stop;
pub use model::condition::{Condition, Op};
pub use model::differences::Difference;
pub use model::event::{Action, Event};
pub use model::flow::{Decision, Route};
pub use model::guarded::FieldChange;
pub use model::item::{
    Exception, ExceptionKind, Item, ItemId, Place, Priority, Revision, Source, SourceKind, Status,
};
pub use model::lifecycle::{ItemCommand, LIFECYCLE, Precondition, Transition};
pub use model::notifier::{DailySummary, FailedSending, Undelivered};
pub use model::notifier_target::{Email, MailSecurity, NotifierTarget, Secret};
pub use model::process::{Conduct, Definition, Ending, Pair, Target, Trigger, TriggerKind};
pub use model::queue::{QueueId, QueueName};
pub use model::queue_settings::{LockBy, Mode, QueueSettings};
pub use model::settings::{DeskCertificate, Hosting, Settings};

pub use model::timetable::{Timetable, TriggerHours};
pub use model::undone::{LastState, Resolution, UndoneKind};
pub use processes::activity::{Activities, Activity, ActivityQuery, ResultStatus};
pub use processes::edit::{ProcessName, ProcessUpdate};
pub use processes::listing::{Process, Processes};
pub use processes::run::{Job, Run, Runs, Started};
pub use processes::schedule::{Schedule, SetSchedule};
pub use processes::trigger::SetTrigger;
pub use queries::attached::{AttachedFile, Attachment, AttachmentId};
pub use queries::audit::{Audit, AuditQuery};
pub use queries::backlog::{Age, Backlog, BacklogQuery, Backlogs, Worth};
pub use queries::case_history::{CaseHistory, CaseStage};
pub use queries::causes::{Cause, Causes};
pub use queries::columns::{ColumnSpec, ListColumn, PlainValue, SystemColumn};
pub use queries::criteria::{
    Criterion, Find, FoundEvents, FoundItems, Ordering, Property, Scalar, Test,
};
pub use queries::fields::{FieldList, is_currency_code, names_a_currency};
pub use queries::figures::{Figures, SlaState, SlaStatus};
pub use queries::filter::{FieldFilter, ItemQuery, Urgency};
pub use queries::fit::{Fit, FitQuery};
pub use queries::forecast_input::{BacklogItem, ForecastInput, RecentTry};
pub use queries::history::{History, Log};
pub use queries::ledger::{Movements, ReportedQueue, Stretch};
pub use queries::loads::{Load, LoadQuery, Loads, MyWork, QueueLoad};
pub use queries::monitor::{AgentRate, FieldTotal, Health, Spread, Standing};
pub use queries::pages::{ItemPage, NextUp, Selection};
pub use queries::queue_list::{Queue, QueueQuery, Queues};
pub use queries::report_detail::{ReportDetail, ReportPeriod, Worker, WorkerKind};
pub use queries::report_rows::{Decided, FigureName, ReportFigure};
pub use queries::reviewers::{Reviewer, Reviewers};
pub use queries::rows::{Row, RowPage, RowQuery};
pub use queries::totals::{Total, Totals, TotalsQuery};
pub use queries::trials::Trial;
pub use queues::delete::QueueRestore;
pub use queues::edit::QueueUpdate;
pub use queues::views::{SaveView, SavedView, SavedViews, ViewId, ViewQuery};
pub use store::folder::{STORE_FILE, create_folder, create_subfolder, lock_file, try_lock};
pub use store::handle::Engine;
pub use store::opening::store_format;
pub use store::opening::{OnUpgrade, Upgrade};
pub use store::sealing::SECRETS_KEY;
pub use store::tables::notes::Sent;
pub use store::tx::{Tx, View};
pub use store::waiters::Waiting;
pub use upkeep::alerts::{Alert, Alerts};
pub use upkeep::backup::{Backup, BackupRequest, Backups};
pub use upkeep::calendar::{CalendarChanges, SiteCalendar};
pub use upkeep::certificates::{AUTHORITIES_FOLDER, ReplaceCertificate, TRUSTED_CERTIFICATES};
pub use upkeep::check::Checked;
pub use upkeep::erase::{Erase, Erasure, ReferenceReader};
pub use upkeep::hold::Site;
pub use upkeep::hosting::Outage;
pub use upkeep::notifiers::edit::{NewNotifier, Notifier, NotifierUpdate, Notifiers};
pub use upkeep::notifiers::messages::Notification;
pub use upkeep::own_files::check_destination;
pub use upkeep::restore::changes::{UndoneChange, UndoneChanges, UndoneQuery};
pub use upkeep::restore::check_backup;
pub use upkeep::restore::notice::{Gap, Restored};
pub use upkeep::restore::resolve::{Resolve, Resolved};
pub use upkeep::settings::SettingsChanges;
pub use upkeep::spare::choosing::{RecoverySheet, SetSpare};
pub use upkeep::spare::recover::{Recover, Recovered, WasInProgress};
pub use upkeep::spare::status::Spare;
pub use uploads::check::{
    CheckedRow, Corrected, FileRow, Holder, Past, Problem, RowChecker, UNCHANGED, Verdict,
};
pub use uploads::clash::OnClash;
pub use uploads::digests::{RowDigest, RowDigests};
pub use uploads::endings::{CaseEnding, LastStage};
pub use uploads::layouts::{LayoutName, SavedLayout, SavedLayouts};
pub use uploads::repeats::{Earlier, FileContent};
pub use uploads::watched_files::{
    NewWatchedFile, Tray, WatchedFile, WatchedFileState, WatchedFileStep,
};

pub use uploads::record::{Outcomes, Strategy, Upload, UploadId, UploadState, Uploads};
pub use uploads::results::{Purged, RowResult};
pub use uploads::run::{NewUpload, RunningUpload};
pub use uploads::watch_state::{ProblemFile, ProblemId, Watch, WatchQuery, Watches};
pub use uploads::watches::{FolderStatus, SetWatch, TRAYS, WatchRow};
pub use uploads::withdraw::Withdrawn;
