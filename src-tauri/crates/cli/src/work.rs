//! `worktray work`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use worktray_api::Call;
use worktray_engine::{Condition, Json, Result};
use worktray_runner::{Program, Stop, Work, Worked, stopped_ending};

use crate::cases;
use crate::filter::condition;
use crate::shell::{Interrupts, Shell, say};

/// What shells report for a program that Ctrl+C ended.
const INTERRUPTED: u8 = 130;

#[derive(Args)]
#[command(
    after_help = "The program gets the item as JSON on standard input, and may write its output as JSON to \
    the file that WORKTRAY_OUTPUT names. Exit status 0 is success, 65 a business exception, and anything else an \
    application exception. The last line of standard error is the reason."
)]
pub struct Arguments {
    queue: String,
    /// Take only items that meet a condition, such as "Company=UK01". Repeat it for more
    #[arg(long = "where", value_name = "CONDITION", value_parser = condition)]
    conditions: Vec<Condition>,
    /// Stop once no item is ready, instead of waiting for more
    #[arg(long)]
    until_empty: bool,
    /// How many items to work at once
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// End a program that runs longer, leaving its item Abandoned
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    program: Vec<OsString>,
}

impl Arguments {
    pub async fn run(self, shell: &Shell) -> Result<ExitCode> {
        let mut words = self.program.into_iter();
        let program = Program {
            command: words.next().unwrap_or_default(),
            arguments: words.collect(),
            timeout: self.timeout.map(|seconds| Duration::from_secs(seconds.into())),
            ..Program::default()
        };
        let stop = Stop::default();
        tokio::spawn(stop_on_interrupts(Interrupts::listen()?, stop.clone()));
        if let Ok(local) = shell.local("work") {
            let (refusal, mut refused) = tokio::sync::watch::channel(None);
            tokio::spawn(worktray_host::stay_awake_for_work(local.engine.clone(), refusal));
            tokio::spawn(async move {
                refused.wait_for(Option::is_some).await.map(|why| why.as_deref().map(say))
            });
        }
        let work = Work {
            door: shell.door.clone(),
            queue: self.queue,
            conditions: self.conditions,
            program,
            jobs: self.jobs.into(),
            until_empty: self.until_empty,
            stop: stop.clone(),
            notify: say,
        };
        let mut counts = BTreeMap::new();
        let working = work.run(|worked| {
            say(&describe(worked));
            let ending =
                worked.as_ref().map_or("refused".into(), |item| Json::of(&item.status).plain());
            *counts.entry(ending).or_insert(0_u64) += 1;
        });
        match shell.local("work") {
            Ok(Call { engine, .. }) => {
                let worked = worktray_host::keeping_spare(engine, &stop, working).await;
                engine.must_not_be_retired().and(worked)?
            }
            Err(_) => working.await?,
        }
        shell.show(&Json::of(&counts).into(), |counts: &BTreeMap<String, u64>| {
            let parts: Vec<_> =
                counts.iter().map(|(ending, count)| format!("{count} {ending}")).collect();
            if parts.is_empty() {
                "No item was ready.".into()
            } else {
                format!("Done: {}.", parts.join(", "))
            }
        })?;
        Ok(if stop.now.is_cancelled() { INTERRUPTED.into() } else { ExitCode::SUCCESS })
    }
}

pub async fn stop_on_interrupts(mut interrupts: Interrupts, stop: Stop) {
    interrupts.next().await;
    stop.gently.cancel();
    say("Letting running items finish. Press Ctrl+C again to abandon them.");
    interrupts.next().await;
    stop.now.cancel();
}

fn describe(worked: &Worked) -> String {
    let item = match worked {
        Ok(item) => item,
        Err(refused) => return format!("A result was not recorded: {refused}"),
    };
    let reference = item.reference.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
    if let Some(ending) = stopped_ending(item) {
        return format!("Item {}{reference} {ending}", item.id);
    }
    let trouble = item.trouble().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("Item {}{reference} {}{trouble}", item.id, cases::standing(item))
}
