//! Handing a message to an SMTP server, only ever over TLS.

use lettre::message::Mailbox;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::transport::smtp::{self, AsyncSmtpTransport};
use lettre::{AsyncTransport, Message, Tokio1Executor};
use worktray_engine::{Email, Error, MailSecurity, Notification, Result};

pub(crate) fn check(email: &Email) -> Result<()> {
    mailbox("from", &email.from)?;
    for to in email.to.iter().filter(|to| !to.trim().is_empty()) {
        mailbox("to", to)?;
    }
    if email.authority.as_ref().is_some_and(|pem| !pem.trim().is_empty()) && tls(email).is_err() {
        let message =
            "That is not a certificate as text, which starts with -----BEGIN CERTIFICATE-----.";
        return Err(Error::invalid("authority", message));
    }
    Ok(())
}

pub(crate) async fn send(email: &Email, notification: &Notification) -> Result<(), String> {
    let message = message(email, notification).map_err(|error| error.message)?;
    let tls = tls(email).map_err(|error| explained(&error))?;
    let tls = match email.security {
        MailSecurity::Starttls => Tls::Required(tls),
        MailSecurity::Tls => Tls::Wrapper(tls),
    };
    // The builder is dangerous only without `tls`.
    let mut transport = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(host(email))
        .port(email.port())
        .tls(tls);
    if let (Some(name), Some(password)) = (&email.username, &email.password) {
        transport = transport.credentials(Credentials::new(name.clone(), password.expose().into()));
    }
    let transport: AsyncSmtpTransport<Tokio1Executor> = transport.build();
    transport.send(message).await.map(drop).map_err(|error| explained(&error))
}

/// An IPv6 address is stored in brackets.
fn host(email: &Email) -> &str {
    email.host.trim_matches(['[', ']'])
}

fn tls(email: &Email) -> Result<TlsParameters, smtp::Error> {
    let mut tls = TlsParameters::builder(host(email).trim().to_owned());
    if let Some(pem) = &email.authority {
        tls = tls.add_root_certificate(Certificate::from_pem(pem.as_bytes())?);
    }
    tls.build()
}

fn mailbox(field: &str, typed: &str) -> Result<Mailbox> {
    let address = typed.trim().parse().map_err(|_| {
        let start: String = typed.chars().take(80).collect();
        Error::invalid(field, format!("\"{start}\" is not an address such as ann@example.com."))
    })?;
    Ok(Mailbox::new((field == "from").then(|| "Worktray".into()), address))
}

fn message(email: &Email, notification: &Notification) -> Result<Message> {
    // Keeps out-of-office replies away.
    let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
    let mut message = Message::builder()
        .from(mailbox("from", &email.from)?)
        .subject(&notification.subject)
        .message_id(None)
        .raw_header(HeaderValue::new(automatic, "auto-generated".into()))
        .header(ContentType::TEXT_PLAIN);
    for to in &email.to {
        message = message.to(mailbox("to", to)?);
    }
    let text = format!("{}\n\n{}\n", notification.lines.join("\n"), notification.footer);
    message
        .body(text)
        .map_err(|error| Error::invalid("to", format!("Cannot write the email: {error}.")))
}

/// Without the server's own words, which may repeat what it was sent to sign in.
fn explained(error: &smtp::Error) -> String {
    if let Some(code) = error.status() {
        let why = match code.to_string().as_str() {
            "530" => "wants a user name and a password",
            "534" | "535" => "refused the user name or the password",
            "550" | "551" | "553" => "refused the sender or one of the recipients",
            _ if error.is_transient() => "cannot take the message now",
            _ => "refused the message",
        };
        return format!("The mail server {why} (code {code}).");
    }
    let cause = crate::cause(error);
    if error.is_response() {
        "The server's answer was missing or made no sense. Check the port and the encryption."
            .into()
    } else if cause.contains("STARTTLS") {
        "The mail server offers no encryption on this port, so nothing was sent to it.".into()
    } else if cause.contains("authentication mechanism") {
        "The mail server does not offer to sign in with a password.".into()
    } else if cause.contains("certificate") {
        format!(
            "The mail server's certificate is not trusted ({cause}). Check the server's name, \
             or give your company's own authority."
        )
    } else {
        format!("Could not talk to the mail server: {cause}. Check its name, port and encryption.")
    }
}
