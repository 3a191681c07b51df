//! `worktray queue`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Deserialize;
use worktray_api::op;
use worktray_engine::{FieldList, Figures, Json, Mode, Result};

use crate::shell::{Shell, named, request};
use crate::{flow, table};

#[derive(Subcommand)]
pub enum Command {
    /// List queues with their figures
    List {
        /// Part of a name or description
        #[arg(long)]
        search: Option<String>,
        /// List the deleted queues instead
        #[arg(long)]
        deleted: bool,
    },
    /// Show a queue's settings and figures
    Show { queue: String },
    /// List a queue's fields
    Fields { queue: String },
    /// Convert a field's stored values to the type that it has now
    Convert(crate::files::Convert),
    /// Create a queue
    Create {
        name: String,
        /// Require a reference that no other item has. This cannot be changed later
        #[arg(long)]
        unique_reference: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Change a queue's settings
    Edit {
        queue: String,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Stop handing out items
    Pause { queue: String },
    /// Hand out items again
    Resume { queue: String },
    /// Let one item through a queue that paused itself. If that succeeds, the queue resumes
    Trial { queue: String },
    /// Hide a queue and its items
    Delete { queue: String },
    /// Erase a deleted queue for good, by its id in `queue list --deleted`
    Erase { id: i64 },
    /// Bring a deleted queue back, by its id in `queue list --deleted`
    Restore {
        id: i64,
        /// Another name, if the old one has been taken
        #[arg(long)]
        name: Option<String>,
    },
}

/// The everyday settings. `worktray api queue_update` reaches all of them.
#[derive(Args)]
pub struct Settings {
    /// What the queue is for
    #[arg(long)]
    description: Option<String>,
    /// fifo, lifo or random
    #[arg(long, value_parser = named::<Mode>)]
    mode: Option<Mode>,
    /// Retries after an application exception; 0 turns auto retry off
    #[arg(long)]
    max_retries: Option<u32>,
    /// How long a retry waits
    #[arg(long)]
    retry_delay_seconds: Option<u32>,
    /// How long an agent may stay silent
    #[arg(long)]
    lease_seconds: Option<u32>,
    /// The deadline, after its arrival, of an item that has none
    #[arg(long)]
    sla_minutes: Option<u32>,
    /// How long before its deadline an item is at risk
    #[arg(long)]
    risk_sla_minutes: Option<u32>,
    /// Whether those two count working time only
    #[arg(long, num_args = 0..=1, default_missing_value = "true", require_equals = true)]
    sla_working_time: Option<bool>,
    /// Whether an overdue item goes to review instead of being handed out
    #[arg(long, num_args = 0..=1, default_missing_value = "true", require_equals = true)]
    stop_at_deadline: Option<bool>,
    /// The queue that successful items pass on to
    #[arg(long, value_name = "QUEUE")]
    next_queue: Option<String>,
    /// Such as "Amount>10000 and Currency=EUR -> Approval"; without "-> QUEUE" it ends the case.
    /// Repeat it to give the whole list, in order; "" for none
    #[arg(long, value_name = "CONDITIONS -> QUEUE")]
    route: Option<Vec<String>>,
    /// Such as "Approve -> Payment"; without "-> QUEUE" it ends the case, and "-> (routes)" goes by
    /// the routes. A * after the name makes it need a reason. Repeat it to give the whole list; "" for none
    #[arg(long, value_name = "NAME -> QUEUE")]
    decision: Option<Vec<String>>,
    /// Keep whoever has had a hand in a case from working it here
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
    different_person: Option<bool>,
    /// Let items be added straight to it, although it lies behind a queue with --different-person
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
    direct_adds: Option<bool>,
    /// A field that changes only by an edit with a reason. Repeat it to give the whole list; "" for none
    #[arg(long, value_name = "FIELD")]
    protected_field: Option<Vec<String>>,
    /// The field whose sums are shown beside the queue's counts; "" for none
    #[arg(long, value_name = "FIELD")]
    amount_field: Option<String>,
    /// The field that those sums are split by, if its name or values do not give it away
    #[arg(long, value_name = "FIELD")]
    currency_field: Option<String>,
    /// A reason for a business exception that clerks can pick. Repeat it to give the whole list
    #[arg(long, value_name = "TEXT")]
    standard_reason: Option<Vec<String>>,
    /// A JSON Schema for the items' specific data
    #[arg(long, value_name = "FILE", alias = "specific-schema")]
    schema: Option<PathBuf>,
    /// A JSON Schema for what a successful try reports
    #[arg(long, value_name = "FILE")]
    output_schema: Option<PathBuf>,
    /// A JSON Schema for the figures that a try reports
    #[arg(long, value_name = "FILE")]
    analytics_schema: Option<PathBuf>,
}

impl Settings {
    async fn request(
        self,
        shell: &Shell,
        name: Option<String>,
        unique: Option<bool>,
    ) -> Result<Json> {
        let read = async |file: Option<PathBuf>| match file {
            None => Ok::<_, worktray_engine::Error>(None),
            Some(file) => {
                let read =
                    shell.send(op::schema_read, request! { file: file.to_string_lossy() }).await?;
                Ok(read.0.entries().shift_remove("schema"))
            }
        };
        Ok(request! {
                   name: name,
                   unique_reference: unique,
                   description: self.description,
                   mode: self.mode,
                   max_retries: self.max_retries,
                   retry_delay_seconds: self.retry_delay_seconds,
                   lease_seconds: self.lease_seconds,
                   sla_minutes: self.sla_minutes,
                   risk_sla_minutes: self.risk_sla_minutes,
                   sla_working_time: self.sla_working_time,
                   stop_at_deadline: self.stop_at_deadline,
                   next_queue: self.next_queue,
                   routes: self.route.as_deref().map(flow::routes).transpose()?,
                   decisions: self.decision.as_deref().map(flow::decisions),
                   different_person: self.different_person,
        direct_adds: self.direct_adds,
                   protected_fields: self.protected_field,
                   amount_field: self.amount_field,
                   currency_field: self.currency_field,
                   standard_reasons: self.standard_reason,
                   specific_schema: read(self.schema).await?,
                   output_schema: read(self.output_schema).await?,
                   analytics_schema: read(self.analytics_schema).await?,
               })
    }
}

/// Part of a `Queue`, which cannot be deserialized: serde cannot flatten the raw JSON of its schemas.
#[derive(Deserialize)]
struct Listed {
    id: i64,
    name: String,
    mode: String,
    paused: bool,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Deserialize)]
struct List {
    queues: Vec<Listed>,
}

impl Command {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let of = |queue: String| request! { queue: queue };
        let (reply, done) = match self {
            Self::List { search, deleted } => {
                let request = request! { search: search, deleted: deleted };
                let reply = shell.send(op::queue_list, request).await?;
                return shell.show(&reply.0.into(), list).map(drop);
            }
            Self::Show { queue } => {
                let reply = shell.send(op::queue_get, of(queue)).await?.0;
                let pairs = reply.entries().into_iter().map(|(name, value)| (name, value.plain()));
                return shell.show(&reply.into(), |_: &Listed| table::pairs(pairs)).map(drop);
            }
            Self::Fields { queue } => return shell.run(op::field_list, of(queue), fields).await,
            Self::Convert(convert) => return convert.run(shell).await,
            Self::Create { name, unique_reference, settings } => {
                let request = settings.request(shell, Some(name), Some(unique_reference)).await?;
                (shell.send(op::queue_create, request).await?, "Created")
            }
            Self::Edit { queue, name, settings } => {
                let changes = settings.request(shell, name, None).await?;
                let request = request! { queue: queue, changes: changes };
                (shell.send(op::queue_update, request).await?, "Saved")
            }
            Self::Pause { queue } => (shell.send(op::queue_pause, of(queue)).await?, "Paused"),
            Self::Resume { queue } => (shell.send(op::queue_resume, of(queue)).await?, "Resumed"),
            Self::Trial { queue } => {
                (shell.send(op::queue_trial, of(queue)).await?, "One item may go through")
            }
            Self::Delete { queue } => (shell.send(op::queue_delete, of(queue)).await?, "Deleted"),
            Self::Erase { id } => {
                (shell.send(op::queue_erase, request! { id: id }).await?, "Erased")
            }
            Self::Restore { id, name } => {
                (shell.send(op::queue_restore, request! { id: id, name: name }).await?, "Restored")
            }
        };
        shell.show(&reply.0.into(), |it: &Listed| format!("{done} \"{}\".", it.name)).map(drop)
    }
}

