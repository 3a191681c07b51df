//! Hiding a process's secrets from logs and reasons, which everyone who sees its items can read.

use reqwest::Url;
use worktray_engine::{Pair, Target};

use crate::{Outcome, Ran};

const MASK: &str = "(secret)";
/// How a word ends in the name of a header, variable, option or parameter that holds a secret.
const SECRET_SUFFIXES: [&str; 17] = [
    "auth",
    "authorization",
    "bearer",
    "cookie",
    "credential",
    "credentials",
    "key",
    "pass",
    "passphrase",
    "passwd",
    "password",
    "pwd",
    "secret",
    "session",
    "sig",
    "signature",
    "token",
];
const SHORTEST: usize = 4;
/// A shorter secret is hidden only where it stands alone, and not inside a longer word or number.
const MIN_SUBSTRING_LENGTH: usize = 8;
/// From this length, a mix of letters and digits is taken for a token under any name.
const TOKEN_LENGTH: usize = 12;

#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(target: &Target) -> Self {
        let mut secrets = Self::default();
        match target {
            Target::Program { arguments, environment, .. } => {
                for (option, value) in arguments.iter().zip(arguments.iter().skip(1)) {
                    if option.starts_with(['-', '/']) && !option.contains(['=', ':', '.']) {
                        secrets.note_if_secret_name(option, value);
                    }
                }
                arguments.iter().for_each(|argument| secrets.note_within(argument));
                secrets.note_pairs(environment);
            }
            Target::Url { url, headers } => {
                secrets.note_url(url);
                secrets.note_pairs(headers);
            }
        }
        secrets
    }

    pub fn and(mut self, secret: &str) -> Self {
        self.note(secret);
        self
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| hide(&text, secret))
    }

    /// Output is never touched.
    pub fn hide_in(&self, Ran { mut outcome, log }: Ran) -> Ran {
        if let Outcome::Failure { reason, .. } = &mut outcome {
            *reason = self.hide(reason);
        }
        Ran { outcome, log: self.hide(&log) }
    }

    /// Longest first, so that a secret that holds another is hidden whole.
    fn note(&mut self, secret: &str) {
        if secret.len() >= SHORTEST && !self.0.iter().any(|known| known == secret) {
            let place = self.0.partition_point(|known| known.len() > secret.len());
            self.0.insert(place, secret.to_owned());
        }
    }

    fn note_if_secret_name(&mut self, name: &str, value: &str) {
        let name = name.to_lowercase();
        let mut words = name.split(|letter: char| !letter.is_alphabetic());
        let names_secret = words.any(|word| SECRET_SUFFIXES.iter().any(|end| word.ends_with(end)));
        if names_secret && !value.starts_with("--") {
            self.note(value);
            // It may be echoed without the "Bearer" or the "id=" in front.
            self.note(value.rsplit([' ', '=']).next().unwrap_or_default());
        }
    }

    fn note_pairs(&mut self, pairs: &[Pair]) {
        for Pair { name, value } in pairs {
            let value = value.as_deref().unwrap_or_default();
            self.note_if_secret_name(name, value);
            self.note_within(value);
        }
    }

    /// Looks into a command line, a connection string or a query.
    fn note_within(&mut self, text: &str) {
        let mut previous = "";
        for word in text.split([' ', '\n', ';', '&', '"', '\'']).filter(|word| !word.is_empty()) {
            if previous.starts_with('-') && !previous.contains('=') || previous == "Bearer" {
                self.note_if_secret_name(previous, word);
            }
            let (name, value) = word.split_once(['=', ':']).unwrap_or(("", word));
            self.note_if_secret_name(name, value);
            if looks_like_a_token(value) {
                self.note(value);
            }
            if let Some(url) =
                [word, value].iter().find_map(|it| Url::parse(it).ok().filter(Url::has_host))
            {
                self.note(url.password().unwrap_or_default());
                self.note_url_parts(&url);
            }
            previous = word;
        }
    }

    /// A server's error page, or a refused certificate, may quote any part of it.
    fn note_url(&mut self, text: &str) {
        let Ok(url) = Url::parse(text) else { return };
        for part in [Some(text), url.host_str(), Some(url.path()), url.query()] {
            self.note(part.unwrap_or_default());
        }
        self.note_url_parts(&url);
    }

    fn note_url_parts(&mut self, url: &Url) {
        url.path().split('/').filter(|part| looks_like_a_token(part)).for_each(|it| self.note(it));
        for (name, value) in url.query_pairs() {
            self.note_if_secret_name(&name, &value);
            if looks_like_a_token(&value) {
                self.note(&value);
            }
        }
    }
}

fn looks_like_a_token(value: &str) -> bool {
    value.len() >= TOKEN_LENGTH
        && value.contains(|letter: char| letter.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && !value.contains(['/', '\\', ' '])
}

fn hide(text: &str, secret: &str) -> String {
    let (mut shown, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let is_part = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if secret.len() >= MIN_SUBSTRING_LENGTH || !is_part {
            shown.extend([&text[done..start], MASK]);
            done = end;
        }
    }
    shown + &text[done..]
}
