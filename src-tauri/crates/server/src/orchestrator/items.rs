//! `QueueItems`, with their comments and events.

use worktray_api::op;
use worktray_engine::{
    Changed, Comment, Criterion, Edit, Error, Event, Item, ItemId, Json, Property, Remove,
    Resubmit, Review, Revision, Scalar, Skipped, Test,
};

use super::shapes::{
    self, ACTION, Body, COMMENT_COLUMNS, EVENT_COLUMNS, ITEM_COLUMNS, PRIORITY, REVIEW, row,
};
use super::{Answer, ODataRequest, ODataResult, Refusal, invalid, not_found, queues};

const DELETED: &str = "Deleted through the Orchestrator API.";

fn any_of(property: Property, values: impl Iterator<Item = Scalar>) -> Criterion {
    Criterion::Any(
        values
            .map(|value| Criterion::Compare { property, test: Test::Eq, value, ignore_case: false })
            .collect(),
    )
}

async fn list_within(odata: &ODataRequest, scope: Criterion) -> ODataResult {
    let users = odata.users().await?;
    let found =
        odata.call.run::<op::item_find>(odata.query.find(scope, ITEM_COLUMNS, &users)?).await?;
    let queues = queues::if_expanded(odata).await?;
    let rows = found.items.iter().map(|item| shapes::item(item, &users, &queues)).collect();
    Ok(Answer::Ok(odata.query.list(
        "QueueItems",
        &shapes::item(&Item::default(), &[], &[]),
        rows,
        found.total,
    )?))
}

async fn one(odata: &ODataRequest, item: &Item) -> ODataResult {
    let row = shapes::item(item, &odata.users().await?, &queues::if_expanded(odata).await?);
    odata.query.check_for_one(&row)?;
    Ok(Answer::Ok(odata.query.shaped(row)?))
}

async fn all_tries(odata: &ODataRequest) -> Result<Vec<Item>, Refusal> {
    Ok(odata.call.run::<op::item_history>(ItemId { id: odata.id()? }).await?.tries)
}

pub(super) async fn list(odata: &ODataRequest) -> ODataResult {
    list_within(odata, Criterion::All(Vec::new())).await
}

pub(super) async fn get(odata: &ODataRequest) -> ODataResult {
    one(odata, &odata.call.run::<op::item_get>(ItemId { id: odata.id()? }).await?).await
}

pub(super) async fn tries(odata: &ODataRequest) -> ODataResult {
    list_within(
        odata,
        any_of(Property::Id, all_tries(odata).await?.iter().map(|item| Scalar::Number(item.id))),
    )
    .await
}

pub(super) async fn last_retry(odata: &ODataRequest) -> ODataResult {
    one(odata, &all_tries(odata).await?.pop().unwrap_or_default()).await
}

pub(super) async fn edit(odata: &ODataRequest) -> ODataResult {
    odata.takes_no_options()?;
    let (data, item) =
        (&odata.body, odata.call.run::<op::item_get>(ItemId { id: odata.id()? }).await?);
    for (name, current) in [("Reference", &item.reference), ("Progress", &item.progress)] {
        if data.text(name).is_some_and(|given| Some(&given) != current.as_ref()) {
            return Err(invalid(format!("Changing {name} is not supported.")));
        }
    }
    if is_stale(data, &item) {
        return Err(Error::conflict("The item has changed since that RowVersion.").into());
    }
    let edit = Edit {
        id: item.id,
        version: item.version,
        priority: data.choice("Priority", PRIORITY)?,
        deadline: Some(data.time("DueDate")?),
        postpone: Some(data.time("DeferDate")?),
        data: data.content("SpecificContent")?,
        ..Edit::default()
    };
    one(odata, &odata.call.run::<op::item_edit>(edit).await?).await
}

fn is_stale(given: &Body, item: &Item) -> bool {
    given.text("RowVersion").is_some_and(|version| version != shapes::row_version(item))
}

pub(super) async fn delete(odata: &ODataRequest) -> ODataResult {
    odata.takes_no_options()?;
    let outcome = odata
        .call
        .run::<op::item_remove>(Remove {
            ids: vec![odata.id()?],
            reason: DELETED.into(),
            ..Remove::default()
        })
        .await?;
    outcome.skipped.into_iter().next().map_or(Ok(Answer::NoContent), |skipped| {
        Err(Error::new(skipped.code, why_skipped(&skipped)).into())
    })
}

