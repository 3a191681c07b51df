//! What defines a process, its trigger, and the end of a run.

use crate::base::prelude::*;
use crate::model::actor::{Actor, Role};
use crate::model::timetable::TriggerHours;

const CHANGED: &str = "(changed)";
/// Stands for a value that stayed sealed in a backup. A process that has it neither runs nor is saved.
const TYPE_AGAIN: &str = "(type-again)";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub target: Target,
    /// The longest that one item may take. A robot gets items for this long, and then as long again
    /// to finish.
    #[serde(default = "an_hour")]
    pub timeout_seconds: u32,
    /// A JSON Schema for the data of a one-off run.
    #[serde(default)]
    pub parameters: Option<Json>,
    #[serde(default = "five")]
    pub max_attempts: u32,
    /// The agent that it runs as. Without one, it runs under its own name.
    #[serde(default)]
    pub agent: Option<String>,
    /// The agents and people who may run it once, besides administrators.
    #[serde(default)]
    pub callers: Vec<String>,
}

impl Definition {
    pub(crate) fn without_headers(mut self) -> Self {
        if let Target::Url { headers, .. } = &mut self.target {
            headers.iter_mut().for_each(|header| header.value = None);
        }
        self
    }

    /// For the part of the audit log that only administrators see.
    pub(crate) fn for_history(&self) -> Self {
        let mut shown = self.clone().without_headers();
        match &mut shown.target {
            Target::Program { environment, .. } => {
                environment.iter_mut().for_each(|pair| pair.value = None)
            }
            Target::Url { url, .. } => *url = self.target.summary(),
        }
        shown
    }

