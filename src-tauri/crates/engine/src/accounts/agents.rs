//! Agents: the accounts of programs.

use crate::accounts::grants::{self, Accounts, Grant, Named};
use crate::model::account::{self, Account, AccountKind};
use crate::store::prelude::*;
use crate::store::tables::{accounts, installation};

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct NewAgent {
    pub agent: Account,
    /// Shown this once. Only its hash is stored.
    pub token: String,
}

impl View {
    pub async fn agents(&mut self) -> Result<Accounts> {
        Ok(Accounts { accounts: accounts::of_kind(self, AccountKind::Agent).await? })
    }
}

impl Tx {
    pub async fn agent_create(&mut self, grant: Grant) -> Result<NewAgent> {
        let first = accounts::of_kind(self, AccountKind::Agent).await?.is_empty();
        let (token, hash) = account::new_token();
        let agent = grants::create(self, AccountKind::Agent, grant, hash).await?;
        if first {
            installation::turn_api_on(self).await?;
        }
        Ok(NewAgent { agent, token })
    }

    pub async fn agent_update(&mut self, grant: Grant) -> Result<Account> {
        grants::regrant(self, AccountKind::Agent, grant).await
    }

    pub async fn agent_revoke(&mut self, Named { name }: Named) -> Result<Account> {
        grants::revoke(self, AccountKind::Agent, &name).await
    }
}