fn fields(FieldList { fields, declared, inherited, .. }: &FieldList) -> String {
    let rows = (0..).zip(fields).map(|(place, field)| {
        let kind =
            if field.options.is_empty() { table::words(&field.kind) } else { "pick-list".into() };
        let note = match (place < *declared, field.required) {
            (false, _) => "only seen in items",
            _ if *inherited => "from an earlier queue",
            (true, true) => "required",
            (true, false) => "",
        };
        [field.name.clone(), kind, note.into()]
    });
    table::of(["Field", "Type", ""], rows)
}

fn list(list: &List) -> String {
    if list.queues.is_empty() {
        return "No queues.".into();
    }
    let header = [
        "Id",
        "Name",
        "Mode",
        "In Progress",
        "Remaining",
        "Average Time",
        "Successful",
        "App Exceptions",
        "Biz Exceptions",
        "Needs attention",
    ];
    table::of(
        header,
        list.queues.iter().map(|Listed { id, name, mode, paused, figures }| {
            [
                id.to_string(),
                if *paused { format!("{name} (paused)") } else { name.clone() },
                mode.to_uppercase(),
                figures.in_progress.to_string(),
                figures.remaining.to_string(),
                figures
                    .average_seconds
                    .map(|seconds| format!("{seconds:.1} s"))
                    .unwrap_or_default(),
                figures.successful.to_string(),
                figures.app_exceptions.to_string(),
                figures.biz_exceptions.to_string(),
                figures.needs_attention.to_string(),
            ]
        }),
    )
}
