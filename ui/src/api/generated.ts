// Generated from the list of operations by scripts/generate. Do not edit.

/**
 * The holder cannot tell whether the work was done.
 */
export type Abandon = { lease: string, reason: string, };

export type Account = { id: number, name: string, kind: AccountKind, role: Role,
/**
 * The only queues that it may reach, or null for all.
 */
queues: Array<string> | null, created: Timestamp, revoked: Timestamp | null, last_seen: Timestamp | null,
/**
 * A person who was given a password, and has yet to replace it.
 */
must_change_password: boolean,
/**
 * The items that it has in progress.
 */
holding: Array<Holding>,
/**
 * The processes that run as it. Revoking it stops them until they are given another.
 */
processes: Array<string>, };

export type AccountKind = "agent" | "person";

export type Accounts = { accounts: Array<Account>, };

export type Action = "added" | "claimed" | "completed" | "failed" | "postponed" | "handed_back" | "abandoned" | "resumed" | "late_report_refused" | "retry_added" | "resubmitted" | "superseded" | "done_by_hand" | "edited" | "changed_by_output" | "converted" | "moved" | "assigned" | "handed_over" | "reviewed" | "removed" | "restored" | "stopped" | "continued" | "case_erased" | "undone_entry" | "undone_work" | "undone_resolved" | "uploaded" | "upload_ended" | "upload_withdrawn" | "queue_created" | "queue_edited" | "queue_paused" | "queue_resumed" | "trial_opened" | "queue_deleted" | "queue_restored" | "settings_edited" | "calendar_edited" | "purged" | "queue_erased" | "store_restored" | "store_recovered" | "store_released" | "spare_set" | "spare_removed" | "commented" | "password_changed" | "signed_in" | "sign_in_failed" | "signed_out" | "session_ended" | "attached" | "detached" | "account_created" | "account_edited" | "account_revoked" | "notifier_created" | "notifier_edited" | "notifier_deleted" | "process_created" | "process_edited" | "process_deleted" | "run_left_out" | "trigger_edited";

export type Activities = { activities: Array<Activity>, total: number, };

export type Activity = { process: string,
/**
 * As in the list of processes.
 */
runs: string, result: ResultStatus,
/**
 * Why a waiting item is not being started.
 */
wait_reason: string | null, item: Item, };

export type ActivityQuery = { needs_attention?: boolean | null, limit?: number | null, offset?: number | null, };

export type Add = { queue?: string | null,
/**
 * In place of a queue: runs this process once, through the Standard queue.
 */
process?: string | null, reference?: string | null, data?: Json | null, priority?: Priority | null, deadline?: Timestamp | null,
/**
 * Not to be taken before this time.
 */
postpone?: Timestamp | null, lock_key?: string | null, progress?: string | null,
/**
 * For administrators: the agent that a process runs as for this item.
 */
run_as?: string | null, attachments?: Array<NewAttachment> | null, request_id?: string | null, };

export type AddBulk = { queue: string,
/**
 * Each as for `add`, without `queue`.
 */
items: Array<Add>, strategy?: BulkStrategy | null, request_id?: string | null, };

export type Added = { added: number, ids: Array<number>, rejected: Array<Rejected>, };

/**
 * By the time since an item's first try arrived.
 */
export type Age = { label: string,
/**
 * Lists just these items.
 */
filter: ItemQuery, items: number,
/**
 * One for each currency, and none if the queue has no amount field.
 */
money: Array<Total>, };

export type AgentRate = { agent: string, tries: number, in_progress: number,
/**
 * From the start of its first try in the period to the end of its last.
 */
per_hour: number | null, average_seconds: number | null, last_sign: Timestamp, };

export type Alert = { id: number,
/**
 * Null in an alert about the whole installation, which only administrators see.
 */
queue_id: number | null, queue: string | null, kind: AlertKind, message: string, raised: Timestamp,
/**
 * When the episode ended.
 */
cleared: Timestamp | null, seen: boolean, };

export type AlertKind = "at_risk" | "late" | "paused_itself" | "abandoned" | "trigger_trouble" | "nobody_left" | "file_problem" | "rows_rejected" | "folder_unreachable" | "file_overdue" | "backup_failed" | "spare_trouble" | "unclean_stop" | "notifier_failing";

export type Alerts = { alerts: Array<Alert>, };

/**
 * Give either `to` or `among`.
 */
export type Assign = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null,
/**
 * The name of a person or an agent. Null frees the items.
 */
to?: string | null,
/**
 * The names of those who share the items evenly.
 */
among?: Array<string> | null, };

export type Attach = { lease: string,
/**
 * A file of the same name on this try is replaced.
 */
name: string,
/**
 * The file's bytes, in base64.
 */
content: string, };

export type AttachedFile = { name: string,
/**
 * The file's bytes, in base64.
 */
content: string, };

export type Attachment = { id: number,
/**
 * The try that it was attached to.
 */
item_id: number, name: string, bytes: number, actor: string, at: Timestamp, };

export type AttachmentId = { id: number, };

export type Audit = { events: Array<Event>, more: boolean, };

export type AuditExport = {
/**
 * Its paging is ignored: every match is written.
 */
filter: AuditQuery,
/**
 * Written as xlsx if its name ends so, and otherwise as CSV.
 */
file: string, };

/**
 * Newest first. All conditions must hold.
 */
export type AuditQuery = {
/**
 * Part of the name of who acted.
 */
actor?: string | null, action?: Array<Action> | null,
/**
 * Also finds deleted queues of this name.
 */
queue?: string | null, from?: Timestamp | null, to?: Timestamp | null,
/**
 * Part of a reference, a field's name, a value or a reason.
 */
search?: string | null, limit?: number | null,
/**
 * Continues below this event's id.
 */
before_id?: number | null, };

export type Backlog = { queue_id: number, queue: string, amount_field: string | null, remaining: Worth, in_progress: Worth, needs_attention: Worth,
/**
 * Of the items that remain or are in progress.
 */
ages: Array<Age>, };

export type BacklogQuery = {
/**
 * Left out, it covers all queues.
 */
queue?: string | null,
/**
 * Passes over the queues that have no amount field.
 */
only_with_amount?: boolean | null, };

export type Backlogs = { queues: Array<Backlog>, };

export type Backup = { at: Timestamp, file: string,
/**
 * How many attachments' files it lacks, because the data folder has lost them.
 */
missing_files: number, };

export type BackupRequest = {
/**
 * Left out, it goes into the backup folder.
 */
file?: string | null, };

export type Backups = { last_good: Backup | null, last_daily: Backup | null,
/**
 * When and why the last daily one failed, unless the folder has worked or changed since.
 */
failure: [Timestamp, string] | null,
/**
 * The last restore, until the store is released and all that it undid has been dealt with.
 */
restored: Restored | null, };

/**
 * Who entered a case.
 */
export type Beginning = { actor: string, at: Timestamp,
/**
 * `added` or `uploaded`.
 */
action: Action, };

export type BulkStrategy = "independent" | "all_or_nothing" | "stop_at_first_rejection";

/**
 * What is left out stays as it is.
 */
export type CalendarChanges = { days?: Array<Weekday> | null, from?: TimeOfDay | null, until?: TimeOfDay | null,
/**
 * The whole list.
 */
holidays?: Array<Holiday> | null,
/**
 * If given, the change is refused when the calendar has another version by now.
 */
version?: number | null, };

export type CaseHistory = { case: number,
/**
 * Its items in the queues that the caller may see, oldest first.
 */
stages: Array<CaseStage>,
/**
 * What happened to those, oldest first.
 */
events: Array<Event>,
/**
 * The case is too large to give whole. The stages nearest to the item are here.
 */
more: boolean,
/**
 * Those of the items that led to this one, in whatever queue.
 */
earlier_attachments: Array<Attachment>,
/**
 * The same for comments. They name their queue only if the caller may see it.
 */
earlier_comments: Array<Event>, };

/**
 * One item of a case, as its latest try has it.
 */
export type CaseStage = { id: number,
/**
 * The ids of all its tries.
 */
tries: Array<number>,
/**
 * The stage that passed it on, if that is among the stages.
 */
parent_id: number | null, queue: string, reference: string | null, status: Status, decision: string | null, ended: Timestamp | null,
/**
 * The case has gone on from here.
 */
passed_on: boolean, stopped: Stop | null,
/**
 * It was removed automatically or erased, so only its history is left.
 */
removed: boolean, erased: boolean, };

export type Cause = {
/**
 * Give it to a filter as `cause` to get these rows.
 */
cause: string,
/**
 * None for Abandoned rows, whose outcome is unknown.
 */
kind: ExceptionKind | null,
/**
 * What their reasons share, with "…" for what differs from item to item.
 */
pattern: string,
/**
 * The latest of their reasons.
 */
example: string, count: number, first_seen: Timestamp, last_seen: Timestamp,
/**
 * How many of them may have been worked twice.
 */
double_work: number, };

export type Causes = { causes: Array<Cause>, };

export type Changed = {
/**
 * How many of the items named were changed.
 */
changed: number, skipped: Array<Skipped>, };

export type Chart = { points: Array<Point>,
/**
 * Leaving out those done by hand.
 */
average_successful_seconds: number | null, average_app_exception_seconds: number | null, average_biz_exception_seconds: number | null, drawing: Drawing | null, };

export type ChartRequest = { queue: string, period: Period,
/**
 * If given, the reply has the chart as SVG too.
 */
draw?: ChartStyle | null, };

/**
 * How a chart is to be drawn.
 */
export type ChartStyle = { theme?: Theme | null, width?: number | null, hidden?: Array<Series> | null, };

export type Checked = {
/**
 * None if the store is sound.
 */
faults: Array<string>, };

export type Claim = { queue: string,
/**
 * Takes only this item.
 */
id?: number | null,
/**
 * Takes only an item with this reference, ignoring case.
 */
reference?: string | null,
/**
 * Takes only an item whose reference starts with this, ignoring case.
 */
reference_prefix?: string | null,
/**
 * Takes only an item whose specific data meets all of these.
 */
where?: Array<Condition> | null,
/**
 * How long to wait for an item.
 */
wait_seconds?: number | null, request_id?: string | null,
/**
 * The ids of tries that the caller has not finished. It gets no retry of these.
 */
still_working?: Array<number> | null, };

/**
 * Both are null when nothing is ready.
 */
export type Claimed = { item: Item | null, lease: string | null,
/**
 * With no item: that the store is on hold, or that what waits needs a different person.
 */
why?: string, };

/**
 * A copy of an item, as a new one. What is left out is taken from the original.
 */
export type CloneItem = { id: number, reference?: string | null, data?: Json | null, priority?: Priority | null, deadline?: Timestamp | null, postpone?: Timestamp | null, };

/**
 * What a program branches on. People read the message.
 */
export type Code = "invalid" | "not_found" | "duplicate_reference" | "schema_violation" | "lease_lost" | "conflict" | "unauthorized" | "forbidden" | "too_large" | "cancelled" | "storage";

export type Column = {
/**
 * Its place in the file, from 0.
 */
index: number,
/**
 * As the file spells it.
 */
heading: string,
/**
 * As the items will have it, in the schema's spelling.
 */
name: string,
/**
 * The name that it would have had. Options and questions call a column by this label, or by
 * its name if it has none.
 */
renamed_from: string | null, role: ColumnRole,
/**
 * The type that it is read as: the schema's, or that of a threshold or an amount.
 */
kind: FieldKind | null,
/**
 * Set only where a value depends on it.
 */
date_order: DateOrder | null, date_cells: DateCells | null, decimal_mark: DecimalMark | null,
/**
 * The first currency among its numbers. Any other would be lost, so it is refused.
 */
currency: string | null, };

export type ColumnRole = "data" | "reference" | "priority" | "deadline" | "postpone" | "leave_out" | "record";

/**
 * The sum of a column in one currency. Each figure is an exact decimal.
 */
export type ColumnSum = {
/**
 * By its name.
 */
column: string, currency: string | null,
/**
 * Over all the file's cases, the rejected ones too.
 */
sum: string,
/**
 * Over those that would be added or resubmitted.
 */
added: string,
/**
 * How many cells are not in it, as they are no numbers.
 */
unread: number,
/**
 * What the file's own totals line says, if the column has one currency.
 */
stated: StatedSum | null, };

export type Comment = { id: number, text: string, };

/**
 * A field that a threshold tests, or that is an amount, in a queue or in one that it leads to.
 */
export type ComparedField = { name: string,
/**
 * A number or a date.
 */
kind: FieldKind,
/**
 * One of those queues has it as a text, and would refuse a JSON number.
 */
stays_text: boolean, };

export type Complete = { lease: string, output?: Json | null, analytics?: Json | null,
/**
 * Items for other queues, written in the same commit as the result, or not at all.
 */
items?: Array<Add> | null,
/**
 * The name of one of the queue's decisions. A queue that has any needs one.
 */
decision?: string | null,
/**
 * Why, for the history and for whoever works the case next. A decision can require it.
 */
reason?: string | null,
/**
 * For a program that can only give output: its fields Decision and Reason stand for those
 * two, in a queue that has decisions.
 */
decision_in_output?: boolean | null, };

