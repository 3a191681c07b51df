//! Running a robot: a program that claims its items itself.

use std::ffi::OsString;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use worktray_engine::{Actor, Conduct, Ending, Engine, Started};

use crate::attend::retry_transient;
use crate::secrets::Secrets;
use crate::triggers::{program_of, timeout_of};
use crate::{Program, Stop};

/// For logging out and the like, once a robot that gets no more items has finished its last.
const LONGEST_WRAP_UP: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) async fn run(
    engine: &Engine,
    run: &Started,
    api: &str,
    token: &str,
    stop: &Stop,
) -> Ending {
    let mut program = Program { timeout: None, ..program_of(&run.process) };
    let given = [("WORKTRAY_URL", api), ("WORKTRAY_TOKEN", token), ("WORKTRAY_QUEUE", &run.queue)];
    program.environment.extend(given.map(|(name, value)| (name.into(), value.into())));
    bypass_proxies(&mut program.environment);

    let kill = stop.now.child_token();
    let running = program.run("", &kill);
    tokio::pin!(running);
    let (exit, overstayed) = tokio::select! {
        exit = &mut running => (exit, false),
        () = exceeds_time_limit(engine, run, stop) => {
            kill.cancel();
            (running.await, true)
        }
    };
    let exit = match exit {
        Ok(exit) => exit,
        Err(error) => {
            let outcome = program.cannot_start(&error);
            return Ending { outcome, log: None, conduct: Conduct::Unable };
        }
    };
    let conduct = match exit.status {
        _ if stop.gently.is_cancelled() => Conduct::Interrupted,
        Ok(0) => Conduct::Sound,
        _ => Conduct::Faulty,
    };
    let outcome = match exit.status {
        Ok(status) => format!("The program exited with status {status}."),
        Err(_) if overstayed => format!(
            "The robot got no more items after its time limit of {} seconds, and was stopped when \
             it still did not exit.",
            run.process.timeout_seconds
        ),
        Err(why) => why,
    };
    let log = Secrets::of(&run.process.target).and(token).hide(&exit.log);
    Ending { outcome, log: Some(log), conduct }
}

/// At its time limit a robot gets no more items. The one in hand may then take as long again.
async fn exceeds_time_limit(engine: &Engine, run: &Started, stop: &Stop) {
    let (id, limit, actor) = (run.id, timeout_of(&run.process), Actor::worktray());
    sleep(limit).await;
    let wind_down = || engine.write(&actor, async move |tx| tx.wind_down(Some(id)).await);
    let _ = retry_transient(&stop.now, |_| {}, wind_down).await;
    let (mut waited, mut last_busy) = (Duration::ZERO, Instant::now());
    while waited < limit && last_busy.elapsed() < LONGEST_WRAP_UP {
        sleep(POLL_INTERVAL).await;
        waited += POLL_INTERVAL;
        let owes = async { engine.read(&actor).await?.owes_a_result(id).await };
        if owes.await != Ok(false) {
            last_busy = Instant::now();
        }
    }
}

/// Or curl and its like would send the robot's token to the proxy that the environment names.
fn bypass_proxies(environment: &mut Vec<(OsString, OsString)>) {
    let value = |name: &str| {
        let own = environment.iter().rfind(|(own, _)| own == name);
        own.map(|(_, value)| value.clone()).or_else(|| std::env::var_os(name))
    };
    let either = |name: &str| value(name).or_else(|| value(&name.to_uppercase()));
    let mut hosts = either("no_proxy").unwrap_or_default();
    if either("http_proxy").or_else(|| either("all_proxy")).is_none() || hosts == "*" {
        return;
    }
    hosts.push(if hosts.is_empty() { "127.0.0.1" } else { ",127.0.0.1" });
    environment.extend(["no_proxy", "NO_PROXY"].map(|name| (name.into(), hosts.clone())));
}
