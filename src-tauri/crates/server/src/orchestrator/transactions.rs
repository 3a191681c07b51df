//! What robots call: adding items, starting them, and reporting on them.

use worktray_api::op;
use worktray_engine::{
    Add, AddBulk, BulkStrategy, Claim, Code, Complete, Error, ExceptionKind, Fail, Heartbeat, Item,
    ItemId, Json, Postpone,
};

use super::in_store::Members;
use super::shapes::{self, Body, EXCEPTION, PRIORITY, row};
use super::{Answer, ODataRequest, ODataResult, Refusal, invalid};

const COMMIT_TYPE: Members = &[
    ("AllOrNothing", &["all_or_nothing"]),
    ("StopOnFirstFailure", &["stop_at_first_rejection"]),
    ("ProcessAllIndependently", &["independent"]),
];

fn item_data(data: &Body) -> Result<Add, Refusal> {
    Ok(Add {
        reference: data.text("Reference"),
        data: data.content("SpecificContent")?,
        priority: data.choice("Priority", PRIORITY)?,
        deadline: data.time("DueDate")?,
        postpone: data.time("DeferDate")?,
        progress: data.text("Progress"),
        ..Add::default()
    })
}

/// A refused reference that was not given at all has a code of its own.
fn refusal_for(add: &Add) -> impl FnOnce(Error) -> Refusal + use<> {
    let blank = add.reference.as_ref().is_none_or(|reference| reference.trim().is_empty());
    move |error| match error.field.as_deref() {
        Some("reference") if blank => Refusal { code: 1850, ..error.into() },
        _ => error.into(),
    }
}

pub(super) async fn add(odata: &ODataRequest) -> ODataResult {
    odata.query.check_for_one(&shapes::item(&Item::default(), &[], &[]))?;
    let queues = super::queues::if_expanded(odata).await?;
    let data = odata.body.inner("itemData")?;
    let add = Add { queue: Some(data.required("Name")?), ..item_data(&data)? };
    let refusal = refusal_for(&add);
    let item = odata.call.run::<op::add>(add).await.map_err(refusal)?;
    Ok(Answer::Created(odata.query.shaped(shapes::item(&item, &[], &queues))?))
}

pub(super) async fn add_bulk(odata: &ODataRequest) -> ODataResult {
    odata.takes_no_options()?;
    let listed: Vec<Json> = odata.body.required("queueItems")?;
    let request = AddBulk {
        queue: odata.body.required("queueName")?,
        items: listed
            .iter()
            .map(|item| item_data(&Body::of(item, "Each of queueItems")?))
            .collect::<Result<_, _>>()?,
        strategy: Some(
            odata.body.choice("commitType", COMMIT_TYPE)?.unwrap_or(BulkStrategy::AllOrNothing),
        ),
        request_id: None,
    };
    let outcome = odata.call.run::<op::add_bulk>(request).await?;
    let failed: Vec<_> = (outcome.rejected.into_iter())
        .map(|rejected| {
            let code = if rejected.code == Code::DuplicateReference {
                "DuplicateReference"
            } else {
                "InvalidRequest"
            };
            let message = Refusal::from(Error::new(rejected.code, rejected.message)).message;
            row! { Ordinal: rejected.index + 1, ErrorCode: code, ErrorMessage: message }
        })
        .collect();
    let message = format!("Added {}; rejected {}.", outcome.added, failed.len());
    Ok(Answer::Ok(Json::of(
        &row! { Success: failed.is_empty(), Message: message, FailedItems: failed },
    )))
}

pub(super) async fn start(odata: &ODataRequest) -> ODataResult {
    odata.query.check_for_one(&shapes::item(&Item::default(), &[], &[]))?;
    let queues = super::queues::if_expanded(odata).await?;
    let data = odata.body.inner("transactionData")?;
    let (queue, add): (String, _) = (data.required("Name")?, item_data(&data)?);
    let claimed = if add.data.as_ref().is_some_and(|content| content.text() != "{}") {
        let refusal = refusal_for(&add);
        odata
            .call
            .run::<op::add_and_start>(Add { queue: Some(queue), ..add })
            .await
            .map_err(refusal)?
    } else {
        let option: Members = &[("Equals", &["equals"]), ("StartsWith", &["starts_with"])];
        let claim = match data.choice::<String>("ReferenceFilterOption", option)?.as_deref() {
            Some("starts_with") => {
                Claim { queue, reference_prefix: add.reference, ..Claim::default() }
            }
            _ => Claim { queue, reference: add.reference, ..Claim::default() },
        };
        odata.call.run::<op::claim>(claim).await?
    };
    claimed.item.map_or(Ok(Answer::NoContent), |item| {
        Ok(Answer::Ok(odata.query.shaped(shapes::item(&item, &[], &queues))?))
    })
}