/**
 * A value is compared as its field's type or, where no schema gives one, as what it looks like.
 */
export type Condition = {
/**
 * In any case.
 */
field: string, op: Op,
/**
 * A number may be given as text, unless that is ambiguous, as "12.500" is.
 * A date is written 2027-03-25, and stands for the whole day.
 */
value?: Json | null, };

export type Controls = {
/**
 * Why the caller may not take it or mark it done by hand.
 */
barred: string | null,
/**
 * False if "A different person" keeps the caller from editing it too.
 */
may_edit: boolean,
/**
 * Its queue has "A different person".
 */
is_control: boolean,
/**
 * By its queue, or by one that the case has been in.
 */
protected_fields: Array<string>,
/**
 * The other fields that output cannot change here.
 */
guarded_fields: Array<string>,
/**
 * Of its protected and guarded fields, here and in earlier queues, oldest first.
 */
changes: Array<FieldChange>, entered: Beginning | null, sent: Sent | null,
/**
 * The control whose decision it owes, while it is in a queue that does not lead there.
 */
owes: string | null, };

export type ConvertedValue = { id: number, reference: string | null, before: string,
/**
 * Null for a blank that is taken out.
 */
after: Json | null, };

/**
 * A cell that is typed over. The file itself is never changed.
 */
export type Correction = { line: number, column: string, value: string,
/**
 * What the cell must hold, so that a correction never lands on another row.
 */
was?: string | null, };

export type Credentials = { name: string, password: string, };

export type Criterion = { "all": Array<Criterion> } | { "any": Array<Criterion> } | { "not": Criterion } | { "compare": { property: Property, test: Test, value: Scalar, ignore_case: boolean, } };

export type DailySummary = { at: TimeOfDay,
/**
 * Only on the working days of the site's calendar.
 */
working_days_only: boolean, };

/**
 * What to make of the date cells in a column that also has dates as text.
 */
export type DateCells = "as_shown" | "swapped";

export type DateOrder = "day_first" | "month_first" | "year_first";

/**
 * How many of a period's successes ended with one decision.
 */
export type Decided = { name: string, items: number, };

export type DecimalMark = "point" | "comma";

/**
 * A named ending, such as Approve.
 */
export type Decision = { name: string,
/**
 * A queue's name. Null ends the case, unless it is `routed`.
 */
to: string | null, needs_reason: boolean,
/**
 * It goes by the queue's routes and Next queue.
 */
routed: boolean, };

export type Definition = { name: string, description: string, target: Target,
/**
 * The longest that one item may take. A robot gets items for this long, and then as long again
 * to finish.
 */
timeout_seconds: number,
/**
 * A JSON Schema for the data of a one-off run.
 */
parameters: Json | null, max_attempts: number,
/**
 * The agent that it runs as. Without one, it runs under its own name.
 */
agent: string | null,
/**
 * The agents and people who may run it once, besides administrators.
 */
callers: Array<string>, };

export type DescribedSchema = { schema: Json, fields: Array<Field>, };

export type DeskCertificate = { pem: string,
/**
 * SHA-256.
 */
fingerprint: string, };

export type Destination = { file: string, };

export type Detach = { lease: string, name: string, };

export type Difference = { name: string,
/**
 * "before → after", or just the value if there was none before.
 */
text: string, };

export type DoneByHand = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null, note: string,
/**
 * Left out, the output that the try kept is used.
 */
output?: Json | null,
/**
 * Needed in a queue that has decisions. The note is its reason.
 */
decision?: string | null, };

export type DoubtfulRows = "add" | "leave_out";

export type Draft = { fields: Array<DraftField>,
/**
 * What must be answered before the file can be read. There are no fields until then.
 */
question: Question | null, kind: FileKind, sheets: Array<string>, layout: Layout,
/**
 * The first of the rows that the question is about.
 */
in_doubt: Array<LeftOut>, };

export type DraftField = { name: string, kind: FieldKind, required: boolean, };

export type DraftRequest = { file: string, options?: UploadOptions | null, };

export type Drawing = { svg: string, width: number,
/**
 * Where each point is, in pixels from the left.
 */
xs: Array<number>,
/**
 * The colour of each line, hidden ones too.
 */
colours: Array<string>, };

/**
 * An earlier upload of the same rows to the same queue, and what it means for this one.
 */
export type Earlier = { "kind": "running", "upload": Upload } | { "kind": "resumable", "upload": Upload } | { "kind": "needs_confirmation", "upload": Upload };

/**
 * What is left out stays as it is. A null deadline or postpone clears it.
 */
export type Edit = { id: number,
/**
 * The version that the edit started from.
 */
version: number, priority?: Priority | null, deadline?: Timestamp | null, postpone?: Timestamp | null, data?: Json | null,
/**
 * Why, for the history. A change to a protected field needs one, and so does one to a guarded field past its control.
 */
reason?: string | null, };

/**
 * Sets the same values on many items, whatever they had.
 */
export type EditMany = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null, priority?: Priority | null, deadline?: Timestamp | null, postpone?: Timestamp | null, };

export type EditPreview = {
/**
 * The changed fields that need a reason.
 */
needs_reason: Array<string>,
/**
 * The queue that the item would go to.
 */
goes_to: string | null,
/**
 * That queue is a control. Otherwise the routes would now choose it.
 */
needs_approval: boolean,
/**
 * Why the item's status or the controls would refuse it.
 */
refusal: string | null, };

export type Email = {
/**
 * The SMTP server.
 */
host: string,
/**
 * Left out, 587 for STARTTLS and 465 for TLS.
 */
port?: number | null, security: MailSecurity,
/**
 * Left out for a server that needs no sign-in.
 */
username?: string | null, password?: Secret | null, from: string, to: Array<string>,
/**
 * The certificate of a company's own authority, as PEM, to trust beside the system's.
 */
authority?: string | null, };

export type Erase = {
/**
 * Of any of the case's items.
 */
id: number,
/**
 * It stays in the audit log, so it should not repeat what is erased.
 */
reason: string,
/**
 * The preview's. If the case has another by now, nothing is erased.
 */
version?: number | null, };

/**
 * What erasing a case takes away.
 */
export type Erasure = { case: number,
/**
 * It changes with each entry in the case's history, comments and attachments included.
 */
version: number, references: Array<string>,
/**
 * Where it has been.
 */
queues: Array<string>, items: number,
/**
 * Those of them that are stopped first, and how many of those somebody is working on.
 */
unfinished: number, in_progress: number, tries: number,
/**
 * Entries of its history. They keep who did what and when, and lose their values and reasons.
 */
events: number, comments: number, attachments: number, logs: number, upload_rows: number,
/**
 * Items that were cloned from it. Each is a case of its own, and stays.
 */
clones: Array<number>, };

export type Estimate = { done_at: Timestamp,
/**
 * How many items are being worked at once.
 */
agents: number, seconds_per_try: number,
/**
 * The share of tries that end in an application exception.
 */
failure_rate: number, will_miss: number,
/**
 * Those of them that no number of agents would save, such as the ones already late.
 */
beyond_saving: number,
/**
 * The fewest agents with which no other item misses its deadline.
 */
agents_needed: number,
/**
 * Nothing is expected to be done outside working hours, or those of its trigger.
 */
skips_closed_hours: boolean, };

export type Event = { id: number, at: Timestamp, actor: string, action: Action, queue: string | null, item_id: number | null,
/**
 * The item's reference, or the account or process that it is about.
 */
subject: string | null,
/**
 * Why it was done. For a comment, its text.
 */
reason: string | null,
/**
 * The values that changed, by name.
 */
before: Json | null, after: Json | null,
/**
 * The same in words, in the audit log and in an item's history.
 */
changes: Array<Difference>, };

export type Exception = { kind: ExceptionKind, reason: string, details: string | null, };

export type ExceptionKind = "application" | "business";

export type Export = {
/**
 * Every match is written, in its order. Its paging is ignored.
 */
filter: ItemQuery,
/**
 * For CSV and xlsx: these, in this order. Left out, there is one for everything. With `status`,
 * the decision and where the case is now follow them, if any row has one.
 */
columns?: Array<ListColumn> | null, format: ExportFormat, separator?: Separator | null,
/**
 * For the numbers in a CSV file. Left out, it is a point.
 */
decimal_mark?: DecimalMark | null, file: string, };

export type ExportFormat = "csv" | "xlsx" | "jsonl";

export type Fail = { lease: string, exception: ExceptionKind, reason: string, details?: string | null,
/**
 * The work itself was done, so it must not be retried without a person's say.
 */
work_done?: boolean | null,
/**
 * What the try produced before it failed. Schemas do not apply to these.
 */
output?: Json | null, analytics?: Json | null,
/**
 * The least time before a retry, such as a server has asked for.
 */
retry_after_seconds?: number | null, };

/**
 * Tries that have failed in a row.
 */
export type FailedSending = { since: Timestamp, tries: number, why: string, last_try: Timestamp, next_try: Timestamp, };

export type Failure = { code: Code, message: string,
/**
 * The request field at fault, such as `name` or `data.Amount`.
 */
field?: string, };

export type Field = { name: string, title: string | null, description: string | null, kind: FieldKind, required: boolean,
/**
 * The only values allowed, if it is a pick-list.
 */
options: Array<Json>,
/**
 * What an empty cell or box stands for. None leaves the field out, so a required one must be filled.
 */
blank: Json | null, };

/**
 * A change of a protected or guarded field.
 */
export type FieldChange = { field: string,
/**
 * Null where the item lacked the field.
 */
before: Json | null, after: Json | null, actor: string, at: Timestamp, reason: string | null,
/**
 * Output replaced the value. Otherwise it was edited or converted.
 */
by_output: boolean, };

export type FieldConverted = { changed: number,
/**
 * The first 1,000 of those that keep their text.
 */
skipped: Array<Unconverted>, skipped_count: number,
/**
 * The first changes.
 */
examples: Array<ConvertedValue>,
/**
 * What would let more be converted.
 */
question: Question | null, };

/**
 * A field of the specific data, and part of its value, ignoring case.
 */
export type FieldFilter = { name: string, value: string, };

export type FieldKind = "text" | "integer" | "number" | "boolean" | "date" | "date_time" | "link" | "json";

export type FieldList = {
/**
 * The schema's, and then the other names in the queue's oldest and newest items.
 */
fields: Array<Field>,
/**
 * How many of them are the schema's.
 */
declared: number,
/**
 * The queue has no schema, so those are the fields of the queues that lead to it.
 */
inherited: boolean,
/**
 * Those of these queues that the caller may see.
 */
inherited_from: Array<string>,
/**
 * The queue's amount, or that of the queues that lead to it.
 */
amount: string | null,
/**
 * That amount, and what is compared here or in a later queue.
 */
compared: Array<ComparedField>,
/**
 * The fields whose numbers are amounts or quantities, each with its usual decimals.
 */
decimals: { [key in string]: number },
/**
 * The system columns that are not empty, by a sample of the queue's transactions.
 */
used: Array<SystemColumn>,
/**
 * The field that sums are kept apart by.
 */
currency: string | null, };

export type FieldTotal = { name: string, total: number, tries: number, };

export type FieldsConvert = { queue: string, field: string,
/**
 * These two are for the values whose upload does not tell.
 */
decimal_mark?: DecimalMark | null, date_order?: DateOrder | null,
/**
 * Says what would happen, and changes nothing.
 */
dry_run?: boolean | null, };

export type FigureName = "opening" | "received" | "reopened" | "successful" | "failed" | "removed" | "closing" | "by_agents" | "by_hand" | "on_time" | "awaiting_review" | "open";

export type FileKind = "delimited" | "workbook" | "json";

export type Find = { condition: Criterion,
/**
 * The id decides last.
 */
order: Array<Ordering>, limit: number, offset: number, };

export type Finding = "work_on_it" | "resubmit" | "verify" | "give_back";

export type Fit = { waiting: number, not_fitting: number,
/**
 * Why the first of them does not fit.
 */
example: string | null, };

export type FitQuery = { queue: string, schema: Json, };

export type FlowPoint = { at: Timestamp, until: Timestamp,
/**
 * Items received or reopened.
 */
arrived: number,
/**
 * Items that succeeded or failed for good.
 */
completed: number, backlog: number, };

export type Forecast = { "kind": "nothing_waiting" } | { "kind": "paused" } | { "kind": "too_little_history", tries: number, needed: number, } | { "kind": "no_active_agent" } | { "kind": "estimate" } & Estimate;

export type FoundEvents = { events: Array<Event>, total: number, };

export type FoundItems = {
/**
 * Fewer than the limit if they are large.
 */
items: Array<Item>, total: number, };

export type Gap = "no_store" | "damaged" | "unused" | "unrelated" | "earlier_version";

export type GivenSchema = { schema: Json, };

export type Grant = { name: string, role: Role,
/**
 * The only queues that it may reach. Left out, it reaches all.
 */
queues?: Array<string> | null, };

export type HandBack = { lease: string, reason?: string | null, };

export type HandOver = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null,
/**
 * The name of a person.
 */
to: string,
/**
 * Skips an item that somebody else has by now.
 */
from?: string | null, };

export type Heartbeat = { lease: string, progress?: string | null, };

