//! People, and their passwords.

use crate::accounts::grants::{self, Accounts, Grant, Named};
use crate::accounts::sign_in::{self, Credentials};
use crate::accounts::{guesses, passwords};
use crate::model::account::{Account, AccountKind};
use crate::store::prelude::*;
use crate::store::tables::{accounts, sessions};

#[derive(Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct NewPerson {
    pub name: String,
    pub role: Role,
    pub queues: Option<Vec<String>>,
    pub password: String,
    /// The person can do nothing until they have replaced this password.
    pub must_change: Option<bool>,
}

#[derive(Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct NewPassword {
    pub name: String,
    pub password: String,
    /// The person can do nothing until they have replaced this password.
    pub must_change: Option<bool>,
}

#[derive(Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    pub current: String,
    pub password: String,
}

impl Engine {
    pub async fn add_person(
        &self,
        actor: &Actor,
        NewPerson { name, role, queues, password, must_change }: NewPerson,
    ) -> Result<Account> {
        let hash = passwords::accept(&name, password).await?;
        self.write(actor, async move |tx| {
            let grant = Grant { name, role, queues };
            let person = grants::create(tx, AccountKind::Person, grant, hash.clone()).await?;
            keep_an_administrator(tx, "The first person must be an administrator.").await?;
            store_password(tx, person, hash, must_change == Some(true)).await
        })
        .await
    }

    pub async fn set_password(
        &self,
        actor: &Actor,
        NewPassword { name, password, must_change }: NewPassword,
    ) -> Result<Account> {
        let hash = passwords::accept(&name, password).await?;
        self.write(actor, async move |tx| {
            replace_password(tx, &name, hash, must_change == Some(true)).await
        })
        .await
    }

    pub async fn change_password(
        &self,
        actor: &Actor,
        PasswordChange { current, password }: PasswordChange,
    ) -> Result<Account> {
        if password == current {
            return Err(Error::invalid("password", "The new password must differ from the old."));
        }
        // Not `unauthorized`, which would say that the caller is no longer signed in.
        let at_current = |error: Error| match error.code {
            Code::Unauthorized => Error::invalid("current", "The current password is wrong."),
            Code::TooLarge => Error::invalid("current", error.message),
            _ => error,
        };
        let (name, address) = (actor.name.clone(), address_of(self, actor).await?);
        let credentials = Credentials { name: name.clone(), password: current };
        let person = sign_in::prove(self, credentials, &address).await.map_err(at_current)?;
        let hash = passwords::accept(&name, password).await?;
        self.write(actor, async move |tx| {
            sign_in::must_be_unchanged(tx, &person).await.map_err(at_current)?;
            replace_password(tx, &name, hash, false).await
        })
        .await
    }
}

impl Tx {
    pub async fn person_update(&mut self, grant: Grant) -> Result<Account> {
        let person = grants::regrant(self, AccountKind::Person, grant).await?;
        keep_an_administrator(self, "The last administrator must stay one.").await.map(|()| person)
    }

    pub async fn person_remove(&mut self, Named { name }: Named) -> Result<Account> {
        let person = grants::revoke(self, AccountKind::Person, &name).await?;
        sessions::end_others(self, person.id).await?;
        keep_an_administrator(self, "The last administrator cannot be removed.")
            .await
            .map(|()| person)
    }
}

impl View {
    pub async fn people(&mut self) -> Result<Accounts> {
        Ok(Accounts { accounts: accounts::of_kind(self, AccountKind::Person).await? })
    }
}

async fn address_of(engine: &Engine, actor: &Actor) -> Result<String> {
    let mut view = engine.quick_snapshot(actor).await?;
    let address: Option<String> =
        view.optional_value("SELECT address FROM sessions WHERE id = ?", [actor.session]).await?;
    Ok(address.unwrap_or_else(|| sign_in::WORKSTATION.to_owned()))
}

/// Signs the person out of every browser, but for the one in which they changed it.
async fn replace_password(
    tx: &mut Tx,
    name: &str,
    hash: String,
    must_change: bool,
) -> Result<Account> {
    let person = accounts::named(tx, name, AccountKind::Person).await?;
    guesses::forget(tx, person.id).await?;
    sessions::end_others(tx, person.id).await?;
    let change = Change::of("must_change_password", person.must_change_password, must_change);
    events::record(tx, Action::PasswordChanged, Subject::named(&person.name), change, None);
    store_password(tx, person, hash, must_change).await
}

async fn store_password(
    tx: &mut Tx,
    person: Account,
    hash: String,
    must_change_password: bool,
) -> Result<Account> {
    let sql = "UPDATE accounts SET secret = ?, must_change_password = ? WHERE id = ?";
    tx.execute(sql, (hash, must_change_password, person.id)).await?;
    Ok(Account { must_change_password, ..person })
}

async fn keep_an_administrator(tx: &mut Tx, otherwise: &str) -> Result<()> {
    let sql = "SELECT 1 FROM accounts WHERE kind = 'person' AND role = 'admin' AND revoked IS NULL";
    tx.exists(sql, ()).await?.then_some(()).ok_or_else(|| Error::conflict(otherwise))
}
