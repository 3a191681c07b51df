//! `worktray queue convert`.

use clap::Args;
use worktray_api::op;
use worktray_engine::Result;
use worktray_files::fields::{FieldConverted, Unconverted};
use worktray_sheets::dates::DateOrder;
use worktray_sheets::numbers::DecimalMark;

use super::import::with_flags;
use crate::shell::{Shell, named, request};
use crate::table;

#[derive(Args)]
pub struct Convert {
    queue: String,
    field: String,
    /// point or comma, for the values whose upload does not tell
    #[arg(long, value_name = "MARK", value_parser = named::<DecimalMark>)]
    decimal_mark: Option<DecimalMark>,
    /// day-first, month-first or year-first, for the dates whose upload does not tell
    #[arg(long, value_name = "ORDER", value_parser = named::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Convert {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let Self { queue, field, decimal_mark, date_order, dry_run } = self;
        let request = request! {
            queue: queue, field: field, decimal_mark: decimal_mark, date_order: date_order, dry_run: dry_run,
        };
        let reply = shell.send_long(op::fields_convert, request).await?;
        match shell.show(&reply, |converted| summary(converted, dry_run))?.question {
            Some(question) => Err(with_flags(question.as_error(&[]))),
            None => Ok(()),
        }
    }
}

fn summary(
    FieldConverted { changed, skipped, skipped_count, examples, .. }: &FieldConverted,
    dry_run: bool,
) -> String {
    let mut parts =
        vec![format!("{} {changed}.", if dry_run { "Would convert" } else { "Converted" })];
    if !examples.is_empty() {
        let rows = examples.iter().map(|it| {
            let after = it.after.as_ref().map(|after| after.plain()).unwrap_or_default();
            [it.id.to_string(), it.reference.clone().unwrap_or_default(), it.before.clone(), after]
        });
        parts.push(table::of(["Id", "Reference", "Before", "After"], rows));
    }
    if *skipped_count > 0 {
        parts.push(format!("Cannot convert {skipped_count}:"));
        parts.push(table::of(
            ["Id", "Reference", "Why"],
            skipped.iter().map(|Unconverted { why, reference }| {
                [why.id.to_string(), reference.clone().unwrap_or_default(), why.reason.clone()]
            }),
        ));
    }
    parts.join("\n")
}