export type HeldItem = { item: Item, lease: string, draft: string | null,
/**
 * Only if the person has lost the item's queue: as much of it as they need to finish the item.
 */
lost_queue: Queue | null, };

export type HeldItems = {
/**
 * Oldest first. A try whose lease has ended stays here for as long as it has a draft.
 */
held: Array<HeldItem>, };

export type History = { events: Array<Event>, tries: Array<Item>, logs: Array<Log>, attachments: Array<Attachment>, };

export type Holding = { id: number, reference: string | null, };

export type Holiday = {
/**
 * Such as 2027-12-25.
 */
date: string, name: string, };

export type Hosting = {
/**
 * Where the HTTP API answers on this workstation.
 */
url: string | null,
/**
 * Where it answers the site's network.
 */
network_url: string | null,
/**
 * The address to hand out to desks, and others that lead to the same.
 */
browser_url: string | null, other_browser_urls: Array<string>,
/**
 * Where a browser on this workstation finds the pages.
 */
local_browser_url: string | null,
/**
 * What a desk must trust, unless the team's own certificate is served.
 */
desk_certificate: DeskCertificate | null,
/**
 * When the team's own certificate runs out.
 */
certificate_expires: Timestamp | null,
/**
 * Whether another computer has connected since the port was opened.
 */
reached_from_network: boolean,
/**
 * Why the workstation could not be kept awake for the items being worked.
 */
sleep_problem: string | null,
/**
 * Why something is not served as it should be.
 */
problem: string | null,
/**
 * Its last sign of life. None after a clean stop.
 */
alive: Timestamp | null, };

export type Ids = { ids: Array<number>, };

/**
 * One try at an item. The window calls it a transaction.
 */
export type Item = { id: number,
/**
 * Shared by all tries at the item.
 */
key: string,
/**
 * Shared by all the items that one case becomes, in whatever queue.
 */
case: number, queue: string, status: Status, reference: string | null, priority: Priority, deadline: Timestamp | null, postpone: Timestamp | null, created: Timestamp, started: Timestamp | null, ended: Timestamp | null, retry_number: number,
/**
 * The try before this one.
 */
previous_id: number | null, data: Json, output: Json | null, analytics: Json | null,
/**
 * The named ending that it succeeded with, in a queue that has decisions.
 */
decision: string | null,
/**
 * Why `agent` gave that decision.
 */
decision_reason: string | null,
/**
 * It succeeded, and its case has gone on to a later item.
 */
passed_on: boolean,
/**
 * Where that case is now. Lists, `item_get` and `item_history` give it.
 */
now_at: Array<Place>,
/**
 * Why its case goes no further. A result is still recorded, but work that was done goes to review.
 */
stopped: Stop | null, progress: string | null, agent: string | null,
/**
 * The only person or agent who may claim it.
 */
owner: string | null, lease_expires: Timestamp | null, exception: Exception | null,
/**
 * Why the outcome of this try is unknown.
 */
abandoned_reason: string | null, revision: Revision, reviewer: string | null,
/**
 * It failed after the work itself was done, so another try would repeat that work.
 */
work_done: boolean,
/**
 * Marked Successful by a person, outside any claim.
 */
manual: boolean,
/**
 * An agent reported on this try too late to count, so the work may have been done twice.
 */
double_work: boolean,
/**
 * Unfinished and past its deadline, or finished after it. The broken queue is unfinished.
 */
late: boolean,
/**
 * Unfinished, with less than the queue's Risk SLA left.
 */
at_risk: boolean, source: Source, upload_id: number | null, lock_key: string | null,
/**
 * Waiting, while another item holds its lock.
 */
blocked: boolean,
/**
 * That other item, if the caller may see it.
 */
blocked_by: number | null,
/**
 * It had changed since the backup that was restored. It is not handed out, and cannot be changed,
 * until an administrator has dealt with it.
 */
withheld: boolean,
/**
 * The process of a one-off run.
 */
process: string | null, run_as: string | null,
/**
 * The same through automatic retries, and another after a resubmit.
 */
idempotency_key: string,
/**
 * Grows with every change but a heartbeat or progress. An action can name the version that was seen.
 */
version: number, };

export type ItemId = { id: number, };

export type ItemPage = { items: Array<Item>,
/**
 * How many match, on all pages.
 */
total: number,
/**
 * How many more might, but have a value that `where` could not read. `unread` lists them.
 */
unread: number,
/**
 * Null on the last page. A page of large items holds fewer than its limit.
 */
next_cursor: string | null, };

/**
 * All conditions must hold. A list is met by any of its values, and an empty one by every item.
 */
export type ItemQuery = { queue?: string | null,
/**
 * Only these tries, such as `item_select` gave.
 */
ids?: Array<number> | null, status?: Array<Status> | null, priority?: Array<Priority> | null, exception?: Array<ExceptionKind> | null, revision?: Array<Revision> | null,
/**
 * Only the broken queue: Failed or Abandoned, and not Verified.
 */
needs_attention?: boolean | null,
/**
 * Only those that were marked done by hand, or only the others.
 */
manual?: boolean | null,
/**
 * Only the history that was brought in from another system, or only the rest.
 */
imported?: boolean | null,
/**
 * Only the rows that may have been worked twice.
 */
double_work?: boolean | null,
/**
 * Only unfinished items that are at risk, or late.
 */
sla?: Array<Urgency> | null,
/**
 * As `cause_list` gives it.
 */
cause?: string | null,
/**
 * Part of the reference, ignoring case.
 */
reference?: string | null,
/**
 * Part of the reference, a data or output value, or the exception reason, ignoring case. With no
 * other condition, it finds each case once, where it is now.
 */
search?: string | null, field?: FieldFilter | null, where?: Array<Condition> | null,
/**
 * In place of the items that meet `where`, those whose values it could not read.
 */
unread?: boolean | null,
/**
 * Only the rows that a figure of a period report counts. It needs no `queue`.
 */
figure?: ReportFigure | null, agent?: string | null, reviewer?: string | null,
/**
 * The name of whoever the items are assigned to. A reused name means its latest account.
 */
owner?: string | null,
/**
 * Only those that have an owner, or only the others.
 */
assigned?: boolean | null,
/**
 * The decision that they ended with.
 */
decision?: string | null,
/**
 * Its own items. With a `queue`, also what its cases have become there.
 */
upload?: number | null, created_from?: Timestamp | null,
/**
 * Each range includes its start and not its end.
 */
created_to?: Timestamp | null, ended_from?: Timestamp | null, ended_to?: Timestamp | null,
/**
 * When the item's first try arrived.
 */
received_from?: Timestamp | null, received_to?: Timestamp | null,
/**
 * Only the queues that a process works: those with a trigger, and the Standard queue.
 */
run_by_process?: boolean | null, sort?: SystemColumn | null,
/**
 * A field to sort by, in place of `sort`. Blanks come last in both directions.
 */
sort_field?: string | null, descending?: boolean | null, limit?: number | null,
/**
 * The `next_cursor` of the page before. Unlike `offset`, it misses nothing as items change.
 */
cursor?: string | null, offset?: number | null, };

/**
 * A JSON value on one line, with its numbers spelled as they came.
 */
export type Json = { $json: string };

/**
 * An item as the replaced store last had it. A row that is about no item has none of this.
 */
export type LastState = { reference: string | null, status: Status | null,
/**
 * Of a deleted item, the status that it had before.
 */
status_before_removal: Status | null, stopped: Stop | null,
/**
 * Null if the case was erased or removed automatically.
 */
data: Json | null, output: Json | null, decision: string | null, decision_reason: string | null, agent: string | null, exception_kind: ExceptionKind | null,
/**
 * Why it failed or was abandoned.
 */
trouble: string | null, work_done: boolean, revision: Revision | null, priority: Priority | null, deadline: Timestamp | null, postpone: Timestamp | null, };

/**
 * It is stored with the upload, so those of earlier formats lack some parts.
 */
export type Layout = { sheet: string | null, encoding: string | null, separator: Separator | null,
/**
 * 0 if the file has none.
 */
header_row: number,
/**
 * The header goes on in the next line.
 */
two_row_header: boolean,
/**
 * Lines above the header that hold something, and are left out.
 */
title_lines: Array<number>, columns: Array<Column>,
/**
 * The labels of the columns that make the reference, in order.
 */
reference: Array<string>, keep_totals: boolean, doubtful_rows: DoubtfulRows | null, add_lines: Array<number>,
/**
 * How many columns the table spans, with the empty ones and Worktray's own.
 */
width: number,
/**
 * The file is an export of Orchestrator's transactions.
 */
orchestrator: boolean,
/**
 * The columns that the queue's items have had or that it requires, and that the file does not have.
 */
lacking: Array<string>, suggestions: Array<Suggestion>,
/**
 * The saved layout that it is read with.
 */
saved_as: string | null,
/**
 * For a rejects file, the upload whose reading it keeps.
 */
rejects_of: number | null,
/**
 * The answers that come from either of those.
 */
taken_over: Array<TakenOver>, };

export type LayoutName = { queue: string, name: string, };

export type Lease = { lease: string, };

/**
 * A line that is no case.
 */
export type LeftOut = { line: number, reason: string,
/**
 * The start of what it holds.
 */
text: string, };

/**
 * Either a field or a system column.
 */
export type ListColumn = { field?: string | null, system?: SystemColumn | null,
/**
 * In pixels.
 */
width?: number | null, };

export type Load = { id: number, name: string, kind: AccountKind,
/**
 * The waiting items that are assigned to it.
 */
assigned: number,
/**
 * The failures that it has been asked to look into.
 */
reviews: number,
/**
 * Further failures, whose next try would be assigned to it.
 */
failures: number,
/**
 * The ids of what a person holds, or had typed into when the lease ran out.
 */
held: Array<number>, };

export type LoadOf = {
/**
 * The name of a person or agent.
 */
from: string, };

export type LoadQuery = {
/**
 * Only those who may work this queue, and their work in it.
 */
queue?: string | null, };

/**
 * One account's work at one moment.
 */
export type LoadSelection = { load: Load,
/**
 * Its waiting items, review requests and failures.
 */
waiting: Selection,
/**
 * The same, after those that it holds.
 */
with_held: Selection, };

export type Loads = { loads: Array<Load>, };

export type LockBy = "reference" | { "field": string };

export type Log = { item_id: number, at: Timestamp, text: string, };

/**
 * Either way, nothing is sent until the connection is encrypted and the server has proved its name.
 */
export type MailSecurity = "starttls" | "tls";

export type MakeFields = { queue: string,
/**
 * Each of its columns becomes a field that is not required.
 */
file?: string | null, options?: UploadOptions | null,
/**
 * In place of `file`.
 */
fields?: Array<WantedField> | null, };

/**
 * One way in which a value breaks a schema.
 */
export type Misfit = {
/**
 * The top-level field at fault, if it is one field.
 */
field: string | null, message: string, };

export type Misfits = { misfits: Array<Misfit>, };

export type Mode = "fifo" | "lifo" | "random";

export type Monitor = { points: Array<FlowPoint>, backlog_drawing: Drawing | null, flow_drawing: Drawing | null, standing: Standing,
/**
 * From being ready to being taken.
 */
wait: Spread | null, handling: Spread | null,
/**
 * If the period has more tries, how many of its latest those two come from.
 */
tries_sampled: number | null, agents: Array<AgentRate>, causes: Array<Cause>,
/**
 * The numeric analytics fields of successful tries.
 */
analytics: Array<FieldTotal>, };

export type MonitorRequest = {
/**
 * Left out, it covers all queues.
 */
queue?: string | null, period: Period, draw?: ChartStyle | null, };

export type Move = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null,
/**
 * The queue to move them to.
 */
queue: string, };

/**
 * Give either `to` or `among`.
 */
export type MoveLoad = {
/**
 * The name of the person or agent whose work it is.
 */
from: string,
/**
 * Null frees it.
 */
to?: string | null, among?: Array<string> | null,
/**
 * Hands over what they hold as well.
 */
held?: boolean | null,
/**
 * Only these, from `load_select`. Left out, all that they have by now.
 */
ids?: Array<number> | null,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null, };

export type MyWork = { queues: Array<QueueLoad>,
/**
 * The 20 most pressing of the waiting items that are assigned to the caller.
 */
assigned: Array<Row>,
/**
 * The 20 oldest of the failures that the caller has been asked to look into.
 */
reviews: Array<Row>, review_count: number, };

export type Named = { name: string, };

export type NewAgent = { agent: Account,
/**
 * Shown this once. Only its hash is stored.
 */
token: string, };

export type NewAttachment = { name: string,
/**
 * The file's bytes, in base64.
 */
content: string, };

/**
 * What a caller decides about any item.
 */
export type NewItem = { reference: string | null, priority: Priority, deadline: Timestamp | null, postpone: Timestamp | null, data: Json, };

export type NewNotifier = { name: string, target: NotifierTarget,
/**
 * Only the alerts of these queues. Those of the installation must then be named in `kinds`.
 */
queues?: Array<string> | null,
/**
 * Only alerts of these kinds. With an empty list it sends only its summary.
 */
kinds?: Array<AlertKind> | null, summary?: DailySummary | null, };

