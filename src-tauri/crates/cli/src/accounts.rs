//! `worktray agent` and `worktray person`.

use clap::{Args, Subcommand};
use worktray_api::op;
use worktray_engine::{Account, Accounts, Json, Result, Role, Session, Sessions};

use crate::shell::{Shell, named, read_secret, request};
use crate::table;

#[derive(Args)]
pub struct Grant {
    name: String,
    /// viewer, worker, editor, manager or admin
    #[arg(long, value_parser = named::<Role>)]
    role: Role,
    /// Limit it to this queue. Repeat for several
    #[arg(long = "queue", value_name = "QUEUE")]
    queues: Option<Vec<String>>,
}

#[derive(Subcommand)]
pub enum AgentCommand {
    /// Create an agent and print its token, which is shown only this once
    Add(Grant),
    /// List agents
    List,
    /// Change an agent's role and queues
    Edit(Grant),
    /// Make an agent's token stop working
    Revoke { name: String },
}

#[derive(Subcommand)]
pub enum PersonCommand {
    /// Add a person. The password is asked for, or read from standard input
    Add {
        #[command(flatten)]
        grant: Grant,
        /// Have them replace the password when they first sign in
        #[arg(long)]
        must_change: bool,
    },
    /// List people
    List,
    /// Change a person's role and queues
    Edit(Grant),
    /// Set a person's password, such as an administrator's forgotten one
    Password {
        name: String,
        /// Have them replace it when they next sign in
        #[arg(long)]
        must_change: bool,
    },
    /// Remove a person
    Remove { name: String },
    /// List the browsers in which people are signed in
    Sessions,
    /// Sign a person out of one browser
    EndSession {
        /// As `person sessions` lists it
        id: i64,
    },
}

impl PersonCommand {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        match self {
            Self::Add { grant: Grant { name, role, queues }, must_change } => {
                let request = request! { name: name, role: role, queues: queues, password: read_secret("Password", "password")?, must_change: must_change };
                shell.run(op::person_add, request, done("Added")).await
            }
            Self::List => shell.run(op::person_list, Json::default(), list).await,
            Self::Edit(grant) => shell.run(op::person_update, grant.request(), done("Saved")).await,
            Self::Password { name, must_change } => {
                let request = request! { name: name, password: read_secret("Password", "password")?, must_change: must_change };
                shell.run(op::person_set_password, request, done("Set the password of")).await
            }
            Self::Remove { name } => {
                shell.run(op::person_remove, request! { name: name }, done("Removed")).await
            }
            Self::Sessions => shell.run(op::session_list, Json::default(), sessions).await,
            Self::EndSession { id } => {
                let render =
                    |it: &Session| format!("Signed \"{}\" out at {}.", it.name, it.address);
                shell.run(op::session_end, request! { id: id }, render).await
            }
        }
    }
}

impl Grant {
    fn request(self) -> Json {
        request! { name: self.name, role: self.role, queues: self.queues }
    }
}

impl AgentCommand {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        match self {
            Self::Add(grant) => {
                shell.run(op::agent_create, grant.request(), |new| new.token.clone()).await
            }
            Self::List => shell.run(op::agent_list, Json::default(), list).await,
            Self::Edit(grant) => shell.run(op::agent_update, grant.request(), done("Saved")).await,
            Self::Revoke { name } => {
                shell.run(op::agent_revoke, request! { name: name }, revoked).await
            }
        }
    }
}

fn revoked(Account { name, processes, .. }: &Account) -> String {
    processes.iter().fold(format!("Revoked \"{name}\"."), |text, process| {
        format!("{text} The process \"{process}\" ran as it, and waits for another agent.")
    })
}

fn done(verb: &str) -> impl Fn(&Account) -> String {
    move |account| format!("{verb} \"{}\".", account.name)
}

fn list(list: &Accounts) -> String {
    table::of(
        ["Name", "Role", "Queues", "Last seen", "Revoked"],
        list.accounts.iter().map(|account| {
            [
                account.name.clone(),
                account.role.name().into(),
                account.queues.as_ref().map_or("all".into(), |queues| queues.join(", ")),
                table::time(account.last_seen),
                table::time(account.revoked),
            ]
        }),
    )
}

fn sessions(list: &Sessions) -> String {
    table::of(
        ["Id", "Name", "Address", "Signed in", "Last used"],
        list.sessions.iter().map(|session| {
            [
                session.id.to_string(),
                session.name.clone(),
                session.address.clone(),
                table::time(session.started),
                table::time(session.last_used),
            ]
        }),
    )
}
