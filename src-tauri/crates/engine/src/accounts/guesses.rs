//! Slowing down whoever guesses passwords.
//!
//! An address waits for its own guesses at a name. Where the person has not signed in before, it
//! also waits for its guesses at other names and for everybody's at this one. So nobody can lock a
//! person out of their own desk from another computer.

use sha2::{Digest, Sha256};

use crate::store::prelude::*;

const AT_ONE_NAME: Slowing = Slowing { from_guess: 3, longest_seconds: 900 };
const FROM_ALL_ADDRESSES: Slowing = Slowing { from_guess: 10, longest_seconds: 60 };
const AT_ALL_NAMES: Slowing = Slowing { from_guess: 10, longest_seconds: 60 };
/// The only one that holds up an address that has not guessed: a stranger can take new ones at will.
const UNDER_SIEGE: Slowing = Slowing { from_guess: 100, longest_seconds: 10 };
const REMEMBERED_SECONDS: i64 = 86_400;
const ROWS_KEPT: i64 = 10_000;

struct Slowing {
    from_guess: u32,
    longest_seconds: u32,
}

impl Slowing {
    /// The wait starts at 4 seconds, and each further guess doubles it.
    fn until(&self, guesses: u32, latest: Option<Timestamp>) -> Option<Timestamp> {
        let over = guesses.checked_sub(self.from_guess)?;
        Some(latest?.plus_seconds(2_u32.saturating_pow(over + 2).min(self.longest_seconds)))
    }
}

/// One address, trying one name.
#[derive(Clone)]
pub(super) struct Guesser {
    target: i64,
    pub address: String,
}

#[derive(sqlx::FromRow)]
struct Counted {
    own: u32,
    own_latest: Option<Timestamp>,
    at_name: u32,
    name_latest: Option<Timestamp>,
    from_address: u32,
    address_latest: Option<Timestamp>,
    is_known: bool,
}

impl Guesser {
    /// A name that nobody has may be a password in the wrong box, so only 16 bits of it are kept.
    pub fn new(account: Option<i64>, folded_name: &str, address: &str) -> Self {
        let digest = Sha256::digest(folded_name);
        let nobody = -1 - i64::from(u16::from_be_bytes([digest[0], digest[1]]));
        Self { target: account.unwrap_or(nobody), address: address.to_owned() }
    }

    /// Says whether the person has signed in from this address before.
    pub async fn must_have_waited(&self, view: &mut View) -> Result<bool> {
        let sql = "SELECT coalesce(sum(guesses) FILTER (WHERE target = ?1 AND address = ?2), 0) AS own,
                 max(at) FILTER (WHERE target = ?1 AND address = ?2) AS own_latest,
                 coalesce(sum(guesses) FILTER (WHERE target = ?1), 0) AS at_name,
                 max(at) FILTER (WHERE target = ?1) AS name_latest,
                 coalesce(sum(guesses) FILTER (WHERE address = ?2), 0) AS from_address,
                 max(at) FILTER (WHERE address = ?2) AS address_latest,
                 EXISTS (SELECT 1 FROM sign_in_guesses WHERE target = ?1 AND address = ?2 AND is_known) AS is_known
             FROM sign_in_guesses WHERE guesses > 0 AND at > ?3";
        let counted: Counted =
            view.row(sql, (self.target, &self.address, forgotten(view.now))).await?;
        let as_a_stranger = FROM_ALL_ADDRESSES
            .until(counted.at_name, counted.own_latest)
            .max(AT_ALL_NAMES.until(counted.from_address, counted.address_latest))
            .max(UNDER_SIEGE.until(counted.at_name, counted.name_latest));
        let until = AT_ONE_NAME
            .until(counted.own, counted.own_latest)
            .max(as_a_stranger.filter(|_| !counted.is_known));
        let Some(until) = until.filter(|until| *until > view.now) else {
            return Ok(counted.is_known);
        };
        let wait = match (until.0 - view.now.0 + 999) / 1_000 {
            1 => "a second".to_owned(),
            seconds @ ..=120 => format!("{seconds} seconds"),
            seconds => format!("{} minutes", (seconds + 59) / 60),
        };
        Err(Error::new(Code::TooLarge, format!("Too many wrong guesses. Try again in {wait}.")))
    }

    pub async fn was_wrong(&self, tx: &mut Tx) -> Result<()> {
        let sql = "INSERT INTO sign_in_guesses (target, address, guesses, at, is_known) VALUES (?1, ?2, 1, ?3, 0)
                   ON CONFLICT DO UPDATE SET guesses = iif(at > ?4, guesses, 0) + 1, at = ?3";
        tx.execute(sql, (self.target, &self.address, tx.now, forgotten(tx.now))).await?;
        let sql = "DELETE FROM sign_in_guesses
                   WHERE NOT is_known AND (at <= ? OR id <= (SELECT max(id) FROM sign_in_guesses) - ?)";
        tx.execute(sql, (forgotten(tx.now), ROWS_KEPT)).await
    }

    pub async fn was_right(&self, tx: &mut Tx) -> Result<()> {
        let sql = "INSERT INTO sign_in_guesses (target, address, guesses, at, is_known) VALUES (?, ?, 0, ?, 1)
                   ON CONFLICT DO UPDATE SET guesses = 0, is_known = 1";
        tx.execute(sql, (self.target, &self.address, tx.now)).await
    }
}

/// For a person with a new password.
pub(super) async fn forget(tx: &mut Tx, account: i64) -> Result<()> {
    let sql = "UPDATE sign_in_guesses SET guesses = 0 WHERE target = ?";
    tx.execute(sql, [account]).await
}

fn forgotten(now: Timestamp) -> Timestamp {
    now.plus_seconds(-REMEMBERED_SECONDS)
}
