//! Carrying out the runs that triggers and the Standard queue call for.

use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinSet;
use worktray_api::Call;
use worktray_engine::{Actor, Definition, Engine, Job, Result, Started, Target};

use crate::attend::{report, while_renewing};
use crate::{Outcome, Program, Stop, url};

/// A robot's back-off ends without any change to the store, and so without a signal.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// Keeps robots that work flat out from waking this loop for every commit.
const SHORTEST_WAIT: Duration = Duration::from_millis(15);

/// Runs until `stop`, and then until the last run has ended. `api` is the URL that robots call.
pub async fn run_triggers(engine: Engine, api: watch::Receiver<Option<String>>, stop: Stop) {
    let mut changes = engine.changes();
    let mut running = JoinSet::new();
    while !stop.gently.is_cancelled() {
        let url = api.borrow().clone();
        let mut carry =
            |run| drop(running.spawn(carry_out(engine.clone(), run, url.clone(), stop.clone())));
        if let Err(error) = start_runs(&engine, url.is_some(), &mut carry).await {
            tracing::error!("Could not start runs: {error}");
            tokio::time::sleep(LONGEST_WAIT).await;
        }
        while running.try_join_next().is_some() {}
        tokio::time::sleep(SHORTEST_WAIT).await;
        stop.gently
            .run_until_cancelled(tokio::time::timeout(LONGEST_WAIT, changes.changed()))
            .await;
    }
    if let Err(error) = engine.write(&Actor::worktray(), async |tx| tx.wind_down().await).await {
        tracing::error!("Could not tell robots to finish: {error}");
    }
    while running.join_next().await.is_some() {}
}

async fn start_runs(
    engine: &Engine,
    serving: bool,
    carry: &mut (dyn FnMut(Started) + Send),
) -> Result<()> {
    let actor = Actor::worktray();
    let queues = engine.read(&actor).await?.queues_with_work_to_run().await?;
    for queue in queues {
        let started =
            engine.write(&actor, async move |tx| tx.start_runs(queue, serving).await).await?;
        started.into_iter().for_each(&mut *carry);
    }
    Ok(())
}

/// How a run ended, in the terms of `end_run`.
#[derive(Clone)]
struct Ending {
    outcome: String,
    log: Option<String>,
    stop: Option<String>,
}

async fn carry_out(engine: Engine, run: Started, api: Option<String>, stop: Stop) {
    let timeout = Duration::from_secs(run.process.timeout_seconds.into());
    let mut program = program_of(&run.process, timeout);
    let ending = match &run.job {
        Job::Item { item, lease } => {
            let door = Call::new(engine.clone(), run.actor.clone());
            let work = async {
                match &run.process.target {
                    Target::Url { url, headers } => {
                        url::post(url, headers, timeout, item, &stop.now).await
                    }
                    Target::Program { .. } => program.run_for(item, &stop.now).await,
                }
            };
            let ran = while_renewing(&door, item, lease, work).await;
            let outcome = match (report(&door, lease, &ran).await, &ran.outcome) {
                (Err(refused), _) => refused.message,
                (Ok(_), Outcome::CannotStart(why)) => why.clone(),
                (Ok(item), _) => item.status.label().to_owned(),
            };
            let stop = matches!(ran.outcome, Outcome::CannotStart(_)).then(|| outcome.clone());
            Ending { outcome, log: None, stop }
        }
        Job::Robot { token } => {
            let given = [
                ("WORKTRAY_URL", &api.unwrap_or_default()),
                ("WORKTRAY_TOKEN", token),
                ("WORKTRAY_QUEUE", &run.queue),
            ];
            program.environment.extend(given.map(|(name, value)| (name.into(), value.into())));
            match program.run("", &stop.now).await {
                Err(error) => Ending {
                    outcome: program.cannot_start(&error),
                    log: None,
                    stop: Some(program.cannot_start(&error)),
                },
                Ok(exit) => {
                    let outcome = exit.status.map_or_else(
                        |why| why,
                        |status| format!("The program exited with status {status}."),
                    );
                    Ending { outcome, log: Some(exit.log.replace(token, "(secret)")), stop: None }
                }
            }
        }
    };
    if let Some(why) = &ending.stop {
        tracing::warn!("Stopped running \"{}\" for \"{}\": {why}", run.process.name, run.queue);
    }
    // Until this is written, the run takes up one of its trigger's places.
    loop {
        let Ending { outcome, log, stop: why } = ending.clone();
        let id = run.id;
        match engine
            .write(&Actor::worktray(), async move |tx| {
                tx.end_run(id, &outcome, log, why.as_deref()).await
            })
            .await
        {
            Err(error) if !stop.gently.is_cancelled() => {
                tracing::error!("Could not record the end of run {id}: {error}")
            }
            _ => return,
        }
        tokio::time::sleep(LONGEST_WAIT * 5).await;
    }
}

fn program_of(process: &Definition, timeout: Duration) -> Program {
    let Target::Program { command, arguments, folder, environment } = &process.target else {
        return Program::default();
    };
    Program {
        command: command.into(),
        arguments: arguments.iter().map(Into::into).collect(),
        folder: folder.as_ref().filter(|folder| !folder.is_empty()).map(Into::into),
        environment: environment
            .iter()
            .map(|pair| (pair.name.clone().into(), pair.value.clone().unwrap_or_default().into()))
            .collect(),
        timeout: Some(timeout),
    }
}