/// The item's id, with the agent that took it, stands for the lease.
async fn lease(odata: &ODataRequest) -> Result<String, Refusal> {
    odata.takes_no_options()?;
    Ok(odata.call.run::<op::lease_get>(ItemId { id: odata.id()? }).await?.lease)
}

pub(super) async fn set_progress(odata: &ODataRequest) -> ODataResult {
    let heartbeat = Heartbeat {
        lease: lease(odata).await?,
        progress: Some(odata.body.text("progress").unwrap_or_default()),
    };
    odata.call.run::<op::heartbeat>(heartbeat).await?;
    Ok(Answer::Ok(Json::default()))
}

pub(super) async fn set_result(odata: &ODataRequest) -> ODataResult {
    let (call, lease, result) =
        (&odata.call, lease(odata).await?, odata.body.inner("transactionResult")?);
    let successful: bool = result.required("IsSuccessful")?;
    // Nothing that merely comes with a result may keep it from being recorded.
    let [output, analytics] = ["Output", "Analytics"].map(|name| result.content(name));
    let unreadable = [&output, &analytics]
        .into_iter()
        .find_map(|part| part.as_ref().err().map(|it| it.message.clone()));
    let (output, analytics) = (output.unwrap_or_default(), analytics.unwrap_or_default());
    let exception =
        result.get::<Json>("ProcessingException")?.filter(|exception| exception.text() != "{}");
    let exception =
        exception.map(|exception| Body::of(&exception, "ProcessingException")).transpose()?;
    if let Some(progress) = result.text("Progress") {
        // On a repeated result this finds the lease ended, and the result itself still succeeds.
        match call
            .run::<op::heartbeat>(Heartbeat { lease: lease.clone(), progress: Some(progress) })
            .await
        {
            Err(error) if error.code != Code::LeaseLost => return Err(error.into()),
            _ => {}
        }
    }
    if successful {
        let completed = match unreadable {
            Some(why) => Err(Error::new(Code::Invalid, why)),
            None => {
                call.run::<op::complete>(Complete {
                    lease: lease.clone(),
                    output,
                    analytics,
                    decision_in_output: Some(true),
                    ..Complete::default()
                })
                .await
            }
        };
        let ended = match completed {
            Err(error) if is_about_content(&error) => {
                let fail = Fail::new(lease, ExceptionKind::Business, error.message);
                call.run::<op::fail>(Fail { work_done: Some(true), ..fail }).await?
            }
            ended => ended?,
        };
        return match ended.exception.filter(|_| ended.work_done) {
            Some(refused) => Err(invalid(format!(
                "{} The item is Failed, and marked as work done.",
                refused.reason
            ))),
            None => Ok(Answer::Ok(Json::default())),
        };
    }
    if exception.is_none()
        && let Some(until) = result.time("DeferDate")?
    {
        call.run::<op::postpone>(Postpone { lease, until, deadline: result.time("DueDate")? })
            .await?;
        return Ok(Answer::Ok(Json::default()));
    }
    let exception = exception.unwrap_or_default();
    let reason = exception.text("Reason").filter(|reason| !reason.trim().is_empty());
    // Without a type, it is not safe to try again.
    let kind =
        exception.choice("Type", EXCEPTION).unwrap_or_default().unwrap_or(ExceptionKind::Business);
    let bare = || Fail {
        details: exception.text("Details"),
        ..Fail::new(lease.clone(), kind, reason.clone().unwrap_or("No reason was given.".into()))
    };
    match call.run::<op::fail>(Fail { output, analytics, ..bare() }).await {
        Err(error) if is_about_content(&error) => call.run::<op::fail>(bare()).await?,
        ended => ended?,
    };
    Ok(Answer::Ok(Json::default()))
}

/// These clients do not send a result again without the part that was refused.
fn is_about_content(error: &Error) -> bool {
    matches!(error.code, Code::Invalid | Code::TooLarge)
}
