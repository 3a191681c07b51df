//! `worktray item`.

use std::process::ExitCode;

use clap::{Args, Subcommand};
use worktray_api::{Operation, op};
use worktray_engine::{
    Changed, History, Item, ItemPage, ItemQuery, Json, ListColumn, Loads, Priority, Result,
    SystemColumn, Timestamp, Totals, TotalsQuery,
};
use worktray_files::write::{ValueCells, columns};

use crate::filter::{Filter, Layout, List};
use crate::shell::{Shell, instant, json, named, request};
use crate::{cases, table};

#[derive(Subcommand)]
pub enum Command {
    /// Add an item
    Add {
        queue: String,
        /// The name by which people know the case
        #[arg(long)]
        reference: Option<String>,
        /// No two items with the same key are in progress together
        #[arg(long)]
        lock_key: Option<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// List transactions, oldest first
    List {
        queue: Option<String>,
        #[command(flatten)]
        filter: Filter,
        #[command(flatten)]
        layout: Layout,
        /// How many to list
        #[arg(long, default_value_t = 50)]
        limit: u32,
        /// How many to skip
        #[arg(long)]
        offset: Option<u32>,
    },
    /// Add up a field, counting each item once
    Totals {
        queue: Option<String>,
        /// The field to add up
        #[arg(long, value_name = "FIELD")]
        sum: String,
        /// The field to split the sum by
        #[arg(long, value_name = "FIELD")]
        by: Option<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show a transaction
    Show { id: i64 },
    /// Show what happened to an item, over all its tries
    History { id: i64 },
    /// Show changes to an item's protected and guarded fields, the decision that sent it, and whether you may work it
    Controls { id: i64 },
    /// Change a New, Failed or Abandoned item
    Edit {
        id: i64,
        #[command(flatten)]
        fields: Fields,
        /// Why, for the history. A change to a protected field needs one
        #[arg(long)]
        reason: Option<String>,
    },
    /// Add a copy of an item
    Clone {
        id: i64,
        /// Another reference for the copy
        #[arg(long)]
        reference: Option<String>,
    },
    /// Move New items to another queue
    Move {
        #[command(flatten)]
        items: Ids,
        /// The queue that gets them
        #[arg(long, value_name = "QUEUE")]
        to: String,
    },
    /// Give New items an owner, or Failed and Abandoned ones a reviewer
    Assign {
        #[command(flatten)]
        items: Ids,
        #[command(flatten)]
        to: Recipients,
    },
    /// Give items that a person holds to another, with their drafts
    HandOver {
        #[command(flatten)]
        items: Ids,
        #[arg(long, value_name = "PERSON")]
        to: String,
    },
    /// Show how much work each person and agent has
    Loads { queue: Option<String> },
    /// Move all the work of somebody who is away
    MoveLoad {
        from: String,
        #[command(flatten)]
        to: Recipients,
        /// Also hand over the items that they hold
        #[arg(long, conflicts_with = "free")]
        held: bool,
    },
    /// Give Failed and Abandoned items a new try
    Resubmit {
        #[command(flatten)]
        items: Ids,
        /// Resubmit one item although its work was done
        #[arg(long)]
        even_if_work_done: bool,
    },
    /// Mark items Successful because a person did the work
    Done {
        #[command(flatten)]
        items: Ids,
        /// What was done, for the history
        #[arg(long)]
        note: String,
        /// One of the queue's decisions, if it has any
        #[arg(long)]
        decision: Option<String>,
        /// The output, as a JSON object. Left out, the one that the try kept is used
        #[arg(long, value_parser = json)]
        output: Option<Json>,
    },
    /// Delete items with all their tries
    #[command(alias = "delete")]
    Remove {
        #[command(flatten)]
        items: Ids,
        /// Why, for the history
        #[arg(long)]
        reason: String,
        /// Also stop a case that was passed on and is unfinished there. Without this, its item is skipped
        #[arg(long)]
        stop: bool,
    },
    /// Bring deleted items back, and let stopped cases go on
    Restore(Ids),
}

#[derive(Args)]
pub struct Ids {
    #[arg(required = true, value_name = "ID")]
    ids: Vec<i64>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Recipients {
    /// A person or an agent. Repeat it to share the items evenly
    #[arg(long, value_name = "NAME")]
    to: Vec<String>,
    /// To nobody, so that anybody may take them
    #[arg(long)]
    free: bool,
}

impl Recipients {
    fn added_to(self, request: Json) -> Json {
        let mut fields = request.entries();
        match self.free {
            true => fields.insert("to".into(), Json::of(&())),
            false => fields.insert("among".into(), Json::of(&self.to)),
        };
        Json::of(&fields)
    }
}

#[derive(Args)]
pub struct Fields {
    /// The specific data, as a JSON object
    #[arg(long, value_parser = json)]
    data: Option<Json>,
    /// low, normal or high
    #[arg(long, value_parser = named::<Priority>)]
    priority: Option<Priority>,
    /// A time such as 2027-03-25T14:30:00+01:00
    #[arg(long, value_parser = instant)]
    deadline: Option<Timestamp>,
    /// Not to be taken before this time
    #[arg(long, value_parser = instant)]
    postpone: Option<Timestamp>,
}

impl Command {
    pub async fn run(self, shell: &Shell) -> Result<ExitCode> {
        let shown = match self {
            Self::Add { queue, reference, lock_key, fields } => {
                let Fields { data, priority, deadline, postpone } = fields;
                let request = request! {
                    queue: queue, reference: reference, lock_key: lock_key, data: data, priority: priority,
                    deadline: deadline, postpone: postpone,
                };
                shell.run(op::add, request, details).await
            }
            Self::List { queue, filter, layout, limit, offset } => {
                let List { filter, columns, .. } = filter.list(shell, queue, layout).await?;
                let query = ItemQuery { limit: Some(limit), offset, ..filter };
                let page = |ItemPage { items, total, unread, .. }: &ItemPage| {
                    let rows =
                        if columns.is_empty() { list(items) } else { in_columns(items, &columns) };
                    format!("{rows}\n{} of {total}{}", items.len(), unread_note(*unread))
                };
                shell.run(op::item_list, Json::of(&query), page).await
            }
            Self::Totals { queue, sum, by, filter } => {
                let List { filter, split_by, .. } =
                    filter.list(shell, queue, Layout::default()).await?;
                let query = TotalsQuery { filter, sum, by: by.or(split_by) };
                shell.run(op::item_totals, Json::of(&query), |it| totals(it, &query)).await
            }
            Self::Show { id } => {
                match shell.run(op::item_get, request! { id: id }, details).await {
                    Err(error) => Err(cases::why_missing(shell, id, error).await),
                    shown => shown,
                }
            }
            Self::Controls { id } => {
                shell.run(op::item_controls, request! { id: id }, crate::flow::controls).await
            }
            Self::History { id } => shell.run(op::item_history, request! { id: id }, history).await,
            Self::Edit { id, fields: Fields { data, priority, deadline, postpone }, reason } => {
                let current = shell.send(op::item_get, request! { id: id }).await?.decode()?;
                let request = request! {
                    id: id, version: current.version, data: data, priority: priority,
                    deadline: deadline, postpone: postpone, reason: reason,
                };
                shell.run(op::item_edit, request, details).await
            }
            Self::Clone { id, reference } => {
                shell.run(op::item_clone, request! { id: id, reference: reference }, details).await
            }
            Self::Loads { queue } => {
                shell.run(op::load_list, request! { queue: queue }, loads).await
            }
            Self::Move { items, to } => {
                return bulk(shell, op::item_move, request! { ids: items.ids, queue: to }).await;
            }
            Self::Assign { items, to } => {
                return bulk(shell, op::item_assign, to.added_to(request! { ids: items.ids }))
                    .await;
            }
            Self::HandOver { items, to } => {
                return bulk(shell, op::item_hand_over, request! { ids: items.ids, to: to }).await;
            }
            Self::MoveLoad { from, to, held } => {
                let request = to.added_to(request! { from: from, held: held });
                return bulk(shell, op::load_move, request).await;
            }
            Self::Resubmit { items, even_if_work_done } => {
                let request = request! { ids: items.ids, even_if_work_done: even_if_work_done };
                return bulk(shell, op::item_resubmit, request).await;
            }
            Self::Done { items, note, decision, output } => {
                let request =
                    request! { ids: items.ids, note: note, decision: decision, output: output };
                return bulk(shell, op::item_done_by_hand, request).await;
            }
            Self::Remove { items, reason, stop } => {
                let request =
                    request! { ids: items.ids, reason: reason, stop: stop.then_some(true) };
                return bulk(shell, op::item_remove, request).await;
            }
            Self::Restore(items) => {
                return bulk(shell, op::item_restore, request! { ids: items.ids }).await;
            }
        };
        shown.map(|()| ExitCode::SUCCESS)
    }
}

async fn bulk(shell: &Shell, op: impl Operation<Reply = Changed>, json: Json) -> Result<ExitCode> {
    let outcome = shell.show(&shell.send(op, json).await?, changed)?;
    Ok(if outcome.skipped.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn list(items: &[Item]) -> String {
    let header =
        ["Id", "Status", "Reference", "Priority", "Created", "Agent", "Exception", "Specific data"];
    table::of(
        header,
        items.iter().map(|item| {
            [
                item.id.to_string(),
                cases::standing(item),
                item.reference.clone().unwrap_or_default(),
                item.priority.label().into(),
                table::time(item.created),
                item.agent.clone().unwrap_or_default(),
                item.trouble().unwrap_or_default().into(),
                item.data.text().into(),
            ]
        }),
    )
}

fn in_columns(items: &[Item], chosen: &[ListColumn]) -> String {
    let header = chosen
        .iter()
        .map(|it| it.system.map(|it| it.spec().label).or(it.field.as_deref()).unwrap_or_default());
    let rows = items.iter().map(|item| {
        let cells = chosen.iter().zip(columns::cells(chosen, &ValueCells::default(), item)).map(
            |(column, cell)| match column.system {
                Some(SystemColumn::Status) => cases::standing(item),
                _ => cell.text().to_owned(),
            },
        );
        std::iter::once(item.id.to_string()).chain(cells).collect()
    });
    table::of_any_width(std::iter::once("Id").chain(header).collect(), rows)
}

fn totals(Totals { totals, mixes_currencies, unread }: &Totals, query: &TotalsQuery) -> String {
    let rows = totals
        .iter()
        .map(|it| [it.by.clone().unwrap_or_default(), it.items.to_string(), it.sum.clone()]);
    let mut table = table::of([query.by.as_deref().unwrap_or_default(), "Items", &query.sum], rows);
    if *mixes_currencies {
        table += "\nThese sums mix currencies. Filter by currency to keep them apart.";
    }
    table += &unread_note(*unread);
    match totals.iter().map(|it| it.unread).sum::<i64>() {
        0 => table,
        unread => format!(
            "{table}\nValues left out, as they are no plain numbers: {unread}. List them with --not-a-number \"{}\".",
            query.sum
        ),
    }
}

pub fn unread_note(unread: i64) -> String {
    match unread {
        0 => String::new(),
        _ => format!(
            "\nItems left out, as --where cannot read their values: {unread}. List them with --unread."
        ),
    }
}

fn loads(Loads { loads }: &Loads) -> String {
    let rows = loads.iter().map(|it| {
        [
            it.name.clone(),
            it.held.len().to_string(),
            it.assigned.to_string(),
            it.reviews.to_string(),
        ]
    });
    table::of(["Name", "Holds", "Assigned", "To review"], rows)
}

fn json_text(json: &Option<Json>) -> String {
    json.as_ref().map(|json| json.text().to_owned()).unwrap_or_default()
}

fn details(item: &Item) -> String {
    table::pairs([
        ("Id", item.id.to_string()),
        ("Queue", item.queue.clone()),
        ("Status", cases::standing(item)),
        ("Stopped because", item.stopped.map(|it| it.sentence()).unwrap_or_default().into()),
        ("Decision", item.decision.clone().unwrap_or_default()),
        ("Decision reason", item.decision_reason.clone().unwrap_or_default()),
        ("Decided by", item.decision.as_ref().and(item.agent.clone()).unwrap_or_default()),
        ("Reference", item.reference.clone().unwrap_or_default()),
        ("Priority", item.priority.label().into()),
        ("Deadline", table::time(item.deadline)),
        ("Postpone", table::time(item.postpone)),
        ("Created", table::time(item.created)),
        ("Started", table::time(item.started)),
        ("Ended", table::time(item.ended)),
        ("Agent", item.agent.clone().unwrap_or_default()),
        ("Assigned to", item.owner.clone().unwrap_or_default()),
        ("Progress", item.progress.clone().unwrap_or_default()),
        ("Exception", item.trouble().unwrap_or_default().into()),
        ("Specific data", item.data.text().into()),
        ("Output", json_text(&item.output)),
        ("Analytics", json_text(&item.analytics)),
    ])
}

fn history(history: &History) -> String {
    table::of(
        ["When", "Who", "What", "Item", "Reason", "Before", "After"],
        history.events.iter().map(|event| {
            [
                table::time(event.at),
                event.actor.clone(),
                table::words(&event.action),
                event.item_id.map(|id| id.to_string()).unwrap_or_default(),
                event.reason.clone().unwrap_or_default(),
                json_text(&event.before),
                json_text(&event.after),
            ]
        }),
    )
}

fn changed(outcome: &Changed) -> String {
    let skipped = outcome
        .skipped
        .iter()
        .map(|skipped| format!("\nSkipped {}: {}", skipped.id, skipped.reason));
    let may_stop = outcome.skipped.iter().any(|it| it.field.as_deref() == Some("stop"));
    let hint = if may_stop {
        "\nWith --stop, such an item is deleted and its case is stopped."
    } else {
        ""
    };
    format!("Changed {}.{}{hint}", outcome.changed, skipped.collect::<String>())
}