export type NewPassword = { name: string, password: string,
/**
 * The person can do nothing until they have replaced this password.
 */
must_change?: boolean | null, };

export type NewPerson = { name: string, role: Role, queues?: Array<string> | null, password: string,
/**
 * The person can do nothing until they have replaced this password.
 */
must_change?: boolean | null, };

export type NextUp = { queue: string, limit?: number | null, offset?: number | null,
/**
 * The `next_cursor` of the page before, in place of `offset`.
 */
cursor?: string | null, };

/**
 * The request or reply of an operation that has none.
 */
export type Nothing = Record<symbol, never>;

export type Notifier = { id: number, name: string, target: NotifierTarget,
/**
 * Null for every queue. Deleted queues are left out.
 */
queues: Array<string> | null, kinds: Array<AlertKind> | null, summary: DailySummary | null, last_sent: Timestamp | null,
/**
 * How many alerts its next message will tell of.
 */
waiting: number, failure: FailedSending | null,
/**
 * The failure is more than a hiccup.
 */
keeps_failing: boolean, };

/**
 * A secret is null in every reply. Left out of a change, it stays, unless the server changes.
 */
export type NotifierTarget = { "kind": "webhook", url: Secret | null, } | { "kind": "email" } & Email;

/**
 * What is left out stays. Null stands for every queue, every kind, or no summary.
 */
export type NotifierUpdate = { name: string, new_name?: string | null, target?: NotifierTarget | null, queues?: Array<string> | null, kinds?: Array<AlertKind> | null, summary?: DailySummary | null, };

export type Notifiers = { notifiers: Array<Notifier>, };

export type NumberReadings = {
/**
 * For each text, the numbers that it can be, in JSON's spelling: none, one, or one with a
 * decimal point and one with a decimal comma.
 */
readings: Array<Array<string>>, };

export type NumberTexts = { texts: Array<string>, };

/**
 * Text ignores case. A blank meets only `empty`, and `not_equals` with a value that is not blank.
 */
export type Op = "equals" | "not_equals" | "contains" | "less" | "at_most" | "more" | "at_least" | "empty" | "not_a_number";

export type Ordering = { property: Property, descending: boolean,
/**
 * For an enum, its values in the order wanted.
 */
ranks: Array<string>, };

/**
 * A stop that was not clean: a crash, a kill or a power cut.
 */
export type Outage = {
/**
 * The last sign of life before it.
 */
from: Timestamp, until: Timestamp,
/**
 * The items that were in progress.
 */
in_flight: Array<Holding>, };

/**
 * An upload's own items, each by the status of its latest try.
 */
export type Outcomes = { new: number, in_progress: number, successful: number, failed: number, abandoned: number, deleted: number, };

export type Pair = { name: string,
/**
 * A header's is never given back. Saving it as null keeps the stored one.
 */
value: string | null, };

export type PasswordChange = { current: string, password: string, };

export type Period = "hour" | "day" | "week" | "month";

export type PickedFile = {
/**
 * What an operation takes as its `file`.
 */
id: string, name: string, };

/**
 * Cases that are at one point of their way, or ended there. One that has branched counts once for
 * each branch.
 */
export type Place = {
/**
 * Null, and so are the status and the decision, for queues that the caller may not see.
 */
queue: string | null, status: Status | null, decision: string | null,
/**
 * Given in `now_at`. An upload's figures go by status alone.
 */
stopped: Stop | null, cases: number, };

export type PlannedEdit = { id: number, data: Json, };

/**
 * The tries that ended from `at` until just before `until`.
 */
export type Point = { at: Timestamp, until: Timestamp, successful: number, app_exceptions: number, biz_exceptions: number, abandoned: number, total: number, };

export type Postpone = { lease: string, until: Timestamp, deadline?: Timestamp | null, };

export type Preview = { file_name: string,
/**
 * Of the file as it was read. An upload that is given it refuses any other content.
 */
digest: string, kind: FileKind, sheets: Array<string>, layout: Layout,
/**
 * The queue's saved layouts whose columns are nearest to the file's. None is used unasked.
 */
layouts_offered: Array<string>,
/**
 * The schema's fields, which a column can be stored as.
 */
fields: Array<string>,
/**
 * What the file leaves open. The rows are not judged until these are answered.
 */
questions: Array<Question>, earlier: Earlier | null,
/**
 * Such as "612 rows: 598 new, 9 already here, 5 wrong".
 */
summary: string,
/**
 * The file's rows that are cases.
 */
rows: number, new: number,
/**
 * Finished in Orchestrator, and brought in as history.
 */
finished: number,
/**
 * With `resubmit_failed`, the rows that would correct a failed item.
 */
resubmitted: number, already_here: number,
/**
 * Those of them that the queue has just as they are. They are not rejected.
 */
unchanged: number,
/**
 * Those of them whose item failed, which `resubmit_failed` would correct.
 */
already_failed: number, wrong: number,
/**
 * Lines that are no cases.
 */
left_out: number, first_items: Array<PreviewedItem>,
/**
 * The first of the rows that would be rejected.
 */
problems: Array<Problem>,
/**
 * The first of the lines that would be left out. While it is asked, those that are in doubt.
 */
left_out_lines: Array<LeftOut>,
/**
 * The cells of the first items, of the problems and of the corrected rows, to correct them.
 * While a question is open, those of the first rows.
 */
cells: Array<PreviewedCells>, sums: Array<ColumnSum>, };

export type PreviewRequest = { queue: string, file: string, options?: UploadOptions | null,
/**
 * Previews the whole file, even if an interrupted upload of it could be resumed.
 */
again?: boolean | null, resubmit_failed?: boolean | null, };

export type PreviewedCells = { line: number,
/**
 * One for each column, with the corrections made.
 */
cells: Array<string>, };

export type PreviewedItem = { line: number, item: NewItem, status: Status, };

export type Priority = "high" | "normal" | "low";

/**
 * Why a row is not added.
 */
export type Problem = { line: number, column: string | null, cause: string, };

export type ProblemFile = { id: number,
/**
 * Its name now, which has a time in it if its own was taken.
 */
name: string, arrived: Timestamp,
/**
 * Why it was not added. Null if it was, apart from its rejected rows.
 */
why: string | null, can_preview: boolean, upload: number | null, rejected: number, };

export type ProblemId = {
/**
 * As `watch_list` gives it.
 */
id: number, };

/**
 * What anyone may know of a process.
 */
export type Process = { id: number, name: string, description: string,
/**
 * Its program or URL. Only administrators are told more than which of the two, and not in a browser.
 */
runs: string, parameters: Json | null, max_attempts: number, agent: string | null,
/**
 * Whether the caller may run it once.
 */
callable: boolean,
/**
 * Why its one-off runs have stopped.
 */
stopped_reason: string | null,
/**
 * Why a one-off run would not start now: that, or a pause of the Standard queue.
 */
wait_reason: string | null, schedule: Schedule | null, };

export type ProcessName = { process: string, };

export type ProcessUpdate = {
/**
 * Its name until now.
 */
process: string, definition: Definition, };

export type Processes = { processes: Array<Process>, };

/**
 * How far a long operation has come, in rows.
 */
export type Progress = { stage: Stage, done: number, total: number | null, };

/**
 * Enums compare as their names in this API. The last few are those of events.
 */
export type Property = "id" | "key" | "queue_id" | "queue" | "status" | "revision" | "reviewer" | "reference" | "priority" | "deadline" | "postpone" | "risk_at" | "created" | "started" | "ended" | "progress" | "exception_kind" | "exception_reason" | "exception_details" | "retry_number" | "previous_id" | "earlier_seconds" | "agent" | "data" | "output" | "analytics" | "event_id" | "event_item_id" | "event_at" | "event_actor" | "event_action" | "event_reason";

export type Question = { topic: Topic,
/**
 * By its label. None if one answer is for the whole file.
 */
column: string | null, message: string,
/**
 * For a question about the sheet, those to choose from.
 */
sheets: Array<string>,
/**
 * For one about the header, the lines to choose from.
 */
lines: Array<number>,
/**
 * For one about dates, the orders to choose from.
 */
orders: Array<DateOrder>,
/**
 * The columns to choose from, likeliest first: for this role, or else to stand for `column`.
 */
columns: Array<string>, role: ColumnRole | null, };

export type Queue = { id: number, paused: boolean,
/**
 * Why it paused itself.
 */
paused_reason: string | null,
/**
 * Set while it is paused because of technical faults.
 */
trial: Trial | null,
/**
 * The built-in queue for one-off runs of processes.
 */
standard: boolean,
/**
 * The controls that it lies behind.
 */
behind: Array<string>,
/**
 * False if it lies behind a control, and `direct_adds` is off.
 */
takes_adds: boolean,
/**
 * The queues that can send it a case that has met neither such a control nor the routes to one.
 */
ways_round: Array<string>, trigger: Trigger | null, sla_state: SlaState | null, created: Timestamp, deleted: Timestamp | null,
/**
 * Grows with every change of settings.
 */
version: number, name: string, description: string, mode: Mode,
/**
 * Whether priority and deadline count in the order. If not, arrival alone decides.
 */
urgent_first: boolean, unique_reference: boolean,
/**
 * 0 turns auto retry off.
 */
max_retries: number, retry_delay_seconds: number, retry_delay_doubles: boolean, retry_keeps_place: boolean, lease_seconds: number, retry_abandoned: boolean, sla_minutes: number | null, risk_sla_minutes: number | null,
/**
 * The SLA and the Risk SLA count only the working time of the site's calendar.
 */
sla_working_time: boolean,
/**
 * An overdue item goes to review instead of being handed out.
 */
stop_at_deadline: boolean,
/**
 * The process that handles the queue, if Worktray runs it.
 */
sla_process: string | null,
/**
 * Pauses the queue after this many application exceptions in a row. Null never does.
 */
pause_after_failures: number | null,
/**
 * While it is paused for that, lets one item through this often, and resumes if it succeeds.
 */
trial_every_minutes: number | null,
/**
 * A successful item passes on to it.
 */
next_queue: string | null,
/**
 * The first that is met decides where a successful item goes, in place of `next_queue`.
 */
routes: Array<Route>,
/**
 * With any, an item succeeds only with one of them, which says where it goes.
 */
decisions: Array<Decision>,
/**
 * Makes it a control: nobody who had a hand in a case may work it here, and the case's guarded values are kept.
 */
different_person: boolean,
/**
 * Lets items be added straight to it, although it lies behind a control.
 */
direct_adds: boolean,
/**
 * Fields that change only by an edit with a reason, here and in every later queue.
 */
protected_fields: Array<string>, lock_by: LockBy | null,
/**
 * How long a blocked item waits before it fails. Null waits for ever; 0 not at all.
 */
lock_timeout_minutes: number | null,
/**
 * Removes finished items after this many days, or with 0 successful ones at once. Null never does.
 */
remove_after_days: number | null,
/**
 * The field whose sums are shown beside the queue's counts.
 */
amount_field: string | null,
/**
 * The field that those sums are split by. Null stands for the one that looks like a currency.
 */
currency_field: string | null,
/**
 * Reasons for a business exception that clerks pick from.
 */
standard_reasons: Array<string>, specific_schema: Json | null, output_schema: Json | null, analytics_schema: Json | null, in_progress: number, remaining: number,
/**
 * Of successful tries, leaving out those done by hand.
 */
average_seconds: number | null, successful: number, app_exceptions: number, biz_exceptions: number, needs_attention: number, };

export type QueueId = { id: number, };

/**
 * A queue that the caller can take from.
 */
export type QueueLoad = { id: number,
/**
 * Waiting items that are assigned to the caller.
 */
own: number,
/**
 * Waiting items that are assigned to nobody.
 */
free: number, };

export type QueueName = { queue: string, };

export type QueueQuery = {
/**
 * Part of a name or description.
 */
search?: string | null,
/**
 * Lists the deleted queues instead.
 */
deleted?: boolean | null, };

export type QueueRestore = { id: number,
/**
 * Another name, for when the old one has been taken.
 */
name?: string | null, };

