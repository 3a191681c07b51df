//! Judging, hashing and verifying passwords, away from the threads that answer robots.

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use tokio::sync::{Semaphore, SemaphorePermit};
use zxcvbn::Score;

use crate::store::prelude::*;

const LEAST_CHARS: usize = 8;
const MOST_CHARS: usize = 1_000;

/// A hash takes a whole core and 19 MB, so there is one at a time.
static HASHING: Semaphore = Semaphore::const_new(1);
/// For strangers who wait for their turn.
static LINE: Semaphore = Semaphore::const_new(64);

/// The right to hash.
pub(super) struct Turn {
    _permit: SemaphorePermit<'static>,
}

impl Turn {
    pub async fn wait() -> Result<Self> {
        Ok(Self { _permit: HASHING.acquire().await.map_err(Error::storage)? })
    }

    /// The same for strangers, of whom only so many may wait.
    pub async fn wait_in_line() -> Result<Self> {
        let busy = |_| Error::new(Code::TooLarge, "Many are signing in. Try again in a moment.");
        let _place = LINE.try_acquire().map_err(busy)?;
        Self::wait().await
    }

    /// Takes as long without a hash, so that time does not tell which names exist.
    pub async fn verify(&self, password: String, hash: Option<String>) -> Result<bool> {
        let verify = move || match hash {
            Some(hash) => PasswordHash::new(&hash).is_ok_and(|hash| {
                Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()
            }),
            None => {
                drop(salted_hash(&password));
                false
            }
        };
        tokio::task::spawn_blocking(verify).await.map_err(Error::storage)
    }
}

/// The hash of a person's new password, unless that is easy to guess.
pub(super) async fn accept(name: &str, password: String) -> Result<String> {
    let (name, _turn) = (name.to_owned(), Turn::wait().await?);
    let hash = move || must_be_strong(&name, &password).and_then(|()| salted_hash(&password));
    tokio::task::spawn_blocking(hash).await.map_err(Error::storage)?
}

fn must_be_strong(name: &str, password: &str) -> Result<()> {
    let refuse = |why: String| Err(Error::invalid("password", why));
    match password.chars().count() {
        ..LEAST_CHARS => {
            return refuse(format!("A password needs at least {LEAST_CHARS} characters."));
        }
        LEAST_CHARS..=MOST_CHARS => {}
        _ => return refuse(format!("A password can have at most {MOST_CHARS} characters.")),
    }
    let mut obvious = vec!["worktray", name];
    obvious.extend(name.split(|c: char| !c.is_alphanumeric()));
    let estimate = zxcvbn::zxcvbn(password, &obvious);
    if estimate.score() >= Score::Three {
        return Ok(());
    }
    let warning = estimate.feedback().and_then(|feedback| feedback.warning());
    let why = warning.map_or_else(String::new, |warning| format!("{warning} "));
    refuse(format!(
        "That password is too easy to guess. {why}Three or four unrelated words make a good one."
    ))
}

/// Argon2id with the library's defaults.
fn salted_hash(password: &str) -> Result<String> {
    let salt = SaltString::encode_b64(&rand::random::<[u8; 16]>()).map_err(Error::storage)?;
    let hash = Argon2::default().hash_password(password.as_bytes(), &salt);
    hash.map(|hash| hash.to_string()).map_err(Error::storage)
}
