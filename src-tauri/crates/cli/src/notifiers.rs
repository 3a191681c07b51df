//! `worktray notifier`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use worktray_api::{Operation, op};
use worktray_engine::{
    AlertKind, Email, Error, Json, MailSecurity, Notifier, NotifierTarget, Notifiers, Result,
    Secret, fold,
};

use crate::shell::{Shell, named, request};
use crate::table;

#[derive(Subcommand)]
pub enum Command {
    /// Add a webhook, or with --host an email notifier. The webhook's address or the password is
    /// asked for, or read from standard input
    Add {
        name: String,
        #[command(flatten)]
        what: What,
        #[command(flatten)]
        mail: Mail,
    },
    /// List notifiers, and how their sending goes
    List,
    /// Change a notifier. What is not given stays
    Edit {
        name: String,
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
        /// Ask for the webhook's address or the password anew
        #[arg(long)]
        ask_secret: bool,
        #[arg(long, conflicts_with = "queues")]
        all_queues: bool,
        #[arg(long, conflicts_with_all = ["kinds", "summary_only"])]
        all_kinds: bool,
        #[arg(long, conflicts_with = "summary")]
        no_summary: bool,
        #[command(flatten)]
        what: What,
        #[command(flatten)]
        mail: Mail,
    },
    /// Send a test, and say what became of it
    Test { name: String },
    /// Remove a notifier
    Remove { name: String },
}

