//! Every operation, declared once. Dispatch and the generated types derive from this list.

use worktray_engine::*;
use worktray_files::{fields, upload, write};
use worktray_reports::{Chart, Forecast};

use crate::call::{Allowed, Call, Nothing, Operation, Progress, Reach, Stage};
use crate::typescript::Declarations;
use crate::{certificates, claim, files, insight, notifiers, schemas, spare};

/// An entry of the list, for programs that walk through it.
pub struct Listed {
    pub name: &'static str,
    pub summary: &'static str,
    pub right: Role,
    pub reach: Reach,
    /// See [`Operation::IS_ONE_JOB`].
    pub is_one_job: bool,
    /// Those of its request and its reply.
    pub schemas: fn(&mut schemars::SchemaGenerator) -> [schemars::Schema; 2],
}

/// `read` and `write` call the engine's method of the operation's name. `quick_read` is a read of a row
/// or two, and `report` a write whose refusal is committed too. `view::` names a read that takes no
/// request, `engine::` work of several steps, and `on_files::` a function of the `files` crate.
/// Anything else names a function of this crate.
macro_rules! perform {
    ($call:ident, $request:ident, $name:ident, read) => {
        $call.read().await?.$name($request).await
    };
    ($call:ident, $request:ident, $name:ident, quick_read) => {
        $call.engine.read_briefly(&$call.actor).await?.$name($request).await
    };
    ($call:ident, $request:ident, $name:ident, write) => {
        $call.engine.write(&$call.actor, async |tx| tx.$name($request).await).await
    };
    ($call:ident, $request:ident, $name:ident, report) => {{
        let lease = $request.lease.clone();
        $call.engine.write_to_report(&$call.actor, lease, async |tx| tx.$name($request).await).await?
    }};
    ($call:ident, $request:ident, $name:ident, view::$method:ident) => {{
        let Nothing {} = $request;
        $call.read().await?.$method().await
    }};
    ($call:ident, $request:ident, $name:ident, engine::$method:ident) => {
        $call.engine.$method(&$call.actor, $request).await
    };
    ($call:ident, $request:ident, $name:ident, on_files::$($function:tt)+) => {
        $call.on_files($($function)+, $request).await
    };
    ($call:ident, $request:ident, $name:ident, $($function:tt)+) => {
        $($function)+($call, $request).await
    };
}

macro_rules! is_one_job {
    (write) => {
        true
    };
    (report) => {
        true
    };
    (claim::claim) => {
        true
    };
    ($($other:tt)+) => {
        false
    };
}

macro_rules! operations {
    ($(
        #[doc = $summary:literal]
        $name:ident($request:ty) -> $reply:ty, $right:ident, $reach:ident, $($how:ident)::+;
    )*) => {
        /// A type for each operation, to pass to [`Call::run`].
        #[expect(non_camel_case_types, reason = "named as callers name the operations")]
        pub mod op {
            $(#[doc = $summary] pub struct $name;)*
        }

        $(impl Operation for op::$name {
            const NAME: &'static str = stringify!($name);
            const RIGHT: Role = Role::$right;
            const REACH: Reach = Reach::$reach;
            const IS_ONE_JOB: bool = is_one_job!($($how)::+);
            type Request = $request;
            type Reply = $reply;

            async fn perform(call: &Call, request: $request, _: Allowed) -> Result<$reply> {
                perform!(call, request, $name, $($how)::+)
            }
        })*

        pub const OPERATIONS: &[Listed] = &[$(Listed {
            name: stringify!($name),
            summary: $summary.trim_ascii(),
            right: Role::$right,
            reach: Reach::$reach,
            is_one_job: op::$name::IS_ONE_JOB,
            schemas: |generator| [generator.subschema_for::<$request>(), generator.subschema_for::<$reply>()],
        }),*];

        impl Call {
            /// Runs an operation by name, on a request in JSON.
            pub async fn dispatch(&self, operation: &str, request: &str) -> Result<Box<dyn Reply>> {
                match operation {
                    $(stringify!($name) => self.parse_and_run::<op::$name>(request).await,)*
                    _ => {
                        self.clone().identified().await?;
                        Err(Error::not_found(format!("There is no operation \"{operation}\".")))
                    }
                }
            }
        }

        pub(crate) fn declare(declarations: &mut Declarations) {
            $(declarations.operation::<$request, $reply>(stringify!($name));)*
        }
    };
}

/// Any operation's reply, ready for either form of JSON.
pub trait Reply: Send {
    fn json(&self) -> Json;
    fn json_text(&self) -> String;
    /// For the window: users' JSON travels as text, which `JSON.parse` cannot round or reorder.
    fn json_for_javascript(&self) -> String;
}

impl<T: serde::Serialize + Send> Reply for T {
    fn json(&self) -> Json {
        Json::of(self)
    }

    fn json_text(&self) -> String {
        text_of(self)
    }

    fn json_for_javascript(&self) -> String {
        crate::typescript::for_javascript(self)
    }
}

type Answer<'a> = std::pin::Pin<Box<dyn Future<Output = Result<Box<dyn Reply>>> + Send + 'a>>;

impl Call {
    /// Boxed, so that `dispatch` does not hold the state of every operation at once.
    fn parse_and_run<'a, O: Operation + 'static>(&'a self, request: &'a str) -> Answer<'a> {
        Box::pin(async move { Ok(Box::new(self.run_text::<O>(request).await?) as Box<dyn Reply>) })
    }
}

