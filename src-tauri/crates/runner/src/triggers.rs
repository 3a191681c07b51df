//! Carrying out the runs that triggers, schedules and the Standard queue call for.

use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinSet;
use worktray_api::Call;
use worktray_engine::{
    Actor, Conduct, Definition, Ending, Engine, Error, Item, Job, Result, Started, Target,
};

use crate::attend::{Held, retry_transient, stopped_ending};
use crate::secrets::Secrets;
use crate::{Outcome, Program, Stop, robot, url};

/// A robot's back-off ends, and hours and scheduled times come, without a change to the store to signal it.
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
    if let Err(error) = engine.write(&Actor::worktray(), async |tx| tx.wind_down(None).await).await
    {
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
    let mut view = engine.read(&actor).await?;
    let (queues, is_due) =
        (view.queues_with_work_to_run().await?, view.has_scheduled_runs_due().await?);
    drop(view);
    // This change brings the loop round again, to start them.
    if is_due {
        engine.write(&actor, async |tx| tx.add_scheduled_runs().await).await?;
    }
    for queue in queues {
        let started =
            engine.write(&actor, async move |tx| tx.start_runs(queue, serving).await).await?;
        started.into_iter().for_each(&mut *carry);
    }
    Ok(())
}

async fn carry_out(engine: Engine, run: Started, api: Option<String>, stop: Stop) {
    let ending = match &run.job {
        Job::Item { item, lease } => run_for_item(&engine, &run, item, lease, &stop).await,
        Job::Robot { token } => {
            robot::run(&engine, &run, &api.unwrap_or_default(), token, &stop).await
        }
    };
    if ending.conduct == Conduct::Unable {
        let (process, why) = (&run.process.name, &ending.outcome);
        tracing::warn!("Stopped running \"{process}\" for \"{}\": {why}", run.queue);
    }
    // Until this is written, the run takes up one of its trigger's places.
    let id = run.id;
    let end = || {
        let ending = ending.clone();
        engine.write(&Actor::worktray(), async move |tx| tx.end_run(id, ending).await)
    };
    let waits = |error: &Error| tracing::error!("Cannot record the end of run {id} yet: {error}");
    if let Err(error) = retry_transient(&stop.gently, waits, end).await {
        tracing::error!("Could not record the end of run {id}: {error}");
    }
}

async fn run_for_item(
    engine: &Engine,
    run: &Started,
    item: &Item,
    lease: &str,
    stop: &Stop,
) -> Ending {
    let door = Call::new(engine.clone(), run.actor.clone());
    let notify = |notice: &str| {
        tracing::warn!("{notice}");
        let (id, notice) = (run.id, notice.to_owned());
        drop(engine.write(&Actor::worktray(), async move |tx| tx.note_run(id, notice).await));
    };
    let held = Held { door: &door, item, lease, notify: &notify };
    let secrets = Secrets::of(&run.process.target);
    let work = async {
        match &run.process.target {
            Target::Url { url, headers } => {
                url::post(url, headers, &secrets, timeout_of(&run.process), item, &stop.now).await
            }
            Target::Program { .. } => {
                secrets.hide_in(program_of(&run.process).run_for(item, &stop.now).await)
            }
        }
    };
    let ran = held.while_renewing(work).await;
    let (outcome, conduct) = match (held.report(&ran, &stop.now).await, ran.outcome) {
        (_, Outcome::CannotStart(why)) => (why, Conduct::Unable),
        (Err(refused), _) => (refused.message, Conduct::Sound),
        (Ok(item), _) => {
            let stopped =
                stopped_ending(&item).inspect(|it| tracing::warn!("Item {}: {it}", item.id));
            (stopped.unwrap_or_else(|| item.status.label().into()), Conduct::Sound)
        }
    };
    Ending { outcome, log: None, conduct }
}

pub(crate) fn timeout_of(process: &Definition) -> Duration {
    Duration::from_secs(process.timeout_seconds.into())
}

pub(crate) fn program_of(process: &Definition) -> Program {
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
        timeout: Some(timeout_of(process)),
        unattended: true,
    }
}