export type QueueSettings = { name: string, description: string, mode: Mode,
/**
 * Whether priority and deadline count in the order. If not, arrival alone decides.
 */
urgent_first: boolean, unique_reference: boolean,
/**
 * 0 turns auto retry off.
 */
max_retries: number, retry_delay_seconds: number, retry_delay_doubles: boolean, retry_keeps_place: boolean, lease_seconds: number, retry_abandoned: boolean, sla_minutes: number | null, risk_sla_minutes: number | null,
/**
 * The SLA and the Risk SLA count only the working time of the site's calendar.
 */
sla_working_time: boolean,
/**
 * An overdue item goes to review instead of being handed out.
 */
stop_at_deadline: boolean,
/**
 * The process that handles the queue, if Worktray runs it.
 */
sla_process: string | null,
/**
 * Pauses the queue after this many application exceptions in a row. Null never does.
 */
pause_after_failures: number | null,
/**
 * While it is paused for that, lets one item through this often, and resumes if it succeeds.
 */
trial_every_minutes: number | null,
/**
 * A successful item passes on to it.
 */
next_queue: string | null,
/**
 * The first that is met decides where a successful item goes, in place of `next_queue`.
 */
routes: Array<Route>,
/**
 * With any, an item succeeds only with one of them, which says where it goes.
 */
decisions: Array<Decision>,
/**
 * Makes it a control: nobody who had a hand in a case may work it here, and the case's guarded values are kept.
 */
different_person: boolean,
/**
 * Lets items be added straight to it, although it lies behind a control.
 */
direct_adds: boolean,
/**
 * Fields that change only by an edit with a reason, here and in every later queue.
 */
protected_fields: Array<string>, lock_by: LockBy | null,
/**
 * How long a blocked item waits before it fails. Null waits for ever; 0 not at all.
 */
lock_timeout_minutes: number | null,
/**
 * Removes finished items after this many days, or with 0 successful ones at once. Null never does.
 */
remove_after_days: number | null,
/**
 * The field whose sums are shown beside the queue's counts.
 */
amount_field: string | null,
/**
 * The field that those sums are split by. Null stands for the one that looks like a currency.
 */
currency_field: string | null,
/**
 * Reasons for a business exception that clerks pick from.
 */
standard_reasons: Array<string>, specific_schema: Json | null, output_schema: Json | null, analytics_schema: Json | null, };

export type QueueUpdate = { queue: string,
/**
 * The settings to change, named as in `queue_create`.
 */
changes: Partial<QueueSettings>,
/**
 * If given, the change is refused when the queue has another version by now.
 */
version?: number | null, };

export type Queues = { queues: Array<Queue>, };

export type Recovered = {
/**
 * The data is exactly as it was at this moment.
 */
complete_until: Timestamp,
/**
 * The spare had later changes, which missing or damaged data keeps it from giving.
 */
has_lost_segments: boolean,
/**
 * Attachments that the spare lacks.
 */
missing_attachments: number,
/**
 * They are Abandoned now, and their holders' results still count.
 */
in_progress: Array<WasInProgress>, };

export type RecoverySheet = { key: string,
/**
 * The key, the folder and what to do with them, to keep away from the workstation.
 */
text: string, };

export type Rejected = {
/**
 * Its place in `items`, from 0.
 */
index: number, code: Code, message: string, };

export type Remove = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null, reason: string,
/**
 * If false, an item that has a successful try is skipped.
 */
successful?: boolean | null,
/**
 * Stops its case where that is unfinished further on. Without this, such an item is skipped.
 */
stop?: boolean | null, };

export type ReplaceCertificate = {
/**
 * Must be true: it gives up the authority, so that every desk and robot must trust a new one.
 */
authority?: boolean | null, };

export type Report = {
/**
 * The period is over, so its figures will never change, except as its failures are reviewed.
 */
closed: boolean, rows: Array<ReportRow>, };

export type ReportDetail = { amount_field: string | null,
/**
 * By currency. A correction counts as received, by its difference, when it is made.
 */
money: { [key in FigureName]?: Array<Total> },
/**
 * They add up to the report's successful and failed.
 */
workers: Array<Worker>, decisions: Array<Decided>, };

/**
 * One figure of a period report. Its rows may have moved to another queue since. An item is listed
 * by the try that ended it, or else by its current one.
 */
export type ReportFigure = { queue_id: number, from: Timestamp, to: Timestamp, name: FigureName, };

export type ReportPeriod = { queue_id: number, from: Timestamp, to: Timestamp, };

export type ReportRequest = {
/**
 * Left out, it has a row for each queue that there was in the period.
 */
queue?: string | null,
/**
 * Both count to the minute. The period includes `from` and not `to`.
 */
from: Timestamp, to: Timestamp, };

/**
 * opening + received + reopened − successful − failed − removed = closing.
 */
export type ReportRow = { queue_id: number, queue: string,
/**
 * The queue has been deleted, in the period or since.
 */
deleted: boolean, opening: number, received: number, reopened: number, successful: number, failed: number, removed: number, closing: number,
/**
 * The successes of robots, and those of people: taken and finished, or marked done by hand.
 */
by_agents: number, by_hand: number,
/**
 * Of the successes that had a deadline, the share that met it, from 0 to 1.
 */
on_time_share: number | null,
/**
 * Items that failed before the period's end, and still need attention.
 */
awaiting_review: number,
/**
 * The closing backlog, and those that await review.
 */
open: number,
/**
 * The successes by their decision, where they had one.
 */
decisions: Array<Decided>, };

export type Resolution = "put_back" | "finish" | "add_again" | "work_again" | "close";

/**
 * Give either `ids` or `matching`.
 */
export type Resolve = { resolution: Resolution,
/**
 * Of rows of `restore_changes`.
 */
ids?: Array<number> | null,
/**
 * Every open row that matches and has this choice. Its paging is ignored.
 */
matching?: UndoneQuery | null, };

export type Resolved = { changed: number,
/**
 * How many were refused, and the first thousand of them.
 */
refused: number, skipped: Array<Skipped>, };

export type RestoreItems = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null, };

export type Restored = { at: Timestamp, file: string,
/**
 * The last change that the backup holds.
 */
last_change: Timestamp | null,
/**
 * Items that were in progress in the backup, and are Abandoned now.
 */
abandoned: number,
/**
 * Why `restore_changes` cannot tell all that happened since the backup. Null if it does.
 */
gap: Gap | null,
/**
 * If not, the backup's have come back.
 */
accounts_kept: boolean,
/**
 * If not, the backup's have come back, with serving the network turned off.
 */
settings_kept: boolean,
/**
 * Those that were limited to queues which the backup lacks.
 */
accounts_without_queue: Array<string>, notifiers_without_queue: Array<string>,
/**
 * All of this that needs a person, in sentences.
 */
advice: Array<string>, };

export type Resubmit = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null,
/**
 * Corrected specific data, for one item.
 */
data?: Json | null,
/**
 * The version that the correction started from. Required with `data`.
 */
version?: number | null,
/**
 * Resubmits one item although its work was done.
 */
even_if_work_done?: boolean | null, };

export type ResultStatus = "pending" | "failed_will_retry" | "failed_needs_person" | "max_attempts_reached";

export type Review = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null, revision: Revision, reviewer?: string | null,
/**
 * What was found, for the history.
 */
note?: string | null, };

export type ReviewAnswer = { id: number,
/**
 * If given, the answer is refused when the item has another version by now.
 */
version?: number | null, finding: Finding,
/**
 * Kept as a comment. `verify` and `give_back` need one.
 */
note?: string | null, };

export type Reviewer = { id: number, name: string, };

export type Reviewers = { reviewers: Array<Reviewer>, };

export type Revision = "none" | "in_review" | "verified" | "retried";

/**
 * Each role may do all that the ones before it may.
 */
export type Role = "viewer" | "worker" | "editor" | "manager" | "admin";

export type Route = {
/**
 * Met when all of these are, by the data with the output laid over it.
 */
when: Array<Condition>,
/**
 * A queue's name. Null ends the case.
 */
to: string | null, };

/**
 * Parts of an item, under the same names. Long texts are cut at 200 characters.
 */
export type Row = { id: number, queue: string, status: Status, reference: string | null, priority: Priority, deadline: Timestamp | null, postpone: Timestamp | null, created: Timestamp, started: Timestamp | null, ended: Timestamp | null, retry_number: number, decision: string | null, decision_reason: string | null, passed_on: boolean, now_at: Array<Place>, stopped: Stop | null, progress: string | null, agent: string | null, owner: string | null,
/**
 * Without its details.
 */
exception: Exception | null, abandoned_reason: string | null, revision: Revision, reviewer: string | null, work_done: boolean, manual: boolean, double_work: boolean, late: boolean, at_risk: boolean, blocked: boolean, blocked_by: number | null, withheld: boolean, process: string | null, version: number,
/**
 * The fields that were asked for, as text with the stored digits. Null for a blank.
 */
cells: Array<string | null>,
/**
 * Which of them a sum would take.
 */
is_number: Array<boolean>,
/**
 * The names and values of its first four fields that are not blank.
 */
leading: Array<[string, string]>, leading_is_number: Array<boolean>, };

export type RowPage = { rows: Array<Row>, total: number, unread: number, next_cursor: string | null, };

export type RowQuery = { filter: ItemQuery,
/**
 * The fields to give as `cells`.
 */
fields?: Array<string> | null,
/**
 * Lists as `next_up` does, and takes only the queue and the paging from the filter.
 */
next_up?: boolean | null, };

export type Run = { id: number, process: string, queue: string,
/**
 * The try that it was run for. A robot has none.
 */
item_id: number | null, started: Timestamp, ended: Timestamp | null,
/**
 * While it runs, a notice such as that its item was taken back.
 */
outcome: string | null,
/**
 * A robot's log. A run for an item keeps its log with that try.
 */
log: string | null, };

export type Runs = { runs: Array<Run>, };

export type SaveAttachment = { id: number, file: string, };

export type SaveChart = { chart: ChartRequest, file: string, };

export type SaveDraft = { lease: string,
/**
 * Any text. Null discards it, and so does a result.
 */
draft?: string | null, };

export type SaveReport = { report: ReportRequest,
/**
 * Written as xlsx if its name ends so, and otherwise as CSV.
 */
file: string, };

export type SaveView = {
/**
 * The view to replace. Left out, a new one is made.
 */
id?: number | null,
/**
 * If given, the change is refused when the view has another version by now.
 */
version?: number | null, name: string,
/**
 * For the team, which takes the editor role. Left out, a new view is the caller's own.
 */
shared?: boolean | null,
/**
 * The view belongs to its queue. Its paging is not kept.
 */
filter: ItemQuery, columns?: Array<ListColumn> | null, split_by?: string | null, };

export type SavedLayout = { name: string,
/**
 * Who saved it.
 */
actor: string, saved: Timestamp, answers: Json, };

export type SavedLayouts = { layouts: Array<SavedLayout>, };

export type SavedView = { id: number,
/**
 * Null for a list over all queues.
 */
queue: string | null, name: string,
/**
 * It is the team's.
 */
shared: boolean,
/**
 * With its sort, and the name that its queue has today.
 */
filter: ItemQuery, columns: Array<ListColumn>,
/**
 * The field that its sums are split by.
 */
split_by: string | null,
/**
 * Grows with every change.
 */
version: number,
/**
 * Whether the caller may change or remove it.
 */
may_change: boolean, };

export type SavedViews = { views: Array<SavedView>, };

export type Scalar = "null" | { "number": number } | { "text": string } | { "time": Timestamp };

export type Schedule = { timetable: Timetable,
/**
 * The same in words.
 */
summary: string,
/**
 * In the past if Worktray is off, and owes that run.
 */
next: Timestamp | null,
/**
 * Says so if the latest run was made up, or left out.
 */
note: string | null,
/**
 * Only administrators are given it.
 */
data: Json | null, };

export type SchemaBuild = { fields: Array<WantedField>,
/**
 * The schema being adjusted. Fields whose type stays keep their other rules.
 */
base?: Json | null,
/**
 * Whose fields they are. One that its items hold keeps its name, and takes a new one as its title.
 */
queue?: string | null, };

export type SchemaCheck = { schema: Json, value: Json,
/**
 * What the value replaces. A part that did not fit then, and is untouched, is passed over.
 */
before?: Json | null, };

export type SchemaFile = { file: string, };

/**
 * A text that is stored, and never shown again.
 */
export type Secret = string;

export type Selection = { ids: Array<number>,
/**
 * One for each id.
 */
versions: Array<number>, };

/**
 * The last decision on the way to an item.
 */
export type Sent = { decision: string, reason: string | null, actor: string, at: Timestamp, };

export type Separator = "comma" | "semicolon" | "tab" | "bar";

export type Series = "successful" | "app_exceptions" | "biz_exceptions" | "abandoned" | "total";

export type Session = { id: number,
/**
 * The person's.
 */
name: string,
/**
 * Of the computer that signed in.
 */
address: string, started: Timestamp,
/**
 * Up to two minutes behind.
 */
last_used: Timestamp, };

export type SessionId = { id: number, };

export type Sessions = { sessions: Array<Session>, };

export type SetLog = { lease: string, text: string, };

export type SetSchedule = { process: string,
/**
 * These days, holidays included. Left out, the site's working days.
 */
days?: Array<Weekday> | null, times: Array<TimeOfDay>,
/**
 * The data of each run.
 */
data?: Json | null, };

export type SetSpare = { folder: string, };

export type SetTrigger = { queue: string, process: string, how: TriggerKind,
/**
 * Left out, it starts runs at any time.
 */
hours?: TriggerHours | null,
/**
 * True unless given.
 */
enabled?: boolean | null, };

export type SetWatch = { queue: string, folder: string,
/**
 * The saved layout that its files are read with.
 */
layout?: string | null,
/**
 * Raises an alert if no file has come by this time on a working day.
 */
expected_by?: TimeOfDay | null, };

export type Settings = { max_schema_kb: number,
/**
 * Whether the window hosts the HTTP API.
 */
api_enabled: boolean, api_port: number,
/**
 * Whether the API also serves the site's network, over TLS.
 */
network_enabled: boolean, network_port: number,
/**
 * Whether people may work from their own computers, in a browser.
 */
browser_enabled: boolean,
/**
 * The team's certificate chain and key, as PEM files. Without them, one is generated.
 */
certificate_file: string | null, key_file: string | null,
/**
 * The names and addresses by which other computers reach this one, besides its own name.
 */
host_names: Array<string>,
/**
 * Without one, `backups` in the data folder.
 */
backup_folder: string | null, backups_kept: number, };

