//! `QueueDefinitions`, their figures, and the one folder.

use worktray_api::op;
use worktray_engine::{
    ItemQuery, Json, Queue, QueueName, QueueQuery, QueueUpdate, SystemColumn, Timestamp,
    parse_request,
};

use super::query::Row;
use super::shapes::{self, Body, blank, row};
use super::{Answer, ODataRequest, ODataResult, Refusal, invalid, not_found};

async fn all(odata: &ODataRequest) -> Result<Vec<Queue>, Refusal> {
    let mut queues = odata.call.run::<op::queue_list>(QueueQuery::default()).await?.queues;
    queues.sort_by_key(|queue| queue.id);
    Ok(queues)
}

pub(super) async fn if_expanded(odata: &ODataRequest) -> Result<Vec<Queue>, Refusal> {
    match odata.query.expansion("QueueDefinition") {
        Some(_) => all(odata).await,
        None => Ok(Vec::new()),
    }
}

/// `EditQueue` names it in the body.
async fn keyed(odata: &ODataRequest) -> Result<Queue, Refusal> {
    let id = if odata.key.is_empty() { odata.body.required("Id")? } else { odata.id()? };
    all(odata)
        .await?
        .into_iter()
        .find(|queue| queue.id == id)
        .ok_or_else(|| not_found(format!("There is no queue {id}.")))
}

fn like() -> Row {
    blank(shapes::queue(&Queue::default()))
}

/// The settings that a QueueDefinition has. Worktray's others stay as they are.
fn settings(body: &Body) -> Result<Json, Refusal> {
    let minutes = |name| Ok::<_, Refusal>(body.get::<u32>(name)?.filter(|minutes| *minutes > 0));
    let schema = |name| {
        body.text(name)
            .map(|text| {
                Json::parse(&text).map_err(|error| invalid(format!("{name} is not JSON: {error}.")))
            })
            .transpose()
    };
    let retries = body.get::<u32>("MaxNumberOfRetries")?.unwrap_or(1);
    let mut settings = row! {
        name: body.required::<String>("Name")?,
        description: body.text("Description").unwrap_or_default(),
        max_retries: if body.get("AcceptAutomaticallyRetry")? == Some(true) { retries } else { 0 },
        retry_abandoned: body.get("RetryAbandonedItems")? == Some(true),
        sla_minutes: minutes("SlaInMinutes")?,
        risk_sla_minutes: minutes("RiskSlaInMinutes")?,
        specific_schema: schema("SpecificDataJsonSchema")?,
        output_schema: schema("OutputDataJsonSchema")?,
        analytics_schema: schema("AnalyticsDataJsonSchema")?,
    };
    settings.extend(
        body.get::<bool>("EnforceUniqueReference")?
            .map(|unique| ("unique_reference", Json::of(&unique))),
    );
    Ok(Json::of(&settings))
}

pub(super) async fn list(odata: &ODataRequest) -> ODataResult {
    let rows = all(odata).await?.iter().map(shapes::queue).collect();
    Ok(Answer::Ok(odata.query.list_in_memory("QueueDefinitions", &like(), rows)?))
}

pub(super) async fn get(odata: &ODataRequest) -> ODataResult {
    odata.query.check_for_one(&like())?;
    Ok(Answer::Ok(odata.query.shaped(shapes::queue(&keyed(odata).await?))?))
}

pub(super) async fn create(odata: &ODataRequest) -> ODataResult {
    odata.query.check_for_one(&like())?;
    let queue =
        odata.call.run::<op::queue_create>(parse_request(settings(&odata.body)?.text())?).await?;
    Ok(Answer::Created(odata.query.shaped(shapes::queue(&queue))?))
}

pub(super) async fn update(odata: &ODataRequest) -> ODataResult {
    odata.query.check_for_one(&like())?;
    let update = QueueUpdate {
        queue: keyed(odata).await?.settings.name,
        changes: settings(&odata.body)?,
        version: None,
    };
    Ok(Answer::Ok(
        odata.query.shaped(shapes::queue(&odata.call.run::<op::queue_update>(update).await?))?,
    ))
}

pub(super) async fn delete(odata: &ODataRequest) -> ODataResult {
    odata.takes_no_options()?;
    odata
        .call
        .run::<op::queue_delete>(QueueName { queue: keyed(odata).await?.settings.name })
        .await?;
    Ok(Answer::NoContent)
}

pub(super) async fn statuses(odata: &ODataRequest) -> ODataResult {
    let mut rows = Vec::new();
    for queue in all(odata).await? {
        let latest = ItemQuery {
            queue: Some(queue.settings.name.clone()),
            ended_from: Some(Timestamp(0)),
            sort: Some(SystemColumn::Ended),
            descending: Some(true),
            limit: Some(1),
            ..ItemQuery::default()
        };
        rows.push(shapes::status(
            &queue,
            odata.call.run::<op::item_list>(latest).await?.items.pop().and_then(|item| item.ended),
        ));
    }
    Ok(Answer::Ok(odata.query.list_in_memory(
        "QueueProcessingRecords",
        &blank(shapes::status(&Queue::default(), None)),
        rows,
    )?))
}

pub(super) fn folders(odata: &ODataRequest) -> ODataResult {
    let folder = shapes::folder();
    Ok(Answer::Ok(match odata.key.as_str() {
        "" => odata.query.list_in_memory("Folders", &blank(folder.clone()), vec![folder])?,
        "1" => odata.query.check_for_one(&folder).and_then(|()| odata.query.shaped(folder))?,
        other => return Err(not_found(format!("There is no folder {other}."))),
    }))
}
