//! Proving who one is with a password, at the window or in a browser.

use crate::accounts::guesses::Guesser;
use crate::accounts::passwords::Turn;
use crate::store::prelude::*;
use crate::store::tables::accounts;

/// Stands for the address of the window.
pub(super) const WORKSTATION: &str = "the workstation";
/// So that a flood cannot fill the audit log.
const FAILURES_RECORDED_AN_HOUR: i64 = 60;

#[derive(Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    pub name: String,
    pub password: String,
}

#[derive(Clone, sqlx::FromRow)]
pub(super) struct Person {
    pub id: i64,
    name: String,
    secret: String,
}

impl Engine {
    /// At the window. Gives the person's account id.
    pub async fn sign_in(&self, credentials: Credentials) -> Result<i64> {
        let person = prove(self, credentials, WORKSTATION).await?;
        self.write(&Actor::worktray(), async move |tx| {
            admit(tx, &person, WORKSTATION).await.map(|()| person.id)
        })
        .await
    }

    /// Who the window acts as: the person signed in, or `unasked` while there are no people.
    pub async fn window_actor(&self, signed_in: Option<i64>, unasked: Actor) -> Result<Actor> {
        let mut view = self.quick_snapshot(&unasked).await?;
        if let Some(actor) = accounts::actor_of(&mut view, signed_in.unwrap_or(0)).await? {
            return Ok(Actor { is_interactive: true, ..actor });
        }
        if accounts::has_people(&mut view).await? {
            return Err(Error::new(Code::Unauthorized, "Sign in first."));
        }
        Ok(Actor { is_interactive: true, ..unasked })
    }
}

/// The person whose name and password these are. A wrong guess is counted and recorded.
pub(super) async fn prove(
    engine: &Engine,
    Credentials { name, password }: Credentials,
    address: &str,
) -> Result<Person> {
    let name = fold(&text::shortened(name.trim(), limits::NAME_CHARS));
    // Whoever has to wait takes no place in the line, and a full line keeps out only strangers.
    let (.., is_known) = guessing(engine, &name, address).await?;
    let turn = if is_known || address == WORKSTATION {
        Turn::wait().await?
    } else {
        Turn::wait_in_line().await?
    };
    // The turn lasts until the guess is counted, so guesses that are sent at once gain nothing.
    let (guesser, person, _) = guessing(engine, &name, address).await?;
    let is_right = turn.verify(password, person.as_ref().map(|it| it.secret.clone())).await?;
    let counted = engine.write(&Actor::worktray(), async move |tx| {
        if is_right {
            return guesser.was_right(tx).await.map(|()| person);
        }
        guesser.was_wrong(tx).await?;
        record_failure(tx, person.map(|it| it.name), &guesser.address).await.map(|()| None)
    });
    counted.await?.ok_or_else(wrong)
}

/// Records the sign-in, unless the password was changed or the person removed while it was checked.
pub(super) async fn admit(tx: &mut Tx, person: &Person, address: &str) -> Result<()> {
    must_be_unchanged(tx, person).await?;
    accounts::mark_seen(tx, person.id);
    tx.actor = Actor::named(&person.name);
    let from = Change::to(&serde_json::json!({ "address": address }));
    events::record(tx, Action::SignedIn, Subject::named(&person.name), from, None);
    Ok(())
}

pub(super) async fn must_be_unchanged(tx: &mut Tx, person: &Person) -> Result<()> {
    let sql = "SELECT 1 FROM accounts WHERE secret = ? AND revoked IS NULL";
    tx.exists(sql, [&person.secret]).await?.then_some(()).ok_or_else(wrong)
}

fn wrong() -> Error {
    Error::new(Code::Unauthorized, "The name or the password is wrong.")
}

async fn guessing(
    engine: &Engine,
    name: &str,
    address: &str,
) -> Result<(Guesser, Option<Person>, bool)> {
    let mut view = engine.quick_snapshot(&Actor::worktray()).await?;
    let sql = "SELECT id, name, secret FROM accounts
               WHERE name_folded = ? AND kind = 'person' AND revoked IS NULL";
    let person: Option<Person> = view.optional_row(sql, [name]).await?;
    let guesser = Guesser::new(person.as_ref().map(|it| it.id), name, address);
    let is_known = guesser.must_have_waited(&mut view).await?;
    Ok((guesser, person, is_known))
}

/// A name that nobody has is left out: it may be a password in the wrong box.
async fn record_failure(tx: &mut Tx, name: Option<String>, address: &str) -> Result<()> {
    let sql = "UPDATE failed_sign_ins SET failures = iif(hour = ?1, failures, 0) + 1, hour = ?1
               RETURNING failures";
    let with = [tx.now.0 / 3_600_000];
    let failures: i64 = tx.value(sql, with).await?;
    let why = if name.is_some() { "The password was wrong." } else { "Nobody has that name." };
    let reason = match failures {
        ..FAILURES_RECORDED_AN_HOUR => why.to_owned(),
        FAILURES_RECORDED_AN_HOUR => format!("{why} Further failures in this hour are not listed."),
        _ => return Ok(()),
    };
    let from = Change::to(&serde_json::json!({ "address": address }));
    let subject = Subject { name, ..Subject::default() };
    events::record(tx, Action::SignInFailed, subject, from, Some(&reason));
    Ok(())
}