/**
 * The settings to change. The others stay.
 */
export type SettingsChanges = Partial<Settings>;

export type SheetRequest = {
/**
 * Left out, the sheet is only given back, to be printed.
 */
file?: string | null, };

/**
 * What pages must say about the whole store.
 */
export type Site = {
/**
 * It hands out nothing until an administrator releases it.
 */
is_on_hold: boolean, is_test_copy: boolean,
/**
 * It has real work and no spare on another disk. Only administrators are told.
 */
is_on_one_disk: boolean,
/**
 * It has no queue, account or process yet, so a spare can be recovered in its place.
 */
is_unused: boolean, };

export type SiteCalendar = {
/**
 * When it begins.
 */
next_working_day: Timestamp,
/**
 * Grows with every change.
 */
version: number, days: Array<Weekday>, from: TimeOfDay,
/**
 * On the next day, unless it is later than `from`.
 */
until: TimeOfDay,
/**
 * By date.
 */
holidays: Array<Holiday>, };

export type Skipped = { id: number, code: Code, reason: string,
/**
 * The field of the request that it was skipped over, such as `stop`.
 */
field?: string, };

/**
 * That of a queue's most urgent unfinished item.
 */
export type SlaState = "on_track" | "at_risk" | "late";

/**
 * Counts of unfinished items, the broken queue included. A late item is not also at risk.
 */
export type SlaStatus = { late: number, at_risk: number, };

/**
 * Where an item came from.
 */
export type Source = { kind: SourceKind, description: string, };

export type SourceKind = "agent" | "upload" | "item";

export type Spare = { folder: string, is_on_data_disk: boolean,
/**
 * Whether the recovery sheet has been saved or printed.
 */
has_sheet: boolean,
/**
 * Whether the window or `serve` is keeping it up to date.
 */
is_running: boolean,
/**
 * The time of the newest state that it has whole. Null until the first copy is finished.
 */
complete_until: Timestamp | null,
/**
 * The age of the oldest change that it lacks, or 0. Null while nothing is running.
 */
seconds_behind: number | null,
/**
 * While it catches up: how much is still to be compared or copied.
 */
bytes_owed: number,
/**
 * When it was last restored as a trial, and found sound.
 */
proved: Timestamp | null,
/**
 * Why it is not in order.
 */
problem: string | null, };

export type SpareStatus = {
/**
 * Null until one has been set.
 */
spare: Spare | null,
/**
 * What the recovery on this computer found, until the store is released.
 */
recovered: Recovered | null, };

export type Spread = { median_seconds: number, p95_seconds: number, };

export type Stage = "reading" | "checking" | "adding" | "finishing" | "removing" | "writing";

export type Standing = { ready: number, postponed: number, blocked: number, in_progress: number, at_risk: number, late: number, oldest_waiting_id: number | null, oldest_waiting_since: Timestamp | null, };

export type StatedSum = { line: number, sum: string, agrees: boolean, };

export type Status = "new" | "in_progress" | "successful" | "failed" | "abandoned" | "retried" | "deleted";

/**
 * Why a case goes no further.
 */
export type Stop = "withdrawn" | "deleted" | "erased";

export type Strategy = "independent" | "all_or_nothing";

/**
 * A column that is likely to be one that the file lacks, under a new name.
 */
export type Suggestion = { column: string, field: string, };

/**
 * What Worktray knows of every transaction, whatever its fields.
 */
export type SystemColumn = "status" | "reference" | "revision" | "priority" | "deadline" | "postpone" | "started" | "ended" | "agent" | "owner" | "exception" | "specific_data" | "reason" | "reviewer" | "progress" | "created" | "retry_number" | "queue" | "id" | "decision" | "decision_reason" | "decided_by" | "now_at";

export type TakeBack = { ids: Array<number>,
/**
 * One for each id. An item that has another version by now is skipped.
 */
versions?: Array<number> | null, reason?: string | null, };

export type TakenOver = { topic: Topic,
/**
 * By its label.
 */
column: string | null, };

export type Target = { "kind": "program", command: string, arguments: Array<string>, folder: string | null, environment: Array<Pair>, } | { "kind": "url", url: string, headers: Array<Pair>, };

export type Test = "eq" | "ne" | "gt" | "ge" | "lt" | "le" | "contains" | "starts_with" | "ends_with";

export type TestSent = { message: string, };

export type Theme = "light" | "dark";

/**
 * What the workstation's clock shows, as "HH:MM".
 */
export type TimeOfDay = string;

/**
 * A moment, to the millisecond. RFC 3339 outside the store.
 */
export type Timestamp = string;

export type Timetable = {
/**
 * These days, holidays included. Null for the site's working days.
 */
days: Array<Weekday> | null, times: Array<TimeOfDay>, };

/**
 * Each is named after the option that answers it.
 */
export type Topic = "layout" | "sheet" | "encoding" | "separator" | "header_row" | "roles" | "renames" | "date_order" | "date_cells" | "decimal_mark" | "doubtful_rows";

export type Total = {
/**
 * The value that these items share, in any case. Null for a blank.
 */
by: string | null, items: number,
/**
 * An exact decimal.
 */
sum: string,
/**
 * How many of the items have a value that is no number, and so is not in the sum. The condition
 * `not_a_number` lists them.
 */
unread: number, };

export type Totals = { totals: Array<Total>,
/**
 * The items are in several currencies, which `by` does not keep apart.
 */
mixes_currencies: boolean,
/**
 * How many rows are in no total, since the filter could not read them.
 */
unread: number, };

/**
 * A list's filter, whose sorting and paging are ignored.
 */
export type TotalsQuery = {
/**
 * The field to add up.
 */
sum: string,
/**
 * The field to split the sum by. Left out, it is split by currency, if the items have one.
 */
by?: string | null, queue?: string | null,
/**
 * Only these tries, such as `item_select` gave.
 */
ids?: Array<number> | null, status?: Array<Status> | null, priority?: Array<Priority> | null, exception?: Array<ExceptionKind> | null, revision?: Array<Revision> | null,
/**
 * Only the broken queue: Failed or Abandoned, and not Verified.
 */
needs_attention?: boolean | null,
/**
 * Only those that were marked done by hand, or only the others.
 */
manual?: boolean | null,
/**
 * Only the history that was brought in from another system, or only the rest.
 */
imported?: boolean | null,
/**
 * Only the rows that may have been worked twice.
 */
double_work?: boolean | null,
/**
 * Only unfinished items that are at risk, or late.
 */
sla?: Array<Urgency> | null,
/**
 * As `cause_list` gives it.
 */
cause?: string | null,
/**
 * Part of the reference, ignoring case.
 */
reference?: string | null,
/**
 * Part of the reference, a data or output value, or the exception reason, ignoring case. With no
 * other condition, it finds each case once, where it is now.
 */
search?: string | null, field?: FieldFilter | null, where?: Array<Condition> | null,
/**
 * In place of the items that meet `where`, those whose values it could not read.
 */
unread?: boolean | null,
/**
 * Only the rows that a figure of a period report counts. It needs no `queue`.
 */
figure?: ReportFigure | null, agent?: string | null, reviewer?: string | null,
/**
 * The name of whoever the items are assigned to. A reused name means its latest account.
 */
owner?: string | null,
/**
 * Only those that have an owner, or only the others.
 */
assigned?: boolean | null,
/**
 * The decision that they ended with.
 */
decision?: string | null,
/**
 * Its own items. With a `queue`, also what its cases have become there.
 */
upload?: number | null, created_from?: Timestamp | null,
/**
 * Each range includes its start and not its end.
 */
created_to?: Timestamp | null, ended_from?: Timestamp | null, ended_to?: Timestamp | null,
/**
 * When the item's first try arrived.
 */
received_from?: Timestamp | null, received_to?: Timestamp | null,
/**
 * Only the queues that a process works: those with a trigger, and the Standard queue.
 */
run_by_process?: boolean | null, sort?: SystemColumn | null,
/**
 * A field to sort by, in place of `sort`. Blanks come last in both directions.
 */
sort_field?: string | null, descending?: boolean | null, limit?: number | null,
/**
 * The `next_cursor` of the page before. Unlike `offset`, it misses nothing as items change.
 */
cursor?: string | null, offset?: number | null, };

export type Trial = {
/**
 * The next claim gets an item.
 */
is_open: boolean,
/**
 * The item of the latest trial is in progress.
 */
is_running: boolean, item_id: number | null,
/**
 * When the next one opens by itself.
 */
next: Timestamp | null, };

export type Trigger = { process: string, how: TriggerKind, enabled: boolean,
/**
 * It starts nothing outside these.
 */
hours: TriggerHours | null,
/**
 * When its hours next begin, while it is outside them.
 */
opens: Timestamp | null,
/**
 * Why it stopped itself, or why it is holding back.
 */
trouble: string | null, running: number, };

/**
 * What is left out follows the site's calendar.
 */
export type TriggerHours = {
/**
 * These days, holidays included.
 */
days?: Array<Weekday> | null, from?: TimeOfDay | null,
/**
 * On the next day, unless it is later than `from`.
 */
until?: TimeOfDay | null, };

export type TriggerKind = { "kind": "per_item", at_once: number, } | { "kind": "start_robots", minimum: number, items_per_robot: number, maximum: number, };

export type Unconverted = { reference: string | null, id: number, code: Code, reason: string,
/**
 * The field of the request that it was skipped over, such as `stop`.
 */
field?: string, };

/**
 * All that happened to one item since the backup, or one change to anything else.
 */
export type UndoneChange = {
/**
 * For `restore_resolve`.
 */
id: number, kind: UndoneKind,
/**
 * As the replaced store numbered the case and the item.
 */
case: number | null, former_id: number | null,
/**
 * The item in this store.
 */
item_id: number | null, queue: string | null, last: LastState,
/**
 * Its last data and output in words.
 */
values: Array<Difference>,
/**
 * The queues of the items that it passed on or added.
 */
went_to: Array<string>,
/**
 * Oldest first.
 */
events: Array<Event>,
/**
 * What can be done with it now.
 */
choices: Array<Resolution>,
/**
 * It comes back when the earlier item of its case is finished.
 */
awaits_earlier: boolean,
/**
 * Null while it is open.
 */
resolution: Resolution | null, resolved_by: string | null, resolved_at: Timestamp | null, };

export type UndoneChanges = {
/**
 * First what is about no item, and then case by case.
 */
changes: Array<UndoneChange>, next_cursor: string | null,
/**
 * The open rows of the whole list, whatever the filter.
 */
open: number, };

export type UndoneExport = {
/**
 * Its paging is ignored: every match is written.
 */
filter: UndoneQuery,
/**
 * Written as xlsx if its name ends so, and otherwise as CSV.
 */
file: string, };

export type UndoneKind = "changed" | "missing" | "setup" | "named";

/**
 * All conditions must hold.
 */
export type UndoneQuery = {
/**
 * Part of a reference, a queue, a name, a value or a reason.
 */
search?: string | null,
/**
 * True for the rows that nobody has dealt with, and false for the others.
 */
open?: boolean | null, kind?: UndoneKind | null,
/**
 * The status that the item last had.
 */
status?: Status | null, limit?: number | null,
/**
 * The `next_cursor` of the page before.
 */
cursor?: string | null, };

export type Upload = { id: number, queue: string, file_name: string, actor: string, created: Timestamp, strategy: Strategy, state: UploadState,
/**
 * The file's rows that are cases.
 */
rows: number, added: number, rejected: number,
/**
 * Those of the rejected rows whose reference was already in the queue.
 */
duplicates: number,
/**
 * Rows that a unique queue has already, just as they are. They are not rejected.
 */
unchanged: number,
/**
 * Rows whose data corrected and resubmitted a failed item.
 */
resubmitted: number,
/**
 * Lines that are no cases, such as titles and sums. `rows` does not count them.
 */
left_out: number,
/**
 * All its rows were accepted together, and some are still on their way into the queue.
 */
releasing: boolean,
/**
 * Its rejects then belong in an xlsx file, as a spreadsheet strips the zeros from a CSV file.
 */
from_workbook: boolean, outcomes: Outcomes,
/**
 * Where its cases are now, or how they ended, in this queue and in later ones.
 */
places: Array<Place>, };

export type UploadFile = {
/**
 * The upload.
 */
id: number,
/**
 * Written as xlsx if its name ends so, and otherwise as CSV.
 */
file: string, };

export type UploadId = { id: number, };

/**
 * Whatever is left out is worked out from the file.
 */