async fn sample_create(call: &Call, _: Nothing) -> Result<Queue> {
    call.engine.write(&call.actor, async |tx| tx.sample_create().await).await
}

async fn whoami(call: &Call, _: Nothing) -> Result<Whoami> {
    Ok(call.actor.whoami())
}

async fn number_read(_: &Call, request: fields::NumberTexts) -> Result<fields::NumberReadings> {
    fields::number_readings(request)
}

async fn hosting_get(call: &Call, _: Nothing) -> Result<Option<Hosting>> {
    call.engine.hosting().await
}

async fn certificate_replace(call: &Call, request: ReplaceCertificate) -> Result<Nothing> {
    call.engine.replace_certificate(&call.actor, request).await.map(|()| Nothing {})
}

async fn restore_dismiss(call: &Call, _: Nothing) -> Result<Nothing> {
    call.engine
        .write(&call.actor, async |tx| tx.dismiss_restored().await)
        .await
        .map(|()| Nothing {})
}

async fn outage_dismiss(call: &Call, _: Nothing) -> Result<Nothing> {
    call.engine.write(&call.actor, async |tx| tx.dismiss_outage().await).await.map(|()| Nothing {})
}

async fn draft_save(call: &Call, request: SaveDraft) -> Result<Nothing> {
    call.engine
        .write(&call.actor, async |tx| tx.draft_save(request).await)
        .await
        .map(|()| Nothing {})
}

async fn upload_withdraw(call: &Call, request: UploadId) -> Result<Withdrawn> {
    let progress = |done, total| {
        (call.on_progress)(Progress { stage: Stage::Removing, done, total: Some(total) })
    };
    call.engine.withdraw_upload(&call.actor, request, progress).await
}

async fn case_erase_preview(call: &Call, request: ItemId) -> Result<Erasure> {
    call.read().await?.erasure(request, write::reference_in).await
}

async fn case_erase(call: &Call, request: Erase) -> Result<Erasure> {
    call.engine.erase_case(&call.actor, request, write::reference_in).await
}

async fn queue_defaults(_: &Call, _: Nothing) -> Result<QueueSettings> {
    Ok(QueueSettings::default())
}