    /// The same, with a mark in place of each hidden value that differs from the earlier one.
    pub(crate) fn for_history_since(&self, earlier: &Self) -> Self {
        let mut shown = self.for_history();
        let (Target::Program { environment: pairs, .. } | Target::Url { headers: pairs, .. }) =
            &mut shown.target;
        for (shown, pair) in pairs.iter_mut().zip(self.target.pairs()) {
            if earlier.target.pairs().iter().any(|old| old.name == pair.name && old != pair) {
                shown.value = Some(CHANGED.into());
            }
        }
        if let (Target::Url { url: shown, .. }, Target::Url { url, .. }) =
            (&mut shown.target, &self.target)
            && matches!(&earlier.target, Target::Url { url: old, .. } if old != url)
            && earlier.target.summary() == *shown
        {
            *shown += &format!("?{CHANGED}");
        }
        shown
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Target {
    Program {
        command: String,
        #[serde(default)]
        arguments: Vec<String>,
        #[serde(default)]
        folder: Option<String>,
        #[serde(default)]
        environment: Vec<Pair>,
    },
    Url {
        url: String,
        #[serde(default)]
        headers: Vec<Pair>,
    },
}

impl Target {
    fn pairs(&self) -> &[Pair] {
        let (Self::Program { environment: pairs, .. } | Self::Url { headers: pairs, .. }) = self;
        pairs
    }

    /// With a mark in place of whatever can hold a secret.
    pub(crate) fn without_secrets(&self) -> Self {
        let mut target = self.clone();
        let pairs = match &mut target {
            Self::Program { command, arguments, environment, .. } => {
                // Options that were typed into the wrong box.
                if let Some((program, _)) = command.split_once(" --") {
                    *command = format!("{program} {TYPE_AGAIN}");
                }
                arguments.fill(TYPE_AGAIN.into());
                environment
            }
            Self::Url { url, headers } => {
                let origin = url::Url::parse(url).map(|it| it.origin().ascii_serialization());
                let server = origin.map_or(String::new(), |origin| origin + "/");
                if *url != server {
                    *url = server + TYPE_AGAIN;
                }
                headers
            }
        };
        let values = pairs.iter_mut().filter_map(|pair| pair.value.as_mut());
        values.filter(|value| !value.is_empty()).for_each(|value| *value = TYPE_AGAIN.into());
        target
    }

    /// What must be typed again, in words.
    pub(crate) fn lacks(&self) -> Option<String> {
        let is_marked = |text: &String| text.ends_with(TYPE_AGAIN);
        let (parts, pair_is_a) = match self {
            Self::Program { command, arguments, .. } => {
                let in_arguments = arguments.iter().any(is_marked);
                (
                    vec![(is_marked(command), "its program"), (in_arguments, "its arguments")],
                    "variable",
                )
            }
            Self::Url { url, .. } => (vec![(is_marked(url), "its URL")], "header"),
        };
        let parts = parts.into_iter().filter(|(lacks, _)| *lacks).map(|(_, part)| part.to_owned());
        let pairs = self.pairs().iter().filter(|pair| pair.value.as_ref().is_some_and(is_marked));
        let all =
            Vec::from_iter(parts.chain(pairs.map(|it| format!("the {pair_is_a} {}", it.name))));
        (!all.is_empty()).then(|| all.join(", "))
    }

    pub(crate) fn kind(&self) -> String {
        if matches!(self, Self::Url { .. }) { "A URL" } else { "A program" }.into()
    }

    /// For administrators only: arguments and paths hold passwords too.
    pub(crate) fn summary(&self) -> String {
        match self {
            Self::Program { command, arguments, .. } => {
                format!("{command} {}", arguments.join(" ")).trim().into()
            }
            Self::Url { url, .. } => url.split(['?', '#']).next().unwrap_or_default().into(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub name: String,
    /// A header's is never given back. Saving it as null keeps the stored one.
    pub value: Option<String>,
}

#[derive(Debug, Clone, sqlx::FromRow)]
pub(crate) struct ProcessRow {
    pub id: i64,
    /// Without its agent and callers, which the ids stand for.
    #[sqlx(json)]
    pub definition: Definition,
    pub agent_id: Option<i64>,
    #[sqlx(json)]
    pub caller_ids: Vec<i64>,
    pub deleted: Option<Timestamp>,
    pub stopped_reason: Option<String>,
}

impl ProcessRow {
    pub fn may_be_called_by(&self, actor: &Actor) -> bool {
        actor.role == Role::Admin || actor.account.is_some_and(|id| self.caller_ids.contains(&id))
    }
}

#[derive(Clone)]
pub struct Ending {
    pub outcome: String,
    /// A robot's.
    pub log: Option<String>,
    pub conduct: Conduct,
}

/// What the end of a run says about its process.
#[derive(Clone, Copy, PartialEq)]
pub enum Conduct {
    Sound,
    /// It exited with an error, or had to be killed.
    Faulty,
    /// It could not start, and the next run would fare no better.
    Unable,
    /// Nothing, since Worktray itself was stopping.
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum TriggerKind {
    /// Runs the process for each item as soon as it is ready.
    PerItem { at_once: u32 },
    /// Starts the program to drain the queue itself: one more while
    /// ready items ≥ `minimum` + running × `items_per_robot`.
    StartRobots { minimum: u32, items_per_robot: u32, maximum: u32 },
}

#[derive(Debug, Clone, Serialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Trigger {
    pub process: String,
    #[sqlx(json)]
    pub how: TriggerKind,
    pub enabled: bool,
    /// It starts nothing outside these.
    #[sqlx(json)]
    pub hours: Option<TriggerHours>,
    /// When its hours next begin, while it is outside them.
    #[sqlx(skip)]
    pub opens: Option<Timestamp>,
    /// Why it stopped itself, or why it is holding back.
    pub trouble: Option<String>,
    pub running: u32,
    #[serde(skip)]
    pub(crate) process_id: i64,
    #[serde(skip)]
    pub(crate) not_before: Option<Timestamp>,
}

fn an_hour() -> u32 {
    3_600
}

fn five() -> u32 {
    5
}
