//! Posting a message in a form that Slack, Teams and a plain receiver all read.

use std::net::IpAddr;

use chrono::{DateTime, Utc};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, Response, Url};
use serde_json::{Value, json};
use worktray_engine::{Notification, Undelivered};

/// Slack advises 4,000 characters at most, and Teams refuses a body of over 28 KB.
const MOST_BYTES: usize = 3_500;

pub(crate) async fn post(url: &str, notification: &Notification) -> Result<(), Undelivered> {
    let url = Url::parse(url).map_err(|error| format!("The address is not valid: {error}."))?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let body = body(&host, &notification.lines, &notification.footer, notification.link.as_deref());
    let exchange = async {
        let client = Client::builder().redirect(Policy::none());
        // A proxy would reach its own computer in place of this one.
        let client = if is_this_computer(&host) { client.no_proxy() } else { client }.build()?;
        client
            .post(url)
            .header(CONTENT_TYPE, "application/json")
            .body(body.to_string())
            .send()
            .await
    };
    let response = exchange.await.map_err(|error| {
        let what = if error.is_connect() { "Could not connect" } else { "No answer came" };
        // The host is part of the secret.
        format!("{what}: {}.", crate::cause(&error.without_url()).replace(&host, "the server"))
    })?;
    let status = response.status();
    let advice = match status.as_u16() {
        200..=299 => return Ok(()),
        300..=399 => " Redirects are not followed: enter the new address.",
        401 | 403 | 404 | 410 => {
            " Check that the webhook still exists, and enter its address again."
        }
        _ => "",
    };
    // Its body is not read, since it may repeat the address.
    let why = format!("The server answered {status}.{advice}");
    Err(Undelivered { why, retry_after_seconds: retry_after(&response) })
}

fn is_this_computer(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

fn retry_after(response: &Response) -> Option<u32> {
    let asked = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || Some(DateTime::parse_from_rfc2822(asked).ok()?.to_utc() - Utc::now());
    let seconds = asked.parse().ok().or_else(|| Some(until()?.num_seconds() + 1))?;
    Some(i64::clamp(seconds, 0, u32::MAX.into()) as u32)
}

/// Slack and plain receivers read `text`. Teams reads only the Adaptive Card.
fn body(host: &str, lines: &[String], footer: &str, link: Option<&str>) -> Value {
    let lines = shortened(lines);
    let text = lines.iter().map(String::as_str).chain([footer]).collect::<Vec<_>>().join("\n");
    let mut body =
        json!({"text": escaped_for_slack(&text), "mrkdwn": false, "unfurl_links": false});
    // Slack has attachments of another kind, and does not say what it does with a card.
    if host == "hooks.slack.com" {
        return body;
    }
    // Unlike a TextBlock, a TextRun is not read as Markdown.
    let paragraph = |text: &str| json!({"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text}]});
    let last = link.is_none().then_some(footer);
    let open =
        link.map(|url| json!({"type": "Action.OpenUrl", "title": "Open Worktray", "url": url}));
    body["type"] = "message".into();
    body["attachments"] = json!([{
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": null,
        "content": {
            "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
            "type": "AdaptiveCard",
            "version": "1.2",
            "body": lines.iter().map(String::as_str).chain(last).map(paragraph).collect::<Vec<_>>(),
            "actions": Vec::from_iter(open),
        },
    }]);
    body
}

/// The lines that fit. A space disarms a Markdown link, and a card's {{DATE()}}.
fn shortened(lines: &[String]) -> Vec<String> {
    let mut bytes = 0;
    let fitting = lines.iter().take_while(|line| {
        bytes += escaped_for_slack(line).len() + 1;
        bytes <= MOST_BYTES
    });
    let mut kept: Vec<_> =
        fitting.map(|line| line.replace("](", "] (").replace('{', "{ ")).collect();
    if kept.len() < lines.len() {
        kept.push(format!("And {} more.", lines.len() - kept.len()));
    }
    kept
}

/// Slack's mentions and links are all written between < and >.
fn escaped_for_slack(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_is_cut_to_what_slack_and_teams_take_and_says_so() {
        let lines = vec!["Q has 1 late item (since 1 Jan 09:00).".to_owned(); 1_000];
        let link = "https://desk.example/#/alerts";
        let both = body("receiver.example", &lines, link, Some(link));
        let text = both["text"].as_str().unwrap();
        assert!(text.len() < 4_000 && both.to_string().len() < 20_000);
        assert!(text.ends_with(&format!("And {} more.\n{link}", 1_002 - text.lines().count())));
        assert_eq!(both["attachments"][0]["content"]["actions"][0]["url"], link);
        let slack = body("hooks.slack.com", &lines, link, Some(link));
        assert_eq!((slack["text"].as_str(), slack.get("attachments")), (Some(text), None));
    }
}
