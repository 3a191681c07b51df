//! Which definitions of a process are allowed.

use url::Url;

use crate::base::schema::Schema;
use crate::model::process::{Definition, Pair, ProcessRow, Target};
use crate::store::prelude::*;
use crate::store::tables::processes;

fn require(holds: bool, field: &str, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(field, message)) }
}

pub(super) async fn checked(
    tx: &mut Tx,
    mut new: Definition,
    stored: Option<&ProcessRow>,
) -> Result<Definition> {
    new.name = text::required("name", &new.name, limits::NAME_CHARS)?;
    text::at_most("description", &new.description, limits::DESCRIPTION_CHARS)?;
    match processes::named(tx, &new.name).await {
        Err(error) if error.code != Code::NotFound => return Err(error),
        Ok(other) if stored.is_none_or(|row| row.id != other.id) => {
            return Err(Error::conflict(format!(
                "There is already a process named \"{}\".",
                new.name
            ))
            .at("name"));
        }
        _ => {}
    }
    let timeout_fits = (1..=limits::LEASE_SECONDS).contains(&new.timeout_seconds);
    require(timeout_fits, "timeout_seconds", "The timeout must be from 1 second to 30 days.")?;
    require(
        (1..=limits::RETRIES + 1).contains(&new.max_attempts),
        "max_attempts",
        "Max attempts must be from 1 to 51.",
    )?;
    let is_changed = stored.is_none_or(|row| row.definition.parameters != new.parameters);
    if let Some(schema) = new.parameters.as_ref().filter(|_| is_changed) {
        let accepted =
            tx.settings().await?.check_schema(schema).and(Schema::must_have_rules(schema));
        accepted.map_err(|error| error.at("parameters"))?;
    }
    match &mut new.target {
        Target::Program { command, environment, .. } => {
            *command = text::required("command", command, limits::REASON_CHARS)?;
            let named = |pair: &Pair| !pair.name.is_empty() && !pair.name.contains(['=', '\0']);
            require(
                environment.iter().all(named),
                "environment",
                "Each variable needs a name, without \"=\".",
            )?;
        }
        Target::Url { url, headers } => {
            let id = stored.map(|row| row.id);
            let sql = "SELECT q.name FROM triggers t JOIN queues q ON q.id = t.queue_id
                       WHERE process_id = ? AND how ->> 'kind' = 'start_robots' AND q.deleted IS NULL";
            if let Some(queue) = tx.optional_value::<String>(sql, [id]).await? {
                let message =
                    format!("The queue \"{queue}\" starts it as a robot, so it must be a program.");
                return Err(Error::invalid("url", message));
            }
            check_url(url, headers, stored.map(|row| &row.definition.target))?
        }
    }
    match new.target.lacks() {
        Some(what) => Err(Error::invalid(
            "target",
            format!("Type again what the backup did not bring: {what}."),
        )),
        None => Ok(new),
    }
}

fn check_url(url: &mut String, headers: &mut [Pair], stored: Option<&Target>) -> Result<()> {
    let parsed = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let parsed = parsed
        .ok_or_else(|| Error::invalid("url", "The URL must start with http:// or https://."))?;
    let has_login = !parsed.username().is_empty() || parsed.password().is_some();
    require(
        !has_login,
        "url",
        "Put the user name and password in an Authorization header, where they stay secret.",
    )?;
    *url = parsed.to_string();
    // A secret is kept only for the server that it was given for.
    let kept = match stored {
        Some(Target::Url { url, headers })
            if Url::parse(url).is_ok_and(|old| old.origin() == parsed.origin()) =>
        {
            &headers[..]
        }
        _ => &[],
    };
    for header in headers {
        let is_token =
            |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let name = &header.name;
        require(
            !name.is_empty() && name.bytes().all(is_token),
            "headers",
            &format!("\"{name}\" is not a header's name."),
        )?;
        let before = kept.iter().find(|kept| kept.name.eq_ignore_ascii_case(name));
        header.value = header.value.take().or(before.and_then(|kept| kept.value.clone()));
        let usable = header.value.as_ref().is_some_and(|value| !value.contains(char::is_control));
        require(usable, "headers", &format!("Enter the value of {name}, on one line."))?;
    }
    Ok(())
}
