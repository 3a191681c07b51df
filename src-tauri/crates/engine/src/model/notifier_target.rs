//! Where a notifier sends, and the care of its secret.

use std::fmt;

use serde::{Deserializer, de};
use url::{Host, Url};

use crate::base::prelude::*;

const MOST_RECIPIENTS: usize = 20;
const NAME_CHARS: usize = 254;
const SECRET_CHARS: usize = 4_000;
const AUTHORITY_CHARS: usize = 50_000;

/// A text that is stored, and never shown again.
#[derive(Clone, PartialEq, Serialize, TS, JsonSchema)]
#[serde(transparent)]
#[ts(type = "string")]
pub struct Secret(String);

impl Secret {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(secret)")
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The usual error would quote the value.
        String::deserialize(deserializer)
            .map(Self)
            .map_err(|_| de::Error::custom("its secret must be text"))
    }
}

/// A secret is null in every reply. Left out of a change, it stays, unless the server changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum NotifierTarget {
    Webhook { url: Option<Secret> },
    Email(Email),
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Email {
    /// The SMTP server.
    pub host: String,
    /// Left out, 587 for STARTTLS and 465 for TLS.
    pub port: Option<u16>,
    #[serde(default)]
    pub security: MailSecurity,
    /// Left out for a server that needs no sign-in.
    pub username: Option<String>,
    pub password: Option<Secret>,
    pub from: String,
    pub to: Vec<String>,
    /// The certificate of a company's own authority, as PEM, to trust beside the system's.
    pub authority: Option<String>,
}

/// Either way, nothing is sent until the connection is encrypted and the server has proved its name.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MailSecurity {
    #[default]
    Starttls,
    /// Encrypted from the first byte.
    Tls,
}

impl NotifierTarget {
    pub(crate) fn secret(&self) -> Option<&Secret> {
        match self {
            Self::Webhook { url } => url.as_ref(),
            Self::Email(email) => email.password.as_ref(),
        }
    }

    pub(crate) fn without_secret(&self) -> Self {
        match self {
            Self::Webhook { .. } => Self::Webhook { url: None },
            Self::Email(email) => Self::Email(Email { password: None, ..email.clone() }),
        }
    }

    /// What must be typed again, in words, because it stayed sealed in a backup.
    pub fn lacks(&self) -> Option<&'static str> {
        match self {
            Self::Webhook { url: None } => Some("its address"),
            Self::Email(Email { username: Some(_), password: None, .. }) => Some("its password"),
            _ => None,
        }
    }

    /// As it will be stored, with the secret from `before` if that may stay.
    pub(crate) fn checked(self, before: Option<&Self>) -> Result<Self> {
        match (self, before) {
            (Self::Webhook { url: None }, Some(same @ Self::Webhook { url: Some(_) })) => {
                Ok(same.clone())
            }
            (Self::Webhook { url }, _) => {
                checked_url(url.as_ref().map_or("", Secret::expose).trim())
                    .map(|url| Self::Webhook { url: Some(url) })
            }
            (Self::Email(email), Some(Self::Email(before))) => {
                email.checked(Some(before)).map(Self::Email)
            }
            (Self::Email(email), _) => email.checked(None).map(Self::Email),
        }
    }
}

fn checked_url(typed: &str) -> Result<Secret> {
    let refused = |message| Err(Error::invalid("url", message));
    text::at_most("url", typed, SECRET_CHARS)?;
    match Url::parse(typed) {
        Ok(url) if url.scheme() == "http" && url.password().is_some() => {
            refused("An address with a password in it must start with https://.")
        }
        Ok(url) if ["http", "https"].contains(&url.scheme()) => Ok(Secret(url.into())),
        _ => refused("Enter the webhook's whole address, which starts with https://."),
    }
}

impl Email {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(match self.security {
            MailSecurity::Starttls => 587,
            MailSecurity::Tls => 465,
        })
    }

    /// Who is given the password.
    fn sign_in(&self) -> (&str, u16, &Option<String>, &Option<String>) {
        (&self.host, self.port(), &self.username, &self.authority)
    }

    fn checked(mut self, before: Option<&Self>) -> Result<Self> {
        let filled = |text: Option<String>| {
            text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        text::at_most("host", &self.host, NAME_CHARS)?;
        self.host = match Host::parse(self.host.trim()) {
            Ok(host) => host.to_string(),
            Err(_) => {
                let message = "Enter only the mail server's name, such as smtp.example.com.";
                return Err(Error::invalid("host", message));
            }
        };
        if self.port() == 0 {
            return Err(Error::invalid("port", "The port must be a number from 1 to 65535."));
        }
        self.port = Some(self.port());
        self.from = self.from.trim().to_owned();
        self.to = self.to.into_iter().filter_map(|to| filled(Some(to))).collect();
        if !(1..=MOST_RECIPIENTS).contains(&self.to.len()) {
            let message = format!("Enter from 1 to {MOST_RECIPIENTS} addresses to send to.");
            return Err(Error::invalid("to", message));
        }
        (self.username, self.authority) = (filled(self.username), filled(self.authority));
        text::at_most("username", self.username.as_deref().unwrap_or_default(), NAME_CHARS)?;
        let authority = self.authority.as_deref().unwrap_or_default();
        text::at_most("authority", authority, AUTHORITY_CHARS)?;
        if authority.contains("PRIVATE KEY") {
            let message = "That holds a private key. Give only the certificate.";
            return Err(Error::invalid("authority", message));
        }
        self.password = self.checked_password(before)?;
        Ok(self)
    }

    fn checked_password(&self, before: Option<&Self>) -> Result<Option<Secret>> {
        let typed = self.password.as_ref().filter(|password| !password.0.is_empty());
        let before = before.filter(|before| before.password.is_some());
        match (&self.username, typed, before) {
            (None, None, _) => Ok(None),
            (None, Some(_), _) => Err(Error::invalid("username", "A password needs a user name.")),
            (_, Some(typed), _) => {
                text::at_most("password", &typed.0, SECRET_CHARS).map(|()| Some(typed.clone()))
            }
            (_, None, Some(before)) if before.sign_in() == self.sign_in() => {
                Ok(before.password.clone())
            }
            (_, None, Some(_)) => Err(Error::invalid(
                "password",
                "Type the password again, since the server or the user name has changed.",
            )),
            (_, None, None) => Err(Error::invalid("password", "A password is required.")),
        }
    }
}