export type UploadOptions = {
/**
 * The name of a saved layout, which answers what these options do not.
 */
layout?: string | null, sheet?: string | null, encoding?: string | null, separator?: Separator | null,
/**
 * The line with the columns' names, or 0 if there is none.
 */
header_row?: number | null,
/**
 * Several references are joined by "/", in this order. To leave out a column of the layout says
 * that the file does not have it.
 */
roles?: { [key in string]: ColumnRole },
/**
 * The field that a column is stored as, or the column of the layout that it stands for.
 */
renames?: { [key in string]: string }, date_order?: { [key in string]: DateOrder }, date_cells?: { [key in string]: DateCells }, decimal_mark?: { [key in string]: DecimalMark },
/**
 * For those that the layout has no answer for.
 */
doubtful_rows?: DoubtfulRows | null,
/**
 * Adds rows that look like totals as items too.
 */
keep_totals?: boolean | null,
/**
 * Lines below the header that are cases, whatever they look like.
 */
add_lines?: Array<number>, corrections?: Array<Correction>, };

export type UploadRequest = { queue: string, file: string, options?: UploadOptions | null, strategy?: Strategy | null,
/**
 * Uploads the whole file, even if it has been uploaded before.
 */
again?: boolean | null,
/**
 * A row whose reference belongs to a failed item corrects and resubmits that item.
 */
resubmit_failed?: boolean | null,
/**
 * Saves the answers for this file under this name, in place of any layout that has it.
 */
save_layout?: string | null,
/**
 * The preview's `digest`.
 */
previewed?: string | null, };

export type UploadState = "running" | "complete" | "interrupted" | "refused" | "cancelled" | "withdrawing" | "withdrawn";

export type Uploaded = {
/**
 * The first of the rejected rows.
 */
problems: Array<Problem>,
/**
 * The first of the lines that were left out.
 */
left_out_lines: Array<LeftOut>,
/**
 * Those above the header.
 */
title_lines: Array<number>, lacking: Array<string>, suggestions: Array<Suggestion>,
/**
 * Its finished rows came in as history.
 */
from_orchestrator: boolean, id: number, queue: string, file_name: string, actor: string, created: Timestamp, strategy: Strategy, state: UploadState,
/**
 * The file's rows that are cases.
 */
rows: number, added: number, rejected: number,
/**
 * Those of the rejected rows whose reference was already in the queue.
 */
duplicates: number,
/**
 * Rows that a unique queue has already, just as they are. They are not rejected.
 */
unchanged: number,
/**
 * Rows whose data corrected and resubmitted a failed item.
 */
resubmitted: number,
/**
 * Lines that are no cases, such as titles and sums. `rows` does not count them.
 */
left_out: number,
/**
 * All its rows were accepted together, and some are still on their way into the queue.
 */
releasing: boolean,
/**
 * Its rejects then belong in an xlsx file, as a spreadsheet strips the zeros from a CSV file.
 */
from_workbook: boolean, outcomes: Outcomes,
/**
 * Where its cases are now, or how they ended, in this queue and in later ones.
 */
places: Array<Place>, };

export type Uploads = { uploads: Array<Upload>, };

export type Urgency = "at_risk" | "late";

export type ViewId = { id: number, };

export type ViewQuery = {
/**
 * Left out, the views of every queue, and those over all queues.
 */
queue?: string | null, };

export type WantedField = { name: string, kind: FieldKind, required: boolean,
/**
 * Its name in `base`, if it is being renamed.
 */
was?: string | null,
/**
 * The label that people see. An empty one is removed. Left out, it stays as it is.
 */
title?: string | null,
/**
 * For a text: makes it a pick-list, or with none ends that. Left out, it stays as it is.
 */
options?: Array<string> | null, };

export type WasInProgress = { id: number, queue: string, reference: string | null, agent: string | null, };

export type Watch = { queue: string,
/**
 * Given only at the workstation.
 */
folder: string | null, layout: string | null, expected_by: string | null, last_file: Timestamp | null,
/**
 * The latest of the files that need a person.
 */
problems: Array<ProblemFile>, problem_count: number,
/**
 * Why the folder cannot be read or written.
 */
trouble: string | null,
/**
 * A sentence for each file that has been left alone for minutes.
 */
held: Array<string>,
/**
 * The file that is expected has not come.
 */
overdue: boolean, };

export type WatchQuery = { queue?: string | null, };

export type Watches = { watches: Array<Watch>, };

export type Weekday = "monday" | "tuesday" | "wednesday" | "thursday" | "friday" | "saturday" | "sunday";

export type Whoami = { name: string, role: Role,
/**
 * Whether it reaches only certain queues.
 */
limited: boolean,
/**
 * Its id, unless it is the workstation's own user.
 */
account: number | null,
/**
 * Until it has, only `whoami` and `password_change` work.
 */
must_change_password: boolean,
/**
 * The workstation's time zone, such as Europe/London, in which charts and reports cut days.
 */
zone: string,
/**
 * Worktray's.
 */
version: string, };

export type Withdrawn = { removed: number,
/**
 * Cases that are under way, have failed or are done, and own items that somebody has edited or moved.
 */
kept: number,
/**
 * The first of those, each where it is now: a thousand, unless they are large.
 */
kept_items: Array<Item>, };

export type Worker = {
/**
 * Null for items that nobody held.
 */
name: string | null, kind: WorkerKind | null, successful: number, failed: number,
/**
 * Of its successes.
 */
money: Array<Total>, };

export type WorkerKind = "person" | "robot";

export type Worth = { items: number,
/**
 * One for each currency, and none if the queue has no amount field.
 */
money: Array<Total>, };

export type Written = { rows: number, };

export interface Operations {
  queue_create: { request: QueueSettings; reply: Queue };
  queue_defaults: { request: Nothing; reply: QueueSettings };
  queue_list: { request: QueueQuery; reply: Queues };
  queue_get: { request: QueueName; reply: Queue };
  queue_update: { request: QueueUpdate; reply: Queue };
  queue_pause: { request: QueueName; reply: Queue };
  queue_resume: { request: QueueName; reply: Queue };
  queue_trial: { request: QueueName; reply: Queue };
  queue_delete: { request: QueueName; reply: Queue };
  queue_restore: { request: QueueRestore; reply: Queue };
  queue_erase: { request: QueueId; reply: Queue };
  sample_create: { request: Nothing; reply: Queue };
  sla_status: { request: QueueName; reply: SlaStatus };
  calendar_get: { request: Nothing; reply: SiteCalendar };
  calendar_set: { request: CalendarChanges; reply: SiteCalendar };
  chart: { request: ChartRequest; reply: Chart };
  chart_save: { request: SaveChart; reply: Nothing };
  monitor: { request: MonitorRequest; reply: Monitor };
  forecast: { request: QueueName; reply: Forecast };
  report: { request: ReportRequest; reply: Report };
  report_detail: { request: ReportPeriod; reply: ReportDetail };
  backlog_list: { request: BacklogQuery; reply: Backlogs };
  report_save: { request: SaveReport; reply: Written };
  alert_list: { request: Nothing; reply: Alerts };
  alert_mark_seen: { request: Ids; reply: Alerts };
  notifier_add: { request: NewNotifier; reply: Notifier };
  notifier_list: { request: Nothing; reply: Notifiers };
  notifier_update: { request: NotifierUpdate; reply: Notifier };
  notifier_remove: { request: Named; reply: Notifier };
  notifier_test: { request: Named; reply: TestSent };
  add: { request: Add; reply: Item };
  add_bulk: { request: AddBulk; reply: Added };
  add_and_start: { request: Add; reply: Claimed };
  claim: { request: Claim; reply: Claimed };
  lease_get: { request: ItemId; reply: Lease };
  held_list: { request: Nothing; reply: HeldItems };
  my_work: { request: Nothing; reply: MyWork };
  draft_save: { request: SaveDraft; reply: Nothing };
  heartbeat: { request: Heartbeat; reply: Item };
  complete: { request: Complete; reply: Item };
  fail: { request: Fail; reply: Item };
  postpone: { request: Postpone; reply: Item };
  hand_back: { request: HandBack; reply: Item };
  abandon: { request: Abandon; reply: Item };
  set_log: { request: SetLog; reply: Item };
  attach: { request: Attach; reply: Attachment };
  detach: { request: Detach; reply: Item };
  attachment_get: { request: AttachmentId; reply: AttachedFile };
  item_get: { request: ItemId; reply: Item };
  item_controls: { request: ItemId; reply: Controls };
  item_list: { request: ItemQuery; reply: ItemPage };
  row_list: { request: RowQuery; reply: RowPage };
  item_totals: { request: TotalsQuery; reply: Totals };
  item_history: { request: ItemId; reply: History };
  case_history: { request: ItemId; reply: CaseHistory };
  item_find: { request: Find; reply: FoundItems };
  event_find: { request: Find; reply: FoundEvents };
  item_select: { request: ItemQuery; reply: Selection };
  next_up: { request: NextUp; reply: ItemPage };
  cause_list: { request: ItemQuery; reply: Causes };
  reviewer_list: { request: Nothing; reply: Reviewers };
  item_comment: { request: Comment; reply: Event };
  attachment_save: { request: SaveAttachment; reply: Nothing };
  item_edit_many: { request: EditMany; reply: Changed };
  item_edit: { request: Edit; reply: Item };
  item_edit_preview: { request: PlannedEdit; reply: EditPreview };
  item_clone: { request: CloneItem; reply: Item };
  item_move: { request: Move; reply: Changed };
  item_assign: { request: Assign; reply: Changed };
  item_hand_over: { request: HandOver; reply: Changed };
  load_list: { request: LoadQuery; reply: Loads };
  load_select: { request: LoadOf; reply: LoadSelection };
  load_move: { request: MoveLoad; reply: Changed };
  item_resubmit: { request: Resubmit; reply: Changed };
  item_review: { request: Review; reply: Changed };
  review_answer: { request: ReviewAnswer; reply: Item };
  item_done_by_hand: { request: DoneByHand; reply: Changed };
  item_take_back: { request: TakeBack; reply: Changed };
  item_remove: { request: Remove; reply: Changed };
  item_restore: { request: RestoreItems; reply: Changed };
  case_erase_preview: { request: ItemId; reply: Erasure };
  case_erase: { request: Erase; reply: Erasure };
  export: { request: Export; reply: Written };
  view_list: { request: ViewQuery; reply: SavedViews };
  view_get: { request: ViewId; reply: SavedView };
  view_save: { request: SaveView; reply: SavedView };
  view_remove: { request: ViewId; reply: SavedView };
  upload_preview: { request: PreviewRequest; reply: Preview };
  upload: { request: UploadRequest; reply: Uploaded };
  upload_list: { request: QueueName; reply: Uploads };
  upload_get: { request: UploadId; reply: Uploaded };
  upload_withdraw: { request: UploadId; reply: Withdrawn };
  upload_rejects: { request: UploadFile; reply: Written };
  upload_results: { request: UploadFile; reply: Written };
  layout_list: { request: QueueName; reply: SavedLayouts };
  layout_remove: { request: LayoutName; reply: SavedLayouts };
  watch_set: { request: SetWatch; reply: Watches };
  watch_remove: { request: QueueName; reply: Nothing };
  watch_list: { request: WatchQuery; reply: Watches };
  watch_problem_open: { request: ProblemId; reply: PickedFile };
  watch_problem_dismiss: { request: ProblemId; reply: Watches };
  field_list: { request: QueueName; reply: FieldList };
  fields_convert: { request: FieldsConvert; reply: FieldConverted };
  number_read: { request: NumberTexts; reply: NumberReadings };
  fields_make: { request: MakeFields; reply: Queue };
  schema_read: { request: SchemaFile; reply: DescribedSchema };
  schema_draft: { request: DraftRequest; reply: Draft };
  schema_build: { request: SchemaBuild; reply: DescribedSchema };
  schema_fields: { request: GivenSchema; reply: DescribedSchema };
  schema_check: { request: SchemaCheck; reply: Misfits };
  schema_fit: { request: FitQuery; reply: Fit };
  agent_create: { request: Grant; reply: NewAgent };
  agent_list: { request: Nothing; reply: Accounts };
  agent_update: { request: Grant; reply: Account };
  agent_revoke: { request: Named; reply: Account };
  whoami: { request: Nothing; reply: Whoami };
  person_add: { request: NewPerson; reply: Account };
  person_list: { request: Nothing; reply: Accounts };
  person_update: { request: Grant; reply: Account };
  person_remove: { request: Named; reply: Account };
  person_set_password: { request: NewPassword; reply: Account };
  password_change: { request: PasswordChange; reply: Account };
  session_list: { request: Nothing; reply: Sessions };
  session_end: { request: SessionId; reply: Session };
  audit_list: { request: AuditQuery; reply: Audit };
  audit_export: { request: AuditExport; reply: Written };
  process_list: { request: Nothing; reply: Processes };
  process_get: { request: Named; reply: Definition };
  process_create: { request: Definition; reply: Process };
  process_update: { request: ProcessUpdate; reply: Process };
  process_delete: { request: Named; reply: Process };
  trigger_set: { request: SetTrigger; reply: Queue };
  trigger_remove: { request: QueueName; reply: Queue };
  schedule_set: { request: SetSchedule; reply: Process };
  schedule_remove: { request: ProcessName; reply: Process };
  run_list: { request: Nothing; reply: Runs };
  activity_list: { request: ActivityQuery; reply: Activities };
  hosting_get: { request: Nothing; reply: Hosting | null };
  certificate_export: { request: Destination; reply: Nothing };
  desk_guide_save: { request: Destination; reply: Nothing };
  certificate_replace: { request: ReplaceCertificate; reply: Nothing };
  backup: { request: BackupRequest; reply: Backup };
  backup_status: { request: Nothing; reply: Backups };
  restore_changes: { request: UndoneQuery; reply: UndoneChanges };
  restore_export: { request: UndoneExport; reply: Written };
  restore_resolve: { request: Resolve; reply: Resolved };
  restore_dismiss: { request: Nothing; reply: Nothing };
  spare_set: { request: SetSpare; reply: RecoverySheet };
  spare_status: { request: Nothing; reply: SpareStatus };
  spare_sheet: { request: SheetRequest; reply: RecoverySheet };
  spare_remove: { request: Nothing; reply: Nothing };
  site_get: { request: Nothing; reply: Site };
  check: { request: Nothing; reply: Checked };
  outage_get: { request: Nothing; reply: Outage | null };
  outage_dismiss: { request: Nothing; reply: Nothing };
  settings_get: { request: Nothing; reply: Settings };
  settings_update: { request: SettingsChanges; reply: Settings };
}

