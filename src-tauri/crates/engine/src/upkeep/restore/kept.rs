//! What does not go back with a restore: who may come in, the settings, and the history of both.

use std::collections::HashSet;

use sqlx::SqliteConnection;

use crate::model::settings::Settings;
use crate::store::prelude::*;
use crate::store::tables::owners;
use crate::upkeep::backup::{self, Backups};
use crate::upkeep::notifiers::kept::{self, KeptNotifiers};

const OF_ACCOUNTS: [&str; 8] = [
    "account_created",
    "account_edited",
    "account_revoked",
    "password_changed",
    "signed_in",
    "sign_in_failed",
    "signed_out",
    "session_ended",
];

const OF_THE_INSTALLATION: [&str; 9] = [
    "settings_edited",
    "store_restored",
    "store_recovered",
    "store_released",
    "spare_set",
    "spare_removed",
    "notifier_created",
    "notifier_edited",
    "notifier_deleted",
];

/// Those whose events do not go back, for `json_each`.
pub(super) fn actions() -> Json {
    Json::of(&[&OF_ACCOUNTS[..], &OF_THE_INSTALLATION].concat())
}

/// Each part is none if the present store cannot give it.
#[derive(Default)]
pub(super) struct Kept {
    accounts: Option<Vec<Account>>,
    installation: Option<Installation>,
    notifiers: Option<KeptNotifiers>,
    history: Vec<Event>,
}

impl Kept {
    pub async fn read(present: &mut SqliteConnection) -> Self {
        let accounts = sqlx::query_as(
            "SELECT *, iif(queue_ids IS NULL, NULL, (
                 SELECT json_group_array(json_array(q.id, q.created)) FROM queues q
                 WHERE q.id IN (SELECT value FROM json_each(queue_ids)))) AS queues
             FROM accounts",
        );
        Self {
            accounts: accounts.fetch_all(&mut *present).await.ok(),
            installation: sqlx::query_as("SELECT * FROM store").fetch_one(&mut *present).await.ok(),
            notifiers: kept::read(present).await,
            history: history(present).await.unwrap_or_default(),
        }
    }

    /// For a store that has nothing to do with the backup. Its settings are no newer version of the backup's.
    pub fn without_settings(self) -> Self {
        Self { installation: None, ..self }
    }

    /// Says whether the accounts and the settings were kept.
    pub async fn put_into(self, tx: &mut Tx) -> Result<(bool, bool)> {
        let accounts = match self.accounts {
            Some(accounts) => keep_accounts(tx, accounts).await?,
            None => false,
        };
        let settings = self.installation.is_some();
        keep_installation(tx, self.installation).await?;
        kept::put_into(tx, self.notifiers).await?;
        let known: HashSet<Event> = history(tx.db().await?).await?.into_iter().collect();
        for event in self.history.into_iter().filter(|event| !known.contains(event)) {
            if accounts || !OF_ACCOUNTS.contains(&event.action.as_str()) {
                keep_event(tx, event).await?;
            }
        }
        Ok((accounts, settings))
    }
}

/// A row of `accounts`. An id alone may stand for something else in the backup, so each comes with
/// its time of creation.
#[derive(sqlx::FromRow)]
struct Account {
    id: i64,
    created: i64,
    name: String,
    kind: String,
    role: String,
    /// A JSON list of such pairs, or none for every queue.
    queues: Option<String>,
    secret: String,
    revoked: Option<i64>,
    last_seen: Option<i64>,
    /// A store of the first format has no such column.
    #[sqlx(default)]
    must_change_password: bool,
}

#[derive(sqlx::FromRow)]
struct Installation {
    #[sqlx(json)]
    settings: Settings,
    #[sqlx(json)]
    backups: Backups,
    next_number: i64,
}

#[derive(PartialEq, Eq, Hash, sqlx::FromRow)]
struct Event {
    at: i64,
    actor: String,
    action: String,
    subject: Option<String>,
    reason: Option<String>,
    before: Option<String>,
    after: Option<String>,
}

async fn history(store: &mut SqliteConnection) -> sqlx::Result<Vec<Event>> {
    let sql = "SELECT * FROM events WHERE action IN (SELECT value FROM json_each(?)) ORDER BY id";
    sqlx::query_as(sql).bind(actions()).fetch_all(store).await
}

/// Going back must not let in again whoever has been shut out since. A backup with an account
/// that the present store never had is from another installation, and keeps its own.
async fn keep_accounts(tx: &mut Tx, present: Vec<Account>) -> Result<bool> {
    let own: Vec<(i64, i64)> = tx.rows("SELECT id, created FROM accounts", ()).await?;
    if !own.iter().all(|own| present.iter().any(|it| (it.id, it.created) == *own)) {
        return Ok(false);
    }
    own.iter().for_each(|(id, _)| owners::check_account_later(tx, *id));
    tx.execute("DELETE FROM accounts", ()).await?;
    for account in present {
        let sql = "INSERT INTO accounts
                 (id, created, name, name_folded, kind, role, secret, revoked, last_seen, must_change_password, queue_ids)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?11, iif(?10 IS NULL, NULL, (
                 SELECT json_group_array(id) FROM queues
                 WHERE (id, created) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?10)))))";
        tx.execute(
            sql,
            (
                account.id,
                account.created,
                &account.name,
                fold(&account.name),
                account.kind,
                account.role,
                account.secret,
                account.revoked,
                account.last_seen,
                account.queues,
                account.must_change_password,
            ),
        )
        .await?;
    }
    Ok(true)
}

async fn keep_installation(tx: &mut Tx, present: Option<Installation>) -> Result<()> {
    let Installation { settings, backups, next_number } = match present {
        Some(present) => present,
        // Nobody can tell whether the network has been shut out since.
        None => Installation {
            settings: Settings {
                network_enabled: false,
                browser_enabled: false,
                ..tx.settings().await?
            },
            backups: Backups::default(),
            next_number: 0,
        },
    };
    // A robot may still have the id of an item that is gone, so none is given out again.
    tx.next_number = tx.next_number.max(next_number);
    tx.execute("UPDATE store SET settings = ?", [Json::of(&settings)]).await?;
    backup::note(tx, |noted| *noted = backups).await
}

async fn keep_event(tx: &mut Tx, event: Event) -> Result<()> {
    let sql = "INSERT INTO events (at, actor, action, subject, reason, before, after)
               VALUES (?, ?, ?, ?, ?, ?, ?)";
    tx.execute(
        sql,
        (
            event.at,
            event.actor,
            event.action,
            event.subject,
            event.reason,
            event.before,
            event.after,
        ),
    )
    .await
}