/// This API has no way to ask for a case to be stopped.
fn why_skipped(skipped: &Skipped) -> String {
    match skipped.field.as_deref() {
        Some("stop") => {
            format!("{} Do that in Worktray, or delete the later items first.", skipped.reason)
        }
        _ => skipped.reason.clone(),
    }
}

pub(super) async fn bulk(odata: &ODataRequest, action: &str) -> ODataResult {
    odata.takes_no_options()?;
    let (call, body) = (&odata.call, &odata.body);
    let (mut ids, mut stale) = (Vec::new(), Vec::new());
    for reference in body.required::<Vec<Json>>("queueItems")? {
        let reference = Body::of(&reference, "Each of queueItems")?;
        let id = reference.required("Id")?;
        // One that cannot be read is skipped by the action itself, with its reason.
        let item = call.run::<op::item_get>(ItemId { id }).await;
        if item.is_ok_and(|item| is_stale(&reference, &item)) { &mut stale } else { &mut ids }
            .push(id);
    }
    let (revision, reviewer) = match action {
        "setitemreviewstatus" => {
            (body.choice("status", REVIEW)?.ok_or_else(|| invalid("status is required."))?, None)
        }
        "setitemreviewer" => {
            let id: i64 = body.required("userId")?;
            let user = odata.users().await?.into_iter().find(|(known, _)| *known == id);
            (
                Revision::InReview,
                Some(
                    user.ok_or_else(|| {
                        not_found(format!("No editor, manager or administrator has the id {id}."))
                    })?
                    .1,
                ),
            )
        }
        _ => (Revision::None, None),
    };
    let Changed { skipped, .. } = match revision {
        _ if action == "deletebulk" => {
            call.run::<op::item_remove>(Remove { ids, reason: DELETED.into(), ..Remove::default() })
                .await?
        }
        Revision::Retried => {
            call.run::<op::item_resubmit>(Resubmit { ids, ..Resubmit::default() }).await?
        }
        _ => {
            call.run::<op::item_review>(Review { ids, revision, reviewer, ..Review::default() })
                .await?
        }
    };
    let reasons = stale.iter().map(|id| format!("Item {id} has changed since that RowVersion."));
    let message =
        reasons.chain(skipped.iter().map(why_skipped)).take(10).collect::<Vec<_>>().join(" ");
    stale.extend(skipped.iter().map(|skipped| skipped.id));
    Ok(Answer::Ok(Json::of(
        &row! { Success: stale.is_empty(), Message: message, FailedItems: stale },
    )))
}

pub(super) async fn reviewers(odata: &ODataRequest) -> ODataResult {
    let rows = odata.users().await?.iter().map(shapes::reviewer).collect();
    let like = shapes::blank(shapes::reviewer(&Default::default()));
    Ok(Answer::Ok(odata.query.list_in_memory("Users", &like, rows)?))
}

pub(super) async fn add_comment(odata: &ODataRequest) -> ODataResult {
    odata.query.check_for_one(&shapes::comment(&Event::default(), &[]))?;
    let comment =
        Comment { id: odata.body.required("QueueItemId")?, text: odata.body.required("Text")? };
    let event = odata.call.run::<op::item_comment>(comment).await?;
    Ok(Answer::Created(odata.query.shaped(shapes::comment(&event, &odata.users().await?))?))
}

/// All comments or events, or with `of_one_item` those of its tries.
pub(super) async fn events(odata: &ODataRequest, comments: bool, of_one_item: bool) -> ODataResult {
    let actions: Vec<&str> = if comments {
        vec!["commented"]
    } else {
        ACTION.iter().flat_map(|(_, names)| *names).copied().collect()
    };
    let mut scope = vec![any_of(
        Property::EventAction,
        actions.into_iter().map(|action| Scalar::Text(action.into())),
    )];
    if of_one_item {
        scope.push(any_of(
            Property::EventItemId,
            all_tries(odata).await?.iter().map(|item| Scalar::Number(item.id)),
        ));
    }
    let (set, columns) = if comments {
        ("QueueItemComments", COMMENT_COLUMNS)
    } else {
        ("QueueItemEvents", EVENT_COLUMNS)
    };
    let shape = if comments { shapes::comment } else { shapes::event };
    let users = odata.users().await?;
    let found = odata
        .call
        .run::<op::event_find>(odata.query.find(Criterion::All(scope), columns, &users)?)
        .await?;
    let rows = found.events.iter().map(|event| shape(event, &users)).collect();
    Ok(Answer::Ok(odata.query.list(set, &shape(&Event::default(), &[]), rows, found.total)?))
}