operations! {
    /// Creates a queue.
    queue_create(QueueSettings) -> Queue, Manager, Anywhere, write;
    /// The settings that a new queue has unless it is given others.
    queue_defaults(Nothing) -> QueueSettings, Viewer, Anywhere, queue_defaults;
    /// Lists queues with their figures.
    queue_list(QueueQuery) -> Queues, Viewer, Anywhere, read;
    /// One queue with its figures.
    queue_get(QueueName) -> Queue, Viewer, Anywhere, read;
    /// Changes some of a queue's settings.
    queue_update(QueueUpdate) -> Queue, Manager, Anywhere, engine::queue_update;
    /// Stops a queue handing out items. It still accepts items and results.
    queue_pause(QueueName) -> Queue, Manager, Anywhere, write;
    /// Lets a paused queue hand out items again.
    queue_resume(QueueName) -> Queue, Manager, Anywhere, write;
    /// Lets one item through a queue that paused itself. If that succeeds, the queue resumes.
    queue_trial(QueueName) -> Queue, Manager, Anywhere, write;
    /// Hides a queue and its items, and frees its name.
    queue_delete(QueueName) -> Queue, Manager, Anywhere, write;
    /// Brings a deleted queue back.
    queue_restore(QueueRestore) -> Queue, Manager, Anywhere, write;
    /// Erases a deleted queue and all its items for good.
    queue_erase(QueueId) -> Queue, Admin, Anywhere, engine::erase_queue;
    /// Creates three linked sample queues with 30 days of made-up history, and gives the first.
    sample_create(Nothing) -> Queue, Manager, Anywhere, sample_create;
    /// Counts the unfinished items that are late or at risk.
    sla_status(QueueName) -> SlaStatus, Viewer, Anywhere, read;
    /// The site's working days, hours and holidays.
    calendar_get(Nothing) -> SiteCalendar, Viewer, Anywhere, view::calendar_get;
    /// Changes the site's calendar. Deadlines that have been given stay as they are.
    calendar_set(CalendarChanges) -> SiteCalendar, Admin, Anywhere, write;
    /// How a queue's outcomes evolved over the last hour, day, week or 30 days.
    chart(insight::ChartRequest) -> Chart, Viewer, Anywhere, insight::chart;
    /// Saves a chart as SVG.
    chart_save(insight::SaveChart) -> Nothing, Viewer, Person, insight::save_chart;
    /// What waits now, and how recent tries went, in one queue or all.
    monitor(insight::MonitorRequest) -> insight::Monitor, Viewer, Anywhere, insight::monitor;
    /// When the backlog will be done, and how many items will miss their deadline.
    forecast(QueueName) -> Forecast, Viewer, Anywhere, insight::forecast;
    /// A period's balance of items.
    report(insight::ReportRequest) -> insight::Report, Viewer, Anywhere, insight::report;
    /// The money behind a queue's figures in a period report, and who did the work.
    report_detail(ReportPeriod) -> ReportDetail, Viewer, Anywhere, read;
    /// What the unfinished items are worth, and how long they have waited.
    backlog_list(BacklogQuery) -> Backlogs, Viewer, Anywhere, read;
    /// Saves a period report.
    report_save(insight::SaveReport) -> write::Written, Viewer, Person, insight::save_report;
    /// The latest episodes of trouble.
    alert_list(Nothing) -> Alerts, Viewer, Anywhere, view::alerts;
    /// Marks alerts as seen, for everybody.
    alert_mark_seen(Ids) -> Alerts, Editor, Anywhere, write;
    /// Has alerts sent by webhook or email: every one, unless it is narrowed.
    notifier_add(NewNotifier) -> Notifier, Admin, Local, notifiers::add;
    /// Lists notifiers, without their secrets, and says how their sending goes.
    notifier_list(Nothing) -> Notifiers, Admin, Local, view::notifiers;
    /// Changes parts of a notifier.
    notifier_update(NotifierUpdate) -> Notifier, Admin, Local, notifiers::update;
    /// Removes a notifier, with what it has yet to send.
    notifier_remove(Named) -> Notifier, Admin, Local, write;
    /// Sends a test now, and fails unless the server accepts it.
    notifier_test(Named) -> notifiers::TestSent, Admin, Local, notifiers::test;

    /// Adds an item.
    add(Add) -> Item, Worker, Anywhere, write;
    /// Adds many items, each alone or all together.
    add_bulk(AddBulk) -> Added, Worker, Anywhere, write;
    /// Adds an item and claims it, in one step.
    add_and_start(Add) -> Claimed, Worker, Anywhere, write;
    /// Takes the next item, with the lease to report on it.
    claim(Claim) -> Claimed, Worker, Anywhere, claim::claim;
    /// The lease of the caller's own latest claim of an item.
    lease_get(ItemId) -> Lease, Worker, Anywhere, quick_read;
    /// The items that the person holds, with what they have typed for them.
    held_list(Nothing) -> HeldItems, Worker, Person, view::held;
    /// What is assigned to the caller, their review requests, and the queues that they can take from.
    my_work(Nothing) -> MyWork, Worker, Anywhere, view::my_work;
    /// Keeps what has been typed for an item that is held.
    draft_save(SaveDraft) -> Nothing, Worker, Person, draft_save;
    /// Renews a lease, and optionally sets the progress text.
    heartbeat(Heartbeat) -> Item, Worker, Anywhere, report;
    /// Reports success. The item comes back Failed if its result cannot be used, such as without a decision that it needs.
    complete(Complete) -> Item, Worker, Anywhere, report;
    /// Reports an application or business exception.
    fail(Fail) -> Item, Worker, Anywhere, report;
    /// Puts the item back until a later time, spending no retry.
    postpone(Postpone) -> Item, Worker, Anywhere, report;
    /// Puts the item back unworked, spending no retry.
    hand_back(HandBack) -> Item, Worker, Anywhere, report;
    /// Reports that the outcome is unknown.
    abandon(Abandon) -> Item, Worker, Anywhere, report;
    /// Keeps a text, such as what a program printed, as the log of the lease's try.
    set_log(SetLog) -> Item, Worker, Anywhere, write;
    /// Keeps a file with the lease's try.
    attach(Attach) -> Attachment, Worker, Anywhere, write;
    /// Removes a file from the item in progress.
    detach(Detach) -> Item, Worker, Anywhere, write;
    /// An attached file, by its id in `item_history` or `case_history`.
    attachment_get(AttachmentId) -> AttachedFile, Viewer, Anywhere, read;

    /// One transaction.
    item_get(ItemId) -> Item, Viewer, Anywhere, quick_read;
    /// An item's protected and guarded fields and their changes, who entered it, the decision that sent it, and whether the caller may work it.
    item_controls(ItemId) -> Controls, Viewer, Anywhere, quick_read;
    /// A page of transactions.
    item_list(ItemQuery) -> ItemPage, Viewer, Anywhere, read;
    /// A page of transactions, each with only what a list shows.
    row_list(RowQuery) -> RowPage, Viewer, Anywhere, read;
    /// The exact sum of a field over the items that match a filter.
    item_totals(TotalsQuery) -> Totals, Viewer, Anywhere, read;
    /// All tries at an item, and what happened to them.
    item_history(ItemId) -> History, Viewer, Anywhere, read;
    /// What happened to the case of an item, in all the queues that the caller may see.
    case_history(ItemId) -> CaseHistory, Viewer, Anywhere, read;
    /// Transactions that meet a condition of any shape.
    item_find(Find) -> FoundItems, Viewer, Anywhere, read;
    /// Events of items that meet a condition of any shape.
    event_find(Find) -> FoundEvents, Viewer, Anywhere, read;
    /// The ids and versions of all transactions that match a filter.
    item_select(ItemQuery) -> Selection, Viewer, Anywhere, read;
    /// Waiting items in the order that claims will take them.
    next_up(NextUp) -> ItemPage, Viewer, Anywhere, read;
    /// The failures that match a filter, grouped by cause.
    cause_list(ItemQuery) -> Causes, Viewer, Anywhere, read;
    /// The accounts that a failure can be assigned to.
    reviewer_list(Nothing) -> Reviewers, Viewer, Anywhere, view::reviewers;
    /// Adds a comment, which follows the item across its tries.
    item_comment(Comment) -> Event, Worker, Anywhere, write;
    /// Saves an attached file.
    attachment_save(files::SaveAttachment) -> Nothing, Viewer, Person, files::save_attachment;
    /// Sets the priority, deadline or postpone of many items.
    item_edit_many(EditMany) -> Changed, Editor, Anywhere, engine::item_edit_many;
    /// Changes a New, Failed or Abandoned item.
    item_edit(Edit) -> Item, Editor, Anywhere, write;
    /// What new data would mean for an item: a reason, or approval again.
    item_edit_preview(PlannedEdit) -> EditPreview, Editor, Anywhere, quick_read;
    /// Adds a copy of an item.
    item_clone(CloneItem) -> Item, Editor, Anywhere, write;
    /// Moves New items to another queue.
    item_move(Move) -> Changed, Editor, Anywhere, engine::item_move;
    /// Gives New items an owner, and Failed and Abandoned ones a reviewer.
    item_assign(Assign) -> Changed, Editor, Anywhere, engine::item_assign;
    /// Gives items that a person holds to another, with their drafts.
    item_hand_over(HandOver) -> Changed, Editor, Anywhere, engine::item_hand_over;
    /// Those who can be given work, and how much each has.
    load_list(LoadQuery) -> Loads, Editor, Anywhere, read;
    /// The ids and versions of all the work of one person or agent.
    load_select(LoadOf) -> LoadSelection, Editor, Anywhere, read;
    /// Moves all the work of one person or agent to others, or frees it.
    load_move(MoveLoad) -> Changed, Editor, Anywhere, engine::load_move;
    /// Gives Failed and Abandoned items a new try.
    item_resubmit(Resubmit) -> Changed, Editor, Anywhere, engine::item_resubmit;
    /// Sets the revision of Failed and Abandoned items.
    item_review(Review) -> Changed, Editor, Anywhere, engine::item_review;
    /// Answers for a failure that the caller has been asked to look into.
    review_answer(ReviewAnswer) -> Item, Worker, Anywhere, write;
    /// Records that a person did the work. A Failed or Abandoned item gets a new, Successful try.
    item_done_by_hand(DoneByHand) -> Changed, Editor, Anywhere, engine::item_done_by_hand;
    /// Takes items in progress away from their agents, leaving them Abandoned.
    item_take_back(TakeBack) -> Changed, Editor, Anywhere, engine::item_take_back;
    /// Deletes items with all their tries.
    item_remove(Remove) -> Changed, Manager, Anywhere, engine::item_remove;
    /// Brings deleted items back, and lets stopped cases go on.
    item_restore(RestoreItems) -> Changed, Manager, Anywhere, engine::item_restore;
    /// What erasing the case of an item would take away.
    case_erase_preview(ItemId) -> Erasure, Admin, Anywhere, case_erase_preview;
    /// Erases a case's data for good, in every queue and upload. An unfinished case is stopped first.
    case_erase(Erase) -> Erasure, Admin, Anywhere, case_erase;
    /// Writes a filtered list of transactions to a file.
    export(write::Export) -> write::Written, Viewer, Person, on_files::write::export;

    /// The team's saved views, and the caller's own.
    view_list(ViewQuery) -> SavedViews, Viewer, Anywhere, read;
    /// One saved view.
    view_get(ViewId) -> SavedView, Viewer, Anywhere, read;
    /// Keeps a filter, sort and columns under a name. The team's views need the editor role.
    view_save(SaveView) -> SavedView, Viewer, Anywhere, write;
    /// Removes a saved view. The team's need the editor role.
    view_remove(ViewId) -> SavedView, Viewer, Anywhere, write;

    /// Says what uploading a file would do, and writes nothing.
    upload_preview(upload::PreviewRequest) -> upload::Preview, Editor, Person, on_files::upload::preview;
    /// Adds a file's rows as items.
    upload(upload::UploadRequest) -> upload::Uploaded, Editor, Person, on_files::upload::upload;
    /// A queue's uploads, with their items counted by outcome.
    upload_list(QueueName) -> Uploads, Viewer, Anywhere, read;
    /// One upload and its first rejected rows.
    upload_get(UploadId) -> upload::Uploaded, Viewer, Anywhere, on_files::upload::get;
    /// Stops an upload's cases in every queue. It deletes what waits, and lists the rest.
    upload_withdraw(UploadId) -> Withdrawn, Manager, Anywhere, upload_withdraw;
    /// Writes an upload's rejected rows to a file that can be fixed and uploaded.
    upload_rejects(write::UploadFile) -> write::Written, Viewer, Person, on_files::write::rejects;
    /// Writes an upload's rows to a file, each with its result.
    upload_results(write::UploadFile) -> write::Written, Viewer, Person, on_files::write::results;
    /// A queue's saved layouts: the answers for reading one sender's files.
    layout_list(QueueName) -> SavedLayouts, Viewer, Anywhere, read;
    /// Removes a saved layout.
    layout_remove(LayoutName) -> SavedLayouts, Editor, Anywhere, write;
    /// Gives a queue a folder whose files are uploaded, or changes it.
    watch_set(SetWatch) -> Watches, Admin, Local, crate::watches::set;
    /// Stops watching a queue's folder.
    watch_remove(QueueName) -> Nothing, Admin, Local, crate::watches::remove;
    /// Watched folders, with the files that need a person.
    watch_list(WatchQuery) -> Watches, Viewer, Anywhere, read;
    /// A problem file, to preview and upload.
    watch_problem_open(ProblemId) -> crate::PickedFile, Editor, Person, crate::watches::open_problem;
    /// Takes a file off a watched folder's problems. It stays where it is.
    watch_problem_dismiss(ProblemId) -> Watches, Editor, Anywhere, write;

    /// A queue's fields, and the system columns that it uses.
    field_list(QueueName) -> FieldList, Viewer, Anywhere, read;
    /// Converts a field's stored values to the type that it has now.
    fields_convert(fields::FieldsConvert) -> fields::FieldConverted, Editor, Anywhere, on_files::fields::fields_convert;
    /// The numbers that texts can be, in any notation.
    number_read(fields::NumberTexts) -> fields::NumberReadings, Viewer, Anywhere, number_read;
    /// Gives a queue that has no fields these, or one for each column of a file.
    fields_make(schemas::MakeFields) -> Queue, Editor, Person, schemas::make_fields;
    /// Reads a JSON Schema from a file and checks it.
    schema_read(schemas::SchemaFile) -> schemas::Described, Manager, Person, schemas::read;
    /// Suggests a schema's fields from the columns of a sheet.
    schema_draft(fields::DraftRequest) -> fields::Draft, Manager, Person, on_files::fields::draft;
    /// Makes a schema from a list of fields.
    schema_build(schemas::Build) -> schemas::Described, Manager, Anywhere, schemas::build;
    /// A schema's top-level fields.
    schema_fields(schemas::Given) -> schemas::Described, Viewer, Anywhere, schemas::fields;
    /// The ways in which a value breaks a schema.
    schema_check(schemas::Check) -> schemas::Misfits, Viewer, Anywhere, schemas::check;
    /// Counts a queue's waiting items that would not fit a schema.
    schema_fit(FitQuery) -> Fit, Manager, Anywhere, read;

    /// Creates an agent, and gives its token this once.
    agent_create(Grant) -> NewAgent, Admin, Anywhere, write;
    /// Lists agents, with what each is working on.
    agent_list(Nothing) -> Accounts, Admin, Anywhere, view::agents;
    /// Changes an agent's role and queues.
    agent_update(Grant) -> Account, Admin, Anywhere, write;
    /// Makes an agent's token stop working.
    agent_revoke(Named) -> Account, Admin, Anywhere, write;

    /// Who the caller is.
    whoami(Nothing) -> Whoami, Viewer, Anywhere, whoami;
    /// Adds a person. From the first one on, the window asks for a sign-in.
    person_add(NewPerson) -> Account, Admin, Local, engine::add_person;
    /// Lists people.
    person_list(Nothing) -> Accounts, Admin, Local, view::people;
    /// Changes a person's role and queues.
    person_update(Grant) -> Account, Admin, Local, write;
    /// Removes a person, unless that is the last administrator.
    person_remove(Named) -> Account, Admin, Local, write;
    /// Sets anybody's password.
    person_set_password(NewPassword) -> Account, Admin, Local, engine::set_password;
    /// Changes the caller's own password.
    password_change(PasswordChange) -> Account, Viewer, Person, engine::change_password;
    /// Lists the browsers in which people are signed in.
    session_list(Nothing) -> Sessions, Admin, Local, view::session_list;
    /// Signs a person out of one browser.
    session_end(SessionId) -> Session, Admin, Local, write;
    /// History, newest first. Only administrators see that of accounts, processes and settings.
    audit_list(AuditQuery) -> Audit, Viewer, Anywhere, read;
    /// Writes history to an xlsx or CSV file.
    audit_export(write::AuditExport) -> write::Written, Viewer, Person, on_files::write::export_audit;

    /// Lists processes.
    process_list(Nothing) -> Processes, Viewer, Anywhere, view::processes;
    /// A process's definition, without its header secrets.
    process_get(Named) -> Definition, Admin, Local, read;
    /// Defines a process.
    process_create(Definition) -> Process, Admin, Local, write;
    /// Replaces a process's definition.
    process_update(ProcessUpdate) -> Process, Admin, Local, write;
    /// Deletes a process that has no trigger and owes no work.
    process_delete(Named) -> Process, Admin, Local, write;
    /// Gives a queue its trigger, or changes it.
    trigger_set(SetTrigger) -> Queue, Admin, Local, write;
    /// Takes a queue's trigger away.
    trigger_remove(QueueName) -> Queue, Admin, Local, write;
    /// Runs a process at these times from now on.
    schedule_set(SetSchedule) -> Process, Admin, Local, write;
    /// Takes a process's schedule away.
    schedule_remove(ProcessName) -> Process, Admin, Local, write;
    /// The latest runs of processes.
    run_list(Nothing) -> Runs, Viewer, Anywhere, view::runs;
    /// The work that processes still owe.
    activity_list(ActivityQuery) -> Activities, Viewer, Anywhere, read;
    /// Where the HTTP API answers. Null if nothing is running triggers and timers.
    hosting_get(Nothing) -> Option<Hosting>, Viewer, Local, hosting_get;
    /// Saves the generated TLS certificate, for other computers to trust.
    certificate_export(files::Destination) -> Nothing, Admin, Local, certificates::export;
    /// Saves a page that leads a desk through trusting this workstation.
    desk_guide_save(files::Destination) -> Nothing, Admin, Local, certificates::save_guide;
    /// Gives up the certificate authority, so that a new one is made.
    certificate_replace(ReplaceCertificate) -> Nothing, Admin, Local, certificate_replace;

    /// Copies the store while work goes on, and verifies the copy.
    backup(BackupRequest) -> Backup, Admin, Local, engine::backup;
    /// The last good backup, and why a later one failed.
    backup_status(Nothing) -> Backups, Admin, Local, view::backups;
    /// What a restore undid: item by item, with the values.
    restore_changes(UndoneQuery) -> UndoneChanges, Admin, Local, read;
    /// Writes that list to an xlsx or CSV file.
    restore_export(write::UndoneExport) -> write::Written, Admin, Local, on_files::write::export_undone;
    /// Deals with rows of that list: puts back, finishes, adds again, lets be worked again, or closes.
    restore_resolve(Resolve) -> Resolved, Admin, Local, engine::restore_resolve;
    /// Releases the hold. Items that changed since the backup stay withheld until they are dealt with.
    restore_dismiss(Nothing) -> Nothing, Admin, Local, restore_dismiss;
    /// Names the folder in which the spare is kept, and gives its key.
    spare_set(SetSpare) -> RecoverySheet, Admin, Local, engine::spare_set;
    /// How far the spare is behind, and when it was last proved.
    spare_status(Nothing) -> spare::SpareStatus, Admin, Local, spare::status;
    /// Saves the recovery sheet, or gives it to be printed.
    spare_sheet(spare::SheetRequest) -> RecoverySheet, Admin, Local, spare::sheet;
    /// Stops keeping the spare. Its folder stays as it is.
    spare_remove(Nothing) -> Nothing, Admin, Local, spare::remove;
    /// Whether the store is on hold, a test copy, or all on one disk.
    site_get(Nothing) -> Site, Viewer, Anywhere, view::site;
    /// Verifies the store's file and its invariants.
    check(Nothing) -> Checked, Admin, Local, view::check;
    /// The last unclean stop, unless it has been dismissed.
    outage_get(Nothing) -> Option<Outage>, Admin, Local, view::outage;
    /// Dismisses the last unclean stop.
    outage_dismiss(Nothing) -> Nothing, Admin, Local, outage_dismiss;
    /// The settings of this installation.
    settings_get(Nothing) -> Settings, Admin, Local, view::settings;
    /// Changes some of the settings of this installation.
    settings_update(SettingsChanges) -> Settings, Admin, Local, write;
}