#[derive(Args)]
pub struct What {
    /// Only this queue's alerts. Repeat for several
    #[arg(long = "queue", value_name = "QUEUE")]
    queues: Option<Vec<String>>,
    /// Only this kind of alert, such as late or backup-failed. Repeat for several
    #[arg(long = "kind", value_name = "KIND", value_parser = named::<AlertKind>)]
    kinds: Option<Vec<AlertKind>>,
    /// Send a summary at this time on working days
    #[arg(long, value_name = "HH:MM")]
    summary: Option<String>,
    /// Send the summary on other days too
    #[arg(long, requires = "summary")]
    every_day: bool,
    /// Send no alerts
    #[arg(long, conflicts_with = "kinds")]
    summary_only: bool,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Email")]
pub struct Mail {
    /// The SMTP server
    #[arg(long)]
    host: Option<String>,
    /// Without it, 587 for starttls and 465 for tls
    #[arg(long)]
    port: Option<u16>,
    /// starttls, which is the default, or tls
    #[arg(long, value_parser = named::<MailSecurity>)]
    security: Option<MailSecurity>,
    #[arg(long)]
    username: Option<String>,
    #[arg(long, value_name = "ADDRESS")]
    from: Option<String>,
    /// Repeat for several
    #[arg(long, value_name = "ADDRESS")]
    to: Option<Vec<String>>,
    /// The PEM certificate of a company's own authority, to trust
    #[arg(long, value_name = "FILE")]
    authority: Option<PathBuf>,
}

impl Command {
    pub async fn run(self, shell: &Shell) -> Result<()> {
        let (reply, done) = match self {
            Self::List => {
                return shell.run(op::notifier_list, Json::default(), list).await;
            }
            Self::Test { name } => {
                return shell
                    .run(op::notifier_test, request! { name: name }, |it| it.message.clone())
                    .await;
            }
            Self::Remove { name } => {
                (shell.send(op::notifier_remove, request! { name: name }).await?, "Removed")
            }
            Self::Add { name, what, mail } => {
                shell.local(op::notifier_add::NAME)?;
                let mut request = what.request(name);
                request["target"] = json!(mail.over(NotifierTarget::Webhook { url: None }, true)?);
                (shell.send(op::notifier_add, Json::of(&request)).await?, "Added")
            }
            Self::Edit {
                name,
                rename,
                ask_secret,
                all_queues,
                all_kinds,
                no_summary,
                what,
                mail,
            } => {
                let all = shell.send(op::notifier_list, Json::default()).await?.decode()?;
                let before =
                    all.notifiers.into_iter().find(|it| fold(&it.name) == fold(name.trim()));
                let mut request = what.request(name);
                request["new_name"] = json!(rename);
                if let Some(before) = before.filter(|_| ask_secret || mail != Mail::default()) {
                    request["target"] = json!(mail.over(before.target, ask_secret)?);
                }
                let cleared =
                    [("queues", all_queues), ("kinds", all_kinds), ("summary", no_summary)];
                for (field, _) in cleared.into_iter().filter(|(_, is_cleared)| *is_cleared) {
                    request[field] = Value::Null;
                }
                (shell.send(op::notifier_update, Json::of(&request)).await?, "Saved")
            }
        };
        shell.show(&reply, |notifier: &Notifier| format!("{done} \"{}\".", notifier.name)).map(drop)
    }
}

impl What {
    fn request(self, name: String) -> Value {
        let kinds = self.kinds.or(self.summary_only.then(Vec::new));
        let summary =
            self.summary.map(|at| json!({"at": at, "working_days_only": !self.every_day}));
        json!(request! { name: name, queues: self.queues, kinds: kinds, summary: summary })
    }
}

impl Mail {
    /// The target, changed by the options that were given.
    fn over(self, before: NotifierTarget, asks: bool) -> Result<NotifierTarget> {
        let before = match before {
            NotifierTarget::Email(before) => before,
            NotifierTarget::Webhook { .. } if self != Self::default() => Email::default(),
            NotifierTarget::Webhook { .. } => {
                return Ok(NotifierTarget::Webhook { url: Some(secret("The webhook's address")?) });
            }
        };
        let authority = self.authority.map(|file| {
            std::fs::read_to_string(&file).map_err(|error| {
                Error::invalid("authority", format!("Cannot read {}: {error}.", file.display()))
            })
        });
        let username = self.username.or(before.username);
        Ok(NotifierTarget::Email(Email {
            host: self.host.unwrap_or(before.host),
            port: self.port.or(before.port),
            security: self.security.unwrap_or(before.security),
            from: self.from.unwrap_or(before.from),
            to: self.to.unwrap_or(before.to),
            authority: authority.transpose()?.or(before.authority),
            password: (asks && username.is_some()).then(|| secret("Password")).transpose()?,
            username,
        }))
    }
}

/// Never an argument, which other users of the computer could see.
fn secret(prompt: &str) -> Result<Secret> {
    let terminal = console::Term::stderr();
    let typed = if std::io::stdin().is_terminal() {
        terminal.write_str(&format!("{prompt}: ")).and_then(|()| terminal.read_secure_line())
    } else {
        std::io::stdin().lines().next().unwrap_or(Ok(String::new()))
    };
    let unreadable = |error| Error::invalid("target", format!("Cannot read the secret: {error}."));
    typed.map(Secret::new).map_err(unreadable)
}

fn list(list: &Notifiers) -> String {
    let or_all = |names: Option<Vec<String>>| match names {
        None => "all".into(),
        Some(names) if names.is_empty() => "none".into(),
        Some(names) => names.join(", "),
    };
    let spelled = |kind: &AlertKind| Json::of(kind).plain().replace('_', "-");
    let rows = list.notifiers.iter().map(|notifier| {
        [
            notifier.name.clone(),
            match &notifier.target {
                NotifierTarget::Webhook { .. } => "a webhook".into(),
                NotifierTarget::Email(email) => email.to.join(", "),
            },
            or_all(notifier.queues.clone()),
            or_all(notifier.kinds.as_ref().map(|kinds| kinds.iter().map(spelled).collect())),
            notifier.summary.map(|summary| summary.at.to_string()).unwrap_or_default(),
            table::time(notifier.last_sent),
        ]
    });
    let table = table::of(["Name", "Sends to", "Queues", "Kinds", "Summary", "Last sent"], rows);
    list.notifiers.iter().fold(table, |text, Notifier { name, failure, .. }| match failure {
        Some(failure) => format!("{text}\n\"{name}\" is failing. {}", failure.why),
        None => text,
    })
}
