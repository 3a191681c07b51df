//! Finding out who a token stands for.

use crate::queries::runs_as;
use crate::store::prelude::*;
use crate::store::tables::{accounts, processes, sessions};

/// Recording every call would double the writes of a busy robot.
const LAST_SEEN_SECONDS: i64 = 20;

impl Engine {
    /// The actor as its token stands now, if it came with one.
    pub async fn identify(&self, actor: &Actor) -> Result<Actor> {
        let mut view = self.quick_snapshot(actor).await?;
        if let Some(account) = look_token_up(&mut view).await? {
            // Not awaited: it joins the commit of the call itself.
            drop(self.write(&Actor::worktray(), async move |tx| {
                accounts::mark_seen(tx, account);
                Ok(())
            }));
        }
        Ok(view.actor)
    }
}

fn unauthorized() -> Error {
    Error::new(Code::Unauthorized, "The token is missing, unknown or revoked.")
}

/// Runs before each job, so that a right that is taken away is gone for calls that wait, too.
pub(crate) async fn identify(tx: &mut Tx) -> Result<()> {
    if let Some(account) = look_token_up(tx).await? {
        accounts::mark_seen(tx, account);
    }
    if let Some(session) = tx.actor.session {
        let person = sessions::live(tx, Some(session), None).await?;
        tx.actor.become_known(person.into());
    }
    tx.actor.must_have_right()
}

/// Gives the view's actor the rights of its token. Returns its account if that is to be marked seen.
async fn look_token_up(view: &mut View) -> Result<Option<i64>> {
    let Some(hash) = view.actor.token_hash.clone() else { return Ok(None) };
    let now = view.now;
    let Some(rights) = accounts::agent_with_token(view, &hash).await? else {
        let robot = robot_with_token(view, &hash).await?.ok_or_else(unauthorized)?;
        view.actor.become_known(robot);
        return Ok(None);
    };
    let unseen = rights.last_seen < Some(now.plus_seconds(-LAST_SEEN_SECONDS));
    view.actor.become_known(rights.into());
    Ok(view.actor.account.filter(|_| unseen))
}

/// The robot that a run's token stands for, while that run lasts.
async fn robot_with_token(view: &mut View, hash: &str) -> Result<Option<Actor>> {
    let sql = "SELECT id, process_id, queue_id FROM runs WHERE token_hash = ? AND ended IS NULL";
    let run = view.optional_row(sql, [hash]).await?;
    let Some((id, process_id, queue_id)) = run else { return Ok(None) };
    let process = processes::with_id(view, process_id).await?;
    let actor = runs_as::actor_for(view, &process, queue_id).await?;
    // A token in a program's environment is never worth more than a worker's.
    Ok(actor.ok().map(|actor| Actor { run: Some(id), role: Role::Worker, ..actor }))
}
