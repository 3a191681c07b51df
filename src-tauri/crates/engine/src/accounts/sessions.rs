//! People who are signed in from a browser.

use std::net::IpAddr;

use crate::accounts::sign_in::{self, Credentials};
use crate::model::account;
use crate::model::actor::token_hash;
use crate::model::settings::Settings;
use crate::store::prelude::*;
use crate::store::tables::{accounts, sessions};

/// Each write makes every open page read again, so use is recorded only this often.
const USE_RECORDED_SECONDS: i64 = 120;
/// Of one person. Beyond that, the one that was used least recently ends.
const MOST_SESSIONS: i64 = 100;

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, TS, JsonSchema)]
pub struct Session {
    pub id: i64,
    /// The person's.
    pub name: String,
    /// Of the computer that signed in.
    pub address: String,
    pub started: Timestamp,
    /// Up to two minutes behind.
    pub last_used: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Sessions {
    pub sessions: Vec<Session>,
}

#[derive(Debug, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionId {
    pub id: i64,
}

impl Engine {
    /// Refuses, in words for whoever opened the address, while browsers are not served.
    pub async fn must_serve_browsers(&self) -> Result<()> {
        must_be_served(&mut self.quick_snapshot(&Actor::worktray()).await?).await
    }

    /// Signs a person in, and gives the session's token. Only its hash is stored.
    pub async fn open_session(&self, credentials: Credentials, from: IpAddr) -> Result<String> {
        self.must_serve_browsers().await?;
        let address = from.to_canonical().to_string();
        let person = sign_in::prove(self, credentials, &address).await?;
        let (token, hash) = account::new_token();
        self.write(&Actor::worktray(), async move |tx| {
            must_be_served(tx).await?;
            sign_in::admit(tx, &person, &address).await?;
            let sql = "DELETE FROM sessions WHERE last_used <= ? OR id IN (
                       SELECT id FROM sessions WHERE account_id = ? ORDER BY last_used DESC LIMIT -1 OFFSET ?)";
            tx.execute(sql, (sessions::idle_since(tx.now), person.id, MOST_SESSIONS - 1)).await?;
            let sql = "INSERT INTO sessions (token_hash, account_id, address, started, last_used)
                       VALUES (?1, ?2, ?3, ?4, ?4)";
            tx.execute(sql, (hash, person.id, address, tx.now)).await?;
            Ok(token)
        })
        .await
    }

    /// The session's person, with the rights that they have now. What a page does by itself is no
    /// use, and does not keep the session from expiring.
    pub async fn session_actor(&self, token: &str, is_use: bool) -> Result<Actor> {
        let mut view = self.quick_snapshot(&Actor::worktray()).await?;
        let live = sessions::live(&mut view, None, Some(&token_hash(token))).await?;
        if is_use && live.last_used.plus_seconds(USE_RECORDED_SECONDS) <= view.now {
            let (session, account) = (live.session, live.rights.id);
            // Not awaited: a full disk must not stop people from looking.
            drop(self.write(&Actor::worktray(), async move |tx| {
                accounts::mark_seen(tx, account);
                sessions::note_use(tx, session).await
            }));
        }
        Ok(live.into())
    }

    /// Signs out. A session that has ended already is no fault.
    pub async fn close_session(&self, token: &str) -> Result<()> {
        let (name, session) = match self.session_actor(token, false).await {
            Ok(actor) => (actor.name, actor.session.unwrap_or_default()),
            Err(error) if error.code == Code::Unauthorized => return Ok(()),
            Err(error) => return Err(error),
        };
        self.write(&Actor::named(&name), async move |tx| {
            events::record(tx, Action::SignedOut, Subject::named(&name), Change::default(), None);
            sessions::end(tx, session).await
        })
        .await
    }
}

impl View {
    pub async fn session_list(&mut self) -> Result<Sessions> {
        let sql = "SELECT s.id, name, address, started, last_used
                   FROM sessions s JOIN accounts a ON a.id = account_id
                   WHERE last_used > ? ORDER BY name_folded, s.id";
        Ok(Sessions { sessions: self.rows(sql, [sessions::idle_since(self.now)]).await? })
    }
}

impl Tx {
    pub async fn session_end(&mut self, SessionId { id }: SessionId) -> Result<Session> {
        let found = self.session_list().await?.sessions.into_iter().find(|it| it.id == id);
        let missing = || Error::not_found(format!("There is no session {id}. It may have ended."));
        let session = found.ok_or_else(missing)?;
        sessions::end(self, id).await?;
        let from = Change::to(&serde_json::json!({ "address": session.address }));
        events::record(self, Action::SessionEnded, Subject::named(&session.name), from, None);
        Ok(session)
    }
}

/// Browsers cannot be let in before there is a person, and shutting them out signs them out.
pub(crate) async fn follow_setting(tx: &mut Tx, before: &Settings, after: &Settings) -> Result<()> {
    match (before.browser_enabled, after.browser_enabled) {
        (true, false) => sessions::end_all(tx).await,
        (false, true) if !accounts::has_people(tx).await? => Err(Error::invalid(
            "browser_enabled",
            "Add a person first: everybody who works in a browser has to sign in.",
        )),
        _ => Ok(()),
    }
}

async fn must_be_served(view: &mut View) -> Result<()> {
    if view.settings().await?.browser_enabled && accounts::has_people(view).await? {
        return Ok(());
    }
    let message = "Working in a browser is turned off. An administrator can turn on \
                   \"Let people work from their own computers\" in Worktray's Settings.";
    Err(Error::new(Code::Forbidden, message))
}
