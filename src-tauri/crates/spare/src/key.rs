//! The one secret of a spare. Every file is in the `age` format.

use std::io::{self, Read, Write};
use std::sync::Arc;

use age::pq::{Identity, Recipient};
use age::secrecy::ExposeSecret;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

#[derive(Clone)]
pub struct Key(Arc<Forms>);

struct Forms {
    identity: Identity,
    recipient: Recipient,
    text: String,
}

impl Key {
    pub fn generate() -> Self {
        Self::of(Identity::generate())
    }

    fn of(identity: Identity) -> Self {
        let text = identity.to_string().expose_secret().to_owned();
        Self(Arc::new(Forms { recipient: identity.to_public(), text, identity }))
    }

    /// As typed from paper: case and white space do not matter. A checksum catches slips.
    pub fn parse(typed: &str) -> Option<Self> {
        typed.split_whitespace().collect::<String>().to_uppercase().parse().ok().map(Self::of)
    }

    pub fn text(&self) -> String {
        self.0.text.clone()
    }

    pub(crate) fn encrypt(&self, parts: &[&[u8]], into: impl Write) -> io::Result<()> {
        let encryptor = age::Encryptor::with_recipients([&self.0.recipient as _].into_iter());
        let mut plain = encryptor.map_err(io::Error::other)?.wrap_output(into)?;
        parts.iter().try_for_each(|part| plain.write_all(part))?;
        plain.finish()?.flush()
    }

    pub(crate) fn decrypt<R: Read>(&self, sealed: R) -> Result<impl Read + use<R>> {
        let opened = age::Decryptor::new_buffered(io::BufReader::new(sealed))
            .and_then(|decryptor| decryptor.decrypt([&self.0.identity as _].into_iter()));
        opened.map_err(|error| match error {
            age::DecryptError::NoMatchingKeys => Error::WrongKey,
            age::DecryptError::Io(error) => error.into(),
            error => io::Error::new(io::ErrorKind::InvalidData, error).into(),
        })
    }

    /// A file's own name is the hash of its content, which would tell whether the spare has a known file.
    pub(crate) fn disguise(&self, name: &str) -> String {
        format!("{:x}", Sha256::digest(self.text() + name))[..40].to_owned()
    }
}