/** The role that each operation needs. */
export const RIGHTS = {
  queue_create: "manager",
  queue_defaults: "viewer",
  queue_list: "viewer",
  queue_get: "viewer",
  queue_update: "manager",
  queue_pause: "manager",
  queue_resume: "manager",
  queue_trial: "manager",
  queue_delete: "manager",
  queue_restore: "manager",
  queue_erase: "admin",
  sample_create: "manager",
  sla_status: "viewer",
  calendar_get: "viewer",
  calendar_set: "admin",
  chart: "viewer",
  chart_save: "viewer",
  monitor: "viewer",
  forecast: "viewer",
  report: "viewer",
  report_detail: "viewer",
  backlog_list: "viewer",
  report_save: "viewer",
  alert_list: "viewer",
  alert_mark_seen: "editor",
  notifier_add: "admin",
  notifier_list: "admin",
  notifier_update: "admin",
  notifier_remove: "admin",
  notifier_test: "admin",
  add: "worker",
  add_bulk: "worker",
  add_and_start: "worker",
  claim: "worker",
  lease_get: "worker",
  held_list: "worker",
  my_work: "worker",
  draft_save: "worker",
  heartbeat: "worker",
  complete: "worker",
  fail: "worker",
  postpone: "worker",
  hand_back: "worker",
  abandon: "worker",
  set_log: "worker",
  attach: "worker",
  detach: "worker",
  attachment_get: "viewer",
  item_get: "viewer",
  item_controls: "viewer",
  item_list: "viewer",
  row_list: "viewer",
  item_totals: "viewer",
  item_history: "viewer",
  case_history: "viewer",
  item_find: "viewer",
  event_find: "viewer",
  item_select: "viewer",
  next_up: "viewer",
  cause_list: "viewer",
  reviewer_list: "viewer",
  item_comment: "worker",
  attachment_save: "viewer",
  item_edit_many: "editor",
  item_edit: "editor",
  item_edit_preview: "editor",
  item_clone: "editor",
  item_move: "editor",
  item_assign: "editor",
  item_hand_over: "editor",
  load_list: "editor",
  load_select: "editor",
  load_move: "editor",
  item_resubmit: "editor",
  item_review: "editor",
  review_answer: "worker",
  item_done_by_hand: "editor",
  item_take_back: "editor",
  item_remove: "manager",
  item_restore: "manager",
  case_erase_preview: "admin",
  case_erase: "admin",
  export: "viewer",
  view_list: "viewer",
  view_get: "viewer",
  view_save: "viewer",
  view_remove: "viewer",
  upload_preview: "editor",
  upload: "editor",
  upload_list: "viewer",
  upload_get: "viewer",
  upload_withdraw: "manager",
  upload_rejects: "viewer",
  upload_results: "viewer",
  layout_list: "viewer",
  layout_remove: "editor",
  watch_set: "admin",
  watch_remove: "admin",
  watch_list: "viewer",
  watch_problem_open: "editor",
  watch_problem_dismiss: "editor",
  field_list: "viewer",
  fields_convert: "editor",
  number_read: "viewer",
  fields_make: "editor",
  schema_read: "manager",
  schema_draft: "manager",
  schema_build: "manager",
  schema_fields: "viewer",
  schema_check: "viewer",
  schema_fit: "manager",
  agent_create: "admin",
  agent_list: "admin",
  agent_update: "admin",
  agent_revoke: "admin",
  whoami: "viewer",
  person_add: "admin",
  person_list: "admin",
  person_update: "admin",
  person_remove: "admin",
  person_set_password: "admin",
  password_change: "viewer",
  session_list: "admin",
  session_end: "admin",
  audit_list: "viewer",
  audit_export: "viewer",
  process_list: "viewer",
  process_get: "admin",
  process_create: "admin",
  process_update: "admin",
  process_delete: "admin",
  trigger_set: "admin",
  trigger_remove: "admin",
  schedule_set: "admin",
  schedule_remove: "admin",
  run_list: "viewer",
  activity_list: "viewer",
  hosting_get: "viewer",
  certificate_export: "admin",
  desk_guide_save: "admin",
  certificate_replace: "admin",
  backup: "admin",
  backup_status: "admin",
  restore_changes: "admin",
  restore_export: "admin",
  restore_resolve: "admin",
  restore_dismiss: "admin",
  spare_set: "admin",
  spare_status: "admin",
  spare_sheet: "admin",
  spare_remove: "admin",
  site_get: "viewer",
  check: "admin",
  outage_get: "admin",
  outage_dismiss: "admin",
  settings_get: "admin",
  settings_update: "admin",
} as const;

/** Where each operation works. A browser has all but the local ones. */
export const REACH = {
  queue_create: "anywhere",
  queue_defaults: "anywhere",
  queue_list: "anywhere",
  queue_get: "anywhere",
  queue_update: "anywhere",
  queue_pause: "anywhere",
  queue_resume: "anywhere",
  queue_trial: "anywhere",
  queue_delete: "anywhere",
  queue_restore: "anywhere",
  queue_erase: "anywhere",
  sample_create: "anywhere",
  sla_status: "anywhere",
  calendar_get: "anywhere",
  calendar_set: "anywhere",
  chart: "anywhere",
  chart_save: "person",
  monitor: "anywhere",
  forecast: "anywhere",
  report: "anywhere",
  report_detail: "anywhere",
  backlog_list: "anywhere",
  report_save: "person",
  alert_list: "anywhere",
  alert_mark_seen: "anywhere",
  notifier_add: "local",
  notifier_list: "local",
  notifier_update: "local",
  notifier_remove: "local",
  notifier_test: "local",
  add: "anywhere",
  add_bulk: "anywhere",
  add_and_start: "anywhere",
  claim: "anywhere",
  lease_get: "anywhere",
  held_list: "person",
  my_work: "anywhere",
  draft_save: "person",
  heartbeat: "anywhere",
  complete: "anywhere",
  fail: "anywhere",
  postpone: "anywhere",
  hand_back: "anywhere",
  abandon: "anywhere",
  set_log: "anywhere",
  attach: "anywhere",
  detach: "anywhere",
  attachment_get: "anywhere",
  item_get: "anywhere",
  item_controls: "anywhere",
  item_list: "anywhere",
  row_list: "anywhere",
  item_totals: "anywhere",
  item_history: "anywhere",
  case_history: "anywhere",
  item_find: "anywhere",
  event_find: "anywhere",
  item_select: "anywhere",
  next_up: "anywhere",
  cause_list: "anywhere",
  reviewer_list: "anywhere",
  item_comment: "anywhere",
  attachment_save: "person",
  item_edit_many: "anywhere",
  item_edit: "anywhere",
  item_edit_preview: "anywhere",
  item_clone: "anywhere",
  item_move: "anywhere",
  item_assign: "anywhere",
  item_hand_over: "anywhere",
  load_list: "anywhere",
  load_select: "anywhere",
  load_move: "anywhere",
  item_resubmit: "anywhere",
  item_review: "anywhere",
  review_answer: "anywhere",
  item_done_by_hand: "anywhere",
  item_take_back: "anywhere",
  item_remove: "anywhere",
  item_restore: "anywhere",
  case_erase_preview: "anywhere",
  case_erase: "anywhere",
  export: "person",
  view_list: "anywhere",
  view_get: "anywhere",
  view_save: "anywhere",
  view_remove: "anywhere",
  upload_preview: "person",
  upload: "person",
  upload_list: "anywhere",
  upload_get: "anywhere",
  upload_withdraw: "anywhere",
  upload_rejects: "person",
  upload_results: "person",
  layout_list: "anywhere",
  layout_remove: "anywhere",
  watch_set: "local",
  watch_remove: "local",
  watch_list: "anywhere",
  watch_problem_open: "person",
  watch_problem_dismiss: "anywhere",
  field_list: "anywhere",
  fields_convert: "anywhere",
  number_read: "anywhere",
  fields_make: "person",
  schema_read: "person",
  schema_draft: "person",
  schema_build: "anywhere",
  schema_fields: "anywhere",
  schema_check: "anywhere",
  schema_fit: "anywhere",
  agent_create: "anywhere",
  agent_list: "anywhere",
  agent_update: "anywhere",
  agent_revoke: "anywhere",
  whoami: "anywhere",
  person_add: "local",
  person_list: "local",
  person_update: "local",
  person_remove: "local",
  person_set_password: "local",
  password_change: "person",
  session_list: "local",
  session_end: "local",
  audit_list: "anywhere",
  audit_export: "person",
  process_list: "anywhere",
  process_get: "local",
  process_create: "local",
  process_update: "local",
  process_delete: "local",
  trigger_set: "local",
  trigger_remove: "local",
  schedule_set: "local",
  schedule_remove: "local",
  run_list: "anywhere",
  activity_list: "anywhere",
  hosting_get: "local",
  certificate_export: "local",
  desk_guide_save: "local",
  certificate_replace: "local",
  backup: "local",
  backup_status: "local",
  restore_changes: "local",
  restore_export: "local",
  restore_resolve: "local",
  restore_dismiss: "local",
  spare_set: "local",
  spare_status: "local",
  spare_sheet: "local",
  spare_remove: "local",
  site_get: "anywhere",
  check: "local",
  outage_get: "local",
  outage_dismiss: "local",
  settings_get: "local",
  settings_update: "local",
} as const;

/** Why a case was stopped, in words. */
export const STOPS: Record<Stop, string> = {
  withdrawn: "The upload that this case came from was withdrawn.",
  deleted: "An earlier item of this case was deleted.",
  erased: "This case was erased.",
};

/** What a whole item and a list's slim row both have. */
export type Listed = Omit<Row, "cells" | "is_number" | "leading" | "leading_is_number">;

/** Whether the lifecycle lets each command start from a try. */
export const ALLOWS = {
  assign: (item: Listed) => ["new","failed","abandoned"].includes(item.status),
  claim: (item: Listed) => ["new"].includes(item.status),
  clear_double_work: (item: Listed) => (["new","in_progress","successful","retried","deleted"].includes(item.status) && item.double_work),
  done_by_hand: (item: Listed) => ["failed","abandoned"].includes(item.status) || ["new"].includes(item.status),
  edit: (item: Listed) => ["new","failed","abandoned"].includes(item.status),
  hand_over: (item: Listed) => ["in_progress"].includes(item.status) || ["abandoned"].includes(item.status),
  move: (item: Listed) => ["new"].includes(item.status),
  remove: (item: Listed) => ["new","successful","failed","abandoned","retried"].includes(item.status),
  restore: (item: Listed) => ["deleted"].includes(item.status),
  resubmit: (item: Listed) => ["failed","abandoned"].includes(item.status) || (["new"].includes(item.status) && item.retry_number > 0),
  review: (item: Listed) => ["failed","abandoned"].includes(item.status),
  take_back: (item: Listed) => ["in_progress"].includes(item.status),
};

/** Each system column's title, and the key that sorts by it. */
export const HEADINGS = {
  status: { title: "Status", sort: "status" },
  reference: { title: "Reference", sort: "reference" },
  revision: { title: "Revision", sort: "revision" },
  priority: { title: "Priority", sort: "priority" },
  deadline: { title: "Deadline", sort: "deadline" },
  postpone: { title: "Postpone", sort: "postpone" },
  started: { title: "Started", sort: "started" },
  ended: { title: "Ended", sort: "ended" },
  agent: { title: "Agent", sort: "agent" },
  owner: { title: "Assigned to", sort: "owner" },
  exception: { title: "Exception", sort: "exception" },
  specific_data: { title: "Specific data" },
  reason: { title: "Reason" },
  reviewer: { title: "Reviewer", sort: "reviewer" },
  progress: { title: "Progress", sort: "progress" },
  created: { title: "Created", sort: "created" },
  retry_number: { title: "Retry number" },
  queue: { title: "Queue" },
  id: { title: "Id", sort: "id" },
  decision: { title: "Decision", sort: "decision" },
  decision_reason: { title: "Decision reason" },
  decided_by: { title: "Decided by", sort: "decided_by" },
  now_at: { title: "Now at" },
};
