//! UiPath Orchestrator's queue API: a translation onto the list of operations, with no rule of its own.

mod in_memory;
mod in_store;
mod items;
mod logic;
mod parse;
mod query;
mod queues;
mod shapes;
mod transactions;

use std::sync::{Arc, LazyLock};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use regex::Regex;
use worktray_api::{Call, Nothing, op};
use worktray_engine::{Code, Error, Json};

use crate::guard::{BodyText, detached};
use crate::{Shared, v1};
use query::{Query, Row};
use shapes::{Body, row};

/// These clients send no heartbeat.
const LEAST_LEASE_SECONDS: u32 = 86_400;

/// After any prefix: an entity set, its key, and a function or action with its argument.
static ODATA: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) /odata/+ (?<set>\w+) (?: \( '? (?<key>[^()']*) '? \) )?
        (?: /+ (?: UiPathODataSvc\. | UiPath\.Server\.Configuration\.OData\. )? (?<name>\w+)
            (?: \( (?: \w+ = '? (?<argument>[^()']*) '? )? \) )? )? /* $";
    Regex::new(pattern).expect("the pattern is valid")
});

static SIGN_IN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)/(?:(?<form>identity_?/+connect/+token)|api/+Account/+Authenticate)/*$")
        .expect("the pattern is valid")
});

pub struct Refusal {
    status: StatusCode,
    code: u32,
    message: String,
}

fn invalid(message: impl Into<String>) -> Refusal {
    Refusal { status: StatusCode::BAD_REQUEST, code: 1000, message: message.into() }
}

fn not_found(message: String) -> Refusal {
    Error::not_found(message).into()
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = v1::status_of(&error);
        let (status, code, message) = match (error.code, error.field.as_deref()) {
            // Scripts compare this message.
            (Code::DuplicateReference, _) => {
                (status, 1016, "Error creating Transaction. Duplicate Reference.".into())
            }
            (Code::Conflict, Some("name")) => (status, 1001, error.message),
            (Code::NotFound, _) => (status, 1002, error.message),
            (Code::Invalid | Code::SchemaViolation, _) => {
                (StatusCode::BAD_REQUEST, 1000, error.message)
            }
            _ => (status, 0, error.message),
        };
        Self { status, code, message }
    }
}

enum Answer {
    Ok(Json),
    Created(Json),
    NoContent,
}

type ODataResult = Result<Answer, Refusal>;

/// One request to an endpoint under `/odata/`.
struct ODataRequest {
    call: Call,
    query: Query,
    body: Body,
    /// The entity's key, or the function's argument.
    key: String,
}

impl ODataRequest {
    fn id(&self) -> Result<i64, Refusal> {
        self.key.trim().parse().map_err(|_| invalid(format!("\"{}\" is not an id.", self.key)))
    }

    async fn users(&self) -> Result<Vec<(i64, String)>, Refusal> {
        let reviewers = self.call.run::<op::reviewer_list>(Nothing {}).await?.reviewers;
        Ok(reviewers.into_iter().map(|user| (user.id, user.name)).collect())
    }

    /// For an endpoint that gives no entity, and so takes no query option.
    fn takes_no_options(&self) -> Result<(), Refusal> {
        self.query.check_for_one(&Row::new())
    }
}

/// Answers every path that `/api/v1` does not have.
pub(crate) async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let path =
        percent_encoding::percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
    let answered = match SIGN_IN.captures(&path).filter(|_| request.method() == Method::POST) {
        Some(exchange) => sign_in(&shared, request, exchange.name("form").is_some()).await,
        None if path.to_lowercase().contains("/odata/") => odata(&shared, &path, request).await,
        None => return v1::refusal(&Error::not_found("Operations are at /api/v1/OPERATION.")),
    };
    match answered {
        Ok(Answer::Ok(body)) => v1::json(StatusCode::OK, body.text().into()),
        Ok(Answer::Created(body)) => v1::json(StatusCode::CREATED, body.text().into()),
        Ok(Answer::NoContent) => StatusCode::NO_CONTENT.into_response(),
        Err(Refusal { status, code, message }) => v1::json(
            status,
            worktray_engine::text_of(
                &row! { message: message, errorCode: code, traceId: uuid::Uuid::new_v4().to_string() },
            ),
        ),
    }
}

fn parsed_body(text: &str) -> Result<Body, Refusal> {
    worktray_engine::check_lengths(text)?;
    Body::of(
        &Json::parse(text)
            .map_err(|error| invalid(format!("The body is not valid JSON: {error}.")))?,
        "The body",
    )
}

/// The secret or password is the agent's token, and comes back as the access token.
async fn sign_in(shared: &Shared, request: Request, is_form: bool) -> ODataResult {
    const BODY_BYTES: usize = 16 << 10;
    let basic = basic_secret(request.headers());
    let bytes = axum::body::to_bytes(request.into_body(), BODY_BYTES)
        .await
        .map_err(|_| invalid("The body is too large."))?;
    let field = |wanted| {
        form_urlencoded::parse(&bytes)
            .find(|(name, _)| name == wanted)
            .map(|(_, value)| value.into_owned())
    };
    if is_form && field("grant_type").as_deref() != Some("client_credentials") {
        return Err(invalid("grant_type must be client_credentials."));
    }
    let token = if is_form {
        field("client_secret").or(basic)
    } else {
        parsed_body(&String::from_utf8_lossy(&bytes))?.text("password")
    };
    shared
        .engine
        .identify(&worktray_engine::Actor::bearing(token.as_deref().unwrap_or_default()))
        .await?;
    Ok(Answer::Ok(Json::of(&match is_form {
        true => {
            row! { access_token: token, expires_in: 3_600, token_type: "Bearer", scope: field("scope").unwrap_or_default() }
        }
        false => row! { result: token, success: true },
    })))
}

/// OAuth's other way to send it, in which the id and the secret are each escaped as in a form.
fn basic_secret(headers: &HeaderMap) -> Option<String> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let pair = BASE64_STANDARD
        .decode(encoded.trim())
        .ok()
        .filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let secret = pair.rsplit(|byte| *byte == b':').next()?;
    Some(percent_encoding::percent_decode(secret).decode_utf8_lossy().into_owned())
}

async fn odata(shared: &Shared, path: &str, request: Request) -> ODataResult {
    let (head, body) = request.into_parts();
    let mut call = shared.call_as(&head.headers).await?;
    call.actor.least_lease_seconds = LEAST_LEASE_SECONDS;
    let unknown = not_found(format!("Worktray has no endpoint {} {path}.", head.method));
    let Some(parts) = ODATA.captures(path) else { return Err(unknown) };
    let part = |name| parts.name(name).map_or("", |found| found.as_str()).to_lowercase();
    let (set, key, name, argument) = (part("set"), part("key"), part("name"), part("argument"));
    let query = Query::parse(head.uri.path(), head.uri.query().unwrap_or_default())?;
    let has_body = matches!(head.method, Method::POST | Method::PUT);
    let sent = if has_body { Some(BodyText::read(&head.headers, body).await?) } else { None };

    let answer = detached(call, async move |call| {
        let body = match sent.as_ref().map(|sent| parsed_body(sent.text())).transpose() {
            Ok(body) => body.unwrap_or_default(),
            Err(refusal) => return Ok(Err(refusal)),
        };
        let keyed = !key.is_empty();
        let odata = &ODataRequest { call, query, body, key: if keyed { key } else { argument } };
        Ok(match (head.method.as_str(), set.as_str(), keyed, name.as_str()) {
            ("POST", "queues", false, "addqueueitem") => transactions::add(odata).await,
            ("POST", "queues", false, "bulkaddqueueitems") => transactions::add_bulk(odata).await,
            ("POST", "queues", false, "starttransaction") => transactions::start(odata).await,
            ("POST", "queues", true, "settransactionresult") => {
                transactions::set_result(odata).await
            }
            ("POST", "queueitems", true, "settransactionprogress") => {
                transactions::set_progress(odata).await
            }
            ("GET", "queueitems", false, "") => items::list(odata).await,
            ("GET", "queueitems", true, "") => items::get(odata).await,
            ("PUT", "queueitems", true, "") => items::edit(odata).await,
            ("DELETE", "queueitems", true, "") => items::delete(odata).await,
            (
                "POST",
                "queueitems",
                false,
                action @ ("deletebulk"
                | "setitemreviewstatus"
                | "setitemreviewer"
                | "unsetitemreviewer"),
            ) => items::bulk(odata, action).await,
            ("GET", "queueitems", true, "getitemprocessinghistory") => items::tries(odata).await,
            ("GET", "queueitems", true, "getitemlastretry") => items::last_retry(odata).await,
            ("GET", "queueitems", false, "getreviewers") => items::reviewers(odata).await,
            ("POST", "queueitemcomments", false, "") => items::add_comment(odata).await,
            ("GET", "queueitemcomments", false, "" | "getqueueitemcommentshistory") => {
                items::events(odata, true, !name.is_empty()).await
            }
            ("GET", "queueitemevents", false, "" | "getqueueitemeventshistory") => {
                items::events(odata, false, !name.is_empty()).await
            }
            ("GET", "queuedefinitions", false, "" | "getqueuesacrossfolders") => {
                queues::list(odata).await
            }
            ("POST", "queuedefinitions", false, "" | "createqueue") => queues::create(odata).await,
            ("GET", "queuedefinitions", true, "")
            | ("GET", "queuedefinitions", false, "getqueue") => queues::get(odata).await,
            ("PUT", "queuedefinitions", true, "")
            | ("POST", "queuedefinitions", false, "editqueue") => queues::update(odata).await,
            ("DELETE", "queuedefinitions", true, "") => queues::delete(odata).await,
            ("GET", "queueprocessingrecords", false, "retrievequeuesprocessingstatus") => {
                queues::statuses(odata).await
            }
            ("GET", "folders", _, "") => queues::folders(odata),
            _ => Err(unknown),
        })
    });
    answer.await?
}
